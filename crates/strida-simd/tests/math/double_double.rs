//! Numbers of about 104 bits, as unevaluated sums of two `f64`.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The nearest `f64`, and the rest.
#[derive(Clone, Copy, Debug)]
pub struct Wide(pub f64, pub f64);

impl Wide {
    /// Knuth's exact sum.
    fn sum(a: f64, b: f64) -> Self {
        let sum = a + b;
        let from_b = sum - a;
        Self(sum, (a - (sum - from_b)) + (b - from_b))
    }

    /// `2^exponent self`.
    pub fn scale(self, exponent: i32) -> Self {
        Self(libm::scalbn(self.0, exponent), libm::scalbn(self.1, exponent))
    }

    pub fn sqrt(self) -> Self {
        let root = Self::from(self.0.sqrt());
        if root.0 == 0.0 { root } else { root + (self - root * root) / (root * 2.0) }
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self(value, 0.0)
    }
}

impl From<[f64; 2]> for Wide {
    fn from([head, tail]: [f64; 2]) -> Self {
        Self(head, tail)
    }
}

impl Neg for Wide {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Into<Wide>> Add<T> for Wide {
    type Output = Self;
    fn add(self, other: T) -> Self {
        let other = other.into();
        let (heads, tails) = (Self::sum(self.0, other.0), Self::sum(self.1, other.1));
        let rough = Self::sum(heads.0, heads.1 + tails.0);
        Self::sum(rough.0, rough.1 + tails.1)
    }
}

impl<T: Into<Wide>> Sub<T> for Wide {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self.add(other.into().neg())
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let head = self.0 * other.0;
        Self::sum(head, self.0.mul_add(other.0, -head) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Self;
    fn div(self, other: T) -> Self {
        let other = other.into();
        let head = self.0 / other.0;
        Self::sum(head, (self - other * head).0 / other.0)
    }
}
