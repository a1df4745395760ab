//! Numbers from text, with the grammars of Python's `int`, `float` and `complex`.

use alloc::borrow::Cow;
use core::num::IntErrorKind::{NegOverflow, PosOverflow};
use core::str::FromStr;

use crate::{Complex, Error, Result, err};

/// Reads a decimal integer for the dtype `name`.
pub(crate) fn parse_integer<T: TryFrom<i128>>(text: &str, name: &str) -> Result<T> {
    let too_large = || err!(Overflow, "the number {} is out of bounds for {name}", text.trim());
    let unreadable = || unreadable(text, name, "-12");
    let cleaned = clean(text).ok_or_else(unreadable)?;
    let all_digits = || cleaned.bytes().skip(1).all(|byte| byte.is_ascii_digit());
    match cleaned.parse::<i128>() {
        Ok(n) => T::try_from(n).map_err(|_| too_large()),
        Err(e) if matches!(e.kind(), PosOverflow | NegOverflow) && all_digits() => Err(too_large()),
        Err(_) => Err(unreadable()),
    }
}

/// Reads a real number for the dtype `name`. One that is too large gives infinity.
pub(crate) fn parse_float<T: FromStr>(text: &str, name: &str) -> Result<T> {
    clean(text)
        .and_then(|cleaned| cleaned.parse().ok())
        .ok_or_else(|| unreadable(text, name, "-1.5e3"))
}

/// Reads a complex number for the dtype `name`.
pub(crate) fn parse_complex<T: FromStr>(text: &str, name: &str) -> Result<Complex<T>> {
    let inner = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let z = clean(inner.unwrap_or(text)).and_then(|cleaned| complex(&cleaned));
    z.ok_or_else(|| unreadable(text, name, "1.5-2j"))
}

fn complex<T: FromStr>(text: &str) -> Option<Complex<T>> {
    let read = |re: &str, im: &str| Some(Complex::new(re.parse().ok()?, im.parse().ok()?));
    let Some(parts) = text.strip_suffix(['j', 'J']) else {
        return read(text, "0");
    };
    let signs = parts.rmatch_indices(['+', '-']).map(|(at, _)| parts.split_at(at));
    let (real, imaginary) =
        { signs }.find(|(real, _)| !real.ends_with(['e', 'E'])).unwrap_or(("", parts));
    let im = match imaginary {
        "" | "+" => "1",
        "-" => "-1",
        digits => digits,
    };
    read(if real.is_empty() { "0" } else { real }, im)
}

/// Removes surrounding space, and underscores, each of which must stand between two digits.
fn clean(text: &str) -> Option<Cow<'_, str>> {
    let text = text.trim();
    if !text.contains('_') {
        return Some(text.into());
    }
    let digit = |c: char| c.is_ascii_digit();
    let between = |at: usize| text[..at].ends_with(digit) && text[at + 1..].starts_with(digit);
    text.match_indices('_').all(|(at, _)| between(at)).then(|| text.replace('_', "").into())
}

fn unreadable(text: &str, name: &str, example: &str) -> Error {
    err!(Value, "could not convert {text:?} to {name}; write a number such as {example}")
}
