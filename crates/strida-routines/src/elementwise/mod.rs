//! Elementwise functions that are not ufuncs.

mod complex;
mod finite;
mod piecewise;
mod special;

pub use complex::{angle, iscomplex, isreal, real_if_close};
pub use finite::{NanToNum, isneginf, isposinf, nan_to_num};
pub use piecewise::{Piece, piecewise};
pub(crate) use special::bessel_i0;
pub use special::{i0, sinc};
