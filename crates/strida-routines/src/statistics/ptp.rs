//! The range of the values.

use strida_array::{Array, ArrayLike, IntoAxes, Result, asarray, subtract};

/// The range of the values: the largest less the smallest, in their own dtype.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::ptp(array![[4, 9, 2], [6, 7, 8]], 1)?, array![7, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ptp(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    let (array, axes) = (asarray(&array)?, axes.into_axes());
    subtract(array.max(axes.clone())?, array.min(axes)?)
}
