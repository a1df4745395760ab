//! The axes of a reduction.

use strida_dtype::{Result, Scalar};
use strida_iter::raw::{Place, TileBuffer, Traversal};
use strida_kernel::Strided;
use strida_layout::AxisSet;
use strida_memory::Operand;

/// The places of the operands in a reduction's traversals. With no mask, its pointer is null.
pub(super) const INPUT: usize = 0;
pub(super) const RESULT: usize = 1;
pub(super) const MASK: usize = 2;

/// The loops of a reduction. Both traversals start at the operands' first elements.
#[derive(Clone, Debug)]
pub(super) struct Axes {
    /// In the input's memory order, and coalesced.
    pub(super) kept: Traversal,
    /// In index order, and coalesced.
    pub(super) reduced: Traversal,
}

impl Axes {
    pub(super) fn new(
        input: Place<'_>,
        mask: Option<&Operand>,
        reduced: AxisSet,
        result: *mut u8,
        steps: &[isize],
    ) -> Self {
        let (mask, ndim) = (mask.map(Place::from), input.layout.ndim());
        let firsts = [input.first, result, mask.map_or(core::ptr::null_mut(), |mask| mask.first)];
        let mut axes = Self { kept: Traversal::new(firsts), reduced: Traversal::new(firsts) };
        for axis in (0..ndim).rev() {
            let loops = if reduced.contains(axis) { &mut axes.reduced } else { &mut axes.kept };
            loops.push(
                input.layout.shape()[axis],
                [
                    input.layout.strides()[axis],
                    steps[axis],
                    mask.map_or(0, |mask| mask.stride(axis, ndim)),
                ],
            );
        }
        axes.kept.sort_by(INPUT);
        axes.kept.coalesce();
        axes.reduced.coalesce();
        axes
    }
}

/// A two-dimensional piece of the input, and of the mask.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub(super) input: Strided,
    pub(super) mask: Strided,
}

impl Window {
    /// The window at `pointers`, with each operand's inner and outer step.
    pub(super) fn new(
        pointers: &[*mut u8],
        inner: impl Fn(usize) -> isize,
        outer: impl Fn(usize) -> isize,
    ) -> Self {
        let of = |operand: usize| Strided::new(pointers[operand], inner(operand), outer(operand));
        Self { input: of(INPUT), mask: of(MASK) }
    }

    pub(super) fn offset(self, row: usize, column: usize) -> Self {
        Self { input: self.input.offset(row, column), mask: self.mask.offset(row, column) }
    }

    pub(super) fn transposed(self) -> Self {
        Self { input: self.input.transposed(), mask: self.mask.transposed() }
    }

    /// The window's elements in `buffer`, with `filler` for those that are masked out.
    ///
    /// # Safety
    /// They lie within the input and, if there is a filler, the mask; and they fit the buffer.
    #[inline]
    pub(super) unsafe fn fetch(
        self,
        buffer: &mut TileBuffer<'_>,
        filler: Option<&Scalar>,
        columns: usize,
        rows: usize,
    ) -> Result<Strided> {
        // SAFETY: the caller's promise.
        unsafe {
            match filler {
                Some(filler) => buffer.fetch_masked([self.input, self.mask], filler, columns, rows),
                None => buffer.fetch(self.input, columns, rows),
            }
        }
    }
}
