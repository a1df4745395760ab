//! Runs the tasks of a [`Pass`].

use core::ops::Range;

use strida_dtype::Result;
use strida_iter::raw::{Scratch, TileBuffer};
use strida_kernel::{Block, Reduce, Strided};

use super::axes::Window;
use super::cascade::Cascade;
use super::pass::{PARTS, Pass};

/// One thread's working memory for a pass.
pub(super) struct Worker<'a> {
    pass: &'a Pass<'a>,
    buffer: Option<TileBuffer<'a>>,
    cascade: Option<Cascade<'a>>,
}

/// A window that the threads of one task share.
struct Shared(Window, Strided);

// SAFETY: the threads read the window, and each writes its own rows of the partial results.
unsafe impl Sync for Shared {}

impl<'a> Worker<'a> {
    pub(super) fn new(pass: &'a Pass<'a>) -> Result<Self> {
        let (width, joined) = (pass.lanes * pass.span, pass.rows() / pass.lanes);
        let buffered = if pass.whole_columns.is_some() {
            pass.span * pass.rows()
        } else {
            pass.piece.min(joined) * width
        };
        let buffer = pass.buffering.as_ref().map(|buffering| buffering.start(buffered));
        let cascade = pass
            .whole_columns
            .is_none()
            .then(|| Cascade::new(pass.combiner, joined, width, pass.piece));
        Ok(Self { pass, buffer: buffer.transpose()?, cascade: cascade.transpose()? })
    }

    /// Reduces `columns` columns of `window` into `result`.
    pub(super) unsafe fn reduce(
        &mut self,
        window: Window,
        result: Strided,
        columns: usize,
        threaded: bool,
    ) -> Result<()> {
        let Pass { combiner, lanes, seed, .. } = *self.pass;
        let n = self.pass.rows();
        // SAFETY: as for `Pass::run`. The plan sized the buffers for this many columns, and reads in
        // place only what is dense enough for the kernel or for joining rows.
        unsafe {
            let total = if let Some(kernel) = self.pass.whole_columns {
                let values = self.fetch(window.transposed(), n, columns)?;
                // A single element may have any stride.
                let inner =
                    if n == 1 { combiner.dtype().itemsize() as isize } else { values.inner };
                let values = Strided { inner, ..values };
                combiner.run(kernel, [values, result.transposed()], n, columns);
                result
            } else if let Some(few) = self.few(window, result, columns) {
                combiner.run(few, [window.input, result], columns, n);
                result
            } else {
                let total = if threaded {
                    self.in_parts(window, columns)?
                } else {
                    self.combine_rows(window, 0..n / lanes, columns)?
                };
                if !n.is_multiple_of(lanes) {
                    let tail =
                        self.fetch_joined(window.offset(n / lanes * lanes, 0), columns, n % lanes)?;
                    combiner.combine([total, tail, total], n % lanes * columns, 1)?;
                }
                for half in (0..lanes.ilog2()).rev().map(|level| columns << level) {
                    combiner.combine([total, total.offset(0, half), total], half, 1)?;
                }
                total
            };
            match seed {
                Some(seed) => combiner.combine(
                    [Strided::new(seed.as_item().as_ptr(), 0, 0), total, result],
                    columns,
                    1,
                )?,
                None if total.ptr != result.ptr => combiner.copier.run(total, result, columns, 1),
                None => {}
            }
        }
        Ok(())
    }

    /// The kernel that reduces a few rows in one pass, if the window suits it.
    fn few(
        &self,
        window: Window,
        result: Strided,
        columns: usize,
    ) -> Option<unsafe fn(&Block<'_>)> {
        let size = self.pass.combiner.dtype().itemsize();
        let suits = self.buffer.is_none()
            && (1..Reduce::LANES).contains(&self.pass.rows())
            && [window.input.inner, result.inner] == [size as isize; 2]
            && columns * size >= Reduce::NARROWEST;
        self.pass.combiner.kernel?.few.filter(|_| suits)
    }

    unsafe fn fetch(&mut self, window: Window, columns: usize, rows: usize) -> Result<Strided> {
        let Some(buffer) = &mut self.buffer else { return Ok(window.input) };
        // SAFETY: the caller's promise.
        unsafe { window.fetch(buffer, self.pass.filler, columns, rows) }
    }

    /// `rows` rows of the window, seen as joined rows.
    unsafe fn fetch_joined(
        &mut self,
        window: Window,
        columns: usize,
        rows: usize,
    ) -> Result<Strided> {
        // SAFETY: the caller's promise. One column is fetched as one row, which is the same elements.
        let values = unsafe {
            if columns == 1 && self.pass.lanes > 1 {
                self.fetch(window.transposed(), rows, 1)?
            } else {
                self.fetch(window, columns, rows)?
            }
        };
        Ok(match self.pass.lanes {
            1 => values,
            lanes => {
                Strided::dense(values.ptr, self.pass.combiner.dtype().itemsize(), lanes * columns)
            }
        })
    }

    /// The tree over a range of joined rows, which starts at a multiple of its rounded-up length.
    unsafe fn combine_rows(
        &mut self,
        window: Window,
        mut joined: Range<usize>,
        columns: usize,
    ) -> Result<Strided> {
        let Pass { lanes, piece, .. } = *self.pass;
        self.cascade().reset(lanes * columns);
        while !joined.is_empty() {
            let count = piece.min(1 << joined.len().ilog2());
            // SAFETY: the caller's promise; the counts are powers of two that never grow.
            unsafe {
                let rows = self.fetch_joined(
                    window.offset(joined.start * lanes, 0),
                    columns,
                    count * lanes,
                )?;
                self.cascade().push(rows, count)?;
            }
            joined.start += count;
        }
        self.cascade().finish()
    }

    /// The tree over all the joined rows, with its subtrees computed on several threads.
    unsafe fn in_parts(&mut self, window: Window, columns: usize) -> Result<Strided> {
        let pass = self.pass;
        let (joined, width) = (pass.rows() / pass.lanes, pass.lanes * columns);
        let len = joined.div_ceil(PARTS).next_power_of_two();
        let count = joined.div_ceil(len);
        let partials = Scratch::new(pass.combiner.dtype(), count * width)?;
        let shared = &Shared(window, partials.rows(width));
        pass.schedule.run(count, &|parts| {
            let (mut worker, Shared(window, partials)) = (Worker::new(pass)?, shared);
            // SAFETY: the caller's promise, and each part has its own row of the scratch.
            parts.into_iter().try_for_each(|part| unsafe {
                let total = worker.combine_rows(
                    *window,
                    part * len..joined.min((part + 1) * len),
                    columns,
                )?;
                pass.combiner.copier.run(total, partials.offset(part, 0), width, 1);
                Ok(())
            })
        })?;
        self.cascade().reset(width);
        for part in 0..count {
            // SAFETY: every part has been written, and there are no more of them than joined rows.
            unsafe { self.cascade().push(shared.1.offset(part, 0), 1)? };
        }
        self.cascade().finish()
    }

    fn cascade(&mut self) -> &mut Cascade<'a> {
        self.cascade.as_mut().expect("a pass that combines rows has a cascade")
    }
}
