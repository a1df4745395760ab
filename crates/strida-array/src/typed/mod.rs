//! Arrays whose element type and rank are known when compiling.
//!
//! Each type wraps its untyped counterpart and has no other state. What it adds is a promise: the dtype
//! is `T`'s own, there are `N` axes, every element is aligned for `T`, and an array that can be reached
//! mutably is writeable. Safety comments here call that "the promise". No method hands out the untyped
//! array mutably, so nothing can break it.

mod access;
mod convert;
mod create;
mod iter;
mod kernels;
mod operators;
#[cfg(feature = "threads")]
mod parallel;
mod rank;
mod types;
mod views;
mod walk;

pub use iter::TypedIter;
pub(crate) use kernels::apply_unary;
pub use operators::{Real, TrueDivide, TypedOperand};
#[cfg(feature = "threads")]
pub use parallel::ParallelTypedIter;
pub use types::{TypedArray, TypedRef, TypedView, TypedViewMut};
