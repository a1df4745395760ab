//! Arithmetic in float64 on integers that have more digits than it holds.
//!
//! Such an integer is the sum of the nearest float and a small residual, and both are exact.

use crate::ufuncs::SUBTRACT;
use crate::{Arg, Array, ArrayRef, DType, Number, Result};

/// Float64 holds every integer up to this size.
const LIMIT: u64 = 1 << f64::MANTISSA_DIGITS;

/// Whether this is an array of integers, or a bare integer that makes one.
pub(crate) fn is_integer(value: &Arg<'_>) -> bool {
    match value.number() {
        Some(number) => number.default_dtype().kind().is_integer(),
        None => value.dtype().is_some_and(|dtype| dtype.kind().is_integer()),
    }
}

/// Whether these are integers, of which some may not be floats exactly.
pub(crate) fn is_wide(array: &ArrayRef) -> Result<bool> {
    if !array.dtype().kind().is_integer() || array.itemsize() < 8 || array.is_empty() {
        return Ok(false);
    }
    if array.dtype().holds::<i64>()
        && array.flags().c_contiguous()
        && let Ok(dense) = array.as_slice::<i64>()
    {
        return Ok(dense.iter().fold(0, |bits, n| bits | n.unsigned_abs()) >= LIMIT);
    }
    let size = |end: Array| end.item_as::<f64>().map(f64::abs);
    Ok(size(array.max(..)?)?.max(size(array.min(..)?)?) >= LIMIT as f64)
}

/// `a - b` as float64, if both are integers and float64 would round some of them.
pub(crate) fn wide_difference(a: &Arg<'_>, b: &Arg<'_>) -> Result<Option<Array>> {
    let wide = |value: &Arg<'_>| match value.number().and_then(Number::to_f64) {
        Some(number) => Ok(number.abs() >= LIMIT as f64),
        None => is_wide(&value.to_array()?),
    };
    let applies = is_integer(a) && is_integer(b) && (wide(a)? || wide(b)?);
    applies.then(|| difference(&a.to_array()?, &b.to_array()?)).transpose()
}

/// What each integer loses in a cast to float64.
fn residual(integers: &ArrayRef) -> Result<Array> {
    let lost = |exact: i128| (exact - exact as f64 as i128) as f64;
    match integers.dtype().native() {
        dtype if dtype.holds::<i64>() => integers.map(|n: i64| lost(n.into())),
        dtype if dtype.holds::<u64>() => integers.map(|n: u64| lost(n.into())),
        _ => crate::zeros(integers.shape(), DType::of::<f64>()),
    }
}

/// Applies `function`, which is linear and takes float64, to all the digits of `integers`.
pub(crate) fn linearly(
    integers: &ArrayRef,
    function: &dyn Fn(&ArrayRef) -> Result<Array>,
) -> Result<Array> {
    crate::add(function(&integers.astype(DType::of::<f64>())?)?, function(&residual(integers)?)?)
}

/// `a - b` of integers, as float64. It does not wrap, and nearby values keep their distance.
pub(crate) fn difference(a: &ArrayRef, b: &ArrayRef) -> Result<Array> {
    let rough = SUBTRACT.call((a, b)).dtype(DType::of::<f64>()).run()?;
    if !is_wide(a)? && !is_wide(b)? {
        return Ok(rough);
    }
    crate::add(rough, crate::subtract(residual(a)?, residual(b)?)?)
}

/// The distances between neighbours along `axis`. Those of integers are float64.
pub(crate) fn gaps(x: &ArrayRef, axis: isize) -> Result<Array> {
    if !x.dtype().kind().is_integer() || x.ndim() == 0 {
        return crate::diff(x, axis);
    }
    difference(&x.slice_axis(axis, 1..)?, &x.slice_axis(axis, ..-1)?)
}
