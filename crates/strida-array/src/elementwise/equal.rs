//! Whether two whole arrays are equal.

use crate::{ArrayLike, ArrayRef, ErrorKind, Result, asarray};

/// Whether the two have the same shape and equal elements. Their dtypes may differ.
///
/// ```
/// assert!(strida::array_equal([1, 2], [1.0, 2.0])? && !strida::array_equal([1, 1], 1)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn array_equal(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    all_equal(&asarray(&a)?, &asarray(&b)?, false)
}

/// As [`array_equal`], with NaN equal to NaN and NaT to NaT: NumPy's `equal_nan=True`.
///
/// ```
/// let a = [1.0, f64::NAN];
/// assert!(strida::array_equal_nan(a, a)? && !strida::array_equal(a, a)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn array_equal_nan(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    all_equal(&asarray(&a)?, &asarray(&b)?, true)
}

/// Whether the two broadcast together, and then have equal elements.
///
/// ```
/// # use strida::prelude::*;
/// assert!(strida::array_equiv([1, 2], array![[1, 2], [1, 2]])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn array_equiv(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    match crate::broadcast_arrays(&[&asarray(&a)?, &asarray(&b)?]) {
        Ok(both) => all_equal(&both[0], &both[1], false),
        Err(error) if error.kind() == ErrorKind::Broadcast => Ok(false),
        Err(error) => Err(error),
    }
}

fn all_equal(a: &ArrayRef, b: &ArrayRef, equal_nan: bool) -> Result<bool> {
    if a.shape() != b.shape() {
        return Ok(false);
    }
    let equal = match a.equal(b) {
        Err(error) if error.kind() == ErrorKind::NoLoop && a.dtype() == b.dtype() => {
            return equal_without_loop(a, b, equal_nan);
        }
        // Elements that cannot be compared, such as text and numbers, count as different.
        Err(error) if error.kind() == ErrorKind::NoLoop => return Ok(a.is_empty()),
        equal => equal?,
    };
    if equal.all(..)?.item()? {
        return Ok(true);
    }
    if !equal_nan {
        return Ok(false);
    }
    // For a missing string, `not_equal` is false too.
    let both_missing = crate::logical_or(a.equal(a)?, b.equal(b)?)?.logical_not()?;
    crate::logical_or(equal, both_missing)?.all(..)?.item()
}

/// Compares two arrays of one dtype as scalars are compared: by their order, or else by their bytes.
fn equal_without_loop(a: &ArrayRef, b: &ArrayRef, equal_nan: bool) -> Result<bool> {
    for (x, y) in a.items().zip(b.items()) {
        if !(equal_nan && x.is_missing() && y.is_missing()) && x.to_scalar()? != y.to_scalar()? {
            return Ok(false);
        }
    }
    Ok(true)
}
