//! The class of the public functions that `__array_function__` can take over.
//!
//! A call whose arguments are all of classes that override nothing goes straight to the
//! implementation. Any other goes to the rules in `_dispatch.py`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};

use crate::capi::Exact;
use crate::capi::fields::tuple_items;
use crate::dtype::PyDType;
use crate::error::Result;
use crate::glue::glue;
use crate::ufunc::is_ordinary;

type Any<'py> = Bound<'py, PyAny>;

/// Sequences that nest deeper are left to the rules.
const MOST_DEPTH: usize = 4;

#[pyclass(name = "_Dispatcher", module = "strida", frozen, dict, weakref)]
struct Dispatcher {
    #[pyo3(get, name = "_implementation")]
    implementation: Py<PyAny>,
    /// Whether the items of sequences can take a call over too.
    looks_inside: bool,
}

impl Dispatcher {
    #[inline(always)]
    fn is_ordinary(&self, value: &Any<'_>) -> bool {
        match is_ordinary(value) {
            true => !self.looks_inside || has_ordinary_items(value, MOST_DEPTH),
            false => is_option(value),
        }
    }
}

fn has_ordinary_items(value: &Any<'_>, depth: usize) -> bool {
    let holds =
        |item: &Any<'_>| depth > 0 && is_ordinary(item) && has_ordinary_items(item, depth - 1);
    match value.exact::<PyList>() {
        Some(list) => list.iter().all(|item| holds(&item)),
        None => value.exact().is_none_or(|tuple| tuple_items(tuple).iter().all(holds)),
    }
}

/// Whether `value` is a class, a dtype or the mark of a missing argument.
fn is_option(value: &Any<'_>) -> bool {
    value.is_exact_instance_of::<PyType>()
        || value.is_exact_instance_of::<PyDType>()
        || glue!(value.py(), _ufunc._NoValue).is_ok_and(|missing| value.is(missing))
}

#[pymethods]
impl Dispatcher {
    #[new]
    fn new(implementation: Py<PyAny>, looks_inside: bool) -> Self {
        Self { implementation, looks_inside }
    }

    #[pyo3(signature = (*args, **keywords))]
    fn __call__<'py>(
        slf: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Any<'py>> {
        let (py, this) = (slf.py(), slf.get());
        if tuple_items(args).iter().all(|value| this.is_ordinary(value))
            && keywords.is_none_or(|all| all.iter().all(|(_, value)| this.is_ordinary(&value)))
        {
            return this.implementation.bind(py).call(args, keywords);
        }
        let keywords = keywords.map_or_else(|| PyDict::new(py), Bound::clone);
        glue!(py, _dispatch.call_with_any)?.call1((slf, args, keywords))
    }

    /// As an attribute of a class, it is a method.
    fn __get__<'py>(
        slf: &Bound<'py, Self>,
        instance: &Any<'py>,
        _class: &Any<'py>,
    ) -> PyResult<Any<'py>> {
        match instance.is_none() {
            true => Ok(slf.clone().into_any()),
            false => slf.py().import("types")?.call_method1("MethodType", (slf, instance)),
        }
    }

    /// A pickle holds only the name.
    fn __reduce__<'py>(slf: &Bound<'py, Self>) -> PyResult<Any<'py>> {
        slf.getattr("__qualname__")
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(format!("<function {} at {:p}>", slf.getattr("__qualname__")?, slf.as_ptr()))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.implementation)
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    Ok(module.add_class::<Dispatcher>()?)
}
