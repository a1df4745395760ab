//! New strings from the pieces of old ones.

use std::fmt;

use strida_array::{Array, ArrayLike, Result};

use crate::call::{Argument, Rewrite, integers, rewrite};
use crate::scratch::Scratch;
use crate::text::{Text, amount};

static REPLACE: Rewrite = rewrite!("replace", Longest, replaced);
static MULTIPLY: Rewrite = rewrite!("multiply", Longest, repeated);
static EXPANDTABS: Rewrite = rewrite!("expandtabs", Longest, expanded);
static JOIN: Rewrite = rewrite!("join", Longest, joined);
static TRANSLATE: Rewrite = rewrite!("translate", Same, translated);

/// Replacing only the first occurrences.
///
/// ```
/// use strida::strings::Replace;
///
/// let replaced = Replace::new("a-b-c", "-", "+").count([1, -1]).run()?;
/// assert_eq!(replaced.to_strings()?, ["a+b-c", "a+b+c"]);
/// # Ok::<(), strida::Error>(())
/// ```
#[must_use = "nothing is replaced until this is run"]
pub struct Replace<'a> {
    texts: [Argument<'a>; 3],
    count: Argument<'a>,
}

impl<'a> Replace<'a> {
    /// The replacement of [`replace`].
    pub fn new(a: impl ArrayLike + 'a, old: impl ArrayLike + 'a, new: impl ArrayLike + 'a) -> Self {
        Self { texts: [Box::new(a), Box::new(old), Box::new(new)], count: Box::new(-1_i64) }
    }

    /// Replaces at most so many occurrences in each string. A negative count means all.
    pub fn count(self, count: impl ArrayLike + 'a) -> Self {
        Self { count: Box::new(count), ..self }
    }

    /// Replaces.
    pub fn run(self) -> Result<Array> {
        let [a, old, new] = &self.texts;
        REPLACE.run(&[&**a, &**old, &**new, &integers("count", &*self.count)?])
    }
}

impl fmt::Debug for Replace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replace").finish_non_exhaustive()
    }
}

/// Each string with `new` wherever it had `old`.
///
/// ```
/// # use strida::strings;
/// let prices = strings::array(["1,50", "12"])?;
/// assert_eq!(strings::replace(&prices, ",", ".")?.astype("f64")?.to_vec::<f64>()?, [1.5, 12.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn replace(a: impl ArrayLike, old: impl ArrayLike, new: impl ArrayLike) -> Result<Array> {
    Replace::new(a, old, new).run()
}

/// Each string repeated. Unlike `*`, this needs no output for fixed-width strings.
///
/// ```
/// assert_eq!(strida::strings::multiply("ab", [0, 2])?.to_strings()?, ["", "abab"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn multiply(a: impl ArrayLike, times: impl ArrayLike) -> Result<Array> {
    MULTIPLY.run(&[&a, &integers("i", &times)?])
}

/// Each string with spaces for its tabs, up to the next column that is a multiple of `tabsize`.
///
/// ```
/// assert_eq!(strida::strings::expandtabs("a\tbc\td", 4)?.to_string(), "a   bc  d");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn expandtabs(a: impl ArrayLike, tabsize: impl ArrayLike) -> Result<Array> {
    EXPANDTABS.run(&[&a, &integers("tabsize", &tabsize)?])
}

/// Each string with `separator` between its characters.
///
/// ```
/// assert_eq!(strida::strings::join("-", "abc")?.to_string(), "a-b-c");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn join(separator: impl ArrayLike, a: impl ArrayLike) -> Result<Array> {
    JOIN.run(&[&a, &separator])
}

/// Each string with every character of `from` turned into the one at the same place in `to`, or
/// dropped if `to` has none there.
///
/// ```
/// assert_eq!(strida::strings::translate("1.234,5", ",.", ".")?.to_string(), "1234.5");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn translate(a: impl ArrayLike, from: impl ArrayLike, to: impl ArrayLike) -> Result<Array> {
    TRANSLATE.run(&[&a, &from, &to])
}

#[inline]
fn replaced<T: Text + ?Sized>(
    [text, old, new]: [&T; 3],
    [count]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    let mut rest = text;
    for done in 0..count as u64 {
        // The empty string occurs before each character, and at the end.
        let at = match old.size() {
            0 if done > 0 => rest.codes().next().map(T::width),
            _ => rest.find_first(old),
        };
        let Some(at) = at else { break };
        out.push(&rest[..at]);
        out.push(new);
        rest = &rest[at + old.size()..];
    }
    out.push(rest);
    Ok(())
}

pub(crate) fn repeated<T: Text + ?Sized>(
    [text]: [&T; 1],
    [times]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    out.repeat(text, amount(times));
    Ok(())
}

#[inline(always)]
fn expanded<T: Text + ?Sized>(
    [text]: [&T; 1],
    [tabsize]: [i64; 1],
    out: &mut Scratch<T>,
) -> Result<()> {
    if !text.has_ascii(b'\t') {
        out.push(text);
        return Ok(());
    }
    // The number of characters since the last tab stop or line break.
    let (tabsize, mut run) = (amount(tabsize), 0_usize);
    for code in text.codes() {
        match u8::try_from(code) {
            Ok(b'\t') => {
                out.repeat_ascii(b' ', run.checked_rem(tabsize).map_or(0, |past| tabsize - past))
            }
            _ => out.push_code(code),
        }
        run = if matches!(u8::try_from(code), Ok(b'\t' | b'\n' | b'\r')) { 0 } else { run + 1 };
    }
    Ok(())
}

fn joined<T: Text + ?Sized>(
    [text, separator]: [&T; 2],
    []: [i64; 0],
    out: &mut Scratch<T>,
) -> Result<()> {
    for (index, code) in text.codes().enumerate() {
        out.repeat(separator, index.min(1));
        out.push_code(code);
    }
    Ok(())
}

fn translated<T: Text + ?Sized>(
    [text, from, to]: [&T; 3],
    []: [i64; 0],
    out: &mut Scratch<T>,
) -> Result<()> {
    let changed = |code| {
        from.codes().position(|own| own == code).map_or(Some(code), |place| to.codes().nth(place))
    };
    text.codes().filter_map(changed).for_each(|code| out.push_code(code));
    Ok(())
}
