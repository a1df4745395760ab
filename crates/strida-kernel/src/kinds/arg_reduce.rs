//! Kernels that find where an extreme is.

use crate::{Block, KernelKind, Op};

/// The position of the first missing value (NaN) or, with none, of the first extreme. It is keyed
/// on one plain class, under [`ARGMAX`](Self::ARGMAX) or [`ARGMIN`](Self::ARGMIN), and must agree
/// with the dtype's own order.
///
/// The operands are `[input, output]`. The input is not empty, and its rows are contiguous, aligned
/// and in native order. The output is of `i64`. No hardware flag counts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ArgReduce {
    /// Writes the column that wins each row `r` to `output.at(r, 0)`.
    pub rows: unsafe fn(&Block<'_>),
    /// Writes the row that wins each column `j` to `output.at(0, j)`. The bytes in a row are from
    /// [`NARROWEST`](Self::NARROWEST) to [`WIDEST`](Self::WIDEST).
    pub columns: unsafe fn(&Block<'_>),
}

impl ArgReduce {
    /// The operation that finds the largest element.
    pub const ARGMAX: Op = Op::new("argmax");
    /// The operation that finds the smallest element.
    pub const ARGMIN: Op = Op::new("argmin");
    /// The fewest bytes in a row that is given to [`columns`](Self::columns).
    pub const NARROWEST: usize = 32;
    /// The most bytes in a row that is given to [`columns`](Self::columns).
    pub const WIDEST: usize = 4096;

    /// A kernel from its two functions.
    pub const fn new(rows: unsafe fn(&Block<'_>), columns: unsafe fn(&Block<'_>)) -> Self {
        Self { rows, columns }
    }
}

impl KernelKind for ArgReduce {
    const NAME: &'static str = "arg-reduce";
}
