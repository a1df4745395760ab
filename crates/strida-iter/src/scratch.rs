//! Working memory for a block of elements.

use strida_dtype::{DType, Result};
use strida_kernel::Strided;
use strida_memory::Buffer;

/// Aligned room for some elements. Plain ones start uninitialised; the others start valid.
#[derive(Debug)]
pub struct Scratch {
    _buffer: Buffer,
    first: *mut u8,
    itemsize: usize,
}

// SAFETY: the pointer is into the buffer, which is `Send + Sync`, and is only handed out raw.
unsafe impl Send for Scratch {}
// SAFETY: as for `Send`.
unsafe impl Sync for Scratch {}

impl Scratch {
    /// Room for `len` elements of `dtype`.
    pub fn new(dtype: &DType, len: usize) -> Result<Self> {
        let (buffer, first) = Buffer::allocate(dtype, len, false)?;
        Ok(Self { _buffer: buffer, first, itemsize: dtype.itemsize() })
    }

    /// The first element.
    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.first
    }

    /// The room as rows of `width` elements.
    #[inline]
    pub fn rows(&self, width: usize) -> Strided {
        Strided::dense(self.as_ptr(), self.itemsize, width)
    }
}
