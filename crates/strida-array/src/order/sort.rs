//! `sort`, `argsort` and `lexsort`.

use strida_memory::try_collect;
use strida_order::SortOptions;

use crate::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, Axes, AxisInt, IntoAxes, Order, Result, asarray,
};

/// A copy, sorted along one axis, or flattened and sorted for `..`. NaN and NaT come last.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[3, 1, 2], [0, 9, 4]];
/// assert_eq!(strida::sort(&a, -1)?.to_vec::<i32>()?, [1, 2, 3, 0, 4, 9]);
/// assert_eq!(strida::sort(&a, ..)?.to_vec::<i32>()?, [0, 1, 2, 3, 4, 9]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sort(a: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    sort_with(a, axis, &SortOptions::new())
}

/// As [`sort`], with options.
///
/// ```
/// # use strida::{SortOptions, prelude::*};
/// let falling = strida::sort_with([1.0, f64::NAN, 3.0], 0, &SortOptions::new().descending(true))?;
/// assert_eq!(falling.to_string(), "[ 3.  1. nan]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sort_with(a: impl ArrayLike, axis: impl IntoAxes, options: &SortOptions) -> Result<Array> {
    sorted(&asarray(&a)?, &axis.into_axes(), options)
}

fn sorted(array: &ArrayRef, axes: &Axes, options: &SortOptions) -> Result<Array> {
    // Strings go by their positions, so sorting a copy in place would take a second one.
    if array.ndim() == 1 && array.dtype().kind().is_text() {
        return crate::take(array, &argsort_with(array, axes.clone(), options)?, 0);
    }
    let (mut copy, axis) = copy_along(array, axes)?;
    copy.sort_with(axis, options)?;
    Ok(copy)
}

/// A copy as complex numbers, sorted along the last axis by real and then by imaginary part.
///
/// ```
/// # use strida::{c128, prelude::*};
/// let (a, b, c) = (c128::new(1.0, 5.0), c128::new(2.0, -1.0), c128::new(2.0, 3.0));
/// assert_eq!(strida::sort_complex([c, a, b])?, array![a, b, c]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sort_complex(a: impl ArrayLike) -> Result<Array> {
    let sorted = sort(a, -1)?;
    match sorted.dtype().kind() {
        strida_dtype::Kind::Complex => Ok(sorted),
        kind if kind.is_integer() && sorted.itemsize() <= 2 => sorted.astype("complex64"),
        _ if sorted.dtype().is_long_double() => sorted.astype("clongdouble"),
        _ => sorted.astype("complex128"),
    }
}

/// The positions, as `int64`, that would sort `a` along one axis, or flattened for `..`.
///
/// ```
/// assert_eq!(strida::argsort([30, 10, 20], -1)?.to_vec::<i64>()?, [1, 2, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argsort(a: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    argsort_with(a, axis, &SortOptions::new())
}

/// As [`argsort`], with options.
///
/// ```
/// # use strida::{SortOptions, prelude::*};
/// let stable = SortOptions::new().stable(true);
/// assert_eq!(strida::argsort_with([2, 1, 2, 1], -1, &stable)?, array![1, 3, 0, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argsort_with(
    a: impl ArrayLike,
    axis: impl IntoAxes,
    options: &SortOptions,
) -> Result<Array> {
    strida_order::argsort(asarray(&a)?.operand(), axis.into_axes().single()?, options).map(Array)
}

/// The positions that would sort stably by several keys of one shape. The *last* key decides first.
///
/// ```
/// let (ages, teams) = ([40, 30, 20, 30], [1, 0, 1, 1]);
/// assert_eq!(strida::lexsort([ages, teams], -1)?.to_vec::<i64>()?, [1, 2, 3, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn lexsort(keys: impl ArrayList, axis: impl AxisInt) -> Result<Array> {
    by_keys(&keys.to_list()?, axis.to_isize())
}

fn by_keys(keys: &[Arg<'_>], axis: isize) -> Result<Array> {
    let keys = try_collect(keys.iter().map(Arg::to_array))?;
    strida_order::lexsort(&try_collect(keys.iter().map(|key| Ok(key.operand())))?, axis).map(Array)
}

impl ArrayRef {
    /// Sorts along `axis`, in place. If a comparison fails, the array stays as it was.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![[3, 1, 2], [0, 9, 4]];
    /// a.slice_mut(s![.., ..;-1])?.sort(-1)?;
    /// assert_eq!(a.to_vec::<i32>()?, [3, 2, 1, 9, 4, 0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn sort(&mut self, axis: impl AxisInt) -> Result<()> {
        self.sort_with(axis, &SortOptions::new())
    }

    /// As [`sort`](Self::sort), with options.
    pub fn sort_with(&mut self, axis: impl AxisInt, options: &SortOptions) -> Result<()> {
        strida_order::sort(self.operand_mut(), axis.to_isize(), options)
    }
}

/// A copy to rearrange, flattened if no axis is named, and the axis.
pub(super) fn copy_along(array: &ArrayRef, axes: &Axes) -> Result<(Array, isize)> {
    let Some(axis) = axes.single()? else {
        return Ok((array.copy()?.into_reshape(array.size())?, 0));
    };
    strida_layout::normalize_axis(axis, array.ndim())?;
    Ok((array.copy_in(Order::K)?, axis))
}
