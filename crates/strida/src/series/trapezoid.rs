//! Integrals by the trapezoidal rule.

use strida_layout::{Dims, normalize_axis};

use super::{HEADROOM, Spacing};
use crate::args::{Kept, common_dtype, owned};
use crate::precision::{gaps, retry_on_overflow, shrunk, widened};
use crate::ufuncs::ADD;
use crate::{Array, ArrayLike, ArrayRef, AxisInt, DType, Result, asarray};

/// The area under the straight lines that join samples one apart. [`Trapezoid`] has the options.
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
        Self { spacing: Spacing::Step(Kept::new(&step)), ..self }
    }

    /// Sets where the samples lie: a vector for all lanes, or an array that broadcasts with them.
    pub fn x(self, coordinates: impl ArrayLike) -> Self {
        Self { spacing: Spacing::Coordinates(owned(&coordinates)), ..self }
    }

    /// Computes the integrals.
    pub fn run(self) -> Result<Array> {
        let (y, spacing) = (self.y, &self.spacing);
        let distance = match spacing {
            Spacing::Step(step) => Kept::of(step)?.to_arg()?,
            Spacing::Coordinates(x) => x.as_ref().map_err(Clone::clone)?.to_arg()?,
        };
        let kind = y.dtype().kind();
        let is_exact = kind.is_numeric() && !kind.is_inexact();
        if !kind.is_numeric() || distance.dtype().is_some_and(|dtype| !dtype.kind().is_numeric()) {
            // With times and objects, integers stay integers.
            let heights = (is_exact && y.itemsize() < 8).then(DType::of::<i64>);
            return self.integral(y, spacing, heights.as_ref(), None);
        }
        let dtype = common_dtype([&y.to_arg()?, &distance, &1.0.to_arg()?])?;
        let work = if dtype.is_half_size_float() { DType::of::<f32>() } else { dtype.clone() };
        let heights = (is_exact || y.dtype().is_half_size_float()).then_some(&work);
        let plain = || self.integral(y, spacing, heights, Some(&work));
        let area = retry_on_overflow(&work, &plain, &|| {
            let ((spacing, factor), y) = (spacing.shrunk()?, shrunk(y, HEADROOM)?);
            let area = self.integral(&y, &spacing, None, Some(&DType::of::<f64>()))?;
            crate::multiply(area, HEADROOM * factor)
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
            Spacing::Step(step) => crate::multiply(Kept::of(step)?, heights)?,
            Spacing::Coordinates(x) => {
                let x = widened(x.as_ref().map_err(Clone::clone)?)?;
                let along = if x.ndim() == 1 { 0 } else { self.axis };
                let mut widths = match widths.filter(|_| x.dtype().kind().is_integer()) {
                    Some(dtype) => gaps(&x, along)?.into_astype(dtype)?,
                    None => crate::diff(&x, along)?,
                };
                if x.ndim() == 1 {
                    let others: Dims<usize> = (0..y.ndim()).filter(|&at| at != axis).collect();
                    widths = widths.into_expand_dims(&*others)?;
                }
                crate::multiply(widths, heights)?
            }
        };
        crate::divide(doubled, 2.0)?.sum(self.axis)
    }
}
