//! float16 loops that go through a float32 loop, a few elements at a time.

use core::mem::MaybeUninit;

use strida_dtype::{Result, err, f16};
use strida_kernel::{Block, Context, FpFlags, Loop, LoopFn, Strided, fp};
use strida_simd::backend::Signature;

const PIECE: usize = 64;

/// The errors of rounding `exact` to float16, which a conversion in software does not raise.
#[inline]
pub(crate) fn rounding_errors(exact: f64, rounded: f16) -> FpFlags {
    // Bits are compared, since comparing a NaN would raise "invalid".
    let magnitude = exact.abs().to_bits();
    if rounded.is_infinite() && magnitude < f64::INFINITY.to_bits() {
        FpFlags::OVERFLOW
    } else if magnitude < f16::MIN_POSITIVE.to_f64_const().to_bits() && rounded.to_f64() != exact {
        FpFlags::UNDERFLOW
    } else {
        FpFlags::NONE
    }
}

/// The data of a float16 loop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViaFloat32 {
    signature: Signature,
    single: LoopFn,
}

impl ViaFloat32 {
    /// The loop for `signature` that runs `single`.
    ///
    /// # Safety
    /// `single` is a loop for the [widened](Signature::widened) signature that ignores its context.
    pub(crate) unsafe fn around(signature: Signature, single: LoopFn) -> Loop {
        // SAFETY: `run` gives `single` float32 elements wherever the signature has float16
        // (invariant 8).
        unsafe { signature.raw_loop(run) }.with_data(Self { signature, single })
    }

    /// # Safety
    /// The caller's side of [`LoopFn`], for one row of at most [`PIECE`] elements.
    unsafe fn piece(&self, context: &Context<'_>, given: &[Strided], count: usize) -> Result<()> {
        let mut buffers = MaybeUninit::<[[f32; PIECE]; 4]>::uninit();
        let buffers = buffers.as_mut_ptr().cast::<[f32; PIECE]>();
        let buffer = |operand: usize| buffers.wrapping_add(operand).cast::<f32>();
        let halves = (0..given.len()).filter(|&operand| self.signature.is_half(operand));
        let mut operands = [given[0]; 4];
        operands[..given.len()].copy_from_slice(given);
        let mut flags = FpFlags::NONE;
        // SAFETY: the caller vouches for `count` elements of each operand, and a buffer has room for
        // them. The inputs' buffers are filled before the loop runs, and the loop fills the others.
        unsafe {
            for operand in halves.clone() {
                operands[operand] = Strided::dense(buffer(operand).cast(), 4, count);
                for at in (0..count).filter(|_| operand < self.signature.inputs()) {
                    let half = given[operand].at(0, at).cast::<f16>().read();
                    buffer(operand).add(at).write(half.to_f32());
                }
            }
            (self.single)(context, &Block::new(&operands[..given.len()], count, 1))?;
            for operand in halves.filter(|&operand| operand >= self.signature.inputs()) {
                for at in 0..count {
                    let single = buffer(operand).add(at).read();
                    let half = f16::from_f32(single);
                    flags |= rounding_errors(single.into(), half);
                    given[operand].at(0, at).cast::<f16>().write(half);
                }
            }
        }
        fp::raise(flags);
        Ok(())
    }
}

unsafe fn run(context: &Context<'_>, block: &Block<'_>) -> Result<()> {
    let data =
        context.data::<ViaFloat32>().ok_or_else(|| err!(Value, "a float16 loop lost its data"))?;
    let given = block.operands();
    for row in 0..block.outer() {
        for start in (0..block.inner()).step_by(PIECE) {
            let operands: [_; 4] =
                core::array::from_fn(|i| given[i.min(given.len() - 1)].offset(row, start));
            // SAFETY: the piece is part of a row of the block (invariant 1).
            unsafe {
                data.piece(context, &operands[..given.len()], PIECE.min(block.inner() - start))
            }?;
        }
    }
    Ok(())
}
