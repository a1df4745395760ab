//! Text to an array: one pass to survey the table, and one to convert it.

use std::io::Read;
use std::path::Path;

use strida_dtype::{DType, Error, Kind, Result};
use strida_layout::Order;
use strida_memory::{OwnedOperand, Transform};

use super::cell::Converter;
use super::columns::{self, Column, takes_words};
use super::number::{Evidence, Marks, is_decimal_comma, is_grouped};
use super::options::Selection;
use super::rows::{Row, Rows};
use super::{Delimiter, LoadTxtOptions, delimiter, encoding, heading};
use crate::path::read_with;

/// Reads the table of text at `path`, as NumPy's `loadtxt`.
///
/// An error names the line and the column, both counted from 1, and the option that would help.
pub fn loadtxt(path: impl AsRef<Path>, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    read_with(path.as_ref(), |file| read_txt(file, options))
}

/// As [`loadtxt`], from a stream. All of its text is held in memory meanwhile.
pub fn read_txt(mut reader: impl Read, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    options.check()?;
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    parse(bytes, options)
}

fn parse(bytes: Vec<u8>, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    let decoded = encoding::decode(bytes, options.latin1)?;
    let start = Rows::new(&decoded.text, options);
    let stated = delimiter::stated(&start, options);
    let is_stated = stated.is_some();
    let mut rows = stated.unwrap_or_else(|| delimiter::guessed(&start, options));
    let header = heading::take(&mut rows, options)?;
    let mut table = Table::measure(rows, header, options)?;
    if !is_stated {
        table.check_commas_delimit()?;
    }
    let (dtype, marks) = table.survey()?;
    let array = table.convert(dtype, &Converter { options, marks, lossy: decoded.lossy })?;
    squeeze(array, options.ndmin)
}

/// The rows of data.
struct Table<'a> {
    rows: Rows<'a>,
    options: &'a LoadTxtOptions,
    header: Option<Row<'a>>,
    /// The number of rows; until the survey, the most that there may be.
    count: usize,
    /// The number of cells in a row, without a last column that is empty throughout.
    width: usize,
    columns: Vec<Column>,
}

impl<'a> Table<'a> {
    fn measure(
        rows: Rows<'a>,
        header: Option<Row<'a>>,
        options: &'a LoadTxtOptions,
    ) -> Result<Self> {
        let mut table =
            Self { rows, options, header, count: usize::MAX, width: 0, columns: Vec::new() };
        if let Some(footer @ 1..) = options.skip_footer {
            table.count = table.each(|_, _| Ok(()))?.0.saturating_sub(footer);
        }
        table.count = table.count.min(options.max_rows);
        let first = table.first()?.map(|row| row.cells.len());
        table.count = first.map_or(0, |_| table.count);
        // Between spaces, a name may be several words, and then the names are of no use.
        let spaced = table.rows.delimiter == Delimiter::Whitespace;
        let fits = |header: &&Row<'_>| !spaced || first.is_none_or(|len| len == header.filled());
        let named = table.header.as_ref().filter(fits);
        table.width = match named {
            Some(header) => table.filled_width(header.filled(), header.cells.len())?,
            None => table.filled_width(columns::needed(options)?.max(1), first.unwrap_or(0))?,
        };
        if table.count > 0 || !options.dtype.has_parts() {
            table.columns = columns::choose(options, named, table.width)?;
        }
        Ok(table)
    }

    fn first(&self) -> Result<Option<Row<'a>>> {
        if self.count == 0 { Ok(None) } else { self.rows.clone().next_owned() }
    }

    /// The number of cells up to the last that any row fills, between `least` and `most`.
    fn filled_width(&self, least: usize, most: usize) -> Result<usize> {
        let (mut rows, mut row, mut width) = (self.rows.clone(), Row::default(), least);
        for _ in 0..self.count {
            if width >= most || !rows.next(&mut row)? {
                break;
            }
            width = width.max(row.filled());
        }
        Ok(width.min(most))
    }

    /// Visits the rows with their numbers, and gives their count and the last of them.
    fn each(
        &self,
        mut visit: impl FnMut(usize, &Row<'a>) -> Result<()>,
    ) -> Result<(usize, Row<'a>)> {
        let (mut rows, mut count) = (self.rows.clone(), 0);
        let (mut row, mut last) = (Row::default(), Row::default());
        while count < self.count && rows.next(&mut row)? {
            visit(count, &row)?;
            count += 1;
            std::mem::swap(&mut row, &mut last);
        }
        Ok((count, last))
    }

    /// Fails if every row, such as `1,5` or `1,500`, could as well be one number.
    fn check_commas_delimit(&self) -> Result<()> {
        let (dtype, rows) = (&self.options.dtype, &self.rows);
        let open = self.header.is_none() && matches!(self.options.columns, Selection::All);
        if !open || self.count == 0 || rows.delimiter != ','.into() || !dtype.kind().is_numeric() {
            return Ok(());
        }
        let (mut decimal, mut grouped) = (dtype.kind().is_inexact(), true);
        let (mut whole, mut row) = (rows.delimited_by(Delimiter::Whitespace), Row::default());
        for _ in 0..self.count {
            let text = match whole.next(&mut row) {
                Ok(false) => break,
                Ok(true) if row.cells.len() == 1 => &row.cells[0],
                _ => return Ok(()),
            };
            let plain = !text.contains(',');
            decimal &= plain || is_decimal_comma(text);
            grouped &= plain || is_grouped(text, ',', '.');
            if !decimal && !grouped {
                return Ok(());
            }
        }
        let first = rows.delimited_by(Delimiter::Whitespace).next_owned()?.unwrap_or_default();
        let mark = if decimal { "decimal" } else { "thousands" };
        Err(first.fault(0, format!(
            "rows such as {:?} could be several cells or one number; set delimiter(',') or {mark}(',')",
            first.cells.concat()
        )))
    }

    /// Checks the form of every row, and finds what the options leave open.
    fn survey(&mut self) -> Result<(DType, Marks)> {
        let (mut evidence, mut longest) = (Evidence::default(), 1);
        let (count, last) = self.each(|number, row| {
            self.check_width(row).map_err(|error| self.with_advice(error, number, row))?;
            for column in &self.columns {
                let at = column.index_in(row, self.width_of(row))?;
                if takes_words(&column.leaf.dtype) {
                    self.check_not_cut_by_comment(row, at)?;
                    longest = longest.max(row.cells[at].chars().count());
                } else if column.leaf.dtype.kind().is_inexact() {
                    evidence.note(&row.cells[at]);
                }
            }
            Ok(())
        })?;
        self.count = count;
        self.check_not_totals(&last)?;
        let dtype = &self.options.dtype;
        let dtype = match (dtype.kind(), dtype.itemsize()) {
            (Kind::Bytes, 0) => DType::bytes(longest)?,
            (Kind::Unicode, 0) => DType::unicode(longest)?,
            _ => dtype.clone(),
        };
        Ok((dtype, Marks::new(self.options, &evidence, self.rows.delimiter)))
    }

    fn is_ragged(&self) -> bool {
        self.options.ragged && !matches!(self.options.columns, Selection::All)
    }

    fn width_of(&self, row: &Row<'_>) -> usize {
        if self.is_ragged() { row.cells.len() } else { self.width }
    }

    fn check_width(&self, row: &Row<'_>) -> Result<()> {
        let (len, width) = (row.cells.len(), self.width);
        if self.is_ragged() || (row.filled()..=len).contains(&width) {
            return Ok(());
        }
        let first = self.first()?.unwrap_or_default();
        let model =
            self.header.as_ref().filter(|header| header.filled() == width).unwrap_or(&first).line;
        let what = format!(
            "the row's length is {len}, but that of line {model} is {width}; check the delimiter, \
             set skip_rows({model}) if that line is a title, or set columns and ragged(true)"
        );
        Err(row.fault(len.min(width), what))
    }

    fn check_not_cut_by_comment(&self, row: &Row<'_>, at: usize) -> Result<()> {
        if row.commented && at + 1 == row.cells.len() && self.options.comments.is_none() {
            let what = "'#' could start a comment or be part of the text; set comments([\"#\"]) or comments([\"\"])";
            return Err(row.fault(at, what));
        }
        Ok(())
    }

    /// The label of a row of sums may be in a column that is not read as numbers.
    fn check_not_totals(&self, last: &Row<'_>) -> Result<()> {
        let label = last.cells.first().map_or("", |cell| cell.trim_end_matches(':')).to_lowercase();
        let totals = ["total", "totals", "grand total", "sum"].contains(&&*label);
        if totals && self.options.skip_footer.is_none() && !takes_words(&self.options.dtype) {
            let what =
                "the last row looks like totals; set skip_footer(1), or skip_footer(0) to keep it";
            return Err(last.fault(0, what));
        }
        Ok(())
    }

    /// Near either end of the table, the fault may be that a row is not data at all.
    fn with_advice(&self, error: Error, number: usize, row: &Row<'_>) -> Error {
        let has = |wanted: fn(char) -> bool| row.cells.iter().any(|cell| cell.contains(wanted));
        let advice = match number {
            _ if has(char::is_numeric) && !has(char::is_alphabetic) => return error,
            0 if self.header.is_none() => format!("set header(true) or skip_rows({})", row.line),
            0 => format!("set skip_rows({})", row.line),
            _ if number + 1 == self.count => "set skip_footer(1)".into(),
            _ => "set skip_rows, skip_footer or comments".into(),
        };
        Error::new(error.kind(), format!("{error}. If the line is not data, {advice}"))
            .with_source(error)
    }

    fn convert(&self, dtype: DType, converter: &Converter<'_>) -> Result<OwnedOperand> {
        let shape = [self.count, self.columns.len().max(usize::from(self.count == 0))];
        let whole_rows = dtype.has_parts();
        // A sub-array would become axes at once, so until the end it is the field of a record.
        let block = dtype.sub_array().is_some().then(|| dtype.clone());
        let dtype = if block.is_some() { DType::record([("", dtype)])? } else { dtype };
        let mut array =
            OwnedOperand::zeroed(&shape[..if whole_rows { 1 } else { 2 }], dtype, Order::C)?;
        self.each(|number, row| {
            for (place, column) in self.columns.iter().enumerate() {
                let (at, leaf) = (column.index_in(row, self.width_of(row))?, &column.leaf);
                let out = if whole_rows {
                    array.item_mut(&[number])?.into_part_at(&leaf.dtype, leaf.offset)?
                } else {
                    array.item_mut(&[number, place])?
                };
                converter
                    .store(at, &row.cells[at], out)
                    .map_err(|error| self.with_advice(error.context(row.place(at)), number, row))?;
            }
            Ok(())
        })?;
        block.iter().try_fold(array, |array, block| array.transform(&Transform::Part(block, 0)))
    }
}

/// Drops axes of length 1, or adds one, as NumPy does for `ndmin`.
fn squeeze(array: OwnedOperand, ndmin: usize) -> Result<OwnedOperand> {
    let mut shape = array.shape().to_vec();
    if shape.len() > ndmin {
        shape.retain(|&len| len != 1);
    }
    shape.resize(shape.len().max(ndmin), 1);
    array.transform(&Transform::Reshape(&shape, Order::C))
}
