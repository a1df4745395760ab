//! Complex arithmetic.

use core::cmp::Ordering;

use super::real::Real;

/// A real and an imaginary part.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pair(pub(super) Real, pub(super) Real);

/// By real parts and then by imaginary ones. A NaN in any part leaves two numbers unordered.
impl PartialOrd for Pair {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.0.partial_cmp(&other.0)?.then(self.1.partial_cmp(&other.1)?))
    }
}

impl Pair {
    pub(super) fn has_nan(self) -> bool {
        self.0.is_nan() || self.1.is_nan()
    }

    pub(super) fn times(self, Self(c, d): Self) -> Self {
        let Self(a, b) = self;
        Self(a * c - b * d, a * d + b * c)
    }

    /// Smith's algorithm, which divides through by the divisor's larger part and so squares nothing.
    pub(super) fn over(self, Self(c, d): Self) -> Self {
        let Self(a, b) = self;
        if c.is_zero() && d.is_zero() {
            Self(a / c.abs(), b / c.abs())
        } else if c.abs() >= d.abs() {
            let ratio = d / c;
            let scale = Real::one() / (c + d * ratio);
            Self((a + b * ratio) * scale, (b - a * ratio) * scale)
        } else {
            let ratio = c / d;
            let scale = Real::one() / (d + c * ratio);
            Self((a * ratio + b) * scale, (b * ratio - a) * scale)
        }
    }
}
