//! A plan as data and as text.

use std::fmt;

use strida_dtype::DType;

use super::Plan;
use crate::nest::Nest;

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

/// Why an operand goes through a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BufferReason {
    /// Its dtype is not the loop's.
    Cast,
    /// Its bytes are in the other order.
    ByteOrder,
    /// It lacks the alignment that the loop needs.
    Misaligned,
    /// Its rows are short, and are laid end to end to make long ones.
    ShortRows,
    /// It runs across the other operands, and is turned round a tile at a time.
    Transposed,
    /// Its elements are not adjacent, or some are masked out, and the kernel needs them packed.
    Scattered,
    /// It is a fused expression, whose elements are computed a block at a time.
    Computed,
}

/// One axis of a plan, after sorting and coalescing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanAxis {
    /// The number of steps.
    pub len: usize,
    /// Each operand's step, in bytes.
    pub strides: Vec<isize>,
}

impl Nest {
    /// The axes, outermost first.
    pub fn describe(&self) -> Vec<PlanAxis> {
        let strides =
            |axis| (0..self.operands()).map(|operand| self.stride(axis, operand)).collect();
        (0..self.depth())
            .rev()
            .map(|axis| PlanAxis { len: self.len(axis), strides: strides(axis) })
            .collect()
    }
}

impl Plan {
    /// The strategy.
    pub fn strategy(&self) -> Strategy {
        match (self.buffers.len(), self.nest.depth()) {
            (0, 0 | 1) => Strategy::Single,
            (0, _) => Strategy::Strided,
            _ => Strategy::Buffered,
        }
    }

    /// The axes that remain after coalescing, outermost first.
    pub fn axes(&self) -> Vec<PlanAxis> {
        self.nest.describe()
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
        self.threads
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

impl fmt::Display for BufferReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cast => "cast",
            Self::ByteOrder => "byte-swapped",
            Self::Misaligned => "misaligned",
            Self::ShortRows => "short rows",
            Self::Transposed => "transposed",
            Self::Scattered => "scattered",
            Self::Computed => "computed",
        })
    }
}

impl fmt::Display for PlanAxis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} steps of {:?} bytes", self.len, self.strides)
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
        if self.threads > 1 {
            write!(f, ", on {} threads", self.threads)?;
        }
        Ok(())
    }
}
