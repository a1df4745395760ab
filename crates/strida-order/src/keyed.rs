//! Sorts elements by their order keys, which are byte strings of any length.
//!
//! It is a radix sort from the front, with digits of seven bytes. Each round reads one digit of each
//! key in a run and sorts those integers, so a key is fetched once for each digit that matters, and
//! not once for each comparison.

use alloc::vec;
use alloc::vec::Vec;

use strida_dtype::{Item, Result, err};
use strida_memory::try_vec;

/// The bytes of a key in one digit. The eighth says how many of them are real, or that more follow.
const DIGIT: usize = 7;
const CONTINUES: u8 = DIGIT as u8 + 1;
/// The digit of a missing value, which no key has in either direction.
const MISSING: u64 = u64::MAX;

/// The digit that starts `depth` bytes into `key`.
#[inline]
fn digit(key: &[u8], depth: usize) -> u64 {
    let rest = key.get(depth..).unwrap_or_default();
    match rest.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes) & !0xff | u64::from(CONTINUES),
        None => {
            let placed = rest.iter().zip((8..64).step_by(8).rev());
            placed.fold(rest.len() as u64, |digit, (&byte, shift)| digit | u64::from(byte) << shift)
        }
    }
}

/// Sorts `positions`, which ascend, stably, with missing values last. It leaves them alone and gives
/// `false` unless every element has a key or is missing.
pub(crate) fn sort_by_keys<'a>(
    positions: &mut [i64],
    item: &dyn Fn(i64) -> Result<Item<'a>>,
    descending: bool,
) -> Result<bool> {
    let directed = |digit: u64| if descending { MISSING - 1 - digit } else { digit };
    let entry = |digit: u64, position: i64| u128::from(digit) << 64 | position as u128;
    let mut entries = Vec::new();
    for &position in &*positions {
        let item = item(position)?;
        let first = match item.order_key() {
            Some(key) => directed(digit(key, 0)),
            // A dtype may refuse to order its missing values.
            None if item.is_missing() => item.compare(item).map(|_| MISSING)?,
            None => return Ok(false),
        };
        if entries.is_empty() {
            entries = try_vec(positions.len())?;
        }
        entries.push(entry(first, position));
    }
    let mut pending = vec![(0..entries.len(), 0)];
    while let Some((run, depth)) = pending.pop() {
        let (mut start, entries) = (run.start, &mut entries[run]);
        if depth > 0 {
            for slot in &mut *entries {
                let key = item(*slot as i64)?.order_key().unwrap_or_default();
                *slot = entry(directed(digit(key, depth)), *slot as i64);
            }
        }
        entries.sort_unstable();
        for tied in entries.chunk_by(|a, b| a >> 64 == b >> 64) {
            let shared = (tied[0] >> 64) as u64;
            if tied.len() > 1 && shared != MISSING && directed(shared) as u8 == CONTINUES {
                let full = |_| err!(OutOfMemory, "cannot allocate the list of ties in a sort");
                pending.try_reserve(1).map_err(full)?;
                pending.push((start..start + tied.len(), depth + DIGIT));
            }
            start += tied.len();
        }
    }
    positions.iter_mut().zip(entries).for_each(|(position, entry)| *position = entry as i64);
    Ok(true)
}
