//! Vector algorithms for strida, each written once for every instruction set.
//!
//! An algorithm is a function that is generic over an [`Isa`] token or over one of its vector
//! types. The backend crates implement those traits for real vectors; [`Portable`] implements
//! them with one lane, and gives the same bits.
//!
//! ```
//! use strida_simd::{Float, Isa, Portable, Vector};
//!
//! /// Serves float32 and float64, on every instruction set.
//! #[inline(always)]
//! fn softsign<V: Float>(x: V) -> V {
//!     x / (x.abs() + 1.0)
//! }
//!
//! let x = <Portable as Isa>::F32::splat(Portable, -3.0);
//! assert_eq!(softsign(x).to_array(), [-0.75]);
//! ```
//!
//! # Stability
//!
//! Code that uses the traits as bounds keeps compiling. A [backend] that implements them should pin
//! this crate's version, since a new kernel may need a new operation.
//!
//! # Inlining
//!
//! Vector instructions are only emitted inside a function that enables them, such as
//! [`Isa::vectorize`]. Everything between that function and the vectors must be
//! `#[inline(always)]`, closures included. Keep vectors out of the closures given to `std`
//! (`array::map`, `Iterator::fold`), which may be compiled without the instruction set.

#![no_std]

extern crate alloc;

pub mod backend;
mod drive;
mod isa;
mod kernels;
pub mod math;
mod ops;
mod sort;

mod generated {
    pub(crate) mod kernels;
}

use isa::packed;
pub use isa::{Float, Int, Isa, Mask, Operand, Portable, Real, Vector, portable};
