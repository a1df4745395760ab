//! Arrays as single Python values, and as containers.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyInt};
use strida::DType;
use strida_dtype::Kind;

use super::NdArray;
use crate::coerce::any_array;
use crate::element::unpack;
use crate::error::{Result, raise};
use crate::gil::{compute, nested};

type Any<'py> = Bound<'py, PyAny>;

impl NdArray {
    fn convert<'py, T: pyo3::PyTypeInfo>(&self, py: Python<'py>) -> Result<Any<'py>> {
        if self.array().ndim() > 0 {
            raise!(PyTypeError, "only 0-dimensional arrays can be converted to Python scalars");
        }
        let value = unpack(py, self.array().item_at(())?)?;
        nested(|| Ok(py.get_type::<T>().call1((value,))?))
    }
}

#[pymethods]
impl NdArray {
    fn __bool__(&self, py: Python<'_>) -> Result<bool> {
        let array = self.array();
        match array.size() {
            0 => raise!(
                PyValueError,
                "The truth value of an empty array is ambiguous. Use `array.size > 0` to check \
                 that an array is not empty."
            ),
            1 => truth(py, super::flat::item_at(array, 0)?),
            _ => raise!(
                PyValueError,
                "The truth value of an array with more than one element is ambiguous. Use \
                 a.any() or a.all()"
            ),
        }
    }

    fn __int__<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        self.convert::<PyInt>(py)
    }

    fn __float__<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        self.convert::<PyFloat>(py)
    }

    fn __complex__<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        self.convert::<PyComplex>(py)
    }

    fn __index__<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        if self.array().ndim() > 0 || !self.array().dtype().kind().is_integer() {
            raise!(PyTypeError, "only integer scalar arrays can be converted to a scalar index");
        }
        unpack(py, self.array().item_at(())?)
    }

    fn __len__(&self) -> Result<usize> {
        match self.array().shape() {
            [len, ..] => Ok(*len),
            [] => raise!(PyTypeError, "len() of unsized object"),
        }
    }

    fn __iter__(slf: &Bound<'_, Self>) -> Result<Rows> {
        if slf.get().array().ndim() == 0 {
            raise!(PyTypeError, "iteration over a 0-d array");
        }
        Ok(Rows { array: slf.clone().unbind(), next: AtomicUsize::new(0) })
    }

    fn __contains__(slf: &Bound<'_, Self>, value: &Any<'_>) -> Result<bool> {
        let equal = any_array(&slf.rich_compare(value, pyo3::pyclass::CompareOp::Eq)?)?;
        let equal = equal.get().array();
        compute(slf.py(), &[equal], || {
            let any = strida::ufuncs::LOGICAL_OR.reduce(equal).axes(..).dtype(DType::of::<bool>());
            any.run()?.item()
        })
    }
}

fn truth(py: Python<'_>, item: strida_dtype::Item<'_>) -> Result<bool> {
    if item.dtype().kind() == Kind::Object {
        let value = unpack(py, item)?;
        return nested(|| Ok(value.is_truthy()?));
    }
    if item.dtype().has_parts() {
        let mut parts = (0..).map_while(|index| item.part(index));
        return parts.try_fold(false, |any, part| Ok(any || truth(py, part)?));
    }
    Ok(match strida_dtype::text::Decoded::parts(item) {
        Some(parts) => parts.iter().any(|part| part.near() != 0.0),
        None => item.bytes().unwrap_or_default().iter().any(|&byte| byte != 0),
    })
}

/// An iterator along an array's first axis.
#[pyclass(name = "ndarray_iterator", module = "strida", frozen)]
struct Rows {
    array: Py<NdArray>,
    next: AtomicUsize,
}

#[pymethods]
impl Rows {
    fn __traverse__(
        &self,
        visit: pyo3::PyVisit<'_>,
    ) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.array)
    }

    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__<'py>(&self, py: Python<'py>) -> Result<Option<Any<'py>>> {
        let (array, index) = (self.array.bind(py), self.next.load(Relaxed));
        if self.__length_hint__() == 0 {
            return Ok(None);
        }
        self.next.store(index + 1, Relaxed);
        if !array.is_exact_instance_of::<NdArray>() {
            return Ok(Some(array.get_item(index)?));
        }
        NdArray::row(array, index as isize).map(Some)
    }

    fn __length_hint__(&self) -> usize {
        let len = self.array.get().array().shape().first().copied().unwrap_or(0);
        len.saturating_sub(self.next.load(Relaxed))
    }
}
