//! Sorting and partitioning along an axis, in place or as positions.

use alloc::vec::Vec;

use strida_dtype::{Casting, Result, ensure, err};
use strida_kernel::SortKey;
use strida_layout::{Order, Shape, Slice, normalize_axis};
use strida_memory::{Operand, OwnedOperand, Transform, try_collect};
use strida_platform::HAS_STD;

use crate::columns::{Columns, sort_key};
use crate::dense::{Dense, zeros};
use crate::options::{Goal, SortOptions};
use crate::positions::positions;
use crate::{complex, values};

/// Lanes are copied and sorted in up to this many slabs, each of at least this many bytes.
const MOST_SLABS: usize = 8;
const SLAB_BYTES: usize = 512 << 10;

/// Sorts each lane along `axis`, in place. NaN and NaT come last.
///
/// If a comparison fails, the operand stays as it was.
pub fn sort(operand: &mut Operand, axis: isize, options: &SortOptions) -> Result<()> {
    rearrange(operand, None, axis, options)
}

/// Rearranges each lane along `axis` so that each place in `kth` holds what sorting would put there,
/// with nothing greater before it and nothing less after it. Negative places count from the end.
///
/// For numbers and times it takes linear time on average. Other dtypes may be sorted in full, and a
/// stable or descending partition is.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand, strida_order::SortOptions};
/// # strida_backend_scalar::install();
/// let mut values = OwnedOperand::from_vec(vec![7, 1, 9, 3, 5], &[5], Order::C)?;
/// strida_order::partition(&mut values, &[2], 0, &SortOptions::new())?;
/// assert_eq!(values.as_slice::<i32>()?[2], 5);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn partition(
    operand: &mut Operand,
    kth: &[isize],
    axis: isize,
    options: &SortOptions,
) -> Result<()> {
    rearrange(operand, Some(kth), axis, options)
}

/// The positions that would [`sort`] each lane along `axis`, or with `None` the flattened operand.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand, strida_order::SortOptions};
/// # strida_backend_scalar::install();
/// let scores = OwnedOperand::from_vec(vec![20, 30, 10], &[3], Order::C)?;
/// let best_first = strida_order::argsort(&scores, None, &SortOptions::new().descending(true))?;
/// assert_eq!(best_first.as_slice::<i64>()?, [1, 0, 2]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn argsort(
    operand: &Operand,
    axis: Option<isize>,
    options: &SortOptions,
) -> Result<OwnedOperand> {
    positions_along(operand, None, axis, options)
}

/// The positions that would [`partition`] each lane along `axis`, or with `None` the flattened
/// operand.
pub fn argpartition(
    operand: &Operand,
    kth: &[isize],
    axis: Option<isize>,
    options: &SortOptions,
) -> Result<OwnedOperand> {
    positions_along(operand, Some(kth), axis, options)
}

/// The positions that would sort stably by several keys of one shape. The *last* key decides first.
pub fn lexsort(keys: &[&Operand], axis: isize) -> Result<OwnedOperand> {
    let shape = keys.last().ok_or_else(|| err!(DType, "lexsort needs at least one key"))?.shape();
    for key in keys.iter().rev() {
        let (one, other) = (Shape::from(key.shape()), Shape::from(shape));
        ensure!(one == other, Shape, "all keys need the same shape, not {one} and {other}");
    }
    if shape.is_empty() && matches!(axis, 0 | -1) {
        return zeros::<i64>(&[]);
    }
    let axis = normalize_axis(axis, shape.len())?;
    let rows = try_collect(keys.iter().rev().map(|key| as_rows(key, axis)))?;
    let flats = try_collect(rows.iter().map(Dense::flat))?;
    let mut columns = Columns::default();
    flats.iter().try_for_each(|flat| columns.push(flat, 1))?;
    from_rows(positions(&columns, rows[0].shape(), Goal::Ascending)?, axis)
}

/// Partitions about `kth` in place, or with `None` sorts.
fn rearrange(
    operand: &mut Operand,
    kth: Option<&[isize]>,
    axis: isize,
    options: &SortOptions,
) -> Result<()> {
    let index = normalize_axis(axis, operand.ndim())?;
    let places = kth.map(|kth| places(kth, operand, operand.shape()[index])).transpose()?;
    operand.check_writeable()?;
    let (goal, words) =
        (options.goal(places.as_deref()), |key: SortKey| operand.itemsize() / key.size());
    let key = sort_key(operand.dtype()).filter(|_| options.fields.is_none() && operand.size() > 0);
    match key.filter(|key| !(options.stable && key.has_ties())) {
        Some(key) if words(key) == 1 => values::arrange(operand, index, key, goal),
        Some(key)
            if HAS_STD
                && key.is_complex()
                && words(key) == 2
                && (4..=operand.dtype().alignment()).contains(&key.size())
                && !matches!(goal, Goal::Descending) =>
        {
            complex::arrange(operand, index, key, places.as_deref())
        }
        _ => {
            // Any other comparison may fail, and then nothing must have moved.
            let cannot_fail = sort_key(operand.dtype()).is_some();
            let Some(slabs) = slabs(operand, index).filter(|_| cannot_fail) else {
                return permute(operand, kth, axis, options);
            };
            slabs.iter().try_for_each(|slab| {
                permute(&mut operand.view_mut().transform(slab)?, kth, axis, options)
            })
        }
    }
}

/// Rearranges the lanes by way of their positions.
fn permute(
    operand: &mut Operand,
    kth: Option<&[isize]>,
    axis: isize,
    options: &SortOptions,
) -> Result<()> {
    let mut lanes = operand.view_mut().transform(&Transform::SwapAxes(axis, -1))?;
    let order = positions_along(&lanes, kth, Some(-1), options)?;
    if lanes.size() == 0 {
        return Ok(());
    }
    let sorted = strida_index::take_along_axis(&lanes, &order, Some(-1))?;
    strida_iter::copy(&mut lanes, &sorted, Casting::Unsafe)
}

/// Parts that cover a large operand and have whole lanes along `axis`, so that copies stay small.
fn slabs(operand: &Operand, axis: usize) -> Option<Vec<Transform<'static>>> {
    let others = operand.shape().iter().enumerate().filter(|&(other, _)| other != axis);
    let (other, &len) = others.max_by_key(|&(_, len)| len)?;
    let bytes = operand.size().saturating_mul(operand.itemsize().max(size_of::<i64>()));
    let count = Some((bytes / SLAB_BYTES).min(MOST_SLABS).min(len)).filter(|&count| count > 1)?;
    let (step, len) = (len.div_ceil(count), len as isize);
    let part = |start: isize| Slice::from(start..len.min(start.saturating_add(step as isize)));
    Some((0..len).step_by(step).map(|start| Transform::SliceAxis(other, part(start))).collect())
}

/// The positions that would partition about `kth`, or with `None` sort.
fn positions_along(
    operand: &Operand,
    kth: Option<&[isize]>,
    axis: Option<isize>,
    options: &SortOptions,
) -> Result<OwnedOperand> {
    // An operand with no axes counts as having one.
    let axis = axis.map(|axis| normalize_axis(axis, operand.ndim().max(1))).transpose()?;
    let axis = axis.filter(|_| operand.ndim() > 0);
    let is_copied = |&axis: &usize| axis + 1 < operand.ndim() || !operand.flags().c_contiguous();
    let Some(slabs) = axis.filter(is_copied).and_then(|axis| slabs(operand, axis)) else {
        return positions_at_once(operand, kth, axis, options);
    };
    let mut result = zeros::<i64>(operand.shape())?;
    for slab in &slabs {
        let found = positions_at_once(&operand.view().transform(slab)?, kth, axis, options)?;
        strida_iter::copy(&mut result.view_mut().transform(slab)?, &found, Casting::No)?;
    }
    Ok(result)
}

fn positions_at_once(
    operand: &Operand,
    kth: Option<&[isize]>,
    axis: Option<usize>,
    options: &SortOptions,
) -> Result<OwnedOperand> {
    let rows = axis.map_or_else(|| Dense::new(operand.view()), |axis| as_rows(operand, axis))?;
    let flat = rows.flat()?;
    let shape = if axis.is_some() { rows.shape() } else { flat.shape() };
    let places = kth.map(|kth| places(kth, operand, shape[shape.len() - 1])).transpose()?;
    let columns = Columns::by_fields(&flat, options.fields.as_deref())?;
    let found = positions(&columns, shape, options.goal(places.as_deref()))?;
    // A copy of the rows is freed before the positions are copied.
    drop(columns);
    drop(flat);
    drop(rows);
    from_rows(found, axis.unwrap_or(0))
}

/// `kth` as ascending, distinct places in a lane of `len`. As in NumPy, it is not checked if the
/// operand is empty.
fn places(kth: &[isize], operand: &Operand, len: usize) -> Result<Vec<usize>> {
    let place = |&k: &isize| -> Result<usize> {
        let place = if k < 0 { len.wrapping_add_signed(k) } else { k as usize };
        ensure!(place < len, Value, "kth(={k}) out of bounds ({len})");
        Ok(place)
    };
    let mut places = try_collect(if operand.size() == 0 { &[] } else { kth }.iter().map(place))?;
    places.sort_unstable();
    places.dedup();
    Ok(places)
}

/// A dense operand whose rows are the lanes along `axis`.
fn as_rows(operand: &Operand, axis: usize) -> Result<Dense<'_>> {
    Dense::new(operand.view().transform(&Transform::SwapAxes(axis as isize, -1))?)
}

/// Undoes [`as_rows`], giving an operand in C order.
fn from_rows(rows: OwnedOperand, axis: usize) -> Result<OwnedOperand> {
    if axis + 1 == rows.ndim() {
        return Ok(rows);
    }
    strida_iter::duplicate(&rows.transform(&Transform::SwapAxes(axis as isize, -1))?, Order::C)
}
