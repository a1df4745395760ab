//! The eigenvalues and eigenvectors of a small real matrix, from its Schur form `A = Z T Zᵀ`.
//!
//! This is Francis's QR iteration with double shifts, in plain loops. On a small matrix, faer spends
//! most of its time in setting up products. `T` is triangular, but for a block of two rows for each
//! conjugate pair. The shifts and signs are chosen as in LAPACK, so values mostly come in its order.

use std::ops::Range;

use faer::c64;
use multiversion::multiversion;

use crate::field::{Field, length, unit_of};
use crate::matrix::{check_room, columns_of, identity, multiply, zeros};
use crate::qr::reflect;
use crate::schur::{MAX_SWEEPS, NEGLIGIBLE, PATIENCE};
use crate::{Eigen, Failure, Matrix, Result};

/// Up to this order, these loops are quicker than faer's.
pub(crate) const MAX_ORDER: usize = 150;

/// The values, and `count` vectors, which is all or none. The largest element of `a` is near 1.
///
/// The vector of the first value of a pair has its real and imaginary parts in two columns. The
/// vectors of a defective matrix may overflow.
pub(crate) fn solve(a: &Matrix<f64>, count: usize) -> Result<Eigen<c64, f64>> {
    let n = a.shape().0;
    let mut schur = Schur { t: a.resized(n, n)?, z: identity(count, n)? };
    let values = triangularize(&mut schur)?;
    let (mut x, mut vectors) = (Matrix::zeros(n, count)?, Matrix::zeros(n, count)?);
    if count > 0 {
        let mut vector = zeros(n)?;
        for (j, &value) in values.iter().enumerate().filter(|(_, value)| value.im >= 0.0) {
            schur.substitute(j, value, &mut vector);
            x.column_mut(j).iter_mut().zip(&vector).for_each(|(to, from)| *to = from.re);
            if value.im > 0.0 {
                x.column_mut(j + 1).iter_mut().zip(&vector).for_each(|(to, from)| *to = from.im);
            }
        }
        check_room((n, n))?;
        multiply(vectors.view_mut(), (schur.z.view(), false), x.view());
    }
    Ok(Eigen { values, vectors })
}

#[multiversion(targets("x86_64+avx2"))]
fn triangularize(schur: &mut Schur) -> Result<Vec<c64>> {
    schur.make_hessenberg(&mut zeros(2 * schur.order())?);
    schur.iterate()
}

struct Schur {
    t: Matrix<f64>,
    /// It has no rows if no vectors are wanted. Then only the diagonal blocks of `t` are made right.
    z: Matrix<f64>,
}

impl Schur {
    fn order(&self) -> usize {
        self.t.shape().0
    }

    /// The elements of the block of two rows that starts at `k`, row by row.
    fn corner(&self, k: usize) -> [f64; 4] {
        [(k, k), (k, k + 1), (k + 1, k), (k + 1, k + 1)].map(|at| self.t[at])
    }

    #[inline(always)]
    fn make_hessenberg(&mut self, room: &mut [f64]) {
        let n = self.order();
        let (v, images) = room.split_at_mut(n);
        for k in 1..n.saturating_sub(1) {
            let (column, v) = (&mut self.t.column_mut(k - 1)[k..], &mut v[k..n]);
            let tau = reflect(column);
            v.copy_from_slice(column);
            v[0] = 1.0;
            column[1..].fill(0.0);
            (k..n).for_each(|j| reflect_column(&mut self.t.column_mut(j)[k..], v, tau));
            for matrix in [&mut self.t, &mut self.z] {
                let images = &mut images[..matrix.shape().0];
                images.fill(0.0);
                (k..).zip(&*v).for_each(|(j, &v)| add_multiple(images, v, matrix.column(j)));
                (k..)
                    .zip(&*v)
                    .for_each(|(j, v)| add_multiple(matrix.column_mut(j), -tau * v, images));
            }
        }
    }

    /// Reflects `N` rows from `k` on within `columns`, and those columns within `rows`.
    #[inline(always)]
    fn reflect<const N: usize>(
        &mut self,
        k: usize,
        (v, tau): ([f64; N], f64),
        [rows, columns]: [Range<usize>; 2],
    ) {
        for j in columns {
            reflect_column(&mut self.t.column_mut(j)[k..k + N], &v, tau);
        }
        let all = 0..self.z.shape().0;
        for (matrix, rows) in [(&mut self.t, rows), (&mut self.z, all)] {
            let len = rows.len();
            let x = columns_of::<f64, N>(matrix.view_mut().get_mut(rows, k..k + N))
                .map(|it| &mut it[..len]);
            for i in 0..len {
                let weight = tau * (1..N).fold(x[0][i], |sum, j| sum + x[j][i] * v[j]);
                (0..N).for_each(|j| x[j][i] -= weight * v[j]);
            }
        }
    }

    /// Rotates the rows and columns `k` and `k + 1`, so that column `k` turns towards `(x, y)`.
    fn rotate(&mut self, k: usize, x: f64, y: f64) {
        let (n, radius) = (self.order(), length(x, y));
        let (c, s) = (x / radius, y / radius);
        let turn = |matrix: &mut Matrix<f64>, first: (usize, usize), second: (usize, usize)| {
            let (a, b) = (matrix[first], matrix[second]);
            (matrix[first], matrix[second]) = (c * a + s * b, c * b - s * a);
        };
        (k..n).for_each(|j| turn(&mut self.t, (k, j), (k + 1, j)));
        (0..k + 2).for_each(|i| turn(&mut self.t, (i, k), (i, k + 1)));
        (0..self.z.shape().0).for_each(|i| turn(&mut self.z, (i, k), (i, k + 1)));
    }

    #[inline(always)]
    fn iterate(&mut self) -> Result<Vec<c64>> {
        let (mut values, mut end, mut sweeps) = (zeros(self.order())?, self.order(), 0);
        while end > 0 {
            // Tiny eigenvalues keep their own digits, unless that stalls the iteration.
            let floor = if sweeps < 3 * PATIENCE { NEGLIGIBLE } else { f64::EPSILON };
            let start = (1..end).rfind(|&i| splits(self.corner(i - 1), floor)).unwrap_or(0);
            if start > 0 {
                self.t[(start, start - 1)] = 0.0;
            }
            match end - start {
                1 => values[start] = c64::of(self.t[(start, start)]),
                2 => values[start..end].copy_from_slice(&self.finish_pair(start)),
                _ if sweeps == MAX_SWEEPS => return Err(Failure::NoConvergence),
                _ => {
                    sweeps += 1;
                    self.sweep(start..end, self.shift(start..end, sweeps));
                    continue;
                }
            }
            (end, sweeps) = (start, 0);
        }
        Ok(values)
    }

    /// One of the two shifts of a sweep. The other is its conjugate.
    fn shift(&self, active: Range<usize>, sweeps: usize) -> c64 {
        let below = |i: usize| self.t[(i + 1, i)].abs();
        // To break a cycle, a made-up shift comes from each end of the block in turn.
        let made_up = |at: usize, first: usize| {
            self.t[(at, at)] + c64::new(0.75, 0.4375_f64.sqrt()) * (below(first) + below(first + 1))
        };
        match sweeps % (2 * PATIENCE) {
            0 => made_up(active.end - 1, active.end - 3),
            PATIENCE => made_up(active.start, active.start),
            _ => {
                let corner @ [a, _, _, d] = self.corner(active.end - 2);
                let root = root_of_discriminant(corner);
                c64::new((a + d) / 2.0 - root.re.copysign(a - d), root.im)
            }
        }
    }

    /// Makes a bulge with a pair of shifts, and chases it through the block.
    #[inline(always)]
    fn sweep(&mut self, active: Range<usize>, shift: c64) {
        let Range { start, end } = active;
        let whole = if self.z.shape().0 > 0 { 0..self.order() } else { active };
        // The first column of the product of the two shifted matrices, scaled against underflow.
        let [a, b, c, d] = self.corner(start);
        let size = (a - shift.re).abs() + shift.im + c.abs();
        let (gap, c) = (a - shift.re, c / size);
        let mut v = [
            c * b + gap * (gap / size) + shift.im * (shift.im / size),
            c * (gap + (d - shift.re)),
            c * self.t[(start + 2, start + 1)],
        ];
        for k in start..end - 1 {
            let len = 3.min(end - k);
            let tau = if k == start {
                reflect(&mut v)
            } else {
                let bulge = &mut self.t.column_mut(k - 1)[k..k + len];
                let tau = reflect(bulge);
                (v[1], v[len - 1]) = (bulge[1], bulge[len - 1]);
                (bulge[1], bulge[len - 1]) = (0.0, 0.0);
                tau
            };
            let within = [whole.start..end.min(k + 4), k..whole.end];
            match len {
                3 => self.reflect(k, ([1.0, v[1], v[2]], tau), within),
                _ => self.reflect(k, ([1.0, v[1]], tau), within),
            }
        }
    }

    /// The eigenvalues of a block of two rows. If they are real, the block becomes a triangle, and
    /// otherwise its diagonal becomes their real part.
    fn finish_pair(&mut self, k: usize) -> [c64; 2] {
        let corner @ [a, b, c, d] = self.corner(k);
        if a != d && root_of_discriminant(corner).im > 0.0 {
            let (sum, mean) = (b + c, (a + d) / 2.0);
            self.rotate(k, length(sum, a - d) + sum.abs(), (d - a) * sum.signum());
            (self.t[(k, k)], self.t[(k + 1, k + 1)]) = (mean, mean);
        }
        // Rounding may have made the values real.
        let corner @ [a, b, c, d] = self.corner(k);
        let root = root_of_discriminant(corner);
        if root.im > 0.0 {
            return [c64::new(a, root.im), c64::new(a, -root.im)];
        }
        if c == 0.0 {
            return [a, d].map(c64::of);
        }
        let step = if b == 0.0 { 0.0 } else { (a - d) / 2.0 + root.re.copysign(a - d) };
        let values = [d + step, if step == 0.0 { a } else { d - b / step * c }];
        self.rotate(k, step, c);
        [self.t[(k, k)], self.t[(k + 1, k + 1)]] = values;
        self.t[(k + 1, k)] = 0.0;
        values.map(c64::of)
    }

    /// Gives `x` the eigenvector of `T` for `value`, whose block starts in row `j`.
    fn substitute(&self, j: usize, value: c64, x: &mut [c64]) {
        let t = &self.t;
        x.fill(c64::ZERO);
        let (mut known, end) = (j, j + 1 + usize::from(value.im > 0.0));
        x[j] = c64::ONE;
        if value.im > 0.0 {
            let [_, b, c, _] = self.corner(j);
            let over = |divisor: f64| c64::new(0.0, value.im / divisor);
            [x[j], x[j + 1]] = if b.abs() >= c.abs() { [x[j], over(b)] } else { [over(c), x[j]] };
        }
        // Eigenvalues that are equal but for rounding are taken to be this far apart.
        let floor = (f64::EPSILON * value.l1_norm()).max(1e-150);
        let over = |x: c64, gap: c64, floor: f64| {
            x * if gap.l1_norm() < floor { c64::of(floor) } else { gap }.reciprocal()
        };
        while known > 0 {
            let rest = |i: usize| -(known..end).map(|l| x[l] * t[(i, l)]).sum::<c64>();
            let i = known - 1;
            if i == 0 || t[(i, i - 1)] == 0.0 {
                (x[i], known) = (over(rest(i), t[(i, i)] - value, floor), i);
                continue;
            }
            let ([a, b, c, _], [p, q]) = (self.corner(i - 1), [rest(i - 1), rest(i)]);
            let gap = a - value;
            let (determinant, size) = (gap * gap - b * c, b.abs().max(c.abs()));
            x[i - 1] = over(gap * p - b * q, determinant, floor * size);
            x[i] = over(gap * q - c * p, determinant, floor * size);
            known = i - 1;
        }
    }
}

#[inline(always)]
fn reflect_column(x: &mut [f64], v: &[f64], tau: f64) {
    let weight = tau * x.iter().zip(v).map(|(x, v)| x * v).sum::<f64>();
    add_multiple(x, -weight, v);
}

#[inline(always)]
fn add_multiple(target: &mut [f64], factor: f64, x: &[f64]) {
    target.iter_mut().zip(x).for_each(|(target, x)| *target += factor * x);
}

/// Half the difference between the eigenvalues of a block, which is real or imaginary.
fn root_of_discriminant([a, b, c, d]: [f64; 4]) -> c64 {
    let half = (a - d) / 2.0;
    let unit = unit_of(half.abs().max(b.abs()).max(c.abs()));
    let square = (half / unit).powi(2) + b / unit * (c / unit);
    let root = square.abs().sqrt() * unit;
    if square < 0.0 { c64::new(0.0, root) } else { c64::of(root) }
}

/// Whether the element below the diagonal of a block may be dropped. Beyond being small beside the
/// diagonal, it must move the last eigenvalue by little, as Ahues and Tisseur ask (1997).
fn splits([a, b, c, d]: [f64; 4], floor: f64) -> bool {
    let moves_little = || (b * c).abs() <= f64::EPSILON * (d * (a - d)).abs().max(NEGLIGIBLE);
    c.abs() <= floor || c.abs() <= f64::EPSILON * (a.abs() + d.abs()) && moves_little()
}
