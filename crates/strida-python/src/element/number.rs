//! Python's own numbers, which are weak in promotion.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt};
use pyo3::{IntoPyObjectExt, ffi};
use strida::{DType, Number, c128};

use crate::capi::{Exact, fields};
use crate::error::{Result, raise};
use crate::object;

/// The value of exactly a `bool`, an `int`, a `float` or a `complex`. Subclasses are not weak.
#[inline(always)]
pub fn number_of(object: &Bound<'_, PyAny>) -> Option<Number> {
    if let Some(float) = object.exact::<PyFloat>() {
        Some(Number::Float(fields::float_value(float)))
    } else if let Some(int) = object.exact::<PyInt>() {
        Some(integer(int))
    } else if let Some(truth) = object.exact::<PyBool>() {
        Some(Number::Bool(truth.is_true()))
    } else {
        let z = object.exact::<PyComplex>()?;
        Some(Number::Complex(c128::new(z.real(), z.imag())))
    }
}

#[inline]
pub(super) fn integer(int: &Bound<'_, PyInt>) -> Number {
    #[cold]
    fn large(int: &Bound<'_, PyInt>) -> Number {
        int.extract().map(Number::Int).unwrap_or_else(|_: PyErr| {
            let infinite =
                if int.lt(0).unwrap_or(false) { f64::NEG_INFINITY } else { f64::INFINITY };
            Number::BigInt(int.extract().unwrap_or(infinite))
        })
    }
    fields::int_value(int).map_or_else(|| large(int), |small| Number::Int(small.into()))
}

/// The dtype of an array of just this number: object, if no integer dtype holds it.
pub fn own_dtype(number: Number) -> DType {
    match number {
        Number::Int(n) if n < i64::MIN.into() || n > u64::MAX.into() => object::dtype(),
        Number::BigInt(_) => object::dtype(),
        _ => number.default_dtype(),
    }
}

#[inline]
pub fn number_to_python(py: Python<'_>, number: Number) -> Result<Bound<'_, PyAny>> {
    // PyO3's own conversions panic if memory runs out.
    // SAFETY: each of these calls gives a new reference, or null with an exception set.
    unsafe {
        let made = match number {
            Number::Bool(truth) => ffi::PyBool_FromLong(truth.into()),
            Number::Int(n) => match (i64::try_from(n), u64::try_from(n)) {
                (Ok(signed), _) => ffi::PyLong_FromLongLong(signed),
                (_, Ok(unsigned)) => ffi::PyLong_FromUnsignedLongLong(unsigned),
                _ => return Ok(n.into_bound_py_any(py)?),
            },
            Number::BigInt(x) => ffi::PyLong_FromDouble(x),
            Number::Float(x) => ffi::PyFloat_FromDouble(x),
            Number::Complex(z) => ffi::PyComplex_FromDoubles(z.re, z.im),
            _ => raise!(PyTypeError, "Python has no type for the number {number}"),
        };
        Ok(Bound::from_owned_ptr_or_err(py, made)?)
    }
}
