//! Moves sub-arrays between offsets in one operand and evenly spaced places in another.
//!
//! The bytes of a sub-array that are adjacent on both sides move as one *run*. If that is all of it,
//! a block is one tight loop. Otherwise the loop over the offsets goes either inside the loops over
//! the sub-array or outside them, whichever is longer or nearer in memory. If the two sides disagree
//! about that, it goes between strips of the sub-array. All keep the order of the writes to any one
//! element, so the last value stays.

use strida_dtype::{DType, Result};
use strida_iter::raw::{Place, Transfer, Traversal};
use strida_kernel::Strided;
use strida_kernel::cache::prefetch_near;
use strida_layout::Layout;
use strida_memory::Operand;

use crate::lookup::Lookup;
use crate::moves::{Direction, Move, with_move};

/// A loop of fewer steps than this is better not made the inner one.
const SHORT_LOOP: usize = 12;

/// The steps of a strip: enough to fill cache lines, and few enough for their lines to stay.
const STRIP: usize = 32;
/// How many sub-arrays ahead of a transfer the indexed side is asked for.
const AHEAD: usize = 16;

/// The first sub-array on one side.
pub(crate) struct Side<'a> {
    place: Place<'a>,
    aligned: bool,
}

impl<'a> Side<'a> {
    pub(crate) fn new(operand: &'a Operand, offset: isize, layout: &'a Layout) -> Self {
        let first = operand.as_ptr().cast_mut().wrapping_offset(offset);
        let place = Place { first, layout, dtype: operand.dtype() };
        Self { place, aligned: operand.flags().aligned() }
    }
}

pub(crate) struct SubarrayCopier {
    direction: Direction,
    /// The loops over a sub-array, for the indexed side and the listed one.
    loops: Traversal,
    /// The distance between sub-arrays on the listed side.
    step: isize,
    cost: f32,
    method: Method,
}

enum Method {
    /// For each position of the loops from `outside` on, a run of `width` bytes at each offset.
    Runs { width: usize, outside: usize },
    /// As `Runs`, but a strip of the first of those loops goes inside the loop over the offsets.
    Strips { width: usize, outside: usize },
    /// As `Runs`, for a sub-array of a few elements that cannot move as bytes.
    Elements(DType),
    /// For each offset, a transfer. It knows about resources, and about padding to be left alone.
    Whole(Transfer),
}

impl SubarrayCopier {
    /// For `count` sub-arrays, on the indexed side at least `spacing` bytes apart. The indexed side
    /// comes first, and both have the same shape and dtype.
    pub(crate) fn new(
        direction: Direction,
        [indexed, listed]: [Side<'_>; 2],
        step: isize,
        count: usize,
        spacing: usize,
    ) -> Result<Self> {
        let (sub, dtype) = (indexed.place.layout, indexed.place.dtype);
        let mut loops = Traversal::broadcast(sub.shape(), &[indexed.place, listed.place]);
        loops.sort_by(0);
        loops.coalesce();
        let size = dtype.itemsize();
        let adjacent = (0..2).all(|side| loops.stride(0, side) == size as isize);
        let (width, outside) = if adjacent { (size * loops.len(0), 1) } else { (size, 0) };
        let nearer = spacing < loops.stride(outside, 0).unsigned_abs();
        let by_runs =
            loops.count_from(outside) <= count.min(SHORT_LOOP) || (nearer && count >= SHORT_LOOP);
        let crossed = nearer
            && loops.stride(outside, 1).unsigned_abs() < step.unsigned_abs()
            && loops.len(outside) >= SHORT_LOOP;
        let method = if crossed && direction.moves_bytes_of(dtype) {
            Method::Strips { width, outside }
        } else if by_runs && direction.moves_bytes_of(dtype) {
            Method::Runs { width, outside }
        } else if sub.size() < SHORT_LOOP && indexed.aligned && listed.aligned {
            Method::Elements(dtype.clone())
        } else {
            let end = (dtype, indexed.aligned && listed.aligned);
            Method::Whole(Transfer::new(end, end, sub.size().saturating_mul(count))?)
        };
        let cost = 1.0 + 0.05 * (size * sub.size()) as f32;
        Ok(Self { direction, loops, step, cost, method })
    }

    /// The rough time per sub-array, in nanoseconds.
    pub(crate) fn cost(&self) -> f32 {
        self.cost
    }

    /// The same work as a look-up, if each sub-array is a single run of bytes.
    pub(crate) fn as_lookup(&self) -> Option<Lookup> {
        let Method::Runs { width, outside } = self.method else { return None };
        let (table, listed) =
            (self.loops.first(0), Strided::new(self.loops.first(1), self.step, 0));
        let direction = self.direction;
        (self.loops.depth() <= outside).then_some(Lookup { direction, width, table, listed })
    }

    /// Moves the sub-arrays at `offsets`, which are those numbered from `start` on.
    ///
    /// # Safety
    /// Those sub-arrays exist on both sides, the source's are initialised, and the destination's
    /// are writable, valid if they own resources, and apart from the source's.
    pub(crate) unsafe fn run(&self, start: usize, offsets: &[isize]) -> Result<()> {
        let loops = &self.loops;
        let listed = |first: *mut u8| Strided::new(first, self.step, 0).offset(0, start);
        match &self.method {
            &Method::Runs { width, outside } => {
                loops.for_each_from(outside, 0..loops.count_from(outside), |firsts| {
                    let (indexed, listed) = (firsts[0], listed(firsts[1]));
                    // SAFETY: the caller's promise.
                    unsafe {
                        with_move!(width, copy_runs(self.direction, indexed, offsets, listed))
                    };
                    Ok(())
                })
            }
            Method::Elements(dtype) => loops.for_each_from(0, 0..loops.count_from(0), |firsts| {
                // SAFETY: the caller's promise, and both sides are aligned.
                unsafe { copy_runs(dtype, self.direction, firsts[0], offsets, listed(firsts[1])) };
                Ok(())
            }),
            &Method::Strips { width, outside } => {
                let (len, planes) = (loops.len(outside), loops.count_from(outside + 1));
                loops.for_each_from(outside + 1, 0..planes, |firsts| {
                    let indexed = Strided::new(firsts[0], 0, loops.stride(outside, 0));
                    let listed = Strided { outer: loops.stride(outside, 1), ..listed(firsts[1]) };
                    let sides = [indexed, listed];
                    // SAFETY: the caller's promise.
                    unsafe { with_move!(width, by_strips(self.direction, sides, offsets, len)) };
                    Ok(())
                })
            }
            Method::Whole(transfer) => {
                let mut running = transfer.start()?;
                let side = |k, first| Strided::new(first, loops.stride(0, k), loops.stride(1, k));
                loops.for_each_from(2, 0..loops.count_from(2), |firsts| {
                    offsets.iter().enumerate().try_for_each(|(i, &offset)| {
                        // A transfer is too long for the processor to see past it to the next miss.
                        let later = if i == 0 { 0 } else { AHEAD - 1 }..AHEAD;
                        for &later in offsets[i..].get(later).unwrap_or_default() {
                            prefetch_near(firsts[0].wrapping_offset(later));
                        }
                        let indexed = side(0, firsts[0].wrapping_offset(offset));
                        let listed = side(1, listed(firsts[1]).at(0, i));
                        let (from, to) = match self.direction {
                            Direction::Gather => (indexed, listed),
                            Direction::Scatter => (listed, indexed),
                        };
                        // SAFETY: the caller's promise.
                        unsafe { running.run(from, to, loops.len(0), loops.len(1)) }
                    })
                })
            }
        }
    }
}

#[inline(never)]
unsafe fn copy_runs(
    run: impl Move,
    direction: Direction,
    indexed: *mut u8,
    offsets: &[isize],
    listed: Strided,
) {
    let pairs = offsets.iter().enumerate();
    let pairs = pairs.map(|(i, &offset)| (indexed.wrapping_offset(offset), listed.at(0, i)));
    // SAFETY: as for `SubarrayCopier::run`.
    unsafe {
        match direction {
            Direction::Gather => pairs.for_each(|(indexed, listed)| run.run(indexed, listed)),
            Direction::Scatter => pairs.for_each(|(indexed, listed)| run.run(listed, indexed)),
        }
    }
}

/// Each side has `len` rows. The listed side has a column for each of `offsets`.
#[inline(never)]
unsafe fn by_strips(
    run: impl Move,
    direction: Direction,
    [indexed, listed]: [Strided; 2],
    offsets: &[isize],
    len: usize,
) {
    for first in (0..len).step_by(STRIP) {
        for (i, &offset) in offsets.iter().enumerate() {
            let indexed = Strided { ptr: indexed.at(first, 0).wrapping_offset(offset), ..indexed };
            let (from, to) = match direction {
                Direction::Gather => (indexed, listed.offset(first, i)),
                Direction::Scatter => (listed.offset(first, i), indexed),
            };
            for row in 0..STRIP.min(len - first) {
                // SAFETY: as for `SubarrayCopier::run`.
                unsafe { run.run(from.at(row, 0), to.at(row, 0)) };
            }
        }
    }
}
