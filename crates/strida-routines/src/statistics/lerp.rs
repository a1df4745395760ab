//! Linear interpolation between two order statistics.

use strida_array::generic::finite_mask;
use strida_array::precision::{apply_linear, exceeds_float64, scale_down};
use strida_array::ufunc::{Action, ErrorState};
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, Result, add, equal, less, multiply, subtract, r#where,
};

use crate::stack;

/// `low + (high - low) * fraction`, where `complement` is `1 - fraction`.
pub(super) fn lerp(
    low: &ArrayRef,
    high: &ArrayRef,
    fraction: &Arg<'_>,
    complement: &Arg<'_>,
) -> Result<Array> {
    let line = |low: &ArrayRef, high: &ArrayRef| {
        from_nearer_end(low, high, &subtract(high, low)?, fraction, complement)
    };
    let kind = low.dtype().kind();
    if kind.is_inexact() {
        let quiet = ErrorState::current().overflow(Action::Ignore).invalid(Action::Ignore);
        return quiet.scope(|| lerp_floats(low, high, fraction, complement));
    }
    if !kind.is_integer() {
        return line(low, high);
    }
    // The gap between two integers need not fit their dtype.
    let dtype = Arg::common_dtype([&low.to_arg()?, fraction])?;
    if dtype.holds::<f64>() && (exceeds_float64(low)? || exceeds_float64(high)?) {
        let ends = stack([low, high], 0)?;
        return apply_linear(&ends, &|ends| line(&ends.index_axis(0, 0)?, &ends.index_axis(0, 1)?));
    }
    line(&low.astype(&dtype)?, &high.astype(&dtype)?)
}

/// Measures from the nearer end, so that both ends are exact.
fn from_nearer_end(
    low: &ArrayRef,
    high: &ArrayRef,
    gap: &ArrayRef,
    fraction: &Arg<'_>,
    complement: &Arg<'_>,
) -> Result<Array> {
    let from_low = add(low, multiply(gap, fraction)?)?;
    let from_high = subtract(high, multiply(gap, complement)?)?;
    r#where(less(fraction, 0.5)?, from_low, from_high)
}

fn lerp_floats(
    low: &ArrayRef,
    high: &ArrayRef,
    fraction: &Arg<'_>,
    complement: &Arg<'_>,
) -> Result<Array> {
    let gap = subtract(high, low)?;
    let (points, finite) =
        (from_nearer_end(low, high, &gap, fraction, complement)?, finite_mask(gap)?);
    if finite.all(..)?.item()? {
        return Ok(points);
    }
    // Where `high - low` is not finite, use a weighted mean. An end of weight 0 is left out, since
    // `inf * 0` is NaN.
    let part = |end: &ArrayRef, weight: &Arg<'_>| {
        r#where(equal(weight, 0)?, 0, multiply(scale_down(end, 1.0)?, weight)?)
    };
    let means = add(part(low, complement)?, part(high, fraction)?)?.into_astype(points.dtype())?;
    r#where(finite, points, means)
}
