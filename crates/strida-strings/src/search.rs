//! Looking for one string in another.

use std::fmt;
use std::sync::LazyLock;

use strida_array::dtype::ensure;
use strida_array::{Array, ArrayLike, Result, Ufunc};

use crate::call::{Argument, call, integers, string_ufunc};
use crate::text::Text;

static FIND: LazyLock<Ufunc> = string_ufunc!("find", position::<_, false, false>);
static RFIND: LazyLock<Ufunc> = string_ufunc!("rfind", position::<_, true, false>);
static INDEX: LazyLock<Ufunc> = string_ufunc!("index", position::<_, false, true>);
static RINDEX: LazyLock<Ufunc> = string_ufunc!("rindex", position::<_, true, true>);
static COUNT: LazyLock<Ufunc> = string_ufunc!("count", occurrences);
static STARTSWITH: LazyLock<Ufunc> = string_ufunc!("startswith", has_affix::<_, false>);
static ENDSWITH: LazyLock<Ufunc> = string_ufunc!("endswith", has_affix::<_, true>);

/// A search in a part of each string.
///
/// ```
/// use strida::prelude::*;
/// use strida::strings::{self, Search};
///
/// let paths = strings::array(["/usr/lib", "/etc"])?;
/// assert_eq!(Search::find(&paths, "/").start(1).run()?, array![4, -1]);
/// assert_eq!(Search::endswith(&paths, "r").end([4, -1]).run()?, array![true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
#[must_use = "a search does nothing until it is run"]
pub struct Search<'a> {
    ufunc: &'static Ufunc,
    texts: [Argument<'a>; 2],
    start: Argument<'a>,
    end: Argument<'a>,
}

impl<'a> Search<'a> {
    /// Looks from this character on. A negative one counts from the end.
    pub fn start(self, start: impl ArrayLike + 'a) -> Self {
        Self { start: Box::new(start), ..self }
    }

    /// Looks only before this character. A negative one counts from the end.
    pub fn end(self, end: impl ArrayLike + 'a) -> Self {
        Self { end: Box::new(end), ..self }
    }

    /// Searches. Positions count from the start of the whole string.
    pub fn run(self) -> Result<Array> {
        let (start, end) = (integers("start", &*self.start)?, integers("end", &*self.end)?);
        call(self.ufunc, &[&*self.texts[0], &*self.texts[1], &start, &end])
    }
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("ufunc", self.ufunc).finish_non_exhaustive()
    }
}

macro_rules! searches {
    ($($(#[$doc:meta])+ $name:ident, $ufunc:ident, $sub:literal => $expected:literal;)+) => {$(
        $(#[$doc])+
        ///
        /// ```
        /// # use strida::strings;
        /// let a = strings::array(["banana", "cañon"])?;
        #[doc = concat!("assert_eq!(strings::", stringify!($name), "(&a, \"", $sub, "\")?.to_string(), \"", $expected, "\");")]
        /// # Ok::<(), strida::Error>(())
        /// ```
        pub fn $name(a: impl ArrayLike, sub: impl ArrayLike) -> Result<Array> {
            Search::$name(a, sub).run()
        }

        impl<'a> Search<'a> {
            #[doc = concat!("The search of [`", stringify!($name), "`].")]
            pub fn $name(a: impl ArrayLike + 'a, sub: impl ArrayLike + 'a) -> Self {
                let texts: [Argument<'a>; 2] = [Box::new(a), Box::new(sub)];
                Self { ufunc: &$ufunc, texts, start: Box::new(0_i64), end: Box::new(i64::MAX) }
            }
        }
    )+};
}

searches! {
    /// Where `sub` first occurs in each string, or -1.
    find, FIND, "an" => "[ 1 -1]";
    /// Where `sub` last occurs in each string, or -1.
    rfind, RFIND, "an" => "[ 3 -1]";
    /// As [`find`], but it is an error if a string lacks `sub`.
    index, INDEX, "n" => "[2 4]";
    /// As [`rfind`], but it is an error if a string lacks `sub`.
    rindex, RINDEX, "n" => "[4 4]";
    /// How often `sub` occurs in each string without overlapping itself.
    count, COUNT, "a" => "[3 1]";
    /// Whether each string starts with `sub`.
    startswith, STARTSWITH, "ban" => "[ True False]";
    /// Whether each string ends with `sub`.
    endswith, ENDSWITH, "ñon" => "[False  True]";
}

/// The characters `start..end` of `text`, and the number before them. There are none, not even an
/// empty string, if the start lies beyond the end.
#[inline]
fn window<T: Text + ?Sized>(text: &T, [start, end]: [i64; 2]) -> Option<(&T, usize)> {
    if start == 0 && end >= text.size() as i64 {
        return Some((text, 0));
    }
    let len = text.count() as i64;
    let from_front = |index: i64| if index < 0 { (index + len).max(0) } else { index };
    let (start, end) = (from_front(start), from_front(end).min(len));
    (start <= end)
        .then(|| (&text[text.offset(start as usize)..text.offset(end as usize)], start as usize))
}

#[inline]
fn position<T: Text + ?Sized, const LAST: bool, const REQUIRED: bool>(
    [text, sub]: [&T; 2],
    range: [i64; 2],
    out: &mut i64,
) -> Result<()> {
    let found = window(text, range).and_then(|(part, before)| {
        let at = if LAST { part.find_last(sub) } else { part.find_first(sub) }?;
        Some(before + part[..at].count())
    });
    ensure!(found.is_some() || !REQUIRED, Value, "substring not found");
    *out = found.map_or(-1, |at| at as i64);
    Ok(())
}

#[inline]
fn occurrences<T: Text + ?Sized>(
    [text, sub]: [&T; 2],
    range: [i64; 2],
    out: &mut i64,
) -> Result<()> {
    *out = window(text, range).map_or(0, |(part, _)| match sub.size() {
        0 => part.count() + 1,
        size => {
            std::iter::successors(Some(part), |rest| Some(&rest[rest.find_first(sub)? + size..]))
                .count()
                - 1
        }
    }) as i64;
    Ok(())
}

#[inline]
fn has_affix<T: Text + ?Sized, const AT_END: bool>(
    [text, affix]: [&T; 2],
    range: [i64; 2],
    out: &mut bool,
) -> Result<()> {
    *out = window(text, range).is_some_and(|(part, _)| {
        let (part, affix) = (part.units(), affix.units());
        let Some(spare) = part.len().checked_sub(affix.len()) else { return false };
        // Affixes are short, or differ early, so a call of `memcmp` would take longer.
        part[if AT_END { spare } else { 0 }..].iter().zip(affix).all(|(a, b)| a == b)
    });
    Ok(())
}
