//! The array types of [strida](https://docs.rs/strida): [`Array`], [`View`] and [`ViewMut`], with
//! their operators and methods, the ufuncs, and the traits that functions take as arguments.
//!
//! This is the crate for a library of array routines to build on. Programs depend on `strida`, which
//! re-exports everything here under the same paths, and the examples spell names as they do.
//!
//! ```
//! use strida_array::{Array, ArrayLike, IntoAxes, Result, array, asarray, sqrt, square};
//!
//! /// The root mean square.
//! fn rms(x: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
//!     sqrt(square(asarray(&x)?)?.mean(axes)?)
//! }
//!
//! assert_eq!(rms(array![[1, 7], [2, 2]], -1)?, array![5.0, 2.0]);
//! # Ok::<(), strida_array::Error>(())
//! ```
//!
//! | To read | Use |
//! |---|---|
//! | `impl ArrayLike`, `impl ArrayList` | [`asarray`], or [`Arg`] to keep numbers weak |
//! | `impl IntoAxes` | [`Axes`] |
//! | `impl Integers`, such as a shape | The methods of [`Integers`] |
//! | `impl Into<Index>` | [`Index::as_entry`] |
//!
//! The built-in [backends](backend) are installed before the first call that needs one. Without
//! the default features, `std` and `install-all`, the crate needs only `alloc` and a critical section,
//! and has the kernels that [`backend::install_only!`] names.

#![no_std]

#[macro_use]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod args;
mod array;
pub mod backend;
mod blocks;
mod create;
pub mod dtype;
mod einsum;
mod elementwise;
pub mod expr;
#[cfg(doctest)]
mod forbidden;
mod generated;
pub mod generic;
mod index;
mod interop;
#[cfg(feature = "std")]
pub mod io;
pub mod iter;
mod operators;
mod order;
pub mod precision;
pub mod prelude;
mod print;
mod products;
pub mod raw;
mod reduce;
mod register;
mod shape;
mod strings;
mod typed;
pub mod ufunc;
mod zip;

pub use args::{Arg, ArrayLike, ArrayList, Axes, Integers, IntoAxes, IntoDType, keepdims};
pub use array::{ArcArray, Array, ArrayRef, CowArray, Info, View, ViewMut};
#[doc(hidden)]
pub use create::Nested;
pub use create::{
    Builder, Spaced, Unwritten, arange, arange_as, arange_time, asarray, full, full_like,
    geomspace, linspace, linspace_open, logspace, ones, ones_like, zeros, zeros_like,
};
pub use einsum::{Einsum, EinsumPath, Optimize, einsum, einsum_path};
pub use elementwise::{Bound, Round, array_equal, array_equal_nan, array_equiv, clip, round};
pub use expr::Expr;
pub use generated::functions::*;
pub use generated::ufuncs;
pub use index::{
    Choose, Compress, Ellipsis, Index, IndexElement, Indices, Mode, NewAxis, Take, argwhere,
    choose, compress, copyto, copyto_with, flatnonzero, ix_, nonzero, place, put, put_along_axis,
    put_with, putmask, ravel_multi_index, ravel_multi_index_with, select, select_where, take,
    take_along_axis, take_with, unravel_index, unravel_index_in, r#where,
};
#[cfg(feature = "std")]
pub use io::{load, save};
pub use order::{
    Side, SortOptions, Unique, UniqueOptions, argpartition, argpartition_with, argsort,
    argsort_with, isin, lexsort, partition, partition_with, searchsorted, searchsorted_with, sort,
    sort_complex, sort_with, unique, unique_with,
};
pub use print::{DateFormat, FloatMode, PrintOptions, Sign};
pub use products::{
    dot, inner, matmul, matvec, tensordot, tensordot_axes, trace, trace_axes, vdot, vecdot, vecmat,
};
pub use reduce::{
    Statistic, all, any, argmax, argmin, count_nonzero, cumprod, cumsum, max, mean, min, prod, std,
    sum, var,
};
pub use register::{register, register_family};
pub use shape::{
    ascontiguousarray, asfortranarray, broadcast_arrays, broadcast_shapes, may_share_memory,
    repeat, shares_memory, shares_memory_within, tile,
};
pub use strida_dtype::{
    Casting, Complex, DType, Element, Error, ErrorKind, LongDouble, Number, Result, Scalar, bf16,
    c64, c128, can_cast, f16, promote_types, record, result_type,
};
pub use strida_iter::threads::{num_threads, set_num_threads};
pub use strida_iter::{buffer_size, set_buffer_size};
pub use strida_layout::{AxisInt, AxisSet, Order, Shape, Slice};
pub use strida_memory::{Flags, pool};
#[cfg(feature = "threads")]
pub use typed::ParallelTypedIter;
pub use typed::{
    Real, TrueDivide, TypedArray, TypedIter, TypedOperand, TypedRef, TypedView, TypedViewMut,
};
pub use ufunc::Ufunc;
pub use zip::{ParallelZip, Zip, ZipElement, ZipItem, ZipOperand, ZipOperands, zip};
