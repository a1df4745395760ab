//! Making plain `ndarray` objects quickly.
//!
//! PyO3 makes an object through `object.__new__` and moves the value several times on the way, which
//! takes longer than the rest of `a[1:]`. An instance is only a header, the value and an empty list
//! of weak references, so this writes those directly, once a sample has shown where they lie.

use std::sync::OnceLock;

use pyo3::ffi;
use pyo3::impl_::pyclass::{PyClassImpl, PyClassItems};
use pyo3::prelude::*;

use super::NdArray;
use crate::error::Result;
use crate::spares::Spares;

#[repr(C)]
struct Instance {
    header: ffi::PyObject,
    value: NdArray,
    weak_references: *mut ffi::PyObject,
}

/// The class, if its instances are laid out as [`Instance`].
static CLASS: OnceLock<Py<pyo3::types::PyType>> = OnceLock::new();

static SPARES: Spares = Spares::new();

pyo3::inventory::submit! {
    type Inventory = <NdArray as PyClassImpl>::Inventory;
    Inventory::new(PyClassItems {
        methods: &[],
        slots: &[ffi::PyType_Slot { slot: ffi::Py_tp_free, pfunc: free as _ }],
    })
}

/// Takes the memory of an instance whose value is gone, and which the collector no longer tracks.
unsafe extern "C" fn free(object: *mut std::ffi::c_void) {
    // SAFETY: the interpreter holds the GIL. The object still names its class, and came from the
    // collector's allocator.
    unsafe {
        let class = ffi::Py_TYPE(object.cast());
        let is_plain = CLASS.get().is_some_and(|plain| plain.as_ptr() == class.cast());
        if !(is_plain && SPARES.keep(Python::assume_attached(), object.cast())) {
            ffi::PyObject_GC_Del(object);
        }
    }
}

/// Compares [`Instance`] with an object that PyO3 made.
pub fn inspect(py: Python<'_>) -> Result<()> {
    let sample = Bound::new(py, NdArray::holding(strida::zeros(0, "u1")?, None))?;
    let class = sample.get_type();
    let number = |name| class.getattr(name)?.extract::<isize>();
    let value = std::ptr::from_ref(sample.get()).addr() - sample.as_ptr().addr();
    let as_expected = value == std::mem::offset_of!(Instance, value)
        && number("__basicsize__")? == size_of::<Instance>() as isize
        && number("__weakrefoffset__")? == std::mem::offset_of!(Instance, weak_references) as isize
        && number("__flags__")? & ffi::Py_TPFLAGS_HAVE_GC as isize != 0;
    if as_expected {
        CLASS.get_or_init(|| class.unbind());
    }
    Ok(())
}

/// A new `ndarray` with the value that `make` gives, which must not panic.
#[inline(always)]
pub fn allocate(py: Python<'_>, make: impl FnOnce() -> NdArray) -> Result<Bound<'_, NdArray>> {
    let Some(class) = CLASS.get() else { return Ok(Bound::new(py, make())?) };
    // SAFETY: `inspect` checked the layout, and that instances come from the collector's allocator.
    // An array shows the collector no references, so it need not be tracked.
    unsafe {
        let object = match SPARES.take(py) {
            Some(spare) => ffi::PyObject_Init(spare.as_ptr(), class.as_ptr().cast()),
            None => ffi::PyObject_GC_New::<ffi::PyObject>(class.as_ptr().cast()),
        };
        let object = Bound::from_owned_ptr_or_err(py, object)?;
        let instance = object.as_ptr().cast::<Instance>();
        (&raw mut (*instance).value).write(make());
        (*instance).weak_references = std::ptr::null_mut();
        Ok(object.cast_into_unchecked())
    }
}

/// Whether `object` is an `ndarray` and of no subclass.
#[inline(always)]
pub fn is_plain(object: &Bound<'_, NdArray>) -> bool {
    match CLASS.get() {
        Some(class) => class.as_ptr() == object.get_type_ptr().cast(),
        None => object.is_exact_instance_of::<NdArray>(),
    }
}
