//! `partition` and `argpartition`.

use strida_order::SortOptions;

use super::sort::copy_along;
use crate::{Array, ArrayLike, ArrayRef, AxisInt, Integers, IntoAxes, Result, asarray};

/// A copy in which each place in `kth` holds what sorting would put there, with nothing greater
/// before it and nothing less after it. Negative places count from the end, and `..` flattens.
///
/// For real numbers and times it takes linear time on average. Other dtypes are sorted in full.
///
/// ```
/// let parted = strida::partition([7, 1, 9, 3, 5], [0, -2], -1)?;
/// assert_eq!((parted.at::<i32>(0)?, parted.at::<i32>(3)?), (1, 7));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn partition(a: impl ArrayLike, kth: impl Integers, axis: impl IntoAxes) -> Result<Array> {
    partition_with(a, kth, axis, &SortOptions::new())
}

/// As [`partition`], with options. A stable or descending one sorts in full.
///
/// ```
/// # use strida::SortOptions;
/// let descending = SortOptions::new().descending(true);
/// assert_eq!(strida::partition_with([7, 1, 9, 3], 1, -1, &descending)?.at::<i32>(1)?, 7);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn partition_with(
    a: impl ArrayLike,
    kth: impl Integers,
    axis: impl IntoAxes,
    options: &SortOptions,
) -> Result<Array> {
    let (mut copy, axis) = copy_along(&asarray(&a)?, &axis.into_axes())?;
    copy.partition_with(kth, axis, options)?;
    Ok(copy)
}

/// The positions, as `int64`, that would [`partition`] `a`.
///
/// ```
/// # use strida::prelude::*;
/// let order = strida::argpartition([7, 1, 9, 3, 5], 1, -1)?;
/// let two_least = strida::sort(order.slice(s![..2])?, -1)?;
/// assert_eq!(two_least.to_vec::<i64>()?, [1, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argpartition(a: impl ArrayLike, kth: impl Integers, axis: impl IntoAxes) -> Result<Array> {
    argpartition_with(a, kth, axis, &SortOptions::new())
}

/// As [`argpartition`], with options. A stable or descending one sorts in full.
///
/// ```
/// # use strida::SortOptions;
/// let descending = SortOptions::new().descending(true);
/// assert_eq!(strida::argpartition_with([7, 1, 9, 3], 0, -1, &descending)?.at::<i64>(0)?, 2);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argpartition_with(
    a: impl ArrayLike,
    kth: impl Integers,
    axis: impl IntoAxes,
    options: &SortOptions,
) -> Result<Array> {
    let (a, axis) = (asarray(&a)?, axis.into_axes().single()?);
    strida_order::argpartition(a.operand(), &kth.to_isizes()?, axis, options).map(Array)
}

impl ArrayRef {
    /// As [`partition`], in place.
    pub fn partition(&mut self, kth: impl Integers, axis: impl AxisInt) -> Result<()> {
        self.partition_with(kth, axis, &SortOptions::new())
    }

    /// As [`partition_with`], in place.
    pub fn partition_with(
        &mut self,
        kth: impl Integers,
        axis: impl AxisInt,
        options: &SortOptions,
    ) -> Result<()> {
        strida_order::partition(self.operand_mut(), &kth.to_isizes()?, axis.to_isize(), options)
    }
}
