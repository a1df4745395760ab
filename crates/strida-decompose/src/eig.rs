//! The eigenvalues and eigenvectors of a general matrix.
//!
//! The matrix is balanced and scaled. A complex one then goes to [`schur`], and a real one to faer's
//! QR iteration. faer does not say when that has failed, and its back substitution overflows on
//! defective matrices, so both its results are checked here.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{ComputeEigenvectors, EvdParams, evd_real, evd_scratch};
use faer::{Auto, Par, c64};

use crate::balance::balance;
use crate::field::{Field, exponent, largest, norm, power_of_two, scale, unit_of};
use crate::inverse_iteration::InverseIteration;
use crate::matrix::{multiply, normalize, scratch, zeros};
use crate::{Failure, Matrix, Result, schur};

/// Eigenvalues, and their eigenvectors.
#[derive(Debug)]
pub struct Eigen<V, T> {
    /// The eigenvalues.
    pub values: Vec<V>,
    /// The eigenvectors, as columns of norm 1. There are no columns if they were not asked for.
    pub vectors: Matrix<T>,
}

/// The solver for one kind of number.
pub(crate) trait Iterate: Field {
    /// Fills in the values, and the vectors if there is room for them.
    fn iterate(a: Matrix<Self>, eigen: &mut Eigen<c64, c64>) -> Result<()>;
}

impl Iterate for c64 {
    fn iterate(a: Matrix<Self>, eigen: &mut Eigen<c64, c64>) -> Result<()> {
        schur::solve(a, eigen)
    }
}

impl Iterate for f64 {
    fn iterate(mut a: Matrix<Self>, eigen: &mut Eigen<c64, c64>) -> Result<()> {
        solve_real(&a, eigen)?;
        let size = norm(a.padded_mut());
        check_values(&a, size, &eigen.values)?;
        if eigen.vectors.shape().1 == 0 { Ok(()) } else { mend_vectors(&a, size, eigen) }
    }
}

pub(crate) fn eig<T: Iterate>(mut a: Matrix<T>, has_vectors: bool) -> Result<Eigen<c64, c64>> {
    let n = a.shape().0;
    if !largest(a.padded_mut()).is_finite() {
        return Err(Failure::NotFinite);
    }
    let rows = balance(&mut a)?;
    let (unit, count) = (normalize(&mut a)?, if has_vectors { n } else { 0 });
    let mut eigen = Eigen { values: zeros(n)?, vectors: Matrix::zeros(n, count)? };
    if n > 0 {
        T::iterate(a, &mut eigen)?;
    }
    let mut balanced = zeros(count)?;
    for j in 0..count {
        balanced.copy_from_slice(eigen.vectors.column(j));
        unbalance(&balanced, &rows, eigen.vectors.column_mut(j));
        standardize(eigen.vectors.column_mut(j), !T::IS_REAL || eigen.values[j].im != 0.0);
    }
    scale(&mut eigen.values, unit);
    Ok(eigen)
}

fn solve_real(a: &Matrix<f64>, eigen: &mut Eigen<c64, c64>) -> Result<()> {
    /// Without its `std` feature, faer's default is 0 for the orders from 150 to 589.
    extern "C" fn deflation_window(order: usize, _active: usize) -> usize {
        (order / order.max(2).ilog2() as usize).clamp(2, 96.max(order / 32))
    }
    let mut params: EvdParams = Auto::<f64>::auto();
    params.schur.recommended_deflation_window = deflation_window;

    let (n, count) = eigen.vectors.shape();
    let wanted = if count > 0 { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let needed = evd_scratch::<f64>(n, ComputeEigenvectors::No, wanted, Par::Seq, params.into());
    let (mut re, mut im, mut parts) = (zeros(n)?, zeros(n)?, Matrix::zeros(n, count)?);
    evd_real(
        a.view(),
        DiagMut::from_slice_mut(&mut re),
        DiagMut::from_slice_mut(&mut im),
        None,
        (count > 0).then(|| parts.view_mut()),
        Par::Seq,
        MemStack::new(&mut scratch(needed, (n, n))?),
        params.into(),
    )
    .map_err(|_| Failure::NoConvergence)?;
    // A conjugate pair has the two parts of its first vector in its two columns.
    let mut j = 0;
    while j < n {
        let is_pair = im[j] != 0.0 && j + 1 < n;
        for (k, sign) in [(j, 1.0), (j + 1, -1.0)].into_iter().take(1 + usize::from(is_pair)) {
            eigen.values[k] = c64::new(re[j], sign * im[j].abs());
            for i in 0..count {
                let imaginary = if is_pair { sign * parts[(i, j + 1)] } else { 0.0 };
                eigen.vectors[(i, k)] = c64::new(parts[(i, j)], imaginary);
            }
        }
        j += 1 + usize::from(is_pair);
    }
    Ok(())
}

/// Fails unless the squares of `values` add up to the trace of the square of `a`. That holds to
/// within rounding however sensitive each eigenvalue is.
fn check_values(a: &Matrix<f64>, size: f64, values: &[c64]) -> Result<()> {
    let n = values.len();
    let diagonal = |j| (0..n).map(|i| a[(i, j)] * a[(j, i)]).sum::<f64>();
    let error: c64 = values.iter().enumerate().map(|(j, value)| value * value - diagonal(j)).sum();
    let is_right = error.modulus() <= 1e3 * f64::EPSILON * n as f64 * size * size;
    if is_right { Ok(()) } else { Err(Failure::NoConvergence) }
}

/// Gives each eigenvector norm 1, and computes those again whose residual is not small.
fn mend_vectors(a: &Matrix<f64>, size: f64, eigen: &mut Eigen<c64, c64>) -> Result<()> {
    let (n, Eigen { values, vectors }) = (a.shape().0, eigen);
    (0..n).for_each(|j| standardize(vectors.column_mut(j), false));
    let a = Matrix::from_fn((n, n), |i, j| a[(i, j)].complex())?;
    let (mut residuals, mut iteration) = (Matrix::zeros(n, n)?, None);
    multiply(residuals.view_mut(), (a.view(), false), vectors.view());
    for (j, &value) in values.iter().enumerate() {
        let residual = residuals.column_mut(j);
        residual.iter_mut().zip(vectors.column(j)).for_each(|(r, &x)| *r -= value * x);
        if largest(residual) <= 8.0 * f64::EPSILON * n as f64 * size {
            continue;
        }
        if value.im < 0.0 {
            (0..n).for_each(|i| vectors[(i, j)] = vectors[(i, j - 1)].conjugated());
            continue;
        }
        let iteration = match &mut iteration {
            Some(iteration) => iteration,
            None => iteration.insert(InverseIteration::new(&a, size)?),
        };
        iteration.find(value, vectors.column_mut(j))?;
    }
    Ok(())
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
pub(crate) fn standardize(vector: &mut [c64], is_turned: bool) {
    scale(vector, unit_of(largest(vector)).recip());
    let length = norm(vector);
    vector.iter_mut().for_each(|x| *x = x.over(length));
    let by_size = |&i: &usize, &j: &usize| vector[i].norm_sqr().total_cmp(&vector[j].norm_sqr());
    let Some(most) = (0..vector.len()).rev().max_by(by_size).filter(|_| is_turned) else { return };
    let turn = vector[most].conjugated().over(vector[most].modulus());
    vector.iter_mut().for_each(|x| *x *= turn);
    vector[most].im = 0.0;
}
