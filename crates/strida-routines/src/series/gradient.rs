//! Derivatives from samples.
//!
//! Each is the slope of the parabola through three neighbouring samples: at the middle one inside a
//! lane, and at an outer one for second-order edges.

use std::ops::Range;

use strida_array::precision::{apply_linear, exceeds_float64, retry_on_overflow, scale_down};
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, AxisInt, CowArray, DType, Expr, Number, Result, asarray,
    divide, multiply, subtract,
};
use strida_dtype::{Kind, ensure};
use strida_layout::{Shape, normalize_axis};

use super::{HEADROOM, Spacing};
use crate::convert::to_owned_array;
use crate::series::gaps;

/// The derivative along `axis` of samples one apart: by central differences, and one-sided ones at
/// the ends. Integers give float64, and dates give durations. [`Gradient`] has the options.
///
/// ```
/// assert_eq!(strida::gradient([0, 1, 4, 9], 0)?.to_vec::<f64>()?, [1.0, 2.0, 4.0, 5.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn gradient(f: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Gradient::new(&asarray(&f)?, axis).run()
}

/// A [`gradient`] with options.
///
/// ```
/// # use strida::{Gradient, prelude::*};
/// let x = array![0.0, 1.0, 4.0];
/// assert!(strida::allclose(Gradient::new(&(&x * &x), 0).x(&x).edge_order(2).run()?, &x * 2)?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "no derivative is taken until it is run"]
pub struct Gradient<'a> {
    f: &'a ArrayRef,
    axis: isize,
    spacing: Spacing,
    edge_order: isize,
}

impl<'a> Gradient<'a> {
    /// Starts on the derivative along `axis`.
    pub fn new(f: &'a ArrayRef, axis: impl AxisInt) -> Self {
        Self { f, axis: axis.to_isize(), spacing: Spacing::default(), edge_order: 1 }
    }

    /// Sets the one distance between all samples.
    pub fn dx(self, step: impl ArrayLike) -> Self {
        Self { spacing: Spacing::Step(Arg::owned(&step)), ..self }
    }

    /// Sets where the samples lie, as a vector of the length of the axis.
    pub fn x(self, coordinates: impl ArrayLike) -> Self {
        Self { spacing: Spacing::Coordinates(to_owned_array(&coordinates)), ..self }
    }

    /// Sets the order of accuracy at the ends: 1, the default, or 2.
    pub fn edge_order(self, order: impl AxisInt) -> Self {
        Self { edge_order: order.to_isize(), ..self }
    }

    /// Computes the derivative.
    pub fn run(self) -> Result<Array> {
        let (axis, order) = (normalize_axis(self.axis, self.f.ndim())?, self.edge_order);
        let len = self.f.shape()[axis];
        ensure!(matches!(order, 1 | 2), Value, "the edge order must be 1 or 2, not {order}");
        let enough = len > order as usize;
        ensure!(enough, Value, "a gradient of edge order {order} needs more than {len} samples");
        if exceeds_float64(self.f)? {
            return apply_linear(self.f, &|f| self.slopes(f, axis, &self.spacing, true));
        }
        let f = fractional(self.f)?;
        retry_on_overflow(f.dtype(), &|| self.slopes(&f, axis, &self.spacing, false), &|| {
            let (spacing, factor) = self.spacing.scaled_down()?;
            // The samples are scaled down more than the spacing, so that the slopes get smaller
            // too.
            let slopes = self.slopes(&scale_down(&f, HEADROOM * factor)?, axis, &spacing, true)?;
            multiply(slopes, HEADROOM)
        })
    }

    fn slopes(
        &self,
        f: &ArrayRef,
        axis: usize,
        spacing: &Spacing,
        relative: bool,
    ) -> Result<Array> {
        let (len, order) = (f.shape()[axis], self.edge_order);
        let mut result = Array::builder_like(f).dtype(f.dtype().native()).empty()?;
        let lanes = Stencil { f: &f.moveaxis(axis, -1)?, gaps: Gaps::new(spacing, len)?, relative };
        let mut slopes = result.moveaxis_mut(axis, -1)?;
        lanes.inside(&mut slopes.slice_axis_mut(-1, 1..len - 1)?)?;
        for (end, outer) in [(0, [0, 1, 2]), (len - 1, [len - 1, len - 2, len.wrapping_sub(3)])] {
            slopes.slice_axis_mut(-1, end..=end)?.assign(lanes.edge(outer, order)?)?;
        }
        Ok(result)
    }
}

/// The values in a dtype whose differences neither wrap around nor change their kind.
fn fractional(values: &ArrayRef) -> Result<CowArray<'_>> {
    let dtype = values.dtype();
    Ok(match (dtype.kind(), dtype.time_unit()) {
        (Kind::Datetime, Some(unit)) => values.astype(DType::timedelta(unit))?.into(),
        (kind, _) if kind.is_integer() || kind == Kind::Object => {
            values.astype(DType::of::<f64>())?.into()
        }
        _ => values.into(),
    })
}

/// Twice a step. A bare number stays one, and so stays weak.
fn doubled(step: &Arg<'_>) -> Result<Arg<'static>> {
    match step.to_arg()?.number().and_then(Number::to_f64) {
        Some(step) => Arg::owned(&(2.0 * step)),
        None => Arg::owned(&multiply(step, 2.0)?),
    }
}

/// The distances between neighbours.
enum Gaps {
    Even(Arg<'static>),
    Uneven(Array),
}

impl Gaps {
    fn new(spacing: &Spacing, len: usize) -> Result<Self> {
        let x = match spacing {
            Spacing::Step(step) => {
                let step = step.clone()?;
                ensure!(asarray(&step)?.ndim() == 0, Shape, "dx must be one value; x takes more");
                return Ok(Self::Even(step));
            }
            Spacing::Coordinates(x) => x.as_ref().map_err(Clone::clone)?,
        };
        let shape = Shape::from(x.shape());
        ensure!(*shape == [len], Shape, "distances must be scalars or 1d of {len}, not {shape}");
        let gaps =
            if x.dtype().kind().is_integer() { gaps(x, 0)? } else { gaps(&fractional(x)?, 0)? };
        let first = gaps.index_axis(0, 0)?;
        if gaps.equal(&first)?.all(..)?.item()? {
            return Arg::owned(&first).map(Self::Even);
        }
        Ok(Self::Uneven(gaps))
    }
}

/// The finite differences of samples along the last axis.
struct Stencil<'a> {
    f: &'a ArrayRef,
    gaps: Gaps,
    /// Whether the middle sample is subtracted from all three before they are weighted. The weights
    /// sum to zero, so the slope is the same, but a large offset no longer costs precision.
    relative: bool,
}

impl Stencil<'_> {
    fn samples(&self, range: Range<usize>) -> Result<Expr<'_>> {
        self.f.slice_axis(-1, range).map(Expr::new)
    }

    fn centred<'e>(&self, [first, middle, last]: [Expr<'e>; 3]) -> [Expr<'e>; 3] {
        match self.relative {
            true => [first - &middle, Expr::new(0.0), last - &middle],
            false => [first, middle, last],
        }
    }

    /// The slopes between the ends.
    fn inside(&self, slopes: &mut ArrayRef) -> Result<()> {
        let inner = self.f.shape()[self.f.ndim() - 1] - 2;
        let [before, at, after] = [0, 1, 2].map(|first| self.samples(first..first + inner));
        let slope = match &self.gaps {
            Gaps::Even(step) => (after? - before?) / doubled(step)?,
            Gaps::Uneven(gaps) => {
                let (a, b) = (gaps.slice_axis(0, ..-1)?, gaps.slice_axis(0, 1..)?);
                let (a, b) = (Expr::new(a), Expr::new(b));
                let both = &a + &b;
                let [before, at, after] = self.centred([before?, at?, after?]);
                -&b / (&a * &both) * before + (&b - &a) / (&a * &b) * at + &a / (&b * &both) * after
            }
        };
        slope.astype(slopes.dtype()).eval_into(slopes)
    }

    /// The slope at the first of three positions, which lead inwards from an end.
    fn edge(&self, places: [usize; 3], order: isize) -> Result<Array> {
        let from_start = places[0] == 0;
        if order == 1 {
            let earlier = places[0].min(places[1]);
            let [before, after] = [earlier, earlier + 1].map(|at| self.f.slice_axis(-1, at..=at));
            let rise = subtract(after?, before?)?;
            return match &self.gaps {
                Gaps::Even(step) => divide(rise, step),
                Gaps::Uneven(gaps) => divide(rise, gaps.index_axis(0, earlier)?),
            };
        }
        let sample = |nth: usize| self.samples(places[nth]..places[nth] + 1);
        let gap = |nth: usize| -> Result<Expr<'_>> {
            Ok(match &self.gaps {
                Gaps::Even(step) => Expr::new(step),
                Gaps::Uneven(gaps) => {
                    Expr::new(gaps.index_axis(0, places[nth].min(places[nth + 1]))?)
                }
            })
        };
        // Products of integer steps could wrap.
        let (a, b) = (gap(0)? * 1.0, gap(1)? * 1.0);
        let both = &a + &b;
        let weights = [-(&a + &both) / (&a * &both), &both / (&a * &b), -&a / (&b * &both)];
        let [outer, middle, inner] = self.centred([sample(0)?, sample(1)?, sample(2)?]);
        let inwards = &weights[0] * outer + &weights[1] * middle + &weights[2] * inner;
        if from_start { inwards } else { -inwards }.eval()
    }
}
