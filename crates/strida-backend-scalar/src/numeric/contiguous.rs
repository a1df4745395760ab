//! Fits a loop over contiguous rows, which the compiler has vectorised, to strided inputs.

use core::mem::MaybeUninit;

use strida_dtype::Result;
use strida_kernel::rows::copy_row;
use strida_kernel::{Block, FpFlags, Strided, fp};

/// A shorter row is not worth a vector loop.
const SHORTEST: usize = 16;
/// The bytes of the buffer for a strided input.
const BUFFER: usize = 2048;

/// A loop, and the sizes of its operands' elements. It has at most two inputs.
pub(super) struct Contiguous {
    /// It takes the first element of each operand, and their number.
    pub(super) run: unsafe fn([*mut u8; 4], usize) -> Result<FpFlags>,
    pub(super) sizes: [usize; 4],
    pub(super) inputs: usize,
}

impl Contiguous {
    /// Whether the rows are long and contiguous. With `buffers`, those of the inputs need not be.
    #[inline]
    pub(super) fn suits(&self, block: &Block<'_>, buffers: bool) -> bool {
        let operands = block.operands().iter().zip(self.sizes);
        let mut direct = operands.skip(if buffers { self.inputs } else { 0 });
        block.inner() >= SHORTEST && direct.all(|(operand, size)| operand.inner == size as isize)
    }

    /// # Safety
    /// The caller's side of `LoopFn`, for a block that [suits](Self::suits).
    #[inline(never)]
    pub(super) unsafe fn cover(&self, block: &Block<'_>) -> Result<()> {
        let (operands, mut flags) = (block.operands(), FpFlags::NONE);
        let is_strided = |input: &usize| operands[*input].inner != self.sizes[*input] as isize;
        let widest = (0..self.inputs).filter(is_strided).map(|input| self.sizes[input]).max();
        let piece = widest.map_or(block.inner(), |size| BUFFER / size);
        let mut buffers = [MaybeUninit::<[u128; BUFFER / 16]>::uninit(); 2];
        for row in 0..block.outer() {
            for start in (0..block.inner()).step_by(piece) {
                let count = piece.min(block.inner() - start);
                let at = |operand: usize| operands[operand.min(operands.len() - 1)].at(row, start);
                let mut firsts = [at(0), at(1), at(2), at(3)];
                // SAFETY: the caller's promise. A buffer has room for a piece, and is filled first.
                unsafe {
                    for input in (0..self.inputs).filter(is_strided) {
                        let (from, size) = (operands[input].offset(row, start), self.sizes[input]);
                        firsts[input] = buffers[input].as_mut_ptr().cast();
                        copy_row(from, Strided::dense(firsts[input], size, 0), size, count);
                    }
                    flags |= (self.run)(firsts, count)?;
                }
            }
        }
        fp::raise(flags);
        Ok(())
    }
}
