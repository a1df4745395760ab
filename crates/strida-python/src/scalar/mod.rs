//! Array scalars.
//!
//! `float64` is a `float` and `complex128` a `complex`, so in every class the value lies right after
//! the object's header, as it does in those. `str_`, `bytes_` and `void`, and the attributes of all,
//! are in `_scalars.py`.

mod classes;
pub mod native;
mod slots;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyType};
use pyo3::{ffi, intern};
use strida::raw::OperandView;
use strida::{ArrayRef, DType};
use strida_dtype::{Item, Kind};

pub use classes::register;
use classes::{Concrete, classes};

use crate::element::unpack;
use crate::error::{Result, raise};
use crate::free_list::FreeList;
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

/// Whether `object` is a number or a time of exactly one of our classes.
#[inline]
pub fn is_exact(object: &Bound<'_, PyAny>) -> bool {
    classes().exactly(object.get_type_ptr()).is_some()
}

/// The dtype that a class of numbers or times stands for.
pub fn dtype_of_type(class: &Bound<'_, PyType>) -> Option<&'static DType> {
    classes().above(class.as_type_ptr()).map(|concrete| &concrete.dtype)
}

/// The value of a scalar that is a number or a time.
#[inline]
pub fn item_of<'a>(object: &'a Bound<'_, PyAny>) -> Option<Item<'a>> {
    let concrete = classes().above(object.get_type_ptr())?;
    let scalar = object.as_ptr().cast::<ScalarObject>();
    // SAFETY: an instance of this class has this layout, and never changes.
    unsafe {
        let unit = if concrete.is_time { (*scalar).unit.as_deref() } else { None };
        Some(Item::from_raw((&raw const (*scalar).value).cast(), unit.unwrap_or(&concrete.dtype)))
    }
}

/// The value of exactly a `float`, or of a number or a time of exactly one of our classes.
pub fn exact_item<'a>(object: &'a Bound<'_, PyAny>) -> Option<Item<'a>> {
    if !object.is_exact_instance_of::<pyo3::types::PyFloat>() {
        return item_of(object).filter(|_| is_exact(object));
    }
    let (float, dtype) =
        (object.as_ptr().cast::<ScalarObject>(), &<f64 as native::Native>::concrete().dtype);
    // SAFETY: importing the module checked that a `float` has its value there, and it never changes.
    Some(unsafe { Item::from_raw((&raw const (*float).value).cast(), dtype) })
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
    Ok(match (classes().of_dtype(dtype), dtype.kind()) {
        (Some(concrete), _) => concrete.class.bind(py).as_any(),
        (None, Kind::Unicode) => glue!(py, _scalars.str_)?,
        (None, Kind::Bytes) => glue!(py, _scalars.bytes_)?,
        (None, Kind::Object) => glue!(py, _scalars.object_)?,
        (None, _) => glue!(py, _scalars.void)?,
    }
    .clone())
}

/// A scalar with a copy of `item`. An element of an object array is the object itself.
#[inline(always)]
pub fn from_item<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    let dtype = item.dtype();
    match classes().of_dtype(dtype) {
        Some(_) if dtype.kind() == Kind::Bool => Ok(classes::truth(py, item.bytes() != Some(&[0]))),
        Some(concrete) if dtype.is(&concrete.dtype) && !concrete.is_time => {
            let at = item.as_ptr();
            // SAFETY: each arm reads just the element, which is of the dtype of this class.
            unsafe {
                match dtype.itemsize() {
                    8 => small(py, concrete, at.cast::<u64>().read_unaligned()),
                    4 => small(py, concrete, at.cast::<u32>().read_unaligned()),
                    2 => small(py, concrete, at.cast::<u16>().read_unaligned()),
                    1 => small(py, concrete, *at),
                    _ => allocate(concrete.class.bind(py), concrete, item),
                }
            }
        }
        // SAFETY: this is the dtype's own class.
        Some(concrete) => unsafe { allocate(concrete.class.bind(py), concrete, item) },
        None => from_flexible(py, item),
    }
}

/// Blocks that have room for a header and eight bytes.
static FREE_LIST: FreeList = FreeList::new();

/// A number of at most eight bytes.
///
/// # Safety
/// `value` has the bytes of an element of the dtype of `concrete`.
#[inline(always)]
unsafe fn small<'py, T>(
    py: Python<'py>,
    concrete: &Concrete,
    value: T,
) -> Result<Bound<'py, PyAny>> {
    // SAFETY: an instance of this class is a header and eight bytes.
    unsafe {
        let made = match FREE_LIST.pop(py) {
            Some(block) => block.as_ptr().cast::<ScalarObject>(),
            None => ffi::PyObject_Malloc(std::mem::offset_of!(ScalarObject, unit)).cast(),
        };
        if !made.is_null() {
            (&raw mut (*made).value).cast::<T>().write(value);
        }
        // Given null, this raises `MemoryError`.
        let made = ffi::PyObject_Init(made.cast(), concrete.class.as_ptr().cast());
        Ok(Bound::from_owned_ptr_or_err(py, made)?)
    }
}

fn from_flexible<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    match item.dtype().kind() {
        Kind::Object => unpack(py, item),
        Kind::Unicode | Kind::Bytes => Ok(type_for(py, item.dtype())?.call1((unpack(py, item)?,))?),
        _ => void_over(&NdArray::own(
            py,
            ArrayRef::from_operand(&OperandView::from_item(item)).copy()?,
        )?),
    }
}

/// A `void` that shares the memory of a 0-d array.
pub fn void_over<'py>(array: &Bound<'py, NdArray>) -> Result<Bound<'py, PyAny>> {
    Ok(glue!(array.py(), _scalars.void_over)?.call1((array,))?)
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
