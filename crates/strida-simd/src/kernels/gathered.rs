//! The loop of a cheap operation on strided inputs, which go straight into registers.
//!
//! Copying them into a buffer first would take longer than the operation.

use core::marker::PhantomData;

use strida_kernel::{Block, FpFlags, Strided, fp};

use super::dense::Step;
use crate::packed::{Kernel, Packed};

/// Takes the steps of `S`, which has one or two inputs of one size, and whole registers of them.
///
/// Each row has at least one step. Those of the output are contiguous, and apart from the inputs.
pub(crate) struct Gathered<S>(PhantomData<S>);

impl<S: Step> Kernel for Gathered<S> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(matches!(S::SIZES[0], 4 | 8 | 16) && S::SIZES[0] >= S::LANE) };
        const { assert!(S::SIZES[3] == 0 && (S::SIZES[2] == 0 || S::SIZES[1] == S::SIZES[0])) };
        let (size, inputs) = (S::SIZES[0], if S::SIZES[2] == 0 { 1 } else { 2 });
        let all = block.operands();
        let (a, b, output) = (all[0], all[inputs - 1], all[inputs]);
        let (inner, is_loaded) = (2 * size as isize, B::GATHERS_ALTERNATE && size < 16);
        // SAFETY: the contract above. The first arm only tells the compiler the steps.
        fp::raise(unsafe {
            match is_loaded && a.inner == inner && b.inner == inner {
                true => cover::<B, S>(
                    isa,
                    [Strided { inner, ..a }, Strided { inner, ..b }],
                    output,
                    block,
                ),
                false => cover::<B, S>(isa, [a, b], output, block),
            }
        });
    }
}

/// # Safety
/// The contract of [`Gathered`], for these operands of `block`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn cover<B: Packed, S: Step>(
    isa: B::Isa,
    given: [Strided; 2],
    output: Strided,
    block: &Block<'_>,
) -> FpFlags {
    let (size, inputs) = (S::SIZES[0], if S::SIZES[2] == 0 { 1 } else { 2 });
    let (lanes, mut flags) = (B::BYTES / S::LANE, FpFlags::NONE);
    let (len, rows) = (block.inner(), block.outer());
    for row in 0..rows {
        for step in 0..len.div_ceil(lanes) {
            // The last step moves back to fit, and writes some elements again.
            let at = (len - lanes).min(step * lanes);
            let mut registers = [[B::splat::<u8>(isa, 0); 8]; 2];
            // SAFETY: the caller's promise (invariants 1 and 8). The registers hold a step's inputs.
            unsafe {
                for (input, registers) in given[..inputs].iter().zip(&mut registers) {
                    for (index, register) in registers[..size / S::LANE].iter_mut().enumerate() {
                        let from = input.at(row, at + index * B::BYTES / size);
                        *register = match size {
                            4 => B::gather::<u32>(isa, from, input.inner),
                            8 => B::gather::<u64>(isa, from, input.inner),
                            _ => B::gather::<[u64; 2]>(isa, from, input.inner),
                        };
                    }
                }
                let [a, b] = [registers[0].as_ptr().cast(), registers[1].as_ptr().cast()];
                let to = output.at(row, 0).add(at * S::SIZES[inputs]);
                S::step::<B>(isa, [a, b, b], to, &mut flags);
            }
        }
    }
    flags
}
