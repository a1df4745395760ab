//! Remainders and rounded quotients of floats.

use strida_kernel::FpFlags;

use crate::{Float, Mask, Real};

/// C's `fmod`, which is exact.
///
/// While whole numbers are exact, the rounded quotient is the true one or the next. Either leaves
/// less than the divisor, which one fused operation gets exactly.
#[inline(always)]
pub(super) fn fmod<V: Float>(a: V, b: V, flags: &mut FpFlags) -> V {
    let (x, y) = (a.abs(), b.abs());
    let quotient = (x / y).trunc();
    let whole = if size_of::<V::Lane>() == 4 { 1_u64 << 23 } else { 1 << 52 };
    if (quotient.lt(whole as f64) & y.lt(f64::INFINITY) | a.is_nan()).all() {
        let rest = (-quotient).mul_add(y, x);
        return V::select(rest.lt(0.0), rest + y, rest).copysign(a);
    }
    let mut lanes = a.to_array();
    *flags |= each_lane(lanes.as_mut(), b.to_array().as_ref());
    V::from_array(a.isa(), lanes)
}

#[cold]
fn each_lane<T: Real>(dividends: &mut [T], divisors: &[T]) -> FpFlags {
    let mut flags = FpFlags::NONE;
    for (lane, &divisor) in dividends.iter_mut().zip(divisors) {
        let (a, b): (f64, f64) = ((*lane).into(), divisor.into());
        let rest = libm::fmod(a, b);
        if rest.is_nan() && !a.is_nan() && !b.is_nan() {
            flags = FpFlags::INVALID;
        }
        *lane = T::from_f64(rest);
    }
    flags
}

/// Where the quotient that `rest` belongs to was rounded up.
#[inline(always)]
fn rounded_up<V: Float>(rest: V, b: V) -> V::Mask {
    rest.ne(0.0) & (rest.lt(0.0) ^ b.lt(0.0))
}

#[inline(always)]
pub(super) fn remainder<V: Float>(a: V, b: V, flags: &mut FpFlags) -> V {
    let rest = fmod(a, b, flags);
    V::select(rounded_up(rest, b), rest + b, rest).copysign(b)
}

#[inline(always)]
pub(super) fn floor_divide<V: Float>(a: V, b: V, flags: &mut FpFlags) -> V {
    let rest = fmod(a, b, &mut { FpFlags::NONE });
    let near = (a - rest) / b;
    let near = V::select(rounded_up(rest, b), near - 1.0, near);
    let below = near.floor();
    let whole = V::select((near - below).gt(0.5), below + 1.0, below);
    let plain = a / b;
    let quotient = V::select(b.eq(0.0), plain, whole.copysign(plain));
    if !quotient.abs().lt(f64::INFINITY).all() {
        let infinite = quotient.abs().eq(f64::INFINITY) & a.abs().lt(f64::INFINITY);
        for (error, lanes) in [
            (FpFlags::INVALID, quotient.is_nan() & !a.is_nan() & !b.is_nan()),
            (FpFlags::DIVIDE, infinite & b.eq(0.0)),
            (FpFlags::OVERFLOW, infinite & b.ne(0.0)),
        ] {
            *flags |= if lanes.any() { error } else { FpFlags::NONE };
        }
    }
    quotient
}
