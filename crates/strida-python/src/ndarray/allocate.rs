//! Making and freeing `ndarray` objects.
//!
//! Most arrays are instances of `ndarray` itself that hold numbers. They cannot be part of a cycle,
//! so the collector is not told of them, and their memory goes to a free list.
//!
//! A loop that slices an array makes and drops a view at each step, and the two atomic changes to
//! the count of the memory would be a quarter of that. So a dead view keeps its count while it is on
//! its free list, for the next view of the same memory. The list is emptied whenever an array gives
//! up memory that is shared, so it never keeps memory alive.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::prelude::*;
use pyo3::{PyTypeInfo, ffi};
use strida::raw::OwnedOperand;
use strida::{ArcArray, Array, ArrayRef};

use super::{NdArray, State};
use crate::capi::{self, Get, Instance, raw_slot, table_slot};
use crate::error::{Result, fetch};
use crate::free_list::FreeList;
use crate::gil::attach;

static FREE_LIST: FreeList = FreeList::new();
/// Objects that still hold an array, but no `State`.
static DEAD_VIEWS: FreeList = FreeList::new();
/// The same, for deferred arrays that never got their elements.
static DEAD_PLACEHOLDERS: FreeList = FreeList::new();

pub fn slots() -> Vec<ffi::PyType_Slot> {
    let weak_references = ffi::PyMemberDef {
        name: c"__weaklistoffset__".as_ptr(),
        type_code: ffi::Py_T_PYSSIZET,
        offset: offset_of!(Instance<NdArray>, value.state.weak_references) as _,
        flags: ffi::Py_READONLY,
        doc: std::ptr::null(),
    };
    vec![raw_slot!(Py_tp_dealloc, dealloc), table_slot(ffi::Py_tp_members, vec![weak_references])]
}

/// A new instance of `ndarray` itself that has no `State` yet, and an array only if `HAS_ARRAY`.
///
/// The two are written in place, one after the other, since moving them together takes longer.
pub struct Uninit<'py, const HAS_ARRAY: bool>(*mut ffi::PyObject, Python<'py>);

impl<'py> Uninit<'py, false> {
    #[inline(always)]
    pub fn new(py: Python<'py>) -> Result<Self> {
        let class = NdArray::type_object_raw(py);
        // SAFETY: a block on the list is the memory of an untracked instance.
        let object = unsafe {
            match FREE_LIST.pop(py) {
                Some(block) => ffi::PyObject_Init(block.as_ptr(), class),
                None => ffi::PyObject_GC_New::<ffi::PyObject>(class),
            }
        };
        if object.is_null() { Err(fetch(py)) } else { Ok(Self(object, py)) }
    }

    #[inline(always)]
    pub fn with_array(self, array: ArcArray) -> Uninit<'py, true> {
        // SAFETY: the object has room for an array, and holds none.
        unsafe { array_of(self.0).write(array) };
        Uninit(self.0, self.1)
    }
}

impl<'py> Uninit<'py, true> {
    #[inline(always)]
    pub fn with_clone_of(source: &Bound<'py, NdArray>) -> Result<Self> {
        let py = source.py();
        let Some(block) = DEAD_VIEWS.pop(py) else {
            return Ok(Uninit::new(py)?.with_array(source.get().shared().clone()));
        };
        // SAFETY: a block on this list is the memory of an untracked instance, and holds an array.
        unsafe {
            (*array_of(block.as_ptr())).clone_from(source.get().shared());
            Ok(Self(ffi::PyObject_Init(block.as_ptr(), NdArray::type_object_raw(py)), py))
        }
    }

    /// An object with the array of a [placeholder](NdArray::placeholder), if a dead one is kept.
    #[inline(always)]
    pub fn with_placeholder(py: Python<'py>) -> Option<Self> {
        let block = DEAD_PLACEHOLDERS.pop(py)?.as_ptr();
        // SAFETY: a block on this list is the memory of an untracked instance, and holds an array.
        Some(Self(unsafe { ffi::PyObject_Init(block, NdArray::type_object_raw(py)) }, py))
    }

    #[inline(always)]
    pub fn finish(self, mut state: State) -> Bound<'py, NdArray> {
        let is_tracked = *state.is_tracked.get_mut();
        // SAFETY: this completes the object, which is not tracked yet and has one reference.
        unsafe {
            (&raw mut (*value_of(self.0)).state).write(state);
            if is_tracked {
                ffi::PyObject_GC_Track(self.0.cast());
            }
            Bound::from_owned_ptr(self.1, self.0).cast_into_unchecked()
        }
    }
}

/// Frees the dead views, each of which shares the memory of an array that is alive.
#[inline(never)]
pub fn free_dead_views(py: Python<'_>) {
    while let Some(block) = DEAD_VIEWS.pop(py) {
        // SAFETY: a block on this list is the memory of an untracked instance, and holds an array.
        unsafe {
            array_of(block.as_ptr()).drop_in_place();
            recycle(py, block.as_ptr());
        }
    }
}

/// # Safety
/// `block` is the memory of an untracked instance of `ndarray` itself, and holds no value.
#[inline(always)]
unsafe fn recycle(py: Python<'_>, block: *mut ffi::PyObject) {
    if !FREE_LIST.push(py, block) {
        // SAFETY: the caller's promise.
        unsafe { ffi::PyObject_GC_Del(block.cast()) }
    }
}

/// Tells the collector of an array that has come to hold objects.
pub fn track(array: &Bound<'_, NdArray>) {
    array.get().state.is_tracked.store(true, Relaxed);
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

#[inline(always)]
fn array_of(object: *mut ffi::PyObject) -> *mut ArcArray {
    object.wrapping_byte_add(offset_of!(Instance<NdArray>, value.original)).cast()
}

impl NdArray {
    /// As [`or_scalar`](Self::or_scalar), for the result of a call. The array is moved only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn from_result(
        py: Python<'_>,
        made: strida::Result<OwnedOperand>,
    ) -> Result<Bound<'_, PyAny>> {
        let object = match &made {
            Ok(array) if array.ndim() == 0 => {
                return crate::scalar::from_only_item(py, ArrayRef::from_operand(array));
            }
            Ok(_) => Uninit::new(py)?,
            Err(error) => return Err(error.clone().into()),
        };
        let Ok(array) = made.map(Array::from) else { unreachable!() };
        let state = State::new(None, false, !array.dtype().is_plain(), true);
        Ok(object.with_array(array.into_shared()).finish(state).into_any())
    }

    /// Whether freeing the array runs no Python code, and frees no other object.
    #[inline(always)]
    fn is_simple_to_free(&self) -> bool {
        let is_last_holder = |base: &Py<PyAny>| {
            // SAFETY: the base is alive.
            !self.state.is_view || unsafe { ffi::Py_REFCNT(base.as_ptr()) } == 1
        };
        self.state.weak_references.load(Relaxed).is_null()
            && self.state.revisions.get().is_none()
            && self.original().dtype().kind().is_numeric()
            && self
                .state
                .base
                .as_ref()
                .map_or_else(|| self.owns_data(), |base| !is_last_holder(base))
    }
}

unsafe extern "C" fn dealloc(object: *mut ffi::PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes a dead `ndarray`, which holds a count of its
    // class. Only the memory of an instance of `ndarray` itself goes to the free list.
    unsafe {
        let (py, class, value) =
            (Python::assume_attached(), ffi::Py_TYPE(object), value_of(object));
        let is_placeholder = (*value).is_deferred() && forget_deferred(py, object);
        if class != NdArray::type_object_raw(py) || !(*value).is_simple_to_free() {
            return dealloc_without_deep_recursion(object);
        }
        if (*value).state.is_tracked.load(Relaxed) {
            ffi::PyObject_GC_UnTrack(object.cast());
        }
        let is_view = (*value).state.is_view;
        (&raw mut (*value).state).drop_in_place();
        let list = if is_view { &DEAD_VIEWS } else { &DEAD_PLACEHOLDERS };
        if !((is_view || is_placeholder) && list.push(py, object)) {
            if !is_view && (*array_of(object)).ref_count() > 1 {
                free_dead_views(py);
            }
            array_of(object).drop_in_place();
            recycle(py, object);
        }
        ffi::Py_DECREF(class.cast());
    }
}

/// Tells its graph of the death of a deferred array. That can free other objects. Says whether it is
/// still without elements.
///
/// # Safety
/// `object` is such an array.
#[cold]
unsafe fn forget_deferred(py: Python<'_>, object: *mut ffi::PyObject) -> bool {
    // SAFETY: the caller's promise. It holds numbers, so the collector does not track it, and a weak
    // reference does not lead to an object that has no references.
    crate::deferred::forget(py, unsafe { &*value_of(object) })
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
            if !(*value_of(object)).state.weak_references.load(Relaxed).is_null() {
                ffi::PyObject_ClearWeakRefs(object);
            }
            attach(|py| {
                free_dead_views(py);
                value_of(object).drop_in_place();
            });
            capi::free(object);
            let waiting = || WAITING.try_with(|all| all.borrow_mut().pop()).ok()?;
            next = if depth == 0 { waiting() } else { None };
        }
        DEPTH.set(depth);
    }
}
