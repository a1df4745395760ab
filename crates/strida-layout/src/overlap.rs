//! Whether two arrays share memory.
//!
//! Count the bytes of `a` up from its lowest, and those of `b` down from its highest. The two
//! meet exactly when
//!
//! ```text
//! sum of |stride| * x  =  highest byte of b - lowest byte of a,     0 <= x < length
//! ```
//!
//! has a solution, where the sum runs over the axes of both, and the bytes of an item count as one
//! more axis of stride one. That is a bounded knapsack problem, NP-complete in general. The search
//! takes the largest stride first, and tries only those `x` that leave a remainder which the other
//! terms can reach and their greatest common divisor divides. Slices of one array take few steps.

use alloc::vec::Vec;
use core::ops::Range;

use crate::Layout;

/// A layout placed in memory.
#[derive(Clone, Copy, Debug)]
pub struct Region<'a> {
    address: usize,
    layout: &'a Layout,
    itemsize: usize,
}

impl<'a> Region<'a> {
    /// The elements of `layout`, each `itemsize` bytes long, the first of them at `address`.
    #[inline]
    pub fn new(address: usize, layout: &'a Layout, itemsize: usize) -> Self {
        Self { address, layout, itemsize }
    }

    #[inline]
    fn bytes(self) -> Range<i128> {
        if self.itemsize == 0 { 0..0 } else { self.layout.bytes_at(self.address, self.itemsize) }
    }

    fn terms(self) -> impl Iterator<Item = Term> {
        let axes = self.layout.axes().chain([(self.itemsize, 1)]);
        axes.filter(|&(len, stride)| len > 1 && stride != 0)
            .map(|(len, stride)| Term { stride: (stride as i128).abs(), most: len as i128 - 1 })
    }
}

/// Whether the extents of two regions intersect: NumPy's `may_share_memory`. `false` is certain.
#[inline]
pub fn may_overlap(a: Region<'_>, b: Region<'_>) -> bool {
    let (a, b) = (a.bytes(), b.bytes());
    a.start.max(b.start) < a.end.min(b.end)
}

/// Whether two regions share a byte: NumPy's `shares_memory`.
///
/// Returns `None` if `max_work` candidates were tried without an answer. With no limit, contrived
/// strides can take time exponential in the number of axes.
///
/// ```
/// use strida_layout::{Layout, Region, may_overlap, overlaps};
///
/// let every_other = Layout::new(&[100], &[16])?;
/// let (even, odd) = (Region::new(0, &every_other, 8), Region::new(8, &every_other, 8));
/// assert!(may_overlap(even, odd));
/// assert_eq!(overlaps(even, odd, None), Some(false));
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
pub fn overlaps(a: Region<'_>, b: Region<'_>, max_work: Option<usize>) -> Option<bool> {
    if !may_overlap(a, b) {
        return Some(false);
    }
    let terms = merged(a.terms().chain(b.terms()).collect());
    let mut work_left = max_work;
    solve(&levels(&terms), b.bytes().end - 1 - a.bytes().start, &mut work_left)
}

/// `stride * x`, for any `x` in `0..=most`.
#[derive(Clone, Copy)]
struct Term {
    stride: i128,
    most: i128,
}

/// Sorts by stride, and folds a term into a smaller one whose multiples fill its gaps.
fn merged(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort_unstable_by_key(|term| term.stride);
    terms.dedup_by(|large, small| {
        let ratio = large.stride / small.stride;
        let fills = large.stride % small.stride == 0 && small.most + 1 >= ratio;
        if fills {
            small.most += ratio * large.most;
        }
        fills
    });
    terms
}

/// A term, with what is known of the sum of the terms before it.
struct Level {
    term: Term,
    /// The largest value of that sum.
    reach: i128,
    /// The greatest common divisor of the strides up to and including this one.
    divisor: i128,
    /// The useful values of `x` are this far apart.
    period: i128,
    /// The inverse of `stride / divisor`, modulo `period`.
    inverse: i128,
}

fn levels(terms: &[Term]) -> Vec<Level> {
    let (mut reach, mut below) = (0, 0);
    let level = |&term: &Term| {
        let (divisor, factor) = extended_gcd(term.stride, below);
        let period = (below / divisor).max(1);
        let level = Level { term, reach, divisor, period, inverse: factor.rem_euclid(period) };
        (reach, below) = (reach + term.stride * term.most, divisor);
        level
    };
    terms.iter().map(level).collect()
}

/// Whether the terms can sum to `target`, which is not negative.
fn solve(levels: &[Level], target: i128, work_left: &mut Option<usize>) -> Option<bool> {
    let Some((level, smaller)) = levels.split_last() else {
        return Some(target == 0);
    };
    let &Level { term: Term { stride, most }, reach, divisor, period, inverse } = level;
    if target % divisor != 0 {
        return Some(false);
    }
    let lowest = ((target - reach).max(0) + stride - 1) / stride;
    let residue = target / divisor % period * inverse;
    let mut x = lowest + (residue - lowest).rem_euclid(period);
    while x <= most.min(target / stride) {
        if let Some(left) = work_left {
            *left = left.checked_sub(1)?;
        }
        if solve(smaller, target - stride * x, work_left)? {
            return Some(true);
        }
        x += period;
    }
    Some(false)
}

/// The greatest common divisor `g` of `a` and `b`, and an `x` with `a * x = g` modulo `b`.
fn extended_gcd(mut a: i128, mut b: i128) -> (i128, i128) {
    let (mut x, mut next_x) = (1, 0);
    while b != 0 {
        (x, next_x) = (next_x, x - a / b * next_x);
        (a, b) = (b, a % b);
    }
    (a, x)
}
