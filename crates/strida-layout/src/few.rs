//! Small layouts that are put together in registers.
//!
//! A [`Layout`] is written word by word and then moved whole, and each such move waits for the
//! writes before it. That is most of the time that a view takes. Here every loop has a fixed length
//! and every index is a constant, so the axes reach memory only once, in their final place.

use crate::Layout;
use crate::dims::INLINE_DIMS;

/// Up to four axes, none of them empty. Each method gives `None` for anything else.
#[derive(Clone, Copy, Debug, Default)]
pub struct FewAxes {
    pub(crate) ndim: usize,
    /// Zero past `ndim`, as are the strides.
    pub(crate) shape: [usize; INLINE_DIMS],
    pub(crate) strides: [isize; INLINE_DIMS],
}

impl FewAxes {
    /// These axes and one more after them.
    #[inline(always)]
    pub fn and(mut self, len: usize, stride: isize) -> Option<Self> {
        for axis in 0..INLINE_DIMS {
            let is_next = axis == self.ndim;
            self.shape[axis] = if is_next { len } else { self.shape[axis] };
            self.strides[axis] = if is_next { stride } else { self.strides[axis] };
        }
        self.ndim += 1;
        (self.ndim <= INLINE_DIMS && len > 0).then_some(self)
    }

    /// The same with length `len` along `axis`.
    #[inline(always)]
    pub fn with_len(mut self, axis: usize, len: usize) -> Option<Self> {
        for place in 0..INLINE_DIMS {
            self.shape[place] = if place == axis { len } else { self.shape[place] };
        }
        (axis < self.ndim && len > 0).then_some(self)
    }

    /// The same lengths with no gaps, in C order.
    #[inline(always)]
    pub fn packed(mut self, itemsize: usize) -> Option<Self> {
        let mut stride = isize::try_from(itemsize).ok()?;
        for axis in (0..INLINE_DIMS).rev() {
            self.strides[axis] = if axis < self.ndim { stride } else { 0 };
            stride = stride.checked_mul(self.shape[axis].max(1).try_into().ok()?)?;
        }
        Some(self)
    }

    /// The number of elements.
    #[inline(always)]
    pub fn size(self) -> Option<usize> {
        let [a, b, c, d] = self.shape;
        let size = a.max(1).checked_mul(b.max(1))?.checked_mul(c.max(1).checked_mul(d.max(1))?)?;
        isize::try_from(size).is_ok().then_some(size)
    }

    /// Whether the elements have no gaps in C order, and whether they have none in Fortran order.
    #[inline(always)]
    pub fn contiguity(self, itemsize: usize) -> (bool, bool) {
        let (mut c, mut f) = ((true, itemsize), (true, itemsize));
        for axis in 0..INLINE_DIMS {
            c = self.adjoins(INLINE_DIMS - 1 - axis, c);
            f = self.adjoins(axis, f);
        }
        (c.0, f.0)
    }

    #[inline(always)]
    fn adjoins(&self, axis: usize, (so_far, bytes): (bool, usize)) -> (bool, usize) {
        let (len, stride) = (self.shape[axis], self.strides[axis]);
        let adjoins = (len <= 1) | (usize::try_from(stride) == Ok(bytes));
        (so_far & adjoins, bytes.saturating_mul(len.max(1)))
    }

    /// The bits that are set in the stride of any axis that is stepped along.
    #[inline(always)]
    pub fn stride_bits(self) -> usize {
        let mut bits = 0;
        for axis in 0..INLINE_DIMS {
            bits |= if self.shape[axis] > 1 { self.strides[axis].unsigned_abs() } else { 0 };
        }
        bits
    }

    /// The layout, unless it is too large.
    #[inline(always)]
    pub fn layout(self) -> Option<Layout> {
        let mut span = 0_usize;
        for axis in 0..INLINE_DIMS {
            let steps = self.shape[axis].saturating_sub(1);
            span = span.checked_add(self.strides[axis].unsigned_abs().checked_mul(steps)?)?;
        }
        self.size().filter(|_| isize::try_from(span).is_ok())?;
        Some(Layout::of_few(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_axes_agree_with_a_layout() {
        let choices =
            [(1, 5), (2, 4), (3, 8), (2, -4), (2, 12), (3, 0), (1 << (usize::BITS - 24), 1 << 30)];
        for pick in 0..choices.len().pow(4) * 5 {
            let ndim = pick % 5;
            let chosen = (0..ndim).map(|axis| choices[pick / 5 / 7_usize.pow(axis as u32) % 7]);
            let few = chosen.fold(FewAxes::default(), |few, (n, step)| few.and(n, step).unwrap());
            let full = Layout::new(&few.shape[..ndim], &few.strides[..ndim]).ok();
            assert_eq!(few.layout(), full);
            let Some(full) = full else { continue };
            assert_eq!(few.contiguity(4), (full.is_c_contiguous(4), full.is_f_contiguous(4)));
            assert_eq!(few.stride_bits() % 8 == 0, full.is_aligned(0, 8));
            let dense = Layout::contiguous(full.shape(), 4, crate::Order::C).ok();
            assert_eq!(few.packed(4).and_then(FewAxes::layout), dense);
        }
    }
}
