//! Functions of integers. Arithmetic wraps.

use core::fmt::Display;

use bytemuck::Pod;
use num_traits::{AsPrimitive, PrimInt, WrappingAdd, WrappingMul, WrappingNeg, WrappingSub};
use strida_dtype::{Error, err};
use strida_kernel::FpFlags;

use super::cast::Target;
use super::each::{Bool, Both, Fallible, Flagged, flag_if, functions};

pub(crate) trait Integer:
    Pod
    + PrimInt
    + WrappingAdd
    + WrappingSub
    + WrappingMul
    + WrappingNeg
    + AsPrimitive<u64>
    + Target
    + Display
{
    const BITS: u64 = 8 * size_of::<Self>() as u64;
}

impl Integer for i8 {}
impl Integer for u8 {}
impl Integer for i16 {}
impl Integer for u16 {}
impl Integer for i32 {}
impl Integer for u32 {}
impl Integer for i64 {}
impl Integer for u64 {}

functions! {
    <T: Integer>
    add(a, b) -> T = a.wrapping_add(&b);
    subtract(a, b) -> T = a.wrapping_sub(&b);
    multiply(a, b) -> T = a.wrapping_mul(&b);
    square(a) -> T = a.wrapping_mul(&a);
    negative(a) -> T = a.wrapping_neg();
    positive(a) -> T = a;
    absolute(a) -> T = if a < T::zero() { a.wrapping_neg() } else { a };
    sign(a) -> T = if a < T::zero() { !T::zero() } else { a.min(T::one()) };
    maximum(a, b) -> T = a.max(b);
    minimum(a, b) -> T = a.min(b);
    clip(x, low, high) -> T = x.max(low).min(high);

    floor_divide(a, b) -> Flagged<T> = { let Flagged(both, flags) = divmod(a, b); Flagged(both.0, flags) };
    remainder(a, b) -> Flagged<T> = { let Flagged(both, flags) = divmod(a, b); Flagged(both.1, flags.without(FpFlags::OVERFLOW)) };
    fmod(a, b) -> Flagged<T> = { let Flagged(both, flags) = truncating(a, b); Flagged(both.1, flags.without(FpFlags::OVERFLOW)) };

    bitwise_and(a, b) -> T = a & b;
    bitwise_or(a, b) -> T = a | b;
    bitwise_xor(a, b) -> T = a ^ b;
    invert(a) -> T = !a;
    bitwise_count(a) -> u8 = absolute(a).count_ones() as u8;
    // A negative count is a huge one.
    left_shift(a, count) -> T = if count.as_() < T::BITS { a << count.as_() as usize } else { T::zero() };
    right_shift(a, count) -> T = if count.as_() < T::BITS { a >> count.as_() as usize } else { sign(a).min(T::zero()) };

    equal(a, b) -> Bool = Bool::new(a == b);
    not_equal(a, b) -> Bool = Bool::new(a != b);
    less(a, b) -> Bool = Bool::new(a < b);
    less_equal(a, b) -> Bool = Bool::new(a <= b);
    greater(a, b) -> Bool = Bool::new(a > b);
    greater_equal(a, b) -> Bool = Bool::new(a >= b);
    logical_and(a, b) -> Bool = Bool::new(!a.is_zero() & !b.is_zero());
    logical_or(a, b) -> Bool = Bool::new(!(a | b).is_zero());
    logical_xor(a, b) -> Bool = Bool::new(a.is_zero() != b.is_zero());
    logical_not(a) -> Bool = Bool::new(a.is_zero());
    isnan(_a) -> Bool = Bool::new(false);
    isfinite(_a) -> Bool = Bool::new(true);
}

pub(crate) use {isnan as isinf, maximum as fmax, minimum as fmin};
pub(crate) use {positive as ceil, positive as conjugate, positive as floor, positive as trunc};

/// The quotient rounded towards zero and its remainder, for every pair of integers.
#[inline]
fn truncating<T: Integer>(a: T, b: T) -> Flagged<Both<T, T>> {
    if T::BITS < 32 {
        truncating_as_floats(a.as_() as i32, b.as_() as i32)
    } else if b.is_zero() {
        Flagged(Both(b, b), FpFlags::INTEGER_DIVIDE)
    } else if b < T::zero() && b == !T::zero() {
        Flagged(Both(a.wrapping_neg(), T::zero()), flag_if(a == T::min_value(), FpFlags::OVERFLOW))
    } else {
        Flagged(Both(a / b, a % b), FpFlags::NONE)
    }
}

/// [`truncating`] for operands of up to 16 bits, without a branch. A quotient that is not whole is
/// further from the next integer than float32 rounds.
#[inline]
fn truncating_as_floats<T: Integer>(a: i32, b: i32) -> Flagged<Both<T, T>> {
    let (a, divisor) = (a & -i32::from(b != 0), b | i32::from(b == 0));
    // SAFETY: the quotient is finite, and no larger than the dividend.
    let quotient: i32 = unsafe { (a as f32 / divisor as f32).to_int_unchecked() };
    let flags = flag_if(b == 0, FpFlags::INTEGER_DIVIDE)
        | flag_if(quotient > T::max_value().as_() as i32, FpFlags::OVERFLOW);
    let narrow = |x: i32| T::from_signed(x.into()).0;
    Flagged(Both(narrow(quotient), narrow(a - quotient * divisor)), flags)
}

#[inline]
pub(crate) fn divmod<T: Integer>(a: T, b: T) -> Flagged<Both<T, T>> {
    let Flagged(Both(quotient, rest), flags) = truncating(a, b);
    let too_high = !rest.is_zero() & ((rest ^ b) < T::zero());
    let step = core::hint::select_unpredictable(too_high, !T::zero(), T::zero());
    Flagged(Both(add(quotient, step), add(rest, b & step)), flags)
}

/// NumPy divides in floating point and casts back, which shows at zero.
#[inline]
pub(crate) fn reciprocal<T: Integer>(a: T) -> Flagged<T> {
    if a.is_zero() {
        Flagged(T::from_real(f64::INFINITY).0, FpFlags::DIVIDE | FpFlags::INVALID)
    } else {
        Flagged(if absolute(a).is_one() { a } else { T::zero() }, FpFlags::NONE)
    }
}

#[inline]
pub(crate) fn power<T: Integer>(base: T, exponent: T) -> Fallible<T> {
    if exponent < T::zero() {
        return Fallible(Err(negative_power(exponent.as_() as i64)));
    }
    let (mut base, mut exponent): (T, u64) = (base, exponent.as_());
    let mut result = if exponent & 1 == 1 { base } else { T::one() };
    while exponent > 1 {
        (base, exponent) = (square(base), exponent >> 1);
        if exponent & 1 == 1 {
            result = multiply(result, base);
        }
    }
    Fallible(Ok(result))
}

#[cold]
fn negative_power(exponent: i64) -> Error {
    err!(
        Value,
        "cannot raise an integer to the negative power {exponent}; cast the base to a float, or use float_power"
    )
}

#[inline]
pub(crate) fn gcd<T: Integer>(a: T, b: T) -> T {
    T::from_unsigned(binary_gcd(magnitude(a), magnitude(b))).0
}

#[inline]
pub(crate) fn lcm<T: Integer>(a: T, b: T) -> T {
    let (a, b) = (magnitude(a), magnitude(b));
    T::from_unsigned(a.checked_div(binary_gcd(a, b)).unwrap_or(0).wrapping_mul(b)).0
}

#[inline]
fn magnitude<T: Integer>(a: T) -> u64 {
    let bits: u64 = a.as_();
    if a < T::zero() { bits.wrapping_neg() } else { bits }
}

/// Stein's algorithm.
fn binary_gcd(a: u64, b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let twos = (a | b).trailing_zeros();
    let (mut a, mut b) = (a >> a.trailing_zeros(), b >> b.trailing_zeros());
    while a != b {
        // The zeros are counted while the sign of the difference is still being found.
        (a, b) = (a.min(b), a.abs_diff(b) >> a.wrapping_sub(b).trailing_zeros());
    }
    a << twos
}
