//! Sums of narrow integers and bools, which widen each register as they load it.

use core::marker::PhantomData;

use strida_dtype::{DType, Element, Result};
use strida_kernel::{Backend, Block, Key, Op, WideningReduce};

use super::stored::{Bool, Stored, load_as};
use super::tree::{fold_lanes, pairs_of_eight};
use crate::ops::integer::Add;
use crate::packed::{Integer, Kernel, Packed};

/// # Safety
/// The processor has the instruction set.
pub(super) unsafe fn register<B: Packed>(backend: Backend) -> Result<()> {
    /// `T` is how kernels see a `Narrow`.
    unsafe fn add<B: Packed, T: Integer + Stored, Narrow: Element, Wide: Element>(
        backend: Backend,
    ) -> Result<()> {
        const { assert!(T::SIZE == size_of::<Narrow>() && size_of::<Wide>() == 8) };
        let classes = [DType::of::<Narrow>().class(), DType::of::<Wide>().class()];
        let kernel = WideningReduce(B::enter::<Sum<T>>);
        // SAFETY: the caller's promise, and the kernel is for those sizes (invariant 8).
        unsafe { strida_kernel::register(backend, Op::new("add"), Key::Classes(&classes), kernel) }
    }
    // SAFETY: the caller's promise.
    unsafe {
        add::<B, Bool, bool, i64>(backend)?;
        add::<B, i8, i8, i64>(backend)?;
        add::<B, i16, i16, i64>(backend)?;
        add::<B, i32, i32, i64>(backend)?;
        add::<B, u8, u8, u64>(backend)?;
        add::<B, u16, u16, u64>(backend)?;
        add::<B, u32, u32, u64>(backend)
    }
}

/// A [`WideningReduce`].
pub(super) struct Sum<T>(PhantomData<T>);

impl<T: Integer + Stored> Kernel for Sum<T> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([input, output], count, lanes) = (block.split(), block.inner(), B::BYTES / 8);
        const { assert!(B::BYTES / 8 <= WideningReduce::SHORTEST) };
        let fresh = B::from_mask::<u8>(isa, B::last_bytes(isa, count % lanes * 8));
        // SAFETY: the contract of `WideningReduce` (invariants 1, 2 and 8). The loads are of whole
        // registers of the row, and of its last elements.
        unsafe {
            for row in 0..block.outer() {
                let start = input.at(row, 0);
                let last = start.add((count - lanes) * T::SIZE);
                let (mut sum, mut at) = (fresh & load_as::<T, i64, B>(isa, last, 0), 0);
                while at + 8 <= count / lanes {
                    sum = sum.add::<u64>(pairs_of_eight::<Add<u64>, B>(
                        #[inline(always)]
                        |index| load_as::<T, i64, B>(isa, start, at + index),
                    ));
                    at += 8;
                }
                for index in at..count / lanes {
                    sum = sum.add::<u64>(load_as::<T, i64, B>(isa, start, index));
                }
                let total = fold_lanes::<u64, Add<u64>, B>(sum);
                output.at(row, 0).copy_from_nonoverlapping((&raw const total).cast(), 8);
            }
        }
    }
}
