//! `unique`.

use strida_dtype::Kind;
use strida_index::Mode;
use strida_layout::normalize_axis;

use super::columns::{Columns, word_key};
use super::lanes::dense;
use super::positions::positions;
use super::values::Goal;
use crate::{
    Array, ArrayLike, ArrayRef, AxisInt, CowArray, DType, Result, asarray, c128, sort, zeros,
};

/// What [`unique_with`] compares, and what it gives besides the values.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct UniqueOptions {
    index: bool,
    inverse: bool,
    counts: bool,
    axis: Option<isize>,
    distinct_nan: bool,
}

impl UniqueOptions {
    /// Only the values, of the flattened array, with all NaNs as one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to give [`Unique::index`].
    pub fn index(self, index: bool) -> Self {
        Self { index, ..self }
    }

    /// Whether to give [`Unique::inverse`].
    pub fn inverse(self, inverse: bool) -> Self {
        Self { inverse, ..self }
    }

    /// Whether to give [`Unique::counts`].
    pub fn counts(self, counts: bool) -> Self {
        Self { counts, ..self }
    }

    /// Compares the slices along `axis` as wholes. Axis 0 of a matrix gives its distinct rows.
    pub fn axis(self, axis: impl AxisInt) -> Self {
        Self { axis: Some(axis.to_isize()), ..self }
    }

    /// Whether all NaNs, or all NaTs, count as one value, in records and slices too.
    pub fn equal_nan(self, equal_nan: bool) -> Self {
        Self { distinct_nan: !equal_nan, ..self }
    }
}

/// The result of [`unique_with`]. The parts that were asked for are `int64`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique {
    /// The distinct values, sorted.
    pub values: Array,
    /// Where each of them first occurs.
    pub index: Option<Array>,
    /// Which of them each element is, in the array's shape; with an axis, which each slice is.
    pub inverse: Option<Array>,
    /// How often each of them occurs.
    pub counts: Option<Array>,
}

/// The distinct elements, sorted. All NaNs count as one.
///
/// ```
/// assert_eq!(strida::unique([3, 1, 3, 2, 1])?.to_vec::<i32>()?, [1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unique(a: impl ArrayLike) -> Result<Array> {
    Ok(unique_with(a, &UniqueOptions::new())?.values)
}

/// As [`unique`], with options.
///
/// ```
/// # use strida::{UniqueOptions, prelude::*};
/// let rows = array![[1, 0], [0, 5], [1, 0]];
/// let found = strida::unique_with(&rows, &UniqueOptions::new().axis(0).counts(true))?;
/// assert_eq!(found.values.to_vec::<i32>()?, [0, 5, 1, 0]);
/// assert_eq!(found.counts.unwrap().to_vec::<i64>()?, [1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unique_with(a: impl ArrayLike, options: &UniqueOptions) -> Result<Unique> {
    distinct(&asarray(&a)?, options)
}

fn distinct(a: &ArrayRef, options: &UniqueOptions) -> Result<Unique> {
    let axis = options.axis.map(|axis| normalize_axis(axis, a.ndim())).transpose()?;
    let Some(axis) = axis.filter(|_| a.ndim() > 1) else {
        let in_order = !(options.index || options.inverse) && word_key(a.dtype()).is_some();
        let all = if in_order { sort(a, ..)?.into() } else { dense(a, a.dtype())? };
        let mut found = of_slices(&all.reshape(a.size())?, in_order, options)?;
        found.inverse = found.inverse.map(|inverse| inverse.into_reshape(a.shape())).transpose()?;
        return Ok(found);
    };
    let slices = a.moveaxis(axis, 0)?;
    let mut found = of_slices(&dense(&slices, a.dtype())?, false, options)?;
    found.values = found.values.into_moveaxis(0, axis)?;
    Ok(found)
}

/// The distinct slices along the first axis of a dense array, which may be `in_order` already.
fn of_slices(a: &ArrayRef, in_order: bool, options: &UniqueOptions) -> Result<Unique> {
    let (len, mut flat) = (a.shape()[0], a.reshape(a.size())?);
    let has_parts = a.ndim() > 1 || a.dtype().fields().is_some();
    let missing = match options.distinct_nan {
        true => Missing::Distinct,
        false if has_parts => Missing::EqualInParts,
        false => Missing::Equal,
    };
    if missing == Missing::EqualInParts && has_complex(a.dtype()) {
        let mut keys = flat.copy()?;
        unify_nans(&mut keys)?;
        flat = CowArray::Owned(keys);
    }
    let columns = Columns::of(&flat, a.size() / len.max(1))?;
    let order = (!in_order).then(|| positions(&columns, &[len], Goal::Ascending)).transpose()?;
    let order = order.as_ref().map(|order| order.as_slice::<i64>()).transpose()?;
    let record = |place: usize| order.map_or(place, |order| order[place] as usize);

    let firsts = firsts(&columns, len, order, missing)?;
    if in_order && !options.counts {
        let values = strida_index::compress(firsts.operand(), a.operand(), None)?.into();
        return Ok(Unique { values, index: None, inverse: None, counts: None });
    }
    let starts = Array::from(strida_index::flatnonzero(firsts.operand())?);
    let bounds = starts.as_slice::<i64>()?;
    let group = |index: usize| {
        bounds[index] as usize..bounds.get(index + 1).map_or(len, |&end| end as usize)
    };
    let index =
        order.map(|_| listed(bounds.len(), |index| record(bounds[index] as usize))).transpose()?;
    let values = strida_index::take(
        a.operand(),
        index.as_ref().unwrap_or(&starts).operand(),
        Some(0),
        Mode::Raise,
    )?;
    let inverse = || {
        let mut inverse = zeros(len, DType::of::<i64>())?;
        let (slots, mut next) = (inverse.as_slice_mut::<i64>()?, 0);
        for place in 0..len {
            next += usize::from(bounds.get(next) == Some(&(place as i64)));
            slots[record(place)] = next as i64 - 1;
        }
        Ok::<_, crate::Error>(inverse)
    };
    Ok(Unique {
        values: values.into(),
        index: index.filter(|_| options.index),
        inverse: options.inverse.then(inverse).transpose()?,
        counts: options
            .counts
            .then(|| listed(bounds.len(), |index| group(index).len()))
            .transpose()?,
    })
}

/// How records that hold NaN or NaT compare.
#[derive(Clone, Copy, PartialEq)]
enum Missing {
    /// Each differs from all others.
    Distinct,
    /// All are the same.
    Equal,
    /// They are the same if each pair of their parts is equal, or missing in both.
    EqualInParts,
}

fn has_complex(dtype: &DType) -> bool {
    match (dtype.sub_array(), dtype.fields()) {
        (Some((base, _)), _) => has_complex(base),
        (_, Some(fields)) => fields.iter().any(|field| has_complex(field.dtype())),
        _ => dtype.kind() == Kind::Complex,
    }
}

/// Gives every complex NaN, in fields too, NaN for both its parts, so that all of them tie.
fn unify_nans(array: &mut ArrayRef) -> Result<()> {
    let dtype = array.dtype().clone();
    if dtype.kind() == Kind::Complex {
        return array.set([crate::isnan(&*array)?], c128::new(f64::NAN, f64::NAN));
    }
    let mut fields = dtype.fields().into_iter().flatten();
    fields.try_for_each(|field| unify_nans(&mut array.field_mut(field.name())?))
}

/// For each place in sorted order, whether its record differs from the one before. With no `order`,
/// the records are sorted already.
fn firsts(
    columns: &Columns<'_>,
    len: usize,
    order: Option<&[i64]>,
    missing: Missing,
) -> Result<Array> {
    let mut result = crate::ones(len, DType::of::<bool>())?;
    let Some((_, later)) = result.as_slice_mut::<bool>()?.split_first_mut() else {
        return Ok(result);
    };
    let record = |place: usize| order.map_or(place, |order| order[place] as usize);
    if let Some(words) = columns.single() {
        let distinct = missing == Missing::Distinct;
        let mut before = words.rank(record(0));
        let mut mark = |first: &mut bool, rank| {
            *first = (rank != before) | (distinct & words.is_missing(rank));
            before = rank;
        };
        match order {
            None => words.each_rank(1, later, mark),
            Some(_) => {
                (1..).zip(later).for_each(|(place, first)| mark(first, words.rank(record(place))))
            }
        }
    } else {
        for (place, first) in (1..).zip(later) {
            let (before, this) = (record(place - 1), record(place));
            *first = match missing != Missing::EqualInParts && columns.has_missing(before)? {
                true => missing == Missing::Distinct || !columns.has_missing(this)?,
                false => columns.compare(before, columns, this)?.is_ne(),
            };
        }
    }
    Ok(result)
}

fn listed(len: usize, each: impl Fn(usize) -> usize) -> Result<Array> {
    let mut list = zeros(len, DType::of::<i64>())?;
    list.as_slice_mut::<i64>()?
        .iter_mut()
        .enumerate()
        .for_each(|(index, slot)| *slot = each(index) as i64);
    Ok(list)
}
