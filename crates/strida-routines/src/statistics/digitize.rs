//! Finding the bin of each value.

use strida_array::{Array, ArrayLike, ArrayRef, Result, Side, asarray, searchsorted, subtract};
use strida_dtype::{Kind, ensure};

use super::histogram::any_neighbours;

/// For each value, the number of its bin: `i` where `bins[i - 1] <= x < bins[i]`. The edges may
/// also decrease.
///
/// ```
/// assert_eq!(strida::digitize([0.5, 1.0, 7.0], [1, 5])?.to_vec::<i64>()?, [0, 1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn digitize(values: impl ArrayLike, bins: impl ArrayLike) -> Result<Array> {
    bin_numbers(&asarray(&values)?, &asarray(&bins)?, Side::Right)
}

/// As [`digitize`], with `bins[i - 1] < x <= bins[i]`: NumPy's `right=True`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::digitize_right([1, 3, 5, 7], [1, 5])?, array![0, 1, 1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn digitize_right(values: impl ArrayLike, bins: impl ArrayLike) -> Result<Array> {
    bin_numbers(&asarray(&values)?, &asarray(&bins)?, Side::Left)
}

fn bin_numbers(values: &ArrayRef, bins: &ArrayRef, side: Side) -> Result<Array> {
    let is_real = [values, bins].iter().all(|array| array.dtype().kind() != Kind::Complex);
    ensure!(is_real, DType, "complex numbers have no bins");
    ensure!(bins.ndim() == 1, Shape, "the edges of bins must be 1-d, not {}-d", bins.ndim());
    if !any_neighbours(bins, ArrayRef::greater)? {
        return searchsorted(bins, values, side);
    }
    ensure!(
        !any_neighbours(bins, ArrayRef::less)?,
        Value,
        "bins must be monotonically increasing or decreasing"
    );
    subtract(bins.size(), searchsorted(bins.flipud()?, values, side)?)
}
