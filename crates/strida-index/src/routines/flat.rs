//! Indexing in C order, whatever the shape: NumPy's `a.flat[index]`.

use strida_dtype::{Item, Result, ensure, err};
use strida_layout::{Layout, Shape, Slice, normalize_index};
use strida_memory::{Operand, OwnedOperand};

use super::cycle::spaced;
use crate::counted::CountedMask;
use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::{Entry, Mode, Selection, put, take};

/// `source.flat[index]`: a scalar for an integer, and otherwise a copy.
///
/// The index is an integer, a slice, an ellipsis, an index array or a mask with one axis.
pub fn flat_get<'a>(source: &'a Operand, index: Entry<'_>) -> Result<Selection<'a>> {
    if let Entry::Integer(index) = index.simplified()? {
        let along = Flattened::new(source.shape(), source.strides());
        let offset = along.offset(normalize_index(index, 0, source.size())? as u64);
        // SAFETY: the position is in bounds (invariants 1 to 3).
        let item = unsafe { Item::from_raw(source.as_ptr().offset(offset), source.dtype()) };
        return Ok(Selection::Scalar(item));
    }
    take(source, &positions(source.layout(), index)?, None, Mode::Raise).map(Selection::Copy)
}

/// `target.flat[index] = values`, which are cast unsafely and repeated as needed.
pub fn flat_set(target: &mut Operand, index: Entry<'_>, values: &Operand) -> Result<()> {
    let positions = positions(target.layout(), index)?;
    ensure!(
        positions.ndim() > 0 || values.size() == 1,
        Shape,
        "setting an array element with a sequence of shape {}",
        Shape::from(values.shape())
    );
    put(target, &positions, values, Mode::Raise)
}

fn positions<'i>(layout: &Layout, index: Entry<'i>) -> Result<CowOperand<'i>> {
    let size = layout.size();
    let sliced = |slice: Slice| -> Result<OwnedOperand> {
        let (start, count, step) = slice.resolve(size)?;
        spaced(&[count], start, step)
    };
    let positions = match index.simplified()? {
        Entry::Integer(index) => spaced(&[], normalize_index(index, 0, size)?, 0),
        Entry::Slice(slice) => sliced(slice),
        Entry::Ellipsis => sliced(Slice::FULL),
        Entry::Array(mask) if mask.dtype().holds::<bool>() => {
            ensure!(
                mask.shape() == [size] || mask.shape() == [0],
                Index,
                "a mask of shape {} does not match a flat iterator of shape ({size},)",
                Shape::from(mask.shape())
            );
            CountedMask::new(mask)?.positions()
        }
        Entry::Array(indices) => return Ok(CowOperand::Borrowed(indices)),
        Entry::NewAxis | Entry::Bool(_) => Err(err!(
            Index,
            "only integers, slices, an ellipsis and integer or boolean arrays are valid flat indices"
        )),
    };
    positions.map(CowOperand::from)
}
