//! Reductions that are [one block](OneBlock), and so need no plan.
//!
//! Each row of the block is a lane, and one call of [`Reduce::rows`] reduces them all. Lanes that
//! the kernel cannot read in place are first gathered on the stack. The bits must be those of the
//! [tree](super::tree), so this follows its rules: lanes run forward in memory, and two reduced
//! axes merge if they can, and otherwise take a pass each, the longer first.

use strida_dtype::{DType, Result, Scalar};
use strida_iter::raw::{OneBlock, StackBuffer, axes_in_memory_order, tile_len};
use strida_kernel::{Block, Context, Loop, Reduce, Strided, fp};
use strida_layout::{AxisSet, Dims, Order};
use strida_memory::{Operand, OwnedOperand};
use strida_platform::HAS_STD;

use super::pass::gathered;
use super::{Initial, ReduceOptions};
use crate::call::is_ready;
use crate::ufunc::KernelRef;
use crate::{Ufunc, reporting};

/// What reduces the arrays of one dtype. The dispatch cache keeps it.
pub(crate) struct BlockReducer {
    kernel: KernelRef<Loop>,
    dtypes: [DType; 3],
    reduce: Reduce,
    /// [`Reduce::rows`].
    rows: unsafe fn(&Block<'_>),
    identity: Option<Scalar>,
    /// The most elements of one block.
    limit: usize,
}

impl BlockReducer {
    #[inline(always)]
    fn find<'a>(ufunc: &'a Ufunc, input: &DType) -> Option<&'a Self> {
        let dispatch = ufunc.try_dispatch(&[Some(input.class()); 2])?;
        dispatch.block_reducer.get_or_init(|| Self::new(ufunc, input.class().dtype()?)).as_ref()
    }

    #[cold]
    fn new(ufunc: &Ufunc, input: &DType) -> Option<Self> {
        let reducer = ufunc.wide_reducer("reduce", input, None, None).ok()?;
        let simple = reducer.narrowed.is_none() && reducer.dispatch.dtypes.is_some();
        (simple && ufunc.spec.reorderable && reducer.is_reorderable()).then_some(())?;
        let reduce = **reducer.kernel::<Reduce>()?;
        Some(Self {
            kernel: reducer.dispatch.kernel.clone(),
            dtypes: core::array::from_fn(|index| reducer.dtypes[index].clone()),
            reduce,
            rows: reduce.rows?,
            identity: ufunc.identity_as(reducer.accumulator()),
            limit: OneBlock::limit(reducer.dispatch.kernel.cost()),
        })
    }

    /// # Safety
    /// `values` has rows of the loop's dtype that suit `kernel`, and `totals` has room for one of each.
    #[inline(always)]
    unsafe fn reduce_rows(
        &self,
        kernel: unsafe fn(&Block<'_>),
        values: Strided,
        totals: *mut u8,
        columns: usize,
        rows: usize,
    ) {
        let operands = [values, Strided::dense(totals, self.dtypes[0].itemsize(), 1)];
        // SAFETY: the caller's promise.
        fp::counting(self.kernel.flags(), || unsafe {
            kernel(&Block::new(&operands, columns, rows))
        });
    }
}

/// What is done with the rows of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rows {
    /// Each has its own result.
    Kept,
    /// They follow each other at the step of their elements, and so make one lane.
    Merged,
    /// Their results are reduced in a second pass.
    Reduced,
}

/// The block of the first pass, where the input is in it, and what becomes of its rows.
#[cfg_attr(not(debug_assertions), inline(always))]
fn first_pass(input: &Operand, axes: AxisSet) -> Option<(OneBlock<'_>, Strided, Rows)> {
    let (mut along, mut rows) = (axes.as_range()?, Rows::Kept);
    if along == (0..2)
        && let (&[height, width], &[down, across]) = (input.shape(), input.strides())
        && !input.flags().c_contiguous()
    {
        let (lens, steps) = ([height, width], [down.unsigned_abs(), across.unsigned_abs()]);
        let inner = usize::from(height == 1 || width > 1 && steps[1] <= steps[0]);
        let merges =
            lens[1 - inner] == 1 || steps[inner].checked_mul(lens[inner]) == Some(steps[1 - inner]);
        let axis = if merges || lens[inner] >= lens[1 - inner] { inner } else { 1 - inner };
        (along, rows) = (axis..axis + 1, if merges { Rows::Merged } else { Rows::Reduced });
    }
    let block = OneBlock::lanes(input, along)?;
    let (mut from, n, m) = (block.strides(input), block.columns(), block.rows());
    // Many long lanes that interleave are combined row by row, which is another tree.
    let interleave = from.inner.unsigned_abs() >= from.outer.unsigned_abs();
    if rows != Rows::Merged && interleave && n.min(m) >= Reduce::LANES {
        return None;
    }
    if from.inner < 0 {
        from = Strided { inner: from.inner.wrapping_neg(), ..from.offset(0, n.wrapping_sub(1)) };
    }
    if from.outer < 0 && rows != Rows::Kept {
        from = Strided { outer: from.outer.wrapping_neg(), ..from.offset(m.wrapping_sub(1), 0) };
    }
    Some((block, from, rows))
}

/// Reduces `input`, by a plan unless it is one block.
pub(super) fn reduce(
    ufunc: &Ufunc,
    input: &Operand,
    axes: AxisSet,
    options: &ReduceOptions<'_>,
) -> Result<OwnedOperand> {
    #[inline(never)]
    fn in_general(
        ufunc: &Ufunc,
        input: &Operand,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<OwnedOperand> {
        reduce_inline(
            ufunc,
            input,
            (axes, options.keepdims || axes != AxisSet::all(input.ndim())),
            options,
        )
    }
    // A vector has its own copy of the code, from which the work on axes is gone.
    if input.ndim() == 1 && axes == AxisSet::single(0) && !options.keepdims {
        return reduce_inline(ufunc, input, (AxisSet::single(0), false), options);
    }
    in_general(ufunc, input, axes, options)
}

/// `keeps_axes` says whether the result has any axes.
#[inline(always)]
fn reduce_inline(
    ufunc: &Ufunc,
    input: &Operand,
    (axes, keeps_axes): (AxisSet, bool),
    options: &ReduceOptions<'_>,
) -> Result<OwnedOperand> {
    let planned = || ufunc.reduce_planned(input, axes, options);
    let simple = options.mask.is_none() && !matches!(options.initial, Initial::Value(_));
    let Some((block, from, rows)) = first_pass(input, axes).filter(|_| HAS_STD && simple) else {
        return planned();
    };
    let Some(reducer) = BlockReducer::find(ufunc, input.dtype())
        .filter(|reducer| input.size().wrapping_sub(1) < reducer.limit)
    else {
        return planned();
    };
    let (dtype, n, m) = (&reducer.dtypes[0], block.columns(), block.rows());
    let size = dtype.itemsize();
    // Lanes that interleave are better read together, by a plan or into the buffer.
    let direct = match is_ready(input, dtype) {
        true if from.inner == size as isize => Some(reducer.rows),
        true if m == 1 || from.inner.unsigned_abs() < from.outer.unsigned_abs() => {
            gathered(&reducer.reduce, (n, from.inner), size)
        }
        _ => None,
    };
    let (in_place, kernel) = (direct.is_some(), direct.unwrap_or(reducer.rows));
    // The results should still be in the cache when the identity joins them.
    let fits = match in_place && rows != Rows::Reduced {
        true => m == 1 || m <= tile_len(size, 1),
        false => block.fits_buffer(dtype),
    };
    if !fits || options.dtype.as_ref().is_some_and(|asked| !asked.is(dtype)) {
        return planned();
    }
    let seed = reducer.identity.as_ref().filter(|_| matches!(options.initial, Initial::Identity));
    let (kept, mut shape, mut order) =
        (keeps_axes.then(|| result_shape(input, axes, options.keepdims)), &[][..], Order::C);
    if let Some((lens, own)) = &kept {
        (shape, order) = (lens, *own);
    }
    // SAFETY: `from` has the block's elements of the input. They are rows that the kernel
    // reads, or else fit the buffers. The result has an element for each row that is kept, or else
    // one. The kernel writes those, and the loop then has exactly its input as its output.
    unsafe {
        OwnedOperand::filled(
            shape,
            dtype,
            order,
            #[inline(always)]
            |totals| {
                reporting(
                    "reduce",
                    #[inline(always)]
                    || {
                        let (mut buffer, mut partials) = (StackBuffer::new(), StackBuffer::new());
                        let mut values = if in_place {
                            from
                        } else {
                            block.fetch(input, from, dtype, &mut buffer)?
                        };
                        let (kernel, columns, count) = match rows {
                            Rows::Kept => (kernel, n, m),
                            Rows::Merged => (kernel, n * m, 1),
                            Rows::Reduced => {
                                reducer.reduce_rows(kernel, values, partials.as_mut_ptr(), n, m);
                                values = Strided::dense(partials.as_mut_ptr(), size, m);
                                (reducer.rows, m, 1)
                            }
                        };
                        reducer.reduce_rows(kernel, values, totals, columns, count);
                        let Some(seed) = seed else { return Ok(()) };
                        let totals = Strided::dense(totals, size, 0);
                        let operands =
                            [Strided::new(seed.as_item().as_ptr(), 0, 0), totals, totals];
                        Context::new(&reducer.kernel, &reducer.dtypes, &[])?
                            .run(&Block::new(&operands, count, 1))
                    },
                )
            },
        )
    }
}

fn result_shape(input: &Operand, axes: AxisSet, keepdims: bool) -> (Dims<usize>, Order) {
    let len = |(axis, &len): (usize, &usize)| {
        if axes.contains(axis) { keepdims.then_some(1) } else { Some(len) }
    };
    let by_column = keepdims
        && input.ndim() == 2
        && !input.flags().c_contiguous()
        && axes_in_memory_order(2, &[input.into()])[0] == 1;
    (
        input.shape().iter().enumerate().filter_map(len).collect(),
        if by_column { Order::F } else { Order::C },
    )
}
