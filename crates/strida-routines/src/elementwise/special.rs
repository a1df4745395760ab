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
    /// In `x² / 4`, and in `1 / x`. At `FAR`, the next term of either is below a rounding error.
    const POWERS: [f64; 36] = coefficients(false);
    const ASYMPTOTIC: [f64; 28] = coefficients(true);
    let x = x.abs();
    if !x.is_finite() {
        return x;
    }
    if x < FAR {
        return series(&POWERS, x * x / 4.0);
    }
    // `exp(x)` itself would overflow before the result does.
    let half = (x / 2.0).exp();
    half / (TAU.sqrt() * x.sqrt()) * series(&ASYMPTOTIC, 1.0 / x) * half
}

const fn coefficients<const N: usize>(asymptotic: bool) -> [f64; N] {
    let (mut all, mut at) = ([1.0; N], 1);
    while at < N {
        let (k, odd) = (at as f64, (2 * at - 1) as f64);
        all[at] =
            if asymptotic { all[at - 1] * odd * odd / (8.0 * k) } else { all[at - 1] / (k * k) };
        at += 1;
    }
    all
}

/// A polynomial of a multiple of four coefficients, as four in `x⁴` that do not wait for each other.
#[inline]
fn series(coefficients: &[f64], x: f64) -> f64 {
    let fourth = (x * x) * (x * x);
    let step =
        |sums: [f64; 4], next: &[f64; 4]| std::array::from_fn(|at| sums[at] * fourth + next[at]);
    let [a, b, c, d] = coefficients.as_chunks().0.iter().rfold([0.0; 4], step);
    a + x * (b + x * (c + x * d))
}
