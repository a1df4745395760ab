//! Where the lines of a table come from: a path, a stream or an iterator.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use strida_dtype::{Error, Result};
use strida_memory::OwnedOperand;

use super::lines::{append, read_line};
use super::{LoadTxtOptions, table};
use crate::path::read_with;

const BUFFER: usize = 64 << 10;

/// Reads the table of text at `path`, as NumPy's `loadtxt`.
///
/// An error names the line and the column, both counted from 1, and the option that would help.
pub fn loadtxt(path: impl AsRef<Path>, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    read_with(path.as_ref(), |mut file| read_stream(&mut file, &options.clone().read_ahead(true)))
}

/// As [`loadtxt`], from a stream.
///
/// With [`max_rows`](LoadTxtOptions::max_rows), the stream is left at the line after the last row,
/// provided that lines end in `\n` or `\r\n`. That takes many small reads, so buffer a file.
pub fn read_txt(mut reader: impl Read, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    if options.rows_to_take() == usize::MAX {
        return read_stream(&mut reader, options);
    }
    let lines = options.max_rows.saturating_add(options.skip_rows);
    read_stream(&mut NoReadAhead { reader: &mut reader, lines, bytes: 0 }, options)
}

/// As [`loadtxt`], from lines of UTF-8, with or without their line ends. No line is taken after
/// the last row that is wanted.
///
/// ```
/// use std::io::BufRead;
/// use strida_io::{LoadTxtOptions, read_lines};
///
/// let mut lines = "1 2\n3 4\n5 6".as_bytes().lines();
/// let first = read_lines(&mut lines, &LoadTxtOptions::new().max_rows(2))?;
/// assert_eq!(first.as_slice::<f64>()?, [1.0, 2.0, 3.0, 4.0]);
/// assert_eq!(lines.next().unwrap()?, "5 6");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn read_lines<L: AsRef<[u8]>, E: Into<Error>>(
    lines: impl IntoIterator<Item = Result<L, E>>,
    options: &LoadTxtOptions,
) -> Result<OwnedOperand> {
    let mut lines = lines.into_iter();
    let mut source = |line: &mut Vec<u8>| match lines.next() {
        Some(next) => append(line, next.map_err(Into::into)?.as_ref()).map(|()| true),
        None => Ok(false),
    };
    read_items(&mut source, options)
}

/// To NumPy each item is one line. Otherwise an item is a piece of text that ends a line.
fn read_items(next: super::lines::Source<'_>, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    if options.strict {
        return table::read(next, options);
    }
    let mut item = Cursor::new(Vec::new());
    let mut source = |line: &mut Vec<u8>| {
        if item.fill_buf()?.is_empty() {
            item.set_position(0);
            item.get_mut().clear();
            if !next(item.get_mut())? {
                return Ok(false);
            }
            if !matches!(item.get_ref().last(), Some(b'\n' | b'\r')) {
                append(item.get_mut(), b"\n")?;
            }
        }
        read_line(&mut item, line)
    };
    table::read(&mut source, options)
}

fn read_stream(reader: &mut dyn Read, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(options.latin1.then_some(encoding_rs::WINDOWS_1252))
        .bom_override(true)
        .utf8_passthru(!options.latin1)
        .build(reader);
    let mut decoded = BufReader::with_capacity(BUFFER, decoded);
    let mut source = |line: &mut Vec<u8>| {
        let found = read_line(&mut decoded, line)?;
        // NumPy reads files in Python's text mode, which shows inside quotes.
        if options.strict
            && let Some(end) = line.iter().rev().take(2).position(|&byte| byte == b'\r')
        {
            line.truncate(line.len() - 1 - end);
            line.push(b'\n');
        }
        Ok(found)
    };
    table::read(&mut source, options)
}

/// Reads no byte beyond the line that is asked for. While `lines` more lines are sure to be needed,
/// so are that many bytes.
struct NoReadAhead<'a> {
    reader: &'a mut dyn Read,
    lines: usize,
    /// How many bytes have been read.
    bytes: usize,
}

impl Read for NoReadAhead<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        // The decoder asks for three bytes to look for a byte-order mark, but takes two.
        if (self.bytes, self.lines) == (2, 0) {
            self.bytes += 1;
            return Ok(0);
        }
        let len = room.len().min(self.lines.max(1));
        let count = self.reader.read(&mut room[..len])?;
        let ends = |end| memchr::memchr_iter(end, &room[..count]).count();
        self.lines = self.lines.saturating_sub(ends(b'\n').max(ends(b'\r')));
        self.bytes = self.bytes.saturating_add(count);
        Ok(count)
    }
}
