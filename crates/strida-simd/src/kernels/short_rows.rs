//! The loop of the commonest operations over a whole block of short rows.
//!
//! [`Dense`](super::dense::Dense) takes one row of whole steps, so a row with a tail or a scalar costs
//! two calls and some copies. That is most of the time of a row of a few dozen elements. This loop also
//! gathers strided inputs, in rows of any length.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_kernel::{Block, FpFlags, Strided, fp};

use super::dense::Step;
use crate::packed::{Kernel, Packed, read_bits};

/// The forms of an input's row: contiguous, one element, or any stride.
const DENSE: u8 = 0;
const SCALAR: u8 = 1;
const STRIDED: u8 = 2;

/// Takes the steps of `S`, which has one register of each of its two or three operands.
///
/// Each row has at least one step, and those of the output are contiguous. If the elements have fewer
/// than four bytes, so are those of one input, and the other is contiguous or a scalar.
pub(crate) struct ShortRows<S>(PhantomData<S>);

impl<S: Step> Kernel for ShortRows<S> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(S::SIZES[0] == S::LANE && S::SIZES[1] == S::LANE && S::SIZES[3] == 0) };
        let (len, rows) = (block.inner(), block.outer());
        // SAFETY: the contract above (invariants 1 and 8).
        fp::raise(unsafe {
            let all @ [a, b, _] = if const { S::SIZES[2] == 0 } {
                let [x, output] = block.split();
                [x, x, output]
            } else {
                block.split()
            };
            let (dense, is_binary) = (S::LANE as isize, const { S::SIZES[2] > 0 });
            match (a.inner, b.inner) {
                steps if steps == (dense, dense) => {
                    cover::<B, S, DENSE, DENSE>(isa, all, len, rows)
                }
                (0, step) if is_binary && step == dense => {
                    cover::<B, S, SCALAR, DENSE>(isa, all, len, rows)
                }
                (step, 0) if is_binary && step == dense => {
                    cover::<B, S, DENSE, SCALAR>(isa, all, len, rows)
                }
                _ if const { S::LANE < 4 } => unreachable!("narrow elements are not gathered"),
                (0, _) if is_binary => cover::<B, S, SCALAR, STRIDED>(isa, all, len, rows),
                (_, 0) if is_binary => cover::<B, S, STRIDED, SCALAR>(isa, all, len, rows),
                _ => cover::<B, S, STRIDED, STRIDED>(isa, all, len, rows),
            }
        });
    }
}

/// The last step of a row goes back over elements that others do. It is computed first, since the
/// output may be an input.
///
/// # Safety
/// The contract of [`ShortRows`], for rows of `len` elements and inputs of the forms `X` and `Y`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn cover<B: Packed, S: Step, const X: u8, const Y: u8>(
    isa: B::Isa,
    all: [Strided; 3],
    len: usize,
    rows: usize,
) -> FpFlags {
    let lanes = B::BYTES / S::LANE;
    let (last, mut flags) = (len - lanes, FpFlags::NONE);
    for row in 0..rows {
        let [a, b, output] = [all[0].offset(row, 0), all[1].offset(row, 0), all[2].offset(row, 0)];
        // SAFETY: the caller's promise, and no step starts after `last`.
        unsafe {
            let mut inputs = [load::<B, S, X>(isa, a, last), load::<B, S, Y>(isa, b, last)];
            let (tail, mut at) = (apply::<B, S>(inputs, &mut flags), 0);
            while at < last {
                if X != SCALAR {
                    inputs[0] = load::<B, S, X>(isa, a, at);
                }
                if Y != SCALAR {
                    inputs[1] = load::<B, S, Y>(isa, b, at);
                }
                apply::<B, S>(inputs, &mut flags).store(output.ptr.add(at * S::LANE));
                at += lanes;
            }
            tail.store(output.ptr.add(last * S::LANE));
        }
    }
    flags
}

/// # Safety
/// The row is of that form, and has a step from `at` on.
#[inline(always)]
unsafe fn load<B: Packed, S: Step, const FORM: u8>(isa: B::Isa, row: Strided, at: usize) -> B {
    // SAFETY: the caller's promise.
    unsafe {
        match (FORM, S::LANE) {
            (DENSE, _) => B::load(isa, row.ptr.add(at * S::LANE)),
            (SCALAR, 1) => B::splat::<u8>(isa, read_bits::<u8>(row.ptr, 0, 0)),
            (SCALAR, 2) => B::splat::<u16>(isa, read_bits::<u16>(row.ptr, 0, 0)),
            (SCALAR, 4) => B::splat::<u32>(isa, read_bits::<u32>(row.ptr, 0, 0)),
            (SCALAR, 8) => B::splat::<u64>(isa, read_bits::<u64>(row.ptr, 0, 0)),
            (_, 4) => B::gather::<u32>(isa, row.at(0, at), row.inner),
            (_, 8) => B::gather::<u64>(isa, row.at(0, at), row.inner),
            _ => B::gather::<[u64; 2]>(isa, row.at(0, at), row.inner),
        }
    }
}

/// # Safety
/// Each operand of a step of `S` is one register.
#[inline(always)]
unsafe fn apply<B: Packed, S: Step>([a, b]: [B; 2], flags: &mut FpFlags) -> B {
    let (first, second) = ((&raw const a).cast(), (&raw const b).cast());
    let mut result = MaybeUninit::<B>::uninit();
    // SAFETY: the caller's promise, so the step writes the whole register.
    unsafe {
        S::step::<B>(a.isa(), [first, second, second], result.as_mut_ptr().cast(), flags);
        result.assume_init()
    }
}
