//! The plan for work along one axis.
//!
//! The operands are seen as planes. The rows of a plane lie along the chosen axis, so each column is
//! a lane. The columns lie along the other axis on which the first operand is fastest, after the
//! other axes have been sorted and coalesced. A task is a span of neighbouring columns.
//!
//! An algorithm can then go down each lane, or across a span row by row, which vectorises over the
//! lanes. It reads what its kernel cannot take in place through a [`TileBuffer`].

mod buffer;
mod computed;

use alloc::vec::Vec;
use core::ops::Range;

pub use buffer::{Buffering, Source, TileBuffer};
pub use computed::{Computed, Producer};
use smallvec::SmallVec;
use strida_dtype::Result;
use strida_kernel::Strided;

use crate::place::Place;
use crate::schedule::Schedule;
use crate::traversal::{PlanAxis, Traversal};

/// Fewer columns than this do not pay for a loop over each row.
const FEW_COLUMNS: usize = 8;

/// How an operation walks the lanes of its operands. The first operand is the one that it reads.
///
/// ```
/// use strida_iter::Schedule;
/// use strida_iter::raw::{LanePlan, Place};
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let matrix = OwnedOperand::from_vec(vec![1, 2, 3, 4, 5, 6_i32], &[2, 3], Order::C)?;
/// let plan = LanePlan::new(&[Place::from(&*matrix)], 0);
/// assert_eq!((plan.rows(), plan.columns(), plan.is_inner()), (2, 3, false));
/// plan.run(2, Schedule::SERIAL, || {
///     Ok(|span: &[strida_kernel::Strided], _columns| {
///         // SAFETY: the span has two rows of `i32`, and the matrix is alive.
///         let [top, bottom] = [0, 1].map(|row| unsafe { span[0].at(row, 0).cast::<i32>().read() });
///         assert_eq!(bottom, top + 3);
///         Ok(())
///     })
/// })?;
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LanePlan {
    rows: usize,
    /// Each operand's step to the next row.
    down: SmallVec<[isize; 4]>,
    others: Traversal,
}

impl LanePlan {
    /// The lanes along `axis`. The operands have the shape of the first, but for their lengths along
    /// that axis.
    ///
    /// # Panics
    /// If there is no operand, or one lacks an axis of the first, or that lacks `axis`.
    pub fn new(places: &[Place<'_>], axis: usize) -> Self {
        let shape = places[0].layout.shape();
        let strides = |axis: usize| places.iter().map(move |place| place.layout.strides()[axis]);
        let mut others = Traversal::new(places.iter().map(|place| place.first));
        for other in (0..shape.len()).rev().filter(|&other| other != axis) {
            others.push(shape[other], strides(other));
        }
        others.sort_by(0);
        others.coalesce();
        Self { rows: shape[axis], down: strides(axis).collect(), others }
    }

    /// The lanes along the innermost loop of `along`, one for each position of `others`.
    pub fn from_loops(along: &Traversal, others: Traversal) -> Self {
        let down = (0..others.operands()).map(|operand| along.stride(0, operand)).collect();
        Self { rows: along.len(0), down, others }
    }

    /// The length of the first operand's lanes.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of lanes in a plane.
    #[inline]
    pub fn columns(&self) -> usize {
        self.others.len(0)
    }

    /// The number of lanes in all.
    #[inline]
    pub fn count(&self) -> usize {
        self.others.count_from(0)
    }

    /// An operand's first plane.
    #[inline]
    pub fn plane(&self, operand: usize) -> Strided {
        Strided::new(self.others.first(operand), self.others.stride(0, operand), self.down[operand])
    }

    /// Whether the first operand is densest along its lanes.
    #[inline]
    pub fn is_inner(&self) -> bool {
        let Strided { inner, outer, .. } = self.plane(0);
        self.columns() == 1 || (self.rows > 1 && outer.unsigned_abs() < inner.unsigned_abs())
    }

    /// Whether it is better to go row by row than lane by lane.
    #[inline]
    pub fn suits_rows(&self) -> bool {
        !self.is_inner() && self.columns() >= FEW_COLUMNS
    }

    /// The rows and columns of a tile of up to `capacity` elements that are close in memory.
    pub fn tile(&self, capacity: usize) -> (usize, usize) {
        let fit = |len: usize, other: usize| {
            let len = len.min(capacity).max(1);
            (len, (capacity / len).min(other).max(1))
        };
        if self.is_inner() {
            return fit(self.rows, self.columns());
        }
        let (columns, rows) = fit(self.columns(), self.rows);
        (rows, columns)
    }

    /// The number of spans of `width` columns that cover all the planes.
    pub fn spans(&self, width: usize) -> usize {
        self.columns().div_ceil(width) * self.others.count_from(1)
    }

    /// Covers the lanes with spans of up to `width` columns. `start` makes one thread's function,
    /// which gets each operand at the start of a span, and the span's width.
    pub fn run<W>(
        &self,
        width: usize,
        schedule: Schedule,
        start: impl Fn() -> Result<W> + Sync,
    ) -> Result<()>
    where
        W: FnMut(&[Strided], usize) -> Result<()>,
    {
        schedule.run(self.spans(width), &|spans| self.visit(width, spans, &mut start()?))
    }

    /// As [`run`](Self::run), on the caller's thread and in order.
    pub fn for_each(
        &self,
        width: usize,
        each: &mut dyn FnMut(&[Strided], usize) -> Result<()>,
    ) -> Result<()> {
        self.visit(width, 0..self.spans(width), each)
    }

    fn visit(
        &self,
        width: usize,
        mut spans: Range<usize>,
        each: &mut dyn FnMut(&[Strided], usize) -> Result<()>,
    ) -> Result<()> {
        let per_plane = self.columns().div_ceil(width).max(1);
        let mut span: SmallVec<[Strided; 4]> =
            (0..self.down.len()).map(|operand| self.plane(operand)).collect();
        self.others.for_each_from(
            1,
            spans.start / per_plane..spans.end.div_ceil(per_plane),
            |firsts| {
                let first = spans.start % per_plane;
                let count = (per_plane - first).min(spans.len());
                spans.start += count;
                (first..first + count).map(|index| index * width).try_for_each(|column| {
                    for (operand, &ptr) in span.iter_mut().zip(firsts) {
                        *operand = Strided { ptr, ..*operand }.offset(0, column);
                    }
                    each(&span, width.min(self.columns() - column))
                })
            },
        )
    }

    /// The axes, those of the lanes included, in the first operand's memory order.
    pub fn axes(&self) -> Vec<PlanAxis> {
        let mut loops = self.others.clone();
        loops.push(self.rows, self.down.iter().copied());
        loops.sort_by(0);
        loops.describe()
    }
}
