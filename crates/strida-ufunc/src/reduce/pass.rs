//! The plan for reducing one axis by the [tree](super::tree), and its split into tasks.

use strida_dtype::{DType, Kind, Result, Scalar};
use strida_iter::buffer_size;
use strida_iter::threads::{num_threads, split, threads_for};
use strida_kernel::{Block, Reduce, Strided, WideningReduce};

use super::Reduction;
use super::cascade::Combiner;
use super::elements::{Feed, Origin};
use super::source::{Axes, INPUT, RESULT, Window};
use super::worker::Worker;

const LANES: usize = Reduce::LANES;
/// The bytes of a buffer, and of a row of partial results: a few stay in the first-level cache.
const BUFFER_BYTES: usize = 8 << 10;
/// The bytes in a piece that is read in place.
const PIECE_BYTES: usize = 32 << 10;
/// The bytes of a row from which the processor foresees the reads by itself.
const LONG_ROW: usize = 2 << 10;
/// The bytes that narrow rows of whole numbers are joined up to.
const JOINED_BYTES: usize = 256;
/// A widening kernel cannot share a column out, but is as fast as this many threads with buffers.
const WIDENING_GAIN: usize = 4;
/// A task of fewer elements than this takes longer to start than to run.
const SMALL_TASK: usize = 64;
/// Long columns are cut into about this many parts when there are too few columns for the threads.
pub(super) const PARTS: usize = 32;

/// The elements that a pass reads.
pub(super) struct Source<'a> {
    origin: Origin<'a>,
    /// Whether the loop can read them as they are.
    ready: bool,
    /// A kernel that can, if the loop cannot.
    widening: Option<WideningReduce>,
    /// What masked-out elements count as, if there is a mask.
    filler: Option<&'a Scalar>,
}

impl<'a> Source<'a> {
    pub(super) fn of(reduction: &'a Reduction<'_>) -> Self {
        let Reduction { input, mask, identity, reducer, .. } = reduction;
        let ready = mask.is_none() && input.buffer_reason(reducer.accumulator()).is_none();
        let (dtype, unmasked) = (input.dtype(), mask.is_none());
        let readable =
            !ready && unmasked && !dtype.is_swapped() && input.buffer_reason(dtype).is_none();
        let widening = readable.then(|| reducer.widening(dtype)).flatten();
        Self { origin: input.origin, ready, widening, filler: mask.and(identity.as_ref()) }
    }

    pub(super) fn ready(dtype: &'a DType) -> Self {
        Self { origin: Origin::stored(dtype), ready: true, widening: None, filler: None }
    }
}

/// If rows and columns are both few, a task would be mostly overhead, so the longest kept axis
/// becomes the columns.
fn widen_columns(Axes { kept, reduced }: &mut Axes) {
    let longest = (0..kept.depth()).max_by_key(|&axis| kept.len(axis));
    if let Some(axis) = longest
        .filter(|&axis| kept.len(0) * reduced.len(0) < SMALL_TASK && kept.len(axis) >= SMALL_TASK)
    {
        kept.move_inward(axis, 0);
    }
}

/// How many of `rows` narrow rows are joined into one. Whole numbers give the same in any order, so
/// they need not keep to the tree, and can fill several registers.
fn lanes_for(dtype: &DType, rows: usize, columns: usize) -> usize {
    let exact = dtype.kind() == Kind::Bool || dtype.kind().is_integer();
    let filling = (JOINED_BYTES / (columns * dtype.itemsize()).max(1)).next_power_of_two();
    if exact && rows >= Reduce::GROUP * filling { filling.max(LANES) } else { LANES }
}

/// The plan for reducing one axis.
pub(super) struct Pass<'a> {
    pub(super) combiner: &'a Combiner<'a>,
    axes: Axes,
    pub(super) seed: Option<&'a Scalar>,
    pub(super) filler: Option<&'a Scalar>,
    /// Set if the elements go through a buffer.
    pub(super) transfer: Option<Feed<'a>>,
    /// Whether the reduced axis is the faster one.
    pub(super) inner: bool,
    /// The kernel that reduces many columns in one call, unless a cascade takes them.
    pub(super) whole_columns: Option<unsafe fn(&Block<'_>)>,
    /// The columns of one task.
    pub(super) span: usize,
    /// The rows that are joined into one row of the cascade.
    pub(super) lanes: usize,
    /// The most joined rows that the cascade takes at a time.
    pub(super) piece: usize,
    pub(super) threads: usize,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        combiner: &'a Combiner<'a>,
        source: &Source<'a>,
        mut axes: Axes,
        seed: Option<&'a Scalar>,
    ) -> Result<Self> {
        widen_columns(&mut axes);
        let (n, m) = (axes.reduced.len(0), axes.kept.len(0));
        let (down, across) = (axes.reduced.stride(0, INPUT), axes.kept.stride(0, INPUT));
        let (dtype, count) = (combiner.dtype(), n * axes.kept.count_from(0));
        let size = dtype.itemsize().max(1);
        let inner = m == 1 || (n > 1 && down.unsigned_abs() < across.unsigned_abs());
        let lanes = match () {
            () if n < LANES || (!inner && m >= LANES) => 1,
            () => lanes_for(dtype, n, if inner { 1 } else { m }),
        };
        let use_kernel = inner && combiner.kernel.is_some();
        let dense = match (use_kernel || (inner && lanes > 1), lanes > 1) {
            (true, _) => down == size as isize || n == 1,
            (false, true) => across == size as isize && down == (m * size) as isize,
            (false, false) => true,
        };
        let widening = source.widening.filter(|_| {
            inner
                && n >= WideningReduce::SHORTEST
                && down == source.origin.dtype.itemsize() as isize
                && (count / n >= PARTS || num_threads() <= WIDENING_GAIN)
        });
        let in_place = (source.ready && dense) || widening.is_some();
        let transfer = (!in_place).then(|| source.origin.feed(dtype, count)).transpose()?;
        let cost =
            combiner.context.kernel().cost() / 2.0 + transfer.as_ref().map_or(0.0, Feed::cost);
        let threads = if dtype.is_plain() && source.origin.is_plain() {
            threads_for(cost * count as f32)
        } else {
            1
        };

        let buffer = (BUFFER_BYTES / size).min(buffer_size()).max(LANES).max(lanes);
        // Wide rows are fetched a whole group at a time, which takes a larger buffer.
        let group_buffer = (Reduce::GROUP * buffer).min(buffer_size()).max(LANES);
        let few_columns = threads > 1 && axes.kept.count_from(0) < PARTS;
        let whole = use_kernel && !few_columns && (in_place || n <= buffer);
        let whole_columns = match widening {
            Some(WideningReduce(kernel)) => Some(kernel),
            None => combiner.kernel.filter(|_| whole).map(|kernel| kernel.rows),
        };
        let span = match (whole_columns.is_some(), lanes > 1) {
            (true, _) if in_place => (4 * PIECE_BYTES / size / n).clamp(1, buffer),
            (true, _) => buffer / n,
            (false, true) if inner => 1,
            (false, true) => m,
            (false, false) if in_place => (2 * BUFFER_BYTES / size).max(1),
            (false, false) => group_buffer / Reduce::GROUP,
        }
        .min(m);
        let fitting = if in_place {
            // Only short rows need the kernel that takes several groups, and asks for the next.
            let rows =
                if span * size >= LONG_ROW { 0 } else { PIECE_BYTES / size / (lanes * span) };
            rows.max(Reduce::GROUP)
        } else {
            (buffer / (lanes * span)).max(if lanes == 1 { Reduce::GROUP } else { 1 })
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

    pub(super) fn rows(&self) -> usize {
        self.axes.reduced.len(0)
    }

    /// # Safety
    /// The axes describe valid input elements, a mask if there is a filler, and a writable result.
    pub(super) unsafe fn run(&self) -> Result<()> {
        let Axes { kept, reduced } = &self.axes;
        let (m, per_plane) = (kept.len(0), kept.len(0).div_ceil(self.span));
        let tasks = per_plane * kept.count_from(1);
        let share_columns = self.whole_columns.is_none() && tasks < 2 * self.threads;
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
