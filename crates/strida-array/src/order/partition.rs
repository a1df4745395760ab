//! `partition` and `argpartition`.

use strida_dtype::ensure;
use strida_layout::normalize_axis;
use strida_memory::try_collect;

use super::sort::{SortOptions, as_rows_along, copy_along};
use crate::{Array, ArrayLike, ArrayRef, Axes, AxisInt, Integers, IntoAxes, Result, asarray};

/// A copy in which each place in `kth` holds what sorting would put there, with nothing greater
/// before it and nothing less after it. Negative places count from the end, and `..` flattens.
///
/// For real numbers and times it takes linear time on average. Other dtypes are sorted in full.
///
/// ```
/// let parted = strida::partition([7, 1, 9, 3, 5], [0, -2], -1)?;
/// assert_eq!((parted.at::<i32>(0)?, parted.at::<i32>(3)?), (1, 7));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn partition(a: impl ArrayLike, kth: impl Integers, axis: impl IntoAxes) -> Result<Array> {
    parted(&asarray(&a)?, &kth.to_isizes()?, &axis.into_axes(), &SortOptions::new())
}

/// As [`partition`], with options. A stable or descending one sorts in full.
pub fn partition_with(
    a: impl ArrayLike,
    kth: impl Integers,
    axis: impl IntoAxes,
    options: &SortOptions,
) -> Result<Array> {
    parted(&asarray(&a)?, &kth.to_isizes()?, &axis.into_axes(), options)
}

/// The positions, as `int64`, that would [`partition`] `a`.
///
/// ```
/// # use strida::prelude::*;
/// let order = strida::argpartition([7, 1, 9, 3, 5], 1, -1)?;
/// let two_least = strida::sort(order.slice(s![..2])?, -1)?;
/// assert_eq!(two_least.to_vec::<i64>()?, [1, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argpartition(a: impl ArrayLike, kth: impl Integers, axis: impl IntoAxes) -> Result<Array> {
    positions(&asarray(&a)?, &kth.to_isizes()?, &axis.into_axes(), &SortOptions::new())
}

/// As [`argpartition`], with options. A stable or descending one sorts in full.
pub fn argpartition_with(
    a: impl ArrayLike,
    kth: impl Integers,
    axis: impl IntoAxes,
    options: &SortOptions,
) -> Result<Array> {
    positions(&asarray(&a)?, &kth.to_isizes()?, &axis.into_axes(), options)
}

impl ArrayRef {
    /// As [`partition`], in place.
    pub fn partition(&mut self, kth: impl Integers, axis: impl AxisInt) -> Result<()> {
        in_place(self, &kth.to_isizes()?, axis.to_isize(), &SortOptions::new())
    }

    /// As [`partition_with`], in place.
    pub fn partition_with(
        &mut self,
        kth: impl Integers,
        axis: impl AxisInt,
        options: &SortOptions,
    ) -> Result<()> {
        in_place(self, &kth.to_isizes()?, axis.to_isize(), options)
    }
}

fn parted(a: &ArrayRef, kth: &[isize], axes: &Axes, options: &SortOptions) -> Result<Array> {
    let (mut copy, axis) = copy_along(a, axes)?;
    in_place(&mut copy, kth, axis as isize, options)?;
    Ok(copy)
}

fn in_place(a: &mut ArrayRef, kth: &[isize], axis: isize, options: &SortOptions) -> Result<()> {
    let axis = normalize_axis(axis, a.ndim())?;
    let places = places(kth, a, axis)?;
    options.request_for(&places).in_place(a, axis)
}

fn positions(a: &ArrayRef, kth: &[isize], axes: &Axes, options: &SortOptions) -> Result<Array> {
    let lanes = as_rows_along(a, axes)?;
    let places = places(kth, &lanes.0, lanes.0.ndim() - 1)?;
    options.request_for(&places).positions(&lanes)
}

/// `kth` in ascending order, each once. As in NumPy, it goes unread if the array is empty.
fn places(kth: &[isize], array: &ArrayRef, axis: usize) -> Result<Vec<usize>> {
    let len = array.shape()[axis];
    let place = |&k: &isize| -> Result<usize> {
        let place = if k < 0 { len.wrapping_add_signed(k) } else { k as usize };
        ensure!(place < len, Value, "kth(={k}) out of bounds ({len})");
        Ok(place)
    };
    let mut places = try_collect(if array.is_empty() { &[] } else { kth }.iter().map(place))?;
    places.sort_unstable();
    places.dedup();
    Ok(places)
}
