//! A stable sort of positions by words of one or two bytes, one byte at a time.

use crate::Result;
use crate::array::try_vec;

/// Replaces ranks, whose 48 or 56 `spare` low bits are zero, with the positions that sort them.
pub(super) fn radix_sort(row: &mut [i64], spare: u32) -> Result<()> {
    let mut other = try_vec(row.len())?;
    other.extend(row.iter().zip(0..).map(|(rank, position)| rank ^ i64::MIN | position));
    if spare == 48 {
        distribute(&other, row, spare);
        other.copy_from_slice(row);
    }
    distribute(&other, row, 56);
    row.iter_mut().for_each(|slot| *slot &= (1 << spare) - 1);
    Ok(())
}

/// Copies `from` in the order of the byte at bit `shift`, keeping the order of those that tie.
fn distribute(from: &[i64], to: &mut [i64], shift: u32) {
    let digit = |packed: i64| usize::from((packed >> shift) as u8);
    let mut next = [0; 256];
    from.iter().for_each(|&packed| next[digit(packed)] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    for &packed in from {
        let place = &mut next[digit(packed)];
        to[*place] = packed;
        *place += 1;
    }
}
