//! The loop of a look-up, which asks for memory before it needs it.
//!
//! Left to itself, the processor has only as many misses under way as fit in its window of
//! instructions, and random reads of the table crowd out its prefetching of the rest.

use core::ops::Range;

use strida_kernel::Strided;
use strida_kernel::cache::prefetch_near;

/// How many positions ahead the table is asked for. The indices must arrive before that.
const TABLE_AHEAD: usize = 128;
const STREAMS_AHEAD: usize = 3 * TABLE_AHEAD;
/// A table that spans fewer bytes than this stays in the nearer caches.
const FAR_FROM: usize = 1 << 20;
const GROUP: usize = 4;

/// Whether a table is worth asking for, given the length and stride of each indexed axis.
#[inline]
pub(crate) fn is_far(axes: &[(usize, isize)]) -> bool {
    axes.iter().any(|&(len, stride)| len.saturating_mul(stride.unsigned_abs()) >= FAR_FROM)
}

/// Calls `one` on each of `positions`, in order. `streams` are the operands that are walked in step
/// with them. If the table is `far`, `guess` gives the likely address in it for one of `positions`.
#[inline(always)]
pub(crate) fn looking_ahead<E, const N: usize>(
    Range { mut start, end }: Range<usize>,
    streams: [Strided; N],
    (far, guess): (bool, impl Fn(usize) -> *mut u8),
    one: impl Fn(usize) -> Result<(), E>,
) -> Result<(), E> {
    while start + TABLE_AHEAD + GROUP <= end {
        streams.iter().for_each(|stream| prefetch_near(stream.at(0, start + STREAMS_AHEAD)));
        if far {
            (0..GROUP).for_each(|at| prefetch_near(guess(start + TABLE_AHEAD + at)));
        }
        for at in 0..GROUP {
            one(start + at)?;
        }
        start += GROUP;
    }
    (start..end).try_for_each(one)
}
