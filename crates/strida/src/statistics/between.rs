//! The points between two order statistics.

use strida_ufunc::{Action, ErrorState};

use crate::args::common_dtype;
use crate::precision::{is_wide, linearly, shrunk};
use crate::{Arg, Array, ArrayLike, ArrayRef, Result};

/// The point `share` of the way from `low` to `high`, where `rest` is the remainder of the way.
pub(super) fn between(
    low: &ArrayRef,
    high: &ArrayRef,
    share: &Arg<'_>,
    rest: &Arg<'_>,
) -> Result<Array> {
    let line = |low: &ArrayRef, high: &ArrayRef| {
        from_nearer_end(low, high, &crate::subtract(high, low)?, share, rest)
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
    let dtype = common_dtype([&low.to_arg()?, share])?;
    if dtype.holds::<f64>() && (is_wide(low)? || is_wide(high)?) {
        let ends = crate::stack([low, high], 0)?;
        return linearly(&ends, &|ends| line(&ends.index_axis(0, 0)?, &ends.index_axis(0, 1)?));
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
    let from_low = crate::add(low, crate::multiply(gap, share)?)?;
    let from_high = crate::subtract(high, crate::multiply(gap, rest)?)?;
    crate::r#where(crate::less(share, 0.5)?, from_low, from_high)
}

fn between_floats(
    low: &ArrayRef,
    high: &ArrayRef,
    share: &Arg<'_>,
    rest: &Arg<'_>,
) -> Result<Array> {
    let gap = crate::subtract(high, low)?;
    let (points, finite) = (from_nearer_end(low, high, &gap, share, rest)?, crate::isfinite(gap)?);
    if finite.all(..)?.item()? {
        return Ok(points);
    }
    // A weighted mean needs no gap. An end without weight is left out, since it may be infinite.
    let part = |end: &ArrayRef, weight: &Arg<'_>| {
        crate::r#where(crate::equal(weight, 0)?, 0, crate::multiply(shrunk(end, 1.0)?, weight)?)
    };
    let means = crate::add(part(low, rest)?, part(high, share)?)?.into_astype(points.dtype())?;
    crate::r#where(finite, points, means)
}
