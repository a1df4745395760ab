//! Logarithms.
//!
//! With `x = 2^k (1 + f)` and `s = f / (2 + f)`, `ln(1 + f) = 2s + s³ P(s²)`. Since `2s = f - sf`,
//! that is the exact `f` plus a small correction, which damps the rounding errors of `s`.

use strida_kernel::FpFlags;

use super::generated::coefficients::{LN_2_SHORT, LOG, LOG2_E, LOG10_2_SHORT, LOG10_E};
use super::polynomial::{horner, polynomial};
use super::rare::{mend, mend_domain, unusual};
use super::width::{ByWidth, Format};
use crate::Float;

/// Up to here, [`log_of_parts`] holds.
const ORDINARY: ByWidth<f64> = ByWidth(1e37, 1e307);

/// The natural logarithm.
#[inline(always)]
pub fn log<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let (k, f) = reduce(x);
    let [ln_2, ln_2_tail] = LN_2_SHORT.of::<V>();
    let result = k.mul_add(ln_2, f + correction(f, k * ln_2_tail));
    mend_logarithm(result, x, libm::log, flags)
}

/// The logarithm to base 2. It is exact for powers of two.
#[inline(always)]
pub fn log2<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let (k, f) = reduce(x);
    let result = k + rebase(f, LOG2_E.of::<V>(), x.constant(0.0));
    mend_logarithm(result, x, libm::log2, flags)
}

/// The logarithm to base 10. It is exact for powers of ten.
#[inline(always)]
pub fn log10<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let (k, f) = reduce(x);
    let [log_2, log_2_tail] = LOG10_2_SHORT.of::<V>();
    let result = k.mul_add(log_2, rebase(f, LOG10_E.of::<V>(), k * log_2_tail));
    mend_logarithm(result, x, libm::log10, flags)
}

/// `ln(1 + x)`, accurate near zero too.
#[inline(always)]
pub fn log1p<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let sum = x + 1.0;
    let result = log_of_parts(sum, x - (sum - 1.0)).copysign(x);
    let huge = x.gt(ORDINARY.of::<V>());
    if unusual(huge | x.le(-1.0)) {
        let result = mend_domain(result, x.eq(-1.0), f64::NEG_INFINITY, x.lt(-1.0), flags);
        return mend(result, huge, x, libm::log1p, flags);
    }
    result
}

/// `ln(sum + lost)` for a positive normal `sum` up to [`ORDINARY`], but for the sign of zero. `lost`
/// must be as small as a rounding error of `sum`.
#[inline(always)]
pub fn log_of_parts<V: Float>(sum: V, lost: V) -> V {
    let (k, mantissa) = sum.decompose();
    // Put back what was lost, and carry what still does not fit to first order.
    let (rough, lost) = (mantissa - 1.0, k.unscale(sum.constant(1.0)) * lost);
    let f = rough + lost;
    let rest = (rough - f) + lost;
    let (k, [ln_2, ln_2_tail]) = (k.value(), LN_2_SHORT.of::<V>());
    k.mul_add(ln_2, f + correction(f, k.mul_add(ln_2_tail, (-f).mul_add(rest, rest))))
}

/// `k` and `f` such that `x = 2^k (1 + f)`.
#[inline(always)]
fn reduce<V: Float>(x: V) -> (V, V) {
    let (k, mantissa) = x.decompose();
    (k.value(), mantissa - 1.0)
}

/// `ln(1 + f) - f + addend`.
#[inline(always)]
fn correction<V: Float>(f: V, addend: V) -> V {
    let s = f / (f + 2.0);
    let z = s * s;
    let series = if V::SINGLE { horner(z, LOG.of::<V>()) } else { polynomial(z, LOG.of::<V>()) };
    s.mul_add(z.mul_add(series, -f), addend)
}

/// `factor ln(1 + f) + addend`, for a `factor` in two parts.
#[inline(always)]
fn rebase<V: Float>(f: V, [factor, factor_tail]: [f64; 2], addend: V) -> V {
    let small = correction(f, f.constant(-0.0)).mul_add(factor, f.mul_add(factor_tail, addend));
    f.mul_add(factor, small)
}

#[inline(always)]
fn mend_logarithm<V: Float>(result: V, x: V, scalar: fn(f64) -> f64, flags: &mut FpFlags) -> V {
    if !unusual(x.is_not_positive_normal()) {
        return result;
    }
    let result = V::select(x.is_finite(), result, x);
    let result = mend_domain(result, x.eq(0.0), f64::NEG_INFINITY, x.lt(0.0), flags);
    mend(result, x.gt(0.0) & x.lt(V::TINY), x, scalar, flags)
}
