//! Rows to an array, in one pass.
//!
//! The array grows with the rows. What only later rows can tell is mended when they come: strings
//! get longer, dates a finer unit, and a last column that seemed empty throughout is added.

use strida_dtype::time::{CivilTime, NAT, parse_datetime};
use strida_dtype::{DType, Error, ErrorKind, Kind, Result};
use strida_layout::Order;
use strida_memory::{OwnedOperand, Transform};

use super::ambiguity::{self, CommaRows};
use super::body::Body;
use super::cell::Cells;
use super::columns::{self, Column, takes_words};
use super::head::{self, Head};
use super::lines::{Lines, Source};
use super::options::Selection;
use super::row::{Place, Row};
use super::{Delimiter, LoadTxtOptions};
use crate::growing::Growing;

pub(super) fn read(source: Source<'_>, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    options.check()?;
    let mut lines = Lines::new(source, options.skip_rows)?;
    let Head { dialect, is_guessed, header, filled } = head::read(&mut lines, options)?;
    let mut commas = CommaRows::new(options, is_guessed && header.is_none(), dialect.delimiter);
    let mut table = Table::new(options, dialect.delimiter, header)?;
    let mut body = Body::new(lines, dialect, options);
    let (mut row, mut last) = (Row::default(), Row::default());
    while table.count < options.max_rows && body.next(&mut row, table.len_of_rows())? {
        commas.note(&row);
        if table.count == 0 {
            table.choose_columns(Some(&row), filled)?;
        }
        if let Err(error) = table.push(&row) {
            commas.check()?;
            return Err(body.with_advice(error, &table, &row));
        }
        std::mem::swap(&mut row, &mut last);
    }
    commas.check()?;
    match table.count {
        0 if options.dtype.has_parts() => {}
        0 => table.choose_columns(None, 0)?,
        _ => ambiguity::check_not_totals(&last, options)?,
    }
    squeeze(table.finish()?, options.ndmin)
}

impl Body<'_, '_> {
    /// Near either end of the table, the fault may be that a row is not data at all.
    #[cold]
    fn with_advice(&mut self, error: Error, table: &Table<'_>, row: &Row) -> Error {
        let has = |wanted: fn(char) -> bool| row.cells().any(|cell| cell.contains(wanted));
        let is_numbers = has(char::is_numeric) && !has(char::is_alphabetic);
        let advice = match table.count {
            _ if is_numbers || error.kind() == ErrorKind::OutOfMemory => return error,
            0 if table.header.is_none() => format!("set header(true) or skip_rows({})", row.line),
            0 => format!("set skip_rows({})", row.line),
            _ if !self.options.strict
                && matches!(self.next(&mut Row::default(), table.len_of_rows()), Ok(false)) =>
            {
                "set skip_footer(1)".into()
            }
            _ => "set skip_rows, skip_footer or comments".into(),
        };
        Error::new(error.kind(), format!("{error}. If the line is not data, {advice}"))
            .with_source(error)
    }
}

/// The rows of data so far.
struct Table<'a> {
    options: &'a LoadTxtOptions,
    delimiter: Delimiter,
    header: Option<Row>,
    /// Whether the header has a name for each column.
    is_named: bool,
    cells: Cells<'a>,
    array: Growing,
    count: usize,
    first_line: usize,
    /// The number of cells in a row, without last columns that are empty so far.
    width: usize,
    /// The number of cells in the header or the first row, and the fewest in any row.
    full_width: usize,
    shortest: usize,
    columns: Vec<Column>,
    /// The characters in the longest cell, if the dtype leaves the length of strings open.
    longest: Option<usize>,
    finds_unit: bool,
    has_parts: bool,
}

impl<'a> Table<'a> {
    fn new(options: &'a LoadTxtOptions, delimiter: Delimiter, header: Option<Row>) -> Result<Self> {
        let dtype = &options.dtype;
        let longest = (dtype.string_len() == Some(0)).then_some(1);
        let stored = match dtype.sub_array() {
            // A sub-array would become axes at once, so until the end it is the field of a record.
            Some(_) => DType::record([("", dtype.clone())])?,
            None => longest.map_or(Ok(dtype.clone()), |len| string_like(dtype, len))?,
        };
        Ok(Self {
            options,
            delimiter,
            header,
            is_named: false,
            cells: Cells::new(options, delimiter),
            array: Growing::new(stored)?,
            count: 0,
            first_line: 0,
            width: 0,
            full_width: 0,
            shortest: usize::MAX,
            columns: Vec::new(),
            longest,
            has_parts: dtype.has_parts(),
            finds_unit: dtype.kind() == Kind::Datetime
                && dtype.time_unit().is_some_and(|unit| unit.is_generic()),
        })
    }

    /// The number of cells that a row has, once that is known.
    fn len_of_rows(&self) -> Option<usize> {
        if self.count > 0 { Some(self.full_width) } else { self.header.as_ref().map(Row::len) }
    }

    fn names(&self) -> Option<&Row> {
        self.header.as_ref().filter(|_| self.is_named)
    }

    /// `filled` is the number of cells that the first rows fill.
    fn choose_columns(&mut self, first: Option<&Row>, filled: usize) -> Result<()> {
        let len = first.map(Row::len);
        // Between spaces, a name may be several words, and then the names are of no use.
        let spaced = self.delimiter == Delimiter::Whitespace;
        let fits = |header: &Row| !spaced || len.is_none_or(|len| len == header.filled());
        self.is_named = self.header.as_ref().is_some_and(fits);
        let (least, most) = match self.names() {
            Some(header) => (header.filled(), header.len()),
            None => (columns::needed(self.options)?.max(1), len.unwrap_or(0)),
        };
        let filled = filled.max(first.map_or(0, Row::filled));
        self.width = if self.options.strict { most } else { least.max(filled).min(most) };
        (self.full_width, self.first_line) = (most, first.map_or(0, |row| row.line));
        self.columns = columns::choose(self.options, self.names(), self.width)?;
        match first {
            Some(_) => columns::assign_converters(self.options, &mut self.columns, self.width),
            None => Ok(()),
        }
    }

    fn push(&mut self, row: &Row) -> Result<()> {
        let is_ragged = self.options.ragged && !matches!(self.options.columns, Selection::All);
        if !is_ragged && row.len() != self.width {
            self.fit_width(row)?;
        }
        self.shortest = self.shortest.min(row.len());
        let width = if is_ragged { row.len() } else { self.width };
        self.array.extend(self.items_per_row())?;
        let mut index = self.store_ordinary(row, 0, width);
        while let Some(column) = self.columns.get(index) {
            let at = column.index_in(row, width)?;
            if row.commented && at + 1 == row.len() && takes_words(&column.leaf.dtype) {
                ambiguity::check_not_cut_by_comment(row, at, self.options)?;
            }
            self.store(self.count, index, row.place(at), row.decoded_cell(at)?)?;
            index = self.store_ordinary(row, index + 1, width);
        }
        self.count += 1;
        Ok(())
    }

    fn items_per_row(&self) -> usize {
        if self.has_parts { 1 } else { self.columns.len() }
    }

    /// Stores the ordinary cells of the new row from column `start` on. Gives the index of the first
    /// column that is left.
    #[inline(never)]
    fn store_ordinary(&mut self, row: &Row, start: usize, width: usize) -> usize {
        let (size, longest) = (self.array.dtype().itemsize(), self.longest.unwrap_or(usize::MAX));
        let first = self.count * self.items_per_row() * size;
        let is_ordinary = self.options.missing.is_empty() && !row.lossy;
        let Some(bytes) = self.array.bytes_mut().get_mut(first..).filter(|_| is_ordinary) else {
            return start;
        };
        let mut store = |index: usize, column: &Column| {
            let Column { leaf, converter: None, .. } = column else { return None };
            let (direct, at) = (leaf.direct?, column.index(width)?);
            let (offset, len) = match self.has_parts {
                true => (leaf.offset, leaf.dtype.itemsize()),
                false => (index * size, size),
            };
            let (cell, out) = (row.cell(at), bytes.get_mut(offset..offset + len)?);
            let may_be_cut = row.commented && at + 1 == row.len() && takes_words(&leaf.dtype);
            let is_whole = !may_be_cut && cell.len() <= longest;
            (is_whole && self.cells.store_directly(direct, row.place(at), cell, out)).then_some(())
        };
        let mut rest = self.columns.iter().enumerate().skip(start);
        rest.find(|&(index, column)| store(index, column).is_none())
            .map_or(self.columns.len(), |(index, _)| index)
    }

    /// Stores `cell` in row `number`, as the column at `index`.
    fn store(&mut self, number: usize, index: usize, place: Place, cell: &str) -> Result<()> {
        let mut store = || {
            if self.longest.is_some() || self.finds_unit {
                self.fit_dtype(cell)?;
            }
            let column = &self.columns[index];
            let out = match self.has_parts {
                true => self
                    .array
                    .item_mut(number)?
                    .into_part_at(&column.leaf.dtype, column.leaf.offset)?,
                false => self.array.item_mut(number * self.columns.len() + index)?,
            };
            self.cells.store(column, place, cell, out)
        };
        store().map_err(|error| error.context(place))
    }

    /// Makes a dtype whose length or unit is open hold `cell`.
    fn fit_dtype(&mut self, cell: &str) -> Result<()> {
        if let Some(longest) = &mut self.longest {
            *longest = cell.chars().count().max(*longest);
            if self.array.dtype().string_len() < Some(*longest) {
                // With an eighth to spare, strings that keep getting longer are seldom moved.
                self.array.retype(string_like(self.array.dtype(), *longest + *longest / 8)?)?;
            }
        }
        if self.finds_unit
            && let Ok(Some((_, unit))) = parse_datetime(cell.trim())
            && let Some(old) = self.array.dtype().time_unit()
            && (old.is_generic() || old.base() < unit)
        {
            let finer = DType::datetime(unit);
            for index in 0..self.array.len() {
                let mut item = self.array.item_mut(index)?;
                let ticks = item.as_item().get::<i64>()?;
                if ticks != NAT && !old.is_generic() {
                    item.set(CivilTime::from_ticks(ticks, old)?.to_ticks(unit)?)?;
                }
            }
            self.array.retype(finer)?;
        }
        Ok(())
    }

    /// Checks a row whose length is not the table's. It may end in empty cells.
    fn fit_width(&mut self, row: &Row) -> Result<()> {
        let (len, filled) = (row.len(), if self.options.strict { row.len() } else { row.filled() });
        if (filled..=len).contains(&self.width) {
            return Ok(());
        }
        if self.width < filled && filled <= self.full_width.min(self.shortest) {
            return self.widen(row, filled);
        }
        let named = self.header.as_ref().filter(|header| header.filled() == self.width);
        let (model, width) = (named.map_or(self.first_line, |header| header.line), self.width);
        let ragged = if self.options.ragged { "" } else { " and ragged(true)" };
        let what = format!(
            "the row's length is {len}, but that of line {model} is {width}; check the delimiter, \
             set skip_rows({model}) if that line is a title, or set columns{ragged}"
        );
        Err(row.fault(len.min(width), what))
    }

    /// Adds the last columns, which were empty until `row`.
    #[cold]
    fn widen(&mut self, row: &Row, width: usize) -> Result<()> {
        let converted = self.options.column_converters.iter().map(|&(position, _)| position);
        if self.columns.iter().map(|column| column.position).chain(converted).any(|at| at < 0) {
            let what = "this column is empty in the rows above, so it is not clear which is the \
                        last; count columns from the start";
            return Err(row.fault(width - 1, what));
        }
        let before = self.items_per_row();
        self.columns = columns::choose(self.options, self.names(), width)?;
        columns::assign_converters(self.options, &mut self.columns, width)?;
        self.width = width;
        let after = self.items_per_row();
        if after == before {
            return Ok(());
        }
        let wider = Growing::new(self.array.dtype().clone())?;
        let mut old = std::mem::replace(&mut self.array, wider);
        self.array.extend(self.count.saturating_mul(after))?;
        for index in 0..old.len() {
            let mut item = self.array.item_mut(index / before * after + index % before)?;
            item.assign(old.item_mut(index)?.as_item())?;
        }
        let line = self.first_line;
        (0..self.count).try_for_each(|number| {
            (before..after)
                .try_for_each(|column| self.store(number, column, Place { line, column }, ""))
        })
    }

    fn finish(mut self) -> Result<OwnedOperand> {
        self.cells.confirm()?;
        if let Some(len) = self.longest {
            self.array.retype(string_like(self.array.dtype(), len)?)?;
        }
        let dtype = &self.options.dtype;
        if !dtype.has_parts() {
            let is_open = self.count == 0 && matches!(self.options.columns, Selection::All);
            return self.array.finish(&[self.count, self.columns.len().max(is_open.into())]);
        }
        let rows = self.array.finish(&[self.count])?;
        if dtype.sub_array().is_some() {
            rows.transform(&Transform::Part(dtype, 0))
        } else {
            Ok(rows)
        }
    }
}

pub(super) fn string_like(dtype: &DType, len: usize) -> Result<DType> {
    if dtype.kind() == Kind::Bytes { DType::bytes(len) } else { DType::unicode(len) }
}

/// Drops axes of length 1, or adds one, as NumPy does for `ndmin`.
pub(super) fn squeeze(array: OwnedOperand, ndmin: usize) -> Result<OwnedOperand> {
    let mut shape = array.shape().to_vec();
    if shape.len() > ndmin {
        shape.retain(|&len| len != 1);
    }
    shape.resize(shape.len().max(ndmin), 1);
    array.transform(&Transform::Reshape(&shape, Order::C))
}
