//! Integrals by the trapezoidal rule.

use strida_array::precision::{retry_on_overflow, scale_down, widen_half};
use strida_array::ufuncs::ADD;
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, AxisInt, DType, Result, asarray, divide, multiply,
};
use strida_layout::normalize_axis;

use super::{HEADROOM, Spacing};
use crate::convert::to_owned_array;
use crate::diff;
use crate::series::gaps;

/// The area under the straight lines that join samples one apart. [`Trapezoid`] has the options.
///
/// ```
/// assert_eq!(strida::trapezoid([1, 2, 3], 0)?.item::<f64>()?, 4.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn trapezoid(y: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Trapezoid::new(&asarray(&y)?, axis).run()
}

/// A [`trapezoid`] with options.
///
/// ```
/// # use strida::{Trapezoid, prelude::*};
/// assert_eq!(Trapezoid::new(&array![0, 2, 2], 0).x([0, 1, 4]).run()?.item::<f64>()?, 7.0);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is integrated until it is run"]
pub struct Trapezoid<'a> {
    y: &'a ArrayRef,
    axis: isize,
    spacing: Spacing,
}

impl<'a> Trapezoid<'a> {
    /// Starts to integrate along `axis`.
    pub fn new(y: &'a ArrayRef, axis: impl AxisInt) -> Self {
        Self { y, axis: axis.to_isize(), spacing: Spacing::default() }
    }

    /// Sets the distance between samples. An array broadcasts with the intervals.
    pub fn dx(self, step: impl ArrayLike) -> Self {
        Self { spacing: Spacing::Step(Arg::owned(&step)), ..self }
    }

    /// Sets where the samples lie: a vector for all lanes, or an array that broadcasts with them.
    pub fn x(self, coordinates: impl ArrayLike) -> Self {
        Self { spacing: Spacing::Coordinates(to_owned_array(&coordinates)), ..self }
    }

    /// Computes the integrals.
    pub fn run(self) -> Result<Array> {
        let (y, spacing) = (self.y, &self.spacing);
        let distance = match spacing {
            Spacing::Step(step) => step.as_ref().map_err(Clone::clone)?.to_arg()?,
            Spacing::Coordinates(x) => x.as_ref().map_err(Clone::clone)?.to_arg()?,
        };
        let kind = y.dtype().kind();
        let is_exact = kind.is_numeric() && !kind.is_inexact();
        if !kind.is_numeric() || distance.dtype().is_some_and(|dtype| !dtype.kind().is_numeric()) {
            // With times and objects, integers stay integers.
            let heights = (is_exact && y.itemsize() < 8).then(DType::of::<i64>);
            return self.integral(y, spacing, heights.as_ref(), None);
        }
        let dtype = Arg::common_dtype([&y.to_arg()?, &distance, &1.0.to_arg()?])?;
        let work = if dtype.is_half_size_float() { DType::of::<f32>() } else { dtype.clone() };
        let heights = (is_exact || y.dtype().is_half_size_float()).then_some(&work);
        let plain = || self.integral(y, spacing, heights, Some(&work));
        let area = retry_on_overflow(&work, &plain, &|| {
            let ((spacing, factor), y) = (spacing.scaled_down()?, scale_down(y, HEADROOM)?);
            let area = self.integral(&y, &spacing, None, Some(&DType::of::<f64>()))?;
            multiply(area, HEADROOM * factor)
        })?;
        area.into_astype(dtype)
    }

    /// Adds neighbours of `y` in the dtype `heights`, and gives integer coordinates `widths` apart.
    fn integral(
        &self,
        y: &ArrayRef,
        spacing: &Spacing,
        heights: Option<&DType>,
        widths: Option<&DType>,
    ) -> Result<Array> {
        let axis = normalize_axis(self.axis, y.ndim())?;
        let sums = ADD.call((y.slice_axis(axis, 1..)?, y.slice_axis(axis, ..-1)?));
        let heights = heights.into_iter().fold(sums, |sums, dtype| sums.dtype(dtype)).run()?;
        let doubled = match spacing {
            Spacing::Step(step) => multiply(&step.clone()?, heights)?,
            Spacing::Coordinates(x) => {
                let x = widen_half(x.as_ref().map_err(Clone::clone)?)?;
                let along = if x.ndim() == 1 { 0 } else { self.axis };
                let mut widths = match widths.filter(|_| x.dtype().kind().is_integer()) {
                    Some(dtype) => gaps(&x, along)?.into_astype(dtype)?,
                    None => diff(&x, along)?,
                };
                if x.ndim() == 1 {
                    let others: Vec<usize> = (0..y.ndim()).filter(|&at| at != axis).collect();
                    widths = widths.into_expand_dims(&*others)?;
                }
                multiply(widths, heights)?
            }
        };
        divide(doubled, 2.0)?.sum(self.axis)
    }
}
