//! The plan for reducing one axis by the [tree](super::tree), and its split into tasks.

use strida_dtype::{DType, Kind, Result, Scalar};
use strida_iter::raw::{Buffering, LanePlan, Source, buffer_len, tile_len};
use strida_iter::{Schedule, buffer_size};
use strida_kernel::rows::gathers_by_vectors;
use strida_kernel::{Block, Reduce, Strided, WideningReduce};

use super::Reduction;
use super::axes::{Axes, INPUT, MASK, RESULT, Window};
use super::cascade::Combiner;
use super::worker::Worker;

const LANES: usize = Reduce::LANES;
/// So many buffers and rows of partial results share the first-level cache.
const BUFFERS: usize = 4;
/// The bytes of a row from which the processor foresees the reads by itself.
const LONG_ROW: usize = 2 << 10;
/// Elements that span this many bytes do not stay in the second-level cache.
const UNCACHED: usize = 2 << 20;
/// The bytes that narrow rows of whole numbers are joined up to.
const JOINED_BYTES: usize = 256;
/// A widening kernel cannot share a column out, but is as fast as this many threads with buffers.
const WIDENING_GAIN: usize = 4;
/// A task of fewer elements than this takes longer to start than to run.
const SMALL_TASK: usize = 64;
/// From this length on, narrow elements that vectors can copy are better not gathered one by one.
const WORTH_BUFFERING: usize = 4096;
/// Long columns are cut into about this many parts when there are too few columns for the threads.
pub(super) const PARTS: usize = 32;

/// The elements that a pass reads.
pub(super) struct PassInput<'a> {
    source: Source<'a>,
    /// Whether the loop can read them as they are.
    ready: bool,
    /// A kernel that can, if the loop cannot.
    widening: Option<WideningReduce>,
    /// What masked-out elements count as, if there is a mask.
    filler: Option<&'a Scalar>,
}

impl<'a> PassInput<'a> {
    pub(super) fn of(reduction: &'a Reduction<'_>) -> Self {
        let Reduction { input, mask, identity, reducer, .. } = reduction;
        let (dtype, unmasked) = (input.dtype(), mask.is_none());
        // A loop for bools takes any byte but zero for true, and the seed passes every result through it.
        let are_truths = reducer.accumulator().holds::<bool>()
            && (dtype.holds::<u8>() || dtype.holds::<i8>())
            && reduction.seed.is_some()
            && reducer.widening(dtype).is_some();
        let wanted = if are_truths { dtype } else { reducer.accumulator() };
        let ready = unmasked && input.buffer_reason(wanted).is_none();
        let readable =
            !ready && unmasked && !dtype.is_swapped() && input.buffer_reason(dtype).is_none();
        let widening = readable.then(|| reducer.widening(dtype)).flatten();
        Self { source: *input, ready, widening, filler: mask.and(identity.as_ref()) }
    }

    pub(super) fn ready(dtype: &'a DType) -> Self {
        Self { source: Source::scratch(dtype), ready: true, widening: None, filler: None }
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

/// The function of `kernel` that reads `len` elements of `size` bytes where they are, `step` apart,
/// unless a buffer is faster.
#[inline]
pub(super) fn gathered(
    kernel: &Reduce,
    (len, step): (usize, isize),
    size: usize,
) -> Option<unsafe fn(&Block<'_>)> {
    // A kernel can load every other element with vectors of its own.
    let is_buffered = size < 8
        && len >= WORTH_BUFFERING
        && gathers_by_vectors(step, size)
        && step != 2 * size as isize;
    kernel.gathered.filter(|_| len >= LANES && !is_buffered)
}

/// The plan for reducing one axis.
pub(super) struct Pass<'a> {
    pub(super) combiner: &'a Combiner<'a>,
    plan: LanePlan,
    pub(super) seed: Option<&'a Scalar>,
    pub(super) filler: Option<&'a Scalar>,
    /// Set if the elements go through a buffer.
    pub(super) buffering: Option<Buffering<'a>>,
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
    pub(super) schedule: Schedule,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        combiner: &'a Combiner<'a>,
        input: &PassInput<'a>,
        mut axes: Axes,
        seed: Option<&'a Scalar>,
    ) -> Result<Self> {
        widen_columns(&mut axes);
        let plan = LanePlan::from_loops(&axes.reduced, axes.kept);
        let (n, m, inner) = (plan.rows(), plan.columns(), plan.is_inner());
        let Strided { inner: across, outer: down, .. } = plan.plane(INPUT);
        let (source, dtype, count) = (input.source, combiner.dtype(), n * plan.count());
        let (size, cost) = (dtype.itemsize().max(1), combiner.context.kernel().cost() / 2.0);
        let lanes = match () {
            () if n < LANES || (!inner && m >= LANES) => 1,
            () => lanes_for(dtype, n, if inner { 1 } else { m }),
        };
        let is_far = count.saturating_mul(across.unsigned_abs()) >= UNCACHED;
        let along_rows = combiner.kernel.and_then(|kernel| kernel.rows);
        let use_kernel = inner && along_rows.is_some();
        let dense = match (use_kernel || (inner && lanes > 1), lanes > 1) {
            (true, _) => down == size as isize || n == 1,
            (false, true) => across == size as isize && down == (m * size) as isize,
            // Unless a kernel gathers them, strided rows from beyond the caches are best read into a buffer.
            (false, false) => {
                across == size as isize
                    || combiner.kernel.is_none_or(|it| it.gathered_groups.is_some() && m >= LANES)
                    || !is_far
                    || n < Reduce::GROUP
            }
        };
        let direct = match input.widening {
            Some(WideningReduce(kernel)) => Some(kernel).filter(|_| {
                n >= WideningReduce::SHORTEST && down == source.dtype().itemsize() as isize
            }),
            None if input.ready && !dense => {
                combiner.kernel.and_then(|it| gathered(&it, (n, down), size))
            }
            None => None,
        };
        let direct = direct.filter(|_| {
            let gain = if input.widening.is_some() { WIDENING_GAIN } else { 1 };
            inner
                && (plan.count() >= PARTS
                    || source.schedule(dtype, 2.0 * cost * count as f32).threads() <= gain)
        });
        let in_place = (input.ready && dense) || direct.is_some();
        let buffering = (!in_place).then(|| source.buffering(dtype, count)).transpose()?;
        let cost = cost + buffering.as_ref().map_or(0.0, Buffering::cost);
        let schedule = source.schedule(dtype, cost * count as f32);

        let sharing = if inner { BUFFERS / 2 } else { BUFFERS };
        let (cached, buffer) = (tile_len(size, 1), buffer_len(size, sharing).max(LANES).max(lanes));
        // Wide rows are fetched a whole group at a time, which takes a larger buffer.
        let group_buffer = (Reduce::GROUP * buffer).min(buffer_size()).max(LANES);
        // If rows from beyond the caches shrink on their way into the buffer, reading them takes the time,
        // and is fastest along whole rows.
        let is_long = is_far && across.unsigned_abs() > size && m > group_buffer / Reduce::GROUP;
        let group = if is_long && !in_place { 1 } else { Reduce::GROUP };
        let few_columns = schedule.is_parallel() && plan.count() < PARTS;
        let whole = use_kernel && !few_columns && (in_place || n <= buffer);
        let whole_columns = direct.or(along_rows.filter(|_| whole));
        let span = match (whole_columns.is_some(), lanes > 1) {
            (true, _) if in_place => (4 * cached / n).clamp(1, buffer),
            (true, _) => buffer / n,
            (false, true) if inner => 1,
            (false, true) => m,
            (false, false) if in_place => tile_len(size, 2),
            (false, false) => group_buffer / group,
        }
        .min(m);
        let fitting = if in_place {
            // Only short rows need the kernel that takes several groups, and asks for the next.
            let rows = if span * size >= LONG_ROW { 0 } else { cached / (lanes * span) };
            rows.max(Reduce::GROUP)
        } else {
            (buffer / (lanes * span)).max(if lanes == 1 { group } else { 1 })
        };
        let piece = 1 << fitting.max(1).ilog2();
        let filler = input.filler;
        Ok(Self {
            combiner,
            plan,
            seed,
            filler,
            buffering,
            inner,
            whole_columns,
            span,
            lanes,
            piece,
            schedule,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.plan.rows()
    }

    /// # Safety
    /// The axes describe valid input elements, a mask if there is a filler, and a writable result.
    pub(super) unsafe fn run(&self) -> Result<()> {
        // With too few spans for the threads, each span's rows are shared out instead.
        let in_parts =
            self.whole_columns.is_none() && !self.schedule.is_filled_by(self.plan.spans(self.span));
        self.plan.run(self.span, if in_parts { Schedule::SERIAL } else { self.schedule }, || {
            let mut worker = Worker::new(self)?;
            Ok(move |span: &[Strided], columns| {
                let window = Window { input: span[INPUT], mask: span[MASK] };
                // SAFETY: the caller's promise; each span has its own part of the result.
                unsafe {
                    worker.reduce(window, Strided { outer: 0, ..span[RESULT] }, columns, in_parts)
                }
            })
        })
    }
}
