//! Sorts and partitions complex numbers in place.
//!
//! Numbers with a NaN move to the end of their row first. The others are split at pivots of their
//! real parts, and a run whose real parts tie at pivots of the imaginary ones. A partition leaves
//! alone the runs that hold none of its places. What is left are *leaves*, which fit the cache. Each
//! is sorted by the integer kernel, with the positions packed under the top bits of the parts.

use alloc::vec::Vec;

use bytemuck::cast_slice_mut;
use strida_dtype::{Result, err};
use strida_iter::{Job, Schedule};
use strida_kernel::SortKey;
use strida_memory::{Operand, try_vec};

use crate::sorter::{Integer, SHORT, Sorter, sort_cost};

/// The most numbers in a leaf of a sort.
const LEAF: usize = 1 << 14;
/// Up to this many numbers are sorted by comparisons.
const FEW: usize = 12;

/// The bits of a float.
trait Word: Integer + Into<i64> {}
impl<W: Integer + Into<i64>> Word for W {}

/// The real part and the imaginary part.
type Number<W> = [W; 2];
/// A run, and the first part in which its numbers may differ.
type Leaf<'a, W> = (&'a mut [Number<W>], usize);

/// Partitions the lanes along `axis` about `places`, or with `None` sorts them. They are not empty,
/// and an element is two aligned words of `key`, of four or eight bytes.
pub(crate) fn arrange(
    operand: &mut Operand,
    axis: usize,
    key: SortKey,
    places: Option<&[usize]>,
) -> Result<()> {
    let (len, sorter) = (operand.shape()[axis], Sorter::find()?);
    let infinity = key.last().wrapping_sub(key.encoding().1);
    let sort = ComplexSort { sorter, infinity };
    Job::new().update(operand).cost(2.0 * sort_cost(len)).lanes(axis as isize, |batch| {
        let (schedule, bytes) = (batch.schedule(), batch.output(0).as_bytes_mut()?);
        match key.size() {
            4 => sort.rows::<i32>(cast_slice_mut(bytes), len, places, schedule),
            _ => sort.rows::<i64>(cast_slice_mut(bytes), len, places, schedule),
        }
    })
}

#[derive(Clone, Copy)]
struct ComplexSort {
    sorter: Sorter<i64>,
    /// The [`word`] of an infinity. A greater magnitude is a NaN.
    infinity: i64,
}

/// A part in the top bits of an integer.
#[inline(always)]
fn word<W: Word>(part: &W) -> i64 {
    (*part).into() << (64 - 8 * size_of::<W>())
}

/// An integer in the order of the parts that are not NaN. Both zeros have the same.
#[inline(always)]
fn rank<W: Word>(part: &W) -> i64 {
    let (magnitude, sign) = (word(part) & i64::MAX, word(part) >> 63);
    (magnitude ^ sign) - sign
}

/// Moves the numbers that pass `test` to the front, without branches, and counts them.
#[inline(always)]
fn split<W: Word>(run: &mut [Number<W>], test: impl Fn(&Number<W>) -> bool) -> usize {
    let mut front = 0;
    for at in 0..run.len() {
        let ([re, im], [other_re, other_im]) = (run[at], run[front]);
        let passes = test(&[re, im]);
        (run[at], run[front]) = ([other_re, other_im], [re, im]);
        front += usize::from(passes);
    }
    front
}

#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
fn has_nan<W: Word>(sort: ComplexSort, parts: &[W]) -> bool {
    parts.iter().fold(0, |all, part| all | sort.headroom(part)) < 0
}

impl ComplexSort {
    fn rows<W: Word>(
        self,
        numbers: &mut [Number<W>],
        len: usize,
        places: Option<&[usize]>,
        schedule: Schedule,
    ) -> Result<()> {
        let mut leaves = Vec::new();
        for row in numbers.chunks_exact_mut(len) {
            let has_nan = has_nan(self, row.as_flattened());
            let present = if has_nan { split(row, |z| self.nans(z) == [false; 2]) } else { len };
            let (head, tail) = row.split_at_mut(present);
            self.sort_by_comparing(tail);
            self.cut((head, 0), 0, places, 2 * len.ilog2(), &mut leaves)?;
        }
        schedule.for_each(leaves, &|leaf| self.sort_leaf(leaf))
    }

    /// It is negative for a NaN.
    #[inline(always)]
    fn headroom<W: Word>(self, part: &W) -> i64 {
        self.infinity - (word(part) & i64::MAX)
    }

    #[inline(always)]
    fn nans<W: Word>(self, [re, im]: &Number<W>) -> [bool; 2] {
        [self.headroom(re) < 0, self.headroom(im) < 0]
    }

    fn sort_by_comparing<W: Word>(self, run: &mut [Number<W>]) {
        run.sort_unstable_by_key(|z| {
            let [re, im] = self.nans(z);
            (re, im, if re { 0 } else { rank(&z[0]) }, rank(&z[1]))
        });
    }

    /// Splits `run`, which starts at place `start`, into the leaves that are to be sorted. Once
    /// `budget` splits are spent the rest is one leaf, so no input takes more than O(n log n).
    fn cut<'a, W: Word>(
        self,
        (run, part): Leaf<'a, W>,
        start: usize,
        places: Option<&[usize]>,
        budget: u32,
        leaves: &mut Vec<Leaf<'a, W>>,
    ) -> Result<()> {
        let len = run.len();
        let places = places.map(|all| {
            let before = |end: usize| all.partition_point(|&place| place < end);
            &all[before(start)..before(start + len)]
        });
        let (longest, place, inward) = match places {
            Some([]) => return Ok(()),
            Some(all) => {
                let together = all[all.len() - 1] - all[0] < len / 8;
                ((8 * all.len()).clamp(SHORT, LEAF), all[all.len() / 2] - start, together)
            }
            None => (LEAF, len / 2, false),
        };
        if len <= FEW {
            self.sort_by_comparing(run);
            return Ok(());
        }
        if len <= longest || budget == 0 {
            let full = |_| err!(OutOfMemory, "cannot allocate the list of runs in a sort");
            return leaves.try_reserve(1).map_err(full).map(|()| leaves.push((run, part)));
        }
        let pivot = self.sorter.estimate(len, |at| rank(&run[at][part]), place, inward);
        let below = match part {
            0 => split(run, |[re, _]| rank(re) < pivot),
            _ => split(run, |[_, im]| rank(im) < pivot),
        };
        // If the pivot is the least, only the next part tells its copies apart.
        let (end, next) = match below {
            0 => (split(run, |z| rank(&z[part]) == pivot), part + 1),
            _ => (below, part),
        };
        let (front, back) = run.split_at_mut(end);
        if next < 2 {
            self.cut((front, next), start, places, budget - 1, leaves)?;
        }
        self.cut((back, part), start + end, places, budget - 1, leaves)
    }

    fn sort_leaf<W: Word>(self, (run, part): Leaf<'_, W>) -> Result<()> {
        let (len, mask) = (run.len(), (1 << ((run.len() - 1).ilog2() + 1)) - 1);
        let (mut order, mut before) = (try_vec(len)?, try_vec(len)?);
        before.extend_from_slice(run);
        order.extend(run.iter().zip(0..len).map(|(z, at)| rank(&z[part]) & !mask | at as i64));
        self.sorter.sort(&mut order, len, Schedule::SERIAL)?;
        run.iter_mut().zip(&order).for_each(|(z, key)| *z = before[(key & mask) as usize]);
        let tie = |a: &i64, b: &i64| (a ^ b) & !mask == 0;
        if !order.iter().zip(&order[1..]).fold(false, |any, (a, b)| any | tie(a, b)) {
            return Ok(());
        }
        let mut start = 0;
        for count in order.chunk_by(tie).map(<[_]>::len) {
            let tied = &mut run[start..start + count];
            if count > FEW && part == 0 && tied.iter().all(|z| rank(&z[0]) == rank(&tied[0][0])) {
                self.sort_leaf((tied, 1))?;
            } else if count > 1 {
                self.sort_by_comparing(tied);
            }
            start += count;
        }
        Ok(())
    }
}
