//! The `ndarray` class.
//!
//! An instance holds an [`ArcArray`], so every view keeps its own memory alive. A view also refers
//! to its `base`, because NumPy shows that, and because the array that made the memory is the one
//! that shows the objects in it to the cycle collector.
//!
//! Python's arrays are all mutable and may overlap, so the engine writes them as raw views. As in
//! NumPy, two threads that work on the same elements at once get unspecified values. Elements that
//! are objects are only ever touched under the GIL.

mod allocate;
pub mod array_struct;
mod attributes;
pub mod buffer;
mod conversions;
mod cycles;
mod dlpack;
mod exports;
mod flat;
pub mod index;
mod iterate;
mod methods;
pub mod operators;
mod placeholder;
mod products;
mod reductions;
mod revisions;
mod views;
mod writeback;

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use pyo3::prelude::*;
use pyo3::types::PyType;
use pyo3::{ffi, intern};
use strida::{ArcArray, Array, ArrayRef, ViewMut};

use self::allocate::Uninit;
use self::revisions::Revisions;
use crate::capi::{Get, Spec, class, instantiate};
use crate::deferred::{self, before_change};
use crate::error::{Result, raise};
use crate::{add_functions, scalar};

/// The value in an `ndarray`.
pub struct NdArray {
    /// The array as it was made. Only `resize`, `__setstate__` and computing a deferred one replace it.
    original: UnsafeCell<ArcArray>,
    state: State,
}

class!(NdArray);

// SAFETY: `original` is replaced only under the GIL, and while nobody has borrowed it.
unsafe impl Sync for NdArray {}

/// What Python needs beside the array. The GIL orders all access to the atomic fields.
struct State {
    /// The newest revision, if the array was ever changed in place; `DEFERRED` if it has no
    /// elements yet; null otherwise.
    latest: AtomicPtr<ArcArray>,
    revisions: OnceLock<Box<Mutex<Revisions>>>,
    base: Option<Py<PyAny>>,
    /// The interpreter's list of the weak references to this object.
    weak_references: AtomicPtr<ffi::PyObject>,
    /// The number of views that have this array as their base, and of its exports.
    dependants: AtomicUsize,
    /// The number of exports of this array's memory, if it is the owner; see `exports.rs`.
    exports: AtomicU32,
    /// Whether `base` is an `ndarray` that counts this one among its dependants.
    is_view: bool,
    /// Whether the cycle collector knows this object.
    is_tracked: AtomicBool,
    writeable: AtomicBool,
}

impl State {
    #[inline(always)]
    fn new(base: Option<Py<PyAny>>, is_view: bool, is_tracked: bool, writeable: bool) -> Self {
        Self {
            latest: AtomicPtr::default(),
            revisions: OnceLock::new(),
            base,
            weak_references: AtomicPtr::default(),
            dependants: AtomicUsize::new(0),
            exports: AtomicU32::new(0),
            is_view,
            is_tracked: is_tracked.into(),
            writeable: writeable.into(),
        }
    }

    /// The base, if this is a view of another `ndarray`.
    #[inline(always)]
    fn viewed_array<'a, 'py>(&'a self, py: Python<'py>) -> Option<&'a Bound<'py, NdArray>> {
        let base = self.base.as_ref().filter(|_| self.is_view)?;
        // SAFETY: the base of a view is an `ndarray`.
        Some(unsafe { base.bind(py).cast_unchecked() })
    }
}

impl Drop for State {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: an array is dropped under the GIL.
        let py = unsafe { Python::assume_attached() };
        if let Some(base) = self.viewed_array(py) {
            let dependants = &base.get().state.dependants;
            dependants.store(dependants.load(Relaxed) - 1, Relaxed);
        }
        drop(self.base.take().map(|base| base.into_bound(py)));
    }
}

impl NdArray {
    fn new(array: ArcArray, state: State) -> Self {
        Self { original: array.into(), state }
    }

    fn owning(array: Array) -> Self {
        let state = State::new(None, false, !array.dtype().is_plain(), array.flags().writeable());
        Self::new(array.into_shared(), state)
    }

    /// An `ndarray` that owns `array`.
    #[inline(always)]
    pub fn own(py: Python<'_>, array: Array) -> Result<Bound<'_, Self>> {
        let object = Uninit::new(py)?;
        let (is_tracked, writeable) = (!array.dtype().is_plain(), array.flags().writeable());
        Ok(object
            .with_array(array.into_shared())
            .finish(State::new(None, false, is_tracked, writeable)))
    }

    /// An `ndarray`, or a scalar if `array` has no axes: what ufuncs and reductions return.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn or_scalar(py: Python<'_>, array: Array) -> Result<Bound<'_, PyAny>> {
        if array.ndim() == 0 {
            return scalar::from_only_item(py, &array);
        }
        Ok(Self::own(py, array)?.into_any())
    }

    /// An array of the class of `model` that owns `array`.
    #[inline]
    pub fn like<'py>(model: &Bound<'py, Self>, array: Array) -> Result<Bound<'py, Self>> {
        if model.is_exact_instance_of::<Self>() {
            return Self::own(model.py(), array);
        }
        Self::owning(array).into_class(&model.get_type(), model)
    }

    /// Makes an instance of `ndarray` itself.
    fn into_object(self, py: Python<'_>) -> Result<Bound<'_, Self>> {
        let Self { original, state } = self;
        Ok(Uninit::new(py)?.with_array(original.into_inner()).finish(state))
    }

    /// Makes an instance of `class`. That of a subclass gets a call of `__array_finalize__(source)`.
    fn into_class<'py>(
        self,
        class: &Bound<'py, PyType>,
        source: &Bound<'py, PyAny>,
    ) -> Result<Bound<'py, Self>> {
        let py = class.py();
        if class.is(py.get_type::<Self>()) {
            return self.into_object(py);
        }
        self.state.is_tracked.store(true, Relaxed);
        let made = instantiate(class, self)?;
        let finalize = class.getattr(intern!(py, "__array_finalize__"))?;
        if !finalize.is_none() {
            finalize.call1((&made, source))?;
        }
        Ok(made)
    }

    #[inline(always)]
    fn original(&self) -> &ArcArray {
        // SAFETY: it is not replaced while it is borrowed; see `revisions.rs`.
        unsafe { &*self.original.get() }
    }

    /// The array, for making views.
    #[inline(always)]
    fn shared(&self) -> &ArcArray {
        if self.state.latest.load(Relaxed).is_null() { self.original() } else { self.revised() }
    }

    #[cold]
    fn revised(&self) -> &ArcArray {
        if self.is_deferred() {
            deferred::compute(self);
        }
        // SAFETY: a revision is not freed while it is borrowed; see `revisions.rs`.
        unsafe { self.state.latest.load(Relaxed).as_ref() }.unwrap_or(self.original())
    }

    /// The array, for reading.
    #[inline(always)]
    pub fn array(&self) -> &ArrayRef {
        self.shared()
    }

    /// The array, for writing. It may overlap the other operands of a call.
    #[inline]
    pub fn array_mut(&self) -> Result<ViewMut<'_>> {
        self.check_writeable()?;
        // SAFETY: it has been checked.
        Ok(unsafe { self.array_mut_unchecked() })
    }

    /// # Safety
    /// The array is writeable.
    #[inline]
    pub unsafe fn array_mut_unchecked(&self) -> ViewMut<'_> {
        // SAFETY: the array is writeable only if its memory may be written, and the binding keeps no
        // slice of the elements. On threads, see the head of this file.
        unsafe { self.shared().view_mut_unchecked() }
    }

    #[inline]
    pub fn is_writeable(&self) -> bool {
        self.state.writeable.load(Relaxed)
    }

    #[inline]
    pub fn check_writeable(&self) -> Result<()> {
        if !self.is_writeable() {
            raise!(PyValueError, "assignment destination is read-only");
        }
        before_change()
    }

    /// Makes the array read-only, as the results of `broadcast_to` and `diagonal` are.
    pub fn forbid_writing(&self) {
        self.state.writeable.store(false, Relaxed);
    }

    /// Whether the memory may be written, whatever this array's own flag says.
    fn may_become_writeable(&self, py: Python<'_>) -> bool {
        if !self.state.is_view {
            return self.original().flags().writeable();
        }
        std::iter::successors(self.state.viewed_array(py), |base| base.get().state.viewed_array(py))
            .any(|base| base.get().is_writeable())
    }

    pub fn owns_data(&self) -> bool {
        self.state.base.is_none() && self.original().flags().owns_data()
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    let slots = [
        allocate::slots(),
        buffer::slots(),
        conversions::slots(),
        cycles::slots(),
        index::slots(),
        iterate::slots(),
        operators::slots(),
    ];
    let members = [
        array_struct::MEMBERS,
        attributes::MEMBERS,
        conversions::MEMBERS,
        dlpack::MEMBERS,
        exports::MEMBERS,
        methods::MEMBERS,
        operators::MEMBERS,
        crate::ufunc::overrides::OF_ARRAYS,
        products::MEMBERS,
        reductions::MEMBERS,
        revisions::MEMBERS,
        &crate::routines::methods(),
    ];
    let (slots, members, flags) = (slots.concat(), members.concat(), ffi::Py_TPFLAGS_HAVE_GC);
    NdArray::create_class(
        module,
        Spec { name: "ndarray", flags, slots, members, ..Spec::default() },
    )?;
    module.add_class::<flat::FlatIter>()?;
    crate::capi::add_to_module(
        module,
        &[buffer::FUNCTIONS, products::FUNCTIONS, dlpack::FUNCTIONS].concat(),
    )?;
    add_functions!(module, buffer::_from_bytes, buffer::_from_buffer, buffer::_from_address);
    add_functions!(module, attributes::_info, array_struct::_read_array_struct);
    Ok(())
}
