//! Rows of cells that wait to be converted.

use strida_dtype::{Result, Scalar};

use crate::text::lines::push_to;
use crate::text::row::push;

/// The size from which a batch is converted, if the dtype is known. It then stays in the cache.
const FULL_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(super) struct Batch {
    /// The cells that are read, row after row, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// The line of each row.
    pub(super) lines: Vec<usize>,
    /// For each column with a converter, what that made of each cell.
    pub(super) values: Vec<Vec<Option<Scalar>>>,
}

impl Batch {
    #[inline]
    pub(super) fn push_cell(&mut self, cell: &str) -> Result<()> {
        push(&mut self.text, cell)?;
        push_to(&mut self.ends, self.text.len())
    }

    pub(super) fn end_row(&mut self, line: usize) -> Result<()> {
        push_to(&mut self.lines, line)
    }

    pub(super) fn is_full(&self) -> bool {
        self.text.len() + size_of_val(&self.ends[..]) + size_of_val(&self.lines[..]) >= FULL_BYTES
    }

    pub(super) fn is_latin1(&self) -> bool {
        self.text.chars().all(|c| u8::try_from(c).is_ok())
    }

    /// The cell at `index`, counted through all rows.
    #[inline]
    pub(super) fn cell(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    /// The cells of the column at `index`, from the top.
    pub(super) fn column(&self, index: usize) -> impl ExactSizeIterator<Item = &str> {
        let width = self.ends.len().checked_div(self.lines.len()).unwrap_or(0);
        (0..self.lines.len()).map(move |row| self.cell(row * width + index))
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
        self.lines.clear();
    }
}
