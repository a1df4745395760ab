//! The plan for work on stacks of sub-arrays.
//!
//! The last axes of each operand are its core, which the algorithm sees whole. The others are its
//! stack. The stacks broadcast together, and are sorted and coalesced as elementwise operands are.
//!
//! The stack is then cut into chunks: all of its inner axes, and a piece of the next. A chunk is one
//! task. An operand that the algorithm cannot use in place is copied a chunk at a time, so that the
//! memory needed does not grow with the stack.

mod buffer;

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_kernel::CoreOperand;
use strida_kernel::cache::LINE;
use strida_layout::{Dims, Layout, checked_size};

use self::buffer::ChunkBuffer;
use crate::buffer_size::tile_len;
use crate::copy::copy_in_place;
use crate::place::{BufferReason, Place};
use crate::schedule::Schedule;
use crate::traversal::{PlanAxis, Traversal};

/// The most bytes in the buffers of a chunk, unless one position of the stack has more.
const CHUNK_BYTES: usize = 2 << 20;
/// There are this many chunks for each thread, so that one that starts late just takes fewer.
const CHUNKS_PER_THREAD: usize = 8;

/// What an algorithm does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// It only reads.
    Read,
    /// It writes every element, and does not depend on what was there.
    Write,
    /// It reads and writes.
    Update,
}

/// An operand of a [`StackPlan`], and what the algorithm needs of it.
#[derive(Clone, Copy, Debug)]
pub struct StackOperand<'a> {
    place: Place<'a>,
    /// The number of axes before the core.
    stacked: usize,
    dtype: &'a DType,
    access: Access,
    dense: bool,
}

impl<'a> StackOperand<'a> {
    /// An operand whose last `core` axes the algorithm takes, aligned and as `dtype`, with any strides.
    ///
    /// # Panics
    /// If it has fewer axes than that.
    #[inline]
    pub fn new(place: Place<'a>, core: usize, dtype: &'a DType, access: Access) -> Self {
        let stacked = place.layout.ndim().checked_sub(core).expect("the operand has its core axes");
        Self { place, stacked, dtype, access, dense: false }
    }

    /// Asks for sub-arrays that are C-contiguous and follow each other without gaps. If they are
    /// only written, a buffer for them starts as zeros.
    #[inline]
    #[must_use]
    pub fn dense(self) -> Self {
        Self { dense: true, ..self }
    }

    /// The shape of its stack.
    #[inline]
    pub fn stack(&self) -> &'a [usize] {
        &self.place.layout.shape()[..self.stacked]
    }

    fn core(&self) -> (&'a [usize], &'a [isize]) {
        (&self.place.layout.shape()[self.stacked..], &self.place.layout.strides()[self.stacked..])
    }

    /// The bytes of one sub-array in a buffer.
    fn bytes(&self) -> usize {
        self.core().0.iter().product::<usize>().saturating_mul(self.dtype.itemsize())
    }

    /// The step along `axis` of a broadcast stack with `ndim` axes.
    fn stride(&self, axis: usize, ndim: usize) -> isize {
        self.place.stride(axis, ndim + self.core().0.len())
    }

    /// The layout of its part of `chunk`, in which it is operand number `index`.
    fn layout_in(&self, chunk: &Traversal, index: usize) -> Result<Layout> {
        let (axes, (shape, strides)) = ((0..chunk.depth()).rev(), self.core());
        let shape: Dims<_> =
            axes.clone().map(|axis| chunk.len(axis)).chain(shape.iter().copied()).collect();
        let strides: Dims<_> =
            axes.map(|axis| chunk.stride(axis, index)).chain(strides.iter().copied()).collect();
        Ok(Layout::new(&shape, &strides)?)
    }
}

/// How an operation walks stacks of sub-arrays. [`Job::stacks`](crate::Job::stacks) is its safe form.
#[derive(Debug)]
pub struct StackPlan<'a> {
    operands: &'a [StackOperand<'a>],
    loops: Traversal,
    /// The axis that chunks cut, and the number of pieces that it is cut into.
    cut: (usize, usize),
    buffered: SmallVec<[Option<BufferReason>; 4]>,
    schedule: Schedule,
}

impl<'a> StackPlan<'a> {
    /// Plans work of `cost` nanoseconds for each position of `stack`. The operands' stacks broadcast
    /// to that, and those that are written have all of it.
    pub fn new(stack: &[usize], operands: &'a [StackOperand<'a>], cost: f32) -> Result<Self> {
        let count = checked_size(stack)?;
        let mut loops = Traversal::new(operands.iter().map(|operand| operand.place.first));
        for (axis, &len) in stack.iter().enumerate().rev() {
            loops.push(len, operands.iter().map(|operand| operand.stride(axis, stack.len())));
        }
        loops.sort_by(
            operands.iter().position(|operand| operand.access != Access::Read).unwrap_or(0),
        );
        loops.coalesce();
        let dtypes = operands.iter().flat_map(|operand| [operand.place.dtype, operand.dtype]);
        let schedule = Schedule::new(cost * count as f32).touching(dtypes);
        let buffered =
            operands.iter().map(|operand| operand.place.buffer_reason(operand.dtype)).collect();
        let mut plan = Self { operands, loops, cut: (0, 1), buffered, schedule };
        plan.cut(plan.capacity(count));
        // The first chunk is the longest, so an operand that is dense in that one is dense in all.
        let mut first = None;
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.dense) {
            let layout = operand.layout_in(
                first.get_or_insert_with(|| plan.chunk(0, plan.loops.firsts())),
                index,
            )?;
            let scattered = !layout.is_c_contiguous(operand.place.dtype.itemsize());
            plan.buffered[index] =
                plan.buffered[index].or(scattered.then_some(BufferReason::Scattered));
        }
        Ok(plan)
    }

    /// The most positions of the stack in one chunk.
    fn capacity(&self, count: usize) -> usize {
        let (mut bytes, mut repeated, mut wanted) = (0_usize, 0_usize, usize::MAX);
        for (index, operand) in self.operands.iter().enumerate() {
            let moves = (0..self.loops.depth()).any(|axis| self.loops.stride(axis, index) != 0);
            if operand.dense || self.buffered[index].is_some() && moves {
                bytes = bytes.saturating_add(operand.bytes());
            } else if self.buffered[index].is_some() {
                repeated = repeated.saturating_add(operand.bytes());
            }
        }
        if self.operands.iter().any(|operand| operand.dense) {
            // Dense chunks stay in the first-level cache. But where sub-arrays interleave, as the
            // columns of a matrix do, a chunk takes enough of them to use whole cache lines.
            let sharing = |(index, operand): (usize, &StackOperand<'_>)| {
                let step = self.loops.stride(0, index).unsigned_abs();
                if (1..operand.bytes()).contains(&step) { 4 * LINE / step } else { 1 }
            };
            wanted =
                self.operands.iter().enumerate().map(sharing).fold(tile_len(bytes, 1), usize::max);
            // A broadcast operand is cast again for each chunk, which must be large enough to pay for that.
            wanted = wanted.max(repeated.saturating_mul(8) / bytes.max(1));
        }
        if self.schedule.is_parallel() {
            wanted = wanted.min(count.div_ceil(self.schedule.threads() * CHUNKS_PER_THREAD));
        }
        wanted.min(CHUNK_BYTES.checked_div(bytes).unwrap_or(usize::MAX)).max(1)
    }

    fn cut(&mut self, mut capacity: usize) {
        let mut axis = 0;
        while axis + 1 < self.loops.depth() && (1..=capacity).contains(&self.loops.len(axis)) {
            capacity /= self.loops.len(axis);
            axis += 1;
        }
        self.cut = (axis, self.loops.len(axis).div_ceil(capacity).max(1));
    }

    /// The loops over one piece of the cut axis, which starts at `firsts`. Pieces differ in length by
    /// at most 1, and the longer ones come first.
    fn chunk(&self, piece: usize, firsts: &[*mut u8]) -> Traversal {
        let ((axis, pieces), len) = (self.cut, self.loops.len(self.cut.0));
        let start = |piece: usize| piece * (len / pieces) + piece.min(len % pieces);
        self.loops.inner_part(axis, start(piece)..start(piece + 1), firsts)
    }

    /// Why each operand goes through a buffer, if it does.
    pub fn buffers(&self) -> &[Option<BufferReason>] {
        &self.buffered
    }

    /// The axes of the stack that remain after coalescing, outermost first.
    pub fn axes(&self) -> Vec<PlanAxis> {
        self.loops.describe()
    }

    /// The threads that are left for the work on one chunk to use itself: those of the plan if it has
    /// too few chunks to share out, and otherwise none.
    pub fn inner_schedule(&self) -> Schedule {
        if self.chunks() < self.schedule.threads() { self.schedule } else { Schedule::SERIAL }
    }

    fn chunks(&self) -> usize {
        self.cut.1 * self.loops.count_from(self.cut.0 + 1)
    }

    /// Calls `work` with a number of sub-arrays and the operands, until the stack is covered.
    ///
    /// # Safety
    /// The places are still valid operands. Those that are written are writeable (invariant 4) and
    /// overlap no other, and `work` does with each what its [`Access`] says.
    pub unsafe fn run(
        &self,
        work: &(dyn Fn(usize, &[CoreOperand<'_>]) -> Result<()> + Sync),
    ) -> Result<()> {
        if self.loops.count_from(0) == 0 {
            return Ok(());
        }
        let (axis, pieces) = self.cut;
        self.schedule.run(self.chunks(), &|mut tasks: Range<usize>| {
            self.loops.for_each_from(
                axis + 1,
                tasks.start / pieces..tasks.end.div_ceil(pieces),
                |firsts| {
                    let first = tasks.start % pieces;
                    let count = (pieces - first).min(tasks.len());
                    tasks.start += count;
                    // SAFETY: the caller's promise, and chunks do not overlap.
                    (first..first + count).try_for_each(|piece| unsafe {
                        self.run_chunk(self.chunk(piece, firsts), work)
                    })
                },
            )
        })
    }

    /// # Safety
    /// As for [`run`](Self::run), and no other thread has the chunk.
    unsafe fn run_chunk(
        &self,
        mut chunk: Traversal,
        work: &dyn Fn(usize, &[CoreOperand<'_>]) -> Result<()>,
    ) -> Result<()> {
        let (depth, mut buffers) = (chunk.depth(), Vec::new());
        for (index, operand) in
            self.operands.iter().enumerate().filter(|(index, _)| self.buffered[*index].is_some())
        {
            let (first, layout) = (chunk.first(index), operand.layout_in(&chunk, index)?);
            // SAFETY: the caller's promise, and the place is a part of the operand.
            let buffer = unsafe {
                ChunkBuffer::new(Place { first, layout: &layout, ..operand.place }, operand)
            }?;
            chunk.replace(index, buffer.first(), buffer.strides()[..depth].iter().rev().copied());
            buffers.push((index, first, layout, buffer));
        }
        chunk.coalesce();
        let mut operands = SmallVec::<[CoreOperand<'_>; 4]>::new();
        for (index, (shape, strides)) in self.operands.iter().map(StackOperand::core).enumerate() {
            operands.push(CoreOperand::new(
                chunk.first(index),
                chunk.stride(0, index),
                shape,
                strides,
            ));
        }
        for (index, .., buffer) in &buffers {
            operands[*index].strides = &buffer.strides()[depth..];
        }
        chunk.for_each_from(1, 0..chunk.count_from(1), |firsts| {
            operands.iter_mut().zip(firsts).for_each(|(operand, &first)| operand.ptr = first);
            work(chunk.len(0), &operands)
        })?;
        for (index, first, layout, buffer) in &buffers {
            let operand = &self.operands[*index];
            if operand.access != Access::Read {
                // SAFETY: the caller's promise. `work` has written the buffer, which has this shape.
                unsafe {
                    copy_in_place(
                        Place { first: *first, layout, ..operand.place },
                        buffer.elements(),
                        None,
                    )
                }?;
            }
        }
        Ok(())
    }
}

/// The end of a plan's description: its chunks if it has buffers, and its threads.
impl fmt::Display for StackPlan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.buffered.iter().any(Option::is_some) && self.chunks() > 1 {
            write!(f, ", in {} chunks", self.chunks())?;
        }
        write!(f, "{}", self.schedule)
    }
}
