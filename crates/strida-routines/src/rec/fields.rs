//! Dropping, renaming and repacking fields, and assigning them by name.

use std::collections::{HashMap, HashSet};

use strida_array::{
    Array, ArrayRef, CowArray, DType, IntoDType, Result, View, may_share_memory, zeros,
};
use strida_dtype::{RecordBuilder, err};

use super::column::{Heading, record_of};
use super::{fields_of, strings};

/// A packed copy without the named fields, at any depth. A nested record that loses all its fields
/// goes too.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let table = rec::from_columns(["a", "b", "c"], ([1], [2], [3]))?;
/// assert_eq!(rec::drop_fields(&table, ["b"])?.to_string(), "[(1, 3)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn drop_fields(
    records: &ArrayRef,
    names: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Array> {
    dropped(records, &strings(names))
}

fn dropped(records: &ArrayRef, names: &[String]) -> Result<Array> {
    check_known(records.dtype(), names.iter())?;
    let kept = remaining(records.dtype(), &names.iter().map(String::as_str).collect())?;
    require_fields(records, record_of(&kept, false)?)
}

fn remaining(record: &DType, dropped: &HashSet<&str>) -> Result<Vec<Heading>> {
    let mut kept = Vec::new();
    for field in fields_of(record)?.iter().filter(|field| !dropped.contains(field.name())) {
        let mut heading = Heading::of(field);
        if field.dtype().fields().is_some() {
            let inner = remaining(field.dtype(), dropped)?;
            if inner.is_empty() {
                continue;
            }
            heading.dtype = record_of(&inner, false)?;
        }
        kept.push(heading);
    }
    Ok(kept)
}

/// Refuses a name that no field has, at any depth.
fn check_known<'a>(record: &DType, mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let (mut known, mut pending) = (HashSet::new(), vec![fields_of(record)?]);
    while let Some(fields) = pending.pop() {
        known.extend(fields.iter().map(|field| field.name()));
        pending.extend(fields.iter().filter_map(|field| field.dtype().fields()));
    }
    let unknown = names.find(|name| !known.contains(name.as_str()));
    unknown.map_or(Ok(()), |name| Err(err!(Key, "no field of name '{name}' in {record}")))
}

/// A view in which fields have new names, at any depth. Each pair is an old name and a new one.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let table = rec::from_columns(["t", "v"], ([1], [2]))?;
/// assert_eq!(rec::rename_fields(&table, [("v", "volts")])?.field("volts")?, array![2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rename_fields(
    records: &ArrayRef,
    names: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> Result<View<'_>> {
    let names: HashMap<_, _> =
        names.into_iter().map(|(old, new)| (old.into(), new.into())).collect();
    check_known(records.dtype(), names.keys())?;
    records.view_as(renamed(records.dtype(), &names)?)
}

fn renamed(dtype: &DType, names: &HashMap<String, String>) -> Result<DType> {
    let Some(fields) = dtype.fields() else { return Ok(dtype.clone()) };
    let record = RecordBuilder::new().itemsize(dtype.itemsize());
    let mut record = record.aligned(dtype.is_aligned_record()).sealed(!dtype.is_plain());
    for field in fields {
        let name = names.get(field.name()).map_or(field.name(), String::as_str);
        record = record.field_at(name, renamed(field.dtype(), names)?, field.offset());
        record = field.title().into_iter().fold(record, RecordBuilder::title);
    }
    record.build()
}

/// The records with their fields in order and no padding between them. They are copied only if that
/// changes the dtype. [`Repack`] gives other layouts.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let table = strida::zeros(2, "u1,f8,u2")?;
/// assert_eq!(rec::repack_fields(&table.fields(&["f2", "f0"])?)?.itemsize(), 3);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn repack_fields(records: &ArrayRef) -> Result<CowArray<'_>> {
    let packed = Repack::new(records.dtype()).run()?;
    if packed == *records.dtype() { Ok(records.into()) } else { Ok(records.astype(packed)?.into()) }
}

/// Lays out the fields of a dtype afresh. An array can be cast to the result.
///
/// ```
/// # use strida::{prelude::*, rec::Repack};
/// assert_eq!(Repack::new(&"u1,i4".parse()?).aligned(true).run()?.itemsize(), 8);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "no dtype is made until it is run"]
pub struct Repack<'a> {
    dtype: &'a DType,
    aligned: bool,
    nested: bool,
}

impl<'a> Repack<'a> {
    /// Starts to lay out `dtype`. One that is no record stays as it is.
    pub fn new(dtype: &'a DType) -> Self {
        Self { dtype, aligned: false, nested: false }
    }

    /// Pads the fields as a C compiler would.
    pub fn aligned(self, aligned: bool) -> Self {
        Self { aligned, ..self }
    }

    /// Lays out the fields that are records too.
    pub fn nested(self, nested: bool) -> Self {
        Self { nested, ..self }
    }

    /// The new dtype.
    pub fn run(self) -> Result<DType> {
        let Some(fields) = self.dtype.fields() else { return Ok(self.dtype.clone()) };
        let mut headings: Vec<_> = fields.iter().map(Heading::of).collect();
        for heading in headings.iter_mut().filter(|_| self.nested) {
            heading.dtype = Repack { dtype: &heading.dtype, ..self }.run()?;
        }
        record_of(&headings, self.aligned)
    }
}

/// A copy as `dtype`, in which fields pair up by name, where a cast pairs them by position. A field
/// that `records` lacks is assigned 0.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let table = rec::from_columns(["a", "b"], ([1], [2]))?;
/// let wanted = DType::record([("b", DType::of::<f32>()), ("c", DType::of::<u8>())])?;
/// assert_eq!(rec::require_fields(&table, wanted)?.to_string(), "[(2., 0)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn require_fields(records: &ArrayRef, dtype: impl IntoDType) -> Result<Array> {
    let mut result = Array::builder(records.shape()).dtype(dtype).empty()?;
    copy_by_name(&mut result, records, true)?;
    Ok(result)
}

/// Assigns each field of `target` from the field of `source` that has its name, at any depth, or
/// else 0. [`AssignFields`] can leave those others alone.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let mut table = rec::from_columns(["a", "b"], ([1], [2]))?;
/// rec::assign_fields_by_name(&mut table, &rec::from_columns(["b"], ([9],))?)?;
/// assert_eq!(table.to_string(), "[(0, 9)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn assign_fields_by_name(target: &mut ArrayRef, source: &ArrayRef) -> Result<()> {
    AssignFields::new(target, source).run()
}

/// An [`assign_fields_by_name`] with options.
///
/// ```
/// # use strida::{prelude::*, rec::{self, AssignFields}};
/// let mut table = rec::from_columns(["a", "b"], ([1], [2]))?;
/// let update = rec::from_columns(["b"], ([9],))?;
/// AssignFields::new(&mut table, &update).zero_unassigned(false).run()?;
/// assert_eq!(table.to_string(), "[(1, 9)]");
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is assigned until it is run"]
pub struct AssignFields<'a> {
    target: &'a mut ArrayRef,
    source: &'a ArrayRef,
    zero_unassigned: bool,
}

impl<'a> AssignFields<'a> {
    /// Starts to assign `source`, which broadcasts, to `target`.
    pub fn new(target: &'a mut ArrayRef, source: &'a ArrayRef) -> Self {
        Self { target, source, zero_unassigned: true }
    }

    /// Whether the fields that the source lacks are assigned 0, as they are by default.
    pub fn zero_unassigned(self, zero_unassigned: bool) -> Self {
        Self { zero_unassigned, ..self }
    }

    /// Assigns the fields.
    pub fn run(self) -> Result<()> {
        let Self { target, source, zero_unassigned } = self;
        // A run on no elements finds the fields that do not fit, before any is written.
        copy_by_name(&mut zeros(0, target.dtype())?, &zeros(0, source.dtype())?, zero_unassigned)?;
        // Raw views may overlap, and then one field could overwrite the source of the next.
        let copy = may_share_memory(target, source).then(|| source.copy()).transpose()?;
        let source = copy.as_deref().unwrap_or(source).broadcast_to(target.shape())?;
        copy_by_name(target, &source, zero_unassigned)
    }
}

fn copy_by_name(target: &mut ArrayRef, source: &ArrayRef, zero_unassigned: bool) -> Result<()> {
    let dtype = target.dtype().clone();
    let Some(fields) = dtype.fields() else { return target.assign(source) };
    let known: HashSet<_> = fields_of(source.dtype())?.iter().map(|field| field.name()).collect();
    for name in fields.iter().map(|field| field.name()) {
        let mut column = target.field_mut(name)?;
        if known.contains(name) {
            copy_by_name(&mut column, &source.field(name)?, zero_unassigned)?;
        } else if zero_unassigned {
            column.assign(0)?;
        }
    }
    Ok(())
}
