//! Working memory for a block of elements.

use strida_dtype::{DType, Result};
use strida_kernel::Strided;
use strida_layout::{Layout, Order};
use strida_memory::OwnedOperand;

/// Aligned room for some elements. Plain ones start uninitialised; the others start valid.
#[derive(Debug)]
pub struct Scratch(OwnedOperand);

impl Scratch {
    /// Room for `len` elements of `dtype`.
    pub fn new(dtype: &DType, len: usize) -> Result<Self> {
        let layout = Layout::contiguous(&[len], dtype.itemsize(), Order::C)?;
        // SAFETY: the layout is dense, and only raw pointers to the elements leave this type.
        unsafe { OwnedOperand::uninit(layout, dtype.clone()) }.map(Self)
    }

    /// The first element.
    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.0.as_ptr().cast_mut()
    }

    /// The room as rows of `width` elements.
    #[inline]
    pub fn rows(&self, width: usize) -> Strided {
        Strided::dense(self.as_ptr(), self.0.itemsize(), width)
    }
}
