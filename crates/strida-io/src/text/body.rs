//! The rows between the header and the footer.

use std::collections::VecDeque;

use strida_dtype::Result;

use super::dialect::Dialect;
use super::lines::Lines;
use super::row::Row;
use super::{LoadTxtOptions, ambiguity};

pub(super) struct Body<'a, 'l> {
    lines: Lines<'l>,
    dialect: Dialect<'a>,
    pub(super) options: &'a LoadTxtOptions,
    /// The last rows that were read, which are the footer if no more come.
    footer: VecDeque<Row>,
}

impl<'a, 'l> Body<'a, 'l> {
    pub(super) fn new(lines: Lines<'l>, dialect: Dialect<'a>, options: &'a LoadTxtOptions) -> Self {
        Self { lines, dialect, options, footer: VecDeque::new() }
    }

    /// Goes back by `row`, which was taken from the lines before the body began.
    pub(super) fn unread(&mut self, row: Row) {
        self.footer.push_back(row);
    }

    /// Reads the next row into `row`. `width` is the number of cells in a row, once that is known.
    pub(super) fn next(&mut self, row: &mut Row, width: Option<usize>) -> Result<bool> {
        let (options, delimiter) = (self.options, self.dialect.delimiter);
        let skipped = |line: &Row| match width {
            Some(len) => ambiguity::check_is_comment(line, len, delimiter, options),
            None => Ok(()),
        };
        let footer = options.skip_footer.unwrap_or(0);
        if self.footer.len() > footer {
            *row = self.footer.pop_front().unwrap_or_default();
            return Ok(true);
        }
        while self.dialect.next_or_skip(&mut self.lines, row, skipped)? {
            if footer > 0 {
                self.footer.push_back(std::mem::take(row));
                if self.footer.len() <= footer {
                    continue;
                }
                *row = self.footer.pop_front().unwrap_or_default();
            }
            return Ok(true);
        }
        Ok(false)
    }
}
