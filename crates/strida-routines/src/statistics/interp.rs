//! Piecewise linear interpolation.
//!
//! Each `x` first tries the segment of the one before, and otherwise takes a binary search. The value
//! is `slope * (x - x0) + y0`, with other formulas only where that is not finite. Positions are
//! float64, or `i128` for integers that float64 would round.

use strida_array::precision::exceeds_float64;
use strida_array::{
    Array, ArrayLike, ArrayRef, DType, Number, Result, Side, add, argsort, asarray, c128, isfinite,
    isnan, logical_not, remainder, searchsorted, subtract, take, zeros,
};
use strida_dtype::{Kind, ensure};
use strida_memory::try_vec;

use super::floats;
use crate::{concatenate, union1d};

/// The values at `x` of the straight lines that join the points `(xp, fp)`, as float64 or
/// complex128. `xp` must increase. [`Interp`] has the options.
///
/// ```
/// let y = strida::interp([0.0, 1.5, 9.0], [1, 2, 3], [10, 20, 0])?;
/// assert_eq!(y.to_vec::<f64>()?, [10.0, 15.0, 0.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn interp(x: impl ArrayLike, xp: impl ArrayLike, fp: impl ArrayLike) -> Result<Array> {
    Interp::new(&asarray(&xp)?, &asarray(&fp)?).at(x)
}

/// An [`interp`] with options.
///
/// ```
/// # use strida::prelude::*;
/// let (xp, fp) = (array![0, 2], array![10, 20]);
/// assert_eq!(strida::Interp::new(&xp, &fp).left(0).at([-1, 1, 3])?, array![0, 15, 20]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is interpolated until `at` is called"]
pub struct Interp<'a> {
    xp: &'a ArrayRef,
    fp: &'a ArrayRef,
    outside: [Option<c128>; 2],
    period: Option<f64>,
}

impl<'a> Interp<'a> {
    /// The function through the points `(xp, fp)`.
    pub fn new(xp: &'a ArrayRef, fp: &'a ArrayRef) -> Self {
        Self { xp, fp, outside: [None; 2], period: None }
    }

    /// Sets the value before the first point. The default is that of the first point.
    pub fn left(mut self, value: impl Into<Number>) -> Self {
        self.outside[0] = Some(value.into().to_complex());
        self
    }

    /// Sets the value after the last point. The default is that of the last point.
    pub fn right(mut self, value: impl Into<Number>) -> Self {
        self.outside[1] = Some(value.into().to_complex());
        self
    }

    /// Makes the function repeat, as one of an angle does. `xp` may then be in any order.
    pub fn period(self, period: impl Into<f64>) -> Self {
        Self { period: Some(period.into()), ..self }
    }

    /// The values at `x`.
    pub fn at(self, x: impl ArrayLike) -> Result<Array> {
        self.evaluate(&asarray(&x)?)
    }

    fn evaluate(self, x: &ArrayRef) -> Result<Array> {
        let (points, values) = (self.xp.size(), self.fp.size());
        ensure!(self.xp.ndim() == 1 && self.fp.ndim() == 1, Shape, "xp and fp must be 1-d");
        ensure!(points == values, Shape, "xp has {points} points, but fp has {values}");
        ensure!(points > 0 || x.is_empty(), Value, "array of sample points is empty");
        let numbers = [x, self.xp].iter().all(|array| array.dtype().kind().is_numeric());
        let in_place = self.xp.as_slice::<f64>().and(self.fp.as_slice::<f64>()).is_ok();
        if in_place || !numbers || self.period.is_some() || !are_few_keys(x.size(), points) {
            return self.all_parts(x);
        }
        // Only the points next to an `x` matter, so only they are converted.
        let after = searchsorted(self.xp, x, Side::Right)?;
        let near = union1d(subtract(&after, 1)?.clip(0, points - 2)?, after.clip(1, points - 1)?)?;
        Interp { xp: &self.xp.take(&near, 0)?, fp: &self.fp.take(&near, 0)?, ..self }.all_parts(x)
    }

    fn all_parts(self, x: &ArrayRef) -> Result<Array> {
        if self.fp.dtype().kind() != Kind::Complex {
            let is_real = self.outside.iter().flatten().all(|value| value.im == 0.0);
            ensure!(is_real, DType, "left and right must be real, since fp is");
            return self.part(x, self.fp, |value| value.re);
        }
        let mut result = zeros(x.shape(), DType::of::<c128>())?;
        result.real_mut()?.assign(self.part(x, &self.fp.real()?, |value| value.re)?)?;
        result.imag_mut()?.assign(self.part(x, &self.fp.imag()?, |value| value.im)?)?;
        if self.xp.size() > 1 {
            // As in NumPy, the value at NaN is a real NaN.
            let undefined = match self.period {
                Some(_) => logical_not(isfinite(floats(x)?)?)?,
                None => isnan(floats(x)?)?,
            };
            result.imag_mut()?.set([undefined], 0)?;
        }
        Ok(result)
    }

    fn part(self, x: &ArrayRef, fp: &ArrayRef, part: fn(c128) -> f64) -> Result<Array> {
        let (fp, outside) = (floats(fp)?, self.outside.map(|value| value.map(part)));
        let fp = fp.as_slice::<f64>()?;
        let integers = [x, self.xp].iter().all(|array| array.dtype().kind().is_integer());
        if integers && self.period.is_none() && exceeds_float64(self.xp)? {
            return Curve { xp: &exact(self.xp)?, fp, outside }.sample(&exact(x)?, x.shape());
        }
        let (x, xp) = (floats(x)?, floats(self.xp)?);
        let xp = xp.as_slice::<f64>()?;
        let Some(period) = self.period.map(f64::abs) else {
            return Curve { xp, fp, outside }.sample(x.as_slice()?, x.shape());
        };
        ensure!(period != 0.0, Value, "period must be a non-zero value");
        let phases = remainder(xp, period)?;
        let order = argsort(&phases, 0)?;
        let (phases, values) = (phases.take(&order, 0)?, take(fp, &order, 0)?);
        // The last point comes again a period earlier, and the first a period later.
        let wrapped = |points: &ArrayRef, period: f64| {
            let before = subtract(points.slice_axis(0, -1..)?, period)?;
            let after = add(points.slice_axis(0, ..1)?, period)?;
            concatenate((before, points, after), 0)
        };
        let (xp, fp, x) =
            (wrapped(&phases, period)?, wrapped(&values, 0.0)?, remainder(x, period)?);
        Curve::<f64> { xp: xp.as_slice()?, fp: fp.as_slice()?, outside: [None; 2] }
            .sample(x.as_slice()?, x.shape())
    }
}

/// Whether `keys` binary searches read so few of `len` points that converting all would cost more.
fn are_few_keys(keys: usize, len: usize) -> bool {
    keys > 0 && keys.max(32).saturating_mul(16 * len.max(1).ilog2() as usize + 1) < len
}

/// Signed or unsigned integers as `i128`, in C order.
fn exact(integers: &ArrayRef) -> Result<Vec<i128>> {
    let mut all = try_vec(integers.size())?;
    match integers.dtype().kind() {
        Kind::UInt => {
            all.extend(integers.astype(DType::of::<u64>())?.iter::<u64>()?.map(i128::from))
        }
        _ => all.extend(integers.astype(DType::of::<i64>())?.iter::<i64>()?.map(i128::from)),
    }
    Ok(all)
}

/// A position along the axis.
trait Abscissa: Copy + PartialOrd {
    fn minus(self, other: Self) -> f64;

    /// Half of [`minus`](Self::minus), which cannot overflow.
    fn half_minus(self, other: Self) -> f64 {
        self.minus(other) / 2.0
    }
}

impl Abscissa for f64 {
    #[inline]
    fn minus(self, other: Self) -> f64 {
        self - other
    }

    fn half_minus(self, other: Self) -> f64 {
        self / 2.0 - other / 2.0
    }
}

impl Abscissa for i128 {
    fn minus(self, other: Self) -> f64 {
        (self - other) as f64
    }
}

struct Curve<'a, X> {
    xp: &'a [X],
    fp: &'a [f64],
    outside: [Option<f64>; 2],
}

impl<X: Abscissa> Curve<'_, X> {
    fn sample(&self, x: &[X], shape: &[usize]) -> Result<Array> {
        let (mut result, mut segment) = (zeros(shape, DType::of::<f64>())?, 0);
        for (y, &x) in result.as_slice_mut::<f64>()?.iter_mut().zip(x) {
            *y = self.value(x, &mut segment);
        }
        Ok(result)
    }

    /// `segment` is where the previous `x` lay, and sorted input mostly lies there too.
    #[inline]
    fn value(&self, x: X, segment: &mut usize) -> f64 {
        let Self { xp, fp, outside: [left, right] } = *self;
        let last = xp.len() - 1;
        if !(*segment < last && (xp[*segment] <= x) & (x < xp[*segment + 1])) {
            match xp.partition_point(|&point| point <= x) {
                _ if x > xp[last] => return right.unwrap_or(fp[last]),
                _ if x < xp[0] => return left.unwrap_or(fp[0]),
                0 if last > 0 => return f64::NAN,
                after if after == 0 || after > last => return fp[last],
                after => *segment = after - 1,
            }
        }
        let (x0, x1, y0, y1) = (xp[*segment], xp[*segment + 1], fp[*segment], fp[*segment + 1]);
        let run = x1.minus(x0);
        let slope = (y1 - y0) / run;
        let y = slope * x.minus(x0) + y0;
        if x == x0 {
            return y0;
        }
        if y.is_finite() && run.is_finite() {
            return y;
        }
        if y0.is_finite() && y1.is_finite() && x1.half_minus(x0).is_finite() {
            // The slope or a difference overflowed. Use a weighted mean of the two ends, which
            // computes neither.
            let share = match run.is_finite() {
                true => x.minus(x0) / run,
                false => x.half_minus(x0) / x1.half_minus(x0),
            };
            return y0 * (1.0 - share) + y1 * share;
        }
        if !y.is_nan() {
            return y;
        }
        // One end is infinite. The line may still have a value when it is drawn from the other.
        let y = slope * x.minus(x1) + y1;
        if y.is_nan() && y0 == y1 { y0 } else { y }
    }
}
