//! Tables of shuffles, for instruction sets that cannot compress a register by a mask.

use super::packed::{Integer, Packed};

#[repr(align(32))]
struct Table<const N: usize, const CHOICES: usize>([[u8; N]; CHOICES]);

/// The shuffle that does [`Packed::partition`] on a register of 16 or 32 bytes. It has the index of
/// each byte of 16, or of each word of 32.
#[inline(always)]
pub fn partition_order<B: Packed, T: Integer>(isa: B::Isa, chosen: u64) -> B {
    let table = &const { partitions(B::BYTES, T::SIZE) };
    // SAFETY: the table can only be made for a register that is no larger than an entry.
    unsafe { B::load(isa, table.0[chosen as usize].as_ptr()) }
}

const fn partitions(bytes: usize, size: usize) -> Table<32, 256> {
    assert!(bytes <= 32);
    let (lanes, unit) = (bytes / size, if bytes == 32 { 4 } else { 1 });
    let (mut table, mut chosen) = ([[0; 32]; 256], 0);
    while chosen < 1 << lanes {
        let (mut byte, mut front, mut back) = (0, 0, bytes);
        while byte < bytes {
            let first = chosen >> (byte / size) & 1 == 1;
            table[chosen][if first { front } else { back - size } + byte % size] =
                (byte / unit) as u8;
            byte += unit;
            if byte % size == 0 {
                (front, back) = if first { (front + size, back) } else { (front, back - size) };
            }
        }
        chosen += 1;
    }
    Table(table)
}

/// The bytes that [`compress_order`] arranges, for elements of 1, 2, 4, 8 and 16 bytes.
pub const COMPRESS_ORDER_BYTES: [usize; 5] = [8, 16, 32, 32, 32];

/// The indices of the bytes of the `chosen` elements of `SIZE` bytes, and then zeros. There are as
/// many as [`COMPRESS_ORDER_BYTES`] says, and `chosen` has a bit for each element among them.
#[inline(always)]
pub fn compress_order<const SIZE: usize>(chosen: u64) -> &'static [u8] {
    static ONES: Table<8, 256> = compressions(1);
    static TWOS: Table<16, 256> = compressions(2);
    static FOURS: Table<32, 256> = compressions(4);
    static EIGHTS: Table<32, 16> = compressions(8);
    static SIXTEENS: Table<32, 4> = compressions(16);
    match SIZE {
        1 => &ONES.0[chosen as usize],
        2 => &TWOS.0[chosen as usize],
        4 => &FOURS.0[chosen as usize],
        8 => &EIGHTS.0[chosen as usize],
        _ => &SIXTEENS.0[chosen as usize],
    }
}

const fn compressions<const N: usize, const CHOICES: usize>(size: usize) -> Table<N, CHOICES> {
    assert!(CHOICES == 1 << (N / size));
    let (mut table, mut chosen) = ([[0; N]; CHOICES], 0);
    while chosen < CHOICES {
        let (mut byte, mut filled) = (0, 0);
        while byte < N {
            if chosen >> (byte / size) & 1 == 1 {
                table[chosen][filled] = byte as u8;
                filled += 1;
            }
            byte += 1;
        }
        chosen += 1;
    }
    Table(table)
}
