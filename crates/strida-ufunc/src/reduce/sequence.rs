//! Reduction in index order, for loops that may not be regrouped.
//!
//! A loop finishes each row before it reads the next. So with the reduced axis as the rows, and the
//! accumulator as both first input and output, one call folds a whole block.

use strida_dtype::Result;
use strida_iter::engine::{block_len, selected_runs};
use strida_kernel::{Block, Context, Strided};

use super::Reduction;
use super::elements::Feed;
use super::source::{Axes, Fetcher, RESULT, Window};

/// # Safety
/// `axes` are those of the reduction, whose input is not empty. The result is writable, and holds
/// the seed if there is one.
pub(super) unsafe fn reduce(
    reduction: &Reduction<'_>,
    Axes { kept, reduced }: &Axes,
) -> Result<()> {
    let (input, dtypes) = (reduction.input, &*reduction.reducer.dtypes);
    let transfer_to = |dtype| input.origin.feed(dtype, input.size());
    let capacity = block_len(dtypes[0].itemsize().max(dtypes[1].itemsize())).min(input.size());
    let staged = input.buffer_reason(&dtypes[1]).map(|_| transfer_to(&dtypes[1])).transpose()?;
    let mut fetcher = staged
        .as_ref()
        .map(|transfer| Fetcher::new(transfer, &dtypes[1], capacity, None))
        .transpose()?;
    let unseeded = reduction.seed.is_none().then(|| transfer_to(&dtypes[0])).transpose()?;
    let mut starter = unseeded.as_ref().map(Feed::start).transpose()?;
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
                            starter.run(window.input, total, columns, 1)
                        })?;
                        let step = if fetcher.is_some() { capacity / columns } else { height };
                        for row in (first..height).step_by(step) {
                            let (window, rows) = (window.offset(row, 0), step.min(height - row));
                            let values = fetcher
                                .as_mut()
                                .map_or(Ok(window.input), |f| f.fetch(window, columns, rows))?;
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
