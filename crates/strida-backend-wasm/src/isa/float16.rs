//! Conversions between float32 and the bits of float16, which are in lanes of 32 bits.

use strida_kernel::{FpFlags, fp};
use strida_simd::{Float, Int, Isa, Mask, Vector};

use super::{F32, I32};

/// The bits of a float32's fraction that a float16 lacks.
const DROPPED: u32 = 13;
/// The difference between the biases of the exponents, in a float32's place.
const REBIAS: i64 = (127 - 15) << 23;
const SIGN: i64 = 0x8000;
const INFINITY: i64 = 0x7c00;
const QUIET_NAN: i64 = 0x7e00;
const LEAST_NORMAL: i64 = 0x0400;
/// The value of the least subnormal float16, which is also the last place of a float32 near 0.5.
const UNIT: f64 = 1.0 / (1 << 24) as f64;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn widen(half: I32) -> F32 {
    let magnitude = half & !SIGN;
    let normal = (magnitude << DROPPED) + REBIAS;
    let large = I32::select(magnitude.lt(INFINITY), normal, normal + REBIAS);
    let subnormal = (half.isa.i32_to_f32(magnitude) * UNIT).to_bits();
    F32::from_bits(I32::select(magnitude.lt(LEAST_NORMAL), subnormal, large) | (half & SIGN) << 16)
}

/// Rounds to nearest, ties to even, and raises the errors that an instruction would.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn narrow(x: F32) -> I32 {
    let (magnitude, bits) = (x.abs(), x.abs().to_bits());
    let is_tiny = magnitude.lt(LEAST_NORMAL as f64 * UNIT);
    // This sum rounds to a whole number of units.
    let shifted = magnitude + 0.5;
    let subnormal = shifted.to_bits() - i64::from(0.5_f32.to_bits());
    let carry = ((bits >> DROPPED) & 1) + ((1 << (DROPPED - 1)) - 1);
    let normal = (bits - REBIAS + carry) >> DROPPED;
    let mut half = I32::select(is_tiny, subnormal, normal);
    let (is_huge, underflows) = (half.ge(INFINITY), is_tiny & (shifted - 0.5).ne(magnitude));
    if (is_huge | underflows).any() {
        raise((is_huge & magnitude.lt(f64::INFINITY)).any(), underflows.any());
        let nan = (bits >> DROPPED) & (LEAST_NORMAL - 1) | QUIET_NAN;
        half = I32::select(is_huge, I32::select(x.is_nan(), nan, half.constant(INFINITY)), half);
    }
    half | x.sign_bit().shr_logical(16)
}

#[cold]
fn raise(overflow: bool, underflow: bool) {
    let flag_if = |condition, flag| if condition { flag } else { FpFlags::NONE };
    fp::raise(flag_if(overflow, FpFlags::OVERFLOW) | flag_if(underflow, FpFlags::UNDERFLOW));
}
