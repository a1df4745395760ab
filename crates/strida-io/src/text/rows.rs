//! Cuts text into rows of cells.
//!
//! Quoting is that of RFC 4180. CSV parsers lack the rest: runs of whitespace as a delimiter,
//! comments at the end of a line, spaces before a quote, and an error for a quote left open.

use std::borrow::Cow;
use std::fmt;

use strida_dtype::{Error, Result, err};

use super::{Delimiter, LoadTxtOptions};

#[derive(Clone, Debug, Default)]
pub(super) struct Row<'a> {
    /// The line that it starts on, counted from 1.
    pub(super) line: usize,
    /// Without quotes, or spaces outside them unless the options keep those.
    pub(super) cells: Vec<Cow<'a, str>>,
    /// Whether a comment ends the last cell, which is not quoted.
    pub(super) commented: bool,
    quoted: bool,
}

impl Row<'_> {
    /// The number of cells up to the last that is not empty.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    /// Where the cell at `column`, counted from 0, is for someone who looks at the file.
    pub(super) fn place(&self, column: usize) -> String {
        format!("line {}, column {}", self.line, column + 1)
    }

    pub(super) fn fault(&self, column: usize, what: impl fmt::Display) -> Error {
        err!(Format, "{}: {what}", self.place(column))
    }
}

/// A position in the text. Clone it to look ahead.
#[derive(Clone)]
pub(super) struct Rows<'a> {
    rest: &'a str,
    line: usize,
    pub(super) delimiter: Delimiter,
    options: &'a LoadTxtOptions,
    /// The bytes at which a cell may end, or a quote start.
    stops: [bool; 256],
}

impl<'a> Rows<'a> {
    /// The rows of `text`, after the lines that the options skip.
    pub(super) fn new(text: &'a str, options: &'a LoadTxtOptions) -> Self {
        let (rest, delimiter) = (text.trim_start_matches('\u{feff}'), Delimiter::Whitespace);
        let mut rows = Self { rest, line: 1, delimiter, options, stops: [false; 256] };
        while rows.line <= options.skip_rows && !rows.rest.is_empty() {
            rows.take_line();
        }
        rows.delimited_by(delimiter)
    }

    pub(super) fn delimited_by(&self, delimiter: Delimiter) -> Self {
        let mut stops = [false; 256];
        let mut add = |mark: &str| mark.bytes().take(1).for_each(|b| stops[usize::from(b)] = true);
        ["\n", "\r", "#"].into_iter().for_each(&mut add);
        self.options.comments.iter().flatten().for_each(|mark| add(mark));
        self.options.quote.iter().for_each(|quote| add(&quote.to_string()));
        match delimiter {
            Delimiter::Whitespace => [" ", "\t"].into_iter().for_each(add),
            Delimiter::Char(mark) => add(&mark.to_string()),
        }
        Self { delimiter, stops, ..*self }
    }

    /// Moves past the rest of the line, and gives it.
    pub(super) fn take_line(&mut self) -> &'a str {
        let (line, end) =
            self.rest.split_at(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
        self.rest = &end[if end.starts_with("\r\n") { 2 } else { end.len().min(1) }..];
        self.line += 1;
        line
    }

    /// Reads the next row that is not blank into `row`, and tells whether there was one.
    pub(super) fn next(&mut self, row: &mut Row<'a>) -> Result<bool> {
        while !self.rest.is_empty() {
            self.cut(row)?;
            // Bare delimiters are a blank line to a spreadsheet, unless empty cells have a meaning.
            let alone = row.cells.len() == 1;
            let meant = if alone { row.quoted } else { self.options.fill.is_some() };
            // Text copied from Markdown has a code fence around it.
            let fence = alone && !row.quoted && row.cells[0].starts_with("```");
            if meant || (row.filled() > 0 && !fence) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn next_owned(&mut self) -> Result<Option<Row<'a>>> {
        let mut row = Row::default();
        Ok(self.next(&mut row)?.then_some(row))
    }

    fn cut(&mut self, row: &mut Row<'a>) -> Result<()> {
        row.line = self.line;
        row.cells.clear();
        loop {
            self.take_simple_cells(row);
            let start = self.rest;
            self.skip_blanks();
            let quote = self.options.quote.filter(|&quote| self.rest.starts_with(quote));
            row.quoted = quote.is_some();
            let cell = match quote {
                Some(quote) => self.quoted_cell(quote, row)?,
                None if self.options.keep_spaces && self.delimiter != Delimiter::Whitespace => {
                    self.rest = start;
                    self.bare_cell().into()
                }
                None => self.bare_cell().trim().into(),
            };
            row.cells.push(cell);
            if !self.pass_delimiter() {
                row.commented = !self.take_line().is_empty() && !row.quoted;
                return Ok(());
            }
        }
    }

    /// A shortcut for the usual cell: printable ASCII with no quote, right up to a delimiter.
    fn take_simple_cells(&mut self, row: &mut Row<'a>) {
        let Delimiter::Char(mark @ '\0'..='\x7f') = self.delimiter else { return };
        let (text, mut start) = (self.rest, 0);
        for (at, byte) in text.bytes().enumerate() {
            if self.stops[usize::from(byte)] || !byte.is_ascii_graphic() {
                if byte != mark as u8 {
                    break;
                }
                row.cells.push(text[start..at].into());
                start = at + 1;
            }
        }
        self.rest = &text[start..];
    }

    fn skip_blanks(&mut self) {
        let blank = |&byte: &u8| {
            matches!(byte, b' ' | b'\t') && self.delimiter != Delimiter::Char(byte.into())
        };
        self.rest = &self.rest[self.rest.bytes().take_while(blank).count()..];
    }

    fn pass_delimiter(&mut self) -> bool {
        let Delimiter::Char(mark) = self.delimiter else {
            self.skip_blanks();
            return !self.ends_row("", self.rest);
        };
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn bare_cell(&mut self) -> &'a str {
        let (text, mut from) = (self.rest, 0);
        loop {
            let stop = text.as_bytes()[from..].iter().position(|&b| self.stops[usize::from(b)]);
            let (cell, rest) = text.split_at(stop.map_or(text.len(), |stop| from + stop));
            if self.starts_with_delimiter(rest) || self.ends_row(cell, rest) {
                self.rest = rest;
                return cell;
            }
            from = cell.len() + 1;
        }
    }

    fn quoted_cell(&mut self, quote: char, row: &Row<'a>) -> Result<Cow<'a, str>> {
        let fault = |what| {
            row.fault(row.cells.len(), format!("{what}; if {quote} is plain text, set quote(None)"))
        };
        let (inner, step) = (&self.rest[quote.len_utf8()..], quote.len_utf8());
        let mut end = 0;
        loop {
            end += inner[end..].find(quote).ok_or_else(|| fault("the quote is never closed"))?;
            if !inner[end + step..].starts_with(quote) {
                break;
            }
            end += 2 * step;
        }
        let cell = &inner[..end];
        self.rest = &inner[end + step..];
        self.line += cell.matches(['\n', '\r']).count() - cell.matches("\r\n").count();
        if self.delimiter != Delimiter::Whitespace {
            self.skip_blanks();
        }
        if !self.starts_with_delimiter(self.rest) && !self.ends_row("", self.rest) {
            return Err(fault("text follows the closing quote"));
        }
        Ok(match cell.contains(quote) {
            true => cell.replace(&format!("{quote}{quote}"), &quote.to_string()).into(),
            false => cell.into(),
        })
    }

    fn starts_with_delimiter(&self, text: &str) -> bool {
        match self.delimiter {
            Delimiter::Whitespace => text.starts_with([' ', '\t']),
            Delimiter::Char(mark) => text.starts_with(mark),
        }
    }

    /// Whether the line ends or a comment starts between `cell` and `rest`.
    fn ends_row(&self, cell: &str, rest: &str) -> bool {
        match (rest.as_bytes().first(), &self.options.comments) {
            (None | Some(b'\n' | b'\r'), _) => true,
            (_, Some(marks)) => marks.iter().any(|mark| !mark.is_empty() && rest.starts_with(mark)),
            (Some(b'#'), None) => {
                // Not so in `C#`, or in the `1.#INF` that some C libraries print.
                let apart =
                    cell.chars().last().is_none_or(|c| c.is_whitespace() || c.is_ascii_digit());
                apart && !self.is_error_code(rest)
            }
            _ => false,
        }
    }

    /// Whether `text` starts with what a spreadsheet shows for a value that it does not have.
    fn is_error_code(&self, text: &str) -> bool {
        let in_code = |c: char| c.is_uppercase() || c.is_ascii_digit() || "#/¡¿!?".contains(c);
        let len = text.chars().take(32).take_while(|&c| in_code(c)).map(char::len_utf8).sum();
        let (code, rest) = text.split_at(len);
        let delimited = self.starts_with_delimiter(rest);
        let named = ["#N/A", "#N/D", "#NV"].contains(&code)
            || (code.len() > 3 && code.ends_with(['!', '?']));
        let too_narrow = code.len() > 2 && code.bytes().all(|byte| byte == b'#');
        (named && (delimited || rest.is_empty() || rest.starts_with(['\n', '\r'])))
            || (too_narrow && delimited && self.delimiter != Delimiter::Whitespace)
    }
}
