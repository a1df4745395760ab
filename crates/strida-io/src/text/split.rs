//! Lines that no single character divides.

use std::ops::Range;

use strida_dtype::{Result, ensure};

use super::LoadTxtOptions;
use super::row::Row;

/// A way to cut lines into cells in which a quote has no meaning. Widths count characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Split {
    /// At each occurrence of a text, such as `"::"`.
    Text(String),
    /// Into cells of one width, as many as the line has.
    Width(usize),
    /// Into cells of these widths. Those past the end of the line are empty, and the rest of a longer
    /// line is not read.
    Widths(Vec<usize>),
}

impl Split {
    pub(super) fn check(&self) -> Result<()> {
        let is_empty = match self {
            Self::Text(text) => text.is_empty(),
            Self::Width(width) => *width == 0,
            Self::Widths(widths) => widths.is_empty(),
        };
        ensure!(
            !is_empty,
            Value,
            "{self:?} cannot cut a line; give a text or widths that are not empty"
        );
        Ok(())
    }

    /// Finds the cells in the text of `row`. A line that is no row gets one empty cell.
    pub(super) fn cut(&self, row: &mut Row, options: &LoadTxtOptions) -> Result<()> {
        let text = std::mem::take(&mut row.text);
        let cut = self.each_cell(content(&text, options), &mut |range| row.push_cell(range, false));
        (row.text, row.commented) = (text, false);
        cut
    }

    fn each_cell(&self, line: &str, add: &mut dyn FnMut(Range<usize>) -> Result<()>) -> Result<()> {
        let mut start = 0;
        let mut take = |width: usize| {
            let len = line[start..].char_indices().nth(width).map(|(at, _)| at);
            let range = start..len.map_or(line.len(), |len| start + len);
            start = range.end;
            add(range).map(|()| start < line.len())
        };
        match self {
            _ if line.is_empty() => take(0).map(drop),
            Self::Widths(widths) => widths.iter().try_for_each(|&width| take(width).map(drop)),
            Self::Width(width) => {
                while take(*width)? {}
                Ok(())
            }
            Self::Text(mark) => line.split(mark).try_for_each(|cell| {
                let range = start..start + cell.len();
                start = range.end + mark.len();
                add(range)
            }),
        }
    }
}

/// `line` without its comment and its line end. Unless marks are set, only a whole line is a comment.
fn content<'a>(line: &'a str, options: &LoadTxtOptions) -> &'a str {
    let end = match &options.comments {
        Some(marks) => {
            marks.iter().filter(|it| !it.is_empty()).filter_map(|it| line.find(it)).min()
        }
        None => line.trim_start().starts_with('#').then_some(0),
    };
    let content = line[..end.unwrap_or(line.len())].trim_end_matches(['\n', '\r']);
    if !options.strict && content.trim().is_empty() { "" } else { content }
}
