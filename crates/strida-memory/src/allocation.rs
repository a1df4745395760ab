//! Raw memory from the global allocator or the pool.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use strida_dtype::{Result, err};

use crate::pool;

/// What the system allocator gives on its fast path, where it can also zero pages lazily.
const BASE_ALIGN: usize = 16;
/// From this size on, data starts on a cache line, so that no vector straddles two.
const LINE_ALIGNED_FROM: usize = 512;
const CACHE_LINE: usize = 64;
/// From this size on, untouched pages from the system beat clearing a recycled block.
const LAZY_ZERO_FROM: usize = 32 << 20;
/// Free in an offset between two aligned addresses.
const RECYCLED: usize = 1;
const HUGE_PAGES_FROM: usize = 4 << 20;

/// A block from the global allocator, which frees itself.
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
    #[inline(always)]
    fn new(size: usize, zeroed: bool) -> Option<Self> {
        let layout = Layout::from_size_align(size, BASE_ALIGN).ok().filter(|_| size > 0)?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe {
            if zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) }
        })?;
        if size >= HUGE_PAGES_FROM {
            advise_huge_pages(start.as_ptr(), size);
        }
        Some(Self { start, size })
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }
}

impl Drop for RawBlock {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `new` allocated the block with this layout.
        unsafe {
            alloc::dealloc(
                self.start.as_ptr(),
                Layout::from_size_align_unchecked(self.size, BASE_ALIGN),
            )
        }
    }
}

/// Page faults, not arithmetic, decide the speed of a large fresh output.
#[cfg(target_os = "linux")]
fn advise_huge_pages(start: *mut u8, size: usize) {
    // A multiple of every page size in use.
    const PAGE: usize = 64 << 10;
    let skip = start.addr().wrapping_neg() % PAGE;
    // SAFETY: the range lies in the block, and the advice changes no contents. It may be refused.
    unsafe {
        libc::madvise(start.add(skip).cast(), (size - skip) / PAGE * PAGE, libc::MADV_HUGEPAGE)
    };
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages(_: *mut u8, _: usize) {}

/// Aligned bytes that go back to the pool, if they are many, when dropped.
#[derive(Debug)]
pub struct Allocation {
    block: std::mem::ManuallyDrop<RawBlock>,
    /// The bytes before the aligned start, or-ed with `RECYCLED`. They share a word because small
    /// fields, written singly and then moved together, stall the processor.
    skip: usize,
}

impl Allocation {
    /// `size` bytes aligned to `align`, a power of two. They are uninitialised unless `zeroed`.
    #[inline(always)]
    pub fn new(size: usize, align: usize, zeroed: bool) -> Result<Self> {
        if size < LINE_ALIGNED_FROM
            && align <= BASE_ALIGN
            && let Some(block) = RawBlock::new(size.max(1), zeroed)
        {
            return Ok(Self { block: std::mem::ManuallyDrop::new(block), skip: 0 });
        }
        Self::padded(size, align.max(CACHE_LINE), zeroed)
    }

    fn padded(size: usize, align: usize, zeroed: bool) -> Result<Self> {
        let total = size.saturating_add(align);
        let reused = if zeroed && size >= LAZY_ZERO_FROM { None } else { pool::take(total) };
        let recycled = reused.is_some();
        let block = reused.or_else(|| RawBlock::new(total, zeroed)).or_else(|| {
            pool::clear();
            RawBlock::new(total, zeroed)
        });
        let block = block.ok_or_else(|| err!(OutOfMemory, "cannot allocate {size} bytes"))?;
        let skip =
            (block.start.addr().get().wrapping_neg() % align) | if recycled { RECYCLED } else { 0 };
        let allocation = Self { block: std::mem::ManuallyDrop::new(block), skip };
        if zeroed && recycled {
            // SAFETY: the block has `size` bytes after the `skip < align` that are skipped.
            unsafe { allocation.as_ptr().write_bytes(0, size) };
        }
        Ok(allocation)
    }

    /// The first byte.
    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.block.start.as_ptr().wrapping_add(self.skip & !RECYCLED)
    }

    /// Whether the memory came from the pool, so that its pages are most likely mapped.
    #[inline]
    pub fn is_recycled(&self) -> bool {
        self.skip & RECYCLED != 0
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the block is not used again.
        let block = unsafe { std::mem::ManuallyDrop::take(&mut self.block) };
        if block.size >= pool::SMALLEST {
            pool::give(block);
        }
    }
}
