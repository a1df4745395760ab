//! Summaries of arrays, and comparisons of whole arrays.

mod average;
mod between;
mod bincount;
mod bins;
mod close;
mod covariance;
mod digitize;
mod histogram;
mod interp;
mod joint;
mod method;
mod moments;
mod nan;
mod quantile;
mod rows;

pub use average::{average, average_with_total};
pub use bincount::{bincount, bincount_with};
pub use bins::{BinRule, Bins};
pub use close::{Tolerance, allclose, array_equal, array_equal_nan, array_equiv, isclose};
pub use covariance::{Covariance, corrcoef, cov};
pub use digitize::{digitize, digitize_right};
pub use histogram::{Histogram, histogram};
pub use interp::{Interp, interp};
pub use joint::{JointHistogram, histogram2d};
pub use method::QuantileMethod;
pub use moments::{Statistic, count_nonzero, ptp};
pub use nan::{
    nanargmax, nanargmin, nancumprod, nancumsum, nanmax, nanmean, nanmin, nanprod, nanstd, nansum,
    nanvar,
};
pub use quantile::{Quantile, median, nanmedian, nanpercentile, nanquantile, percentile, quantile};

use strida_dtype::Kind;

use crate::{Array, ArrayRef, Casting, CowArray, DType, Element, Order, Result};

/// `array` in a form that lends a `&[T]`.
fn dense<T: Element>(array: &ArrayRef, casting: Casting) -> Result<CowArray<'_>> {
    let flags = array.flags();
    if *array.dtype() == DType::of::<T>() && flags.c_contiguous() && flags.aligned() {
        return Ok(array.view().into());
    }
    array.astype_with(DType::of::<T>(), Order::C, casting).map(CowArray::Owned)
}

/// Real numbers, in a form that lends a `&[f64]`.
fn floats(array: &ArrayRef) -> Result<CowArray<'_>> {
    let is_object = array.dtype().kind() == Kind::Object;
    dense::<f64>(array, if is_object { Casting::Unsafe } else { Casting::Safe })
}

/// Whether the dtype counts whole units, so that its means are taken in float64.
fn is_exact(dtype: &DType) -> bool {
    matches!(dtype.kind(), Kind::Bool | Kind::Int | Kind::UInt)
}

/// Whether any element of a bool array is true.
fn any(truths: Array) -> Result<bool> {
    truths.any(..)?.item()
}
