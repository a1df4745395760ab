//! The inner loop of a vector kernel, without its handling of strides and tails.

use crate::Block;

/// A kernel that gives the bits of a [`Loop`](crate::Loop), checks nothing, and cannot fail.
///
/// A call costs a few nanoseconds, so the executor can run several in turn on a few cache lines
/// each: a cast and then a loop. Offer one with
/// [`Loop::with_dense`](crate::Loop::with_dense).
///
/// Its block is one row of a multiple of [`STEP`](Self::STEP) elements. Each operand is contiguous,
/// or is an input with a stride of zero that points to [`COPIES`](Self::COPIES) copies of a value.
/// The one output is exactly an input, or overlaps none. No element has more than
/// [`WIDEST`](Self::WIDEST) bytes.
#[derive(Clone, Copy, Debug)]
pub struct DenseKernel {
    /// The kernel.
    pub run: unsafe fn(&Block<'_>),
    /// The same, writing past the caches. The output starts a line and is no input, and the caller
    /// holds a [`Fence`](crate::Fence).
    pub streaming: Option<unsafe fn(&Block<'_>)>,
}

impl DenseKernel {
    /// So many elements make whole registers and whole cache lines, whatever their size.
    pub const STEP: usize = 64;
    /// So many elements fill the widest step that a kernel takes.
    pub const COPIES: usize = 64;
    /// The largest item size.
    pub const WIDEST: usize = 16;
}
