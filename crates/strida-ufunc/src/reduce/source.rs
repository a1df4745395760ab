//! The axes of a reduction, and the fetching of its elements.

use strida_dtype::{DType, Result, Scalar};
use strida_iter::engine::{Mover, Nest, Place, Scratch};
use strida_kernel::Strided;
use strida_layout::AxisSet;
use strida_memory::Operand;

use super::elements::{Feed, Reader};

/// The places of the operands in a reduction's nests. With no mask, its pointer is null.
pub(super) const INPUT: usize = 0;
pub(super) const RESULT: usize = 1;
pub(super) const MASK: usize = 2;

/// The loops of a reduction. Both nests start at the operands' first elements.
#[derive(Clone, Debug)]
pub(super) struct Axes {
    /// In the input's memory order, and coalesced.
    pub(super) kept: Nest,
    /// In index order, and coalesced.
    pub(super) reduced: Nest,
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
        let firsts = [input.first, result, mask.map_or(std::ptr::null_mut(), |mask| mask.first)];
        let mut axes = Self { kept: Nest::new(firsts), reduced: Nest::new(firsts) };
        for axis in (0..ndim).rev() {
            let nest = if reduced.contains(axis) { &mut axes.reduced } else { &mut axes.kept };
            nest.push(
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
}

/// One thread's buffer for elements that the loop cannot read where they are.
pub(super) struct Fetcher<'a> {
    reader: Reader<'a>,
    scratch: Scratch,
    /// What masked-out elements become.
    filler: Option<(&'a Scalar, Mover)>,
}

impl<'a> Fetcher<'a> {
    pub(super) fn new(
        feed: &'a Feed<'_>,
        dtype: &DType,
        len: usize,
        filler: Option<&'a Scalar>,
    ) -> Result<Self> {
        let filler = filler.map(|filler| (filler, Mover::new(dtype, false, 0)));
        Ok(Self { reader: feed.start()?, scratch: Scratch::new(dtype, len)?, filler })
    }

    /// Packs `rows` rows of `columns` elements into the buffer, in the loop's dtype.
    ///
    /// # Safety
    /// They lie within the input and, if there is a filler, the mask; and they fit the buffer.
    pub(super) unsafe fn fetch(
        &mut self,
        window: Window,
        columns: usize,
        rows: usize,
    ) -> Result<Strided> {
        let buffer = self.scratch.rows(columns);
        // SAFETY: the caller's promise; the buffer is apart from the input.
        unsafe {
            let Some((filler, mover)) = &self.filler else {
                return self.reader.run(window.input, buffer, columns, rows).map(|()| buffer);
            };
            mover.run(Strided::new(filler.as_item().as_ptr(), 0, 0), buffer, columns * rows, 1);
            self.reader.run_masked(&[window.input, buffer, window.mask], columns, rows)?;
        }
        Ok(buffer)
    }
}
