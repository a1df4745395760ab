//! New arrays that are written piece by piece, and so need not be cleared first.

use strida_layout::Layout;
use strida_memory::OwnedOperand;

use crate::{Array, ArrayRef, DType, Result};

/// A new array, whose elements `write` provides.
///
/// # Safety
/// `layout` is dense for `dtype`, with no negative strides. `write` reads no element that it has
/// not written, and writes all of them unless it fails.
pub(crate) unsafe fn assemble(
    layout: Layout,
    dtype: &DType,
    write: impl FnOnce(&mut ArrayRef) -> Result<()>,
) -> Result<Array> {
    // SAFETY: the caller's promise. After a failure the array is dropped unread (invariant 2).
    let mut array = Array(unsafe { OwnedOperand::uninit(layout, dtype.clone())? });
    write(&mut array)?;
    Ok(array)
}
