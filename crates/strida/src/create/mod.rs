//! Making arrays.

mod assemble;
mod filled;
mod literal;
#[cfg(feature = "rand")]
mod random;
mod ranges;
mod spaced;
mod tapers;
mod time_range;

pub(crate) use assemble::assemble;
pub use filled::{Builder, asarray, full, full_like, ones, ones_like, zeros, zeros_like};
#[doc(hidden)]
pub use literal::Nested;
pub use ranges::{arange, arange_as};
pub use spaced::{Spaced, geomspace, linspace, linspace_open, logspace};
pub use tapers::{bartlett, blackman, hamming, hanning, kaiser};
pub use time_range::arange_time;
