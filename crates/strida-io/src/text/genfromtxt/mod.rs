//! Tables with missing values and columns of several dtypes: NumPy's `genfromtxt`.
//!
//! The rows come from the reader that `loadtxt` uses. The `header` and the first row settle the
//! `schema`: which columns are read, under which names, and what counts as missing in each. Their
//! cells are gathered in a `batch`, which is converted into the array (`fill`) whenever it is full.
//! If the dtype depends on the cells (`infer`), the one batch is the whole table.

mod batch;
mod fill;
mod format;
mod header;
mod infer;
mod names;
#[cfg(feature = "regex")]
mod regex;
mod schema;

use strida_dtype::{Error, Result};
use strida_memory::OwnedOperand;

use self::fill::Filler;
pub use self::format::{ColumnKey, TableFormat};
#[cfg(feature = "regex")]
pub use self::regex::fromregex;
use self::schema::Schema;
use super::ambiguity::{self, CommaRows};
use super::body::Body;
use super::dialect::is_space;
use super::head::{self, Head};
use super::lines::{Lines, Source, push_to};
use super::row::Row;
use super::{LoadTxtOptions, TextSource};

/// What [`genfromtxt`] read.
#[derive(Debug)]
#[non_exhaustive]
pub struct FilledTable {
    /// The table, with fills for missing cells.
    pub data: OwnedOperand,
    /// If one was asked for: the table's shape and fields, with `true` for each missing cell.
    pub mask: Option<OwnedOperand>,
    /// The lines, counted from 1, of the rows that were left out for their length.
    pub skipped_lines: Vec<usize>,
    /// Names the first cell that was filled as unreadable although it seems to hold a number.
    pub warning: Option<String>,
}

/// Reads a table whose cells may be missing, as NumPy's `genfromtxt`.
///
/// ```
/// use strida_io::{TableFormat, TextSource, genfromtxt};
///
/// let mut format = TableFormat::default();
/// format.header = true;
/// let table = genfromtxt(TextSource::stream("day,rain\n1,0.5\n2,\n".as_bytes()), &format)?.data;
/// assert_eq!(table.dtype().to_string(), "[('day', '<i8'), ('rain', '<f8')]");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn genfromtxt(source: TextSource<'_>, format: &TableFormat<'_>) -> Result<FilledTable> {
    source.read(&format.options()?, |lines, options| read(lines, options, format))
}

fn read(
    source: Source<'_>,
    options: &LoadTxtOptions,
    format: &TableFormat<'_>,
) -> Result<FilledTable> {
    let mut lines = Lines::new(source, options.skip_rows)?;
    let Head { dialect, is_guessed, filled, .. } = head::read(&mut lines, options)?;
    let (header, first) =
        if format.header { header::take(&mut lines, &dialect, options)? } else { (None, None) };
    let delimiter = dialect.delimiter;
    let is_open = is_guessed && header.is_none() && format.columns.is_none();
    let mut commas = CommaRows::new(options, is_open, delimiter);
    let mut body = Body::new(lines, dialect, options);
    first.into_iter().for_each(|row| body.unread(row));

    let (mut row, mut last) = (Row::default(), Row::default());
    let mut has_row = options.max_rows > 0 && body.next(&mut row, header.as_ref().map(Row::len))?;
    let schema = Schema::new(format, header.as_ref(), has_row.then(|| row.len()), filled)?;
    let model = header.as_ref().map_or(row.line, |header| header.line);
    let mut table = Filler::new(&schema, options, delimiter);
    let (mut count, mut skipped_lines) = (0, Vec::new());
    // Spreadsheets write rows of bare delimiters below a table. Only those within it are data.
    let mut blank_lines = Vec::new();
    while has_row {
        commas.note(&row);
        if schema.fits(&row) && !format.numpy && row.filled() == 0 {
            push_to(&mut blank_lines, row.line)?;
            count += 1;
        } else if schema.fits(&row) {
            table.push_blank_rows(blank_lines.drain(..))?;
            gather(&row, &schema, options, &mut table)?;
            std::mem::swap(&mut row, &mut last);
            count += 1;
        } else if format.skip_invalid {
            push_to(&mut skipped_lines, row.line)?;
        } else {
            commas.check()?;
            return Err(wrong_length(&row, &schema, model));
        }
        has_row = count < options.max_rows && body.next(&mut row, Some(schema.width))?;
    }
    commas.check()?;
    if count == options.max_rows {
        table.push_blank_rows(blank_lines.into_iter())?;
    }
    if last.len() > 0 {
        ambiguity::check_not_totals(&last, options)?;
    }
    Ok(FilledTable { skipped_lines, ..table.finish()? })
}

fn gather(
    row: &Row,
    schema: &Schema<'_>,
    options: &LoadTxtOptions,
    table: &mut Filler<'_>,
) -> Result<()> {
    let trims = !schema.format.keeps_spaces();
    for column in &schema.columns {
        let (at, cell) = (column.position, row.decoded_cell(column.position)?);
        if row.commented
            && (cell.is_empty()
                || cell.contains(char::is_alphabetic) && cell.parse::<f64>().is_err())
        {
            ambiguity::check_not_cut_by_comment(row, at, options)?;
        }
        let is_bare = trims && !row.cells[at].quoted;
        table.push_cell(if is_bare { cell.trim_matches(is_space) } else { cell })?;
    }
    table.end_row(row.line)
}

#[cold]
fn wrong_length(row: &Row, schema: &Schema<'_>, model: usize) -> Error {
    let (len, width) = (row.len(), schema.width);
    let absent = schema.columns.iter().map(|column| column.position).find(|&at| at >= len);
    let fault = match absent.filter(|_| schema.format.columns.is_some()) {
        Some(at) => format!("the row ends after {len} cells, so it has none at position {at}"),
        None => format!("the row's length is {len}, but that of line {model} is {width}"),
    };
    let quote = if row.text.contains('"') { " and the quote character" } else { "" };
    let advice = "skip the lines that are titles or a footer, or let invalid rows be left out";
    row.fault(len.min(width), format!("{fault}; check the delimiter{quote}, {advice}"))
}
