//! Cyclic shifts.

use strida_array::{
    Array, ArrayLike, ArrayRef, Integers, IntoAxes, Order, Result, Unwritten, asarray,
};
use strida_dtype::ensure;
use strida_layout::normalize_axis;

/// A copy with the elements moved `shift` places along each of `axes`; those that leave at one end
/// come back at the other. With `..` for the axes, they move along the flattened array.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(strida::roll(&a, 1, 1)?.to_vec::<i32>()?, [3, 1, 2, 6, 4, 5]);
/// assert_eq!(strida::roll(&a, -1, ..)?.to_vec::<i32>()?, [2, 3, 4, 5, 6, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn roll(array: impl ArrayLike, shift: impl Integers, axes: impl IntoAxes) -> Result<Array> {
    let (array, shifts) = (asarray(&array)?, shift.to_i128s()?);
    match axes.into_axes().listed() {
        Some(axes) => roll_axes(&array, &shifts, axes),
        None => roll_axes(&array.ravel()?, &shifts, &[0])?.into_reshape(array.shape()),
    }
}

fn roll_axes(array: &ArrayRef, shifts: &[i128], axes: &[isize]) -> Result<Array> {
    let (given, wanted) = (shifts.len(), axes.len());
    ensure!(
        given == wanted || given == 1 || wanted == 1,
        Broadcast,
        "{given} shifts do not match {wanted} axes; give one, or one for each"
    );
    let mut totals = vec![0; array.ndim()];
    let pairs = shifts.iter().cycle().zip(axes.iter().cycle());
    for (shift, &axis) in pairs.take(given.max(wanted)) {
        let axis = normalize_axis(axis, array.ndim())?;
        let len = array.shape()[axis].max(1);
        totals[axis] = (totals[axis] + shift.rem_euclid(len as i128) as usize) % len;
    }
    let layout = array.layout().like(array.itemsize(), array.itemsize(), Order::K)?;
    Array::from_parts(layout, array.dtype(), |whole| write_rolled(whole, array, &totals))
}

/// Exchanges the two blocks of the last shifted axis, and within each, those of the axes before it.
fn write_rolled(target: Unwritten<'_>, source: &ArrayRef, shifts: &[usize]) -> Result<()> {
    let Some(axis) = shifts.iter().rposition(|&shift| shift > 0).filter(|_| !source.is_empty())
    else {
        return target.assign(source);
    };
    let cut = source.shape()[axis] - shifts[axis];
    let (head, tail) = target.split_at(axis, shifts[axis])?;
    write_rolled(head, &source.slice_axis(axis, cut..)?, &shifts[..axis])?;
    write_rolled(tail, &source.slice_axis(axis, ..cut)?, &shifts[..axis])
}
