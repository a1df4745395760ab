//! Finds the delimiter from the first rows.

use super::number::is_decimal_comma;
use super::rows::{Row, Rows};
use super::{Delimiter, LoadTxtOptions};

const SAMPLE: usize = 200;

/// `rows` with the delimiter that is stated, by the options or by Excel's `sep=` line, if one is.
pub(super) fn stated<'a>(rows: &Rows<'a>, options: &LoadTxtOptions) -> Option<Rows<'a>> {
    let mut after = rows.clone();
    let hint = after.take_line().trim_matches('"').strip_prefix("sep=");
    match hint.and_then(|mark| mark.parse().ok()) {
        Some(mark) => Some(after.delimited_by(options.delimiter.unwrap_or(Delimiter::Char(mark)))),
        None => options.delimiter.map(|delimiter| rows.delimited_by(delimiter)),
    }
}

/// `rows` with the delimiter that cuts them most evenly. Among equals, the comma comes after those
/// that are used where it is the decimal mark.
pub(super) fn guessed<'a>(rows: &Rows<'a>, options: &LoadTxtOptions) -> Rows<'a> {
    let spaced = sample(rows.clone());
    let in_numbers = |mark| [options.decimal, options.thousands].contains(&Some(mark));
    let comma_is_decimal =
        2 * spaced.iter().filter(|row| has_decimal_commas(row)).count() > spaced.len();
    let candidates =
        [';', '\t', ',', '|'].into_iter().filter(|&mark| mark != ',' || !comma_is_decimal);
    // A mark in numbers can be the delimiter too only if those numbers are quoted.
    let usable = candidates.filter_map(|mark| {
        let cut = rows.delimited_by(mark.into());
        let sample = sample(cut.clone());
        let inside = sample.iter().flat_map(|row| &row.cells).any(|cell| cell.contains(mark));
        let score = evenness(&sample, mark).filter(|_| inside || !in_numbers(mark))?;
        Some((score, cut))
    });
    usable.rev().max_by_key(|(score, _)| *score).map_or_else(|| rows.clone(), |(_, cut)| cut)
}

fn sample(mut rows: Rows<'_>) -> Vec<Row<'_>> {
    std::iter::from_fn(|| rows.next_owned().ok().flatten()).take(SAMPLE).collect()
}

/// How many rows have the most usual number of cells, if `mark` cuts at least half of them.
fn evenness(rows: &[Row<'_>], mark: char) -> Option<usize> {
    // A tab after a comma is only there for looks.
    let cut =
        |row: &&Row<'_>| row.cells.len() > 1 && !(mark == '\t' && row.cells[0].ends_with(','));
    let mut widths: Vec<_> = rows.iter().filter(cut).map(|row| row.cells.len()).collect();
    widths.sort_unstable();
    let most = widths.chunk_by(PartialEq::eq).map(<[_]>::len).max();
    most.filter(|_| 2 * widths.len() >= rows.len())
}

/// Whether a row that was cut at whitespace is like `1,5 2 3,25`.
fn has_decimal_commas(row: &Row<'_>) -> bool {
    let number = |cell: &str| is_decimal_comma(cell) || cell.parse::<f64>().is_ok();
    row.cells.len() > 1 && row.cells.iter().all(|cell| number(cell))
}
