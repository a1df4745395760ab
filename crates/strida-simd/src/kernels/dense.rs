//! The one loop that every elementwise kernel is compiled into.

use std::marker::PhantomData;

use strida_kernel::{Block, FpFlags, fp};

use crate::packed::{Kernel, Packed};

/// What an elementwise kernel does to a *step*: as many elements as a register has lanes of
/// [`LANE`](Self::LANE) bytes.
pub(crate) trait Step {
    /// The item sizes of the operands, inputs first, and then zeros. There is one output.
    const SIZES: [usize; 4];
    const LANE: usize;

    /// Reads all of the step's inputs, and then writes its output.
    ///
    /// # Safety
    /// Each address has the contiguous elements of a step.
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        inputs: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    );
}

/// [`Step::SIZES`] for `count` inputs of one size.
pub(super) const fn sizes(count: usize, input: usize, output: usize) -> [usize; 4] {
    let mut sizes =
        [input, if count > 1 { input } else { 0 }, if count > 2 { input } else { 0 }, 0];
    sizes[count] = output;
    sizes
}

/// The kernel that takes the steps of `S` along one row.
///
/// The row is a whole number of steps. Each operand is contiguous, or is an input with a stride of
/// zero that points to a whole step of copies: so one loop serves scalars on either side.
pub(crate) struct Dense<S>(PhantomData<S>);

impl<S: Step> Kernel for Dense<S> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let last = const {
            if S::SIZES[3] > 0 {
                3
            } else if S::SIZES[2] > 0 {
                2
            } else {
                1
            }
        };
        let (lanes, mut flags) = (B::BYTES / S::LANE, FpFlags::NONE);
        // SAFETY: the block has these operands, each with `inner` elements or a step of copies
        // (invariants 1 and 8).
        unsafe {
            let mut cursor = Cursor::new(block, last, lanes);
            let mut left = block.inner();
            while left != 0 {
                S::step::<B>(isa, cursor.inputs, cursor.output, &mut flags);
                cursor.advance(lanes * S::SIZES[last]);
                left -= lanes;
            }
        }
        fp::raise(flags);
    }
}

pub(super) struct Cursor {
    pub(super) inputs: [*const u8; 3],
    pub(super) output: *mut u8,
    jumps: [isize; 3],
}

impl Cursor {
    /// # Safety
    /// `output` is the index of the block's last operand.
    #[inline]
    pub(super) unsafe fn new(block: &Block<'_>, output: usize, lanes: usize) -> Self {
        // SAFETY: the caller's promise.
        let operand = |index: usize| unsafe { *block.operands().get_unchecked(index.min(output)) };
        let (a, b, c, lanes) = (operand(0), operand(1), operand(2), lanes as isize);
        Self {
            inputs: [a.ptr, b.ptr, c.ptr],
            output: operand(output).ptr,
            jumps: [a.inner * lanes, b.inner * lanes, c.inner * lanes],
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, output_bytes: usize) {
        let ([a, b, c], [i, j, k]) = (self.inputs, self.jumps);
        self.inputs = [a.wrapping_offset(i), b.wrapping_offset(j), c.wrapping_offset(k)];
        self.output = self.output.wrapping_add(output_bytes);
    }
}
