//! Making arrays.

mod filled;
mod literal;
mod ranges;
mod time_range;

pub use filled::{
    Builder, asarray, eye, eye_offset, full, full_like, ones, ones_like, zeros, zeros_like,
};
#[doc(hidden)]
pub use literal::Nested;
pub use ranges::{arange, arange_as, linspace, linspace_open};
pub use time_range::arange_time;
