//! The positions of extremes.
//!
//! An [`ArgReduce`] kernel searches a tile at a time, in place or in a buffer. Winners from
//! different tiles, or from different threads, meet by the dtype's own order, which also does the
//! whole search for a dtype that has no kernel.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use strida_dtype::text::padded_order;
use strida_dtype::{Casting, DType, Item, Result, can_cast, ensure};
use strida_iter::duplicate;
use strida_iter::raw::{
    Buffering, LanePlan, OneBlock, Place, Scratch, Source, StackBuffer, TileBuffer, buffer_len,
};
use strida_kernel::{ArgReduce, Block, FpFlags, Key, Op, Strided, find, fp};
use strida_layout::{Dims, Layout, Order, Shape, Slice, normalize_axis};
use strida_memory::{Operand, OwnedOperand, Transform};

/// The elements in a task that is read in place.
const TASK_LEN: usize = 16 << 10;
/// The most bytes that are copied at a time, to put the elements of several axes in C order.
const FLATTENED_BYTES: usize = 1 << 20;

/// The position along `axis` of the first missing value (NaN) or else of the first largest one, as
/// `int64`. With no axis, it is the position among all the elements in C order.
pub fn argmax(input: &Operand, axis: Option<isize>, keepdims: bool) -> Result<OwnedOperand> {
    arg_reduce(input, axis, keepdims, (ArgReduce::ARGMAX, Ordering::Greater))
}

/// As [`argmax`], for the smallest element.
pub fn argmin(input: &Operand, axis: Option<isize>, keepdims: bool) -> Result<OwnedOperand> {
    arg_reduce(input, axis, keepdims, (ArgReduce::ARGMIN, Ordering::Less))
}

/// The operation, and how a winner compares with a loser.
type Goal = (Op, Ordering);

fn arg_reduce(
    input: &Operand,
    axis: Option<isize>,
    keepdims: bool,
    goal: Goal,
) -> Result<OwnedOperand> {
    let axis = axis.map(|axis| normalize_axis(axis, input.ndim().max(1))).transpose()?;
    let searched = |own: usize| axis.is_none_or(|axis| axis == own);
    let lens = || input.shape().iter().enumerate();
    ensure!(
        lens().all(|(own, &len)| len > 0 || !searched(own)),
        Value,
        "attempt to get {} of an empty sequence, in an array of shape {}",
        goal.0,
        Shape::from(input.shape())
    );
    let shape: Dims<usize> = lens()
        .filter_map(|(own, &len)| if searched(own) { keepdims.then_some(1) } else { Some(len) })
        .collect();
    let layout = Layout::contiguous(&shape, size_of::<i64>(), Order::C)?;
    // SAFETY: the layout is dense, and the search writes every element or fails (invariant 2).
    let mut result = unsafe { OwnedOperand::uninit(layout, DType::of::<i64>()) }?;
    match axis.filter(|_| input.ndim() > 0) {
        _ if result.size() == 0 || search_block(input, axis, &mut result, goal.0)? => {}
        Some(axis) => search(input, axis, &mut result, goal)?,
        None => _ = search_flattened(input, &mut result, goal)?,
    }
    Ok(result)
}

/// The rough time that a kernel takes for one element, in nanoseconds.
fn kernel_cost(dtype: &DType) -> f32 {
    0.02 * dtype.itemsize() as f32
}

/// Searches `input` if that is one block, and says whether it did. `result` is as for [`search`].
fn search_block(
    input: &Operand,
    axis: Option<usize>,
    result: &mut Operand,
    op: Op,
) -> Result<bool> {
    let (dtype, axes) = (input.dtype(), axis.map_or(0..input.ndim(), |axis| axis..axis + 1));
    let admitted = OneBlock::admits(input.size(), kernel_cost(dtype));
    let Some(block) = OneBlock::lanes(input, axes).filter(|_| admitted) else { return Ok(false) };
    let (from, mut buffer) = (block.strides(input), StackBuffer::new());
    let in_place = input.flags().aligned() && from.inner == dtype.itemsize() as isize;
    let suits = !dtype.is_swapped() && (in_place || block.fits_buffer(dtype));
    let Some(kernel) =
        suits.then(|| find::<ArgReduce>(op, Key::Classes(&[dtype.class()]))).flatten()
    else {
        return Ok(false);
    };
    // SAFETY: the rows are not empty, and are as the kernel needs them or else fit the buffer. The
    // result has an element for each.
    unsafe {
        let values = if in_place { from } else { block.fetch(input, from, dtype, &mut buffer)? };
        let operands = [values, Strided::dense(result.as_mut_ptr()?, size_of::<i64>(), 1)];
        fp::counting(FpFlags::NONE, || {
            (kernel.rows)(&Block::new(&operands, block.columns(), block.rows()))
        });
    }
    Ok(true)
}

/// Searches all the elements in C order, and gives the winner that it writes to `result`.
///
/// If the axes do not merge, a large input is halved until its parts are small enough to copy.
fn search_flattened(input: &Operand, result: &mut Operand, goal: Goal) -> Result<usize> {
    let flatten = Transform::Reshape(&[input.size()], Order::C);
    let outermost = input.shape().iter().position(|&len| len > 1).unwrap_or(0);
    if input.layout().reshape(&[input.size()], input.itemsize(), Order::C)?.is_some() {
        search(&input.view().transform(&flatten)?, 0, result, goal)?;
    } else if input.size().saturating_mul(input.itemsize()) <= FLATTENED_BYTES {
        search(&duplicate(input, Order::C)?.transform(&flatten)?, 0, result, goal)?;
    } else {
        let len = input.shape()[outermost];
        let mut half = |part: Slice| {
            search_flattened(
                &input.view().transform(&Transform::SliceAxis(outermost, part))?,
                result,
                goal,
            )
        };
        let earlier = half(Slice::from(..(len / 2) as isize))?;
        let later = half(Slice::from((len / 2) as isize..))? + input.size() / len * (len / 2);
        let winner = if beats(flat_item(input, later)?, flat_item(input, earlier)?, goal.1)? {
            later
        } else {
            earlier
        };
        result.as_slice_mut::<i64>()?[0] = winner as i64;
    }
    Ok(result.as_slice::<i64>()?[0] as usize)
}

fn flat_item(input: &Operand, mut position: usize) -> Result<Item<'_>> {
    let mut index = Dims::from_slice(input.shape());
    for len in index.iter_mut().rev() {
        (*len, position) = (position % *len, position / *len);
    }
    input.item(&index)
}

/// Whether an element wins against the best of those before it.
fn beats(later: Item<'_>, best: Item<'_>, wins: Ordering) -> Result<bool> {
    let is_nan = |item: Item<'_>| item.is_missing() && item.dtype().missing_acts_as_nan();
    Ok(!is_nan(best) && (is_nan(later) || later.compare(best)? == wins))
}

/// `result` is a C-contiguous `int64` with an element for each position of the other axes.
fn search(input: &Operand, axis: usize, result: &mut Operand, goal: Goal) -> Result<()> {
    let mut shape = Dims::from_slice(input.shape());
    shape[axis] = 1;
    let (layout, dtype) =
        (Layout::contiguous(&shape, size_of::<i64>(), Order::C)?, DType::of::<i64>());
    let plan_into = |first| {
        LanePlan::new(&[input.into(), Place { first, layout: &layout, dtype: &dtype }], axis)
    };
    let plan = plan_into(result.as_mut_ptr()?);
    let search = &Search::new(input, &plan, goal)?;
    let each = if search.kernel.is_some() { kernel_cost(input.dtype()) } else { 10.0 };
    let (rows, schedule) =
        (plan.rows(), Source::from(input).schedule(input.dtype(), each * input.size() as f32));
    if schedule.is_filled_by(plan.spans(search.columns) / 2) {
        return plan.run(search.columns, schedule, || {
            let mut memory = search.start(rows)?;
            // SAFETY: the span lies in the input and the result, and no other task has it.
            Ok(move |span: &[Strided], columns| unsafe {
                search.run(&mut memory, [span[0], span[1]], 0..rows, columns)
            })
        });
    }
    // There are too few columns to share, so each thread takes some rows, into a result of its own.
    let (share, bytes) = (rows.div_ceil(schedule.threads()), result.size() * size_of::<i64>());
    let parts = rows.div_ceil(share);
    let partials = Scratch::new(&dtype, parts * result.size())?;
    let plan = plan_into(partials.as_ptr());
    let of_part =
        |to: Strided, part: usize| Strided { ptr: to.ptr.wrapping_add(part * bytes), ..to };
    // SAFETY: each part has its own copy of the result in the scratch, and all are written before
    // they are merged into the first.
    unsafe {
        schedule.for_each(0..parts, &|part| {
            let (mut memory, own) =
                (search.start(share)?, part * share..rows.min((part + 1) * share));
            plan.for_each(search.columns, &mut |span, columns| {
                search.run(&mut memory, [span[0], of_part(span[1], part)], own.clone(), columns)
            })
        })?;
        plan.for_each(search.columns, &mut |span, columns| {
            (1..parts).try_for_each(|part| {
                search.merge(span[0], of_part(span[1], part), 0, span[1], columns)
            })
        })?;
        partials.as_ptr().copy_to_nonoverlapping(result.as_mut_ptr()?, bytes);
    }
    Ok(())
}

struct Search<'a> {
    dtype: &'a DType,
    wins: Ordering,
    kernel: Option<ArgReduce>,
    /// Whether the kernel gets each lane of the input as a row.
    by_lane: bool,
    /// Set if the kernel cannot read the input in place.
    buffering: Option<Buffering<'a>>,
    /// The size of a tile.
    rows: usize,
    columns: usize,
}

/// One thread's buffer for a tile, and for the winners of a tile that is not the first.
type Memory<'a> = (Option<TileBuffer<'a>>, Vec<i64>);

impl<'a> Search<'a> {
    fn new(input: &'a Operand, plan: &LanePlan, (op, wins): Goal) -> Result<Self> {
        let (dtype, single) = (input.dtype(), DType::of::<f32>());
        let half = dtype.is_half_size_float() && can_cast(dtype, &single, Casting::Safe);
        let wanted = if half { single } else { dtype.native() };
        let kernel = find::<ArgReduce>(op, Key::Classes(&[wanted.class()])).map(|kernel| **kernel);
        let (size, steps) = (wanted.itemsize().max(1), plan.plane(0));
        let (len, width) = (plan.rows(), plan.columns());
        let ready = Place::from(input).buffer_reason(&wanted).is_none();
        // Tall tiles have fewer winners to merge, which matters more than the first-level cache.
        let capacity = buffer_len(size, 2) * if plan.is_inner() { 1 } else { 8 };
        let widest = match ready && steps.inner == size as isize {
            true => ArgReduce::WIDEST / size,
            false => (capacity / len).max(64).min(ArgReduce::WIDEST / size).min(capacity),
        };
        let span = even_span(width, widest, ArgReduce::NARROWEST.div_ceil(size));
        let span = span.filter(|_| !plan.is_inner());
        let by_lane = span.is_none();
        let in_place = ready && size as isize == if by_lane { steps.outer } else { steps.inner };
        let buffering = (kernel.is_some() && !in_place)
            .then(|| Source::from(input).buffering(&wanted, input.size()));
        let (rows, columns) = match (span, buffering.is_some()) {
            (None, false) => (len, (TASK_LEN / len).clamp(1, width)),
            (None, true) => plan.tile(capacity),
            (Some(span), false) => (len, span),
            (Some(span), true) => ((capacity / span).min(len), span),
        };
        Ok(Self { dtype, wins, kernel, by_lane, buffering: buffering.transpose()?, rows, columns })
    }

    /// One thread's memory for searching up to `rows` rows of a span.
    fn start(&self, rows: usize) -> Result<Memory<'_>> {
        let buffer =
            self.buffering.as_ref().map(|buffering| buffering.start(self.rows * self.columns));
        Ok((buffer.transpose()?, vec![0; if rows > self.rows { self.columns } else { 0 }]))
    }

    /// Searches some rows of a span.
    ///
    /// # Safety
    /// The rows are in the input and not empty, and `memory` was made for so many. Nothing else uses
    /// that part of the output.
    unsafe fn run(
        &self,
        (buffer, spare): &mut Memory<'_>,
        [from, to]: [Strided; 2],
        rows: Range<usize>,
        columns: usize,
    ) -> Result<()> {
        let spare = Strided::dense(spare.as_mut_ptr().cast(), size_of::<i64>(), 0);
        for row in rows.clone().step_by(self.rows) {
            let (tile, height) = (from.offset(row, 0), self.rows.min(rows.end - row));
            // SAFETY: the caller's promise; a tile fits the buffer, and its winners the spare row.
            unsafe {
                let tile = match buffer {
                    Some(buffer) if self.by_lane => buffer.fetch_lanes(tile, columns, height)?,
                    Some(buffer) => buffer.fetch(tile, columns, height)?,
                    None => tile,
                };
                self.search_tile(
                    [tile, if row == rows.start { to } else { spare }],
                    columns,
                    height,
                )?;
                if row > rows.start {
                    self.merge(from, spare, row, to, columns)?;
                } else if row > 0 {
                    (0..columns).for_each(|column| *winner(to, column) += row as i64);
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// The tile is not empty, and is as the kernel needs it.
    unsafe fn search_tile(
        &self,
        [from, to]: [Strided; 2],
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise. With no kernel, the tile lies in the input.
        unsafe {
            let Some(kernel) = self.kernel else {
                return self.search_by_order(from, to, columns, rows);
            };
            let run = |kernel: unsafe fn(&Block<'_>), operands: [Strided; 2], inner, outer| {
                fp::counting(FpFlags::NONE, || kernel(&Block::new(&operands, inner, outer)));
            };
            if self.by_lane {
                run(kernel.rows, [from.transposed(), to.transposed()], rows, columns);
            } else {
                run(kernel.columns, [from, to], columns, rows);
            }
        }
        Ok(())
    }

    /// # Safety
    /// The tile lies in the input and is not empty, and `to` has room for its winners.
    unsafe fn search_by_order(
        &self,
        from: Strided,
        to: Strided,
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        let (size, wins, tile) = (self.dtype.itemsize(), self.wins, ([from, to], columns, rows));
        // SAFETY: the caller's promise, and a fixed-width string is so many plain bytes.
        unsafe {
            let text = |at| core::slice::from_raw_parts(at, size);
            match self.dtype.string_len().filter(|_| self.dtype.is_native()) {
                Some(len) if len == size => {
                    first_best(tile, |a, b| Ok(padded_order::<1>(text(a), text(b)) == wins))
                }
                Some(_) => first_best(tile, |a, b| Ok(padded_order::<4>(text(a), text(b)) == wins)),
                None => first_best(tile, |later, best| self.beats(later, best)),
            }
        }
    }

    /// Replaces each winner in `to` that loses to the later one in `found`, which counts from `row`.
    ///
    /// # Safety
    /// Both have `columns` winners, which are rows of the input `from`.
    unsafe fn merge(
        &self,
        from: Strided,
        found: Strided,
        row: usize,
        to: Strided,
        columns: usize,
    ) -> Result<()> {
        for column in 0..columns {
            // SAFETY: the caller's promise.
            unsafe {
                let (new, old) = (row + *winner(found, column) as usize, winner(to, column));
                if self.beats(from.at(new, column), from.at(*old as usize, column))? {
                    *old = new as i64;
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// Both are elements of the input.
    unsafe fn beats(&self, later: *const u8, best: *const u8) -> Result<bool> {
        // SAFETY: the caller's promise (invariants 1 to 3).
        unsafe {
            beats(Item::from_raw(later, self.dtype), Item::from_raw(best, self.dtype), self.wins)
        }
    }
}

/// Finds the winner of each column, given whether a later element `beats` the best before it.
///
/// # Safety
/// `to` has room for the winners.
#[inline]
unsafe fn first_best(
    ([from, to], columns, rows): ([Strided; 2], usize, usize),
    beats: impl Fn(*const u8, *const u8) -> Result<bool>,
) -> Result<()> {
    for column in 0..columns {
        let mut best = 0;
        for row in 1..rows {
            if beats(from.at(row, column), from.at(best, column))? {
                // A select would make each comparison wait for the one before.
                best = core::hint::black_box(row);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { winner(to, column).write(best as i64) };
    }
    Ok(())
}

/// The widest span of at most `most` columns that cuts `width` into pieces of at least `least`.
fn even_span(width: usize, most: usize, least: usize) -> Option<usize> {
    (least..=most.min(width))
        .rev()
        .find(|span| width.is_multiple_of(*span) || width % span >= least)
}

fn winner(row: Strided, column: usize) -> *mut i64 {
    row.at(0, column).cast()
}
