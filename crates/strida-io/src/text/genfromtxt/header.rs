//! Finds the row of names, which is often written as a comment.

use std::cell::RefCell;

use strida_dtype::Result;

use super::batch::Batch;
use super::schema::Schema;
use crate::text::LoadTxtOptions;
use crate::text::dialect::Dialect;
use crate::text::lines::Lines;
use crate::text::number::advice;
use crate::text::row::{Place, Row};

/// The header, and the first row of data if that had to be read to find it.
pub(super) fn take(
    lines: &mut Lines<'_>,
    dialect: &Dialect<'_>,
    options: &LoadTxtOptions,
) -> Result<(Option<Row>, Option<Row>)> {
    if options.strict {
        return Ok((first_line(lines, dialect, options)?, None));
    }
    let (mut row, comment) = (Row::default(), RefCell::new(None));
    let remember = |line: &Row| {
        if let Some(text) =
            marks(options).find_map(|mark| line.text.trim_start().strip_prefix(mark))
        {
            comment.replace(Some((text.to_owned(), line.line)));
        }
        Ok(())
    };
    while row.filled() == 0 && dialect.next_or_skip(lines, &mut row, remember)? {}
    // A comment is the header only if the row below it is data, and has as many cells.
    let commented = comment.take().and_then(|(text, line)| dialect.row_of(&text, line).ok()?);
    let has_number = |row: &Row| row.cells().any(|cell| cell.trim().parse::<f64>().is_ok());
    Ok(match commented {
        Some(header) if row.filled() == 0 => (Some(header), None),
        Some(header) if header.len() == row.len() && has_number(&row) => (Some(header), Some(row)),
        _ => ((row.filled() > 0).then_some(row), None),
    })
}

/// To NumPy the header is the first line with cells. If that has a comment, it is the comment.
fn first_line(
    lines: &mut Lines<'_>,
    dialect: &Dialect<'_>,
    options: &LoadTxtOptions,
) -> Result<Option<Row>> {
    loop {
        let mut line = Row::default();
        if !line.append_line(lines)? {
            return Ok(None);
        }
        let names = marks(options).fold(line.text, |text, mark| match text.split_once(mark) {
            Some((_, comment)) => comment.replace(mark, ""),
            None => text,
        });
        if let Some(header) = dialect.row_of(&names, lines.position)? {
            return Ok(Some(Row { lossy: line.lossy, ..header }));
        }
    }
}

/// Says so if the first row with cells looks like a header: it has no number, but a word above a
/// column of numbers.
pub(super) fn among_data(batch: &Batch, schema: &Schema<'_>) -> Option<String> {
    let width = schema.columns.len();
    let is_number = |cell: &str| cell.parse::<f64>().is_ok() || advice(cell).is_some();
    let value = |row: usize, at: usize| {
        let (rules, cell) = (&schema.columns[at], batch.cell(row * width + at).trim());
        (rules.converter.is_none() && !rules.is_missing(cell)).then_some(cell)
    };
    let rows = 0..batch.lines.len();
    let first = rows.clone().find(|&row| (0..width).any(|at| value(row, at).is_some()))?;
    if width < 2
        || (0..width)
            .filter_map(|at| value(first, at))
            .any(|cell| cell.starts_with(char::is_numeric) || is_number(cell))
    {
        return None;
    }
    let (at, word) = (0..width).find_map(|at| {
        let mut below = rows.clone().skip(first + 1).filter_map(|row| value(row, at)).peekable();
        Some((at, value(first, at)?)).filter(|_| below.peek().is_some() && below.all(is_number))
    })?;
    let place = Place { line: batch.lines[first], column: schema.columns[at].position };
    Some(format!(
        "{place}: {word:?} is above a column of numbers; if the line is a header, take the names \
         from it and skip the lines above, or else skip it, or list the text as missing"
    ))
}

fn marks(options: &LoadTxtOptions) -> impl Iterator<Item = &str> {
    let stated = options.comments.iter().flatten().map(String::as_str);
    stated.chain(options.comments.is_none().then_some("#")).filter(|mark| !mark.is_empty())
}
