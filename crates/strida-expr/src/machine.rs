//! Runs a program, one small block at a time.
//!
//! Each block of the plan is cut into pieces that fit the registers, and every instruction runs on
//! a piece before the next piece starts. So intermediate values stay in the first-level cache.
//!
//! A program of vector kernels runs as a [`Chain`], which is faster but cannot tell which step raised
//! a floating-point exception. The flags are read after each batch of elements. If any is set, that
//! batch is computed again step by step, and so is the rest of the pass.

use std::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{Item, Result};
use strida_iter::fusion::Chain;
use strida_iter::raw::{Copier, RunningTransfer, Scratch, selected_runs, tiles};
use strida_kernel::cache::{LINE, prefetch};
use strida_kernel::fp::{self, Watch};
use strida_kernel::{Block, Context, DenseKernel, Strided};

use crate::graph::{Action, Graph};
use crate::program::{Instruction, Location, Program};
use crate::state::Evaluation;
use crate::store::Store;

/// How many elements a chain computes between two reads of the floating-point flags.
const BATCH: usize = 256 * DenseKernel::STEP;

/// One thread's state for a pass.
pub(crate) struct Machine<'p> {
    evaluation: &'p Evaluation<'p>,
    program: &'p Program<'p>,
    block_len: usize,
    /// Where each operand's part of the current block is: the plan's inputs and outputs, then the
    /// constants, then the registers.
    slots: Vec<Strided>,
    registers: Vec<Scratch>,
    operations: Vec<Operation<'p>>,
    /// The slot that each output is copied from; none if the last loop writes the only one itself.
    stores: Vec<(usize, Store)>,
    /// Whether the operands are too large for the caches.
    streams: bool,
    chain: Option<Chain>,
}

struct Operation<'p> {
    step: usize,
    work: Work<'p>,
    slots: Vec<usize>,
    operands: Vec<Strided>,
}

enum Work<'p> {
    Loop(Context<'p>),
    Cast(RunningTransfer<'p>),
    Select(Copier),
}

impl<'p> Machine<'p> {
    /// A machine for results of `size` elements.
    ///
    /// # Safety
    /// Every value that the program reads has been stored.
    pub(crate) unsafe fn new(
        evaluation: &'p Evaluation<'p>,
        program: &'p Program<'p>,
        size: usize,
        streams: bool,
    ) -> Result<Self> {
        let block_len = program.block_len(evaluation.graph, size);
        let planned = program.inputs.len() + program.results.len();
        let slot = |location: &Location| match *location {
            Location::Input(index) => index,
            Location::Constant(index) => planned + index,
            Location::Register(index) => planned + program.constants.len() + index,
        };
        let registers = program.registers.iter().map(|dtype| Scratch::new(dtype, block_len));
        let registers: Vec<_> = registers.collect::<Result<_>>()?;
        let mut slots = vec![Strided::new(std::ptr::null(), 0, 0); planned];
        slots.extend(
            program.constants.iter().map(|&id| Strided::new(evaluation.place(id).first, 0, 0)),
        );
        slots.extend(registers.iter().map(|register| register.rows(0)));

        let ready = |instruction: &Instruction| {
            let own: Vec<_> = instruction.operands.iter().map(slot).collect();
            let operands: Vec<_> = own.iter().map(|&index| slots[index]).collect();
            // SAFETY: the caller's promise.
            let work = unsafe { Work::new(evaluation.graph, instruction, &operands)? };
            Ok(Operation { step: instruction.step, work, slots: own, operands })
        };
        let mut operations: Vec<_> =
            program.instructions.iter().map(ready).collect::<Result<_>>()?;
        let stores = match (&program.results[..], operations.last_mut()) {
            // Only a loop may have its output on top of one of its inputs.
            ([(_, result)], Some(Operation { work: Work::Loop(_), slots, .. })) if !streams => {
                let written = slots.iter_mut().filter(|index| **index == slot(result));
                written.for_each(|index| *index = program.inputs.len());
                Vec::new()
            }
            (results, _) => results
                .iter()
                .map(|(id, at)| (slot(at), Store::new(&evaluation.graph.nodes[*id].dtype, streams)))
                .collect(),
        };
        let links = (size >= Chain::FEWEST).then(|| program.links(evaluation.graph)).flatten();
        let chain = links.map_or(Ok(None), |links| links.finish(streams))?;
        Ok(Self {
            evaluation,
            program,
            block_len,
            slots,
            registers,
            operations,
            stores,
            streams,
            chain,
        })
    }

    /// Computes a block of the plan.
    ///
    /// # Safety
    /// The block has the program's inputs and results, and keeps the caller's side of `LoopFn`.
    pub(crate) unsafe fn run(&mut self, block: &Block<'_>) -> Result<()> {
        // Flags that were raised earlier must not be attributed to a step.
        let _watch = Watch::start(fp::is_watching());
        let _fence = self.stores.iter().find_map(|(_, store)| store.fence());
        let (width, capacity) = (block.inner(), self.block_len);
        let chained = self.suits_chain(block);
        // SAFETY: the caller's promise; each piece lies in the block and fits the registers.
        unsafe {
            if width <= capacity && !chained {
                return tiles(block.outer(), width, capacity).try_for_each(
                    |(row, column, rows, columns)| self.piece(block, (row, column), columns, rows),
                );
            }
            for row in 0..block.outer() {
                let done = if chained { self.run_chain(block, row) } else { 0..0 };
                self.step_by_step(block, row, 0..done.start)?;
                self.step_by_step(block, row, done.end..width)?;
            }
        }
        Ok(())
    }

    fn suits_chain(&mut self, block: &Block<'_>) -> bool {
        let Some(chain) = &self.chain else { return false };
        let (output, inputs) = block.operands().split_last().expect("a program has a result");
        self.slots[..=inputs.len()].copy_from_slice(block.operands());
        // A batch may be computed twice, so the output must not overwrite an input.
        chain.suits(&self.slots, block.inner())
            && inputs.iter().all(|input| input.ptr != output.ptr)
    }

    /// Runs the chain on as much of a row as it can take, and returns the columns that are done.
    unsafe fn run_chain(&mut self, block: &Block<'_>, row: usize) -> Range<usize> {
        let Some(chain) = &mut self.chain else { return 0..0 };
        self.slots[..block.operands().len()].copy_from_slice(block.operands());
        let reach = chain.reach(&self.slots, row, block.inner());
        for start in reach.clone().step_by(BATCH) {
            // SAFETY: the caller's promise, and the links are the program's steps. If the chain
            // streams, so does the store, whose fence `run` holds.
            unsafe { chain.run(&self.slots, row, start..reach.end.min(start + BATCH)) };
            if !fp::take().is_empty() {
                drop(chain.fence());
                self.chain = None;
                return reach.start..start;
            }
        }
        reach
    }

    unsafe fn step_by_step(
        &mut self,
        block: &Block<'_>,
        row: usize,
        mut columns: Range<usize>,
    ) -> Result<()> {
        let capacity = self.block_len;
        let output = block.operands()[self.program.inputs.len()].at(row, columns.start);
        let mut lead = self.stores.first().and_then(|(_, store)| store.lead(output));
        while !columns.is_empty() {
            let count = lead.take().unwrap_or(capacity).min(capacity).min(columns.len());
            // SAFETY: the caller's promise.
            unsafe { self.piece(block, (row, columns.start), count, 1)? };
            columns.start += count;
        }
        Ok(())
    }

    #[inline]
    unsafe fn piece(
        &mut self,
        block: &Block<'_>,
        (row, column): (usize, usize),
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        for (slot, whole) in self.slots.iter_mut().zip(block.operands()) {
            *slot = whole.offset(row, column);
        }
        if rows > 1 {
            for register in self.slots.iter_mut().rev().take(self.registers.len()) {
                register.outer = register.inner * columns as isize;
            }
        }
        let streamed = &block.operands()
            [..if self.streams && rows == 1 { self.program.inputs.len() } else { 0 }];
        let share = columns.div_ceil(self.operations.len().max(1));
        for (number, Operation { step, work, slots, operands }) in
            self.operations.iter_mut().enumerate()
        {
            // A step reads only some inputs. To keep all the memory streams busy, each step
            // prefetches its share of a later piece of every input.
            for input in streamed.iter().filter(|input| (1..=16).contains(&input.inner)) {
                let start = input.at(row, column + 2 * columns + number * share);
                (0..share * input.inner as usize)
                    .step_by(LINE)
                    .for_each(|at| prefetch(start.wrapping_add(at)));
            }
            for (operand, &index) in operands.iter_mut().zip(&*slots) {
                *operand = self.slots[index];
            }
            let flat = rows == 1 || operands.iter().all(|&operand| operand.is_flat(columns));
            let (inner, outer) = if flat { (columns * rows, 1) } else { (columns, rows) };
            // SAFETY: the operands are aligned and of the step's dtypes. A register is written before
            // it is read, and is no input of the step that writes it.
            let outcome = unsafe { work.run(&Block::new(operands, inner, outer)) };
            outcome.map_err(|error| error.context(self.evaluation.graph.steps[*step].name))?;
            self.evaluation.note(*step, fp::take());
        }
        let outputs = &self.slots[self.program.inputs.len()..];
        for ((source, store), &output) in self.stores.iter().zip(outputs) {
            // SAFETY: the register holds this piece of the result, and `run` ends with a fence.
            unsafe { store.run(self.slots[*source], output, columns, rows) };
        }
        Ok(())
    }
}

impl<'p> Work<'p> {
    /// # Safety
    /// The `operands` of constants point to their elements.
    unsafe fn new(
        graph: &'p Graph<'p>,
        instruction: &Instruction,
        operands: &[Strided],
    ) -> Result<Self> {
        let step = &graph.steps[instruction.step];
        Ok(match &step.action {
            Action::Loop(kernel, dtypes) => {
                let constant = |input: usize| {
                    // SAFETY: the caller's promise; a constant is aligned, and of the loop's dtype.
                    matches!(instruction.operands[input], Location::Constant(_))
                        .then(|| unsafe { Item::from_raw(operands[input].ptr, &dtypes[input]) })
                };
                let constants: SmallVec<[_; 3]> = (0..step.inputs.len()).map(constant).collect();
                Self::Loop(Context::new(kernel, dtypes, &constants)?)
            }
            Action::Cast(transfer) => Self::Cast(transfer.start()?),
            Action::Select => Self::Select(Copier::of(&graph.nodes[step.outputs.start].dtype)),
        })
    }

    #[inline]
    unsafe fn run(&mut self, block: &Block<'_>) -> Result<()> {
        let (inner, outer) = (block.inner(), block.outer());
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Loop(context) => context.run(block),
                Self::Cast(transfer) => {
                    let [from, to] = block.split();
                    transfer.run(from, to, inner, outer)
                }
                Self::Select(copier) => {
                    let [condition, x, y, to] = block.split();
                    copier.run(y, to, inner, outer);
                    selected_runs(&[x, to, condition], inner, outer, &mut |run, len, _| {
                        copier.run(run[0], run[1], len, 1);
                        Ok(())
                    })
                }
            }
        }
    }
}
