//! Joining what a function gives for each lane.

use strida_array::{Array, ArrayRef, AxisInt, Result, View};
use strida_dtype::ensure;
use strida_layout::normalize_axis;
use strida_memory::try_vec;

use crate::stack;

/// Calls `f` on each lane along `axis`. Its results have one shape, whose axes replace that one.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[3, 1, 3], [5, 5, 5]];
/// let distinct = strida::apply_along_axis(&a, 1, |row| strida::full((), strida::unique(row)?.size()))?;
/// assert_eq!(distinct, array![2, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn apply_along_axis(
    array: &ArrayRef,
    axis: impl AxisInt,
    mut f: impl FnMut(View<'_>) -> Result<Array>,
) -> Result<Array> {
    applied(array, normalize_axis(axis.to_isize(), array.ndim())?, &mut f)
}

fn applied(
    array: &ArrayRef,
    axis: usize,
    f: &mut dyn FnMut(View<'_>) -> Result<Array>,
) -> Result<Array> {
    let lanes = array.lanes(axis)?;
    ensure!(lanes.len() > 0, Value, "there is no lane to learn the shape of the results from");
    let mut results = try_vec(lanes.len())?;
    for lane in lanes {
        results.push(f(lane)?);
    }
    let (own, outer) = (results[0].shape(), array.ndim() - 1);
    let shape = [&array.shape()[..axis], &array.shape()[axis + 1..], own].concat();
    let places = |first: usize| (first..first + own.len()).collect::<Vec<_>>();
    stack(&results, 0)?.into_reshape(shape)?.into_moveaxis(places(outer), places(axis))
}
