//! Positions of extremes, and running sums and products. Each takes one axis, or `..` for all the
//! elements in C order.

use strida_dtype::{ensure, err};

use crate::ufuncs::{ADD, MULTIPLY};
use crate::{Array, ArrayRef, Axes, IntoAxes, Result, Ufunc};

impl ArrayRef {
    /// The position of the largest element, as `int64`. The first NaN wins, or else the first tie.
    /// It is an error if there are no elements.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 9, 9], [7, 2, 3]];
    /// assert_eq!(a.argmax(1)?.to_vec::<i64>()?, [1, 0]);
    /// assert_eq!(a.argmax(..)?.item::<i64>()?, 1);
    /// assert_eq!(a.argmax(keepdims(0))?.shape(), [1, 3]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn argmax(&self, axis: impl IntoAxes) -> Result<Array> {
        let axis = axis.into_axes();
        strida_ufunc::argmax(self.operand(), one_axis("argmax", &axis)?, axis.keepdims()).map(Array)
    }

    /// As [`argmax`](Self::argmax), for the smallest element.
    pub fn argmin(&self, axis: impl IntoAxes) -> Result<Array> {
        let axis = axis.into_axes();
        strida_ufunc::argmin(self.operand(), one_axis("argmin", &axis)?, axis.keepdims()).map(Array)
    }

    /// The running sums. Bools and small integers are summed in 64 bits.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2], [3, 4]];
    /// assert_eq!(a.cumsum(0)?.to_vec::<i64>()?, [1, 2, 4, 6]);
    /// assert_eq!(a.cumsum(..)?.to_vec::<i64>()?, [1, 3, 6, 10]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn cumsum(&self, axis: impl IntoAxes) -> Result<Array> {
        running("cumsum", &ADD, self, &axis.into_axes())
    }

    /// The running products. Bools and small integers are multiplied in 64 bits.
    pub fn cumprod(&self, axis: impl IntoAxes) -> Result<Array> {
        running("cumprod", &MULTIPLY, self, &axis.into_axes())
    }
}

fn one_axis(name: &str, axes: &Axes) -> Result<Option<isize>> {
    match axes.listed() {
        None => Ok(None),
        Some(&[axis]) => Ok(Some(axis)),
        Some(axes) => Err(err!(DType, "{name} takes one axis, or `..` for all, not {axes:?}")),
    }
}

fn running(name: &str, ufunc: &Ufunc, array: &ArrayRef, axes: &Axes) -> Result<Array> {
    ensure!(!axes.keepdims(), Value, "{name} reduces no axis, so it takes no keepdims");
    match one_axis(name, axes)? {
        Some(axis) if array.ndim() > 0 => ufunc.accumulate(array).axis(axis).run(),
        axis => ufunc.accumulate(&array.reshape(-1)?).axis(axis.unwrap_or(0)).run(),
    }
}
