//! The kernel of `power`, which takes several steps at once where their elements are ordinary.

use core::marker::PhantomData;

use strida_kernel::cache::prefetch_near;
use strida_kernel::{Block, FpFlags, fp};

use super::dense::Cursor;
use crate::ops::power::{ordinary_powers, power};
use crate::packed::{Kernel, Packed};
use crate::{Real, Vector};

/// The steps that are taken at once.
const BATCH: usize = 4;
/// The steps that are taken singly after a batch was not ordinary, since the next is seldom so.
const PAUSE: usize = 32;
/// How many bytes ahead operands are asked for. The processor cannot see past a batch by itself.
const AHEAD: usize = 1024;

/// It has the contract of [`Dense`](super::dense::Dense), for three operands of `T`.
pub(crate) struct Powers<T>(PhantomData<T>);

impl<T: Real> Kernel for Powers<T> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let (lanes, mut flags) = (B::BYTES / size_of::<T>(), FpFlags::NONE);
        // SAFETY: each of the three operands has a register for each step (invariants 1 and 8). A
        // batch reads all its inputs before it writes.
        unsafe {
            let (mut cursor, mut left) = (Cursor::new(block, 2, lanes), block.inner() / lanes);
            while left != 0 {
                if left >= BATCH {
                    let mut ahead = cursor;
                    let [mut x, mut y] = [[B::splat::<u8>(isa, 0).floats::<T>(); BATCH]; 2];
                    for step in 0..BATCH {
                        x[step] = B::load(isa, ahead.inputs[0]).floats::<T>();
                        y[step] = B::load(isa, ahead.inputs[1]).floats::<T>();
                        prefetch_near(ahead.inputs[0].wrapping_add(AHEAD));
                        prefetch_near(ahead.inputs[1].wrapping_add(AHEAD));
                        prefetch_near(ahead.output.wrapping_add(AHEAD));
                        ahead.advance(1, B::BYTES);
                    }
                    if let Some(results) = ordinary_powers(x, y) {
                        for (step, result) in results.iter().enumerate() {
                            result.store(cursor.output.add(step * B::BYTES).cast());
                        }
                        (cursor, left) = (ahead, left - BATCH);
                        continue;
                    }
                }
                for _ in 0..left.min(PAUSE) {
                    let x = B::load(isa, cursor.inputs[0]).floats::<T>();
                    let y = B::load(isa, cursor.inputs[1]).floats::<T>();
                    power(x, y, &mut flags).store(cursor.output.cast());
                    cursor.advance(1, B::BYTES);
                }
                left -= left.min(PAUSE);
            }
        }
        fp::raise(flags);
    }
}
