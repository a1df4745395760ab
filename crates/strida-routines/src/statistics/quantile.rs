//! Medians and quantiles.
//!
//! The reduced axes are copied into the rows of a matrix, and each row is partitioned about the few
//! positions that are needed. NaN sorts last, so the last position tells whether a row has one.

use strida_array::precision::{apply_linear, exceeds_float64, magnitude, retry_on_overflow};
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, Axes, Casting, DType, Ellipsis, IntoAxes, Number, Order,
    Result, argsort, asarray, can_cast, divide, full, keepdims, multiply, s, subtract, take,
    take_along_axis, unique, zeros,
};
use strida_dtype::{Kind, ensure, err};
use strida_memory::{try_collect, try_vec};

use super::average::aligned;
use super::lerp::lerp;
use super::samples::Samples;
use super::{QuantileMethod, any};

/// The middle value, or the mean of the middle two. It is NaN if there is a NaN, or no element.
///
/// ```
/// assert_eq!(strida::median([9, 1, 4, 2], ..)?.item::<f64>()?, 3.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn median(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).median()
}

fn middle(array: &ArrayRef, axes: &Axes) -> Result<Array> {
    let mut rows = Samples::new(array, axes)?;
    let (low, high) = (rows.len().saturating_sub(1) / 2, rows.len() / 2);
    rows.partition(&[&[low, high]])?;
    let middles = rows.values.slice_axis(1, low..=high)?;
    let mean = |middles: &ArrayRef| middles.mean(1);
    let medians =
        if exceeds_float64(&middles)? { apply_linear(&middles, &mean)? } else { mean(&middles)? };
    rows.finish(medians, &[])
}

/// The value below which the fraction `q` of the elements lies. The axes of `q` come first in the
/// result. [`Quantile`] has the options.
///
/// ```
/// let quartiles = strida::quantile([0, 10, 20], [0.25, 0.75], ..)?;
/// assert_eq!(quartiles.to_vec::<f64>()?, [5.0, 15.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn quantile(array: impl ArrayLike, q: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).quantile(q)
}

/// As [`quantile`], with `q` from 0 to 100.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::percentile([0, 10, 20], [25, 50], ..)?, array![5, 10]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn percentile(array: impl ArrayLike, q: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).percentile(q)
}

/// The [`median`] of the elements that are not NaN, or NaN if there are none.
///
/// ```
/// assert_eq!(strida::nanmedian([9.0, f64::NAN, 1.0], ..)?.item::<f64>()?, 5.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanmedian(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).skip_nan().median()
}

/// The [`quantile`] of the elements that are not NaN, or NaN if there are none.
///
/// ```
/// assert_eq!(strida::nanquantile([0.0, f64::NAN, 8.0], 0.25, ..)?.item::<f64>()?, 2.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanquantile(array: impl ArrayLike, q: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).skip_nan().quantile(q)
}

/// The [`percentile`] of the elements that are not NaN, or NaN if there are none.
///
/// ```
/// assert_eq!(strida::nanpercentile([0.0, f64::NAN, 8.0], 25, ..)?.item::<f64>()?, 2.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nanpercentile(
    array: impl ArrayLike,
    q: impl ArrayLike,
    axes: impl IntoAxes,
) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).skip_nan().percentile(q)
}

/// A [`quantile`], [`percentile`] or [`median`] with options.
///
/// ```
/// use strida::{Quantile, QuantileMethod, prelude::*};
///
/// let a = array![0, 10, 20];
/// assert_eq!(Quantile::new(&a, ..).method(QuantileMethod::Lower).percentile(75)?.item::<i32>()?, 10);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a quantile is not computed until one is named"]
pub struct Quantile<'a> {
    array: &'a ArrayRef,
    axes: Axes,
    method: QuantileMethod,
    weights: Option<&'a ArrayRef>,
    skip_nan: bool,
}

impl<'a> Quantile<'a> {
    /// Starts on the quantiles along `axes`.
    pub fn new(array: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self {
            array,
            axes: axes.into_axes(),
            method: QuantileMethod::Linear,
            weights: None,
            skip_nan: false,
        }
    }

    /// Sets how to estimate a quantile between two values.
    pub fn method(self, method: QuantileMethod) -> Self {
        Self { method, ..self }
    }

    /// Weights the elements, as in [`average`](crate::average). Only
    /// [`InvertedCdf`](QuantileMethod::InvertedCdf) allows that.
    pub fn weights(self, weights: &'a ArrayRef) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Leaves out NaNs and NaTs, and their weights.
    pub fn skip_nan(self) -> Self {
        Self { skip_nan: true, ..self }
    }

    /// The median. With another method or with weights, that is the quantile at one half.
    pub fn median(&self) -> Result<Array> {
        if self.method != QuantileMethod::Linear || self.weights.is_some() {
            return self.quantile(0.5);
        }
        self.without_missing(&|of| middle(of.array, &of.axes))
    }

    /// The quantiles at `q`, from 0 to 1.
    pub fn quantile(&self, q: impl ArrayLike) -> Result<Array> {
        let q = q.to_arg()?;
        self.without_missing(&|of| of.at(&q))
    }

    /// The quantiles at `q`, from 0 to 100.
    pub fn percentile(&self, q: impl ArrayLike) -> Result<Array> {
        check_range(&asarray(&q)?, "Percentiles", 100.0)?;
        match q.to_arg()?.number().and_then(Number::to_f64) {
            Some(q) => self.quantile(q / 100.0),
            None => self.quantile(divide(q, 100)?),
        }
    }

    /// Applies `statistic` to each row without its NaNs. Rows with the same number of remaining
    /// elements are computed together, as one matrix.
    fn without_missing(&self, statistic: &dyn Fn(&Quantile<'_>) -> Result<Array>) -> Result<Array> {
        let missing = if self.skip_nan { super::missing(self.array)? } else { None };
        let missing = match missing {
            Some(missing) if missing.is_empty() || missing.any(..)?.item()? => missing,
            _ => return statistic(self),
        };
        let Samples { values, shape } = Samples::new(self.array, &self.axes)?;
        let weights = self.weights.map(|weights| self.weight_rows(weights)).transpose()?;
        let of = |values: &ArrayRef, weights: Option<&ArrayRef>| {
            statistic(&Quantile { method: self.method, weights, ..Quantile::new(values, 1) })
        };
        let model = of(&Array::builder([1, 1]).dtype(values.dtype()).zeros()?, None)?;
        let leading = &model.shape()[..model.ndim() - 1];
        let mut results = zeros([leading, &values.shape()[..1]].concat(), model.dtype())?;
        let present = Samples::new(&missing, &self.axes)?.values.logical_not()?;
        let counts = present.sum(1)?;
        for count in unique(&counts)?.iter::<i64>()? {
            let chosen = counts.equal(count)?;
            let kept = present.get(s![&chosen])?;
            let left =
                |rows: &ArrayRef| rows.get(s![&chosen])?.get(s![&kept])?.into_reshape([-1, count]);
            let found = match count {
                // A dtype with no cast from floats can only hand back its own missing value.
                0 if !values.is_empty()
                    && !can_cast(&DType::of::<f64>(), model.dtype(), Casting::Unsafe) =>
                {
                    values.get(s![&chosen, 0])?
                }
                0 => full((), f64::NAN)?,
                _ => of(&left(&values)?, weights.as_deref().map(left).transpose()?.as_deref())?,
            };
            results.set(s![Ellipsis, &chosen], found)?;
        }
        results.into_reshape([leading, &shape].concat())
    }

    /// The weights, laid out as the rows of the array are.
    fn weight_rows(&self, weights: &ArrayRef) -> Result<Array> {
        let weights = aligned(weights, self.array, &self.axes)?.broadcast_to(self.array.shape())?;
        Ok(Samples::new(&weights, &self.axes)?.values)
    }

    fn at(&self, q: &Arg<'_>) -> Result<Array> {
        let (dtype, given) = (self.array.dtype(), q.to_array()?);
        ensure!(dtype.kind() != Kind::Complex, DType, "quantiles need real numbers, not {dtype}");
        ensure!(given.ndim() <= 2, Shape, "q must have at most two axes, not {}", given.ndim());
        let fractions = super::floats(&given)?;
        let fractions = fractions.as_slice::<f64>()?;
        check_range(&given, "Quantiles", 1.0)?;
        let mut rows = Samples::new(self.array, &self.axes)?;
        let weights = self.weights.map(|weights| self.weight_rows(weights)).transpose()?;
        ensure!(rows.len() > 0, Index, "there are no elements to take a quantile of");
        let is_single = given.dtype().native().holds::<f32>();
        let round: fn(f64) -> f64 = if is_single { |x| f64::from(x as f32) } else { |x| x };
        let values = match &weights {
            Some(weights) => self.weighted(&mut rows, weights, fractions, round)?,
            None => {
                let (n, method) = (rows.len() as f64, self.method);
                let place = |&q: &f64| Ok(method.position(n, q, round).clamp(0.0, n - 1.0));
                self.estimate(&mut rows, &try_collect(fractions.iter().map(place))?, q)?
            }
        };
        rows.finish(values, given.shape())
    }

    /// The values at `places`, with one row for each of those.
    fn estimate(&self, rows: &mut Samples, places: &[f64], q: &Arg<'_>) -> Result<Array> {
        let (q_dtype, last) = (q.to_array()?.dtype().native(), rows.len() - 1);
        let below = try_collect(places.iter().map(|&place| Ok(place as usize)))?;
        let only_ends = self.method == QuantileMethod::Linear && super::is_exact(&q_dtype);
        if self.method.is_discrete() || only_ends {
            rows.partition(&[&below])?;
            return take(rows.values.t(), &below, 0);
        }
        let above = try_collect(below.iter().map(|&place| Ok(last.min(place + 1))))?;
        rows.partition(&[&below, &above])?;
        let (low, high) = (take(rows.values.t(), &below, 0)?, take(rows.values.t(), &above, 0)?);
        if q.number().is_some() {
            let fraction = places[0].fract();
            return lerp(&low, &high, &fraction.to_arg()?, &(1.0 - fraction).to_arg()?);
        }
        let remainders = if q_dtype.kind() == Kind::Object && self.method == QuantileMethod::Linear
        {
            // Compute with the objects themselves, so that a Python `Fraction` stays exact.
            let whole = asarray(&places)?.map(|place: f64| place as i64)?;
            subtract(multiply(q.to_array()?.ravel()?, last)?, whole)?
        } else {
            let precision =
                if q_dtype.kind() == Kind::Float { q_dtype } else { DType::of::<f64>() };
            asarray(&places)?.map(f64::fract)?.into_astype(precision)?
        };
        let remainders = remainders.into_expand_dims(1)?;
        lerp(&low, &high, &remainders.to_arg()?, &subtract(1, &remainders)?.to_arg()?)
    }

    fn weighted(
        &self,
        rows: &mut Samples,
        weights: &ArrayRef,
        fractions: &[f64],
        round: fn(f64) -> f64,
    ) -> Result<Array> {
        let method = self.method;
        let allowed = method == QuantileMethod::InvertedCdf;
        ensure!(allowed, Value, "Only method 'inverted_cdf' supports weights, not {method:?}");
        ensure!(!any(weights.less(0)?)?, Value, "Weights must be non-negative");
        let order = argsort(&rows.values, 1)?;
        rows.values = take_along_axis(&rows.values, &order, 1)?;
        let weights = take_along_axis(weights, &order, 1)?;
        let weights = weights.astype_with(DType::of::<f64>(), Order::C, Casting::Unsafe)?;
        let sums = retry_on_overflow(weights.dtype(), &|| weights.cumsum(1), &|| {
            divide(&weights, magnitude(&weights, keepdims(1))?)?.cumsum(1)
        })?;

        let shape = [order.shape()[0], fractions.len()];
        let mut places = try_vec(strida_layout::checked_size(&shape)?)?;
        for sums in sums.as_slice::<f64>()?.chunks_exact(rows.len()) {
            let total = sums[sums.len() - 1];
            let usable = total > 0.0 && total.is_finite();
            ensure!(usable, Value, "Weights included NaN, inf or were all zero");
            let falls_short = |sum: f64, q: f64| sum == 0.0 || round(sum / total) < q;
            let place = |&q: &f64| sums.partition_point(|&sum| falls_short(sum, q)) as i64;
            places.extend(fractions.iter().map(place));
        }
        Ok(take_along_axis(&rows.values, Array::from_vec(places, shape)?, 1)?.into_t())
    }
}

fn check_range(q: &ArrayRef, name: &str, most: f64) -> Result<()> {
    match super::floats(q)?.iter::<f64>()?.find(|q| !(0.0..=most).contains(q)) {
        Some(bad) => Err(err!(Value, "{name} must be in the range [0, {most}], unlike {bad}")),
        None => Ok(()),
    }
}
