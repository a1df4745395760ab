//! A row of cells. One is used again for each row of a file, so that reading allocates nothing.

use std::fmt;
use std::ops::Range;

use strida_dtype::{Error, Result, err};

use super::lines::{Lines, push_to, too_long};

#[derive(Debug, Default)]
pub(super) struct Row {
    /// The line that it starts on, counted from 1.
    pub(super) line: usize,
    /// Its lines as they are in the file.
    pub(super) text: String,
    /// The contents of its quoted cells.
    pub(super) unquoted: String,
    pub(super) cells: Vec<Cell>,
    /// Whether a comment ends the last cell, which is not quoted.
    pub(super) commented: bool,
    /// Whether U+FFFD stands in `text` for bytes that are not UTF-8.
    pub(super) lossy: bool,
}

/// A range of `unquoted` if the cell is quoted, and else of `text`.
#[derive(Debug)]
pub(super) struct Cell {
    pub(super) range: Range<usize>,
    pub(super) quoted: bool,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// Without quotes, or spaces outside them unless the options keep those.
    #[inline]
    pub(super) fn cell(&self, column: usize) -> &str {
        let Cell { range, quoted } = &self.cells[column];
        &(if *quoted { &self.unquoted } else { &self.text })[range.clone()]
    }

    /// As [`cell`](Self::cell), for one that is read, and so must be text.
    #[inline]
    pub(super) fn decoded_cell(&self, column: usize) -> Result<&str> {
        let cell = self.cell(column);
        if self.lossy && cell.contains(char::REPLACEMENT_CHARACTER) {
            let what = format!(
                "{cell:?} is not UTF-8; save the file as that, or set its encoding, as with latin1(true)"
            );
            return Err(self.fault(column, what));
        }
        Ok(cell)
    }

    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled(&self) -> usize {
        self.cells().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn place(&self, column: usize) -> Place {
        Place { line: self.line, column }
    }

    pub(super) fn fault(&self, column: usize, what: impl fmt::Display) -> Error {
        err!(Format, "{}: {what}", self.place(column))
    }

    pub(super) fn append_line(&mut self, lines: &mut Lines<'_>) -> Result<bool> {
        let Some(line) = lines.next()? else { return Ok(false) };
        match str::from_utf8(line) {
            Ok(line) => push(&mut self.text, line)?,
            Err(_) => {
                self.lossy = true;
                for chunk in line.utf8_chunks() {
                    push(&mut self.text, chunk.valid())?;
                    push(&mut self.text, if chunk.invalid().is_empty() { "" } else { "\u{fffd}" })?;
                }
            }
        }
        Ok(true)
    }

    #[inline]
    pub(super) fn push_cell(&mut self, range: Range<usize>, quoted: bool) -> Result<()> {
        push_to(&mut self.cells, Cell { range, quoted })
    }
}

pub(super) fn push(text: &mut String, more: &str) -> Result<()> {
    text.try_reserve(more.len()).map_err(too_long)?;
    text.push_str(more);
    Ok(())
}

/// Where a cell is. It is shown as someone who looks at the file counts, from 1.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) line: usize,
    pub(super) column: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column + 1)
    }
}
