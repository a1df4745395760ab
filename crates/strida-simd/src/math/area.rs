//! Inverse hyperbolic functions: the logarithm of an argument that is carried in two parts.

use strida_kernel::FpFlags;

use super::log::log_of_parts;
use super::rare::{mend, mend_domain, raise, unusual};
use super::width::{ByWidth, Format};
use crate::Float;

/// Up to here, a square does not overflow.
const ORDINARY: ByWidth<f64> = ByWidth(1e18, 1e153);

/// The inverse hyperbolic sine.
#[inline(always)]
pub fn arcsinh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let a = x.abs();
    let square = a.mul_add(a, 1.0);
    let root = square.sqrt();
    let residual = (-root).mul_add(root, square) + a.mul_add(a, -square + 1.0);
    // Towards zero the root's tail is ever more of the result, and the tangent at 1 ever closer.
    let inverse = V::select(a.lt(0.7), root.mul_add(-0.5, 1.0), rough_half_inverse(root));
    let sum = root + a;
    let result = log_of_parts(sum, residual.mul_add(inverse, (root - sum) + a)).copysign(x);
    mend(result, a.gt(ORDINARY.of::<V>()), x, libm::asinh, flags)
}

/// The inverse hyperbolic cosine.
#[inline(always)]
pub fn arccosh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let t = x - 1.0;
    let square = t.mul_add(t, t + t);
    let root = square.sqrt();
    let residual = (-root).mul_add(root, square) + t.mul_add(t, t + t - square);
    let sum = x + root;
    let result = log_of_parts(sum, residual.mul_add(rough_half_inverse(root), (x - sum) + root));
    let (outside, huge) = (x.lt(1.0), x.gt(ORDINARY.of::<V>()));
    if unusual(outside | huge) {
        raise(flags, FpFlags::INVALID, outside);
        return mend(result.replace(outside, f64::NAN), huge, x, libm::acosh, flags);
    }
    result
}

/// The inverse hyperbolic tangent.
#[inline(always)]
pub fn arctanh<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let a = x.abs();
    let gap = -a + 1.0;
    let gap_tail = (-gap + 1.0) - a;
    let ratio = (a + a) / gap;
    let ratio_tail = (-ratio).mul_add(gap_tail, (-ratio).mul_add(gap, a + a)) / gap;
    let sum = ratio + 1.0;
    let mut result = log_of_parts(sum, (ratio - (sum - 1.0)) + ratio_tail) * 0.5;
    if unusual(a.ge(1.0)) {
        result = mend_domain(result, a.eq(1.0), f64::INFINITY, a.gt(1.0), flags);
    }
    result.copysign(x)
}

/// `1 / 2x` to within a sixteenth, which does for a tail below the last place of the result. Negating
/// the bits of a float about negates its logarithm.
#[inline(always)]
fn rough_half_inverse<V: Float>(x: V) -> V {
    V::from_bits(x.constant(1.0).to_bits() + (x.constant(0.475).to_bits() - x.to_bits()))
}
