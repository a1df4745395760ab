//! Routines that see a lane as the samples of a function: differences, integrals and filters.

mod convolve;
mod diff;
mod gradient;
mod trapezoid;
mod unwrap;

pub use convolve::{ConvolveMode, convolve, correlate};
pub(crate) use diff::gaps;
pub use diff::{Diff, diff, ediff1d, ediff1d_with};
pub use gradient::{Gradient, gradient};
pub use trapezoid::{Trapezoid, trapezoid};
pub use unwrap::{Unwrap, unwrap};

use strida_array::precision::scale_down;
use strida_array::{Arg, Array, DType, Result, asarray};

/// Values that overflow on the way are divided by this. Sums of a few of them are then finite.
const HEADROOM: f64 = 8.0;

/// Where the samples lie.
#[derive(Clone, Debug)]
enum Spacing {
    Step(Result<Arg<'static>>),
    Coordinates(Result<Array>),
}

impl Spacing {
    /// The spacing in double precision and divided by [`HEADROOM`], if it has floats, and the
    /// factor that it was divided by.
    fn scaled_down(&self) -> Result<(Self, f64)> {
        let has_floats = |dtype: &DType| dtype.kind().is_inexact();
        Ok(match self {
            Self::Step(Ok(step)) if has_floats(asarray(step)?.dtype()) => {
                (Self::Step(Arg::owned(&scale_down(step, HEADROOM)?)), HEADROOM)
            }
            Self::Coordinates(Ok(x)) if has_floats(x.dtype()) => {
                (Self::Coordinates(scale_down(x, HEADROOM)), HEADROOM)
            }
            Self::Step(step) => (Self::Step(step.clone()), 1.0),
            Self::Coordinates(x) => {
                (Self::Coordinates(x.as_ref().map_err(Clone::clone)?.copy()), 1.0)
            }
        })
    }
}

impl Default for Spacing {
    fn default() -> Self {
        Self::Step(Arg::owned(&1.0))
    }
}
