//! The range of the values.

use strida_array::{Array, ArrayLike, IntoAxes, Result, asarray, subtract};

/// The range of the values: the largest less the smallest, in their own dtype.
pub fn ptp(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    let (array, axes) = (asarray(&array)?, axes.into_axes());
    subtract(array.max(axes.clone())?, array.min(axes)?)
}
