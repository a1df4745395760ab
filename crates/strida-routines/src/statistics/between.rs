//! The points between two order statistics.

use strida_array::precision::{apply_linear, exceeds_float64, scale_down};
use strida_array::ufunc::{Action, ErrorState};
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, Result, add, equal, isfinite, less, multiply, subtract,
    r#where,
};

use crate::stack;

/// The point `share` of the way from `low` to `high`, where `rest` is the remainder of the way.
pub(super) fn between(
    low: &ArrayRef,
    high: &ArrayRef,
    share: &Arg<'_>,
    rest: &Arg<'_>,
) -> Result<Array> {
    let line = |low: &ArrayRef, high: &ArrayRef| {
        from_nearer_end(low, high, &subtract(high, low)?, share, rest)
    };
    let kind = low.dtype().kind();
    if kind.is_inexact() {
        let quiet = ErrorState::current().overflow(Action::Ignore).invalid(Action::Ignore);
        return quiet.scope(|| between_floats(low, high, share, rest));
    }
    if !kind.is_integer() {
        return line(low, high);
    }
    // The gap between two integers need not fit their dtype.
    let dtype = Arg::common_dtype([&low.to_arg()?, share])?;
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
    share: &Arg<'_>,
    rest: &Arg<'_>,
) -> Result<Array> {
    let from_low = add(low, multiply(gap, share)?)?;
    let from_high = subtract(high, multiply(gap, rest)?)?;
    r#where(less(share, 0.5)?, from_low, from_high)
}

fn between_floats(
    low: &ArrayRef,
    high: &ArrayRef,
    share: &Arg<'_>,
    rest: &Arg<'_>,
) -> Result<Array> {
    let gap = subtract(high, low)?;
    let (points, finite) = (from_nearer_end(low, high, &gap, share, rest)?, isfinite(gap)?);
    if finite.all(..)?.item()? {
        return Ok(points);
    }
    // A weighted mean needs no gap. An end without weight is left out, since it may be infinite.
    let part = |end: &ArrayRef, weight: &Arg<'_>| {
        r#where(equal(weight, 0)?, 0, multiply(scale_down(end, 1.0)?, weight)?)
    };
    let means = add(part(low, rest)?, part(high, share)?)?.into_astype(points.dtype())?;
    r#where(finite, points, means)
}
