//! An array as a container of its rows.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::{PyTraverseError, PyVisit, ffi};
use strida::{DType, ufuncs};

use super::{NdArray, index};
use crate::capi::{Get, slot};
use crate::coerce::any_array;
use crate::error::{Result, raise};
use crate::gil::{attach, compute};

type Any<'py> = Bound<'py, PyAny>;

pub fn slots() -> Vec<ffi::PyType_Slot> {
    vec![
        slot!(Py_sq_length -> isize, |array: NdArray| match array.get().array().shape() {
            [len, ..] => Ok(*len as isize),
            [] => raise!(PyTypeError, "len() of unsized object"),
        }),
        slot!(Py_sq_contains -> c_int, |array: NdArray, value: PyAny| {
            attach(|_| contains(array, value))
        }),
        slot!(Py_tp_iter, |array: NdArray| RowIter::new(array)),
    ]
}

fn contains(array: &Bound<'_, NdArray>, value: &Any<'_>) -> Result<bool> {
    let equal = any_array(&array.rich_compare(value, CompareOp::Eq)?)?;
    let equal = equal.get().array();
    compute(array.py(), &[equal], || {
        ufuncs::LOGICAL_OR.reduce(equal).axes(..).dtype(DType::of::<bool>()).run()?.item()
    })
}

/// An iterator along an array's first axis.
#[pyclass(name = "ndarray_iterator", module = "strida", frozen)]
struct RowIter {
    array: Py<NdArray>,
    next: AtomicUsize,
}

impl RowIter {
    fn new<'py>(array: &Bound<'py, NdArray>) -> Result<Bound<'py, Self>> {
        if array.get().array().ndim() == 0 {
            raise!(PyTypeError, "iteration over a 0-d array");
        }
        let rows = Self { array: array.clone().unbind(), next: AtomicUsize::new(0) };
        Ok(Bound::new(array.py(), rows)?)
    }
}

#[pymethods]
impl RowIter {
    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.array)
    }

    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__<'py>(&self, py: Python<'py>) -> Result<Option<Any<'py>>> {
        let (array, position) = (self.array.bind(py), self.next.load(Relaxed));
        if self.__length_hint__() == 0 {
            return Ok(None);
        }
        self.next.store(position + 1, Relaxed);
        if !array.is_exact_instance_of::<NdArray>() {
            return Ok(Some(array.get_item(position)?));
        }
        index::get_row(array, position as isize).map(Some)
    }

    fn __length_hint__(&self) -> usize {
        let len = self.array.get().array().shape().first().copied().unwrap_or(0);
        len.saturating_sub(self.next.load(Relaxed))
    }
}
