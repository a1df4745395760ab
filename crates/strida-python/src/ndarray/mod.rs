//! The `ndarray` class: a layout over memory that it owns or shares.
//!
//! Python's arrays are all mutable and may overlap, so the engine sees them as raw views. As in
//! NumPy, two threads that work on the same elements at once get unspecified values. Elements that
//! are objects are only ever touched under the GIL.

mod allocate;
pub mod array_struct;
mod attributes;
mod buffer;
mod cycles;
mod dlpack;
mod exports;
mod flat;
pub mod index;
mod methods;
mod numbers;
pub mod operators;
mod overlapping;
mod reductions;
mod revisions;
mod slots;
mod text;
mod views;

use std::cell::UnsafeCell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize, Ordering::Relaxed};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyType;
use strida::raw;
use strida::{Array, ArrayRef, CowArray, View, ViewMut};
use strida_dtype::Item;

use self::revisions::Revisions;
use crate::error::{Result, raise};
use crate::glue::instantiate;
use crate::routines::fuse::before_change;
use crate::{add_functions, scalar};

/// An N-dimensional array of elements of one dtype.
#[pyclass(name = "ndarray", module = "strida", frozen, subclass, weakref, sequence)]
pub struct NdArray {
    /// Replaced only by `resize` and `__setstate__`.
    first: UnsafeCell<Memory>,
    /// The newest form, if the array was ever changed in place; null otherwise.
    latest: AtomicPtr<Memory>,
    revisions: OnceLock<Box<std::sync::Mutex<Revisions>>>,
    base: Option<Py<PyAny>>,
    /// The number of views and exports that have this array as their base. The GIL orders access.
    loans: AtomicUsize,
    /// The number of exports of this array's memory, if it is the owner; see `exports.rs`.
    exports: AtomicU32,
    writeable: AtomicBool,
}

// SAFETY: `first` is replaced only under the GIL, and while nobody has borrowed it.
unsafe impl Sync for NdArray {}

impl Drop for NdArray {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: an array is dropped under the GIL.
        self.leave_base(unsafe { Python::assume_attached() });
    }
}

enum Memory {
    Held(Array),
    /// Kept alive by `base`, or by an earlier form.
    Shared(View<'static>),
}

impl Memory {
    #[inline]
    fn array(&self) -> &ArrayRef {
        match self {
            Self::Held(array) => array,
            Self::Shared(view) => view,
        }
    }

    /// # Safety
    /// The memory outlives the value.
    #[inline(always)]
    unsafe fn shared(view: View<'_>) -> Self {
        // SAFETY: the caller's promise; only the lifetime changes.
        Self::Shared(unsafe { std::mem::transmute::<View<'_>, View<'static>>(view) })
    }
}

impl NdArray {
    #[inline(always)]
    fn with(first: Memory, base: Option<Py<PyAny>>, writeable: bool) -> Self {
        let (latest, writeable) = (AtomicPtr::default(), writeable.into());
        let (first, loans, exports) = (first.into(), AtomicUsize::new(0), AtomicU32::new(0));
        Self { first, latest, revisions: OnceLock::new(), base, loans, exports, writeable }
    }

    #[inline(always)]
    fn first(&self) -> &Memory {
        // SAFETY: it is not replaced while it is borrowed; see `revisions.rs`.
        unsafe { &*self.first.get() }
    }

    /// Ends a view's loan, and gives up the reference to the base.
    #[inline(always)]
    fn leave_base<'py>(&mut self, py: Python<'py>) -> Option<Bound<'py, PyAny>> {
        let base = self.base.take()?.into_bound(py);
        if let Memory::Shared(_) = self.first() {
            // SAFETY: only `sharing` gives shared memory a base, and that is an array.
            let loans = &unsafe { base.cast_unchecked::<Self>() }.get().loans;
            loans.store(loans.load(Relaxed) - 1, Relaxed);
        }
        Some(base)
    }

    #[inline(always)]
    fn holding(array: Array, base: Option<Py<PyAny>>) -> Self {
        let writeable = array.flags().writeable();
        Self::with(Memory::Held(array), base, writeable)
    }

    /// An `ndarray` that owns `array`.
    #[inline(always)]
    pub fn own(py: Python<'_>, array: Array) -> Result<Bound<'_, Self>> {
        allocate::allocate(
            py,
            #[inline(always)]
            || Self::holding(array, None),
        )
    }

    /// An `ndarray`, or a scalar if `array` has no axes: what ufuncs and reductions return.
    #[inline]
    pub fn or_scalar(py: Python<'_>, array: Array) -> Result<Bound<'_, PyAny>> {
        if array.ndim() == 0 {
            return scalar::from_item(py, array.operand().item(&[])?);
        }
        Ok(Self::own(py, array)?.into_any())
    }

    /// An array of the class of `model` that owns `array`.
    pub fn like<'py>(model: &Bound<'py, Self>, array: Array) -> Result<Bound<'py, Self>> {
        Self::holding(array, None).into_class_of(model)
    }

    /// What `make` gives for `parent`: a view that shares its memory, or a copy. It has the class
    /// of `parent`.
    #[inline]
    pub fn derive<'py, 'a, R: Into<CowArray<'a>>>(
        parent: &'a Bound<'py, Self>,
        make: impl FnOnce(&'a ArrayRef) -> strida::Result<R>,
    ) -> Result<Bound<'py, Self>> {
        let source = parent.get().array();
        match make(source)?.into() {
            CowArray::Owned(copy) => Self::like(parent, copy),
            // SAFETY: the view lies inside the parent.
            CowArray::View(view) if lies_inside(&view, source) => unsafe {
                Self::view_of(parent, view)
            },
            CowArray::View(other) => Self::like(parent, other.copy()?),
        }
    }

    /// A view with the class of `parent`.
    ///
    /// # Safety
    /// `view` reaches only memory that `parent` keeps alive.
    #[inline(always)]
    pub unsafe fn view_of<'py>(
        parent: &Bound<'py, Self>,
        view: View<'_>,
    ) -> Result<Bound<'py, Self>> {
        let class = parent.get_type_ptr();
        if !allocate::is_plain(parent) {
            // SAFETY: the caller's promise.
            return unsafe { Self::sharing(parent, view, class) }.into_class_of(parent);
        }
        allocate::allocate(
            parent.py(),
            // SAFETY: the caller's promise.
            #[inline(always)]
            || unsafe { Self::sharing(parent, view, class) },
        )
    }

    /// # Safety
    /// As for [`view_of`](Self::view_of).
    #[inline(always)]
    unsafe fn sharing(
        parent: &Bound<'_, Self>,
        view: View<'_>,
        class: *mut pyo3::ffi::PyTypeObject,
    ) -> Self {
        let (py, own) = (parent.py(), parent.get());
        // A view of a view skips those between, unless that would change the base's class.
        let (mut base, mut between) = (parent.as_any(), own);
        while let (Memory::Shared(_), Some(further)) = (between.first(), &between.base)
            && further.bind(py).get_type_ptr() == class
            && between.revisions.get().is_none()
        {
            base = further.bind(py);
            // SAFETY: only this function gives shared memory a base, and that is an array.
            between = unsafe { base.cast_unchecked::<Self>() }.get();
        }
        between.loans.store(between.loans.load(Relaxed) + 1, Relaxed);
        let base = base.clone().unbind();
        // SAFETY: the caller's promise, and `base` keeps alive all that `parent` does.
        Self::with(unsafe { Memory::shared(view) }, Some(base), own.is_writeable())
    }

    /// `array` as a plain `ndarray`.
    pub fn without_subclass<'py>(array: &Bound<'py, Self>) -> Result<Bound<'py, Self>> {
        if array.is_exact_instance_of::<Self>() {
            return Ok(array.clone());
        }
        Self::view_as_class(array, array.get().array().view(), &array.py().get_type::<Self>())
    }

    fn view_as_class<'py>(
        parent: &Bound<'py, Self>,
        view: View<'_>,
        class: &Bound<'py, PyType>,
    ) -> Result<Bound<'py, Self>> {
        if !lies_inside(&view, parent.get().array()) {
            raise!(PyValueError, "the view reaches outside its array");
        }
        // SAFETY: the view lies inside the parent.
        unsafe { Self::sharing(parent, view, class.as_type_ptr()) }.into_class(class, parent)
    }

    #[inline]
    fn into_class_of<'py>(self, model: &Bound<'py, Self>) -> Result<Bound<'py, Self>> {
        if allocate::is_plain(model) {
            return allocate::allocate(model.py(), || self);
        }
        self.into_class(&model.get_type(), model)
    }

    /// Makes an instance of `class`, and calls its `__array_finalize__` with `source`.
    fn into_class<'py>(
        self,
        class: &Bound<'py, PyType>,
        source: &Bound<'py, PyAny>,
    ) -> Result<Bound<'py, Self>> {
        let py = class.py();
        if class.is(py.get_type::<Self>()) {
            return Ok(Bound::new(py, self)?);
        }
        if !class.is_subclass_of::<Self>()? {
            raise!(PyValueError, "Type must be a sub-type of ndarray type");
        }
        // SAFETY: the class was just checked.
        let made = unsafe { instantiate(class, self.into()) }?;
        let finalize = class.getattr(intern!(py, "__array_finalize__"))?;
        if !finalize.is_none() {
            finalize.call1((&made, source))?;
        }
        Ok(made)
    }

    #[inline]
    fn memory(&self) -> &Memory {
        // SAFETY: a form is not freed while it is borrowed; see `revisions.rs`.
        unsafe { self.latest.load(Relaxed).as_ref() }.unwrap_or(self.first())
    }

    /// The array, for reading.
    #[inline]
    pub fn array(&self) -> &ArrayRef {
        self.memory().array()
    }

    /// The array, for writing. It may overlap the other operands of a call.
    #[inline]
    pub fn array_mut(&self) -> Result<ViewMut<'_>> {
        self.check_writeable()?;
        let array = self.array();
        let (first, dtype) = (array.as_ptr().cast_mut(), array.dtype().clone());
        // SAFETY: the memory lives as long as `self`, which is writeable only if that may be written.
        Ok(unsafe { raw::view_mut(first, array.layout().clone(), dtype, true) })
    }

    #[inline]
    pub fn is_writeable(&self) -> bool {
        self.writeable.load(Relaxed)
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
        self.writeable.store(false, Relaxed);
    }

    /// Whether the memory may be written, whatever this array's own flag says.
    fn may_become_writeable(&self, py: Python<'_>) -> bool {
        let mut array = self;
        loop {
            match (array.first(), array.base.as_ref().map(|base| base.cast_bound::<Self>(py))) {
                (Memory::Held(held), _) => {
                    return held.flags().writeable() && (std::ptr::eq(array, self));
                }
                (_, Some(Ok(base))) if base.get().is_writeable() => return true,
                (_, Some(Ok(base))) => array = base.get(),
                _ => return false,
            }
        }
    }

    fn owns_data(&self) -> bool {
        self.base.is_none()
            && matches!(self.first(), Memory::Held(held) if held.flags().owns_data())
    }

    /// The scalar for one of this array's elements. A record's is a view of it.
    #[inline(always)]
    fn scalar_at<'py>(parent: &Bound<'py, Self>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
        if !item.dtype().has_parts() || item.dtype().fields().is_none() {
            return scalar::from_item(parent.py(), item);
        }
        Self::record_at(parent, item)
    }

    fn record_at<'py>(parent: &Bound<'py, Self>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
        let view = raw::OperandView::from_item(item).into();
        scalar::void_over(&Self::view_as_class(parent, view, &parent.py().get_type::<Self>())?)
    }
}

/// Whether the bytes of `view` are within the span of those of `array`.
#[inline]
fn lies_inside(view: &ArrayRef, array: &ArrayRef) -> bool {
    let span = |array: &ArrayRef| {
        let (first, extent) = (array.as_ptr().addr(), array.layout().extent(array.itemsize()));
        (first.wrapping_add_signed(extent.start), first.wrapping_add_signed(extent.end))
    };
    let (inner, outer) = (span(view), span(array));
    view.nbytes() == 0 || (outer.0 <= inner.0 && inner.1 <= outer.1)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    module.add_class::<NdArray>()?;
    allocate::inspect(module.py())?;
    slots::install(module.py())?;
    module.add_class::<flat::FlatIter>()?;
    operators::name_in_place_methods(&module.py().get_type::<NdArray>())?;
    add_functions!(module, buffer::_from_bytes, buffer::_from_buffer, buffer::_from_address);
    add_functions!(module, text::_info, dlpack::_to_dlpack, dlpack::_from_dlpack);
    add_functions!(module, array_struct::_read_array_struct);
    Ok(())
}
