//! Counting small integers.

use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, Casting, DType, Error, Result, asarray, zeros,
};
use strida_dtype::{ensure, err};
use strida_layout::Shape;

use crate::convert::dense;

/// How often each integer from 0 to the largest occurs in a 1-D array.
///
/// ```
/// assert_eq!(strida::bincount([3, 0, 3])?.to_vec::<i64>()?, [1, 0, 0, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn bincount(values: impl ArrayLike) -> Result<Array> {
    bincount_with(values, None, 0)
}

/// As [`bincount`], with at least `minlength` bins. With weights, each bin is their float64 sum.
///
/// ```
/// # use strida::prelude::*;
/// let sums = strida::bincount_with([2, 0, 2], Some(&array![0.5, 1.0, 2.0]), 4)?;
/// assert_eq!(sums, array![1.0, 0.0, 2.5, 0.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn bincount_with(
    values: impl ArrayLike,
    weights: Option<&ArrayRef>,
    minlength: impl AxisInt,
) -> Result<Array> {
    count(&asarray(&values)?, weights, minlength.to_isize())
}

fn count(values: &ArrayRef, weights: Option<&ArrayRef>, minlength: isize) -> Result<Array> {
    let shape = Shape::from(values.shape());
    ensure!(shape.len() == 1, Shape, "bincount takes a 1-d array, not one of shape {shape}");
    ensure!(minlength >= 0, Value, "'minlength' must not be negative, but is {minlength}");
    let values = dense(values, &DType::of::<i64>(), Casting::SameKind)?;
    if values.is_empty() {
        return zeros(minlength, DType::of::<i64>());
    }
    // Viewed as unsigned, a negative value exceeds all others, so one maximum also detects it.
    let largest = values.view_as(DType::of::<u64>())?.max(..)?.item::<u64>()? as i64;
    ensure!(largest >= 0, Value, "bincount takes no negative values, such as {largest}");
    let (bins, values) =
        (largest.saturating_add(1).max(minlength as i64), values.as_slice::<i64>()?);
    let Some(weights) = weights else {
        let mut counts = zeros(bins, DType::of::<i64>())?;
        let slots = counts.as_slice_mut::<i64>()?;
        for &value in values {
            *bin(slots, value)? += 1;
        }
        return Ok(counts);
    };
    let given = Shape::from(weights.shape());
    ensure!(given == shape, Shape, "the weights have shape {given}, but the values {shape}");
    let (weights, mut sums) =
        (dense(weights, &DType::of::<f64>(), Casting::Safe)?, zeros(bins, DType::of::<f64>())?);
    let slots = sums.as_slice_mut::<f64>()?;
    for (&value, weight) in values.iter().zip(weights.as_slice::<f64>()?) {
        *bin(slots, value)? += weight;
    }
    Ok(sums)
}

/// The bin for `value`. The range is checked again, since another thread may have changed the
/// value.
#[inline]
pub(super) fn bin<T>(bins: &mut [T], value: i64) -> Result<&mut T> {
    bins.get_mut(value as usize).ok_or_else(changed)
}

#[cold]
fn changed() -> Error {
    err!(Value, "the values changed while they were being counted")
}
