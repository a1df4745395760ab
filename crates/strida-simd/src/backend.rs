//! What a backend implements and calls to run this crate's kernels on its instruction set.
//!
//! A backend is a thin layer with no algorithm of its own. `strida-backend-neon` is the smallest
//! complete one. It has four parts:
//!
//! | Part | Traits | Serves |
//! |---|---|---|
//! | A token that proves that the processor has the instructions | [`Isa`](crate::Isa), [`Shuffles`] | conversions; selection by a mask |
//! | Vectors of floats and of integers, and their masks | [`Vector`](crate::Vector), [`Float`](crate::Float), [`Int`](crate::Int), [`Mask`](crate::Mask) | float arithmetic and [`math`](crate::math) |
//! | A register with no lane type | [`Packed`] | integer loops, casts, reductions, sorts and transposes |
//! | An `install` function | | calls [`register_all`], [`register_chosen`] or [`register_wide`] once, if the token can be had |
//!
//! Most methods are one intrinsic each, and this crate's macros write them:
//!
//! ```
//! use strida_simd::{Portable, binary_operators, register_type, unary_operator};
//!
//! register_type! {
//!     /// A toy mask of eight lanes.
//!     Bits(u8) on Portable
//! }
//! binary_operators!(Bits, |a, b| {
//!     BitAnd::bitand => Bits::new(a.isa, a.raw & b.raw),
//!     BitOr::bitor => Bits::new(a.isa, a.raw | b.raw),
//! });
//! unary_operator!(Bits, Not::not, |a| Bits::new(a.isa, !a.raw));
//!
//! let low = Bits::new(Portable, 0x0f);
//! assert_eq!(((low | !low).raw, (low & !low).raw), (0xff, 0));
//! ```
//!
//! Vector kernels hand strided rows and short tails to a portable backend, which must give the same
//! bits. [`Signature`], [`power`] and [`register_portable_sorts`] are what the two kinds share.

pub use crate::drive::Signature;
pub use crate::isa::Table;
pub use crate::isa::fused::software_mul_add;
pub use crate::isa::orders::{COMPRESS_ORDER_BYTES, compress_order, partition_order};
pub use crate::kernels::compress::Shuffles;
pub use crate::kernels::wide::register_wide;
pub use crate::kernels::{register_all, register_chosen};
pub use crate::math::complex::scalar_exp;
pub use crate::ops::power::power;
pub use crate::packed::{Integer, Kernel, Packed, read_bits};
pub use crate::sort::register_portable_sorts;
