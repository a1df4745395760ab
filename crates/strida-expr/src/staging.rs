//! A dense buffer that stands in for an input or an output, one piece at a time.

use strida_dtype::{DType, Result};
use strida_iter::raw::{Copier, Scratch};
use strida_kernel::cache::LINE;
use strida_kernel::{Block, Stream, Strided};

pub(crate) struct Staging {
    buffer: Scratch,
    copier: Copier,
    itemsize: usize,
}

impl Staging {
    /// Room for `len` elements.
    pub(crate) fn new(dtype: &DType, len: usize) -> Result<Self> {
        let buffer = Scratch::new(dtype, len)?;
        Ok(Self { buffer, copier: Copier::of(dtype), itemsize: dtype.itemsize() })
    }

    /// The buffer, for an output.
    pub(crate) fn rows(&self, columns: usize) -> Strided {
        self.buffer.rows(columns)
    }

    /// A piece of an input, with contiguous rows.
    ///
    /// # Safety
    /// `from` has these rows and columns, which fit the buffer.
    #[inline]
    pub(crate) unsafe fn fetch(&self, from: Strided, columns: usize, rows: usize) -> Strided {
        // SAFETY: the caller's promise.
        unsafe { self.copier.run(from, self.rows(columns), columns, rows) };
        self.rows(columns)
    }

    /// Copies the buffer to a piece of an output, with `stream` where that is whole lines.
    ///
    /// # Safety
    /// As for [`Copier::run`], and the buffer holds the piece. The caller holds the stream's fence.
    #[inline]
    pub(crate) unsafe fn store(
        &self,
        to: Strided,
        (columns, rows): (usize, usize),
        stream: Option<Stream>,
    ) {
        let (from, bytes) = (self.rows(columns), columns * self.itemsize);
        let whole_lines =
            rows == 1 && to.inner == from.inner && (to.ptr.addr() | bytes).is_multiple_of(LINE);
        // SAFETY: the caller's promise, and only whole lines are streamed.
        unsafe {
            match stream {
                Some(stream) if whole_lines => (stream.copy)(&Block::new(&[from, to], bytes, 1)),
                _ => self.copier.run(from, to, columns, rows),
            }
        }
    }
}
