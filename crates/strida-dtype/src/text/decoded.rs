//! Floats of any format, taken apart for printing.

use rustc_apfloat::Float;

use crate::{Complex, Extended, Item, Soft};

/// The exact value of a binary float of any format, from an `f64` or a [`LongDouble`](crate::LongDouble).
#[derive(Clone, Copy, Debug)]
pub struct Decoded {
    near: f64,
    /// If the value is finite, its size is exactly `mantissa` times two to the power `exponent`.
    pub(super) mantissa: u128,
    pub(super) exponent: i32,
}

impl Decoded {
    /// The real and imaginary parts of a number, with nothing rounded away from a float.
    pub fn parts(item: Item<'_>) -> Option<[Self; 2]> {
        if let Some(z) = item.to_number().map(|number| number.to_complex()) {
            return Some([z.re.into(), z.im.into()]);
        }
        Extended::parts(item).map(|Complex { re, im }| [re.into(), im.into()])
    }

    /// The nearest `f64` that is zero, infinite or NaN only if the value is, and has its sign.
    pub fn near(self) -> f64 {
        self.near
    }

    /// The value without its sign.
    #[must_use]
    pub fn abs(self) -> Self {
        Self { near: self.near.abs(), ..self }
    }
}

impl From<f64> for Decoded {
    fn from(x: f64) -> Self {
        let (mantissa, exponent, _) = num_traits::Float::integer_decode(x);
        Self { near: x, mantissa: mantissa.into(), exponent: exponent.into() }
    }
}

impl From<Extended> for Decoded {
    fn from(value: Extended) -> Self {
        let (x, near) = (value.soft(), value.to_f64());
        if !x.is_finite_non_zero() {
            return near.into();
        }
        let exponent = x.ilogb() + 1 - Soft::PRECISION as i32;
        Self {
            near: near.abs().clamp(f64::from_bits(1), f64::MAX).copysign(near),
            mantissa: x.abs().scalbn(-exponent).to_u128(128).value,
            exponent,
        }
    }
}
