//! Summaries that leave out NaNs.

use strida_array::{
    Array, ArrayLike, ArrayRef, Axes, IntoAxes, Number, Result, Statistic, asarray, c128, isnan,
    maximum, r#where,
};
use strida_dtype::{Kind, ensure};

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
    position(&asarray(&array)?, &axis.into_axes(), ArrayRef::argmax, f64::NEG_INFINITY)
}

/// As [`nanargmax`], for the smallest element.
///
/// ```
/// assert_eq!(strida::nanargmin([f64::NAN, 2.0, 5.0], ..)?.item::<i64>()?, 1);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanargmin(array: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    position(&asarray(&array)?, &axis.into_axes(), ArrayRef::argmin, f64::INFINITY)
}

/// Applies `search` to `array` with its NaNs replaced by `fill`.
fn position(
    array: &ArrayRef,
    axis: &Axes,
    search: fn(&ArrayRef, Axes) -> Result<Array>,
    fill: f64,
) -> Result<Array> {
    let nans = match array.dtype().kind() {
        Kind::Float | Kind::Complex => isnan(array)?,
        Kind::Object => array.not_equal(array)?,
        _ => return search(array, axis.clone()),
    };
    if !nans.any(..)?.item::<bool>()? {
        return search(array, axis.clone());
    }
    ensure!(!super::any(nans.all(axis.clone())?)?, Value, "All-NaN slice encountered");
    let fill = match array.dtype().kind() {
        Kind::Complex => Number::from(c128::new(fill, fill)),
        _ => fill.into(),
    };
    let found = search(&r#where(&nans, fill, array)?, axis.clone())?;
    // A replaced NaN wins only if all the numbers tie with it. The first number is then the answer.
    maximum(found, nans.argmin(axis.clone())?)
}
