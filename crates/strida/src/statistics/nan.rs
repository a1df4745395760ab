//! Summaries that leave out NaNs, and the replacement of values that are not finite.

use strida_dtype::{Kind, finfo};

use super::{Statistic, any};
use crate::{Array, ArrayLike, ArrayRef, Casting, IntoAxes, Order, Result, asarray, copyto_with};

/// Which elements are NaN, or `None` if the dtype has no such value.
pub(super) fn nan_mask(array: &ArrayRef) -> Result<Option<Array>> {
    match array.dtype().kind() {
        Kind::Float | Kind::Complex => crate::isnan(array).map(Some),
        Kind::Object => array.not_equal(array).map(Some),
        _ => Ok(None),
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
}

/// A copy with zero for NaN, and the largest finite numbers for the infinities. [`NanToNum`] has
/// the options.
pub fn nan_to_num(array: impl ArrayLike) -> Result<Array> {
    NanToNum::new().apply(array)
}

/// What to put in place of the values that are not finite. Each is broadcast to the array.
///
/// ```
/// let tamed = strida::NanToNum::new().nan(-1).posinf(99).apply([f64::NAN, f64::INFINITY, 2.0])?;
/// assert_eq!(tamed.to_vec::<f64>()?, [-1.0, 99.0, 2.0]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug, Default)]
#[must_use = "nothing is replaced until it is applied"]
pub struct NanToNum([Option<Result<Array>>; 3]);

impl NanToNum {
    /// The defaults of [`nan_to_num`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what replaces NaN.
    pub fn nan(self, value: impl ArrayLike) -> Self {
        self.with(0, &value)
    }

    /// Sets what replaces positive infinity.
    pub fn posinf(self, value: impl ArrayLike) -> Self {
        self.with(1, &value)
    }

    /// Sets what replaces negative infinity.
    pub fn neginf(self, value: impl ArrayLike) -> Self {
        self.with(2, &value)
    }

    fn with(mut self, which: usize, value: &dyn ArrayLike) -> Self {
        self.0[which] = Some(super::owned(value));
        self
    }

    /// A copy with the replacements. The parts of complex numbers are treated separately.
    pub fn apply(self, array: impl ArrayLike) -> Result<Array> {
        let mut array = array.donate().or_else(|array| asarray(&array)?.copy_in(Order::K))?;
        self.apply_in_place(&mut array)?;
        Ok(array)
    }

    /// Makes the replacements in `array` itself: NumPy's `copy=False`.
    pub fn apply_in_place(self, array: &mut ArrayRef) -> Result<()> {
        if !array.dtype().kind().is_inexact() {
            return Ok(());
        }
        let largest = finfo(array.dtype())?.max();
        let given = self.0.into_iter().zip([0.0, largest, -largest]);
        let values = given.map(|(given, default)| given.unwrap_or_else(|| super::owned(&default)));
        let values = values.collect::<Result<Vec<_>>>()?;
        if array.dtype().kind() == Kind::Complex {
            replace(&mut array.imag_mut()?, &values)?;
        }
        replace(&mut array.real_mut()?, &values)
    }
}

fn replace(part: &mut ArrayRef, values: &[Array]) -> Result<()> {
    let mut masks = vec![crate::isnan(&*part)?];
    if any(crate::isinf(&*part)?)? {
        masks.extend([part.equal(f64::INFINITY)?, part.equal(f64::NEG_INFINITY)?]);
    }
    let mut pairs = masks.iter().zip(values);
    pairs.try_for_each(|(mask, value)| copyto_with(part, value, Casting::SameKind, mask))
}
