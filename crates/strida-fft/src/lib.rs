//! NumPy's discrete Fourier transforms for [strida](https://docs.rs/strida)'s arrays, which
//! re-exports this crate as `strida::fft`.
//!
//! ```
//! use strida::{fft, prelude::*};
//!
//! // One second of a tone of 7 Hz, in 60 samples.
//! let tone = strida::sin(strida::arange(0, 60, 1)? * (std::f64::consts::TAU * 7.0 / 60.0))?;
//! let spectrum = fft::rfft(&tone, -1)?;
//! let peak = spectrum.abs()?.argmax(..)?.item::<i64>()?;
//! assert_eq!(fft::rfftfreq(60, 1.0 / 60.0)?.at::<f64>(peak)?, 7.0);
//! assert!(strida::allclose(fft::irfft(&spectrum, -1)?, &tone)?);
//! # Ok::<(), strida::Error>(())
//! ```
//!
//! The transforms take any layout and any length, and compute in the input's precision: integers in
//! float64, and half floats in float32. [`Fft`] has NumPy's `n`, `s`, `norm` and `out`.

#![forbid(unsafe_code)]

mod builder;
mod frequencies;
mod functions;
mod long_double;
mod norm;
mod pass;

pub use builder::Fft;
pub use frequencies::{fftfreq, fftshift, ifftshift, rfftfreq};
pub use functions::{
    fft, fft2, fftn, hfft, ifft, ifft2, ifftn, ihfft, irfft, irfft2, irfftn, rfft, rfft2, rfftn,
};
pub use norm::Norm;
