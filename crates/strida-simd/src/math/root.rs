//! The cube root and the hypotenuse.

use strida_kernel::FpFlags;

use super::generated::coefficients::{CBRT, CBRT_OF_TWO};
use super::polynomial::horner;
use super::rare::{Scalar, mend, mend_with, raise, unusual};
use super::width::{Format, Whole};
use crate::Float;

/// The cube root. It is exact for cubes.
#[inline(always)]
pub fn cbrt<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let a = x.abs();
    let (k, mantissa) = a.decompose();
    let third = Whole::nearest_product(k.value(), 1.0 / 3.0);
    let left_over = third.value().mul_add(-3.0, k.value());
    let cube = Whole::nearest(left_over).scale(mantissa);
    let guess = horner(mantissa, CBRT.of::<V>()) * horner(left_over, CBRT_OF_TWO);
    // One step of Halley's method triples the number of correct digits.
    let residual = (-(guess * guess)).mul_add(guess, cube);
    let root = guess.mul_add(residual / residual.mul_add(-2.0, cube * 3.0), guess);
    let result = third.scale(root).flip(x.sign_bit());
    let special = a.is_not_positive_normal();
    if unusual(special) {
        let subnormal = a.gt(0.0) & a.lt(V::TINY);
        return mend(V::select(special, x, result), subnormal, x, libm::cbrt, flags);
    }
    result
}

/// `√(x² + y²)`, without overflow or underflow on the way.
#[inline(always)]
pub fn hypot<V: Float>(x: V, y: V, flags: &mut FpFlags) -> V {
    // Not fused, so that the arguments commute.
    let sum = x * x + y * y;
    // Above this, a square that underflowed lost nothing that matters.
    let least = V::TINY * (4_u64 << V::FRACTION) as f64;
    let special = !(sum.ge(least) & sum.le(V::HUGE));
    if unusual(special) {
        let (origin, oblique) = (x.eq(0.0) & y.eq(0.0), x.ne(0.0) & y.ne(0.0));
        let scalar = Scalar::Binary(libm::hypot);
        let result = mend_with(sum.sqrt(), special & !origin, [x, y], scalar, flags);
        raise(flags, FpFlags::UNDERFLOW, oblique & result.lt(V::TINY));
        return result;
    }
    sum.sqrt()
}
