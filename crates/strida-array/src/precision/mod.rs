//! Keeps the intermediate steps of a routine from overflowing, wrapping or losing digits.
//!
//! A routine first takes the plain formula, so that ordinary input gets NumPy's bits and speed.
//! Floats that overflow on the way are computed a second time, scaled down. Integers that float64
//! cannot hold are computed in two parts.
//!
//! ```
//! use strida::precision::{retry_on_overflow, scale_down};
//! use strida::prelude::*;
//!
//! fn midpoint(a: &ArrayRef, b: &ArrayRef) -> strida::Result<Array> {
//!     let plain = || strida::divide(strida::add(a, b)?, 2);
//!     let scaled = || strida::add(scale_down(a, 2.0)?, scale_down(b, 2.0)?);
//!     retry_on_overflow(a.dtype(), &plain, &scaled)
//! }
//!
//! let largest = array![f32::MAX];
//! assert_eq!(midpoint(&largest, &largest)?.to_vec::<f32>()?, [f32::MAX]);
//! # Ok::<(), strida::Error>(())
//! ```

mod floats;
mod integers;

pub use floats::{magnitude, retry_on_overflow, retry_out_of_range, scale_down, widen_half};
pub(crate) use integers::is_integer;
pub use integers::{apply_linear, exceeds_float64, integer_difference, large_integer_difference};
