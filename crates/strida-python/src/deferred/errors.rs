//! The handling of floating-point exceptions that was in force when a graph was recorded.

use pyo3::exceptions::PyRuntimeWarning;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyString, PyTuple, PyType};
use strida_kernel::FpFlags;

use super::{Any, scope};
use crate::capi::Exact;
use crate::capi::fields::tuple_items;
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

    /// What a graph has while it is not in use.
    pub fn none(py: Python<'_>) -> Self {
        Self { state: py.None(), scope: None }
    }

    /// The exceptions that are not ignored.
    pub fn watched(&self, py: Python<'_>) -> Result<FpFlags> {
        Ok(FpFlags::from_bits(tuple_items(self.state.cast_bound(py)?)[2].extract()?))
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
        let is_usual = action.is(intern!(py, "ignore")) || action.is(intern!(py, "default"));
        !is_usual && action.cast::<PyString>().map_or(true, |action| action == "error")
    };
    let is_fatal = |filter: Any<'_>| -> Option<bool> {
        let [action, _, category, ..] = tuple_items(filter.exact::<PyTuple>()?) else {
            return None;
        };
        if !is_error(action) {
            return Some(false);
        }
        py.get_type::<PyRuntimeWarning>().is_subclass(category.cast::<PyType>().ok()?).ok()
    };
    let (module, Ok(filters)) = (warnings(py)?, filters(py)?.cast_into::<PyList>()) else {
        return Ok(true);
    };
    Ok(!tuple_items(state(py)?.cast()?)[3].is_truthy()?
        || filters.iter().any(|filter| is_fatal(filter) != Some(false))
        || is_error(&module.getattr(intern!(py, "defaultaction"))?)
        || !module.getattr(intern!(py, "showwarning"))?.is(glue!(py, _errstate.SHOW_WARNING)?))
}
