//! `searchsorted`.

use strida_order::Side;

use crate::{Array, ArrayLike, Result, asarray};

/// The places, as `int64`, where `values` would go in `sorted`, which has one axis and ascends.
///
/// If it does not ascend, the places are in bounds but otherwise unspecified.
///
/// Both are promoted to one dtype, with a bare number counting as its default dtype. Signed
/// integers and `uint64` are compared exactly.
///
/// ```
/// use strida::{Side, searchsorted};
///
/// let edges = [0, 10, 10, 20];
/// assert_eq!(searchsorted(edges, [10.0, 12.5], Side::Left)?.to_vec::<i64>()?, [1, 3]);
/// assert_eq!(searchsorted(edges, 10, Side::Right)?.item::<i64>()?, 3);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn searchsorted(sorted: impl ArrayLike, values: impl ArrayLike, side: Side) -> Result<Array> {
    let (sorted, values) = (asarray(&sorted)?, asarray(&values)?);
    strida_order::searchsorted(sorted.operand(), values.operand(), side, None).map(Array)
}

/// As [`searchsorted`], in an array that the positions `sorter` would sort.
///
/// ```
/// # use strida::{Side, prelude::*};
/// let a = [30, 10, 20];
/// let at = strida::searchsorted_with(a, [15, 25], Side::Left, strida::argsort(a, -1)?)?;
/// assert_eq!(at, array![1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn searchsorted_with(
    a: impl ArrayLike,
    values: impl ArrayLike,
    side: Side,
    sorter: impl ArrayLike,
) -> Result<Array> {
    let (a, values, sorter) = (asarray(&a)?, asarray(&values)?, asarray(&sorter)?);
    strida_order::searchsorted(a.operand(), values.operand(), side, Some(sorter.operand()))
        .map(Array)
}
