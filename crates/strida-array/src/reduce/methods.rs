//! The everyday reductions. Each takes one axis, several, `..` for all, or [`keepdims`](crate::keepdims).

use strida_dtype::Kind;

use crate::precision::retry_on_overflow;
use crate::ufunc::Reduce;
use crate::ufuncs::{ADD, DIVIDE, MAXIMUM, MINIMUM, MULTIPLY};
use crate::{Array, ArrayLike, ArrayRef, Axes, DType, IntoAxes, Result, Scalar, Statistic};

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
        ADD.reduce_over(self, &axes.into_axes())
    }

    /// The arithmetic mean: float64 for integers, and NaN where there are no elements.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(&a - a.mean(keepdims(1))?, array![[-1, 0, 1], [-1, 0, 1]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn mean(&self, axes: impl IntoAxes) -> Result<Array> {
        let axes = axes.into_axes();
        let plain = || mean_of(ADD.reduce(self), self.shape(), self.dtype(), axes.clone());
        retry_on_overflow(self.dtype(), &plain, &|| {
            Statistic::new(self, axes.clone()).scaled_mean()
        })
    }

    /// The product. Bools and small integers are multiplied in 64 bits.
    pub fn prod(&self, axes: impl IntoAxes) -> Result<Array> {
        MULTIPLY.reduce_over(self, &axes.into_axes())
    }

    /// The variance of the population. [`Statistic`] has `ddof` and the other options.
    pub fn var(&self, axes: impl IntoAxes) -> Result<Array> {
        Statistic::new(self, axes).var()
    }

    /// The standard deviation of the population. [`Statistic`] has `ddof` and the other options.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// assert_eq!(array![[1, 3], [2, 8]].std(1)?, array![1.0, 3.0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn std(&self, axes: impl IntoAxes) -> Result<Array> {
        Statistic::new(self, axes).std()
    }

    /// Whether any element casts to true.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// assert!(array![1, -2].less(0)?.any(..)?.item::<bool>()?);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn any(&self, axes: impl IntoAxes) -> Result<Array> {
        Statistic::new(self, axes).any()
    }

    /// Whether all elements cast to true.
    pub fn all(&self, axes: impl IntoAxes) -> Result<Array> {
        Statistic::new(self, axes).all()
    }

    /// The smallest element, or NaN if there is one. It is an error if there are no elements.
    pub fn min(&self, axes: impl IntoAxes) -> Result<Array> {
        MINIMUM.reduce_over(self, &axes.into_axes())
    }

    /// The largest element, or NaN if there is one. It is an error if there are no elements.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.max(1)?, array![3, 6]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn max(&self, axes: impl IntoAxes) -> Result<Array> {
        MAXIMUM.reduce_over(self, &axes.into_axes())
    }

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
        strida_ufunc::argmax(self.operand(), axis.single_reduced()?, axis.keepdims()).map(Array)
    }

    /// As [`argmax`](Self::argmax), for the smallest element.
    pub fn argmin(&self, axis: impl IntoAxes) -> Result<Array> {
        let axis = axis.into_axes();
        strida_ufunc::argmin(self.operand(), axis.single_reduced()?, axis.keepdims()).map(Array)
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
    let (sum, result) = mean_dtypes(dtype);
    per_element(total.axes(axes).dtype(sum).run()?, &Scalar::new(count as i64), result)
}

/// `total / count`, cast to `result` if such a cast exists. `count` is int64.
pub(super) fn per_element(total: Array, count: &dyn ArrayLike, result: DType) -> Result<Array> {
    let mean = match DIVIDE.apply_binary(&total, count) {
        // A user's dtype may have no loop with int64. A weak count takes on that dtype instead.
        Err(error) if error.kind() == crate::ErrorKind::NoLoop => {
            let count = crate::asarray(count)?.item::<i64>().or(Err(error))?;
            DIVIDE.apply_binary(total, count)
        }
        mean => mean,
    }?;
    let casts_back =
        *mean.dtype() != result && crate::can_cast(mean.dtype(), &result, crate::Casting::Unsafe);
    if casts_back { mean.astype(result) } else { Ok(mean) }
}

/// The dtype that a mean is summed in, and that of the result.
pub(super) fn mean_dtypes(dtype: &DType) -> (DType, DType) {
    let own = dtype.native();
    match own.kind() {
        Kind::Bool | Kind::Int | Kind::UInt => (DType::of::<f64>(), DType::of::<f64>()),
        _ if own.is_half_size_float() => (DType::of::<f32>(), own),
        _ => (own.clone(), own),
    }
}
