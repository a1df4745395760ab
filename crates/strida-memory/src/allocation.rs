//! Aligned memory, fresh or from the pool.

use strida_dtype::{Result, err};

use crate::block::{BASE_ALIGN, RawBlock};
use crate::pool;

/// From this size on, data starts on a cache line, so that no vector straddles two.
const LINE_ALIGNED_FROM: usize = 512;
const CACHE_LINE: usize = 64;
/// For smaller buffers, `memset` is faster than `calloc`.
const CALLOC_FROM: usize = 4096;
/// From this size on, fresh zero pages from the system are cheaper than clearing a recycled block.
const LAZY_ZERO_FROM: usize = 32 << 20;
/// A flag in the lowest bit of `Allocation::skip`, which is otherwise always even.
const RECYCLED: usize = 1;

/// Aligned bytes that go back to the pool, if they are many, when dropped.
#[derive(Debug)]
pub struct Allocation {
    block: core::mem::ManuallyDrop<RawBlock>,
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
            && let Some(block) = RawBlock::new(size, false)
        {
            if zeroed {
                // SAFETY: the block has `size` bytes.
                unsafe { block.start().write_bytes(0, size) };
            }
            return Ok(Self { block: core::mem::ManuallyDrop::new(block), skip: 0 });
        }
        Self::padded(size, align.max(CACHE_LINE), zeroed)
    }

    fn padded(size: usize, align: usize, zeroed: bool) -> Result<Self> {
        let total = size.saturating_add(align);
        let is_lazy = zeroed && size >= LAZY_ZERO_FROM;
        let reused = if is_lazy { None } else { pool::take(total) };
        let recycled = reused.is_some();
        let fresh = || {
            // `calloc` may find room in its heap, and then it clears all of that at once.
            let is_mapped = pool::wants_mapping(total) || is_lazy && pool::limit() > 0;
            let mapping = is_mapped.then(|| RawBlock::mapped(total)).flatten();
            mapping.or_else(|| RawBlock::new(total, zeroed && size >= CALLOC_FROM))
        };
        let block = reused.or_else(fresh).or_else(|| {
            pool::clear();
            fresh()
        });
        let block = block.ok_or_else(|| err!(OutOfMemory, "cannot allocate {size} bytes"))?;
        let skip = (block.start().addr().wrapping_neg() & (align - 1))
            | if recycled { RECYCLED } else { 0 };
        let allocation = Self { block: core::mem::ManuallyDrop::new(block), skip };
        if zeroed && (recycled || size < CALLOC_FROM) {
            // SAFETY: the block has `size` bytes after the `skip < align` that are skipped.
            unsafe { allocation.as_ptr().write_bytes(0, size) };
        }
        Ok(allocation)
    }

    /// The first byte.
    #[inline]
    pub fn as_ptr(&self) -> *mut u8 {
        self.block.start().wrapping_add(self.skip & !RECYCLED)
    }

    /// Whether the memory came from the pool, so that many of its pages are most likely mapped.
    #[inline]
    pub fn is_recycled(&self) -> bool {
        self.skip & RECYCLED != 0
    }
}

impl Drop for Allocation {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the block is not used again.
        let block = unsafe { core::mem::ManuallyDrop::take(&mut self.block) };
        if block.size() >= pool::SMALLEST {
            pool::give(block);
        }
    }
}
