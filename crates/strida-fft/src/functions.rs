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
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::ifft([8, -2, 0, -2], -1)?, array![1, 2, 3, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ifft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::ifft(&asarray(&a)?, axis.to_isize()).run()
}

/// The transform of `n` real numbers: the `n / 2 + 1` terms whose frequencies are not negative.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::rfft([1, 2, 3, 2], -1)?, array![8, -2, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::rfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The inverse of [`rfft`], to an even number of points. For an odd one, set [`Fft::n`].
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::irfft([8, -2, 0], -1)?, array![1, 2, 3, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn irfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::irfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The transform of a signal with Hermitian symmetry, from its first half. The result is real, and
/// has an even number of points.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::hfft([1, 2, 3], -1)?, array![8, -2, 0, -2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn hfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::hfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The inverse of [`hfft`].
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::ihfft([8, -2, 0, -2], -1)?, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ihfft(a: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Fft::ihfft(&asarray(&a)?, axis.to_isize()).run()
}

/// The transform along each of `axes`, or with `..` along all.
///
/// ```
/// # use strida::{fft, prelude::*};
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(fft::fftn(&a, ..)?, array![[10, -2], [-4, 0]]);
/// assert_eq!(fft::fftn(&a, 0)?, array![[4, 6], [-2, -2]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn fftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::new(&asarray(&a)?, axes).run()
}

/// [`fftn`] along the last two axes.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::fft2(array![[1, 2], [3, 4]])?, array![[10, -2], [-4, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn fft2(a: impl ArrayLike) -> Result<Array> {
    fftn(a, [-2, -1])
}

/// The inverse of [`fftn`].
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::ifftn(array![[10, -2], [-4, 0]], ..)?, array![[1, 2], [3, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ifftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::ifft(&asarray(&a)?, axes).run()
}

/// [`ifftn`] along the last two axes.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::ifft2(array![[10, -2], [-4, 0]])?, array![[1, 2], [3, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ifft2(a: impl ArrayLike) -> Result<Array> {
    ifftn(a, [-2, -1])
}

/// [`rfft`] along the last of `axes`, and then [`fft`] along the others.
///
/// ```
/// # use strida::{fft, prelude::*};
/// let a = array![[1, 2, 3, 2], [1, 1, 1, 1]];
/// assert_eq!(fft::rfftn(a, ..)?, array![[12, -2, 0], [4, -2, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rfftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::rfft(&asarray(&a)?, axes).run()
}

/// [`rfftn`] along the last two axes.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::rfft2(array![[1, 1, 1, 1], [1, 1, 1, 1]])?, array![[8, 0, 0], [0, 0, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn rfft2(a: impl ArrayLike) -> Result<Array> {
    rfftn(a, [-2, -1])
}

/// The inverse of [`rfftn`], to an even number of points along the last of `axes`.
///
/// ```
/// # use strida::{fft, prelude::*};
/// let terms = array![[12, -2, 0], [4, -2, 0]];
/// assert_eq!(fft::irfftn(terms, ..)?, array![[1, 2, 3, 2], [1, 1, 1, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn irfftn(a: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Fft::irfft(&asarray(&a)?, axes).run()
}

/// [`irfftn`] along the last two axes.
///
/// ```
/// # use strida::{fft, prelude::*};
/// assert_eq!(fft::irfft2(array![[8, 0, 0], [0, 0, 0]])?, array![[1, 1, 1, 1], [1, 1, 1, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn irfft2(a: impl ArrayLike) -> Result<Array> {
    irfftn(a, [-2, -1])
}
