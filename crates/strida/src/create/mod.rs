//! Making arrays.

mod assemble;
mod filled;
mod literal;
#[cfg(feature = "rand")]
mod random;
mod ranges;
mod time_range;

pub(crate) use assemble::assemble;
pub use filled::{
    Builder, asarray, eye, eye_offset, full, full_like, ones, ones_like, zeros, zeros_like,
};
#[doc(hidden)]
pub use literal::Nested;
pub use ranges::{arange, arange_as, linspace, linspace_open};
pub use time_range::arange_time;
