//! The path of two index arrays: one loop reads both, checks them, and moves a run of bytes.
//!
//! Working out a block of offsets first would leave memory idle for the table meanwhile.

use core::ops::Range;

use strida_dtype::Result;
use strida_kernel::Strided;
use strida_kernel::ahead::{is_far, looking_ahead};

use crate::index_array::{IndexArray, IndexInt};
use crate::lookup::Lookup;
use crate::moves::{Direction, Move, with_move};

impl Lookup {
    /// Whether a look-up can go by both `terms`.
    pub(crate) fn serves_both(terms: &[IndexArray<'_>; 2]) -> bool {
        let dtype = terms[0].indices.dtype();
        terms.iter().all(|term| Self::serves(term) && term.indices.dtype() == dtype)
            && (dtype.holds::<i64>() || dtype.holds::<i32>())
    }

    /// # Safety
    /// As for [`run`](Self::run), with two terms that the look-up [serves](Self::serves_both).
    pub(crate) unsafe fn run_both(
        &self,
        terms: &[IndexArray<'_>; 2],
        steps: [isize; 2],
        positions: Range<usize>,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the type is that of the indices.
        unsafe {
            if terms[0].indices.dtype().holds::<i64>() {
                with_move!(self.width, look_up(self, terms, steps, positions, 0_i64))
            } else {
                with_move!(self.width, look_up(self, terms, steps, positions, 0_i32))
            }
        }
    }
}

/// # Safety
/// As for [`Lookup::run_both`], and the indices are of the type `I`.
#[inline(never)]
unsafe fn look_up<I: IndexInt>(
    run: impl Move,
    lookup: &Lookup,
    terms: &[IndexArray<'_>; 2],
    steps: [isize; 2],
    positions: Range<usize>,
    _: I,
) -> Result<()> {
    let Lookup { direction, table, listed, .. } = *lookup;
    let axes = terms
        .each_ref()
        .map(|term| (term.along.size(), term.along.stride().expect("a look-up serves the term")));
    let indices = [0, 1].map(|k| Strided::new(terms[k].indices.as_ptr(), steps[k], 0));
    let locators = terms.each_ref().map(IndexArray::locator::<I>);
    // SAFETY: each term has an index for each position.
    let index = |k: usize, i| unsafe { indices[k].at(0, i).cast::<I>().read_unaligned() };
    let rough = |k: usize, i| (index(k, i).get() as isize).wrapping_mul(axes[k].1);
    let guess = |i| table.wrapping_offset(rough(0, i)).wrapping_offset(rough(1, i));
    let checked = |k: usize, i| {
        let index = index(k, i);
        locators[k](index).map(|position| position as isize * axes[k].1).ok_or((k, index))
    };
    let moved = looking_ahead(
        positions,
        [indices[0], indices[1], listed],
        (is_far(&axes), guess),
        #[inline(always)]
        |i| {
            let entry = table.wrapping_offset(checked(0, i)? + checked(1, i)?);
            // SAFETY: the caller's promise, and both indices are in bounds.
            unsafe {
                match direction {
                    Direction::Gather => run.run(entry, listed.at(0, i)),
                    Direction::Scatter => run.run(listed.at(0, i), entry),
                }
            }
            Ok(())
        },
    );
    moved.map_err(|(k, index): (usize, I)| terms[k].out_of_bounds(index.exact()))
}
