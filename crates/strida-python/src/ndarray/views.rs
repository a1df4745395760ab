//! Arrays that share the memory of another.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;
use strida::raw::{OperandView, Transform};
use strida::{ArcArray, ArrayRef, CowArray, View};
use strida_dtype::Item;

use super::allocate::Uninit;
use super::{NdArray, State};
use crate::capi::Get;
use crate::error::{Result, raise};
use crate::scalar;

type Nd<'py> = Bound<'py, NdArray>;

impl NdArray {
    /// A view of `parent`, with its class.
    #[inline(always)]
    pub fn transformed<'py>(parent: &Nd<'py>, transform: &Transform<'_>) -> Result<Nd<'py>> {
        if !parent.is_exact_instance_of::<Self>() {
            return Self::transformed_subclass(parent, transform);
        }
        // Moving a finished view would take as long as making it, so it is made in its object.
        let made = Self::whole_view(parent)?;
        // SAFETY: nobody else has seen the new object.
        unsafe { &mut *made.get().original.get() }.transform_in_place(transform)?;
        Ok(made)
    }

    #[inline(never)]
    fn transformed_subclass<'py>(parent: &Nd<'py>, transform: &Transform<'_>) -> Result<Nd<'py>> {
        Self::view_of(parent, parent.get().transform(transform)?)
    }

    /// A view of all of `parent`, which is of no subclass.
    #[inline(never)]
    fn whole_view<'py>(parent: &Nd<'py>) -> Result<Nd<'py>> {
        let object = Uninit::with_clone_of(parent)?;
        Ok(object.finish(Self::view_state(parent, parent.get_type_ptr())))
    }

    /// Another view of this array's memory.
    #[inline(never)]
    pub(super) fn transform(&self, transform: &Transform<'_>) -> Result<ArcArray> {
        let mut view = self.shared().clone();
        view.transform_in_place(transform)?;
        Ok(view)
    }

    /// What `make` gives for `parent`: a view that shares its memory, or a copy. It has the class
    /// of `parent`.
    pub fn derive<'py, 'a, R: Into<CowArray<'a>>>(
        parent: &'a Nd<'py>,
        make: impl FnOnce(&'a ArrayRef) -> strida::Result<R>,
    ) -> Result<Nd<'py>> {
        Self::view_or_copy(parent, make(parent.get().array())?.into())
    }

    fn view_or_copy<'py>(parent: &Nd<'py>, made: CowArray<'_>) -> Result<Nd<'py>> {
        match made {
            CowArray::Owned(copy) => Self::like(parent, copy),
            CowArray::View(view) => match parent.get().share(view) {
                Ok(shared) => Self::view_of(parent, shared),
                Err(other) => Self::like(parent, other.copy()?),
            },
        }
    }

    /// `view` as an owner of this array's memory, or else back, if it lies outside that.
    #[allow(clippy::result_large_err)]
    fn share<'a>(&self, view: View<'a>) -> std::result::Result<ArcArray, View<'a>> {
        let span = |array: &ArrayRef| {
            let (first, extent) = (array.as_ptr().addr(), array.layout().extent(array.itemsize()));
            (first.wrapping_add_signed(extent.start), first.wrapping_add_signed(extent.end))
        };
        let (inner, outer) = (span(&view), span(self.array()));
        if view.nbytes() > 0 && (inner.0 < outer.0 || outer.1 < inner.1) {
            return Err(view);
        }
        // SAFETY: the bytes of the view are within the span of this array's.
        Ok(unsafe { self.shared().with_view(view) })
    }

    /// An object of the class of `parent` for `view`, which shares the memory of `parent`.
    pub(super) fn view_of<'py>(parent: &Nd<'py>, view: ArcArray) -> Result<Nd<'py>> {
        Self::view_with_class(parent, view, &parent.get_type(), parent)
    }

    /// As [`view_of`](Self::view_of), for any `class`. Its `__array_finalize__` sees `source`.
    pub(super) fn view_with_class<'py>(
        parent: &Nd<'py>,
        view: ArcArray,
        class: &Bound<'py, PyType>,
        source: &Nd<'py>,
    ) -> Result<Nd<'py>> {
        Self::new(view, Self::view_state(parent, class.as_type_ptr())).into_class(class, source)
    }

    #[inline(always)]
    fn view_state(parent: &Nd<'_>, class: *mut ffi::PyTypeObject) -> State {
        // A view of a view skips those between, unless that would change the base's class.
        let mut base = parent;
        while let Some(further) = base.get().state.viewed_array(parent.py())
            && further.get_type_ptr() == class
            && base.get().state.revisions.get().is_none()
        {
            base = further;
        }
        Self::state_over(base, parent.get().is_writeable())
    }

    /// A view of all of `parent`, which is of no subclass, and is its base even if it is a view too.
    pub(super) fn view_keeping<'py>(parent: &Nd<'py>) -> Result<Nd<'py>> {
        Ok(Uninit::with_clone_of(parent)?
            .finish(Self::state_over(parent, parent.get().is_writeable())))
    }

    #[inline(always)]
    fn state_over(base: &Nd<'_>, writeable: bool) -> State {
        let owner = base.get();
        owner.state.dependants.store(owner.state.dependants.load(Relaxed) + 1, Relaxed);
        // A view can be part of a cycle only through its base.
        let (is_tracked, base) = (owner.state.is_tracked.load(Relaxed), base.clone().into_any());
        State::new(Some(base.unbind()), true, is_tracked, writeable)
    }

    /// `array` as an instance of `ndarray` itself.
    pub fn without_subclass<'py>(array: &Nd<'py>) -> Result<Nd<'py>> {
        if array.is_exact_instance_of::<Self>() {
            return Ok(array.clone());
        }
        let whole = array.get().shared().clone();
        Self::view_with_class(array, whole, &array.py().get_type::<Self>(), array)
    }

    /// The scalar for one of the elements of `parent`. A record's is a view of it.
    #[inline(always)]
    pub(super) fn scalar_at<'py>(parent: &Nd<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
        if !item.dtype().has_parts() || item.dtype().fields().is_none() {
            return scalar::from_item(parent.py(), item);
        }
        Self::record_at(parent, item)
    }

    fn record_at<'py>(parent: &Nd<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
        let Ok(record) = parent.get().share(OperandView::from_item(item).into()) else {
            raise!(PyValueError, "the view reaches outside its array");
        };
        let class = parent.py().get_type::<Self>();
        scalar::void_over(&Self::view_with_class(parent, record, &class, parent)?)
    }
}
