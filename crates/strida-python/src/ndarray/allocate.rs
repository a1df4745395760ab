//! Making and freeing `ndarray` objects.
//!
//! Most arrays are instances of `ndarray` itself that hold numbers. They cannot be part of a cycle,
//! so the collector is not told of them, and their memory goes to a free list.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;
use pyo3::{PyTypeInfo, ffi};

use super::NdArray;
use crate::capi::{self, Get, Instance, raw_slot, table_slot};
use crate::error::Result;
use crate::free_list::FreeList;
use crate::gil::attach;

static FREE_LIST: FreeList = FreeList::new();

pub fn slots() -> Vec<ffi::PyType_Slot> {
    let weak_references = ffi::PyMemberDef {
        name: c"__weaklistoffset__".as_ptr(),
        type_code: ffi::Py_T_PYSSIZET,
        offset: offset_of!(Instance<NdArray>, value.weak_references) as _,
        flags: ffi::Py_READONLY,
        doc: std::ptr::null(),
    };
    vec![raw_slot!(Py_tp_dealloc, dealloc), table_slot(ffi::Py_tp_members, vec![weak_references])]
}

/// A new instance of `ndarray` itself, with the value that `make` gives. It must not panic.
#[inline(always)]
pub fn allocate(py: Python<'_>, make: impl FnOnce() -> NdArray) -> Result<Bound<'_, NdArray>> {
    let class = NdArray::type_object_raw(py);
    // SAFETY: the memory is that of an untracked instance, and gets its value before anything runs.
    unsafe {
        let object = match FREE_LIST.pop(py) {
            Some(block) => ffi::PyObject_Init(block.as_ptr(), class),
            None => ffi::PyObject_GC_New::<ffi::PyObject>(class),
        };
        let object = Bound::from_owned_ptr_or_err(py, object)?.cast_into_unchecked::<NdArray>();
        value_of(object.as_ptr()).write(make());
        if object.get().is_tracked.load(Relaxed) {
            ffi::PyObject_GC_Track(object.as_ptr().cast());
        }
        Ok(object)
    }
}

/// Tells the collector of an array that has come to hold objects.
pub fn track(array: &Bound<'_, NdArray>) {
    array.get().is_tracked.store(true, Relaxed);
    // SAFETY: the object is complete, and is tracked once.
    unsafe {
        if ffi::PyObject_GC_IsTracked(array.as_ptr()) == 0 {
            ffi::PyObject_GC_Track(array.as_ptr().cast());
        }
    }
}

#[inline(always)]
fn value_of(object: *mut ffi::PyObject) -> *mut NdArray {
    object.wrapping_byte_add(offset_of!(Instance<NdArray>, value)).cast()
}

impl NdArray {
    /// Whether freeing the array runs no Python code, and frees no other object.
    #[inline(always)]
    fn is_simple_to_free(&self) -> bool {
        let is_last_holder = |base: &Py<PyAny>| {
            // SAFETY: the base is alive.
            !self.is_view || unsafe { ffi::Py_REFCNT(base.as_ptr()) } == 1
        };
        self.weak_references.load(Relaxed).is_null()
            && self.revisions.get().is_none()
            && self.original().dtype().kind().is_numeric()
            && self.base.as_ref().map_or_else(|| self.owns_data(), |base| !is_last_holder(base))
    }
}

unsafe extern "C" fn dealloc(object: *mut ffi::PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes a dead `ndarray`, which holds a count of its
    // class. Only the memory of an instance of `ndarray` itself goes to the free list.
    unsafe {
        let (py, class, value) =
            (Python::assume_attached(), ffi::Py_TYPE(object), value_of(object));
        if class != NdArray::type_object_raw(py) || !(*value).is_simple_to_free() {
            return dealloc_without_deep_recursion(object);
        }
        ffi::PyObject_GC_UnTrack(object.cast());
        value.drop_in_place();
        if !FREE_LIST.push(py, object) {
            ffi::PyObject_GC_Del(object.cast());
        }
        ffi::Py_DECREF(class.cast());
    }
}

/// Frees any instance. A long chain of arrays, each of which holds the next, would overflow the
/// stack, so those that lie deep in one wait until the outermost is done.
///
/// # Safety
/// As for a `tp_dealloc` of the class.
#[inline(never)]
unsafe fn dealloc_without_deep_recursion(object: *mut ffi::PyObject) {
    const MAX_DEPTH: usize = 32;
    thread_local! {
        static DEPTH: Cell<usize> = const { Cell::new(0) };
        static WAITING: RefCell<Vec<*mut ffi::PyObject>> = const { RefCell::new(Vec::new()) };
    }
    let depth = DEPTH.get();
    // SAFETY: the caller's promise. Nothing can reach an object that waits: it has no references,
    // and the collector no longer tracks it.
    unsafe {
        ffi::PyObject_GC_UnTrack(object.cast());
        if depth >= MAX_DEPTH && WAITING.try_with(|all| all.borrow_mut().push(object)).is_ok() {
            return;
        }
        DEPTH.set(depth + 1);
        let mut next = Some(object);
        while let Some(object) = next {
            if !(*value_of(object)).weak_references.load(Relaxed).is_null() {
                ffi::PyObject_ClearWeakRefs(object);
            }
            attach(|_| value_of(object).drop_in_place());
            capi::free(object);
            let waiting = || WAITING.try_with(|all| all.borrow_mut().pop()).ok()?;
            next = if depth == 0 { waiting() } else { None };
        }
        DEPTH.set(depth);
    }
}
