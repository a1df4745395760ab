//! The one loop that every elementwise kernel is compiled into.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_kernel::{Block, FpFlags, fp};

use crate::Vector;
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

/// `S`, whose output is one register, written past the caches to an aligned address.
pub(crate) struct Streaming<S>(PhantomData<S>);

impl<S: Step> Step for Streaming<S> {
    const SIZES: [usize; 4] = S::SIZES;
    const LANE: usize = S::LANE;

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        inputs: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    ) {
        const { assert!(S::SIZES[output_of(S::SIZES)] == S::LANE) };
        let mut result = MaybeUninit::<B>::uninit();
        // SAFETY: the caller's promise, and the step writes the whole register.
        unsafe {
            S::step::<B>(isa, inputs, result.as_mut_ptr().cast(), flags);
            result.assume_init().floats::<f32>().stream(output.cast());
        }
    }
}

/// The index of the last operand.
const fn output_of(sizes: [usize; 4]) -> usize {
    1 + (sizes[2] > 0) as usize + (sizes[3] > 0) as usize
}

/// The kernel that takes the steps of `S` along one row, `STEPS` at a time where it can.
///
/// The row is a whole number of steps. Each operand is contiguous, or is an input with a stride of
/// zero that points to `STEPS` steps of copies: so one loop serves scalars on either side.
pub(crate) struct Dense<S, const STEPS: usize = 1>(PhantomData<S>);

impl<S: Step, const STEPS: usize> Kernel for Dense<S, STEPS> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let last = const { output_of(S::SIZES) };
        let (lanes, mut flags) = (B::BYTES / S::LANE, FpFlags::NONE);
        // SAFETY: the block has these operands, each with `inner` elements or with the copies
        // (invariants 1 and 8).
        unsafe {
            let mut cursor = Cursor::new(block, last, lanes);
            let mut left = block.inner();
            if const { STEPS > 1 } {
                while left >= STEPS * lanes {
                    for at in (0..STEPS).map(|step| step * lanes) {
                        let ([a, b, c], [i, j, k, _]) = (cursor.inputs, S::SIZES);
                        let inputs = [
                            a.wrapping_add(at * i),
                            b.wrapping_add(at * j),
                            c.wrapping_add(at * k),
                        ];
                        let output = cursor.output.add(at * S::SIZES[last]);
                        S::step::<B>(isa, inputs, output, &mut flags);
                    }
                    cursor.advance(STEPS, lanes * S::SIZES[last]);
                    left -= STEPS * lanes;
                }
            }
            while left != 0 {
                S::step::<B>(isa, cursor.inputs, cursor.output, &mut flags);
                cursor.advance(1, lanes * S::SIZES[last]);
                left -= lanes;
            }
        }
        fp::raise(flags);
    }
}

/// [`Dense`] for two inputs, of which the second has a stride of zero and is loaded only once.
pub(crate) struct ScalarInRegister<S>(PhantomData<S>);

impl<S: Step> Kernel for ScalarInRegister<S> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        // A step has one to eight registers of the scalar.
        const { assert!(output_of(S::SIZES) == 2 && matches!(S::SIZES[1] / S::LANE, 1..=8)) };
        let (lanes, mut flags) = (B::BYTES / S::LANE, FpFlags::NONE);
        // SAFETY: as for `Dense`, and the local copies stand for a step of the given ones.
        unsafe {
            let mut cursor = Cursor::new(block, 2, lanes);
            let copies = [B::load(isa, cursor.inputs[1]); 8];
            for _ in 0..block.inner() / lanes {
                let ([first, ..], second) = (cursor.inputs, copies.as_ptr().cast());
                S::step::<B>(isa, [first, second, second], cursor.output, &mut flags);
                cursor.advance(1, lanes * S::SIZES[2]);
            }
        }
        fp::raise(flags);
    }
}

#[derive(Clone, Copy)]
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
    pub(super) fn advance(&mut self, steps: usize, output_bytes: usize) {
        let ([a, b, c], [i, j, k], n) = (self.inputs, self.jumps, steps as isize);
        self.inputs =
            [a.wrapping_offset(n * i), b.wrapping_offset(n * j), c.wrapping_offset(n * k)];
        self.output = self.output.wrapping_add(steps * output_bytes);
    }
}
