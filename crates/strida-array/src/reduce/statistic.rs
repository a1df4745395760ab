//! Sums, means and other summaries, with NumPy's options.
//!
//! Each is one or two ufunc reductions. Skipping NaNs replaces them with the identity, and takes them
//! off the count.

mod spread;

use strida_dtype::{Kind, ensure};

use super::methods::{mean_dtypes, per_element};
use super::running::running;
use crate::generic::{is_unsupported, nan_mask};
use crate::precision::{retry_on_overflow, scale_down};
use crate::ufunc::Reduce;
use crate::ufuncs::{ADD, FMAX, FMIN, LOGICAL_AND, LOGICAL_OR, MAXIMUM, MINIMUM, MULTIPLY};
use crate::{
    Arg, Array, ArrayLike, ArrayRef, Axes, CowArray, DType, IntoAxes, IntoDType, Result, Scalar,
    Ufunc, asarray,
};

/// The number of elements that cast to true, as int64.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::count_nonzero(array![[0, 2], [3, 4]], 1)?, array![1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn count_nonzero(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    let (array, axes) = (asarray(&array)?, axes.into_axes());
    if axes.listed().is_none() && !axes.keepdims() {
        return Array::from_scalar(&Scalar::new(strida_index::count_true(array.operand())? as i64));
    }
    if array.dtype().holds::<bool>() {
        return array.sum(axes);
    }
    array.astype(DType::of::<bool>())?.sum(axes)
}

/// A sum, mean, variance or other summary, with options. One builder can compute several summaries.
///
/// ```
/// use strida::{Statistic, prelude::*};
///
/// let a = array![[1.0, 3.0, f64::NAN], [2.0, 4.0, 6.0]];
/// let sample = Statistic::new(&a, 1).skip_nan().ddof(1).var()?;
/// assert_eq!(sample.to_vec::<f64>()?, [2.0, 4.0]);
/// assert_eq!(Statistic::new(&a, ..).mask(&a.greater(3)?).mean()?.item::<f64>()?, 5.0);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a statistic is not computed until one is named"]
pub struct Statistic<'a> {
    array: &'a ArrayRef,
    axes: Axes,
    dtype: Option<DType>,
    mask: Option<&'a ArrayRef>,
    initial: Option<Arg<'static>>,
    center: Option<&'a ArrayRef>,
    ddof: f64,
    skip_nan: bool,
    /// The first error in an option. It is returned when a summary is computed.
    checked: Result<()>,
}

impl<'a> Statistic<'a> {
    /// Starts a summary along one axis, several, `..` for all, or [`keepdims`](crate::keepdims).
    pub fn new(array: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self {
            array,
            axes: axes.into_axes(),
            dtype: None,
            mask: None,
            initial: None,
            center: None,
            ddof: 0.0,
            skip_nan: false,
            checked: Ok(()),
        }
    }

    /// Accumulates in `dtype`, and gives the result in it.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.checked = self.checked.and(dtype.into_dtype().map(|dtype| self.dtype = Some(dtype)));
        self
    }

    /// Takes only the elements where `mask`, a bool array, is true: NumPy's `where`.
    pub fn mask(mut self, mask: &'a ArrayRef) -> Self {
        self.mask = Some(mask);
        self
    }

    /// Leaves out NaNs, as `nansum` and its kin do.
    pub fn skip_nan(mut self) -> Self {
        self.skip_nan = true;
        self
    }

    /// Starts a sum, product, minimum or maximum from `value`.
    pub fn initial(mut self, value: impl ArrayLike) -> Self {
        self.checked = self.checked.and(Arg::owned(&value).map(|value| self.initial = Some(value)));
        self
    }

    /// Divides a variance by the count less `ddof`. The default is 0; a sample's variance takes 1.
    pub fn ddof(mut self, ddof: impl Into<f64>) -> Self {
        self.ddof = ddof.into();
        self
    }

    /// Takes a variance about `center`, which must broadcast to the array: NumPy's `mean`.
    pub fn center(mut self, center: &'a ArrayRef) -> Self {
        self.center = Some(center);
        self
    }

    /// The sum.
    pub fn sum(&self) -> Result<Array> {
        self.fold(&ADD, 0)
    }

    /// The product.
    pub fn prod(&self) -> Result<Array> {
        self.fold(&MULTIPLY, 1)
    }

    /// The running sums along one axis. Elements that are left out count as zero.
    pub fn cumsum(&self) -> Result<Array> {
        self.running(&ADD, 0)
    }

    /// The running products along one axis. Elements that are left out count as one.
    pub fn cumprod(&self) -> Result<Array> {
        self.running(&MULTIPLY, 1)
    }

    /// The smallest element.
    pub fn min(&self) -> Result<Array> {
        self.extreme(&MINIMUM, &FMIN, f64::INFINITY)
    }

    /// The largest element.
    pub fn max(&self) -> Result<Array> {
        self.extreme(&MAXIMUM, &FMAX, f64::NEG_INFINITY)
    }

    /// Whether any element casts to true.
    pub fn any(&self) -> Result<Array> {
        self.logical(&LOGICAL_OR)
    }

    /// Whether all elements cast to true.
    pub fn all(&self) -> Result<Array> {
        self.logical(&LOGICAL_AND)
    }

    /// The arithmetic mean: float64 for integers, and NaN where there are no elements.
    pub fn mean(&self) -> Result<Array> {
        self.checked.clone()?;
        retry_on_overflow(self.working_dtype(), &|| self.plain_mean(), &|| self.scaled_mean())
    }

    /// How many elements go into each result, as int64. It is 0-d if there is no mask and no NaN to
    /// skip, since all results then have the same count.
    ///
    /// ```
    /// # use strida::{Statistic, prelude::*};
    /// let a = array![[1.0, f64::NAN], [2.0, 4.0]];
    /// assert_eq!(Statistic::new(&a, 0).skip_nan().count()?, array![2, 1]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn count(&self) -> Result<Array> {
        self.checked.clone()?;
        self.count_along(self.nans()?.as_deref(), &self.axes)
    }

    /// The array with `value` in place of the elements that are left out. It is copied only if need
    /// be. Use it for a summary that has no method here.
    ///
    /// ```
    /// # use strida::{Statistic, prelude::*};
    /// let a = array![3.0, f64::NAN, 4.0];
    /// let sides = Statistic::new(&a, 0).skip_nan().filled(0)?;
    /// assert_eq!(HYPOT.reduce(&sides).run()?.item::<f64>()?, 5.0);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn filled(&self, value: impl ArrayLike) -> Result<CowArray<'a>> {
        self.checked.clone()?;
        let values = replace_nans(self.array, self.nans()?.as_deref(), &value)?;
        match self.mask {
            Some(mask) => {
                Ok(crate::r#where(mask.broadcast_to(values.shape())?, &values, value)?.into())
            }
            None => Ok(values),
        }
    }

    /// The mean of values that are first made so small that their sum cannot overflow.
    pub(super) fn scaled_mean(&self) -> Result<Array> {
        let factor = 2.0 * self.array.size().next_power_of_two() as f64;
        let small = scale_down(self.array, factor)?;
        crate::multiply(
            Statistic { array: &small, dtype: None, ..self.clone() }.plain_mean()?,
            factor,
        )
    }

    fn plain_mean(&self) -> Result<Array> {
        let nans = self.nans_of_moment()?;
        let (wide, result) = match &self.dtype {
            Some(dtype) => (dtype.clone(), dtype.native()),
            None => mean_dtypes(self.array.dtype()),
        };
        let count = self.count_along(nans.as_deref(), &self.axes)?;
        let sum =
            self.total(&replace_nans(self.array, nans.as_deref(), 0)?, &self.axes, Some(wide))?;
        per_element(sum, &count, result)
    }

    fn fold(&self, ufunc: &Ufunc, identity: i32) -> Result<Array> {
        self.checked.clone()?;
        self.reduce_from_initial(
            ufunc,
            &replace_nans(self.array, self.nans()?.as_deref(), identity)?,
        )
    }

    fn running(&self, ufunc: &Ufunc, identity: i32) -> Result<Array> {
        self.checked.clone()?;
        ensure!(self.initial.is_none(), Value, "running totals take no initial value");
        running(ufunc, &self.filled(identity)?, self.axes.single()?, self.dtype.as_ref())
    }

    fn extreme(&self, plain: &Ufunc, skipping: &Ufunc, fill: f64) -> Result<Array> {
        self.checked.clone()?;
        if !self.skip_nan || self.array.dtype().kind() != Kind::Object {
            return self
                .reduce_from_initial(if self.skip_nan { skipping } else { plain }, self.array);
        }
        // `fmin` and `fmax` cannot recognise a NaN among objects, so the NaNs are replaced first.
        let nans = self.array.not_equal(self.array)?;
        let mut result =
            self.reduce_from_initial(plain, &replace_nans(self.array, Some(&nans), fill)?)?;
        if self.initial.is_none() {
            result.set([nans.all(self.axes.clone())?], f64::NAN)?;
        }
        Ok(result)
    }

    fn logical(&self, ufunc: &Ufunc) -> Result<Array> {
        self.checked.clone()?;
        self.reduce(ufunc, self.array, &self.axes, Some(DType::of::<bool>())).run()
    }

    fn reduce_from_initial(&self, ufunc: &Ufunc, values: &ArrayRef) -> Result<Array> {
        let reduce = self.reduce(ufunc, values, &self.axes, self.dtype.clone());
        self.initial.iter().fold(reduce, Reduce::initial).run()
    }

    fn total(&self, values: &ArrayRef, axes: &Axes, dtype: Option<DType>) -> Result<Array> {
        self.reduce(&ADD, values, axes, dtype).run()
    }

    fn reduce<'r>(
        &'r self,
        ufunc: &'r Ufunc,
        values: &'r ArrayRef,
        axes: &Axes,
        dtype: Option<DType>,
    ) -> Reduce<'r> {
        let reduce = dtype.into_iter().fold(ufunc.reduce(values).axes(axes.clone()), Reduce::dtype);
        self.mask.into_iter().fold(reduce, Reduce::mask)
    }

    fn working_dtype(&self) -> &DType {
        self.dtype.as_ref().unwrap_or(self.array.dtype())
    }

    /// Which elements to leave out as NaN, if any can be.
    fn nans(&self) -> Result<Option<Array>> {
        if self.skip_nan { nan_mask(self.array) } else { Ok(None) }
    }

    fn nans_of_moment(&self) -> Result<Option<Array>> {
        let nans = self.nans()?;
        if let (Some(_), Some(dtype)) = (&nans, &self.dtype) {
            let takes_fractions = dtype.kind().is_inexact() || dtype.kind() == Kind::Other;
            ensure!(takes_fractions, DType, "the dtype must be inexact, not {dtype}");
        }
        Ok(nans)
    }

    /// How many elements go into each result. It is 0-d if that is the same for all.
    fn count_along(&self, nans: Option<&ArrayRef>, axes: &Axes) -> Result<Array> {
        let shape = self.array.shape();
        let taken = match self.mask {
            Some(mask) => count_nonzero(mask.broadcast_to(shape)?, axes.clone())?,
            None => {
                let resolve = if nans.is_some() { Axes::resolve_reduced } else { Axes::resolve };
                let reduced = resolve(axes, shape.len())?;
                let count: usize = reduced.iter().map(|axis| shape[axis]).product();
                Array::from_scalar(&Scalar::new(count as i64))?
            }
        };
        match (nans, self.mask) {
            (None, _) => Ok(taken),
            (Some(nans), None) => crate::subtract(taken, count_nonzero(nans, axes.clone())?),
            (Some(nans), Some(_)) => crate::subtract(taken, self.total(nans, axes, None)?),
        }
    }
}

/// `array` with `value` in place of its NaNs.
fn replace_nans<'a>(
    array: &'a ArrayRef,
    nans: Option<&ArrayRef>,
    value: impl ArrayLike,
) -> Result<CowArray<'a>> {
    match nans {
        Some(nans) if nans.any(..)?.item()? => match crate::r#where(nans, &value, array) {
            // A dtype may be able to store a number although the two have no common dtype.
            Err(error) if is_unsupported(&error) => {
                let mut copy = array.copy()?;
                crate::copyto_with(&mut copy, value, crate::Casting::Unsafe, nans)
                    .map_err(|_| error)?;
                Ok(copy.into())
            }
            replaced => replaced.map(Into::into),
        },
        _ => Ok(array.into()),
    }
}
