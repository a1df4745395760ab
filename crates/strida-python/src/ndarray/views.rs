//! Arrays that share the memory of another.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;
use strida::raw::{OperandView, Transform};
use strida::{ArcArray, ArrayRef, CowArray, View};
use strida_dtype::Item;

use super::{NdArray, allocate};
use crate::capi::Get;
use crate::error::{Result, raise};
use crate::scalar;

type Nd<'py> = Bound<'py, NdArray>;

impl NdArray {
    /// A view of `parent`, with its class.
    #[inline(always)]
    pub fn transformed<'py>(parent: &Nd<'py>, transform: &Transform<'_>) -> Result<Nd<'py>> {
        Self::view_of(parent, parent.get().shared().transform(transform)?)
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
    #[inline(always)]
    pub(super) fn view_of<'py>(parent: &Nd<'py>, view: ArcArray) -> Result<Nd<'py>> {
        if !parent.is_exact_instance_of::<Self>() {
            return Self::view_with_class(parent, view, &parent.get_type(), parent);
        }
        allocate::allocate(
            parent.py(),
            #[inline(always)]
            || Self::viewing(parent, view, parent.get_type_ptr()),
        )
    }

    /// As [`view_of`](Self::view_of), for any `class`. Its `__array_finalize__` sees `source`.
    #[inline(never)]
    pub(super) fn view_with_class<'py>(
        parent: &Nd<'py>,
        view: ArcArray,
        class: &Bound<'py, PyType>,
        source: &Nd<'py>,
    ) -> Result<Nd<'py>> {
        Self::viewing(parent, view, class.as_type_ptr()).into_class(class, source)
    }

    #[inline(always)]
    fn viewing(parent: &Nd<'_>, view: ArcArray, class: *mut ffi::PyTypeObject) -> Self {
        // A view of a view skips those between, unless that would change the base's class.
        let mut base = parent;
        while let Some(further) = base.get().viewed_array(parent.py())
            && further.get_type_ptr() == class
            && base.get().revisions.get().is_none()
        {
            base = further;
        }
        let (owner, writeable) = (base.get(), parent.get().is_writeable());
        owner.dependants.store(owner.dependants.load(Relaxed) + 1, Relaxed);
        let mut made = Self::new(view, Some(base.clone().into_any().unbind()), true, writeable);
        // A view can be part of a cycle only through its base.
        *made.is_tracked.get_mut() = owner.is_tracked.load(Relaxed);
        made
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
