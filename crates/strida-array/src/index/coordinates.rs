//! Routines that make index arrays. Their results are `int64`.

use alloc::vec::Vec;

use strida_dtype::ensure;
use strida_layout::{Dims, Shape};
use strida_memory::OwnedOperand;

use super::entry::as_array;
use crate::{Array, ArrayLike, Index, Indices, Integers, Mode, Order, Result, asarray};

fn arrays(operands: Vec<OwnedOperand>) -> Vec<Array> {
    operands.into_iter().map(Array::from).collect()
}

/// For each axis, the coordinates of the elements that are not zero, in C order.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[0, 7], [9, 0]];
/// let at = strida::nonzero(&a)?;
/// assert_eq!(at[1].to_vec::<i64>()?, [1, 0]);
/// assert_eq!(a.get(&at)?.to_vec::<i32>()?, [7, 9]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nonzero(a: impl ArrayLike) -> Result<Vec<Array>> {
    strida_index::nonzero(asarray(&a)?.operand()).map(arrays)
}

/// The positions in the flattened array of the elements that are not zero.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::flatnonzero(array![[0, 7], [9, 0]])?, array![1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn flatnonzero(a: impl ArrayLike) -> Result<Array> {
    strida_index::flatnonzero(asarray(&a)?.operand()).map(Array::from)
}

/// One row of coordinates for each element that is not zero, in C order.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::argwhere(array![[0, 7], [9, 0]])?, array![[0, 1], [1, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argwhere(a: impl ArrayLike) -> Result<Array> {
    strida_index::argwhere(asarray(&a)?.operand()).map(Array::from)
}

/// An index that selects every combination of some lists of positions, or masks, one for each axis.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2, 3], [4, 5, 6], [7, 8, 9]];
/// let corners = a.get(strida::ix_(s![[0, 2], [true, false, true]])?)?;
/// assert_eq!(corners.to_vec::<i32>()?, [1, 3, 7, 9]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ix_(lists: impl Indices) -> Result<Vec<Array>> {
    let lists = lists.entries();
    let along = |(axis, &list)| {
        let list = as_array(list)?;
        let shape = Shape::from(list.shape());
        ensure!(shape.len() == 1, Shape, "a cross index must have one axis, not shape {shape}");
        let list = if list.dtype().holds::<bool>() { flatnonzero(&list)? } else { list.copy()? };
        let mut shape = Dims::from_elem(1, lists.len());
        shape[axis] = list.size();
        list.into_reshape(&shape[..])
    };
    lists.iter().enumerate().map(along).collect()
}

/// The flat positions in `shape` of `coordinates`, which has an entry for each axis.
///
/// ```
/// # use strida::prelude::*;
/// let flat = strida::ravel_multi_index(s![[0, 2], 1], [3, 4])?;
/// assert_eq!(flat.to_vec::<i64>()?, [1, 9]);
/// assert_eq!(strida::unravel_index(&flat, [3, 4])?[0].to_vec::<i64>()?, [0, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ravel_multi_index(coordinates: impl Indices, shape: impl Integers) -> Result<Array> {
    ravel_multi_index_with(coordinates, shape, &[Mode::Raise], Order::C)
}

/// As [`ravel_multi_index`], with one mode or one for each axis, and in C or Fortran order.
///
/// ```
/// # use strida::{Mode, prelude::*};
/// let flat = strida::ravel_multi_index_with(s![[0, 4], 1], [3, 4], &[Mode::Wrap], Order::F)?;
/// assert_eq!(flat, array![3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn ravel_multi_index_with(
    coordinates: impl Indices,
    shape: impl Integers,
    modes: &[Mode],
    order: Order,
) -> Result<Array> {
    let arrays: Vec<_> = coordinates.entries().into_iter().map(as_array).collect::<Result<_>>()?;
    let operands: Vec<_> = arrays.iter().map(|array| array.operand()).collect();
    strida_index::ravel_multi_index(&operands, &shape.to_shape()?, modes, order).map(Array::from)
}

/// For each axis of `shape`, the coordinates of the flat positions `indices`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::unravel_index([1, 11], [3, 4])?, [array![0, 2], array![1, 3]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unravel_index<'i>(
    indices: impl Into<Index<'i>>,
    shape: impl Integers,
) -> Result<Vec<Array>> {
    unravel_index_in(indices, shape, Order::C)
}

/// As [`unravel_index`], for positions counted in C or Fortran order.
///
/// ```
/// # use strida::prelude::*;
/// let at = strida::unravel_index_in([1, 11], [3, 4], Order::F)?;
/// assert_eq!(at, [array![1, 2], array![0, 3]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unravel_index_in<'i>(
    indices: impl Into<Index<'i>>,
    shape: impl Integers,
    order: Order,
) -> Result<Vec<Array>> {
    let indices = indices.into();
    let indices = as_array(indices.as_entry())?;
    strida_index::unravel_index(indices.operand(), &shape.to_shape()?, order).map(arrays)
}
