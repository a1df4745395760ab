//! Values as Python literals.

use alloc::string::String;
use core::fmt::{self, Write};

use crate::time::NAT;
use crate::{Item, Kind, Result};

/// Writes an element as it appears inside an array or a record: strings and dates in quotes, and
/// durations as bare counts.
///
/// ```
/// # use strida_dtype::Scalar;
/// # use strida_dtype::text::write_literal;
/// let (day, mut text) = (Scalar::parse("2024-02-29", "M8[D]".parse()?)?, String::new());
/// write_literal(day.as_item(), &mut text)?;
/// assert_eq!(text, "'2024-02-29'");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn write_literal(item: Item<'_>, out: &mut dyn Write) -> Result<()> {
    if let Some(codes) = item.code_points() {
        return Ok(write_quoted(codes, is_printable, out)?);
    }
    if item.dtype().kind() == Kind::String && !item.is_missing() {
        let mut text = String::new();
        item.format(&mut text)?;
        return Ok(write_quoted(text.chars().map(u32::from), is_printable, out)?);
    }
    if item.dtype().time_unit().is_none() {
        return item.format(out);
    }
    let ticks = item.get::<i64>()?;
    if item.dtype().kind() == Kind::Timedelta && ticks != NAT {
        return Ok(write!(out, "{ticks}")?);
    }
    out.write_char('\'')?;
    item.format(out)?;
    Ok(out.write_char('\'')?)
}

/// Python's `repr` of a `str`.
///
/// ```
/// # use strida_dtype::text::quoted;
/// assert_eq!(quoted("two\nlines"), r"'two\nlines'");
/// assert_eq!(quoted("it's"), r#""it's""#);
/// ```
pub fn quoted(text: &str) -> String {
    let mut out = String::new();
    write_quoted(text.chars().map(u32::from), is_printable, &mut out)
        .expect("a string takes any text");
    out
}

/// Writes Python's `repr` of a `bytes`.
pub(crate) fn write_bytes_literal(bytes: &[u8], out: &mut dyn Write) -> fmt::Result {
    out.write_char('b')?;
    write_quoted(bytes.iter().map(|&byte| byte.into()), |c| (' '..='~').contains(&c), out)
}

fn write_quoted(
    codes: impl Iterator<Item = u32> + Clone,
    printable: fn(char) -> bool,
    out: &mut dyn Write,
) -> fmt::Result {
    let has = |c: char| codes.clone().any(|code| code == u32::from(c));
    let quote = if has('\'') && !has('"') { '"' } else { '\'' };
    out.write_char(quote)?;
    for code in codes {
        match char::from_u32(code) {
            Some(c @ ('\t' | '\n' | '\r' | '\\')) => write!(out, "{}", c.escape_default()),
            Some(c) if c == quote => write!(out, "\\{c}"),
            Some(c) if printable(c) => out.write_char(c),
            _ if code <= 0xff => write!(out, "\\x{code:02x}"),
            _ if code <= 0xffff => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        }?;
    }
    out.write_char(quote)
}

/// Rust's debug escapes spare the same characters as Python's, except at the start of a string.
fn is_printable(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_control() } else { format!(" {c}").escape_debug().count() == 2 }
}
