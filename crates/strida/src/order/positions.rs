//! Sorts the positions of records, stably, one column at a time.
//!
//! Each position is packed into one integer under as many top bits of its rank as fit, and those
//! integers go to the same kernel that sorts values. The position breaks ties, which makes the sort
//! stable. A run whose top bits are equal is sorted again: by the bits that were dropped, if any
//! were, and otherwise by the next column.

use std::ops::Range;

use super::columns::{Column, Columns, Level, Words};
use super::integers::Sorter;
use super::lanes::{for_batches, threads_to_sort};
use super::merge::merge_sort;
use super::values::Goal;
use crate::{Array, DType, Result, zeros};

/// For each row of records in `shape`, the positions in it that reach `goal`.
pub(super) fn positions(columns: &Columns<'_>, shape: &[usize], goal: Goal<'_>) -> Result<Array> {
    let mut result = zeros(shape, DType::of::<i64>())?;
    let (all, len) = (result.as_slice_mut::<i64>()?, shape[shape.len() - 1]);
    if all.is_empty() || len == 1 {
        return Ok(result);
    }
    let sorter = Sorter::find()?;
    let threads = if columns.are_words() { threads_to_sort(2 * all.len(), len) } else { 1 };
    let (descending, bits) = (matches!(goal, Goal::Descending), (len - 1).ilog2() + 1);
    for_batches(all, len, threads, &|first, batch, threads| {
        let mut row =
            Row { columns, sorter, descending, bits, threads, first, pending: Vec::new() };
        for order in batch.chunks_exact_mut(len) {
            order.iter_mut().zip(0..).for_each(|(slot, position)| *slot = position);
            match (goal, columns.single()) {
                (Goal::Places(places), Some(words)) => row.select(order, words, places)?,
                _ => row.sort(order)?,
            }
            row.first += len;
        }
        Ok(())
    })?;
    Ok(result)
}

struct Row<'a> {
    columns: &'a Columns<'a>,
    sorter: Sorter<i64>,
    descending: bool,
    /// The bits that a position takes.
    bits: u32,
    threads: usize,
    /// The record at position 0.
    first: usize,
    /// Runs that tie in all columns before some level. Their positions ascend.
    pending: Vec<(Range<usize>, Level)>,
}

/// How much of the ranks went into the packed integers.
#[derive(PartialEq)]
enum Packed {
    /// Nothing, since they are all the same.
    Nothing,
    TopBits,
    Everything,
}

impl Row<'_> {
    fn sort(&mut self, order: &mut [i64]) -> Result<()> {
        self.sort_run(order, 0..order.len(), (0, 0))?;
        while let Some((run, level)) = self.pending.pop() {
            self.sort_run(order, run, level)?;
        }
        Ok(())
    }

    fn sort_run(&mut self, order: &mut [i64], run: Range<usize>, level: Level) -> Result<()> {
        let Some((column, next)) = self.columns.at(level) else { return Ok(()) };
        let (start, order, first) = (run.start, &mut order[run.clone()], self.first);
        let packed = match column {
            Column::Words(words) => self.pack_words(order, words),
            Column::Missing(words) => {
                self.pack(order, 0, |record| words.is_missing(words.rank(record)).into())
            }
            Column::Items(items) => {
                let descending = self.descending;
                let compare =
                    |a, b| items.compare(first + a as usize, first + b as usize, descending);
                merge_sort(order, &|a, b| Ok(compare(a, b)?.is_lt()))?;
                return self.queue_ties(order, start, next, |a, b| Ok(compare(a, b)?.is_eq()));
            }
        };
        if packed == Packed::Nothing {
            self.pending.extend(next.map(|next| (run, next)));
            return Ok(());
        }
        let (len, bits) = (order.len(), self.bits);
        self.sorter.sort(order, len, self.threads.min(threads_to_sort(len, len)))?;
        let again = if packed == Packed::TopBits { Some(level) } else { next };
        self.queue_ties(order, start, again, |a, b| Ok((a ^ b) >> bits == 0))?;
        self.unpack(order);
        Ok(())
    }

    /// Notes the runs of `order`, which begins at `start`, that are still to be sorted at `level`.
    fn queue_ties(
        &mut self,
        order: &[i64],
        start: usize,
        level: Option<Level>,
        tie: impl Fn(i64, i64) -> Result<bool>,
    ) -> Result<()> {
        let Some(level) = level else { return Ok(()) };
        let mut from = 0;
        for end in 1..=order.len() {
            if end == order.len() || !tie(order[end - 1], order[end])? {
                if end - from > 1 {
                    self.pending.push((start + from..start + end, level));
                }
                from = end;
            }
        }
        Ok(())
    }

    /// Settles `places`. If bits were dropped, the records that tie with a settled one in the rest
    /// are gathered around it and sorted.
    fn select(&mut self, order: &mut [i64], words: Words<'_>, places: &[usize]) -> Result<()> {
        let packed = self.pack_words(order, words);
        if packed == Packed::Nothing {
            return Ok(());
        }
        self.sorter.select(order, places);
        let (mask, mut done, mut rest) = ((1 << self.bits) - 1, 0, places);
        while let (Packed::TopBits, Some(&place)) = (&packed, rest.first()) {
            let (least, greatest) = (order[place] & !mask, order[place] | mask);
            let tied;
            (tied, rest) = rest.split_at(rest.partition_point(|&place| order[place] <= greatest));
            let (after, limit) =
                (tied[tied.len() - 1] + 1, rest.first().map_or(order.len(), |&next| next));
            let start = done + self.sorter.split_after(&mut order[done..place], least - 1);
            done = after + self.sorter.split_after(&mut order[after..limit], greatest);
            self.unpack(&mut order[start..done]);
            self.sort(&mut order[start..done])?;
        }
        self.unpack(order);
        Ok(())
    }

    fn pack_words(&self, order: &mut [i64], words: Words<'_>) -> Packed {
        if self.descending {
            self.pack(order, words.spare_bits(), |record| words.reversed(words.rank(record)))
        } else {
            self.pack(order, words.spare_bits(), |record| words.rank(record))
        }
    }

    /// Puts each record's rank, whose `spare` low bits are zero, above its position.
    fn pack(&self, order: &mut [i64], spare: u32, rank: impl Fn(usize) -> i64) -> Packed {
        let (first, bits) = (self.first, self.bits);
        let rank = |position: i64| rank(first + position as usize);
        let (least, greatest) =
            order.iter().fold((i64::MAX, i64::MIN), |(least, greatest), &position| {
                let rank = rank(position);
                (least.min(rank), greatest.max(rank))
            });
        let Some(top) = greatest.abs_diff(least).checked_ilog2() else { return Packed::Nothing };
        // The sign bit stays clear.
        let dropped = (top + 1 + bits).saturating_sub(63);
        for slot in order {
            *slot |= (rank(*slot).wrapping_sub(least) as u64 >> dropped << bits) as i64;
        }
        if dropped > spare { Packed::TopBits } else { Packed::Everything }
    }

    fn unpack(&self, order: &mut [i64]) {
        let mask = (1 << self.bits) - 1;
        order.iter_mut().for_each(|slot| *slot &= mask);
    }
}
