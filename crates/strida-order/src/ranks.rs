//! Binary searches of ranks, many at a time and without branches.
//!
//! A rank takes several steps to compute, so many searches share a table of them. A long array has
//! only every fourth rank in its table, and the last two steps of a search look at the array itself.
//! If most entries tie, the table keeps only the first of each run.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use strida_dtype::Result;
use strida_memory::{OwnedOperand, try_vec};
use strida_platform::HAS_STD;

use crate::columns::Words;
use crate::dense::zeros;
use crate::search::Side;

/// The searches that advance together, so that their loads from memory overlap.
pub(crate) const INTERLEAVED: usize = 256;
/// The fewest searches, and places, that earn back a search for the ends of their range.
const NARROWED_FROM: usize = 64;
/// Fewer looks at elements than this do not earn back a table.
const TABLE_FROM: usize = 256;
/// A range of this many ranks stays in the cache.
const CACHED: usize = 1 << 15;
/// So do the ranks that this many first steps look at, in any range.
const CACHED_STEPS: usize = 13;
/// The places for each entry in the table of a longer array.
const SPARSE: usize = 4;
/// Runs of ties that are this long on average save enough steps to pay for finding them.
const LONG_RUN: usize = 16;

/// The ranks of at least one sorted word, by place.
pub(crate) struct Ranks<'a, R> {
    len: usize,
    words: Words<'a>,
    /// The record at each place.
    record: R,
    /// The rank at the end of each `spacing` places.
    table: Option<OwnedOperand>,
    spacing: usize,
    /// Unless this is empty, the table starts with the rank of each run of ties. These are the entries
    /// where the runs began, and then the end of the last.
    runs: Vec<i64>,
}

impl<'a, R: Fn(usize) -> usize> Ranks<'a, R> {
    /// Prepares for this many `searches`. If the words are `in_order`, each record is its place.
    pub(crate) fn new(
        (words, len): (Words<'a>, usize),
        (record, in_order): (R, bool),
        searches: usize,
    ) -> Result<Self> {
        let spacing = if len > 2 * CACHED { SPARSE } else { 1 };
        // A table pays once each element would be looked at about once.
        let pays = searches.saturating_mul(len.ilog2() as usize + 1) >= len.max(TABLE_FROM);
        let mut table = pays.then(|| zeros::<i64>(&[len / spacing])).transpose()?;
        match table.as_mut().map(|table| table.as_slice_mut::<i64>()).transpose()? {
            Some(slots) if in_order => _ = words.last_of_each(spacing).fill(0, slots, false),
            Some(slots) => (1..)
                .zip(slots)
                .for_each(|(nth, rank)| *rank = words.rank(record(nth * spacing - 1))),
            None => {}
        }
        let runs = match &mut table {
            Some(table) if HAS_STD => join_ties(table.as_slice_mut()?)?,
            _ => Vec::new(),
        };
        Ok(Self { len, words, record, table, spacing, runs })
    }

    /// Finds the place on `side` of each of `bounds`, which are at most [`INTERLEAVED`].
    pub(crate) fn find(&self, places: &mut [i64], bounds: &[i64], side: Side) -> Result<()> {
        match side {
            Side::Left => self.find_by(places, bounds, |rank, bound| rank < bound),
            Side::Right => self.find_by(places, bounds, |rank, bound| rank <= bound),
        }
    }

    #[inline]
    fn find_by(
        &self,
        places: &mut [i64],
        bounds: &[i64],
        is_before: impl Fn(i64, i64) -> bool,
    ) -> Result<()> {
        let Self { len, words, spacing, .. } = *self;
        let Some(table) = &self.table else {
            search(len, places, bounds, |place, bound| {
                is_before(words.rank((self.record)(place)), bound)
            });
            return Ok(());
        };
        let table = table.as_slice::<i64>()?;
        let table = &table[..self.runs.len().checked_sub(1).unwrap_or(table.len())];
        search(table.len(), places, bounds, |place, bound| is_before(table[place], bound));
        if !self.runs.is_empty() {
            places.iter_mut().for_each(|place| *place = self.runs[*place as usize]);
        }
        if spacing > 1 {
            places.iter_mut().for_each(|place| *place *= spacing as i64);
            // In one loop with the look at the array, the compiler would branch on each comparison.
            let ranks = &mut [0; INTERLEAVED][..places.len()];
            for step in (0..spacing.ilog2()).rev().map(|level| 1 << level) {
                for (slot, &place) in ranks.iter_mut().zip(&*places) {
                    *slot = (self.record)(((place + step) as usize).min(len) - 1) as i64;
                }
                words.look_up(ranks);
                for ((place, &rank), &bound) in places.iter_mut().zip(&*ranks).zip(bounds) {
                    *place = (*place + step * i64::from(is_before(rank, bound))).min(len as i64);
                }
            }
        }
        Ok(())
    }
}

/// If `ranks` has long runs of ties, moves one of each to the front and gives [`Ranks::runs`].
fn join_ties(ranks: &mut [i64]) -> Result<Vec<i64>> {
    let most = ranks.len() / LONG_RUN;
    let starts = || (0..ranks.len()).filter(|&at| at == 0 || ranks[at] != ranks[at - 1]);
    let count = starts().take(most).count();
    if count == most {
        return Ok(Vec::new());
    }
    let mut runs = try_vec(count + 1)?;
    runs.extend(starts().chain([ranks.len()]).map(|at| at as i64));
    (0..count).for_each(|run| ranks[run] = ranks[runs[run] as usize]);
    Ok(runs)
}

/// Finds the places of a group of values. Those of its least and its greatest come first, and leave few
/// steps to the others if the values are close together, as ordered ones are.
#[inline]
fn search(len: usize, places: &mut [i64], bounds: &[i64], is_before: impl Fn(usize, i64) -> bool) {
    let mut ends = [0, len as i64];
    if bounds.len().min(len) >= NARROWED_FROM {
        let range =
            bounds.iter().fold([i64::MAX, i64::MIN], |[low, high], &x| [low.min(x), high.max(x)]);
        ends = [0; 2];
        descend(len, &mut ends, &range, &is_before);
    }
    // While nothing misses the cache, it is faster to keep a few searches in registers.
    let len = (ends[1] - ends[0]).max(0) as usize;
    let left = if len <= CACHED { 0 } else { len >> CACHED_STEPS };
    let (head, tail) = places.split_at_mut(if HAS_STD { places.len() / 8 * 8 } else { 0 });
    for (places, bounds) in head.as_chunks_mut::<8>().0.iter_mut().zip(bounds.as_chunks::<8>().0) {
        let mut found = [ends[0] - 1; 8];
        descend_to(left, len, &mut found, bounds, &is_before);
        *places = found;
    }
    tail.fill(ends[0] - 1);
    descend_to(left, len, tail, &bounds[head.len()..], &is_before);
    descend_to(0, left, places, bounds, is_before);
    places.iter_mut().for_each(|place| *place += 1);
}

/// Moves each of `places` by at most `len`, to the first place that is not before its bound.
#[inline(always)]
pub(crate) fn descend(
    len: usize,
    places: &mut [i64],
    bounds: &[i64],
    is_before: impl Fn(usize, i64) -> bool,
) {
    places.iter_mut().for_each(|place| *place -= 1);
    descend_to(0, len, places, bounds, is_before);
    places.iter_mut().for_each(|place| *place += 1);
}

/// The steps of [`descend`] until halving `len` has `left` that. Here each place is the last that is
/// known to be before its bound, which saves a subtraction in each step.
#[inline(always)]
fn descend_to(
    left: usize,
    mut len: usize,
    places: &mut [i64],
    bounds: &[i64],
    is_before: impl Fn(usize, i64) -> bool,
) {
    while len > left {
        let step = len.div_ceil(2) as i64;
        for (place, &bound) in places.iter_mut().zip(bounds) {
            let further = *place + step;
            *place = select_unpredictable(is_before(further as usize, bound), further, *place);
        }
        len /= 2;
    }
}
