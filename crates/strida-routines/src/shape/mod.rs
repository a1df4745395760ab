//! Routines that shift, resize or trim an array.

mod resize;
mod roll;
mod trim;

pub use resize::resize;
pub use roll::roll;
pub use trim::{nonzero_bounds, trim_zeros};
