//! `searchsorted`.

use std::hint::select_unpredictable;

use strida_dtype::ensure;
use strida_iter::threads::threads_for;
use strida_layout::Shape;

use super::columns::{Columns, Words};
use super::lanes::{dense, for_batches};
use crate::{Array, ArrayLike, ArrayRef, DType, Result, asarray, promote_types, zeros};

/// The searches that advance together, so that their loads from memory overlap.
const ABREAST: usize = 256;

/// Which place [`searchsorted`] gives among elements that tie with a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before the first.
    #[default]
    Left,
    /// After the last.
    Right,
}

/// The places, as `int64`, where `values` would go in `sorted`, which has one axis and ascends.
///
/// Both are promoted to one dtype, with a bare number counting as its default dtype.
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
    let sorter = sorter.map(|sorter| checked_sorter(sorter, len)).transpose()?;
    let sorter = sorter.as_ref().map(|sorter| sorter.as_slice::<i64>()).transpose()?;
    let mut result = zeros(values.shape(), DType::of::<i64>())?;
    if len == 0 || values.is_empty() {
        return Ok(result);
    }
    let (a, values) = (dense(a, &dtype)?, dense(values, &dtype)?);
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
                    let order = a.compare(record(place), &values, value)?;
                    Ok(if side == Side::Left { order.is_lt() } else { order.is_le() })
                })? as i64;
            }
        }
    }
    Ok(result)
}

fn checked_sorter(sorter: &ArrayRef, len: usize) -> Result<Array> {
    let (dtype, shape) = (sorter.dtype(), Shape::from(sorter.shape()));
    ensure!(sorter.ndim() == 1, DType, "the sorter must have one axis, not shape {shape}");
    ensure!(dtype.kind().is_integer(), DType, "the sorter must only contain integers, not {dtype}");
    ensure!(sorter.size() == len, Value, "the sorter must have {len} elements, not shape {shape}");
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
