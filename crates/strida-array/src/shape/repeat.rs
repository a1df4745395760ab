//! Repeating whole arrays, or each of their elements.

use alloc::vec::Vec;

use strida_dtype::{ensure, err};
use strida_layout::{Dims, Layout, checked_size, normalize_axis};
use strida_memory::try_vec;

use crate::{
    Array, ArrayLike, ArrayRef, Casting, DType, Integers, IntoAxes, Order, Result, asarray, zeros,
};

/// If the average run has at least this many elements, copying each run is faster than a gather.
const LONG_RUN: usize = 128;
/// Shorter runs are gathered this many at a time, which bounds the list of their positions.
const GATHERED: usize = 1 << 14;

/// The whole array, repeated `reps` times along each axis. Both are aligned at their last axis.
///
/// ```
/// assert_eq!(strida::tile([1, 2], [2, 2])?.shape(), [2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tile(array: impl ArrayLike, reps: impl Integers) -> Result<Array> {
    tiled(&asarray(&array)?, &reps.to_shape()?)
}

fn tiled(array: &ArrayRef, reps: &[usize]) -> Result<Array> {
    let array = array.atleast_nd(reps.len())?;
    if reps.iter().all(|&count| count == 1) {
        return array.copy_in(Order::K);
    }
    let reps = core::iter::repeat_n(&1, array.ndim() - reps.len()).chain(reps);
    let factors = reps.zip(array.shape()).map(|(&count, &len)| [(1, count), (len, len)]);
    broadcast_and_merge(&array, &factors.collect::<Vec<_>>())
}

/// Splits each axis into an outer and an inner one, broadcasts both, and merges them again. Each
/// pair is a length before and after broadcasting.
fn broadcast_and_merge(array: &ArrayRef, axes: &[[(usize, usize); 2]]) -> Result<Array> {
    let lengths = axes.iter().map(|[outer, inner]| checked_length(outer.1.checked_mul(inner.1)));
    let shape = lengths.collect::<Result<Dims<_>>>()?;
    if checked_size(&shape)? == 0 {
        return zeros(&*shape, array.dtype());
    }
    // Dropping the axes of length 1 keeps the number of axes within the limit.
    let (from, to): (Dims<_>, Dims<_>) =
        axes.iter().flatten().copied().filter(|&(_, to)| to != 1).unzip();
    array.reshape(&*from)?.broadcast_to(&*to)?.copy()?.into_reshape(&*shape)
}

/// Each position along `axis`, repeated: all equally often, or each by its own count. With `..` for
/// the axis, the array is flattened first.
///
/// ```
/// assert_eq!(strida::repeat([7, 8], 2, 0)?.to_vec::<i32>()?, [7, 7, 8, 8]);
/// assert_eq!(strida::repeat([7, 8], [0, 3], 0)?.to_vec::<i32>()?, [8, 8, 8]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn repeat(array: impl ArrayLike, counts: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    let counts = counts.to_arg()?.to_array_for(&DType::of::<i64>())?;
    repeated(&asarray(&array)?, &counts, axis.into_axes().single()?)
}

fn repeated(array: &ArrayRef, counts: &ArrayRef, axis: Option<isize>) -> Result<Array> {
    let array =
        if axis.is_some() { array.atleast_1d()?.into() } else { array.reshape(array.size())? };
    let axis = normalize_axis(axis.unwrap_or(0), array.ndim())?;
    ensure!(counts.ndim() <= 1, Shape, "counts must have at most one axis, not {}", counts.ndim());
    let is_ready = counts.dtype().is(&DType::of::<i64>())
        && counts.flags().c_contiguous()
        && counts.flags().aligned();
    let cast = || counts.astype_with(DType::of::<i64>(), Order::C, Casting::SameKind);
    let cast = (!is_ready).then(cast).transpose()?;
    let counts = cast.as_deref().unwrap_or(counts);
    let (counts, len) = (counts.as_slice::<i64>()?, array.shape()[axis]);
    // The halves of the counts are summed apart, which vectorises and cannot overflow.
    let (mut signs, mut total) = (0, 0_u128);
    for part in counts.chunks(u32::MAX as usize) {
        let (mut low, mut high) = (0_u64, 0_u64);
        for &count in part {
            (low, high) = (low + u64::from(count as u32), high + (count as u64 >> 32));
            signs |= count;
        }
        total += u128::from(low) + (u128::from(high) << 32);
    }
    let least = || counts.iter().copied().min().unwrap_or(0);
    ensure!(signs >= 0, Value, "repeats may not contain negative values, such as {}", least());
    if let [count] = *counts {
        let mut axes: Vec<_> = array.shape().iter().map(|&len| [(len, len), (1, 1)]).collect();
        axes[axis][1].1 = usize::try_from(count).unwrap_or(usize::MAX);
        return broadcast_and_merge(&array, &axes);
    }
    let given = counts.len();
    ensure!(given == len, Broadcast, "{given} counts do not match an axis of length {len}");
    let mut shape = Dims::from_slice(array.shape());
    shape[axis] = checked_length(usize::try_from(total).ok())?;
    let layout = Layout::contiguous(&shape, array.itemsize(), Order::C)?;
    if layout.is_empty() {
        return zeros(&*shape, array.dtype());
    }
    let group = if layout.size() / len < LONG_RUN { GATHERED } else { 1 };
    if (2..=group).contains(&len) {
        return crate::take(&array, sources(counts, shape[axis])?, axis);
    }
    Array::from_parts(layout, array.dtype(), |mut rest| {
        for (first, counts) in (0..).step_by(group).zip(counts.chunks(group)) {
            let total = counts.iter().sum::<i64>() as usize;
            let (run, after) = rest.split_at(axis, total)?;
            let part = array.slice_axis(axis, first..first + counts.len())?;
            match counts {
                [_] => run.assign(&part)?,
                _ => run.assign(&crate::take(&part, sources(counts, total)?, axis)?)?,
            }
            rest = after;
        }
        Ok(())
    })
}

/// The source position for each position of the result.
fn sources(counts: &[i64], total: usize) -> Result<Vec<i64>> {
    // Each run marks its start, where the next overwrites the mark of an empty one. Then each mark
    // spreads to the next. Neither pass branches on the length of a run.
    let (mut sources, mut end) = (try_vec(total + 1)?, 0);
    sources.resize(total + 1, 0);
    for (source, &count) in (0..).zip(counts) {
        sources[end] = source;
        end += count as usize;
    }
    sources.truncate(total);
    sources.iter_mut().fold(0, |before, source| {
        *source = before.max(*source);
        *source
    });
    Ok(sources)
}

fn checked_length(len: Option<usize>) -> Result<usize> {
    len.filter(|&len| isize::try_from(len).is_ok())
        .ok_or_else(|| err!(TooLarge, "an axis of the result would be longer than {}", isize::MAX))
}
