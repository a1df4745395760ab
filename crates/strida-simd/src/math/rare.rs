//! Lanes with unusual arguments, and the errors that they report.
//!
//! Those too rare to deserve vector code are computed one at a time, in float64, by the `libm`
//! crate. It is plain Rust, so its results do not depend on the platform.

use strida_kernel::FpFlags;

use super::exp::ORDINARY;
use super::width::{ByWidth, Format};
use crate::{Float, Mask, Real};

/// Whether any lane is set, which is not expected.
#[inline(always)]
pub fn unusual(lanes: impl Mask) -> bool {
    #[cold]
    fn cold() {}

    let any = lanes.any();
    if any {
        cold();
    }
    any
}

/// Adds `error` to `flags` if any of `lanes` is set.
#[inline(always)]
pub fn raise(flags: &mut FpFlags, error: FpFlags, lanes: impl Mask) {
    *flags |= if lanes.any() { error } else { FpFlags::NONE };
}

/// A scalar function of one argument or two.
#[derive(Clone, Copy)]
pub enum Scalar {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
}

/// Replaces the `lanes` of `result` with `function(x)`.
#[inline(always)]
pub fn mend<V: Float>(
    result: V,
    lanes: V::Mask,
    x: V,
    function: fn(f64) -> f64,
    flags: &mut FpFlags,
) -> V {
    mend_with(result, lanes, [x, x], Scalar::Unary(function), flags)
}

/// As [`mend`], for a function that grows as `e^size` does, to `infinity`. Most sizes that are not
/// ordinary overflow, and those need no call.
#[inline(always)]
pub fn mend_growth<V: Float>(
    mut result: V,
    [x, size, infinity]: [V; 3],
    function: fn(f64) -> f64,
    flags: &mut FpFlags,
) -> V {
    let large = size.gt(ORDINARY.of::<V>());
    if unusual(large) {
        let beyond = size.gt(ByWidth(89.5, 710.5).of::<V>());
        raise(flags, FpFlags::OVERFLOW, beyond & size.is_finite());
        result = mend(V::select(beyond, infinity, result), large & !beyond, x, function, flags);
    }
    result
}

/// Replaces the `lanes` of `result` with `function(arguments)`, and reports invalid operations and
/// overflows among them.
#[inline(always)]
pub fn mend_with<V: Float>(
    result: V,
    lanes: V::Mask,
    [x, y]: [V; 2],
    function: Scalar,
    flags: &mut FpFlags,
) -> V {
    if !unusual(lanes) {
        return result;
    }
    let (mut results, x, y) = (result.to_array(), x.to_array(), y.to_array());
    *flags |= each_lane(results.as_mut(), lanes.bitmask(), x.as_ref(), y.as_ref(), function);
    V::from_array(result.isa(), results)
}

#[cold]
#[inline(never)]
fn each_lane<T: Real>(
    results: &mut [T],
    mut lanes: u32,
    x: &[T],
    y: &[T],
    function: Scalar,
) -> FpFlags {
    let mut flags = FpFlags::NONE;
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        lanes &= lanes - 1;
        let (x, y): (f64, f64) = (x[lane].into(), y[lane].into());
        results[lane] = T::from_f64(match function {
            Scalar::Unary(function) => function(x),
            Scalar::Binary(function) => function(x, y),
        });
        let result: f64 = results[lane].into();
        if result.is_nan() && !x.is_nan() && !y.is_nan() {
            flags |= FpFlags::INVALID;
        } else if result.is_infinite() && x.is_finite() && y.is_finite() {
            flags |= FpFlags::OVERFLOW;
        }
    }
    flags
}

/// Gives `result` the value `pole` at `poles` and NaN `outside` the domain, and reports both.
#[inline(always)]
pub fn mend_domain<V: Float>(
    result: V,
    poles: V::Mask,
    pole: f64,
    outside: V::Mask,
    flags: &mut FpFlags,
) -> V {
    raise(flags, FpFlags::DIVIDE, poles);
    raise(flags, FpFlags::INVALID, outside);
    result.replace(poles, pole).replace(outside, f64::NAN)
}
