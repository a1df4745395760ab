//! Array scalars.
//!
//! `float64` is a `float` and `complex128` a `complex`, so in every class the value lies right after
//! the object's header, as it does in those. `str_`, `bytes_` and `void`, and the attributes of all,
//! are in `_scalars.py`.

mod classes;
pub mod native;
pub mod remembered;
mod slots;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyType};
use pyo3::{ffi, intern};
use strida::raw::OperandView;
use strida::{ArrayRef, DType};
use strida_dtype::{Item, ItemMut, Kind};

use classes::{Concrete, Form, classes};
pub use classes::{add_twin, register};

use crate::capi::Get;
use crate::capi::fields::{self, value_of};
use crate::element::unpack;
use crate::error::{Result, raise};
use crate::glue::glue;
use crate::ndarray::NdArray;

/// A scalar's memory. Only a time has `unit`, and a number may be longer than `value`.
#[repr(C)]
struct ScalarObject {
    header: ffi::PyObject,
    value: u64,
    /// The dtype of a time, which has its unit.
    unit: Option<Box<DType>>,
}

/// Whether `object` is an instance of `generic`.
#[inline]
pub fn is_scalar(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: both types are alive.
    unsafe { ffi::PyType_IsSubtype(object.get_type_ptr(), classes().generic.as_ptr().cast()) != 0 }
}

/// Whether `object` is a number or a time of exactly one of our classes, or a number of NumPy's.
#[inline(always)]
pub fn is_exact(object: &Bound<'_, PyAny>) -> bool {
    classes::of_class(object.get_type_ptr()).is_some()
}

/// The dtype of a class whose instances are [exact](is_exact).
#[inline]
pub fn dtype_of_exact(class: *mut ffi::PyTypeObject) -> Option<&'static DType> {
    classes::of_class(class).map(|concrete| &concrete.dtype)
}

/// The value of an [exact](is_exact) integer, if it fits.
#[inline(always)]
pub fn exact_index(object: &Bound<'_, PyAny>) -> Option<isize> {
    // SAFETY: an instance of this class has its value there.
    unsafe { classes::of_class(object.get_type_ptr())?.index?(value_of(object)) }
}

/// The dtype of the numbers that have this letter for their kind, and this size.
pub fn number_dtype(kind: char, itemsize: usize) -> Option<&'static DType> {
    let mut all = classes().concrete.iter().map(|concrete| &concrete.dtype);
    all.find(|own| {
        own.itemsize() == itemsize && own.kind().code() == kind && own.kind().is_numeric()
    })
}

/// NumPy's scalar for an [exact](is_exact) number other than a bool, if its classes are known.
pub fn to_twin<'py>(object: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, PyAny>>> {
    let found = classes::of_class(object.get_type_ptr()).filter(|own| own.form != Form::Truth);
    let Some((concrete, twin)) = found.and_then(|own| Some((own, own.twin.get()?))) else {
        return Ok(None);
    };
    // SAFETY: both classes have such an element right after the header, and nothing else.
    unsafe {
        let made = ffi::PyType_GenericAlloc(twin.as_ptr().cast(), 0);
        let made = Bound::from_owned_ptr_or_err(object.py(), made)?;
        value_of(&made).cast_mut().copy_from(value_of(object), concrete.dtype.itemsize());
        Ok(Some(made))
    }
}

/// The dtype that a class of numbers or times stands for.
pub fn dtype_of_type(class: &Bound<'_, PyType>) -> Option<&'static DType> {
    classes::above(class.as_type_ptr()).map(|concrete| &concrete.dtype)
}

/// The value of a scalar that is a number or a time.
#[inline]
pub fn item_of<'a>(object: &'a Bound<'_, PyAny>) -> Option<Item<'a>> {
    let concrete = classes::above(object.get_type_ptr())?;
    // SAFETY: the object has the layout of that class.
    Some(unsafe { item_in(object, concrete) })
}

/// The value of an [exact](is_exact) scalar.
#[inline(always)]
pub fn exact_item<'a>(object: &'a Bound<'_, PyAny>) -> Option<Item<'a>> {
    // SAFETY: the object has the layout of that class.
    Some(unsafe { item_in(object, classes::of_class(object.get_type_ptr())?) })
}

/// The value of a `float`, as an element of float64.
#[inline]
pub fn float_item<'a>(float: &'a Bound<'_, pyo3::types::PyFloat>) -> Item<'a> {
    // SAFETY: importing the module checked that a `float` has the layout of a `float64`.
    unsafe { item_in(float, <f64 as native::Native>::concrete()) }
}

/// # Safety
/// `object` has the layout of the class of `concrete`.
#[inline(always)]
unsafe fn item_in<'a>(object: &'a Bound<'_, PyAny>, concrete: &'static Concrete) -> Item<'a> {
    let scalar = object.as_ptr().cast::<ScalarObject>();
    // SAFETY: the caller's promise, and a scalar never changes.
    unsafe {
        let unit = if concrete.is_time { (*scalar).unit.as_deref() } else { None };
        Item::from_raw(value_of(object), unit.unwrap_or(&concrete.dtype))
    }
}

/// The 0-d array behind a `void`.
pub fn void_array<'py>(object: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, NdArray>>> {
    let py = object.py();
    if !is_scalar(object) || !object.is_instance(glue!(py, _scalars.void)?)? {
        return Ok(None);
    }
    Ok(Some(object.getattr(intern!(py, "_array"))?.cast_into()?))
}

/// Our scalar for one of NumPy's.
pub fn from_foreign<'py>(object: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, PyAny>>> {
    let known = object.is_none()
        || object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyBytes>()
        || crate::element::number_of(object).is_some()
        || is_scalar(object);
    if known {
        return Ok(None);
    }
    if let Some(own) = crate::coerce::foreign::own_scalar(object)? {
        return Ok(Some(own));
    }
    let own = glue!(object.py(), _exchange.own_scalar)?.call1((object,))?;
    Ok(Some(own).filter(|own| !own.is_none()))
}

/// The scalar class of a dtype.
pub fn type_for<'py>(py: Python<'py>, dtype: &DType) -> Result<Bound<'py, PyAny>> {
    Ok(match (classes::of_dtype(dtype), dtype.kind()) {
        (Some(concrete), _) => concrete.class.bind(py).as_any(),
        (None, Kind::Unicode) => glue!(py, _scalars.str_)?,
        (None, Kind::Bytes) => glue!(py, _scalars.bytes_)?,
        (None, Kind::String) => return Ok(py.get_type::<PyString>().into_any()),
        (None, Kind::Object) => glue!(py, _scalars.object_)?,
        (None, _) => match crate::dtype::void_subclass(dtype) {
            Some(class) => class.bind(py).as_any(),
            None => glue!(py, _scalars.void)?,
        },
    }
    .clone())
}

/// A scalar with a copy of `item`. An element of an object array is the object itself.
#[inline(always)]
pub fn from_item<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    let dtype = item.dtype();
    match classes::of_dtype(dtype) {
        // SAFETY: the element is of the dtype of this class.
        Some(concrete) if dtype.is(&concrete.dtype) || concrete.form == Form::Truth => unsafe {
            from_value(py, concrete, item.as_ptr())
        },
        // SAFETY: this is the dtype's own class.
        Some(concrete) => unsafe { allocate(concrete.class.bind(py), concrete, item) },
        None => from_flexible(py, item),
    }
}

/// A scalar with the element of an array that has no axes.
#[inline(never)]
pub fn from_only_item<'py>(py: Python<'py>, array: &ArrayRef) -> Result<Bound<'py, PyAny>> {
    from_item(py, array.operand().item(&[])?)
}

/// # Safety
/// `at` is the address of an element of the dtype of `concrete`.
#[inline(always)]
unsafe fn from_value<'py>(
    py: Python<'py>,
    concrete: &Concrete,
    at: *const u8,
) -> Result<Bound<'py, PyAny>> {
    // SAFETY: the caller's promise. An instance of a small class is a header and eight bytes.
    unsafe {
        match concrete.form {
            Form::Truth => return Ok(classes::truth(py, *at != 0)),
            Form::Other => {
                let item = Item::from_raw(at, &concrete.dtype);
                return allocate(concrete.class.bind(py), concrete, item);
            }
            _ => {}
        }
        let class = concrete.class.as_ptr().cast();
        let made = match concrete.dead.pop(py) {
            Some(block) => fields::revive(block.as_ptr()),
            None => new_small(py, class)?,
        };
        copy_small(concrete.form, at, made.add(1).cast());
        Ok(Bound::from_owned_ptr(py, made))
    }
}

/// # Safety
/// An instance of `class` is a header and eight bytes.
#[cold]
unsafe fn new_small(py: Python<'_>, class: *mut ffi::PyTypeObject) -> Result<*mut ffi::PyObject> {
    // SAFETY: the caller's promise. Given null, `PyObject_Init` raises `MemoryError`.
    let made = unsafe {
        ffi::PyObject_Init(
            ffi::PyObject_Malloc(std::mem::offset_of!(ScalarObject, unit)).cast(),
            class,
        )
    };
    if made.is_null() { Err(crate::error::fetch(py)) } else { Ok(made) }
}

/// Copies a number of at most eight bytes.
///
/// # Safety
/// Both addresses have room for a value of this form, which is not [`Form::Other`].
#[inline(always)]
unsafe fn copy_small(form: Form, from: *const u8, to: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        match form {
            Form::Bytes8 => to.cast::<u64>().write_unaligned(from.cast::<u64>().read_unaligned()),
            Form::Bytes4 => to.cast::<u32>().write_unaligned(from.cast::<u32>().read_unaligned()),
            Form::Bytes2 => to.cast::<u16>().write_unaligned(from.cast::<u16>().read_unaligned()),
            _ => *to = *from,
        }
    }
}

/// Stores `object` in `out` if it is a number that needs no check or warning, and says whether it did.
#[inline(always)]
pub fn store(object: &Bound<'_, PyAny>, out: &mut ItemMut<'_>) -> bool {
    match classes::of_class(object.get_type_ptr()) {
        Some(own) if own.dtype.is(out.dtype()) && own.form != Form::Other => {
            // SAFETY: both are elements of that dtype, and `out` borrows its own for writing.
            unsafe { copy_small(own.form, value_of(object), out.as_mut_ptr()) };
            true
        }
        _ => native::store(object, out),
    }
}

fn from_flexible<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    match item.dtype().kind() {
        Kind::Object | Kind::String => unpack(py, item),
        Kind::Unicode | Kind::Bytes => Ok(type_for(py, item.dtype())?.call1((unpack(py, item)?,))?),
        _ => void_over(&NdArray::own(
            py,
            ArrayRef::from_operand(&OperandView::from_item(item)).copy()?,
        )?),
    }
}

/// A `void` that shares the memory of a 0-d array.
pub fn void_over<'py>(array: &Bound<'py, NdArray>) -> Result<Bound<'py, PyAny>> {
    let class = type_for(array.py(), array.get().array().dtype())?;
    Ok(glue!(array.py(), _scalars.void_over)?.call1((array, class))?)
}

/// # Safety
/// `class` is the class of `concrete`, or a subclass of it.
unsafe fn allocate<'py>(
    class: &Bound<'py, PyType>,
    concrete: &Concrete,
    item: Item<'_>,
) -> Result<Bound<'py, PyAny>> {
    let dtype = item.dtype();
    let Some(bytes) = item.bytes().filter(|_| dtype.class() == concrete.dtype.class()) else {
        raise!(PyTypeError, "{dtype} is not the dtype of {class}");
    };
    // SAFETY: the caller's promise. The class has room for an element of its dtype, and its
    // instances start as zeros, which is `None` in `unit`.
    unsafe {
        let made = ffi::PyType_GenericAlloc(class.as_type_ptr(), 0);
        let made = Bound::from_owned_ptr_or_err(class.py(), made)?;
        let scalar = made.as_ptr().cast::<ScalarObject>();
        let value = (&raw mut (*scalar).value).cast::<u8>();
        value.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        if dtype.is_swapped() {
            let value = std::slice::from_raw_parts_mut(value, bytes.len());
            value.chunks_exact_mut(dtype.storage().swap_unit()).for_each(<[u8]>::reverse);
        }
        if concrete.is_time {
            (*scalar).unit = Some(Box::new(dtype.native()));
        }
        Ok(made)
    }
}
