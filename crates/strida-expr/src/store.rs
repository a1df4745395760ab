//! Copies a result from its register to its output.

use strida_dtype::DType;
use strida_iter::raw::Copier;
use strida_kernel::cache::LINE;
use strida_kernel::{Block, Fence, Stream, Strided};

/// The copy for one output, with streaming stores if they pay.
pub(crate) struct Store {
    copier: Copier,
    stream: Option<Stream>,
    itemsize: usize,
}

impl Store {
    pub(crate) fn new(dtype: &DType, streams: bool) -> Self {
        let streams = streams && dtype.is_plain() && dtype.itemsize() > 0;
        let stream = streams.then(Stream::find).flatten();
        let copier = Copier::of(dtype);
        Self { copier, stream, itemsize: dtype.itemsize() }
    }

    pub(crate) fn fence(&self) -> Option<Fence> {
        // SAFETY: a registered kernel can run on this processor.
        self.stream.map(|stream| unsafe { stream.begin() })
    }

    /// The elements from `output` to the next cache line, if it streams and is not at one.
    pub(crate) fn lead(&self, output: *mut u8) -> Option<usize> {
        let bytes = output.addr().wrapping_neg() % LINE;
        self.stream.map(|_| bytes / self.itemsize).filter(|&elements| elements > 0)
    }

    /// # Safety
    /// As for [`Copier::run`], with a dense source. A [`Fence`] is dropped before `to` is used again.
    #[inline]
    pub(crate) unsafe fn run(&self, from: Strided, to: Strided, columns: usize, rows: usize) {
        let bytes = columns * self.itemsize;
        let whole_lines =
            rows == 1 && to.inner == from.inner && (to.ptr.addr() | bytes).is_multiple_of(LINE);
        // SAFETY: the caller's promise, and only whole lines are streamed.
        unsafe {
            match self.stream {
                Some(stream) if whole_lines => (stream.copy)(&Block::new(&[from, to], bytes, 1)),
                _ => self.copier.run(from, to, columns, rows),
            }
        }
    }
}
