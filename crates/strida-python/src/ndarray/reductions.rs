//! The methods that are the `reduce` of a ufunc.

#![allow(unsafe_op_in_unsafe_fn, reason = "what `#[pymethods]` generates inside a macro")]

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyTuple};
use strida::{Ufunc, ufuncs};

use super::NdArray;
use crate::error::Result;
use crate::ufunc::{PyUfunc, plain};

type Any<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

/// `ufunc.reduce(array, axis, dtype, out, *more, **keywords)`.
#[inline(never)]
fn reduce<'py>(
    ufunc: &Ufunc,
    array: &Any<'py>,
    [axis, dtype, out]: [Optional<'_, 'py>; 3],
    more: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Result<Any<'py>> {
    let py = array.py();
    let all = py.None().into_bound(py);
    let keepdims =
        keywords.map(|given| given.get_item(intern!(py, "keepdims"))).transpose()?.flatten();
    let given = [Some(array), axis.or(Some(&all)), dtype, out, keepdims.as_ref()];
    if more.is_empty()
        && keywords.map_or(0, |given| given.len()) == usize::from(keepdims.is_some())
        && let Some(result) = plain::reduce(ufunc, given)
    {
        return result;
    }
    let args = (array, axis, dtype, out).into_pyobject(py)?.add(more)?.cast_into::<PyTuple>()?;
    Ok(PyUfunc::of(py, ufunc)?.call_method(intern!(py, "reduce"), args, keywords)?)
}

macro_rules! totals {
    ($($(#[$doc:meta])* $name:ident: $ufunc:ident;)+) => {
        #[pymethods]
        impl NdArray {$(
            $(#[$doc])*
            #[pyo3(signature = (axis = None, dtype = None, out = None, *more, **keywords))]
            #[pyo3(text_signature = "($self, /, axis=None, dtype=None, out=None, **kwargs)")]
            fn $name<'py>(
                slf: &Bound<'py, Self>,
                axis: Optional<'_, 'py>,
                dtype: Optional<'_, 'py>,
                out: Optional<'_, 'py>,
                more: &Bound<'py, PyTuple>,
                keywords: Option<&Bound<'py, PyDict>>,
            ) -> Result<Any<'py>> {
                reduce(&ufuncs::$ufunc, slf, [axis, dtype, out], more, keywords)
            }
        )+}
    };
}

totals! {
    /// The sum along some axes, by default all.
    sum: ADD;
    /// The product along some axes, by default all.
    prod: MULTIPLY;
}

/// The methods whose `dtype` is not for the caller to choose by position.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident: $ufunc:ident, of_truths = $truths:literal;)+) => {
        #[pymethods]
        impl NdArray {$(
            $(#[$doc])*
            #[pyo3(signature = (axis = None, out = None, *more, **keywords))]
            #[pyo3(text_signature = "($self, /, axis=None, out=None, **kwargs)")]
            fn $name<'py>(
                slf: &Bound<'py, Self>,
                axis: Optional<'_, 'py>,
                out: Optional<'_, 'py>,
                more: &Bound<'py, PyTuple>,
                keywords: Option<&Bound<'py, PyDict>>,
            ) -> Result<Any<'py>> {
                let dtype = $truths.then(|| truth_dtype(slf.py(), keywords)).transpose()?;
                reduce(&ufuncs::$ufunc, slf, [axis, dtype.as_ref(), out], more, keywords)
            }
        )+}
    };
}

/// `bool`, or the `dtype` that this takes out of the call's own `keywords`.
fn truth_dtype<'py>(py: Python<'py>, keywords: Option<&Bound<'py, PyDict>>) -> Result<Any<'py>> {
    let given = keywords.map(|all| all.call_method1("pop", ("dtype", py.None()))).transpose()?;
    Ok(given.filter(|dtype| !dtype.is_none()).unwrap_or_else(|| py.get_type::<PyBool>().into_any()))
}

choices! {
    /// The smallest element along some axes, by default all.
    min: MINIMUM, of_truths = false;
    /// The largest element along some axes, by default all.
    max: MAXIMUM, of_truths = false;
    /// Whether any element is true.
    any: LOGICAL_OR, of_truths = true;
    /// Whether all elements are true.
    all: LOGICAL_AND, of_truths = true;
}
