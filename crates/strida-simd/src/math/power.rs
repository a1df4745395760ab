//! `x^y = e^(y ln x)`.
//!
//! The product can reach 745, so the logarithm needs about 13 more bits than the result. Float32
//! has them once widened. Float64 carries the logarithm in two parts, with the help of a table.

use strida_kernel::FpFlags;

use super::exp::{Reduced, report_range, scale_far};
use super::generated::coefficients::{EXP, EXP2_WIDENED, LN_2_SHORT, LOG_NEAR_ONE, LOG2_WIDENED};
use super::generated::log_table::LOG_TABLE;
use super::polynomial::{horner, polynomial};
use super::rare::{Scalar, mend_with, raise, unusual};
use super::width::{Format, LEAST_MANTISSA, Whole};
use crate::backend::Table;
use crate::{Float, Int, Mask};

/// `x` to the power `y`. It is exact where the result is a normal float.
#[inline(always)]
pub fn power<V: Float>(x: V, y: V, flags: &mut FpFlags) -> V {
    let a = x.abs();
    let (mantissa, n) = if const { V::SINGLE } {
        let ([a_low, a_high], [y_low, y_high]) = (a.widen(), y.widen());
        let (low, high) = (widened_power(a_low, y_low), widened_power(a_high, y_high));
        (V::narrow([low.0, high.0]), V::narrow([low.1, high.1]))
    } else {
        precise_power(a, y)
    };
    let extreme = a.is_not_positive_normal() | !n.abs().lt((V::BIAS - 2) as f64);
    if unusual(extreme) {
        return extreme_power(scale_far(mantissa, n), x, y, flags);
    }
    let magnitude = Whole::nearest(n).scale(mantissa);
    if x.lt(0.0).any() { with_sign(magnitude, x, y, flags) } else { magnitude }
}

/// Mends `magnitude`, which is `|x|^y` where `x` is normal and `y` finite.
#[inline(always)]
fn extreme_power<V: Float>(magnitude: V, x: V, y: V, flags: &mut FpFlags) -> V {
    let zero = x.eq(0.0);
    let magnitude = magnitude.replace(zero & y.gt(0.0), 0.0).replace(zero & y.eq(0.0), 1.0);
    let magnitude = magnitude.replace(zero & y.lt(0.0), f64::INFINITY);
    let rare = (x.abs().is_not_positive_normal() & !zero) | !y.is_finite();
    let result = with_sign(magnitude, x.replace(rare, 1.0), y, flags);
    let result = mend_with(result, rare, [x, y], Scalar::Binary(libm::pow), flags);
    raise(flags, FpFlags::DIVIDE, zero & y.lt(0.0) & y.is_finite());
    report_range(result.abs(), x.is_finite() & y.is_finite() & !zero, flags);
    result
}

/// `x^y` from `|x|^y`, for finite arguments.
#[inline(always)]
fn with_sign<V: Float>(magnitude: V, x: V, y: V, flags: &mut FpFlags) -> V {
    let whole = y.trunc().eq(y);
    let odd = whole & (y * 0.5).trunc().ne(y * 0.5);
    let undefined = x.lt(0.0) & !whole;
    raise(flags, FpFlags::INVALID, undefined);
    V::select(odd, magnitude.flip(x.sign_bit()), magnitude).replace(undefined, f64::NAN)
}

/// `m` and `n` such that `x^y = 2^n m`, in float64 lanes, to the precision of float32.
#[inline(always)]
fn widened_power<V: Float>(x: V, y: V) -> (V, V) {
    let (k, mantissa) = x.decompose();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let exponent = y * s.mul_add(horner(s * s, LOG2_WIDENED), k.value());
    let n = exponent.round_ties_even();
    let r = exponent - n;
    (r.mul_add(polynomial(r, EXP2_WIDENED), 1.0), n)
}

/// `m` and `n` such that `x^y = 2^n m`, for float64.
#[inline(always)]
fn precise_power<V: Float>(x: V, y: V) -> (V, V) {
    let (log, log_tail) = log_in_parts(x);
    let product = y * log;
    let mut reduced = Reduced::new(product);
    reduced.tail = reduced.tail + y.mul_add(log_tail, y.mul_add(log, -product));
    // Unlike `exp`, round only once at full size: the logarithm has used up the slack.
    let sum = reduced.head + 1.0;
    let lost = (-sum + 1.0) + reduced.head;
    (sum + (lost + reduced.curve(EXP)), reduced.n.value())
}

/// `ln x` in two parts, to about 67 bits: `k ln 2 - ln c + ln(1 + r)`, with `r = c m - 1`.
#[inline(always)]
fn log_in_parts<V: Float>(x: V) -> (V, V) {
    let (k, mantissa) = x.decompose();
    let [c, log_c, log_c_tail] = table_row(x);
    let (k, [ln_2, ln_2_tail]) = (k.value(), LN_2_SHORT.of::<V>());
    let r = mantissa.mul_add(c, -1.0);
    let constant = k.mul_add(ln_2, log_c);
    let linear = constant + r;
    let quadratic = (r * -0.5).mul_add(r, linear);
    let lost = ((constant - linear) + r) + (r * -0.5).mul_add(r, linear - quadratic);
    let small = lost + k.mul_add(ln_2_tail, log_c_tail);
    let tail = (r * r * r).mul_add(polynomial(r, LOG_NEAR_ONE), small);
    let sum = quadratic + tail;
    (sum, (quadratic - sum) + tail)
}

/// The row of [`LOG_TABLE`] for the mantissa of each lane.
#[inline(always)]
fn table_row<V: Float>(x: V) -> [V; 3] {
    static TABLE: Table = Table::of(&LOG_TABLE);
    let offset = x.to_bits() - x.constant(LEAST_MANTISSA).to_bits();
    V::look_up(&TABLE, offset.shr_logical(V::FRACTION - 7))
}
