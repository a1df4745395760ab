//! NumPy's engine, in Rust: strided N-dimensional arrays whose dtype is a run-time value.
//!
//! ```
//! use strida::prelude::*;
//!
//! let a = array![[1, 2, 3], [4, 5, 6]];          // int32
//! let b = &a * 0.5 + array![10.0, 20.0, 30.0];   // promoted and broadcast
//! let column = b.slice(s![..;-1, 0])?;           // a view
//! assert_eq!(column.to_vec::<f64>()?, [12.0, 10.5]);
//! assert_eq!(a.sum(..)?.item::<i64>()?, 21);
//! # Ok::<(), strida::Error>(())
//! ```
//!
//! - [`Array`] owns its elements; [`View`] and [`ViewMut`] borrow them. All dereference to
//!   [`ArrayRef`], which has the methods, and which is what your own functions should take.
//! - Functions have NumPy's names and give NumPy's answers. They take anything [`ArrayLike`].
//!   Reductions and views are methods: `a.sum(0)`, `a.flip(1)`.
//! - NumPy's keyword arguments go in a builder, such as [`Statistic`] or [`Pad`], or in the `_with`
//!   form of a function.
//! - The objects in [`ufuncs`], such as [`ADD`](ufuncs::ADD), have the call options and methods.
//! - [`lazy`](ArrayRef::lazy) starts an [`Expr`], which runs many operations in one pass.
//! - Bad input gives an [`Error`]. Only operators, [`array!`] and `Clone` panic.

mod args;
mod array;
pub mod backend;
mod bits;
mod blocks;
mod create;
pub mod dtype;
mod einsum;
mod elementwise;
pub mod expr;
#[cfg(doctest)]
mod forbidden;
mod generated;
mod index;
mod interop;
pub mod io;
pub mod iter;
mod join;
#[cfg(doctest)]
mod manual;
mod operators;
mod order;
mod precision;
pub mod prelude;
mod print;
mod products;
pub mod raw;
mod reductions;
mod register;
mod running;
mod series;
mod shape;
mod statistics;
mod strings;
pub mod ufunc;

pub use args::{Arg, ArrayLike, ArrayList, Axes, Integers, IntoAxes, IntoDType, keepdims};
pub use array::{Array, ArrayRef, CowArray, Info, View, ViewMut};
pub use bits::{BitOrder, packbits, unpackbits};
pub use create::*;
pub use einsum::{Einsum, einsum};
pub use elementwise::*;
pub use expr::Expr;
pub use generated::functions::*;
pub use generated::ufuncs;
pub use index::*;
pub use io::{load, save};
pub use join::*;
pub use order::*;
pub use print::{DateFormat, FloatMode, PrintOptions, Sign};
pub use products::{
    cross, cross_axes, dot, inner, kron, matmul, matvec, outer, tensordot, tensordot_axes, trace,
    trace_axes, vdot, vecdot, vecmat,
};
pub use register::{register, register_family};
pub use series::*;
pub use shape::*;
pub use statistics::*;
pub use strida_dtype::{
    Casting, Complex, DType, Element, Error, ErrorKind, LongDouble, Number, Result, Scalar, bf16,
    c64, c128, can_cast, f16, promote_types, record, result_type,
};
pub use strida_iter::threads::{num_threads, set_num_threads};
pub use strida_iter::{buffer_size, set_buffer_size};
pub use strida_layout::{AxisInt, Order, Slice};
pub use strida_memory::{Flags, pool};
pub use ufunc::Ufunc;
