//! Kernels that speed up `accumulate`, `reduceat` and `at`.
//!
//! Each repeats a binary loop whose three operands are of one plain class, in a fixed order, and is
//! keyed on that class, once. The engine can do the same with the elementwise loop alone, so a
//! kernel must give the very bits that the loop would. Elements are aligned and in native order,
//! and the hardware flags that count are those of the loop.

use crate::{Block, KernelKind, Strided};

/// Runs totals down the columns of a block, keeping each in a register.
///
/// The operands are `[seed, input, output]`. Row 0 of the output is `seed[0, j] ∘ input[0, j]`, and
/// each later row `r` is `output[r - 1, j] ∘ input[r, j]`. The output may be the input.
#[derive(Clone, Copy, Debug)]
pub struct Scan(pub unsafe fn(&Block<'_>));

impl KernelKind for Scan {
    const NAME: &'static str = "scan";
}

/// Folds runs of equal length from the left, in each column of a block.
///
/// The operands are `[input, output]`, and `outer` is the length of a run, at least 1. The slices
/// are `picked` and `starts`: for each `i` in `picked`, `output[i, j]` is the fold of the `outer`
/// elements from `input[starts[i], j]` down.
#[derive(Clone, Copy, Debug)]
pub struct Segments(pub unsafe fn(&Block<'_>, &[u8], &[i64]));

impl KernelKind for Segments {
    const NAME: &'static str = "segments";
}

/// Updates elements in place, one after another: `element = element ∘ values[0, i]`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct At {
    /// Takes an address, the byte offset of each element from it, and the values.
    pub offsets: unsafe fn(*mut u8, &[isize], Strided),
    /// Takes a block of one row, `[indices, values]`, then a contiguous target and its length. The
    /// indices are aligned `i64`, and count from the end if negative. Each is read once; at the
    /// first that is out of bounds, the kernel stops and returns false.
    pub indices: unsafe fn(&Block<'_>, *mut u8, usize) -> bool,
}

impl At {
    /// A kernel from its two functions.
    pub const fn new(
        offsets: unsafe fn(*mut u8, &[isize], Strided),
        indices: unsafe fn(&Block<'_>, *mut u8, usize) -> bool,
    ) -> Self {
        Self { offsets, indices }
    }
}

impl KernelKind for At {
    const NAME: &'static str = "at";
}
