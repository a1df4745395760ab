//! A kernel for whole registers of a contiguous row, with its types erased.

use strida_kernel::{Block, DenseKernel, Stream, Strided};

use super::Signature;
use super::buffer::Buffer;

type BlockFn = unsafe fn(&Block<'_>);

/// The kernels that all loops of an instruction set use.
#[derive(Clone, Copy)]
pub(crate) struct Shared {
    pub(crate) stream: Stream,
    /// From float16 to float32, and back, in steps of `half_lanes`.
    pub(crate) widen: BlockFn,
    pub(crate) narrow: BlockFn,
    pub(crate) half_lanes: usize,
    /// From a strided row to a contiguous one, for elements of four bytes.
    pub(crate) gather: BlockFn,
    /// As in [`Packed`](crate::packed::Packed::GATHERS_ALTERNATE).
    pub(crate) gathers_alternate: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub(crate) signature: Signature,
    /// The item sizes in `signature`, or that of a real part for a cast that reads only those.
    pub(crate) sizes: [usize; 4],
    /// It has the contract of [`Dense`](crate::kernels::dense::Dense).
    pub(crate) kernel: BlockFn,
    /// The kernel for when the second operand has a stride of zero; usually the same one.
    pub(crate) by_scalar: BlockFn,
    /// `kernel`, writing past the caches, if that was compiled.
    pub(crate) streaming: Option<BlockFn>,
    /// The kernel of [`ShortRows`](crate::kernels::short_rows::ShortRows), if that was compiled.
    pub(crate) short_rows: Option<BlockFn>,
    /// The kernel of [`Gathered`](crate::kernels::gathered::Gathered), if that was compiled.
    pub(crate) gathered: Option<BlockFn>,
    /// The elements in a step: a power of two, up to 64.
    pub(crate) lanes: usize,
    /// The copies of a scalar that the kernel reads: at least `lanes`, and up to 64.
    pub(crate) copies: usize,
    /// Whether the kernel takes float32 where the signature has float16.
    pub(crate) halved: bool,
    /// Whether the kernel needs a second input that is a scalar, and not 0, 1 or all ones.
    pub(crate) divides: bool,
    /// The fewest elements that are worth copying into buffers.
    pub(crate) buffered_from: usize,
}

impl Body {
    pub(crate) const fn new(
        signature: Signature,
        kernel_sizes: [usize; 4],
        kernel: BlockFn,
        lanes: usize,
    ) -> Self {
        let halved = !signature.has_sizes(kernel_sizes);
        assert!(!halved || signature.widened().has_sizes(kernel_sizes));
        let sizes = [signature.size(0), signature.size(1), signature.size(2), signature.size(3)];
        Self {
            signature,
            sizes,
            kernel,
            by_scalar: kernel,
            streaming: None,
            short_rows: None,
            gathered: None,
            lanes,
            copies: lanes,
            halved,
            divides: false,
            buffered_from: usize::MAX,
        }
    }

    /// The kernel, if it needs no help on whole steps.
    pub(super) fn dense(&self) -> Option<DenseKernel> {
        (!self.halved && !self.divides && self.signature.has_sizes(self.sizes))
            .then_some(DenseKernel { run: self.kernel, streaming: self.streaming })
    }

    /// Runs the kernel over `count` elements.
    ///
    /// # Safety
    /// They keep the contract of `Dense`, and the processor has the instruction set.
    #[inline(always)]
    pub(super) unsafe fn run(&self, shared: &Shared, operands: &[Strided], count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            if self.halved {
                self.run_halved(shared, operands, count);
            } else {
                let kernel = if operands[1].inner == 0 { self.by_scalar } else { self.kernel };
                kernel(&Block::new(operands, count, 1));
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(never)]
    unsafe fn run_halved(&self, shared: &Shared, given: &[Strided], count: usize) {
        debug_assert!(self.lanes.is_multiple_of(shared.half_lanes));
        let mut buffers = [const { <Buffer>::new() }; 4];
        let (mut operands, output) = ([given[0]; 4], given.len() - 1);
        for start in (0..count).step_by(<Buffer>::BYTES / 4) {
            let count = (count - start).min(<Buffer>::BYTES / 4);
            // SAFETY: a buffer has room for `count` float32, which is a whole number of steps of
            // all three kernels. The inputs' buffers are filled first.
            unsafe {
                for (index, operand) in given.iter().enumerate() {
                    operands[index] = operand.offset(0, start);
                    if self.signature.is_half(index) {
                        let half = core::mem::replace(&mut operands[index], buffers[index].row(4));
                        if index != output {
                            (shared.widen)(&Block::new(&[half, operands[index]], count, 1));
                        }
                    }
                }
                (self.kernel)(&Block::new(&operands[..=output], count, 1));
                if self.signature.is_half(output) {
                    let half = given[output].offset(0, start);
                    (shared.narrow)(&Block::new(&[operands[output], half], count, 1));
                }
            }
        }
    }
}
