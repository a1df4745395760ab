//! Numbers between separators, with no rows: NumPy's `fromstring`, and its `fromfile` for text.

use std::io::BufRead;

use strida_dtype::{DType, ItemMut, Kind, Result, ensure, err};
use strida_memory::OwnedOperand;

use super::cell::store_as_numpy;
use super::direct::Direct;
use super::lines::{append, fill_buffer};
use crate::growing::Growing;

/// Ordinary numbers are taken from so many bytes at a time.
const WINDOW: usize = 1024;

/// Reads numbers up to the end of the stream, or at most `count` of them and the separator after
/// the last. Whitespace around and within `separator` does not matter.
///
/// ```
/// use strida_dtype::DType;
/// use strida_io::read_separated;
///
/// let mut text = "1, 2 ,3\n4,5".as_bytes();
/// assert_eq!(read_separated(&mut text, &DType::of::<i32>(), ",", 3)?.as_slice::<i32>()?, [1, 2, 3]);
/// assert_eq!(text, b"4,5");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn read_separated(
    mut reader: impl BufRead,
    dtype: &DType,
    separator: &str,
    count: impl Into<Option<usize>>,
) -> Result<OwnedOperand> {
    read(&mut reader, dtype, separator, count.into().unwrap_or(usize::MAX))
}

fn read(
    reader: &mut dyn BufRead,
    dtype: &DType,
    separator: &str,
    count: usize,
) -> Result<OwnedOperand> {
    let is_number = dtype.kind().is_numeric() || dtype.time_unit().is_some();
    ensure!(is_number, Value, "separated values cannot be read as {dtype}; read them as a table");
    ensure!(!separator.is_empty(), Value, "the separator is empty; raw bytes have none");
    let stop = separator.bytes().find(|&byte| !is_space(byte));
    let (mut array, mut word) = (Growing::new(dtype.clone())?, Vec::new());
    let direct = Direct::of(dtype);
    while array.len() < count {
        if let Some(direct) = direct {
            let taken = take_buffered(fill_buffer(reader)?, direct, separator, count, &mut array)?;
            reader.consume(taken);
            if taken > 0 {
                continue;
            }
        }
        if skip_spaces(reader)?.is_none() {
            break;
        }
        let index = array.len();
        read_word(reader, stop, &mut word)?;
        array.extend(1)?;
        let text = String::from_utf8_lossy(&word);
        store(&text, array.item_mut(index)?).map_err(|error| {
            let text = String::from_iter(text.chars().take(60));
            let advice = "check the separator and the dtype";
            err!(Format, "value {}: cannot read {text:?} as {dtype}; {advice}", index + 1)
                .with_source(error)
        })?;
        let is_separated = pass_separator(reader, separator)?;
        ensure!(
            is_separated || array.len() == count,
            Format,
            "value {}: {separator:?} should follow {text:?}, but does not",
            index + 1
        );
    }
    let len = array.len();
    array.finish(&[len])
}

/// Stores the ordinary numbers at the start of `bytes` that a separator of at most one mark follows,
/// but not the last of `count`. Gives the number of bytes that they take.
fn take_buffered(
    bytes: &[u8],
    direct: Direct,
    separator: &str,
    count: usize,
    array: &mut Growing,
) -> Result<usize> {
    let stop = match separator.trim_ascii().as_bytes() {
        [] => None,
        // A sign may also be part of a number.
        &[mark] if !is_space(mark) && !b"+-".contains(&mark) => Some(mark),
        _ => return Ok(0),
    };
    let (size, bytes) = (array.dtype().itemsize(), &bytes[..bytes.len().min(WINDOW)]);
    let Ok(text) = str::from_utf8(bytes) else { return Ok(0) };
    let (mut taken, mut items) = (0, [0; WINDOW]);
    let mut slots = items.chunks_exact_mut(size).take(count - array.len() - 1);
    let mut len = 0;
    while let Some(start) = find(bytes, taken, |byte| !is_space(byte))
        && let Some(end) = find(bytes, start, |byte| is_space(byte) || Some(byte) == stop)
        && let Some(after) = find(bytes, end, |byte| !is_space(byte))
        && stop.is_none_or(|stop| bytes[after] == stop)
        && slots.next().is_some_and(|slot| direct.store(&text[start..end], slot))
    {
        (taken, len) = (after + usize::from(stop.is_some()), len + size);
    }
    array.push_bytes(&items[..len])?;
    Ok(taken)
}

fn find(bytes: &[u8], from: usize, is_wanted: impl Fn(u8) -> bool) -> Option<usize> {
    Some(from + bytes[from..].iter().position(|&byte| is_wanted(byte))?)
}

fn store(text: &str, mut out: ItemMut<'_>) -> Result<()> {
    match (out.dtype().kind(), text) {
        (_, "") => Err(err!(Value, "it is empty")),
        (Kind::Bool, _) => match text.parse::<f64>() {
            Ok(number) => out.set_number((number != 0.0).into()),
            Err(error) => Err(err!(Value, "{error}")),
        },
        (Kind::Datetime, _) => match text.parse::<i64>() {
            Ok(ticks) => out.set_number(ticks.into()),
            Err(_) => out.parse(text),
        },
        _ => store_as_numpy(text, out),
    }
}

/// C's `isspace`.
fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

/// Gives the byte after the spaces, and leaves it unread.
fn skip_spaces(reader: &mut dyn BufRead) -> Result<Option<u8>> {
    loop {
        match fill_buffer(reader)?.first().copied() {
            Some(byte) if is_space(byte) => reader.consume(1),
            next => return Ok(next),
        }
    }
}

/// Reads up to a space or `stop`, unless that is the sign of the number or of its exponent.
fn read_word(reader: &mut dyn BufRead, stop: Option<u8>, word: &mut Vec<u8>) -> Result<()> {
    word.clear();
    loop {
        let buffer = fill_buffer(reader)?;
        let end = buffer.iter().position(|&byte| is_space(byte) || Some(byte) == stop);
        let mut len = end.unwrap_or(buffer.len());
        append(word, &buffer[..len])?;
        let is_sign = matches!(buffer.get(len), Some(b'+' | b'-'))
            && matches!(word.last(), None | Some(b'e' | b'E'));
        let is_whole = !is_sign && (end.is_some() || buffer.is_empty());
        if is_sign {
            append(word, &buffer[len..=len])?;
            len += 1;
        }
        reader.consume(len);
        if is_whole {
            return Ok(());
        }
    }
}

/// Whether the separator or the end of the stream comes next.
fn pass_separator(reader: &mut dyn BufRead, separator: &str) -> Result<bool> {
    for wanted in separator.bytes().filter(|&byte| !is_space(byte)) {
        match skip_spaces(reader)? {
            Some(byte) if byte == wanted => reader.consume(1),
            next => return Ok(next.is_none()),
        }
    }
    if separator.bytes().last().is_some_and(is_space) {
        skip_spaces(reader)?;
    }
    Ok(true)
}
