//! Casts an operand whose axes overlap, as sliding windows and broadcasts do, one element once.

use strida_dtype::{DType, Result};
use strida_iter::engine::{Place, copy_to_fresh};
use strida_layout::{Dims, Layout, Order};
use strida_memory::{OperandView, OwnedOperand};

/// An array that a loop sees in place of an operand.
pub(super) struct StandIn {
    pub(super) elements: OwnedOperand,
    /// How the operand's axes run over the elements, if they are not those of `elements` itself.
    layout: Option<Layout>,
}

impl From<OwnedOperand> for StandIn {
    fn from(elements: OwnedOperand) -> Self {
        Self { elements, layout: None }
    }
}

impl StandIn {
    /// A copy of `input` as `dtype`, which overlaps itself where `input` does.
    ///
    /// # Safety
    /// The place is that of a valid operand.
    pub(super) unsafe fn cast(input: &Place<'_>, dtype: &DType) -> Result<Self> {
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
        let elements = copy_to_fresh(&view, dtype, Order::K)?;
        let strides: Dims<isize> =
            steps.iter().map(|&(base, step)| step * elements.strides()[base]).collect();
        Ok(Self { elements, layout: Some(Layout::new(shape, &strides)?) })
    }

    pub(super) fn place(&self) -> Place<'_> {
        let own = Place::from(&*self.elements);
        Place { layout: self.layout.as_ref().unwrap_or(own.layout), ..own }
    }
}
