//! Keeps the intermediate steps of a routine from overflowing, wrapping or losing digits.
//!
//! Ordinary input takes NumPy's formulas, and gets its bits. Floats that overflow on the way are
//! computed a second time, scaled down ([`floats`]). Integers that float64 cannot hold are computed
//! in two parts ([`integers`]).

mod floats;
mod integers;

pub(crate) use floats::{magnitude, retry_on_overflow, retry_out_of_range, shrunk, widened};
pub(crate) use integers::{difference, gaps, is_integer, is_wide, linearly, wide_difference};
