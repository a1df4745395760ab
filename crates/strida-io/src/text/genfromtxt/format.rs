//! What can be said about a table with missing values.

use std::fmt;

use strida_dtype::{DType, Result, Scalar, ensure};

use crate::text::{Delimiter, LoadTxtOptions, Split};

/// A column of a file. An integer or a string converts to this.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnKey {
    /// Counted in the file from 0, or from the end of the first row if negative.
    Position(isize),
    /// The name of its field.
    Name(String),
}

impl From<isize> for ColumnKey {
    fn from(position: isize) -> Self {
        Self::Position(position)
    }
}

impl From<&str> for ColumnKey {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for ColumnKey {
    fn from(name: String) -> Self {
        Self::Name(name)
    }
}

pub(super) type Converter<'a> = Box<dyn Fn(&str) -> Result<Option<Scalar>> + 'a>;
type Rename<'a> = Box<dyn Fn(&str) -> Result<String> + 'a>;
type DefaultName<'a> = Box<dyn Fn(usize) -> Result<String> + 'a>;

/// The settings of [`genfromtxt`](super::genfromtxt). Where one is `None`, the mode decides.
///
/// `strida::io::GenFromTxt` is the builder of this, and describes each setting in full.
#[derive(Default)]
#[non_exhaustive]
pub struct TableFormat<'a> {
    /// Reads as NumPy does, and takes nothing from the file.
    pub numpy: bool,
    /// The dtype of each cell, or of each row if it is a record. `None` infers that of each column.
    pub dtype: Option<DType>,
    /// Infers byte strings for words that are Latin-1.
    pub byte_strings: bool,
    /// What separates cells.
    pub delimiter: Option<Delimiter>,
    /// Cuts lines in place of a delimiter.
    pub split: Option<Split>,
    /// The marks that start a comment.
    pub comments: Option<Vec<String>>,
    /// The character that quotes a cell, if any.
    pub quote: Option<Option<char>>,
    /// The decimal mark.
    pub decimal: Option<char>,
    /// The mark between thousands.
    pub thousands: Option<char>,
    /// Whether spaces around a string are kept.
    pub keep_spaces: Option<bool>,
    /// The number of lines to ignore at the top.
    pub skip_rows: usize,
    /// The number of rows to ignore at the bottom.
    pub skip_footer: Option<usize>,
    /// The most rows to read.
    pub max_rows: Option<usize>,
    /// Whether the first row names the columns.
    pub header: bool,
    /// The names of the columns, in place of those of the header or the dtype.
    pub names: Option<Vec<String>>,
    /// Makes a field's name of a column's.
    pub rename: Option<Rename<'a>>,
    /// Names the nth column that has no name.
    pub default_name: Option<DefaultName<'a>>,
    /// The columns to read.
    pub columns: Option<Vec<ColumnKey>>,
    /// Texts that stand for no value, in one column or in all.
    pub missing: Vec<(Option<ColumnKey>, String)>,
    /// Values for missing cells, in one column or in all.
    pub fills: Vec<(Option<ColumnKey>, Scalar)>,
    /// Functions that give the value of a cell, or `None` if it is unreadable.
    pub converters: Vec<(ColumnKey, Converter<'a>)>,
    /// Whether an unreadable number is filled as a missing one is.
    pub loose: Option<bool>,
    /// Whether a row of the wrong length is left out.
    pub skip_invalid: bool,
    /// Whether the result has a mask.
    pub mask: bool,
    /// The fewest axes of the result.
    pub ndmin: usize,
}

impl TableFormat<'_> {
    pub(super) fn is_loose(&self) -> bool {
        self.loose.unwrap_or(self.numpy)
    }

    pub(super) fn keeps_spaces(&self) -> bool {
        self.keep_spaces.unwrap_or(self.numpy)
    }

    /// The options with which the reader finds the rows.
    pub(super) fn options(&self) -> Result<LoadTxtOptions> {
        let base = if self.numpy { LoadTxtOptions::numpy() } else { LoadTxtOptions::new() };
        if let Some(split) = &self.split {
            split.check()?;
            let is_quoted = self.quote.flatten().is_some();
            ensure!(!is_quoted, Value, "quotes need a delimiter of one character, or whitespace");
        }
        let comments = self.comments.clone().or(base.comments.clone());
        let is_comment = |word: &String| match &comments {
            Some(marks) => marks.iter().any(|mark| !mark.is_empty() && word.contains(mark)),
            None => word.contains('#'),
        };
        let words = self.missing.iter().map(|(_, word)| word.trim().to_owned());
        let options = LoadTxtOptions {
            dtype: self.dtype.clone().filter(|it| !it.has_parts()).unwrap_or(base.dtype.clone()),
            delimiter: self.split.as_ref().map_or(self.delimiter, |_| Some(Delimiter::Whitespace)),
            split: self.split.clone(),
            trims_lines: self.numpy && matches!(self.split, None | Some(Split::Text(_))),
            // The reader needs only those that it could take for a comment.
            missing: words.filter(is_comment).collect(),
            comments,
            quote: self.quote.unwrap_or(base.quote),
            decimal: self.decimal,
            thousands: self.thousands,
            keep_spaces: self.numpy || self.keeps_spaces(),
            skip_rows: self.skip_rows,
            skip_footer: self.skip_footer,
            max_rows: self.max_rows.unwrap_or(usize::MAX),
            header: Some(false),
            // With any fill, a row of bare delimiters is data.
            fill: Some(String::new()),
            ndmin: self.ndmin,
            ..base
        };
        options.check().map(|()| options)
    }
}

impl fmt::Debug for TableFormat<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableFormat")
            .field("dtype", &self.dtype)
            .field("delimiter", &self.delimiter)
            .field("columns", &self.columns)
            .finish_non_exhaustive()
    }
}
