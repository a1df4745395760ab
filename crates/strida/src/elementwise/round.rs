//! Rounding to decimal places.

use strida_dtype::Kind;

use crate::ufuncs::{DIVIDE, MULTIPLY, RINT};
use crate::{Array, ArrayLike, ArrayRef, AxisInt, DType, Order, Result, asarray};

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
            round_in_place(&mut result.real_mut()?, decimals)?;
            if kind == Kind::Complex {
                round_in_place(&mut result.imag_mut()?, decimals)?;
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
