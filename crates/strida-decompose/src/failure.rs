//! Why a decomposition has no result.

use std::fmt;

/// The result of a decomposition.
pub type Result<T> = std::result::Result<T, Failure>;

/// Why a decomposition has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Elimination met a pivot of exactly zero.
    Singular,
    /// Cholesky's method met a pivot that is not positive.
    NotPositiveDefinite,
    /// An iteration was given NaN or infinity.
    NotFinite,
    /// An iteration did not converge.
    NoConvergence,
    /// The working memory could not be had.
    OutOfMemory,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Singular => "Singular matrix",
            Self::NotPositiveDefinite => "Matrix is not positive definite",
            Self::NotFinite => "the iteration did not converge: the matrix has infs or NaNs",
            Self::NoConvergence => "the iteration did not converge",
            Self::OutOfMemory => "cannot allocate the working memory",
        })
    }
}

impl std::error::Error for Failure {}
