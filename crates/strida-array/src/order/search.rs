//! `searchsorted`.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use strida_dtype::{Kind, ensure};
use strida_iter::threads::threads_for;
use strida_layout::Shape;

use super::columns::{Columns, Words, word_key};
use super::lanes::{dense, for_batches};
use crate::{Array, ArrayLike, ArrayRef, DType, Result, asarray, promote_types, take, zeros};

/// The searches that advance together, so that their loads from memory overlap.
const ABREAST: usize = 256;
/// About how many elements are fetched in each round of a search by samples.
const SAMPLES: usize = 32;

/// Which place [`searchsorted`] gives among elements that tie with a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before the first.
    #[default]
    Left,
    /// After the last.
    Right,
}

impl Side {
    /// Whether a value goes after an element that compares so with it.
    fn is_past(self, element: Ordering) -> bool {
        if self == Self::Left { element.is_lt() } else { element.is_le() }
    }
}

/// The places, as `int64`, where `values` would go in `sorted`, which has one axis and ascends.
///
/// Both are promoted to one dtype, with a bare number counting as its default dtype. Signed
/// integers and `uint64` are compared exactly.
///
/// ```
/// use strida::{Side, searchsorted};
///
/// let edges = [0, 10, 10, 20];
/// assert_eq!(searchsorted(edges, [10.0, 12.5], Side::Left)?.to_vec::<i64>()?, [1, 3]);
/// assert_eq!(searchsorted(edges, 10, Side::Right)?.item::<i64>()?, 3);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn searchsorted(sorted: impl ArrayLike, values: impl ArrayLike, side: Side) -> Result<Array> {
    search(&asarray(&sorted)?, &asarray(&values)?, side, None)
}

/// As [`searchsorted`], in an array that the positions `sorter` would sort.
pub fn searchsorted_with(
    a: impl ArrayLike,
    values: impl ArrayLike,
    side: Side,
    sorter: impl ArrayLike,
) -> Result<Array> {
    search(&asarray(&a)?, &asarray(&values)?, side, Some(&asarray(&sorter)?))
}

fn search(a: &ArrayRef, values: &ArrayRef, side: Side, sorter: Option<&ArrayRef>) -> Result<Array> {
    let dtype = promote_types(a.dtype(), values.dtype())?;
    let (shape, len) = (Shape::from(a.shape()), a.size());
    ensure!(a.ndim() == 1, Value, "the array to search must have one axis, not shape {shape}");
    sorter.map(|sorter| check_sorter(sorter, len)).transpose()?;
    let integers = a.dtype().kind().is_integer() && values.dtype().kind().is_integer();
    if integers && !dtype.kind().is_integer() {
        return across_signs(a, values, side, sorter);
    }
    let values = dense(values, &dtype)?;
    let in_place = sorter.is_none() && a.flags().c_contiguous() && *a.dtype() == dtype;
    if !in_place && are_few_keys(values.size(), len) {
        let is_word = sorter.is_none() && *a.dtype() == dtype && word_key(&dtype).is_some();
        return match is_word && values.size() == 1 {
            true => one_word(a, &values, side),
            false => by_samples(a, &values, side, sorter),
        };
    }
    let sorter = sorter.map(|sorter| checked_positions(sorter, len)).transpose()?;
    let sorter = sorter.as_ref().map(|sorter| sorter.as_slice::<i64>()).transpose()?;
    let mut result = zeros(values.shape(), DType::of::<i64>())?;
    if len == 0 || values.is_empty() {
        return Ok(result);
    }
    let a = dense(a, &dtype)?;
    let (values, places) = (values.reshape(values.size())?, result.as_slice_mut::<i64>()?);
    let record = |place: usize| sorter.map_or(place, |sorter| sorter[place] as usize);
    match Words::of(&a).zip(Words::of(&values)) {
        // Ranking the whole array pays once each element would be looked at about once.
        Some((a, values)) if places.len().saturating_mul(len.ilog2() as usize + 1) >= len => {
            let mut ranks = zeros(len, DType::of::<i64>())?;
            let ranks = ranks.as_slice_mut::<i64>()?;
            if sorter.is_some() {
                ranks
                    .iter_mut()
                    .enumerate()
                    .for_each(|(place, rank)| *rank = a.rank(record(place)));
            } else {
                a.fill(0, ranks, false);
            }
            by_ranks(len, |place| ranks[place], values, side, places)?;
        }
        Some((a, values)) => by_ranks(len, |place| a.rank(record(place)), values, side, places)?,
        None => {
            let (a, values) = (Columns::of(&a, 1)?, Columns::of(&values, 1)?);
            for (value, place) in places.iter_mut().enumerate() {
                *place = bisect(len, |place| {
                    Ok(side.is_past(a.compare(record(place), &values, value)?))
                })? as i64;
            }
        }
    }
    Ok(result)
}

/// Searches signed integers for `uint64`, or the reverse, which would both promote to `float64`.
fn across_signs(
    a: &ArrayRef,
    values: &ArrayRef,
    side: Side,
    sorter: Option<&ArrayRef>,
) -> Result<Array> {
    // A value that the cast changes lies beyond one end of the array.
    let (dtype, beyond, end) = match a.dtype().kind() {
        Kind::UInt => (DType::of::<u64>(), values.less(0)?, 0),
        _ => (DType::of::<i64>(), values.greater(i64::MAX)?, a.size()),
    };
    let mut places = search(a, &values.astype(dtype)?, side, sorter)?;
    crate::copyto_with(&mut places, end, crate::Casting::SameKind, beyond)?;
    Ok(places)
}

/// Whether fetching what `keys` searches look at is cheaper than converting all `len` elements.
fn are_few_keys(keys: usize, len: usize) -> bool {
    keys > 0 && keys.max(SAMPLES).saturating_mul(16 * len.max(1).ilog2() as usize + 1) < len
}

/// Searches for a single value of the array's own dtype, reading each element where it lies.
fn one_word(a: &ArrayRef, value: &ArrayRef, side: Side) -> Result<Array> {
    let key = value.to_scalar()?;
    let is_before = |place| Ok(side.is_past(a.operand().item(&[place])?.compare(key.as_item())?));
    Array::from_vec(vec![bisect(a.size(), is_before)? as i64], value.shape())
}

/// Searches without reading all of `a`. Each round fetches and converts evenly spaced samples of
/// the range that is left to each of `values`, and narrows it to that between two samples.
fn by_samples(
    a: &ArrayRef,
    values: &ArrayRef,
    side: Side,
    sorter: Option<&ArrayRef>,
) -> Result<Array> {
    let (len, flat) = (a.size(), values.reshape(values.size())?);
    let (keys, each) = (Columns::of(&flat, 1)?, SAMPLES.div_ceil(flat.size()));
    let mut result = zeros(values.shape(), DType::of::<i64>())?;
    let mut positions = zeros(flat.size() * each, DType::of::<i64>())?;
    // Each answer is one of `width` places from its start on, and at most `len`.
    let (starts, mut width) = (result.as_slice_mut::<i64>()?, len + 1);
    while width > 1 {
        width = width.div_ceil(each + 1);
        let position = |start: i64, nth: usize| start as usize + (nth + 1) * width - 1;
        for (own, &start) in positions.as_slice_mut::<i64>()?.chunks_exact_mut(each).zip(&*starts) {
            for (nth, slot) in own.iter_mut().enumerate() {
                *slot = position(start, nth).min(len - 1) as i64;
            }
        }
        let samples = match sorter {
            Some(sorter) => take(a, checked_positions(&take(sorter, &positions, 0)?, len)?, 0)?,
            None => take(a, &positions, 0)?,
        };
        let samples = samples.into_astype(values.dtype())?;
        let samples = Columns::of(&samples, 1)?;
        for (key, start) in starts.iter_mut().enumerate() {
            let passed = bisect(each, |nth| {
                let inside = position(*start, nth) < len;
                Ok(inside && side.is_past(samples.compare(key * each + nth, &keys, key)?))
            })?;
            *start += (passed * width) as i64;
        }
    }
    Ok(result)
}

fn check_sorter(sorter: &ArrayRef, len: usize) -> Result<()> {
    let (dtype, shape) = (sorter.dtype(), Shape::from(sorter.shape()));
    ensure!(sorter.ndim() == 1, DType, "the sorter must have one axis, not shape {shape}");
    ensure!(dtype.kind().is_integer(), DType, "the sorter must only contain integers, not {dtype}");
    ensure!(sorter.size() == len, Value, "the sorter must have {len} elements, not shape {shape}");
    Ok(())
}

/// Some or all of a sorter, as `int64`.
fn checked_positions(sorter: &ArrayRef, len: usize) -> Result<Array> {
    let sorter = sorter.astype(DType::of::<i64>())?;
    for &position in sorter.as_slice::<i64>()? {
        let inside = (position as u64) < len as u64;
        ensure!(inside, Value, "sorter index {position} is out of range for {len} elements");
    }
    Ok(sorter)
}

/// The number of leading places, of `len`, that `is_before` holds for.
fn bisect(len: usize, is_before: impl Fn(usize) -> Result<bool>) -> Result<usize> {
    let (mut start, mut end) = (0, len);
    while start < end {
        let middle = start.midpoint(end);
        if is_before(middle)? { start = middle + 1 } else { end = middle }
    }
    Ok(start)
}

/// Searches `len` ranks, at least one, without branches.
fn by_ranks(
    len: usize,
    rank: impl Fn(usize) -> i64 + Sync,
    values: Words<'_>,
    side: Side,
    places: &mut [i64],
) -> Result<()> {
    let threads = threads_for(places.len() as f32 * (len.ilog2() + 2) as f32);
    for_batches(places, 1, threads, &|first, batch, _| {
        for (index, places) in batch.chunks_mut(ABREAST).enumerate() {
            let mut bounds = [0; ABREAST];
            let bounds = &mut bounds[..places.len()];
            values.fill(first + index * ABREAST, bounds, false);
            match side {
                Side::Left => descend(len, places, bounds, |place, bound| rank(place) < bound),
                Side::Right => descend(len, places, bounds, |place, bound| rank(place) <= bound),
            }
        }
        Ok(())
    })
}

/// Moves each of `places` from 0 to the first place that is not before its bound.
#[inline]
fn descend(
    mut len: usize,
    places: &mut [i64],
    bounds: &[i64],
    is_before: impl Fn(usize, i64) -> bool,
) {
    while len > 0 {
        let step = len.div_ceil(2) as i64;
        for (place, &bound) in places.iter_mut().zip(bounds) {
            let further = *place + step;
            *place = select_unpredictable(is_before(further as usize - 1, bound), further, *place);
        }
        len /= 2;
    }
}
