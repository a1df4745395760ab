//! DLPack: arrays on the CPU, to and from other libraries without a copy.
//!
//! The arguments of `__dlpack__` and `from_dlpack` are checked in `_dlpack.py`.

use std::ffi::{CStr, c_void};

use pyo3::ffi;
use pyo3::prelude::*;
use strida::DType;

use super::NdArray;
use super::buffer::_from_address;
use super::exports::ExportGuard;
use crate::capi::Get;
use crate::dtype::PyDType;
use crate::error::{Result, exception, raise};

const CPU: i32 = 1;
/// The devices whose memory the CPU can read: itself, and pinned or managed memory of GPUs.
const READABLE: [i32; 4] = [CPU, 3, 11, 13];
const READ_ONLY: u64 = 1;
const COPIED: u64 = 2;
/// Each type code, and the start of the names of its dtypes.
const TYPES: [(u8, &str); 6] =
    [(0, "int"), (1, "uint"), (2, "float"), (4, "bfloat"), (5, "complex"), (6, "bool")];

#[repr(C)]
#[derive(Clone, Copy)]
struct Tensor {
    data: *mut u8,
    device: [i32; 2],
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements, or null for C order.
    strides: *const i64,
    byte_offset: u64,
}

type Deleter<M> = Option<unsafe extern "C" fn(*mut M)>;

#[repr(C)]
struct Legacy {
    tensor: Tensor,
    context: *mut c_void,
    deleter: Deleter<Self>,
}

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Deleter<Self>,
    flags: u64,
    tensor: Tensor,
}

/// A tensor together with the way to give it back.
trait Managed: Sized + 'static {
    /// The name of a capsule that holds one, and its name once a consumer has taken that.
    const NAMES: [&CStr; 2];
    fn new(tensor: Tensor, context: *mut c_void, flags: u64) -> Self;
    fn handles(&self) -> (*mut c_void, Deleter<Self>);
    /// The tensor and whether it is read-only, unless its version is unknown.
    fn contents(&self) -> Option<(Tensor, bool)>;
}

impl Managed for Legacy {
    const NAMES: [&CStr; 2] = [c"dltensor", c"used_dltensor"];

    fn new(tensor: Tensor, context: *mut c_void, _: u64) -> Self {
        Self { tensor, context, deleter: Some(delete) }
    }

    fn handles(&self) -> (*mut c_void, Deleter<Self>) {
        (self.context, self.deleter)
    }

    fn contents(&self) -> Option<(Tensor, bool)> {
        Some((self.tensor, true))
    }
}

impl Managed for Versioned {
    const NAMES: [&CStr; 2] = [c"dltensor_versioned", c"used_dltensor_versioned"];

    fn new(tensor: Tensor, context: *mut c_void, flags: u64) -> Self {
        Self { version: [1, 0], context, deleter: Some(delete), flags, tensor }
    }

    fn handles(&self) -> (*mut c_void, Deleter<Self>) {
        (self.context, self.deleter)
    }

    fn contents(&self) -> Option<(Tensor, bool)> {
        (self.version[0] <= 1).then_some((self.tensor, self.flags & READ_ONLY != 0))
    }
}

/// What an exported tensor points into.
struct Context {
    _array: ExportGuard,
    shape: Vec<i64>,
    strides: Vec<i64>,
}

/// The deleter of our own tensors, which a consumer may call on any thread.
unsafe extern "C" fn delete<M: Managed>(managed: *mut M) {
    // SAFETY: `export` boxed both, and a tensor is deleted once.
    let context = unsafe { Box::from_raw(Box::from_raw(managed).handles().0.cast::<Context>()) };
    Python::try_attach(|_| drop(context));
}

/// Gives a tensor back, if its capsule still has the name that it was made with.
unsafe extern "C" fn release<M: Managed>(capsule: *mut ffi::PyObject) {
    let name = M::NAMES[0].as_ptr();
    // SAFETY: a capsule of this name holds such a tensor, which nobody has taken.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, name) == 1 {
            let managed = ffi::PyCapsule_GetPointer(capsule, name).cast::<M>();
            if let Some(deleter) = (*managed).handles().1 {
                deleter(managed);
            }
        }
    }
}

/// # Safety
/// The capsule becomes the only owner of `managed`.
unsafe fn capsule<M: Managed>(py: Python<'_>, managed: *mut M) -> Result<Bound<'_, PyAny>> {
    // SAFETY: the caller's promise, and the name is static.
    Ok(unsafe {
        let made = ffi::PyCapsule_New(managed.cast(), M::NAMES[0].as_ptr(), Some(release::<M>));
        Bound::from_owned_ptr_or_err(py, made)
    }?)
}

fn export<'py, M: Managed>(object: &Bound<'py, NdArray>, flags: u64) -> Result<Bound<'py, PyAny>> {
    super::before_change()?;
    let array = object.get().array();
    let (name, size) = (array.dtype().name(), array.itemsize() as isize);
    let stem = name.trim_end_matches(char::is_numeric);
    let known = TYPES.iter().find(|(_, known)| *known == stem);
    if array.dtype().is_long_double() {
        raise!(PyBufferError, "DLPack has no longdouble; cast to float64 or complex128");
    }
    let Some(&(code, _)) = known.filter(|_| array.dtype().is_native()) else {
        raise!(PyBufferError, "DLPack only supports numbers in native byte order, not {name}");
    };
    let mut axes = array.shape().iter().zip(array.strides());
    if !array.is_empty() && axes.any(|(&len, stride)| len > 1 && stride % size != 0) {
        raise!(PyBufferError, "DLPack only supports strides which are a multiple of itemsize.");
    }
    let context = Box::new(Context {
        _array: ExportGuard::new(object),
        shape: array.shape().iter().map(|&len| len as i64).collect(),
        strides: array.strides().iter().map(|stride| (stride / size) as i64).collect(),
    });
    let tensor = Tensor {
        data: array.as_ptr().cast_mut(),
        device: [CPU, 0],
        ndim: array.ndim() as i32,
        code,
        bits: (size * 8) as u8,
        lanes: 1,
        shape: context.shape.as_ptr(),
        strides: context.strides.as_ptr(),
        byte_offset: 0,
    };
    let managed = Box::new(M::new(tensor, Box::into_raw(context).cast(), flags));
    // SAFETY: the tensor is new.
    unsafe { capsule(object.py(), Box::into_raw(managed)) }
}

/// A capsule that shares the memory of `array`.
#[pyfunction]
pub fn _to_dlpack<'py>(
    array: &Bound<'py, NdArray>,
    versioned: bool,
    copied: bool,
) -> Result<Bound<'py, PyAny>> {
    let read_only = !array.get().is_writeable();
    if versioned {
        let flags = (u64::from(read_only) * READ_ONLY) | (u64::from(copied) * COPIED);
        return export::<Versioned>(array, flags);
    }
    if read_only {
        raise!(PyBufferError, "Cannot export a read-only array to DLPack before version 1.0");
    }
    export::<Legacy>(array, 0)
}

fn dtype_of(tensor: &Tensor) -> Option<DType> {
    let (_, stem) = TYPES.iter().find(|(code, _)| *code == tensor.code && tensor.lanes == 1)?;
    let dtype: DType = format!("{stem}{}", tensor.bits).parse().or_else(|_| stem.parse()).ok()?;
    // DLPack's float128 is IEEE's, which a longdouble need not be.
    let is_longdouble = dtype.is_long_double();
    (dtype.itemsize() * 8 == usize::from(tensor.bits) && !is_longdouble).then_some(dtype)
}

fn import<'py, M: Managed>(given: &Bound<'py, PyAny>) -> Result<Option<Bound<'py, NdArray>>> {
    let (py, [fresh, used]) = (given.py(), M::NAMES.map(CStr::as_ptr));
    // SAFETY: a capsule of this name holds such a tensor, whose fields are as DLPack states.
    unsafe {
        if ffi::PyCapsule_IsValid(given.as_ptr(), fresh) != 1 {
            return Ok(None);
        }
        let managed = ffi::PyCapsule_GetPointer(given.as_ptr(), fresh).cast::<M>();
        let unsupported = |what| exception!(PyBufferError, "Unsupported {what} in DLTensor.");
        let (tensor, read_only) = (*managed).contents().ok_or_else(|| unsupported("version"))?;
        let dtype = dtype_of(&tensor).ok_or_else(|| unsupported("dtype"))?;
        if !READABLE.contains(&tensor.device[0]) {
            return Err(unsupported("device"));
        }
        if !(0..=strida_layout::MAX_DIMS as i32).contains(&tensor.ndim) {
            return Err(unsupported("number of dimensions"));
        }
        let read = |values: *const i64, unit: usize| {
            let each = (0..tensor.ndim as usize).map(|axis| values.add(axis).read() as isize);
            each.map(|value| value.saturating_mul(unit as isize)).collect::<Vec<_>>()
        };
        let shape = read(tensor.shape, 1);
        let strides = (!tensor.strides.is_null()).then(|| read(tensor.strides, dtype.itemsize()));
        let address = tensor.data.expose_provenance().wrapping_add(tensor.byte_offset as usize);
        ffi::PyCapsule_SetName(given.as_ptr(), used);
        // The new capsule is kept out of reach, so that nobody can take the tensor again.
        let owner = Bound::new(py, Imported { _capsule: capsule(py, managed)?.unbind() })?;
        let dtype = PyDType::wrap(py, &dtype)?;
        _from_address(&owner, (address, read_only), &dtype, shape, strides).map(Some)
    }
}

/// The owner of a tensor that came through DLPack.
#[pyclass(name = "dlpack_owner", module = "strida", frozen)]
struct Imported {
    _capsule: Py<PyAny>,
}

/// An array over the tensor in a capsule, which this uses up.
#[pyfunction]
pub fn _from_dlpack<'py>(capsule: &Bound<'py, PyAny>) -> Result<Bound<'py, NdArray>> {
    match import::<Versioned>(capsule)? {
        Some(array) => Ok(array),
        None => import::<Legacy>(capsule)?
            .ok_or_else(|| exception!(PyValueError, "expected an unused DLPack capsule")),
    }
}
