//! Functions of float32 and float64.

use core::hint::select_unpredictable;

use bytemuck::Pod;
use num_traits::{Float, FloatConst};
use strida_kernel::FpFlags;
#[allow(unused_imports)]
use strida_platform::float::*;
use strida_simd::Real;
use strida_simd::portable::One;

use super::each::{Bool, Both, Flagged, flag_if, functions};

/// What `Float` lacks, or would take from the platform's library.
pub(crate) trait Ieee: Pod + Float + FloatConst + Real {
    fn rint(self) -> Self;
    fn fma(self, factor: Self, addend: Self) -> Self;
    fn fmod(self, divisor: Self) -> Self;
    fn next_towards(self, other: Self) -> Self;
    /// The neighbour of a finite number that is further from zero.
    fn next_outward(self) -> Self;
    /// The mantissa, from a half up to one, and the exponent of a normal number.
    fn split(self) -> (Self, i32);
}

macro_rules! ieee {
    ($($type:ty: $fmod:ident $bits:ty),+) => {$(
        impl Ieee for $type {
            #[inline]
            fn rint(self) -> Self {
                self.round_ties_even()
            }

            #[inline(always)]
            fn fma(self, factor: Self, addend: Self) -> Self {
                strida_simd::Float::mul_add(One(self), One(factor), One(addend)).0
            }

            #[inline]
            fn fmod(self, divisor: Self) -> Self {
                libm::$fmod(self, divisor)
            }

            #[inline]
            fn next_towards(self, other: Self) -> Self {
                let is_outward = (other > self) == (self > 0.0);
                let step: $bits = if is_outward { 1 } else { !0 };
                let next = Self::from_bits(self.to_bits().wrapping_add(step));
                let next = if self == 0.0 { Self::from_bits(1).copysign(other) } else { next };
                let next = if self == other { other } else { next };
                if self.is_nan() | other.is_nan() { self + other } else { next }
            }

            #[inline]
            fn next_outward(self) -> Self {
                Self::from_bits(self.to_bits().wrapping_add(1))
            }

            #[inline]
            fn split(self) -> (Self, i32) {
                let (field, half) = (Self::INFINITY.to_bits(), Self::to_bits(0.5));
                let exponent = ((self.to_bits() & field) >> (Self::MANTISSA_DIGITS - 1)) as i32;
                (Self::from_bits(self.to_bits() & !field | half), exponent + Self::MIN_EXP - 1)
            }
        }
    )+};
}

ieee!(f32: fmodf u32, f64: fmod u64);

functions! {
    <T: Float>
    add(a, b) -> T = a + b;
    subtract(a, b) -> T = a - b;
    multiply(a, b) -> T = a * b;
    divide(a, b) -> T = a / b;
    square(a) -> T = a * a;
    reciprocal(a) -> T = T::one() / a;
    sqrt(a) -> T = a.sqrt();
    negative(a) -> T = -a;
    positive(a) -> T = a;
    absolute(a) -> T = a.abs();
    copysign(a, b) -> T = a.copysign(b);
    sign(a) -> T = if a.is_nan() { a } else if a.is_zero() { T::zero() } else { T::one().copysign(a) };
    heaviside(a, at_zero) -> T = if a.is_zero() { at_zero } else { maximum(sign(a), T::zero()) };
    floor(a) -> T = a.floor();
    ceil(a) -> T = a.ceil();
    trunc(a) -> T = a.trunc();

    // Of two zeros, these give the second, as NumPy does on x86-64.
    maximum(a, b) -> T = if a.is_nan() { a } else { select_unpredictable(a > b, a, b) };
    minimum(a, b) -> T = if a.is_nan() { a } else { select_unpredictable(a < b, a, b) };
    fmax(a, b) -> T = if (a > b) | b.is_nan() { a } else { b };
    fmin(a, b) -> T = if (a < b) | b.is_nan() { a } else { b };
    clip(x, low, high) -> T = minimum(maximum(x, low), high);

    equal(a, b) -> Bool = Bool::new(a == b);
    not_equal(a, b) -> Bool = Bool::new(a != b);
    less(a, b) -> Bool = Bool::new(a < b);
    less_equal(a, b) -> Bool = Bool::new(a <= b);
    greater(a, b) -> Bool = Bool::new(a > b);
    greater_equal(a, b) -> Bool = Bool::new(a >= b);
    logical_and(a, b) -> Bool = Bool::new(!a.is_zero() & !b.is_zero());
    logical_or(a, b) -> Bool = Bool::new(!a.is_zero() | !b.is_zero());
    logical_xor(a, b) -> Bool = Bool::new(a.is_zero() != b.is_zero());
    logical_not(a) -> Bool = Bool::new(a.is_zero());
    isnan(a) -> Bool = Bool::new(a.is_nan());
    isinf(a) -> Bool = Bool::new(a.is_infinite());
    isfinite(a) -> Bool = Bool::new(a.is_finite());
    signbit(a) -> Bool = Bool::new(a.is_sign_negative());
}

functions! {
    <T: Ieee>
    rint(a) -> T = a.rint();
    degrees(a) -> T = a * (T::from_f64(180.0) / T::PI());
    radians(a) -> T = a * (T::PI() / T::from_f64(180.0));
    fmod(a, b) -> Flagged<T> = judged(a.fmod(b), [a, b]);
    remainder(a, b) -> Flagged<T> = judged(floored(a, b).1, [a, b]);
}

pub(crate) use {absolute as fabs, degrees as rad2deg, positive as conjugate, radians as deg2rad};

/// `result`, with "invalid" if it is a new NaN and "overflow" if it is a new infinity.
#[inline]
fn judged<T: Float>(result: T, [a, b]: [T; 2]) -> Flagged<T> {
    let flags = if result.is_finite() {
        FpFlags::NONE
    } else if result.is_nan() {
        flag_if(!a.is_nan() && !b.is_nan(), FpFlags::INVALID)
    } else {
        flag_if(a.is_finite() && b.is_finite(), FpFlags::OVERFLOW)
    };
    Flagged(result, flags)
}

/// Python's `divmod`. The remainder is exact before its sign is mended, so the quotient is within
/// a rounding error of a whole number.
#[inline]
fn floored<T: Ieee>(a: T, b: T) -> Both<T, T> {
    let (x, y): (f64, f64) = (a.into(), b.into());
    // A float32 times a whole number of this size is exact in float64, and so is the rest.
    if size_of::<T>() == 4 && x.abs() < y.abs() * 1_048_576.0 && y.is_finite() {
        let (ratio, whole) = (x / y, f64::from((x / y) as i32));
        let (whole, rest) = match x - whole * y {
            rest if rest != 0.0 && (rest < 0.0) != (y < 0.0) => (whole - 1.0, rest + y),
            rest => (whole, rest),
        };
        return Both(T::from_f64(whole.copysign(ratio)), T::from_f64(rest.copysign(y)));
    }
    let rest = a.fmod(b);
    if b.is_zero() {
        return Both(a / b, rest);
    }
    let quotient = (a - rest) / b;
    let (quotient, rest) = if rest.is_zero() {
        (quotient, rest.copysign(b))
    } else if (rest < T::zero()) != (b < T::zero()) {
        (quotient - T::one(), rest + b)
    } else {
        (quotient, rest)
    };
    if quotient.is_zero() {
        return Both(quotient.copysign(a / b), rest);
    }
    let below = quotient.floor();
    Both(if quotient - below > T::from_f64(0.5) { below + T::one() } else { below }, rest)
}

#[inline]
fn quotient_errors<T: Ieee>(quotient: T, a: T, b: T) -> FpFlags {
    let flags = judged(quotient, [a, b]).1;
    if b.is_zero() && flags == FpFlags::OVERFLOW { FpFlags::DIVIDE } else { flags }
}

#[inline]
pub(crate) fn floor_divide<T: Ieee>(a: T, b: T) -> Flagged<T> {
    let quotient = floored(a, b).0;
    Flagged(quotient, quotient_errors(quotient, a, b))
}

#[inline]
pub(crate) fn divmod<T: Ieee>(a: T, b: T) -> Flagged<Both<T, T>> {
    let Both(quotient, rest) = floored(a, b);
    Flagged(Both(quotient, rest), quotient_errors(quotient, a, b) | judged(rest, [a, b]).1)
}

#[inline]
pub(crate) fn nextafter<T: Ieee>(from: T, towards: T) -> Flagged<T> {
    let next = from.next_towards(towards);
    let tiny = (from != towards) & (next.abs() < T::min_positive_value());
    let huge = next.is_infinite() & from.is_finite();
    Flagged(next, flag_if(huge, FpFlags::OVERFLOW) | flag_if(tiny, FpFlags::UNDERFLOW))
}

#[inline]
pub(crate) fn spacing<T: Ieee>(x: T) -> Flagged<T> {
    // Both zeros count as the positive one.
    let (x, size) = (x + T::zero(), x.abs());
    let next = if size < T::infinity() { x.next_outward() } else { x };
    let tiny = (next.abs() < T::min_positive_value()) & (size > T::zero());
    let flags = flag_if(size == T::max_value(), FpFlags::OVERFLOW);
    Flagged(next - x, flags | flag_if(tiny, FpFlags::UNDERFLOW))
}

#[inline]
pub(crate) fn modf<T: Ieee>(x: T) -> Both<T, T> {
    let whole = x.trunc();
    Both(if x.is_infinite() { T::zero() } else { x - whole }.copysign(x), whole)
}

#[inline]
pub(crate) fn frexp<T: Ieee>(x: T) -> Both<T, i32> {
    let is_subnormal = x.abs() < T::min_positive_value();
    let (scale, shift) =
        if is_subnormal { (T::from_f64(2_f64.powi(64)), 64) } else { (T::one(), 0) };
    let (mantissa, exponent) = (x * scale).split();
    let is_number =
        (T::min_positive_value().split().1..=T::max_value().split().1).contains(&exponent);
    Both(if is_number { mantissa } else { x }, if is_number { exponent - shift } else { 0 })
}

#[inline]
pub(crate) fn ldexp<T: Ieee, E: Into<i64>>(x: T, exponent: E) -> Flagged<T>
where
    One<T>: strida_simd::Float,
{
    let (exponent, mut flags) = (exponent.into().clamp(-5000, 5000), FpFlags::NONE);
    let exponent = strida_simd::Int::constant(strida_simd::Float::to_bits(One(x)), exponent);
    Flagged(strida_simd::math::ldexp(One(x), exponent, &mut flags).0, flags)
}
