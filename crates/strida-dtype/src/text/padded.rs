//! The length and the order of fixed-width strings, which are read eight bytes at a time.

use core::cmp::Ordering;
use core::hint::select_unpredictable;

use bytemuck::{Pod, cast_slice};

/// Padding is skipped in blocks of this many bytes.
const BLOCK: usize = 64;

#[inline(always)]
fn word(bytes: &[u8], at: usize) -> [u8; 8] {
    *bytes[at..].first_chunk().expect("the word is in the string")
}

/// `units` without the zeros at its end.
///
/// ```
/// assert_eq!(strida_dtype::text::unpadded(b"a\0b\0\0"), b"a\0b");
/// ```
#[inline(always)]
pub fn unpadded<U: Pod>(units: &[U]) -> &[U] {
    let mut bytes: &[u8] = cast_slice(units);
    while bytes.len() > BLOCK && bytes[bytes.len() - BLOCK..].iter().fold(0, |a, b| a | b) == 0 {
        bytes = &bytes[..bytes.len() - BLOCK];
    }
    // Loops that do not stop early have no branch to mispredict.
    let used = match bytes.len().checked_sub(8) {
        Some(last) => {
            let later = |found, at: usize| {
                let word = u64::from_le_bytes(word(bytes, at));
                select_unpredictable(word == 0, found, (word, at + 8))
            };
            let (mut found, mut at) = ((0, 8), bytes.len().saturating_sub(BLOCK));
            while at < last {
                (found, at) = (later(found, at), at + 8);
            }
            let (word, end) = later(found, last);
            end - word.leading_zeros() as usize / 8
        }
        None => (bytes.iter().zip(1..))
            .fold(0, |used, (&byte, end)| select_unpredictable(byte == 0, used, end)),
    };
    &units[..used.div_ceil(size_of::<U>())]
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
        let (left, right) = (rank(word(a, at)), rank(word(b, at)));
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
