//! The shortcut for reductions whose plan would be one call of the kernel on one thread.
//!
//! That is so if a small C-contiguous operand of the loop's dtype is reduced over its last axes,
//! with no mask and no initial value.

use strida_dtype::{Result, Scalar};
use strida_iter::threads::SPLIT_FROM;
use strida_kernel::{Block, Context, Reduce, Strided, fp};
use strida_layout::{AxisSet, Dims, Layout, Order};
use strida_memory::{Operand, OwnedOperand};

use super::{Initial, ReduceOptions, Reducer};
use crate::Ufunc;

/// More results than this would leave the cache before the identity joins them.
const MOST_RESULTS: usize = 4096;

/// The reduction's result, or `None` if it needs a plan.
pub(super) fn reduce(
    ufunc: &Ufunc,
    reducer: &Reducer<'_>,
    input: &Operand,
    axes: AxisSet,
    options: &ReduceOptions<'_>,
) -> Option<Result<OwnedOperand>> {
    let (dtype, kernel, flags) = (reducer.accumulator(), &reducer.dispatch.kernel, input.flags());
    let first = axes.iter().next()?;
    let simple = matches!(options.initial, Initial::Identity)
        && options.mask.is_none()
        && reducer.narrowed.is_none();
    let in_place = input.dtype().is(dtype) && flags.c_contiguous() && flags.aligned();
    let trailing =
        axes.iter().eq(first..input.ndim()) && ufunc.spec.reorderable && reducer.is_reorderable();
    if !(simple
        && in_place
        && trailing
        && input.size() > 0
        && kernel.cost() * (input.size() as f32) < SPLIT_FROM)
    {
        return None;
    }
    let mut shape = Dims::from_slice(&input.shape()[..first]);
    let results =
        Some(shape.iter().product::<usize>()).filter(|&results| results <= MOST_RESULTS)?;
    shape.resize(if options.keepdims { input.ndim() } else { first }, 1);
    let rows = reducer.kernel::<Reduce>()?.rows;
    let identity = ufunc
        .spec
        .identity
        .map(|identity| Scalar::from_number(identity, dtype.clone()))
        .transpose()
        .ok()?;

    let (size, width) = (dtype.itemsize(), input.size() / results);
    // SAFETY: the layout is dense, and the kernel writes one element for each of the input's rows,
    // which are contiguous and of its dtype. The loop then has exactly its input as its output.
    let run = || unsafe {
        let result =
            OwnedOperand::uninit(Layout::contiguous(&shape, size, Order::C)?, dtype.clone())?;
        let totals = Strided::new(result.as_ptr(), size as isize, 0);
        let operands = [Strided::dense(input.as_ptr(), size, width), totals.transposed()];
        fp::counting(kernel.flags(), || rows(&Block::new(&operands, width, results)));
        if let Some(identity) = &identity {
            let operands = [Strided::new(identity.as_item().as_ptr(), 0, 0), totals, totals];
            Context::new(kernel, &reducer.dtypes, &[])?.run(&Block::new(&operands, results, 1))?;
        }
        Ok(result)
    };
    Some(run())
}
