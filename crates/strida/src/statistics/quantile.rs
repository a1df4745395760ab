//! Medians and quantiles.
//!
//! The reduced axes are copied into the rows of a matrix, and each row is partitioned about the few
//! positions that are needed. NaN sorts last, so the last position tells whether a row has one.

use strida_dtype::{Kind, ensure};
use strida_layout::Dims;

use super::average::aligned;
use super::{QuantileMethod, any};
use crate::array::try_vec;
use crate::{
    Arg, Array, ArrayLike, ArrayRef, Axes, Casting, DType, IntoAxes, Order, Result, asarray,
    copyto_with, take, take_along_axis,
};

/// The middle value, or the mean of the middle two. It is NaN if there is a NaN, or no element.
///
/// ```
/// assert_eq!(strida::median([9, 1, 4, 2], ..)?.item::<f64>()?, 3.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn median(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    middle(&asarray(&array)?, &axes.into_axes())
}

fn middle(array: &ArrayRef, axes: &Axes) -> Result<Array> {
    let mut rows = Rows::new(array, axes)?;
    let (low, high) = (rows.len().saturating_sub(1) / 2, rows.len() / 2);
    rows.partition(vec![low, high])?;
    let medians = rows.values.slice_axis(1, low..=high)?.mean(1)?;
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
pub fn percentile(array: impl ArrayLike, q: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    Quantile::new(&asarray(&array)?, axes).percentile(q)
}

/// A [`quantile`] or [`percentile`] with options.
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
}

impl<'a> Quantile<'a> {
    /// Starts on the quantiles along `axes`.
    pub fn new(array: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self { array, axes: axes.into_axes(), method: QuantileMethod::Linear, weights: None }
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

    /// The quantiles at `q`, from 0 to 1.
    pub fn quantile(self, q: impl ArrayLike) -> Result<Array> {
        self.at(&q.to_arg()?)
    }

    /// The quantiles at `q`, from 0 to 100.
    pub fn percentile(self, q: impl ArrayLike) -> Result<Array> {
        match q.to_arg()?.number().and_then(crate::Number::to_f64) {
            Some(q) => self.quantile(q / 100.0),
            None => self.quantile(crate::divide(q, 100)?),
        }
    }

    fn at(self, q: &Arg<'_>) -> Result<Array> {
        let (dtype, given) = (self.array.dtype(), q.to_array()?);
        ensure!(dtype.kind() != Kind::Complex, DType, "quantiles need real numbers, not {dtype}");
        ensure!(given.ndim() <= 2, Shape, "q must have at most two axes, not {}", given.ndim());
        let fractions = super::floats(&given)?;
        let fractions = fractions.as_slice::<f64>()?;
        if let Some(bad) = fractions.iter().find(|q| !(0.0..=1.0).contains(*q)) {
            let range = "Quantiles must be in the range [0, 1], and percentiles in [0, 100]";
            return Err(strida_dtype::err!(Value, "{range}, but the fraction {bad} was given"));
        }
        let mut rows = Rows::new(self.array, &self.axes)?;
        let weights =
            self.weights.map(|weights| aligned(weights, self.array, &self.axes)).transpose()?;
        ensure!(rows.len() > 0, Index, "there are no elements to take a quantile of");
        let is_single = given.dtype().native().holds::<f32>();
        let round: fn(f64) -> f64 = if is_single { |x| f64::from(x as f32) } else { |x| x };
        let values = match &weights {
            Some(weights) => self.weighted(&mut rows, weights, fractions, round)?,
            None => {
                let (n, method) = (rows.len() as f64, self.method);
                let place = |&q: &f64| method.position(n, q, round).clamp(0.0, n - 1.0);
                self.estimate(&mut rows, &fractions.iter().map(place).collect::<Vec<_>>(), q)?
            }
        };
        rows.finish(values, given.shape())
    }

    /// The values at `places`, with one row for each of those.
    fn estimate(&self, rows: &mut Rows, places: &[f64], q: &Arg<'_>) -> Result<Array> {
        let (q_dtype, last) = (q.to_array()?.dtype().native(), rows.len() - 1);
        let below: Vec<usize> = places.iter().map(|&place| place as usize).collect();
        let only_ends = self.method == QuantileMethod::Linear && q_dtype.kind().is_integer();
        if self.method.is_discrete() || only_ends {
            rows.partition(below.clone())?;
            return take(rows.values.t(), &below, 0);
        }
        let above: Vec<usize> = below.iter().map(|&place| last.min(place + 1)).collect();
        rows.partition([&*below, &*above].concat())?;
        let (low, high) = (take(rows.values.t(), &below, 0)?, take(rows.values.t(), &above, 0)?);
        if q.number().is_some() {
            let share = places[0].fract();
            return between(&low, &high, &share.to_arg()?, &(1.0 - share).to_arg()?);
        }
        let shares = places.iter().map(|place| place.fract()).collect::<Array>();
        let precision = if q_dtype.kind() == Kind::Float { q_dtype } else { DType::of::<f64>() };
        let shares = shares.astype(precision)?.into_expand_dims(1)?;
        between(&low, &high, &shares.to_arg()?, &crate::subtract(1, &shares)?.to_arg()?)
    }

    fn weighted(
        &self,
        rows: &mut Rows,
        weights: &ArrayRef,
        fractions: &[f64],
        round: fn(f64) -> f64,
    ) -> Result<Array> {
        let method = self.method;
        let allowed = method == QuantileMethod::InvertedCdf;
        ensure!(allowed, Value, "Only method 'inverted_cdf' supports weights, not {method:?}");
        let weights = weights.broadcast_to(self.array.shape())?;
        ensure!(!any(weights.less(0)?)?, Value, "Weights must be non-negative");
        let order = crate::argsort(&rows.values, 1)?;
        rows.values = take_along_axis(&rows.values, &order, 1)?;
        let weights = take_along_axis(Rows::new(&weights, &self.axes)?.values, &order, 1)?;
        let sums = weights.astype_with(DType::of::<f64>(), Order::C, Casting::Unsafe)?.cumsum(1)?;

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

/// The point `share` of the way from `low` to `high`, where `rest` is the remainder of the way.
/// It is measured from the nearer end, so that both ends are exact.
fn between(low: &ArrayRef, high: &ArrayRef, share: &Arg<'_>, rest: &Arg<'_>) -> Result<Array> {
    let gap = crate::subtract(high, low)?;
    let from_low = crate::add(low, crate::multiply(&gap, share)?)?;
    let from_high = crate::subtract(high, crate::multiply(gap, rest)?)?;
    crate::r#where(crate::less(share, 0.5)?, from_low, from_high)
}

/// A copy of an array, with one row for each result.
struct Rows {
    values: Array,
    /// The shape of the results.
    shape: Dims<usize>,
}

impl Rows {
    fn new(array: &ArrayRef, axes: &Axes) -> Result<Self> {
        let (reduced, lengths) = (axes.resolve(array.ndim())?, array.shape());
        let kept = (0..array.ndim()).filter(|&axis| !reduced.contains(axis));
        let order: Dims<usize> = kept.clone().chain(reduced.iter()).collect();
        let count: usize = kept.map(|axis| lengths[axis]).product();
        let len: usize = reduced.iter().map(|axis| lengths[axis]).product();
        let values = array.transpose(&*order)?.copy()?.into_reshape([count, len])?;
        let length = |axis| match reduced.contains(axis) {
            true => axes.keepdims().then_some(1),
            false => Some(lengths[axis]),
        };
        Ok(Self { values, shape: (0..array.ndim()).filter_map(length).collect() })
    }

    fn len(&self) -> usize {
        self.values.shape()[1]
    }

    fn can_be_missing(&self) -> bool {
        let kind = self.values.dtype().kind();
        self.len() > 0 && (kind.is_inexact() || matches!(kind, Kind::Datetime | Kind::Timedelta))
    }

    /// Puts the right values at `places`, and a missing value last if there is one.
    fn partition(&mut self, mut places: Vec<usize>) -> Result<()> {
        if self.values.is_empty() {
            return Ok(());
        }
        places.extend(self.can_be_missing().then(|| self.len() - 1));
        places.sort_unstable();
        places.dedup();
        self.values.partition(places, 1)
    }

    /// Gives `results`, whose last axis goes over the rows, their missing values and their shape.
    fn finish(self, mut results: Array, leading: &[usize]) -> Result<Array> {
        if self.can_be_missing() {
            let last = self.values.index_axis(1, -1)?;
            copyto_with(&mut results, &last, Casting::Unsafe, last.not_equal(&last)?)?;
        }
        results.into_reshape([leading, &self.shape].concat())
    }
}
