//! Where a quantile lies among sorted values. The first nine methods are those of Hyndman and Fan,
//! "Sample quantiles in statistical packages" (1996), in their order.

use std::str::FromStr;

use strida_array::{Error, Result};
use strida_dtype::err;

/// How to estimate a quantile that falls between two values: NumPy's `method`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum QuantileMethod {
    /// The least value at which the empirical distribution reaches `q`.
    InvertedCdf,
    /// The same, but halfway to the next value where it reaches exactly `q`.
    AveragedInvertedCdf,
    /// The value whose rank is nearest to `n q`, with ties to the even rank.
    ClosestObservation,
    /// Linear, with rank `k` of `n` at `k / n`.
    InterpolatedInvertedCdf,
    /// Linear, with rank `k` at `(k - 1/2) / n`.
    Hazen,
    /// Linear, with rank `k` at `k / (n + 1)`.
    Weibull,
    /// Linear, with rank `k` at `(k - 1) / (n - 1)`.
    #[default]
    Linear,
    /// Linear, with rank `k` at `(k - 1/3) / (n + 1/3)`.
    MedianUnbiased,
    /// Linear, with rank `k` at `(k - 3/8) / (n + 1/4)`.
    NormalUnbiased,
    /// The lower of the two values that [`Linear`](Self::Linear) lies between.
    Lower,
    /// The higher of them.
    Higher,
    /// Halfway between them.
    Midpoint,
    /// The nearer of them.
    Nearest,
}

/// Reads NumPy's name for a method, such as `median_unbiased`.
impl FromStr for QuantileMethod {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "inverted_cdf" => Self::InvertedCdf,
            "averaged_inverted_cdf" => Self::AveragedInvertedCdf,
            "closest_observation" => Self::ClosestObservation,
            "interpolated_inverted_cdf" => Self::InterpolatedInvertedCdf,
            "hazen" => Self::Hazen,
            "weibull" => Self::Weibull,
            "linear" => Self::Linear,
            "median_unbiased" => Self::MedianUnbiased,
            "normal_unbiased" => Self::NormalUnbiased,
            "lower" => Self::Lower,
            "higher" => Self::Higher,
            "midpoint" => Self::Midpoint,
            "nearest" => Self::Nearest,
            _ => return Err(err!(Value, "'{name}' is not a valid method, as 'linear' is")),
        })
    }
}

impl QuantileMethod {
    /// Whether the quantile is always one of the values.
    pub(super) fn is_discrete(self) -> bool {
        use QuantileMethod::*;
        matches!(self, InvertedCdf | ClosestObservation | Lower | Higher | Nearest)
    }

    /// The position of the quantile `q` among `n` sorted values, counted from 0. It may lie outside
    /// them. `round` gives a product the precision of `q`.
    pub(super) fn position(self, n: f64, q: f64, round: fn(f64) -> f64) -> f64 {
        let (rank, span) = (round(n * q), round((n - 1.0) * q));
        let plotted = |alpha: f64, beta: f64| rank + (alpha + q * (1.0 - alpha - beta)) - 1.0;
        match self {
            Self::InvertedCdf => rank.ceil() - 1.0,
            Self::AveragedInvertedCdf => rank.ceil().midpoint(rank.floor() + 1.0) - 1.0,
            Self::ClosestObservation => rank.round_ties_even() - 1.0,
            Self::InterpolatedInvertedCdf => plotted(0.0, 1.0),
            Self::Hazen => plotted(0.5, 0.5),
            Self::Weibull => plotted(0.0, 0.0),
            Self::Linear => span,
            Self::MedianUnbiased => plotted(1.0 / 3.0, 1.0 / 3.0),
            Self::NormalUnbiased => plotted(0.375, 0.375),
            Self::Lower => span.floor(),
            Self::Higher => span.ceil(),
            Self::Midpoint => span.floor().midpoint(span.ceil()),
            Self::Nearest => span.round_ties_even(),
        }
    }
}
