//! Arrays over memory that strida cannot check, and the way down to the engine's operands.
//!
//! Raw views may overlap each other, even if one is written: a call copies what it must first, and
//! gives NumPy's answer. That is how a binding offers shared mutable arrays.
//!
//! ```
//! use strida::prelude::*;
//! use strida::raw::{self, Layout};
//!
//! let mut data = [1_i64, 2, 3, 4];
//! let (first, three) = (data.as_mut_ptr(), Layout::new(&[3], &[8])?);
//! // SAFETY: both lie inside `data`, which is not otherwise used while they live.
//! let (head, mut tail) = unsafe {
//!     let head = raw::view(first.cast(), three.clone(), DType::of::<i64>());
//!     (head, raw::view_mut(first.add(1).cast(), three, DType::of::<i64>(), true))
//! };
//! tail += &head;
//! assert_eq!(data, [1, 3, 5, 7]);
//! # Ok::<(), strida::Error>(())
//! ```

use core::any::Any;

pub use strida_index::Entry;
pub use strida_layout::{Layout, normalize_axis};
pub use strida_memory::{Operand, OperandView, OperandViewMut, OwnedOperand, Transform};

use crate::{Array, DType, View, ViewMut};

/// A read-only view of any memory.
///
/// ```
/// # use strida::raw::{self, Layout};
/// # use strida::prelude::*;
/// let (data, every_other) = ([1_u8, 2, 3, 4], Layout::new(&[2], &[2])?);
/// // SAFETY: the elements lie inside `data`, which outlives the view and is not written.
/// assert_eq!(unsafe { raw::view(data.as_ptr(), every_other, DType::of::<u8>()) }, array![1, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`OperandView::from_raw_parts`].
#[inline]
pub unsafe fn view<'a>(first: *const u8, layout: Layout, dtype: DType) -> View<'a> {
    // SAFETY: the caller's promise.
    unsafe { OperandView::from_raw_parts(first, layout, dtype) }.into()
}

/// A view of any memory, which may overlap other operands of a call.
///
/// ```
/// # use strida::raw::{self, Layout};
/// # use strida::prelude::*;
/// let (mut data, every_other) = ([1_u8, 2, 3, 4], Layout::new(&[2], &[2])?);
/// // SAFETY: the elements lie inside `data`, which is not otherwise used while the view lives.
/// unsafe { raw::view_mut(data.as_mut_ptr(), every_other, DType::of::<u8>(), true) }.assign(0)?;
/// assert_eq!(data, [0, 2, 0, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`OperandViewMut::from_raw_parts`].
#[inline]
pub unsafe fn view_mut<'a>(
    first: *mut u8,
    layout: Layout,
    dtype: DType,
    writeable: bool,
) -> ViewMut<'a> {
    // SAFETY: the caller's promise.
    unsafe { OperandViewMut::from_raw_parts(first, layout, dtype, writeable) }.into()
}

/// An array over memory that `owner` keeps alive.
///
/// ```
/// # use strida::raw::{self, Layout};
/// # use strida::prelude::*;
/// let mut data = vec![1_u8, 2, 3];
/// let (first, layout) = (data.as_mut_ptr(), Layout::new(&[3], &[1])?);
/// // SAFETY: the elements are those of `data`, and stay in place when a `Vec` moves.
/// let a = unsafe { raw::adopt(data, first, layout, DType::of::<u8>(), true) };
/// assert_eq!(a, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
///
/// # Safety
/// As for [`OwnedOperand::from_foreign`].
pub unsafe fn adopt(
    owner: impl Any + Send + Sync,
    first: *mut u8,
    layout: Layout,
    dtype: DType,
    writeable: bool,
) -> Array {
    // SAFETY: the caller's promise.
    unsafe { OwnedOperand::from_foreign(owner, first, layout, dtype, writeable) }.into()
}
