//! float16 loops that go through a float32 loop, a few elements at a time.

use half::slice::HalfFloatSliceExt;
use strida_dtype::{Result, err, f16};
use strida_kernel::rows::copy_row;
use strida_kernel::{Block, Context, ElementFn, FpFlags, Loop, LoopFn, Strided, fp};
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

/// The [`ElementFn`] of a loop whose operands are all float16.
///
/// # Safety
/// Both inputs and the output are float16 elements, and `single` works on float32 ones.
#[inline(never)]
pub(super) unsafe fn one_via_float32(
    single: ElementFn,
    inputs: [*const u8; 2],
    output: *mut u8,
) -> bool {
    let mut exact = 0.0_f32;
    // SAFETY: the caller's promise.
    unsafe {
        let [a, b] = inputs.map(|input| input.cast::<f16>().read().to_f32());
        let is_clean =
            single((&raw const a).cast(), (&raw const b).cast(), (&raw mut exact).cast());
        let rounded = f16::from_f32(exact);
        output.cast::<f16>().write(rounded);
        is_clean && rounding_errors(exact.into(), rounded).is_empty()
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
    /// `element` is for `signature` itself.
    pub(crate) unsafe fn around(
        signature: Signature,
        single: LoopFn,
        element: Option<ElementFn>,
    ) -> Loop {
        // SAFETY: `run` gives `single` float32 elements wherever the signature has float16
        // (invariant 8).
        unsafe { signature.raw_loop(run).with_element(element) }
            .with_data(Self { signature, single })
    }

    /// # Safety
    /// The caller's side of [`LoopFn`], for one row of at most [`PIECE`] elements.
    unsafe fn piece(&self, context: &Context<'_>, given: &[Strided], count: usize) -> Result<()> {
        let (mut singles, mut halves) = ([[0.0_f32; PIECE]; 4], [f16::ZERO; PIECE]);
        let (halves, inputs) = (&mut halves[..count], self.signature.inputs());
        let is_half = |operand: &usize| self.signature.is_half(*operand);
        let row = |halves: &mut [f16]| Strided::dense(halves.as_mut_ptr().cast(), 2, 0);
        let mut operands = [given[0]; 4];
        operands[..given.len()].copy_from_slice(given);
        let mut flags = FpFlags::NONE;
        // SAFETY: the caller vouches for `count` elements of each operand, and a buffer has room for
        // them.
        unsafe {
            for input in (0..inputs).filter(is_half) {
                copy_row(given[input], row(halves), 2, count);
                halves.convert_to_f32_slice(&mut singles[input][..count]);
            }
            let buffers = singles.as_mut_ptr();
            for operand in (0..given.len()).filter(is_half) {
                operands[operand] = Strided::dense(buffers.add(operand).cast(), 4, count);
            }
            (self.single)(context, &Block::new(&operands[..given.len()], count, 1))?;
            for output in (inputs..given.len()).filter(is_half) {
                halves.convert_from_f32_slice(&singles[output][..count]);
                for (&single, &half) in singles[output].iter().zip(&*halves) {
                    flags |= rounding_errors(single.into(), half);
                }
                copy_row(row(halves), given[output], 2, count);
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
