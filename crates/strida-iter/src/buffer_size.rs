//! How many elements a buffer holds.

use core::cell::Cell;

use strida_dtype::{Result, ensure};
use strida_platform::{HAS_STD, OnceCell, thread_local};

/// The buffer size that a thread starts with, in elements.
const DEFAULT_BUFFER_SIZE: usize = 8192;
/// Every buffer size is a multiple of this.
pub(crate) const SMALLEST_BUFFER: usize = 16;

/// The size of the first-level data cache that tiles are cut for.
const CACHE_BYTES: usize = 32 << 10;
/// A few buffers of this many bytes stay in the first-level cache beside the operands.
const BLOCK_BYTES: usize = 6144;

thread_local! {
    static BUFFER_SIZE: Cell<usize> = const { Cell::new(DEFAULT_BUFFER_SIZE) };
}

/// The size without `std`. A plan reads it several times and sizes its buffers by it, so an interrupt
/// handler or another core must not be able to change it.
static FIXED: OnceCell<usize> = OnceCell::new();

/// The most elements of one operand that calls on this thread will buffer at a time: at first 8192.
///
/// It is a ceiling: the executor mostly takes fewer, to stay in the first-level cache. Results do
/// not depend on it. The buffer that turns a transposed operand round may hold more: a band of
/// rows, each of at most a quarter as many elements. Masks, and reductions of integers, may take
/// 256 elements at a time however small it is.
///
/// ```
/// assert_eq!(strida_iter::buffer_size(), 8192);
/// ```
pub fn buffer_size() -> usize {
    if HAS_STD { BUFFER_SIZE.get() } else { *FIXED.get_or_init(|| DEFAULT_BUFFER_SIZE) }
}

/// Sets [`buffer_size`] for this thread, and returns the old value.
///
/// As in NumPy, it must be a multiple of 16, from 16 to ten million. Without `std` the whole program
/// has one size, which can be set only once, before the first computation.
///
/// ```
/// assert_eq!(strida_iter::set_buffer_size(1024)?, 8192);
/// assert_eq!(strida_iter::buffer_size(), 1024);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn set_buffer_size(elements: usize) -> Result<usize> {
    ensure!(
        (SMALLEST_BUFFER..=10_000_000).contains(&elements)
            && elements.is_multiple_of(SMALLEST_BUFFER),
        Value,
        "the buffer size must be a multiple of 16 from 16 to 10000000, not {elements}"
    );
    if HAS_STD {
        return Ok(BUFFER_SIZE.replace(elements));
    }
    ensure!(
        FIXED.set(elements).is_ok(),
        Unsupported,
        "without `std`, set the buffer size once, before the first computation"
    );
    Ok(DEFAULT_BUFFER_SIZE)
}

/// The elements that elementwise work buffers at a time, when the widest takes `itemsize` bytes.
pub fn block_len(itemsize: usize) -> usize {
    (BLOCK_BYTES / itemsize.max(1)).clamp(1, buffer_size())
}

/// The elements of a tile that is read in place, if `tiles` of them are to stay in the cache.
pub fn tile_len(itemsize: usize, tiles: usize) -> usize {
    (CACHE_BYTES / tiles.max(1) / itemsize.max(1)).max(1)
}

/// As [`tile_len`], for a tile in a buffer, which [`buffer_size`] limits.
pub fn buffer_len(itemsize: usize, tiles: usize) -> usize {
    tile_len(itemsize, tiles).min(buffer_size())
}
