//! The steps of the complex QR iteration: plane rotations, with Wilkinson's shift.

use std::ops::Range;

use faer::c64;
use multiversion::multiversion;

use super::{Iterate, PATIENCE, Schur};
use crate::field::{Field, largest, unit_of};
use crate::matrix::columns_of;

impl Iterate for c64 {
    const DEGREE: usize = 1;
    const MANY_FROM: usize = 96;

    fn shift(schur: &Schur<Self>, active: Range<usize>, sweeps: usize) -> c64 {
        let corner @ [_, _, c, d] = schur.corner(active.end - 2);
        match sweeps % PATIENCE {
            0 => d + c64::cis(sweeps as f64) * c.l1_norm(),
            _ => nearer_eigenvalue(corner),
        }
    }

    fn sweep(schur: &mut Schur<Self>, active: Range<usize>, steps: Range<usize>, shifts: &[c64]) {
        sweep(schur, active, steps, shifts.first().copied());
    }

    fn exchange(schur: &mut Schur<Self>, upper: Range<usize>, _: Range<usize>) -> bool {
        exchange(schur, upper.start);
        true
    }
}

/// The eigenvalue of the matrix with the rows `(a, b)` and `(c, d)` that is nearer to `d`.
fn nearer_eigenvalue(corner: [c64; 4]) -> c64 {
    let unit = unit_of(largest(&corner));
    let [a, b, c, d] = corner.map(|x| x.over(unit));
    let half = (a - d) * 0.5;
    let root = (half * half + b * c).sqrt();
    let larger = if (half.conj() * root).re < 0.0 { half - root } else { half + root };
    if larger.size() < 1e-150 { corner[3] } else { (d - b * c * larger.reciprocal()) * unit }
}

#[multiversion(targets("x86_64+avx2"))]
fn sweep(
    schur: &mut Schur<c64>,
    active: Range<usize>,
    steps: Range<usize>,
    mut shift: Option<c64>,
) {
    let whole = schur.reach(&active);
    for k in steps {
        let h = &mut schur.t;
        let (column, x) =
            shift.take().map_or_else(|| (k - 1, h[(k, k - 1)]), |it| (k, h[(k, k)] - it));
        let Some((rotation, r)) = Rotation::zeroing(x, h[(k + 1, column)]) else { return };
        if column < k {
            (h[(k, column)], h[(k + 1, column)]) = (r, c64::ZERO);
        }
        rotation.apply(schur, k, [whole.start..active.end.min(k + 3), k..whole.end]);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn exchange(schur: &mut Schur<c64>, k: usize) {
    let [upper, beside, _, lower] = schur.corner(k);
    if let Some((rotation, _)) = Rotation::zeroing(beside, lower - upper) {
        rotation.apply(schur, k, [0..k + 2, k..schur.order()]);
        let t = &mut schur.t;
        (t[(k, k)], t[(k + 1, k)], t[(k + 1, k + 1)]) = (lower, c64::ZERO, upper);
    }
}

/// The rotation with the rows `(c, s̄)` and `(-s, c)`. A real `c` saves a quarter of the arithmetic.
#[derive(Clone, Copy)]
struct Rotation {
    c: f64,
    s: c64,
}

impl Rotation {
    /// The rotation that takes `(x, y)` to `(r, 0)`, and that `r`. None is needed if `y` is zero.
    #[inline(always)]
    fn zeroing(x: c64, y: c64) -> Option<(Self, c64)> {
        if y == c64::ZERO {
            return None;
        }
        let unit = unit_of(x.size().max(y.size()));
        let (x, y) = (x.over(unit), y.over(unit));
        let r = (x.norm_sqr() + y.norm_sqr()).sqrt();
        // An `x` whose square underflows is lost in rounding anyway.
        let size = x.norm_sqr().sqrt();
        let phase = if size > 1e-140 { x.over(size) } else { c64::ONE };
        Some((Self { c: size / r, s: phase.conj() * y.over(r) }, phase * (r * unit)))
    }

    /// Rotates the rows `k` and `k + 1` of `T` within `columns`, and those columns within `rows`.
    /// The same columns of `Z` follow, if it has any.
    #[inline(always)]
    fn apply(self, Schur { t, z }: &mut Schur<c64>, k: usize, [rows, columns]: [Range<usize>; 2]) {
        let Self { c, s } = self;
        for j in columns {
            let pair = &mut t.column_mut(j)[k..k + 2];
            (pair[0], pair[1]) = (pair[0] * c + s.conj() * pair[1], pair[1] * c - s * pair[0]);
        }
        let all = 0..z.shape().1;
        for (matrix, rows) in [(t, rows), (z, all)] {
            if !rows.is_empty() {
                let [left, right] = columns_of(matrix.view_mut().get_mut(rows, k..k + 2));
                for (x, y) in left.iter_mut().zip(right) {
                    (*x, *y) = (*x * c + *y * s, *y * c - *x * s.conj());
                }
            }
        }
    }
}
