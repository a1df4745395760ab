//! The frequencies of a transform's terms, and their order.

use strida_array::raw::normalize_axis;
use strida_array::{
    Array, ArrayLike, ArrayRef, Axes, AxisInt, IntoAxes, Result, arange, asarray, divide, multiply,
};
use strida_dtype::ensure;
use strida_routines::roll;

/// The frequency of each term of the [`fft`](crate::fft) of `n` samples that are `d` apart, in
/// cycles per unit of `d`.
///
/// ```
/// use strida::{fft, prelude::*};
///
/// let frequencies = fft::fftfreq(4, 0.25)?;
/// assert_eq!(frequencies, array![0.0, 1.0, -2.0, -1.0]);
/// assert_eq!(fft::fftshift(&frequencies, ..)?, array![-2.0, -1.0, 0.0, 1.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn fftfreq(n: impl AxisInt, d: impl ArrayLike) -> Result<Array> {
    let n = samples(n.to_isize())?;
    in_cycles(ifftshift(arange(-(n / 2), n - n / 2, 1)?, 0)?, n, d)
}

/// As [`fftfreq`], for the `n / 2 + 1` terms of [`rfft`](crate::rfft).
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::rfftfreq(4, 0.25)?, array![0, 1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rfftfreq(n: impl AxisInt, d: impl ArrayLike) -> Result<Array> {
    let n = samples(n.to_isize())?;
    in_cycles(arange(0, n / 2 + 1, 1)?, n, d)
}

fn samples(n: isize) -> Result<i64> {
    ensure!(n > 0, Value, "the number of samples must be at least 1, not {n}");
    Ok(n as i64)
}

fn in_cycles(terms: Array, n: i64, d: impl ArrayLike) -> Result<Array> {
    multiply(terms, divide(1.0, multiply(n as f64, d)?)?)
}

/// A copy with the term of frequency zero moved to the middle of each of `axes`.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::fftshift([0, 1, 2, -2, -1], ..)?, array![-2, -1, 0, 1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn fftshift(x: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    shift(&asarray(&x)?, &axes.into_axes(), 1)
}

/// The inverse of [`fftshift`]. They differ for odd lengths.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::ifftshift([-2, -1, 0, 1, 2], ..)?, array![0, 1, 2, -2, -1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ifftshift(x: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    shift(&asarray(&x)?, &axes.into_axes(), -1)
}

fn shift(x: &ArrayRef, axes: &Axes, sign: isize) -> Result<Array> {
    let axes = axes.listed().map_or_else(|| (0..x.ndim() as isize).collect(), <[_]>::to_vec);
    let half = |&axis| Ok(sign * (x.shape()[normalize_axis(axis, x.ndim())?] / 2) as isize);
    roll(x, axes.iter().map(half).collect::<Result<Vec<_>>>()?, &*axes)
}
