//! Weighted means.

use strida_array::precision::{magnitude, retry_on_overflow, scale_down};
use strida_array::ufuncs::{ADD, MULTIPLY};
use strida_array::{
    Array, ArrayLike, ArrayRef, Axes, Casting, DType, IntoAxes, Result, View, asarray, can_cast,
    divide, multiply, result_type,
};
use strida_dtype::{Kind, ensure};
use strida_layout::{Shape, normalize_axis};

use super::is_exact;

/// The weighted mean. The weights have the shape of the array, or the lengths of `axes`. It is an
/// error if they sum to zero.
///
/// ```
/// assert_eq!(strida::average([1, 5], [3, 1], ..)?.item::<f64>()?, 2.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn average(
    array: impl ArrayLike,
    weights: impl ArrayLike,
    axes: impl IntoAxes,
) -> Result<Array> {
    weighted(&asarray(&array)?, &asarray(&weights)?, &axes.into_axes())
}

/// The [`average`], and the sum of the weights in the same shape: NumPy's `returned=True`.
///
/// ```
/// let (mean, total) = strida::average_with_total([1, 5], [3, 1], ..)?;
/// assert_eq!((mean.item::<f64>()?, total.item::<f64>()?), (2.0, 4.0));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn average_with_total(
    array: impl ArrayLike,
    weights: impl ArrayLike,
    axes: impl IntoAxes,
) -> Result<(Array, Array)> {
    let (array, weights, axes) = (asarray(&array)?, asarray(&weights)?, axes.into_axes());
    let mean = weighted(&array, &weights, &axes)?;
    let total = total(&aligned(&weights, &array, &axes)?, &axes, &result_dtype(&array, &weights)?)?;
    let total = total.broadcast_to(mean.shape())?.copy()?;
    Ok((mean, total))
}

fn weighted(array: &ArrayRef, weights: &ArrayRef, axes: &Axes) -> Result<Array> {
    let weights = aligned(weights, array, axes)?;
    ensure!(array.dtype().kind() != Kind::Timedelta, DType, "durations cannot be weighted");
    let dtype = result_dtype(array, &weights)?;
    if dtype.is_half_size_float() {
        return quotient(array, &weights, axes, &DType::of::<f32>())?.into_astype(dtype);
    }
    retry_on_overflow(&dtype, &|| quotient(array, &weights, axes, &dtype), &|| {
        let factor = 8.0 * array.size().next_power_of_two() as f64;
        let weights = divide(&weights, magnitude(&weights, axes.clone())?)?;
        let small = scale_down(array, factor)?;
        multiply(quotient(&small, &weights, axes, &result_dtype(&small, &weights)?)?, factor)
    })
}

fn result_dtype(array: &ArrayRef, weights: &ArrayRef) -> Result<DType> {
    let least = is_exact(array.dtype()).then(DType::of::<f64>);
    result_type([array.dtype(), weights.dtype()].into_iter().chain(&least), [])
}

fn total(weights: &ArrayRef, axes: &Axes, dtype: &DType) -> Result<Array> {
    ADD.reduce(weights).axes(axes.clone()).dtype(dtype).run()
}

/// The weighted sum over the sum of the weights, both taken in `dtype`.
fn quotient(array: &ArrayRef, weights: &ArrayRef, axes: &Axes, dtype: &DType) -> Result<Array> {
    let total = total(weights, axes, dtype)?;
    // A dtype that cannot tell a zero is left to its own division.
    let can_tell = can_cast(total.dtype(), &DType::of::<bool>(), Casting::Unsafe);
    let is_zero = can_tell && !total.all(..)?.item::<bool>()?;
    ensure!(!is_zero, FloatingPoint, "Weights sum to zero, can't be normalized");
    divide(MULTIPLY.call((array, weights)).dtype(dtype).run()?.sum(axes.clone())?, total)
}

/// `weights` in a form that broadcasts to `array`.
pub(super) fn aligned<'a>(
    weights: &'a ArrayRef,
    array: &ArrayRef,
    axes: &Axes,
) -> Result<View<'a>> {
    let (reduced, ndim) = (axes.resolve(array.ndim())?, array.ndim());
    if weights.shape() == array.shape() {
        return Ok(weights.view());
    }
    let (given, whole) = (Shape::from(weights.shape()), Shape::from(array.shape()));
    let listed = axes.listed().unwrap_or_default().iter().map(|&axis| normalize_axis(axis, ndim));
    let listed = listed.collect::<Result<Vec<_>, _>>()?;
    ensure!(axes.listed().is_some(), DType, "weights of shape {given} for {whole} need an axis");
    let lengths: Shape = listed.iter().map(|&axis| whole[axis]).collect();
    ensure!(given == lengths, Shape, "weights must have shape {whole} or {lengths}, not {given}");
    let mut order: Vec<usize> = (0..listed.len()).collect();
    order.sort_by_key(|&place| listed[place]);
    let others: Vec<usize> = (0..ndim).filter(|&axis| !reduced.contains(axis)).collect();
    weights.transpose(&*order)?.expand_dims(&*others)
}
