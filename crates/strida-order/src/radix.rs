//! A stable radix sort of positions by words of one or two bytes, least significant byte first.

use strida_dtype::Result;
use strida_kernel::cache::{LINE, prefetch_near};
use strida_memory::try_vec;

use crate::dense::zeros;

/// Replaces ranks, whose 48 or 56 `spare` low bits are zero, with the positions that sort them.
pub(crate) fn radix_sort(row: &mut [i64], spare: u32) -> Result<()> {
    // The words are copied out, so that the counts read a small array.
    let (mut words, mut low, mut high) = (try_vec(row.len())?, [0; 256], [0; 256]);
    words.extend(row.iter().map(|rank| ((rank ^ i64::MIN) >> 48) as u16));
    let entries = words.iter().zip(0..).map(|(&word, position)| (word.to_le_bytes(), position));
    if spare == 56 {
        words.iter().for_each(|word| high[usize::from(word >> 8)] += 1);
        distribute(entries.map(|([_, high], position)| (high, position)), high, row);
        return Ok(());
    }
    for [first, second] in words.iter().map(|word| word.to_le_bytes()) {
        low[usize::from(first)] += 1;
        high[usize::from(second)] += 1;
    }
    let mut other = zeros::<i64>(&[row.len()])?;
    let other = other.as_slice_mut()?;
    distribute(
        entries.map(|([low, high], position)| (low, position << 8 | i64::from(high))),
        low,
        other,
    );
    distribute(other.iter().map(|&entry| (entry as u8, entry >> 8)), high, row);
    Ok(())
}

/// Copies values in the order of the bytes beside them, which have these `counts`. Those that tie keep
/// their order.
#[inline]
fn distribute(entries: impl Iterator<Item = (u8, i64)>, mut counts: [usize; 256], to: &mut [i64]) {
    counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    for (byte, value) in entries {
        let place = &mut counts[usize::from(byte)];
        // There are more streams than the processor follows by itself.
        prefetch_near(to.as_ptr().wrapping_add(*place).cast::<u8>().wrapping_add(LINE));
        to[*place] = value;
        *place += 1;
    }
}
