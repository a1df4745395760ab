//! Making arrays.

mod assemble;
mod filled;
mod literal;
#[cfg(feature = "rand")]
mod random;
mod ranges;
mod spaced;
mod time_range;

pub use assemble::Unwritten;
pub use filled::{Builder, asarray, full, full_like, ones, ones_like, zeros, zeros_like};
pub use literal::Nested;
pub use ranges::{arange, arange_as};
pub use spaced::{Spaced, geomspace, linspace, linspace_open, logspace};
pub use time_range::arange_time;
