//! The positions of a grid of fixed rank, in C order.

use core::ops::Range;

/// Yields the index and the address of each position. It touches no memory.
#[derive(Clone, Debug)]
pub(super) struct Walk<const N: usize> {
    first: *const u8,
    shape: [usize; N],
    strides: [isize; N],
    /// The positions that are left, counted in C order.
    left: Range<usize>,
    /// The next position, and how many are left of its row. If none are, it is out of date.
    next: ([usize; N], *const u8),
    in_row: usize,
    is_one_row: bool,
}

// SAFETY: a walk only computes addresses. The iterator that uses them holds the borrow.
unsafe impl<const N: usize> Send for Walk<N> {}
// SAFETY: as for `Send`.
unsafe impl<const N: usize> Sync for Walk<N> {}

impl<const N: usize> Walk<N> {
    /// The product of `shape` must not overflow.
    #[inline(always)]
    pub(super) fn new(first: *const u8, shape: [usize; N], strides: [isize; N]) -> Self {
        let left = 0..shape.iter().product();
        let is_one_row = shape.last().is_none_or(|&len| len == left.end);
        Self { first, shape, strides, left, next: ([0; N], first), in_row: 0, is_one_row }
    }

    /// A walk over the same addresses with rows that are as long as they can be, and other indices.
    #[inline(always)]
    pub(super) fn coalesced(
        first: *const u8,
        mut shape: [usize; N],
        mut strides: [isize; N],
    ) -> Self {
        for axis in (0..N.saturating_sub(1)).rev() {
            let (len, step) = (shape[N - 1], strides[N - 1]);
            if len == 1 {
                strides[N - 1] = strides[axis];
            } else if shape[axis] != 1 && strides[axis] != step.wrapping_mul(len as isize) {
                break;
            }
            (shape[N - 1], shape[axis]) = (len * shape[axis], 1);
        }
        Self::new(first, shape, strides)
    }

    /// The length of a row, and the stride along it.
    #[inline(always)]
    fn row(&self) -> (usize, isize) {
        if N == 0 { (1, 0) } else { (self.shape[N - 1], self.strides[N - 1]) }
    }

    #[inline(always)]
    fn locate(&self, mut position: usize) -> ([usize; N], *const u8) {
        let mut index = [0; N];
        for axis in (0..N).rev() {
            let len = self.shape[axis];
            (index[axis], position) = match position {
                _ if axis == 0 || position < len => (position, 0),
                _ => (position % len, position / len),
            };
        }
        (index, self.address(index))
    }

    /// The position that follows a row, given the index just past its end.
    #[inline(always)]
    fn carried(&self, mut index: [usize; N]) -> ([usize; N], *const u8) {
        for axis in (1..N).rev() {
            if index[axis] == self.shape[axis] {
                (index[axis], index[axis - 1]) = (0, index[axis - 1] + 1);
            }
        }
        (index, self.address(index))
    }

    #[inline(always)]
    fn address(&self, index: [usize; N]) -> *const u8 {
        let step = |axis: usize| self.strides[axis].wrapping_mul(index[axis] as isize);
        (0..N).fold(self.first, |at, axis| at.wrapping_offset(step(axis)))
    }

    #[inline(always)]
    fn start_row(&mut self) -> Option<()> {
        (!self.left.is_empty()).then_some(())?;
        self.next = self.locate(self.left.start);
        let column = self.next.0.last().copied().unwrap_or(0);
        self.in_row = (self.row().0 - column).min(self.left.len());
        Some(())
    }

    /// Whether the walk is one row of elements of `size` bytes, side by side.
    #[inline(always)]
    pub(super) fn is_dense(&self, size: usize) -> bool {
        self.is_one_row & (self.row().1 == size as isize)
    }

    /// The next address of a walk that [is dense](Self::is_dense).
    #[inline(always)]
    pub(super) fn next_dense(&mut self, size: usize) -> Option<*const u8> {
        self.left.next().map(|position| self.first.wrapping_add(position * size))
    }

    /// The first `count` positions that are left, and the others.
    #[cfg(feature = "threads")]
    pub(super) fn split_at(self, count: usize) -> (Self, Self) {
        let middle = self.left.start + count.min(self.left.len());
        let part = |left| Self { left, in_row: 0, ..self };
        (part(self.left.start..middle), part(middle..self.left.end))
    }
}

impl<const N: usize> Iterator for Walk<N> {
    type Item = ([usize; N], *const u8);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.in_row == 0 {
            self.start_row()?;
        }
        let position = self.next;
        (self.left.start, self.in_row) = (self.left.start + 1, self.in_row - 1);
        self.next.1 = position.1.wrapping_offset(self.row().1);
        if let Some(column) = self.next.0.last_mut() {
            *column += 1;
        }
        Some(position)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.in_row = 0;
        self.left.nth(n).map(|position| self.locate(position))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }

    // A plain loop per row, which the compiler can vectorise.
    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut folded: B, mut f: F) -> B {
        if self.start_row().is_none() {
            return folded;
        }
        let ((mut index, mut at), (width, step)) = (self.next, self.row());
        let (mut left, mut in_row) = (self.left.len(), self.in_row);
        loop {
            for _ in 0..in_row {
                folded = f(folded, (index, at));
                at = at.wrapping_offset(step);
                if let Some(column) = index.last_mut() {
                    *column += 1;
                }
            }
            left -= in_row;
            if left == 0 {
                return folded;
            }
            (index, at) = self.carried(index);
            in_row = width.min(left);
        }
    }
}

impl<const N: usize> DoubleEndedIterator for Walk<N> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let position = self.left.next_back()?;
        self.in_row = self.in_row.min(self.left.len());
        Some(self.locate(position))
    }
}
