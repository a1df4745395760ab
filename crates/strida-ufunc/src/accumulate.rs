//! Running totals along one axis.
//!
//! The work goes in blocks whose rows lie along the axis, and whose columns lie along the fastest
//! of the other axes. A loop finishes each row before it reads the next, so with the totals one row
//! back as its first input, one call covers a block. That vectorises across the columns; where
//! they are few or far apart, a [`Scan`] kernel takes the same block column by column.

use strida_dtype::{DType, Result, ensure};
use strida_iter::duplicate;
use strida_iter::raw::{
    Copier, LanePlan, Place, RunningTransfer, Scratch, Transfer, block_len, clashes, shares_bytes,
    tile_len,
};
use strida_kernel::{Block, Context, Registered, Scan, Strided, fp};
use strida_layout::{Order, normalize_axis};
use strida_memory::{Operand, OwnedOperand};

use crate::reduce::Reducer;
use crate::{ExplainedOperand, Explanation, Ufunc, reporting};

impl Ufunc {
    /// The running totals of `input` along `axis`, computed in `dtype` if one is given.
    pub fn accumulate(
        &self,
        input: &Operand,
        axis: isize,
        dtype: Option<&DType>,
    ) -> Result<OwnedOperand> {
        let (reducer, axis) = self.resolve_accumulation(input, axis, None, dtype)?;
        let total = reducer.accumulator();
        let layout = input.layout().like(input.itemsize(), total.itemsize(), Order::K)?;
        // SAFETY: the layout is dense and of the input's shape. Every element of the fresh result
        // is written, or it is dropped unread (invariant 2).
        reporting("accumulate", || unsafe {
            let result = OwnedOperand::uninit(layout, total.clone())?;
            run(&reducer, input, axis, &result).map(|()| result)
        })
    }

    /// As [`accumulate`](Self::accumulate), into `output`, which may overlap the input. Its dtype
    /// takes part in promotion, and any cast to it is allowed, as in NumPy.
    pub fn accumulate_into(
        &self,
        input: &Operand,
        axis: isize,
        output: &mut Operand,
        dtype: Option<&DType>,
    ) -> Result<()> {
        let (reducer, axis) =
            self.resolve_accumulation(input, axis, Some(output.dtype()), dtype)?;
        self.check_output("accumulate", output, input.shape())?;
        let ready = |operand| Place::from(operand).buffer_reason(reducer.accumulator()).is_none();
        let harmless = ready(input) && ready(output) && !clashes(input, output);
        let apart = (!harmless && shares_bytes(input, output))
            .then(|| duplicate(input, Order::K))
            .transpose()?;
        // SAFETY: the output's shape and flag were checked, and the overlap has been removed.
        reporting("accumulate", || unsafe {
            run(&reducer, apart.as_deref().unwrap_or(input), axis, output)
        })
    }

    /// Tells what [`accumulate`](Self::accumulate) would do, without doing it.
    pub fn explain_accumulate(
        &self,
        input: &Operand,
        axis: isize,
        dtype: Option<&DType>,
    ) -> Result<Explanation> {
        let (reducer, axis) = self.resolve_accumulation(input, axis, None, dtype)?;
        let (total, from) = (reducer.accumulator(), Place::from(input));
        let layout = input.layout().like(input.itemsize(), total.itemsize(), Order::K)?;
        let plan = LanePlan::new(
            &[from, Place { first: core::ptr::null_mut(), layout: &layout, dtype: total }],
            axis,
        );
        let operands = vec![
            ExplainedOperand::input(from.dtype, input.shape(), total, from.buffer_reason(total)),
            ExplainedOperand::output(total, input.shape(), total, None),
        ];
        let kernel = scan_kernel(&reducer, &plan);
        let method = format!(
            "in sequence, {}",
            if kernel.is_some() { "lane by lane" } else { "row by row" }
        );
        let (name, dispatch) =
            (format!("{}.accumulate", self.name()), (reducer.dispatch, reducer.cache_hit));
        let explanation = Explanation::new(name, dispatch, operands, method, plan.axes());
        Ok(Explanation {
            backend: kernel.map_or(explanation.backend, Registered::backend),
            ..explanation
        })
    }

    fn resolve_accumulation(
        &self,
        input: &Operand,
        axis: isize,
        output: Option<&DType>,
        dtype: Option<&DType>,
    ) -> Result<(Reducer<'_>, usize)> {
        let reducer = self.reducer("accumulate", input.dtype(), output, dtype)?;
        let axis = self.axis_of_method("accumulate", &reducer, input, axis)?;
        Ok((reducer, axis))
    }

    /// Checks what `accumulate` and `reduceat` both need: an axis, and a loop on a single dtype.
    pub(crate) fn axis_of_method(
        &self,
        method: &str,
        reducer: &Reducer<'_>,
        input: &Operand,
        axis: isize,
    ) -> Result<usize> {
        let (name, total, element) = (self.name(), reducer.accumulator(), &reducer.dtypes[1]);
        ensure!(input.ndim() > 0, DType, "{name}: cannot {method} on a scalar");
        ensure!(
            total == element,
            DType,
            "{name} takes {total} and {element}, but {method} needs operands of one dtype"
        );
        Ok(normalize_axis(axis, input.ndim())?)
    }
}

fn scan_kernel(reducer: &Reducer<'_>, plan: &LanePlan) -> Option<&'static Registered<Scan>> {
    reducer.kernel::<Scan>().filter(|_| !plan.suits_rows())
}

/// # Safety
/// `output` has the input's shape and may be written. The two are apart, or else are the same
/// elements, aligned and of the loop's dtype.
unsafe fn run(reducer: &Reducer<'_>, input: &Operand, axis: usize, output: &Operand) -> Result<()> {
    if input.size() == 0 {
        return Ok(());
    }
    let (dtype, count) = (reducer.accumulator(), input.size());
    let plan = LanePlan::new(&[input.into(), output.into()], axis);
    let fetch = Transfer::new((input.dtype(), input.flags().aligned()), (dtype, true), count)?;
    let store = Place::from(output)
        .buffer_reason(dtype)
        .map(|_| Transfer::new((dtype, true), (output.dtype(), output.flags().aligned()), count))
        .transpose()?;
    let capacity = match store {
        // The other half leaves room for the row that is carried over.
        Some(_) => block_len(dtype.itemsize()) / 2,
        None => tile_len(dtype.itemsize(), 2),
    };
    let (rows, columns) = plan.tile(capacity);
    let mut scanner = Scanner {
        context: Context::new(&reducer.dispatch.kernel, &reducer.dtypes, &[])?,
        kernel: scan_kernel(reducer, &plan).map(|kernel| **kernel),
        in_place: Place::from(input).buffer_reason(dtype).is_none(),
        fetch: fetch.start()?,
        store: match &store {
            Some(store) => {
                let scratch = Scratch::new(dtype, (rows + 1) * columns)?;
                Some((scratch, store.start()?, Copier::of(dtype)))
            }
            None => None,
        },
    };
    plan.for_each(columns, &mut |span, columns| {
        (0..plan.rows()).step_by(rows).try_for_each(|row| {
            let operands = [span[0].offset(row, 0), span[1].offset(row, 0)];
            // SAFETY: the caller's promise; the blocks of a span come in order, and fit the buffer.
            unsafe { scanner.run(operands, columns, rows.min(plan.rows() - row), row == 0) }
        })
    })
}

struct Scanner<'a> {
    context: Context<'a>,
    kernel: Option<Scan>,
    /// Whether the loop can read the input as it is. If not, it is cast to where its totals go.
    in_place: bool,
    fetch: RunningTransfer<'a>,
    /// For an output that the loop cannot write. The buffer's first row has the totals so far.
    store: Option<(Scratch, RunningTransfer<'a>, Copier)>,
}

impl Scanner<'_> {
    /// # Safety
    /// The block lies in the input and the output. Unless it is the `first` of its columns, the one
    /// above it was the last to run.
    unsafe fn run(
        &mut self,
        [from, to]: [Strided; 2],
        columns: usize,
        rows: usize,
        first: bool,
    ) -> Result<()> {
        let buffer = self.store.as_ref().map(|(scratch, ..)| scratch.rows(columns));
        let totals = buffer.map_or(to, |buffer| buffer.offset(1, 0));
        let (values, skip) = (if self.in_place { from } else { totals }, usize::from(first));
        let before =
            Strided { ptr: totals.ptr.wrapping_offset(totals.outer.wrapping_neg()), ..totals };
        let operands = [before, values, totals].map(|operand| operand.offset(skip, 0));
        let block = Block::new(&operands, columns, rows - skip);
        // SAFETY: the caller's promise. The row before the block's first holds totals: it is the
        // input's first row, or the last of the block above.
        unsafe {
            let fetched = if self.in_place { skip } else { rows };
            if fetched > 0 && from.ptr != totals.ptr {
                transfer(&mut self.fetch, [from, totals], columns, fetched)?;
            }
            match self.kernel {
                Some(Scan(scan)) => fp::counting(self.context.kernel().flags(), || scan(&block)),
                None => self.context.run(&block)?,
            }
            if let Some((_, store, copier)) = &mut self.store {
                transfer(store, [totals, to], columns, rows)?;
                copier.run(totals.offset(rows - 1, 0), before, columns, 1);
            }
        }
        Ok(())
    }
}

/// Transfers a block along the direction in which its source is denser.
///
/// # Safety
/// As for [`RunningTransfer::run`].
unsafe fn transfer(
    transfer: &mut RunningTransfer<'_>,
    [from, to]: [Strided; 2],
    columns: usize,
    rows: usize,
) -> Result<()> {
    let down = columns == 1 || (rows > 1 && from.outer.unsigned_abs() < from.inner.unsigned_abs());
    // SAFETY: the caller's promise; both ways cover the same elements.
    unsafe {
        match down {
            true => transfer.run(from.transposed(), to.transposed(), rows, columns),
            false => transfer.run(from, to, columns, rows),
        }
    }
}
