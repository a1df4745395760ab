//! The loop for one index array: it reads each index, checks it, and moves a run of bytes.

use core::ops::Range;

use strida_dtype::Result;
use strida_kernel::Strided;
use strida_kernel::ahead::{is_far, looking_ahead};
use strida_platform::HAS_STD;

use crate::index_array::{IndexArray, IndexInt, with_index_type};
use crate::moves::{Direction, Move, with_move};

/// Moves runs of `width` bytes between a table and evenly spaced places.
pub(crate) struct Lookup {
    pub(crate) direction: Direction,
    pub(crate) width: usize,
    pub(crate) table: *mut u8,
    pub(crate) listed: Strided,
}

impl Lookup {
    /// Whether a look-up can go by `term`.
    pub(crate) fn serves(term: &IndexArray<'_>) -> bool {
        term.along.stride().is_some()
    }

    /// # Safety
    /// `term` has an index every `step` bytes, for all of `positions`. The listed side has a run for
    /// each of those, and the table one for each index in bounds. The source's runs are initialised,
    /// and the destination's are writable and apart from them.
    pub(crate) unsafe fn run(
        &self,
        term: &IndexArray<'_>,
        step: isize,
        positions: Range<usize>,
    ) -> Result<()> {
        let stride = term.along.stride().expect("a look-up serves the term");
        let indices = Strided::new(term.indices.as_ptr(), step, 0);
        let sides = [indices, Strided::new(self.table, stride, 0), self.listed];
        let way = (self.direction, is_far(&[(term.along.size(), stride)]));
        with_index_type!(term.indices.dtype(), I => {
            let locate = term.locator::<I>();
            // SAFETY: the caller's promise, and `I` is the type of the indices (invariant 7).
            unsafe { with_move!(self.width, look_up(way, locate, sides, positions)) }
                .map_err(|index| term.out_of_bounds(index.exact()))
        })
    }
}

#[inline(never)]
unsafe fn look_up<I: IndexInt>(
    run: impl Move,
    (direction, far): (Direction, bool),
    locate: impl Fn(I) -> Option<u64>,
    sides @ [indices, table, listed]: [Strided; 3],
    positions: Range<usize>,
) -> Result<(), I> {
    let width = run.width() as isize;
    let adjacent = |side: Strided, step| Strided { inner: step, ..side };
    // SAFETY: as for `Lookup::run`; the first arms only tell the compiler the steps.
    unsafe {
        let gather = |entry: *mut u8, place| run.run(entry, place);
        let scatter = |entry: *mut u8, place: *mut u8| run.run(place, entry);
        let dense = [adjacent(indices, 8), adjacent(table, width), adjacent(listed, width)];
        let is_dense =
            size_of::<I>() == 8 && [indices.inner, table.inner, listed.inner] == [8, width, width];
        match direction {
            Direction::Gather if is_dense => each_entry(locate, dense, far, positions, gather),
            Direction::Scatter if HAS_STD && is_dense => {
                each_entry(locate, dense, far, positions, scatter)
            }
            // A step that is known frees enough registers for the other two.
            Direction::Gather if HAS_STD && size_of::<I>() == 8 && listed.inner == width => {
                let sides = [indices, table, adjacent(listed, width)];
                each_entry(locate, sides, far, positions, gather)
            }
            Direction::Gather => each_entry(locate, sides, far, positions, gather),
            Direction::Scatter => each_entry(locate, sides, far, positions, scatter),
        }
    }
}

/// Gives `visit` each position's places in the table and in the list. The index that leads there is
/// checked after it was read for that.
#[inline(always)]
unsafe fn each_entry<I: IndexInt>(
    locate: impl Fn(I) -> Option<u64>,
    [indices, table, listed]: [Strided; 3],
    far: bool,
    positions: Range<usize>,
    visit: impl Fn(*mut u8, *mut u8),
) -> Result<(), I> {
    // SAFETY: as for `Lookup::run`.
    let index = |i| unsafe { indices.at(0, i).cast::<I>().read_unaligned() };
    let guess = |i| table.ptr.wrapping_offset((index(i).get() as isize).wrapping_mul(table.inner));
    looking_ahead(
        positions,
        [indices, listed],
        (far, guess),
        #[inline(always)]
        |i| {
            let index = index(i);
            let position = locate(index).ok_or(index)?;
            visit(table.at(0, position as usize), listed.at(0, i));
            Ok(())
        },
    )
}
