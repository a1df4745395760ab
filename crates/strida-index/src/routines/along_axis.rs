//! `take_along_axis` and `put_along_axis`: each lane has its own indices.

use alloc::vec::Vec;

use strida_dtype::{Result, ensure};
use strida_layout::{Dims, Layout, normalize_axis};
use strida_memory::{Operand, OwnedOperand};

use super::cycle::spaced;
use crate::advanced::Advanced;
use crate::cow::CowOperand;
use crate::{Entry, Mode};

/// From each lane along `axis`, the elements at the matching lane of `indices`.
///
/// The two have as many axes, and broadcast along the others. With no axis, `source` is flattened.
pub fn take_along_axis(
    source: &Operand,
    indices: &Operand,
    axis: Option<isize>,
) -> Result<OwnedOperand> {
    // SAFETY: the index is made from the layout of `source` (invariant 1).
    with_index(source.layout(), indices, axis, |index| unsafe { index.get(source) })
}

/// Assigns `values`, broadcast and cast unsafely, where [`take_along_axis`] would read.
pub fn put_along_axis(
    target: &mut Operand,
    indices: &Operand,
    values: &Operand,
    axis: Option<isize>,
) -> Result<()> {
    let layout = target.layout().clone();
    // SAFETY: the index is made from the layout of `target` (invariant 1).
    with_index(&layout, indices, axis, |index| unsafe { index.set(target, values) })
}

fn with_index<R>(
    layout: &Layout,
    indices: &Operand,
    axis: Option<isize>,
    run: impl FnOnce(&Advanced<'_>) -> Result<R>,
) -> Result<R> {
    let ndim = if axis.is_some() { layout.ndim() } else { 1 };
    let axis = axis.map(|axis| normalize_axis(axis, ndim)).transpose()?;
    let (dtype, given) = (indices.dtype(), indices.ndim());
    ensure!(dtype.kind().is_integer(), Index, "the indices must be integers, not {dtype}");
    ensure!(given == ndim, Shape, "the indices must have {ndim} dimensions here, not {given}");
    let Some(axis) = axis else {
        return run(&Advanced::flat(layout, CowOperand::Borrowed(indices), Mode::Raise)?);
    };
    let every_position = |along: usize| {
        let len = |other| if other == along { layout.shape()[along] } else { 1 };
        spaced(&(0..ndim).map(len).collect::<Dims<_>>(), 0, 1)
    };
    let others = (0..ndim).filter(|&other| other != axis);
    let others: Vec<_> = others.map(every_position).collect::<Result<_>>()?;
    let mut entries: Vec<_> = others.iter().map(|positions| Entry::Array(positions)).collect();
    entries.insert(axis, Entry::Array(indices));
    run(&Advanced::parse(layout, &entries)?)
}
