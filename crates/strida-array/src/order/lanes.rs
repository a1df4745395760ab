//! Brings the lanes along an axis into dense rows, and shares rows out among threads.

use std::sync::{Mutex, PoisonError};

use strida_iter::raw::copy_as;
use strida_iter::threads::{split, threads_for};
use strida_layout::normalize_axis;
use strida_memory::{Transform, try_collect};

use crate::{Array, ArrayRef, Axes, Casting, CowArray, DType, Order, Result, Slice};

/// The most bytes that go through a buffer at a time, unless one lane has more.
const BUFFER: usize = 1 << 21;
/// The elements in a batch of short rows, which stays in the cache from one pass to the next.
const BATCH: usize = 2048;

/// The one axis that `axes` names, or `None` for all.
pub(super) fn one_axis(axes: &Axes, ndim: usize) -> Result<Option<usize>> {
    Ok(axes.single()?.map(|axis| normalize_axis(axis, ndim)).transpose()?)
}

/// `array` as `dtype`, C-contiguous, and copied only if need be.
pub(super) fn dense<'a>(array: &'a ArrayRef, dtype: &DType) -> Result<CowArray<'a>> {
    if array.flags().c_contiguous() && array.dtype() == dtype {
        return Ok(array.view().into());
    }
    Ok(Array::from(copy_as(array.operand(), dtype, Order::C)?).into())
}

/// A dense array whose rows are the lanes along `axis`.
pub(super) fn as_rows(array: &ArrayRef, axis: usize) -> Result<CowArray<'_>> {
    let turned = array.swapaxes(axis, -1)?;
    if turned.flags().c_contiguous() { Ok(turned.into()) } else { turned.copy().map(Into::into) }
}

/// Undoes [`as_rows`], giving an array in C order.
pub(super) fn from_rows(rows: Array, axis: usize) -> Result<Array> {
    if axis + 1 == rows.ndim() { Ok(rows) } else { rows.swapaxes(axis, -1)?.copy() }
}

/// Lets `change` work on the rows of a plain array that is not empty, as dense and native bytes
/// that are aligned to the size of an element.
pub(super) fn change_rows(
    array: &mut ArrayRef,
    change: &dyn Fn(&mut [u8]) -> Result<()>,
) -> Result<()> {
    let aligned = array.as_ptr().addr().is_multiple_of(array.itemsize());
    if aligned && array.flags().c_contiguous() && array.dtype().is_native() {
        return change(array.operand_mut().as_bytes_mut()?);
    }
    let outer = (0..array.ndim() - 1).filter(|&axis| array.shape()[axis] > 1);
    match outer.max_by_key(|&axis| array.strides()[axis].unsigned_abs()) {
        Some(axis) if array.nbytes() > BUFFER => {
            let half = (array.shape()[axis] / 2) as isize;
            [Slice::from(..half), Slice::from(half..)].into_iter().try_for_each(|part| {
                let part = Transform::SliceAxis(axis, part);
                let mut part = array.operand_mut().view_mut().transform(&part)?;
                change_rows(ArrayRef::from_operand_mut(&mut part), change)
            })
        }
        _ => {
            let mut buffer = copy_as(array.operand(), &array.dtype().native(), Order::C)?;
            change(buffer.as_bytes_mut()?)?;
            strida_iter::copy(array.operand_mut(), &buffer, Casting::Equiv)
        }
    }
}

/// The threads that pay for sorting `count` elements in rows of `len`.
pub(super) fn threads_to_sort(count: usize, len: usize) -> usize {
    threads_for(count as f32 * 0.2 * len.max(2).ilog2() as f32)
}

/// Takes the offset of a batch, the batch, and the number of threads that it may use itself.
type Batch<'a, T> = dyn Fn(usize, &mut [T], usize) -> Result<()> + Sync + 'a;

/// Calls `work` on batches of whole rows of `len`.
pub(super) fn for_batches<T: Send>(
    data: &mut [T],
    len: usize,
    threads: usize,
    work: &Batch<'_, T>,
) -> Result<()> {
    let step = (BATCH / len).max(1) * len;
    let share_out = threads > 1 && data.len().div_ceil(step) >= threads;
    let mut batches = data.chunks_mut(step).enumerate();
    if share_out {
        in_parallel(batches, threads, &|(index, batch)| work(*index * step, batch, 1))
    } else {
        batches.try_for_each(|(index, batch)| work(index * step, batch, threads))
    }
}

/// Calls `work` on each task.
pub(super) fn in_parallel<T: Send>(
    tasks: impl ExactSizeIterator<Item = T>,
    threads: usize,
    work: &(dyn Fn(&mut T) -> Result<()> + Sync),
) -> Result<()> {
    let tasks = try_collect(tasks.map(|task| Ok(Mutex::new(task))))?;
    let run = |task: &Mutex<T>| work(&mut task.lock().unwrap_or_else(PoisonError::into_inner));
    split(tasks.len(), threads, &|range| tasks[range].iter().try_for_each(run))
}
