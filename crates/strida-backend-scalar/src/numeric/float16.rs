//! The functions of float16 that do not go through a float32 loop: those that reductions run one
//! element at a time, and those that depend on the format.
//!
//! float32 has more than twice the digits, so rounding a sum, product or quotient twice is exact.

use strida_dtype::f16;
use strida_kernel::FpFlags;

use super::each::{Flagged, flag_if, functions};
use super::real;
use super::via_float32::rounding_errors;

functions! {
    on f16;
    add(a, b) -> Flagged<f16> = narrow(a.to_f32() + b.to_f32());
    subtract(a, b) -> Flagged<f16> = narrow(a.to_f32() - b.to_f32());
    multiply(a, b) -> Flagged<f16> = narrow(a.to_f32() * b.to_f32());
    divide(a, b) -> Flagged<f16> = narrow(a.to_f32() / b.to_f32());
    // Of two zeros, NumPy's float16 loops give the first, and its wider ones the second.
    maximum(a, b) -> f16 = real::maximum(b, a);
    minimum(a, b) -> f16 = real::minimum(b, a);
    fmax(a, b) -> f16 = real::fmax(b, a);
    fmin(a, b) -> f16 = real::fmin(b, a);
    clip(x, low, high) -> f16 = minimum(maximum(x, low), high);
}

#[inline]
fn narrow(x: f32) -> Flagged<f16> {
    let rounded = f16::from_f32(x);
    Flagged(rounded, rounding_errors(x.into(), rounded))
}

pub(crate) fn nextafter(from: f16, towards: f16) -> Flagged<f16> {
    if from.is_nan() || towards.is_nan() {
        return Flagged(f16::NAN, FpFlags::NONE);
    }
    if from == towards {
        return Flagged(towards, FpFlags::NONE);
    }
    let next = if from == f16::ZERO {
        f16::MIN_POSITIVE_SUBNORMAL.copysign(towards)
    } else if (from < towards) == from.is_sign_positive() {
        f16::from_bits(from.to_bits() + 1)
    } else {
        f16::from_bits(from.to_bits() - 1)
    };
    Flagged(next, flag_if(next.is_infinite(), FpFlags::OVERFLOW))
}

/// Unlike the wider floats', NumPy's float16 spacing is the step upwards, and so never negative.
pub(crate) fn spacing(x: f16) -> Flagged<f16> {
    if !x.is_finite() {
        return Flagged(f16::NAN, FpFlags::INVALID);
    }
    let Flagged(next, flags) = nextafter(x, f16::INFINITY);
    // The step is a unit in the last place of whichever of the two is nearer to zero.
    let exponent = ((x.to_bits() & 0x7fff).min(next.to_bits() & 0x7fff) >> 10).max(1);
    let step = if exponent > 10 { (exponent - 10) << 10 } else { 1 << (exponent - 1) };
    Flagged(if next.is_infinite() { next } else { f16::from_bits(step) }, flags)
}
