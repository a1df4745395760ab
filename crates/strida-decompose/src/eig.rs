//! The eigenvalues and eigenvectors of a general matrix.
//!
//! The matrix is balanced and scaled, and then brought to [Schur form](schur).

use faer::c64;

use crate::balance::balance;
use crate::field::{Field, exponent, largest, norm, power_of_two, scale, unit_of};
use crate::matrix::{normalize, zeros};
use crate::schur::{self, Iterate};
use crate::{Failure, Matrix, Result};

/// Eigenvalues, and their eigenvectors.
#[derive(Debug)]
pub struct Eigen<V, T> {
    /// The eigenvalues.
    pub values: Vec<V>,
    /// The eigenvectors, as columns of norm 1. There are no columns if they were not asked for.
    pub vectors: Matrix<T>,
}

pub(crate) fn eig<T: Iterate>(mut a: Matrix<T>, has_vectors: bool) -> Result<Eigen<c64, c64>> {
    let n = a.shape().0;
    if !largest(a.padded_mut()).is_finite() {
        return Err(Failure::NotFinite);
    }
    let rows = balance(&mut a)?;
    let (unit, count) = (normalize(&mut a)?, if has_vectors { n } else { 0 });
    if n == 0 {
        return Ok(Eigen { values: Vec::new(), vectors: Matrix::zeros(0, 0)? });
    }
    let (mut eigen, mut balanced) = (schur::solve(a, count)?, zeros(count)?);
    for j in 0..count {
        balanced.copy_from_slice(eigen.vectors.column(j));
        unbalance(&balanced, &rows, eigen.vectors.column_mut(j));
        standardize(eigen.vectors.column_mut(j), !T::IS_REAL || eigen.values[j].im != 0.0);
    }
    scale(&mut eigen.values, unit);
    Ok(eigen)
}

/// Takes an eigenvector of the balanced matrix to one of the given matrix, with elements in range.
fn unbalance(balanced: &[c64], rows: &[(usize, i32)], vector: &mut [c64]) {
    let parts = || balanced.iter().zip(rows);
    let sizes = parts().filter(|(x, _)| **x != c64::ZERO);
    let most = sizes.map(|(x, (_, power))| exponent(x.size()) + power).max().unwrap_or(0);
    for (x, &(row, power)) in parts() {
        let half = ((power - most) / 2).clamp(-1000, 1000);
        let rest = (power - most - half).clamp(-1000, 1000);
        vector[row] = x.times(power_of_two(half)).times(power_of_two(rest));
    }
}

/// Gives `vector` norm 1. If `is_turned`, its largest element becomes real, as in LAPACK.
fn standardize(vector: &mut [c64], is_turned: bool) {
    scale(vector, unit_of(largest(vector)).recip());
    let length = norm(vector);
    vector.iter_mut().for_each(|x| *x = x.over(length));
    let by_size = |&i: &usize, &j: &usize| vector[i].norm_sqr().total_cmp(&vector[j].norm_sqr());
    let Some(most) = (0..vector.len()).rev().max_by(by_size).filter(|_| is_turned) else { return };
    let turn = vector[most].conjugated().over(vector[most].modulus());
    vector.iter_mut().for_each(|x| *x *= turn);
    vector[most].im = 0.0;
}
