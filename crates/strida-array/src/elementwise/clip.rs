//! Limiting values to a range.

use strida_dtype::iinfo;

use crate::ufuncs::{CLIP, MAXIMUM, MINIMUM, POSITIVE};
use crate::{Arg, Array, ArrayLike, ArrayRef, Number, Result, asarray};

pub trait Sealed {
    fn to_bound(&self) -> Result<Option<Arg<'_>>>;
}

/// A bound of [`clip`]: anything [`ArrayLike`], or `None`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a bound",
    note = "a bound is a number, an array or `None`"
)]
pub trait Bound: Sealed {}
impl<T: ArrayLike> Bound for T {}
impl Bound for Option<Arg<'_>> {}

impl<T: ArrayLike> Sealed for T {
    fn to_bound(&self) -> Result<Option<Arg<'_>>> {
        self.to_arg().map(Some)
    }
}

impl Sealed for Option<Arg<'_>> {
    fn to_bound(&self) -> Result<Option<Arg<'_>>> {
        Ok(self.clone())
    }
}

/// `x` limited to the range between two bounds, either of which may be `None`. NaN passes through,
/// and where `low` is above `high`, the result is `high`. A bare integer outside the range of the
/// dtype is ignored.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![0_u8, 100, 200];
/// assert_eq!(strida::clip(&a, 50, 300)?.to_vec::<u8>()?, [50, 100, 200]);
/// assert_eq!(strida::clip(&a, None, 150)?.to_vec::<u8>()?, [0, 100, 150]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn clip(x: impl ArrayLike, low: impl Bound, high: impl Bound) -> Result<Array> {
    clip_array(&asarray(&x)?, low.to_bound()?, high.to_bound()?)
}

/// Whether `bound` is a bare integer that no element of `dtype` can be `above`, or else below.
pub(crate) fn is_beyond(bound: Option<Number>, dtype: &crate::DType, above: bool) -> bool {
    match (bound, dtype.kind().is_integer().then(|| iinfo(dtype).ok()).flatten()) {
        (Some(Number::Int(n)), Some(range)) if above => n >= range.max(),
        (Some(Number::Int(n)), Some(range)) => n <= range.min(),
        (Some(Number::BigInt(n)), Some(_)) => above == (n > 0.0),
        _ => false,
    }
}

fn clip_array(x: &ArrayRef, low: Option<Arg<'_>>, high: Option<Arg<'_>>) -> Result<Array> {
    let beyond = |bound: &Arg<'_>, above| is_beyond(bound.number(), x.dtype(), above);
    match (low.filter(|low| !beyond(low, false)), high.filter(|high| !beyond(high, true))) {
        (None, None) => POSITIVE.apply_unary(x),
        (Some(low), None) => MAXIMUM.apply_binary(x, low),
        (None, Some(high)) => MINIMUM.apply_binary(x, high),
        (Some(low), Some(high)) => match CLIP.call((x, &low, &high)).run() {
            // For a dtype with no `clip` loop, use `maximum` and `minimum`.
            Err(error) if error.kind() == crate::ErrorKind::NoLoop => MAXIMUM
                .apply_binary(x, low)
                .and_then(|raised| MINIMUM.apply_binary(raised, high))
                .or(Err(error)),
            outcome => outcome,
        },
    }
}
