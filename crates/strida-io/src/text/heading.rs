//! Tells titles and the header from data.
//!
//! To skip a row of data would be a silent misread, so the rules are narrow. A title is a single
//! cell of words above a wider table. A header has words wherever numbers or dates belong, and
//! there is at most one. Any other row is data, and gets an error if it cannot be read.

use strida_dtype::{Result, Scalar};

use super::cell::store_plainly;
use super::columns::{self, takes_words};
use super::dialect::Dialect;
use super::head::SAMPLE_LINES;
use super::lines::Lines;
use super::options::Selection;
use super::row::Row;
use super::{Delimiter, LoadTxtOptions};

/// Words that stand for a value that is absent, rather than name a column.
const ABSENT: [&str; 8] = ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil"];

/// Moves `lines`, which must keep what they read, to the data. Gives the header if there is one.
pub(super) fn take(
    lines: &mut Lines<'_>,
    dialect: &Dialect<'_>,
    options: &LoadTxtOptions,
) -> Result<Option<Row>> {
    let named = matches!(options.columns, Selection::Names(_));
    let stated = options.header.or(options.strict.then_some(named));
    // With a converter, words may be data. With no rows wanted, a row of data must stay unread.
    let may_look = named || (!options.has_converter() && options.rows_to_take() > 0);
    if !stated.unwrap_or(may_look) {
        return Ok(None);
    }
    // `data` is where the data starts if this row is no header.
    let (top, mut data, mut row) = (lines.position, lines.position, Row::default());
    for _ in 0..SAMPLE_LINES {
        if !dialect.next(lines, &mut row)? {
            break;
        }
        if row.filled() == 0 && !options.strict {
            continue;
        }
        if stated.is_some() {
            return Ok(Some(row));
        }
        if !is_title(&row, options) {
            if row.filled() == 1 && data > top {
                break;
            }
            return Ok(header_or_data(lines, data, row, dialect, options));
        }
        data = lines.position;
    }
    // There is no wider table below, so these were no titles.
    lines.position = top;
    let first = if stated.is_none() { dialect.next_owned(lines)? } else { None };
    Ok(first.and_then(|row| header_or_data(lines, top, row, dialect, options)))
}

/// Gives `row` if it is the header, and otherwise sets `lines` back to `data`.
fn header_or_data(
    lines: &mut Lines<'_>,
    data: usize,
    row: Row,
    dialect: &Dialect<'_>,
    options: &LoadTxtOptions,
) -> Option<Row> {
    let named = matches!(options.columns, Selection::Names(_));
    let found = named || is_header(&row, dialect.delimiter, options);
    if !found {
        lines.position = data;
    }
    found.then_some(row)
}

fn is_title(row: &Row, options: &LoadTxtOptions) -> bool {
    if row.filled() != 1 || !is_word(row.cell(0), options) {
        return false;
    }
    // `name,,` is also what a row of data looks like if its values are missing.
    let typed = typed_cells(row, options);
    match row.len() {
        1 => !takes_words(&options.dtype),
        _ => {
            matches!(options.columns, Selection::Names(_))
                || typed.first().is_some_and(|&(at, word)| at == 0 && word)
        }
    }
}

fn is_header(row: &Row, delimiter: Delimiter, options: &LoadTxtOptions) -> bool {
    if columns::by_field_names(&options.dtype, Some(row)).is_some() {
        return true;
    }
    let mut typed = typed_cells(row, options);
    // Data frames leave the column of their index unnamed.
    if typed.len() > 1 && row.cell(0).is_empty() {
        typed.retain(|&(at, _)| at > 0);
    }
    // Between spaces, a title or a name such as `depth (m)` is several cells.
    let phrase = delimiter == Delimiter::Whitespace && row.cells().all(|cell| !has_digit(cell));
    match typed[..] {
        [] => false,
        // Alone, `about 12` is as likely a bad value as a name.
        [(at, word)] => {
            word && (!has_digit(row.cell(at)) || !row.cell(at).contains(' ') && row.len() > 1)
        }
        [(_, first), ..] if phrase => {
            first
                && typed
                    .iter()
                    .all(|&(at, word)| word || !row.cell(at).starts_with(char::is_alphabetic))
        }
        _ => typed.iter().all(|&(_, word)| word),
    }
}

/// The cells of `row` that would not be read as strings, and whether each is a word, not a value.
fn typed_cells(row: &Row, options: &LoadTxtOptions) -> Vec<(usize, bool)> {
    let width = match options.dtype.has_parts() {
        true => columns::leaves(&options.dtype).map_or(0, |leaves| leaves.len()),
        false => row.filled(),
    };
    let columns = columns::choose(options, None, width).unwrap_or_default();
    let typed = columns.iter().filter(|column| !takes_words(&column.leaf.dtype));
    let judged = typed.filter_map(|column| {
        let at = column.index(row.len())?;
        let mut scratch = Scalar::zeroed(column.leaf.dtype.clone()).ok()?;
        let unreadable = store_plainly(row.cell(at), scratch.as_item_mut()).is_err();
        Some((at, unreadable && is_word(row.cell(at), options)))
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
