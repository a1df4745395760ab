//! What a Python `dtype` knows beyond the engine's. It travels as the engine's metadata, so views and
//! copies keep it, and equality ignores it.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};
use strida::DType;

#[derive(Default)]
pub(super) struct Notes {
    /// What `dtype(metadata=...)` was given.
    pub(super) metadata: Option<Py<PyDict>>,
    /// The subclass of `void`, such as `record`, that the elements are.
    pub(super) scalar: Option<Py<PyType>>,
    /// Whether it was spelled `c`, for which a string is a sequence of characters.
    pub(super) is_char: bool,
}

/// `dtype` with its notes changed.
pub(super) fn annotate(py: Python<'_>, dtype: DType, change: impl FnOnce(&mut Notes)) -> DType {
    let mut notes = dtype.metadata::<Notes>().map_or_else(Notes::default, |old| Notes {
        metadata: old.metadata.as_ref().map(|all| all.clone_ref(py)),
        scalar: old.scalar.as_ref().map(|class| class.clone_ref(py)),
        is_char: old.is_char,
    });
    change(&mut notes);
    dtype.with_metadata(notes)
}

/// Whether two dtypes carry the very same notes or none.
pub fn same_metadata(a: &DType, b: &DType) -> bool {
    let address = |dtype: &DType| dtype.metadata::<Notes>().map(std::ptr::from_ref);
    address(a) == address(b)
}

pub(super) fn metadata(dtype: &DType) -> Option<&Py<PyDict>> {
    dtype.metadata::<Notes>()?.metadata.as_ref()
}

/// The class of the elements, if it is a subclass of `void`.
pub fn void_subclass(dtype: &DType) -> Option<&Py<PyType>> {
    dtype.metadata::<Notes>()?.scalar.as_ref()
}

/// Whether this is the dtype `c`.
pub fn is_char(dtype: &DType) -> bool {
    dtype.metadata::<Notes>().is_some_and(|notes| notes.is_char)
}
