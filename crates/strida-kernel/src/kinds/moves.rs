//! Kernels that only move bytes, and so are keyed on [item size](crate::Key::Size).
//!
//! Their operands are `[source, destination]`, which need no alignment and do not overlap. The
//! engine has portable code for every size, and uses these where a backend offers them.

use crate::cache::LINE;
use crate::{Block, KernelKind, Key, Op, find};

/// Copies a block whose source is contiguous down its columns (`outer` is the item size) and whose
/// destination is contiguous along its rows (`inner` is the item size).
///
/// Memory yields a few adjacent cache lines much faster than as many scattered ones, so the
/// executor's blocks are several lines tall, and a kernel does well to read them in that order.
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

/// Non-temporal stores, which bypass the caches, for a caller that writes a large output in small
/// pieces.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    /// Copies one row of `inner` bytes, a whole number of lines, to the start of a line.
    pub copy: unsafe fn(&Block<'_>),
    /// Ends a series of copies, before anything else accesses what they wrote. It takes any block.
    pub fence: unsafe fn(&Block<'_>),
}

impl Stream {
    /// The key of a backend's one entry.
    pub const KEY: Key<'static> = Key::Size(LINE);

    /// The best backend's, if one has such stores.
    pub fn find() -> Option<Self> {
        find::<Self>(Op::ONLY, Self::KEY).map(|stream| **stream)
    }

    /// Starts a series of copies.
    ///
    /// # Safety
    /// The processor can run this kernel.
    pub unsafe fn begin(self) -> Fence {
        Fence(self.fence)
    }
}

impl KernelKind for Stream {
    const NAME: &'static str = "stream";
}

/// Ends a series of streamed stores when it is dropped. That costs as much as hundreds of stores.
#[derive(Debug)]
#[must_use]
pub struct Fence(unsafe fn(&Block<'_>));

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: a fence takes any block, and the caller of `begin` vouched for the processor.
        unsafe { (self.0)(&Block::new(&[], 0, 0)) }
    }
}
