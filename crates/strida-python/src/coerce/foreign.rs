//! NumPy's scalars and arrays, recognised and read without running Python code.
//!
//! A list can hold millions of them. Whatever this declines goes through `_exchange.py`.

use std::ffi::c_int;
use std::slice::from_raw_parts;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyType};
use pyo3::{ffi, intern};
use strida::DType;
use strida::raw::{Layout, OperandView};
use strida_dtype::Item;

use crate::capi::fields::value_of;
use crate::dtype::dtype_of;
use crate::error::Result;
use crate::glue::glue;
use crate::ndarray::{NdArray, array_struct};
use crate::scalar;

type Any<'py> = Bound<'py, PyAny>;

struct Classes {
    ndarray: Py<PyType>,
    generic: Py<PyType>,
    /// Whether arrays and dtypes start as [`ArrayFields`] and [`DTypeFields`] do.
    has_known_fields: bool,
}

/// The start of a NumPy array after the header, which is part of NumPy's stable ABI.
#[repr(C)]
struct ArrayFields {
    data: *const u8,
    ndim: c_int,
    shape: *const usize,
    strides: *const isize,
    _base: *mut ffi::PyObject,
    dtype: *mut ffi::PyObject,
}

/// The same of a dtype.
#[repr(C)]
struct DTypeFields {
    scalar_class: *mut ffi::PyTypeObject,
    _letters: [u8; 2],
    byte_order: u8,
}

/// NumPy's classes, once the program has imported it.
fn classes(py: Python<'_>) -> Option<&'static Classes> {
    static FOUND: PyOnceLock<Classes> = PyOnceLock::new();
    static MODULES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    FOUND.get(py).or_else(|| {
        let modules = MODULES.import(py, "sys", "modules").ok()?;
        let numpy = modules.get_item(intern!(py, "numpy")).ok()??;
        let class = |name| Some(numpy.getattr(name).ok()?.cast_into::<PyType>().ok()?.unbind());
        let (ndarray, generic) = (class("ndarray")?, class("generic")?);
        // A program may have put this package in NumPy's place.
        (!ndarray.is(py.get_type::<NdArray>())).then_some(())?;
        add_number_classes(&numpy).ok()?;
        let version: String = numpy.getattr("__version__").ok()?.extract().ok()?;
        let has_known_fields = version.starts_with("1.") || version.starts_with("2.");
        Some(FOUND.get_or_init(py, || Classes { ndarray, generic, has_known_fields }))
    })
}

/// Has NumPy's numbers read in place, where they keep their value as ours do.
#[cold]
fn add_number_classes(numpy: &Any<'_>) -> Result<()> {
    for code in "?bBhHiIlLqQefdFD".chars() {
        let theirs = numpy.call_method1("dtype", (code,))?;
        let sample = theirs.getattr("type")?.call1((1,))?;
        let (kind, size) =
            (theirs.getattr("kind")?.extract()?, theirs.getattr("itemsize")?.extract()?);
        if let Some(dtype) = scalar::number_dtype(kind, size)
            && with_value(&sample, size, |at| at == value_of(&sample)) == Some(true)
        {
            // SAFETY: the sample's own buffer says where the value is.
            unsafe { scalar::add_twin(sample.get_type(), dtype) };
        }
    }
    Ok(())
}

/// Whether `object` is exactly an array or a number of NumPy's, which override nothing.
#[inline(never)]
pub fn is_plain(object: &Any<'_>) -> bool {
    is_array(object) || scalar::is_exact(object)
}

/// Whether `object` is exactly an array of NumPy's.
pub fn is_array(object: &Any<'_>) -> bool {
    classes(object.py()).is_some_and(|all| object.get_type_ptr() == all.ndarray.as_ptr().cast())
}

fn derives(object: &Any<'_>, class: &Py<PyType>) -> bool {
    // SAFETY: both types are alive.
    unsafe { ffi::PyType_IsSubtype(object.get_type_ptr(), class.as_ptr().cast()) != 0 }
}

/// Whether `object` is of a subclass of NumPy's array, such as a masked array.
pub fn is_subclass(object: &Any<'_>) -> bool {
    classes(object.py())
        .is_some_and(|all| derives(object, &all.ndarray) && !object.get_type().is(&all.ndarray))
}

/// The dtype of a scalar or an array of NumPy's, if it is one of numbers or times.
fn simple_dtype(object: &Any<'_>) -> Result<Option<DType>> {
    let theirs = object.getattr(intern!(object.py(), "dtype"))?;
    let ours = glue!(object.py(), _exchange.simple_dtype)?.call1((theirs,))?;
    (!ours.is_none()).then(|| dtype_of(&ours)).transpose()
}

/// The dtype of `object`, if that is a number or a time of NumPy's.
pub fn scalar_dtype(object: &Any<'_>) -> Result<Option<DType>> {
    match classes(object.py()) {
        Some(all) if derives(object, &all.generic) => simple_dtype(object),
        _ => Ok(None),
    }
}

/// What `read` gives for the address of the value of a scalar, if that has `size` bytes.
#[inline]
pub fn with_value<T>(
    scalar: &Any<'_>,
    size: usize,
    read: impl FnOnce(*const u8) -> T,
) -> Option<T> {
    let mut view = ffi::Py_buffer::new();
    // SAFETY: the object is alive, and the view is released once.
    unsafe {
        if ffi::PyObject_GetBuffer(scalar.as_ptr(), &mut view, ffi::PyBUF_SIMPLE) != 0 {
            ffi::PyErr_Clear();
            return None;
        }
        let value = (view.len == size as isize).then(|| read(view.buf.cast()));
        ffi::PyBuffer_Release(&mut view);
        value
    }
}

/// Our scalar for a number or a time of NumPy's.
pub fn own_scalar<'py>(object: &Any<'py>) -> Result<Option<Any<'py>>> {
    if let Some(item) = scalar::exact_item(object).filter(|_| !scalar::is_scalar(object)) {
        return scalar::from_item(object.py(), item).map(Some);
    }
    let Some(dtype) = scalar_dtype(object)? else { return Ok(None) };
    // SAFETY: these are the bytes of one plain element.
    let convert = |value| scalar::from_item(object.py(), unsafe { Item::from_raw(value, &dtype) });
    with_value(object, dtype.itemsize(), convert).transpose()
}

/// The elements of exactly a NumPy array of native numbers, for the length of a call.
#[inline(never)]
pub fn borrow_array<'a>(object: &'a Any<'_>) -> Option<OperandView<'a>> {
    classes(object.py()).filter(|all| all.has_known_fields && is_array(object))?;
    // SAFETY: these are the fields of such objects. NumPy gives a length and a stride for each axis,
    // of memory that the array keeps alive.
    unsafe {
        let array = &*value_of(object).cast::<ArrayFields>();
        let theirs = &*array.dtype.add(1).cast::<DTypeFields>();
        let dtype = scalar::dtype_of_exact(theirs.scalar_class)
            .filter(|_| matches!(theirs.byte_order, b'=' | b'|'))?;
        let layout = match array.ndim as usize {
            0 => Layout::scalar(),
            ndim => {
                Layout::new(from_raw_parts(array.shape, ndim), from_raw_parts(array.strides, ndim))
                    .ok()?
            }
        };
        Some(OperandView::from_raw_parts(array.data, layout, dtype.clone()))
    }
}

/// A view of a plain NumPy array of numbers or times.
pub fn own_array<'py>(object: &Any<'py>) -> Result<Option<Bound<'py, NdArray>>> {
    match is_array(object) {
        true => array_struct::view(object, || simple_dtype(object)),
        false => Ok(None),
    }
}
