//! Complex plane rotations, applied as similarities.

use std::ops::Range;

use faer::c64;

use crate::Matrix;
use crate::field::{Field, unit_of};
use crate::matrix::slice;

/// The rotation with the rows `(c̄, s̄)` and `(-s, c)`.
#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    c: c64,
    s: c64,
}

impl Rotation {
    /// The rotation that takes `(x, y)` to `(r, 0)`, and that `r`. None is needed if `y` is zero.
    #[inline(always)]
    pub(crate) fn zeroing(x: c64, y: c64) -> Option<(Self, c64)> {
        if y == c64::ZERO {
            return None;
        }
        let unit = unit_of(x.size().max(y.size()));
        let (x, y) = (x.over(unit), y.over(unit));
        let r = (x.norm_sqr() + y.norm_sqr()).sqrt();
        Some((Self { c: x.over(r), s: y.over(r) }, c64::of(r * unit)))
    }

    /// Rotates the rows `k` and `k + 1` of `h` within `columns`, and those columns within `rows`.
    /// The same columns of `z` follow, if it has any.
    #[inline(always)]
    pub(crate) fn apply(
        self,
        [h, z]: [&mut Matrix<c64>; 2],
        k: usize,
        [rows, columns]: [Range<usize>; 2],
    ) {
        let Self { c, s } = self;
        for j in columns {
            let pair = &mut h.column_mut(j)[k..k + 2];
            (pair[0], pair[1]) =
                (c.conj() * pair[0] + s.conj() * pair[1], c * pair[1] - s * pair[0]);
        }
        self.rotate_columns(h, rows, k);
        if z.shape().1 > 0 {
            self.rotate_columns(z, 0..z.shape().0, k);
        }
    }

    #[inline(always)]
    fn rotate_columns(self, matrix: &mut Matrix<c64>, rows: Range<usize>, k: usize) {
        let Self { c, s } = self;
        let (left, right) = matrix.view_mut().get_mut(rows, ..).two_cols_mut(k, k + 1);
        for (x, y) in slice(left).iter_mut().zip(slice(right)) {
            (*x, *y) = (*x * c + *y * s, *y * c.conj() - *x * s.conj());
        }
    }
}
