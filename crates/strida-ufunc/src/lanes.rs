//! The walk of the methods that work along one axis.

use std::ops::Range;

use strida_dtype::{Result, ensure};
use strida_iter::engine::Nest;
use strida_kernel::Strided;
use strida_layout::Shape;
use strida_memory::Operand;

use crate::Ufunc;

/// Fewer columns than this do not pay for a loop over each row.
const FEW_COLUMNS: usize = 8;

/// An input and an output, seen as planes. The rows of a plane lie along the chosen axis, and its
/// columns along the other axis on which the input is fastest.
pub(crate) struct Lanes {
    /// The number of the input's rows.
    pub(crate) len: usize,
    /// The step to the next row, in the input and in the output.
    down: [isize; 2],
    others: Nest,
}

impl Lanes {
    /// The output starts at `output`, and has a stride for each axis of the input.
    pub(crate) fn new(input: &Operand, axis: usize, output: *mut u8, strides: &[isize]) -> Self {
        let mut others = Nest::new([input.as_ptr().cast_mut(), output]);
        for other in (0..input.ndim()).rev().filter(|&other| other != axis) {
            others.push(input.shape()[other], [input.strides()[other], strides[other]]);
        }
        others.sort_by(0);
        others.coalesce();
        Self { len: input.shape()[axis], down: [input.strides()[axis], strides[axis]], others }
    }

    /// The number of columns in a plane.
    pub(crate) fn width(&self) -> usize {
        self.others.len(0)
    }

    /// The input's first plane.
    pub(crate) fn input(&self) -> Strided {
        Strided::new(self.others.first(0), self.others.stride(0, 0), self.down[0])
    }

    /// Whether the input is densest along the chosen axis.
    pub(crate) fn is_inner(&self) -> bool {
        let Strided { inner, outer, .. } = self.input();
        self.width() == 1 || (self.len > 1 && outer.unsigned_abs() < inner.unsigned_abs())
    }

    /// Whether it is better to go row by row than column by column.
    pub(crate) fn suits_rows(&self) -> bool {
        !self.is_inner() && self.width() >= FEW_COLUMNS
    }

    /// The rows and columns of a block of up to `capacity` elements that are close in the input.
    pub(crate) fn block(&self, capacity: usize) -> (usize, usize) {
        let fit = |len: usize, other: usize| {
            let len = len.min(capacity).max(1);
            (len, (capacity / len).min(other).max(1))
        };
        if self.is_inner() {
            return fit(self.len, self.width());
        }
        let (columns, rows) = fit(self.width(), self.len);
        (rows, columns)
    }

    /// The number of spans of `columns` columns that cover all the planes.
    pub(crate) fn spans(&self, columns: usize) -> usize {
        self.width().div_ceil(columns) * self.others.count_from(1)
    }

    /// Calls `each` with the input, the output and the width of some of those spans.
    pub(crate) fn for_each_span(
        &self,
        columns: usize,
        mut spans: Range<usize>,
        mut each: impl FnMut([Strided; 2], usize) -> Result<()>,
    ) -> Result<()> {
        let per_plane = self.width().div_ceil(columns).max(1);
        let planes = spans.start / per_plane..spans.end.div_ceil(per_plane);
        self.others.for_each_from(1, planes, |firsts| {
            let plane =
                [0, 1].map(|i| Strided::new(firsts[i], self.others.stride(0, i), self.down[i]));
            let first = spans.start % per_plane;
            let count = (per_plane - first).min(spans.len());
            spans.start += count;
            (first..first + count).map(|span| span * columns).try_for_each(|column| {
                each(plane.map(|side| side.offset(0, column)), columns.min(self.width() - column))
            })
        })
    }
}

/// Fails unless `output` can take the result of a method, which has `shape`.
pub(crate) fn check_output(
    ufunc: &Ufunc,
    method: &str,
    output: &Operand,
    shape: &[usize],
) -> Result<()> {
    output.check_writeable()?;
    ensure!(
        output.shape() == shape,
        Shape,
        "{}: the output has shape {}, but {method} gives {}",
        ufunc.name(),
        Shape::from(output.shape()),
        Shape::from(shape)
    );
    Ok(())
}
