//! What differs between float32 and float64, and the bit tricks that depend on it.

use crate::{Float, Int, Vector};

/// A value for float32 lanes, and one for float64 lanes.
#[derive(Clone, Copy)]
pub struct ByWidth<T>(pub T, pub T);

impl<T: Copy> ByWidth<T> {
    #[inline(always)]
    pub const fn of<V: Float>(self) -> T {
        if V::SINGLE { self.0 } else { self.1 }
    }
}

/// The format of a vector's lanes.
pub trait Format: Float {
    const SINGLE: bool = size_of::<Self::Lane>() == 4;
    /// The number of stored bits of the mantissa.
    const FRACTION: u32 = ByWidth(23, 52).of::<Self>();
    const BIAS: i64 = ByWidth(127, 1023).of::<Self>();
    /// The smallest normal number.
    const TINY: f64 = ByWidth(f32::MIN_POSITIVE as f64, f64::MIN_POSITIVE).of::<Self>();
    /// The largest finite number.
    const HUGE: f64 = ByWidth(f32::MAX as f64, f64::MAX).of::<Self>();
    /// A number whose last place is 1, with room for a small integer of either sign.
    const SHIFTER: f64 = (3_u64 << (Self::FRACTION - 1)) as f64;

    /// Negates the lanes where `sign` has the sign bit.
    #[inline(always)]
    fn flip(self, sign: Self::Bits) -> Self {
        Self::from_bits(self.to_bits() ^ sign)
    }

    /// `value` where `mask` is set, and `self` elsewhere.
    #[inline(always)]
    fn replace(self, mask: Self::Mask, value: f64) -> Self {
        Self::select(mask, self.constant(value), self)
    }

    /// Caps the lanes at `limit`, and keeps NaN.
    #[inline(always)]
    fn at_most(self, limit: f64) -> Self {
        self.replace(self.gt(limit), limit)
    }

    /// Raises the lanes to `limit`, and keeps NaN.
    #[inline(always)]
    fn at_least(self, limit: f64) -> Self {
        self.replace(self.lt(limit), limit)
    }

    #[inline(always)]
    fn is_finite(self) -> Self::Mask {
        self.abs().le(Self::HUGE)
    }

    /// Where the lane is negative, zero, subnormal, infinite or NaN.
    #[inline(always)]
    fn is_not_positive_normal(self) -> Self::Mask {
        // One more in the exponent carries infinity and NaN into the sign.
        (self.to_bits() + (1_i64 << Self::FRACTION)).lt(2_i64 << Self::FRACTION)
    }

    /// Splits a positive normal number into `2^k m`, with `m` from 181/256, just under `√½`, up
    /// to twice that.
    #[inline(always)]
    fn decompose(self) -> (Whole<Self>, Self) {
        let offset = self.constant(1.0).to_bits() - self.constant(LEAST_MANTISSA).to_bits();
        let biased = (self.to_bits() + offset).shr_logical(Self::FRACTION);
        let k =
            Whole(Self::from_bits(biased + (self.constant(Self::SHIFTER).to_bits() - Self::BIAS)));
        (k, Self::from_bits(self.to_bits() - k.exponent()))
    }
}

impl<V: Float> Format for V {}

/// The smallest mantissa that [`Format::decompose`] gives.
pub const LEAST_MANTISSA: f64 = 181.0 / 256.0;

/// A small integer, added to [`Format::SHIFTER`]: both its value and its bits are one step away.
#[derive(Clone, Copy)]
pub struct Whole<V>(V);

impl<V: Float> Whole<V> {
    /// The integer nearest to `x`.
    #[inline(always)]
    pub fn nearest(x: V) -> Self {
        Self(x + V::SHIFTER)
    }

    /// The integer nearest to `x * factor`.
    #[inline(always)]
    pub fn nearest_product(x: V, factor: f64) -> Self {
        Self(x.mul_add(factor, V::SHIFTER))
    }

    #[inline(always)]
    pub fn value(self) -> V {
        self.0 - V::SHIFTER
    }

    /// An integer with the same low bits.
    #[inline(always)]
    pub fn low_bits(self) -> V::Bits {
        self.0.to_bits()
    }

    /// What to add to the bits of a normal number, to multiply it by `2^self`.
    #[inline(always)]
    pub fn exponent(self) -> V::Bits {
        self.low_bits() << V::FRACTION
    }

    /// `2^self x`, if that and `x` are normal.
    #[inline(always)]
    pub fn scale(self, x: V) -> V {
        V::from_bits(x.to_bits() + self.exponent())
    }

    /// `2^-self x`, if that and `x` are normal.
    #[inline(always)]
    pub fn unscale(self, x: V) -> V {
        V::from_bits(x.to_bits() - self.exponent())
    }
}

/// A [`Whole`] that includes the exponent's bias, which leaves its power of two one shift away.
#[derive(Clone, Copy)]
pub struct Exponent<V>(V);

impl<V: Float> Exponent<V> {
    const SHIFTER: f64 = V::SHIFTER + V::BIAS as f64;

    /// An integer nearest to `x * factor`.
    #[inline(always)]
    pub fn nearest_product(x: V, factor: f64) -> Self {
        Self(x.mul_add(factor, Self::SHIFTER))
    }

    /// An integer nearest to `x`.
    #[inline(always)]
    pub fn nearest(x: V) -> Self {
        Self(x + Self::SHIFTER)
    }

    #[inline(always)]
    pub fn value(self) -> V {
        self.0 - Self::SHIFTER
    }

    /// `2^self`, if that is normal.
    #[inline(always)]
    pub fn exp2(self) -> V {
        V::from_bits(self.0.to_bits() << V::FRACTION)
    }
}
