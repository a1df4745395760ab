//! `a * b + c`, rounded once, from operations that each round.
//!
//! The method is that of Boldo and Melquiond, "Emulation of a FMA and correctly rounded sums: proved
//! algorithms using rounding to odd". The product is held exactly. The last sum but one is *rounded
//! to odd*: if it is inexact, it becomes the neighbour whose last bit is set. It then cannot fall on
//! a tie of the last rounding, so that one goes the way that it would for the exact value.

use super::{Float, Int, Mask, Vector};

/// The error of a smaller product may have bits below the least subnormal number. It is 2^-960.
const LEAST_PRODUCT: f64 = f64::from_bits((1023 - 960) << 52);

/// [`Float::mul_add`] for an instruction set that has no such instruction. Its steps may set the
/// processor's flags falsely.
///
/// ```
/// use strida_simd::backend::software_mul_add;
/// use strida_simd::portable::One;
///
/// assert_eq!(0.1 * 10.0 - 1.0, 0.0);
/// assert_eq!(software_mul_add(One(0.1_f64), One(10.0), One(-1.0)).0, f64::EPSILON / 4.0);
/// ```
// Unoptimised, the copies would make each function that has many of them huge.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn software_mul_add<V: Float>(a: V, b: V, c: V) -> V {
    let (a, b, c) = (a.widen(), b.widen(), c.widen());
    if const { size_of::<V::Lane>() == 8 } {
        return V::narrow([of_doubles(a[0], b[0], c[0]); 2]);
    }
    // A product of two float32 is exact in float64, and far from both ends of its range.
    V::narrow([sum_off_ties(a[0] * b[0], c[0]), sum_off_ties(a[1] * b[1], c[1])])
}

#[inline(always)]
fn of_doubles<V: Float<Lane = f64>>(a: V, b: V, c: V) -> V {
    let (product, product_error) = exact_product(a, b);
    let (sum, sum_error) = exact_sum(product, c);
    // Subtracting +0 keeps the sign of a zero, and adding it would not.
    let result = sum - (a.constant(0.0) - sum_off_ties(sum_error, product_error));
    let is_exact = product.abs().ge(LEAST_PRODUCT) | a.eq(0.0) | b.eq(0.0);
    // An overflow at any step leaves an infinity or a NaN.
    if (is_exact & result.abs().lt(f64::INFINITY)).all() {
        return result;
    }
    let mut lanes = a.to_array();
    each_lane(lanes.as_mut(), b.to_array().as_ref(), c.to_array().as_ref());
    V::from_array(a.isa(), lanes)
}

#[cold]
#[inline(never)]
fn each_lane(lanes: &mut [f64], factors: &[f64], addends: &[f64]) {
    for ((lane, &factor), &addend) in lanes.iter_mut().zip(factors).zip(addends) {
        *lane = libm::fma(*lane, factor, addend);
    }
}

/// The rounded sum and its error, after Knuth.
#[inline(always)]
fn exact_sum<V: Float>(a: V, b: V) -> (V, V) {
    let sum = a + b;
    let part = sum - a;
    (sum, (a - (sum - part)) + (b - part))
}

/// The rounded product and its error, after Dekker.
#[inline(always)]
fn exact_product<V: Float<Lane = f64>>(a: V, b: V) -> (V, V) {
    let (product, (a_high, a_low), (b_high, b_low)) = (a * b, split(a), split(b));
    (product, (a_high * b_high - product) + a_high * b_low + a_low * b_high + a_low * b_low)
}

/// Two numbers of at most 26 bits whose sum is `x`. The first is `x`, rounded.
#[inline(always)]
fn split<V: Float<Lane = f64>>(x: V) -> (V, V) {
    let high = V::from_bits((x.to_bits() + (1 << 26)) & (!0 << 27));
    (high, x - high)
}

/// A sum that is rounded to odd if it could otherwise make a tie. Only a number of at most 25 bits
/// can: a tie of float32 has 25, and that of [`of_doubles`] comes from a term of three.
#[inline(always)]
fn sum_off_ties<V: Float<Lane = f64>>(a: V, b: V) -> V {
    let bits = (a + b).to_bits();
    if !(bits << (64 - 28)).eq(0).any() {
        return a + b;
    }
    // An infinite sum has a NaN for its error, and so stays as it is.
    let (_, error) = exact_sum(a, b);
    let inexact = V::Bits::select(error.abs().gt(0.0), bits.constant(1), bits.constant(0));
    let rounded_away = (bits ^ error.to_bits()).shr_logical(63) & inexact;
    V::from_bits((bits - rounded_away) | inexact)
}
