//! Sums of numbers that are kept as their logarithms.
//!
//! `log(e^x + e^y)` is the larger argument plus `log(1 + e^-|x - y|)`. Those two can cancel, so float32
//! arguments are widened. The result never overflows, and nothing is reported.

use core::f64::consts::{LN_2, LOG2_E};

use strida_kernel::FpFlags;

use super::width::Format;
use super::{exp, exp2, log1p};
use crate::Float;

/// `log(exp(x) + exp(y))`.
#[inline(always)]
pub fn logaddexp<V: Float>(x: V, y: V, _: &mut FpFlags) -> V {
    widened::<V, false>(x, y)
}

/// `log2(exp2(x) + exp2(y))`.
#[inline(always)]
pub fn logaddexp2<V: Float>(x: V, y: V, _: &mut FpFlags) -> V {
    widened::<V, true>(x, y)
}

#[inline(always)]
fn widened<V: Float, const BINARY: bool>(x: V, y: V) -> V {
    if const { V::SINGLE } {
        let (x, y) = (x.widen(), y.widen());
        V::narrow([log_of_sum::<_, BINARY>(x[0], y[0]), log_of_sum::<_, BINARY>(x[1], y[1])])
    } else {
        log_of_sum::<V, BINARY>(x, y)
    }
}

#[inline(always)]
fn log_of_sum<V: Float, const BINARY: bool>(x: V, y: V) -> V {
    let (gap, ignored) = (-(x - y).abs(), &mut { FpFlags::NONE });
    let ratio = if BINARY { exp2(gap, ignored) } else { exp(gap, ignored) };
    // Equal infinities have no difference.
    let excess = log1p(ratio, ignored).replace(x.eq(y), LN_2);
    V::select(x.gt(y), x, y) + if BINARY { excess * LOG2_E } else { excess }
}
