//! `take`, `put`, and their forms along an axis.
//!
//! Indices are anything that an index array can be made from, or one integer. An axis is one
//! integer, or `..` for the flattened array.

use super::entry::{AsEntry, as_array};
use crate::args::one_axis;
use crate::{Array, ArrayLike, ArrayRef, Index, IntoAxes, Mode, Result, asarray};

/// The elements at `indices` along `axis`, or, for `..`, in the flattened array.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(strida::take(&a, [2, 0], 1)?.to_vec::<i32>()?, [3, 1, 6, 4]);
/// assert_eq!(strida::take(&a, [4, -1], ..)?.to_vec::<i32>()?, [5, 6]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn take<'i>(
    a: impl ArrayLike,
    indices: impl Into<Index<'i>>,
    axis: impl IntoAxes,
) -> Result<Array> {
    take_with(a, indices, axis, Mode::Raise)
}

/// As [`take`], with a choice of what to do with an index that is out of bounds.
pub fn take_with<'i>(
    a: impl ArrayLike,
    indices: impl Into<Index<'i>>,
    axis: impl IntoAxes,
    mode: Mode,
) -> Result<Array> {
    let (a, indices) = (asarray(&a)?, indices.into());
    let indices = as_array(indices.as_entry())?;
    strida_index::take(a.operand(), indices.operand(), one_axis(axis)?, mode).map(Array::from)
}

/// Writes `values`, repeated as needed, at `indices` of the flattened array.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![[0, 0], [0, 0]];
/// strida::put(&mut a, [0, -1], 7)?;
/// assert_eq!(a, array![[7, 0], [0, 7]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn put<'i>(
    a: &mut ArrayRef,
    indices: impl Into<Index<'i>>,
    values: impl ArrayLike,
) -> Result<()> {
    put_with(a, indices, values, Mode::Raise)
}

/// As [`put`], with a choice of what to do with an index that is out of bounds.
pub fn put_with<'i>(
    a: &mut ArrayRef,
    indices: impl Into<Index<'i>>,
    values: impl ArrayLike,
    mode: Mode,
) -> Result<()> {
    let indices = indices.into();
    let indices = as_array(indices.as_entry())?;
    a.store(&values.to_arg()?, &|a, values| strida_index::put(a, indices.operand(), values, mode))
}

/// From each lane along `axis`, the elements at the matching lane of `indices`.
///
/// ```
/// # use strida::prelude::*;
/// let scores = array![[30, 10, 20], [5, 7, 6]];
/// let best = strida::take_along_axis(&scores, array![[0], [1]], 1)?;
/// assert_eq!(best.to_vec::<i32>()?, [30, 7]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn take_along_axis<'i>(
    a: impl ArrayLike,
    indices: impl Into<Index<'i>>,
    axis: impl IntoAxes,
) -> Result<Array> {
    let (a, indices) = (asarray(&a)?, indices.into());
    let indices = as_array(indices.as_entry())?;
    strida_index::take_along_axis(a.operand(), indices.operand(), one_axis(axis)?).map(Array::from)
}

/// Assigns `values`, which broadcast, where [`take_along_axis`] would read.
pub fn put_along_axis<'i>(
    a: &mut ArrayRef,
    indices: impl Into<Index<'i>>,
    values: impl ArrayLike,
    axis: impl IntoAxes,
) -> Result<()> {
    let (indices, axis) = (indices.into(), one_axis(axis)?);
    let indices = as_array(indices.as_entry())?;
    a.store(&values.to_arg()?, &|a, values| {
        strida_index::put_along_axis(a, indices.operand(), values, axis)
    })
}
