//! The windows that taper a signal. Each is symmetric, of float64, and empty unless `len` is positive.

use std::f64::consts::PI;

use strida_array::{
    Array, AxisInt, DType, Result, add, arange, cos, divide, full, multiply, ones, subtract,
};

use crate::elementwise::bessel_i0;

/// A triangle, with zeros at its ends.
///
/// ```
/// assert_eq!(strida::bartlett(5)?.to_vec::<f64>()?, [0.0, 0.5, 1.0, 0.5, 0.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn bartlett(len: impl AxisInt) -> Result<Array> {
    window(len.to_isize(), |places| subtract(1, places))
}

/// The Hann window: a raised cosine, with zeros at its ends.
///
/// ```
/// assert!(strida::allclose(strida::hanning(5)?, [0.0, 0.5, 1.0, 0.5, 0.0])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn hanning(len: impl AxisInt) -> Result<Array> {
    cosines(len.to_isize(), &[0.5, 0.5])
}

/// The Hamming window: a raised cosine, with 0.08 at its ends.
///
/// ```
/// assert!(strida::allclose(strida::hamming(5)?, [0.08, 0.54, 1.0, 0.54, 0.08])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn hamming(len: impl AxisInt) -> Result<Array> {
    cosines(len.to_isize(), &[0.54, 0.46])
}

/// The Blackman window: a sum of three cosines.
///
/// ```
/// assert!(strida::allclose(strida::blackman(5)?, [0.0, 0.34, 1.0, 0.34, 0.0])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn blackman(len: impl AxisInt) -> Result<Array> {
    cosines(len.to_isize(), &[0.42, 0.5, 0.08])
}

/// The Kaiser window, which narrows as `beta` grows from zero.
///
/// ```
/// assert!(strida::allclose(strida::kaiser(3, 2)?, [0.438676, 1.0, 0.438676])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn kaiser(len: impl AxisInt, beta: impl Into<f64>) -> Result<Array> {
    let beta = beta.into();
    let peak = bessel_i0(beta);
    let height = |x: f64| bessel_i0(beta * (1.0 - x * x).sqrt()) / peak;
    window(len.to_isize(), |places| places.map(height))
}

fn cosines(len: isize, weights: &[f64]) -> Result<Array> {
    window(len, |places| {
        (1..).zip(&weights[1..]).try_fold(full((), weights[0])?, |sum, (k, &weight)| {
            let wave = cos(multiply(&places, PI * f64::from(k))?)?;
            add(sum, multiply(wave, weight)?)
        })
    })
}

/// `heights` is given each sample's distance from the middle, which is 1 at the ends.
fn window(len: isize, heights: impl FnOnce(Array) -> Result<Array>) -> Result<Array> {
    if len <= 1 {
        return ones(len.max(0), DType::of::<f64>());
    }
    heights(divide(arange(1 - len, len, 2)?.abs()?, len - 1)?)
}
