//! The path of one index array: a single loop reads each index, checks it, and moves a run of bytes.
//!
//! For an operand with one axis, [`get`] and [`set`] go straight to that loop, since planning would
//! take longer than a short index does.

use std::ops::Range;

use strida_dtype::Result;
use strida_iter::Schedule;
use strida_kernel::Strided;
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand};

use crate::Mode;
use crate::advanced::Advanced;
use crate::ahead::{is_far, looking_ahead};
use crate::carry::Direction;
use crate::flatten::Flattened;
use crate::held::Held;
use crate::moves::{Move, with_move};
use crate::term::{Stored, Term, is_readable, with_stored};

/// Moves runs of `width` bytes between a table and evenly spaced places.
pub(crate) struct Lookup {
    pub(crate) direction: Direction,
    pub(crate) width: usize,
    pub(crate) table: *mut u8,
    pub(crate) listed: Strided,
}

impl Lookup {
    /// Whether a look-up can go by `term`.
    pub(crate) fn serves(term: &Term<'_>) -> bool {
        term.mode == Mode::Raise && term.along.stride().is_some()
    }

    /// # Safety
    /// `term` has an index every `step` bytes, for all of `positions`. The listed side has a run for
    /// each of those, and the table one for each index in bounds. The source's runs are initialised,
    /// and the destination's are writable and apart from them.
    pub(crate) unsafe fn run(
        &self,
        term: &Term<'_>,
        step: isize,
        positions: Range<usize>,
    ) -> Result<()> {
        let stride = term.along.stride().expect("a look-up serves the term");
        let indices = Strided::new(term.indices.as_ptr(), step, 0);
        let sides = [indices, Strided::new(self.table, stride, 0), self.listed];
        let way = (self.direction, is_far(&[(term.along.size(), stride)]));
        with_stored!(term.indices.dtype(), I => {
            let locate = term.locator::<I>();
            // SAFETY: the caller's promise, and `I` is the type of the indices (invariant 7).
            unsafe { with_move!(self.width, look_up(way, locate, sides, positions)) }
                .map_err(|index| term.out_of_bounds(index.exact()))
        })
    }
}

#[inline(never)]
unsafe fn look_up<I: Stored>(
    run: impl Move,
    (direction, far): (Direction, bool),
    locate: impl Fn(I) -> Option<u64>,
    sides @ [indices, table, listed]: [Strided; 3],
    positions: Range<usize>,
) -> Result<(), I> {
    let width = run.width() as isize;
    let adjacent = |side: Strided, step| Strided { inner: step, ..side };
    // SAFETY: as for `Lookup::run`; the first arm only tells the compiler the steps.
    unsafe {
        let gather = |entry: *mut u8, place| run.run(entry, place);
        match direction {
            Direction::Gather
                if size_of::<I>() == 8
                    && [indices.inner, table.inner, listed.inner] == [8, width, width] =>
            {
                let sides = [adjacent(indices, 8), adjacent(table, width), adjacent(listed, width)];
                each_entry(locate, sides, far, positions, gather)
            }
            Direction::Gather => each_entry(locate, sides, far, positions, gather),
            Direction::Scatter => {
                each_entry(locate, sides, far, positions, |entry, place| run.run(place, entry))
            }
        }
    }
}

/// Gives `visit` each position's places in the table and in the list. The index that leads there is
/// checked after it was read for that.
#[inline(always)]
unsafe fn each_entry<I: Stored>(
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

/// Whether `indices` can go straight to the loop, for an operand with this layout.
#[inline]
pub(crate) fn suits(layout: &Layout, indices: &Operand) -> bool {
    layout.ndim() == 1
        && indices.ndim() > 0
        && step(indices).is_some()
        && is_readable(indices.dtype())
}

/// The step from each element to the next in C order, where that is plain to see.
#[inline]
fn step(operand: &Operand) -> Option<isize> {
    match *operand.strides() {
        [] => Some(0),
        [stride] => Some(stride),
        _ => operand.flags().c_contiguous().then(|| operand.itemsize() as isize),
    }
}

/// The same index, for the cases that need planning after all.
pub(crate) fn in_general<'i>(layout: &Layout, indices: &'i Operand) -> Result<Advanced<'i>> {
    Advanced::flat(layout, Held::Borrowed(indices), Mode::Raise)
}

fn term_for<'i>(operand: &Operand, indices: &'i Operand) -> Result<(Term<'i>, isize)> {
    let along = Flattened::new(operand.shape(), operand.strides());
    Ok((Term::new(Held::Borrowed(indices), along, 0)?, step(indices).expect("the indices suit")))
}

/// `source[indices]`, for indices that [suit](suits).
pub(crate) fn get(source: &Operand, indices: &Operand) -> Result<OwnedOperand> {
    let (direction, width, count) = (Direction::Gather, source.itemsize(), indices.size());
    if !direction.moves_bytes_of(source.dtype()) || Schedule::new(count as f32).is_parallel() {
        // SAFETY: the index is made from the layout of `source` (invariant 1).
        return unsafe { in_general(source.layout(), indices)?.get(source) };
    }
    let (term, step) = term_for(source, indices)?;
    let layout = Layout::contiguous(indices.shape(), width, Order::C)?;
    // SAFETY: the term is made from the layout of `source` (invariant 1). The loop writes every
    // element of the result, or it is dropped unread (invariant 2).
    unsafe {
        let result = OwnedOperand::uninit(layout, source.dtype().clone())?;
        let (table, listed) =
            (source.as_ptr().cast_mut(), Strided::dense(result.as_ptr(), width, 0));
        Lookup { direction, width, table, listed }.run(&term, step, 0..count)?;
        Ok(result)
    }
}

/// `target[indices] = value`, for indices that [suit](suits).
pub(crate) fn set(target: &mut Operand, indices: &Operand, value: &Operand) -> Result<()> {
    let (direction, table) = (Direction::Scatter, target.as_mut_ptr()?);
    let (term, index_step) = term_for(target, indices)?;
    let is_ready = value.dtype() == target.dtype()
        && direction.moves_bytes_of(value.dtype())
        && (value.ndim() == 0 || value.shape() == indices.shape())
        && !value.may_overlap(target)
        && !indices.may_overlap(target);
    let Some(value_step) = step(value).filter(|_| is_ready && term.is_plainly_in_bounds()) else {
        // SAFETY: the index is made from the layout of `target` (invariant 1).
        return unsafe { in_general(target.layout(), indices)?.set(target, value) };
    };
    let (width, listed) = (target.itemsize(), Strided::new(value.as_ptr(), value_step, 0));
    // SAFETY: the term is made from the layout of `target` (invariant 1), which is writeable, and
    // the value has an element of its dtype for each index and is apart from it.
    unsafe { Lookup { direction, width, table, listed }.run(&term, index_step, 0..indices.size()) }
}
