//! `__array_struct__`: the array interface as a C struct in a capsule.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use strida::DType;
use strida::raw::Layout;
use strida_layout::MAX_DIMS;

use super::exports::ExportGuard;
use super::{NdArray, buffer};
use crate::capi::{Get, Member, members};
use crate::error::{Result, exception};
use crate::gil::attach;
use crate::glue::glue;
use crate::scalar::number_dtype;

pub const MEMBERS: &[Member] = members! {
    /// The array interface as a capsule.
    get "__array_struct__" => export,
};

const C_CONTIGUOUS: c_int = 0x1;
const F_CONTIGUOUS: c_int = 0x2;
const ALIGNED: c_int = 0x100;
const NOT_SWAPPED: c_int = 0x200;
const WRITEABLE: c_int = 0x400;
const HAS_DESCR: c_int = 0x800;

/// NumPy's `PyArrayInterface`.
#[repr(C)]
struct Interface {
    two: c_int,
    ndim: c_int,
    kind: c_char,
    itemsize: c_int,
    flags: c_int,
    shape: *const isize,
    strides: *const isize,
    data: *mut c_void,
    descr: *mut ffi::PyObject,
}

/// An interface, and what it points to.
#[repr(C)]
struct Export {
    interface: Interface,
    _axes: Vec<isize>,
    _kept: (ExportGuard, Py<PyAny>),
}

unsafe extern "C" fn release(capsule: *mut ffi::PyObject) {
    // SAFETY: the capsule owns an `Export`, and is destroyed once.
    let export =
        unsafe { Box::from_raw(ffi::PyCapsule_GetPointer(capsule, null()).cast::<Export>()) };
    attach(|_| drop(export));
}

fn export<'py>(object: &Bound<'py, NdArray>) -> Result<Bound<'py, PyAny>> {
    super::before_change()?;
    // Without a description, a reader would lose a time's unit and a record's fields.
    let descr = glue!(object.py(), _exchange.struct_descr)?.call1((object,))?;
    let array = object.get().array();
    let flags = [
        (array.flags().c_contiguous(), C_CONTIGUOUS),
        (array.flags().f_contiguous(), F_CONTIGUOUS),
        (array.flags().aligned(), ALIGNED),
        (!array.dtype().is_swapped(), NOT_SWAPPED),
        (object.get().is_writeable(), WRITEABLE),
        (true, HAS_DESCR),
    ];
    let lens = array.shape().iter().map(|&len| len as isize);
    let axes: Vec<_> = lens.chain(array.strides().iter().copied()).collect();
    let interface = Interface {
        two: 2,
        ndim: array.ndim() as c_int,
        kind: array.dtype().kind().code() as c_char,
        itemsize: array.itemsize() as c_int,
        flags: flags.iter().map(|&(on, bit)| c_int::from(on) * bit).sum(),
        shape: axes.as_ptr(),
        strides: axes[array.ndim()..].as_ptr(),
        data: array.as_ptr().cast_mut().cast(),
        descr: descr.as_ptr(),
    };
    let kept = (ExportGuard::new(object), descr.unbind());
    let export = Box::into_raw(Box::new(Export { interface, _axes: axes, _kept: kept }));
    // SAFETY: the capsule takes over the box; if there is none, the box is still ours.
    unsafe {
        let capsule = ffi::PyCapsule_New(export.cast(), null(), Some(release));
        let capsule = Bound::from_owned_ptr_or_err(object.py(), capsule);
        Ok(capsule.inspect_err(|_| drop(Box::from_raw(export)))?)
    }
}

fn interface_in<'a>(capsule: &'a Bound<'_, PyAny>) -> Result<&'a Interface> {
    let plausible = |it: &&Interface| it.two == 2 && (0..=MAX_DIMS as c_int).contains(&it.ndim);
    // SAFETY: this protocol gives nothing more to check than the capsule and the first fields.
    let found = unsafe {
        let valid = ffi::PyCapsule_IsValid(capsule.as_ptr(), null()) == 1;
        let pointer =
            if valid { ffi::PyCapsule_GetPointer(capsule.as_ptr(), null()) } else { null_mut() };
        pointer.cast::<Interface>().as_ref().filter(plausible)
    };
    found
        .ok_or_else(|| exception!(PyValueError, "__array_struct__ must be the capsule of an array"))
}

/// A view of the NumPy array `owner`. Unless that holds numbers, `dtype` is asked for a plain dtype.
pub fn view<'py>(
    owner: &Bound<'py, PyAny>,
    dtype: impl FnOnce() -> Result<Option<DType>>,
) -> Result<Option<Bound<'py, NdArray>>> {
    let capsule = owner.getattr(pyo3::intern!(owner.py(), "__array_struct__"))?;
    let it = interface_in(&capsule)?;
    let number = number_dtype(char::from(it.kind as u8), it.itemsize as usize)
        .filter(|_| it.flags & (NOT_SWAPPED | HAS_DESCR) == NOT_SWAPPED);
    let dtype = number.map_or_else(dtype, |number| Ok(Some(number.clone())))?;
    let Some(dtype) = dtype.filter(|dtype| it.itemsize as usize == dtype.itemsize() && it.ndim > 0)
    else {
        return Ok(None);
    };
    let memory = (it.data.cast(), it.flags & WRITEABLE != 0);
    // SAFETY: NumPy gives a length and a stride for each axis, of memory that `owner` keeps alive.
    let array = unsafe {
        let shape = std::slice::from_raw_parts(it.shape.cast(), it.ndim as usize);
        let layout = Layout::new(shape, std::slice::from_raw_parts(it.strides, shape.len()))?;
        buffer::adopt(owner.clone().unbind(), memory, layout, dtype, owner)
    }?;
    array.into_object(owner.py()).map(Some)
}

/// What the capsule of an `__array_struct__` says, by the keys of `__array_interface__`. The
/// `typestr` is in three parts: whether the order is native, the kind and the item size.
#[pyfunction]
pub fn _read_array_struct<'py>(capsule: &Bound<'py, PyAny>) -> Result<Bound<'py, PyDict>> {
    let (py, it) = (capsule.py(), interface_in(capsule)?);
    // SAFETY: the owner's word is all that there is for the pointers in the struct.
    unsafe {
        let axes = |first: *const isize| {
            let read =
                || PyTuple::new(py, (0..it.ndim as usize).map(|axis| first.add(axis).read()));
            (it.ndim == 0 || !first.is_null()).then(read).transpose()
        };
        let all = PyDict::new(py);
        all.set_item("shape", axes(it.shape)?)?;
        all.set_item("strides", axes(it.strides)?)?;
        all.set_item("data", (it.data.expose_provenance(), it.flags & WRITEABLE == 0))?;
        all.set_item(
            "typestr",
            (it.flags & NOT_SWAPPED != 0, char::from(it.kind as u8), it.itemsize),
        )?;
        if it.flags & HAS_DESCR != 0 {
            all.set_item("descr", Bound::from_borrowed_ptr_or_opt(py, it.descr))?;
        }
        Ok(all)
    }
}
