//! Finds the delimiter from the first rows.

use strida_dtype::Result;

use super::dialect::Dialect;
use super::lines::Lines;
use super::number::is_decimal_comma;
use super::row::Row;
use super::{Delimiter, LoadTxtOptions};

/// The delimiter that the options state, or else Excel's `sep=` line, which is passed over.
pub(super) fn stated(lines: &mut Lines<'_>, options: &LoadTxtOptions) -> Result<Option<Delimiter>> {
    if options.rows_to_take() == 0 {
        return Ok(options.delimiter);
    }
    let top = lines.position;
    let line = str::from_utf8(lines.next()?.unwrap_or_default()).unwrap_or_default();
    let hint = line.trim_end_matches(['\n', '\r']).trim_matches('"').strip_prefix("sep=");
    let mark = hint.and_then(|mark| mark.parse().ok()).map(Delimiter::Char);
    if mark.is_none() {
        lines.position = top;
    }
    Ok(options.delimiter.or(mark))
}

/// The delimiter that cuts the kept lines most evenly. Among equals, the comma comes after those
/// that are used where it is the decimal mark.
pub(super) fn guessed(lines: &mut Lines<'_>, options: &LoadTxtOptions) -> Delimiter {
    let mut sample = |delimiter| {
        let dialect = Dialect::new(options, delimiter);
        lines.look_ahead(|lines| {
            Vec::from_iter(std::iter::from_fn(|| dialect.next_owned(lines).ok().flatten()))
        })
    };
    let spaced = sample(Delimiter::Whitespace);
    let in_numbers = |mark| [options.decimal, options.thousands].contains(&Some(mark));
    let comma_is_decimal =
        2 * spaced.iter().filter(|row| has_decimal_commas(row)).count() > spaced.len();
    drop(spaced);
    let candidates =
        [';', '\t', ',', '|'].into_iter().filter(|&mark| mark != ',' || !comma_is_decimal);
    // A mark in numbers can be the delimiter too only if those numbers are quoted.
    let usable = candidates.filter_map(|mark| {
        let rows = sample(mark.into());
        let inside = rows.iter().flat_map(Row::cells).any(|cell| cell.contains(mark));
        let score = evenness(&rows, mark).filter(|_| inside || !in_numbers(mark))?;
        Some((score, mark))
    });
    usable.rev().max_by_key(|(score, _)| *score).map_or(Delimiter::Whitespace, |it| it.1.into())
}

/// How many rows have the most usual number of cells, if `mark` cuts at least half of them.
fn evenness(rows: &[Row], mark: char) -> Option<usize> {
    // A tab after a comma is only there for looks.
    let cut = |row: &&Row| row.len() > 1 && !(mark == '\t' && row.cell(0).ends_with(','));
    let mut widths: Vec<_> = rows.iter().filter(cut).map(|row| row.len()).collect();
    widths.sort_unstable();
    let most = widths.chunk_by(PartialEq::eq).map(<[_]>::len).max();
    most.filter(|_| 2 * widths.len() >= rows.len())
}

/// Whether a row that was cut at whitespace is like `1,5 2 3,25`.
fn has_decimal_commas(row: &Row) -> bool {
    let number = |cell: &str| is_decimal_comma(cell) || cell.parse::<f64>().is_ok();
    row.len() > 1 && row.cells().all(number)
}
