//! The buffer for one operand's part of a chunk.

use strida_dtype::{DType, Result};
use strida_layout::{Dims, Layout, Order};
use strida_memory::{Operand, OperandView, OwnedOperand};

use super::{Access, StackOperand};
use crate::copy::copy_as;
use crate::place::Place;

/// The array that an algorithm sees in place of a part of an operand.
pub(super) struct ChunkBuffer {
    elements: OwnedOperand,
    /// How the part's axes run over the elements, if not as those of `elements` do.
    strides: Option<Dims<isize>>,
}

impl ChunkBuffer {
    /// The buffer for `part` of `operand`, filled unless that is only written. It keeps the part's
    /// memory order, unless it must be dense.
    ///
    /// # Safety
    /// The part is valid. A buffer that is only written and need not be dense is uninitialised.
    pub(super) unsafe fn new(part: Place<'_>, operand: &StackOperand<'_>) -> Result<Self> {
        let (dtype, order) = (operand.dtype, if operand.dense { Order::C } else { Order::K });
        let layout = || part.layout.like(part.dtype.itemsize(), dtype.itemsize(), order);
        // SAFETY: the caller's promise, and `like` gives a dense layout.
        let elements = unsafe {
            match (operand.access, operand.dense) {
                (Access::Read, false) => return Self::distinct(&part, dtype),
                (Access::Write, false) => OwnedOperand::uninit(layout()?, dtype.clone())?,
                (Access::Write, true) => OwnedOperand::zeroed_with(layout()?, dtype.clone())?,
                _ => {
                    let view = OperandView::from_raw_parts(
                        part.first,
                        part.layout.clone(),
                        part.dtype.clone(),
                    );
                    copy_as(&view, dtype, order)?
                }
            }
        };
        Ok(Self { elements, strides: None })
    }

    /// A copy of `input` as `dtype`, which overlaps itself where `input` does. So each element of a
    /// broadcast or of sliding windows is cast only once.
    ///
    /// # Safety
    /// The place is that of a valid operand.
    unsafe fn distinct(input: &Place<'_>, dtype: &DType) -> Result<Self> {
        let (shape, strides) = (input.layout.shape(), input.layout.strides());
        let mut axes: Dims<usize> = (0..shape.len()).collect();
        axes.sort_by_key(|&axis| strides[axis].unsigned_abs());
        // Each axis takes steps of some size along a base axis, which grows to cover them.
        let mut lens = Dims::from_slice(shape);
        let mut steps: Dims<(usize, isize)> = (0..shape.len()).map(|axis| (axis, 1)).collect();
        for (rank, &axis) in axes.iter().enumerate() {
            if shape[axis] < 2 || input.layout.is_empty() {
                continue;
            }
            let step_along = |&base: &usize| {
                let step = strides[axis].checked_div(strides[base])?;
                let overlaps = (1..lens[base] as isize).contains(&step);
                (overlaps && step * strides[base] == strides[axis]).then_some((base, step))
            };
            let repeats = (strides[axis] == 0).then_some((axis, 0));
            if let Some((base, step)) = repeats.or_else(|| axes[..rank].iter().find_map(step_along))
            {
                lens[base] += (shape[axis] - 1) * step as usize;
                (lens[axis], steps[axis]) = (1, (base, step));
            }
        }
        let distinct = Layout::new(&lens, strides)?;
        // SAFETY: the steps along a base axis leave no gaps, so these are the very elements of the
        // input (invariant 1).
        let view =
            unsafe { OperandView::from_raw_parts(input.first, distinct, input.dtype.clone()) };
        let elements = copy_as(&view, dtype, Order::K)?;
        let strides: Dims<isize> =
            steps.iter().map(|&(base, step)| step * elements.strides()[base]).collect();
        Ok(Self { elements, strides: Some(strides) })
    }

    pub(super) fn first(&self) -> *mut u8 {
        self.elements.as_ptr().cast_mut()
    }

    pub(super) fn strides(&self) -> &[isize] {
        self.strides.as_deref().unwrap_or(self.elements.strides())
    }

    /// The elements of a buffer that is written, which has the shape of its part.
    pub(super) fn elements(&self) -> &Operand {
        &self.elements
    }
}
