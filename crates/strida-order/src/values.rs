//! Sorts and partitions elements of one word in place, as integers.
//!
//! Each batch of rows is encoded into integers of the same order, sorted, and decoded while it is
//! still in the cache. The encoding is one-to-one, so every bit survives, those of NaNs too. The
//! kernels take 32 and 64 bits; smaller words are widened in short rows, and counted in long ones.

use alloc::vec::Vec;

use bytemuck::{Pod, cast_slice_mut};
use strida_dtype::{Casting, Result};
use strida_iter::{Job, Schedule};
use strida_kernel::SortKey;
use strida_layout::Order;
use strida_memory::{Operand, try_vec};

use crate::options::Goal;
use crate::sorter::{Integer, Sorter, sort_cost};

/// Rearranges the lanes along `axis`, which are not empty. The elements are single words of `key`.
pub(crate) fn arrange(
    operand: &mut Operand,
    axis: usize,
    key: SortKey,
    goal: Goal<'_>,
) -> Result<()> {
    let len = operand.shape()[axis];
    Job::new().update(operand).cost(sort_cost(len)).lanes(axis as isize, |batch| {
        WordSort { key, goal, len, schedule: batch.schedule() }.run(batch.output(0))
    })
}

/// A [`SortKey`]'s mapping, for words in the top bits of a `K`.
#[derive(Clone, Copy)]
struct Encoding<K> {
    fold: K,
    offset: K,
    back: K,
    last: K,
}

impl<K: Integer> Encoding<K> {
    fn new(key: SortKey) -> Self {
        let (fold, offset) = key.encoding();
        let [fold, offset, back, last] =
            [fold, offset, offset.wrapping_neg(), key.last()].map(K::top_of);
        Self { fold, offset, back, last }
    }

    fn changes_nothing(self) -> bool {
        self.fold == K::zeroed() && self.offset == K::zeroed()
    }

    #[inline]
    fn folded(self, word: K) -> K {
        word ^ (word >> (8 * size_of::<K>() - 1) & self.fold)
    }

    #[inline]
    fn encode(self, word: K) -> K {
        self.folded(word).wrapping_add(self.offset)
    }

    #[inline]
    fn decode(self, key: K) -> K {
        self.folded(key.wrapping_add(self.back))
    }
}

#[derive(Clone, Copy)]
struct WordSort<'a> {
    key: SortKey,
    goal: Goal<'a>,
    len: usize,
    schedule: Schedule,
}

impl WordSort<'_> {
    /// Rearranges dense, native rows.
    fn run(self, rows: &mut Operand) -> Result<()> {
        // A dtype may ask for less alignment than the integer of its size has.
        if !rows.as_ptr().addr().is_multiple_of(self.key.size()) {
            let mut aligned = strida_iter::duplicate(rows, Order::C)?;
            self.words(aligned.as_bytes_mut()?)?;
            return strida_iter::copy(rows, &aligned, Casting::No);
        }
        self.words(rows.as_bytes_mut()?)
    }

    fn words(self, bytes: &mut [u8]) -> Result<()> {
        match self.key.size() {
            1 => self.narrow::<i8>(cast_slice_mut(bytes), |word| word as i8),
            2 => self.narrow::<i16>(cast_slice_mut(bytes), |word| word as i16),
            4 => self.wide::<i32>(cast_slice_mut(bytes)),
            _ => self.wide::<i64>(cast_slice_mut(bytes)),
        }
    }

    fn wide<K: Integer>(self, words: &mut [K]) -> Result<()> {
        let (sorter, code) = (Sorter::find()?, Encoding::<K>::new(self.key));
        if !code.changes_nothing() {
            replace_each(words, |word| code.encode(word));
        }
        if let Goal::Places(places) = self.goal {
            words.chunks_exact_mut(self.len).for_each(|row| sorter.select(row, places));
        } else {
            sorter.sort(words, self.len, self.schedule)?;
        }
        if let Goal::Descending = self.goal {
            for row in words.chunks_exact_mut(self.len) {
                let present = row.partition_point(|&key| key <= code.last);
                row[..present].reverse();
            }
        }
        if !code.changes_nothing() {
            replace_each(words, |key| code.decode(key));
        }
        Ok(())
    }

    /// Words of one or two bytes are counted if the row is long, and widened if it is short.
    fn narrow<T: Pod + Into<i32>>(
        self,
        words: &mut [T],
        truncate: impl Fn(i32) -> T + Copy,
    ) -> Result<()> {
        let (bits, spare) = (8 * size_of::<T>(), 32 - 8 * size_of::<T>());
        if self.len >= 1 << bits {
            return words.chunks_exact_mut(self.len).try_for_each(|row| self.count(row, truncate));
        }
        let mut wide: Vec<i32> = try_vec(words.len())?;
        wide.extend(words.iter().map(|&word| word.into() << spare));
        self.wide(&mut wide)?;
        words.iter_mut().zip(wide).for_each(|(word, wide)| *word = truncate(wide >> spare));
        Ok(())
    }

    /// A counting sort.
    fn count<T: Pod + Into<i32>>(self, row: &mut [T], truncate: impl Fn(i32) -> T) -> Result<()> {
        let (values, spare) = (1 << (8 * size_of::<T>()), 32 - 8 * size_of::<T>());
        let bin = |word: i32| word as usize & (values - 1);
        let mut counts = try_vec(values)?;
        counts.resize(values, 0_usize);
        row.iter().for_each(|&word| counts[bin(word.into())] += 1);

        let (code, mut at) = (Encoding::<i32>::new(self.key), 0);
        let reversed = if let Goal::Descending = self.goal { code.last >> spare } else { i32::MIN };
        let least = i32::MIN >> spare;
        for place in least..-least {
            let key = if place <= reversed { reversed - place + least } else { place };
            let word = code.decode(key << spare) >> spare;
            let (value, count) = (truncate(word), counts[bin(word)]);
            // Most runs are short. Writing past one costs less than a branch on its length.
            match row[at..].first_chunk_mut::<8>() {
                Some(chunk) if count <= 8 => *chunk = [value; 8],
                _ => row[at..at + count].fill(value),
            }
            at += count;
        }
        Ok(())
    }
}

#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
fn replace_each<K: Copy, F: Fn(K) -> K>(words: &mut [K], change: F) {
    words.iter_mut().for_each(|word| *word = change(*word));
}
