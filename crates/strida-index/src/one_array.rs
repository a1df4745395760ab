//! One index array on an operand with one axis.
//!
//! If that is [one block](OneBlock), it goes straight to the [`Lookup`] loop, since planning would
//! take longer than a short index does.

use strida_dtype::Result;
use strida_iter::raw::OneBlock;
use strida_kernel::Strided;
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand};

use crate::Mode;
use crate::advanced::Advanced;
use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::index_array::{IndexArray, is_readable};
use crate::lookup::Lookup;
use crate::moves::Direction;

/// The rough time for one index, in nanoseconds.
const COST: f32 = 1.0;

/// Whether `indices` can go straight to the loop, for an operand with this layout.
#[inline]
pub(crate) fn suits(layout: &Layout, indices: &Operand) -> bool {
    layout.ndim() == 1
        && indices.ndim() > 0
        && step(indices).is_some()
        && is_readable(indices.dtype())
}

/// The step from each element to the next in C order, where that is plain to see.
#[inline]
fn step(operand: &Operand) -> Option<isize> {
    match *operand.strides() {
        [] => Some(0),
        [stride] => Some(stride),
        _ => operand.flags().c_contiguous().then(|| operand.itemsize() as isize),
    }
}

/// The same index, for the cases that need planning after all.
pub(crate) fn in_general<'i>(layout: &Layout, indices: &'i Operand) -> Result<Advanced<'i>> {
    Advanced::flat(layout, CowOperand::Borrowed(indices), Mode::Raise)
}

fn term_for<'i>(operand: &Operand, indices: &'i Operand) -> Result<(IndexArray<'i>, isize)> {
    let along = Flattened::new(operand.shape(), operand.strides());
    Ok((
        IndexArray::new(CowOperand::Borrowed(indices), along, 0)?,
        step(indices).expect("the indices suit"),
    ))
}

/// `source[indices]`, for indices that [suit](suits).
pub(crate) fn get(source: &Operand, indices: &Operand) -> Result<OwnedOperand> {
    let (direction, width, count) = (Direction::Gather, source.itemsize(), indices.size());
    if !direction.moves_bytes_of(source.dtype()) || !OneBlock::admits(count, COST) {
        // SAFETY: the index is made from the layout of `source` (invariant 1).
        return unsafe { in_general(source.layout(), indices)?.get(source) };
    }
    let (term, step) = term_for(source, indices)?;
    let layout = Layout::contiguous(indices.shape(), width, Order::C)?;
    // SAFETY: the term is made from the layout of `source` (invariant 1). The loop writes every
    // element of the result, or it is dropped unread (invariant 2).
    unsafe {
        let result = OwnedOperand::uninit(layout, source.dtype().clone())?;
        let (table, listed) =
            (source.as_ptr().cast_mut(), Strided::dense(result.as_ptr(), width, 0));
        Lookup { direction, width, table, listed }.run(&term, step, 0..count)?;
        Ok(result)
    }
}

/// `target[indices] = value`, for indices that [suit](suits).
pub(crate) fn set(target: &mut Operand, indices: &Operand, value: &Operand) -> Result<()> {
    let (direction, table) = (Direction::Scatter, target.as_mut_ptr()?);
    let (term, index_step) = term_for(target, indices)?;
    let is_ready = OneBlock::admits(indices.size(), COST)
        && value.dtype() == target.dtype()
        && direction.moves_bytes_of(value.dtype())
        && (value.ndim() == 0 || value.shape() == indices.shape())
        && !value.may_overlap(target)
        && !indices.may_overlap(target);
    let Some(value_step) = step(value).filter(|_| is_ready && term.is_plainly_in_bounds()) else {
        // SAFETY: the index is made from the layout of `target` (invariant 1).
        return unsafe { in_general(target.layout(), indices)?.set(target, value) };
    };
    let (width, listed) = (target.itemsize(), Strided::new(value.as_ptr(), value_step, 0));
    // SAFETY: the term is made from the layout of `target` (invariant 1), which is writeable, and
    // the value has an element of its dtype for each index and is apart from it.
    unsafe { Lookup { direction, width, table, listed }.run(&term, index_step, 0..indices.size()) }
}
