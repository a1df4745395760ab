//! Scaling by powers of two.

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
    let result = scaled(x, n);
    let (size, is_number) = (result.abs(), x.is_finite() & x.ne(0.0));
    raise(flags, FpFlags::OVERFLOW, is_number & size.gt(V::HUGE));
    let tiny = is_number & size.lt(V::TINY);
    if tiny.any() {
        raise(flags, FpFlags::UNDERFLOW, tiny & scaled(result, n.constant(0) - n).ne(x));
    }
    result
}

/// A large `n` is taken in three steps. A step down leaves a whole mantissa for the last, so that
/// if it has to round, the result is zero.
#[inline(always)]
fn scaled<V: Float>(mut x: V, mut n: V::Bits) -> V {
    let (least, down) = (1 - V::BIAS, i64::from(V::FRACTION) + 2 - V::BIAS);
    if (n.gt(V::BIAS) | n.lt(least)).any() {
        for _ in 0..2 {
            let step = Vector::select(n.lt(least), n.constant(down), n.constant(0));
            let step = Vector::select(n.gt(V::BIAS), n.constant(V::BIAS), step);
            (x, n) = (x * exp2::<V>(step), n - step);
        }
        n = Vector::select(n.lt(least), n.constant(least), n);
        n = Vector::select(n.gt(V::BIAS), n.constant(V::BIAS), n);
    }
    x * exp2::<V>(n)
}

/// `2^n`, if that is normal.
#[inline(always)]
fn exp2<V: Float>(n: V::Bits) -> V {
    V::from_bits((n + V::BIAS) << V::FRACTION)
}
