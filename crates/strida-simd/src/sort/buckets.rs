//! Deals keys that are evenly spread into buckets of a few each, by their leading bits.
//!
//! That takes about as long as three splits, and does the work of up to eleven. Neighbouring
//! buckets are then joined into runs that just fill a network.

use alloc::vec::Vec;

use strida_kernel::cache::NEAR;

use super::Sortable;
use crate::Isa;
use crate::packed::Packed;

/// The sizes that suit a width of register. Wide ones split faster, and sort longer runs.
struct Sizes {
    /// The fewest keys that are dealt.
    fewest: usize,
    /// A bucket gets from this many keys to four times as many, if they are spread perfectly.
    per_bucket: usize,
    /// The bytes of keys that buckets are joined up to.
    run_bytes: usize,
}

const NARROW: Sizes = Sizes { fewest: 8, per_bucket: 4, run_bytes: 256 };
const WIDE: Sizes = Sizes { fewest: 4096, per_bucket: 8, run_bytes: 1024 };

/// Room for dealing, which is taken when it is first needed.
pub(super) struct Buckets<K> {
    /// The most keys that will be dealt. Room that grew by steps would be mapped anew at each.
    most: usize,
    copy: Vec<K>,
    /// For each bucket, its count and then its next free place.
    places: Vec<u32>,
    cuts: Vec<u32>,
}

impl<K: Sortable> Buckets<K> {
    /// For rows of `len` keys. Only so many are dealt as stay near the processor. A longer row has to
    /// be split first anyway, and then the room is at most an eighth of it.
    pub(super) fn new(len: usize) -> Self {
        let near = NEAR / K::SIZE;
        Self {
            most: if len <= near { len } else { near.min(len / 8) },
            copy: Vec::new(),
            places: Vec::new(),
            cuts: Vec::new(),
        }
    }

    /// Rearranges `keys` into runs that are in order among themselves, and gives the bounds of those.
    ///
    /// It declines if the keys are too many or memory is short, and if the sorted `sample` of them
    /// has ties or crowds into a small part of their range.
    #[inline(never)]
    pub(super) fn deal<B: Packed>(
        &mut self,
        isa: B::Isa,
        keys: &mut [K],
        sample: &[K],
    ) -> Option<&[u32]> {
        let Sizes { fewest, per_bucket, run_bytes } = if B::BYTES > 32 { WIDE } else { NARROW };
        let middle = sample[sample.len() * 3 / 4].above(sample[sample.len() / 4]);
        let crowds = move |range: u64| middle <= range / 8;
        if !(fewest..=self.most).contains(&keys.len())
            || !sample.is_sorted_by(|a, b| a < b)
            || crowds(sample[sample.len() - 1].above(sample[0]))
        {
            return None;
        }
        // Only the copy is read from here on, since foreign memory may change meanwhile.
        self.copy.clear();
        self.copy.try_reserve_exact(self.most).ok()?;
        self.copy.extend_from_slice(keys);
        isa.vectorize(
            #[inline(always)]
            move || {
                let [least, greatest] = extremes(&self.copy);
                let range = greatest.above(least);
                if crowds(range) {
                    return None;
                }
                let shift =
                    range.checked_ilog2()?.saturating_sub((keys.len() / per_bucket).ilog2() - 1);
                let count = (range >> shift) as usize + 1;
                self.clear_counts(count)?;
                let (copy, places) = (&self.copy[..], &mut self.places[..]);
                let bucket = |key: K| (key.above(least) >> shift) as usize;
                // SAFETY: every key is between the extremes, so its bucket is one of `count`.
                copy.iter().for_each(|&key| *unsafe { places.get_unchecked_mut(bucket(key)) } += 1);
                let cuts = lay_out(places, (run_bytes / K::SIZE) as u32, &mut self.cuts);
                for &key in copy {
                    // SAFETY: as above, and each bucket was given as many places as it has keys.
                    unsafe {
                        let place = places.get_unchecked_mut(bucket(key));
                        *keys.get_unchecked_mut(*place as usize) = key;
                        *place += 1;
                    }
                }
                Some(cuts)
            },
        )
    }

    fn clear_counts(&mut self, count: usize) -> Option<()> {
        for (list, len) in [(&mut self.places, count), (&mut self.cuts, count + 2)] {
            list.clear();
            list.try_reserve_exact(self.most / NARROW.per_bucket + 2).ok()?;
            list.resize(len, 0);
        }
        Some(())
    }
}

#[inline(always)]
fn extremes<K: Sortable>(keys: &[K]) -> [K; 2] {
    keys.iter().fold([keys[0]; 2], |[least, greatest], &key| [least.min(key), greatest.max(key)])
}

/// Turns the buckets' counts into their first places. It gives the bounds of runs that each hold
/// one bucket, or several of at most `most` keys in all. `cuts` is zeros, two more than the counts.
#[inline(always)]
fn lay_out<'a>(counts: &mut [u32], most: u32, cuts: &'a mut [u32]) -> &'a [u32] {
    let (mut total, mut start, mut next) = (0, 0, 1);
    for count in counts {
        let first = total;
        total += core::mem::replace(count, first);
        let overflows = total - start > most;
        cuts[next] = first;
        next += usize::from(overflows);
        start = core::hint::select_unpredictable(overflows, first, start);
    }
    cuts[next] = total;
    &cuts[..=next]
}
