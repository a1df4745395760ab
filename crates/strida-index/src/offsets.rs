//! Works out the offsets that index arrays lead to, a block at a time.

use core::mem::MaybeUninit;
use core::ops::Range;

use strida_dtype::Result;
use strida_iter::raw::{Place, Traversal};
use strida_kernel::Strided;

use crate::index_array::{BLOCK, IndexArray, Visit};
use crate::lookup::Lookup;
use crate::subarrays::SubarrayCopier;

/// The loops over the outer shape, with the index arrays as their operands.
pub(crate) struct Offsets<'t> {
    terms: &'t [IndexArray<'t>],
    loops: Traversal,
}

impl<'t> Offsets<'t> {
    /// `order` lists the axes of `outer`, to which the terms broadcast, outermost first.
    pub(crate) fn new(
        terms: &'t [IndexArray<'t>],
        outer: &[usize],
        order: impl DoubleEndedIterator<Item = usize>,
    ) -> Self {
        let places = || terms.iter().map(|term| Place::from(&*term.indices));
        let mut loops = Traversal::new(places().map(|place| place.first));
        for axis in order.rev() {
            loops.push(outer[axis], places().map(|place| place.stride(axis, outer.len())));
        }
        loops.coalesce();
        Self { terms, loops }
    }

    pub(crate) fn in_c_order(terms: &'t [IndexArray<'t>], outer: &[usize]) -> Self {
        Self::new(terms, outer, 0..outer.len())
    }

    pub(crate) fn count(&self) -> usize {
        self.loops.count_from(0)
    }

    /// Moves the sub-arrays at a range of positions.
    ///
    /// # Safety
    /// The contract of [`SubarrayCopier::run`] holds for these positions, and any offsets in bounds.
    pub(crate) unsafe fn copy(
        &self,
        copier: &SubarrayCopier,
        positions: Range<usize>,
    ) -> Result<()> {
        if let [term] = self.terms
            && self.loops.depth() <= 1
            && Lookup::serves(term)
            && let Some(lookup) = copier.as_lookup()
        {
            // SAFETY: the caller's promise, and the one loop has every position's index.
            return unsafe { lookup.run(term, self.loops.stride(0, 0), positions) };
        }
        if let Some(terms) = self.terms.as_array()
            && self.loops.depth() <= 1
            && Lookup::serves_both(terms)
            && let Some(lookup) = copier.as_lookup()
        {
            let steps = [0, 1].map(|term| self.loops.stride(0, term));
            // SAFETY: as for one term.
            return unsafe { lookup.run_both(terms, steps, positions) };
        }
        // SAFETY: the caller's promise.
        self.run(positions, &mut |start, offsets| unsafe { copier.run(start, offsets) })
    }

    /// Visits the offsets of a range of positions, each of them checked.
    pub(crate) fn run(&self, positions: Range<usize>, visit: Visit<'_>) -> Result<()> {
        assert!(positions.end <= self.count(), "the positions are those of the loops");
        let (loops, mut start) = (&self.loops, positions.start);
        let mut block = [MaybeUninit::<isize>::uninit(); BLOCK];
        while start < positions.end {
            // Whole rows where they fit, and otherwise a piece of one.
            let (row, column) = (start / loops.len(0), start % loops.len(0));
            let room = BLOCK.min(positions.end - start);
            let width = room.min(loops.len(0) - column);
            let rows =
                if column == 0 { (room / width).min(loops.len(1) - row % loops.len(1)) } else { 1 };
            let offsets = &mut block[..rows * width];
            offsets.fill(MaybeUninit::new(0));
            // SAFETY: they have just been written.
            let offsets = unsafe { offsets.assume_init_mut() };
            loops.for_each_from(1, row..row + 1, |firsts| {
                self.terms.iter().zip(firsts).enumerate().try_for_each(|(k, (term, &first))| {
                    let indices = Strided::new(first, loops.stride(0, k), loops.stride(1, k));
                    // SAFETY: the block lies inside the loops, which the term broadcasts to
                    // (invariant 1).
                    unsafe { term.add_offsets(indices.offset(0, column), width, offsets) }
                })
            })?;
            visit(start, offsets)?;
            start += offsets.len();
        }
        Ok(())
    }
}
