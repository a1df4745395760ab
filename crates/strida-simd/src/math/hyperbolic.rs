//! Hyperbolic functions, on the argument reduction of the exponential.

use strida_kernel::FpFlags;

use super::exp::{ORDINARY, Reduced, ordinary_expm1};
use super::generated::coefficients::EXPM1;
use super::polynomial::even_and_odd;
use super::rare::mend;
use super::width::Format;
use crate::Float;

/// The hyperbolic sine.
#[inline(always)]
pub fn sinh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let reduced = Reduced::new(x.abs());
    let (up, down) = halves(reduced);
    let (value, slope) = (up - down, up + down);
    let result = slope.mul_add(reduced.head, value) + curve(value, slope, reduced);
    mend(result.flip(x.sign_bit()), x.abs().gt(ORDINARY.of::<V>()), x, libm::sinh, flags)
}

/// The hyperbolic cosine.
#[inline(always)]
pub fn cosh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let reduced = Reduced::new(x.abs());
    let (up, down) = halves(reduced);
    let (value, slope) = (up + down, up - down);
    let result = slope.mul_add(reduced.head, up) + (down + curve(value, slope, reduced));
    mend(result, x.abs().gt(ORDINARY.of::<V>()), x, libm::cosh, flags)
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh<V: Float>(x: V, _flags: &mut FpFlags) -> V {
    // From 20 on, the result rounds to 1.
    let capped = x.abs().at_most(20.0);
    let q = ordinary_expm1(capped + capped);
    let rough = q / (q + 2.0);
    // One Newton step removes the rounding of the denominator, whose inverse is `(1 - tanh) / 2`.
    // Nearer to 1 the step is not needed, and its residual would be inexact.
    let residual = (-rough).mul_add(q, rough.mul_add(-2.0, q));
    residual.mul_add(rough.mul_add(-0.5, 0.5).replace(q.gt(4.0), 0.0), rough).flip(x.sign_bit())
}

/// `2^n / 2` and `2^-n / 2`, whose difference and sum are `sinh` and `cosh` of `n ln 2`.
#[inline(always)]
fn halves<V: Float>(reduced: Reduced<V>) -> (V, V) {
    let half = reduced.head.constant(0.5);
    (reduced.n.scale(half), reduced.n.unscale(half))
}

/// The addition theorem, `value cosh r + slope sinh r`, less its large part `value + slope head`.
#[inline(always)]
fn curve<V: Float>(value: V, slope: V, Reduced { head, tail, .. }: Reduced<V>) -> V {
    let r = head + tail;
    let square = r * r;
    let (even, odd) = even_and_odd(square, EXPM1.of::<V>());
    value.mul_add(square * even, slope * (square * r).mul_add(odd, tail))
}
