//! The path of two index arrays: one loop reads both, checks them, and moves a run of bytes.
//!
//! Working out a block of offsets first would leave memory idle for the table meanwhile.

use std::ops::Range;

use strida_dtype::Result;
use strida_kernel::Strided;

use crate::carry::Direction;
use crate::lookup::Lookup;
use crate::moves::{Move, with_move};
use crate::term::{Stored, Term};

impl Lookup {
    /// Whether a look-up can go by both `terms`.
    pub(crate) fn serves_both(terms: &[Term<'_>; 2]) -> bool {
        let dtype = terms[0].indices.dtype();
        terms.iter().all(|term| Self::serves(term) && term.indices.dtype() == dtype)
            && (dtype.holds::<i64>() || dtype.holds::<i32>())
    }

    /// # Safety
    /// As for [`run`](Self::run), with two terms that the look-up [serves](Self::serves_both).
    pub(crate) unsafe fn run_both(
        &self,
        terms: &[Term<'_>; 2],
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
unsafe fn look_up<I: Stored>(
    run: impl Move,
    lookup: &Lookup,
    terms: &[Term<'_>; 2],
    steps: [isize; 2],
    positions: Range<usize>,
    _: I,
) -> Result<()> {
    let Lookup { direction, table, listed, .. } = *lookup;
    let [down, across] = [0, 1].map(|k| {
        let (term, locate) = (&terms[k], terms[k].locator::<I>());
        let stride = term.along.stride().expect("a look-up serves the term");
        let indices = Strided::new(term.indices.as_ptr(), steps[k], 0);
        move |i| {
            // SAFETY: the term has an index for each position. It is read once, and checked.
            let index = unsafe { indices.at(0, i).cast::<I>().read_unaligned() };
            match locate(index) {
                Some(position) => Ok(position as isize * stride),
                None => Err(term.out_of_bounds(index.exact())),
            }
        }
    });
    for i in positions {
        let (entry, place) = (table.wrapping_offset(down(i)? + across(i)?), listed.at(0, i));
        // SAFETY: the caller's promise, and both indices are in bounds.
        unsafe {
            match direction {
                Direction::Gather => run.run(entry, place),
                Direction::Scatter => run.run(place, entry),
            }
        }
    }
    Ok(())
}
