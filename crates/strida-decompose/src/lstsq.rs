//! Least squares, by the singular value decomposition.
//!
//! If the singular values show full column rank, the bidiagonal form is solved as it is, and no
//! singular vectors are needed.

use crate::field::{Field, norm, scale};
use crate::matrix::{multiply, normalize, zeros};
use crate::svd::{Bidiagonal, svd};
use crate::{Matrix, Result, Svd, Threads, Vectors, qr};

/// The shortest `x` that minimises the norm of `A x - b`, for each column of `b`.
#[derive(Debug)]
pub struct LeastSquares<T> {
    /// The solutions, as columns.
    pub x: Matrix<T>,
    /// The squared norm of each residual, if `A` is tall and has full rank.
    pub residuals: Vec<f64>,
    /// The number of singular values that were not taken for zero.
    pub rank: usize,
    /// The singular values of `A`, in descending order.
    pub values: Vec<f64>,
}

pub(crate) fn solve<T: Field>(
    mut a: Matrix<T>,
    mut b: Matrix<T>,
    rcond: f64,
    threads: Threads,
) -> Result<LeastSquares<T>> {
    let ((m, n), sides) = (a.shape(), b.shape().1);
    let mut residuals = zeros(sides)?;
    if m > n {
        let factors = qr::factor(a, threads)?;
        qr::apply_q(&factors, &mut b, true, threads)?;
        (0..sides).for_each(|j| residuals[j] = norm(&b.column(j)[n..]).powi(2));
        a = factors.r().resized(n, n)?;
    }
    let rank_of =
        |values: &[f64]| values.iter().take_while(|&&value| value > rcond * values[0]).count();
    let Svd { u, values, v } = if m >= n && n > 0 {
        let (unit, reduced) = (normalize(&mut a)?, Bidiagonal::new(a)?);
        let decomposed = |width| {
            let mut svd = reduced.svd(width, threads)?;
            scale(&mut svd.values, unit);
            Ok(svd)
        };
        let values = decomposed(0)?.values;
        if rank_of(&values) == n {
            let mut x = b.resized(n, sides)?;
            reduced.solve(unit, &mut x, threads)?;
            return Ok(LeastSquares { x, residuals, rank: n, values });
        }
        decomposed(n)?
    } else {
        svd(a, Vectors::Thin, threads)?
    };
    let rank = rank_of(&values);
    let (mut weights, mut x) = (Matrix::zeros(rank, sides)?, Matrix::zeros(n, sides)?);
    multiply(weights.view_mut(), (u.view().get(.., ..rank), true), b.view().get(..m.min(n), ..));
    for j in 0..sides {
        weights.column_mut(j).iter_mut().zip(&values).for_each(|(x, &value)| *x = x.over(value));
    }
    multiply(x.view_mut(), (v.view().get(.., ..rank), false), weights.view());
    Ok(LeastSquares { x, residuals, rank, values })
}
