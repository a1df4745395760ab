//! Records as rows of a plain array, and back.
//!
//! A record's leaves are its values that have no parts, in the order of its fields and sub-arrays.
//! Each leaf is one position along the last axis of the plain array.

use strida_array::raw::Transform;
use strida_array::{Array, ArrayRef, Casting, CowArray, DType, IntoDType, Result, Slice, View};
use strida_dtype::{check_cast, ensure, err, promote_unequal};

use super::fields_of;

/// The records as a plain array of their common dtype, with a new last axis for their values. It is
/// a view if those have one dtype and are evenly spaced. [`ToUnstructured`] has the options.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let points = rec::from_columns(["x", "y"], ([3, 5], [4.0, 12.0]))?;
/// let rows = rec::structured_to_unstructured(&points)?;
/// assert_eq!(rows.square()?.sum(-1)?.sqrt()?, array![5.0, 13.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn structured_to_unstructured(records: &ArrayRef) -> Result<CowArray<'_>> {
    ToUnstructured::new(records).run()
}

/// A [`structured_to_unstructured`] with options.
///
/// ```
/// # use strida::{prelude::*, rec::{self, ToUnstructured}};
/// let points = rec::from_columns(["x", "y"], ([3], [4.5]))?;
/// assert_eq!(ToUnstructured::new(&points).dtype("int32").run()?, array![[3, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is converted until it is run"]
pub struct ToUnstructured<'a> {
    records: &'a ArrayRef,
    dtype: Option<Result<DType>>,
    casting: Casting,
}

impl<'a> ToUnstructured<'a> {
    /// Starts to convert `records`.
    pub fn new(records: &'a ArrayRef) -> Self {
        Self { records, dtype: None, casting: Casting::Unsafe }
    }

    /// Sets the dtype of the result.
    pub fn dtype(self, dtype: impl IntoDType) -> Self {
        Self { dtype: Some(dtype.into_dtype()), ..self }
    }

    /// Limits the casts of the fields. By default any is allowed.
    pub fn casting(self, casting: Casting) -> Self {
        Self { casting, ..self }
    }

    /// Converts the records.
    pub fn run(self) -> Result<CowArray<'a>> {
        let (records, record) = (self.records, self.records.dtype());
        let leaves = leaf_dtypes(record)?;
        let wanted = self.dtype.transpose()?;
        let complete =
            |&leaf: &&DType| wanted.as_ref().map_or(leaf.clone(), |it| it.complete_for(leaf));
        let dtype = promote_unequal(&leaves.iter().map(complete).collect::<Vec<_>>())?;
        let dtype = dtype.ok_or_else(|| err!(Value, "{record} has no values"))?;
        leaves.iter().try_for_each(|leaf| check_cast(leaf, &dtype, self.casting))?;
        if let Some(spacing) = Spacing::of_uniform(record, &leaves, &dtype) {
            return spacing.view(records, &dtype).map(Into::into);
        }
        let shape = [records.shape(), &[width(record)]].concat();
        let mut rows = Array::builder(shape).dtype(dtype).empty()?;
        spread(records, &mut rows)?;
        Ok(rows.into())
    }
}

/// The last axis of `rows` as records of `dtype`. It is a view if that takes no cast and the axis is
/// laid out as the record is. [`ToStructured`] has the options.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let rows = array![[1.0, 0.5], [2.0, 1.5]];
/// assert_eq!(rec::unstructured_to_structured(&rows, "u1,f4")?.to_string(), "[(1, 0.5) (2, 1.5)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unstructured_to_structured(rows: &ArrayRef, dtype: impl IntoDType) -> Result<CowArray<'_>> {
    ToStructured::new(rows, dtype).run()
}

/// An [`unstructured_to_structured`] with options.
///
/// ```
/// # use strida::{Casting, prelude::*, rec::ToStructured};
/// assert!(ToStructured::new(&array![1.5, 2.5], "i4,f8").casting(Casting::Safe).run().is_err());
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is converted until it is run"]
pub struct ToStructured<'a> {
    rows: &'a ArrayRef,
    dtype: Result<DType>,
    casting: Casting,
}

impl<'a> ToStructured<'a> {
    /// Starts to convert `rows` to records of `dtype`.
    pub fn new(rows: &'a ArrayRef, dtype: impl IntoDType) -> Self {
        Self { rows, dtype: dtype.into_dtype(), casting: Casting::Unsafe }
    }

    /// Limits the casts to the fields. By default any is allowed.
    pub fn casting(self, casting: Casting) -> Self {
        Self { casting, ..self }
    }

    /// Converts the rows.
    pub fn run(self) -> Result<CowArray<'a>> {
        let (rows, record) = (self.rows, self.dtype?);
        let (leaves, wanted, size) = (leaf_dtypes(&record)?, width(&record), rows.itemsize());
        let Some((&given, shape)) = rows.shape().split_last() else {
            return Err(err!(Shape, "the values of a record need an axis, and the array has none"));
        };
        ensure!(given == wanted, Shape, "{record} has {wanted} values, but the last axis {given}");
        leaves.iter().try_for_each(|leaf| check_cast(rows.dtype(), leaf, self.casting))?;
        let is_dense = Spacing::of_uniform(&record, &leaves, rows.dtype())
            .is_some_and(|it| it.first == 0 && it.step.is_none_or(|step| step == size as isize));
        let is_contiguous = given == 1 || rows.strides()[shape.len()] == size as isize;
        if is_dense && is_contiguous && record.itemsize() == given * size {
            return Ok(rows.view_as(&record)?.index_axis(-1, 0)?.into());
        }
        let mut records = Array::builder(shape).dtype(&record).empty()?;
        gather(&mut records, rows)?;
        Ok(records.into())
    }
}

/// The distinct dtypes of the leaves.
fn leaf_dtypes(record: &DType) -> Result<Vec<&DType>> {
    fields_of(record)?;
    ensure!(!record.has_too_many_empty_parts(), TooLarge, "{record} has too many values");
    let (mut leaves, mut pending) = (Vec::new(), vec![record]);
    while let Some(dtype) = pending.pop() {
        match (dtype.fields(), dtype.sub_array()) {
            (Some(fields), _) => pending.extend(fields.iter().map(|field| field.dtype())),
            (_, Some((base, _))) => pending.push(base),
            _ if leaves.contains(&dtype) => {}
            _ => leaves.push(dtype),
        }
    }
    Ok(leaves)
}

/// The number of leaves.
fn width(dtype: &DType) -> usize {
    match (dtype.fields(), dtype.sub_array()) {
        (Some(fields), _) => {
            fields.iter().map(|it| width(it.dtype())).fold(0, usize::saturating_add)
        }
        (_, Some((base, shape))) => shape.iter().copied().fold(width(base), usize::saturating_mul),
        _ => 1,
    }
}

/// Each field of `record`, with the positions of its leaves.
fn spans(record: &DType) -> impl Iterator<Item = (&str, std::ops::Range<usize>)> {
    record.fields().unwrap_or_default().iter().scan(0, |end, field| {
        let start = std::mem::replace(end, *end + width(field.dtype()));
        Some((field.name(), start..*end))
    })
}

/// The shape of `field` with an axis for its leaves.
fn with_leaves(field: &ArrayRef) -> Vec<usize> {
    [field.shape(), &[width(field.dtype())]].concat()
}

fn spread(records: &ArrayRef, rows: &mut ArrayRef) -> Result<()> {
    if records.dtype().fields().is_none() {
        return rows.index_axis_mut(-1, 0)?.assign(records);
    }
    spans(records.dtype()).try_for_each(|(name, span)| {
        let field = records.field(name)?;
        spread(&field, &mut rows.slice_axis_mut(-1, span)?.into_reshape(with_leaves(&field))?)
    })
}

fn gather(records: &mut ArrayRef, rows: &ArrayRef) -> Result<()> {
    let dtype = records.dtype().clone();
    if dtype.fields().is_none() {
        return records.assign(rows.index_axis(-1, 0)?);
    }
    spans(&dtype).try_for_each(|(name, span)| {
        let mut field = records.field_mut(name)?;
        let values = rows.slice_axis(-1, span)?.reshape(with_leaves(&field))?;
        gather(&mut field, &values)
    })
}

/// The offsets of leaves that are evenly spaced. A lone leaf has no step.
#[derive(Clone, Copy)]
struct Spacing {
    first: isize,
    last: isize,
    step: Option<isize>,
}

impl Spacing {
    /// The spacing of a plain `record` whose leaves are all `leaf`, and whole elements apart.
    fn of_uniform(record: &DType, leaves: &[&DType], leaf: &DType) -> Option<Self> {
        let size = leaf.itemsize() as isize;
        let spacing =
            Self::of(record).filter(|_| record.is_plain() && leaves == [leaf] && size > 0)?;
        spacing.step.is_none_or(|step| step != 0 && step % size == 0).then_some(spacing)
    }

    fn of(dtype: &DType) -> Option<Self> {
        if let Some((base, shape)) = dtype.sub_array() {
            let (one, size) = (Self::of(base)?, base.itemsize() as isize);
            let more = shape.iter().copied().fold(1, usize::saturating_mul).checked_sub(1)?;
            let last = one.last + more as isize * size;
            return if more == 0 {
                Some(one)
            } else {
                Some(Self { last, ..one.then(one.at(size))? })
            };
        }
        let Some(fields) = dtype.fields() else {
            return Some(Self { first: 0, last: 0, step: None });
        };
        let mut parts =
            fields.iter().map(|it| Some(Self::of(it.dtype())?.at(it.offset() as isize)));
        let first = parts.next()??;
        parts.try_fold(first, |all, next| all.then(next?))
    }

    fn at(self, offset: isize) -> Self {
        Self { first: self.first + offset, last: self.last + offset, ..self }
    }

    fn then(self, next: Self) -> Option<Self> {
        let step = next.first - self.last;
        let is_even = [self.step, next.step].into_iter().flatten().all(|own| own == step);
        is_even.then_some(Self { first: self.first, last: next.last, step: Some(step) })
    }

    /// Views the bytes from the lowest leaf to the highest as a sub-array, and slices the leaves out.
    fn view<'a>(self, records: &'a ArrayRef, leaf: &DType) -> Result<View<'a>> {
        let size = leaf.itemsize();
        let block = leaf.with_shape(&[self.first.abs_diff(self.last) / size + 1])?;
        let part = Transform::Part(&block, self.first.min(self.last) as usize);
        let whole = View::from(records.view().into_operand().transform(&part)?);
        whole.slice_axis(-1, Slice::FULL.step_by(self.step.map_or(1, |step| step / size as isize)))
    }
}
