//! Folds two short inner axes into one row.
//!
//! In `points[:, None] - centres`, the two axes that a kernel gets hold only a few dozen elements,
//! and starting on each block would take most of the time. Folded, they are one row, and the long
//! axis outside them supplies the rows. An input that jumps within that row is buffered.

use alloc::vec::Vec;

use strida_dtype::{DType, Result};
use strida_kernel::Strided;

use super::{PACK_FROM, Plan, Request, SHORT_REPEATED_ROW, SHORT_ROW};
use crate::buffer_size::block_len;
use crate::transfer::RunningTransfer;

/// How an input's row is broken: into `parts` pieces of `width` elements, `step` bytes apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fold {
    width: usize,
    parts: usize,
    step: isize,
}

impl Fold {
    /// Transfers `rows` broken rows into whole ones.
    ///
    /// # Safety
    /// As for [`RunningTransfer::run`], with `from` the start of such rows.
    pub(super) unsafe fn gather(
        self,
        transfer: &mut RunningTransfer<'_>,
        from: Strided,
        to: Strided,
        rows: usize,
    ) -> Result<()> {
        (0..self.parts).try_for_each(|part| {
            let from = Strided { ptr: from.ptr.wrapping_offset(part as isize * self.step), ..from };
            // SAFETY: the caller's promise.
            unsafe { transfer.run(from, to.offset(0, part * self.width), self.width, rows) }
        })
    }
}

impl Plan {
    /// Folds the two axes if that pays, and then tells how each input's row is broken, if it is.
    pub(super) fn fold(&mut self, request: &Request<'_>) -> Vec<Option<Fold>> {
        let (width, parts) = (self.loops.len(0), self.loops.len(1));
        if width >= SHORT_ROW || self.loops.len(2) < PACK_FROM || self.masked {
            return Vec::new();
        }
        let widest = request.dtypes.iter().map(DType::itemsize).max().unwrap_or(1);
        let fits = (1..SHORT_REPEATED_ROW.min(block_len(widest) / 8)).contains(&(width * parts));
        let whole = |operand| self.steps(operand).is_flat(width);
        if !(fits
            && request.dtypes.iter().all(DType::is_plain)
            && (self.inputs..request.dtypes.len()).all(whole))
        {
            return Vec::new();
        }
        let broken = |input| {
            (!whole(input)).then(|| Fold { width, parts, step: self.loops.stride(1, input) })
        };
        let folds = (0..self.inputs).map(broken).collect();
        self.loops.merge_inward(1);
        self.task = (self.loops.len(1), self.loops.len(0));
        folds
    }
}
