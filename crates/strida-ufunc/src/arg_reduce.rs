//! The positions of extremes.
//!
//! An [`ArgReduce`] kernel searches a block at a time, in place or in a buffer. Winners from
//! different blocks, or from different threads, meet by the dtype's own order, which also does the
//! whole search for a dtype that has no kernel.

use std::cmp::Ordering;
use std::ops::Range;

use strida_dtype::{Casting, DType, Item, Result, can_cast, ensure};
use strida_iter::engine::{Place, Scratch, Transfer, buffer_reason};
use strida_iter::threads::{split, threads_for};
use strida_iter::{buffer_size, duplicate};
use strida_kernel::{ArgReduce, Block, FpFlags, Key, Op, Strided, find, fp};
use strida_layout::{Dims, Layout, Order, Shape, normalize_axis};
use strida_memory::{Operand, OwnedOperand, Transform};

use crate::lanes::Lanes;

const BUFFER_BYTES: usize = 16 << 10;
/// The elements in a task that is read in place.
const TASK_LEN: usize = 16 << 10;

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
    let flatten = Transform::Reshape(&[input.size()], Order::C);
    match axis.filter(|_| input.ndim() > 0) {
        _ if result.size() == 0 || search_unplanned(input, axis, &mut result, goal.0)? => {}
        Some(axis) => search(input, axis, &mut result, goal)?,
        None if input.ndim() == 1 => search(input, 0, &mut result, goal)?,
        None if input.layout().reshape(&[input.size()], input.itemsize(), Order::C)?.is_some() => {
            search(&input.view().transform(&flatten)?, 0, &mut result, goal)?;
        }
        None => search(&duplicate(input, Order::C)?.transform(&flatten)?, 0, &mut result, goal)?,
    }
    Ok(result)
}

/// Searches a small C-contiguous `input` along its last axis or all of them, if one call of a kernel
/// does that, and says whether it did. `result` is as for [`search`].
fn search_unplanned(
    input: &Operand,
    axis: Option<usize>,
    result: &mut Operand,
    op: Op,
) -> Result<bool> {
    let (dtype, flags, rows) = (input.dtype(), input.flags(), result.size());
    let simple = input.size() <= TASK_LEN
        && axis.is_none_or(|axis| axis + 1 == input.ndim())
        && flags.c_contiguous()
        && flags.aligned()
        && !dtype.is_swapped();
    let kernel = simple.then(|| find::<ArgReduce>(op, Key::Classes(&[dtype.class()]))).flatten();
    let Some(kernel) = kernel else { return Ok(false) };
    let width = input.size() / rows;
    let operands = [
        Strided::dense(input.as_ptr(), dtype.itemsize(), width),
        Strided::dense(result.as_mut_ptr()?, size_of::<i64>(), 1),
    ];
    // SAFETY: the input is that many rows, none empty, as the kernel needs them, and the result has
    // an element for each.
    fp::counting(FpFlags::NONE, || unsafe { (kernel.rows)(&Block::new(&operands, width, rows)) });
    Ok(true)
}

/// `result` is a C-contiguous `int64` with an element for each position of the other axes.
fn search(input: &Operand, axis: usize, result: &mut Operand, goal: Goal) -> Result<()> {
    let mut shape = Dims::from_slice(input.shape());
    shape[axis] = 1;
    let layout = Layout::contiguous(&shape, size_of::<i64>(), Order::C)?;
    let lanes = Lanes::new(input, axis, result.as_mut_ptr()?, layout.strides());
    let search = Search::new(input, lanes, goal)?;
    let (rows, spans) = (search.lanes.len, search.lanes.spans(search.columns));
    let each = if search.kernel.is_some() { 0.02 * input.itemsize() as f32 } else { 10.0 };
    let threads =
        if input.dtype().is_plain() { threads_for(each * input.size() as f32) } else { 1 };
    if threads == 1 || spans >= 4 * threads {
        // SAFETY: the lanes are those of the input and the result, and each task has its own.
        return split(spans, threads, &|spans| unsafe { search.run(0..rows, spans, 0) });
    }
    // There are too few columns to share, so each thread takes some rows, into a result of its own.
    let (share, bytes) = (rows.div_ceil(threads), result.size() * size_of::<i64>());
    let parts = rows.div_ceil(share);
    let partials = Scratch::new(result.dtype(), parts * result.size())?;
    let lanes = Lanes::new(input, axis, partials.as_ptr(), layout.strides());
    let search = Search { lanes, ..search };
    // SAFETY: each part has its own copy of the result in the scratch, and all are written before
    // they are merged into the first.
    unsafe {
        split(parts, threads, &|mut parts| {
            parts.try_for_each(|part| {
                search.run(part * share..rows.min((part + 1) * share), 0..spans, part * bytes)
            })
        })?;
        search.lanes.for_each_span(search.columns, 0..spans, |[from, to], columns| {
            (1..parts).try_for_each(|part| {
                search.merge(from, Strided { ptr: to.ptr.add(part * bytes), ..to }, 0, to, columns)
            })
        })?;
        partials.as_ptr().copy_to_nonoverlapping(result.as_mut_ptr()?, bytes);
    }
    Ok(())
}

struct Search<'a> {
    lanes: Lanes,
    dtype: &'a DType,
    wins: Ordering,
    kernel: Option<ArgReduce>,
    /// Whether the kernel gets each column of the input as a row.
    turned: bool,
    /// The way into a buffer, and its dtype, if the kernel cannot read the input in place.
    buffer: Option<(Transfer, DType)>,
    /// The size of a block.
    rows: usize,
    columns: usize,
}

impl<'a> Search<'a> {
    fn new(input: &'a Operand, lanes: Lanes, (op, wins): Goal) -> Result<Self> {
        let (dtype, single) = (input.dtype(), DType::of::<f32>());
        let half = dtype.is_half_size_float() && can_cast(dtype, &single, Casting::Safe);
        let wanted = if half { single } else { dtype.native() };
        let kernel = find::<ArgReduce>(op, Key::Classes(&[wanted.class()])).map(|kernel| **kernel);
        let (size, width, steps) = (wanted.itemsize().max(1), lanes.width(), lanes.input());
        let ready = buffer_reason(&Place::from(input), &wanted).is_none();
        let capacity = (BUFFER_BYTES / size).clamp(1, buffer_size());
        let widest = match ready && steps.inner == size as isize {
            true => ArgReduce::WIDEST / size,
            // Tall blocks have fewer winners to merge.
            false => (capacity / lanes.len).max(128).min(ArgReduce::WIDEST / size).min(capacity),
        };
        let span = even_span(width, widest, ArgReduce::NARROWEST.div_ceil(size));
        let span = span.filter(|_| !lanes.is_inner());
        let turned = span.is_none();
        let in_place = ready && size as isize == if turned { steps.outer } else { steps.inner };
        let transfer = (kernel.is_some() && !in_place)
            .then(|| Transfer::new((dtype, input.flags().aligned()), (&wanted, true), input.size()))
            .transpose()?;
        let (rows, columns) = match (span, transfer.is_some()) {
            (None, false) => (lanes.len, (TASK_LEN / lanes.len).clamp(1, width)),
            (None, true) => lanes.block(capacity),
            (Some(span), false) => (lanes.len, span),
            (Some(span), true) => ((capacity / span).min(lanes.len), span),
        };
        let buffer = transfer.map(|transfer| (transfer, wanted));
        Ok(Self { lanes, dtype, wins, kernel, turned, buffer, rows, columns })
    }

    /// Searches some rows of some spans, and writes the winners `shift` bytes into the output.
    ///
    /// # Safety
    /// The rows are in the input and not empty, and nothing else uses that part of the output.
    unsafe fn run(&self, rows: Range<usize>, spans: Range<usize>, shift: usize) -> Result<()> {
        let mut buffer = match &self.buffer {
            Some((transfer, dtype)) => {
                Some((transfer.start()?, Scratch::new(dtype, self.rows * self.columns)?))
            }
            None => None,
        };
        let mut spare = vec![0_i64; if rows.len() > self.rows { self.columns } else { 0 }];
        let spare = Strided::dense(spare.as_mut_ptr().cast(), size_of::<i64>(), 0);
        self.lanes.for_each_span(self.columns, spans, |[from, to], columns| {
            let to = Strided { ptr: to.ptr.wrapping_add(shift), ..to };
            for row in rows.clone().step_by(self.rows) {
                let (mut block, height) = (from.offset(row, 0), self.rows.min(rows.end - row));
                // SAFETY: the caller's promise; a block fits the buffer, and its winners the spare row.
                unsafe {
                    if let Some((transfer, scratch)) = &mut buffer {
                        block = if self.turned {
                            transfer.run(
                                block.transposed(),
                                scratch.rows(height),
                                height,
                                columns,
                            )?;
                            scratch.rows(height).transposed()
                        } else {
                            transfer.run(block, scratch.rows(columns), columns, height)?;
                            scratch.rows(columns)
                        };
                    }
                    let found = if row == rows.start { to } else { spare };
                    self.search_block([block, found], columns, height)?;
                    if row > rows.start {
                        self.merge(from, spare, row, to, columns)?;
                    } else if row > 0 {
                        (0..columns).for_each(|column| *winner(to, column) += row as i64);
                    }
                }
            }
            Ok(())
        })
    }

    /// # Safety
    /// The block is not empty, and is as the kernel needs it.
    unsafe fn search_block(
        &self,
        [from, to]: [Strided; 2],
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise. With no kernel, the block lies in the input.
        unsafe {
            let Some(kernel) = self.kernel else {
                return self.search_by_order(from, to, columns, rows);
            };
            let run = |kernel: unsafe fn(&Block<'_>), operands: [Strided; 2], inner, outer| {
                fp::counting(FpFlags::NONE, || kernel(&Block::new(&operands, inner, outer)));
            };
            if self.turned {
                run(kernel.rows, [from.transposed(), to.transposed()], rows, columns);
            } else {
                run(kernel.columns, [from, to], columns, rows);
            }
        }
        Ok(())
    }

    /// # Safety
    /// The block lies in the input and is not empty, and `to` has room for its winners.
    unsafe fn search_by_order(
        &self,
        from: Strided,
        to: Strided,
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        (0..columns).try_for_each(|column| {
            let mut best = 0;
            // SAFETY: the caller's promise.
            unsafe {
                for row in 1..rows {
                    best = if self.beats(from.at(row, column), from.at(best, column))? {
                        row
                    } else {
                        best
                    };
                }
                winner(to, column).write(best as i64);
            }
            Ok(())
        })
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
        let (later, best) =
            unsafe { (Item::from_raw(later, self.dtype), Item::from_raw(best, self.dtype)) };
        Ok(!best.is_missing() && (later.is_missing() || later.compare(best)? == self.wins))
    }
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
