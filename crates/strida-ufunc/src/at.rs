//! Unbuffered updates in place, where a repeated index takes effect each time.

use strida_dtype::{Casting, DType, Number, Result, Scalar, check_cast, ensure, err};
use strida_index::{Entry, Prepared, Walk};
use strida_iter::raw::{
    Traversal, Place, Scratch, Transfer, RunningTransfer, block_len, copy_as,
    shares_bytes,
};
use strida_iter::{buffer_size, copy, duplicate};
use strida_kernel::{At, Block, Context, Key, Strided, find, fp};
use strida_layout::{Layout, Order, Shape};
use strida_memory::{Operand, OperandView};

use crate::{Input, Ufunc, reporting};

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
        let (name, nin) = (self.name(), self.nin());
        self.check_elementwise("at")?;
        ensure!(
            nin <= 2 && self.nout() == 1,
            Value,
            "at needs a ufunc with one or two inputs and one output, unlike {name}"
        );
        let wanted = if nin == 2 { "needs" } else { "takes no" };
        ensure!(values.is_some() == (nin == 2), Value, "{name}.at {wanted} values");
        target.check_writeable()?;
        let (scalar, view);
        let values: Option<&Operand> = match values {
            None => None,
            Some(Input::Operand(values)) => Some(values),
            Some(Input::Number(number)) => {
                scalar = self.strong_scalar(number, target.dtype())?;
                view = OperandView::from_item(scalar.as_item());
                Some(&view)
            }
            Some(Input::Output(_)) => return Err(err!(Value, "{name}.at has no outputs to read")),
        };
        reporting(name, || self.update(target, index, values))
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

    fn update(
        &self,
        target: &mut Operand,
        index: &[Entry<'_>],
        values: Option<&Operand>,
    ) -> Result<()> {
        let given = std::iter::once(&*target).chain(values);
        let inputs: Vec<_> = given.map(|operand| operand.dtype().native()).collect();
        let key: Vec<_> = inputs.iter().map(|dtype| Some(dtype.class())).collect();
        let (dispatch, _) = self.dispatch(&key)?;
        let dtypes = dispatch.kernel.resolve(&inputs, &[Some(inputs[0].clone())])?;
        check_cast(&dtypes[inputs.len()], target.dtype(), Casting::Unsafe)?;
        let must_copy = |values: &&Operand| {
            shares_bytes(values, target)
                || (values.size() <= buffer_size() && !is_ready(values, &dtypes[1]))
        };
        let copied =
            values.filter(must_copy).map(|values| copy_as(values, &dtypes[1], Order::K));
        let copied = copied.transpose()?;
        let values = copied.as_deref().or(values);
        let context = Context::new(&dispatch.kernel, &dtypes, &[])?;
        let uniform = dtypes.len() == 3 && dtypes.iter().all(|dtype| is_ready(target, dtype));
        let kernel = dispatch.companion::<At>(self.spec.op.filter(|_| uniform), &dtypes[0]);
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

/// The shortcut for a contiguous row and contiguous `i64` indices, which `kernel` reads in place.
/// Returns false, with the target unchanged, if it does not apply or an index is out of bounds.
fn update_row(
    kernel: At,
    target: &mut Operand,
    indices: &Operand,
    values: &Operand,
) -> Result<bool> {
    let applies = target.ndim() == 1
        && indices.ndim() == 1
        && (target.flags().c_contiguous() && indices.flags().c_contiguous())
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
    let signs = (0..count).fold(0, |signs, place| {
        // SAFETY: the indices are `count` aligned elements of `i64`.
        let index = unsafe { operands[0].at(0, place).cast::<i64>().read() };
        signs | index.wrapping_add(len as i64) | (len as i64 - 1).wrapping_sub(index)
    });
    ensure!(signs < 0 || run(target), Index, "the indices changed during the call");
    Ok(signs >= 0)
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
    let (dtypes, scalar) = (context.dtypes(), Layout::scalar());
    let given = values.map_or(&scalar, Operand::layout);
    let (outer, sub) = walk.split(given).map_err(|_| {
        let (own, wanted) = (Shape::from(given.shape()), Shape::from(walk.shape()));
        err!(
            Broadcast,
            "values of shape {own} do not broadcast to the {wanted} that the index selects"
        )
    })?;
    let (base, first) =
        (target.as_ptr().cast_mut(), values.map_or(std::ptr::null(), Operand::as_ptr));
    let place =
        |first: *const u8, layout| Place { first: first.cast_mut(), layout, dtype: &dtypes[0] };
    let mut listed = Traversal::broadcast(outer.shape(), &[place(first, &outer)]);
    let mut within =
        Traversal::broadcast(sub.shape(), &[place(base, walk.sub_array()), place(first, &sub)]);
    listed.coalesce();
    within.sort_by(0);
    within.coalesce();

    let capacity = block_len(dtypes.iter().map(DType::itemsize).max().unwrap_or(1));
    let output = &dtypes[dtypes.len() - 1];
    let transfers = [
        staging(target, &dtypes[0], true)?,
        values.map_or(Ok(None), |values| staging(values, &dtypes[1], true))?,
        staging(target, output, false)?,
    ];
    let stage = |i: usize, dtype| {
        transfers[i].as_ref().map(|transfer| Stage::new(transfer, dtype, capacity)).transpose()
    };
    let stages = [stage(0, &dtypes[0])?, stage(1, &dtypes[1])?, stage(2, output)?];
    let mut updater = Updater { context, stages, capacity };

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
                            updater.run_nest(&within, [base.offset(offset), values.at(0, place)])
                        }),
                    }
                }
            })?;
            (position, offsets) = (position + now.len(), later);
        }
        Ok(())
    })
}

/// The transfer between `operand` and a buffer of `dtype`, if the loop cannot use it in place.
fn staging(operand: &Operand, dtype: &DType, inward: bool) -> Result<Option<Transfer>> {
    let (own, buffer) = ((operand.dtype(), operand.flags().aligned()), (dtype, true));
    let (from, to) = if inward { (own, buffer) } else { (buffer, own) };
    (!is_ready(operand, dtype)).then(|| Transfer::new(from, to, operand.size())).transpose()
}

struct Stage<'a> {
    transfer: RunningTransfer<'a>,
    scratch: Scratch,
}

impl<'a> Stage<'a> {
    fn new(transfer: &'a Transfer, dtype: &DType, len: usize) -> Result<Self> {
        Ok(Self { transfer: transfer.start()?, scratch: Scratch::new(dtype, len)? })
    }
}

struct Updater<'a> {
    context: &'a Context<'a>,
    /// The buffers for the target's old elements, for the values, and for the new elements.
    stages: [Option<Stage<'a>>; 3],
    capacity: usize,
}

impl Updater<'_> {
    /// # Safety
    /// `row` has `len` elements of that input, and they fit a buffer.
    unsafe fn fetch(&mut self, input: usize, row: Strided, len: usize) -> Result<Strided> {
        let Some(Stage { transfer, scratch }) = &mut self.stages[input] else { return Ok(row) };
        // SAFETY: the caller's promise.
        unsafe { transfer.run(row, scratch.rows(len), len, 1) }.map(|()| scratch.rows(len))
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
    unsafe fn run_nest(&mut self, loops: &Traversal, firsts: [*mut u8; 2]) -> Result<()> {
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
        let output = self.stages[2].as_ref().map_or(target, |stage| stage.scratch.rows(len));
        let count = self.context.dtypes().len();
        // SAFETY: the caller's promise. The output is exactly the first input, or apart from it.
        unsafe {
            let mut operands = [self.fetch(0, target, len)?, self.fetch(1, values, len)?, output];
            operands[count - 1] = output;
            self.context.run(&Block::new(&operands[..count], len, 1))?;
            self.stages[2]
                .as_mut()
                .map_or(Ok(()), |stage| stage.transfer.run(output, target, len, 1))
        }
    }
}
