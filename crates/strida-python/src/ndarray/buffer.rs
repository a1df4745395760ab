//! Memory that is shared with other objects: the buffer protocol, and bare addresses.

use std::ffi::{CString, c_int};
use std::ptr::null_mut;
use std::slice::from_raw_parts;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyMemoryView};
use strida::raw::{self, Layout, Transform};
use strida::{Array, DType, Integers, Order};

use super::NdArray;
use super::exports::ExportGuard;
use crate::capi::{Get, Member, members, raw_slot, slot};
use crate::create::like_dispatch;
use crate::dtype::{PyDType, dtype_of, optional_dtype};
use crate::error::{Result, raise};
use crate::gil::attach;
use crate::glue::glue;

type Any<'py> = Bound<'py, PyAny>;

pub fn slots() -> Vec<ffi::PyType_Slot> {
    vec![
        slot!(Py_bf_getbuffer -> c_int, |array: NdArray; view: *mut ffi::Py_buffer, flags: c_int| {
            // SAFETY: the interpreter passes room for a view. After a failure it must have no owner.
            unsafe {
                (&raw mut (*view).obj).write(null_mut());
                attach(|_| get_buffer(array, view, flags))
            }
        }),
        raw_slot!(Py_bf_releasebuffer, release_buffer),
    ]
}

/// What an exported view points to.
struct Export {
    format: CString,
    shape: Vec<isize>,
    strides: Vec<isize>,
    _guard: ExportGuard,
}

/// # Safety
/// `view` points to room for a `Py_buffer`.
unsafe fn get_buffer(
    object: &Bound<'_, NdArray>,
    view: *mut ffi::Py_buffer,
    flags: c_int,
) -> Result<()> {
    super::before_change()?;
    let (py, array) = (object.py(), object.get().array());
    let asks = |wanted: c_int| flags & wanted == wanted;
    let (c, f) = (array.flags().c_contiguous(), array.flags().f_contiguous());
    if (asks(ffi::PyBUF_C_CONTIGUOUS) || !asks(ffi::PyBUF_STRIDES)) && !c {
        raise!(PyValueError, "ndarray is not C-contiguous");
    }
    if (asks(ffi::PyBUF_F_CONTIGUOUS) && !f) || (asks(ffi::PyBUF_ANY_CONTIGUOUS) && !c && !f) {
        raise!(PyValueError, "ndarray is not contiguous in the order that was asked for");
    }
    if asks(ffi::PyBUF_WRITABLE) && !object.get().is_writeable() {
        raise!(PyValueError, "buffer source array is read-only");
    }
    let mut format = String::new();
    if !array.dtype().is_plain() {
        raise!(
            PyValueError,
            "an array that holds objects or variable-width strings cannot be a buffer"
        );
    }
    if asks(ffi::PyBUF_FORMAT) {
        let aligned = |&grain: &usize| array.layout().is_aligned(array.as_ptr().addr(), grain);
        let grain = [16, 8, 4, 2].into_iter().find(aligned).unwrap_or(1);
        let args = (PyDType::wrap(py, array.dtype())?, grain);
        format = glue!(py, _exchange.buffer_format)?.call1(args)?.extract()?;
    }
    // Consumers compare strides exactly, even along axes of length 1.
    let order = if c && !(f && asks(ffi::PyBUF_F_CONTIGUOUS)) { Order::C } else { Order::F };
    let dense = Layout::contiguous(array.shape(), array.itemsize(), order)?;
    let mut export = Box::new(Export {
        format: CString::new(format).map_err(PyErr::from)?,
        shape: array.shape().iter().map(|&len| len as isize).collect(),
        strides: if (c || f) && !array.is_empty() { dense.strides() } else { array.strides() }
            .to_vec(),
        _guard: ExportGuard::new(object),
    });
    let given = |wanted, values: *mut isize| {
        if asks(wanted) && array.ndim() > 0 { values } else { null_mut() }
    };
    let mut filled = ffi::Py_buffer::new();
    filled.buf = array.as_ptr().cast_mut().cast();
    filled.len = array.nbytes().min(isize::MAX as usize) as isize;
    filled.itemsize = array.itemsize() as isize;
    filled.readonly = c_int::from(!object.get().is_writeable());
    filled.ndim = if asks(ffi::PyBUF_ND) { array.ndim() as c_int } else { 0 };
    if asks(ffi::PyBUF_FORMAT) {
        filled.format = export.format.as_ptr().cast_mut();
    }
    filled.shape = given(ffi::PyBUF_ND, export.shape.as_mut_ptr());
    filled.strides = given(ffi::PyBUF_STRIDES, export.strides.as_mut_ptr());
    filled.internal = Box::into_raw(export).cast();
    filled.obj = object.clone().into_ptr();
    // SAFETY: the caller's promise.
    unsafe { view.write(filled) };
    Ok(())
}

unsafe extern "C" fn release_buffer(_: *mut ffi::PyObject, view: *mut ffi::Py_buffer) {
    // SAFETY: `get_buffer` filled this view, which is released once.
    attach(|_| drop(unsafe { Box::from_raw((*view).internal.cast::<Export>()) }));
}

/// Another object's memory, which stays put while `keeper` lives.
struct ForeignMemory {
    keeper: Py<PyAny>,
    first: *mut u8,
    writeable: bool,
    itemsize: usize,
    layout: Layout,
}

fn borrow(exporter: &Any<'_>) -> Result<ForeignMemory> {
    // Bytes never move or change, so they are their own keeper.
    if let Ok(bytes) = exporter.cast_exact::<PyBytes>() {
        let (keeper, all) = (exporter.clone().unbind(), bytes.as_bytes());
        let (first, layout) = (all.as_ptr().cast_mut(), Layout::new(&[all.len()], &[1])?);
        return Ok(ForeignMemory { keeper, first, writeable: false, itemsize: 1, layout });
    }
    let keeper = PyMemoryView::from(exporter)?.into_any();
    let mut view = ffi::Py_buffer::new();
    // SAFETY: nobody else has this memory view, so it holds the memory until it is dropped.
    unsafe {
        if ffi::PyObject_GetBuffer(keeper.as_ptr(), &mut view, ffi::PyBUF_RECORDS_RO) != 0 {
            return Err(crate::error::fetch(exporter.py()));
        }
        let (first, writeable) = (view.buf.cast(), view.readonly == 0);
        let layout = match view.ndim as usize {
            0 => Ok(Layout::scalar()),
            ndim => Layout::new(
                from_raw_parts(view.shape.cast(), ndim),
                from_raw_parts(view.strides, ndim),
            ),
        };
        let itemsize = view.itemsize as usize;
        ffi::PyBuffer_Release(&mut view);
        Ok(ForeignMemory { keeper: keeper.unbind(), first, writeable, itemsize, layout: layout? })
    }
}

/// # Safety
/// While `keeper` lives, `layout` reaches elements of `dtype` from `first`.
pub(super) unsafe fn adopt(
    keeper: Py<PyAny>,
    (first, writeable): (*mut u8, bool),
    layout: Layout,
    dtype: DType,
    base: &Any<'_>,
) -> Result<NdArray> {
    // SAFETY: the caller's promise.
    let mut array = unsafe { raw::adopt(keeper, first, layout, dtype.clone(), writeable) };
    if dtype.sub_array().is_some() {
        array = Array::from(array.into_operand().transform(&Transform::Part(&dtype, 0))?);
    }
    // Elements that overlap are read-only to the engine, but the memory may still be written.
    let state = super::State::new(Some(base.clone().unbind()), false, !dtype.is_plain(), writeable);
    Ok(NdArray::new(array.into_shared(), state))
}

fn check_plain(dtype: &DType) -> Result<()> {
    if !dtype.is_plain() {
        raise!(PyTypeError, "cannot construct an object array from buffer data");
    }
    Ok(())
}

/// An array over the contiguous bytes of `exporter`, whose first element is `offset` bytes in.
pub fn over_bytes(
    exporter: &Any<'_>,
    dtype: DType,
    layout: Layout,
    offset: isize,
) -> Result<NdArray> {
    fitted_over_bytes(exporter, dtype, |_| Ok(layout), offset)
}

/// As [`over_bytes`], with a layout that depends on how many bytes there are.
fn fitted_over_bytes(
    exporter: &Any<'_>,
    dtype: DType,
    fit: impl FnOnce(usize) -> Result<Layout>,
    offset: isize,
) -> Result<NdArray> {
    check_plain(&dtype)?;
    let ForeignMemory { keeper, first, writeable, itemsize, layout: own } = borrow(exporter)?;
    let len = own.size().saturating_mul(itemsize);
    let layout = fit(len)?;
    if len > 0 && !own.is_c_contiguous(itemsize) && !own.is_f_contiguous(itemsize) {
        raise!(PyValueError, "the buffer is not contiguous");
    }
    let Ok(start) = usize::try_from(offset) else {
        raise!(PyValueError, "offset must be non-negative");
    };
    if layout.check_bounds(dtype.itemsize(), start, len).is_err() {
        if layout.is_c_contiguous(dtype.itemsize()) || layout.is_f_contiguous(dtype.itemsize()) {
            raise!(PyTypeError, "buffer is too small for requested array");
        }
        raise!(
            PyValueError,
            "strides is incompatible with shape of requested array and size of buffer"
        );
    }
    // SAFETY: the bounds were just checked.
    unsafe { adopt(keeper, (first.wrapping_add(start), writeable), layout, dtype, exporter) }
}

fn layout_of(shape: Vec<isize>, strides: Option<Vec<isize>>, dtype: &DType) -> Result<Layout> {
    let shape = shape.to_shape()?;
    Ok(match strides {
        Some(strides) => Layout::new(&shape, &strides),
        None => Layout::contiguous(&shape, dtype.itemsize(), Order::C),
    }?)
}

/// An array over the contiguous bytes of `exporter`.
#[pyfunction]
pub fn _from_bytes<'py>(
    exporter: &Any<'py>,
    dtype: &Any<'_>,
    shape: Vec<isize>,
    strides: Option<Vec<isize>>,
    offset: isize,
) -> Result<Bound<'py, NdArray>> {
    let dtype = dtype_of(dtype)?;
    let layout = layout_of(shape, strides, &dtype)?;
    over_bytes(exporter, dtype, layout, offset)?.into_object(exporter.py())
}

pub const FUNCTIONS: &[Member] = members! {
    /// An array of one axis over the bytes of `buffer`, without a copy.
    def "frombuffer(buffer, dtype=None, count=-1, offset=0, *, like=None)" => frombuffer,
};

fn frombuffer<'py>(
    buffer: &Any<'py>,
    dtype: Option<&Any<'py>>,
    count: isize,
    offset: isize,
    like: Option<&Any<'py>>,
) -> Result<Any<'py>> {
    let py = buffer.py();
    if let Some(like) = like {
        let options = [("count", count), ("offset", offset)].into_py_dict(py)?;
        let args: Vec<_> = [buffer].into_iter().chain(dtype).collect();
        if let Some(result) = like_dispatch("frombuffer", like, &args, &options)? {
            return Ok(result);
        }
    }
    let dtype = optional_dtype(dtype)?.unwrap_or_else(DType::of::<f64>);
    let (size, count) = (dtype.itemsize(), usize::try_from(count).ok());
    if !dtype.is_plain() {
        raise!(PyValueError, "cannot create an OBJECT array from memory buffer");
    }
    if size == 0 && (count.is_none() || dtype.fields().is_none()) {
        raise!(PyValueError, "itemsize cannot be zero in type");
    }
    let fit = |len: usize| {
        let Some(room) = usize::try_from(offset).ok().and_then(|start| len.checked_sub(start))
        else {
            raise!(
                PyValueError,
                "offset must be non-negative and no greater than buffer length ({len})"
            );
        };
        let count = match count {
            Some(count) if count.saturating_mul(size) <= room => count,
            Some(_) => raise!(PyValueError, "buffer is smaller than requested size"),
            None if room.is_multiple_of(size) => room / size,
            None => raise!(PyValueError, "buffer size must be a multiple of element size"),
        };
        Ok(Layout::contiguous(&[count], size, Order::C)?)
    };
    // A memoryview keeps its exporter from being resized or closed.
    let exporter = match buffer.is_instance_of::<PyBytes>() || buffer.is_instance_of::<NdArray>() {
        true => buffer.clone(),
        false => PyMemoryView::from(buffer)?.into_any(),
    };
    Ok(fitted_over_bytes(&exporter, dtype, fit, offset)?.into_object(py)?.into_any())
}

/// An array with the shape and strides of a buffer, whose items are of `dtype`.
#[pyfunction]
pub fn _from_buffer<'py>(exporter: &Any<'py>, dtype: &Any<'_>) -> Result<Bound<'py, NdArray>> {
    let dtype = dtype_of(dtype)?;
    let ForeignMemory { keeper, first, writeable, itemsize, layout } = borrow(exporter)?;
    check_plain(&dtype)?;
    if itemsize != dtype.itemsize() {
        raise!(PyRuntimeError, "Item size {itemsize} for PEP 3118 buffer does not match {dtype}");
    }
    // SAFETY: this is the buffer's own layout and item size.
    unsafe { adopt(keeper, (first, writeable), layout, dtype, exporter) }?
        .into_object(exporter.py())
}

/// An array at an address that `owner` vouches for, as `__array_interface__` and DLPack do.
#[pyfunction]
pub fn _from_address<'py>(
    owner: &Any<'py>,
    data: (usize, bool),
    dtype: &Any<'_>,
    shape: Vec<isize>,
    strides: Option<Vec<isize>>,
) -> Result<Bound<'py, NdArray>> {
    let dtype = dtype_of(dtype)?;
    at_address(owner, data, layout_of(shape, strides, &dtype)?, dtype)
}

pub(super) fn at_address<'py>(
    owner: &Any<'py>,
    (address, read_only): (usize, bool),
    layout: Layout,
    dtype: DType,
) -> Result<Bound<'py, NdArray>> {
    if address == 0 && !layout.is_empty() {
        raise!(PyValueError, "data is NULL but array contains data");
    }
    let first = std::ptr::with_exposed_provenance_mut(address);
    // SAFETY: these protocols give nothing to check: the owner's word is all that there is.
    unsafe { adopt(owner.clone().unbind(), (first, !read_only), layout, dtype, owner) }?
        .into_object(owner.py())
}
