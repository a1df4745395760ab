//! The everyday reductions. Each takes one axis, several, `..` for all, or [`keepdims`](crate::keepdims).

use strida_dtype::Kind;

use crate::ufunc::Reduce;
use crate::ufuncs::{ADD, DIVIDE, MAXIMUM, MINIMUM};
use crate::{Array, ArrayRef, Axes, DType, IntoAxes, Result, Scalar};

impl ArrayRef {
    /// The sum. Bools and small integers are summed in 64 bits.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.sum(0)?.to_vec::<i64>()?, [5, 7, 9]);
    /// assert_eq!(a.sum(..)?.item::<i64>()?, 21);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn sum(&self, axes: impl IntoAxes) -> Result<Array> {
        ADD.reduce(self).axes(axes).run()
    }

    /// The arithmetic mean: float64 for integers, and NaN where there are no elements.
    pub fn mean(&self, axes: impl IntoAxes) -> Result<Array> {
        mean_of(ADD.reduce(self), self.shape(), self.dtype(), axes.into_axes())
    }

    /// The smallest element, or NaN if there is one. It is an error if there are no elements.
    pub fn min(&self, axes: impl IntoAxes) -> Result<Array> {
        MINIMUM.reduce(self).axes(axes).run()
    }

    /// The largest element, or NaN if there is one. It is an error if there are no elements.
    pub fn max(&self, axes: impl IntoAxes) -> Result<Array> {
        MAXIMUM.reduce(self).axes(axes).run()
    }
}

/// The mean of the elements that `total` adds up, which have this shape and dtype.
pub(crate) fn mean_of(
    total: Reduce<'_>,
    shape: &[usize],
    dtype: &DType,
    axes: Axes,
) -> Result<Array> {
    let count: usize = axes.resolve(shape.len())?.iter().map(|axis| shape[axis]).product();
    let own = dtype.native();
    let (sum, result) = match own.kind() {
        Kind::Bool | Kind::Int | Kind::UInt => (DType::of::<f64>(), DType::of::<f64>()),
        Kind::Float if own.itemsize() < size_of::<f32>() => (DType::of::<f32>(), own),
        _ => (own.clone(), own),
    };
    let mean =
        DIVIDE.apply_binary(total.axes(axes).dtype(sum).run()?, Scalar::new(count as i64))?;
    if *mean.dtype() == result { Ok(mean) } else { mean.astype(result) }
}
