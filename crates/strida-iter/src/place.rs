//! An operand as planning sees it.

use core::fmt;

use strida_dtype::DType;
use strida_layout::Layout;
use strida_memory::Operand;

/// Where an operand is, or would be: planning never touches its memory.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The address of the first element.
    pub first: *mut u8,
    /// The shape and strides.
    pub layout: &'a Layout,
    /// The dtype.
    pub dtype: &'a DType,
}

impl Place<'_> {
    /// The step along `axis` of a broadcast shape with `ndim` axes.
    #[inline]
    pub fn stride(&self, axis: usize, ndim: usize) -> isize {
        match (axis + self.layout.ndim()).checked_sub(ndim) {
            Some(own) if self.layout.shape()[own] != 1 => self.layout.strides()[own],
            _ => 0,
        }
    }

    /// Whether every element is aligned.
    #[inline]
    pub fn is_aligned(&self) -> bool {
        self.layout.is_aligned(self.first.addr(), self.dtype.alignment())
    }

    /// Why a kernel for `wanted` cannot use the elements where they are, if it cannot.
    #[inline]
    pub fn buffer_reason(&self, wanted: &DType) -> Option<BufferReason> {
        if self.dtype == wanted {
            // Equal dtypes may differ in alignment, as a packed record and a C struct do.
            (!Place { dtype: wanted, ..*self }.is_aligned()).then_some(BufferReason::Misaligned)
        } else if self.dtype.eq_ignore_byte_order(wanted) {
            Some(BufferReason::ByteOrder)
        } else {
            Some(BufferReason::Cast)
        }
    }
}

// SAFETY: a place is only an address. Each function that reads or writes there is `unsafe`.
unsafe impl Send for Place<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Place<'_> {}

impl<'a> From<&'a Operand> for Place<'a> {
    #[inline]
    fn from(operand: &'a Operand) -> Self {
        Self {
            first: operand.as_ptr().cast_mut(),
            layout: operand.layout(),
            dtype: operand.dtype(),
        }
    }
}

/// Why an operand goes through a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BufferReason {
    /// Its dtype is not the loop's.
    Cast,
    /// Its bytes are in the other order.
    ByteOrder,
    /// It lacks the alignment that the loop needs.
    Misaligned,
    /// Its rows are short, and are laid end to end to make long ones.
    ShortRows,
    /// It runs across the other operands, and is turned round a tile at a time.
    Transposed,
    /// Its elements are not adjacent, or some are masked out, and the kernel needs them packed.
    Scattered,
    /// It is a fused expression, whose elements are computed a block at a time.
    Computed,
}

impl fmt::Display for BufferReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cast => "cast",
            Self::ByteOrder => "byte-swapped",
            Self::Misaligned => "misaligned",
            Self::ShortRows => "short rows",
            Self::Transposed => "transposed",
            Self::Scattered => "scattered",
            Self::Computed => "computed",
        })
    }
}
