//! Sorting. Elements are mapped to integers of the same order, and only integers are sorted.

use crate::KernelKind;

/// Sorts and splits keys of type `K`, `i32` or `i64`. It is keyed on their [size](crate::Key::Size).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sort<K> {
    /// Sorts each row of `len` keys, in O(`len` log `len`) time. The keys are a whole number of
    /// rows, and `len` is not zero.
    pub rows: fn(keys: &mut [K], len: usize),
    /// Moves the keys that are below `pivot` before the others, and counts them. The arrangement
    /// shows in the result of `partition`, so it must be the one that the scalar backend gives.
    pub split: fn(keys: &mut [K], pivot: K) -> usize,
}

impl<K> Sort<K> {
    /// A kernel from its two functions.
    pub const fn new(rows: fn(&mut [K], usize), split: fn(&mut [K], K) -> usize) -> Self {
        Self { rows, split }
    }
}

impl<K: 'static> KernelKind for Sort<K> {
    const NAME: &'static str = "sort";
}

/// How the bits of a plain dtype give its order. It is keyed on the class, once.
///
/// An element is a series of words of one size, and the first that differs decides. The order must
/// be that of [`Item::compare`](strida_dtype::Item::compare), which serves the dtypes that have no
/// `SortKey`, more slowly.
///
/// The methods take a word in the top bits of an `i64`, with zeros below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    size: usize,
    /// The bits to invert in a word whose top bit is set.
    fold: i64,
    /// What to add then, wrapping.
    offset: i64,
    /// The greatest key that is not a missing value.
    last: i64,
    /// Keys from this one up are tied.
    ceiling: i64,
    /// A word that ties with zero.
    second_zero: i64,
    complex: bool,
}

impl SortKey {
    /// Signed integers of `size` bytes.
    ///
    /// # Panics
    /// Unless `size` is 1, 2, 4 or 8.
    pub const fn signed(size: usize) -> Self {
        assert!(matches!(size, 1 | 2 | 4 | 8), "a word has 1, 2, 4 or 8 bytes");
        let last = i64::MAX & -1 << (64 - 8 * size);
        Self { size, fold: 0, offset: 0, last, ceiling: i64::MAX, second_zero: 0, complex: false }
    }

    /// As [`signed`](Self::signed), without a sign: also the characters of a string.
    pub const fn unsigned(size: usize) -> Self {
        Self { offset: i64::MIN, ..Self::signed(size) }
    }

    /// Bytes that are true unless they are zero.
    pub const fn boolean() -> Self {
        Self { ceiling: i64::MIN + (1 << 56), ..Self::unsigned(1) }
    }

    /// 64-bit counts whose least value is NaT, which comes last.
    pub const fn ticks() -> Self {
        Self { offset: -1, last: i64::MAX - 1, ..Self::signed(8) }
    }

    /// IEEE floats of `size` bytes, which store `fraction` bits. Zeros tie, and NaNs come last.
    pub const fn float(size: usize, fraction: u32) -> Self {
        let (whole, unit) = (Self::signed(size), 1 << (64 - 8 * size));
        // The negative NaNs would come first. Subtracting their number wraps them to the end.
        let nans = ((1 << fraction) - 1) * unit;
        let last = whole.last - 2 * nans;
        Self {
            fold: whole.last,
            offset: -nans,
            last,
            ceiling: last + unit,
            second_zero: i64::MIN,
            ..whole
        }
    }

    /// Pairs of [`float`](Self::float)s, ordered first by which of the two are NaN.
    pub const fn complex(size: usize, fraction: u32) -> Self {
        Self { complex: true, ..Self::float(size, fraction) }
    }

    /// The bytes in a word.
    pub const fn size(self) -> usize {
        self.size
    }
}

#[doc(hidden)]
impl SortKey {
    /// Whether it was made by [`complex`](Self::complex).
    pub const fn is_complex(self) -> bool {
        self.complex
    }

    /// Whether words with different bits can tie.
    pub const fn has_ties(self) -> bool {
        self.ceiling < i64::MAX
    }

    /// The greatest key or rank that is not a missing value.
    pub const fn last(self) -> i64 {
        self.last
    }

    /// The mask and the offset that make a key: `(word ^ (word >> 63 & mask)) + offset`, wrapping.
    /// No two words have the same key.
    pub const fn encoding(self) -> (i64, i64) {
        (self.fold, self.offset)
    }

    /// What [`rank`](Self::rank) adds to a word, if that is all it does.
    pub const fn only_offset(self) -> Option<i64> {
        if self.fold == 0 && !self.has_ties() { Some(self.offset) } else { None }
    }

    /// The key of `word`, but the same for words that tie.
    #[inline(always)]
    pub fn rank(self, word: i64) -> i64 {
        let folded = word ^ (word >> 63 & self.fold);
        let unsigned_zero = if word == self.second_zero { 0 } else { folded };
        unsigned_zero.wrapping_add(self.offset).min(self.ceiling)
    }
}

impl KernelKind for SortKey {
    const NAME: &'static str = "sort key";
}
