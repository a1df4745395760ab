//! Where the lines of a table come from: a path, a stream or an iterator.

use std::fmt;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use strida_dtype::{Error, Result, err};

use super::LoadTxtOptions;
use super::lines::{Lines, Source, append, read_line};
use super::row::push;
use crate::path::read_with;

const BUFFER: usize = 64 << 10;

/// A file, a stream or lines to read text from. A path converts to this.
///
/// Files and streams are UTF-8, or UTF-16 with a byte-order mark.
///
/// ```
/// use strida_io::TextSource;
///
/// let saved = TextSource::stream(&b"caf\xe9\r\n"[..]).latin1(true);
/// assert_eq!(saved.into_string()?, "café\n");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[must_use]
pub struct TextSource<'a> {
    origin: Origin<'a>,
    latin1: bool,
}

type NextLine<'a> = Box<dyn FnMut(&mut Vec<u8>) -> Result<bool> + 'a>;

enum Origin<'a> {
    Path(PathBuf),
    Stream(Box<dyn Read + 'a>),
    Lines(NextLine<'a>),
}

impl<P: AsRef<Path>> From<P> for TextSource<'_> {
    fn from(path: P) -> Self {
        Self { origin: Origin::Path(path.as_ref().into()), latin1: false }
    }
}

impl<'a> TextSource<'a> {
    /// The text of a stream.
    pub fn stream(reader: impl Read + 'a) -> Self {
        Self { origin: Origin::Stream(Box::new(reader)), latin1: false }
    }

    /// Lines of UTF-8, with or without their line ends.
    pub fn lines<L: AsRef<[u8]>, E: Into<Error>>(
        lines: impl IntoIterator<Item = Result<L, E>, IntoIter: 'a>,
    ) -> Self {
        let mut lines = lines.into_iter();
        let next = move |line: &mut Vec<u8>| match lines.next() {
            Some(next) => append(line, next.map_err(Into::into)?.as_ref()).map(|()| true),
            None => Ok(false),
        };
        Self { origin: Origin::Lines(Box::new(next)), latin1: false }
    }

    /// Reads a file or a stream with no byte-order mark as Windows-1252, which extends Latin-1.
    pub fn latin1(self, latin1: bool) -> Self {
        Self { latin1, ..self }
    }

    /// The whole text, with no byte-order mark, and with `\n` for each kind of line end.
    pub fn into_string(self) -> Result<String> {
        self.read(&LoadTxtOptions::new(), |source, _| {
            let (mut lines, mut text) = (Lines::new(source, 0)?, String::new());
            while let (number, Some(line)) = (lines.position + 1, lines.next()?) {
                let line = str::from_utf8(line).ok().filter(|it| number > 1 || !it.contains('\0'));
                let line = line.ok_or_else(|| {
                    err!(Format, "line {number} is not UTF-8; save the file as that, or set its encoding, as with latin1(true)")
                })?;
                let content = line.trim_end_matches(['\n', '\r']);
                push(&mut text, content)?;
                push(&mut text, if content.len() < line.len() { "\n" } else { "" })?;
            }
            Ok(text)
        })
    }

    /// Runs `work` on the lines.
    pub(super) fn read<T>(self, options: &LoadTxtOptions, work: impl Work<T>) -> Result<T> {
        let options = options.clone().latin1(self.latin1 || options.latin1);
        match self.origin {
            Origin::Path(path) => {
                read_with(&path, |mut file| read_stream(&mut file, &options.read_ahead(true), work))
            }
            Origin::Stream(mut reader) if options.rows_to_take() == usize::MAX => {
                read_stream(&mut reader, &options, work)
            }
            Origin::Stream(mut reader) => {
                let lines = options.max_rows.saturating_add(options.skip_rows);
                read_stream(
                    &mut NoReadAhead { reader: &mut reader, lines, bytes: 0 },
                    &options,
                    work,
                )
            }
            Origin::Lines(mut next) => read_items(&mut *next, &options, work),
        }
    }
}

impl fmt::Debug for TextSource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::Path(path) => f.debug_tuple("TextSource").field(path).finish(),
            _ => f.debug_tuple("TextSource").finish_non_exhaustive(),
        }
    }
}

/// Makes something of the lines of a text.
pub(super) trait Work<T>: FnOnce(Source<'_>, &LoadTxtOptions) -> Result<T> {}

impl<T, F: FnOnce(Source<'_>, &LoadTxtOptions) -> Result<T>> Work<T> for F {}

/// To NumPy each item is one line. Otherwise an item is a piece of text that ends a line.
fn read_items<T>(next: Source<'_>, options: &LoadTxtOptions, work: impl Work<T>) -> Result<T> {
    if options.strict {
        return work(next, options);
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
    work(&mut source, options)
}

fn read_stream<T>(
    reader: &mut dyn Read,
    options: &LoadTxtOptions,
    work: impl Work<T>,
) -> Result<T> {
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
    work(&mut source, options)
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
