//! Tables side by side.

use strida_array::{Arg, Array, ArrayList, ArrayRef, Result, View};
use strida_dtype::ensure;

use super::column::{Column, record_of};
use super::{Fill, arrays, fields_of, flattened, strings};

/// Flattened arrays side by side, each as one field. [`MergeArrays`] has the options.
///
/// A record of one field keeps that field's name, and any other array is named `f` and its position.
/// A lone array of records keeps its fields.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let merged = rec::merge_arrays(([1, 2], rec::from_columns(["x"], ([0.5, 1.5],))?))?;
/// assert_eq!(merged.dtype().to_string(), "[('f0', '<i4'), ('x', '<f8')]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn merge_arrays(arrays: impl ArrayList) -> Result<Array> {
    MergeArrays::new(arrays).run()
}

/// A [`merge_arrays`] with options.
///
/// ```
/// # use strida::{prelude::*, rec::{self, Fill, MergeArrays}};
/// let points = rec::from_columns(["x", "y"], ([1], [2]))?;
/// let merged = MergeArrays::new((&points, [7, 8])).flatten(true).fill(Fill::value(0)).run()?;
/// assert_eq!(merged.to_string(), "[(1, 2, 7) (0, 0, 8)]");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is merged until it is run"]
pub struct MergeArrays<L> {
    arrays: L,
    flatten: bool,
    fill: Fill,
}

impl<L: ArrayList> MergeArrays<L> {
    /// Starts to merge `arrays`.
    pub fn new(arrays: L) -> Self {
        Self { arrays, flatten: false, fill: Fill::default() }
    }

    /// Makes the fields of records, at any depth, fields of the result.
    pub fn flatten(self, flatten: bool) -> Self {
        Self { flatten, ..self }
    }

    /// Lengthens the shorter arrays with these values.
    pub fn fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// Merges the arrays.
    pub fn run(self) -> Result<Array> {
        merged(&self.arrays.to_list()?, self.flatten, &self.fill)
    }
}

fn merged(args: &[Arg<'_>], flatten: bool, fill: &Fill) -> Result<Array> {
    let arrays = arrays(args)?;
    let (tables, mut columns) = (flattened(&arrays)?, Vec::new());
    for table in &tables {
        let is_one_field = table.dtype().fields().is_some_and(|fields| fields.len() == 1);
        if flatten {
            add_leaves(table.view(), &mut columns)?;
        } else if is_one_field || tables.len() == 1 {
            columns.extend(Column::split(table.view())?);
        } else {
            columns.push(Column::whole("", table.view()));
        }
    }
    side_by_side(&columns, tables.iter().map(|table| table.size()).max().unwrap_or(0), fill)
}

fn add_leaves<'a>(table: View<'a>, leaves: &mut Vec<Column<'a>>) -> Result<()> {
    for column in Column::split(table)? {
        match column.heading.dtype.fields() {
            Some(_) => add_leaves(column.values, leaves)?,
            None => leaves.push(column),
        }
    }
    Ok(())
}

fn side_by_side(columns: &[Column<'_>], rows: usize, fill: &Fill) -> Result<Array> {
    let dtype = record_of(columns.iter().map(|column| &column.heading), false)?;
    let mut result = Array::builder(rows).dtype(&dtype).empty()?;
    for (Column { values, .. }, field) in columns.iter().zip(fields_of(&dtype)?) {
        let (mut column, own) = (result.field_mut(field.name())?, values.shape()[0]);
        column.slice_axis_mut(0, ..own)?.assign(values)?;
        fill.write(field.name(), &mut column.slice_axis_mut(0, own..)?)?;
    }
    Ok(result)
}

/// The flattened records with a new field for each column. [`AppendFields`] has the options.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let boxes = rec::from_columns(["width", "height"], ([2, 3], [4, 5]))?;
/// let area = boxes.field("width")? * boxes.field("height")?;
/// assert_eq!(rec::append_fields(&boxes, ["area"], [area])?.to_string(), "[(2, 4,  8) (3, 5, 15)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn append_fields(
    records: &ArrayRef,
    names: impl IntoIterator<Item = impl AsRef<str>>,
    columns: impl ArrayList,
) -> Result<Array> {
    AppendFields::new(records, names, columns).run()
}

/// An [`append_fields`] with options.
///
/// ```
/// # use strida::{prelude::*, rec::{self, AppendFields, Fill}};
/// let days = rec::from_columns(["day"], ([1, 2],))?;
/// let logged = AppendFields::new(&days, ["rain"], [[0.5]]).fill(Fill::value(f64::NAN)).run()?;
/// assert_eq!(logged.to_string(), "[(1, 0.5) (2, nan)]");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is appended until it is run"]
pub struct AppendFields<'a, L> {
    records: &'a ArrayRef,
    names: Vec<String>,
    columns: L,
    fill: Fill,
}

impl<'a, L: ArrayList> AppendFields<'a, L> {
    /// Starts to append `columns` under `names`. An array without fields becomes the field `f0`.
    pub fn new(
        records: &'a ArrayRef,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        columns: L,
    ) -> Self {
        Self { records, names: strings(names), columns, fill: Fill::default() }
    }

    /// Lengthens the records or the columns, whichever are shorter, with these values.
    pub fn fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// Appends the fields.
    pub fn run(self) -> Result<Array> {
        appended(self.records, &self.names, &self.columns.to_list()?, &self.fill)
    }
}

fn appended(records: &ArrayRef, names: &[String], args: &[Arg<'_>], fill: &Fill) -> Result<Array> {
    let (named, given) = (names.len(), args.len());
    ensure!(named == given, Value, "there are {named} names for {given} columns");
    let (table, arrays) = (records.reshape(records.size())?, arrays(args)?);
    let added = flattened(&arrays)?;
    let mut columns = Column::split(table.view())?;
    columns
        .extend(names.iter().zip(&added).map(|(name, values)| Column::whole(name, values.view())));
    side_by_side(&columns, added.iter().map(|it| it.size()).fold(table.size(), usize::max), fill)
}
