//! The elementwise functions that are methods of arrays, but not ufuncs.

mod clip;
mod equal;
mod round;

pub(crate) use clip::is_beyond;
pub use clip::{Bound, clip};
pub use equal::{array_equal, array_equal_nan, array_equiv};
pub use round::{Round, round};
