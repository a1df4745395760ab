//! The lines of a text, which can be read again as far as they were kept.

use std::collections::TryReserveError;
use std::io::{self, BufRead};

use strida_dtype::{Error, Result, err};

/// Fills an empty buffer with the next line and its line end, and tells whether there was one.
pub(super) type Source<'a> = &'a mut dyn FnMut(&mut Vec<u8>) -> Result<bool>;

/// What happens once the kept lines have all been read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Beyond {
    /// Lines are read and kept.
    Keep,
    /// Lines are read and forgotten, so there is no way back.
    Stream,
    /// The text seems to end.
    End,
}

pub(super) struct Lines<'a> {
    source: Source<'a>,
    pub(super) beyond: Beyond,
    /// The number of lines before the next one. It may be set back to any that is kept.
    pub(super) position: usize,
    /// The lines from `first_kept` on, and their size in bytes.
    kept: Vec<Vec<u8>>,
    first_kept: usize,
    pub(super) kept_bytes: usize,
    current: Vec<u8>,
    has_ended: bool,
}

impl<'a> Lines<'a> {
    /// The lines of `source` after the first `skipped`.
    pub(super) fn new(source: Source<'a>, skipped: usize) -> Result<Self> {
        let mut lines = Self {
            source,
            beyond: Beyond::Stream,
            position: 0,
            kept: Vec::new(),
            first_kept: 0,
            kept_bytes: 0,
            current: Vec::new(),
            has_ended: false,
        };
        while lines.position < skipped && lines.next()?.is_some() {}
        lines.first_kept = lines.position;
        Ok(lines)
    }

    pub(super) fn next(&mut self) -> Result<Option<&[u8]>> {
        let index = self.position - self.first_kept;
        if index >= self.kept.len() {
            if self.beyond == Beyond::End || !self.pull()? {
                return Ok(None);
            }
            if self.beyond == Beyond::Keep {
                self.kept.try_reserve(1).map_err(too_long)?;
                self.kept_bytes += self.current.len();
                self.kept.push(std::mem::take(&mut self.current));
            }
        }
        self.position += 1;
        Ok(Some(self.kept.get(index).unwrap_or(&self.current)))
    }

    /// The position after the last line that is kept.
    pub(super) fn end_of_kept(&self) -> usize {
        self.first_kept + self.kept.len()
    }

    /// Runs `look` on the kept lines alone, and comes back.
    pub(super) fn look_ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let before = (self.position, std::mem::replace(&mut self.beyond, Beyond::End));
        let seen = look(self);
        (self.position, self.beyond) = before;
        seen
    }

    fn pull(&mut self) -> Result<bool> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        self.current.clear();
        self.has_ended = self.has_ended || !(self.source)(&mut self.current)?;
        while self.position == 0 && self.current.starts_with(BYTE_ORDER_MARK) {
            self.current.drain(..BYTE_ORDER_MARK.len());
        }
        Ok(!self.has_ended)
    }
}

/// A [`Source`] for a stream whose lines end in `\n`, `\r\n` or `\r`.
pub(super) fn read_line(reader: &mut dyn BufRead, line: &mut Vec<u8>) -> Result<bool> {
    loop {
        let buffer = fill_buffer(reader)?;
        let (len, is_whole) = match line.last() {
            Some(b'\r') => (usize::from(buffer.starts_with(b"\n")), true),
            _ => match memchr::memchr2(b'\n', b'\r', buffer) {
                Some(end) => (end + 1, buffer[end] == b'\n'),
                None => (buffer.len(), buffer.is_empty()),
            },
        };
        append(line, &buffer[..len])?;
        reader.consume(len);
        if is_whole {
            return Ok(!line.is_empty());
        }
    }
}

/// As [`BufRead::fill_buf`], but a read that a signal interrupts is made again.
pub(super) fn fill_buffer(reader: &mut dyn BufRead) -> io::Result<&[u8]> {
    loop {
        match reader.fill_buf() {
            Ok([]) => return Ok(&[]),
            Ok(_) => return reader.fill_buf(),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

pub(super) fn append(line: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    line.try_reserve(bytes.len()).map_err(too_long)?;
    line.extend_from_slice(bytes);
    Ok(())
}

#[inline]
pub(super) fn push_to<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    list.try_reserve(1).map_err(too_long)?;
    list.push(item);
    Ok(())
}

#[cold]
pub(super) fn too_long(_: TryReserveError) -> Error {
    err!(OutOfMemory, "there is not enough memory for a row of the text")
}
