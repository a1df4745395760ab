//! `take`, `put`, and their forms along an axis.
//!
//! Indices are anything that an index array can be made from, or one integer. An axis is one
//! integer, or `..` for the flattened array.

use alloc::vec::Vec;

use strida_layout::normalize_axis;

use super::entry::as_array;
use crate::blocks::{BLOCK_BYTES, check_target, fill, part, store};
use crate::{Array, ArrayLike, ArrayRef, Axes, Casting, Index, IntoAxes, Mode, Result, asarray};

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
///
/// ```
/// # use strida::{Mode, prelude::*};
/// assert_eq!(strida::take_with([10, 20, 30], [3, 4], 0, Mode::Wrap)?, array![10, 20]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn take_with<'i>(
    a: impl ArrayLike,
    indices: impl Into<Index<'i>>,
    axis: impl IntoAxes,
    mode: Mode,
) -> Result<Array> {
    let (a, indices) = (asarray(&a)?, indices.into());
    let indices = as_array(indices.as_entry())?;
    strida_index::take(a.operand(), indices.operand(), axis.into_axes().single()?, mode)
        .map(Array::from)
}

/// A [`take`] that can write into a given array.
///
/// ```
/// # use strida::{Mode, Take, prelude::*};
/// let mut picked = strida::zeros(2, "i4")?;
/// Take::new(&array![5, 6, 7], [4, 0], 0).mode(Mode::Wrap).run_into(&mut picked)?;
/// assert_eq!(picked, array![6, 5]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is taken until it is run"]
pub struct Take<'a> {
    a: &'a ArrayRef,
    indices: Index<'a>,
    axis: Axes,
    mode: Mode,
}

impl<'a> Take<'a> {
    /// Starts to take the elements at `indices` along `axis`.
    pub fn new(a: &'a ArrayRef, indices: impl Into<Index<'a>>, axis: impl IntoAxes) -> Self {
        Self { a, indices: indices.into(), axis: axis.into_axes(), mode: Mode::Raise }
    }

    /// Sets what to do with an index that is out of bounds.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Takes the elements into a new array.
    pub fn run(self) -> Result<Array> {
        take_with(self.a, self.indices, self.axis, self.mode)
    }

    /// Takes the elements into `target`, which has the shape of the result: NumPy's `out`. They may
    /// be cast within their kind. A bad index writes nothing.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        let (a, mode, indices) = (self.a, self.mode, as_array(self.indices.as_entry())?);
        let overlaps = [a, &indices].iter().any(|input| crate::may_share_memory(input, target));
        if target.nbytes() <= BLOCK_BYTES || overlaps || a.ndim() == 0 {
            return store(target, &take_with(a, &*indices, self.axis, mode)?, Casting::SameKind);
        }
        let axis = self.axis.single()?.map(|axis| normalize_axis(axis, a.ndim()));
        // The axes of `a` that the indices stand for.
        let taken = axis.transpose()?.map_or(0..a.ndim(), |axis| axis..axis + 1);
        let (before, after) = (&a.shape()[..taken.start], &a.shape()[taken.end..]);
        let shape = [before, indices.shape(), after].concat();
        check_target(target, &shape, a.dtype(), Casting::SameKind)?;
        let block = |ranges: &[core::ops::Range<usize>], indices: &ArrayRef| {
            let whole: Vec<_> = a.shape()[taken.clone()].iter().map(|&len| 0..len).collect();
            let (outer, inner) = (&ranges[..before.len()], &ranges[ranges.len() - after.len()..]);
            take_with(part(a, &[outer, &whole, inner].concat())?, indices, self.axis.clone(), mode)
        };
        let corner: Vec<_> = shape.iter().map(|_| 0..1).collect();
        block(&corner, &indices.min(..)?)?;
        block(&corner, &indices.max(..)?)?;
        target.assign_parts(|whole| {
            fill(whole, BLOCK_BYTES / a.itemsize().max(1), &|ranges| {
                block(ranges, &part(&indices, &ranges[before.len()..ranges.len() - after.len()])?)
            })
        })
    }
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
///
/// ```
/// # use strida::{Mode, prelude::*};
/// let mut a = array![0, 0, 0];
/// strida::put_with(&mut a, [0, 99], [7, 8], Mode::Clip)?;
/// assert_eq!(a, array![7, 0, 8]);
/// # Ok::<(), strida::Error>(())
/// ```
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
    strida_index::take_along_axis(a.operand(), indices.operand(), axis.into_axes().single()?)
        .map(Array::from)
}

/// Assigns `values`, which broadcast, where [`take_along_axis`] would read.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![[1, 9], [8, 2]];
/// strida::put_along_axis(&mut a, &array![[1], [0]], 0, 1)?;
/// assert_eq!(a, array![[1, 0], [0, 2]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn put_along_axis<'i>(
    a: &mut ArrayRef,
    indices: impl Into<Index<'i>>,
    values: impl ArrayLike,
    axis: impl IntoAxes,
) -> Result<()> {
    let (indices, axis) = (indices.into(), axis.into_axes().single()?);
    let indices = as_array(indices.as_entry())?;
    a.store(&values.to_arg()?, &|a, values| {
        strida_index::put_along_axis(a, indices.operand(), values, axis)
    })
}
