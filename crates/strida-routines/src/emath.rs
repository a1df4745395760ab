//! Functions whose results are complex where real ones would be NaN: NumPy's `emath`.
//!
//! If any element is outside the real domain, the whole result is complex.
//!
//! ```
//! # use strida::{c128, emath, prelude::*};
//! assert_eq!(emath::sqrt([4, 9])?.dtype().name(), "float64");
//! assert_eq!(emath::sqrt([4, -9])?, array![c128::new(2.0, 0.0), c128::new(0.0, 3.0)]);
//! # Ok::<(), strida::Error>(())
//! ```

use strida_array::{Array, ArrayLike, ArrayRef, CowArray, DType, Result, asarray, c64, c128};
use strida_dtype::Kind;

/// `x`, made complex if it is real and `is_outside` holds for any element.
fn widened(x: &dyn ArrayLike, is_outside: fn(&ArrayRef) -> Result<Array>) -> Result<CowArray<'_>> {
    let x = asarray(x)?;
    let dtype = match (x.dtype().kind(), x.itemsize()) {
        (Kind::Complex, _) => return Ok(x),
        (Kind::Float, 4) | (Kind::Int | Kind::UInt, ..=2) => DType::of::<c64>(),
        _ => DType::of::<c128>(),
    };
    if is_outside(&x)?.any(..)?.item()? { x.astype(dtype).map(Into::into) } else { Ok(x) }
}

fn negative(x: &ArrayRef) -> Result<Array> {
    x.less(0)
}

fn beyond_one(x: &ArrayRef) -> Result<Array> {
    strida_array::logical_or(x.greater(1)?, x.less(-1)?)
}

/// The principal square root.
pub fn sqrt(x: impl ArrayLike) -> Result<Array> {
    strida_array::sqrt(widened(&x, negative)?)
}

/// The principal natural logarithm.
pub fn log(x: impl ArrayLike) -> Result<Array> {
    strida_array::log(widened(&x, negative)?)
}

/// The principal logarithm to base 2.
pub fn log2(x: impl ArrayLike) -> Result<Array> {
    strida_array::log2(widened(&x, negative)?)
}

/// The principal logarithm to base 10.
pub fn log10(x: impl ArrayLike) -> Result<Array> {
    strida_array::log10(widened(&x, negative)?)
}

/// The principal logarithm of `x` to base `n`.
pub fn logn(n: impl ArrayLike, x: impl ArrayLike) -> Result<Array> {
    strida_array::divide(log(x)?, log(n)?)
}

/// `x` to the power `p`. It is complex if any `x` is negative, and inexact if any `p` is.
pub fn power(x: impl ArrayLike, p: impl ArrayLike) -> Result<Array> {
    principal_power(&widened(&x, negative)?, &asarray(&p)?)
}

fn principal_power(x: &ArrayRef, p: &ArrayRef) -> Result<Array> {
    if p.dtype().kind() == Kind::Int && negative(p)?.any(..)?.item()? {
        return strida_array::power(x, p.astype(DType::of::<f64>())?);
    }
    strida_array::power(x, p)
}

/// The principal inverse cosine.
pub fn arccos(x: impl ArrayLike) -> Result<Array> {
    strida_array::arccos(widened(&x, beyond_one)?)
}

/// The principal inverse sine.
pub fn arcsin(x: impl ArrayLike) -> Result<Array> {
    strida_array::arcsin(widened(&x, beyond_one)?)
}

/// The principal inverse hyperbolic tangent.
pub fn arctanh(x: impl ArrayLike) -> Result<Array> {
    strida_array::arctanh(widened(&x, beyond_one)?)
}
