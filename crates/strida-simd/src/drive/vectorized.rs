//! The elementwise loop of the vector backends: a [`Body`], fitted to any block.
//!
//! - Whole steps of a contiguous row go straight to the body, with scalars spread into copies.
//!   A last step that overlaps the one before does the tail.
//!   The commonest operations have a kernel that does all this for a block of short rows, and
//!   gathers strided inputs. Other cheap ones have a kernel for inputs that are all strided.
//! - Shorter rows, and strided ones, go to the portable loop. If that is much slower than the body,
//!   or a long row has few strided operands, they are copied into buffers instead, and padded with
//!   copies of their last element, which raise no error of their own.
//! - If a backend with narrower registers has the same loop, short rows with a tail go to that one.
//! - A streamed output is written past the caches, by the body or else through a buffer.

use strida_dtype::{Result, err};
use strida_kernel::cache::{LINE, NEAR, prefetch_page_after};
use strida_kernel::rows::{copy_row, gathers_by_vectors};
use strida_kernel::{Block, Context, Loop, Strided};

use super::buffer::Buffer;
use super::{Body, Shared};

/// On this many elements, a cheap portable loop is done before the rows of a vector one are set up.
const FEW: usize = 16;
/// On rows of more steps than this, the body's unrolling gains more than starting it costs.
const SHORT_STEPS: usize = 64;
/// The fewest strided elements that earn back the setting up of buffers for a cheap loop.
const WORTH_GATHERING: usize = 128;
/// A step of more lanes than this takes longer to gather than a buffer takes to fill with vectors.
const GATHERED_LANES: usize = 8;
/// The bytes of a buffer for strided elements.
const GATHERED: usize = 4096;

/// The data of a vector loop.
pub(crate) struct Vectorized {
    body: Body,
    shared: Shared,
    portable: &'static Loop,
    narrower: Option<&'static Self>,
    /// The shortest row with a tail that is not left to `narrower`.
    shortest: usize,
}

impl Vectorized {
    /// The loop that runs `body` where it can and `portable` elsewhere, with the same properties.
    /// If `narrower` is a vector loop too, its body takes the short rows that would have a tail. An
    /// element takes about `cost` nanoseconds.
    ///
    /// # Safety
    /// The processor has the kernels' instruction set, and both loops are for the body's signature.
    pub(crate) unsafe fn replacing(
        portable: &'static Loop,
        narrower: Option<&'static Loop>,
        body: Body,
        shared: Shared,
        cost: f32,
    ) -> Loop {
        let run = [run::<2>, run::<3>, run::<4>][body.signature.inputs() - 1];
        // SAFETY: the caller's promise.
        let kernel = unsafe {
            body.signature.raw_loop(run).with_dense(body.dense()).with_element(portable.element())
        };
        let narrower = narrower.and_then(Loop::data);
        // A tail costs as much as many cheap steps.
        let shortest = narrower.map_or(0, |_| body.lanes * if cost < 1.0 { 32 } else { 4 });
        let this = Self { body, shared, portable, narrower, shortest };
        let kernel = kernel.with_data(this).with_flags(portable.flags()).with_cost(cost);
        let kernel = kernel.taking_columns(body.short_rows.is_some() && body.sizes[0] >= 4);
        if portable.is_reorderable() { kernel.reorderable() } else { kernel }
    }

    /// # Safety
    /// The caller's side of `LoopFn`, as for every method here.
    #[inline(never)]
    unsafe fn portably(&self, context: &Context<'_>, block: &Block<'_>) -> Result<()> {
        // `Context::run` would take the hardware flags that the body has left for true ones.
        let context = Context::new(self.portable, context.dtypes(), &[])?;
        // SAFETY: the caller's promise; the loops are for the same dtypes (invariant 8).
        unsafe { self.portable.function()(&context, block) }
    }

    /// The shortest row of these operands that goes through buffers. Copying the elements and
    /// running the body takes less time than any portable loop, unless several operands need it.
    #[inline(always)]
    fn buffered_from(&self, operands: &[Strided]) -> usize {
        let is_strided = |(it, size): (&Strided, usize)| it.inner != 0 && it.inner != size as isize;
        let strided = operands.iter().zip(self.body.sizes).filter(|&it| is_strided(it));
        // Two narrow operands count as one, and complex128 as two. Vectors gather at half the cost.
        let halves = |(it, size): (&Strided, usize)| {
            let halves = if size < 4 { 1 } else { size.div_ceil(8) * 2 };
            halves >> u32::from(gathers_by_vectors(it.inner, size))
        };
        let halves: usize = strided.map(halves).sum();
        match halves <= 2 && operands[operands.len() - 1].inner != 0 {
            true => self.body.buffered_from.min(WORTH_GATHERING),
            false => self.body.buffered_from,
        }
    }

    /// With `direct`, each row has a whole step, and its operands are contiguous or scalars.
    #[inline(never)]
    unsafe fn rows<const N: usize>(
        &self,
        context: &Context<'_>,
        block: &Block<'_>,
        direct: bool,
    ) -> Result<()> {
        let (given, count, body) = (block.split::<N>(), block.inner(), &self.body);
        // SAFETY: `replacing` was promised the instruction set.
        let fence = context.is_streaming().then(|| unsafe { self.shared.stream.begin() });
        for row in 0..block.outer() {
            let mut operands = given;
            operands.iter_mut().for_each(|operand| *operand = operand.offset(row, 0));
            // SAFETY: the caller's promise, for a row (invariants 1 and 4).
            unsafe {
                let declined = body.divides && has_no_reciprocal(operands[1].ptr, body.sizes[1]);
                if direct && !declined {
                    self.contiguous(fence.is_some(), &mut operands, count);
                } else if !declined && count >= self.buffered_from(&given) {
                    self.through_buffers(fence.is_some(), &operands, count);
                } else {
                    self.portably(context, &Block::new(&operands, count, 1))?;
                }
            }
        }
        Ok(())
    }

    /// Does a row of at least one step whose operands are contiguous or scalars.
    #[inline(always)]
    unsafe fn contiguous<const N: usize>(
        &self,
        fenced: bool,
        operands: &mut [Strided; N],
        mut count: usize,
    ) {
        let (body, output, mut buffers) = (&self.body, N - 1, [const { <Buffer>::new() }; N]);
        let (target, size, mut in_place) = (operands[output].ptr, body.sizes[output], false);
        for (index, input) in operands[..output].iter_mut().enumerate() {
            in_place |= input.ptr == target;
            if input.inner == 0 {
                // SAFETY: the input has an element, and an entry keeps its copies within 512 bytes.
                input.ptr =
                    unsafe { buffers[index].splat(input.ptr, body.sizes[index], body.copies) };
            }
        }
        // An output that was just read is in the cache already.
        let streams = fenced && !in_place && count >= 2 * <Buffer>::BYTES;
        // SAFETY: the caller's promise, and scalars point to their copies. The last step goes back
        // over elements that are done. Their inputs are unchanged, or else it is computed first,
        // into a buffer, which has room for a step.
        unsafe {
            if streams && target.addr().is_multiple_of(size) {
                count -= self.streamed(operands, count);
            }
            let whole = count & !(body.lanes - 1);
            if whole == count {
                return body.run(&self.shared, operands, whole);
            }
            let mut last = *operands;
            for operand in &mut last {
                operand.ptr = operand.at(0, count - body.lanes);
            }
            if in_place {
                let tail = core::mem::replace(&mut last[output], buffers[output].row(size));
                body.run(&self.shared, &last, body.lanes);
                body.run(&self.shared, operands, whole);
                tail.ptr.copy_from_nonoverlapping(last[output].ptr, body.lanes * size);
            } else {
                body.run(&self.shared, operands, whole);
                body.run(&self.shared, &last, body.lanes);
            }
        }
    }

    /// Streams most of a long row, moves `operands` past that, and tells how many elements it was.
    /// The output is aligned to its item size, and is none of the inputs. The caller holds a fence.
    #[inline(never)]
    unsafe fn streamed(&self, operands: &mut [Strided], count: usize) -> usize {
        let (output, mut buffer) = (operands.len() - 1, <Buffer>::new());
        let (size, target) = (self.body.sizes[output], operands[output]);
        let head = target.ptr.addr().wrapping_neg() % LINE / size;
        let (least, mut done) = (512 / size, head);
        // A last step that goes back must not touch what is streamed but not yet fenced.
        let count = count - self.body.lanes;
        // SAFETY: the row is longer than the head's whole steps; what those write past the head is
        // written again with the same values. A piece is a whole number of steps and of lines.
        unsafe {
            self.body.run(&self.shared, operands, head.next_multiple_of(self.body.lanes));
            operands.iter_mut().for_each(|operand| *operand = operand.offset(0, head));
            while count - done >= least {
                operands[..output].iter().for_each(|input| prefetch_page_after(input.ptr));
                let piece = if let Some(streaming) = self.body.streaming {
                    let piece = ((count - done) & !(least - 1)).min(8 * least);
                    streaming(&Block::new(operands, piece, 1));
                    piece
                } else {
                    let target = core::mem::replace(&mut operands[output], buffer.row(size));
                    self.body.run(&self.shared, operands, least);
                    let copied = [core::mem::replace(&mut operands[output], target), target];
                    (self.shared.stream.copy)(&Block::new(&copied, least * size, 1));
                    least
                };
                operands.iter_mut().for_each(|operand| *operand = operand.offset(0, piece));
                done += piece;
            }
        }
        done
    }

    /// Does a row with any strides. If the caller holds a fence, whole lines of the output are streamed.
    #[inline(never)]
    unsafe fn through_buffers(&self, fenced: bool, given: &[Strided], count: usize) {
        let (body, output) = (&self.body, given.len() - 1);
        let widest = body.sizes.into_iter().fold(1, usize::max);
        // Beyond the nearer caches, pieces of wide elements are short, so that all operands stream at once.
        let piece =
            (GATHERED / widest).min(if count > NEAR / 8 && widest >= 8 { 128 } else { usize::MAX })
                & !(body.lanes.max(32) - 1);
        let mut buffers = [const { Buffer::<GATHERED>::new() }; 4];
        let mut operands = [given[0]; 4];
        let is_scalar = |index: usize| index != output && given[index].inner == 0;
        for index in (0..output).filter(|&index| is_scalar(index)) {
            // SAFETY: the input has an element, and an entry keeps its copies within 512 bytes.
            let copies =
                unsafe { buffers[index].splat(given[index].ptr, body.sizes[index], body.copies) };
            operands[index] = Strided::new(copies, 0, 0);
        }
        let (width, first) = (body.sizes[output], given[output].ptr);
        let streams = fenced
            && given[output].inner == width as isize
            && given[..output].iter().all(|input| input.ptr != first);
        for start in (0..count).step_by(piece) {
            let (count, target) = (piece.min(count - start), given[output].offset(0, start));
            let streams = streams && (target.ptr.addr() | (count * width)).is_multiple_of(LINE);
            let padded = (count + body.lanes - 1) & !(body.lanes - 1);
            // SAFETY: each operand has `count` elements from `start` on, and a buffer has room for
            // `padded` (invariant 1). All inputs are read before the output is written.
            unsafe {
                for (index, operand) in given.iter().enumerate().filter(|it| !is_scalar(it.0)) {
                    let (operand, size) = (operand.offset(0, start), body.sizes[index]);
                    let in_place = operand.inner == size as isize
                        && padded == count
                        && !(streams && index == output);
                    // Copying it back out of `operands` would wait for every store before it.
                    let buffer = buffers[index].row(size);
                    operands[index] = if in_place { operand } else { buffer };
                    if !in_place && index != output {
                        let last = Strided::new(operand.at(0, count - 1), 0, 0);
                        match size {
                            4 if !gathers_by_vectors(operand.inner, 4) => {
                                (self.shared.gather)(&Block::new(&[operand, buffer], count, 1))
                            }
                            _ => copy_row(operand, buffer, size, count),
                        }
                        if padded > count {
                            copy_row(last, buffer.offset(0, count), size, padded - count);
                        }
                    }
                }
                body.run(&self.shared, &operands[..=output], padded);
                let buffer = buffers[output].row(width);
                if streams {
                    (self.shared.stream.copy)(&Block::new(&[buffer, target], count * width, 1));
                } else if operands[output].ptr != target.ptr {
                    copy_row(buffer, target, width, count);
                }
            }
        }
    }
}

/// Whether a divisor is 0, 1 or all ones.
///
/// # Safety
/// `element` has `size` initialised bytes.
unsafe fn has_no_reciprocal(element: *const u8, size: usize) -> bool {
    // SAFETY: the caller's promise.
    let bytes = unsafe { core::slice::from_raw_parts(element, size) };
    bytes.iter().all(|&byte| byte == 0xff)
        || bytes[0] <= 1 && bytes[1..].iter().all(|&byte| byte == 0)
}

/// The loop for `N` operands.
unsafe fn run<const N: usize>(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let this =
        context.data::<Vectorized>().ok_or_else(|| err!(Value, "a vector loop lost its data"))?;
    let (given, count) = (block.split::<N>(), block.inner());
    let short = count < this.shortest && count & (this.body.lanes - 1) != 0;
    let this = this.narrower.filter(|_| short).unwrap_or(this);
    let body = &this.body;
    let fits = |index: usize| given[index].inner == body.sizes[index] as isize;
    let plain = block.outer() == 1
        && count & (body.lanes - 1) == 0
        && !(body.divides | context.is_streaming())
        && (0..N).all(fits);
    if plain {
        // SAFETY: the caller's promise; this is one contiguous row of whole steps (invariants 1
        // and 8).
        unsafe { body.run(&this.shared, block.operands(), count) };
        return Ok(());
    }
    let direct = count >= body.lanes
        && fits(N - 1)
        && (0..N - 1).all(|index| fits(index) || given[index].inner == 0);
    let is_strided = |index: usize| !fits(index) && given[index].inner != 0;
    let is_buffered = |index: usize| {
        let (step, size) = (given[index].inner, body.sizes[index]);
        let is_loaded = this.shared.gathers_alternate && step == 2 * size as isize;
        // Of the two ways, only the buffers stream the output.
        body.lanes > GATHERED_LANES
            && count >= WORTH_GATHERING
            && gathers_by_vectors(step, size)
            && (!is_loaded || context.is_streaming())
    };
    let short_rows = body.short_rows.filter(|_| match direct {
        true => count <= SHORT_STEPS * body.lanes && (body.sizes[0] >= 4 || (0..N - 1).any(fits)),
        false => body.sizes[0] >= 4,
    });
    let gathered =
        || body.gathered.filter(|_| (0..N - 1).all(|at| is_strided(at) && !is_buffered(at)));
    if let Some(kernel) = short_rows.or_else(gathered)
        && count >= body.lanes
        && fits(N - 1)
    {
        // SAFETY: the caller's promise, and these are the strides that the kernel takes.
        unsafe { kernel(block) };
        return Ok(());
    }
    let few = count * block.outer() <= FEW;
    // SAFETY: the caller's promise.
    unsafe {
        if (!direct || few) && count < this.buffered_from(&given)
            || body.divides && given[1].inner != 0
        {
            return this.portably(context, block);
        }
        this.rows::<N>(context, block, direct)
    }
}
