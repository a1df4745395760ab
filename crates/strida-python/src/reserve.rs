//! The system's allocator, with a reserve from which a `MemoryError` can still be raised.
//!
//! When millions of small Python objects have used up the heap, the few bytes that box an error or
//! format its message cannot be had either, and Rust would abort the process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU64, Ordering};

const SLOT: usize = 1024;
const SLOTS: usize = u64::BITS as usize;

struct WithReserve {
    slots: UnsafeCell<[[u64; SLOT / 8]; SLOTS]>,
    /// One bit for each slot.
    taken: AtomicU64,
}

// SAFETY: a slot is used only by the thread that set its bit.
unsafe impl Sync for WithReserve {}

#[global_allocator]
static ALLOCATOR: WithReserve =
    WithReserve { slots: UnsafeCell::new([[0; _]; _]), taken: AtomicU64::new(0) };

impl WithReserve {
    /// A free slot, or null. Array data is aligned to more than a word and so never gets one: its
    /// failure is an error already.
    #[cold]
    fn take(&self, layout: Layout) -> *mut u8 {
        let fits = layout.size() <= SLOT && layout.align() <= align_of::<u64>();
        let claim = |taken: u64| (fits && taken != u64::MAX).then(|| taken | (taken + 1));
        match self.taken.fetch_update(Ordering::Acquire, Ordering::Relaxed, claim) {
            Ok(old) => {
                self.slots.get().cast::<u8>().wrapping_add(old.trailing_ones() as usize * SLOT)
            }
            Err(_) => std::ptr::null_mut(),
        }
    }

    #[inline]
    fn slot_of(&self, block: *mut u8) -> Option<usize> {
        let slot = block.addr().wrapping_sub(self.slots.get().addr()) / SLOT;
        (slot < SLOTS).then_some(slot)
    }
}

// SAFETY: a block is the system's, or a slot that fits its layout and has no other user.
unsafe impl GlobalAlloc for WithReserve {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        let block = unsafe { System.alloc(layout) };
        if block.is_null() { self.take(layout) } else { block }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match self.slot_of(block) {
            Some(slot) => _ = self.taken.fetch_and(!(1 << slot), Ordering::Release),
            // SAFETY: the caller's promise, and the block is the system's.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise. A block that the system fails to resize stays as it was.
        unsafe {
            if self.slot_of(block).is_none() {
                let resized = System.realloc(block, layout, size);
                if !resized.is_null() {
                    return resized;
                }
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
