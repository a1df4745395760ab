//! Runs a buffered loop and its casts as a [`Chain`].

use core::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_kernel::{Block, Context, FpFlags, Loop, Strided, fp};

use super::Plan;
use crate::chain::{Chain, Links, Slot};

impl Plan {
    /// Whether it is worth trying to make a chain.
    pub(super) fn may_chain(&self, kernel: &Loop) -> bool {
        let all_count = |flags: FpFlags| flags == FpFlags::HARDWARE;
        !(self.buffers.is_empty() || self.packed || self.tiled || self.masked)
            && kernel.dense().is_some()
            && self.loops.len(0) >= Chain::SHORTEST_ROW
            && self.loops.count_from(0) >= Chain::FEWEST
            // A buffer converts a scalar or a repeated row once, and a chain would each time.
            && self.buffers.iter().all(|buffer| {
                let steps = self.steps(buffer.operand);
                steps.inner != 0
                    && (steps.outer != 0 || self.loops.len(1) == 1 || self.loops.len(0) > self.block)
            })
            // A chain cannot tell which of its kernels set a flag.
            && (!fp::is_watching()
                || all_count(kernel.flags())
                    && self.buffers.iter().filter_map(|buffer| buffer.transfer.flags()).all(all_count))
    }

    /// # Safety
    /// As for [`run`](Self::run). With `streams`, the output is none of the inputs.
    pub(super) unsafe fn run_chained(&self, context: &Context<'_>, streams: bool) -> Result<()> {
        self.spread(&|tasks| {
            let links = self.links(context.kernel(), context.dtypes());
            let mut chain = links.map_or(Ok(None), |links| links.finish(streams))?;
            let _fence = chain.as_ref().and_then(Chain::fence);
            let mut runner = self.runner()?;
            let mut buffered = |operands: &[Strided], columns: Range<usize>, rows: Range<usize>| {
                let first = |operand: &Strided| operand.offset(rows.start, columns.start);
                let operands: SmallVec<[_; 4]> = operands.iter().map(first).collect();
                let block = Block::new(&operands, columns.len(), rows.len());
                // SAFETY: the caller's promise, and a runner gives blocks as the loop needs them.
                unsafe { runner.run(&block, &mut |block| context.run(block)) }
            };
            let mut each = |operands: &[Strided], width, height| {
                let Some(chain) = chain.as_mut().filter(|chain| chain.suits(operands, width))
                else {
                    return buffered(operands, 0..width, 0..height);
                };
                (0..height).try_for_each(|row| {
                    let reach = chain.reach(operands, row, width);
                    // SAFETY: the caller's promise, and the links convert as the buffers do.
                    unsafe { chain.run(operands, row, reach.clone()) };
                    let mut ends = [0..reach.start, reach.end..width].into_iter();
                    ends.try_for_each(|end| match end.is_empty() {
                        true => Ok(()),
                        false => buffered(operands, end, row..row + 1),
                    })
                })
            };
            // SAFETY: the plan has no mask.
            unsafe { self.walk(tasks, &mut each) }
        })
    }

    /// The inputs' transfers, the loop, and the output's transfer, if all of them have dense kernels.
    fn links(&self, kernel: &Loop, dtypes: &[DType]) -> Option<Links> {
        let mut links = Links::new(0);
        let given = |(index, dtype): (usize, &DType)| Slot::Given(index, dtype.itemsize());
        let mut slots: SmallVec<[Slot; 4]> = dtypes.iter().enumerate().map(given).collect();
        let mut stored = None;
        for buffer in &self.buffers {
            let (own, register) = (
                Slot::Given(buffer.operand, buffer.itemsize),
                links.register(buffer.dtype.itemsize()),
            );
            slots[buffer.operand] = register;
            if buffer.operand < self.inputs {
                buffer.transfer.link(&mut links, own, register)?;
            } else {
                stored = Some((&buffer.transfer, register, own));
            }
        }
        links.push(kernel.dense()?, slots);
        stored.map_or(Some(()), |(transfer, from, to)| transfer.link(&mut links, from, to))?;
        Some(links)
    }
}
