//! Elements as Python's own objects: what `item()` and `tolist()` give.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use strida::raw::OperandView;
use strida::{ArrayRef, DType, c128};
use strida_dtype::text::unpadded;
use strida_dtype::{Item, Kind};

use super::{number_to_python, string, time};
use crate::capi::fields::list_items;
use crate::error::{Result, exception};
use crate::gil::attach;
use crate::ndarray::NdArray;
use crate::object::Object;
use crate::scalar::native::{Native, with_native};

/// The nearest of Python's own types. A sub-array gives an array, and a longdouble, which none of
/// them can hold, a scalar.
#[inline(always)]
pub fn unpack<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    match (item.dtype().kind(), item.bytes()) {
        (Kind::Unicode, Some(bytes)) => text(py, bytes, item.dtype().is_swapped()),
        (Kind::Bytes, Some(bytes)) => bytes_of(py, unpadded(bytes)),
        _ => unpack_other(py, item),
    }
}

fn unpack_other<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    let dtype = item.dtype();
    if let Some(fields) = dtype.fields() {
        let field = |index| unpack(py, item.part(index).expect("each field is a part"));
        return Ok(tuple_of(py, fields.len(), field)?.into_any());
    }
    if dtype.sub_array().is_some() {
        let block = OperandView::from_item(item);
        return Ok(NdArray::own(py, ArrayRef::from_operand(&block).copy()?)?.into_any());
    }
    if let Some(own) = (dtype.kind() == Kind::String).then(|| dtype.descriptor()).flatten() {
        return string::unpack(py, item, own);
    }
    match dtype.kind() {
        Kind::Object => Object::read(py, item),
        Kind::Datetime | Kind::Timedelta => time::unpack(py, item),
        _ => match item.to_number() {
            Some(number) => number_to_python(py, number),
            None if dtype.is_long_double() => crate::scalar::from_item(py, item),
            None => {
                let bytes = item.bytes().unwrap_or_default();
                bytes_of(py, bytes)
            }
        },
    }
}

fn text<'py>(py: Python<'py>, all: &[u8], is_swapped: bool) -> Result<Bound<'py, PyAny>> {
    /// So many characters are narrowed on the stack.
    const SHORT: usize = 64;
    let bytes = &all[..unpadded(all).len().next_multiple_of(4).min(all.len())];
    let (len, mut narrow, mut bits) = (bytes.len() / 4, [0; SHORT], 0);
    for (byte, &code) in narrow.iter_mut().zip(all.as_chunks().0) {
        (*byte, bits) = (u32::from_ne_bytes(code) as u8, bits | u32::from_ne_bytes(code));
    }
    let mut order = if is_swapped == cfg!(target_endian = "little") { 1 } else { -1 };
    // SAFETY: each call reads that many bytes, and gives a new reference or null.
    Ok(unsafe {
        let made = if len <= SHORT && bits <= 0xff && !is_swapped {
            ffi::PyUnicode_DecodeLatin1(narrow.as_ptr().cast(), len as _, std::ptr::null())
        } else {
            let errors = c"surrogatepass".as_ptr();
            ffi::PyUnicode_DecodeUTF32(
                bytes.as_ptr().cast(),
                bytes.len() as _,
                errors,
                &raw mut order,
            )
        };
        Bound::from_owned_ptr_or_err(py, made)
    }?)
}

/// As `PyBytes::new`, which would panic if memory ran out.
#[inline]
pub fn bytes_of<'py>(py: Python<'py>, bytes: &[u8]) -> Result<Bound<'py, PyAny>> {
    // SAFETY: the call copies that many bytes, and gives a new reference or null.
    Ok(unsafe {
        let made = ffi::PyBytes_FromStringAndSize(bytes.as_ptr().cast(), bytes.len() as isize);
        Bound::from_owned_ptr_or_err(py, made)
    }?)
}

/// A list that is made at its full length, so that one too long for memory fails at once.
fn list_of<'py>(
    py: Python<'py>,
    len: usize,
    mut make: impl FnMut(usize) -> Result<Bound<'py, PyAny>>,
) -> Result<Bound<'py, PyAny>> {
    // SAFETY: the list has room for each item, and takes its reference.
    unsafe {
        let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(len as _))?;
        for index in 0..len {
            ffi::PyList_SetItem(list.as_ptr(), index as _, make(index)?.into_ptr());
        }
        Ok(list)
    }
}

/// As [`list_of`], for a tuple.
pub(super) fn tuple_of<'py>(
    py: Python<'py>,
    len: usize,
    make: impl FnMut(usize) -> Result<Bound<'py, PyAny>>,
) -> Result<Bound<'py, PyTuple>> {
    let list = list_of(py, len, make)?;
    // SAFETY: this is a list, and the result is a new tuple or null.
    Ok(unsafe {
        Bound::from_owned_ptr_or_err(py, ffi::PyList_AsTuple(list.as_ptr()))?.cast_into_unchecked()
    })
}

/// The elements as nested lists.
pub fn to_list<'py>(py: Python<'py>, array: &ArrayRef) -> Result<Bound<'py, PyAny>> {
    fn of_natives<'py, T: Native>(py: Python<'py>, array: &ArrayRef) -> Result<Bound<'py, PyAny>> {
        // SAFETY: these are the array's own axes, and `T` is its dtype.
        unsafe {
            numbers(py, array.as_ptr(), array.shape(), array.strides(), &|x: T| x.to_python())
        }
    }
    match with_native!(array.dtype(), of_natives(py, array)) {
        Some(lists) => lists,
        // SAFETY: as for the other numbers.
        None if array.dtype().is(&DType::of::<c128>()) => unsafe {
            let complex = |z: c128| ffi::PyComplex_FromDoubles(z.re, z.im);
            numbers(py, array.as_ptr(), array.shape(), array.strides(), &complex)
        },
        None => attach(|_| match (array.dtype().kind(), array.dtype().time_unit()) {
            (kind, Some(unit)) if array.dtype().is_native() => {
                // SAFETY: a time is a count of ticks.
                let ticks =
                    |item: Item<'_>| unsafe { item.as_ptr().cast::<i64>().read_unaligned() };
                nest(py, array.shape(), &mut array.items(), &|it| {
                    time::of_ticks(py, ticks(it), kind, unit)
                })
            }
            _ => match array.dtype().descriptor() {
                Some(own) => {
                    nest(py, array.shape(), &mut array.items(), &|it| string::unpack(py, it, own))
                }
                None => nest(py, array.shape(), &mut array.items(), &|item| unpack(py, item)),
            },
        }),
    }
}

/// # Safety
/// The axes lead from `first` to elements of `T`. `make` runs no Python code, and gives a new reference,
/// or null with an exception set.
unsafe fn numbers<'py, T>(
    py: Python<'py>,
    first: *const u8,
    shape: &[usize],
    strides: &[isize],
    make: &impl Fn(T) -> *mut ffi::PyObject,
) -> Result<Bound<'py, PyAny>> {
    let at = |index: usize| first.wrapping_offset(index as isize * strides[0]);
    // SAFETY: the caller's promise. The list has room for each item, and nothing can resize it meanwhile.
    unsafe {
        let number =
            |at: *const u8| Bound::from_owned_ptr_or_err(py, make(at.cast::<T>().read_unaligned()));
        match *shape {
            [] => Ok(number(first)?),
            [len] => {
                let list = Bound::from_owned_ptr_or_err(py, ffi::PyList_New(len as _))?;
                let items = list_items(list.cast_unchecked());
                for index in 0..len {
                    items.add(index).write(number(at(index))?.into_ptr());
                }
                Ok(list)
            }
            [len, ..] => {
                list_of(py, len, |index| numbers(py, at(index), &shape[1..], &strides[1..], make))
            }
        }
    }
}

fn nest<'a, 'py>(
    py: Python<'py>,
    shape: &[usize],
    items: &mut impl Iterator<Item = Item<'a>>,
    make: &impl Fn(Item<'a>) -> Result<Bound<'py, PyAny>>,
) -> Result<Bound<'py, PyAny>> {
    let mut next = || make(items.next().ok_or_else(|| exception!(PyIndexError, "no element"))?);
    match *shape {
        [] => next(),
        [len] => list_of(py, len, |_| next()),
        [len, ..] => list_of(py, len, |_| nest(py, &shape[1..], items, make)),
    }
}
