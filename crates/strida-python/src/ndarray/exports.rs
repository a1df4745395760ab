//! Memory that another library has been given, and can write without our knowing.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;

use super::NdArray;

/// Set in `exports` once the address has been given out, which nobody gives back.
const FOR_GOOD: u32 = 1 << 31;

/// A reference to an array from an export that points into its memory.
pub struct Loan {
    array: Py<NdArray>,
    owner: Py<NdArray>,
}

impl Loan {
    pub fn new(array: &Bound<'_, NdArray>) -> Self {
        let owner = owner_of(array);
        array.get().loans.fetch_add(1, Relaxed);
        owner.get().exports.fetch_add(1, Relaxed);
        Self { array: array.clone().unbind(), owner: owner.unbind() }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.array.get().loans.fetch_sub(1, Relaxed);
        self.owner.get().exports.fetch_sub(1, Relaxed);
    }
}

/// The last array in the chain of bases.
fn owner_of<'py>(array: &Bound<'py, NdArray>) -> Bound<'py, NdArray> {
    let (py, mut owner) = (array.py(), array);
    while let Some(Ok(base)) = owner.get().base.as_ref().map(|base| base.cast_bound(py)) {
        owner = base;
    }
    owner.clone()
}

#[pymethods]
impl NdArray {
    /// The address of the first element, for another library.
    fn _export_address(slf: &Bound<'_, Self>) -> crate::error::Result<usize> {
        super::before_change()?;
        owner_of(slf).get().exports.fetch_or(FOR_GOOD, Relaxed);
        Ok(slf.get().array().as_ptr().expose_provenance())
    }

    /// Whether the memory is another library's, or has been given to one.
    #[getter]
    fn _is_exposed(slf: &Bound<'_, Self>) -> bool {
        let owner = owner_of(slf);
        !owner.get().owns_data() || owner.get().exports.load(Relaxed) > 0
    }
}
