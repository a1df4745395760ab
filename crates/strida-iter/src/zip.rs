//! Elementwise work that may update its operands, for loops that are compiled into their callers.
//!
//! A [`Plan`] knows only inputs and outputs, so an operand that is updated is planned as both. If the
//! plan gives it two buffers, the one is copied to the other before the work sees it. An input with
//! one element per row is spread over a buffer, so that the work can take its loop for dense rows.

use smallvec::SmallVec;
use strida_dtype::{DType, Result, ensure};
use strida_kernel::{Block, Strided};
use strida_layout::{Order, Shape, broadcast_shapes};
use strida_memory::{Operand, OwnedOperand};

use crate::elements::{Plan, Request};
use crate::one_block::{OneBlock, StackBuffer};
use crate::overlap::separate;
use crate::place::Place;
use crate::result_order::result_layout;
use crate::stacks::Access;
use crate::transfer::Copier;

/// The most operands that a zip may have, beside its result.
const MOST_OPERANDS: usize = 6;
/// Shorter rows gain less from a dense loop than spreading costs.
const SPREAD_FROM: usize = 16;

/// What [`zip`] does with each block, and in which order.
#[allow(missing_debug_implementations)]
pub enum ZipWork<'a> {
    /// The elements come in C order.
    InOrder(&'a mut dyn FnMut(&Block<'_>)),
    /// They come in the fastest order.
    AnyOrder(&'a mut dyn FnMut(&Block<'_>)),
    /// Threads share the blocks, if that pays at this many nanoseconds for each element.
    Parallel(&'a (dyn Fn(&Block<'_>) + Sync), f32),
}

/// Runs `work` over up to six operands that broadcast together, and over a new `result` if a dtype is
/// given for one. A block has the operands in their own dtypes, in native byte order, and then the result.
///
/// # Safety
/// `work` writes every element of the result. It writes no operand whose access is [`Access::Read`],
/// and the others are borrowed exclusively (invariant 4).
pub unsafe fn zip(
    operands: &[(&Operand, Access)],
    result: Option<&DType>,
    mut work: ZipWork<'_>,
) -> Result<Option<OwnedOperand>> {
    let count = operands.len();
    ensure!((1..=MOST_OPERANDS).contains(&count), Value, "a zip has one to six operands");
    let copies = separate(operands.iter().copied())?;
    if copies.is_empty()
        && are_one_row(operands)
        && let ZipWork::InOrder(work) | ZipWork::AnyOrder(work) = &mut work
    {
        // SAFETY: the caller's promise.
        return unsafe { one_row(operands, result, work) };
    }
    let shape = broadcast_shapes(operands.iter().map(|(operand, _)| operand.shape()))?;
    let mut inputs: SmallVec<[Place<'_>; 8]> = operands.iter().map(|it| it.0.into()).collect();
    copies.iter().for_each(|(index, copy)| inputs[*index] = (&**copy).into());
    let result = result.map(|dtype| {
        let layout = result_layout(&shape, &inputs, Order::K, dtype.itemsize())?;
        // SAFETY: the layout is dense, and the caller's promise.
        unsafe { OwnedOperand::uninit(layout, dtype.clone()) }
    });
    let result = result.transpose()?;
    let mut places = SmallVec::<[Place<'_>; 8]>::from_slice(&inputs);
    places.extend(result.as_deref().map(Place::from));
    let (seen, mut updated) = (places.len(), SmallVec::<[usize; MOST_OPERANDS]>::new());
    for (index, (operand, _)) in operands.iter().enumerate().filter(|it| it.1.1 != Access::Read) {
        ensure!(
            *operand.shape() == *shape,
            Broadcast,
            "an array of shape {} is written, so it cannot be broadcast to {shape}",
            Shape::from(operand.shape())
        );
        places.push(places[index]);
        updated.push(index);
    }
    let dtypes: SmallVec<[DType; 8]> = places.iter().map(|place| place.dtype.native()).collect();
    let cost = if let ZipWork::Parallel(_, cost) = work { cost } else { 0.0 };
    let mut request = Request::new(&shape, &places, count, &dtypes, cost);
    request.keeps_order = matches!(work, ZipWork::InOrder(_));
    let (plan, adapter) = (Plan::new(&request)?, Adapter { dtypes: &dtypes[..seen], updated });
    // SAFETY: the caller's promise. The outputs are writeable, and apart from the other operands.
    unsafe {
        match work {
            ZipWork::InOrder(work) | ZipWork::AnyOrder(work) => {
                plan.run_tasks(0..plan.tasks(), &mut |block| adapter.run(block, work))
            }
            ZipWork::Parallel(work, _) => plan.spread(&|tasks| {
                plan.run_tasks(tasks, &mut |block| adapter.run(block, &mut |it| work(it)))
            }),
        }?;
    }
    drop(places);
    Ok(result)
}

fn are_one_row(operands: &[(&Operand, Access)]) -> bool {
    let is_ready = |(operand, _): &(&Operand, Access)| {
        operand.flags().c_contiguous()
            && operand.flags().aligned()
            && operand.dtype().is_native()
            && operand.layout().has_shape_of(operands[0].0.layout())
    };
    OneBlock::admits(operands[0].0.size(), 0.0) && operands.iter().all(is_ready)
}

/// # Safety
/// As for [`zip`], and the operands [are one row](are_one_row).
unsafe fn one_row(
    operands: &[(&Operand, Access)],
    result: Option<&DType>,
    work: &mut dyn FnMut(&Block<'_>),
) -> Result<Option<OwnedOperand>> {
    let (model, count) = (operands[0].0, operands.len());
    let mut row = [Strided::new(model.as_ptr(), 0, 0); MOST_OPERANDS + 1];
    for (steps, (operand, _)) in row.iter_mut().zip(operands) {
        *steps = Strided::dense(operand.as_ptr(), operand.itemsize(), model.size());
    }
    let Some(dtype) = result else {
        work(&Block::new(&row[..count], model.size(), 1));
        return Ok(None);
    };
    let fill = |first: *mut u8| {
        row[count] = Strided::dense(first, dtype.itemsize(), model.size());
        work(&Block::new(&row[..=count], model.size(), 1));
        Ok(())
    };
    // SAFETY: the caller's promise.
    unsafe { OwnedOperand::filled_like(model, dtype, fill) }.map(Some)
}

/// Turns the plan's blocks into the work's.
struct Adapter<'a> {
    /// Those of the operands and the result. The plan has the updated operands again after them.
    dtypes: &'a [DType],
    updated: SmallVec<[usize; MOST_OPERANDS]>,
}

impl Adapter<'_> {
    /// # Safety
    /// The block is one of the plan's.
    unsafe fn run(&self, block: &Block<'_>, work: &mut dyn FnMut(&Block<'_>)) -> Result<()> {
        let (seen, outputs) = block.operands().split_at(self.dtypes.len());
        let (columns, rows) = (block.inner(), block.outer());
        let mut seen = SmallVec::<[Strided; MOST_OPERANDS + 1]>::from_slice(seen);
        for (&index, &output) in self.updated.iter().zip(outputs) {
            let input = core::mem::replace(&mut seen[index], output);
            if input.ptr != output.ptr {
                // SAFETY: both have the block's elements, and one of them is a buffer.
                unsafe { Copier::of(&self.dtypes[index]).run(input, output, columns, rows) };
            }
        }
        let block = Block::new(&seen, columns, rows);
        match self.spread_len(&block) {
            // SAFETY: the caller's promise.
            Some(len) => unsafe { self.run_spread(&block, len, work) },
            None => work(&block),
        }
        Ok(())
    }

    /// The elements that fit a buffer, if spreading inputs makes all of a block's rows dense.
    fn spread_len(&self, block: &Block<'_>) -> Option<usize> {
        let mut widest = None;
        for (steps, dtype) in block.operands().iter().zip(self.dtypes) {
            if steps.inner != dtype.itemsize() as isize {
                (steps.inner == 0 && dtype.is_plain()).then_some(())?;
                widest = widest.max(Some(dtype.itemsize()));
            }
        }
        let len = block.inner().min(size_of::<StackBuffer>() / widest?);
        (len >= SPREAD_FROM).then_some(len)
    }

    /// # Safety
    /// The block is valid, and `len` is its [`spread_len`](Self::spread_len).
    unsafe fn run_spread(&self, block: &Block<'_>, len: usize, work: &mut dyn FnMut(&Block<'_>)) {
        let mut buffers = [const { StackBuffer::new() }; MOST_OPERANDS + 1];
        let mut piece = SmallVec::<[Strided; MOST_OPERANDS + 1]>::from_slice(block.operands());
        for row in 0..block.outer() {
            for column in (0..block.inner()).step_by(len) {
                for (index, (steps, dtype)) in block.operands().iter().zip(self.dtypes).enumerate()
                {
                    if steps.inner == dtype.itemsize() as isize {
                        piece[index] = steps.offset(row, column);
                    } else if column == 0 && (row == 0 || steps.outer != 0) {
                        let buffer = buffers[index].as_mut_ptr();
                        piece[index] = Strided::dense(buffer, dtype.itemsize(), len);
                        // SAFETY: the buffer has room for `len` of these plain elements.
                        unsafe {
                            Copier::of(dtype).run(steps.offset(row, 0), piece[index], len, 1)
                        };
                    }
                }
                work(&Block::new(&piece, len.min(block.inner() - column), 1));
            }
        }
    }
}
