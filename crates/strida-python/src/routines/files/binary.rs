//! `.npy` files and raw bytes.

use std::path::PathBuf;

use pyo3::prelude::*;
use strida::Order;
use strida::io::NpyHeader;

use super::Nd;
use super::stream::{PyFile, write_to};
use crate::capi::Get;
use crate::dtype::{PyDType, dtype_of};
use crate::error::Result;
use crate::gil::compute_sized;
use crate::ndarray::NdArray;
use crate::routines::{Any, with};

/// The shape, order and dtype of the data in a file.
#[pyclass(frozen, module = "strida")]
pub struct Header(pub NpyHeader);

#[pymethods]
impl Header {
    #[new]
    #[pyo3(signature = (shape, fortran, dtype, version=None))]
    fn new(shape: Vec<usize>, fortran: bool, dtype: &Any<'_>, version: Option<u8>) -> Result<Self> {
        let order = if fortran { Order::F } else { Order::C };
        Ok(Self(with(
            NpyHeader::new(&shape, dtype_of(dtype)?, order)?,
            version,
            NpyHeader::version,
        )))
    }

    #[staticmethod]
    fn read(file: &Any<'_>) -> Result<Self> {
        Ok(Self(NpyHeader::read(PyFile::new(file))?))
    }

    fn write(&self, file: &Any<'_>) -> Result<()> {
        write_to(file, &[], |file| self.0.write(file))
    }

    fn parts<'py>(&self, py: Python<'py>) -> Result<(Vec<usize>, bool, Bound<'py, PyDType>)> {
        Ok((
            self.0.shape().to_vec(),
            self.0.order() == Order::F,
            PyDType::wrap(py, self.0.dtype())?,
        ))
    }
}

#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf) -> Result<Nd<'_>> {
    NdArray::own(py, compute_sized(py, usize::MAX, || strida::load(path))?)
}

#[pyfunction]
pub fn read_npy<'py>(file: &Any<'py>) -> Result<Nd<'py>> {
    NdArray::own(file.py(), strida::io::read_npy(PyFile::new(file))?)
}

#[pyfunction]
pub fn write_npy(file: &Any<'_>, a: &Bound<'_, NdArray>) -> Result<()> {
    let array = a.get().array();
    write_to(file, &[array], |file| strida::io::write_npy(file, array))
}

#[pyfunction]
pub fn read_raw<'py>(file: &Any<'py>, dtype: &Any<'py>, count: Option<usize>) -> Result<Nd<'py>> {
    NdArray::own(file.py(), strida::io::read_raw(PyFile::new(file), dtype_of(dtype)?, count)?)
}

#[pyfunction]
pub fn write_raw(file: &Any<'_>, a: &Bound<'_, NdArray>) -> Result<()> {
    let array = a.get().array();
    write_to(file, &[array], |file| strida::io::write_raw(file, array))
}
