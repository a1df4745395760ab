//! Runs a loop over a plan.

use core::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{DType, Item, Result};
use strida_kernel::cache::streams_to_fresh_pages;
use strida_kernel::{Block, Context, Loop, Strided};

use super::{Buffer, Fold, Plan, STREAM_FROM};
use crate::masked::Compactor;
use crate::scratch::Scratch;
use crate::tiles::tiles;
use crate::transfer::RunningTransfer;

type Operands = SmallVec<[Strided; 4]>;

impl Plan {
    /// Runs `kernel` over the operands that were planned. `mapped` says that the outputs' pages
    /// have most likely been touched before.
    ///
    /// # Safety
    /// - `dtypes` are the ones that were planned for, and `kernel` resolved them (invariant 8).
    /// - The places that were planned are still valid operands, the outputs writeable (invariant 4).
    /// - No output [clashes](crate::raw::clashes) with an input, or shares bytes with the mask
    ///   or another output.
    pub unsafe fn run(&self, kernel: &Loop, dtypes: &[DType], mapped: bool) -> Result<()> {
        let constants: SmallVec<[_; 4]> = if kernel.prepares() {
            // SAFETY: the caller's promise.
            (0..self.inputs).map(|input| unsafe { self.constant(input, &dtypes[input]) }).collect()
        } else {
            SmallVec::new()
        };
        let context =
            Context::new(kernel, dtypes, &constants)?.streaming(self.streams(dtypes, mapped));
        // SAFETY: the caller's promise, and a runner gives blocks as the loop needs them.
        unsafe {
            if self.may_chain(kernel) {
                return self.run_chained(&context, self.outgrows_caches(dtypes, mapped));
            }
            if self.masked
                && self.buffers.is_empty()
                && let Some(compactor) = Compactor::new(dtypes, self.inputs)
            {
                return self.run_compacted(&context, compactor);
            }
            self.spread(&|tasks| self.run_tasks(tasks, &mut |block| context.run(block)))
        }
    }

    /// # Safety
    /// As for [`run`](Self::run). The plan has a mask and no buffers.
    unsafe fn run_compacted(&self, context: &Context<'_>, compactor: Compactor) -> Result<()> {
        // SAFETY: the caller's promise, and a loop writes the whole of its outputs.
        self.spread(&|tasks| unsafe {
            self.blocks(tasks, &mut |operands, columns, rows| {
                compactor.run(operands, columns, rows, &mut |selected, inner, outer| {
                    context.run(&Block::new(selected, inner, outer))
                })
            })
        })
    }

    /// Has `work` compute some tasks on the caller's thread. Work that needs state of its own on each
    /// thread calls this from [`spread`](Self::spread). Its blocks keep the caller's side of `LoopFn`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and `work` keeps the loop's side of `LoopFn`. `spread` gave the tasks.
    #[inline]
    pub unsafe fn run_tasks(&self, tasks: Range<usize>, work: &mut Work<'_>) -> Result<()> {
        let mut runner = self.runner()?;
        // SAFETY: the caller's promise.
        unsafe {
            self.walk(tasks, &mut |operands, inner, outer| {
                runner.run(&Block::new(operands, inner, outer), work)
            })
        }
    }

    /// The buffers that one thread needs to follow the plan.
    #[doc(hidden)]
    #[inline]
    pub fn runner(&self) -> Result<Runner<'_>> {
        let mut stages = SmallVec::new();
        for buffer in &self.buffers {
            stages.push(Stage::new(buffer, self.block)?);
        }
        Ok(Runner { plan: self, stages })
    }

    /// The one value of an input that never moves and is read in place.
    unsafe fn constant<'a>(&self, input: usize, dtype: &'a DType) -> Option<Item<'a>> {
        let still = (0..self.loops.depth()).all(|axis| self.loops.stride(axis, input) == 0);
        let in_place = self.buffers.iter().all(|buffer| buffer.operand != input);
        // SAFETY: the input has an element, of the loop's dtype.
        (still && in_place && self.loops.count_from(0) > 0)
            .then(|| unsafe { Item::from_raw(self.loops.first(input), dtype) })
    }

    /// Whether the loop should use non-temporal stores. `mapped` is as for [`run`](Self::run).
    #[doc(hidden)]
    pub fn streams(&self, dtypes: &[DType], mapped: bool) -> bool {
        self.outgrows_caches(dtypes, mapped)
            && self.buffers.iter().all(|buffer| self.tiled && buffer.operand < self.inputs)
    }

    /// Writing around the caches pays for a large output in long rows that is not also read.
    fn outgrows_caches(&self, dtypes: &[DType], mapped: bool) -> bool {
        let (size, output) = (dtypes[self.inputs].itemsize(), self.loops.first(self.inputs));
        self.loops.count_from(0).saturating_mul(size) >= STREAM_FROM
            && self.loops.len(0).saturating_mul(size) >= 4096
            && (mapped || streams_to_fresh_pages())
            && !self.masked
            && (0..self.inputs).all(|input| self.loops.first(input) != output)
    }
}

type Work<'a> = dyn FnMut(&Block<'_>) -> Result<()> + 'a;

/// A plan with one thread's buffers.
#[derive(Debug)]
pub struct Runner<'a> {
    plan: &'a Plan,
    stages: SmallVec<[Stage<'a>; 2]>,
}

impl Runner<'_> {
    /// Has `work` compute a range of the output's elements, and put them side by side at `to`.
    ///
    /// # Safety
    /// As for [`Plan::run_tasks`], but that `to` has room for the range in the output's stead. The plan
    /// is [in order](Plan::in_order), its output needs no buffer, and the range lies within it.
    pub unsafe fn run_range(
        &mut self,
        mut range: Range<usize>,
        mut to: Strided,
        work: &mut Work<'_>,
    ) -> Result<()> {
        let plan = self.plan;
        let (width, height) = (plan.loops.len(0), plan.loops.len(1));
        while !range.is_empty() {
            let (line, column) = (range.start / width, range.start % width);
            let (plane, row) = (line / height, line % height);
            let columns = range.len().min(width - column);
            let rows = if columns == width { (range.len() / width).min(height - row) } else { 1 };
            to.outer = to.inner * columns as isize;
            plan.loops.for_each_from(2, plane..plane + 1, |firsts| {
                let input = |i| Strided { ptr: firsts[i], ..plan.steps(i) }.offset(row, column);
                let operands: Operands = (0..plan.inputs).map(input).chain([to]).collect();
                // SAFETY: the caller's promise; the block lies within the operands.
                unsafe { self.run(&Block::new(&operands, columns, rows), work) }
            })?;
            (range.start, to) = (range.start + rows * columns, to.offset(rows, 0));
        }
        Ok(())
    }

    #[inline]
    pub(super) unsafe fn run(&mut self, block: &Block<'_>, work: &mut Work<'_>) -> Result<()> {
        // SAFETY: the caller's promise. With no buffers, the operands are as the loop needs them.
        if self.stages.is_empty() { work(block) } else { unsafe { self.run_buffered(block, work) } }
    }

    unsafe fn run_buffered(&mut self, block: &Block<'_>, work: &mut Work<'_>) -> Result<()> {
        let Self { plan, stages } = self;
        let inputs = stages.partition_point(|stage| stage.operand < plan.inputs);
        let (fetched, stored) = stages.split_at_mut(inputs);
        let mut operands = Operands::from_slice(block.operands());
        let capacity =
            if plan.packed { whole_vectors(plan.block, block.inner()) } else { plan.block };
        for (row, column, rows, columns) in tiles(block.outer(), block.inner(), capacity) {
            for (operand, whole) in operands.iter_mut().zip(block.operands()) {
                *operand = whole.offset(row, column);
            }
            // SAFETY: a block fits the buffers. Inputs are fetched into theirs before the loop reads
            // them, and outputs are stored from theirs after it has written them.
            unsafe {
                for stage in fetched.iter_mut() {
                    let source = block.operands()[stage.operand].offset(row, column);
                    operands[stage.operand] = stage.fetch(source, columns, rows, plan.packed)?;
                }
                for stage in stored.iter() {
                    operands[stage.operand] = stage.scratch.rows(columns);
                }
                let (inner, outer) =
                    if plan.packed { (columns * rows, 1) } else { (columns, rows) };
                work(&Block::new(&operands, inner, outer))?;
                for stage in stored.iter_mut() {
                    let target = block.operands()[stage.operand].offset(row, column);
                    stage.transfer.run(stage.scratch.rows(columns), target, columns, rows)?;
                }
            }
        }
        Ok(())
    }
}

/// The most of `capacity` that makes a round number of rows, so that packed blocks have no tails.
fn whole_vectors(capacity: usize, width: usize) -> usize {
    let rows = capacity / width.max(1);
    if rows >= 16 { rows / 16 * 16 * width } else { capacity }
}

/// One thread's buffer for one operand.
#[derive(Debug)]
struct Stage<'a> {
    operand: usize,
    transfer: RunningTransfer<'a>,
    scratch: Scratch,
    fold: Option<Fold>,
    /// The source, columns and rows of what the buffer holds.
    held: (*mut u8, usize, usize),
}

impl<'a> Stage<'a> {
    fn new(buffer: &'a Buffer, len: usize) -> Result<Self> {
        let (transfer, scratch) = (buffer.transfer.start()?, Scratch::new(&buffer.dtype, len)?);
        Ok(Self {
            operand: buffer.operand,
            transfer,
            scratch,
            fold: buffer.fold,
            held: (core::ptr::null_mut(), 0, 0),
        })
    }

    /// Brings a block of an input into the buffer, unless it is there already. Along an axis of
    /// stride 0 only one element is fetched, unless the block is to be `packed` into one row.
    #[inline(always)]
    unsafe fn fetch(
        &mut self,
        source: Strided,
        columns: usize,
        rows: usize,
        packed: bool,
    ) -> Result<Strided> {
        let varies = self.fold.is_some() || (source.inner, source.outer) != (0, 0);
        let keeps = |stride: isize| stride != 0 || (packed && varies);
        let (wide, tall) = (keeps(source.inner), keeps(source.outer));
        let (columns, rows) = (if wide { columns } else { 1 }, if tall { rows } else { 1 });
        let buffer = self.scratch.rows(columns);
        if (self.held.0, self.held.1) != (source.ptr, columns) || self.held.2 < rows {
            // SAFETY: the caller's promise. A folded plan is packed, so its blocks are whole rows.
            unsafe {
                match self.fold {
                    Some(fold) => fold.gather(&mut self.transfer, source, buffer, rows)?,
                    None => self.transfer.run(source, buffer, columns, rows)?,
                }
            }
            self.held = (source.ptr, columns, rows);
        }
        Ok(Strided::new(
            buffer.ptr,
            if wide { buffer.inner } else { 0 },
            if tall { buffer.outer } else { 0 },
        ))
    }
}
