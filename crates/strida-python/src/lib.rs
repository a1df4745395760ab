//! The native half of the Python package, `strida._strida`.
//!
//! It converts between Python objects and the engine's arrays, and computes nothing itself. Paths
//! that must be fast are here; rare ones, such as pickling, are in `python/strida`. The crate's
//! README says how to add a binding.

#![allow(unexpected_cfgs, reason = "`#[pymethods]` names a target that stable Rust lacks")]
#![allow(missing_debug_implementations, reason = "nothing here is public to Rust")]

mod args;
mod capi;
mod coerce;
mod create;
mod deferred;
mod dispatcher;
mod dtype;
mod element;
mod error;
mod free_list;
mod gil;
mod glue;
mod ndarray;
mod object;
mod reserve;
mod routines;
mod scalar;
mod settings;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod shutdown;
mod ufunc;

use pyo3::prelude::*;

#[pymodule(gil_used = true)]
fn _strida(module: &Bound<'_, PyModule>) -> PyResult<()> {
    capi::fields::check(module.py())?;
    strida::backend::install();
    gil::install();
    object::install()?;
    strida::strings::install();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    for register in [
        scalar::register,
        dispatcher::register,
        dtype::register,
        ndarray::register,
        coerce::register,
        create::register,
        ufunc::register,
        routines::register,
        deferred::register,
        settings::register,
    ] {
        register(module)?;
    }
    Ok(())
}

/// Adds `#[pyfunction]`s to a module.
macro_rules! add_functions {
    ($module:expr, $($function:path),+ $(,)?) => {
        $($module.add_function(pyo3::wrap_pyfunction!($function, $module)?)?;)+
    };
}
pub(crate) use add_functions;
