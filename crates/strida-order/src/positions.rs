//! Sorts the positions of records, stably, one column at a time.
//!
//! Each position is packed into one integer under as many top bits of its rank as fit, and those
//! integers go to the same kernel that sorts values. The position breaks ties, which makes the sort
//! stable. A run whose top bits are equal is sorted again: by the bits that were dropped, if any
//! were, and otherwise by the next column.

use alloc::vec::Vec;
use core::ops::Range;

use strida_dtype::{Result, err};
use strida_iter::Schedule;
use strida_memory::{OwnedOperand, try_vec};

use crate::columns::{Column, Columns, Level, Words, extremes_of};
use crate::dense::zeros;
use crate::keyed::sort_by_keys;
use crate::merge::merge_sort;
use crate::options::Goal;
use crate::radix::radix_sort;
use crate::sorter::{Sorter, sort_cost};

/// The positions in a batch of short rows, which stays in the cache from one pass to the next.
const BATCH: usize = 2048;
/// Rows of one- or two-byte words that are this long are sorted by their digits.
const RADIX_FROM: usize = 256;
/// From this many records on, a pass that [packs](Columns::packed) the columns pays.
const PACKED_FROM: usize = 64;

/// For each row of records in `shape`, the positions in it that reach `goal`.
pub(crate) fn positions(
    columns: &Columns<'_>,
    shape: &[usize],
    goal: Goal<'_>,
) -> Result<OwnedOperand> {
    let mut result = zeros::<i64>(shape)?;
    let (all, len) = (result.as_slice_mut::<i64>()?, shape[shape.len() - 1]);
    if all.is_empty() || len == 1 {
        return Ok(result);
    }
    let sorter = Sorter::find()?;
    let cost = 2.0 * all.len() as f32 * sort_cost(len);
    let schedule = if columns.are_words() { Schedule::new(cost) } else { Schedule::SERIAL };
    let (descending, bits) = (matches!(goal, Goal::Descending), (len - 1).ilog2() + 1);
    let packed =
        (all.len() >= PACKED_FROM).then(|| columns.packed(all.len(), 63 - bits)).transpose()?;
    let columns = packed.as_ref().unwrap_or(columns);
    // The rows of a batch share one packing, which shows in how a partition arranges them. So these
    // batches go by position alone, unlike those of a `Job`.
    let step = (BATCH / len).max(1) * len;
    // The batches share the threads if there are enough of them. Otherwise each in turn gets all.
    let (outer, schedule) = match all.len().div_ceil(step) >= schedule.threads() {
        true => (schedule, Schedule::SERIAL),
        false => (Schedule::SERIAL, schedule),
    };
    outer.for_each(all.chunks_mut(step).zip((0..).step_by(step)), &|(batch, first)| {
        let row =
            RowSort { columns, sorter, descending, bits, schedule, first, pending: Vec::new() };
        row.arrange(batch, len, goal)
    })?;
    Ok(result)
}

/// As [`radix_sort`], for words of two bytes whose positions fit the other half of 32 bits.
fn sort_in_halves(row: &mut [i64], spare: u32) -> Result<()> {
    let mut keys = try_vec(row.len())?;
    keys.extend(
        row.iter().enumerate().map(|(at, rank)| ((rank >> spare) as i32) << 16 | at as i32),
    );
    Sorter::find()?.sort(&mut keys, row.len(), Schedule::SERIAL)?;
    row.iter_mut().zip(keys).for_each(|(slot, key)| *slot = i64::from(key as u16));
    Ok(())
}

/// The state of sorting one row of a batch after another.
struct RowSort<'a> {
    columns: &'a Columns<'a>,
    sorter: Sorter<i64>,
    descending: bool,
    /// The bits that a position takes.
    bits: u32,
    schedule: Schedule,
    /// The record at position 0.
    first: usize,
    /// Runs that tie in all columns before some level. Their positions ascend.
    pending: Vec<(Range<usize>, Level)>,
}

/// How a rank and a position share an integer.
#[derive(Clone, Copy)]
struct Packing {
    least: i64,
    /// The low bits of the ranks that do not fit.
    dropped: u32,
    bits: u32,
    /// Whether the dropped bits may differ.
    lossy: bool,
}

impl Packing {
    /// For ranks between two extremes, whose `spare` low bits are zero, and positions of `bits`.
    fn new((least, greatest): (i64, i64), spare: u32, bits: u32) -> Self {
        // The sign bit stays clear.
        let dropped = (bits + 1).saturating_sub(greatest.abs_diff(least).leading_zeros());
        Self { least, dropped, bits, lossy: dropped > spare }
    }

    #[inline]
    fn pack(self, rank: i64, position: i64) -> i64 {
        (rank.wrapping_sub(self.least) as u64 >> self.dropped << self.bits) as i64 | position
    }
}

impl RowSort<'_> {
    /// Fills this row and those after it in `batch`. All of them are packed and sorted by their
    /// first column together, which is what makes short rows fast.
    fn arrange(mut self, batch: &mut [i64], len: usize, goal: Goal<'_>) -> Result<()> {
        let Some((Column::Words(words), mut next)) = self.columns.at((0, 0)) else {
            return self.each(batch, len, |row, order| {
                order.iter_mut().zip(0..).for_each(|(slot, position)| *slot = position);
                row.sort(order)
            });
        };
        let (mut extremes, mut spare) =
            (Some(words.fill(self.first, batch, self.descending)), words.spare_bits());
        // Narrow words that follow go into the spare bits.
        while let Some((Column::Words(low), after)) = next.and_then(|it| self.columns.at(it))
            && 64 - low.spare_bits() <= spare
            && !self.descending
        {
            let used = 64 - spare;
            let join = |slot: &mut i64, rank| *slot |= ((rank ^ i64::MIN) as u64 >> used) as i64;
            low.each_rank(self.first, batch, join);
            (spare, next, extremes) = (low.spare_bits() - used, after, None);
        }
        if next.is_none() && spare >= 48 && len >= RADIX_FROM {
            let sort = if spare == 48 && self.bits <= 16 { sort_in_halves } else { radix_sort };
            return batch.chunks_exact_mut(len).try_for_each(|row| sort(row, spare));
        }
        let extremes = extremes.unwrap_or_else(|| extremes_of(batch.iter().copied()));
        let packing = Packing::new(extremes, spare, self.bits);
        for row in batch.chunks_exact_mut(len) {
            row.iter_mut()
                .zip(0..)
                .for_each(|(slot, position)| *slot = packing.pack(*slot, position));
        }
        if let Goal::Places(places) = goal {
            let may_tie = packing.lossy || next.is_some();
            return self.each(batch, len, |row, order| row.select(order, may_tie, places));
        }
        self.sorter.sort(batch, len, self.schedule)?;
        let again = if packing.lossy { Some((0, 0)) } else { next };
        self.each(batch, len, |row, order| {
            row.unpack_sorted(order, 0, again)?;
            row.sort_pending(order)
        })
    }

    fn each(
        &mut self,
        batch: &mut [i64],
        len: usize,
        work: impl Fn(&mut Self, &mut [i64]) -> Result<()>,
    ) -> Result<()> {
        for order in batch.chunks_exact_mut(len) {
            work(self, order)?;
            self.first += len;
        }
        Ok(())
    }

    fn sort(&mut self, order: &mut [i64]) -> Result<()> {
        self.pending.push((0..order.len(), (0, 0)));
        self.sort_pending(order)
    }

    #[inline]
    fn sort_pending(&mut self, order: &mut [i64]) -> Result<()> {
        while let Some((run, level)) = self.pending.pop() {
            self.sort_run(order, run, level)?;
        }
        Ok(())
    }

    fn sort_run(&mut self, order: &mut [i64], run: Range<usize>, level: Level) -> Result<()> {
        let Some((column, next)) = self.columns.at(level) else { return Ok(()) };
        let (start, order, first) = (run.start, &mut order[run.clone()], self.first);
        let packing = match column {
            Column::Words(words) => self.pack_words(order, words),
            Column::Missing(words) => {
                self.pack(order, 0, |record| words.is_missing(words.rank(record)).into())
            }
            Column::Characters(characters) => {
                let flip = -i64::from(self.descending);
                self.pack(order, 0, |record| characters.rank(record) ^ flip)
            }
            Column::Items(items) => {
                let descending = self.descending;
                let compare =
                    |a, b| items.compare(first + a as usize, first + b as usize, descending);
                let item = |at| items.get(first + at as usize);
                if !sort_by_keys((order, self.bits), &item, descending, self.sorter)? {
                    merge_sort(order, &|a, b| Ok(compare(a, b)?.is_lt()))?;
                }
                return self.queue_ties(order, start, next, |a, b| Ok(compare(a, b)?.is_eq()));
            }
        };
        let Some(packing) = packing else {
            self.pending.extend(next.map(|next| (run, next)));
            return Ok(());
        };
        let len = order.len();
        let own = || Schedule::new(len as f32 * sort_cost(len));
        self.sorter.sort(
            order,
            len,
            if self.schedule.is_parallel() { own() } else { Schedule::SERIAL },
        )?;
        self.unpack_sorted(order, start, if packing.lossy { Some(level) } else { next })
    }

    /// Leaves only the positions, and notes the ties that are to be sorted `again`.
    #[inline]
    fn unpack_sorted(
        &mut self,
        order: &mut [i64],
        start: usize,
        again: Option<Level>,
    ) -> Result<()> {
        let bits = self.bits;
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
                    let full = |_| err!(OutOfMemory, "cannot allocate the list of ties in a sort");
                    self.pending.try_reserve(1).map_err(full)?;
                    self.pending.push((start + from..start + end, level));
                }
                from = end;
            }
        }
        Ok(())
    }

    /// Settles `places`. If records that differ `may_tie` in their packed bits, those that tie with
    /// a settled one are gathered around it and sorted.
    fn select(&mut self, order: &mut [i64], may_tie: bool, places: &[usize]) -> Result<()> {
        self.sorter.select(order, places);
        let (mask, mut done, mut rest) = ((1 << self.bits) - 1, 0, places);
        while let (true, Some(&place)) = (may_tie, rest.first()) {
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

    fn pack_words(&self, order: &mut [i64], words: Words<'_>) -> Option<Packing> {
        if self.descending {
            self.pack(order, words.spare_bits(), |record| words.reversed(words.rank(record)))
        } else {
            self.pack(order, words.spare_bits(), |record| words.rank(record))
        }
    }

    /// Puts each record's rank above its position, unless all the ranks are the same.
    fn pack(&self, order: &mut [i64], spare: u32, rank: impl Fn(usize) -> i64) -> Option<Packing> {
        let rank = |position: i64| rank(self.first + position as usize);
        let (least, greatest) = extremes_of(order.iter().map(|&position| rank(position)));
        let packing =
            (least < greatest).then(|| Packing::new((least, greatest), spare, self.bits))?;
        order.iter_mut().for_each(|slot| *slot = packing.pack(rank(*slot), *slot));
        Some(packing)
    }

    fn unpack(&self, order: &mut [i64]) {
        let mask = (1 << self.bits) - 1;
        order.iter_mut().for_each(|slot| *slot &= mask);
    }
}
