//! Integers to one power, whose bits are then walked once for a whole batch of bases.

use strida_dtype::Result;
use strida_kernel::rows::copy_row;
use strida_kernel::{Block, Context};

use super::each::{Function, each};
use super::integer::{Integer, multiply, power, square};

const BATCH: usize = 64;
/// The batches of strided bases that are gathered at a time, so that they stay in the cache.
const PIECE: usize = 8;

/// The loop of `power`.
pub(crate) const fn integer_powers<T: Integer>() -> Function {
    Function { run: run::<T>, ..each(power::<T>) }
}

unsafe fn run<T: Integer>(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let (all @ [bases, exponents, results], size) = (block.split(), size_of::<T>() as isize);
    let (one_by_one, batches) = (each(power::<T>).run, block.inner() / BATCH);
    // SAFETY: the caller's side of `LoopFn`. The batches and the rest of a row lie within it.
    // Bases with another stride than the results are apart from them.
    unsafe {
        if batches == 0 || [exponents.inner, results.inner] != [0, size] {
            return one_by_one(context, block);
        }
        for row in 0..block.outer() {
            let exponent = exponents.at(row, 0).cast::<T>().read_unaligned();
            // The other loop has the error for a negative exponent.
            let batches = if exponent > T::zero() { batches } else { 0 };
            for first in (0..batches).step_by(PIECE) {
                let (start, batches) = (first * BATCH, PIECE.min(batches - first));
                let (mut from, to) = (bases.offset(row, start), results.offset(row, start));
                if from.inner != size {
                    copy_row(
                        core::mem::replace(&mut from, to),
                        to,
                        size_of::<T>(),
                        batches * BATCH,
                    );
                }
                raise::<T>(from.ptr.cast(), exponent.as_(), to.ptr.cast(), batches);
            }
            let rest = all.map(|operand| operand.offset(row, batches * BATCH));
            one_by_one(context, &Block::new(&rest, block.inner() - batches * BATCH, 1))?;
        }
    }
    Ok(())
}

/// # Safety
/// Both addresses have that many batches, which are the same or apart. If there are any, the exponent
/// is not zero.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
unsafe fn raise<T: Integer>(
    bases: *const [T; BATCH],
    exponent: u64,
    results: *mut [T; BATCH],
    batches: usize,
) {
    for batch in 0..batches {
        // SAFETY: the caller's promise.
        let base = unsafe { bases.add(batch).read_unaligned() };
        let mut result = base;
        for bit in (0..exponent.ilog2()).rev() {
            for value in &mut result {
                *value = square(*value);
            }
            if exponent >> bit & 1 == 1 {
                for (value, base) in result.iter_mut().zip(&base) {
                    *value = multiply(*value, *base);
                }
            }
        }
        // SAFETY: the caller's promise.
        unsafe { results.add(batch).write_unaligned(result) };
    }
}
