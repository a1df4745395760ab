//! An array as one Python value: `bool`, `int`, `float`, `complex` and an index.

use std::ffi::c_int;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyInt};
use strida_dtype::Kind;

use super::NdArray;
use crate::capi::{Get, Member, members, slot};
use crate::element::unpack;
use crate::error::{Result, raise};
use crate::gil::nested;

type Any<'py> = Bound<'py, PyAny>;
type Nd<'py> = Bound<'py, NdArray>;

pub const MEMBERS: &[Member] = members! {
    def "__complex__($self)" => convert::<PyComplex>,
};

pub fn slots() -> Vec<ffi::PyType_Slot> {
    vec![
        slot!(Py_nb_bool -> c_int, |array: NdArray| to_bool(array)),
        slot!(Py_nb_int, |array: NdArray| convert::<PyInt>(array)),
        slot!(Py_nb_float, |array: NdArray| convert::<PyFloat>(array)),
        slot!(Py_nb_index, |array: NdArray| to_index(array)),
    ]
}

fn convert<'py, T: pyo3::PyTypeInfo>(array: &Nd<'py>) -> Result<Any<'py>> {
    let (py, array) = (array.py(), array.get().array());
    if array.ndim() > 0 {
        raise!(PyTypeError, "only 0-dimensional arrays can be converted to Python scalars");
    }
    let value = unpack(py, array.item_at(())?)?;
    if value.is_exact_instance_of::<T>() {
        return Ok(value);
    }
    nested(|| Ok(py.get_type::<T>().call1((value,))?))
}

fn to_index<'py>(array: &Nd<'py>) -> Result<Any<'py>> {
    let (py, array) = (array.py(), array.get().array());
    if array.ndim() > 0 || !array.dtype().kind().is_integer() {
        raise!(PyTypeError, "only integer scalar arrays can be converted to a scalar index");
    }
    unpack(py, array.item_at(())?)
}

fn to_bool(array: &Nd<'_>) -> Result<bool> {
    let (py, array) = (array.py(), array.get().array());
    match array.size() {
        0 => raise!(
            PyValueError,
            "The truth value of an empty array is ambiguous. Use `array.size > 0` to check that \
             an array is not empty."
        ),
        1 => truth(py, super::flat::item_at(array, 0)?),
        _ => raise!(
            PyValueError,
            "The truth value of an array with more than one element is ambiguous. Use a.any() or \
             a.all()"
        ),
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
    if !item.dtype().is_plain() {
        return Ok(strida::asarray(&item.to_scalar()?)?.astype("bool")?.item()?);
    }
    Ok(match strida_dtype::text::Decoded::parts(item) {
        Some(parts) => parts.iter().any(|part| part.near() != 0.0),
        None => item.bytes().unwrap_or_default().iter().any(|&byte| byte != 0),
    })
}
