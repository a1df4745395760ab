//! Chooses pivots, and sends each run to the method that suits its length.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::Sortable;
use super::buckets::Buckets;
use super::network::{self, MOST_KEYS, REGISTERS, lanes};
use super::split::split_registers;
use crate::packed::Packed;

/// Runs this long take their pivot from a sorted sample, and shorter ones from nine keys.
const SAMPLE_FROM: usize = 512;
/// The keys in a sample, which fill a network on every instruction set.
const SAMPLE: usize = network::SMALL;
/// A lone run this short is not worth filling registers for.
const TINY: usize = 4;

/// The vector [`rows`](strida_kernel::Sort::rows).
pub(super) fn sort_rows<B: Packed, K: Sortable>(isa: B::Isa, mut keys: &mut [K], len: usize) {
    if len <= REGISTERS {
        let mut groups = keys.chunks_exact_mut(len * lanes::<B, K>());
        groups.by_ref().for_each(|rows| sort_abreast::<B, K>(isa, rows, len));
        keys = groups.into_remainder();
    }
    if len <= TINY {
        return K::sort_portably(keys, len);
    }
    if len <= REGISTERS * lanes::<B, K>() {
        return sort_padded::<B, K>(isa, keys, len);
    }
    // A register holds so many narrow keys that splitting them is as fast.
    let mut buckets = (K::SIZE == 8).then(|| Buckets::new(len));
    for row in keys.chunks_exact_mut(len) {
        if !sort_if_monotonic(row) {
            quicksort::<B, K>(isa, row, 0..len, None, (2 * len.ilog2(), buckets.as_mut()));
        }
    }
}

/// Sorts rows that each fit in a network. Several are padded before the first is sorted, since a
/// register that is loaded from fresh stores of another size must wait for them.
#[inline]
fn sort_padded<B: Packed, K: Sortable>(isa: B::Isa, keys: &mut [K], len: usize) {
    let width = network::width_for::<B, K>(len);
    if width == len {
        return keys.chunks_exact_mut(len).for_each(|row| network::sort::<B, K>(isa, row));
    }
    if const { B::MASKED_MOVES } {
        // A load waits for a masked store that it overlaps, so neighbouring rows are not taken in turn.
        for first in [0, 1] {
            let rows = keys.chunks_exact_mut(len).skip(first).step_by(2);
            rows.for_each(|row| network::sort_as::<B, K, true>(isa, row, width));
        }
        return;
    }
    // Sorting leaves the padding where it is, for the next rows.
    let mut room = [MaybeUninit::uninit(); 2 * MOST_KEYS];
    let most = (keys.len() / len * width).min(2 * REGISTERS * lanes::<B, K>().max(8));
    let padded = padding::<K>(&mut room[..most.max(width)]);
    for rows in keys.chunks_mut(padded.len() / width * len) {
        let padded = &mut padded[..rows.len() / len * width];
        for (padded, row) in padded.chunks_exact_mut(width).zip(rows.chunks_exact(len)) {
            padded[..len].copy_from_slice(row);
        }
        padded.chunks_exact_mut(width).for_each(|row| network::sort::<B, K>(isa, row));
        for (padded, row) in padded.chunks_exact(width).zip(rows.chunks_exact_mut(len)) {
            row.copy_from_slice(&padded[..len]);
        }
    }
}

/// Fills `room` with the greatest key.
#[inline(always)]
fn padding<K: Sortable>(room: &mut [MaybeUninit<K>]) -> &mut [K] {
    room.fill(MaybeUninit::new(K::MAX));
    // SAFETY: every element has just been written.
    unsafe { room.assume_init_mut() }
}

/// Sorts as many short rows as a register has lanes, one in each.
#[inline]
fn sort_abreast<B: Packed, K: Sortable>(isa: B::Isa, rows: &mut [K], len: usize) {
    let lanes = lanes::<B, K>();
    let mut room = [MaybeUninit::uninit(); MOST_KEYS];
    let columns = padding::<K>(&mut room[..REGISTERS * lanes]);
    for (index, column) in columns.chunks_exact_mut(lanes).take(len).enumerate() {
        column.iter_mut().enumerate().for_each(|(row, key)| *key = rows[row * len + index]);
    }
    network::sort_lanes::<B, K>(isa, columns, len);
    for (index, column) in columns.chunks_exact(lanes).take(len).enumerate() {
        column.iter().enumerate().for_each(|(row, &key)| rows[row * len + index] = key);
    }
}

/// Finishes a row that only rises or only falls. Any other is soon told apart, as a rule.
fn sort_if_monotonic<K: Sortable>(row: &mut [K]) -> bool {
    let falls = row.is_sorted_by(|a, b| a >= b);
    if falls {
        row.reverse();
    }
    falls || row.is_sorted()
}

/// Sorts `run`. No key before it in the row is greater than any in it, none after it is less, and
/// none in it is less than `floor`. After `budget` splits it gives up on its pivots.
fn quicksort<B: Packed, K: Sortable>(
    isa: B::Isa,
    row: &mut [K],
    mut run: Range<usize>,
    mut floor: Option<K>,
    (mut budget, mut buckets): (u32, Option<&mut Buckets<K>>),
) {
    while run.len() > REGISTERS * lanes::<B, K>() {
        let keys = &mut row[run.clone()];
        if budget == 0 {
            return K::sort_portably(keys, run.len());
        }
        budget -= 1;
        let pivot = if keys.len() < SAMPLE_FROM {
            median_of_nine(keys)
        } else {
            let sample = sample::<B, K>(isa, keys);
            if let Some(cuts) = buckets.as_mut().and_then(|room| room.deal::<B>(isa, keys, &sample))
            {
                return sort_between::<B, K>(isa, keys, cuts, budget);
            }
            sample[SAMPLE / 2]
        };
        if floor == Some(pivot) {
            // The pivot is the least key, so its copies are in place once they are at the front.
            let Some(next) = pivot.successor() else { return };
            run.start += split_registers::<B, K>(isa, keys, next);
            floor = Some(next);
        } else {
            let middle = run.start + split_registers::<B, K>(isa, keys, pivot);
            let spare = (budget, buckets.as_deref_mut());
            quicksort::<B, K>(isa, row, run.start..middle, floor, spare);
            (run.start, floor) = (middle, Some(pivot));
        }
    }
    sort_short::<B, K>(isa, row, run);
}

/// Sorts the runs that `cuts` divide `keys` into.
#[inline]
fn sort_between<B: Packed, K: Sortable>(isa: B::Isa, keys: &mut [K], cuts: &[u32], budget: u32) {
    // A network overlaps the next run, and would hold it up if that came straight after.
    for first in [0, 1] {
        for bounds in cuts.windows(2).skip(first).step_by(2) {
            let run = bounds[0] as usize..bounds[1] as usize;
            quicksort::<B, K>(isa, keys, run, None, (budget, None));
        }
    }
}

/// A network sorts a fixed number of keys. Neighbours of `run` make up that number: they are on
/// the right side of it already, and stay there. The row is longer than any network.
#[inline]
fn sort_short<B: Packed, K: Sortable>(isa: B::Isa, row: &mut [K], run: Range<usize>) {
    if run.len() > 1 {
        let width = network::width_for::<B, K>(run.len());
        let start = run.start.min(row.len() - width);
        network::sort::<B, K>(isa, &mut row[start..][..width]);
    }
}

/// Keys from all over, in order.
#[inline]
fn sample<B: Packed, K: Sortable>(isa: B::Isa, keys: &[K]) -> [K; SAMPLE] {
    // An odd step keeps data whose period is a power of two from showing one phase only.
    let step = (keys.len() / SAMPLE - 1) | 1;
    let mut sample = core::array::from_fn(|index| keys[index * step + step / 2]);
    network::sort::<B, K>(isa, &mut sample);
    sample
}

#[inline]
fn median_of_nine<K: Sortable>(keys: &[K]) -> K {
    let step = keys.len() / 9;
    let three =
        |first: usize| [first, first + 3, first + 6].map(|index| keys[index * step + step / 2]);
    median([median(three(0)), median(three(1)), median(three(2))])
}

#[inline(always)]
fn median<K: Sortable>([a, b, c]: [K; 3]) -> K {
    a.min(b).max(a.max(b).min(c))
}
