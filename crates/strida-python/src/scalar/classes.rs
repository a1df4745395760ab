//! NumPy's hierarchy of scalar classes.

use std::mem::offset_of;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyType};
use strida::{DType, Scalar};
use strida_dtype::Kind;

use super::native::with_native;
use super::{ScalarObject, allocate, slots};
use crate::capi::{Spec, leak, raw_slot};
use crate::error::{Result, raise};
use crate::free_list::FreeList;

/// Each abstract class below `generic`, and its base.
const ABSTRACT: [(&str, &str); 9] = [
    ("number", "generic"),
    ("integer", "number"),
    ("signedinteger", "integer"),
    ("unsignedinteger", "integer"),
    ("inexact", "number"),
    ("floating", "inexact"),
    ("complexfloating", "inexact"),
    ("flexible", "generic"),
    ("character", "flexible"),
];

const CONCRETE: &str = "float64 int64 bool float32 int32 uint8 complex128 int8 int16 uint16 uint32 \
    uint64 float16 complex64 datetime64 timedelta64 bfloat16";

/// The class of a dtype whose scalars hold their own value.
pub struct Concrete {
    pub class: Py<PyType>,
    pub dtype: DType,
    pub is_time: bool,
    pub form: Form,
    /// For an integer, its value as an index, if it fits.
    pub index: Option<unsafe fn(*const u8) -> Option<isize>>,
    /// NumPy's class for the same dtype, once that is known.
    pub twin: OnceLock<Py<PyType>>,
    /// Dead instances of a machine number, each of which keeps its count of the class.
    pub dead: FreeList,
}

/// How a scalar is made from the bytes of its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It is `True_` or `False_`.
    Truth,
    /// It is a number of this many bytes.
    Bytes1,
    Bytes2,
    Bytes4,
    Bytes8,
    Other,
}

pub struct Classes {
    pub generic: Py<PyType>,
    pub concrete: Vec<Concrete>,
}

/// A hash table that finds a [`Concrete`] by the address of its Python class, of NumPy's, or of its
/// dtype's class. None of those is ever freed. The GIL orders all access to it.
static BY_ADDRESS: [(AtomicUsize, AtomicPtr<Concrete>); 512] =
    [const { (AtomicUsize::new(0), AtomicPtr::new(std::ptr::null_mut())) }; _];

/// The slot that has `address`, or else the empty one where it belongs.
#[inline(always)]
fn slot_of(address: usize) -> &'static (AtomicUsize, AtomicPtr<Concrete>) {
    let mut place = scatter(address as u64, BY_ADDRESS.len());
    loop {
        let slot = &BY_ADDRESS[place % BY_ADDRESS.len()];
        let key = slot.0.load(Relaxed);
        if key == address || key == 0 {
            return slot;
        }
        place += 1;
    }
}

/// A hash of `bits` below `len`, which is a power of two.
#[inline(always)]
pub fn scatter(bits: u64, len: usize) -> usize {
    (bits.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - len.ilog2())) as usize
}

#[inline(always)]
fn find(address: usize) -> Option<&'static Concrete> {
    // SAFETY: a slot is null, or points into `CLASSES`.
    unsafe { slot_of(address).1.load(Relaxed).as_ref() }
}

fn insert(address: usize, concrete: &'static Concrete) {
    let slot = slot_of(address);
    slot.1.store(std::ptr::from_ref(concrete).cast_mut(), Relaxed);
    slot.0.store(address, Relaxed);
}

/// The class of the scalars of `dtype`, if they hold their own value.
#[inline(always)]
pub fn of_dtype(dtype: &DType) -> Option<&'static Concrete> {
    find(dtype.class().address())
}

/// The concrete class that `class` is, or whose twin in NumPy it is.
#[inline(always)]
pub fn of_class(class: *mut ffi::PyTypeObject) -> Option<&'static Concrete> {
    find(class.addr())
}

/// Our concrete class that the live type `class` is, or takes its layout from.
#[inline]
pub fn above(mut class: *mut ffi::PyTypeObject) -> Option<&'static Concrete> {
    while !class.is_null() {
        if let Some(concrete) = of_class(class) {
            return (concrete.class.as_ptr() == class.cast()).then_some(concrete);
        }
        // SAFETY: the type is alive, and so is its base.
        class = unsafe { ffi::PyType_GetSlot(class, ffi::Py_tp_base) }.cast();
    }
    None
}

/// Has the instances of NumPy's `class` read as ours are.
///
/// # Safety
/// They have an element of the native, numeric `dtype` right after their header, and never change.
pub unsafe fn add_twin(class: Bound<'_, PyType>, dtype: &DType) {
    if let Some(concrete) = of_dtype(dtype) {
        concrete.twin.get_or_init(|| class.clone().unbind());
        insert(class.into_ptr().addr(), concrete);
    }
}

static CLASSES: OnceLock<Classes> = OnceLock::new();
static TRUTHS: OnceLock<[Py<PyAny>; 2]> = OnceLock::new();

#[inline]
pub fn classes() -> &'static Classes {
    CLASSES.get().expect("importing the module made the classes")
}

/// `True_` or `False_`.
#[inline]
pub fn truth(py: Python<'_>, value: bool) -> Bound<'_, PyAny> {
    TRUTHS.get().expect("importing the module made both")[usize::from(value)].bind(py).clone()
}

fn concrete(module: &Bound<'_, PyModule>, name: &str) -> Result<Concrete> {
    let (py, dtype) = (module.py(), name.parse::<DType>()?);
    let base = match dtype.kind() {
        Kind::Int | Kind::Timedelta => "signedinteger",
        Kind::UInt => "unsignedinteger",
        Kind::Float => "floating",
        Kind::Complex => "complexfloating",
        _ => "generic",
    };
    let mut bases = vec![module.getattr(base)?.unbind()];
    bases.extend((name == "float64").then(|| py.get_type::<PyFloat>().into_any().unbind()));
    bases.extend((name == "complex128").then(|| py.get_type::<PyComplex>().into_any().unbind()));
    let is_time = dtype.time_unit().is_some();
    let number = offset_of!(ScalarObject, value) + dtype.itemsize().max(size_of::<u64>());
    let size = if is_time { size_of::<ScalarObject>() } else { number };
    let parameters = match dtype.kind() {
        Kind::Bool => "value=False, /",
        Kind::Complex => "real=0, imag=0, /",
        Kind::Datetime => "value=None, /, *args",
        Kind::Timedelta => "value=0, /, *args",
        _ => "value=0, /",
    };
    // `inspect.signature` reads the parameters from the head of the docstring.
    let doc = leak(&format!("{name}({parameters})\n--\n\nOne element of dtype {name}."));
    let mut slots = slots::concrete(&dtype);
    slots.push(raw_slot!(Py_tp_doc, doc));
    let class = Spec { name, bases, size, slots, ..Spec::default() }.create(module)?;
    let form = match dtype.itemsize() {
        _ if dtype.kind() == Kind::Bool => Form::Truth,
        1 => Form::Bytes1,
        2 => Form::Bytes2,
        4 => Form::Bytes4,
        8 if !is_time => Form::Bytes8,
        _ => Form::Other,
    };
    let index = with_native!(&dtype, index_reader(): i64 i32 u8 i8 i16 u16 u32 u64);
    Ok(Concrete {
        class: class.unbind(),
        dtype,
        is_time,
        form,
        index,
        twin: OnceLock::new(),
        dead: FreeList::new(),
    })
}

fn index_reader<T: Copy + TryInto<isize>>() -> unsafe fn(*const u8) -> Option<isize> {
    // SAFETY: the caller passes the value of a scalar of this type.
    |value| unsafe { value.cast::<T>().read() }.try_into().ok()
}

/// A `void` that has no array yet.
#[pyfunction]
fn _blank_scalar<'py>(class: &Bound<'py, PyType>) -> Result<Bound<'py, PyAny>> {
    let py = class.py();
    if !class.is_subclass(crate::glue::glue!(py, _scalars.void)?)? {
        raise!(PyTypeError, "cannot create '{}' instances", class.name()?);
    }
    // SAFETY: the class holds nothing but Python slots, which may be empty.
    Ok(unsafe {
        Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class.as_type_ptr(), 0))
    }?)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    let py = module.py();
    crate::add_functions!(module, _blank_scalar, slots::_scalar_item);
    let members = crate::ufunc::overrides::OF_SCALARS.to_vec();
    let generic = Spec { name: "generic", slots: slots::generic(), members, ..Spec::default() };
    let generic = generic.create(module)?.unbind();
    for (name, base) in ABSTRACT {
        let bases = vec![module.getattr(base)?.unbind()];
        Spec { name, bases, ..Spec::default() }.create(module)?;
    }
    let mut all: Vec<_> =
        CONCRETE.split(' ').map(|name| concrete(module, name)).collect::<Result<_>>()?;
    for (name, double) in [("longdouble", "float64"), ("clongdouble", "complex128")] {
        match strida_dtype::long_double_dtypes() {
            Some(_) => all.push(concrete(module, name)?),
            None => module.add(name, module.getattr(double)?)?,
        }
    }
    if CLASSES.set(Classes { generic, concrete: all }).is_err() {
        raise!(PyImportError, "strida cannot be loaded twice in one process");
    }
    for concrete in &classes().concrete {
        insert(concrete.class.as_ptr().addr(), concrete);
        insert(concrete.dtype.class().address(), concrete);
    }
    let boolean = of_dtype(&DType::of::<bool>()).expect("bool is in the list");
    let make_truth = |value: bool| {
        // SAFETY: this is the dtype's own class.
        unsafe { allocate(boolean.class.bind(py), boolean, Scalar::new(value).as_item()) }
    };
    let truths = [make_truth(false)?.unbind(), make_truth(true)?.unbind()];
    TRUTHS.get_or_init(|| truths);
    Ok(())
}
