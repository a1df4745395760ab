//! The results of Rust functions as Python objects.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use strida::{Array, DType};

use crate::dtype::PyDType;
use crate::error::{Result, try_collect};
use crate::ndarray::NdArray;

type Any<'py> = Bound<'py, PyAny>;

/// A type that the Rust function in a row can return. A `Vec` becomes a tuple.
pub trait IntoPython {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>>;
}

impl<T> IntoPython for Bound<'_, T> {
    #[inline(always)]
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        Ok(self.into_any().unbind().into_bound(py))
    }
}

impl IntoPython for Array {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        Ok(NdArray::own(py, self)?.into_any())
    }
}

impl IntoPython for DType {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        Ok(PyDType::wrap(py, &self)?.into_any())
    }
}

impl IntoPython for () {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        Ok(py.None().into_bound(py))
    }
}

impl<T: IntoPython> IntoPython for Option<T> {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        self.map_or_else(|| ().into_python(py), |value| value.into_python(py))
    }
}

impl<T: IntoPython> IntoPython for Vec<T> {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        let items = try_collect(self.into_iter().map(|item| item.into_python(py)))?;
        Ok(PyTuple::new(py, items)?.into_any())
    }
}

impl<A: IntoPython, B: IntoPython> IntoPython for (A, B) {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        Ok(PyTuple::new(py, [self.0.into_python(py)?, self.1.into_python(py)?])?.into_any())
    }
}

macro_rules! through_pyo3 {
    ($($ty:ty),+) => {$(
        impl IntoPython for $ty {
            #[inline]
            fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
                Ok(self.into_bound_py_any(py)?)
            }
        }
    )+};
}

through_pyo3!(bool, usize, f64, char, String);
