//! The methods of `f32` and `f64` that `core` lacks.
//!
//! The standard library's inherent methods win over these, so with it the import is unused:
//!
//! ```
//! #[allow(unused_imports)]
//! use strida_platform::float::*;
//!
//! assert_eq!(6.25_f32.sqrt().round_ties_even(), 2.0);
//! ```

pub use num_traits::Float as _;

/// The one such method that `num_traits::Float` lacks too.
pub trait RoundTiesEven {
    /// The nearest whole number, and of two the even one.
    #[must_use]
    fn round_ties_even(self) -> Self;
}

impl RoundTiesEven for f32 {
    #[inline]
    fn round_ties_even(self) -> Self {
        libm::roundevenf(self)
    }
}

impl RoundTiesEven for f64 {
    #[inline]
    fn round_ties_even(self) -> Self {
        libm::roundeven(self)
    }
}
