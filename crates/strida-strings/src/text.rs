//! The three forms that a string has in an array, so that each algorithm is written once.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::{Index, Range, RangeFrom, RangeTo};

use bytemuck::{Pod, cast_slice, pod_read_unaligned};
use memchr::memmem;
use strida_array::DType;

use crate::StringDType;

/// Haystacks of up to this many units are scanned directly, since `memmem` takes longer to set up.
const SHORT: usize = 32;
const ONES: u64 = u64::MAX / 0xff;

/// A string without its padding: `str` for the variable-width dtype, `[u32]` for `U` and `[u8]` for `S`.
///
/// It is indexed by *units*. A *code* is a character, a byte of an `S`, or a lone surrogate of a `U`.
pub(crate) trait Text:
    'static
    + Index<Range<usize>, Output = Self>
    + Index<RangeFrom<usize>, Output = Self>
    + Index<RangeTo<usize>, Output = Self>
{
    type Unit: Pod + Eq + From<u8>;
    /// Whether codes beyond ASCII have the properties that Unicode gives them.
    const IS_UNICODE: bool = true;
    /// Whether elements have a fixed width, and zeros after the string.
    const IS_PADDED: bool = true;

    /// The dtype that has no stated width and no missing values.
    fn open_dtype() -> DType;

    fn units(&self) -> &[Self::Unit];

    fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + Clone;

    /// Writes the units of `code`, which must be one that this form can hold, and counts them.
    fn encode(code: u32, units: &mut [Self::Unit; 4]) -> usize;

    /// The number of units that `code` takes.
    #[inline]
    fn width(_code: u32) -> usize {
        1
    }

    /// The number of codes.
    #[inline]
    fn count(&self) -> usize {
        self.size()
    }

    /// The unit at which the code numbered `index` starts, or the end if there are too few.
    #[inline]
    fn offset(&self, index: usize) -> usize {
        index.min(self.size())
    }

    /// The number of units.
    #[inline]
    fn size(&self) -> usize {
        self.units().len()
    }

    /// Whether an ASCII character occurs.
    #[inline(always)]
    fn has_ascii(&self, byte: u8) -> bool {
        let (all, unit) = (self.units(), byte.into());
        place_of::<_, false>(all, &[unit]).map_or_else(|| all.contains(&unit), |at| at.is_some())
    }

    /// The unit at which `needle` first occurs.
    #[inline(always)]
    fn find_first(&self, needle: &Self) -> Option<usize> {
        let (all, needle) = (self.units(), needle.units());
        let last = all.len().checked_sub(needle.len())?;
        if let Some(found) = place_of::<_, false>(all, needle) {
            return found;
        }
        if all.len() <= SHORT {
            return scan(all, needle, 0..last + 1);
        }
        // A match of the bytes may straddle units.
        let (bytes, unit, mut from) = (cast_slice(all), size_of::<Self::Unit>(), 0);
        loop {
            let at = from + memmem::find(&bytes[from..], cast_slice(needle))?;
            if at.is_multiple_of(unit) {
                return Some(at / unit);
            }
            from = at.next_multiple_of(unit);
        }
    }

    /// The unit at which `needle` last occurs.
    #[inline(always)]
    fn find_last(&self, needle: &Self) -> Option<usize> {
        let (all, needle) = (self.units(), needle.units());
        let last = all.len().checked_sub(needle.len())?;
        if let Some(found) = place_of::<_, true>(all, needle) {
            return found;
        }
        if all.len() <= SHORT {
            return scan(all, needle, (0..last + 1).rev());
        }
        let (mut bytes, unit) = (cast_slice(all), size_of::<Self::Unit>());
        loop {
            let at = memmem::rfind(bytes, cast_slice(needle))?;
            if at.is_multiple_of(unit) {
                return Some(at / unit);
            }
            bytes = &bytes[..at / unit * unit + size_of_val(needle)];
        }
    }
}

/// The outcome of a search for a `needle` of one unit, if `all` is as short as most words. Unlike a
/// scan, it has no branch on the contents or the length to mispredict.
#[inline(always)]
fn place_of<U: Pod + Eq, const LAST: bool>(all: &[U], needle: &[U]) -> Option<Option<usize>> {
    let (&[only], len) = (needle, all.len()) else { return None };
    let one = |at: usize| u64::from(all[at] == only) << at;
    let four = |at: usize| {
        let at = at.min(len - 4);
        let piece = all[at..at + 4].iter().zip(0..);
        piece.fold(0, |found, (&unit, nth)| found | u64::from(unit == only) << nth) << at
    };
    Some(match len {
        4..=16 if size_of::<U>() == 1 => {
            place_of_byte::<LAST>(cast_slice(all), cast_slice(needle)[0])
        }
        1..4 => set_bit::<LAST>(one(0) | one(len / 2) | one(len - 1)),
        4..=16 => set_bit::<LAST>(four(0) | four(4) | four(8) | four(12)),
        _ => return None,
    })
}

/// Searches 4 to 16 bytes as two words of two pieces each. The pieces move back to fit into `all`.
#[inline(always)]
fn place_of_byte<const LAST: bool>(all: &[u8], byte: u8) -> Option<usize> {
    let start = |at: usize| at.min(all.len() - 4);
    let piece = |at| u64::from(u32::from_le_bytes(pod_read_unaligned(&all[start(at)..][..4])));
    // The top bit of each byte that matches.
    let matches = |at: usize| {
        let word = (piece(at) | piece(at + 4) << 32) ^ (u64::from(byte) * ONES);
        !(((word & (0x7f * ONES)) + 0x7f * ONES) | word) & (0x80 * ONES)
    };
    let (front, back) = (matches(0), matches(8));
    let is_back = if LAST { back != 0 } else { front == 0 };
    let word = select_unpredictable(is_back, back, front);
    // Counting from the low end is quicker on AMD's processors.
    let skipped = set_bit::<false>(if LAST { word.swap_bytes() } else { word })? / 8;
    let within = if LAST { 7 - skipped } else { skipped };
    let at = 8 * usize::from(is_back) + within;
    Some(start(at - at % 4) + at % 4)
}

/// The lowest bit that is set, or the highest.
#[inline(always)]
fn set_bit<const HIGHEST: bool>(bits: u64) -> Option<usize> {
    (bits != 0).then(|| if HIGHEST { bits.ilog2() } else { bits.trailing_zeros() } as usize)
}

/// The first of `places` at which `needle` occurs. Its ends are tested together, which leaves few
/// branches to mispredict.
#[inline(always)]
fn scan<U: Pod + Eq>(
    all: &[U],
    needle: &[U],
    mut places: impl Iterator<Item = usize>,
) -> Option<usize> {
    match *needle {
        [] => places.next(),
        [only] => places.find(|&at| all[at] == only),
        [head, ref middle @ .., tail] => {
            // Unlike `find` with so long a closure, this loop is inlined.
            for at in places {
                let part = &all[at..at + needle.len()];
                let has_ends = (part[0] == head) & (part[part.len() - 1] == tail);
                if has_ends && (middle.is_empty() || part[1..part.len() - 1] == *middle) {
                    return Some(at);
                }
            }
            None
        }
    }
}

impl Text for str {
    type Unit = u8;
    const IS_PADDED: bool = false;

    fn open_dtype() -> DType {
        StringDType::PLAIN.into()
    }

    #[inline]
    fn units(&self) -> &[u8] {
        self.as_bytes()
    }

    #[inline]
    fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.chars().map(u32::from)
    }

    #[inline]
    fn encode(code: u32, units: &mut [u8; 4]) -> usize {
        char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(units).len()
    }

    #[inline]
    fn width(code: u32) -> usize {
        char::from_u32(code).map_or(0, char::len_utf8)
    }

    #[inline]
    fn count(&self) -> usize {
        if self.is_ascii() { self.len() } else { self.chars().count() }
    }

    #[inline]
    fn offset(&self, index: usize) -> usize {
        match self.as_bytes().get(..index) {
            None => self.len(),
            Some(before) if before.is_ascii() => index,
            _ => self.char_indices().nth(index).map_or(self.len(), |(at, _)| at),
        }
    }
}

impl Text for [u32] {
    type Unit = u32;

    fn open_dtype() -> DType {
        DType::unicode(0).expect("the size is zero")
    }

    #[inline]
    fn units(&self) -> &[u32] {
        self
    }

    #[inline]
    fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.iter().copied()
    }

    #[inline]
    fn encode(code: u32, units: &mut [u32; 4]) -> usize {
        units[0] = code;
        1
    }
}

impl Text for [u8] {
    type Unit = u8;
    const IS_UNICODE: bool = false;

    fn open_dtype() -> DType {
        DType::bytes(0).expect("the size is zero")
    }

    #[inline]
    fn units(&self) -> &[u8] {
        self
    }

    #[inline]
    fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.iter().map(|&byte| byte.into())
    }

    #[inline]
    fn encode(code: u32, units: &mut [u8; 4]) -> usize {
        units[0] = code as u8;
        1
    }
}

/// Most pairs differ at once, and need no call of `memcmp`.
#[inline(always)]
pub(crate) fn order_of(a: &str, b: &str) -> Ordering {
    a.as_bytes().first().cmp(&b.as_bytes().first()).then_with(|| a.cmp(b))
}

/// A width or a number of times. A negative one means none.
#[inline]
pub(crate) fn amount(value: i64) -> usize {
    value.max(0).try_into().unwrap_or(usize::MAX)
}
