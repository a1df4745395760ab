//! The way to the Python half of the package, and to Python's warnings.

use std::ffi::CString;

use pyo3::prelude::*;
use strida::DType;
use strida_dtype::Kind;

use crate::error::Result;

/// `glue!(py, module.name)` is `strida.module.name`, imported once.
macro_rules! glue {
    ($py:expr, $module:ident.$name:ident) => {{
        static FOUND: pyo3::sync::PyOnceLock<pyo3::Py<pyo3::PyAny>> = pyo3::sync::PyOnceLock::new();
        FOUND.import($py, concat!("strida.", stringify!($module)), stringify!($name))
    }};
}
pub(crate) use glue;

/// Warns at the caller's line.
pub fn warn(category: &Bound<'_, PyAny>, message: &str) -> Result<()> {
    let message = CString::new(message).unwrap_or_default();
    Ok(PyErr::warn(category.py(), category, &message, 1)?)
}

/// Gives NumPy's `ComplexWarning` if this cast drops an imaginary part.
pub fn warn_if_discarding(py: Python<'_>, from: &DType, to: &DType) -> Result<()> {
    if (from.kind() == Kind::Complex || from.has_parts()) && discards(from, to) {
        let message = "Casting complex values to real discards the imaginary part";
        warn(glue!(py, exceptions.ComplexWarning)?, message)?;
    }
    Ok(())
}

fn discards(from: &DType, to: &DType) -> bool {
    let [from, to] = [from, to].map(|mut dtype| {
        while let Some((base, _)) = dtype.sub_array() {
            dtype = base;
        }
        dtype
    });
    match (from.fields(), to.fields()) {
        _ if from.is(to) => false,
        (Some(ours), Some(theirs)) => {
            ours.iter().zip(theirs).any(|(a, b)| discards(a.dtype(), b.dtype()))
        }
        (Some(ours), None) => ours.iter().any(|field| discards(field.dtype(), to)),
        (None, Some(theirs)) => theirs.iter().any(|field| discards(from, field.dtype())),
        (None, None) => {
            from.kind() == Kind::Complex && (to.kind().is_integer() || to.kind() == Kind::Float)
        }
    }
}

/// The name of an object's type, for messages.
pub fn type_name(object: &Bound<'_, PyAny>) -> String {
    object.get_type().name().map_or_else(|_| "?".into(), |name| name.to_string())
}
