//! The loops of a zip, which are compiled into its caller.

use core::array::from_fn;
use core::mem::MaybeUninit;

use strida_dtype::read_element;
use strida_iter::raw::{Access, ZipWork};
use strida_kernel::{Block, Strided, vectorized};
use strida_memory::Operand;

use crate::{Array, DType, Element, Result};

/// One element, and room for a copy of it.
///
/// A plain element is lent as a copy, since it may be misaligned or a bool other than 0 and 1. The
/// store after the closure is then unconditional, which lets the compiler use vectors.
#[derive(Debug)]
pub struct Slot<T> {
    at: *mut u8,
    copy: MaybeUninit<T>,
}

impl<T: Element> Slot<T> {
    #[inline(always)]
    pub(super) fn new(at: *mut u8) -> Self {
        Self { at, copy: MaybeUninit::uninit() }
    }

    /// Only plain elements can be misaligned (invariant 6).
    #[inline(always)]
    fn is_copied(&self) -> bool {
        (const { T::STORAGE.is_plain() }) || !self.at.cast::<T>().is_aligned()
    }

    /// # Safety
    /// The element is a `T`.
    #[inline(always)]
    pub(super) unsafe fn read(&self) -> T {
        // SAFETY: the caller's promise.
        unsafe { read_element(self.at) }
    }

    /// # Safety
    /// The element is a `T`, to which the slot is the only way.
    #[inline(always)]
    pub(super) unsafe fn borrow(&mut self) -> &mut T {
        // SAFETY: the caller's promise.
        unsafe {
            if self.is_copied() { self.copy.write(self.read()) } else { &mut *self.at.cast() }
        }
    }

    /// # Safety
    /// The element has been [borrowed](Self::borrow).
    #[inline(always)]
    pub(super) unsafe fn put_back(&self) {
        if self.is_copied() {
            // SAFETY: the caller's promise.
            unsafe { self.at.cast::<T>().write_unaligned(self.copy.assume_init_read()) }
        }
    }
}

/// Folds `step` over the addresses of each position of `block`. `sizes` is a function so that the sizes
/// of the elements are constants in the loop.
#[inline(always)]
pub(super) fn fold_block<F, S, const K: usize>(
    block: &Block<'_>,
    sizes: impl Fn() -> [usize; K],
    f: F,
    init: S,
    step: impl Fn(&mut F, S, [*mut u8; K]) -> S,
) -> S {
    let (operands, rows, columns): ([Strided; K], _, _) =
        (block.split(), block.outer(), block.inner());
    if (0..K).all(|i| operands[i].inner == sizes()[i] as isize) {
        return vectorized(
            f,
            #[inline(always)]
            move |mut f| {
                let mut state = init;
                for row in 0..rows {
                    let starts: [_; K] = from_fn(|i| operands[i].at(row, 0));
                    for column in 0..columns {
                        let at = from_fn(|i| starts[i].wrapping_add(column * sizes()[i]));
                        state = step(&mut f, state, at);
                    }
                }
                state
            },
        );
    }
    let (mut f, mut state) = (f, init);
    for row in 0..rows {
        for column in 0..columns {
            state = step(&mut f, state, from_fn(|i| operands[i].at(row, column)));
        }
    }
    state
}

/// # Safety
/// As for [`strida_iter::raw::zip`].
#[inline]
pub(super) unsafe fn run(
    operands: &[(&Operand, Access)],
    result: Option<&DType>,
    work: ZipWork<'_>,
) -> Result<Option<Array>> {
    // SAFETY: the caller's promise.
    Ok(unsafe { strida_iter::raw::zip(operands, result, work) }?.map(Array))
}
