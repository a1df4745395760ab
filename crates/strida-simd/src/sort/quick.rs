//! Chooses pivots, and sends each run to the method that suits its length.

use std::ops::Range;

use super::Key;
use super::network::{self, MOST_KEYS, REGISTERS, lanes};
use super::split::split_registers;
use crate::packed::Packed;

/// Runs this long take their pivot from a sorted sample, and shorter ones from nine keys.
const SAMPLE_FROM: usize = 2048;
/// A lone run this short is not worth filling registers for.
const TINY: usize = 4;

/// The vector [`rows`](strida_kernel::Sort::rows).
pub(super) fn sort_rows<B: Packed, K: Key>(isa: B::Isa, mut keys: &mut [K], len: usize) {
    if len <= REGISTERS {
        let mut groups = keys.chunks_exact_mut(len * lanes::<B, K>());
        groups.by_ref().for_each(|rows| sort_abreast::<B, K>(isa, rows, len));
        keys = groups.into_remainder();
    }
    if len <= TINY {
        return K::sort_portably(keys, len);
    }
    for row in keys.chunks_exact_mut(len) {
        if len <= REGISTERS * lanes::<B, K>() || !sort_if_monotonic(row) {
            quicksort::<B, K>(isa, row, 0..len, None, 2 * len.ilog2());
        }
    }
}

/// Sorts as many short rows as a register has lanes, one in each.
#[inline]
fn sort_abreast<B: Packed, K: Key>(isa: B::Isa, rows: &mut [K], len: usize) {
    let lanes = lanes::<B, K>();
    let mut columns = [K::MAX; MOST_KEYS];
    let columns = &mut columns[..REGISTERS * lanes];
    for (index, column) in columns.chunks_exact_mut(lanes).take(len).enumerate() {
        column.iter_mut().enumerate().for_each(|(row, key)| *key = rows[row * len + index]);
    }
    network::sort_lanes::<B, K>(isa, columns, len);
    for (index, column) in columns.chunks_exact(lanes).take(len).enumerate() {
        column.iter().enumerate().for_each(|(row, &key)| rows[row * len + index] = key);
    }
}

/// Finishes a row that only rises or only falls. Any other is soon told apart, as a rule.
fn sort_if_monotonic<K: Key>(row: &mut [K]) -> bool {
    let falls = row.is_sorted_by(|a, b| a >= b);
    if falls {
        row.reverse();
    }
    falls || row.is_sorted()
}

/// Sorts `run`. No key before it in the row is greater than any in it, none after it is less, and
/// none in it is less than `floor`. After `budget` splits it gives up on its pivots.
fn quicksort<B: Packed, K: Key>(
    isa: B::Isa,
    row: &mut [K],
    mut run: Range<usize>,
    mut floor: Option<K>,
    mut budget: u32,
) {
    while run.len() > REGISTERS * lanes::<B, K>() {
        let keys = &mut row[run.clone()];
        if budget == 0 {
            return K::sort_portably(keys, run.len());
        }
        budget -= 1;
        let pivot = choose_pivot::<B, K>(isa, keys);
        if floor == Some(pivot) {
            // The pivot is the least key, so its copies are in place once they are at the front.
            let Some(next) = pivot.successor() else { return };
            run.start += split_registers::<B, K>(isa, keys, next);
            floor = Some(next);
        } else {
            let middle = run.start + split_registers::<B, K>(isa, keys, pivot);
            quicksort::<B, K>(isa, row, run.start..middle, floor, budget);
            (run.start, floor) = (middle, Some(pivot));
        }
    }
    sort_short::<B, K>(isa, row, run);
}

/// A network sorts a fixed number of keys. Neighbours of `run` make up that number: they are on
/// the right side of it already, and stay there.
#[inline]
fn sort_short<B: Packed, K: Key>(isa: B::Isa, row: &mut [K], run: Range<usize>) {
    if run.len() < 2 {
        return;
    }
    let width = network::width_for::<B, K>(run.len());
    if let Some(last) = row.len().checked_sub(width) {
        network::sort::<B, K>(isa, &mut row[run.start.min(last)..][..width]);
    } else {
        let mut padded = [K::MAX; MOST_KEYS];
        padded[..row.len()].copy_from_slice(row);
        network::sort::<B, K>(isa, &mut padded[..width]);
        row.copy_from_slice(&padded[..row.len()]);
    }
}

#[inline]
fn choose_pivot<B: Packed, K: Key>(isa: B::Isa, keys: &[K]) -> K {
    if keys.len() < SAMPLE_FROM {
        let step = keys.len() / 9;
        let three =
            |first: usize| [first, first + 3, first + 6].map(|index| keys[index * step + step / 2]);
        return median([median(three(0)), median(three(1)), median(three(2))]);
    }
    let mut sample = [K::MAX; MOST_KEYS];
    let sample = &mut sample[..network::width_for::<B, K>(32)];
    // An odd step keeps data whose period is a power of two from showing one phase only.
    let step = (keys.len() / sample.len() - 1) | 1;
    sample.iter_mut().enumerate().for_each(|(index, key)| *key = keys[index * step + step / 2]);
    network::sort::<B, K>(isa, sample);
    sample[sample.len() / 2]
}

#[inline(always)]
fn median<K: Key>([a, b, c]: [K; 3]) -> K {
    a.min(b).max(a.max(b).min(c))
}
