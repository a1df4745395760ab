//! The pool of freed buffers.
//!
//! Memory fresh from the system costs a page fault for each page, which takes longer than most
//! arithmetic on it. So freed buffers of 128 KiB or more are kept for reuse, up to a limit. The
//! pool is emptied before an allocation fails. A `Vec`'s memory and foreign memory never enter it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::allocation::RawBlock;

/// The limit that a process starts with: 256 MiB.
pub const DEFAULT_LIMIT: usize = 256 << 20;
pub(crate) const SMALLEST: usize = 128 << 10;
/// Bounds the search for a fit.
const MOST_BLOCKS: usize = 64;

struct Pool {
    /// Oldest first.
    blocks: VecDeque<RawBlock>,
    held: usize,
    limit: usize,
}

static POOL: Mutex<Pool> =
    Mutex::new(Pool { blocks: VecDeque::new(), held: 0, limit: DEFAULT_LIMIT });

impl Pool {
    fn shrink_to(&mut self, bytes: usize) {
        while (self.held > bytes || self.blocks.len() > MOST_BLOCKS)
            && let Some(oldest) = self.blocks.pop_front()
        {
            self.held -= oldest.size();
        }
    }
}

fn lock() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The most bytes that the pool may hold.
pub fn limit() -> usize {
    lock().limit
}

/// Sets the most bytes that the pool may hold, and frees any excess. Zero turns it off.
pub fn set_limit(bytes: usize) {
    let mut pool = lock();
    pool.limit = bytes;
    pool.shrink_to(bytes);
}

/// The bytes that the pool holds now.
pub fn held() -> usize {
    lock().held
}

/// Frees all that the pool holds.
pub fn clear() {
    lock().shrink_to(0);
}

/// The most recently freed block that fits with at most a quarter to spare: it is the likeliest to
/// be in a cache. Neither this nor `give` waits for the lock, which a fork may have left held.
pub(crate) fn take(size: usize) -> Option<RawBlock> {
    if size < SMALLEST {
        return None;
    }
    let mut pool = POOL.try_lock().ok()?;
    let fits = size..=size.saturating_add(size / 4);
    let index = pool.blocks.iter().rposition(|block| fits.contains(&block.size()))?;
    let block = pool.blocks.remove(index)?;
    pool.held -= block.size();
    Some(block)
}

pub(crate) fn give(block: RawBlock) {
    if let Ok(mut pool) = POOL.try_lock()
        && block.size() <= pool.limit
        && pool.blocks.try_reserve(1).is_ok()
    {
        pool.held += block.size();
        pool.blocks.push_back(block);
        let limit = pool.limit;
        pool.shrink_to(limit);
    }
}
