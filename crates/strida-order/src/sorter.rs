//! Sorts and selects integers with the backend's two kernels: one sorts, and one splits at a pivot.
//!
//! Selection is quickselect for several places at once, with pivots estimated from a sorted sample.
//! After `2 log₂ n` splits it sorts what is left, which bounds the worst case. A parallel sort splits
//! at estimated medians until there are pieces for all the threads, and then sorts each piece.

use alloc::vec::Vec;
use core::ops::{BitAnd, BitXor, Shr};

use bytemuck::Pod;
use strida_dtype::{Result, err};
use strida_iter::Schedule;
use strida_kernel::{Key, Op, Sort, find};

/// Selection sorts a run of this many keys or fewer.
pub(crate) const SHORT: usize = 128;
/// The most keys that a pivot is chosen from.
const SAMPLE: usize = 512;

/// The time, in nanoseconds, that sorting takes for each element of a row of `len`.
pub(crate) fn sort_cost(len: usize) -> f32 {
    0.2 * len.max(2).ilog2() as f32
}

/// A type that the kernels sort.
pub(crate) trait Integer:
    Pod + Ord + Send + Sync + BitAnd<Output = Self> + BitXor<Output = Self> + Shr<usize, Output = Self>
{
    /// The top bits of `wide`.
    fn top_of(wide: i64) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn successor(self) -> Option<Self>;
}

macro_rules! integer {
    ($($ty:ty),+) => {$(
        impl Integer for $ty {
            fn top_of(wide: i64) -> Self {
                (wide >> (64 - Self::BITS)) as Self
            }

            #[inline]
            fn wrapping_add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn successor(self) -> Option<Self> {
                self.checked_add(1)
            }
        }
    )+};
}

integer!(i32, i64);

/// The best kernels for `K`.
#[derive(Clone, Copy)]
pub(crate) struct Sorter<K>(Sort<K>);

impl<K: Integer> Sorter<K> {
    pub(crate) fn find() -> Result<Self> {
        let found = find::<Sort<K>>(Op::ONLY, Key::Size(size_of::<K>()));
        found.map(|sort| Self(**sort)).ok_or_else(|| {
            strida_kernel::missing_kernel(
                "sort",
                err!(NoLoop, "no backend that can sort is installed"),
            )
        })
    }

    /// Sorts each row of `len` keys.
    pub(crate) fn sort(self, keys: &mut [K], len: usize, schedule: Schedule) -> Result<()> {
        if !schedule.is_parallel() {
            (self.0.rows)(keys, len);
            return Ok(());
        }
        let mut pieces: Vec<_> = keys.chunks_exact_mut(len).collect();
        while !schedule.is_filled_by(pieces.len()) {
            let mut cuts: Vec<_> = pieces.into_iter().map(|piece| (piece, 0)).collect();
            schedule.for_each(&mut cuts, &|(piece, cut)| {
                if piece.len() > SHORT {
                    let pivot = self.estimate(piece.len(), |at| piece[at], piece.len() / 2, false);
                    *cut = (self.0.split)(piece, pivot);
                }
                Ok(())
            })?;
            let halves = cuts.into_iter().map(|(piece, cut)| piece.split_at_mut(cut));
            pieces = halves.flat_map(<[_; 2]>::from).collect();
        }
        schedule.for_each(pieces, &|piece| {
            self.sort_one(piece);
            Ok(())
        })
    }

    fn sort_one(self, keys: &mut [K]) {
        (self.0.rows)(keys, keys.len().max(1));
    }

    /// Moves the keys up to `limit` to the front, and counts them.
    pub(crate) fn split_after(self, keys: &mut [K], limit: K) -> usize {
        limit.successor().map_or(keys.len(), |pivot| (self.0.split)(keys, pivot))
    }

    /// Puts in place the keys that sorting would put at `places`, which ascend, with none greater
    /// before them and none less after them.
    pub(crate) fn select(self, keys: &mut [K], places: &[usize]) {
        self.select_within(keys, 0, places, 2 * keys.len().max(1).ilog2());
    }

    /// `keys` starts at place `start`. Once `budget` splits are spent the rest is sorted, so no
    /// input takes more than O(n log n).
    fn select_within(self, keys: &mut [K], start: usize, places: &[usize], budget: u32) {
        let (Some(first), Some(last)) = (places.first(), places.last()) else { return };
        if keys.len() <= SHORT.max(8 * places.len()) || budget == 0 {
            return self.sort_one(keys);
        }
        let together = last - first < keys.len() / 8;
        let pivot =
            self.estimate(keys.len(), |at| keys[at], places[places.len() / 2] - start, together);
        let below = (self.0.split)(keys, pivot);
        // If the pivot is the least key, its copies are all in place once they are at the front.
        let above = if below == 0 { self.split_after(keys, pivot) } else { below };
        let before = |end: usize| places.partition_point(|&place| place < start + end);
        self.select_within(&mut keys[..below], start, &places[..before(below)], budget - 1);
        self.select_within(&mut keys[above..], start + above, &places[before(above)..], budget - 1);
    }

    /// One of `len` keys that belongs near `place`. With `inward`, it errs toward the middle, so that
    /// `place` most likely falls in the smaller part.
    pub(crate) fn estimate(
        self,
        len: usize,
        keys: impl Fn(usize) -> K,
        place: usize,
        inward: bool,
    ) -> K {
        let count = (len.isqrt() / 2).next_power_of_two().clamp(16, SAMPLE);
        let step = len / count;
        let mut sample = [K::zeroed(); SAMPLE];
        for (index, key) in sample[..count].iter_mut().enumerate() {
            // An uneven step keeps periodic data from showing the same phase every time.
            let jitter =
                (u64::from((index as u32).wrapping_mul(0x9e37_79b9)) * (step as u32 as u64)) >> 32;
            *key = keys(index * step + jitter as usize);
        }
        self.sort_one(&mut sample[..count]);
        let at = (place as f64 / len as f64 * count as f64) as usize;
        let margin = if inward { count.isqrt() / 2 } else { 0 };
        sample[if at < count / 2 { at + margin } else { at.min(count - 1) - margin }]
    }
}
