//! Batches of cells to an array and its mask, with fills for the cells that have no value.

use strida_dtype::{Casting, DType, Error, ErrorKind, ItemMut, Kind, Result, Scalar, err};
use strida_layout::Order;
use strida_memory::{OperandView, try_collect};

use super::batch::Batch;
use super::infer::{Sample, needs_cells};
use super::schema::{Rules, Schema};
use super::{FilledTable, header};
use crate::growing::Growing;
use crate::text::cell::{Cells, QUOTED, explain, store_cut};
use crate::text::columns::{Column, leaves, takes_words};
use crate::text::dialect::is_space;
use crate::text::number::advice;
use crate::text::row::Place;
use crate::text::table::squeeze;
use crate::text::{Delimiter, LoadTxtOptions};

/// How many unreadable cells of a column are examined for a number. A column of words has none.
const EXAMINED: usize = 16;

/// The table so far.
pub(super) struct Filler<'a> {
    batch: Batch,
    keeps_all: bool,
    /// `None` until the first batch has settled the dtype.
    output: Option<Output>,
    storer: Storer<'a>,
}

struct Output {
    data: Growing,
    mask: Option<Growing>,
    targets: Vec<Target>,
    rows: usize,
}

/// Where a column goes.
struct Target {
    column: Column,
    takes_words: bool,
    /// The fill in the column's dtype, once it was needed.
    fill: Option<Scalar>,
    unreadable: usize,
}

/// Converts single cells.
struct Storer<'a> {
    schema: &'a Schema<'a>,
    cells: Cells<'a>,
    warning: Option<String>,
}

impl<'a> Filler<'a> {
    pub(super) fn new(
        schema: &'a Schema<'a>,
        options: &'a LoadTxtOptions,
        delimiter: Delimiter,
    ) -> Self {
        let storer = Storer { schema, cells: Cells::new(options, delimiter), warning: None };
        Self { batch: Batch::default(), keeps_all: needs_cells(schema), output: None, storer }
    }

    #[inline]
    pub(super) fn push_cell(&mut self, cell: &str) -> Result<()> {
        self.batch.push_cell(cell)
    }

    pub(super) fn end_row(&mut self, line: usize) -> Result<()> {
        self.batch.end_row(line)?;
        if !self.keeps_all && self.batch.is_full() {
            self.output = Some(self.convert()?);
        }
        Ok(())
    }

    pub(super) fn push_blank_rows(&mut self, mut lines: impl Iterator<Item = usize>) -> Result<()> {
        lines.try_for_each(|line| {
            (0..self.storer.schema.columns.len()).try_for_each(|_| self.push_cell(""))?;
            self.end_row(line)
        })
    }

    pub(super) fn finish(mut self) -> Result<FilledTable> {
        let Output { data, mask, targets, rows } = self.convert()?;
        self.storer.cells.confirm()?;
        let is_flat = data.dtype().has_parts() || rows == 0;
        let shape = &[rows, targets.len()][..if is_flat { 1 } else { 2 }];
        let finish =
            |array: Growing| squeeze(array.finish(shape)?, self.storer.schema.format.ndmin);
        let (data, mask) = (finish(data)?, mask.map(finish).transpose()?);
        Ok(FilledTable { data, mask, skipped_lines: Vec::new(), warning: self.storer.warning })
    }

    /// Empties the batch into the output.
    fn convert(&mut self) -> Result<Output> {
        let schema = self.storer.schema;
        let values =
            schema.columns.iter().enumerate().map(|(at, rules)| self.run_converter(at, rules));
        self.batch.values = try_collect(values)?;
        let mut output = match self.output.take() {
            Some(output) => output,
            None => {
                self.check_first_row()?;
                let marks = self.storer.cells.marks();
                let as_bytes = schema.format.byte_strings && self.batch.is_latin1();
                Output::new(
                    Sample { schema, batch: &self.batch, marks, as_bytes }.dtype()?,
                    schema,
                )?
            }
        };
        output.append(&self.batch, &mut self.storer)?;
        self.batch.clear();
        Ok(output)
    }

    /// A header among the data would turn inferred numbers into strings, or be filled.
    fn check_first_row(&mut self) -> Result<()> {
        let (schema, format) = (self.storer.schema, self.storer.schema.format);
        let is_silent =
            format.dtype.as_ref().is_none_or(|it| format.is_loose() && it.kind().is_numeric());
        // With NumPy it is a habit to read the only header as data, and to slice it off.
        if is_silent && (format.header || !format.numpy) {
            match header::among_data(&self.batch, schema) {
                Some(fault) if !format.numpy => return Err(err!(Format, "{fault}")),
                doubt => self.storer.warning = doubt,
            }
        }
        Ok(())
    }

    fn run_converter(&self, index: usize, rules: &Rules<'_>) -> Result<Vec<Option<Scalar>>> {
        let Some(convert) = rules.converter else { return Ok(Vec::new()) };
        let numpy = self.storer.schema.format.numpy;
        try_collect(self.batch.column(index).zip(&self.batch.lines).map(|(cell, &line)| {
            if !numpy && rules.is_missing(cell.trim_matches(is_space)) {
                return Ok(None);
            }
            convert(cell).map_err(|error| error.context(Place { line, column: rules.position }))
        }))
    }
}

impl Output {
    fn new(dtype: DType, schema: &Schema<'_>) -> Result<Self> {
        let leaves = leaves(&dtype)?;
        let targets = schema.columns.iter().enumerate().map(|(at, rules)| {
            let leaf = leaves[at % leaves.len()].clone();
            let takes_words = takes_words(&leaf.dtype);
            let column = Column { position: rules.position as isize, leaf, converter: None };
            Ok(Target { column, takes_words, fill: None, unreadable: 0 })
        });
        let mask = schema.format.mask.then(|| Growing::new(mask_dtype(&dtype)?)).transpose()?;
        Ok(Self { targets: try_collect(targets)?, mask, data: Growing::new(dtype)?, rows: 0 })
    }

    fn append(&mut self, batch: &Batch, storer: &mut Storer<'_>) -> Result<()> {
        let (width, is_record) = (self.targets.len(), self.data.dtype().has_parts());
        let added = batch.lines.len() * if is_record { 1 } else { width };
        self.data.extend(added)?;
        self.mask.iter_mut().try_for_each(|mask| mask.extend(added))?;
        let (schema, numpy) = (storer.schema, storer.schema.format.numpy);
        for (row, &line) in batch.lines.iter().enumerate() {
            for (at, (target, rules)) in self.targets.iter_mut().zip(&schema.columns).enumerate() {
                let (text, flat) = (batch.cell(row * width + at), self.rows * width + at);
                let cell = Cell {
                    text,
                    place: Place { line, column: rules.position },
                    is_missing: rules.is_missing(text.trim_matches(is_space)),
                    value: batch.values[at].get(row).map(Option::as_ref),
                };
                let index = if is_record { self.rows } else { flat };
                let stored = storer.store_at(&mut self.data, index, target, rules, cell);
                let is_filled = stored.map_err(|error| error.context(cell.place))?;
                if let Some(mask) = &mut self.mask {
                    // NumPy does not mask what it could not read.
                    mask.bytes_mut()[flat] = u8::from(cell.is_missing || is_filled && !numpy);
                }
            }
            self.rows += 1;
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    text: &'a str,
    place: Place,
    is_missing: bool,
    /// What the converter made of it, if there is one.
    value: Option<Option<&'a Scalar>>,
}

impl Storer<'_> {
    /// Stores the cell's value or else the fill in element `index`, and tells whether it was the fill.
    #[inline]
    fn store_at(
        &mut self,
        data: &mut Growing,
        index: usize,
        target: &mut Target,
        rules: &Rules<'_>,
        cell: Cell<'_>,
    ) -> Result<bool> {
        let leaf = &target.column.leaf;
        if cell.value.is_none()
            && (self.schema.format.numpy || !cell.is_missing)
            && let Some(direct) = leaf.direct
            && let Some(bytes) = data.part_bytes(index, leaf.offset, leaf.dtype.itemsize())
            && self.cells.store_directly(direct, cell.place, cell.text, bytes)
        {
            return Ok(false);
        }
        let dtype = leaf.dtype.clone();
        let out = data.item_mut(index)?.into_part_at(&dtype, leaf.offset)?;
        self.store(target, rules, cell, out)
    }

    fn store(
        &mut self,
        target: &mut Target,
        rules: &Rules<'_>,
        cell: Cell<'_>,
        mut out: ItemMut<'_>,
    ) -> Result<bool> {
        let (format, text) = (self.schema.format, cell.text.trim_matches(is_space));
        let dtype = out.dtype();
        let read = match cell.value {
            Some(Some(value)) => return store_value(value, out).map(|()| false),
            Some(None) => Err(None),
            None if target.takes_words => {
                return self.store_words(target, cell, out).map(|()| false);
            }
            None if text.is_empty() || cell.is_missing && !format.numpy => Err(None),
            None if format.numpy => self.cells.store_as_python(text, out.reborrow()).map_err(Some),
            None => {
                self.cells.store(&target.column, cell.place, text, out.reborrow()).map_err(Some)
            }
        };
        let Err(error) = read else { return Ok(false) };
        if !cell.is_missing {
            self.check_may_fill(target, cell, error, dtype)?;
        }
        let fill = match &target.fill {
            Some(fill) => fill,
            None => target.fill.insert(self.fill_for(rules, dtype)?),
        };
        out.assign(fill.as_item()).map(|()| true)
    }

    /// NumPy gives the cells of a column of objects as bytes.
    fn store_words(&mut self, target: &Target, cell: Cell<'_>, out: ItemMut<'_>) -> Result<()> {
        if self.schema.format.numpy && out.dtype().kind() == Kind::Object {
            let mut bytes = Scalar::zeroed(DType::bytes(cell.text.chars().count().max(1))?)?;
            store_cut(cell.text, bytes.as_item_mut())?;
            return store_value(&bytes, out);
        }
        self.cells.store(&target.column, cell.place, cell.text, out)
    }

    /// Fails unless an unreadable cell may be filled. `error` is `None` if a converter declined it.
    fn check_may_fill(
        &mut self,
        target: &mut Target,
        cell: Cell<'_>,
        error: Option<Error>,
        dtype: &DType,
    ) -> Result<()> {
        let format = self.schema.format;
        let shown = || String::from_iter(cell.text.chars().take(QUOTED));
        let Some(error) = error else {
            return match format.is_loose() && format.dtype.is_some() {
                true => Ok(()),
                false => Err(err!(
                    Value,
                    "the converter cannot read {:?}; if it means no value, list it as missing",
                    shown()
                )),
            };
        };
        let is_unreadable = matches!(error.kind(), ErrorKind::Value | ErrorKind::Format);
        if !(format.is_loose() && is_unreadable && dtype.kind().is_numeric()) {
            return Err(if format.numpy { explain(error, cell.text, dtype) } else { error });
        }
        target.unreadable += 1;
        if self.warning.is_none() && target.unreadable <= EXAMINED {
            self.warning = remedy(cell.text.trim()).map(|remedy| {
                format!(
                    "{}: {:?} cannot be read as {dtype}, so it was filled; {remedy}",
                    cell.place,
                    shown()
                )
            });
        }
        Ok(())
    }

    fn fill_for(&self, rules: &Rules<'_>, dtype: &DType) -> Result<Scalar> {
        let (format, mut fill) = (self.schema.format, Scalar::zeroed(dtype.clone())?);
        let (mut out, is_marked) = (fill.as_item_mut(), format.numpy || format.mask);
        let stored = match (rules.fill, dtype.kind()) {
            (Some(value), _) => store_value(value, out).map_err(|error| error.context("the fill")),
            (None, kind) if kind.is_inexact() => out.set_number(f64::NAN.into()),
            (None, _) if dtype.time_unit().is_some() => out.parse("NaT"),
            (None, kind) if kind.is_text() => Ok(()),
            (None, Kind::Int) if is_marked => out.set_number((-1).into()),
            (None, Kind::Bool | Kind::Object) if is_marked => Ok(()),
            (None, _) if format.mask => Ok(()),
            (None, _) => Err(err!(
                Value,
                "the cell has no value, and {dtype} has no NaN; set a fill, or ask for a mask"
            )),
        };
        stored.map(|()| fill)
    }
}

/// Stores a value of any dtype, as an assignment does.
fn store_value(value: &Scalar, mut out: ItemMut<'_>) -> Result<()> {
    let (from, to) = (value.dtype(), out.dtype());
    match value.to_number().filter(|_| from.kind().is_numeric() && to.kind().is_numeric()) {
        _ if from == to => out.assign(value.as_item()),
        Some(number) if !from.is_long_double() => out.set_number(number),
        _ => {
            let cast = strida_iter::cast(
                &OperandView::from_item(value.as_item()),
                to,
                Order::C,
                Casting::Unsafe,
            );
            out.assign(cast?.item(&[])?)
        }
    }
}

/// What would make an unreadable cell readable, if it seems to hold a number.
fn remedy(cell: &str) -> Option<String> {
    let is_number = |text: &str| text.trim().parse::<f64>().is_ok_and(f64::is_finite);
    let marks = [',', ';', '\t', '|'];
    let is_sign = |c: char| !c.is_alphanumeric();
    Some(match advice(cell) {
        _ if is_number(cell) => "set a float dtype".into(),
        _ if cell.contains('"') && is_number(cell.trim_matches('"')) => {
            "set the quote character".into()
        }
        Some(options) => format!("check the delimiter, or set {options}"),
        None if cell.contains(marks) && cell.split(marks).any(is_number) => {
            "check the delimiter".into()
        }
        None if cell.split_whitespace().count() > 1 && cell.split_whitespace().all(is_number) => {
            "check the delimiter".into()
        }
        None if is_number(cell.trim_matches(is_sign)) => "set a converter for its signs".into(),
        None if cell.chars().all(char::is_numeric) => "set a converter for its digits".into(),
        None => return None,
    })
}

/// `dtype` with a bool for each of its leaves, packed.
fn mask_dtype(dtype: &DType) -> Result<DType> {
    if let Some((base, shape)) = dtype.sub_array() {
        return mask_dtype(base)?.with_shape(shape);
    }
    let Some(fields) = dtype.fields() else { return Ok(DType::of::<bool>()) };
    let masks = fields.iter().map(|field| Ok((field.name(), mask_dtype(field.dtype())?)));
    DType::record(masks.collect::<Result<Vec<_>>>()?)
}
