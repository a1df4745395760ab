//! Memory that another library has been given, and can write without our knowing.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;

use super::NdArray;
use crate::capi::{Get, Member, members};
use crate::error::Result;

pub const MEMBERS: &[Member] = members! {
    /// The address of the first element, for another library.
    def "_export_address($self)" => export_address,
};

/// Set in `exports` once the address has been given out, which nobody gives back.
const FOR_EVER: u32 = 1 << 31;

/// Keeps an array alive, and counts an export that points into its memory.
pub struct ExportGuard {
    array: Py<NdArray>,
    owner: Py<NdArray>,
}

impl ExportGuard {
    pub fn new(array: &Bound<'_, NdArray>) -> Self {
        let owner = owner_of(array);
        array.get().state.dependants.fetch_add(1, Relaxed);
        owner.get().state.exports.fetch_add(1, Relaxed);
        Self { array: array.clone().unbind(), owner: owner.clone().unbind() }
    }
}

impl Drop for ExportGuard {
    fn drop(&mut self) {
        self.array.get().state.dependants.fetch_sub(1, Relaxed);
        self.owner.get().state.exports.fetch_sub(1, Relaxed);
    }
}

/// The last array in the chain of bases.
#[inline]
fn owner_of<'a, 'py>(array: &'a Bound<'py, NdArray>) -> &'a Bound<'py, NdArray> {
    let (py, mut owner) = (array.py(), array);
    while let Some(Ok(base)) = owner.get().state.base.as_ref().map(|base| base.cast_bound(py)) {
        owner = base;
    }
    owner
}

fn export_address(array: &Bound<'_, NdArray>) -> Result<usize> {
    super::before_change()?;
    owner_of(array).get().state.exports.fetch_or(FOR_EVER, Relaxed);
    Ok(array.get().array().as_ptr().expose_provenance())
}

impl NdArray {
    /// Whether the memory is another library's, or has been given to one.
    #[inline]
    pub fn is_exposed(array: &Bound<'_, Self>) -> bool {
        let owner = owner_of(array);
        !owner.get().owns_data() || owner.get().state.exports.load(Relaxed) > 0
    }
}
