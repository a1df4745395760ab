//! The elementwise functions that are not ufuncs.

mod clip;
mod complex;
mod finite;
mod round;
mod special;

pub(crate) use clip::is_beyond;
pub use clip::{Bound, clip};
pub use complex::{angle, iscomplex, isreal, real_if_close};
pub use finite::{NanToNum, isneginf, isposinf, nan_to_num};
pub use round::{Round, round};
pub(crate) use special::bessel_i0;
pub use special::{i0, sinc};
