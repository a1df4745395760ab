//! A quicksort for 32- and 64-bit integers, to which the engine maps every dtype that it can.

mod split;

pub use split::split_portably;

use crate::packed::Integer;

/// An integer type that is sorted.
pub trait Key: Integer + Ord {}

impl Key for i32 {}
impl Key for i64 {}
