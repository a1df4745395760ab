//! Summaries that leave out NaNs.

use strida_dtype::{Kind, ensure};

use super::Statistic;
use crate::{Array, ArrayLike, ArrayRef, Axes, CowArray, IntoAxes, Number, Result, asarray, c128};

/// Which elements are NaN, or `None` if the dtype has no such value.
pub(super) fn nan_mask(array: &ArrayRef) -> Result<Option<Array>> {
    match array.dtype().kind() {
        Kind::Float | Kind::Complex => crate::isnan(array).map(Some),
        Kind::Object => array.not_equal(array).map(Some),
        _ => Ok(None),
    }
}

/// `array` with `value` in place of its NaNs.
pub(super) fn replaced<'a>(
    array: &'a ArrayRef,
    nans: Option<&ArrayRef>,
    value: impl ArrayLike,
) -> Result<CowArray<'a>> {
    match nans {
        Some(nans) if nans.any(..)?.item()? => crate::r#where(nans, value, array).map(Into::into),
        _ => Ok(array.into()),
    }
}

macro_rules! nan_forms {
    ($($(#[$doc:meta])* $name:ident => $statistic:ident;)+) => {$(
        $(#[$doc])*
        ///
        /// [`Statistic`] has the options.
        pub fn $name(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
            Statistic::new(&asarray(&array)?, axes).skip_nan().$statistic()
        }
    )+};
}

nan_forms! {
    /// The sum of the elements that are not NaN.
    ///
    /// ```
    /// assert_eq!(strida::nansum([1.0, f64::NAN, 2.0], ..)?.item::<f64>()?, 3.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nansum => sum;
    /// The product of the elements that are not NaN.
    nanprod => prod;
    /// The mean of the elements that are not NaN, or NaN if there are none.
    nanmean => mean;
    /// The smallest element that is not NaN, or NaN if all are.
    nanmin => min;
    /// The largest element that is not NaN, or NaN if all are.
    nanmax => max;
    /// The variance of the elements that are not NaN, or NaN if there are none.
    nanvar => var;
    /// The standard deviation of the elements that are not NaN, or NaN if there are none.
    nanstd => std;
    /// The running sums along one axis, with zero for each NaN.
    nancumsum => cumsum;
    /// The running products along one axis, with one for each NaN.
    nancumprod => cumprod;
}

/// As [`argmax`](ArrayRef::argmax), passing over NaNs. It is an error if a lane has nothing else.
///
/// ```
/// assert_eq!(strida::nanargmax([f64::NAN, 2.0, 5.0], ..)?.item::<i64>()?, 2);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanargmax(array: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    position(&asarray(&array)?, &axis.into_axes(), ArrayRef::argmax, f64::NEG_INFINITY)
}

/// As [`nanargmax`], for the smallest element.
pub fn nanargmin(array: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    position(&asarray(&array)?, &axis.into_axes(), ArrayRef::argmin, f64::INFINITY)
}

/// What `search` finds in `array` with `loser` for each NaN.
fn position(
    array: &ArrayRef,
    axis: &Axes,
    search: fn(&ArrayRef, Axes) -> Result<Array>,
    loser: f64,
) -> Result<Array> {
    let nans = match nan_mask(array)? {
        Some(nans) if nans.any(..)?.item()? => nans,
        _ => return search(array, axis.clone()),
    };
    ensure!(!super::any(nans.all(axis.clone())?)?, Value, "All-NaN slice encountered");
    let loser = match array.dtype().kind() {
        Kind::Complex => Number::from(c128::new(loser, loser)),
        _ => loser.into(),
    };
    let found = search(&crate::r#where(&nans, loser, array)?, axis.clone())?;
    // A NaN is found only where all the others tie with it, and then the first of those is meant.
    crate::maximum(found, nans.argmin(axis.clone())?)
}
