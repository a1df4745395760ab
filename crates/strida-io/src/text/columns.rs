//! Which cell of a row goes where.

use strida_dtype::{DType, Kind, Result, ensure, err};

use super::LoadTxtOptions;
use super::direct::Direct;
use super::lines::too_long;
use super::options::{Converter, Selection};
use super::row::Row;

/// The most columns that a record may stand for.
const MAX_COLUMNS: usize = 1 << 24;

/// A part of an element that has no parts itself, and so takes one cell.
#[derive(Clone)]
pub(super) struct Leaf {
    pub(super) dtype: DType,
    pub(super) offset: usize,
    pub(super) direct: Option<Direct>,
}

impl Leaf {
    pub(super) fn new(dtype: DType, offset: usize) -> Self {
        Self { direct: Direct::of(&dtype), dtype, offset }
    }
}

/// The leaves of `dtype` in order, which are just itself unless it is a record or a sub-array.
pub(super) fn leaves(dtype: &DType) -> Result<Vec<Leaf>> {
    let mut all = Vec::new();
    add_leaves(dtype, 0, &mut all)?;
    Ok(all)
}

fn add_leaves(dtype: &DType, offset: usize, all: &mut Vec<Leaf>) -> Result<()> {
    ensure!(!dtype.has_too_many_empty_parts(), TooLarge, "{dtype} has too many parts of no size");
    if let Some((base, shape)) = dtype.sub_array() {
        let count: usize = shape.iter().product();
        return (0..count).try_for_each(|at| add_leaves(base, offset + at * base.itemsize(), all));
    }
    if let Some(fields) = dtype.fields() {
        return fields.iter().try_for_each(|f| add_leaves(f.dtype(), offset + f.offset(), all));
    }
    ensure!(
        all.len() < MAX_COLUMNS,
        TooLarge,
        "a record may stand for at most {MAX_COLUMNS} columns"
    );
    all.try_reserve(1).map_err(too_long)?;
    all.push(Leaf::new(dtype.clone(), offset));
    Ok(())
}

/// Whether any text is a value of `dtype`.
pub(super) fn takes_words(dtype: &DType) -> bool {
    dtype.kind().is_text() || dtype.kind() == Kind::Object || dtype.is_raw()
}

/// A cell that is read.
pub(super) struct Column {
    /// Counted from the end of the row if negative.
    pub(super) position: isize,
    pub(super) leaf: Leaf,
    pub(super) converter: Option<Converter>,
}

impl Column {
    /// The place of the cell in a row of `width` cells.
    pub(super) fn index(&self, width: usize) -> Option<usize> {
        let from = if self.position < 0 { width } else { 0 };
        from.checked_add_signed(self.position).filter(|&index| index < width)
    }

    pub(super) fn index_in(&self, row: &Row, width: usize) -> Result<usize> {
        self.index(width).ok_or_else(|| {
            let wanted = self.position;
            row.fault(
                width,
                format!("the row ends after {width} cells, so it has none at position {wanted}"),
            )
        })
    }
}

/// The number of cells that the options call for, be they empty in every row.
pub(super) fn needed(options: &LoadTxtOptions) -> Result<usize> {
    Ok(match &options.columns {
        Selection::Positions(all) => all.iter().max().map_or(0, |&last| last.max(0) as usize + 1),
        _ if options.dtype.has_parts() => leaves(&options.dtype)?.len(),
        _ => 0,
    })
}

/// The cells to read from rows of `width` cells, whose names may be in `header`.
pub(super) fn choose(
    options: &LoadTxtOptions,
    header: Option<&Row>,
    width: usize,
) -> Result<Vec<Column>> {
    let (dtype, leaves) = (&options.dtype, leaves(&options.dtype)?);
    let positions = match &options.columns {
        Selection::Positions(positions) => positions.clone(),
        Selection::Names(names) => {
            let header =
                header.ok_or_else(|| err!(Key, "there is no header to find {names:?} in"))?;
            names.iter().map(|name| position_of(name, header)).collect::<Result<_>>()?
        }
        Selection::All => match by_field_names(dtype, header) {
            Some(positions) => positions,
            None => {
                check_not_reordered(dtype, header)?;
                let mut all = Vec::new();
                all.try_reserve_exact(width).map_err(too_long)?;
                all.extend(0..width as isize);
                all
            }
        },
    };
    ensure!(
        !dtype.has_parts() || positions.len() == leaves.len(),
        Shape,
        "{dtype} takes {} columns, but there are {}; choose them with columns or columns_named",
        leaves.len(),
        positions.len()
    );
    let mut columns = Vec::new();
    columns.try_reserve_exact(positions.len()).map_err(too_long)?;
    for (position, leaf) in positions.into_iter().zip(leaves.into_iter().cycle()) {
        columns.push(Column { position, leaf, converter: options.converter.clone() });
    }
    Ok(columns)
}

/// Gives the columns of a table with rows of `width` cells the converters that are theirs alone.
pub(super) fn assign_converters(
    options: &LoadTxtOptions,
    columns: &mut [Column],
    width: usize,
) -> Result<()> {
    for (given, converter) in &options.column_converters {
        let mut position = *given;
        if !matches!(options.columns, Selection::Positions(_)) {
            position += if position < 0 { width as isize } else { 0 };
            ensure!(
                (0..width as isize).contains(&position),
                Value,
                "there is a converter specified for column {given}, but a row has {width} cells"
            );
        }
        if let Some(column) = columns.iter_mut().find(|column| column.position == position) {
            column.converter = Some(converter.clone());
        }
    }
    Ok(())
}

/// Where `header` has the fields of a flat record, if it has them all.
pub(super) fn by_field_names(dtype: &DType, header: Option<&Row>) -> Option<Vec<isize>> {
    let fields = dtype.fields()?.iter();
    fields.map(|f| position_of(f.name(), header.filter(|_| !f.dtype().has_parts())?).ok()).collect()
}

/// Fails if `header` has some of the fields of a flat record, and not where the record has them.
fn check_not_reordered(dtype: &DType, header: Option<&Row>) -> Result<()> {
    let flat = dtype.fields().filter(|fields| !fields.iter().any(|f| f.dtype().has_parts()));
    let (Some(fields), Some(header)) = (flat, header) else { return Ok(()) };
    for (field, own) in fields.iter().zip(0..) {
        if let Some(other) = position_of(field.name(), header).ok().filter(|&at| at != own) {
            let what = format!(
                "'{}' is not where the dtype has it, and not every field is named; set columns_named or columns",
                field.name()
            );
            return Err(header.fault(other as usize, what));
        }
    }
    Ok(())
}

fn position_of(name: &str, header: &Row) -> Result<isize> {
    let those = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..header.len()).filter(|&at| same(header.cell(at).trim())).collect()
    };
    let mut found = those(&|cell| cell == name);
    if found.is_empty() {
        found = those(&|cell| cell.to_lowercase() == name.to_lowercase());
    }
    match found[..] {
        [only] => Ok(only as isize),
        [] => Err(err!(
            Key,
            "line {}: there is no column '{name}' among {:?}; if the header is further down, set skip_rows",
            header.line,
            Vec::from_iter(header.cells())
        )),
        [_, second, ..] => Err(header.fault(
            second,
            format!("'{name}' names several columns; choose by position with columns"),
        )),
    }
}
