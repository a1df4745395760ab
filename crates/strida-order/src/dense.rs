//! Operands in C order with no gaps, whose elements the algorithms address by one index.

use core::ops::Deref;

use strida_dtype::{Casting, DType, Element, Result};
use strida_layout::Order;
use strida_memory::{Operand, OperandView, OwnedOperand, Transform};

/// A C-contiguous operand.
pub(crate) enum Dense<'a> {
    Borrowed(OperandView<'a>),
    Copied(OwnedOperand),
}

impl<'a> Dense<'a> {
    /// `view` as `dtype`, copied only if need be.
    pub(crate) fn cast(view: OperandView<'a>, dtype: &DType) -> Result<Self> {
        if view.dtype() == dtype {
            return Self::new(view);
        }
        strida_iter::cast(&view, dtype, Order::C, Casting::Unsafe).map(Self::Copied)
    }

    /// `view`, copied only if need be.
    pub(crate) fn new(view: OperandView<'a>) -> Result<Self> {
        if view.flags().c_contiguous() {
            return Ok(Self::Borrowed(view));
        }
        strida_iter::duplicate(&view, Order::C).map(Self::Copied)
    }

    /// The elements along one axis.
    pub(crate) fn flat(&self) -> Result<OperandView<'_>> {
        self.view().transform(&Transform::Reshape(&[self.size()], Order::C))
    }
}

impl Deref for Dense<'_> {
    type Target = Operand;

    fn deref(&self) -> &Operand {
        match self {
            Self::Borrowed(view) => view,
            Self::Copied(copy) => copy,
        }
    }
}

/// A new operand of zeros, in C order.
pub(crate) fn zeros<T: Element>(shape: &[usize]) -> Result<OwnedOperand> {
    OwnedOperand::zeroed(shape, DType::of::<T>(), Order::C)
}

/// A C-contiguous operand with another shape.
pub(crate) fn reshaped(operand: OwnedOperand, shape: &[usize]) -> Result<OwnedOperand> {
    operand.transform(&Transform::Reshape(shape, Order::C))
}

/// A copy as `int64`, in C order. Large unsigned values wrap around to negative ones.
pub(crate) fn to_int64(integers: &Operand) -> Result<OwnedOperand> {
    strida_iter::cast(integers, &DType::of::<i64>(), Order::C, Casting::Unsafe)
}
