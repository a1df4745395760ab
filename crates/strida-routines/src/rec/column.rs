//! The columns of a table, and the records that they make.

use strida_array::{Arg, Array, ArrayList, ArrayRef, DType, IntoDType, Result, Shape, View};
use strida_dtype::{Field, RecordBuilder, ensure};

use super::{arrays, fields_of, strings};

/// What a field of a result is called, and its dtype. An empty name stands for `f` and its position.
#[derive(Clone)]
pub(super) struct Heading {
    pub(super) name: String,
    pub(super) title: Option<String>,
    pub(super) dtype: DType,
}

impl Heading {
    pub(super) fn new(name: &str, dtype: &DType) -> Self {
        Self { name: name.into(), title: None, dtype: dtype.clone() }
    }

    pub(super) fn of(field: &Field) -> Self {
        Self { title: field.title().map(Into::into), ..Self::new(field.name(), field.dtype()) }
    }
}

/// The record with these fields, one after another.
pub(super) fn record_of<'a>(
    headings: impl IntoIterator<Item = &'a Heading>,
    aligned: bool,
) -> Result<DType> {
    let add = |record: RecordBuilder, Heading { name, title, dtype }: &Heading| {
        title.iter().fold(record.field(name, dtype.clone()), RecordBuilder::title)
    };
    headings.into_iter().fold(RecordBuilder::new().aligned(aligned), add).build()
}

/// A field of a result, and the values that go into it.
pub(super) struct Column<'a> {
    pub(super) heading: Heading,
    pub(super) values: View<'a>,
}

impl<'a> Column<'a> {
    /// All of `values` as one field.
    pub(super) fn whole(name: &str, values: View<'a>) -> Self {
        Self { heading: Heading::new(name, values.dtype()), values }
    }

    /// Each field of `table` or, if it has none, all of it with no name.
    pub(super) fn split(table: View<'a>) -> Result<Vec<Self>> {
        let Some(fields) = table.dtype().fields() else { return Ok(vec![Self::whole("", table)]) };
        let column = |field: &Field| {
            Ok(Self { heading: Heading::of(field), values: table.field(field.name())? })
        };
        fields.iter().map(column).collect()
    }
}

/// Records with one field for each column. The columns must have one shape, which the result takes.
/// [`Columns`] has the options.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let stars = rec::from_columns(["id", "mass"], ([1_u8, 2], [0.8, 2.1]))?;
/// assert_eq!(stars.to_string(), "[(1, 0.8) (2, 2.1)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn from_columns(
    names: impl IntoIterator<Item = impl AsRef<str>>,
    columns: impl ArrayList,
) -> Result<Array> {
    Columns::new(columns).names(names).run()
}

/// A [`from_columns`] with options. Without any, the fields are called `f0`, `f1` and so on.
///
/// ```
/// # use strida::{prelude::*, rec::Columns};
/// let points = Columns::new(([1, 2], array![[0, 1], [2, 3]])).dtype("u1,(2,)f4").run()?;
/// assert_eq!(points.to_string(), "[(1, [0., 1.]) (2, [2., 3.])]");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "no records are made until it is run"]
pub struct Columns<L> {
    columns: L,
    names: Option<Vec<String>>,
    dtype: Option<Result<DType>>,
}

impl<L: ArrayList> Columns<L> {
    /// Starts to make records of `columns`.
    pub fn new(columns: L) -> Self {
        Self { columns, names: None, dtype: None }
    }

    /// Names the fields.
    pub fn names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { names: Some(strings(names)), ..self }
    }

    /// Casts the columns to the fields of this record. A sub-array takes the last axes of its column.
    pub fn dtype(self, dtype: impl IntoDType) -> Self {
        Self { dtype: Some(dtype.into_dtype()), ..self }
    }

    /// Makes the records.
    pub fn run(self) -> Result<Array> {
        assemble(&self.columns.to_list()?, self.names, self.dtype.transpose()?)
    }
}

fn assemble(args: &[Arg<'_>], names: Option<Vec<String>>, dtype: Option<DType>) -> Result<Array> {
    let columns = arrays(args)?;
    let own = || DType::record(columns.iter().map(|column| ("", column.dtype().clone())));
    let mut dtype = dtype.map_or_else(own, Ok)?;
    if let Some(names) = names {
        dtype = dtype.rename_fields(names)?;
    }
    let fields = fields_of(&dtype)?;
    let (given, wanted) = (columns.len(), fields.len());
    ensure!(given == wanted, Value, "{dtype} takes {wanted} columns, not {given}");
    ensure!(given > 0, Value, "there is no column to take the shape of the records from");
    let shape = outer_shape(&columns[0], &fields[0]);
    let mut records = Array::builder(shape).dtype(&dtype).empty()?;
    for (column, field) in columns.iter().zip(fields) {
        let (name, own) = (field.name(), outer_shape(column, field));
        let [own, shape] = [own, shape].map(Shape::from);
        ensure!(own == shape, Shape, "the column '{name}' has shape {own}, but the first {shape}");
        records.field_mut(name)?.assign(column)?;
    }
    Ok(records)
}

/// The shape of `column` without the axes that the sub-array of `field` takes.
fn outer_shape<'a>(column: &'a ArrayRef, field: &Field) -> &'a [usize] {
    let levels = std::iter::successors(field.dtype().sub_array(), |(base, _)| base.sub_array());
    let inner: usize = levels.map(|(_, shape)| shape.len()).sum();
    &column.shape()[..column.ndim().saturating_sub(inner)]
}
