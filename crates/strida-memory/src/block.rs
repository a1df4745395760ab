//! Raw memory, from the global allocator or straight from the system.

use alloc::alloc::{self as heap, Layout};
use core::ptr::NonNull;

use crate::pages;

/// What the system allocator gives on its fast path, where it can also zero pages lazily.
pub(crate) const BASE_ALIGN: usize = 16;
/// The size of a mapping is a multiple of this, which lines it up with huge pages. The size of an
/// allocator's block never is, and that tells the two apart.
const UNIT: usize = 2 << 20;
/// Page faults, not arithmetic, decide the speed of a fresh output of this size.
const HUGE_PAGES_FROM: usize = 4 << 20;

/// A block of bytes, which frees itself.
#[derive(Debug)]
pub(crate) struct RawBlock {
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: a block is the only owner of its bytes.
unsafe impl Send for RawBlock {}
// SAFETY: a shared block gives no access to its bytes.
unsafe impl Sync for RawBlock {}

impl RawBlock {
    /// At least `size` bytes from the global allocator.
    #[inline(always)]
    pub(crate) fn new(size: usize, zeroed: bool) -> Option<Self> {
        // The system's allocator takes a slower way for a size that is below the alignment.
        let size = size.max(BASE_ALIGN);
        let size = if size.is_multiple_of(UNIT) { size + 1 } else { size };
        let layout = Layout::from_size_align(size, BASE_ALIGN).ok()?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe {
            if zeroed { heap::alloc_zeroed(layout) } else { heap::alloc(layout) }
        })?;
        if size >= HUGE_PAGES_FROM {
            pages::advise_huge(start, size);
        }
        Some(Self { start, size })
    }

    /// At least `size` bytes of zeros, in a mapping of their own.
    pub(crate) fn mapped(size: usize) -> Option<Self> {
        let size = whole_units(size)?;
        Some(Self { start: pages::map(size)?, size })
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    #[inline]
    pub(crate) fn is_mapping(&self) -> bool {
        self.size.is_multiple_of(UNIT)
    }

    /// As many of a mapping's first pages as fit in `size` bytes. Any other block is freed.
    pub(crate) fn cut_to(self, size: usize) -> Option<Self> {
        self.remapped(size / UNIT * UNIT)
    }

    /// A mapping of at least `size` bytes that starts with this one's pages. Nothing is copied.
    pub(crate) fn remapped(mut self, size: usize) -> Option<Self> {
        let size = whole_units(size).filter(|_| self.is_mapping())?;
        // SAFETY: these are the bounds of a mapping, and they are replaced unless it stays as it was.
        self.start = unsafe { pages::remap(self.start, self.size, size) }?;
        self.size = size;
        Some(self)
    }
}

fn whole_units(size: usize) -> Option<usize> {
    size.checked_next_multiple_of(UNIT).filter(|size| (1..=isize::MAX as usize).contains(size))
}

impl Drop for RawBlock {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the size tells where the block is from. `new` allocated with this layout.
        unsafe {
            if self.is_mapping() {
                pages::unmap(self.start, self.size);
            } else {
                let layout = Layout::from_size_align_unchecked(self.size, BASE_ALIGN);
                heap::dealloc(self.start(), layout);
            }
        }
    }
}
