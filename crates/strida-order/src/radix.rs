//! A stable radix sort of positions by words of one or two bytes, least significant byte first.

use strida_dtype::Result;
use strida_memory::try_vec;

/// Replaces ranks, whose 48 or 56 `spare` low bits are zero, with the positions that sort them.
pub(crate) fn radix_sort(row: &mut [i64], spare: u32) -> Result<()> {
    let (mut low, mut high, mut other) = ([0; 256], [0; 256], try_vec(row.len())?);
    let packed = |(rank, position): (&i64, i64)| rank ^ i64::MIN | position;
    if spare == 48 {
        for entry in row.iter().map(|rank| rank ^ i64::MIN) {
            low[digit(entry, 48)] += 1;
            high[digit(entry, 56)] += 1;
        }
        other.resize(row.len(), 0);
        distribute(row.iter().zip(0..).map(packed), (48, low), &mut other, !0);
    } else {
        other.extend(row.iter().zip(0..).map(packed));
        other.iter().for_each(|&entry| high[digit(entry, 56)] += 1);
    }
    distribute(other.into_iter(), (56, high), row, (1 << spare) - 1);
    Ok(())
}

#[inline]
fn digit(entry: i64, shift: u32) -> usize {
    usize::from((entry >> shift) as u8)
}

/// Copies the `kept` bits of `entries` in the order of the byte at bit `shift`, whose values have
/// these `counts`. Those that tie keep their order.
#[inline]
fn distribute(
    entries: impl Iterator<Item = i64>,
    (shift, mut counts): (u32, [usize; 256]),
    to: &mut [i64],
    kept: i64,
) {
    counts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    for entry in entries {
        let place = &mut counts[digit(entry, shift)];
        to[*place] = entry & kept;
        *place += 1;
    }
}
