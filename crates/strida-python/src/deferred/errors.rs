//! The handling of floating-point exceptions that was in force when a graph was recorded.

use pyo3::exceptions::PyRuntimeWarning;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString, PyTuple, PyType};
use strida_kernel::FpFlags;

use super::{Any, scope};
use crate::error::Result;
use crate::glue::glue;

pub struct Errors {
    /// The `_State` of `_errstate.py`.
    pub state: Py<PyAny>,
    /// The fused function that gives the warnings when it returns, if there is one.
    pub scope: Option<scope::Id>,
}

impl Errors {
    pub fn current(py: Python<'_>) -> Result<Self> {
        let state = state(py)?;
        let scope = scope::current(&state)?;
        Ok(Self { state: state.unbind(), scope })
    }

    /// The exceptions that are not ignored.
    pub fn watched(&self, py: Python<'_>) -> Result<FpFlags> {
        Ok(FpFlags::from_bits(
            self.state.cast_bound::<PyTuple>(py)?.get_borrowed_item(2)?.extract()?,
        ))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.state.is(&other.state) && self.scope == other.scope
    }

    /// Drops it where PyO3 may not know that the GIL is held.
    pub fn release(self, py: Python<'_>) {
        drop(self.state.into_bound(py));
    }
}

pub fn state(py: Python<'_>) -> Result<Any<'_>> {
    Ok(glue!(py, _errstate.current)?.call0()?)
}

fn warnings(py: Python<'_>) -> Result<&Bound<'_, PyModule>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    Ok(MODULE.get_or_try_init(py, || py.import("warnings").map(Bound::unbind))?.bind(py))
}

/// The list of filters, which `catch_warnings` replaces.
pub fn filters(py: Python<'_>) -> Result<Any<'_>> {
    Ok(warnings(py)?.getattr(intern!(py, "filters"))?)
}

/// Whether a floating-point exception may raise, or run the user's code.
pub fn may_raise(py: Python<'_>) -> Result<bool> {
    let is_error = |action: &Any<'_>| {
        action
            .cast::<PyString>()
            .map_or(true, |action| action.to_str().is_ok_and(|it| it == "error"))
    };
    let is_fatal = |filter: Any<'_>| -> Option<bool> {
        let filter = filter.cast::<PyTuple>().ok()?;
        if !is_error(&*filter.get_borrowed_item(0).ok()?) {
            return Some(false);
        }
        let category = filter.get_item(2).ok()?.cast_into::<PyType>().ok()?;
        py.get_type::<PyRuntimeWarning>().is_subclass(&category).ok()
    };
    let (module, Ok(filters)) = (warnings(py)?, filters(py)?.cast_into::<PyList>()) else {
        return Ok(true);
    };
    Ok(!state(py)?.cast::<PyTuple>()?.get_borrowed_item(3)?.is_truthy()?
        || filters.iter().any(|filter| is_fatal(filter) != Some(false))
        || is_error(&module.getattr(intern!(py, "defaultaction"))?)
        || !module.getattr(intern!(py, "showwarning"))?.is(glue!(py, _errstate.SHOW_WARNING)?))
}
