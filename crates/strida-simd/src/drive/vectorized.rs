//! The elementwise loop of the vector backends: a [`Body`], fitted to any block.
//!
//! - Whole steps of a contiguous row go straight to the body, with scalars spread into copies.
//!   A last step that overlaps the one before does the tail, unless the output is an input.
//! - Other tails, and strided rows, go to the portable loop. If that is much slower than the body,
//!   they are copied into buffers instead, and padded with copies of their last element, which
//!   raise no error of their own.
//! - If a backend with narrower registers has the same loop, short rows with a tail go to that one.
//! - A streamed output is written past the caches, by the body or else through a buffer.

use strida_dtype::{Result, err};
use strida_kernel::cache::{LINE, prefetch_page_after};
use strida_kernel::{Block, Context, Loop, Strided};

use super::buffer::{Buffer, copy};
use super::{Body, Shared};

/// On this many elements, a cheap portable loop is done before the rows of a vector one are set up.
const FEW: usize = 16;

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
        // SAFETY: the caller's promise.
        let kernel = unsafe { body.signature.raw_loop(run).with_dense(body.dense()) };
        let narrower = narrower.and_then(Loop::data);
        // A tail costs as much as many cheap steps.
        let shortest = narrower.map_or(0, |_| body.lanes * if cost < 1.0 { 32 } else { 4 });
        let this = Self { body, shared, portable, narrower, shortest };
        let kernel = kernel.with_data(this).with_flags(portable.flags()).with_cost(cost);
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

    #[inline(always)]
    unsafe fn any_block(&self, context: &Context<'_>, block: &Block<'_>) -> Result<()> {
        let (given, count, body) = (block.operands(), block.inner(), &self.body);
        let output = given.len() - 1;
        let fits = |index: usize| given[index].inner == body.sizes[index] as isize;
        let direct = count >= body.lanes
            && fits(output)
            && (0..output).all(|index| fits(index) || given[index].inner == 0);
        let few = count * block.outer() <= FEW;
        if (!direct || few) && count < body.buffered_from || body.divides && given[1].inner != 0 {
            // SAFETY: the caller's promise.
            return unsafe { self.portably(context, block) };
        }
        // SAFETY: the caller's promise.
        unsafe { self.rows(context, block, direct) }
    }

    /// With `direct`, each row has a whole step, and its operands are contiguous or scalars.
    #[inline(never)]
    unsafe fn rows(&self, context: &Context<'_>, block: &Block<'_>, direct: bool) -> Result<()> {
        let (given, count, body) = (block.operands(), block.inner(), &self.body);
        let mut operands = [Strided::new(std::ptr::null(), 0, 0); 4];
        let operands = &mut operands[..given.len()];
        // SAFETY: `replacing` was promised the instruction set.
        let fence = context.is_streaming().then(|| unsafe { self.shared.stream.begin() });
        for row in 0..block.outer() {
            for (operand, given) in operands.iter_mut().zip(given) {
                *operand = Strided::new(given.at(row, 0), given.inner, 0);
            }
            // SAFETY: the caller's promise, for a row and for what is left of it (invariants 1 and
            // 4).
            unsafe {
                let declined = body.divides && has_no_reciprocal(operands[1].ptr, body.sizes[1]);
                let mut scalars = [const { Buffer::new() }; 3];
                let left = if direct && !declined {
                    self.contiguous(fence.is_some(), operands, count, &mut scalars)
                } else {
                    count
                };
                if left >= body.buffered_from {
                    self.through_buffers(operands, left);
                } else if left > 0 {
                    self.portably(context, &Block::new(operands, left, 1))?;
                }
            }
        }
        Ok(())
    }

    /// Does a row of at least one step whose operands are contiguous or scalars. If some elements
    /// are left, it tells how many, and `operands` are those.
    #[inline(always)]
    unsafe fn contiguous(
        &self,
        fenced: bool,
        operands: &mut [Strided],
        mut count: usize,
        scalars: &mut [Buffer; 3],
    ) -> usize {
        let (body, output) = (&self.body, operands.len() - 1);
        let (target, mut in_place) = (operands[output].ptr, false);
        for ((input, buffer), size) in operands[..output].iter_mut().zip(scalars).zip(body.sizes) {
            in_place |= input.ptr == target;
            if input.inner == 0 {
                // SAFETY: the input has an element, and an entry keeps its copies within 512 bytes.
                input.ptr = unsafe { buffer.splat(input.ptr, size, body.copies) };
            }
        }
        // An output that was just read is in the cache already.
        let streams = fenced && !in_place && count >= 2 * Buffer::BYTES;
        // SAFETY: the caller's promise, and scalars point to their copies. The last step may go
        // back over elements that are done, since their inputs are unchanged.
        unsafe {
            if streams && target.addr().is_multiple_of(body.sizes[output]) {
                count -= self.streamed(operands, count);
            }
            let left = count & (body.lanes - 1);
            body.run(&self.shared, operands, count - left);
            if left == 0 {
                return 0;
            }
            let last = if in_place { left } else { body.lanes };
            for operand in operands.iter_mut() {
                operand.ptr = operand.ptr.offset((count as isize - last as isize) * operand.inner);
            }
            if in_place {
                return left;
            }
            body.run(&self.shared, operands, last);
        }
        0
    }

    /// Streams most of a long row, moves `operands` past that, and tells how many elements it was.
    /// The output is aligned to its item size, and is none of the inputs. The caller holds a fence.
    #[inline(never)]
    unsafe fn streamed(&self, operands: &mut [Strided], count: usize) -> usize {
        let (output, mut buffer) = (operands.len() - 1, Buffer::new());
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
                    let target = std::mem::replace(&mut operands[output], buffer.row(size));
                    self.body.run(&self.shared, operands, least);
                    let copied = [std::mem::replace(&mut operands[output], target), target];
                    (self.shared.stream.copy)(&Block::new(&copied, least * size, 1));
                    least
                };
                operands.iter_mut().for_each(|operand| *operand = operand.offset(0, piece));
                done += piece;
            }
        }
        done
    }

    /// Does a row with any strides.
    #[inline(never)]
    unsafe fn through_buffers(&self, given: &[Strided], count: usize) {
        let (body, output) = (&self.body, given.len() - 1);
        let widest = body.sizes.into_iter().fold(1, usize::max);
        let piece = (Buffer::BYTES / widest) & !(body.lanes.max(32) - 1);
        let mut buffers = [const { Buffer::new() }; 4];
        let mut operands = [given[0]; 4];
        for start in (0..count).step_by(piece) {
            let count = piece.min(count - start);
            let padded = (count + body.lanes - 1) & !(body.lanes - 1);
            // SAFETY: each operand has `count` elements from `start` on, and a buffer has room for
            // `padded` (invariant 1). All inputs are read before the output is written.
            unsafe {
                for (index, operand) in given.iter().enumerate() {
                    let (operand, size) = (operand.offset(0, start), body.sizes[index]);
                    let in_place = operand.inner == size as isize && padded == count;
                    operands[index] = if in_place { operand } else { buffers[index].row(size) };
                    if !in_place && index != output {
                        let last = Strided::new(operand.at(0, count - 1), 0, 0);
                        copy(operand, operands[index], size, count);
                        copy(last, operands[index].offset(0, count), size, padded - count);
                    }
                }
                body.run(&self.shared, &operands[..=output], padded);
                let target = given[output].offset(0, start);
                if operands[output].ptr != target.ptr {
                    copy(operands[output], target, body.sizes[output], count);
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
    let bytes = unsafe { std::slice::from_raw_parts(element, size) };
    bytes.iter().all(|&byte| byte == 0xff)
        || bytes[0] <= 1 && bytes[1..].iter().all(|&byte| byte == 0)
}

unsafe fn run(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let this =
        context.data::<Vectorized>().ok_or_else(|| err!(Value, "a vector loop lost its data"))?;
    let short = block.inner() < this.shortest && block.inner() & (this.body.lanes - 1) != 0;
    let this = this.narrower.filter(|_| short).unwrap_or(this);
    let (body, operands) = (&this.body, block.operands());
    let plain = block.outer() == 1
        && block.inner() & (body.lanes - 1) == 0
        && !(body.divides | context.is_streaming())
        && operands.iter().zip(&body.sizes).all(|(operand, &size)| operand.inner == size as isize);
    // SAFETY: the caller's promise; a plain block is one contiguous row of whole steps (invariants
    // 1 and 8).
    unsafe {
        if !plain {
            return this.any_block(context, block);
        }
        body.run(&this.shared, operands, block.inner());
    }
    Ok(())
}
