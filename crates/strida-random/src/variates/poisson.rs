//! Poisson variates.

use super::factorial::log_gamma_after;
use crate::Stream;

/// The largest mean: ten standard deviations below the end of int64.
pub const MOST: f64 = i64::MAX as f64 - 10.0 * 3_037_000_499.976_05;

pub enum Poisson {
    Zero,
    /// Counts the uniform factors that keep a product above `exp(-mean)`.
    Product {
        threshold: f64,
    },
    /// Hörmann's transformed rejection with squeeze, PTRS (1993).
    Rejection {
        mean: f64,
        a: f64,
        b: f64,
        sure_below: f64,
    },
}

impl Poisson {
    #[inline]
    pub fn new(mean: f64) -> Self {
        match mean {
            0.0 => Self::Zero,
            10.0.. => {
                let b = 0.931 + 2.53 * mean.sqrt();
                let (a, sure_below) = (-0.059 + 0.02483 * b, 0.9277 - 3.6224 / (b - 2.0));
                Self::Rejection { mean, a, b, sure_below }
            }
            _ => Self::Product { threshold: (-mean).exp() },
        }
    }

    #[inline]
    pub fn sample(&self, stream: &mut Stream<'_>) -> i64 {
        match *self {
            Self::Zero => 0,
            Self::Product { threshold } => {
                let (mut count, mut product) = (0, stream.unit());
                while product > threshold {
                    (count, product) = (count + 1, product * stream.unit());
                }
                count
            }
            Self::Rejection { mean, a, b, sure_below } => loop {
                let (u, v) = (stream.unit() - 0.5, stream.unit());
                let margin = 0.5 - u.abs();
                // An infinite mean gives NaN here, and so the largest count.
                let x = ((2.0 * a / margin + b) * u + mean + 0.43).min(f64::MAX);
                let k = x as i64;
                if margin >= 0.07 && v <= sure_below {
                    return k;
                }
                if x < 0.0 || (margin < 0.013 && v > margin) {
                    continue;
                }
                let hat = (1.1239 + 1.1328 / (b - 3.4)).ln();
                let height = v.ln() + hat - (a / (margin * margin) + b).ln();
                if height <= -mean + k as f64 * mean.ln() - log_gamma_after(k) {
                    return k;
                }
            },
        }
    }
}
