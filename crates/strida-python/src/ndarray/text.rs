//! Arrays as text.

use pyo3::prelude::*;

use super::NdArray;

#[pymethods]
impl NdArray {
    fn __str__(&self) -> String {
        self.array().to_string()
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.array())
    }
}

/// What `ndinfo` prints.
#[pyfunction]
pub fn _info(array: &Bound<'_, NdArray>) -> String {
    let own = array.get();
    match (own.memory(), own.array_mut()) {
        (super::Memory::Shared(_), Ok(writeable)) => writeable.info().to_string(),
        (_, Ok(_)) => own.array().info().to_string(),
        (_, Err(_)) => own.array().view().info().to_string(),
    }
}
