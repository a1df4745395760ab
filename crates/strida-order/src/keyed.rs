//! Sorts elements by their order keys, which are byte strings of any length.
//!
//! It is a radix sort from the front. A digit has as many bytes as fit above a position in one
//! integer. Each round reads one digit of each key in a run and sorts those integers, so a key is
//! fetched once for each digit that matters, and not once for each comparison.

use alloc::vec;

use strida_dtype::{Item, Result, err};
use strida_iter::Schedule;

use crate::sorter::Sorter;

/// The low bits of a digit, which say how many of its bytes are real, or that more follow.
const COUNT_BITS: u32 = 4;

/// The digit of `width` bytes, at most seven, that starts `depth` bytes into `key`.
#[inline]
fn digit(key: &[u8], depth: usize, width: usize) -> i64 {
    let rest = key.get(depth..).unwrap_or_default();
    let bytes = rest.first_chunk().map_or_else(
        || rest.iter().zip(0..).fold(0, |all, (&byte, at)| all | u64::from(byte) << (56 - 8 * at)),
        |&bytes| u64::from_be_bytes(bytes),
    );
    (bytes >> (64 - 8 * width) << COUNT_BITS | rest.len().min(width + 1) as u64) as i64
}

/// Sorts `positions`, which ascend and take `bits`, stably, with missing values last. It leaves them
/// alone and gives `false` unless every element has a key or is missing.
pub(crate) fn sort_by_keys<'a>(
    (positions, bits): (&mut [i64], u32),
    item: &dyn Fn(i64) -> Result<Item<'a>>,
    descending: bool,
    sorter: Sorter<i64>,
) -> Result<bool> {
    let width = ((63 - COUNT_BITS).saturating_sub(bits) / 8) as usize;
    if width == 0 {
        return Ok(false);
    }
    // No key has the digit of a missing value, in either direction.
    let (missing, mask) = ((1 << (8 * width as u32 + COUNT_BITS)) - 1, (1 << bits) - 1);
    let directed = |digit: i64| if descending { missing - 1 - digit } else { digit };
    let unpack = |entries: &mut [i64]| entries.iter_mut().for_each(|entry| *entry &= mask);
    let mut pending = vec![(0..positions.len(), 0)];
    while let Some((run, depth)) = pending.pop() {
        let (mut start, entries) = (run.start, &mut positions[run]);
        for at in 0..entries.len() {
            let item = item(entries[at])?;
            entries[at] |= match item.order_key() {
                Some(key) => directed(digit(key, depth, width)),
                // A dtype may refuse to order its missing values.
                None if item.is_missing() => item.compare(item).map(|_| missing)?,
                None => {
                    unpack(&mut entries[..at]);
                    return Ok(false);
                }
            } << bits;
        }
        sorter.sort(entries, entries.len(), Schedule::SERIAL)?;
        for tied in entries.chunk_by(|a, b| a >> bits == b >> bits) {
            let shared = tied[0] >> bits;
            let count = directed(shared) & ((1 << COUNT_BITS) - 1);
            if tied.len() > 1 && shared != missing && count as usize > width {
                let full = |_| err!(OutOfMemory, "cannot allocate the list of ties in a sort");
                pending.try_reserve(1).map_err(full)?;
                pending.push((start..start + tied.len(), depth + width));
            }
            start += tied.len();
        }
        unpack(entries);
    }
    Ok(true)
}
