//! Kernels that only move bytes, and so are keyed on [item size](crate::Key::Size).
//!
//! Their operands are `[source, destination]`, which need no alignment and do not overlap. The
//! engine has portable code for every size, and uses these where a backend offers them.

use crate::{Block, KernelKind, Op};

/// Copies a block whose source is contiguous down its columns (`outer` is the item size) and whose
/// destination is contiguous along its rows (`inner` is the item size).
#[derive(Clone, Copy, Debug)]
pub struct Transpose(pub unsafe fn(&Block<'_>));

impl Transpose {
    /// The operation of a second kernel, for destinations that no cache can hold.
    pub const STREAMING: Op = Op::new("streaming");
}

impl KernelKind for Transpose {
    const NAME: &'static str = "transpose";
}

/// Copies a block with contiguous rows, reversing the bytes of each element.
#[derive(Clone, Copy, Debug)]
pub struct Swap(pub unsafe fn(&Block<'_>));

impl KernelKind for Swap {
    const NAME: &'static str = "byte swap";
}

/// Stores that go past the caches, for a caller that writes a large output in small pieces. It is
/// keyed on the size [`LINE`](Self::LINE).
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// Copies one row of `inner` bytes, a whole number of lines, to the start of a line.
    pub copy: unsafe fn(&Block<'_>),
    /// Ends a series of copies, before anything else accesses what they wrote. It takes any block.
    pub fence: unsafe fn(&Block<'_>),
}

impl Stream {
    /// The bytes in a cache line.
    pub const LINE: usize = 64;
}

impl KernelKind for Stream {
    const NAME: &'static str = "stream";
}
