//! The transforms with their usual arguments.

use strida_array::{Array, ArrayLike, AxisInt, IntoAxes, Result, asarray};

use crate::Fft;

/// The discrete Fourier transform along `axis`. [`Fft`] has the options.
///
/// ```
/// use strida::{c128, fft};
///
/// let terms = fft::fft([0, 1, 0, 0], -1)?.to_vec::<c128>()?;
/// assert_eq!(terms, [1.0.into(), -c128::i(), (-1.0).into(), c128::i()]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn fft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::new(&asarray(&a)?, axis.to_isize()).run()
}

/// The inverse of [`fft`].
pub fn ifft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::ifft(&asarray(&a)?, axis.to_isize()).run()
}

/// The transform of `n` real numbers: the `n / 2 + 1` terms whose frequencies are not negative.
pub fn rfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::rfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The inverse of [`rfft`], to an even number of points. For an odd one, set [`Fft::n`].
pub fn irfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::irfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The transform of a signal with Hermitian symmetry, from its first half. The result is real, and
/// has an even number of points.
pub fn hfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::hfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The inverse of [`hfft`].
pub fn ihfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::ihfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The transform along each of `axes`, or with `..` along all.
pub fn fftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::new(&asarray(&a)?, axes).run()
}

/// [`fftn`] along the last two axes.
pub fn fft2(a: impl ArrayLike) -> Result<Array> {
    fftn(a, [-2, -1])
}

/// The inverse of [`fftn`].
pub fn ifftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::ifft(&asarray(&a)?, axes).run()
}

/// [`ifftn`] along the last two axes.
pub fn ifft2(a: impl ArrayLike) -> Result<Array> {
    ifftn(a, [-2, -1])
}

/// [`rfft`] along the last of `axes`, and then [`fft`] along the others.
pub fn rfftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::rfft(&asarray(&a)?, axes).run()
}

/// [`rfftn`] along the last two axes.
pub fn rfft2(a: impl ArrayLike) -> Result<Array> {
    rfftn(a, [-2, -1])
}

/// The inverse of [`rfftn`], to an even number of points along the last of `axes`.
pub fn irfftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::irfft(&asarray(&a)?, axes).run()
}

/// [`irfftn`] along the last two axes.
pub fn irfft2(a: impl ArrayLike) -> Result<Array> {
    irfftn(a, [-2, -1])
}
