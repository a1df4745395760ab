//! An operand that is the caller's, or a copy that had to be made of it.

use alloc::sync::Arc;
use core::ops::Deref;

use strida_dtype::{DType, Result};
use strida_iter::raw::{copy_as, shares_bytes};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};

#[derive(Clone, Debug)]
pub(crate) enum CowOperand<'a> {
    Borrowed(&'a Operand),
    Copied(Arc<OwnedOperand>),
}

impl<'a> CowOperand<'a> {
    /// `operand` with this dtype, cast unsafely if it has another.
    pub(crate) fn as_dtype(operand: &'a Operand, dtype: &DType) -> Result<Self> {
        if operand.dtype() == dtype {
            return Ok(Self::Borrowed(operand));
        }
        copy_as(operand, dtype, Order::K).map(Self::from)
    }

    /// `operand` with this dtype, and C-contiguous.
    pub(crate) fn dense(operand: &'a Operand, dtype: &DType) -> Result<Self> {
        if operand.dtype() == dtype && operand.flags().c_contiguous() {
            return Ok(Self::Borrowed(operand));
        }
        copy_as(operand, dtype, Order::C).map(Self::from)
    }

    /// Makes a copy if writing to `target` could change the elements.
    pub(crate) fn keep_apart_from(&mut self, target: &Operand) -> Result<()> {
        if shares_bytes(self, target) {
            *self = copy_as(self, self.dtype(), Order::C)?.into();
        }
        Ok(())
    }
}

impl From<OwnedOperand> for CowOperand<'_> {
    fn from(operand: OwnedOperand) -> Self {
        Self::Copied(Arc::new(operand))
    }
}

impl Deref for CowOperand<'_> {
    type Target = Operand;

    #[inline]
    fn deref(&self) -> &Operand {
        match self {
            Self::Borrowed(operand) => operand,
            Self::Copied(operand) => operand,
        }
    }
}
