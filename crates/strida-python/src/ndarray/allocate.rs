//! Making and freeing plain `ndarray` objects quickly.
//!
//! PyO3 makes an object through `object.__new__` and moves the value several times on the way, which
//! takes longer than the rest of `a[1:]`. An instance is only a header, the value and an empty list
//! of weak references, so this writes those directly, once a sample has shown where they lie.

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;

use pyo3::ffi;
use pyo3::prelude::*;

use super::{Memory, NdArray};
use crate::error::Result;
use crate::interpose::Behind;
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

static FREE: Behind<ffi::destructor> = Behind::new();

/// Frees an instance that takes no other Python object with it, and leaves any other to PyO3.
unsafe extern "C" fn free(object: *mut ffi::PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes the last reference to an `ndarray`. One of no
    // subclass is an `Instance` from the collector's allocator, and holds a count of its class.
    unsafe {
        let (py, class) = (Python::assume_attached(), ffi::Py_TYPE(object).cast());
        let instance = object.cast::<Instance>();
        let value = &raw mut (*instance).value;
        let simple = CLASS.get().is_some_and(|plain| plain.as_ptr() == class)
            && (*instance).weak_references.is_null()
            && (*value).revisions.get().is_none()
            && (*value).base.as_ref().is_none_or(|base| ffi::Py_REFCNT(base.as_ptr()) > 1)
            && (*value).first().array().dtype().kind().is_numeric()
            && (matches!((*value).first(), Memory::Shared(_)) || (*value).owns_data());
        if !simple {
            return free_in_turn(object);
        }
        ffi::PyObject_GC_UnTrack(object.cast());
        let base = (*value).leave_base(py);
        value.drop_in_place();
        if !SPARES.keep(py, object) {
            ffi::PyObject_GC_Del(object.cast());
        }
        drop(base);
        ffi::Py_DECREF(class);
    }
}

/// Frees any instance. A long chain of arrays, each of which holds the next, would overflow the
/// stack, so those that lie deep in one wait until the outermost is done.
///
/// # Safety
/// As for a destructor of the class.
#[inline(never)]
unsafe fn free_in_turn(object: *mut ffi::PyObject) {
    const DEEPEST: usize = 32;
    thread_local! {
        static DEPTH: Cell<usize> = const { Cell::new(0) };
        static WAITING: RefCell<Vec<*mut ffi::PyObject>> = const { RefCell::new(Vec::new()) };
    }
    let depth = DEPTH.get();
    // SAFETY: the caller's promise. Nothing can reach an object that waits: it has no references,
    // and the collector no longer tracks it.
    unsafe {
        ffi::PyObject_GC_UnTrack(object.cast());
        if depth >= DEEPEST && WAITING.try_with(|all| all.borrow_mut().push(object)).is_ok() {
            return;
        }
        DEPTH.set(depth + 1);
        FREE.get()(object);
        while depth == 0
            && let Ok(Some(next)) = WAITING.try_with(|all| all.borrow_mut().pop())
        {
            FREE.get()(next);
        }
        DEPTH.set(depth);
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
        // SAFETY: this is the type of that slot, and the class was only just made.
        unsafe { FREE.interpose(&class, ffi::Py_tp_dealloc, free) }?;
        CLASS.get_or_init(|| class.unbind());
    }
    Ok(())
}

/// A new `ndarray` with the value that `make` gives, which must not panic.
#[inline(always)]
pub fn allocate(py: Python<'_>, make: impl FnOnce() -> NdArray) -> Result<Bound<'_, NdArray>> {
    let Some(class) = CLASS.get() else { return Ok(Bound::new(py, make())?) };
    // SAFETY: `inspect` checked the layout, and that instances come from the collector's allocator.
    // The collector need only track an array that holds objects.
    unsafe {
        let object = match SPARES.take(py) {
            Some(spare) => ffi::PyObject_Init(spare.as_ptr(), class.as_ptr().cast()),
            None => ffi::PyObject_GC_New::<ffi::PyObject>(class.as_ptr().cast()),
        };
        let object = Bound::from_owned_ptr_or_err(py, object)?;
        let instance = object.as_ptr().cast::<Instance>();
        (&raw mut (*instance).value).write(make());
        (*instance).weak_references = std::ptr::null_mut();
        if !(*instance).value.first().array().dtype().is_plain() {
            ffi::PyObject_GC_Track(object.as_ptr().cast());
        }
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
