//! The addresses of one operand's elements, in C order.

use alloc::boxed::Box;

use crate::place::Place;
use crate::traversal::{Odometer, Traversal};

/// Yields the address of each element.
#[derive(Clone, Debug)]
pub(crate) struct Cursor {
    next: *mut u8,
    step: isize,
    left_in_row: usize,
    rows_left: usize,
    rows: Box<(Traversal, Odometer)>,
}

// SAFETY: a cursor only computes addresses. The iterators that use them hold the borrow.
unsafe impl Send for Cursor {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cursor {}

impl Cursor {
    /// The addresses of `place`, which must broadcast to `shape`.
    pub(crate) fn new(place: Place<'_>, shape: &[usize]) -> Self {
        let mut loops = Traversal::broadcast(shape, &[place]);
        loops.coalesce();
        let rows_left = if loops.len(0) == 0 { 0 } else { loops.count_from(1) };
        let (step, odometer) = (loops.stride(0, 0), Odometer::at(&loops, 1, 0));
        Self {
            next: place.first,
            step,
            left_in_row: 0,
            rows_left,
            rows: Box::new((loops, odometer)),
        }
    }

    #[inline]
    fn start_row(&mut self) -> Option<()> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        let (loops, odometer) = &mut *self.rows;
        (self.next, self.left_in_row) = (odometer.pointers[0], loops.len(0));
        odometer.advance(loops);
        Some(())
    }
}

impl Iterator for Cursor {
    type Item = *mut u8;

    #[inline]
    fn next(&mut self) -> Option<*mut u8> {
        if self.left_in_row == 0 {
            self.start_row()?;
        }
        self.left_in_row -= 1;
        let address = self.next;
        self.next = address.wrapping_offset(self.step);
        Some(address)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.left_in_row + self.rows_left * self.rows.0.len(0);
        (len, Some(len))
    }

    // A plain loop per row, which the compiler can vectorise.
    #[inline]
    fn fold<B, F: FnMut(B, *mut u8) -> B>(mut self, mut folded: B, mut f: F) -> B {
        loop {
            let (first, step) = (self.next, self.step);
            folded = (0..self.left_in_row)
                .fold(folded, |folded, i| f(folded, first.wrapping_offset(i as isize * step)));
            if self.start_row().is_none() {
                return folded;
            }
        }
    }
}
