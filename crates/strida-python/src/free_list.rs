//! The memory of dead objects, kept for the next ones of their kind.
//!
//! A loop in Python makes and drops a view or a scalar at every step, and the interpreter's allocator
//! would take a third of its time.

use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use pyo3::{Python, ffi};

/// A short stack of blocks of one size. The GIL orders all access to it.
pub struct FreeList {
    count: AtomicUsize,
    blocks: [AtomicPtr<ffi::PyObject>; 32],
}

impl FreeList {
    pub const fn new() -> Self {
        Self { count: AtomicUsize::new(0), blocks: [const { AtomicPtr::new(null_mut()) }; _] }
    }

    /// The block that was pushed last, if there is one.
    #[inline(always)]
    pub fn pop(&self, _: Python<'_>) -> Option<NonNull<ffi::PyObject>> {
        let last = self.count.load(Relaxed).wrapping_sub(1);
        let block = self.blocks.get(last)?;
        self.count.store(last, Relaxed);
        NonNull::new(block.load(Relaxed))
    }

    /// Keeps `block` if there is room, and says whether it did.
    #[inline(always)]
    pub fn push(&self, _: Python<'_>, block: *mut ffi::PyObject) -> bool {
        let count = self.count.load(Relaxed);
        let Some(place) = self.blocks.get(count) else { return false };
        place.store(block, Relaxed);
        self.count.store(count + 1, Relaxed);
        true
    }
}
