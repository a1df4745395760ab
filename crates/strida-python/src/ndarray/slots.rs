//! The commonest slots of a plain array of numbers, in front of PyO3's.

use std::ffi::c_int;

use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::types::PySlice;
use strida_dtype::{Item, ItemMut};

use super::index::element;
use super::{NdArray, allocate};
use crate::error::Result;
use crate::interpose::Behind;
use crate::scalar::{self, native, object_slot};

static GET: Behind<ffi::binaryfunc> = Behind::new();
static SET: Behind<ffi::objobjargproc> = Behind::new();
static LEN: Behind<ffi::lenfunc> = Behind::new();

unsafe extern "C" fn get(array: *mut PyObject, index: *mut PyObject) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes an `ndarray` and a live object. `element`
    // checks the bounds.
    unsafe {
        let py = Python::assume_attached();
        let (own, key) = (Borrowed::from_ptr(py, array), Borrowed::from_ptr(py, index));
        let own = own.cast_unchecked::<NdArray>();
        let numbers = own.get().array();
        if allocate::is_plain(&own) && numbers.dtype().kind().is_numeric() {
            if key.is_exact_instance_of::<PySlice>() {
                return object_slot([array, index], |[own, key]| {
                    NdArray::rows(own.cast_unchecked(), key)
                });
            }
            if let Some(at) = element(numbers, &key) {
                return object_slot([array], |[own]| {
                    scalar::from_item(own.py(), Item::from_raw(at, numbers.dtype()))
                });
            }
            if let Some(view) = NdArray::window(&own, &key) {
                return scalar::into_raw(view.map(Bound::into_any));
            }
        }
        GET.get()(array, index)
    }
}

unsafe extern "C" fn set(
    array: *mut PyObject,
    index: *mut PyObject,
    value: *mut PyObject,
) -> c_int {
    // SAFETY: as in `get`; the value is live, or null for `del`. The array is writeable.
    unsafe {
        let py = Python::assume_attached();
        let own = Borrowed::from_ptr(py, array).cast_unchecked::<NdArray>();
        let numbers = own.get().array();
        if let Some(value) = Borrowed::from_ptr_or_opt(py, value)
            && own.get().is_writeable()
            && !crate::routines::fuse::is_tracing()
            && let Some(at) = element(numbers, &Borrowed::from_ptr(py, index))
            && native::store(&value, &mut ItemMut::from_raw(at.cast_mut(), numbers.dtype()))
        {
            return 0;
        }
        SET.get()(array, index, value)
    }
}

unsafe extern "C" fn len(array: *mut PyObject) -> ffi::Py_ssize_t {
    // SAFETY: the interpreter holds the GIL, and passes an `ndarray`.
    unsafe {
        let own = Borrowed::from_ptr(Python::assume_attached(), array).cast_unchecked::<NdArray>();
        own.get().array().shape().first().map_or_else(|| LEN.get()(array), |&len| len as _)
    }
}

pub fn install(py: Python<'_>) -> Result<()> {
    let class = py.get_type::<NdArray>();
    // SAFETY: each function has the type of its slot, and the class was only just made.
    unsafe {
        GET.interpose(&class, ffi::Py_mp_subscript, get)?;
        SET.interpose(&class, ffi::Py_mp_ass_subscript, set)?;
        LEN.interpose(&class, ffi::Py_sq_length, len)?;
    }
    Ok(())
}
