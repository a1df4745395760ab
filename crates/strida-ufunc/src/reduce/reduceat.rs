//! Reductions over runs of one axis.
//!
//! A run of up to [`SHORT`] elements is folded from the left. A longer one gives the bits that
//! `reduce` would, and so has the accuracy of pairwise summation.
//!
//! Short runs of mixed lengths would cost a mispredicted branch each. So neighbouring runs form a
//! batch, which is sorted by length; all the runs of one length are then folded together.

use strida_dtype::{Casting, DType, Kind, Result, ensure, err};
use strida_iter::raw::{
    Copier, LanePlan, Place, Source, TileBuffer, buffer_len, copy_as, tile_len,
};
use strida_iter::{BufferReason, copy};
use strida_kernel::cache::{LINE, prefetch};
use strida_kernel::{Block, Context, Reduce, Segments, Strided, fp};
use strida_layout::{AxisSet, Dims, Layout, Order, Shape, Slice};
use strida_memory::{Operand, OwnedOperand, Transform};

use super::{Initial, ReduceOptions, Reducer, TEMPORARY_BYTES};
use crate::{ExplainedOperand, Explanation, Ufunc, reporting};

/// The longest run that is folded from the left.
const SHORT: usize = 32;
/// The most runs in a batch, which a byte can number.
const BATCH: usize = 256;

impl Ufunc {
    /// Reduces `input` along `axis` from each of `indices` to the next, and from the last to the
    /// end. Where the next index is not greater, the result is the element itself.
    pub fn reduceat(
        &self,
        input: &Operand,
        indices: &Operand,
        axis: isize,
        dtype: Option<&DType>,
    ) -> Result<OwnedOperand> {
        reporting("reduceat", || {
            let (reducer, axis, starts) = self.check_runs(input, indices, axis, None, dtype)?;
            Runs::new(self, &reducer, input, axis, starts.as_slice()?).reduce()
        })
    }

    /// As [`reduceat`](Self::reduceat), into `output`, which may overlap the others. Its dtype takes
    /// part in promotion, and any cast to it is allowed, as in NumPy.
    pub fn reduceat_into(
        &self,
        input: &Operand,
        indices: &Operand,
        axis: isize,
        output: &mut Operand,
        dtype: Option<&DType>,
    ) -> Result<()> {
        reporting("reduceat", || {
            let (reducer, axis, starts) =
                self.check_runs(input, indices, axis, Some(output), dtype)?;
            let runs = Runs::new(self, &reducer, input, axis, starts.as_slice()?);
            if output.may_overlap(input) {
                return copy(output, &runs.reduce()?, Casting::Unsafe);
            }
            // SAFETY: the output's shape was checked, and it is apart from the input.
            unsafe { runs.reduce_into(output) }
        })
    }

    /// Tells what [`reduceat`](Self::reduceat) would do, without doing it.
    pub fn explain_reduceat(
        &self,
        input: &Operand,
        indices: &Operand,
        axis: isize,
        dtype: Option<&DType>,
    ) -> Result<Explanation> {
        let (reducer, axis, starts) = self.check_runs(input, indices, axis, None, dtype)?;
        let runs = Runs::new(self, &reducer, input, axis, starts.as_slice()?);
        let (layout, dtype) = (runs.result_layout(runs.result_dtype())?, runs.result_dtype());
        let plan = LanePlan::new(
            &[input.into(), Place { first: core::ptr::null_mut(), layout: &layout, dtype }],
            axis,
        );
        let (total, narrowed) =
            (reducer.accumulator(), reducer.narrowed.as_ref().map(|_| BufferReason::Cast));
        let operands = vec![
            ExplainedOperand::input(input.dtype(), input.shape(), total, runs.buffer_reason(&plan)),
            ExplainedOperand::output(dtype, layout.shape(), total, narrowed),
        ];
        let walk = if plan.suits_rows() { "row by row" } else { "lane by lane" };
        let method = format!("{} runs in batches, {walk}", starts.size());
        let (name, dispatch) =
            (format!("{}.reduceat", self.name()), (reducer.dispatch, reducer.cache_hit));
        Ok(Explanation::new(name, dispatch, operands, method, plan.axes()))
    }

    /// The loop, the axis and the starts of the runs.
    fn check_runs(
        &self,
        input: &Operand,
        indices: &Operand,
        axis: isize,
        output: Option<&Operand>,
        dtype: Option<&DType>,
    ) -> Result<(Reducer<'_>, usize, OwnedOperand)> {
        let reducer =
            self.wide_reducer("reduceat", input.dtype(), output.map(Operand::dtype), dtype)?;
        let axis = self.axis_of_method("reduceat", &reducer, input, axis)?;
        let starts = checked_starts(indices, input.shape()[axis])
            .map_err(|error| error.context(format_args!("{}.reduceat", self.name())))?;
        let mut shape = Dims::from_slice(input.shape());
        shape[axis] = starts.size();
        output.map_or(Ok(()), |output| self.check_output("reduceat", output, &shape))?;
        Ok((reducer, axis, starts))
    }
}

/// A private copy of the indices as `i64`, each of them below `len`.
fn checked_starts(indices: &Operand, len: usize) -> Result<OwnedOperand> {
    let (shape, dtype) = (Shape::from(indices.shape()), indices.dtype());
    ensure!(indices.ndim() == 1, Value, "the indices must have one dimension, not shape {shape}");
    let whole = dtype.kind().is_integer() || dtype.kind() == Kind::Bool;
    ensure!(whole, DType, "the indices must be integers, not {dtype}");
    let copied = copy_as(indices, &DType::of::<i64>(), Order::C)?;
    let starts = copied.as_slice::<i64>()?;
    let sign_if_outside = |start: i64| start | (len as i64 - 1).wrapping_sub(start);
    if starts.iter().fold(0, |signs, &start| signs | sign_if_outside(start)) >= 0 {
        return Ok(copied);
    }
    let place = starts.iter().take_while(|&&start| sign_if_outside(start) >= 0).count();
    let index = indices.item(&[place])?.to_scalar()?;
    Err(err!(Index, "index {index} is out of bounds; it must be in [0, {len})"))
}

#[derive(Clone, Copy)]
struct Runs<'a> {
    ufunc: &'a Ufunc,
    reducer: &'a Reducer<'a>,
    input: &'a Operand,
    axis: usize,
    /// From [`checked_starts`].
    starts: &'a [i64],
    /// What follows the last start: another, or the end of the axis.
    end: i64,
}

/// Neighbouring runs, by length. Each is numbered from the batch's first.
struct Batch {
    /// List 0 has the runs that are longer than [`SHORT`].
    lists: [[u8; BATCH]; SHORT + 1],
    counts: [usize; SHORT + 1],
    /// The rows of the input that the runs lie in.
    low: usize,
    high: usize,
}

impl<'a> Runs<'a> {
    fn new(
        ufunc: &'a Ufunc,
        reducer: &'a Reducer<'a>,
        input: &'a Operand,
        axis: usize,
        starts: &'a [i64],
    ) -> Self {
        Self { ufunc, reducer, input, axis, starts, end: input.shape()[axis] as i64 }
    }

    /// The first row of a run, and its length.
    #[inline(always)]
    fn get(&self, run: usize) -> (usize, usize) {
        let start = self.starts[run];
        let end = self.starts.get(run + 1).copied().unwrap_or(self.end);
        (start as usize, (end - start).max(1) as usize)
    }

    fn rows(&self, start: usize, len: usize) -> Transform<'static> {
        Transform::SliceAxis(self.axis, Slice::from(start as isize..(start + len) as isize))
    }

    fn result_dtype(&self) -> &'a DType {
        self.reducer.narrowed.as_ref().unwrap_or(self.reducer.accumulator())
    }

    fn result_layout(&self, dtype: &DType) -> Result<Layout> {
        let mut shape = Dims::from_slice(self.input.shape());
        shape[self.axis] = self.starts.len();
        Ok(Layout::contiguous(&shape, dtype.itemsize(), Order::C)?)
    }

    fn reduce(&self) -> Result<OwnedOperand> {
        let dtype = self.result_dtype();
        // SAFETY: the layout is dense, and made for the runs. Each run's part of the result is written,
        // or the result is dropped unread (invariant 2).
        unsafe {
            let mut result = OwnedOperand::uninit(self.result_layout(dtype)?, dtype.clone())?;
            self.reduce_into(&mut result).map(|()| result)
        }
    }

    /// Writes an output in place or, if the loop cannot, through a buffer for some runs at a time.
    ///
    /// # Safety
    /// `output` has a row for each run, and is apart from the input.
    unsafe fn reduce_into(&self, output: &mut Operand) -> Result<()> {
        let (total, count) = (self.reducer.accumulator(), self.starts.len());
        if output.size() == 0 {
            return Ok(());
        }
        let is_ready =
            output.flags().c_contiguous() && Place::from(&*output).buffer_reason(total).is_none();
        if is_ready && self.reducer.narrowed.is_none() {
            // SAFETY: the caller's promise, and the output is of the loop's dtype.
            return unsafe { self.fold_into(output) };
        }
        let row_bytes = (output.size() / count).saturating_mul(total.itemsize());
        let step = (TEMPORARY_BYTES / row_bytes.max(1)).max(1);
        (0..count).step_by(step).try_for_each(|first| {
            let last = count.min(first + step);
            let end = self.starts.get(last).copied().unwrap_or(self.end);
            let part = Self { starts: &self.starts[first..last], end, ..*self };
            // SAFETY: the layout is dense and made for these runs, which write all of it (invariant 2).
            let mut totals = unsafe {
                let mut totals = OwnedOperand::uninit(part.result_layout(total)?, total.clone())?;
                part.fold_into(&mut totals).map(|()| totals)?
            };
            if let Some(narrow) =
                self.reducer.narrowed.as_ref().filter(|narrow| *narrow != output.dtype())
            {
                totals = copy_as(&totals, narrow, Order::K)?;
            }
            copy(
                &mut output.view_mut().transform(&self.rows(first, last - first))?,
                &totals,
                Casting::Unsafe,
            )
        })
    }

    /// Why the input is read through a buffer, if it is.
    fn buffer_reason(&self, plan: &LanePlan) -> Option<BufferReason> {
        let dtype = self.reducer.accumulator();
        // The folds jump about, which defeats the processor's prefetching. `gather` asks for the runs
        // of the first lane; if there are more, and they outgrow the cache, they are copied in order.
        let jumps = plan.is_inner()
            && plan.count() > 1
            && dtype.is_plain()
            && plan.rows() <= SHORT.saturating_mul(self.starts.len())
            && plan.rows() > 16 * tile_len(dtype.itemsize(), 1);
        Place::from(self.input).buffer_reason(dtype).or(jumps.then_some(BufferReason::Scattered))
    }

    /// # Safety
    /// As for [`reduce_into`](Self::reduce_into). `result` is writeable, C-contiguous and not empty, and
    /// of the loop's dtype.
    unsafe fn fold_into(&self, result: &mut Operand) -> Result<()> {
        let Self { reducer, input, .. } = *self;
        let dtype = reducer.accumulator();
        let plan = LanePlan::new(&[input.into(), Place::from(&*result)], self.axis);
        let buffering =
            self.buffer_reason(&plan).map(|_| Source::from(input).buffering(dtype, input.size()));
        let buffering = buffering.transpose()?;
        let (cached, capacity) =
            (tile_len(dtype.itemsize(), 1), buffer_len(dtype.itemsize(), 1).min(input.size()));
        let dense = buffering.is_some() || plan.plane(0).outer == dtype.itemsize() as isize;
        let mut folder = Folder {
            context: Context::new(&reducer.dispatch.kernel, &reducer.dtypes, &[])?,
            copier: Copier::of(dtype),
            short: reducer
                .kernel::<Segments>()
                .filter(|_| !plan.suits_rows())
                .map(|kernel| **kernel),
            long: (reducer.kernel::<Reduce>().and_then(|kernel| kernel.rows))
                .filter(|_| reducer.is_reorderable() && plan.is_inner() && dense),
            buffer: buffering.as_ref().map(|buffering| buffering.start(capacity)).transpose()?,
        };
        let longest =
            if reducer.is_reorderable() && folder.long.is_none() { SHORT } else { usize::MAX };
        let reach = match buffering {
            None => usize::MAX,
            Some(_) if plan.is_inner() => capacity,
            Some(_) => (capacity / plan.columns()).max(SHORT).min(capacity),
        };
        let mut batch =
            Batch { lists: [[0; BATCH]; SHORT + 1], counts: [0; SHORT + 1], low: 0, high: 0 };
        let mut first = 0;
        while first < self.starts.len() {
            let taken = self.gather(&mut batch, first, (longest, reach), plan.plane(0));
            let height = batch.high.saturating_sub(batch.low).max(1);
            let columns = match buffering {
                None if plan.suits_rows() => cached / 4,
                None => cached / height,
                Some(_) => capacity / height,
            }
            .max(1);
            if taken == 0 {
                self.reduce_alone(first, result)?;
            } else {
                plan.for_each(columns, &mut |span, columns| {
                    let (from, to) = (span[0], span[1]);
                    // SAFETY: the caller's promise, and the batch's rows of a span fit the buffer.
                    unsafe {
                        let from = folder.fetch(from, &batch, columns, plan.is_inner())?;
                        folder.fold(self, first, &batch, [from, to.offset(first, 0)], columns)
                    }
                })?;
            }
            first += taken.max(1);
        }
        Ok(())
    }

    /// Fills `batch` with the runs from `first` on, while each has at most `longest` rows and all
    /// lie within `reach` rows. Returns their number.
    fn gather(
        &self,
        batch: &mut Batch,
        first: usize,
        (longest, reach): (usize, usize),
        lane: Strided,
    ) -> usize {
        let most = BATCH.min(self.starts.len() - first);
        let (mut low, mut high, mut taken) = (usize::MAX, 0, 0);
        batch.counts.fill(0);
        while taken < most {
            let (start, len) = self.get(first + taken);
            let (lower, higher) = (low.min(start), high.max(start + len));
            if len > longest || higher - lower > reach {
                break;
            }
            prefetch(lane.at(start, 0));
            prefetch(lane.at(start, 0).wrapping_add(LINE));
            let list = if len > SHORT { 0 } else { len };
            batch.lists[list][batch.counts[list] % BATCH] = taken as u8;
            batch.counts[list] += 1;
            (low, high, taken) = (lower, higher, taken + 1);
        }
        (batch.low, batch.high) = (low, high);
        taken
    }

    /// Reduces a run that fits no batch.
    fn reduce_alone(&self, run: usize, result: &mut Operand) -> Result<()> {
        let (start, len) = self.get(run);
        let input = self.input.view().transform(&self.rows(start, len))?;
        let dtype = Some(self.reducer.accumulator().clone());
        let options = ReduceOptions { keepdims: true, initial: Initial::First, mask: None, dtype };
        let mut reduction = self.ufunc.resolve_reduction(
            Source::from(&*input),
            AxisSet::single(self.axis),
            None,
            &options,
        )?;
        reduction.in_sequence = len <= SHORT;
        copy(
            &mut result.view_mut().transform(&self.rows(run, 1))?,
            &reduction.run()?,
            Casting::Unsafe,
        )
    }
}

struct Folder<'a> {
    context: Context<'a>,
    copier: Copier,
    short: Option<Segments>,
    long: Option<unsafe fn(&Block<'_>)>,
    buffer: Option<TileBuffer<'a>>,
}

impl Folder<'_> {
    /// The input as the loop needs it. Only the batch's rows of the result may be read.
    ///
    /// # Safety
    /// Those rows of `columns` columns lie in the input, and fit the buffer if there is one.
    unsafe fn fetch(
        &mut self,
        input: Strided,
        batch: &Batch,
        columns: usize,
        inner: bool,
    ) -> Result<Strided> {
        let Some(buffer) = &mut self.buffer else { return Ok(input) };
        let (tile, rows) = (input.offset(batch.low, 0), batch.high - batch.low);
        // SAFETY: the caller's promise.
        let fetched = unsafe {
            if inner {
                buffer.fetch_lanes(tile, columns, rows)?
            } else {
                buffer.fetch(tile, columns, rows)?
            }
        };
        let above = fetched.outer.wrapping_mul(batch.low as isize).wrapping_neg();
        Ok(Strided { ptr: fetched.ptr.wrapping_offset(above), ..fetched })
    }

    /// # Safety
    /// The input has the batch's rows, and the output a row for each of its runs.
    unsafe fn fold(
        &self,
        runs: &Runs<'_>,
        first: usize,
        batch: &Batch,
        [from, to]: [Strided; 2],
        columns: usize,
    ) -> Result<()> {
        let flags = self.context.kernel().flags();
        for (len, &count) in batch.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let picked = &batch.lists[len][..count];
            if let Some(Segments(fold)) = self.short.filter(|_| len > 0) {
                let (operands, starts) = ([from, to], &runs.starts[first..]);
                let block = Block::new(&operands, columns, len);
                // SAFETY: the caller's promise, and the picked runs have this length.
                fp::counting(flags, || unsafe { fold(&block, picked, starts) });
                continue;
            }
            for run in picked.iter().map(|&run| usize::from(run)) {
                let (start, len) = runs.get(first + run);
                // SAFETY: the caller's promise.
                unsafe { self.fold_one(from.offset(start, 0), to.offset(run, 0), columns, len) }?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// `from` has `len` rows, and `to` has one.
    unsafe fn fold_one(
        &self,
        from: Strided,
        to: Strided,
        columns: usize,
        len: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise. There is a kernel for long runs only if they are contiguous.
        unsafe {
            if let Some(kernel) = self.long.filter(|_| len > SHORT) {
                let operands = [from.transposed(), to.transposed()];
                let block = Block::new(&operands, len, columns);
                fp::counting(self.context.kernel().flags(), || kernel(&block));
                return Ok(());
            }
            let total = Strided { outer: 0, ..to };
            self.copier.run(from, total, columns, 1);
            self.context.run(&Block::new(&[total, from.offset(1, 0), total], columns, len - 1))
        }
    }
}
