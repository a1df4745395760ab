//! The eigenvector of a known eigenvalue, by inverse iteration on the Hessenberg form.
//!
//! `H - λI` is reduced to a triangle `U`, and `U x = b` is solved for a few `b`. Since `U` is nearly
//! singular, `x` grows along the eigenvector, and the more it grows the smaller its residual is. It
//! is scaled down on the way, so that it cannot overflow.

use faer::{MatMut, c64};

use crate::eig::standardize;
use crate::field::{Field, norm, scale};
use crate::hessenberg::Hessenberg;
use crate::matrix::zeros;
use crate::{Matrix, Result};

/// The most right-hand sides that are tried.
const STARTS: usize = 4;

pub(crate) struct InverseIteration {
    hessenberg: Hessenberg,
    /// The least pivot: a rounding error of the matrix.
    floor: f64,
}

impl InverseIteration {
    /// Prepares for the eigenvectors of `a`, whose norm is `size`.
    pub(crate) fn new(a: &Matrix<c64>, size: f64) -> Result<Self> {
        Ok(Self {
            hessenberg: Hessenberg::new(a.resized(a.shape().0, a.shape().1)?)?,
            floor: f64::EPSILON * size,
        })
    }

    /// Overwrites `vector` with the eigenvector of `value`.
    pub(crate) fn find(&self, value: c64, vector: &mut [c64]) -> Result<()> {
        let (n, rows) = (vector.len(), self.triangle(vector.len(), value)?);
        let (mut x, mut best) = (zeros(n)?, f64::INFINITY);
        for start in 0..STARTS {
            // The first is all ones, and the others oscillate at unrelated rates.
            x.iter_mut().enumerate().for_each(|(i, x)| *x = c64::of(((start * i) as f64).cos()));
            let residual = substitute(&rows, &mut x) / norm(&x);
            if residual < best {
                best = residual;
                vector.copy_from_slice(&x);
            }
        }
        self.hessenberg.apply_q(MatMut::from_column_major_slice_mut(vector, n, 1))?;
        standardize(vector, false);
        Ok(())
    }

    /// The transpose of `U`, by elimination with partial pivoting.
    fn triangle(&self, n: usize, value: c64) -> Result<Matrix<c64>> {
        let mut rows = Matrix::from_fn((n, n), |j, i| self.hessenberg.at(i, j))?;
        (0..n).for_each(|i| rows[(i, i)] -= value);
        for i in 0..n {
            let has_next = i + 1 < n;
            if has_next && rows[(i, i + 1)].modulus() > rows[(i, i)].modulus() {
                faer::perm::swap_cols_idx(rows.view_mut().get_mut(i.., ..), i, i + 1);
            }
            if rows[(i, i)].modulus() < self.floor {
                rows[(i, i)] = c64::of(self.floor);
            }
            if has_next {
                let factor = rows[(i, i + 1)] * rows[(i, i)].reciprocal();
                (i + 1..n)
                    .for_each(|j| rows[(j, i + 1)] = rows[(j, i + 1)] - factor * rows[(j, i)]);
            }
        }
        Ok(rows)
    }
}

/// Overwrites `x` with a multiple of the solution of `U x = x`. Returns the norm of `U x`.
fn substitute(rows: &Matrix<c64>, x: &mut [c64]) -> f64 {
    let mut length = norm(x);
    for i in (0..x.len()).rev() {
        let row = &rows.column(i)[i..];
        let known: c64 = row[1..].iter().zip(&x[i + 1..]).map(|(u, x)| u * x).sum();
        x[i] = (x[i] - known) * row[0].reciprocal();
        if x[i].size() > 1e100 {
            scale(x, 1e-100);
            length *= 1e-100;
        }
    }
    length
}
