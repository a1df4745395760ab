//! Reduction in index order, for loops that may not be regrouped.
//!
//! A loop finishes each row before it reads the next. So with the reduced axis as the rows, and the
//! accumulator as both first input and output, one call folds a whole block.

use strida_dtype::Result;
use strida_iter::raw::{block_len, selected_runs};
use strida_kernel::{Block, Context, Strided};

use super::Reduction;
use super::axes::{Axes, RESULT, Window};

/// # Safety
/// `axes` are those of the reduction, whose input is not empty. The result is writable, and holds
/// the seed if there is one.
pub(super) unsafe fn reduce(
    reduction: &Reduction<'_>,
    Axes { kept, reduced }: &Axes,
) -> Result<()> {
    let (input, dtypes) = (reduction.input, &*reduction.reducer.dtypes);
    let count = input.place().layout.size();
    let capacity = block_len(dtypes[0].itemsize().max(dtypes[1].itemsize())).min(count);
    let buffering =
        input.buffer_reason(&dtypes[1]).map(|_| input.buffering(&dtypes[1], count)).transpose()?;
    let mut buffer = buffering.as_ref().map(|buffering| buffering.start(capacity)).transpose()?;
    // With no seed, the first row is cast straight into the result.
    let unseeded =
        reduction.seed.is_none().then(|| input.buffering(&dtypes[0], count)).transpose()?;
    let mut starter = unseeded.as_ref().map(|buffering| buffering.start(0)).transpose()?;
    let context = Context::new(&reduction.reducer.dispatch.kernel, dtypes, &[])?;

    let (width, height) = (kept.len(0), reduced.len(0));
    kept.for_each_from(1, 0..kept.count_from(1), |pointers| {
        for column in (0..width).step_by(capacity) {
            let columns = capacity.min(width - column);
            let total = Strided::new(pointers[RESULT], kept.stride(0, RESULT), 0).offset(0, column);
            let mut starter = starter.as_mut();
            reduced.starting_at(pointers).for_each_from(
                1,
                0..reduced.count_from(1),
                |pointers| {
                    let window =
                        Window::new(pointers, |i| kept.stride(0, i), |i| reduced.stride(0, i))
                            .offset(0, column);
                    let first = usize::from(starter.is_some());
                    // SAFETY: the window lies in the input and the mask, and `total` in the result. It
                    // is written, from the seed or here, before the loop reads it. Blocks fit the buffer.
                    unsafe {
                        starter.take().map_or(Ok(()), |starter| {
                            starter.fetch_into(window.input, total, columns, 1)
                        })?;
                        let step = if buffer.is_some() { capacity / columns } else { height };
                        for row in (first..height).step_by(step) {
                            let (window, rows) = (window.offset(row, 0), step.min(height - row));
                            let values = buffer.as_mut().map_or(Ok(window.input), |buffer| {
                                buffer.fetch(window.input, columns, rows)
                            })?;
                            let mut fold = |operands: &[Strided], inner, outer| {
                                context.run(&Block::new(operands, inner, outer))
                            };
                            match reduction.mask {
                                Some(_) => selected_runs(
                                    &[total, values, total, window.mask],
                                    columns,
                                    rows,
                                    &mut fold,
                                )?,
                                None => fold(&[total, values, total], columns, rows)?,
                            }
                        }
                    }
                    Ok(())
                },
            )?;
        }
        Ok(())
    })
}
