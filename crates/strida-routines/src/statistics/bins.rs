//! The bins of a histogram, and the rules that choose their number.

use std::f64::consts::PI;
use std::str::FromStr;

use strida_array::{
    Array, ArrayRef, AxisInt, CowArray, DType, Element, Error, Result, View, divide, subtract,
};
use strida_dtype::err;

use super::Histogram;
use crate::convert::to_owned_array;
use crate::{diff, ptp, quantile};

/// The bins of a [`histogram`](crate::histogram): a number of equal ones (`10`), a [`BinRule`] that
/// chooses that number, or their edges (`[0.0, 1.0, 5.0]`, `&edges`).
#[derive(Clone, Debug)]
pub struct Bins(pub(super) BinSpec);

#[derive(Clone, Debug)]
pub(super) enum BinSpec {
    Count(isize),
    Rule(BinRule),
    Edges(Result<Array>),
}

macro_rules! bins_from {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:ident| $choice:expr) => {$(
        impl<$($generics)*> From<$ty> for Bins {
            fn from($value: $ty) -> Self {
                Self($choice)
            }
        }
    )+};
}

bins_from!([] i32, [] i64, [] isize, [] usize => |count| BinSpec::Count(count.to_isize()));
bins_from!([] BinRule => |rule| BinSpec::Rule(rule));
bins_from!(
    [] Array, [] &Array, [] &ArrayRef, [] View<'_>, [] &View<'_>, [] &CowArray<'_>,
    [T: Element, const N: usize] [T; N], [T: Element] &[T], [T: Element] Vec<T>
    => |edges| BinSpec::Edges(to_owned_array(&edges))
);

/// A rule that chooses the number of equal bins from the `n` values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BinRule {
    /// The finer of `Sturges` and `FreedmanDiaconis`, with at most `2 √n` bins from the latter.
    Auto,
    /// A width of twice the interquartile range over `∛n`. NumPy calls it `fd`.
    FreedmanDiaconis,
    /// `Sturges`, with more bins for skewed values.
    Doane,
    /// A width of about 3.5 standard deviations over `∛n`.
    Scott,
    /// The number with the least squared error, as leave-one-out cross-validation estimates it.
    Stone,
    /// `2 ∛n` bins.
    Rice,
    /// `1 + log₂ n` bins.
    Sturges,
    /// `√n` bins.
    Sqrt,
}

/// Reads NumPy's name for a rule, such as `fd`.
impl FromStr for BinRule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "auto" => Self::Auto,
            "fd" => Self::FreedmanDiaconis,
            "doane" => Self::Doane,
            "scott" => Self::Scott,
            "stone" => Self::Stone,
            "rice" => Self::Rice,
            "sturges" => Self::Sturges,
            "sqrt" => Self::Sqrt,
            _ => {
                return Err(err!(
                    Value,
                    "'{name}' is not a valid estimator for bins, as 'auto' is"
                ));
            }
        })
    }
}

impl BinRule {
    /// The number of bins over `range`, for `values` that all lie in it.
    pub(super) fn count(self, values: &ArrayRef, range: [f64; 2]) -> Result<isize> {
        if values.is_empty() {
            return Ok(1);
        }
        let least = if values.dtype().kind().is_integer() { 1.0 } else { 0.0 };
        let width = self.width(&values.astype(DType::of::<f64>())?, range)?;
        Ok(if width > 0.0 { ((range[1] - range[0]) / width.max(least)).ceil() as isize } else { 1 })
    }

    fn width(self, x: &ArrayRef, range: [f64; 2]) -> Result<f64> {
        let (n, spread) = (x.size() as f64, ptp(x, ..)?.item::<f64>()?);
        Ok(match self {
            Self::Auto => {
                let robust = Self::FreedmanDiaconis.width(x, range)?;
                robust.max(Self::Sqrt.width(x, range)? / 2.0).min(Self::Sturges.width(x, range)?)
            }
            Self::FreedmanDiaconis => {
                let between = diff(quantile(x, [0.25, 0.75], ..)?, 0)?.item::<f64>()?;
                2.0 * between * n.powf(-1.0 / 3.0)
            }
            Self::Doane | Self::Stone if spread == 0.0 => 0.0,
            Self::Doane if n <= 2.0 => 0.0,
            Self::Doane => {
                let scores = divide(subtract(x, x.mean(..)?)?, x.std(..)?)?;
                let skew = scores.pow(3)?.mean(..)?.item::<f64>()?;
                let error = (6.0 * (n - 2.0) / ((n + 1.0) * (n + 3.0))).sqrt();
                spread / (1.0 + n.log2() + (1.0 + skew.abs() / error).log2())
            }
            Self::Scott => (24.0 * PI.sqrt() / n).powf(1.0 / 3.0) * x.std(..)?.item::<f64>()?,
            Self::Stone => spread / cross_validated(x, range)?,
            Self::Rice => spread / (2.0 * n.powf(1.0 / 3.0)),
            Self::Sturges => spread / (n.log2() + 1.0),
            Self::Sqrt => spread / n.sqrt(),
        })
    }
}

/// The number of bins, up to 100 or `√n`, with the least estimated risk.
fn cross_validated(x: &ArrayRef, [low, high]: [f64; 2]) -> Result<f64> {
    let (n, mut best) = (x.size() as f64, (f64::INFINITY, 1.0));
    for bins in 1..=x.size().isqrt().max(100) {
        let (counts, _) = Histogram::new(x, bins).range(low, high).run()?;
        let squares: f64 = counts.iter::<i64>()?.map(|count| (count as f64 / n).powi(2)).sum();
        let risk = (2.0 - (n + 1.0) * squares) * bins as f64;
        if risk < best.0 {
            best = (risk, bins as f64);
        }
    }
    Ok(best.1)
}
