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
///
/// ```
/// # use strida::{c128, emath};
/// assert_eq!(emath::sqrt(-1)?.item::<c128>()?, c128::I);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sqrt(x: impl ArrayLike) -> Result<Array> {
    strida_array::sqrt(widened(&x, negative)?)
}

/// The principal natural logarithm.
///
/// ```
/// # use std::f64::consts::PI;
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::log(-1)?, c128::new(0.0, PI))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn log(x: impl ArrayLike) -> Result<Array> {
    strida_array::log(widened(&x, negative)?)
}

/// The principal logarithm to base 2.
///
/// ```
/// # use std::f64::consts::{LN_2, PI};
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::log2(-8)?, c128::new(3.0, PI / LN_2))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn log2(x: impl ArrayLike) -> Result<Array> {
    strida_array::log2(widened(&x, negative)?)
}

/// The principal logarithm to base 10.
///
/// ```
/// # use std::f64::consts::{LN_10, PI};
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::log10(-100)?, c128::new(2.0, PI / LN_10))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn log10(x: impl ArrayLike) -> Result<Array> {
    strida_array::log10(widened(&x, negative)?)
}

/// The principal logarithm of `x` to base `n`.
///
/// ```
/// # use std::f64::consts::PI;
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::logn(3, -9)?, c128::new(2.0, PI / 3_f64.ln()))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn logn(n: impl ArrayLike, x: impl ArrayLike) -> Result<Array> {
    strida_array::divide(log(x)?, log(n)?)
}

/// `x` to the power `p`. It is complex if any `x` is negative, and inexact if any `p` is.
///
/// ```
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::power(-4, 0.5)?, c128::new(0.0, 2.0))?);
/// # Ok::<(), strida::Error>(())
/// ```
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
///
/// ```
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::arccos(2)?, c128::new(0.0, -2_f64.acosh()))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn arccos(x: impl ArrayLike) -> Result<Array> {
    strida_array::arccos(widened(&x, beyond_one)?)
}

/// The principal inverse sine.
///
/// ```
/// # use std::f64::consts::PI;
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::arcsin(2)?, c128::new(PI / 2.0, 2_f64.acosh()))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn arcsin(x: impl ArrayLike) -> Result<Array> {
    strida_array::arcsin(widened(&x, beyond_one)?)
}

/// The principal inverse hyperbolic tangent.
///
/// ```
/// # use std::f64::consts::PI;
/// # use strida::{c128, emath};
/// assert!(strida::allclose(emath::arctanh(2)?, c128::new(0.5_f64.atanh(), PI / 2.0))?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn arctanh(x: impl ArrayLike) -> Result<Array> {
    strida_array::arctanh(widened(&x, beyond_one)?)
}
