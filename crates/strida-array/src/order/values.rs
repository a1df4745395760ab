//! Sorts and partitions elements of one word in place, as integers.

use bytemuck::{Pod, cast_slice_mut};
use strida_kernel::SortKey;
use strida_memory::try_vec;

use super::integers::{Integer, Sorter};
use super::lanes::{change_rows, for_batches, threads_to_sort};
use crate::{ArrayRef, Result};

/// What to do to each row.
#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    Ascending,
    Descending,
    /// Settle these places, which ascend.
    Places(&'a [usize]),
}

/// Rearranges the rows of `array`, which is not empty. Its elements are single words of `key`.
pub(super) fn arrange(array: &mut ArrayRef, key: SortKey, goal: Goal<'_>) -> Result<()> {
    let rows = Rows { key, goal, len: array.shape()[array.ndim() - 1] };
    change_rows(array, &|bytes| match key.size() {
        1 => rows.narrow::<i8>(cast_slice_mut(bytes), |word| word as i8),
        2 => rows.narrow::<i16>(cast_slice_mut(bytes), |word| word as i16),
        4 => rows.wide::<i32>(cast_slice_mut(bytes)),
        _ => rows.wide::<i64>(cast_slice_mut(bytes)),
    })
}

/// A [`SortKey`]'s mapping, for words in the top bits of a `K`.
#[derive(Clone, Copy)]
struct Code<K> {
    fold: K,
    offset: K,
    back: K,
    last: K,
}

impl<K: Integer> Code<K> {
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
struct Rows<'a> {
    key: SortKey,
    goal: Goal<'a>,
    len: usize,
}

impl Rows<'_> {
    fn wide<K: Integer>(self, words: &mut [K]) -> Result<()> {
        let (sorter, threads) = (Sorter::find()?, threads_to_sort(words.len(), self.len));
        for_batches(words, self.len, threads, &|_, batch, threads| {
            self.batch(sorter, batch, threads)
        })
    }

    fn batch<K: Integer>(self, sorter: Sorter<K>, words: &mut [K], threads: usize) -> Result<()> {
        let code = Code::<K>::new(self.key);
        if !code.changes_nothing() {
            words.iter_mut().for_each(|word| *word = code.encode(*word));
        }
        if let Goal::Places(places) = self.goal {
            words.chunks_exact_mut(self.len).for_each(|row| sorter.select(row, places));
        } else {
            sorter.sort(words, self.len, threads)?;
        }
        if let Goal::Descending = self.goal {
            for row in words.chunks_exact_mut(self.len) {
                let present = row.partition_point(|&key| key <= code.last);
                row[..present].reverse();
            }
        }
        if !code.changes_nothing() {
            words.iter_mut().for_each(|key| *key = code.decode(*key));
        }
        Ok(())
    }

    /// Words of one or two bytes are counted if the row is long, and widened if it is short.
    fn narrow<T: Pod + Send + Into<i32>>(
        self,
        words: &mut [T],
        truncate: impl Fn(i32) -> T + Copy + Sync,
    ) -> Result<()> {
        let (sorter, threads) = (Sorter::find()?, threads_to_sort(words.len(), self.len));
        let (bits, spare) = (8 * size_of::<T>(), 32 - 8 * size_of::<T>());
        for_batches(words, self.len, threads, &|_, batch, _| {
            if self.len >= 1 << bits {
                return batch
                    .chunks_exact_mut(self.len)
                    .try_for_each(|row| self.count(row, truncate));
            }
            let mut wide: Vec<i32> = try_vec(batch.len())?;
            wide.extend(batch.iter().map(|&word| word.into() << spare));
            self.batch(sorter, &mut wide, 1)?;
            batch.iter_mut().zip(wide).for_each(|(word, wide)| *word = truncate(wide >> spare));
            Ok(())
        })
    }

    fn count<T: Pod + Into<i32>>(self, row: &mut [T], truncate: impl Fn(i32) -> T) -> Result<()> {
        let (values, spare) = (1 << (8 * size_of::<T>()), 32 - 8 * size_of::<T>());
        let bin = |word: i32| word as usize & (values - 1);
        let mut counts = try_vec(values)?;
        counts.resize(values, 0_usize);
        row.iter().for_each(|&word| counts[bin(word.into())] += 1);

        let (code, mut at) = (Code::<i32>::new(self.key), 0);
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
