//! The distinct elements or slices.
//!
//! The records are sorted, and each that differs from the one before starts a group. Elements of one
//! word are sorted themselves, unless their positions are asked for. Strings go through a hash table
//! first, so that only the distinct ones are sorted.

use strida_dtype::{DType, Kind, Result, Scalar, c128};
use strida_index::{Entry, Mode};
use strida_layout::{AxisInt, Order, Slice, normalize_axis};
use strida_memory::{Operand, OperandView, OwnedOperand, Transform, try_vec};
use strida_ufunc::{CallOptions, Input, Output, builtin};

use crate::columns::{Columns, Words, word_key};
use crate::dense::{Dense, reshaped, zeros};
use crate::hashed;
use crate::options::{Goal, SortOptions};
use crate::positions::positions;
use crate::search::bisect;
use crate::sort::sort;

/// Records of up to this many words are compared a column at a time, and longer ones only up to their
/// first difference.
const FEW_WORDS: usize = 4;
/// How many places ahead of a comparison its record is asked for.
const AHEAD: usize = 32;

/// What to compare when finding distinct values, and what to give besides the values.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand, strida_order::UniqueOptions};
/// # strida_backend_scalar::install();
/// let rows = OwnedOperand::from_vec(vec![3, 4, 1, 2, 3, 4], &[3, 2], Order::C)?;
/// let found = strida_order::unique(&rows, &UniqueOptions::new().axis(0).inverse(true))?;
/// assert_eq!(found.values.as_slice::<i32>()?, [1, 2, 3, 4]);
/// assert_eq!(found.inverse.unwrap().as_slice::<i64>()?, [1, 0, 1]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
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

/// The distinct values, with the other parts that were asked for. Those are `int64`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique<A = OwnedOperand> {
    /// The distinct values, sorted.
    pub values: A,
    /// Where each of them first occurs.
    pub index: Option<A>,
    /// Which of them each element is, in the array's shape; with an axis, which each slice is.
    pub inverse: Option<A>,
    /// How often each of them occurs.
    pub counts: Option<A>,
}

impl<A> Unique<A> {
    /// The same result with each part converted, as to another type of array.
    pub fn map<B>(self, convert: impl Fn(A) -> B) -> Unique<B> {
        let [index, inverse, counts] =
            [self.index, self.inverse, self.counts].map(|part| part.map(&convert));
        Unique { values: convert(self.values), index, inverse, counts }
    }
}

/// The distinct elements, or slices along an axis, sorted.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand, strida_order::UniqueOptions};
/// # strida_backend_scalar::install();
/// let votes = OwnedOperand::from_vec(vec![3, 1, 3, 3], &[4], Order::C)?;
/// let found = strida_order::unique(&votes, &UniqueOptions::new().counts(true))?;
/// assert_eq!(found.values.as_slice::<i32>()?, [1, 3]);
/// assert_eq!(found.counts.unwrap().as_slice::<i64>()?, [1, 3]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn unique(a: &Operand, options: &UniqueOptions) -> Result<Unique> {
    let axis = options.axis.map(|axis| normalize_axis(axis, a.ndim())).transpose()?;
    if let Some(axis) = axis.filter(|_| a.ndim() > 1) {
        let (axis, front) = (&[axis as isize], &[0]);
        let slices = Dense::new(a.view().transform(&Transform::MoveAxes(axis, front))?)?;
        let found = of_slices(&slices, false, options)?;
        let values = found.values.transform(&Transform::MoveAxes(front, axis))?;
        return Ok(Unique { values, ..found });
    }
    if !(options.index || options.inverse) && word_key(a.dtype()).is_some() {
        if a.itemsize() == 1 && a.dtype().kind().is_integer() {
            return of_bytes(&Dense::new(a.view())?, options);
        }
        let mut all = reshaped(strida_iter::duplicate(a, Order::C)?, &[a.size()])?;
        sort(&mut all, 0, &SortOptions::new())?;
        return of_slices(&Dense::Copied(all), true, options);
    }
    let dense = Dense::new(a.view())?;
    let flat = Dense::Borrowed(dense.flat()?);
    let found = match hashed::unique(&flat, options.inverse)? {
        Some(all) => Unique {
            index: all.index.filter(|_| options.index),
            counts: all.counts.filter(|_| options.counts),
            ..all
        },
        None => of_slices(&flat, false, options)?,
    };
    let inverse = found.inverse.map(|inverse| reshaped(inverse, a.shape())).transpose()?;
    Ok(Unique { inverse, ..found })
}

/// Integers of one byte have so few values that each is counted.
fn of_bytes(a: &Dense<'_>, options: &UniqueOptions) -> Result<Unique> {
    let mut counts = [0; 256];
    a.as_bytes()?.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let least = if a.dtype().kind() == Kind::Int { 0x80 } else { 0 };
    let mut bytes = try_vec(counts.len().min(a.size()))?;
    bytes.extend(
        (0..=u8::MAX).map(|rank| rank ^ least).filter(|&byte| counts[usize::from(byte)] > 0),
    );
    let counts = options.counts.then(|| listed(bytes.len(), |at| counts[usize::from(bytes[at])]));
    let mut values = OwnedOperand::zeroed(&[bytes.len()], a.dtype().clone(), Order::C)?;
    values.as_bytes_mut()?.copy_from_slice(&bytes);
    Ok(Unique { values, index: None, inverse: None, counts: counts.transpose()? })
}

/// The distinct slices along the first axis, which may be `in_order` already.
fn of_slices(a: &Dense<'_>, in_order: bool, options: &UniqueOptions) -> Result<Unique> {
    let (len, mut flat) = (a.shape()[0], Dense::Borrowed(a.flat()?));
    let has_parts = a.ndim() > 1 || a.dtype().fields().is_some();
    let missing = match options.distinct_nan {
        true => Missing::Distinct,
        false if has_parts => Missing::EqualInParts,
        false => Missing::Equal,
    };
    if missing == Missing::EqualInParts && has_complex(a.dtype()) {
        let mut keys = strida_iter::duplicate(&flat, Order::C)?;
        unify_nans(&mut keys)?;
        flat = Dense::Copied(keys);
    }
    let columns = Columns::of(&flat, a.size() / len.max(1))?;
    let order = (!in_order).then(|| positions(&columns, &[len], Goal::Ascending)).transpose()?;
    let order = order.as_ref().map(|order| order.as_slice::<i64>()).transpose()?;
    let record = |place: usize| order.map_or(place, |order| order[place] as usize);

    let mut marks = zeros::<bool>(&[len])?;
    let is_marked = match order.filter(|_| a.ndim() == 1) {
        Some(order) => hashed::mark_changes(&flat, order, marks.as_slice_mut()?)?,
        None => {
            in_order
                && len > 1
                && !columns.has_missing(len - 1)?
                && mark_unequal(&flat, &mut marks)?
        }
    };
    let firsts = if is_marked { marks } else { firsts(&columns, marks, order, missing)? };
    if in_order && !options.counts {
        let values = strida_index::compress(&firsts, a, None)?;
        return Ok(Unique { values, index: None, inverse: None, counts: None });
    }
    let starts = strida_index::flatnonzero(&firsts)?;
    let bounds = starts.as_slice::<i64>()?;
    let index =
        order.map(|_| listed(bounds.len(), |index| record(bounds[index] as usize))).transpose()?;
    let values = strida_index::take(a, index.as_ref().unwrap_or(&starts), Some(0), Mode::Raise)?;
    let inverse = || {
        let mut inverse = zeros::<i64>(&[len])?;
        let (slots, mut next) = (inverse.as_slice_mut::<i64>()?, 0);
        for (place, &first) in firsts.as_bytes()?.iter().enumerate() {
            next += i64::from(first);
            slots[record(place)] = next - 1;
        }
        Ok::<_, strida_dtype::Error>(inverse)
    };
    Ok(Unique {
        values,
        index: index.filter(|_| options.index),
        inverse: options.inverse.then(inverse).transpose()?,
        counts: options.counts.then(|| lengths(bounds, len)).transpose()?,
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
fn unify_nans(keys: &mut Operand) -> Result<()> {
    let dtype = keys.dtype().clone();
    if dtype.kind() == Kind::Complex {
        let nans = builtin::ISNAN.apply(&[Input::Operand(keys)])?;
        let nan = Scalar::from_number(c128::new(f64::NAN, f64::NAN), dtype)?;
        return strida_index::set(
            keys,
            &[Entry::Array(&nans)],
            &OperandView::from_item(nan.as_item()),
        );
    }
    dtype.fields().into_iter().flatten().try_for_each(|field| {
        unify_nans(&mut keys.view_mut().transform(&Transform::Part(field.dtype(), field.offset()))?)
    })
}

/// Fills `result`: for each place in sorted order, whether its record differs from the one before.
/// With no `order`, the records are sorted already.
fn firsts(
    columns: &Columns<'_>,
    mut result: OwnedOperand,
    order: Option<&[i64]>,
    missing: Missing,
) -> Result<OwnedOperand> {
    let Some((head, later)) = result.as_slice_mut::<bool>()?.split_first_mut() else {
        return Ok(result);
    };
    *head = true;
    let record = |place: usize| order.map_or(place, |order| order[place] as usize);
    if let Some(all) = columns.few_words(FEW_WORDS) {
        let (mut count, mut has_missing) = (0, false);
        for words in all {
            has_missing |= mark_changes(words, order, later, missing == Missing::Distinct);
            count += 1;
        }
        if has_missing && count > 1 && missing == Missing::Equal {
            // They are complex numbers, and those with a NaN have been sorted to the end.
            let start = bisect(later.len() + 1, |place| Ok(!columns.has_missing(record(place))?))?;
            later.iter_mut().skip(start).for_each(|first| *first = false);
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

/// Sets the marks of the places after the first whose word differs from the one before or, if those
/// are `distinct`, is missing. Tells whether any is missing.
fn mark_changes(
    words: Words<'_>,
    order: Option<&[i64]>,
    marks: &mut [bool],
    distinct: bool,
) -> bool {
    let mut before = words.rank(order.map_or(0, |order| order[0] as usize));
    let mut greatest = before;
    let mut mark = |first: &mut bool, rank| {
        *first |= (rank != before) | (distinct & words.is_missing(rank));
        (before, greatest) = (rank, greatest.max(rank));
    };
    match order {
        None => words.each_rank(1, marks, mark),
        Some(order) => marks.iter_mut().zip(1..).for_each(|(first, place)| {
            let record = order[place];
            words.prefetch(*order.get(place + AHEAD).unwrap_or(&record) as usize);
            mark(first, words.rank(record as usize));
        }),
    }
    words.is_missing(greatest)
}

/// The lengths of the groups that begin at `starts`, of which the last stops at `end`.
fn lengths(starts: &[i64], end: usize) -> Result<OwnedOperand> {
    let mut lengths = zeros::<i64>(&[starts.len()])?;
    if let Some((last, others)) = lengths.as_slice_mut::<i64>()?.split_last_mut() {
        *last = end as i64 - starts[others.len()];
        let bounds = starts.iter().zip(&starts[1..]);
        others.iter_mut().zip(bounds).for_each(|(length, (start, next))| *length = next - start);
    }
    Ok(lengths)
}

pub(crate) fn listed(len: usize, each: impl Fn(usize) -> usize) -> Result<OwnedOperand> {
    let mut list = zeros::<i64>(&[len])?;
    list.as_slice_mut::<i64>()?
        .iter_mut()
        .enumerate()
        .for_each(|(index, slot)| *slot = each(index) as i64);
    Ok(list)
}

/// Marks each of `sorted` that differs from the one before, and the first, if they are plain real numbers.
/// It tells whether it did. None is NaN.
fn mark_unequal(sorted: &Operand, marks: &mut Operand) -> Result<bool> {
    let (dtype, kind) = (sorted.dtype(), sorted.dtype().kind());
    let is_float = dtype.is(&DType::of::<f32>()) || dtype.is(&DType::of::<f64>());
    if !(is_float || kind.is_integer() || kind == Kind::Bool) {
        return Ok(false);
    }
    let (earlier, later) = (Slice::from(..-1_isize), Slice::from(1_isize..));
    let part = |slice| sorted.view().transform(&Transform::SliceAxis(0, slice));
    marks.as_slice_mut::<bool>()?[0] = true;
    builtin::NOT_EQUAL.call(
        &[Input::Operand(&part(earlier)?), Input::Operand(&part(later)?)],
        &mut [Output::Given(&mut marks.view_mut().transform(&Transform::SliceAxis(0, later))?)],
        &CallOptions::default(),
    )?;
    Ok(true)
}
