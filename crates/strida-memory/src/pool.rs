//! The pool of freed buffers.
//!
//! Memory fresh from the system costs a page fault for each page, which takes longer than most
//! arithmetic on it. So freed buffers of 128 KiB or more are kept for reuse, up to a limit that
//! starts at 256 MiB. The pool is emptied before an allocation fails. A `Vec`'s memory and foreign
//! memory never enter it. Without `std` there are no page faults to save, and the limit starts at zero.
//!
//! Of a buffer that is larger than the limit, Linux lets the pool keep the first pages, to start the
//! next such buffer with. For that, buffers above the default limit come straight from the system and
//! not from the global allocator, unless the pool is off. So do zeros of 32 MiB or more, whose pages
//! then cost nothing until they are used.

use alloc::collections::VecDeque;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida_platform::{HAS_STD, Mutex};

use crate::block::RawBlock;

/// The limit that a process starts with.
const DEFAULT_LIMIT: usize = 256 << 20;
pub(crate) const SMALLEST: usize = 128 << 10;
/// Bounds the search for a fit.
const MOST_BLOCKS: usize = 64;
/// A part of a mapping is worth keeping, and growing again, if the whole is at most this many times it.
const MOST_GROWTH: usize = 4;

struct Pool {
    /// Oldest first.
    blocks: VecDeque<RawBlock>,
    held: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { blocks: VecDeque::new(), held: 0 });
/// It changes only while the pool is locked.
static LIMIT: AtomicUsize = AtomicUsize::new(if HAS_STD { DEFAULT_LIMIT } else { 0 });

impl Pool {
    fn shrink_to(&mut self, bytes: usize) {
        while (self.held > bytes || self.blocks.len() > MOST_BLOCKS)
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.held -= oldest.size();
        }
    }
}

/// The most bytes that the pool may hold.
///
/// ```
/// # use strida_memory::pool;
/// assert_eq!(pool::limit(), 256 << 20);
/// ```
pub fn limit() -> usize {
    LIMIT.load(Relaxed)
}

/// Sets the most bytes that the pool may hold, and frees any excess. Zero turns it off.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_layout::Order;
/// # use strida_memory::{OwnedOperand, pool};
/// pool::set_limit(0);
/// drop(OwnedOperand::zeroed(&[1 << 20], DType::of::<u8>(), Order::C)?);
/// assert_eq!(pool::held(), 0);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn set_limit(bytes: usize) {
    POOL.with(|pool| {
        LIMIT.store(bytes, Relaxed);
        pool.shrink_to(bytes);
    });
}

/// The bytes that the pool holds now.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_layout::Order;
/// # use strida_memory::{OwnedOperand, pool};
/// drop(OwnedOperand::zeroed(&[1 << 20], DType::of::<u8>(), Order::C)?);
/// assert!(pool::held() >= 1 << 20);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn held() -> usize {
    POOL.with(|pool| pool.held)
}

/// Frees all that the pool holds.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_layout::Order;
/// # use strida_memory::{OwnedOperand, pool};
/// drop(OwnedOperand::zeroed(&[1 << 20], DType::of::<u8>(), Order::C)?);
/// pool::clear();
/// assert_eq!(pool::held(), 0);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn clear() {
    POOL.with(|pool| pool.shrink_to(0));
}

/// Whether a fresh block should be a mapping, so that the pool can later keep a part of it.
pub(crate) fn wants_mapping(size: usize) -> bool {
    size > DEFAULT_LIMIT && limit() > 0
}

/// The most recently freed block that fits with at most a quarter to spare: it is the likeliest to
/// be in a cache. Failing that, a mapping grows. Neither this nor `give` waits for the lock, which a
/// fork may have left held.
pub(crate) fn take(size: usize) -> Option<RawBlock> {
    if size < SMALLEST {
        return None;
    }
    let fits = |block: &RawBlock| (size..=size.saturating_add(size / 4)).contains(&block.size());
    let grows =
        |block: &RawBlock| block.is_mapping() && (size / MOST_GROWTH..size).contains(&block.size());
    let block = POOL.try_with(|pool| {
        let index =
            pool.blocks.iter().rposition(fits).or_else(|| pool.blocks.iter().rposition(grows))?;
        let block = pool.blocks.remove(index)?;
        pool.held -= block.size();
        Some(block)
    })??;
    if block.size() < size { block.remapped(size) } else { Some(block) }
}

pub(crate) fn give(block: RawBlock) {
    let kept = match (block.size(), limit()) {
        (size, limit) if size <= limit => Some(block),
        (size, limit) if size / MOST_GROWTH <= limit => block.cut_to(limit),
        _ => None,
    };
    let Some(block) = kept else { return };
    POOL.try_with(|pool| {
        if pool.blocks.try_reserve(1).is_ok() {
            pool.held += block.size();
            pool.blocks.push_back(block);
            pool.shrink_to(limit());
        }
    });
}
