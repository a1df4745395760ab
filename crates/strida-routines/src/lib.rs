//! NumPy's routines for [strida](https://docs.rs/strida)'s arrays: joining, padding, grids, series,
//! statistics, sets, polynomials, records and business days.
//!
//! They are written in safe Rust, on the documented API of the crates below, as an outside library
//! would be. Programs depend on `strida`, which re-exports them, and the examples spell names as
//! they do.
//!
//! ```
//! use strida_array::array;
//! use strida_routines::{concatenate, diff, median};
//!
//! let times = concatenate((array![0, 1, 4], [9, 16]), 0)?;
//! assert_eq!(median(diff(times, 0)?, ..)?.item::<f64>()?, 4.0);
//! # Ok::<(), strida_array::Error>(())
//! ```

#![forbid(unsafe_code)]

mod bits;
mod busday;
mod casts;
mod conformance;
mod convert;
mod elementwise;
pub mod emath;
mod join;
mod polynomial;
mod products;
pub mod rec;
mod series;
mod sets;
mod shape;
mod statistics;
mod windows;

pub use bits::{BitOrder, packbits, unpackbits};
pub use busday::{BusdayCalendar, Roll, Weekmask, busday_count, busday_offset, is_busday};
pub use casts::{check_same_values, exact_cast, min_scalar_type};
pub use conformance::{Conformance, check_dtype};
pub use elementwise::{
    NanToNum, Piece, angle, i0, iscomplex, isneginf, isposinf, isreal, nan_to_num, piecewise,
    real_if_close, sinc,
};
pub use join::{
    Blocks, Join, Meshgrid, Pad, PadMode, Sections, Widths, append, apply_along_axis, array_split,
    block, column_stack, concatenate, delete, diag, dsplit, dstack, eye, eye_offset, fill_diagonal,
    hsplit, hstack, indices, indices_sparse, insert, meshgrid, pad, split, stack, tri, tril,
    tril_indices, triu, triu_indices, unstack, vander, vsplit, vstack,
};
pub use polynomial::{
    PolydivResult, Polyint, poly, polyadd, polyder, polydiv, polyint, polymul, polysub, polyval,
};
pub use products::{cross, cross_axes, kron, outer};
pub use series::{
    ConvolveMode, Diff, Gradient, Trapezoid, Unwrap, convolve, correlate, diff, ediff1d,
    ediff1d_with, gradient, trapezoid, unwrap,
};
pub use sets::{intersect1d, intersect1d_indices, setdiff1d, setxor1d, union1d};
pub use shape::{nonzero_bounds, resize, roll, trim_zeros};
pub use statistics::{
    BinRule, Bins, Covariance, Histogram, Interp, JointHistogram, Quantile, QuantileMethod,
    Reductions, Tolerance, allclose, average, average_with_total, bincount, bincount_with,
    corrcoef, cov, digitize, digitize_right, histogram, histogram2d, interp, isclose, median,
    nanargmax, nanargmin, nancumprod, nancumsum, nanmax, nanmean, nanmedian, nanmin, nanpercentile,
    nanprod, nanquantile, nanstd, nansum, nanvar, percentile, ptp, quantile,
};
pub use windows::{bartlett, blackman, hamming, hanning, kaiser};
