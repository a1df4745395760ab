//! Dtypes from Python objects.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyComplex, PyFloat, PyInt, PyString, PyType};
use strida::{DType, Integers, c128};
use strida_dtype::{Kind, RecordBuilder};

use super::PyDType;
use super::notes::annotate;
use crate::capi::Get;
use crate::error::Result;
use crate::glue::glue;
use crate::{args, scalar};

/// The dtype that `numpy.dtype(object)` would give.
pub fn dtype_of(object: &Bound<'_, PyAny>) -> Result<DType> {
    parse(object, false)
}

/// A `dtype` argument for which `None` means that none was given.
pub fn optional_dtype(object: Option<&Bound<'_, PyAny>>) -> Result<Option<DType>> {
    object.filter(|object| !object.is_none()).map(dtype_of).transpose()
}

pub(super) fn parse(object: &Bound<'_, PyAny>, align: bool) -> Result<DType> {
    if let Ok(dtype) = object.cast::<PyDType>() {
        return Ok(dtype.get().dtype());
    }
    if object.is_none() {
        return Ok(DType::of::<f64>());
    }
    if object.is_instance_of::<PyString>() || object.is_instance_of::<PyBytes>() {
        let text = args::word(object, "a dtype")?;
        if text == "c" {
            return Ok(annotate(object.py(), DType::bytes(1)?, |notes| notes.is_char = true));
        }
        return Ok(if align {
            DType::parse_numpy_aligned(&text)
        } else {
            DType::parse_numpy(&text)
        }?);
    }
    if let Some(dtype) = object.cast::<PyType>().ok().and_then(of_type) {
        return Ok(dtype);
    }
    let dtype =
        crate::gil::nested(|| Ok(glue!(object.py(), _dtype.parse)?.call1((object, align))?))?;
    Ok(dtype.cast::<PyDType>()?.get().dtype())
}

fn of_type(class: &Bound<'_, PyType>) -> Option<DType> {
    let py = class.py();
    match class {
        _ if class.is(py.get_type::<PyFloat>()) => Some(DType::of::<f64>()),
        _ if class.is(py.get_type::<PyInt>()) => Some(DType::of::<i64>()),
        _ if class.is(py.get_type::<PyBool>()) => Some(DType::of::<bool>()),
        _ if class.is(py.get_type::<PyComplex>()) => Some(DType::of::<c128>()),
        _ => scalar::dtype_of_type(class).cloned(),
    }
}

/// How a list of fields names one.
#[derive(FromPyObject)]
pub enum Label {
    Name(String),
    Titled(Option<String>, String),
}

/// A record. Each field is a label, a dtype, and an offset or `None`. It is `sealed` if objects
/// may lie between its fields.
#[pyfunction]
#[pyo3(signature = (fields, itemsize, aligned, sealed = false))]
pub fn _record<'py>(
    py: Python<'py>,
    fields: Vec<(Label, Bound<'py, PyDType>, Option<usize>)>,
    itemsize: Option<usize>,
    aligned: bool,
    sealed: bool,
) -> Result<Bound<'py, PyDType>> {
    let mut record = RecordBuilder::new().aligned(aligned).sealed(sealed);
    for (label, dtype, offset) in fields {
        let (title, name) = match label {
            Label::Name(name) => (None, name),
            Label::Titled(title, name) => (title, name),
        };
        let dtype = dtype.get().dtype();
        record = match offset {
            Some(offset) => record.field_at(name, dtype, offset),
            None => record.field(name, dtype),
        };
        record = title.into_iter().fold(record, RecordBuilder::title);
    }
    PyDType::wrap(py, &itemsize.into_iter().fold(record, RecordBuilder::itemsize).build()?)
}

/// `dtype`, with elements of `class`, which is `void` or a subclass of it.
#[pyfunction]
pub fn _with_scalar_class<'py>(
    dtype: &Bound<'py, PyDType>,
    class: Bound<'py, PyType>,
) -> Result<Bound<'py, PyDType>> {
    let (py, own) = (dtype.py(), dtype.get().dtype());
    if scalar::type_for(py, &own)?.is(&class)
        || own.kind() != Kind::Void
        || own.sub_array().is_some()
    {
        return Ok(dtype.clone());
    }
    let class = (!class.is(glue!(py, _scalars.void)?)).then(|| class.unbind());
    PyDType::wrap(py, &annotate(py, own, |notes| notes.scalar = class))
}

#[pyfunction]
pub fn _sub_array<'py>(
    base: &Bound<'py, PyDType>,
    shape: &Bound<'py, PyAny>,
) -> Result<Bound<'py, PyDType>> {
    PyDType::wrap(base.py(), &base.get().dtype().with_shape(&args::integers(shape)?.to_shape()?)?)
}

#[pyfunction]
pub fn _select_fields<'py>(
    record: &Bound<'py, PyDType>,
    names: Vec<String>,
) -> Result<Bound<'py, PyDType>> {
    PyDType::wrap(record.py(), &record.get().dtype().select_fields(names)?)
}
