//! From a position in C order to coordinates and byte offsets.

use alloc::vec::Vec;

use strida_layout::Dims;

/// Divides positions by the length of an axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Divisor {
    len: u64,
    /// `2^64 / len` rounded up, which gives exact quotients of 32-bit numbers (Lemire, Kaser and
    /// Kurz, "Faster remainder by direct computation"). Zero where it does not apply.
    reciprocal: u64,
}

impl Divisor {
    /// For an axis of length `len`, and positions below `size`.
    pub(crate) fn new(len: usize, size: usize) -> Self {
        let len = len.max(1) as u64;
        let applies = len > 1 && u32::try_from(size).is_ok();
        Self { len, reciprocal: if applies { u64::MAX / len + 1 } else { 0 } }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    pub(crate) fn divide(self, position: u64) -> (u64, u64) {
        let quotient = match self.reciprocal {
            0 => position / self.len,
            reciprocal => ((u128::from(reciprocal) * u128::from(position)) >> 64) as u64,
        };
        (quotient, position - quotient * self.len)
    }
}

/// Some axes seen as one, in C order.
#[derive(Clone, Debug)]
pub(crate) struct Flattened {
    size: usize,
    /// The axes inside the outermost, innermost first, merged wherever the strides allow.
    inner: Vec<(Divisor, isize)>,
    outer_stride: isize,
}

impl Flattened {
    /// The axes of a layout, or some of them.
    pub(crate) fn new(shape: &[usize], strides: &[isize]) -> Self {
        let size = shape.iter().product();
        let mut axes = Dims::<(usize, isize)>::new();
        for (&len, &stride) in shape.iter().zip(strides).rev().filter(|&(&len, _)| len > 1) {
            match axes.last_mut() {
                Some((run, step)) if step.checked_mul(*run as isize) == Some(stride) => *run *= len,
                _ => axes.push((len, stride)),
            }
        }
        let outer_stride = axes.pop().map_or(0, |(_, stride)| stride);
        let inner = axes.iter().map(|&(len, stride)| (Divisor::new(len, size), stride)).collect();
        Self { size, inner, outer_stride }
    }

    /// The number of positions.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// The step from each position to the next, if it is always the same.
    pub(crate) fn stride(&self) -> Option<isize> {
        self.inner.is_empty().then_some(self.outer_stride)
    }

    /// The least distance between two neighbours.
    pub(crate) fn least_stride(&self) -> usize {
        let strides = self.inner.iter().map(|&(_, stride)| stride.unsigned_abs());
        strides.fold(self.outer_stride.unsigned_abs(), usize::min)
    }

    /// The offset of a position that is in bounds.
    #[inline(always)]
    pub(crate) fn offset(&self, mut position: u64) -> isize {
        let mut offset = 0;
        for &(len, stride) in &self.inner {
            let (rest, coordinate) = len.divide(position);
            offset += coordinate as isize * stride;
            position = rest;
        }
        offset + position as isize * self.outer_stride
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn division_is_exact_at_the_edges_of_32_bits() {
        for size in [u32::MAX as usize, usize::MAX] {
            for len in [1, 2, 3, 7, 641, 65_535, 65_536, 1 << 31, u32::MAX as usize] {
                let (last, len64) = (size as u64 - 1, len as u64);
                let multiple = last - last % len64;
                for position in [0, len64 - 1, multiple.saturating_sub(1), multiple, last] {
                    let expected = (position / len64, position % len64);
                    assert_eq!(Divisor::new(len, size).divide(position), expected);
                }
            }
        }
    }
}
