//! Piecewise linear interpolation.

use strida_dtype::{Kind, ensure};

use super::floats;
use crate::{Array, ArrayLike, ArrayRef, DType, Number, Result, asarray, c128, zeros};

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
        if self.fp.dtype().kind() != Kind::Complex {
            let is_real = self.outside.iter().flatten().all(|value| value.im == 0.0);
            ensure!(is_real, DType, "left and right must be real, since fp is");
            return self.part(x, self.fp, |value| value.re);
        }
        let mut result = zeros(x.shape(), DType::of::<c128>())?;
        result.real_mut()?.assign(self.part(x, &self.fp.real()?, |value| value.re)?)?;
        result.imag_mut()?.assign(self.part(x, &self.fp.imag()?, |value| value.im)?)?;
        if points > 1 {
            // As in NumPy, the value at NaN is a real NaN.
            let undefined = match self.period {
                Some(_) => crate::logical_not(crate::isfinite(floats(x)?)?)?,
                None => crate::isnan(floats(x)?)?,
            };
            result.imag_mut()?.set([undefined], 0)?;
        }
        Ok(result)
    }

    fn part(self, x: &ArrayRef, fp: &ArrayRef, part: fn(c128) -> f64) -> Result<Array> {
        let (x, xp, fp) = (floats(x)?, floats(self.xp)?, floats(fp)?);
        let (xp, fp) = (xp.as_slice::<f64>()?, fp.as_slice::<f64>()?);
        let Some(period) = self.period.map(f64::abs) else {
            return Curve { xp, fp, outside: self.outside.map(|value| value.map(part)) }.sample(&x);
        };
        ensure!(period != 0.0, Value, "period must be a non-zero value");
        let phases = crate::remainder(xp, period)?;
        let mut points: Vec<_> = phases.iter::<f64>()?.zip(fp.iter().copied()).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let before = points.last().map(|&(x, y)| (x - period, y));
        let after = points.first().map(|&(x, y)| (x + period, y));
        let (xp, fp): (Vec<_>, Vec<_>) = before.into_iter().chain(points).chain(after).unzip();
        Curve { xp: &xp, fp: &fp, outside: [None; 2] }.sample(&crate::remainder(x, period)?)
    }
}

struct Curve<'a> {
    xp: &'a [f64],
    fp: &'a [f64],
    outside: [Option<f64>; 2],
}

impl Curve<'_> {
    fn sample(&self, x: &ArrayRef) -> Result<Array> {
        let (mut result, mut segment) = (zeros(x.shape(), DType::of::<f64>())?, 0);
        for (y, &x) in result.as_slice_mut::<f64>()?.iter_mut().zip(x.as_slice::<f64>()?) {
            *y = self.value(x, &mut segment);
        }
        Ok(result)
    }

    /// `segment` is where the previous `x` lay, and sorted input mostly lies there too.
    #[inline]
    fn value(&self, x: f64, segment: &mut usize) -> f64 {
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
        let slope = (y1 - y0) / (x1 - x0);
        let y = slope * (x - x0) + y0;
        if x == x0 {
            return y0;
        }
        if !y.is_nan() {
            return y;
        }
        // One end is infinite. The line may still have a value when it is drawn from the other.
        let y = slope * (x - x1) + y1;
        if y.is_nan() && y0 == y1 { y0 } else { y }
    }
}
