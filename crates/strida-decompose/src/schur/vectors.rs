//! Eigenvectors, by back substitution in the Schur form.

use std::ops::Range;

use faer::c64;
use multiversion::multiversion;

use super::{Iterate, Schur};
use crate::field::{Field, largest, scale};
use crate::matrix::{check_room, multiply, zeros};
use crate::{Matrix, Result};

/// A product that is taken this many columns at a time runs at full speed, in little memory.
const PANEL: usize = 96;

/// As many vectors as `Z` has columns.
pub(super) fn of<T: Iterate>(mut schur: Schur<T>, values: &[c64]) -> Result<Matrix<c64>> {
    let (n, count) = (schur.order(), schur.z.shape().1);
    let (mut end, mut vector) = (count, zeros(count)?);
    let is_second = |j: usize| T::IS_REAL && values[j].im < 0.0;
    // An eigenvector takes only the columns of `Z` up to its block. So from the right, they can be
    // replaced. The two columns of a pair get the real and imaginary parts of its first vector.
    while end > 0 {
        let first = schur.block(end.saturating_sub(PANEL)).start;
        let (mut x, mut panel) = (Matrix::zeros(end, end - first)?, Matrix::zeros(n, end - first)?);
        for j in first..end {
            let vector = &mut vector[..schur.block(j).end];
            if !is_second(j) {
                substitute(&schur, 0, vector);
            }
            let part = |x: c64| if is_second(j) { T::of(x.im) } else { T::from_parts(x.re, x.im) };
            x.column_mut(j - first).iter_mut().zip(vector).for_each(|(to, x)| *to = part(*x));
        }
        check_room((n, end))?;
        multiply(panel.view_mut(), (schur.z.view().get(.., ..end), false), x.view());
        schur.z.view_mut().get_mut(.., first..end).copy_from(panel.view());
        end = first;
    }
    let Schur { t, z } = schur;
    drop(t);
    Matrix::from_fn((n, count), |i, j| match values[j].im {
        im if !T::IS_REAL || im == 0.0 => z[(i, j)].complex(),
        im if im > 0.0 => c64::new(z[(i, j)].complex().re, z[(i, j + 1)].complex().re),
        _ => c64::new(z[(i, j - 1)].complex().re, -z[(i, j)].complex().re),
    })
}

/// Gives `x` an eigenvector of the part of `T` that has as many rows from `top` on. It is that of the
/// first value of the last block, and is scaled down on the way, so that it cannot overflow.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn substitute<T: Iterate>(schur: &Schur<T>, top: usize, x: &mut [c64]) {
    let mut block = schur.block(top + x.len() - 1);
    let (value, within) =
        (schur.value(block.start), |rows: &Range<usize>| rows.start - top..rows.end - top);
    x.fill(c64::ZERO);
    match &mut x[within(&block)] {
        [first, second] => {
            let [_, b, c, _] = schur.corner(block.start).map(|it| it.complex().re);
            let over = |divisor: f64| c64::new(0.0, value.im / divisor);
            [*first, *second] =
                if b.abs() >= c.abs() { [c64::ONE, over(b)] } else { [over(c), c64::ONE] };
        }
        own => own.fill(c64::ONE),
    }
    // Eigenvalues that are equal but for rounding are taken to be this far apart.
    let floor = (f64::EPSILON * value.l1_norm()).max(1e-150);
    while block.start > top {
        for j in block.clone() {
            let (known, column) = (x[j - top], &schur.t.column(j)[top..block.start]);
            let product =
                |t: T| if T::IS_REAL { known * t.complex().re } else { known * t.complex() };
            x.iter_mut().zip(column).for_each(|(x, &t)| *x -= product(t));
        }
        block = schur.block(block.start - 1);
        let gap = schur.t[(block.start, block.start)].complex() - value;
        match &mut x[within(&block)] {
            [first, second] => match schur.corner(block.start).map(|it| it.complex()) {
                [_, b, c, _] if c.size() >= b.size() => {
                    solve_pair([gap, b, c], [first, second], floor)
                }
                [_, b, c, _] => solve_pair([gap, c, b], [second, first], floor),
            },
            own => own[0] *= inverse(gap, floor),
        }
        let size = largest(&x[within(&block)]);
        if size > 1e100 {
            scale(x, size.recip());
        }
    }
}

/// Solves the equations with the rows `(gap, b)` and `(c, gap)` in place. `c` is no smaller than `b`, so
/// the largest element is in the first column.
#[inline(always)]
fn solve_pair([gap, b, c]: [c64; 3], [x, y]: [&mut c64; 2], floor: f64) {
    let rows = [[gap, b, *x], [c, gap, *y]];
    let [pivot, other] = if gap.size() >= c.size() { rows } else { [rows[1], rows[0]] };
    let reciprocal = inverse(pivot[0], floor);
    let factor = other[0] * reciprocal;
    *y = (other[2] - factor * pivot[2]) * inverse(other[1] - factor * pivot[1], floor);
    *x = (pivot[2] - pivot[1] * *y) * reciprocal;
}

#[inline(always)]
fn inverse(pivot: c64, floor: f64) -> c64 {
    if pivot.l1_norm() < floor { c64::of(floor) } else { pivot }.reciprocal()
}
