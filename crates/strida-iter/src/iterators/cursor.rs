//! The addresses of one operand's elements, in C order.

use crate::nest::{Nest, Odometer, Place};

/// Yields the address of each element.
#[derive(Clone, Debug)]
pub struct Cursor {
    next: *mut u8,
    step: isize,
    left_in_row: usize,
    rows_left: usize,
    rows: Box<(Nest, Odometer)>,
}

// SAFETY: a cursor only computes addresses; whoever reads or writes them answers for that.
unsafe impl Send for Cursor {}
// SAFETY: as for `Send`.
unsafe impl Sync for Cursor {}

impl Cursor {
    /// The addresses of `place`, which must broadcast to `shape`.
    pub fn new(place: Place<'_>, shape: &[usize]) -> Self {
        let mut nest = Nest::broadcast(shape, &[place]);
        nest.coalesce();
        let rows_left = if nest.len(0) == 0 { 0 } else { nest.count_from(1) };
        let (step, odometer) = (nest.stride(0, 0), Odometer::at(&nest, 1, 0));
        Self {
            next: place.first,
            step,
            left_in_row: 0,
            rows_left,
            rows: Box::new((nest, odometer)),
        }
    }

    #[inline]
    fn start_row(&mut self) -> Option<()> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        let (nest, odometer) = &mut *self.rows;
        (self.next, self.left_in_row) = (odometer.pointers[0], nest.len(0));
        odometer.advance(nest);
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
