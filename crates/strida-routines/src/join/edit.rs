//! Copies with positions inserted or left out.
//!
//! One position, or one run of them, takes three block copies. Scattered positions become a mask over
//! the axis, through which the elements are gathered or scattered.

use strida_array::raw::Entry;
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, Casting, DType, Index, IntoAxes, Order, Result, Slice,
    asarray, count_nonzero, flatnonzero, ones,
};
use strida_dtype::{ensure, err};
use strida_layout::{Layout, normalize_index};
use strida_memory::{try_collect, try_vec};

use super::{along, order_like, total, with_length};

/// About the bytes of a result that are written at a time.
const BLOCK_BYTES: usize = 1 << 18;

/// A copy without some positions of `axis`: one, a range, a list, or those where a mask is true.
/// With `..` for the axis, the array is flattened first.
///
/// ```
/// assert_eq!(strida::delete([5, 6, 7, 8], [0, -1], 0)?.to_vec::<i32>()?, [6, 7]);
/// assert_eq!(strida::delete([5, 6, 7, 8], 1..3, 0)?.to_vec::<i32>()?, [5, 8]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn delete<'i>(
    array: impl ArrayLike,
    positions: impl Into<Index<'i>>,
    axis: impl IntoAxes,
) -> Result<Array> {
    deleted(&asarray(&array)?, positions.into(), axis.into_axes().single()?)
}

fn deleted(array: &ArrayRef, positions: Index<'_>, axis: Option<isize>) -> Result<Array> {
    let (array, axis) = along(array, axis)?;
    let len = array.shape()[axis];
    let cut = |start: usize, count: usize| {
        spliced(&array, axis, [start, start + count], &array.slice_axis(axis, ..0)?)
    };
    match positions.as_entry() {
        Entry::Integer(at) => cut(normalize_index(at, axis, len)?, 1),
        Entry::Slice(slice) => match slice.resolve(len)? {
            (start, count, 1) => cut(start, count),
            _ => {
                let rest = without(&array, axis, positions)?;
                rest.copy_in(order_like(&array))
            }
        },
        Entry::Array(list) if list.dtype().holds::<bool>() => {
            ensure!(list.shape() == [len], Shape, "a mask to delete by must have shape ({len},)");
            without(&array, axis, positions)
        }
        Entry::Array(list) if list.size() == 1 && list.dtype().kind().is_integer() => {
            cut(normalize_index(integers(ArrayRef::from_operand(list))?[0], axis, len)?, 1)
        }
        Entry::Array(_) => without(&array, axis, positions),
        other => Err(err!(Value, "positions are an integer, a range or an array, not {other:?}")),
    }
}

fn without(array: &ArrayRef, axis: usize, positions: Index<'_>) -> Result<Array> {
    array.get(on_axis(axis, all_but(array.shape()[axis], positions)?))
}

/// A copy with `values` put before some positions of `axis`: one, a range, a list, or those where a
/// mask is true. With `..` for the axis, the array is flattened first.
///
/// The values are cast to the array's dtype. As in NumPy, a single integer takes a sequence of
/// sub-arrays, and a list takes one array with an entry along `axis` for each position.
///
/// ```
/// assert_eq!(strida::insert([5, 6], 1, [0, 0], 0)?.to_vec::<i32>()?, [5, 0, 0, 6]);
/// assert_eq!(strida::insert([5, 6], [2, 0], [8, 9], 0)?.to_vec::<i32>()?, [9, 5, 6, 8]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn insert<'i>(
    array: impl ArrayLike,
    positions: impl Into<Index<'i>>,
    values: impl ArrayLike,
    axis: impl IntoAxes,
) -> Result<Array> {
    let axis = axis.into_axes().single()?;
    inserted(&asarray(&array)?, positions.into().as_entry(), &values.to_arg()?, axis)
}

fn inserted(
    array: &ArrayRef,
    positions: Entry<'_>,
    values: &Arg<'_>,
    axis: Option<isize>,
) -> Result<Array> {
    let (array, axis) = along(array, axis)?;
    let (len, values) = (array.shape()[axis], values.to_array_for(array.dtype())?);
    let (mut places, is_scalar) = listed(positions, len)?;
    for at in places.iter_mut().filter(|at| **at != len as isize) {
        *at = normalize_index(*at, axis, len)? as isize;
    }
    if let [at] = *places {
        let values = values.atleast_nd(array.ndim())?;
        let values = if is_scalar { values.moveaxis(0, axis)? } else { values };
        return spliced(&array, axis, [at as usize; 2], &values);
    }
    // Each position moves up by the number of insertions before it.
    let mut ranks = try_collect((0..places.len()).map(Ok))?;
    ranks.sort_unstable_by_key(|&index| (places[index], index));
    (0..).zip(ranks).for_each(|(earlier, index)| places[index] += earlier);

    let kept = all_but(total([len, places.len()])?, (&places).into())?;
    let mut result = spread(&array, axis, &kept)?;
    result.set(on_axis(axis, &places), values)?;
    Ok(result)
}

/// A copy with the positions of `axis` moved to where `kept` is true, and blanks between them.
fn spread(array: &ArrayRef, axis: usize, kept: &ArrayRef) -> Result<Array> {
    let shape = with_length(array.shape(), axis, kept.size());
    let layout = Layout::contiguous(&shape, array.itemsize(), order_like(array))?;
    // Each block is cleared and filled in one trip through the cache.
    let block = BLOCK_BYTES.div_ceil(layout.strides()[axis].unsigned_abs().max(1));
    Array::from_parts(layout, array.dtype(), |mut rest| {
        let mut done = 0;
        for start in (0..kept.size()).step_by(block) {
            let kept = kept.slice_axis(0, start..kept.size().min(start + block))?;
            let end = done + count_nonzero(&kept, ..)?.item::<i64>()? as usize;
            let (part, after) = rest.split_at(axis, kept.size())?;
            part.cleared()?.set(on_axis(axis, &kept), array.slice_axis(axis, done..end)?)?;
            (rest, done) = (after, end);
        }
        Ok(())
    })
}

/// The positions that `entry` names, and whether it is a single integer.
fn listed(entry: Entry<'_>, len: usize) -> Result<(Vec<isize>, bool)> {
    match entry {
        Entry::Integer(at) => Ok((vec![at], true)),
        Entry::Slice(slice) => {
            let (start, count, step) = slice.resolve(len)?;
            let mut places = try_vec(count)?;
            places.extend((0..count as isize).map(|nth| start as isize + nth * step));
            Ok((places, false))
        }
        Entry::Array(list) if list.dtype().holds::<bool>() && list.ndim() == 1 => {
            Ok((integers(&flatnonzero(ArrayRef::from_operand(list))?)?, false))
        }
        Entry::Array(list) if !list.dtype().holds::<bool>() && list.ndim() <= 1 => {
            Ok((integers(ArrayRef::from_operand(list))?, list.ndim() == 0))
        }
        _ => Err(err!(Value, "positions are an integer, a range or a 1-d array, not {entry:?}")),
    }
}

fn integers(list: &ArrayRef) -> Result<Vec<isize>> {
    ensure!(list.dtype().kind().is_integer(), Index, "positions cannot be {}", list.dtype());
    // A position that does not fit `isize` must not wrap around into the valid range.
    let lowest = if list.dtype().kind() == strida_dtype::Kind::UInt { 0 } else { i64::MIN };
    let wide = list.astype_with(DType::of::<i64>(), Order::C, Casting::Unsafe)?;
    let narrow =
        |&at: &i64| isize::try_from(at).ok().filter(|_| at >= lowest).unwrap_or(isize::MAX);
    try_collect(wide.as_slice::<i64>()?.iter().map(narrow).map(Ok))
}

/// A mask of length `len` that is false at `positions`.
fn all_but(len: usize, positions: Index<'_>) -> Result<Array> {
    let mut mask = ones(len, DType::of::<bool>())?;
    mask.set([positions], false)?;
    Ok(mask)
}

fn on_axis<'i>(axis: usize, entry: impl Into<Index<'i>>) -> Vec<Index<'i>> {
    std::iter::repeat_n(Slice::FULL.into(), axis).chain([entry.into()]).collect()
}

/// A copy with `values` in place of the positions from `start` to `end`.
fn spliced(
    array: &ArrayRef,
    axis: usize,
    [start, end]: [usize; 2],
    values: &ArrayRef,
) -> Result<Array> {
    let count = values.shape()[axis];
    let len = total([array.shape()[axis] - (end - start), count])?;
    let shape = with_length(array.shape(), axis, len);
    let layout = Layout::contiguous(&shape, array.itemsize(), order_like(array))?;
    Array::from_parts(layout, array.dtype(), |whole| {
        let (before, rest) = whole.split_at(axis, start)?;
        let (middle, after) = rest.split_at(axis, count)?;
        middle.assign(values)?;
        before.assign(&array.slice_axis(axis, ..start)?)?;
        after.assign(&array.slice_axis(axis, end..)?)
    })
}
