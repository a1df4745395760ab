//! A plan as data and as text.

use alloc::vec::Vec;
use core::fmt;

use strida_dtype::DType;

use super::Plan;
use crate::place::BufferReason;
use crate::traversal::PlanAxis;

/// The overall shape of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// All axes coalesce, so one call of the loop covers everything.
    Single,
    /// The loop runs on the operands in place, over several axes.
    Strided,
    /// Some operands go through buffers, a block at a time.
    Buffered,
}

impl Plan {
    /// The strategy.
    pub fn strategy(&self) -> Strategy {
        match (self.buffers.len(), self.loops.depth()) {
            (0, 0 | 1) => Strategy::Single,
            (0, _) => Strategy::Strided,
            _ => Strategy::Buffered,
        }
    }

    /// The axes that remain after coalescing, outermost first.
    pub fn axes(&self) -> Vec<PlanAxis> {
        self.loops.describe()
    }

    /// The buffered operands: each one's number (inputs first), the reason, and the buffer's dtype.
    pub fn buffers(&self) -> impl Iterator<Item = (usize, BufferReason, &DType)> {
        self.buffers.iter().map(|buffer| (buffer.operand, buffer.reason, &buffer.dtype))
    }

    /// The most elements in a buffer, if there are any buffers.
    pub fn block_len(&self) -> Option<usize> {
        (!self.buffers.is_empty()).then_some(self.block)
    }

    /// The rows and columns of a tile, if the two innermost axes are tiled.
    pub fn tile(&self) -> Option<(usize, usize)> {
        self.tiled.then_some(self.task)
    }

    /// The most threads that the plan uses.
    pub fn threads(&self) -> usize {
        self.schedule.threads()
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Single => "one loop",
            Self::Strided => "strided loop",
            Self::Buffered => "buffered loop",
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.strategy())?;
        if let Some(len) = self.block_len() {
            write!(f, ", in blocks of up to {len}")?;
        }
        if let Some((rows, columns)) = self.tile() {
            write!(f, ", in tiles of {rows} x {columns}")?;
        }
        write!(f, "{}", self.schedule)
    }
}
