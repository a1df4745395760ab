//! Integrals by the trapezoidal rule.

use strida_layout::{Dims, normalize_axis};

use super::Spacing;
use crate::args::{Kept, owned};
use crate::{Array, ArrayLike, ArrayRef, AxisInt, Result, asarray};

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
        let (y, axis) = (self.y, normalize_axis(self.axis, self.y.ndim())?);
        let heights = crate::add(y.slice_axis(axis, 1..)?, y.slice_axis(axis, ..-1)?)?;
        let doubled = match self.spacing {
            Spacing::Step(step) => crate::multiply(step?, heights)?,
            Spacing::Coordinates(x) => {
                let x = x?;
                let mut widths = crate::diff(&x, if x.ndim() == 1 { 0 } else { self.axis })?;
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
