//! Routines that see a lane as the samples of a function: differences, integrals and filters.

mod convolve;
mod diff;
mod gradient;
mod trapezoid;
mod unwrap;

pub use convolve::{ConvolveMode, convolve, correlate};
pub use diff::{Diff, diff, ediff1d, ediff1d_with};
pub use gradient::{Gradient, gradient};
pub use trapezoid::{Trapezoid, trapezoid};
pub use unwrap::{Unwrap, unwrap};

use crate::args::Kept;
use crate::{Array, Result};

/// Where the samples lie.
#[derive(Clone, Debug)]
enum Spacing {
    Step(Result<Kept>),
    Coordinates(Result<Array>),
}

impl Default for Spacing {
    fn default() -> Self {
        Self::Step(Kept::new(&1.0))
    }
}
