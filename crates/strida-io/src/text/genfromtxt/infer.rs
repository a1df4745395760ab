//! The dtype of a table, where that depends on its cells.

use std::borrow::Cow;

use strida_dtype::time::parse_datetime;
use strida_dtype::{DType, Element, Kind, Result, Scalar, c128, promote_types, promote_unequal};

use super::batch::Batch;
use super::names::field_names;
use super::schema::Schema;
use crate::text::cell::EXACT_BELOW;
use crate::text::dialect::is_space;
use crate::text::number::{Marks, advice};
use crate::text::table::string_like;

/// Whether the dtype can be known only from all the cells.
pub(super) fn needs_cells(schema: &Schema<'_>) -> bool {
    schema.dtype.as_ref().is_none_or(|dtype| match dtype.fields() {
        Some(fields) => fields.iter().any(|field| is_open(field.dtype())),
        None => is_open(dtype) || schema.columns.iter().any(|it| it.converter.is_some()),
    })
}

/// Whether `dtype` is a string of no length or a date with no unit.
fn is_open(dtype: &DType) -> bool {
    let has_no_unit = dtype.time_unit().is_some_and(|unit| unit.is_generic());
    dtype.string_len() == Some(0) || dtype.kind() == Kind::Datetime && has_no_unit
}

/// All the cells of a table.
pub(super) struct Sample<'a> {
    pub(super) schema: &'a Schema<'a>,
    pub(super) batch: &'a Batch,
    pub(super) marks: Marks,
    /// Whether words are byte strings.
    pub(super) as_bytes: bool,
}

impl Sample<'_> {
    /// The dtype of a cell if the columns agree and have no names, and otherwise that of a row.
    pub(super) fn dtype(&self) -> Result<DType> {
        let schema = self.schema;
        let of_column = |index| match &schema.dtype {
            Some(stated) => self.stated(index, stated).map(Some),
            None => self.inferred(index),
        };
        match &schema.dtype {
            Some(dtype) if !needs_cells(schema) => return Ok(dtype.clone()),
            Some(record) if record.has_parts() => return self.complete_fields(record),
            _ => {}
        }
        let found: Vec<_> = (0..schema.columns.len()).map(of_column).collect::<Result<_>>()?;
        let mut known = found.iter().flatten();
        let first = known.next();
        let is_uniform = known.all(|it| Some(it.class()) == first.map(DType::class));
        if is_uniform && schema.names.is_none() {
            let none =
                if self.batch.lines.is_empty() { DType::of::<f64>() } else { self.of_empty(0) };
            return Ok(promote_unequal(found.iter().flatten())?
                .or(schema.dtype.clone())
                .unwrap_or(none));
        }
        let names = schema
            .names
            .clone()
            .map_or_else(|| field_names(&vec![""; found.len()], schema.format), Ok)?;
        let dtypes =
            found.into_iter().zip(0..).map(|(it, at)| it.unwrap_or_else(|| self.of_empty(at)));
        DType::record(names.into_iter().zip(dtypes))
    }

    fn complete_fields(&self, record: &DType) -> Result<DType> {
        let fields = record.fields().unwrap_or_default().iter().enumerate().map(|(at, field)| {
            let dtype = match is_open(field.dtype()) {
                true => self.complete(self.schema.first_column_of(at), field.dtype())?,
                false => field.dtype().clone(),
            };
            Ok((field.name(), dtype))
        });
        DType::record(fields.collect::<Result<Vec<_>>>()?)
    }

    /// The values of a converter keep their own dtype, unless that is of the stated class.
    fn stated(&self, index: usize, stated: &DType) -> Result<DType> {
        match self.converted(index)? {
            Some(own) if own.class() != stated.class() => Ok(own),
            _ if is_open(stated) => self.complete(index, stated),
            _ => Ok(stated.clone()),
        }
    }

    /// `open` with the length or the unit that the column needs.
    fn complete(&self, index: usize, open: &DType) -> Result<DType> {
        let values = self.batch.values[index].iter().flatten();
        let needs = values.map(|it| open.complete_for_values(it.dtype(), [it.as_item()]));
        if let Some(dtype) = promote_unequal(needs.collect::<Result<Vec<_>>>()?.iter())? {
            return Ok(dtype);
        }
        let cells = self.batch.column(index);
        if open.string_len().is_some() {
            return string_like(open, cells.map(|cell| cell.chars().count()).fold(1, usize::max));
        }
        let units = cells.filter_map(|cell| Some(parse_datetime(cell.trim()).ok()??.1));
        Ok(units.max().map_or(open.clone(), DType::datetime))
    }

    /// The dtype that holds all that a column's converter gave, and what stands in where it gives nothing.
    fn converted(&self, index: usize) -> Result<Option<DType>> {
        let values = &self.batch.values[index];
        let Some(own) = promote_unequal(values.iter().flatten().map(Scalar::dtype))? else {
            return Ok(None);
        };
        let stated = self.schema.dtype.as_ref().filter(|_| values.iter().any(Option::is_none));
        let fill = self.schema.columns[index].fill.map(Scalar::dtype).or(stated);
        let is_wider = |fill: &&DType| {
            fill.kind().is_numeric()
                && own.kind().is_numeric()
                && fill.kind().rank() > own.kind().rank()
        };
        match fill.filter(is_wider) {
            Some(fill) => promote_types(&own, fill).map(Some),
            None => Ok(Some(own)),
        }
    }

    /// The first of bool, int64, float64, complex128 and a string that holds every cell, or `None`
    /// if all are missing.
    fn inferred(&self, index: usize) -> Result<Option<DType>> {
        let (rules, numpy) = (&self.schema.columns[index], self.schema.format.numpy);
        if rules.converter.is_some() {
            return self.converted(index);
        }
        let (mut found, mut has_gaps) = (None::<Kind>, false);
        for cell in self.batch.column(index) {
            let text = cell.trim_matches(is_space);
            let is_missing = rules.is_missing(text);
            // NumPy keeps a missing cell that it can read as a number.
            let kind =
                (!is_missing || numpy && !text.is_empty()).then(|| self.kind_of(cell, text, found));
            match kind.filter(|&kind| {
                !is_missing
                    || kind != Kind::Unicode && (kind == Kind::Bool) == (found == Some(Kind::Bool))
            }) {
                None => has_gaps = true,
                Some(Kind::Unicode) => return self.words(index).map(Some),
                Some(kind)
                    if found.is_some_and(|it| (it == Kind::Bool) != (kind == Kind::Bool)) =>
                {
                    return self.words(index).map(Some);
                }
                Some(kind) => {
                    found = Some(found.filter(|it| it.rank() > kind.rank()).unwrap_or(kind))
                }
            }
        }
        Ok(found.map(|kind| match kind {
            Kind::Bool => DType::of::<bool>(),
            Kind::Int if !(has_gaps && self.gaps_need_floats(index)) => DType::of::<i64>(),
            Kind::Int | Kind::Float => DType::of::<f64>(),
            _ => DType::of::<c128>(),
        }))
    }

    /// The narrowest kind that holds a cell, or `so_far` if that is known to. `text` is `cell` trimmed.
    fn kind_of(&self, cell: &str, text: &str, so_far: Option<Kind>) -> Kind {
        let numpy = self.schema.format.numpy;
        if so_far != Some(Kind::Float) && text.parse::<i64>().is_ok() {
            return Kind::Int;
        }
        if self.marks.are_plain() && text.parse::<f64>().is_ok() {
            return Kind::Float;
        }
        if ["true", "false"]
            .iter()
            .any(|word| if numpy { cell } else { text }.eq_ignore_ascii_case(word))
        {
            return Kind::Bool;
        }
        let normal = if self.marks.are_plain() && text.is_ascii() {
            None
        } else {
            self.marks.normalise(text).ok()
        };
        let number = normal.unwrap_or(Cow::Borrowed(text));
        match () {
            () if !numpy && number.contains('_') => Kind::Unicode,
            () if <i64 as Element>::parse(&number).is_ok() => Kind::Int,
            // A number with other marks is read if the file shows its convention, and else is an error.
            () if <f64 as Element>::parse(&number).is_ok() || !numpy && advice(text).is_some() => {
                Kind::Float
            }
            () if <c128 as Element>::parse(&number).is_ok()
                && (numpy || text.len() > 1 && number.contains(['+', '-', '.'])) =>
            {
                Kind::Complex
            }
            () => Kind::Unicode,
        }
    }

    /// Whether a column of integers can mark its missing cells only as floats, and loses nothing by it.
    fn gaps_need_floats(&self, index: usize) -> bool {
        let format = self.schema.format;
        let is_wanted = match self.schema.columns[index].fill {
            Some(fill) => fill.to_number().is_some_and(|it| it.to_complex().re.fract() != 0.0),
            None => !format.numpy && !format.mask,
        };
        let is_exact =
            |cell: &str| !cell.trim().parse::<f64>().is_ok_and(|x| x.abs() >= EXACT_BELOW);
        is_wanted && self.batch.column(index).all(is_exact)
    }

    fn words(&self, index: usize) -> Result<DType> {
        self.complete(index, &if self.as_bytes { DType::bytes(0)? } else { DType::unicode(0)? })
    }

    /// The dtype of a column in which every cell is missing.
    fn of_empty(&self, index: usize) -> DType {
        let fill = self.schema.columns.get(index).and_then(|column| column.fill);
        match fill.map(Scalar::dtype).filter(|fill| fill.kind().is_numeric()) {
            Some(fill) => fill.clone(),
            None if self.schema.format.numpy => DType::of::<bool>(),
            None => DType::of::<f64>(),
        }
    }
}
