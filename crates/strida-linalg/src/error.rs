//! The failures that are particular to linear algebra.

use std::fmt;

use strida_array::{Error, ErrorKind};
use strida_decompose::Failure;

/// What is wrong with a matrix. It is the source of the errors that NumPy raises as `LinAlgError`.
///
/// ```
/// # use strida::{linalg::{self, LinAlgError}, prelude::*};
/// let error = linalg::inv(array![[1, 2], [2, 4]]).unwrap_err();
/// assert_eq!(LinAlgError::of(&error), Some(LinAlgError::Singular));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LinAlgError {
    /// An argument is not a matrix of the shape that is needed.
    Shape,
    /// Elimination met a pivot of exactly zero.
    Singular,
    /// The matrix has no Cholesky factor.
    NotPositiveDefinite,
    /// An iteration was given NaN or infinity.
    NotFinite,
    /// An iteration did not converge.
    NoConvergence,
}

impl LinAlgError {
    /// The cause of `error`, if it is one of these.
    pub fn of(error: &Error) -> Option<Self> {
        std::error::Error::source(error)?.downcast_ref().copied()
    }
}

impl fmt::Display for LinAlgError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shape => "the matrix has the wrong shape",
            Self::Singular => "Singular matrix",
            Self::NotPositiveDefinite => "Matrix is not positive definite",
            Self::NotFinite => "the iteration did not converge, as the matrix has infs or NaNs",
            Self::NoConvergence => "the iteration did not converge",
        })
    }
}

impl std::error::Error for LinAlgError {}

pub(crate) fn wrong_shape(message: String) -> Error {
    Error::new(ErrorKind::Shape, message).with_source(LinAlgError::Shape)
}

pub(crate) fn from_failure(failure: Failure) -> Error {
    let cause = match failure {
        Failure::Singular => LinAlgError::Singular,
        Failure::NotPositiveDefinite => LinAlgError::NotPositiveDefinite,
        Failure::NotFinite => LinAlgError::NotFinite,
        Failure::NoConvergence => LinAlgError::NoConvergence,
        Failure::OutOfMemory => return Error::new(ErrorKind::OutOfMemory, failure.to_string()),
    };
    Error::new(ErrorKind::Value, cause.to_string()).with_source(cause)
}
