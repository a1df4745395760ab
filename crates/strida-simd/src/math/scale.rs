//! Scaling by powers of two.
//!
//! It works on the bits, since many processors multiply subnormal numbers very slowly.

use strida_kernel::FpFlags;

use super::rare::raise;
use super::width::Format;
use crate::{Float, Int, Mask, Vector};

/// `x * 2^n`, rounded once.
///
/// ```
/// # use strida_kernel::FpFlags;
/// # use strida_simd::{math, portable::One};
/// assert_eq!(math::ldexp(One(3.0_f64), One(4_i64), &mut { FpFlags::NONE }).0, 48.0);
/// ```
#[inline(always)]
pub fn ldexp<V: Float>(x: V, n: V::Bits, flags: &mut FpFlags) -> V {
    let before = x.abs().to_bits().shr_logical(V::FRACTION);
    if (is_normal::<V>(before) & is_normal::<V>(before + n)).all() {
        return V::from_bits(x.to_bits() + (n << V::FRACTION));
    }
    // A subnormal number is handled as a count of the least one, which is `2^-unit`. Adding `whole`
    // rounds a count, and leaves it in the low bits.
    let (unit, whole) = (V::BIAS - 1 + i64::from(V::FRACTION), (1_u64 << V::FRACTION) as f64);
    let (is_subnormal, whole_bits) = (before.eq(0_i64), x.constant(whole).to_bits());
    let count = V::from_bits(x.abs().to_bits() | whole_bits) - whole;
    let size = V::select(is_subnormal, count, x.abs());
    let n = at_least(Vector::select(n.gt(4 * V::BIAS), n.constant(4 * V::BIAS), n), -4 * V::BIAS);
    let after = size.to_bits().shr_logical(V::FRACTION) + Vector::select(is_subnormal, n - unit, n);

    let count = with_exponent(size, at_least(after + unit, 1));
    let subnormal = V::from_bits((count + whole).to_bits() - whole_bits);
    let (is_number, over) = (x.is_finite() & x.ne(0.0), after.gt(2 * V::BIAS));
    let size = V::select(after.lt(1_i64), subnormal, with_exponent(size, after));
    let size = size.replace(over, f64::INFINITY);
    raise(flags, FpFlags::OVERFLOW, is_number & over);
    raise(
        flags,
        FpFlags::UNDERFLOW,
        is_number & size.lt(V::TINY) & (count + whole - whole).ne(count),
    );
    V::select(is_number, size.copysign(x), x)
}

/// Whether a biased exponent is that of a normal number.
#[inline(always)]
fn is_normal<V: Float>(exponent: V::Bits) -> V::Mask {
    exponent.gt(0_i64) & exponent.le(2 * V::BIAS)
}

/// The mantissa of `x` with another biased exponent.
#[inline(always)]
fn with_exponent<V: Float>(x: V, exponent: V::Bits) -> V {
    V::from_bits(x.to_bits() & ((1_i64 << V::FRACTION) - 1) | exponent << V::FRACTION)
}

#[inline(always)]
fn at_least<I: Int>(n: I, least: i64) -> I {
    I::select(n.lt(n.constant(least)), n.constant(least), n)
}
