//! A cast in two steps, through a buffer of a built-in number.

use strida_dtype::{DType, Result};
use strida_kernel::Strided;

use super::{RunningTransfer, Transfer};
use crate::buffer_size::block_len;
use crate::scratch::Scratch;
use crate::tiles::tiles;

#[derive(Clone, Debug)]
pub(super) struct Chained {
    pub(super) steps: [Transfer; 2],
    middle: DType,
    block: usize,
}

#[derive(Debug)]
pub(super) struct RunningChained<'a> {
    steps: [RunningTransfer<'a>; 2],
    scratch: Scratch,
    block: usize,
}

impl Chained {
    pub(super) fn new(
        from: (&DType, bool),
        middle: DType,
        to: (&DType, bool),
        count: usize,
    ) -> Result<Self> {
        let buffer = (&middle, true);
        let steps = [Transfer::new(from, buffer, count)?, Transfer::new(buffer, to, count)?];
        Ok(Self { steps, block: block_len(middle.itemsize()).min(count.max(1)), middle })
    }

    pub(super) fn start(&self) -> Result<RunningChained<'_>> {
        Ok(RunningChained {
            steps: [self.steps[0].start()?, self.steps[1].start()?],
            scratch: Scratch::new(&self.middle, self.block)?,
            block: self.block,
        })
    }
}

impl RunningChained<'_> {
    /// # Safety
    /// As for [`RunningTransfer::run`].
    pub(super) unsafe fn run(
        &mut self,
        from: Strided,
        to: Strided,
        inner: usize,
        outer: usize,
    ) -> Result<()> {
        for (row, column, rows, columns) in tiles(outer, inner, self.block) {
            let middle = self.scratch.rows(columns);
            // SAFETY: the caller's promise; a tile fits the scratch, which is written before it is read.
            unsafe {
                self.steps[0].run(from.offset(row, column), middle, columns, rows)?;
                self.steps[1].run(middle, to.offset(row, column), columns, rows)?;
            }
        }
        Ok(())
    }
}
