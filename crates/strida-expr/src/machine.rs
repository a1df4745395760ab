//! Runs a program, one piece of a block at a time.
//!
//! Each block of the plan is cut into pieces that fit the registers, and the whole program runs on a
//! piece before the next piece starts. So intermediate values stay in the first-level cache. A
//! program that is one segment has no use for registers, and takes far larger pieces.
//!
//! A segment cannot tell which of its steps raised a floating-point exception. The flags are read
//! after each. If one that matters is set, and the segment has a step that can raise one, that piece
//! is computed again step by step, and so is the rest of the pass. Rows that are too short for a
//! segment go step by step too.
//!
//! An operand is *staged* in a dense buffer if a segment cannot take its strides, if it is an output
//! that would overwrite an input too early, or if it is an output that only a copy can stream.
//! Where a segment may overwrite an input but for an exception, it is faster to *back up* the old
//! elements in that buffer, and to restore them if one occurs.

use alloc::vec::Vec;
use core::ptr;

use smallvec::SmallVec;
use strida_dtype::Result;
use strida_iter::raw::{Scratch, tiles};
use strida_kernel::cache::{LINE, prefetch};
use strida_kernel::fp::{self, Watch};
use strida_kernel::{Block, Routine, Stream, Strided};

use crate::code::{Code, Stage};
use crate::graph::Action;
use crate::program::Program;
use crate::room::Room;
use crate::staging::Staging;
use crate::state::Evaluation;
use crate::work::Work;

/// The most elements between two reads of the floating-point flags.
const BATCH: usize = 1 << 15;
/// A program that needs one buffer and no register takes pieces of this many elements.
const LONE_BUFFER: usize = 2048;
/// Operands that take this many bytes together do not stay in the second-level cache.
const PREFETCH_FROM: usize = 2 << 20;

/// One thread's state for a pass. What the common case does not need is made when it is first used.
pub(crate) struct Machine<'p> {
    evaluation: &'p Evaluation<'p>,
    program: &'p Program,
    /// The program's code, until it raises an exception.
    code: Option<&'p Code>,
    /// The elements in each result.
    size: usize,
    /// Where each operand's part of the current piece is, in the order that the program numbers them.
    slots: Slots,
    room: Room,
    /// The number of leading slots that are worth prefetching.
    uncached: usize,
    registers: Vec<Scratch>,
    works: Vec<Work<'p>>,
    stagings: Vec<Option<Staging>>,
    /// Set if the operands are too large for the caches.
    stream: Option<Stream>,
    /// Whether the last segment's working memory is that of its code with the backup.
    backs_up: bool,
}

type Slots = SmallVec<[Strided; 24]>;

/// A part of a block: its first row and column, and its numbers of rows and columns.
type Piece = (usize, usize, usize, usize);

/// How the pieces of one block are computed.
struct Method<'p> {
    code: Option<&'p Code>,
    /// The operands that are staged, inputs first.
    staged: SmallVec<[usize; 8]>,
    backs_up: bool,
}

impl<'p> Machine<'p> {
    /// A machine for results of `size` elements. It is large, so it is [started](Self::start) in place.
    #[inline(always)]
    pub(crate) fn new(
        evaluation: &'p Evaluation<'p>,
        program: &'p Program,
        size: usize,
        streams: bool,
    ) -> Self {
        let is_large = program.bytes(size).saturating_mul(program.planned()) >= PREFETCH_FROM;
        let results = &program.dtypes[program.inputs.len()..];
        let streams = streams && results.iter().all(|it| it.is_plain() && it.itemsize() > 0);
        let stream = streams.then(Stream::find).flatten();
        Self {
            evaluation,
            program,
            code: program.code.as_ref().filter(|code| size >= code.shortest_row),
            size,
            slots: Slots::new(),
            room: Room::default(),
            uncached: if is_large { program.planned() } else { 0 },
            registers: Vec::new(),
            works: Vec::new(),
            stagings: Vec::new(),
            stream,
            backs_up: false,
        }
    }

    /// Finds the constants, and takes working memory.
    ///
    /// # Safety
    /// Every value that the program reads has been stored.
    pub(crate) unsafe fn start(&mut self) -> Result<()> {
        let program = self.program;
        (0..=program.slot_count()).for_each(|_| self.slots.push(Strided::new(ptr::null(), 0, 0)));
        for (slot, &id) in self.slots[program.planned()..].iter_mut().zip(&program.constants) {
            slot.ptr = self.evaluation.place(id).first;
        }
        if let Some(code) = self.code {
            self.room = Room::new(code.room)?;
            self.forget_bindings(code);
        }
        Ok(())
    }

    fn forget_bindings(&self, code: &Code) {
        for segment in code.segments() {
            // SAFETY: the room was made for this code, and each segment has a part of it.
            unsafe { self.room.as_ptr().add(segment.room).write(0) };
        }
    }

    /// The elements in a register.
    fn block_len(&self) -> usize {
        self.program.block_len(self.size)
    }

    /// The elements in a staging buffer.
    fn buffer_len(&self) -> usize {
        LONE_BUFFER.min(self.size).clamp(self.block_len(), 8 * self.block_len())
    }

    /// Computes a block of the plan.
    ///
    /// # Safety
    /// The machine is started. The block has the program's inputs and results, and keeps the caller's side of `LoopFn`.
    pub(crate) unsafe fn run(&mut self, block: &Block<'_>) -> Result<()> {
        // Flags that were raised earlier must not be attributed to a step.
        let _watch = Watch::start(fp::is_watching());
        // SAFETY: the caller's promise, and a registered kernel can run on this processor.
        unsafe {
            let _fence = self.stream.map(|stream| stream.begin());
            self.cover(block, self.code.filter(|code| block.inner() >= code.shortest_row))
        }
    }

    /// Computes a block with `code`, or step by step.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and the caller holds the stream's fence.
    unsafe fn cover(&mut self, block: &Block<'_>, code: Option<&'p Code>) -> Result<()> {
        if block.inner() == 0 || block.outer() == 0 {
            return Ok(());
        }
        let mut method = Method { code, staged: SmallVec::new(), backs_up: false };
        self.stage(block, &mut method)?;
        if let Some(code) = code.filter(|_| method.backs_up != self.backs_up) {
            self.forget_bindings(code);
            self.backs_up = method.backs_up;
        }
        let buffers = method.staged.len() + usize::from(method.backs_up);
        let capacity = match (code.map(|code| &code.stages[..]), buffers) {
            (Some([_]), 0) => BATCH,
            (Some([_]), 1) => self.buffer_len(),
            (Some([_]), _) => self.block_len(),
            _ => self.prepare_calls().map(|()| self.block_len())?,
        };
        let (width, shortest) = (block.inner(), code.map_or(0, |code| code.shortest_row));
        // SAFETY: the caller's promise; each piece lies in the block and fits the buffers.
        unsafe {
            if width * block.outer() <= capacity {
                return self.compute(block, (0, 0, block.outer(), width), &method);
            }
            if width <= capacity {
                let mut pieces = tiles(block.outer(), width, capacity);
                return pieces.try_for_each(|piece| self.compute(block, piece, &method));
            }
            for row in 0..block.outer() {
                let output = block.operands()[self.program.inputs.len()];
                let to_line = output.at(row, 0).addr().wrapping_neg() % LINE;
                let lead = to_line.checked_div(output.inner.unsigned_abs());
                let mut lead = lead.filter(|&lead| lead > 0 && self.stream.is_some());
                let mut column = 0;
                while column < width {
                    let left = width - column;
                    // No piece is left over that is too short for the code.
                    let most =
                        if left < capacity + shortest { capacity.div_ceil(2) } else { capacity };
                    let columns =
                        lead.take().unwrap_or(left).min(if left <= capacity { left } else { most });
                    self.compute(block, (row, column, 1, columns), &method)?;
                    column += columns;
                }
            }
        }
        Ok(())
    }

    /// Decides which of a block's operands are staged, and makes their buffers.
    fn stage(&mut self, block: &Block<'_>, method: &mut Method<'_>) -> Result<()> {
        let (program, graph, code) = (self.program, self.evaluation.graph, method.code);
        let last_call = program.calls.last().map(|call| &graph.steps[call.step].action);
        let may_overwrite = match code.and_then(|code| code.stages.last()) {
            // The piece may have to be computed again.
            Some(Stage::Segment(last)) => {
                !last.may_raise || !fp::is_watching() || graph.watched.is_empty()
            }
            _ => matches!(last_call, Some(Action::Loop(..))),
        };
        let constants = &self.slots[program.planned()..][..program.constants.len()];
        let sources = block.operands()[..program.inputs.len()].iter().chain(constants);
        for (slot, (operand, dtype)) in block.operands().iter().zip(&program.dtypes).enumerate() {
            let is_scattered = code.is_some_and(|code| code.is_used[slot])
                && operand.inner != dtype.itemsize() as isize
                && (operand.inner != 0 || slot >= program.inputs.len());
            let stores_result = code.is_some_and(|code| code.stores_result);
            let is_delayed = slot >= program.inputs.len()
                && (self.stream.is_some() && !stores_result
                    || !may_overwrite && sources.clone().any(|source| source.ptr == operand.ptr));
            if is_scattered || is_delayed {
                match stores_result && !is_scattered {
                    true => method.backs_up = true,
                    false => method.staged.push(slot),
                }
                self.stagings.resize_with(program.planned(), || None);
                if self.stagings[slot].is_none() {
                    self.stagings[slot] = Some(Staging::new(dtype, self.buffer_len())?);
                }
            }
        }
        Ok(())
    }

    fn staging(&self, slot: usize) -> &Staging {
        self.stagings[slot].as_ref().expect("`stage` has made it")
    }

    /// Makes the registers, and readies each step.
    fn prepare_calls(&mut self) -> Result<()> {
        let (program, graph) = (self.program, self.evaluation.graph);
        if self.works.is_empty() {
            let register = |&id: &usize| Scratch::new(&graph.nodes[id].dtype, self.block_len());
            self.registers = program.registers.iter().map(register).collect::<Result<_>>()?;
            // SAFETY: `new` pointed the slots of constants to their elements.
            let work = |call| unsafe { Work::new(graph, call, &self.slots) };
            self.works = program.calls.iter().map(work).collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// Computes a piece by `method` or, failing that, step by step.
    ///
    /// # Safety
    /// As for [`attempt`](Self::attempt), but for the length of the rows.
    #[inline]
    unsafe fn compute(
        &mut self,
        block: &Block<'_>,
        piece: Piece,
        method: &Method<'p>,
    ) -> Result<()> {
        let (row, column, rows, columns) = piece;
        let suits =
            method.code.is_none_or(|code| self.code.is_some() && columns >= code.shortest_row);
        // SAFETY: the caller's promise.
        unsafe {
            if suits && self.attempt(block, piece, method)? {
                return Ok(());
            }
            let part: Vec<_> = block.operands().iter().map(|all| all.offset(row, column)).collect();
            self.cover(&Block::new(&part, columns, rows), None)
        }
    }

    /// Computes a piece, unless a segment raises an exception. Then the inputs are as they were.
    ///
    /// # Safety
    /// As for [`cover`](Self::cover), whose method this is. The piece lies in the block, fits the
    /// buffers, and has rows that are long enough for the code.
    #[inline]
    unsafe fn attempt(
        &mut self,
        block: &Block<'_>,
        piece: Piece,
        method: &Method<'p>,
    ) -> Result<bool> {
        let ((row, column, rows, columns), program) = (piece, self.program);
        for (slot, whole) in self.slots.iter_mut().zip(block.operands()) {
            *slot = whole.offset(row, column);
        }
        for (slot, register) in
            self.slots[program.first_register()..].iter_mut().zip(&self.registers)
        {
            *slot = register.rows(columns);
        }
        // SAFETY: the caller's promise. A staged input is fetched before it is read, and a staged
        // output is stored once it is written.
        unsafe {
            for &slot in &method.staged {
                let staging = self.staging(slot);
                self.slots[slot] = match slot < program.inputs.len() {
                    true => staging.fetch(self.slots[slot], columns, rows),
                    false => staging.rows(columns),
                };
            }
            if method.backs_up {
                self.slots[program.backup()] = self.staging(program.inputs.len()).rows(columns);
            }
            let count = method.code.map_or(program.calls.len(), |code| code.stages.len());
            for number in 0..count {
                if count > 1 && self.stream.is_some() && rows == 1 {
                    prefetch_share(&block.operands()[..program.inputs.len()], piece, number, count);
                }
                let segment = match method.code.map(|code| &code.stages[number]) {
                    None => self.call(number, columns, rows).map(|()| None)?,
                    Some(Stage::Call(call)) => self.call(*call, columns, rows).map(|()| None)?,
                    Some(Stage::Segment(segment)) => Some(segment),
                };
                let Some(segment) = segment else { continue };
                let routine = Routine {
                    code: segment.code(method.backs_up),
                    room: self.room.as_ptr().add(segment.room),
                    uncached: self.uncached,
                    streams: self.stream.is_some()
                        && number + 1 == count
                        && method.staged.last() < Some(&program.inputs.len()),
                };
                self.slots[program.slot_count()] = routine.as_operand();
                (segment.interpreter.run)(&Block::new(&self.slots, columns, rows));
                if !(fp::take() & self.evaluation.graph.watched).is_empty() && segment.may_raise {
                    if method.backs_up && number + 1 == count {
                        let output = program.inputs.len();
                        self.staging(output).store(self.slots[output], (columns, rows), None);
                    }
                    self.code = None;
                    return Ok(false);
                }
            }
            for &slot in method.staged.iter().filter(|&&slot| slot >= program.inputs.len()) {
                let staging = self.staging(slot);
                staging.store(
                    block.operands()[slot].offset(row, column),
                    (columns, rows),
                    self.stream,
                );
            }
        }
        Ok(true)
    }

    /// Runs one step on the current piece.
    ///
    /// # Safety
    /// The slots are those of a piece of this size, and the steps before this one have run on it.
    #[inline]
    unsafe fn call(&mut self, number: usize, columns: usize, rows: usize) -> Result<()> {
        let call = &self.program.calls[number];
        let operands: SmallVec<[_; 4]> = call.slots.iter().map(|&slot| self.slots[slot]).collect();
        let flat = rows == 1 || operands.iter().all(|operand| operand.is_flat(columns));
        let (inner, outer) = if flat { (columns * rows, 1) } else { (columns, rows) };
        // SAFETY: the operands are aligned and of the step's dtypes. A register is written before it
        // is read, and is no input of the step that writes it.
        let outcome = unsafe { self.works[number].run(&Block::new(&operands, inner, outer)) };
        outcome.map_err(|error| error.context(self.evaluation.graph.steps[call.step].name))?;
        self.evaluation.note(call.step, fp::take());
        Ok(())
    }
}

/// A stage reads only some inputs. To keep all the streams from memory busy, each of `count` stages
/// prefetches its share of a later piece of every input.
#[inline]
fn prefetch_share(
    inputs: &[Strided],
    (row, column, _, columns): Piece,
    stage: usize,
    count: usize,
) {
    let share = columns.div_ceil(count);
    for input in inputs.iter().filter(|input| (1..=16).contains(&input.inner)) {
        let start = input.at(row, column + 2 * columns + stage * share);
        let lines = (0..share * input.inner as usize).step_by(LINE);
        lines.for_each(|at| prefetch(start.wrapping_add(at)));
    }
}
