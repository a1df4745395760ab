//! Summaries of arrays, and comparisons of whole arrays.

mod average;
mod bincount;
mod bins;
mod close;
mod diff;
mod histogram;
mod interp;
mod method;
mod moments;
mod nan;
mod quantile;

pub use average::{average, average_with_total};
pub use bincount::{bincount, bincount_with};
pub use bins::{BinRule, Bins};
pub use close::{Tolerance, allclose, array_equal, array_equal_nan, isclose};
pub use diff::{Diff, diff};
pub use histogram::{Histogram, digitize, digitize_right, histogram};
pub use interp::{Interp, interp};
pub use method::QuantileMethod;
pub use moments::{Statistic, count_nonzero, ptp};
pub use nan::{NanToNum, nan_to_num, nanmax, nanmean, nanmin, nanprod, nanstd, nansum, nanvar};
pub use quantile::{Quantile, median, percentile, quantile};

use strida_dtype::Kind;

use crate::{
    Array, ArrayLike, ArrayRef, Casting, CowArray, DType, Element, Order, Result, asarray,
};

/// `array` as `dtype`, with no copy if it is that already.
fn into_dtype(array: Array, dtype: &DType) -> Result<Array> {
    if array.dtype() == dtype { Ok(array) } else { array.astype(dtype) }
}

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

/// An option's value, kept until its builder is run.
fn owned(value: &dyn ArrayLike) -> Result<Array> {
    asarray(value)?.into_owned()
}
