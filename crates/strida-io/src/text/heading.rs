//! Tells titles and the header from data.
//!
//! To skip a row of data would be a silent misread, so the rules are narrow. A title is a single
//! cell of words above a wider table. A header has words wherever numbers or dates belong, and
//! there is at most one. Any other row is data, and gets an error if it cannot be read.

use strida_dtype::{Result, Scalar};

use super::cell::store_plainly;
use super::columns::{self, takes_words};
use super::options::Selection;
use super::rows::{Row, Rows};
use super::{Delimiter, LoadTxtOptions};

/// Words that stand for a value that is absent, rather than name a column.
const ABSENT: [&str; 8] = ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil"];

/// Moves `rows` to the first row of data, and gives the header if there is one.
pub(super) fn take<'a>(rows: &mut Rows<'a>, options: &LoadTxtOptions) -> Result<Option<Row<'a>>> {
    let named = matches!(options.columns, Selection::Names(_));
    match options.header {
        Some(true) => return rows.next_owned(),
        Some(false) => return Ok(None),
        None if options.converter.is_some() && !named => return Ok(None),
        None => {}
    }
    let mut ahead = rows.clone();
    let (mut row, mut titled) = (ahead.next_owned()?, rows.clone());
    while row.as_ref().is_some_and(|row| is_title(row, options)) {
        titled = ahead.clone();
        row = ahead.next_owned()?;
    }
    if row.is_some_and(|row| row.filled() > 1) {
        *rows = titled;
    }
    let mut ahead = rows.clone();
    let header = ahead.next_owned()?.filter(|row| named || is_header(row, rows.delimiter, options));
    if header.is_some() {
        *rows = ahead;
    }
    Ok(header)
}

fn is_title(row: &Row<'_>, options: &LoadTxtOptions) -> bool {
    if row.filled() != 1 || !is_word(&row.cells[0], options) {
        return false;
    }
    // `name,,` is also what a row of data looks like if its values are missing.
    let typed = typed_cells(row, options);
    match row.cells.len() {
        1 => !takes_words(&options.dtype),
        _ => {
            matches!(options.columns, Selection::Names(_))
                || typed.first().is_some_and(|&(at, word)| at == 0 && word)
        }
    }
}

fn is_header(row: &Row<'_>, delimiter: Delimiter, options: &LoadTxtOptions) -> bool {
    if columns::by_field_names(&options.dtype, Some(row)).is_some() {
        return true;
    }
    let mut typed = typed_cells(row, options);
    // Data frames leave the column of their index unnamed.
    if typed.len() > 1 && row.cells[0].is_empty() {
        typed.retain(|&(at, _)| at > 0);
    }
    // Between spaces, a title or a name such as `depth (m)` is several cells.
    let phrase =
        delimiter == Delimiter::Whitespace && row.cells.iter().all(|cell| !has_digit(cell));
    match typed[..] {
        [] => false,
        // Alone, `about 12` is as likely a bad value as a name.
        [(at, word)] => {
            word && (!has_digit(&row.cells[at])
                || !row.cells[at].contains(' ') && row.cells.len() > 1)
        }
        [(_, first), ..] if phrase => {
            first
                && typed
                    .iter()
                    .all(|&(at, word)| word || !row.cells[at].starts_with(char::is_alphabetic))
        }
        _ => typed.iter().all(|&(_, word)| word),
    }
}

/// The cells of `row` that would not be read as strings, and whether each is a word, not a value.
fn typed_cells(row: &Row<'_>, options: &LoadTxtOptions) -> Vec<(usize, bool)> {
    let width = match options.dtype.has_parts() {
        true => columns::leaves(&options.dtype).map_or(0, |leaves| leaves.len()),
        false => row.filled(),
    };
    let columns = columns::choose(options, None, width).unwrap_or_default();
    let typed = columns.iter().filter(|column| !takes_words(&column.leaf.dtype));
    let judged = typed.filter_map(|column| {
        let at = column.index(row.cells.len())?;
        let mut scratch = Scalar::zeroed(column.leaf.dtype.clone()).ok()?;
        let unreadable = store_plainly(&row.cells[at], scratch.as_item_mut()).is_err();
        Some((at, unreadable && is_word(&row.cells[at], options)))
    });
    judged.collect()
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

/// Whether a letter comes before any digit, in something that does not stand for a value.
fn is_word(cell: &str, options: &LoadTxtOptions) -> bool {
    let lettered = cell.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_alphabetic);
    let absent = ABSENT.iter().any(|word| cell.trim().eq_ignore_ascii_case(word))
        || options.missing.iter().any(|word| word == cell);
    (lettered || cell == "%") && !absent && !cell.starts_with('#') && cell.parse::<f64>().is_err()
}
