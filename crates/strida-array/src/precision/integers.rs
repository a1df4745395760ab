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
        None => value.dtype().is_some_and(is_machine_integer),
    }
}

fn is_machine_integer(dtype: &DType) -> bool {
    dtype.kind().is_integer() && crate::generic::is_builtin_number(dtype)
}

/// Whether these are integers, and one is so large that a cast to float64 may round it.
///
/// ```
/// # use strida::{precision, prelude::*};
/// assert!(precision::exceeds_float64(&array![0, i64::MAX])?);
/// assert!(!precision::exceeds_float64(&array![0, 1_i64 << 52])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn exceeds_float64(array: &ArrayRef) -> Result<bool> {
    if !is_machine_integer(array.dtype()) || array.itemsize() < 8 || array.is_empty() {
        return Ok(false);
    }
    if array.dtype().is(&DType::of::<i64>()) && array.flags().aligned() {
        let join = |bits: u64, n: i64| bits | n.unsigned_abs();
        return Ok(LIMIT
            <= match array.flags().c_contiguous() {
                true => array.as_slice::<i64>()?.iter().copied().fold(0, join),
                false => array.iter::<i64>()?.fold(0, join),
            });
    }
    let size = |end: Array| end.item_as::<f64>().map(f64::abs);
    Ok(size(array.max(..)?)?.max(size(array.min(..)?)?) >= LIMIT as f64)
}

/// The [`integer_difference`], if both are integers and one [exceeds float64](exceeds_float64).
///
/// ```
/// # use strida::{precision, prelude::*};
/// let (a, b) = (array![i64::MAX], array![i64::MAX - 3]);
/// let gap = precision::large_integer_difference(&a.to_arg()?, &b.to_arg()?)?;
/// assert_eq!(gap, Some(array![3.0]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn large_integer_difference(a: &Arg<'_>, b: &Arg<'_>) -> Result<Option<Array>> {
    let wide = |value: &Arg<'_>| match value.number().and_then(Number::to_f64) {
        Some(number) => Ok(number.abs() >= LIMIT as f64),
        None => exceeds_float64(&value.to_array()?),
    };
    let applies = is_integer(a) && is_integer(b) && (wide(a)? || wide(b)?);
    applies.then(|| integer_difference(&a.to_array()?, &b.to_array()?)).transpose()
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

/// Applies `function`, which is linear and takes float64, to `integers` without rounding them: to
/// the nearest floats and to the residuals, whose results it adds.
///
/// ```
/// # use strida::{precision, prelude::*};
/// let stamps = array![i64::MAX - 3, i64::MAX];
/// assert_eq!(precision::apply_linear(&stamps, &|x| strida::diff(x, 0))?, array![3.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn apply_linear(
    integers: &ArrayRef,
    function: &dyn Fn(&ArrayRef) -> Result<Array>,
) -> Result<Array> {
    crate::add(function(&integers.astype(DType::of::<f64>())?)?, function(&residual(integers)?)?)
}

/// `a - b` of integers, as float64. It does not wrap, and nearby values keep their distance.
///
/// ```
/// use strida::{precision::integer_difference, prelude::*};
///
/// let gap = integer_difference(&array![u64::MAX - 3], &array![u64::MAX])?;
/// assert_eq!(gap.to_vec::<f64>()?, [-3.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn integer_difference(a: &ArrayRef, b: &ArrayRef) -> Result<Array> {
    let rough = SUBTRACT.call((a, b)).dtype(DType::of::<f64>()).run()?;
    if !exceeds_float64(a)? && !exceeds_float64(b)? {
        return Ok(rough);
    }
    crate::add(rough, crate::subtract(residual(a)?, residual(b)?)?)
}
