//! Inverse trigonometric functions.
//!
//! Each is a multiple of `π/4`, plus an odd polynomial of an argument no larger than 1/2.

use strida_kernel::FpFlags;

use super::generated::coefficients::{ARCSIN, ARCTAN, QUARTER_PI};
use super::polynomial::polynomial;
use super::rare::{Scalar, mend_with, raise, unusual};
use super::width::Format;
use crate::{Float, Vector};

/// The inverse sine.
#[inline(always)]
pub fn arcsin<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let (steep, t, z) = fold(x, flags);
    let eighths = x.constant(0.0).replace(steep, 2.0);
    arcsin_from(eighths, V::select(steep, t * -2.0, t), z).copysign(x)
}

/// The inverse cosine.
#[inline(always)]
pub fn arccos<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let (steep, t, z) = fold(x, flags);
    let eighths = x.constant(0.0).replace(x.lt(0.0), 4.0).replace(!steep, 2.0);
    arcsin_from(eighths, V::select(steep, t + t, -t).flip(x.sign_bit()), z)
}

/// The inverse tangent.
#[inline(always)]
pub fn arctan<V: Float>(x: V, _flags: &mut FpFlags) -> V {
    let (eighths, t) = first_quadrant(x.abs(), x.constant(1.0));
    arctan_from(eighths, t).copysign(x)
}

/// The angle of the point `(x, y)`, from `-π` to `π`.
#[inline(always)]
pub fn arctan2<V: Float>(y: V, x: V, flags: &mut FpFlags) -> V {
    let (rise, run) = (y.abs(), x.abs());
    // On the axis, any positive run gives the angle, and 1 avoids 0 / 0.
    let (eighths, t) = first_quadrant(rise, run.replace((rise + run).eq(0.0), 1.0));
    let leftwards = x.to_bits().lt(0_i64);
    let angle = arctan_from(V::select(leftwards, -eighths + 4.0, eighths), t.flip(x.sign_bit()));
    let huge = (rise + run).gt(V::HUGE);
    let vanishing = angle.lt(V::TINY) & rise.gt(0.0);
    if unusual(huge | vanishing) {
        raise(flags, FpFlags::UNDERFLOW, vanishing & run.is_finite());
        return mend_with(angle.copysign(y), huge, [y, x], Scalar::Binary(libm::atan2), flags);
    }
    angle.copysign(y)
}

/// Where `|x| > 1/2`, and `t` and `t²`. There, `arccos |x| = 2 arcsin t`; elsewhere `t = |x|`.
#[inline(always)]
fn fold<V: Float>(x: V, flags: &mut FpFlags) -> (V::Mask, V, V) {
    let a = x.abs();
    if unusual(a.gt(1.0)) {
        // The square root makes these lanes NaN.
        *flags |= FpFlags::INVALID;
    }
    let steep = a.gt(0.5);
    let folded = a.mul_add(-0.5, 0.5);
    (steep, V::select(steep, folded.sqrt(), a), V::select(steep, folded, a * a))
}

/// `eighths π/4 + c arcsin t`, given `c t` and `t²`.
#[inline(always)]
fn arcsin_from<V: Float>(eighths: V, scaled: V, z: V) -> V {
    let [turn, turn_tail] = QUARTER_PI.of::<V>();
    let large = eighths.mul_add(turn, scaled);
    let lost = eighths.mul_add(turn_tail, eighths.mul_add(turn, -large) + scaled);
    large + (scaled * z).mul_add(polynomial(z, ARCSIN.of::<V>()), lost)
}

/// `k` and `t` such that the angle of `(run, rise)` is `k π/4 + arctan t`.
#[inline(always)]
fn first_quadrant<V: Float>(rise: V, run: V) -> (V, V) {
    let (steep, shallow) = (rise.gt(run + run), run.gt(rise + rise));
    // Between the two, the difference is exact.
    let above = V::select(steep, -run, V::select(shallow, rise, rise - run));
    let below = V::select(steep, rise, V::select(shallow, run, rise + run));
    (run.constant(1.0).replace(shallow, 0.0).replace(steep, 2.0), above / below)
}

/// `eighths π/4 + arctan t`.
#[inline(always)]
fn arctan_from<V: Float>(eighths: V, t: V) -> V {
    let [turn, turn_tail] = QUARTER_PI.of::<V>();
    let z = t * t;
    let small = (t * z).mul_add(polynomial(z, ARCTAN.of::<V>()), eighths * turn_tail);
    eighths.mul_add(turn, t + small)
}
