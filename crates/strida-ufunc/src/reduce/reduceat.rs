//! Reductions over runs of one axis.
//!
//! A run of up to [`SHORT`] elements is folded from the left. A longer one gives the bits that
//! `reduce` would, and so has the accuracy of pairwise summation.
//!
//! Short runs of mixed lengths would cost a mispredicted branch each. So neighbouring runs form a
//! batch, which is sorted by length; all the runs of one length are then folded together.

use strida_dtype::{Casting, DType, Kind, Result, ensure, err};
use strida_iter::engine::{Mover, Place, buffer_reason, copy_to_fresh};
use strida_iter::{buffer_size, copy};
use strida_kernel::cache::{LINE, prefetch};
use strida_kernel::{Block, Context, Reduce, Segments, Strided, fp};
use strida_layout::{AxisSet, Dims, Layout, Order, Shape, Slice};
use strida_memory::{Operand, OwnedOperand, Transform};

use super::elements::Elements;
use super::source::{Fetcher, Window};
use super::{Initial, ReduceOptions, Reducer};
use crate::lanes::{Lanes, check_output};
use crate::{Ufunc, reporting};

/// The longest run that is folded from the left.
const SHORT: usize = 32;
/// The most runs in a batch, which a byte can number.
const BATCH: usize = 256;
/// The bytes of the input that a batch works on at a time, so that they stay in the cache.
const BATCH_BYTES: usize = 32 << 10;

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
            Runs { ufunc: self, reducer: &reducer, input, axis, starts: starts.as_slice()? }
                .reduce()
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
            let runs =
                Runs { ufunc: self, reducer: &reducer, input, axis, starts: starts.as_slice()? };
            let is_like_new = output.flags().c_contiguous()
                && buffer_reason(&Place::from(&*output), reducer.accumulator()).is_none()
                && output.dtype().is_plain()
                && reducer.narrowed.is_none();
            if !is_like_new || output.size() == 0 || output.may_overlap(input) {
                return copy(output, &runs.reduce()?, Casting::Unsafe);
            }
            // SAFETY: the starts and the output's shape were checked, and it is of the loop's dtype.
            unsafe { runs.reduce_into(output) }
        })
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
        output.map_or(Ok(()), |output| check_output(self, "reduceat", output, &shape))?;
        Ok((reducer, axis, starts))
    }
}

/// A private copy of the indices as `i64`, each of them below `len`.
fn checked_starts(indices: &Operand, len: usize) -> Result<OwnedOperand> {
    let (shape, dtype) = (Shape::from(indices.shape()), indices.dtype());
    ensure!(indices.ndim() == 1, Value, "the indices must have one dimension, not shape {shape}");
    let whole = dtype.kind().is_integer() || dtype.kind() == Kind::Bool;
    ensure!(whole, DType, "the indices must be integers, not {dtype}");
    let copied = copy_to_fresh(indices, &DType::of::<i64>(), Order::C)?;
    let starts = copied.as_slice::<i64>()?;
    let sign_if_outside = |start: i64| start | (len as i64 - 1).wrapping_sub(start);
    if starts.iter().fold(0, |signs, &start| signs | sign_if_outside(start)) >= 0 {
        return Ok(copied);
    }
    let place = starts.iter().take_while(|&&start| sign_if_outside(start) >= 0).count();
    let index = indices.item(&[place])?.to_scalar()?;
    Err(err!(Index, "index {index} is out of bounds; it must be in [0, {len})"))
}

struct Runs<'a> {
    ufunc: &'a Ufunc,
    reducer: &'a Reducer<'a>,
    input: &'a Operand,
    axis: usize,
    /// From [`checked_starts`].
    starts: &'a [i64],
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

impl Runs<'_> {
    /// The first row of a run, and its length.
    #[inline(always)]
    fn get(&self, run: usize, rows: usize) -> (usize, usize) {
        let start = self.starts[run];
        let end = self.starts.get(run + 1).copied().unwrap_or(rows as i64);
        (start as usize, (end - start).max(1) as usize)
    }

    fn reduce(&self) -> Result<OwnedOperand> {
        let (dtype, mut shape) = (self.reducer.accumulator(), Dims::from_slice(self.input.shape()));
        shape[self.axis] = self.starts.len();
        let layout = Layout::contiguous(&shape, dtype.itemsize(), Order::C)?;
        // SAFETY: the layout is dense. Each run's part of the result is written, or the result is
        // dropped unread (invariant 2).
        let mut result = unsafe { OwnedOperand::uninit(layout, dtype.clone()) }?;
        if result.size() > 0 {
            // SAFETY: the starts were checked, and the result was made for them.
            unsafe { self.reduce_into(&mut result) }?;
        }
        match &self.reducer.narrowed {
            Some(narrow) => copy_to_fresh(&result, narrow, Order::K),
            None => Ok(result),
        }
    }

    /// # Safety
    /// The starts are in bounds. `result` has a row for each, and is of the loop's dtype.
    unsafe fn reduce_into(&self, result: &mut Operand) -> Result<()> {
        let Self { reducer, input, .. } = *self;
        let dtype = reducer.accumulator();
        let lanes = Lanes::new(input, self.axis, result.as_mut_ptr()?, result.strides());
        let elements = Elements::from(input);
        // The folds jump about, which defeats the processor's prefetching. `gather` asks for the runs
        // of the first lane; if there are more, and they outgrow the cache, they are copied in order.
        let jumps = lanes.is_inner()
            && input.size() > lanes.len
            && dtype.is_plain()
            && lanes.len <= SHORT.saturating_mul(self.starts.len())
            && lanes.len.saturating_mul(dtype.itemsize()) > 16 * BATCH_BYTES;
        let feed = (jumps || elements.buffer_reason(dtype).is_some())
            .then(|| elements.origin.feed(dtype, input.size()))
            .transpose()?;
        let cached = (BATCH_BYTES / dtype.itemsize().max(1)).max(1);
        let capacity = cached.min(buffer_size()).min(input.size());
        let dense = feed.is_some() || lanes.input().outer == dtype.itemsize() as isize;
        let mut folder = Folder {
            context: Context::new(&reducer.dispatch.kernel, &reducer.dtypes, &[])?,
            mover: Mover::new(dtype, false, 0),
            short: reducer
                .kernel::<Segments>()
                .filter(|_| !lanes.suits_rows())
                .map(|kernel| **kernel),
            long: (reducer.kernel::<Reduce>().map(|kernel| **kernel))
                .filter(|_| reducer.is_reorderable() && lanes.is_inner() && dense),
            fetcher: (feed.as_ref())
                .map(|feed| Fetcher::new(feed, dtype, capacity, None))
                .transpose()?,
        };
        let longest =
            if reducer.is_reorderable() && folder.long.is_none() { SHORT } else { usize::MAX };
        let reach = match feed {
            None => usize::MAX,
            Some(_) if lanes.is_inner() => capacity,
            Some(_) => (capacity / lanes.width()).max(SHORT).min(capacity),
        };
        let mut batch =
            Batch { lists: [[0; BATCH]; SHORT + 1], counts: [0; SHORT + 1], low: 0, high: 0 };
        let mut first = 0;
        while first < self.starts.len() {
            let taken = self.gather(&mut batch, first, (longest, reach), lanes.input());
            let height = batch.high.saturating_sub(batch.low).max(1);
            let columns = match feed {
                None if lanes.suits_rows() => cached / 4,
                None => cached / height,
                Some(_) => capacity / height,
            }
            .max(1);
            if taken == 0 {
                self.reduce_alone(first, result)?;
            } else {
                lanes.for_each_span(columns, 0..lanes.spans(columns), |[from, to], columns| {
                    // SAFETY: the caller's promise, and the batch's rows of a span fit the buffer.
                    unsafe {
                        let from = folder.fetch(from, &batch, columns, lanes.is_inner())?;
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
        let (rows, most) = (self.input.shape()[self.axis], BATCH.min(self.starts.len() - first));
        let (mut low, mut high, mut taken) = (usize::MAX, 0, 0);
        batch.counts.fill(0);
        while taken < most {
            let (start, len) = self.get(first + taken, rows);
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
        let rows = |start: usize, len: usize| {
            let (start, end) = (start as isize, (start + len) as isize);
            Transform::SliceAxis(self.axis, Slice::new(Some(start), Some(end), 1))
        };
        let (start, len) = self.get(run, self.input.shape()[self.axis]);
        let input = self.input.view().transform(&rows(start, len))?;
        let dtype = Some(self.reducer.accumulator().clone());
        let options = ReduceOptions { keepdims: true, initial: Initial::First, mask: None, dtype };
        let mut reduction = self.ufunc.resolve_reduction(
            Elements::from(&*input),
            AxisSet::single(self.axis),
            None,
            &options,
        )?;
        reduction.in_sequence = len <= SHORT;
        copy(&mut result.view_mut().transform(&rows(run, 1))?, &reduction.run()?, Casting::Unsafe)
    }
}

struct Folder<'a> {
    context: Context<'a>,
    mover: Mover,
    short: Option<Segments>,
    long: Option<Reduce>,
    fetcher: Option<Fetcher<'a>>,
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
        let Some(fetcher) = &mut self.fetcher else { return Ok(input) };
        let (input, rows) = (input.offset(batch.low, 0), batch.high - batch.low);
        let window = Window { input, mask: input };
        // SAFETY: the caller's promise; with no filler, the mask is not read.
        let held = unsafe {
            match inner {
                true => fetcher.fetch(window.transposed(), rows, columns)?.transposed(),
                false => fetcher.fetch(window, columns, rows)?,
            }
        };
        let above = held.outer.wrapping_mul(batch.low as isize).wrapping_neg();
        Ok(Strided { ptr: held.ptr.wrapping_offset(above), ..held })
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
        let (flags, rows) = (self.context.kernel().flags(), runs.input.shape()[runs.axis]);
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
                let (start, len) = runs.get(first + run, rows);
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
                fp::counting(self.context.kernel().flags(), || (kernel.rows)(&block));
                return Ok(());
            }
            let total = Strided { outer: 0, ..to };
            self.mover.run(from, total, columns, 1);
            self.context.run(&Block::new(&[total, from.offset(1, 0), total], columns, len - 1))
        }
    }
}
