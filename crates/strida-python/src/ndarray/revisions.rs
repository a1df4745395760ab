//! Arrays that change in place: `resize`, `__setstate__`, and setting the shape or the dtype.
//!
//! Others may still be using an array's old memory or its old layout:
//!
//! - Views and exports are counted exactly, in `loans`.
//! - A call in progress, on this thread or another, has borrowed the layout and holds no loan. It
//!   shows as one more reference to the array, or as work in the engine.
//!
//! What an array no longer needs is freed when it is changed while there is no sign of either, and
//! otherwise kept until the next such change, or until the array dies. Memory grows by half at least
//! and is reused while it fits, so growing step by step takes linear time, and what is kept stays in
//! proportion to the array.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use strida::raw::{self, Layout, OwnedOperand};
use strida::{Array, ArrayRef, DType, Integers, Order, View};

use super::{Memory, NdArray};
use crate::args::{self, Flag};
use crate::dtype::same_metadata;
use crate::error::{Result, raise};
use crate::glue::glue;

/// How many of the latest forms are searched for one to use again.
const RECENT: usize = 16;

/// What an array has had since it was made.
#[derive(Default)]
pub struct Revisions {
    #[allow(clippy::vec_box, reason = "`NdArray::latest` points into the boxes")]
    forms: Vec<Box<Memory>>,
    /// Memory of one axis, with room to spare. The last is in use.
    pub stores: Vec<Array>,
}

/// Who has an array, besides the caller of one of its methods.
#[derive(Clone, Copy, PartialEq)]
enum Holders {
    None,
    Possibly,
    Certainly,
}

fn holders(array: &Bound<'_, NdArray>) -> Result<Holders> {
    let (names, has_weak): (isize, bool) =
        glue!(array.py(), _ndarray.uncounted_references)?.call1((array,))?.extract()?;
    // SAFETY: the object is alive.
    let count = unsafe { pyo3::ffi::Py_REFCNT(array.as_ptr()) };
    // The caller's name for it counts once, and so does the call unless it borrows a local variable.
    Ok(if array.get().loans.load(Relaxed) > 0 || count > 2 || names > 1 {
        Holders::Certainly
    } else if count + names > 2 || has_weak || crate::gil::is_computing() {
        Holders::Possibly
    } else {
        Holders::None
    })
}

/// The elements of a contiguous array from `start` to `end`, in the order of its memory.
///
/// # Safety
/// The memory from `first` on holds `end` elements of `dtype`, and outlives the view.
unsafe fn span<'a>(
    first: *const u8,
    dtype: &DType,
    start: usize,
    end: usize,
) -> Result<strida::ViewMut<'a>> {
    let layout = Layout::contiguous(&[end - start], dtype.itemsize(), Order::C)?;
    let first = first.wrapping_add(start * dtype.itemsize()).cast_mut();
    // SAFETY: the caller's promise.
    Ok(unsafe { raw::view_mut(first, layout, dtype.clone(), true) })
}

fn order_of(array: &ArrayRef) -> Result<Order> {
    match (array.flags().c_contiguous(), array.flags().f_contiguous()) {
        (true, _) => Ok(Order::C),
        (_, true) => Ok(Order::F),
        _ => raise!(PyValueError, "resize only works on single-segment arrays"),
    }
}

impl NdArray {
    fn lock_revisions(&self) -> MutexGuard<'_, Revisions> {
        self.revisions.get_or_init(Box::default).lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes `view` the array's form. A recent form is used again.
    ///
    /// # Safety
    /// The array keeps the memory of `view` alive.
    unsafe fn revise(&self, view: View<'_>) {
        let forms = &mut self.lock_revisions().forms;
        let is_same = |old: &ArrayRef| {
            (old.as_ptr(), old.layout(), old.dtype())
                == (view.as_ptr(), view.layout(), view.dtype())
                && same_metadata(old.dtype(), view.dtype())
        };
        let known = (0..forms.len()).rev().take(RECENT).find(|&at| is_same(forms[at].array()));
        let place = known.unwrap_or_else(|| {
            // SAFETY: the caller's promise.
            forms.push(Box::new(unsafe { Memory::shared(view) }));
            forms.len() - 1
        });
        self.latest.store(std::ptr::from_ref::<Memory>(&forms[place]).cast_mut(), Relaxed);
    }

    /// Sees the same memory in another way, in place.
    pub fn revise_view(
        &self,
        make: impl FnOnce(&ArrayRef) -> strida::Result<View<'_>>,
    ) -> Result<()> {
        super::before_change()?;
        let view = make(self.array())?;
        // SAFETY: the view borrows from this array's memory.
        unsafe { self.revise(view) };
        Ok(())
    }

    /// Gives the array the contiguous `layout`, over memory that starts with the elements of the
    /// contiguous array `kept`, as many as fit. Any others are zero.
    ///
    /// Returns what is no longer needed, since dropping objects can run any Python code.
    fn rehouse(
        &self,
        layout: Layout,
        kept: View<'_>,
        holders: Holders,
    ) -> Result<(Revisions, Option<Memory>)> {
        if !self.owns_data() {
            raise!(PyValueError, "cannot resize this array: it does not own its data");
        }
        let (dtype, size, is_alone) =
            (kept.dtype().clone(), layout.size(), holders == Holders::None);
        let (common, bytes) = (size.min(kept.size()), size * dtype.itemsize());
        let holds_dtype = |store: &&Array| {
            store.dtype() == &dtype || (store.dtype().is_plain() && dtype.is_plain())
        };
        let current = self
            .lock_revisions()
            .stores
            .last()
            .filter(holds_dtype)
            .map(|store| (store.as_ptr(), store.nbytes()));
        // Objects that are no longer elements are released with their store.
        let drops_objects = !dtype.is_plain()
            && (kept.as_ptr() != self.array().as_ptr() || size < kept.size())
            && is_alone;
        let fits = |&(_, room): &(_, usize)| {
            bytes <= room && !(is_alone && bytes < room / 2) && !drops_objects
        };
        let (first, fresh) = match current.filter(fits) {
            Some((first, _)) => (first, None),
            None => {
                let room = current.map_or(self.array().nbytes(), |(_, room)| room);
                let spacious =
                    if bytes > room { size.max(room / dtype.itemsize() / 2 * 3) } else { size };
                let zeroed = |len| OwnedOperand::zeroed(&[len], dtype.clone(), Order::C);
                let store = Array::from(zeroed(spacious).or_else(|_| zeroed(size))?);
                (store.as_ptr(), Some(store))
            }
        };
        if first != kept.as_ptr() {
            // SAFETY: `kept` is contiguous, and the store has room for `size` elements.
            unsafe {
                span(first, &dtype, 0, common)?.assign(&span(kept.as_ptr(), &dtype, 0, common)?)
            }?;
        }
        let needs_zeros = size > common && !(fresh.is_some() && dtype.is_plain());
        let zero = needs_zeros.then(|| strida::zeros((), &dtype)).transpose()?;
        let (mut revisions, mut unused) = (self.lock_revisions(), (Revisions::default(), None));
        let empty = is_alone.then(|| strida::zeros(0, DType::of::<u8>())).transpose()?;
        revisions.stores.extend(fresh);
        if let Some(empty) = empty {
            let old = ..revisions.stores.len() - 1;
            unused.0.stores = revisions.stores.drain(old).collect();
            unused.0.forms = std::mem::take(&mut revisions.forms);
            // SAFETY: nobody has borrowed the first form, and the GIL is held.
            unused.1 = Some(unsafe { self.first.get().replace(Memory::Held(empty)) });
        }
        drop(revisions);
        // SAFETY: the layout is contiguous, and lies in the last store.
        unsafe { self.revise(raw::view(first, layout, dtype.clone())) };
        if let Some(zero) = zero {
            // SAFETY: as above. A finaliser that resizes the array finds the reference of this call,
            // and so frees nothing.
            unsafe { span(first, &dtype, common, size) }?.assign(&zero)?;
        }
        Ok(unused)
    }
}

#[pymethods]
impl NdArray {
    /// Changes the shape and size in place. New elements are zero.
    #[pyo3(signature = (*new_shape, refcheck = Flag(true)))]
    #[pyo3(text_signature = "($self, /, *new_shape, refcheck=True)")]
    fn resize(slf: &Bound<'_, Self>, new_shape: &Bound<'_, PyTuple>, refcheck: Flag) -> Result<()> {
        if new_shape.is_empty() || new_shape.get_item(0)?.is_none() {
            return Ok(());
        }
        let shape = args::spread_integers(new_shape)?.to_shape()?;
        super::before_change()?;
        let (holders, own) = (holders(slf)?, slf.get());
        let array = own.array().view();
        let layout = Layout::contiguous(&shape, array.itemsize(), order_of(&array)?)?;
        if layout.size() == array.size() {
            // SAFETY: both layouts are contiguous, and have as many elements.
            unsafe { own.revise(raw::view(array.as_ptr(), layout, array.dtype().clone())) };
            return Ok(());
        }
        if refcheck.0 && holders == Holders::Certainly && own.owns_data() {
            raise!(
                PyValueError,
                "cannot resize an array that references or is referenced by another array; use \
                 the resize function or refcheck=False"
            );
        }
        own.rehouse(layout, array, holders).map(drop)
    }

    fn __setstate__(slf: &Bound<'_, Self>, state: &Bound<'_, PyAny>) -> Result<()> {
        let values = glue!(slf.py(), _ndarray.from_state)?.call1((state,))?.cast_into::<Self>()?;
        super::before_change()?;
        let (holders, values) = (holders(slf)?, values.get().array());
        let layout = Layout::contiguous(values.shape(), values.itemsize(), order_of(values)?)?;
        slf.get().rehouse(layout, values.view(), holders).map(drop)
    }
}
