//! The description of an array.

use pyo3::prelude::*;

use super::NdArray;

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
