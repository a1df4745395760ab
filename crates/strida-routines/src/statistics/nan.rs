//! Summaries that leave out NaNs.

use strida_array::generic::nan_mask;
use strida_array::{
    Array, ArrayLike, ArrayRef, Axes, IntoAxes, Result, Statistic, asarray, keepdims, maximum,
    take_along_axis, r#where,
};
use strida_dtype::ensure;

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
    ///
    /// ```
    /// assert_eq!(strida::nanprod([2.0, f64::NAN, 3.0], ..)?.item::<f64>()?, 6.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nanprod => prod;
    /// The mean of the elements that are not NaN, or NaN if there are none.
    ///
    /// ```
    /// assert_eq!(strida::nanmean([1.0, f64::NAN, 3.0], ..)?.item::<f64>()?, 2.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nanmean => mean;
    /// The smallest element that is not NaN, or NaN if all are.
    ///
    /// ```
    /// assert_eq!(strida::nanmin([1.0, f64::NAN, 3.0], ..)?.item::<f64>()?, 1.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nanmin => min;
    /// The largest element that is not NaN, or NaN if all are.
    ///
    /// ```
    /// assert_eq!(strida::nanmax([1.0, f64::NAN, 3.0], ..)?.item::<f64>()?, 3.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nanmax => max;
    /// The variance of the elements that are not NaN, or NaN if there are none.
    ///
    /// ```
    /// assert_eq!(strida::nanvar([1.0, f64::NAN, 5.0], ..)?.item::<f64>()?, 4.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nanvar => var;
    /// The standard deviation of the elements that are not NaN, or NaN if there are none.
    ///
    /// ```
    /// assert_eq!(strida::nanstd([1.0, f64::NAN, 5.0], ..)?.item::<f64>()?, 2.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nanstd => std;
    /// The running sums along one axis, with zero for each NaN.
    ///
    /// ```
    /// assert_eq!(strida::nancumsum([2.0, f64::NAN, 3.0], 0)?.to_vec::<f64>()?, [2.0, 2.0, 5.0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nancumsum => cumsum;
    /// The running products along one axis, with one for each NaN.
    ///
    /// ```
    /// assert_eq!(strida::nancumprod([2.0, f64::NAN, 3.0], 0)?.to_vec::<f64>()?, [2.0, 2.0, 6.0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    nancumprod => cumprod;
}

/// As [`argmax`](ArrayRef::argmax), passing over NaNs. It is an error if a lane has nothing else.
///
/// ```
/// assert_eq!(strida::nanargmax([f64::NAN, 2.0, 5.0], ..)?.item::<i64>()?, 2);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanargmax(array: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    position(&asarray(&array)?, &axis.into_axes(), ArrayRef::argmax)
}

/// As [`nanargmax`], for the smallest element.
///
/// ```
/// assert_eq!(strida::nanargmin([f64::NAN, 2.0, 5.0], ..)?.item::<i64>()?, 1);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanargmin(array: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    position(&asarray(&array)?, &axis.into_axes(), ArrayRef::argmin)
}

/// Applies `search` to `array` with each NaN replaced by the first number of its lane.
fn position(
    array: &ArrayRef,
    axis: &Axes,
    search: fn(&ArrayRef, Axes) -> Result<Array>,
) -> Result<Array> {
    let nans = match nan_mask(array)? {
        Some(nans) if nans.any(..)?.item()? => nans,
        _ => return search(array, axis.clone()),
    };
    ensure!(!super::any(nans.all(axis.clone())?)?, Value, "All-NaN slice encountered");
    let first = nans.argmin(keepdims(axis.clone()))?;
    let fill = match axis.single_reduced()? {
        Some(axis) => take_along_axis(array, &first, axis)?,
        None => array.flat_get(&first)?,
    };
    let found = search(&r#where(&nans, fill, array)?, axis.clone())?;
    // A replaced NaN wins only if it comes before the first number, and that is then the answer.
    let first = first.into_reshape(found.shape())?;
    maximum(found, first)
}
