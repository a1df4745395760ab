//! `power`, with the exponents that have a correctly rounded shortcut.

use strida_kernel::FpFlags;

use crate::{Float, Mask, Vector, math};

/// The `power` ufunc: [`math::power`], but `x * x`, `sqrt(x)`, `1 / x` or `x` wherever that is the
/// same number and can raise no error. Each lane chooses for itself, so the bits do not depend on
/// whether the exponent is a scalar.
#[inline(always)]
pub fn power<V: Float>(x: V, y: V, flags: &mut FpFlags) -> V {
    let square = y.eq(2.0);
    if (square & is_moderate(x)).all() {
        return x * x;
    }
    let (root, inverse, same) = (y.eq(0.5), y.eq(-1.0), y.eq(1.0));
    let (mut quick, mut taken) = (x, square | root | inverse | same);
    if taken.any() {
        let (moderate, zero) = (is_moderate(x), x.eq(0.0));
        taken = same | square & (moderate | zero) | root & !x.lt(0.0) | inverse & moderate;
        quick = V::select(square, x * x, quick);
        if root.any() {
            quick = V::select(root, x.abs().sqrt(), quick);
        }
        if inverse.any() {
            quick = V::select(inverse, x.constant(1.0) / x, quick);
        }
        if taken.all() {
            return quick;
        }
    }
    V::select(taken, quick, math::power(V::select(taken, x.constant(1.0), x), y, flags))
}

/// [`power`] of several vectors at once, if no lane takes a shortcut or is unusual.
#[inline(always)]
pub(crate) fn ordinary_powers<V: Float, const N: usize>(x: [V; N], y: [V; N]) -> Option<[V; N]> {
    // The exponents with a shortcut are powers of two, which one test rules out.
    let fraction = if size_of::<V::Lane>() == 4 { (1_i64 << 23) - 1 } else { (1 << 52) - 1 };
    for y in &y {
        if (y.to_bits() & fraction).eq(0_i64).any()
            && (y.eq(2.0) | y.eq(0.5) | y.abs().eq(1.0)).any()
        {
            return None;
        }
    }
    math::ordinary_powers(x, y)
}

/// Where the square is a normal float, or NaN.
#[inline(always)]
fn is_moderate<V: Float>(x: V) -> V::Mask {
    let limit = if size_of::<V::Lane>() == 4 { 9e18 } else { 6e153 };
    !(x.abs().gt(limit) | x.abs().lt(1.0 / limit))
}
