//! Writing to an array whose elements overlap each other, as those from `as_strided` may.
//!
//! The engine writes to no such array. So it writes to a copy, whose elements are then written back one
//! after another: where several share memory, the last in C order stays.

use pyo3::prelude::*;
use strida::ArrayRef;
use strida_dtype::ItemMut;

use super::NdArray;
use crate::capi::Get;
use crate::coerce::assign;
use crate::error::{Result, raise};
use crate::gil::attach;

/// Elements that `mask` leaves out are stale in the copy, and stay there.
///
/// # Safety
/// The memory of `target` may be written.
unsafe fn write_back(target: &ArrayRef, copy: &ArrayRef, mask: Option<&ArrayRef>) -> Result<()> {
    if copy.shape() != target.shape() {
        raise!(PyValueError, "the array was resized while it was being written");
    }
    let mask = mask.map(|mask| mask.broadcast_to(target.shape())).transpose()?;
    let mut selected = mask.as_ref().map(|mask| mask.iter::<bool>()).transpose()?;
    for (place, value) in target.items().zip(copy.items()) {
        if selected.as_mut().and_then(Iterator::next) == Some(false) {
            continue;
        }
        // SAFETY: the caller's promise; no other borrow of the element is in use meanwhile.
        unsafe { ItemMut::from_raw(place.as_ptr().cast_mut(), target.dtype()) }.assign(value)?;
    }
    Ok(())
}

/// Does `part[...] = value`, whether or not the elements overlap.
///
/// # Safety
/// The memory of `part` may be written.
#[inline]
pub unsafe fn assign_to(part: &mut ArrayRef, value: &Bound<'_, PyAny>) -> Result<()> {
    if part.flags().writeable() {
        return assign(part, value);
    }
    attach(|_| {
        let mut copy = part.copy()?;
        assign(&mut copy, value)?;
        // SAFETY: the caller's promise.
        unsafe { write_back(part, &copy, None) }
    })
}

impl NdArray {
    /// What the engine can write to in place of `out`: itself, or else a copy.
    pub fn writeback_target(out: Bound<'_, Self>) -> Result<Bound<'_, Self>> {
        match out.get().array_mut()?.flags().writeable() {
            true => Ok(out.clone()),
            false => Self::own(out.py(), out.get().array().copy()?),
        }
    }

    /// Copies the elements that `mask` selects from its [`writeback_target`](Self::writeback_target).
    pub fn resolve_writeback(&self, copy: &Self, mask: Option<&Self>) -> Result<()> {
        self.check_writeable()?;
        // SAFETY: the array is writeable.
        unsafe { write_back(self.array(), copy.array(), mask.map(Self::array)) }
    }
}
