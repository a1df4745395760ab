//! The everyday reductions. Each takes one axis, several, `..` for all, or [`keepdims`](crate::keepdims).

use strida_dtype::{Casting, Item, Kind, err};

use crate::generic::{is_builtin_number, is_unsupported};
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

/// `total / count`, cast to `result` if such a cast exists.
pub(super) fn per_element(total: Array, count: &dyn ArrayLike, result: DType) -> Result<Array> {
    let mean = match DIVIDE.apply_binary(&total, count) {
        Err(error) if error.kind() == crate::ErrorKind::NoLoop => {
            divide_by_adopted(&total, &crate::asarray(count)?)
                .map_err(|other| if is_unsupported(&other) { error } else { other })
        }
        mean => mean,
    }?;
    cast_back(mean, result)
}

/// `total / count` for a dtype that has no loop with the counts, but takes bare numbers.
fn divide_by_adopted(total: &ArrayRef, count: &ArrayRef) -> Result<Array> {
    let number = |item: Item<'_>| item.to_number().ok_or_else(|| err!(DType, "{item} is no count"));
    if count.ndim() == 0 {
        return DIVIDE.apply_binary(total, number(count.item_at(())?)?);
    }
    let mut adopted = Array::builder(count.size()).dtype(total.dtype()).empty()?;
    for (at, item) in count.items().enumerate() {
        adopted.item_at_mut(at)?.set_number(number(item)?)?;
    }
    DIVIDE.apply_binary(total, adopted.into_reshape(count.shape())?)
}

/// `values` as `dtype`, if such a cast exists.
pub(super) fn cast_back(values: Array, dtype: DType) -> Result<Array> {
    let casts =
        *values.dtype() != dtype && crate::can_cast(values.dtype(), &dtype, Casting::Unsafe);
    if casts { values.astype(dtype) } else { Ok(values) }
}

/// Whether the means of `dtype` are taken in float64: it is bool, or an integer with such a cast.
pub(super) fn is_averaged_as_float64(dtype: &DType) -> bool {
    dtype.kind().rank() <= Kind::Int.rank()
        && (is_builtin_number(dtype)
            || crate::can_cast(dtype, &DType::of::<f64>(), Casting::Unsafe))
}

/// The dtype that a mean is summed in, and that of the result.
pub(super) fn mean_dtypes(dtype: &DType) -> (DType, DType) {
    match dtype.native() {
        own if is_averaged_as_float64(&own) => (DType::of::<f64>(), DType::of::<f64>()),
        own if own.is_half_size_float() => (DType::of::<f32>(), own),
        own => (own.clone(), own),
    }
}
