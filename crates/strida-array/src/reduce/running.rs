//! Running sums and products. Each takes one axis, or `..` for all the elements in C order.

use crate::ufunc::Accumulate;
use crate::ufuncs::{ADD, MULTIPLY};
use crate::{Array, ArrayRef, DType, IntoAxes, Result, Ufunc};

impl ArrayRef {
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
        running(&ADD, self, axis.into_axes().single()?, None)
    }

    /// The running products. Bools and small integers are multiplied in 64 bits.
    pub fn cumprod(&self, axis: impl IntoAxes) -> Result<Array> {
        running(&MULTIPLY, self, axis.into_axes().single()?, None)
    }
}

pub(super) fn running(
    ufunc: &Ufunc,
    array: &ArrayRef,
    axis: Option<isize>,
    dtype: Option<&DType>,
) -> Result<Array> {
    let lanes =
        if axis.is_some() && array.ndim() > 0 { array.into() } else { array.reshape(-1)? };
    let totals = ufunc.accumulate(&lanes).axis(axis.unwrap_or(0));
    dtype.into_iter().fold(totals, Accumulate::dtype).run()
}
