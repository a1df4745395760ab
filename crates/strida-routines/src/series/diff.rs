//! Differences between neighbours.

use strida_array::precision::integer_difference;
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, Casting, CowArray, Order, Result, View, asarray, can_cast,
    subtract,
};
use strida_dtype::ensure;
use strida_layout::normalize_axis;

use crate::convert::to_owned_array;
use crate::{Join, concatenate};

/// Each element less the one before it along `axis`. Bools give whether the two differ. [`Diff`]
/// has the options.
///
/// ```
/// assert_eq!(strida::diff([1, 4, 9], -1)?.to_vec::<i32>()?, [3, 5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn diff(array: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Diff::new(&asarray(&array)?, axis).run()
}

/// A [`diff`] with options.
///
/// ```
/// # use strida::{Diff, prelude::*};
/// assert_eq!(Diff::new(&array![1, 4, 9], 0).prepend(0).n(2).run()?, array![2, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "differences are not taken until it is run"]
pub struct Diff<'a> {
    array: &'a ArrayRef,
    axis: isize,
    n: isize,
    prepend: Option<Result<Array>>,
    append: Option<Result<Array>>,
}

impl<'a> Diff<'a> {
    /// Starts to take differences along `axis`.
    pub fn new(array: &'a ArrayRef, axis: impl AxisInt) -> Self {
        Self { array, axis: axis.to_isize(), n: 1, prepend: None, append: None }
    }

    /// Takes differences `n` times over. Zero gives a copy of the array as it is.
    pub fn n(self, n: impl AxisInt) -> Self {
        Self { n: n.to_isize(), ..self }
    }

    /// First puts `values` before the array. A single value is broadcast to one position.
    pub fn prepend(self, values: impl ArrayLike) -> Self {
        Self { prepend: Some(to_owned_array(&values)), ..self }
    }

    /// First puts `values` after the array. A single value is broadcast to one position.
    pub fn append(self, values: impl ArrayLike) -> Self {
        Self { append: Some(to_owned_array(&values)), ..self }
    }

    /// Takes the differences.
    pub fn run(self) -> Result<Array> {
        let Self { array, n, .. } = self;
        if n == 0 {
            return array.copy_in(Order::K);
        }
        ensure!(n > 0, Value, "order must be non-negative but got {n}");
        ensure!(array.ndim() > 0, Shape, "diff requires input that is at least one dimensional");
        let axis = normalize_axis(self.axis, array.ndim())?;
        let mut values = match (self.prepend.transpose()?, self.append.transpose()?) {
            (None, None) => CowArray::from(array.view()),
            (before, after) => {
                let parts =
                    [before.as_deref(), Some(array), after.as_deref()].into_iter().flatten();
                let parts = parts.map(|part| as_part(part, array.shape(), axis));
                concatenate(parts.collect::<Result<Vec<_>>>()?, axis)?.into()
            }
        };
        let is_bool = values.dtype().holds::<bool>();
        // Once the axis is empty, further rounds change nothing.
        for _ in 0..(n as usize).min(values.shape()[axis] + 1) {
            let (later, earlier) = (values.slice_axis(axis, 1..)?, values.slice_axis(axis, ..-1)?);
            values =
                if is_bool { later.not_equal(earlier) } else { subtract(later, earlier) }?.into();
        }
        values.into_owned()
    }
}

fn as_part<'a>(part: &'a ArrayRef, shape: &[usize], axis: usize) -> Result<View<'a>> {
    let mut one_position = shape.to_vec();
    one_position[axis] = 1;
    if part.ndim() == 0 { part.broadcast_to(&*one_position) } else { Ok(part.view()) }
}

/// The differences between neighbours in the flattened array.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::ediff1d(array![[1, 2], [4, 8]])?, array![1, 2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ediff1d(array: impl ArrayLike) -> Result<Array> {
    ediff1d_with(array, None, None)
}

/// As [`ediff1d`], between values to begin and to end with, which must cast within their kind.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::ediff1d_with([1, 4, 9], Some(&array![0]), None)?, array![0, 3, 5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ediff1d_with(
    array: impl ArrayLike,
    to_begin: Option<&ArrayRef>,
    to_end: Option<&ArrayRef>,
) -> Result<Array> {
    flat_steps(&asarray(&array)?.ravel()?, [to_begin, to_end])
}

fn flat_steps(flat: &ArrayRef, ends: [Option<&ArrayRef>; 2]) -> Result<Array> {
    let steps = subtract(flat.slice_axis(0, 1..)?, flat.slice_axis(0, ..-1)?)?;
    if ends.iter().all(Option::is_none) {
        return Ok(steps);
    }
    for (name, end) in ["to_begin", "to_end"].into_iter().zip(ends) {
        let (given, dtype) = (end.unwrap_or(&steps).dtype(), steps.dtype());
        let fits = can_cast(given, dtype, Casting::SameKind);
        ensure!(fits, DType, "dtype of `{name}` must be compatible with {dtype}, unlike {given}");
    }
    let parts: Vec<_> = [ends[0], Some(&steps), ends[1]].into_iter().flatten().collect();
    Join::along(parts, ..).dtype(steps.dtype()).run()
}

/// The distances between neighbours along `axis`. Those of integers are float64.
pub(crate) fn gaps(x: &ArrayRef, axis: isize) -> Result<Array> {
    if !x.dtype().kind().is_integer() || x.ndim() == 0 {
        return diff(x, axis);
    }
    integer_difference(&x.slice_axis(axis, 1..)?, &x.slice_axis(axis, ..-1)?)
}
