//! DLPack: arrays on the CPU, to and from other libraries without a copy.

use std::ffi::{CStr, c_void};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{ffi, intern};
use strida::raw::Layout;
use strida::{ArrayRef, DType, Integers, Order, bf16};
use strida_dtype::Kind;
use strida_layout::Dims;

use super::NdArray;
use super::buffer::at_address;
use super::exports::ExportGuard;
use crate::args::{self, Given};
use crate::capi::{Exact, Get, Member, members};
use crate::coerce::Request;
use crate::error::{Result, exception, raise};
use crate::scalar::number_dtype;

type Any<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

pub const MEMBERS: &[Member] = members! {
    /// A capsule that shares the array's memory, or with `copy` that of a copy.
    def "__dlpack__($self, *, stream=None, max_version=None, dl_device=None, copy=None)" => to_dlpack,
    /// The CPU, as DLPack numbers it.
    def unattached "__dlpack_device__($self)" => |_: &Any<'py>| Ok((CPU as usize, 0_usize)),
};

pub const FUNCTIONS: &[Member] = members! {
    /// An array over the memory of any object that has `__dlpack__`. The only `device` is 'cpu'.
    def "from_dlpack(x, /, *, device=None, copy=None)" => from_dlpack,
};

const CPU: i32 = 1;
/// The devices whose memory the CPU can read: itself, and pinned or managed memory of GPUs.
const READABLE: [i32; 4] = [CPU, 3, 11, 13];
const READ_ONLY: u64 = 1;
const COPIED: u64 = 2;
/// The type code of each kind of number. That of bfloat16 is its own.
const CODES: [(u8, Kind); 5] =
    [(0, Kind::Int), (1, Kind::UInt), (2, Kind::Float), (5, Kind::Complex), (6, Kind::Bool)];
const BFLOAT: u8 = 4;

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
    shape: Dims<i64>,
    strides: Dims<i64>,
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

/// The type code of `array`, if a tensor can describe it.
fn code_for(array: &ArrayRef) -> Result<u8> {
    let (dtype, size) = (array.dtype(), array.itemsize() as isize);
    if dtype.is_long_double() {
        raise!(PyBufferError, "DLPack has no longdouble; cast to float64 or complex128");
    }
    let of_kind = CODES.iter().find(|(_, kind)| *kind == dtype.kind()).map(|&(code, _)| code);
    let suits = |&code: &u8| dtype_of(code, size as usize).as_ref() == Some(dtype);
    let Some(code) = of_kind.into_iter().chain([BFLOAT]).find(suits) else {
        raise!(PyBufferError, "DLPack only supports numbers in native byte order, not {dtype}");
    };
    // The size of such a number is a power of two.
    let mut axes = array.shape().iter().zip(array.strides());
    if !array.is_empty() && axes.any(|(&len, stride)| len > 1 && stride & (size - 1) != 0) {
        raise!(PyBufferError, "DLPack only supports strides which are a multiple of itemsize.");
    }
    Ok(code)
}

fn export<'py, M: Managed>(object: &Bound<'py, NdArray>, flags: u64) -> Result<Any<'py>> {
    super::before_change()?;
    let array = object.get().array();
    let (code, size) = (code_for(array)?, array.itemsize() as isize);
    let context = Box::new(Context {
        _array: ExportGuard::new(object),
        shape: array.shape().iter().map(|&len| len as i64).collect(),
        strides: array
            .strides()
            .iter()
            .map(|stride| (stride >> size.trailing_zeros()) as i64)
            .collect(),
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

fn to_dlpack<'py>(
    array: &Bound<'py, NdArray>,
    stream: Optional<'_, 'py>,
    max_version: Option<&Bound<'py, PyTuple>>,
    device: Option<&Bound<'py, PyTuple>>,
    copy: Given<'py>,
) -> Result<Any<'py>> {
    if stream.is_some() {
        raise!(PyValueError, "strida only supports stream=None.");
    }
    if device.map_or(Ok(false), |device| device.ne((CPU, 0)))? {
        raise!(PyBufferError, "unsupported device requested");
    }
    let major = max_version.and_then(|version| version.get_item(0).ok());
    let versioned = major.map_or(Ok(0), |major| major.extract::<i64>())? >= 1;
    let copied = args::copy_mode(&copy, None)? == Some(true);
    let copy = copied
        .then(|| Request { copy: Some(true), subok: false, ..Request::default() }.convert(array));
    let copy = copy.transpose()?;
    let array = copy.as_ref().unwrap_or(array);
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

fn dtype_of(code: u8, bytes: usize) -> Option<DType> {
    if (code, bytes) == (BFLOAT, 2) {
        return Some(DType::of::<bf16>());
    }
    let (_, kind) = CODES.iter().find(|(own, _)| *own == code)?;
    // DLPack's float128 is IEEE's, which a longdouble need not be.
    number_dtype(kind.code(), bytes).filter(|dtype| !dtype.is_long_double()).cloned()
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
        let is_whole = tensor.lanes == 1 && tensor.bits % 8 == 0;
        let dtype = dtype_of(tensor.code, usize::from(tensor.bits / 8)).filter(|_| is_whole);
        let dtype = dtype.ok_or_else(|| unsupported("dtype"))?;
        if !READABLE.contains(&tensor.device[0]) {
            return Err(unsupported("device"));
        }
        if !(0..=strida_layout::MAX_DIMS as i32).contains(&tensor.ndim) {
            return Err(unsupported("number of dimensions"));
        }
        let read = |values: *const i64, unit: usize| {
            let each = (0..tensor.ndim as usize).map(|axis| values.add(axis).read() as isize);
            each.map(|value| value.saturating_mul(unit as isize)).collect::<Dims<_>>()
        };
        let shape = read(tensor.shape, 1)[..].to_shape()?;
        let layout = match tensor.strides.is_null() {
            true => Layout::contiguous(&shape, dtype.itemsize(), Order::C),
            false => Layout::new(&shape, &read(tensor.strides, dtype.itemsize())),
        }?;
        let address = tensor.data.expose_provenance().wrapping_add(tensor.byte_offset as usize);
        ffi::PyCapsule_SetName(given.as_ptr(), used);
        // The new capsule is kept out of reach, so that nobody can take the tensor again.
        let owner = Bound::new(py, Imported { _capsule: capsule(py, managed)?.unbind() })?;
        at_address(&owner, (address, read_only), layout, dtype).map(Some)
    }
}

/// The owner of a tensor that came through DLPack.
#[pyclass(name = "dlpack_owner", module = "strida", frozen)]
struct Imported {
    _capsule: Py<PyAny>,
}

fn from_dlpack<'py>(
    x: &Any<'py>,
    device: Optional<'_, 'py>,
    copy: Optional<'_, 'py>,
) -> Result<Bound<'py, NdArray>> {
    args::device(device)?;
    // Our own arrays share their memory through a view.
    if let (Some(own), None) = (x.exact::<NdArray>(), copy) {
        code_for(own.get().array())?;
        return NdArray::view_keeping(own);
    }
    let (py, options) = (x.py(), PyDict::new(x.py()));
    options.set_item(intern!(py, "dl_device"), device.map(|_| (CPU, 0)))?;
    options.set_item(intern!(py, "copy"), copy)?;
    options.set_item(intern!(py, "max_version"), (1, 0))?;
    let method = intern!(py, "__dlpack__");
    let capsule = match x.call_method(method, (), Some(&options)) {
        // An exporter from before version 1.0 takes none of them.
        Err(error) if error.is_instance_of::<PyTypeError>(py) && device.or(copy).is_none() => {
            x.call_method0(method)?
        }
        capsule => capsule?,
    };
    match import::<Versioned>(&capsule)? {
        Some(array) => Ok(array),
        None => import::<Legacy>(&capsule)?
            .ok_or_else(|| exception!(PyValueError, "expected an unused DLPack capsule")),
    }
}
