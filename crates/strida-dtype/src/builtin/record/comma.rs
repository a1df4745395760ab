//! Comma strings such as `i4, (2,3)>f8, 3S5`.

use alloc::vec::Vec;

use crate::spelling::{self, Dialect};
use crate::{DType, RecordBuilder, Result, ensure, err};

const MARKS: [char; 4] = ['<', '>', '=', '|'];

/// Whether `text` starts with a shape or has several entries.
pub(crate) fn is_compound(text: &str) -> bool {
    let unmarked = text.strip_prefix(MARKS).unwrap_or(text);
    unmarked.starts_with(|c: char| c == '(' || c.is_ascii_digit()) || split_entry(text).1.is_some()
}

pub(crate) fn parse(text: &str, dialect: Dialect, aligned: bool) -> Result<DType> {
    let read =
        |rest| entry(rest, dialect).map_err(|error| error.context(format_args!("in '{text}'")));
    let (first, rest) = read(text)?;
    let Some(mut rest) = rest else {
        return Ok(first);
    };
    let mut record = RecordBuilder::new().aligned(aligned).field("", first);
    while !rest.trim().is_empty() {
        let (dtype, more) = read(rest.trim_start())?;
        record = record.field("", dtype);
        rest = more.unwrap_or_default();
    }
    record.build()
}

/// The first entry, and what follows its comma.
fn entry(text: &str, dialect: Dialect) -> Result<(DType, Option<&str>)> {
    let unmarked = text.strip_prefix(MARKS).unwrap_or(text);
    let mark = &text[..text.len() - unmarked.len()];
    let rest = unmarked.trim_start_matches(|c: char| c.is_ascii_digit() || "(), ".contains(c));
    // A shape in brackets may be followed by a count, as in `(2,)3S`.
    let closed = unmarked.find(')').filter(|&at| at < unmarked.len() - rest.len());
    let counted = closed.map(|at| unmarked[at + 1..].trim_start());
    if let Some(inner) = counted.filter(|inner| inner.starts_with(|c: char| c.is_ascii_digit())) {
        let lens = shape(unmarked[..unmarked.len() - inner.len()].trim())?;
        let (inner, rest) = split_entry(inner);
        ensure!(!inner.contains('('), DType, "data type '{inner}' has a second shape");
        return Ok((entry(&format!("{mark}{inner}"), dialect)?.0.with_shape(&lens)?, rest));
    }
    let repeats = unmarked[..unmarked.len() - rest.len()].trim();
    let (name, rest) = split_entry(rest);
    let name = name.trim_end();
    let name = format!("{}{name}", if name.starts_with(mark) { "" } else { mark });
    ensure!(!is_compound(&name), DType, "data type '{name}' has a second shape");
    let (base, shape) = (spelling::parse(&name, dialect, false)?, shape(repeats)?);
    if base.itemsize() > 0 || shape.is_empty() {
        return Ok((base.with_shape(&shape)?, rest));
    }
    // Before a string of no stated length, a number is that length.
    ensure!(!repeats.contains(','), Value, "a sub-array of '{name}' needs that dtype's length");
    Ok((format!("{}{repeats}", base.type_str().trim_end_matches('0')).parse()?, rest))
}

fn shape(text: &str) -> Result<Vec<usize>> {
    let bad = || err!(DType, "'{text}' is not a shape; write one like 3, (3,) or (2,3)");
    let lens = match text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
        Some(inner) if inner.contains(',') || inner.is_empty() => inner,
        _ => text,
    };
    lens.trim().split_terminator(',').map(|len| len.trim().parse().map_err(|_| bad())).collect()
}

/// Splits at the first comma outside square brackets, which hold a dtype's parameters.
fn split_entry(text: &str) -> (&str, Option<&str>) {
    let mut depth = 0_isize;
    let split = text.split_once(|c| {
        depth += isize::from(c == '[') - isize::from(c == ']');
        c == ',' && depth == 0
    });
    split.map_or((text, None), |(entry, rest)| (entry, Some(rest)))
}
