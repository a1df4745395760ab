//! The places that an index selects, for operations other than get and set.

use core::ops::Range;

use smallvec::SmallVec;
use strida_dtype::Result;
use strida_layout::Layout;
use strida_memory::Operand;

use crate::advanced::Advanced;
use crate::index_array::BLOCK;
use crate::offsets::Offsets;

/// The places that an index selects, from [`Prepared::walk`](crate::Prepared::walk). A ufunc's `at`
/// is built on it.
///
/// The result has some adjacent *outer* axes, and the others are those of a *sub-array*. At each
/// outer position, one sub-array of the indexed operand is selected.
#[derive(Debug)]
pub struct Walk<'a>(Advanced<'a>);

impl<'a> Walk<'a> {
    pub(crate) fn new(mut index: Advanced<'a>, target: &Operand) -> Result<Self> {
        index.terms = index.terms_apart_from(target)?;
        index.check().map(|()| Self(index))
    }

    /// The shape of the result.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// Which axes of the result are the outer ones.
    pub fn outer_axes(&self) -> Range<usize> {
        self.0.outer_axes.clone()
    }

    /// The number of outer positions.
    pub fn count(&self) -> usize {
        self.0.outer().iter().product()
    }

    /// The layout of each sub-array in the indexed operand.
    pub fn sub_array(&self) -> &Layout {
        &self.0.sub
    }

    /// Splits a layout of the result's shape into its outer axes and those of the sub-array.
    pub fn split(&self, layout: &Layout) -> Result<(Layout, Layout)> {
        self.0.split(&layout.broadcast_to(self.shape())?)
    }

    /// Calls `visit` for each block of outer positions, in C order, with the number of the block's
    /// first position and the byte offset of each sub-array from the operand's first element.
    ///
    /// The offsets are in bounds even if an index array has changed. An empty result has no blocks.
    pub fn for_each_block(
        &self,
        visit: &mut dyn FnMut(usize, &[isize]) -> Result<()>,
    ) -> Result<()> {
        let count = if self.0.sub.is_empty() { 0 } else { self.count() };
        let loops = Offsets::in_c_order(&self.0.terms, self.0.outer());
        if self.0.offset == 0 {
            return loops.run(0..count, visit);
        }
        let mut moved = SmallVec::<[isize; BLOCK]>::new();
        loops.run(0..count, &mut |start, offsets| {
            moved.clear();
            moved.extend(offsets.iter().map(|offset| offset + self.0.offset));
            visit(start, &moved)
        })
    }
}
