//! Parts of strings.

use std::fmt;

use strida_array::dtype::ensure;
use strida_array::ufuncs::LESS;
use strida_array::{
    Array, ArrayLike, Result, Slice, asarray, minimum, select_where, subtract, zeros,
};

use crate::call::{
    Argument, Rewrite, call, integers, longest, padded_dtype, padded_form, rewrite, unary_functions,
};
use crate::scratch::Scratch;
use crate::str_len;
use crate::text::Text;
use crate::unicode::is_space;

static STRIP_SPACE: Rewrite = rewrite!("strip", Same, without_space);
static STRIP_CHARS: Rewrite = rewrite!("strip", Same, without_chars);
static SLICE: Rewrite = rewrite!("slice", Same, sliced);
static PARTITION: Rewrite = rewrite!("partition", Longest, part);

/// The ends of a string, as bits.
const LEFT: i64 = 1;
const RIGHT: i64 = 2;

/// Stripping other characters than white space.
///
/// ```
/// use strida::strings::Strip;
///
/// assert_eq!(Strip::right("1.500").chars("0.").run()?.to_string(), "1.5");
/// # Ok::<(), strida::Error>(())
/// ```
#[must_use = "nothing is stripped until this is run"]
pub struct Strip<'a> {
    a: Argument<'a>,
    ends: i64,
    chars: Option<Argument<'a>>,
}

impl<'a> Strip<'a> {
    /// Strips both ends, as [`strip`] does.
    pub fn both(a: impl ArrayLike + 'a) -> Self {
        Self { a: Box::new(a), ends: LEFT | RIGHT, chars: None }
    }

    /// Strips the start, as [`lstrip`] does.
    pub fn left(a: impl ArrayLike + 'a) -> Self {
        Self { ends: LEFT, ..Self::both(a) }
    }

    /// Strips the end, as [`rstrip`] does.
    pub fn right(a: impl ArrayLike + 'a) -> Self {
        Self { ends: RIGHT, ..Self::both(a) }
    }

    /// Strips any of the characters in this string.
    pub fn chars(self, chars: impl ArrayLike + 'a) -> Self {
        Self { chars: Some(Box::new(chars)), ..self }
    }

    /// Strips.
    pub fn run(self) -> Result<Array> {
        match &self.chars {
            Some(chars) => STRIP_CHARS.run(&[&*self.a, &**chars, &self.ends]),
            None => STRIP_SPACE.run(&[&*self.a, &self.ends]),
        }
    }
}

impl fmt::Debug for Strip<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Strip").finish_non_exhaustive()
    }
}

unary_functions! {
    /// Each string without the white space at its ends.
    strip, r#"[" a b "]"# => "['a b']", |a| Strip::both(a).run();
    /// Each string without the white space at its start.
    lstrip, r#"[" a b "]"# => "['a b ']", |a| Strip::left(a).run();
    /// Each string without the white space at its end.
    rstrip, r#"[" a b "]"# => "[' a b']", |a| Strip::right(a).run();
}

/// A slice of each string, whose bounds may be arrays.
///
/// ```
/// use strida::strings::{self, Substring};
///
/// let mail = strings::array(["ann@example.org", "bo@example.org"])?;
/// let names = Substring::new(&mail).stop(strings::find(&mail, "@")?).run()?;
/// assert_eq!(names.to_strings()?, ["ann", "bo"]);
/// # Ok::<(), strida::Error>(())
/// ```
#[must_use = "nothing is sliced until this is run"]
pub struct Substring<'a> {
    a: Argument<'a>,
    start: Option<Argument<'a>>,
    stop: Option<Argument<'a>>,
    step: Argument<'a>,
}

impl<'a> Substring<'a> {
    /// The whole of each string.
    pub fn new(a: impl ArrayLike + 'a) -> Self {
        Self { a: Box::new(a), start: None, stop: None, step: Box::new(1_i64) }
    }

    /// Starts at this character. A negative one counts from the end.
    pub fn start(self, start: impl ArrayLike + 'a) -> Self {
        Self { start: Some(Box::new(start)), ..self }
    }

    /// Stops before this character. A negative one counts from the end.
    pub fn stop(self, stop: impl ArrayLike + 'a) -> Self {
        Self { stop: Some(Box::new(stop)), ..self }
    }

    /// Takes one character in so many. With a negative step it goes backwards.
    pub fn step(self, step: impl ArrayLike + 'a) -> Self {
        Self { step: Box::new(step), ..self }
    }

    /// Slices.
    pub fn run(self) -> Result<Array> {
        let step = integers("step", &*self.step)?;
        let is_backwards = LESS.call((&step, 0)).run()?;
        let open_start = select_where(&is_backwards, i64::MAX, i64::MIN)?;
        let open_stop = select_where(&is_backwards, i64::MIN, i64::MAX)?;
        let start = integers("start", self.start.as_deref().unwrap_or(&open_start))?;
        let stop = integers("stop", self.stop.as_deref().unwrap_or(&open_stop))?;
        SLICE.run(&[&*self.a, &start, &stop, &step])
    }
}

impl fmt::Debug for Substring<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Substring").finish_non_exhaustive()
    }
}

/// The same slice of each string, in characters.
///
/// ```
/// # use strida::strings;
/// let dates = strings::array(["2024-02-29", "1999-12-31"])?;
/// assert_eq!(strings::slice(&dates, -2..)?.to_strings()?, ["29", "31"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn slice(a: impl ArrayLike, range: impl Into<Slice>) -> Result<Array> {
    let (start, stop, step) = range.into().parts();
    let started = start.into_iter().fold(Substring::new(a).step(step), Substring::start);
    stop.into_iter().fold(started, Substring::stop).run()
}

/// The three parts of each string. Joined, they are the string again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Partition {
    /// What comes before the separator.
    pub before: Array,
    /// The separator, or nothing where it does not occur.
    pub separator: Array,
    /// What comes after the separator.
    pub after: Array,
}

/// Splits each string at the first `separator`. With none in it, all of it comes before.
///
/// ```
/// # use strida::strings;
/// let parts = strings::partition(strings::array(["a=1=2", "b"])?, "=")?;
/// assert_eq!(parts.before.to_strings()?, ["a", "b"]);
/// assert_eq!(parts.after.to_strings()?, ["1=2", ""]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn partition(a: impl ArrayLike, separator: impl ArrayLike) -> Result<Partition> {
    parts(&a, &separator, LEFT)
}

/// Splits each string at the last `separator`. With none in it, all of it comes after.
///
/// ```
/// # use strida::strings;
/// let parts = strings::rpartition(strings::array(["a=1=2", "b"])?, "=")?;
/// assert_eq!(parts.after.to_strings()?, ["2", "b"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rpartition(a: impl ArrayLike, separator: impl ArrayLike) -> Result<Partition> {
    parts(&a, &separator, RIGHT)
}

fn parts(a: &dyn ArrayLike, separator: &dyn ArrayLike, from: i64) -> Result<Partition> {
    let Some((kind, _)) = padded_form(&[a, separator])? else {
        let part = |which: i64| PARTITION.run(&[a, separator, &from, &which]);
        return Ok(Partition { before: part(0)?, separator: part(1)?, after: part(2)? });
    };
    // Only the part where the search starts is measured. The other lengths follow from it.
    let near = if from == LEFT { 0_i64 } else { 2 };
    let searched = call(&PARTITION.measure, &[a, separator, &from, &near])?;
    let rest = subtract(str_len(a)?, &searched)?;
    let gaps = minimum(&rest, str_len(separator)?)?;
    let far = subtract(rest, &gaps)?;
    let dtype = |lengths: &Array| padded_dtype(kind, longest(lengths)?);
    let part = |which: i64| {
        let lengths = if which == near { &searched } else { &far };
        PARTITION.run_as(&[a, separator, &from, &which], dtype(lengths)?)
    };
    let own = asarray(separator)?.astype(dtype(&gaps)?)?;
    let separator = select_where(gaps.greater(0)?, &own, zeros((), own.dtype())?)?;
    Ok(Partition { before: part(0)?, separator, after: part(2)? })
}

#[inline(always)]
fn trimmed<T: Text + ?Sized>(text: &T, ends: i64, goes: impl Fn(u32, i64) -> bool) -> &T {
    let (mut start, mut end) = (0, text.size());
    if ends & LEFT != 0 {
        for code in text.codes() {
            if !goes(code, LEFT) {
                break;
            }
            start += T::width(code);
        }
    }
    if ends & RIGHT != 0 {
        for code in text[start..].codes().rev() {
            if !goes(code, RIGHT) {
                break;
            }
            end -= T::width(code);
        }
    }
    &text[start..end]
}

#[inline(always)]
fn without_space<T: Text + ?Sized>(
    [text]: [&T; 1],
    [ends]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    // A zero that is left at the end of a fixed-width string turns into padding.
    let is_padding = |code, end| T::IS_PADDED && code == 0 && end == RIGHT;
    out.push(trimmed(text, ends, |code, end| is_space::<T>(code) || is_padding(code, end)));
    Ok(())
}

fn without_chars<T: Text + ?Sized>(
    [text, chars]: [&T; 2],
    [ends]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    out.push(trimmed(text, ends, |code, _| chars.codes().any(|own| own == code)));
    Ok(())
}

#[inline(always)]
fn sliced<T: Text + ?Sized>(
    [text]: [&T; 1],
    [start, stop, step]: [i64; 3],
    out: &mut Scratch<T>,
) -> Result<()> {
    ensure!(step != 0, Value, "slice step cannot be zero");
    // Going backwards, a bound is turned into the same place in the reversed string.
    let len = text.count() as i64;
    let place = |bound: i64| {
        let from_front = if bound < 0 { bound + len } else { bound };
        (if step < 0 { (len - 1).saturating_sub(from_front) } else { from_front }).clamp(0, len)
            as usize
    };
    let (start, stop) = (place(start), place(stop).max(place(start)));
    let stride = step.unsigned_abs().try_into().unwrap_or(usize::MAX);
    match step {
        1 => out.push(&text[text.offset(start)..text.offset(stop)]),
        2.. => {
            text.codes().take(stop).skip(start).step_by(stride).for_each(|code| out.push_code(code))
        }
        _ => text
            .codes()
            .rev()
            .take(stop)
            .skip(start)
            .step_by(stride)
            .for_each(|code| out.push_code(code)),
    }
    Ok(())
}

#[inline(always)]
fn part<T: Text + ?Sized>(
    [text, separator]: [&T; 2],
    [from, which]: [i64; 2],
    out: &mut Scratch<T>,
) -> Result<()> {
    ensure!(separator.size() > 0, Value, "empty separator");
    let (found, otherwise) = match from {
        LEFT => (text.find_first(separator), text.size()),
        _ => (text.find_last(separator), 0),
    };
    let (start, end) = found.map_or((otherwise, otherwise), |at| (at, at + separator.size()));
    let bounds = [0, start, end, text.size()];
    out.push(&text[bounds[which as usize]..bounds[which as usize + 1]]);
    Ok(())
}
