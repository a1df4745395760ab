//! The plan for elementwise work.
//!
//! Planning goes through named stages, each of which only rearranges the [`Traversal`]:
//!
//! 1. **Broadcast.** An operand gets stride 0 along the axes that it lacks.
//! 2. **Sort.** The axes go in the memory order of the first output, or else of the first input, and
//!    run forward where they can.
//! 3. **Coalesce.** Axes that every operand crosses without a jump become one.
//! 4. **Tile.** If an input is laid out across the inner axis, its own fast axis comes second, and
//!    the two are walked in tiles that the cache can hold.
//! 5. **Fold.** If the two innermost axes are both short, they become one row.
//! 6. **Buffer.** Operands that the loop cannot read in place, or only slowly, go through buffers.
//! 7. **Split.** If the estimated cost pays for threads, the tiles become their tasks.
//!
//! A kernel gets the two innermost axes as one block.

mod chained;
mod describe;
mod fold;
mod run;

use core::ops::Range;

pub use describe::Strategy;
pub use run::Runner;
use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_kernel::Strided;
use strida_kernel::cache::LINE;

use self::fold::Fold;
use crate::buffer_size::{block_len, buffer_size, tile_len};
use crate::masked::selected_runs;
use crate::place::{BufferReason, Place};
use crate::schedule::Schedule;
use crate::tiles::Visitor;
use crate::transfer::Transfer;
use crate::traversal::Traversal;

/// An output of this many bytes outgrows the caches, so it is better written around them.
const STREAM_FROM: usize = 16 << 20;

/// Fewer elements than this stay in the cache however they are walked.
pub(crate) const TILE_FROM: usize = 4096;
/// Fewer rows than this are not worth packing, however short they are.
pub(crate) const PACK_FROM: usize = 32;
/// A plane of a copy with this few rows takes about as long to start as to copy.
const FEW_ROWS: usize = 4;
/// The rows of a tile, which is one task.
const TILE_ROWS: usize = 256;
/// Rows shorter than this cost more to start than to compute, so they are packed into long ones.
const SHORT_ROW: usize = 16;
/// Packing a row that only repeats is done once, so it pays for longer rows too.
const SHORT_REPEATED_ROW: usize = 128;
/// A column, or an operand that is turned anyway, is packed up to that length too, unless a row has
/// this many bytes.
const SHORT_SPREAD_BYTES: usize = 512;
/// The most elements in one task of a plan that is split over threads, and its longest time in
/// nanoseconds.
const TASK_LEN: usize = 4096;
const TASK_TIME: f32 = 100_000.0;

/// Elementwise work, for [`Plan::new`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The shape that every operand broadcasts to. Outputs have exactly this shape.
    pub shape: &'a [usize],
    /// The inputs, then the outputs, then the mask if there is one.
    pub places: &'a [Place<'a>],
    /// The number of inputs.
    pub inputs: usize,
    /// The dtypes that the loop needs for the inputs and outputs.
    pub dtypes: &'a [DType],
    /// The loop's rough time per element, in nanoseconds.
    pub cost: f32,
    /// The dtypes of any other values that the loop makes.
    pub intermediates: &'a [DType],
    /// Whether the loop [takes columns](strida_kernel::Loop::takes_columns).
    pub takes_columns: bool,
    /// Whether the elements must be visited in C order, whatever their order in memory.
    pub keeps_order: bool,
}

impl<'a> Request<'a> {
    /// A request with these fields, and no intermediate values.
    #[inline]
    pub fn new(
        shape: &'a [usize],
        places: &'a [Place<'a>],
        inputs: usize,
        dtypes: &'a [DType],
        cost: f32,
    ) -> Self {
        let (takes_columns, keeps_order) = (false, false);
        Self { shape, places, inputs, dtypes, cost, intermediates: &[], takes_columns, keeps_order }
    }
}

/// How an elementwise operation walks its operands.
#[derive(Clone, Debug)]
pub struct Plan {
    loops: Traversal,
    inputs: usize,
    masked: bool,
    buffers: SmallVec<[Buffer; 0]>,
    /// Short rows are laid end to end, so that the loop sees one long row.
    packed: bool,
    /// The most elements in a buffered block.
    block: usize,
    tiled: bool,
    /// The rows and columns of one task.
    task: (usize, usize),
    schedule: Schedule,
}

/// An operand that goes through a buffer.
#[derive(Clone, Debug)]
struct Buffer {
    operand: usize,
    reason: BufferReason,
    /// The size of the operand's own elements, and the dtype of the buffer's.
    itemsize: usize,
    dtype: DType,
    transfer: Transfer,
    fold: Option<Fold>,
}

impl Plan {
    /// Plans a loop. It touches no element, and fails if an operand has no cast to its dtype.
    #[inline(always)]
    pub fn new(request: &Request<'_>) -> Result<Self> {
        let mut plan = Self::blank(request);
        plan.arrange(request).map(|()| plan)
    }

    /// All the stages. They work in place, since moving a plan takes as long as one of them.
    fn arrange(&mut self, request: &Request<'_>) -> Result<()> {
        self.order(request, true);
        let folds = self.fold(request);
        self.buffer(request, &folds)?;
        self.split(request, self.buffers.iter().map(|buffer| buffer.transfer.cost()).sum());
        Ok(())
    }

    /// Plans a loop whose one output, which is dense, is asked for in ranges of its memory order.
    #[doc(hidden)]
    pub fn in_order(request: &Request<'_>) -> Result<Self> {
        let mut plan = Self::blank(request);
        plan.order(request, false);
        plan.buffer(request, &[])?;
        Ok(plan)
    }

    /// Plans a transfer, which handles dtypes, alignment and the mask itself.
    pub(crate) fn for_transfer(request: &Request<'_>, transfer: &mut Transfer) -> Self {
        let mut plan = Self { masked: false, ..Self::blank(request) };
        plan.order(request, true);
        // Each plane is a call of the copier, so it should have many rows.
        let (rows, planes) = (plan.loops.len(1), plan.loops.len(2));
        if transfer.is_move()
            && !plan.tiled
            && plan.loops.count_from(0) > 0
            && (2..=FEW_ROWS).contains(&rows)
            && planes > FEW_ROWS * rows
        {
            // The few rows of a band are then written in turn, while their neighbours are in the cache.
            let most = tile_len(plan.loops.stride(2, 1).unsigned_abs(), 1).max(FEW_ROWS * rows);
            let band =
                (most / 2..=most.min(planes)).rev().find(|&band| planes.is_multiple_of(band));
            plan.loops.split(2, band.unwrap_or(planes));
            plan.loops.move_inward(2, 1);
            plan.task.0 = plan.loops.len(1);
        }
        let bytes = plan.loops.count_from(0).saturating_mul(request.dtypes[1].itemsize());
        let lines_up = plan.loops.stride(1, 1) % LINE as isize == 0;
        if plan.tiled && bytes >= STREAM_FROM && lines_up && transfer.stream_transposes() {
            // That kernel reads down the source's columns, so it wants them long.
            plan.task = (plan.loops.len(1), 256);
        }
        plan.split(request, 0.0);
        plan
    }

    #[inline(always)]
    fn blank(request: &Request<'_>) -> Self {
        Self {
            loops: Traversal::new([]),
            inputs: request.inputs,
            masked: request.places.len() > request.dtypes.len(),
            buffers: SmallVec::new(),
            packed: false,
            block: 0,
            tiled: false,
            task: (1, 1),
            schedule: Schedule::SERIAL,
        }
    }

    /// The stages up to tiling.
    fn order(&mut self, request: &Request<'_>, may_tile: bool) {
        let loops = &mut self.loops;
        loops.cover(request.shape, request.places);
        if !request.keeps_order {
            loops.sort_by(if request.inputs < request.dtypes.len() { request.inputs } else { 0 });
            loops.run_forward();
        }
        loops.coalesce();
        let across = (0..request.inputs)
            .filter(|_| may_tile && !request.keeps_order)
            .find_map(|input| fast_axis_across(loops, input));
        if let Some(axis) = across {
            loops.move_inward(axis, 1);
        }
        self.tiled = across.is_some();
        self.task = if self.tiled {
            tile(loops.len(0))
        } else {
            (loops.len(1).max(1), loops.len(0).max(1))
        };
    }

    fn buffer(&mut self, request: &Request<'_>, folds: &[Option<Fold>]) -> Result<()> {
        let count = self.loops.count_from(0);
        let plain = request.dtypes.iter().all(DType::is_plain);
        let widest = request.dtypes.iter().map(DType::itemsize).max().unwrap_or(1);
        // A tile is buffered in bands that are as tall as a few lines of the operand across it.
        let band = self.task.1 * (4 * LINE / widest.max(1)).max(4);
        self.block = if self.tiled { band } else { block_len(widest) }.min(count.max(1));
        self.packed = !folds.is_empty() || (plain && !self.masked && self.pays_to_pack(request));
        for (operand, (place, wanted)) in request.places.iter().zip(request.dtypes).enumerate() {
            let (steps, fold) = (self.steps(operand), folds.get(operand).copied().flatten());
            let for_speed = match () {
                () if plain && !self.masked && self.is_crossed(steps, wanted) => {
                    Some(BufferReason::Transposed)
                }
                () if fold.is_some() || (self.packed && !steps.is_flat(self.loops.len(0))) => {
                    Some(BufferReason::ShortRows)
                }
                () => None,
            };
            if let Some(reason) = place.buffer_reason(wanted).or(for_speed) {
                let (own, buffered) = ((place.dtype, place.is_aligned()), (wanted, true));
                let (from, to) =
                    if operand < self.inputs { (own, buffered) } else { (buffered, own) };
                let transfer = Transfer::new(from, to, count)?;
                self.buffers.push(Buffer {
                    operand,
                    reason,
                    itemsize: place.dtype.itemsize(),
                    dtype: wanted.clone(),
                    transfer,
                    fold,
                });
            }
        }
        Ok(())
    }

    fn is_crossed(&self, steps: Strided, dtype: &DType) -> bool {
        self.tiled && steps.outer == dtype.itemsize() as isize && steps.inner != 0
    }

    fn pays_to_pack(&self, request: &Request<'_>) -> bool {
        let (width, rows) = (self.loops.len(0), self.loops.len(1));
        let limit = |(operand, dtype): (usize, &DType)| match self.steps(operand) {
            steps if steps.is_flat(width) || steps.outer == 0 => SHORT_REPEATED_ROW,
            steps if steps.inner == 0 && request.takes_columns => SHORT_ROW,
            steps if steps.inner == 0 || self.is_crossed(steps, dtype) => {
                (SHORT_SPREAD_BYTES / dtype.itemsize().max(1)).max(SHORT_ROW)
            }
            _ => SHORT_ROW,
        };
        // A packed block is made of whole rows.
        rows >= PACK_FROM
            && width <= (self.block / 2).min(self.task.1)
            && request.dtypes.iter().enumerate().all(|operand| width < limit(operand))
    }

    fn split(&mut self, request: &Request<'_>, extra_cost: f32) {
        let dtypes = request.places.iter().map(|place| place.dtype).chain(request.dtypes);
        let cost = (request.cost + extra_cost) * self.loops.count_from(0) as f32;
        self.schedule = Schedule::new(cost).touching(dtypes.chain(request.intermediates));
        if self.schedule.is_parallel() && !self.tiled {
            let len = (TASK_TIME / request.cost.max(1.0)).clamp(1.0, TASK_LEN as f32) as usize;
            // A packed block is made of whole rows.
            let len = if self.packed { len.max(self.loops.len(0)) } else { len };
            let columns = self.loops.len(0).clamp(1, len);
            self.task = (len / columns, columns);
        }
    }

    /// An operand's first element, and its steps along the two innermost axes.
    fn steps(&self, operand: usize) -> Strided {
        Strided::new(
            self.loops.first(operand),
            self.loops.stride(0, operand),
            self.loops.stride(1, operand),
        )
    }

    /// The number of tasks down and across the two innermost axes.
    fn grid(&self) -> (usize, usize) {
        (self.loops.len(1).div_ceil(self.task.0), self.loops.len(0).div_ceil(self.task.1))
    }

    /// Has `work` cover all the tasks, on as many threads as were planned.
    pub fn spread(&self, work: &(dyn Fn(Range<usize>) -> Result<()> + Sync)) -> Result<()> {
        self.schedule.run(self.tasks(), work)
    }

    pub(crate) fn tasks(&self) -> usize {
        let (down, across) = self.grid();
        self.loops.count_from(2) * down * across
    }

    /// Calls `each` with the operands, columns and rows of the blocks that make up `tasks`.
    /// Under a mask, those are the runs of selected elements.
    ///
    /// # Safety
    /// The mask that was planned, if any, is still a valid operand.
    pub(crate) unsafe fn walk(&self, tasks: Range<usize>, each: &mut Visitor<'_>) -> Result<()> {
        if !self.masked {
            return self.blocks(tasks, each);
        }
        // SAFETY: the caller's promise, and each block lies inside the planned shape.
        self.blocks(tasks, &mut |operands, columns, rows| unsafe {
            selected_runs(operands, columns, rows, each)
        })
    }

    /// As [`walk`](Self::walk), with any mask as one more operand.
    fn blocks(&self, tasks: Range<usize>, each: &mut Visitor<'_>) -> Result<()> {
        if tasks.is_empty() {
            return Ok(());
        }
        let ((down, across), (height, width)) =
            (self.grid(), (self.loops.len(1), self.loops.len(0)));
        let per_plane = down * across;
        let mut operands = SmallVec::<[Strided; 12]>::new();
        (0..self.loops.operands()).for_each(|operand| operands.push(self.steps(operand)));
        let (operands, mut task) = (&mut *operands, tasks.start);
        if per_plane == 1 {
            return self.loops.for_each_from(2, tasks, |plane| {
                operands.iter_mut().zip(plane).for_each(|(operand, &first)| operand.ptr = first);
                each(operands, width, height)
            });
        }
        self.loops.for_each_from(2, task / per_plane..tasks.end.div_ceil(per_plane), |plane| {
            let end = tasks.end.min((task / per_plane + 1) * per_plane);
            while task < end {
                let (y, x) = (task % per_plane / across, task % across);
                // Neighbouring tasks run as one block, unless they are tiles.
                let (tall, wide) = match () {
                    () if self.tiled => (1, 1),
                    () if across == 1 => (end - task, 1),
                    () => (1, (end - task).min(across - x)),
                };
                let (row, column) = (y * self.task.0, x * self.task.1);
                for (operand, &first) in operands.iter_mut().zip(plane) {
                    *operand = Strided { ptr: first, ..*operand }.offset(row, column);
                }
                let (rows, columns) = (
                    (tall * self.task.0).min(height - row),
                    (wide * self.task.1).min(width - column),
                );
                each(operands, columns, rows)?;
                task += tall * wide;
            }
            Ok(())
        })
    }
}

/// The rows and columns of a tile, for rows of `width`.
///
/// Wide tiles keep the other operands' rows long, which the processor prefetches well. At the
/// default buffer size they have up to 2048 columns, so that a band takes 512 KiB.
fn tile(width: usize) -> (usize, usize) {
    let across = width.div_ceil((buffer_size() / 4).min(2048));
    (TILE_ROWS, width.div_ceil(across).next_multiple_of(4))
}

/// The axis along which `input` is fastest, if the inner axis would touch a new cache line of it
/// with every element.
fn fast_axis_across(loops: &Traversal, input: usize) -> Option<usize> {
    let step = |axis| loops.stride(axis, input).unsigned_abs();
    if step(0) < LINE || loops.len(0) < SHORT_ROW || loops.count_from(0) < TILE_FROM {
        return None;
    }
    (1..loops.depth())
        .filter(|&axis| (1..LINE).contains(&step(axis)))
        .min_by_key(|&axis| step(axis))
}
