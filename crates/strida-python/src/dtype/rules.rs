//! The functions that answer questions about dtypes.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple, PyType};
use strida::{Casting, DType};

use super::{PyDType, dtype_of};
use crate::capi::Get;
use crate::error::{Result, raise};
use crate::glue::glue;
use crate::ndarray::NdArray;
use crate::{args, element, scalar};

/// The dtype of an array or a scalar, or the one that `object` spells.
fn dtype_or_its(object: &Bound<'_, PyAny>) -> Result<DType> {
    if let Ok(array) = object.cast::<NdArray>() {
        return Ok(array.get().array().dtype().clone());
    }
    let spelling = object.is_exact_instance_of::<PyString>()
        || object.is_exact_instance_of::<PyBytes>()
        || object.is_instance_of::<PyType>()
        || object.is_instance_of::<PyDType>();
    match scalar::item_of(object) {
        Some(item) => Ok(item.dtype().clone()),
        None if spelling => dtype_of(object),
        None => dtype_of(&glue!(object.py(), _dtype.own_dtype)?.call1((object,))?),
    }
}

/// Whether the rule `casting` allows a cast between two dtypes.
///
/// The rules, from the strictest, are 'no', 'equiv', 'safe', 'same_kind' and 'unsafe'.
#[pyfunction]
#[pyo3(signature = (from_, to, casting = None), text_signature = "(from_, to, casting='safe')")]
pub fn can_cast(
    from_: &Bound<'_, PyAny>,
    to: &Bound<'_, PyAny>,
    casting: Option<&Bound<'_, PyAny>>,
) -> Result<bool> {
    if element::number_of(from_).is_some() {
        raise!(
            PyTypeError,
            "can_cast() does not support Python ints, floats, and complex, since no value decides \
             a cast; give a dtype"
        );
    }
    if from_.is_none() || to.is_none() {
        raise!(PyTypeError, "did not understand one of the types; 'None' not accepted");
    }
    let casting = args::casting(casting, Casting::Safe)?;
    Ok(strida::can_cast(&dtype_or_its(from_)?, &dtype_of(to)?, casting))
}

/// The smallest dtype that holds values of both.
#[pyfunction]
#[pyo3(signature = (type1, type2, /))]
pub fn promote_types<'py>(
    type1: &Bound<'py, PyAny>,
    type2: &Bound<'py, PyAny>,
) -> Result<Bound<'py, PyDType>> {
    let common = strida::promote_types(&dtype_of(type1)?, &dtype_of(type2)?)?;
    match type1.cast::<PyDType>() {
        Ok(same) if type1.is(type2) && same.get().dtype() == common => Ok(same.clone()),
        _ => PyDType::wrap(type1.py(), &common),
    }
}

/// The common dtype of arrays, dtypes and Python numbers. The numbers are weak.
#[pyfunction]
#[pyo3(signature = (*arrays_and_dtypes))]
pub fn result_type<'py>(arrays_and_dtypes: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyDType>> {
    let (mut dtypes, mut numbers) = (Vec::new(), Vec::new());
    for object in arrays_and_dtypes {
        match element::number_of(&object) {
            Some(number) if arrays_and_dtypes.len() == 1 => dtypes.push(element::own_dtype(number)),
            Some(number) => numbers.push(number),
            None => {
                // A long list of arrays has few dtypes.
                let dtype = dtype_or_its(&object)?;
                if !dtypes.contains(&dtype) {
                    dtypes.push(dtype);
                }
            }
        }
    }
    PyDType::wrap(arrays_and_dtypes.py(), &strida::result_type(&dtypes, numbers)?)
}

/// The unit of a `datetime64` or `timedelta64` dtype, and its multiple.
#[pyfunction]
#[pyo3(signature = (dtype, /))]
pub fn datetime_data(dtype: &Bound<'_, PyAny>) -> Result<(&'static str, u32)> {
    match dtype_of(dtype)?.time_unit() {
        Some(unit) => Ok((unit.base().code(), unit.count())),
        None => raise!(PyTypeError, "cannot get datetime metadata from non-datetime type"),
    }
}
