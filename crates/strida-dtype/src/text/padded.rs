//! The length and the order of fixed-width strings, which are read a word at a time.

use core::cmp::Ordering;
use core::hint::select_unpredictable;

use bytemuck::{Pod, cast_slice};

/// Padding is skipped in blocks of this many bytes.
const BLOCK: usize = 64;

#[inline(always)]
fn chunk<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytemuck::pod_read_unaligned(&bytes[at..][..N])
}

/// An integer whose highest bit is at the place of the last of 16 bytes that is not zero.
#[inline(always)]
fn last_used(bytes: &[u8], at: usize) -> u64 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE2, and the slice has 16 bytes.
    unsafe {
        use core::arch::x86_64::{
            _mm_cmpeq_epi8, _mm_loadu_si128, _mm_movemask_epi8, _mm_setzero_si128,
        };
        let piece = _mm_loadu_si128(bytes[at..][..16].as_ptr().cast());
        let zeros = _mm_cmpeq_epi8(piece, _mm_setzero_si128());
        u64::from(_mm_movemask_epi8(zeros) as u32 ^ 0xffff)
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    {
        0x8000 >> (u128::from_le_bytes(chunk(bytes, at)).leading_zeros() / 8)
    }
}

/// `units` without the zeros at its end.
///
/// ```
/// assert_eq!(strida_dtype::text::unpadded(b"a\0b\0\0"), b"a\0b");
/// ```
#[inline(always)]
pub fn unpadded<U: Pod>(units: &[U]) -> &[U] {
    let bytes: &[u8] = cast_slice(units);
    let used = if bytes.len() <= BLOCK { used_of_short(bytes) } else { used_of_long(bytes) };
    &units[..used.div_ceil(size_of::<U>())]
}

/// Pieces that overlap cover each range of widths, with no branch on the contents.
#[inline(always)]
fn used_of_short(bytes: &[u8]) -> usize {
    let (len, piece) = (bytes.len(), |at: usize| last_used(bytes, at));
    let marks = match len {
        33.. => {
            piece(0) | piece(16) << 16 | (piece(len - 32) | piece(len - 16) << 16) << (len - 32)
        }
        16.. => piece(0) | piece(len - 16) << (len - 16),
        8.. => {
            // Counting from the low end is quicker on AMD's processors.
            let [first, last] = [0, len - 8].map(|at| u64::from_be_bytes(chunk(bytes, at)));
            let (word, end) = select_unpredictable(last == 0, (first, 8), (last, len));
            return end - word.trailing_zeros() as usize / 8;
        }
        4.. => {
            let [first, last] = [0, len - 4].map(|at| u32::from_le_bytes(chunk(bytes, at)));
            let word = u64::from(first) | u64::from(last) << (8 * (len - 4));
            return 8 - word.leading_zeros() as usize / 8;
        }
        _ => bytes.iter().rev().fold(0, |marks, &byte| marks << 1 | u64::from(byte != 0)),
    };
    BLOCK - marks.leading_zeros() as usize
}

fn used_of_long(mut bytes: &[u8]) -> usize {
    while let Some((before, last)) = bytes.split_last_chunk::<BLOCK>() {
        if last.iter().fold(0, |a, b| a | b) != 0 {
            return before.len() + used_of_short(last);
        }
        bytes = before;
    }
    used_of_short(bytes)
}

/// The order of two strings whose characters have `UNIT` bytes, 1 or 4, in this machine's order.
/// The shorter counts as padded with zeros.
///
/// ```
/// use strida_dtype::text::padded_order;
///
/// assert!(padded_order::<1>(b"ab", b"ab\0").is_eq() && padded_order::<1>(b"ab", b"b").is_lt());
/// ```
#[inline(always)]
pub fn padded_order<const UNIT: usize>(a: &[u8], b: &[u8]) -> Ordering {
    let rank = |word: [u8; 8]| match UNIT {
        4 if cfg!(target_endian = "little") => u64::from_le_bytes(word).rotate_left(32),
        _ => u64::from_be_bytes(word),
    };
    let (shared, mut at) = (a.len().min(b.len()), 0);
    while at + 8 <= shared {
        let (left, right) = (rank(chunk(a, at)), rank(chunk(b, at)));
        if left != right {
            return left.cmp(&right);
        }
        at += 8;
    }
    while at < shared {
        let unit = |string: &[u8]| {
            let mut word = [0; 8];
            word[..UNIT].copy_from_slice(&string[at..at + UNIT]);
            rank(word)
        };
        if unit(a) != unit(b) {
            return unit(a).cmp(&unit(b));
        }
        at += UNIT;
    }
    let goes_on = |string: &[u8]| string[shared..].iter().any(|&byte| byte != 0);
    goes_on(a).cmp(&goes_on(b))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn the_length_ends_at_the_last_unit_that_is_not_zero() {
        for (width, used) in (0..150).flat_map(|width| (0..=width).map(move |used| (width, used))) {
            // Only every seventh unit before the last is set.
            let is_set = |at: usize| at + 1 == used || (at < used && at.is_multiple_of(7));
            let bytes: Vec<u8> = (0..width).map(|at| is_set(at).into()).collect();
            assert_eq!(unpadded(&bytes).len(), used);
            for shift in [0, 8, 24] {
                let codes: Vec<u32> = bytes.iter().map(|&byte| u32::from(byte) << shift).collect();
                assert_eq!(unpadded(&codes).len(), used);
            }
        }
    }

    #[test]
    fn the_order_is_that_of_the_units() {
        let string = |width, (place, code)| -> Vec<u32> {
            (0..width).map(|at| if at == place { code } else { u32::from(at < 2) }).collect()
        };
        let changes = || (0..19).flat_map(|place| [0, 2, 0xff, 0x100].map(|code| (place, code)));
        for (a_width, b_width) in [(19, 19), (3, 19), (16, 9), (1, 1), (0, 2)] {
            for (x, y) in changes().flat_map(|x| changes().map(move |y| (x, y))) {
                let (a, b) = (string(a_width, x), string(b_width, y));
                let found = padded_order::<4>(cast_slice(&a), cast_slice(&b));
                assert_eq!(found, unpadded(&a).cmp(unpadded(&b)));
                let [a, b] = [a, b].map(|codes| Vec::from_iter(codes.iter().map(|&it| it as u8)));
                assert_eq!(padded_order::<1>(&a, &b), unpadded(&a).cmp(unpadded(&b)));
            }
        }
    }
}
