//! The loop of a look-up, which asks for memory before it needs it.
//!
//! Left to itself, the processor has only as many misses under way as fit in its window of
//! instructions, and random reads of the table crowd out its prefetching of the rest.

use core::ops::Range;

use strida_platform::HAS_STD;

use crate::Strided;
use crate::cache::prefetch_near;

/// How many positions ahead the table is asked for. The indices must arrive before that.
const TABLE_AHEAD: usize = 128;
const STREAMS_AHEAD: usize = 3 * TABLE_AHEAD;
/// A table that spans fewer bytes than this stays in the nearer caches.
const FAR_FROM: usize = 1 << 20;
const GROUP: usize = 4;

/// Whether a table is worth asking for, given the length and stride of each indexed axis.
///
/// ```
/// use strida_kernel::ahead::is_far;
///
/// assert!(is_far(&[(1_000_000, 8)]) && !is_far(&[(100, 800), (100, 8)]));
/// ```
#[inline]
pub fn is_far(axes: &[(usize, isize)]) -> bool {
    axes.iter().any(|&(len, stride)| len.saturating_mul(stride.unsigned_abs()) >= FAR_FROM)
}

/// Calls `one` on each of `positions`, in order. `streams` are the operands that are walked in step
/// with them. If the table is `far`, `guess` gives the likely address in it for one of `positions`.
///
/// ```
/// use strida_kernel::{Strided, ahead::looking_ahead};
///
/// let (table, picks) = ([10, 20, 30], [2_u8, 0, 7]);
/// let stream = Strided::new(picks.as_ptr(), 1, 0);
/// let guess = |at: usize| table.as_ptr().wrapping_add(picks[at].into()).cast::<u8>().cast_mut();
/// let check = |at: usize| table.get(usize::from(picks[at])).map(drop).ok_or(at);
/// assert_eq!(looking_ahead(0..3, [stream], (true, guess), check), Err(2));
/// ```
///
/// # Errors
/// The first that `one` gives. No later position is visited.
#[inline(always)]
pub fn looking_ahead<E, const N: usize>(
    Range { mut start, end }: Range<usize>,
    streams: [Strided; N],
    (far, guess): (bool, impl Fn(usize) -> *mut u8),
    one: impl Fn(usize) -> Result<(), E>,
) -> Result<(), E> {
    while HAS_STD && start + TABLE_AHEAD + GROUP <= end {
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
