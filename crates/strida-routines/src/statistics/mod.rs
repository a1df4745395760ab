//! Summaries of arrays, and comparisons of whole arrays.

mod average;
mod bincount;
mod bins;
mod close;
mod covariance;
mod digitize;
mod histogram;
mod interp;
mod joint;
mod lerp;
mod method;
mod methods;
mod nan;
mod ptp;
mod quantile;
mod samples;

pub use average::{average, average_with_total};
pub use bincount::{bincount, bincount_with};
pub use bins::{BinRule, Bins};
pub use close::{Tolerance, allclose, isclose};
pub use covariance::{Covariance, corrcoef, cov};
pub use digitize::{digitize, digitize_right};
pub use histogram::{Histogram, histogram};
pub use interp::{Interp, interp};
pub use joint::{JointHistogram, histogram2d};
pub use method::QuantileMethod;
pub use methods::Reductions;
pub use nan::{
    nanargmax, nanargmin, nancumprod, nancumsum, nanmax, nanmean, nanmin, nanprod, nanstd, nansum,
    nanvar,
};
pub use ptp::ptp;
pub use quantile::{Quantile, median, nanmedian, nanpercentile, nanquantile, percentile, quantile};

use strida_array::generic::nan_mask;
use strida_array::{Array, ArrayRef, Casting, CowArray, DType, Result};
use strida_dtype::Kind;

use crate::convert::dense;

/// Real numbers as contiguous float64, so that `as_slice` works.
fn floats(array: &ArrayRef) -> Result<CowArray<'_>> {
    let is_object = array.dtype().kind() == Kind::Object;
    dense(array, &DType::of::<f64>(), if is_object { Casting::Unsafe } else { Casting::Safe })
}

/// Whether the dtype is bool or an integer, whose means are taken in float64.
fn is_exact(dtype: &DType) -> bool {
    matches!(dtype.kind(), Kind::Bool | Kind::Int | Kind::UInt)
}

/// Which elements are NaN, NaT or otherwise missing, or `None` if there cannot be any.
fn missing(array: &ArrayRef) -> Result<Option<Array>> {
    match array.dtype().time_unit() {
        Some(_) => array.not_equal(array).map(Some),
        None => nan_mask(array),
    }
}

/// Whether any element of a bool array is true.
fn any(truths: Array) -> Result<bool> {
    truths.any(..)?.item()
}
