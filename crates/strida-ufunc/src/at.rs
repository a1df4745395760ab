//! Unbuffered updates in place, where a repeated index takes effect each time.
//!
//! The index gives the offsets of the target's sub-arrays, in order, so the work stays on one thread.
//! Single elements of the loop's dtype go to an [`At`] kernel, a block of offsets at a time. Otherwise
//! the loop runs on each sub-array in turn, through buffers where it needs casts.

use alloc::vec::Vec;

use strida_dtype::{Casting, DType, Number, Result, Scalar, check_cast, ensure, err};
use strida_index::{Entry, Prepared, Walk};
use strida_iter::raw::{
    Buffering, Place, RunningTransfer, Scratch, Source, TileBuffer, Transfer, Traversal, block_len,
    copy_as, shares_bytes,
};
use strida_iter::{buffer_size, copy, duplicate};
use strida_kernel::{At, Block, Context, Key, Registered, Strided, find, fp};
use strida_layout::{Layout, Order, Shape};
use strida_memory::{Operand, OperandView};

use crate::dispatch::Dispatch;
use crate::{ExplainedOperand, Explanation, Input, Ufunc, reporting};

/// The loop of an update, with its dtypes, and the kernel that speeds it up if there is one.
struct Update<'a> {
    dispatch: (&'a Dispatch, bool),
    dtypes: Vec<DType>,
    kernel: Option<&'static Registered<At>>,
}

impl Ufunc {
    /// Computes `target[i] = self(target[i], values[i])` for each place `i` that `index` selects,
    /// one after another. A ufunc of one input takes no values.
    ///
    /// As in NumPy, a bare number has its default dtype, and any cast back to the target's dtype is
    /// allowed. A bad index writes nothing.
    pub fn at(
        &self,
        target: &mut Operand,
        index: &[Entry<'_>],
        values: Option<Input<'_>>,
    ) -> Result<()> {
        let dtype = target.dtype().clone();
        self.with_values(&dtype, values, |values| {
            target.check_writeable()?;
            reporting(self.name(), || self.update(target, index, values))
        })
    }

    /// Tells what [`at`](Self::at) would do, without doing it.
    pub fn explain_at(
        &self,
        target: &Operand,
        index: &[Entry<'_>],
        values: Option<Input<'_>>,
    ) -> Result<Explanation> {
        self.with_values(target.dtype(), values, |values| {
            let Update { dispatch, dtypes, kernel } = self.resolve_update(target, values)?;
            let walk = Prepared::new(target.layout(), index)?.walk(target)?;
            let (_, within) = loops_of(target, &walk, values)?;
            let describe = |(index, (operand, dtype)): (usize, (&Operand, &DType))| {
                let describe = if index < self.nin() {
                    ExplainedOperand::input
                } else {
                    ExplainedOperand::output
                };
                describe(
                    operand.dtype(),
                    operand.shape(),
                    dtype,
                    Place::from(operand).buffer_reason(dtype),
                )
            };
            let operands = [target]
                .into_iter()
                .chain(values)
                .chain([target])
                .zip(&dtypes)
                .enumerate()
                .map(describe)
                .collect();
            let (unit, shape) = (
                if within.depth() == 0 { "element" } else { "sub-array" },
                Shape::from(walk.shape()),
            );
            let method =
                format!("in sequence, {unit} by {unit}, over a selection of shape {shape}");
            let explanation = Explanation::new(
                format!("{}.at", self.name()),
                dispatch,
                operands,
                method,
                within.describe(),
            );
            let backend = kernel
                .filter(|_| within.depth() == 0)
                .map_or(explanation.backend, Registered::backend);
            Ok(Explanation { backend, ..explanation })
        })
    }

    /// Checks that the ufunc takes these values, and gives them to `then` as an operand.
    fn with_values<R>(
        &self,
        target: &DType,
        values: Option<Input<'_>>,
        then: impl FnOnce(Option<&Operand>) -> Result<R>,
    ) -> Result<R> {
        let (name, nin) = (self.name(), self.nin());
        self.check_elementwise("at")?;
        ensure!(
            nin <= 2 && self.nout() == 1,
            Value,
            "at needs a ufunc with one or two inputs and one output, unlike {name}"
        );
        let wanted = if nin == 2 { "needs" } else { "takes no" };
        ensure!(values.is_some() == (nin == 2), Value, "{name}.at {wanted} values");
        match values {
            None => then(None),
            Some(Input::Operand(values)) => then(Some(values)),
            Some(Input::Number(number)) => {
                then(Some(&OperandView::from_item(self.strong_scalar(number, target)?.as_item())))
            }
            Some(Input::Output(_)) => Err(err!(Value, "{name}.at has no outputs to read")),
        }
    }

    /// Wrapping arithmetic and extrema give the same in the target's own integers as in 64 bits, and
    /// then need no casts.
    fn strong_scalar(&self, number: Number, target: &DType) -> Result<Scalar> {
        let narrow = target.kind().is_integer() && target.itemsize() < size_of::<i64>();
        let has_kernel = |op| find::<At>(op, Key::Classes(&[target.class()])).is_some();
        if narrow
            && matches!(number, Number::Int(_))
            && self.spec.op.is_some_and(has_kernel)
            && let Ok(scalar) = Scalar::from_number(number, target.native())
        {
            return Ok(scalar);
        }
        Scalar::from_number(number, number.default_dtype())
    }

    fn resolve_update(&self, target: &Operand, values: Option<&Operand>) -> Result<Update<'_>> {
        let inputs: Vec<_> =
            [target].into_iter().chain(values).map(|operand| operand.dtype().native()).collect();
        let key: Vec<_> = inputs.iter().map(|dtype| Some(dtype.class())).collect();
        let dispatch = self.dispatch(&key)?;
        let dtypes = dispatch.0.kernel.resolve(&inputs, &[Some(inputs[0].clone())])?;
        check_cast(&dtypes[inputs.len()], target.dtype(), Casting::Unsafe)?;
        let uniform = dtypes.len() == 3 && dtypes.iter().all(|dtype| is_ready(target, dtype));
        let kernel = dispatch.0.companion::<At>(self.spec.op.filter(|_| uniform), &dtypes[0]);
        Ok(Update { dispatch, dtypes, kernel })
    }

    fn update(
        &self,
        target: &mut Operand,
        index: &[Entry<'_>],
        values: Option<&Operand>,
    ) -> Result<()> {
        let Update { dispatch: (dispatch, _), dtypes, kernel } =
            self.resolve_update(target, values)?;
        let must_copy = |values: &&Operand| {
            shares_bytes(values, target)
                || (values.size() <= buffer_size() && !is_ready(values, &dtypes[1]))
        };
        let copied = values.filter(must_copy).map(|values| copy_as(values, &dtypes[1], Order::K));
        let copied = copied.transpose()?;
        let values = copied.as_deref().or(values);
        let context = Context::new(&dispatch.kernel, &dtypes, &[])?;
        let kernel = kernel.map(|kernel| **kernel);

        if let (Some(kernel), &[Entry::Array(indices)], Some(values)) = (kernel, index, values)
            && fp::counting(dispatch.kernel.flags(), || {
                update_row(kernel, target, indices, values)
            })?
        {
            return Ok(());
        }
        let walk = Prepared::new(target.layout(), index)?.walk(target)?;
        // SAFETY: the walk was made for the target, which is writeable and apart from the values.
        // The loop resolved the dtypes, and there is a kernel only if all are the target's.
        unsafe { update_walk(&context, kernel, target, &walk, values) }
    }
}

fn is_ready(operand: &Operand, dtype: &DType) -> bool {
    Place::from(operand).buffer_reason(dtype).is_none()
}

/// Updates a contiguous row at a row of `i64` indices, which `kernel` reads in place of offsets.
/// Returns false, with the target unchanged, if it does not apply or an index is out of bounds.
fn update_row(
    kernel: At,
    target: &mut Operand,
    indices: &Operand,
    values: &Operand,
) -> Result<bool> {
    let applies = target.ndim() == 1
        && indices.ndim() == 1
        && target.flags().c_contiguous()
        && is_ready(indices, &DType::of::<i64>())
        && is_ready(values, target.dtype())
        && (values.ndim() == 0 || values.shape() == indices.shape())
        && !shares_bytes(indices, target);
    if !applies {
        return Ok(false);
    }
    let row =
        |operand: &Operand| Strided::new(operand.as_ptr(), Place::from(operand).stride(0, 1), 0);
    let (operands, count, len) = ([row(indices), row(values)], indices.size(), target.size());
    // SAFETY: the operands are as the kernel needs them, by the checks above and the caller's, and
    // it checks each index. The row that it writes is the target or a copy, and apart from them.
    let run = |target: &mut Operand| unsafe {
        (kernel.indices)(&Block::new(&operands, count, 1), target.as_ptr().cast_mut(), len)
    };
    // Working on a copy of a small target is cheaper than reading the indices twice.
    if len.saturating_mul(4) <= count {
        let mut draft = duplicate(target, Order::C)?;
        return if run(&mut draft) {
            copy(target, &draft, Casting::No).map(|()| true)
        } else {
            Ok(false)
        };
    }
    let margins =
        |index: i64| index.wrapping_add(len as i64) | (len as i64 - 1).wrapping_sub(index);
    let signs = match indices.flags().c_contiguous().then(|| indices.as_slice::<i64>()) {
        Some(Ok(all)) => strida_kernel::vectorized(
            all,
            #[inline(always)]
            |all| all.iter().fold(0, |signs, &index| signs | margins(index)),
        ),
        // SAFETY: the indices are `count` aligned elements of `i64`.
        _ => (0..count).fold(0, |signs, place| unsafe {
            signs | margins(operands[0].at(0, place).cast::<i64>().read())
        }),
    };
    ensure!(signs < 0 || run(target), Index, "the indices changed during the call");
    Ok(signs >= 0)
}

/// The loops over the values of the selected sub-arrays, and those within one sub-array of the target
/// and of the values.
fn loops_of(
    target: &Operand,
    walk: &Walk<'_>,
    values: Option<&Operand>,
) -> Result<(Traversal, Traversal)> {
    let scalar = Layout::scalar();
    let given = values.map_or(&scalar, Operand::layout);
    let (outer, sub) = walk.split(given).map_err(|_| {
        let (own, wanted) = (Shape::from(given.shape()), Shape::from(walk.shape()));
        err!(
            Broadcast,
            "values of shape {own} do not broadcast to the {wanted} that the index selects"
        )
    })?;
    let first = values.map_or(core::ptr::null(), Operand::as_ptr);
    let place =
        |first: *const u8, layout| Place { first: first.cast_mut(), layout, dtype: target.dtype() };
    let mut listed = Traversal::broadcast(outer.shape(), &[place(first, &outer)]);
    let mut within = Traversal::broadcast(
        sub.shape(),
        &[place(target.as_ptr(), walk.sub_array()), place(first, &sub)],
    );
    listed.coalesce();
    within.sort_by(0);
    within.coalesce();
    Ok((listed, within))
}

/// # Safety
/// `walk` is for `target`, which is writeable and apart from `values`. `kernel` is for its dtype.
unsafe fn update_walk(
    context: &Context<'_>,
    kernel: Option<At>,
    target: &Operand,
    walk: &Walk<'_>,
    values: Option<&Operand>,
) -> Result<()> {
    let (dtypes, base, (listed, within)) =
        (context.dtypes(), target.as_ptr().cast_mut(), loops_of(target, walk, values)?);
    let capacity = block_len(dtypes.iter().map(DType::itemsize).max().unwrap_or(1));
    let (bufferings, output) = (
        [buffering(Some(target), &dtypes[0])?, buffering(values, &dtypes[1])?],
        &dtypes[dtypes.len() - 1],
    );
    let store = (!is_ready(target, output))
        .then(|| {
            Transfer::new((output, true), (target.dtype(), target.flags().aligned()), target.size())
        })
        .transpose()?;
    let start = |input: usize| {
        bufferings[input].as_ref().map(|buffering| buffering.start(capacity)).transpose()
    };
    let store = match &store {
        Some(store) => Some((Scratch::new(output, capacity)?, store.start()?)),
        None => None,
    };
    let mut updater = Updater { context, buffers: [start(0)?, start(1)?], store, capacity };

    walk.for_each_block(&mut |mut position, mut offsets| {
        while !offsets.is_empty() {
            let (row, column) = (position / listed.len(0), position % listed.len(0));
            let (now, later) =
                offsets.split_at(offsets.len().min(listed.len(0) - column).min(capacity));
            listed.for_each_from(1, row..row + 1, |firsts| {
                let values = Strided::new(firsts[0], listed.stride(0, 0), 0).offset(0, column);
                // SAFETY: the caller's promise. The walk's offsets lead to sub-arrays of the target,
                // and these values are those of its positions.
                unsafe {
                    match kernel.filter(|_| within.depth() == 0) {
                        Some(kernel) => updater.run_kernel(kernel, base, now, values),
                        None => now.iter().enumerate().try_for_each(|(place, &offset)| {
                            updater
                                .run_sub_array(&within, [base.offset(offset), values.at(0, place)])
                        }),
                    }
                }
            })?;
            (position, offsets) = (position + now.len(), later);
        }
        Ok(())
    })
}

fn buffering<'a>(input: Option<&'a Operand>, dtype: &DType) -> Result<Option<Buffering<'a>>> {
    let input = input.filter(|input| !is_ready(input, dtype));
    input.map(|input| Source::from(input).buffering(dtype, input.size())).transpose()
}

struct Updater<'a> {
    context: &'a Context<'a>,
    /// For the target's old elements and for the values, if the loop cannot read them in place.
    buffers: [Option<TileBuffer<'a>>; 2],
    /// For the new elements, if the loop cannot write them in place.
    store: Option<(Scratch, RunningTransfer<'a>)>,
    capacity: usize,
}

impl Updater<'_> {
    /// # Safety
    /// `row` has `len` elements of that input, and they fit a buffer.
    unsafe fn fetch(&mut self, input: usize, row: Strided, len: usize) -> Result<Strided> {
        // SAFETY: the caller's promise.
        self.buffers[input].as_mut().map_or(Ok(row), |buffer| unsafe { buffer.fetch(row, len, 1) })
    }

    /// # Safety
    /// The offsets lead to elements of the target. There is a value for each, and they fit a buffer.
    unsafe fn run_kernel(
        &mut self,
        kernel: At,
        base: *mut u8,
        offsets: &[isize],
        values: Strided,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let values = self.fetch(1, values, offsets.len())?;
            fp::counting(self.context.kernel().flags(), || (kernel.offsets)(base, offsets, values));
        }
        Ok(())
    }

    /// # Safety
    /// From `firsts`, the loops of `loops` reach a sub-array of the target and its values.
    unsafe fn run_sub_array(&mut self, loops: &Traversal, firsts: [*mut u8; 2]) -> Result<()> {
        let mut run = |firsts: &[*mut u8]| {
            let rows = [0, 1].map(|i| Strided::new(firsts[i], loops.stride(0, i), 0));
            (0..loops.len(0)).step_by(self.capacity).try_for_each(|column| {
                let len = self.capacity.min(loops.len(0) - column);
                // SAFETY: the caller's promise.
                unsafe { self.run_row(rows.map(|row| row.offset(0, column)), len) }
            })
        };
        match loops.depth() {
            0 | 1 => run(&firsts),
            _ => loops.starting_at(&firsts).for_each_from(1, 0..loops.count_from(1), run),
        }
    }

    /// # Safety
    /// The rows have `len` elements, which fit a buffer, and those of the target are distinct.
    unsafe fn run_row(&mut self, [target, values]: [Strided; 2], len: usize) -> Result<()> {
        let output = self.store.as_ref().map_or(target, |(scratch, _)| scratch.rows(len));
        let count = self.context.dtypes().len();
        // SAFETY: the caller's promise. The output is exactly the first input, or apart from it.
        unsafe {
            let mut operands = [self.fetch(0, target, len)?, self.fetch(1, values, len)?, output];
            operands[count - 1] = output;
            self.context.run(&Block::new(&operands[..count], len, 1))?;
            self.store.as_mut().map_or(Ok(()), |(_, store)| store.run(output, target, len, 1))
        }
    }
}
