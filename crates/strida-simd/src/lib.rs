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
//! The traits are for bounds. Only strida's own backends implement them, and any release may give
//! them more required items.
//!
//! # Inlining
//!
//! Vector instructions are only emitted inside a function that enables them, such as
//! [`Isa::vectorize`]. Everything between that function and the vectors must be
//! `#[inline(always)]`, closures included. Keep vectors out of the closures given to `std`
//! (`array::map`, `Iterator::fold`), which may be compiled without the instruction set.

#[doc(hidden)]
pub mod drive;
mod isa;
#[doc(hidden)]
pub mod kernels;
pub mod math;
#[doc(hidden)]
pub mod ops;
#[doc(hidden)]
pub mod sort;

mod generated {
    pub(crate) mod kernels;
}

#[doc(hidden)]
pub use isa::packed;
pub use isa::{Float, Int, Isa, Mask, Operand, Portable, Real, Vector, portable};
