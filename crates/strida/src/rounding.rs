//! `clip` and `round`.

use strida_dtype::{Kind, iinfo};
use strida_memory::Transform;

use crate::ufuncs::{CLIP, DIVIDE, MAXIMUM, MINIMUM, MULTIPLY, POSITIVE, RINT};
use crate::{Arg, Array, ArrayLike, ArrayRef, AxisInt, DType, Number, Order, Result, asarray};

pub trait Sealed {}
impl<T: ArrayLike> Sealed for T {}
impl Sealed for Option<Arg<'_>> {}

/// A bound of [`clip`]: anything [`ArrayLike`], or `None`.
pub trait Bound: Sealed {
    #[doc(hidden)]
    fn to_bound(&self) -> Result<Option<Arg<'_>>>;
}

impl<T: ArrayLike> Bound for T {
    fn to_bound(&self) -> Result<Option<Arg<'_>>> {
        self.to_arg().map(Some)
    }
}

impl Bound for Option<Arg<'_>> {
    fn to_bound(&self) -> Result<Option<Arg<'_>>> {
        Ok(self.clone())
    }
}

/// `x` held between two bounds, either of which may be `None`. NaN passes through, and where `low`
/// is above `high`, the result is `high`. A bare integer that no element can pass is no bound.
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
            // A dtype needs only `maximum` and `minimum`.
            Err(error) if error.kind() == crate::ErrorKind::NoLoop => MAXIMUM
                .apply_binary(x, low)
                .and_then(|raised| MINIMUM.apply_binary(raised, high))
                .or(Err(error)),
            outcome => outcome,
        },
    }
}

/// `x` rounded to `decimals` places, with ties to even. Negative places are left of the point.
///
/// As in NumPy, it scales, rounds and scales back, which is quick but not exact. The parts of a
/// complex number are rounded separately.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::round([0.25, 1.375], 1)?.to_vec::<f64>()?, [0.2, 1.4]);
/// assert_eq!(strida::round([15, 25], -1)?.to_vec::<i32>()?, [20, 20]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn round(x: impl ArrayLike, decimals: impl AxisInt) -> Result<Array> {
    round_array(&asarray(&x)?, decimals.to_isize())
}

fn round_array(x: &ArrayRef, decimals: isize) -> Result<Array> {
    match x.dtype().kind() {
        kind if kind.is_integer() && decimals >= 0 => x.copy_in(Order::K),
        kind if kind.is_integer() => {
            let mut floats = x.astype(DType::of::<f64>())?;
            round_in_place(&mut floats, decimals)?;
            // A result past the dtype's range wraps around, as integer arithmetic does.
            let narrow = x.itemsize() < size_of::<i64>();
            if narrow { floats.astype(DType::of::<i64>())? } else { floats }.astype(x.dtype())
        }
        _ if decimals == 0 => RINT.apply_unary(x),
        kind => {
            let mut result = x.astype(x.dtype().native())?;
            if kind != Kind::Complex {
                return round_in_place(&mut result, decimals).map(|()| result);
            }
            let part = if x.itemsize() == 8 { DType::of::<f32>() } else { DType::of::<f64>() };
            for offset in [0, part.itemsize()] {
                let mut parts =
                    result.operand_mut().view_mut().transform(&Transform::Part(&part, offset))?;
                round_in_place(ArrayRef::from_operand_mut(&mut parts), decimals)?;
            }
            Ok(result)
        }
    }
}

fn round_in_place(x: &mut ArrayRef, decimals: isize) -> Result<()> {
    // The power overflows after 308 steps.
    let scale = (0..decimals.unsigned_abs().min(309)).fold(1.0, |power, _| power * 10.0);
    let (there, back) = if decimals < 0 { (&DIVIDE, &MULTIPLY) } else { (&MULTIPLY, &DIVIDE) };
    there.update(x, scale)?;
    RINT.update_unary(x)?;
    back.update(x, scale)
}
