//! `take` and `put`.

use strida_dtype::{Result, ensure};
use strida_layout::{Order, normalize_axis};
use strida_memory::{Operand, OwnedOperand};

use super::cycle::with_cycled;
use crate::advanced::{Advanced, axes_of};
use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::index_array::IndexArray;
use crate::{Mode, one_array};

/// The elements at `indices` along `axis`, or in the flattened operand, as a C-contiguous copy.
///
/// ```
/// use strida_index::{Mode, take};
/// # use {strida_layout::Order, strida_memory::OwnedOperand};
///
/// let ring = OwnedOperand::from_vec(vec![10, 20, 30_u8], &[3], Order::C)?;
/// let steps = OwnedOperand::from_vec(vec![4, -4_i32], &[2], Order::C)?;
/// assert_eq!(take(&ring, &steps, None, Mode::Wrap)?.as_slice::<u8>()?, [20, 30]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn take(
    source: &Operand,
    indices: &Operand,
    axis: Option<isize>,
    mode: Mode,
) -> Result<OwnedOperand> {
    if mode == Mode::Raise
        && matches!(axis, None | Some(0 | -1))
        && one_array::suits(source.layout(), indices)
    {
        return one_array::get(source, indices);
    }
    let (layout, indices) = (source.layout(), CowOperand::Borrowed(indices));
    // An operand with no axes counts as having one.
    let axis = axis.map(|axis| normalize_axis(axis, layout.ndim().max(1))).transpose()?;
    let index = match axis.filter(|_| layout.ndim() > 0) {
        None => Advanced::flat(layout, indices, mode)?,
        Some(axis) => {
            let along = Flattened::new(&[layout.shape()[axis]], &[layout.strides()[axis]]);
            let sub = axes_of(layout, (0..layout.ndim()).filter(|&other| other != axis))?;
            Advanced::single(IndexArray::new(indices, along, axis)?.with_mode(mode), sub, axis)?
        }
    };
    // As in NumPy, indices go unread if an axis before theirs is empty.
    if index.shape[..index.outer_axes.start].contains(&0) {
        return OwnedOperand::zeroed(&index.shape, source.dtype().clone(), Order::C);
    }
    // SAFETY: the index was made from the layout of `source` (invariant 1).
    unsafe { index.get_in_c_order(source) }
}

/// Writes `values`, cast unsafely and repeated as needed, at `indices` of the flattened `target`.
///
/// A bad index writes nothing, and neither do empty values.
pub fn put(target: &mut Operand, indices: &Operand, values: &Operand, mode: Mode) -> Result<()> {
    target.check_writeable()?;
    let index = Advanced::flat(target.layout(), CowOperand::Borrowed(indices), mode)?;
    let possible = target.size() > 0 || indices.size() == 0;
    ensure!(possible, Index, "cannot replace elements of an empty array");
    let dtype = target.dtype().clone();
    // SAFETY: the index was made from the layout of `target` (invariant 1).
    with_cycled(values, &dtype, &index.shape, &mut |values| unsafe { index.set(target, values) })
}
