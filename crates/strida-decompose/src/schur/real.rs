//! The steps of the real QR iteration: Francis's double shifts, with reflectors of three rows.
//!
//! The shifts and signs are chosen as in LAPACK, so the values of a small matrix mostly come in its order.

use std::array::from_fn;
use std::ops::Range;

use faer::c64;
use multiversion::multiversion;

use super::vectors::substitute;
use super::{Iterate, NEGLIGIBLE, PATIENCE, Schur};
use crate::field::{Field, largest, length, unit_of};
use crate::matrix::columns_of;
use crate::qr::reflect;

impl Iterate for f64 {
    const DEGREE: usize = 2;
    const MANY_FROM: usize = 128;

    fn shift(schur: &Schur<Self>, active: Range<usize>, sweeps: usize) -> c64 {
        let below = |i: usize| schur.t[(i + 1, i)].abs();
        // A made-up shift comes from each end of the block in turn.
        let made_up = |at: usize, first: usize| {
            let size = below(first) + below(first + 1);
            schur.t[(at, at)] + c64::new(0.75, 0.4375_f64.sqrt()) * size
        };
        match sweeps % (2 * PATIENCE) {
            0 => made_up(active.end - 1, active.end - 3),
            PATIENCE => made_up(active.start, active.start),
            _ => {
                let corner @ [a, _, _, d] = schur.corner(active.end - 2);
                let root = root_of_discriminant(corner);
                c64::new((a + d) / 2.0 - root.re.copysign(a - d), root.im)
            }
        }
    }

    fn sweep(schur: &mut Schur<Self>, active: Range<usize>, steps: Range<usize>, shifts: &[c64]) {
        sweep(schur, active, steps, shifts.try_into().ok());
    }

    /// With real eigenvalues the block becomes a triangle, and otherwise its diagonal their real part.
    fn finish_pair(schur: &mut Schur<Self>, k: usize) {
        let corner @ [a, b, c, d] = schur.corner(k);
        if a != d && root_of_discriminant(corner).im > 0.0 {
            let (sum, mean) = (b + c, (a + d) / 2.0);
            schur.rotate(k, length(sum, a - d) + sum.abs(), (d - a) * sum.signum());
            (schur.t[(k, k)], schur.t[(k + 1, k + 1)]) = (mean, mean);
        }
        // Rounding may have made the values real.
        let corner @ [a, b, c, d] = schur.corner(k);
        let root = root_of_discriminant(corner);
        if root.im == 0.0 && c != 0.0 {
            let step = if b == 0.0 { 0.0 } else { (a - d) / 2.0 + root.re.copysign(a - d) };
            schur.rotate(k, step, c);
            (schur.t[(k, k)], schur.t[(k + 1, k)]) = (d + step, 0.0);
            schur.t[(k + 1, k + 1)] = if step == 0.0 { a } else { d - b / step * c };
        }
    }

    fn exchange(schur: &mut Schur<Self>, upper: Range<usize>, lower: Range<usize>) -> bool {
        match lower.end - upper.start {
            2 => exchange::<2>(schur, upper.start, lower.len()),
            3 => exchange::<3>(schur, upper.start, lower.len()),
            _ => exchange::<4>(schur, upper.start, lower.len()),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn sweep(
    schur: &mut Schur<f64>,
    active: Range<usize>,
    steps: Range<usize>,
    mut shifts: Option<[c64; 2]>,
) {
    let whole = schur.reach(&active);
    for k in steps {
        let (len, mut v) = (3.min(active.end - k), [0.0; 3]);
        let tau = if let Some([p, q]) = shifts.take() {
            // The first column of the product of the two shifted matrices, scaled against underflow.
            let [a, b, c, d] = schur.corner(k);
            let size = ((a - q.re).abs() + q.im.abs() + c.abs()).max(f64::MIN_POSITIVE);
            let first = c / size * b + (a - p.re) * ((a - q.re) / size) - p.im * (q.im / size);
            v = [first, c / size * ((a - p.re) + (d - q.re)), c / size * schur.t[(k + 2, k + 1)]];
            reflect(&mut v)
        } else {
            let bulge = &mut schur.t.column_mut(k - 1)[k..k + len];
            let tau = reflect(bulge);
            (v[1], v[len - 1]) = (bulge[1], bulge[len - 1]);
            (bulge[1], bulge[len - 1]) = (0.0, 0.0);
            tau
        };
        let within = [whole.start..active.end.min(k + 4), k..whole.end];
        match len {
            3 => schur.reflect(k, ([1.0, v[1], v[2]], tau), within),
            _ => schur.reflect(k, ([1.0, v[1]], tau), within),
        }
    }
}

/// Moves the last `count` of `N` rows from `k` on to the front, as Bai and Demmel do (1993). The parts of
/// their eigenvector span what the first columns must, so reflectors that triangularise those serve.
#[multiversion(targets("x86_64+avx2"))]
fn exchange<const N: usize>(schur: &mut Schur<f64>, k: usize, count: usize) -> bool {
    let mut x = [c64::ZERO; N];
    substitute(schur, k, &mut x);
    let (mut first, mut second) = (x.map(|x| x.re), x.map(|x| x.im));
    let mut taus = [reflect(&mut first), 0.0];
    first[0] = 1.0;
    reflect_column(&mut second, (first, taus[0]));
    taus[1] = reflect(&mut second[1..]);
    (second[0], second[1]) = (0.0, 1.0);
    let reflectors = &[(first, taus[0]), (second, taus[1])][..count];

    // They are tried on a copy, where they must leave almost nothing below the new blocks.
    let mut columns: [[f64; N]; N] = from_fn(|j| from_fn(|i| schur.t[(k + i, k + j)]));
    let allowed = (10.0 * f64::EPSILON * largest(columns.as_flattened())).max(NEGLIGIBLE);
    for _ in 0..2 {
        for &reflector in reflectors {
            columns.iter_mut().for_each(|column| reflect_column(column, reflector));
        }
        columns = from_fn(|j| from_fn(|i| columns[i][j]));
    }
    if !columns[..count].iter().all(|column| largest(&column[count..]) <= allowed) {
        return false;
    }
    for &reflector in reflectors {
        schur.reflect(k, reflector, [0..k + N, k..schur.order()]);
    }
    (k..k + count).for_each(|j| schur.t.column_mut(j)[k + count..k + N].fill(0.0));
    for block in [k..k + count, k + count..k + N].into_iter().filter(|it| it.len() == 2) {
        f64::finish_pair(schur, block.start);
    }
    true
}

impl Schur<f64> {
    /// Reflects `N` rows from `k` on within `columns`, and those columns within `rows`.
    #[inline(always)]
    fn reflect<const N: usize>(
        &mut self,
        k: usize,
        (v, tau): ([f64; N], f64),
        [rows, columns]: [Range<usize>; 2],
    ) {
        for j in columns {
            reflect_column(&mut self.t.column_mut(j)[k..k + N], (v, tau));
        }
        let all = 0..self.z.shape().1;
        for (matrix, rows) in [(&mut self.t, rows), (&mut self.z, all)] {
            let len @ 1.. = rows.len() else { continue };
            let x = columns_of::<f64, N>(matrix.view_mut().get_mut(rows, k..k + N))
                .map(|it| &mut it[..len]);
            #[expect(
                clippy::needless_range_loop,
                reason = "the index is shared by all the columns"
            )]
            for i in 0..len {
                let weight = tau * (1..N).fold(x[0][i] * v[0], |sum, j| sum + x[j][i] * v[j]);
                (0..N).for_each(|j| x[j][i] -= weight * v[j]);
            }
        }
    }

    /// Rotates the rows and columns `k` and `k + 1`, so that column `k` turns towards `(x, y)`.
    fn rotate(&mut self, k: usize, x: f64, y: f64) {
        let unit = unit_of(x.abs().max(y.abs()));
        let (x, y) = (x / unit, y / unit);
        let (c, s) = (x / length(x, y), y / length(x, y));
        let turn = |a: &mut f64, b: &mut f64| (*a, *b) = (c * *a + s * *b, c * *b - s * *a);
        for j in k..self.order() {
            let (upper, lower) = self.t.column_mut(j).split_at_mut(k + 1);
            turn(&mut upper[k], &mut lower[0]);
        }
        let all = self.z.shape().1;
        for (matrix, rows) in
            [(&mut self.t, k + 2), (&mut self.z, all)].into_iter().filter(|it| it.1 > 0)
        {
            let [left, right] = columns_of(matrix.view_mut().get_mut(..rows, k..k + 2));
            left.iter_mut().zip(right).for_each(|(a, b)| turn(a, b));
        }
    }
}

#[inline(always)]
fn reflect_column<const N: usize>(x: &mut [f64], (v, tau): ([f64; N], f64)) {
    let weight = tau * (1..N).fold(x[0] * v[0], |sum, i| sum + x[i] * v[i]);
    (0..N).for_each(|i| x[i] -= weight * v[i]);
}

/// Half the difference between the eigenvalues of a corner, which is real or imaginary.
fn root_of_discriminant([a, b, c, d]: [f64; 4]) -> c64 {
    let half = (a - d) / 2.0;
    let unit = unit_of(half.abs().max(b.abs()).max(c.abs()));
    let square = (half / unit).powi(2) + b / unit * (c / unit);
    let root = square.abs().sqrt() * unit;
    if square < 0.0 { c64::new(0.0, root) } else { c64::of(root) }
}
