//! NumPy's hierarchy of scalar classes.

use std::mem::offset_of;
use std::sync::OnceLock;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyType};
use strida::{DType, Scalar, c128};
use strida_dtype::Kind;

use super::{ScalarObject, allocate, slots};
use crate::capi::{Spec, leak, raw_slot};
use crate::error::{Result, raise};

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

/// The commonest come first, since the list is searched in order.
const CONCRETE: &str = "float64 int64 bool float32 int32 uint8 complex128 int8 int16 uint16 uint32 \
    uint64 float16 complex64 datetime64 timedelta64 bfloat16";

/// The class of a dtype whose scalars hold their own value.
pub struct Concrete {
    pub class: Py<PyType>,
    pub dtype: DType,
    pub is_time: bool,
}

pub struct Classes {
    pub generic: Py<PyType>,
    concrete: Vec<Concrete>,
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

impl Classes {
    #[inline]
    pub fn of_dtype(&self, dtype: &DType) -> Option<&Concrete> {
        self.concrete.iter().find(|concrete| concrete.dtype.class() == dtype.class())
    }

    #[inline]
    pub fn exactly(&self, class: *mut ffi::PyTypeObject) -> Option<&Concrete> {
        self.concrete.iter().find(|concrete| concrete.class.as_ptr() == class.cast())
    }

    /// The concrete class that the live type `class` is, or takes its layout from.
    #[inline]
    pub fn above(&self, mut class: *mut ffi::PyTypeObject) -> Option<&Concrete> {
        while !class.is_null() {
            if let Some(concrete) = self.exactly(class) {
                return Some(concrete);
            }
            // SAFETY: the type is alive, and so is its base.
            class = unsafe { ffi::PyType_GetSlot(class, ffi::Py_tp_base) }.cast();
        }
        None
    }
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
    Ok(Concrete { class: class.unbind(), dtype, is_time })
}

/// The stable ABI does not promise where a `float` or a `complex` keeps its value, so look.
fn check_layouts(py: Python<'_>) -> Result<()> {
    let z = c128::new(1.5, -2.25);
    let samples = [
        (PyFloat::new(py, z.re).into_any(), &[z.re][..]),
        (PyComplex::from_doubles(py, z.re, z.im).into_any(), &[z.re, z.im][..]),
    ];
    for (sample, parts) in samples {
        let size: usize = sample.get_type().getattr("__basicsize__")?.extract()?;
        let value =
            sample.as_ptr().wrapping_byte_add(offset_of!(ScalarObject, value)).cast::<f64>();
        let as_expected = size == offset_of!(ScalarObject, value) + size_of_val(parts)
            // SAFETY: the object is that large.
            && unsafe { std::slice::from_raw_parts(value, parts.len()) } == parts;
        if !as_expected {
            raise!(
                PyImportError,
                "strida needs an interpreter whose floats are laid out as CPython's"
            );
        }
    }
    Ok(())
}

/// A `void` that has no array yet.
#[pyfunction]
fn _blank_scalar<'py>(class: &Bound<'py, PyType>) -> Result<Bound<'py, PyAny>> {
    let py = class.py();
    if !class.is(crate::glue::glue!(py, _scalars.void)?) {
        raise!(PyTypeError, "cannot create '{}' instances", class.name()?);
    }
    // SAFETY: the class holds nothing but a Python slot, which may be empty.
    Ok(unsafe {
        Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class.as_type_ptr(), 0))
    }?)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    let py = module.py();
    check_layouts(py)?;
    crate::add_functions!(module, _blank_scalar, slots::_scalar_item);
    let generic = Spec { name: "generic", slots: slots::generic(), ..Spec::default() };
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
    let boolean = classes().of_dtype(&DType::of::<bool>()).expect("bool is in the list");
    let make_truth = |value: bool| {
        // SAFETY: this is the dtype's own class.
        unsafe { allocate(boolean.class.bind(py), boolean, Scalar::new(value).as_item()) }
    };
    let truths = [make_truth(false)?.unbind(), make_truth(true)?.unbind()];
    TRUTHS.get_or_init(|| truths);
    Ok(())
}
