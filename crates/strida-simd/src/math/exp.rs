//! Exponentials.
//!
//! With `n` the integer nearest to `x / ln 2`, `e^x = 2^n e^r` and `|r| ≤ ln 2 / 2`. A polynomial
//! gives `e^r`, and `2^n` is built from bits.

use core::f64::consts::LOG2_E;

use strida_kernel::FpFlags;

use super::generated::coefficients::{EXP, EXP2, EXPM1, LN_2};
use super::polynomial::polynomial;
use super::rare::{raise, unusual};
use super::width::{ByWidth, Exponent, Format};
use crate::Float;

/// Up to this magnitude, `2^(±n - 1)` is a normal number.
pub const ORDINARY: ByWidth<f64> = ByWidth(86.5, 707.5);

/// An argument as `n ln 2 + head + tail`.
#[derive(Clone, Copy)]
pub struct Reduced<V> {
    pub n: Exponent<V>,
    /// Exact: its terms are multiples of its last place.
    pub head: V,
    pub tail: V,
}

impl<V: Float> Reduced<V> {
    #[inline(always)]
    pub fn new(x: V) -> Self {
        let [ln_2, ln_2_tail] = LN_2.of::<V>();
        let n = Exponent::nearest_product(x, LOG2_E);
        Self { n, head: n.value().mul_add(-ln_2, x), tail: n.value() * -ln_2_tail }
    }

    /// `e^r - 1 - head`, where `r = head + tail`.
    #[inline(always)]
    pub fn curve(self, coefficients: ByWidth<&[f64]>) -> V {
        let r = self.head + self.tail;
        (r * r).mul_add(polynomial(r, coefficients.of::<V>()), self.tail)
    }
}

/// `e^x`.
#[inline(always)]
pub fn exp<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let reduced = Reduced::new(x);
    let excess = reduced.head + reduced.curve(EXP);
    if unusual(x.abs().gt(ORDINARY.of::<V>())) {
        let result = scale_far(excess + 1.0, reduced.n.value());
        report_range(result, x.is_finite(), flags);
        return result;
    }
    excess.mul_add(reduced.n.exp2(), reduced.n.exp2())
}

/// `2^x`.
#[inline(always)]
pub fn exp2<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let n = Exponent::nearest(x);
    let r = x - n.value();
    let mantissa = r.mul_add(polynomial(r, EXP2.of::<V>()), 1.0);
    if unusual(x.abs().gt((V::BIAS - 2) as f64)) {
        let result = scale_far(mantissa, n.value());
        let exact = r.eq(0.0) & result.gt(0.0) & result.is_finite();
        report_range(result, x.is_finite() & !exact, flags);
        return result;
    }
    mantissa * n.exp2()
}

/// `e^x - 1`, accurate near zero too.
#[inline(always)]
pub fn expm1<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let reduced = Reduced::new(x.at_least(-64.0));
    let scale = reduced.n.exp2();
    // The inner sum is exact where it cancels.
    let result = scale.mul_add(reduced.curve(EXPM1), scale.mul_add(reduced.head, scale - 1.0));
    let large = x.gt(ORDINARY.of::<V>());
    if unusual(large) {
        return V::select(large, exp(x.replace(!large, 0.0), flags), result.copysign(x));
    }
    result.copysign(x)
}

/// `2^n mantissa` for any integer `n`. Where `n` alone decides that the result is zero or
/// infinite, `mantissa` is ignored.
#[inline(always)]
pub fn scale_far<V: Float>(mantissa: V, n: V) -> V {
    let limit = (V::BIAS + i64::from(V::FRACTION) + 2) as f64;
    let (over, under) = (n.gt(limit), n.lt(-limit));
    // Scaling these lanes by 1 avoids the slow arithmetic of results that underflow.
    let n = n.replace(over | under, 0.0);
    let half = Exponent::nearest_product(n, 0.5);
    let scaled = mantissa * half.exp2() * Exponent::nearest(n - half.value()).exp2();
    scaled.replace(over, f64::INFINITY).replace(under, 0.0)
}

/// Reports the `lanes` whose `magnitude` has left the normal numbers.
#[inline(always)]
pub fn report_range<V: Float>(magnitude: V, lanes: V::Mask, flags: &mut FpFlags) {
    raise(flags, FpFlags::OVERFLOW, lanes & magnitude.gt(V::HUGE));
    raise(flags, FpFlags::UNDERFLOW, lanes & magnitude.lt(V::TINY));
}
