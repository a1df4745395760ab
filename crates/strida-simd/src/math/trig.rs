//! Sine, cosine and tangent.
//!
//! Float64 arguments lose a multiple of `π/2`, and keep the remainder in two parts. Both the sine
//! and the cosine of the remainder are computed, and the quadrant picks one. Float32 arguments are
//! widened, which leaves enough precision for a single polynomial over half a turn. Their tangent is
//! widened only if they are large, since it divides, and that is much faster in float32.

use core::f64::consts::{FRAC_1_PI, FRAC_2_PI};

use strida_kernel::FpFlags;

use super::generated::coefficients::{COS, HALF_PI, HALF_PI_SINGLE, SIN, SIN_WIDENED, TAN_SINGLE};
use super::polynomial::horner;
use super::rare::{mend, unusual};
use super::width::{Format, Whole};
use crate::{Float, Vector};

/// Up to here, three parts of `π/2` leave an accurate remainder however much of it cancels.
pub const ORDINARY: f64 = (1_u64 << 40) as f64;

/// Up to here, float32 lanes find the nearest quarter turn closely enough for [`TAN_SINGLE`].
const ORDINARY_SINGLE: f64 = (1 << 16) as f64;

/// The sine, of radians.
#[inline(always)]
pub fn sin<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let result = if const { V::SINGLE } {
        let [low, high] = x.widen();
        V::narrow([widened_sin(low), widened_sin(high)])
    } else {
        Quadrant::new(x.abs()).sin_after(0).flip(x.sign_bit())
    };
    mend(result, x.abs().gt(ORDINARY), x, libm::sin, flags)
}

/// The cosine, of radians.
#[inline(always)]
pub fn cos<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let result = if const { V::SINGLE } {
        let [low, high] = x.widen();
        V::narrow([widened_cos(low), widened_cos(high)])
    } else {
        Quadrant::new(x.abs()).sin_after(1)
    };
    mend(result, x.abs().gt(ORDINARY), x, libm::cos, flags)
}

/// The tangent, of radians.
#[inline(always)]
pub fn tan<V: Float>(x: V, flags: &mut FpFlags) -> V {
    let result = if const { V::SINGLE } {
        let (result, large) = (single_tan(x.abs()).flip(x.sign_bit()), x.abs().gt(ORDINARY_SINGLE));
        if !unusual(large) {
            return result;
        }
        let [low, high] = x.widen();
        V::select(large, V::narrow([widened_tan(low), widened_tan(high)]), result)
    } else {
        Quadrant::new(x.abs()).tan().flip(x.sign_bit())
    };
    mend(result, x.abs().gt(ORDINARY), x, libm::tan, flags)
}

/// The sine and the cosine of float64 lanes, where they are [`ORDINARY`].
#[inline(always)]
pub fn sin_cos<V: Float>(x: V) -> [V; 2] {
    let quadrant = Quadrant::new(x.abs());
    [quadrant.sin_after(0).flip(x.sign_bit()), quadrant.sin_after(1)]
}

#[inline(always)]
fn widened_sin<V: Float>(x: V) -> V {
    let n = Whole::nearest_product(x, FRAC_1_PI);
    sin_less_half_turns(x, n.value()).flip(n.low_bits() << 63)
}

#[inline(always)]
fn widened_cos<V: Float>(x: V) -> V {
    let n = Whole::nearest(x.mul_add(FRAC_1_PI, 0.5));
    sin_less_half_turns(x, n.value() - 0.5).flip(n.low_bits() << 63)
}

/// The tangent of the remainder from a quarter turn, or minus its inverse after an odd number of them.
#[inline(always)]
fn single_tan<V: Float>(x: V) -> V {
    let (n, r, tail) = less_quarter_turns(x, HALF_PI_SINGLE);
    let z = r * r;
    let small = (z * r).mul_add(horner(z, TAN_SINGLE), z.mul_add(tail, tail));
    let tan = r + small;
    let inverse = x.constant(-1.0) / tan;
    let residual = inverse.mul_add((r - tan) + small, inverse.mul_add(tan, 1.0));
    V::select((n.low_bits() & 1).eq(0_i64), tan, residual.mul_add(inverse, inverse))
}

/// The nearest number of quarter turns, and the remainder in two parts.
#[inline(always)]
fn less_quarter_turns<V: Float>(x: V, half_pi: [f64; 3]) -> (Whole<V>, V, V) {
    let n = Whole::nearest_product(x, FRAC_2_PI);
    let turns = n.value();
    // Both `first` and `first - r` are exact.
    let first = turns.mul_add(-half_pi[0], x);
    let r = first - turns * half_pi[1];
    (n, r, turns.mul_add(-half_pi[2], turns.mul_add(-half_pi[1], first - r)))
}

/// Lambert's continued fraction, cut off after five terms, for the remainder from a quarter turn.
#[inline(always)]
fn widened_tan<V: Float>(x: V) -> V {
    let n = Whole::nearest_product(x, FRAC_2_PI);
    let r = n.value().mul_add(-HALF_PI[1], n.value().mul_add(-HALF_PI[0], x));
    let sin = r * horner(r * r, &[945.0, -105.0, 1.0]);
    let cos = horner(r * r, &[945.0, -420.0, 15.0]);
    let even = (n.low_bits() & 1).eq(0_i64);
    V::select(even, sin, -cos) / V::select(even, cos, sin)
}

/// `sin(x - nπ)` in float64 lanes, to the precision of float32.
#[inline(always)]
fn sin_less_half_turns<V: Float>(x: V, n: V) -> V {
    let r = n.mul_add(-2.0 * HALF_PI[1], n.mul_add(-2.0 * HALF_PI[0], x));
    let z = r * r;
    r * z.mul_add(horner(z, SIN_WIDENED), 1.0)
}

/// A float64 angle as `n` quarter turns and a remainder, whose sine and cosine are each the sum of
/// a large part and a small one.
#[derive(Clone, Copy)]
struct Quadrant<V> {
    n: Whole<V>,
    sin: [V; 2],
    cos: [V; 2],
}

impl<V: Float> Quadrant<V> {
    #[inline(always)]
    fn new(x: V) -> Self {
        let (n, r, tail) = less_quarter_turns(x, HALF_PI);
        let (z, minus_half_r) = (r * r, r * -0.5);
        let parabola = minus_half_r.mul_add(r, 1.0);
        let parabola_tail = minus_half_r.mul_add(r, -parabola + 1.0);
        let sin = (z * r).mul_add(horner(z, SIN), tail * parabola);
        let cos = (z * z).mul_add(horner(z, COS), (-r).mul_add(tail, parabola_tail));
        Self { n, sin: [r, sin], cos: [parabola, cos] }
    }

    /// The sine of the angle plus some `quarters` of a turn.
    #[inline(always)]
    fn sin_after(self, quarters: i64) -> V {
        let Self { n, sin, cos } = self;
        let n = n.low_bits() + quarters;
        V::select((n & 1).eq(0_i64), sin[0] + sin[1], cos[0] + cos[1]).flip((n & 2) << 62)
    }

    #[inline(always)]
    fn tan(self) -> V {
        let Self { n, sin, cos } = self;
        let even = (n.low_bits() & 1).eq(0_i64);
        let above = [V::select(even, sin[0], cos[0]), V::select(even, sin[1], cos[1])];
        let below = [V::select(even, cos[0], sin[0]), V::select(even, cos[1], sin[1])];
        let inverse = sin[0].constant(1.0) / (below[0] + below[1]);
        let rough = (above[0] + above[1]) * inverse;
        let residual = (-rough).mul_add(below[0], above[0]) + (-rough).mul_add(below[1], above[1]);
        residual.mul_add(inverse, rough).flip(n.low_bits() << 63)
    }
}
