//! Hyperbolic functions, on the argument reduction of the exponential.

use core::f64::consts::{LN_2, LOG2_E};

use strida_kernel::FpFlags;

use super::exp::Reduced;
use super::generated::coefficients::{EXPM1, TANH};
use super::polynomial::{even_and_odd, horner};
use super::rare::mend_growth;
use super::width::{Exponent, Format};
use crate::Float;

/// The hyperbolic sine.
#[inline(always)]
pub fn sinh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let infinity = x.constant(f64::INFINITY).copysign(x);
    mend_growth(sinh_cosh(x)[0], [x, x.abs(), infinity], libm::sinh, flags)
}

/// The hyperbolic cosine.
#[inline(always)]
pub fn cosh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    mend_growth(sinh_cosh(x)[1], [x, x.abs(), x.constant(f64::INFINITY)], libm::cosh, flags)
}

/// Both, for magnitudes that are [`ORDINARY`](super::exp::ORDINARY).
#[inline(always)]
pub fn sinh_cosh<V: Float>(x: V) -> [V; 2] {
    let reduced = Reduced::new(x.abs());
    let (up, down) = halves(reduced);
    let (odd, even) = (up - down, up + down);
    [
        (even.mul_add(reduced.head, odd) + curve(odd, even, reduced)).flip(x.sign_bit()),
        odd.mul_add(reduced.head, up) + (down + curve(even, odd, reduced)),
    ]
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh<V: Float>(x: V, _flags: &mut FpFlags) -> V {
    // From 20 on, the result rounds to 1.
    let a = x.abs().at_most(20.0);
    let small = a.lt(0.7);
    // One part of `ln 2` is enough, since the error of `e^2a` matters less the larger it is.
    let n = Exponent::nearest_product(a, 2.0 * LOG2_E);
    let r = V::select(small, a, n.value().mul_add(-0.5 * LN_2, a));
    let (z, [p, q]) = (r * r, TANH.of::<V>());
    // `tanh r = r + bend / cosh = sinh / cosh`, with those two scaled alike.
    let (bend, cosh) = (r * z * horner(z, p), horner(z, q));
    let sinh = r.mul_add(cosh, bend);
    // Larger arguments take `1 - 2 / (e^2a + 1)`, where `e^2a = 2^n (cosh + sinh) / (cosh - sinh)`.
    let above = V::select(small, bend, (cosh - sinh) * -2.0);
    let below = V::select(small, cosh, n.exp2().mul_add(cosh + sinh, cosh - sinh));
    (V::select(small, a, a.constant(1.0)) + above / below).flip(x.sign_bit())
}

/// `2^n / 2` and `2^-n / 2`, whose difference and sum are `sinh` and `cosh` of `n ln 2`.
#[inline(always)]
fn halves<V: Float>(reduced: Reduced<V>) -> (V, V) {
    let power = reduced.n.exp2().to_bits();
    let (one, half) = (reduced.head.constant(1.0).to_bits(), reduced.head.constant(0.5).to_bits());
    (V::from_bits(power + (half - one)), V::from_bits(half + one - power))
}

/// The addition theorem, `value cosh r + slope sinh r`, less its large part `value + slope head`.
#[inline(always)]
fn curve<V: Float>(value: V, slope: V, Reduced { head, tail, .. }: Reduced<V>) -> V {
    let r = head + tail;
    let square = r * r;
    let (even, odd) = even_and_odd(square, EXPM1.of::<V>());
    value.mul_add(square * even, slope * (square * r).mul_add(odd, tail))
}
