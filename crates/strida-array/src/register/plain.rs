//! Plain numbers in a loop that needs all its inputs as one member of a family.
//!
//! In `price + 1`, the 1 counts as a decimal with no places, and the loop adds hundredths. The engine
//! cannot make that cast, since it knows the operand only as an integer, and the family's cast from
//! integers may mean something else. So the loop makes it, a tile at a time.

use smallvec::SmallVec;
use strida_dtype::err;
use strida_iter::raw::{Scratch, Transfer, block_len, tiles};
use strida_kernel::{Block, Context, Strided};

use crate::ufunc::Loop;
use crate::{DType, Result};

struct Mixed {
    /// A closure's loop, which is sound for any dtypes.
    kernel: Loop,
    /// The member that plain numbers count as.
    plain: DType,
}

/// `kernel`, with its inputs of the stored type first cast from the member `plain` to the dtype of
/// the other inputs.
///
/// # Safety
/// `kernel` was made from a closure, and `plain` holds the type of its inputs.
pub(super) unsafe fn converting_plain_inputs(kernel: Loop, plain: &DType) -> Loop {
    // SAFETY: by the caller's promise `run` may read an input as an element of `plain`. It leaves the
    // rest to a cast, and to a loop that checks its own dtypes.
    let mixed = unsafe { Loop::from_raw(kernel.inputs(), kernel.outputs(), run) };
    let mixed = mixed.with_flags(kernel.flags()).with_cost(kernel.cost());
    mixed.with_data(Mixed { kernel, plain: plain.clone() })
}

unsafe fn run(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let Mixed { kernel, plain } =
        context.data().ok_or_else(|| err!(Value, "the loop lost its data"))?;
    let inputs = &context.dtypes()[..kernel.inputs().len()];
    let Some(common) =
        inputs.iter().find(|dtype| dtype.class() == plain.class() && *dtype != plain)
    else {
        // SAFETY: the caller's side of `LoopFn`.
        return unsafe { Context::new(kernel, context.dtypes(), &[])?.run(block) };
    };
    let capacity = block_len(common.itemsize()).min(block.inner() * block.outer()).max(1);
    let is_aligned = inputs.iter().all(|dtype| dtype.alignment() >= plain.alignment());
    let transfer = Transfer::new((plain, is_aligned), (common, true), capacity)?;
    let mut cast = transfer.start()?;
    let mut buffers = SmallVec::<[_; 2]>::new();
    for index in (0..inputs.len()).filter(|&index| inputs[index].class() != plain.class()) {
        buffers.push((index, Scratch::new(common, capacity)?));
    }
    let mut dtypes = context.dtypes().to_vec();
    buffers.iter().for_each(|&(index, _)| dtypes[index] = common.clone());
    let inner = Context::new(kernel, &dtypes, &[])?;
    for (row, column, rows, columns) in tiles(block.outer(), block.inner(), capacity) {
        let mut operands: SmallVec<[_; 4]> =
            block.operands().iter().map(|operand| operand.offset(row, column)).collect();
        // SAFETY: the caller's side of `LoopFn`; a tile fits a buffer, which is written before it is read.
        unsafe {
            for (index, buffer) in &buffers {
                let given = operands[*index];
                let is_scalar = given.inner == 0 && (given.outer == 0 || rows == 1);
                let (to, [columns, rows]) = match is_scalar {
                    true => (Strided::new(buffer.as_ptr(), 0, 0), [1, 1]),
                    false => (buffer.rows(columns), [columns, rows]),
                };
                cast.run(given, to, columns, rows)?;
                operands[*index] = to;
            }
            inner.run(&Block::new(&operands, columns, rows))?;
        }
    }
    Ok(())
}
