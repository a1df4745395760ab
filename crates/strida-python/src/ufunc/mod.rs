//! The `ufunc` class.

mod call;
mod generated;
mod methods;
mod options;
pub mod overrides;
mod protocols;
pub mod simple;

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use strida::ufunc::Spec;
use strida::{Ufunc, ufuncs};

pub use call::{apply, apply_into};
pub use protocols::is_ordinary;

use crate::args::Given;
use crate::element::{number_of, number_to_python};
use crate::error::{Result, raise};
use crate::{add_functions, object};

type Any<'py> = Bound<'py, PyAny>;

/// The most inputs and outputs that a ufunc can have together.
const MAX_OPERANDS: usize = 64;

/// A function that applies element by element, with broadcasting, promotion and casting.
#[pyclass(name = "ufunc", module = "strida", frozen, dict, weakref)]
pub struct PyUfunc {
    ufunc: Ufunc,
    /// An identity that was given to `frompyfunc`, which can be any object.
    identity: Option<Py<PyAny>>,
    /// The function that was given to `frompyfunc`.
    function: Option<Arc<Py<PyAny>>>,
}

/// The built-in ufuncs by name.
fn builtins(py: Python<'_>) -> Result<&Bound<'_, PyDict>> {
    static ALL: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let all = ALL.get_or_try_init(py, || {
        by_name(py, ufuncs::ALL.iter().chain(ufuncs::GENERALIZED).copied()).map(Bound::unbind)
    })?;
    Ok(all.bind(py))
}

fn by_name<'py, 'a>(
    py: Python<'py>,
    ufuncs: impl Iterator<Item = &'a Ufunc>,
) -> PyResult<Bound<'py, PyDict>> {
    let wrap = |ufunc: &Ufunc| PyUfunc { ufunc: ufunc.clone(), identity: None, function: None };
    ufuncs.map(|ufunc| (ufunc.name(), wrap(ufunc))).into_py_dict(py)
}

impl PyUfunc {
    pub fn inner(&self) -> &Ufunc {
        &self.ufunc
    }

    /// Whether `frompyfunc` made it.
    fn is_of_python(&self) -> bool {
        self.function.is_some()
    }

    /// The Python object of a built-in ufunc.
    pub fn of<'py>(py: Python<'py>, ufunc: &Ufunc) -> Result<Bound<'py, Self>> {
        Ok(builtins(py)?.as_any().get_item(ufunc.name())?.cast_into()?)
    }
}

#[pymethods]
impl PyUfunc {
    #[pyo3(signature = (*args, **keywords))]
    fn __call__<'py>(
        slf: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Result<Any<'py>> {
        call::call(slf, args, keywords)
    }

    #[getter]
    fn __name__(&self) -> &str {
        self.ufunc.name()
    }

    /// The number of inputs.
    #[getter]
    fn nin(&self) -> usize {
        self.ufunc.nin()
    }

    /// The number of outputs.
    #[getter]
    fn nout(&self) -> usize {
        self.ufunc.nout()
    }

    /// The number of inputs and outputs.
    #[getter]
    fn nargs(&self) -> usize {
        self.nin() + self.nout()
    }

    /// The value that reductions start from, or `None`.
    #[getter]
    fn identity<'py>(&self, py: Python<'py>) -> Result<Option<Any<'py>>> {
        match &self.identity {
            Some(identity) => Ok(Some(identity.bind(py).clone())),
            None => self.ufunc.identity().map(|number| number_to_python(py, number)).transpose(),
        }
    }

    /// The core dimensions of a generalised ufunc, or `None`.
    #[getter]
    fn signature(&self) -> Option<String> {
        self.ufunc.engine().core_signature().map(ToString::to_string)
    }

    /// The names of the dtype classes of each loop, inputs first.
    fn _loops(&self) -> Vec<Vec<&'static str>> {
        let loops = self.ufunc.loops().into_iter();
        loops.map(|(classes, _)| classes.iter().map(|class| class.name()).collect()).collect()
    }

    /// What the ufunc computes, if it is an elementwise one that is built in.
    fn _summary(&self) -> Option<&'static str> {
        let row = generated::SUMMARIES.iter().find(|(name, _)| *name == self.ufunc.name());
        row.map(|&(_, summary)| summary)
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        visit.call(self.function.as_deref())?;
        visit.call(&self.identity)
    }

    fn __repr__(&self) -> String {
        format!("<ufunc '{}'>", self.ufunc.name())
    }
}

/// Makes a ufunc over objects from a Python function of `nin` arguments and `nout` results.
#[pyfunction]
#[pyo3(signature = (func, /, nin, nout, *, identity = Given(None)))]
fn frompyfunc(func: &Any<'_>, nin: isize, nout: isize, identity: Given<'_>) -> Result<PyUfunc> {
    if !func.is_callable() {
        raise!(PyTypeError, "function must be callable");
    }
    if nin < 1 || nout < 1 || nin.saturating_add(nout) > MAX_OPERANDS as isize {
        raise!(
            PyValueError,
            "Cannot construct a ufunc with {nin} inputs and {nout} outputs: it needs one of each, \
             and can have {MAX_OPERANDS} operands"
        );
    }
    let (nin, nout) = (nin as usize, nout as usize);
    let name = func.getattr("__name__").map_or_else(|_| "?".into(), |name| name.to_string());
    let mut spec = Spec::new(format!("{name} (vectorized)"), nin, nout);
    if let Some(identity) = &identity.0 {
        spec = number_of(identity).into_iter().fold(spec.reorderable(), Spec::identity);
    }
    let (ufunc, function) = (Ufunc::new(spec), Arc::new(func.clone().unbind()));
    ufunc.add_loop(object::calling(Arc::downgrade(&function), nin, nout))?;
    let identity = identity.0.filter(|identity| !identity.is_none()).map(Bound::unbind);
    Ok(PyUfunc { ufunc, identity, function: Some(function) })
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    module.add_class::<PyUfunc>()?;
    module.add("_ufuncs", builtins(module.py())?)?;
    let of_strings = strida::strings::ufuncs::ALL.iter().map(|ufunc| &***ufunc);
    module.add("_string_ufuncs", by_name(module.py(), of_strings)?)?;
    add_functions!(module, frompyfunc, call::_explain);
    Ok(())
}
