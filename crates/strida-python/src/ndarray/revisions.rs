//! Arrays that change in place: `resize`, `__setstate__`, and setting the shape or the dtype.
//!
//! Such a change makes a new *revision*: an array over the same or a new buffer, which
//! `NdArray::latest` points to. The old one cannot always be freed at once:
//!
//! - A call in progress, on this thread or another, has borrowed it. That shows only as one more
//!   reference to the array, or as work in the engine.
//! - An export points into its buffer, and a view needs this array to show the objects in that
//!   buffer to the cycle collector. Both are counted exactly, in `dependants`.
//!
//! Old revisions and buffers are freed by a change that sees no sign of either, or when the array
//! dies. A buffer grows by half at least and is reused while it fits, so growing step by step takes
//! linear time, and what is kept stays in proportion to the array.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{MutexGuard, PoisonError};

use pyo3::prelude::*;
use strida::raw::{self, Layout, OwnedOperand, Transform};
use strida::{ArcArray, Array, ArrayRef, DType, Integers, Order, View};

use super::{NdArray, allocate};
use crate::args;
use crate::capi::{Get, Member, Rest, members};
use crate::dtype::same_metadata;
use crate::error::{Result, raise};
use crate::glue::glue;

pub const MEMBERS: &[Member] = members! {
    /// Changes the shape and size in place. New elements are zero.
    def "resize($self, *new_shape, refcheck=True)" => resize,
    def "__setstate__($self, state)" => set_state,
};

/// How many of the latest revisions are searched for one to use again.
const RECENT: usize = 16;

/// What an array has had since it was made.
#[derive(Default)]
pub struct Revisions {
    #[allow(clippy::vec_box, reason = "`NdArray::latest` points into the boxes")]
    arrays: Vec<Box<ArcArray>>,
    /// Memory of one axis, with room to spare. The last is in use.
    pub buffers: Vec<ArcArray>,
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
    Ok(if array.get().state.dependants.load(Relaxed) > 0 || count > 2 || names > 1 {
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
        self.state
            .revisions
            .get_or_init(Box::default)
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes `array` the latest revision. A recent one that is the same is used again.
    fn revise(&self, array: ArcArray) {
        let arrays = &mut self.lock_revisions().arrays;
        let is_same = |old: &ArrayRef| {
            (old.as_ptr(), old.layout(), old.dtype())
                == (array.as_ptr(), array.layout(), array.dtype())
                && same_metadata(old.dtype(), array.dtype())
        };
        let known = (0..arrays.len()).rev().take(RECENT).find(|&at| is_same(&arrays[at]));
        let place = known.unwrap_or_else(|| {
            arrays.push(Box::new(array));
            arrays.len() - 1
        });
        self.state.latest.store(std::ptr::from_ref::<ArcArray>(&arrays[place]).cast_mut(), Relaxed);
    }

    /// Sees the same memory in another way, in place.
    pub fn transform_in_place(&self, transform: &Transform<'_>) -> Result<()> {
        super::before_change()?;
        self.revise(self.transform(transform)?);
        Ok(())
    }

    /// Gives the array the contiguous `layout`, over memory that starts with the elements of the
    /// contiguous array `kept`, as many as fit. Any others are zero.
    ///
    /// Returns what is no longer needed, since dropping objects can run any Python code.
    fn reallocate(
        &self,
        layout: Layout,
        kept: View<'_>,
        holders: Holders,
    ) -> Result<(Revisions, Option<ArcArray>)> {
        if !self.owns_data() {
            raise!(PyValueError, "cannot resize this array: it does not own its data");
        }
        let (dtype, size, is_alone) =
            (kept.dtype().clone(), layout.size(), holders == Holders::None);
        let (common, bytes) = (size.min(kept.size()), size * dtype.itemsize());
        let holds_dtype = |buffer: &&ArcArray| {
            buffer.dtype() == &dtype || (buffer.dtype().is_plain() && dtype.is_plain())
        };
        let current = self.lock_revisions().buffers.last().filter(holds_dtype).cloned();
        // Objects that are no longer elements are released with their buffer.
        let drops_objects = !dtype.is_plain()
            && (kept.as_ptr() != self.array().as_ptr() || size < kept.size())
            && is_alone;
        let room = current.as_deref().unwrap_or(self.array()).nbytes();
        let fits = bytes <= room && !(is_alone && bytes < room / 2) && !drops_objects;
        let (buffer, is_fresh) = match current.filter(|_| fits) {
            Some(buffer) => (buffer, false),
            None => {
                let capacity =
                    if bytes > room { size.max(room / dtype.itemsize() / 2 * 3) } else { size };
                let zeroed = |len| OwnedOperand::zeroed(&[len], dtype.clone(), Order::C);
                (Array::from(zeroed(capacity).or_else(|_| zeroed(size))?).into_shared(), true)
            }
        };
        let first = buffer.as_ptr();
        if first != kept.as_ptr() {
            // SAFETY: `kept` is contiguous, and the buffer has room for `size` elements.
            unsafe {
                span(first, &dtype, 0, common)?.assign(&span(kept.as_ptr(), &dtype, 0, common)?)
            }?;
        }
        let needs_zeros = size > common && !(is_fresh && dtype.is_plain());
        let zero = needs_zeros.then(|| strida::zeros((), &dtype)).transpose()?;
        let (mut revisions, mut unused) = (self.lock_revisions(), (Revisions::default(), None));
        let empty = is_alone.then(|| strida::zeros(0, DType::of::<u8>())).transpose()?;
        revisions.buffers.extend(is_fresh.then(|| buffer.clone()));
        if let Some(empty) = empty {
            let old = ..revisions.buffers.len() - 1;
            unused.0.buffers = revisions.buffers.drain(old).collect();
            unused.0.arrays = std::mem::take(&mut revisions.arrays);
            // SAFETY: nobody has borrowed the original, and the GIL is held.
            unused.1 = Some(unsafe { self.original.get().replace(empty.into_shared()) });
        }
        drop(revisions);
        // SAFETY: the layout is contiguous, and lies in the buffer.
        self.revise(unsafe { buffer.with_view(raw::view(first, layout, dtype.clone())) });
        if let Some(zero) = zero {
            // SAFETY: as above. A finaliser that resizes the array finds the reference of this call,
            // and so frees nothing.
            unsafe { span(first, &dtype, common, size) }?.assign(&zero)?;
        }
        Ok(unused)
    }
}

fn resize(array: &Bound<'_, NdArray>, shape: Rest<'_, '_>, refcheck: bool) -> Result<()> {
    if shape.iter().next().is_none_or(|first| first.is_none()) {
        return Ok(());
    }
    let shape = args::spread_integers(shape)?[..].to_shape()?;
    super::before_change()?;
    let (holders, own) = (holders(array)?, array.get());
    let old = own.array().view();
    let layout = Layout::contiguous(&shape, old.itemsize(), order_of(&old)?)?;
    if layout.size() == old.size() {
        // SAFETY: both layouts are contiguous, and have as many elements.
        own.revise(unsafe {
            own.shared().with_view(raw::view(old.as_ptr(), layout, old.dtype().clone()))
        });
        return Ok(());
    }
    if refcheck && holders == Holders::Certainly && own.owns_data() {
        raise!(
            PyValueError,
            "cannot resize an array that references or is referenced by another array; use the \
             resize function or refcheck=False"
        );
    }
    let unused = own.reallocate(layout, old, holders)?;
    allocate::free_dead_views(array.py());
    drop(unused);
    Ok(())
}

fn set_state(array: &Bound<'_, NdArray>, state: &Bound<'_, PyAny>) -> Result<()> {
    let values = glue!(array.py(), _ndarray.from_state)?.call1((state,))?.cast_into::<NdArray>()?;
    super::before_change()?;
    let (holders, values) = (holders(array)?, values.get().array());
    let layout = Layout::contiguous(values.shape(), values.itemsize(), order_of(values)?)?;
    if !values.dtype().is_plain() {
        allocate::track(array);
    }
    let unused = array.get().reallocate(layout, values.view(), holders)?;
    allocate::free_dead_views(array.py());
    drop(unused);
    Ok(())
}
