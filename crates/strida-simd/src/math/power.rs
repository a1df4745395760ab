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
        let (low, high) = (
            widened_exp2(y_low * widened_log2(a_low)),
            widened_exp2(y_high * widened_log2(a_high)),
        );
        (V::narrow([low.0, high.0]), V::narrow([low.1, high.1]))
    } else {
        exp_of_product(log_in_parts(a, table_row(a)), y)
    };
    let extreme = a.is_not_positive_normal() | is_far(n);
    if unusual(extreme) {
        return extreme_power(scale_far(mantissa, n), x, y, flags);
    }
    let magnitude = Whole::nearest(n).scale(mantissa);
    if x.lt(0.0).any() { with_sign(magnitude, x, y, flags) } else { magnitude }
}

/// [`power`] of `N` vectors, if every `x` and every result is a positive normal number.
///
/// One vector's operations each wait for the last, for longer than the processor can look ahead. So
/// each stage is done for all vectors before the next.
#[inline(always)]
pub(crate) fn ordinary_powers<V: Float, const N: usize>(x: [V; N], y: [V; N]) -> Option<[V; N]> {
    let mut rare = x[0].is_not_positive_normal();
    for x in &x[1..] {
        rare = rare | x.is_not_positive_normal();
    }
    if rare.any() {
        return None;
    }
    let mut scaled = [(x[0], x[0]); N];
    if const { V::SINGLE } {
        let mut logs = [x[0].widen(); N];
        for at in 0..N {
            let [low, high] = x[at].widen();
            logs[at] = [widened_log2(low), widened_log2(high)];
        }
        for at in 0..N {
            let ([y_low, y_high], [low, high]) = (y[at].widen(), logs[at]);
            let (low, high) = (widened_exp2(y_low * low), widened_exp2(y_high * high));
            scaled[at] = (V::narrow([low.0, high.0]), V::narrow([low.1, high.1]));
        }
    } else {
        let (mut rows, mut logs) = ([[x[0]; 3]; N], scaled);
        for at in 0..N {
            rows[at] = table_row(x[at]);
        }
        for at in 0..N {
            logs[at] = log_in_parts(x[at], rows[at]);
        }
        for at in 0..N {
            scaled[at] = exp_of_product(logs[at], y[at]);
        }
    }
    let mut results = x;
    for (result, &(mantissa, n)) in results.iter_mut().zip(&scaled) {
        (*result, rare) = (Whole::nearest(n).scale(mantissa), rare | is_far(n));
    }
    if rare.any() { None } else { Some(results) }
}

/// Where `2^n` times a mantissa may not be a normal number.
#[inline(always)]
fn is_far<V: Float>(n: V) -> V::Mask {
    !n.abs().lt((V::BIAS - 2) as f64)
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

/// `log2 x` in float64 lanes, to the precision that a power in float32 needs.
#[inline(always)]
fn widened_log2<V: Float>(x: V) -> V {
    let (k, mantissa) = x.decompose();
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    s.mul_add(horner(s * s, LOG2_WIDENED), k.value())
}

/// `m` and `n` such that `2^exponent = 2^n m`, in float64 lanes, to the precision of float32.
#[inline(always)]
fn widened_exp2<V: Float>(exponent: V) -> (V, V) {
    let n = exponent.round_ties_even();
    let r = exponent - n;
    (r.mul_add(polynomial(r, EXP2_WIDENED), 1.0), n)
}

/// `m` and `n` such that `e^(y (log + log_tail)) = 2^n m`, for float64.
#[inline(always)]
fn exp_of_product<V: Float>((log, log_tail): (V, V), y: V) -> (V, V) {
    let product = y * log;
    let mut reduced = Reduced::new(product);
    reduced.tail = reduced.tail + y.mul_add(log_tail, y.mul_add(log, -product));
    // Unlike `exp`, round only once at full size: the logarithm has used up the slack.
    let sum = reduced.head + 1.0;
    let lost = (-sum + 1.0) + reduced.head;
    (sum + (lost + reduced.curve(EXP)), reduced.n.value())
}

/// `ln x` in two parts, to about 67 bits: `k ln 2 - ln c + ln(1 + r)`, with `r = c m - 1`. The
/// second argument is the [`table_row`] of `x`.
#[inline(always)]
fn log_in_parts<V: Float>(x: V, [c, log_c, log_c_tail]: [V; 3]) -> (V, V) {
    let (k, mantissa) = x.decompose();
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
