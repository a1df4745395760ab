//! The scale of a pair of transforms.

use std::str::FromStr;

use strida_array::{Error, Result};
use strida_dtype::err;
use strida_fft_plans::Direction;

/// Which of a transform and its inverse is divided by the number of points, `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Norm {
    /// The inverse.
    #[default]
    Backward,
    /// Each is divided by `√n`, so that both keep the length of a vector.
    Ortho,
    /// The forward transform.
    Forward,
}

impl Norm {
    /// Whether the transform in `direction` is divided by all of `n`.
    pub(crate) fn divides(self, direction: Direction) -> bool {
        self == if direction == Direction::Forward { Self::Forward } else { Self::Backward }
    }
}

/// Reads NumPy's name, such as `ortho`.
impl FromStr for Norm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "backward" => Ok(Self::Backward),
            "ortho" => Ok(Self::Ortho),
            "forward" => Ok(Self::Forward),
            _ => Err(err!(Value, "norm must be 'backward', 'ortho' or 'forward', not '{name}'")),
        }
    }
}
