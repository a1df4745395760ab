//! Reduction by a pairwise tree.
//!
//! Each pass removes one axis, the longest first, so that what is left for the next is small. A
//! pass sees `n` rows (the reduced axis) of `m` columns (the innermost kept axis):
//!
//! - If the reduced axis is the faster one, each column is reduced alone, as [`Reduce`]'s `row`.
//! - Otherwise whole rows are combined, which vectorises across the columns. Rows too narrow for
//!   that are first joined sixteen at a time, and the sixteen lanes folded at the end. With one
//!   column, that is `row` again.
//!
//! So the tree follows from shape and strides alone. Kernels, buffers and threads only change who
//! computes which of its nodes.

use std::ops::Range;

use strida_dtype::{DType, Result, Scalar};
use strida_iter::engine::{Mover, Nest, Place, Scratch, Transfer, buffer_reason};
use strida_iter::threads::{split, threads_for};
use strida_iter::{BufferReason, buffer_size};
use strida_kernel::{Backend, Context, Reduce, Strided};

use super::Reduction;
use super::cascade::{Cascade, Combiner};
use super::source::{Axes, Fetcher, INPUT, MASK, RESULT, Window};

const LANES: usize = Reduce::LANES;
/// The bytes of a buffer, and of a row of partial results: a few stay in the first-level cache.
const BUFFER_BYTES: usize = 8 << 10;
/// The bytes in a piece that is read in place.
const PIECE_BYTES: usize = 32 << 10;
/// Long columns are cut into about this many parts when there are too few columns for the threads.
const PARTS: usize = 32;

/// # Safety
/// `axes` are those of the reduction, whose input is not empty, and the result is writable.
pub(super) unsafe fn reduce(reduction: &Reduction<'_>, mut axes: Axes) -> Result<()> {
    let combiner = combiner(reduction)?;
    let mut source = Source::of(reduction);
    let mut _partials = None;
    loop {
        longest_first(&mut axes);
        if axes.reduced.depth() <= 1 {
            // SAFETY: the caller's promise, or the last pass wrote the partial results.
            return unsafe { Pass::new(&combiner, &source, axes, reduction.seed.as_ref())?.run() };
        }
        let partials =
            Scratch::new(combiner.dtype(), axes.kept.count_from(0) * axes.reduced.count_from(1))?;
        let (now, next) = split_off_pass(&axes, partials.as_ptr(), combiner.dtype().itemsize());
        // SAFETY: as above, and the scratch has an element for each position of the other axes.
        unsafe { Pass::new(&combiner, &source, now, None)?.run()? };
        (axes, source, _partials) = (next, Source::ready(combiner.dtype()), Some(partials));
    }
}

/// What `explain` tells of the pass that reads the input.
pub(super) struct Summary {
    pub(super) words: String,
    pub(super) buffered: Option<BufferReason>,
    pub(super) backend: Option<Backend>,
}

pub(super) fn first_pass(reduction: &Reduction<'_>, axes: &mut Axes) -> Result<Summary> {
    let combiner = combiner(reduction)?;
    longest_first(axes);
    let passes = axes.reduced.depth().max(1);
    let first = if passes > 1 {
        split_off_pass(axes, std::ptr::null_mut(), combiner.dtype().itemsize()).0
    } else {
        axes.clone()
    };
    let pass = Pass::new(&combiner, &Source::of(reduction), first, None)?;
    let mut words =
        format!("pairwise tree along the {} axis", if pass.inner { "inner" } else { "outer" });
    if passes > 1 {
        words += &format!(", in the first of {passes} passes");
    }
    if pass.threads > 1 {
        words += &format!(", on {} threads", pass.threads);
    }
    let buffered = pass.transfer.is_some().then_some(BufferReason::Scattered);
    Ok(Summary {
        words,
        buffered,
        backend: reduction.reducer.kernel::<Reduce>().map(|kernel| kernel.backend()),
    })
}

fn combiner<'a>(reduction: &'a Reduction<'_>) -> Result<Combiner<'a>> {
    let reducer = &reduction.reducer;
    Ok(Combiner {
        context: Context::new(&reducer.dispatch.kernel, &reducer.dtypes, &[])?,
        kernel: reducer.kernel::<Reduce>().map(|kernel| **kernel),
        mover: Mover::new(reducer.accumulator(), false, 0),
    })
}

/// Runs the reduced axes forward in memory, merges them, and brings the longest innermost.
fn longest_first(Axes { kept, reduced }: &mut Axes) {
    reduced.sort_by(INPUT);
    reduced.run_forward();
    reduced.coalesce();
    if let Some(longest) = (0..reduced.depth()).rev().max_by_key(|&axis| reduced.len(axis)) {
        reduced.move_inward(longest, 0);
    }
    *kept = kept.starting_at(&[INPUT, RESULT, MASK].map(|operand| reduced.first(operand)));
}

/// The pass over the innermost reduced axis into `partials`, and the axes that are left after it.
fn split_off_pass(
    Axes { kept, reduced }: &Axes,
    partials: *mut u8,
    itemsize: usize,
) -> (Axes, Axes) {
    let mut others: Vec<_> = (0..kept.depth())
        .map(|axis| (kept, axis))
        .chain((1..reduced.depth()).map(|axis| (reduced, axis)))
        .collect();
    others.sort_by_key(|(nest, axis)| nest.stride(*axis, INPUT).unsigned_abs());
    let empty = |firsts: [*mut u8; 3]| Axes { kept: Nest::new(firsts), reduced: Nest::new(firsts) };
    let mut now = empty([kept.first(INPUT), partials, kept.first(MASK)]);
    let mut next = empty([partials, kept.first(RESULT), std::ptr::null_mut()]);
    now.reduced.push(reduced.len(0), [reduced.stride(0, INPUT), 0, reduced.stride(0, MASK)]);
    let mut step = itemsize as isize;
    for (nest, axis) in others {
        let len = nest.len(axis);
        now.kept.push(len, [nest.stride(axis, INPUT), step, nest.stride(axis, MASK)]);
        let later = if std::ptr::eq(nest, kept) { &mut next.kept } else { &mut next.reduced };
        later.push(len, [step, nest.stride(axis, RESULT), 0]);
        step *= len as isize;
    }
    now.kept.coalesce();
    next.kept.coalesce();
    (now, next)
}

/// The elements that a pass reads.
struct Source<'a> {
    dtype: &'a DType,
    aligned: bool,
    /// Whether the loop can read them as they are.
    ready: bool,
    /// What masked-out elements count as, if there is a mask.
    filler: Option<&'a Scalar>,
}

impl<'a> Source<'a> {
    fn of(reduction: &'a Reduction<'_>) -> Self {
        let Reduction { input, mask, identity, reducer, .. } = reduction;
        let ready =
            mask.is_none() && buffer_reason(&Place::from(*input), reducer.accumulator()).is_none();
        Self {
            dtype: input.dtype(),
            aligned: input.flags().aligned(),
            ready,
            filler: mask.and(identity.as_ref()),
        }
    }

    fn ready(dtype: &'a DType) -> Self {
        Self { dtype, aligned: true, ready: true, filler: None }
    }
}

/// The plan for reducing one axis.
struct Pass<'a> {
    combiner: &'a Combiner<'a>,
    axes: Axes,
    seed: Option<&'a Scalar>,
    filler: Option<&'a Scalar>,
    /// Set if the elements go through a buffer.
    transfer: Option<Transfer>,
    /// Whether the reduced axis is the faster one.
    inner: bool,
    /// Whether the kernel reduces many columns in one call, as opposed to a cascade taking them.
    whole_columns: bool,
    /// The columns of one task.
    span: usize,
    /// The rows that are joined into one row of the cascade.
    lanes: usize,
    /// The most joined rows that the cascade takes at a time.
    piece: usize,
    threads: usize,
}

impl<'a> Pass<'a> {
    fn new(
        combiner: &'a Combiner<'a>,
        source: &Source<'a>,
        axes: Axes,
        seed: Option<&'a Scalar>,
    ) -> Result<Self> {
        let (n, m) = (axes.reduced.len(0), axes.kept.len(0));
        let (down, across) = (axes.reduced.stride(0, INPUT), axes.kept.stride(0, INPUT));
        let (dtype, count) = (combiner.dtype(), n * axes.kept.count_from(0));
        let size = dtype.itemsize().max(1);
        let inner = m == 1 || (n > 1 && down.unsigned_abs() < across.unsigned_abs());
        let lanes = if n >= LANES && (inner || m < LANES) { LANES } else { 1 };
        let use_kernel = inner && combiner.kernel.is_some();
        let dense = match (use_kernel || (inner && lanes > 1), lanes > 1) {
            (true, _) => down == size as isize || n == 1,
            (false, true) => across == size as isize && down == (m * size) as isize,
            (false, false) => true,
        };
        let in_place = source.ready && dense;
        let transfer = (!in_place)
            .then(|| Transfer::new((source.dtype, source.aligned), (dtype, true), count))
            .transpose()?;
        let cost =
            combiner.context.kernel().cost() / 2.0 + transfer.as_ref().map_or(0.0, Transfer::cost);
        let threads = if dtype.is_plain() && source.dtype.is_plain() {
            threads_for(cost * count as f32)
        } else {
            1
        };

        let buffer = (BUFFER_BYTES / size).min(buffer_size()).max(LANES);
        let few_columns = threads > 1 && axes.kept.count_from(0) < PARTS;
        let whole_columns = use_kernel && !few_columns && (in_place || n <= buffer);
        let span = match (whole_columns, lanes > 1) {
            (true, _) if in_place => (4 * PIECE_BYTES / size / n).clamp(1, buffer),
            (true, _) => buffer / n,
            (false, true) if inner => 1,
            (false, true) => m,
            (false, false) if in_place => (2 * BUFFER_BYTES / size).max(1),
            (false, false) => buffer / 2,
        }
        .min(m);
        let fitting = if in_place {
            (PIECE_BYTES / size / (lanes * span)).max(Reduce::GROUP)
        } else {
            buffer / (lanes * span)
        };
        let piece = 1 << fitting.max(1).ilog2();
        Ok(Self {
            combiner,
            axes,
            seed,
            filler: source.filler,
            transfer,
            inner,
            whole_columns,
            span,
            lanes,
            piece,
            threads,
        })
    }

    fn rows(&self) -> usize {
        self.axes.reduced.len(0)
    }

    /// # Safety
    /// The axes describe valid input elements, a mask if there is a filler, and a writable result.
    unsafe fn run(&self) -> Result<()> {
        let Axes { kept, reduced } = &self.axes;
        let (m, per_plane) = (kept.len(0), kept.len(0).div_ceil(self.span));
        let tasks = per_plane * kept.count_from(1);
        let share_columns = !self.whole_columns && tasks < 2 * self.threads;
        split(tasks, if share_columns { 1 } else { self.threads }, &|tasks| {
            let mut worker = Worker::new(self)?;
            let mut task = tasks.start;
            kept.for_each_from(1, task / per_plane..tasks.end.div_ceil(per_plane), |pointers| {
                let window = Window::new(pointers, |i| kept.stride(0, i), |i| reduced.stride(0, i));
                let result = Strided::new(pointers[RESULT], kept.stride(0, RESULT), 0);
                let spans = task % per_plane..per_plane.min(task % per_plane + tasks.end - task);
                task += spans.len();
                spans.map(|span| span * self.span).try_for_each(|column| {
                    let (window, result) = (window.offset(0, column), result.offset(0, column));
                    // SAFETY: the caller's promise; each task has its own part of the result.
                    unsafe {
                        worker.reduce(
                            window,
                            result,
                            self.span.min(m - column),
                            share_columns && self.threads > 1,
                        )
                    }
                })
            })
        })
    }
}

/// One thread's working memory for a pass.
struct Worker<'a> {
    pass: &'a Pass<'a>,
    fetcher: Option<Fetcher<'a>>,
    cascade: Option<Cascade<'a>>,
}

/// A window that the threads of one task share.
struct Shared(Window, Strided);

// SAFETY: the threads read the window, and each writes its own rows of the partial results.
unsafe impl Sync for Shared {}

impl<'a> Worker<'a> {
    fn new(pass: &'a Pass<'a>) -> Result<Self> {
        let (width, joined) = (pass.lanes * pass.span, pass.rows() / pass.lanes);
        let buffered = if pass.whole_columns {
            pass.span * pass.rows()
        } else {
            pass.piece.min(joined) * width
        };
        let fetcher = pass
            .transfer
            .as_ref()
            .map(|transfer| Fetcher::new(transfer, pass.combiner.dtype(), buffered, pass.filler));
        let cascade =
            (!pass.whole_columns).then(|| Cascade::new(pass.combiner, joined, width, pass.piece));
        Ok(Self { pass, fetcher: fetcher.transpose()?, cascade: cascade.transpose()? })
    }

    /// Reduces `columns` columns of `window` into `result`.
    unsafe fn reduce(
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
            let total = if let Some(kernel) = combiner.kernel.filter(|_| self.pass.whole_columns) {
                let values = self.fetch(window.transposed(), n, columns)?;
                let values = Strided { inner: combiner.dtype().itemsize() as isize, ..values };
                combiner.run(kernel.rows, [values, result.transposed()], n, columns);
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
                None if total.ptr != result.ptr => combiner.mover.run(total, result, columns, 1),
                None => {}
            }
        }
        Ok(())
    }

    unsafe fn fetch(&mut self, window: Window, columns: usize, rows: usize) -> Result<Strided> {
        // SAFETY: the caller's promise.
        self.fetcher
            .as_mut()
            .map_or(Ok(window.input), |fetcher| unsafe { fetcher.fetch(window, columns, rows) })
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
        split(count, pass.threads, &|parts| {
            let (mut worker, Shared(window, partials)) = (Worker::new(pass)?, shared);
            // SAFETY: the caller's promise, and each part has its own row of the scratch.
            parts.into_iter().try_for_each(|part| unsafe {
                let total = worker.combine_rows(
                    *window,
                    part * len..joined.min((part + 1) * len),
                    columns,
                )?;
                pass.combiner.mover.run(total, partials.offset(part, 0), width, 1);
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
