//! Rows that can be read in two ways. Each is an error that names the option which settles it.

use strida_dtype::Result;

use super::columns::{leaves, takes_words};
use super::number::{is_decimal_comma, is_grouped};
use super::options::Selection;
use super::row::{Place, Row};
use super::{Delimiter, LoadTxtOptions};

/// Whether every row so far, such as `1,5` or `1,500`, could as well be one number.
pub(super) struct CommaRows {
    decimal: bool,
    grouped: bool,
    first: Option<(Place, String)>,
}

impl CommaRows {
    /// `is_open` says that neither an option nor a header speaks for the delimiter.
    pub(super) fn new(options: &LoadTxtOptions, is_open: bool, delimiter: Delimiter) -> Self {
        let kind = options.dtype.kind();
        let grouped = is_open
            && matches!(options.columns, Selection::All)
            && delimiter == ','.into()
            && kind.is_numeric();
        Self { decimal: grouped && kind.is_inexact(), grouped, first: None }
    }

    pub(super) fn note(&mut self, row: &Row) {
        if !self.decimal && !self.grouped {
            return;
        }
        let text = row.text.split('#').next().unwrap_or_default().trim();
        let is_plain = !text.contains([',', ' ', '\t']) && row.len() == 1;
        self.decimal &= is_plain || is_decimal_comma(text);
        self.grouped &= is_plain || is_grouped(text, ',', '.');
        if self.decimal || self.grouped {
            self.first.get_or_insert_with(|| (row.place(0), text.into()));
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Some((place, text)) = self.first.as_ref().filter(|_| self.decimal || self.grouped)
        else {
            return Ok(());
        };
        let mark = if self.decimal { "decimal" } else { "thousands" };
        Err(strida_dtype::err!(
            Format,
            "{place}: rows such as {text:?} could be several cells or one number; \
             set delimiter(',') or {mark}(',')"
        ))
    }
}

/// The label of a row of sums may be in a column that is not read as numbers.
pub(super) fn check_not_totals(last: &Row, options: &LoadTxtOptions) -> Result<()> {
    let label = last.cell(0).trim_end_matches(':');
    let labels = ["total", "totals", "grand total", "sum"];
    let is_open = !options.strict && options.skip_footer.is_none() && !takes_words(&options.dtype);
    if is_open && labels.iter().any(|known| label.eq_ignore_ascii_case(known)) {
        let what =
            "the last row looks like totals; set skip_footer(1), or skip_footer(0) to keep it";
        return Err(last.fault(0, what));
    }
    Ok(())
}

const HASH: &str =
    "'#' could start a comment or be part of the text; set comments([\"#\"]) or comments([\"\"])";

/// Fails if a comment ends the string at `column`.
pub(super) fn check_not_cut_by_comment(
    row: &Row,
    column: usize,
    options: &LoadTxtOptions,
) -> Result<()> {
    if row.commented && column + 1 == row.len() && options.comments.is_none() {
        return Err(row.fault(column, HASH));
    }
    Ok(())
}

/// Fails if a comment among rows of `len` cells, such as `#ff0000,255`, could be one of them.
pub(super) fn check_is_comment(
    line: &Row,
    len: usize,
    delimiter: Delimiter,
    options: &LoadTxtOptions,
) -> Result<()> {
    let (Delimiter::Char(mark), None) = (delimiter, &options.comments) else { return Ok(()) };
    let Some(text) = line.text.trim().strip_prefix('#') else { return Ok(()) };
    let Some((first, others)) = text.split_once(mark) else { return Ok(()) };
    let is_one_word = !first.is_empty() && !first.trim_end().contains(char::is_whitespace);
    if !is_one_word || text.split(mark).count() != len {
        return Ok(());
    }
    let starts_with_words = match &options.columns {
        Selection::All => leaves(&options.dtype)?.first().is_some_and(|it| takes_words(&it.dtype)),
        _ => false,
    };
    // `#1,2` is a row of numbers that was commented out, and `#x,y` a header.
    let is_labelled = first.starts_with(char::is_alphabetic)
        && others.split(mark).any(|cell| cell.trim().parse::<f64>().is_ok());
    if starts_with_words || is_labelled { Err(line.fault(0, HASH)) } else { Ok(()) }
}
