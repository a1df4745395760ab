//! Polynomials, given by their coefficients from the lowest degree up.
//!
//! The coefficients are constants, so these loops unroll.

use crate::Float;

/// `P(x)`, as two chains of operations that run side by side.
#[inline(always)]
pub fn polynomial<V: Float>(x: V, coefficients: &[f64]) -> V {
    let (even, odd) = even_and_odd(x * x, coefficients);
    odd.mul_add(x, even)
}

/// `E` and `O` such that `P(x) = E + x O`, given `x²`.
#[inline(always)]
pub fn even_and_odd<V: Float>(square: V, coefficients: &[f64]) -> (V, V) {
    (chain(square, coefficients, 0, 2), chain(square, coefficients, 1, 2))
}

/// `P(x)` in the fewest operations, for short polynomials.
#[inline(always)]
pub fn horner<V: Float>(x: V, coefficients: &[f64]) -> V {
    chain(x, coefficients, 0, 1)
}

/// Horner's rule over every `step`th coefficient from the `first`.
#[inline(always)]
fn chain<V: Float>(x: V, coefficients: &[f64], first: usize, step: usize) -> V {
    let mut degree = (coefficients.len() - 1 - first) / step;
    let mut sum = x.constant(coefficients[first + degree * step]);
    while degree > 0 {
        degree -= 1;
        sum = sum.mul_add(x, coefficients[first + degree * step]);
    }
    sum
}
