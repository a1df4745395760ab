//! The special functions of signal processing.

use std::f64::consts::{PI, TAU};

use strida_array::{Array, ArrayLike, DType, Result, asarray, divide, multiply, sin, r#where};
use strida_dtype::{Kind, ensure};

/// `sin(πx) / πx`, which is 1 at zero.
///
/// ```
/// # use std::f64::consts::PI;
/// assert!(strida::allclose(strida::sinc([0.0, 0.5, 1.0])?, [1.0, 2.0 / PI, 0.0])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sinc(x: impl ArrayLike) -> Result<Array> {
    let phase = multiply(asarray(&x)?, PI)?;
    let at_zero = phase.equal(0)?;
    let phase = r#where(&at_zero, 1, phase)?;
    r#where(at_zero, 1, divide(sin(&phase)?, &phase)?)
}

/// The modified Bessel function of the first kind and of order zero, of real numbers.
///
/// ```
/// assert!(strida::allclose(strida::i0([0, 1])?, [1.0, 1.2660658777520082])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn i0(x: impl ArrayLike) -> Result<Array> {
    let x = asarray(&x)?;
    let (kind, double) = (x.dtype().kind(), DType::of::<f64>());
    ensure!(kind != Kind::Complex, DType, "i0 not supported for complex values");
    ensure!(
        !x.dtype().is_long_double(),
        DType,
        "i0 lacks the precision of {}; cast to float64",
        x.dtype()
    );
    let values = x.astype(&double)?.map(bessel_i0)?;
    values.into_astype(if kind == Kind::Float { x.dtype().native() } else { double })
}

/// Sums the power series or, where that is long, the asymptotic one. Neither has a negative term.
pub(crate) fn bessel_i0(x: f64) -> f64 {
    /// From this `x` on, the asymptotic series reaches full precision before it diverges.
    const FAR: f64 = 20.0;
    let x = x.abs();
    if !x.is_finite() {
        return x;
    }
    if x < FAR {
        return series(|k| x * x / (4.0 * k * k));
    }
    // `exp(x)` itself would overflow before the result does.
    let half = (x / 2.0).exp();
    half / TAU.sqrt() / x.sqrt() * series(|k| (2.0 * k - 1.0).powi(2) / (8.0 * k) / x) * half
}

/// The sum of the terms from 1 on, where term `k` is `ratio(k)` times the one before.
fn series(ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut term, mut k) = (1.0, 1.0, 0.0);
    while term > sum * f64::EPSILON / 4.0 {
        k += 1.0;
        term *= ratio(k);
        sum += term;
    }
    sum
}
