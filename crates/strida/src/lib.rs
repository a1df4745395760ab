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
//!   Ufuncs and reductions are methods too, and views are only methods: `a.sqrt()`, `a.flip(1)`.
//! - [`TypedArray`] and its views know their element type and rank, and have `a[[i, j]]`. [`zip`] runs a
//!   closure over several arrays.
//! - NumPy's keyword arguments go in a builder, such as [`Statistic`] or [`Pad`], or in the `_with`
//!   form of a function.
//! - The objects in [`ufuncs`], such as [`ADD`](ufuncs::ADD), have the call options and methods.
//! - [`lazy`](ArrayRef::lazy) starts an [`Expr`], which runs many operations in one pass.
//! - Bad input gives an [`Error`]. Only operators, [`array!`], `Clone` and [typed arrays](TypedRef) panic.
//!
//! This crate only re-exports: the arrays and ufuncs of `strida-array`, and the routines of
//! `strida-routines`.

#[cfg(doctest)]
mod manual;
pub mod prelude;

#[cfg(feature = "fft")]
#[doc(inline)]
pub use strida_fft as fft;
#[cfg(feature = "linalg")]
#[doc(inline)]
pub use strida_linalg as linalg;
#[cfg(feature = "linalg")]
pub use strida_linalg::{Polyfit, PolyfitResult, polyfit, roots};

pub use strida_array::{
    backend, dtype, expr, generic, io, iter, pool, precision, raw, ufunc, ufuncs,
};

#[cfg(feature = "random")]
#[doc(inline)]
pub use strida_random as random;
#[cfg(feature = "strings")]
#[doc(inline)]
pub use strida_strings as strings;

// Types, traits and macros.
pub use strida_array::{
    ArcArray, Arg, Array, ArrayLike, ArrayList, ArrayRef, Axes, AxisInt, AxisSet, Bound, Builder,
    Casting, Choose, Complex, Compress, CowArray, DType, DateFormat, Einsum, EinsumPath, Element,
    Ellipsis, Error, ErrorKind, Expr, Flags, FloatMode, Index, IndexElement, Indices, Info,
    Integers, IntoAxes, IntoDType, LongDouble, Mode, NewAxis, Number, Optimize, Order, ParallelZip,
    PrintOptions, Real, Result, Round, Scalar, Shape, Side, Sign, Slice, SortOptions, Spaced,
    Statistic, Take, TrueDivide, TypedArray, TypedIter, TypedOperand, TypedRef, TypedView,
    TypedViewMut, Ufunc, Unique, UniqueOptions, Unwritten, View, ViewMut, Zip, ZipElement, ZipItem,
    ZipOperand, ZipOperands, array, bf16, c64, c128, f16, record, s,
};

#[cfg(feature = "threads")]
pub use strida_array::ParallelTypedIter;

// Functions.
pub use strida_array::{
    all, any, arange, arange_as, arange_time, argmax, argmin, argpartition, argpartition_with,
    argsort, argsort_with, argwhere, array_equal, array_equal_nan, array_equiv, asarray,
    ascontiguousarray, asfortranarray, broadcast_arrays, broadcast_shapes, buffer_size, can_cast,
    choose, clip, compress, copyto, copyto_with, count_nonzero, cumprod, cumsum, dot, einsum,
    einsum_path, flatnonzero, full, full_like, geomspace, inner, isin, ix_, keepdims, lexsort,
    linspace, linspace_open, load, logspace, matmul, matvec, max, may_share_memory, mean, min,
    nonzero, num_threads, ones, ones_like, partition, partition_with, place, prod, promote_types,
    put, put_along_axis, put_with, putmask, ravel_multi_index, ravel_multi_index_with, register,
    register_family, repeat, result_type, round, save, searchsorted, searchsorted_with, select,
    select_where, set_buffer_size, set_num_threads, shares_memory, shares_memory_within, sort,
    sort_complex, sort_with, std, sum, take, take_along_axis, take_with, tensordot, tensordot_axes,
    tile, trace, trace_axes, unique, unique_with, unravel_index, unravel_index_in, var, vdot,
    vecdot, vecmat, r#where, zeros, zeros_like, zip,
};
include!("generated/functions.rs");

// Routines.
pub use strida_routines::{
    BinRule, Bins, BitOrder, Blocks, Conformance, ConvolveMode, Covariance, Diff, Gradient,
    Histogram, Interp, Join, JointHistogram, Meshgrid, NanToNum, Pad, PadMode, Piece,
    PolydivResult, Polyint, Quantile, QuantileMethod, Reductions, Sections, Tolerance, Trapezoid,
    Unwrap, Widths, allclose, angle, append, apply_along_axis, array_split, average,
    average_with_total, bartlett, bincount, bincount_with, blackman, block, check_dtype,
    check_same_values, column_stack, concatenate, convolve, corrcoef, correlate, cov, cross,
    cross_axes, delete, diag, diff, digitize, digitize_right, dsplit, dstack, ediff1d,
    ediff1d_with, emath, exact_cast, eye, eye_offset, fill_diagonal, gradient, hamming, hanning,
    histogram, histogram2d, hsplit, hstack, i0, indices, indices_sparse, insert, interp,
    intersect1d, intersect1d_indices, isclose, iscomplex, isneginf, isposinf, isreal, kaiser, kron,
    median, meshgrid, min_scalar_type, nan_to_num, nanargmax, nanargmin, nancumprod, nancumsum,
    nanmax, nanmean, nanmedian, nanmin, nanpercentile, nanprod, nanquantile, nanstd, nansum,
    nanvar, nonzero_bounds, outer, packbits, pad, percentile, piecewise, poly, polyadd, polyder,
    polydiv, polyint, polymul, polysub, polyval, ptp, quantile, real_if_close, resize, roll,
    setdiff1d, setxor1d, sinc, split, stack, trapezoid, tri, tril, tril_indices, trim_zeros, triu,
    triu_indices, union1d, unpackbits, unstack, unwrap, vander, vsplit, vstack,
};

// Records and business days.
pub use strida_routines::{
    BusdayCalendar, Roll, Weekmask, busday_count, busday_offset, is_busday, rec,
};
