//! The eigenvalues and eigenvectors of a general matrix.
//!
//! The matrix is balanced and scaled. A complex one then goes to [`schur`], a small real one to
//! [`real_schur`], and a large one to faer's QR iteration. faer does not say when that has failed, and
//! real back substitution overflows on defective matrices, so both real results are checked here.

use faer::diag::DiagMut;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::{ComputeEigenvectors, EvdParams, evd_real, evd_scratch};
use faer::{Auto, Par, c64};

use crate::balance::balance;
use crate::field::{Field, exponent, largest, length, norm, power_of_two, scale, unit_of};
use crate::inverse_iteration::InverseIteration;
use crate::matrix::{multiply, normalize, scratch, zeros};
use crate::{Failure, Matrix, Result, real_schur, schur};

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
    /// The values, and `count` vectors, which is all or none. They may have any length.
    fn iterate(a: Matrix<Self>, count: usize) -> Result<Eigen<c64, c64>>;
}

impl Iterate for c64 {
    fn iterate(a: Matrix<Self>, count: usize) -> Result<Eigen<c64, c64>> {
        schur::solve(a, count)
    }
}

impl Iterate for f64 {
    fn iterate(mut a: Matrix<Self>, count: usize) -> Result<Eigen<c64, c64>> {
        let Eigen { values, vectors: parts } = match a.shape().0 {
            ..=real_schur::MAX_ORDER => real_schur::solve(&a, count),
            _ => solve_real(&a, count),
        }?;
        let size = norm(a.padded_mut());
        check_values(&a, size, &values)?;
        let vectors = match count {
            0 => Matrix::zeros(values.len(), 0),
            _ => mend_vectors(&a, size, &values, &parts),
        }?;
        Ok(Eigen { values, vectors })
    }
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
    let (mut eigen, mut balanced) = (T::iterate(a, count)?, zeros(count)?);
    for j in 0..count {
        balanced.copy_from_slice(eigen.vectors.column(j));
        unbalance(&balanced, &rows, eigen.vectors.column_mut(j));
        standardize(eigen.vectors.column_mut(j), !T::IS_REAL || eigen.values[j].im != 0.0);
    }
    scale(&mut eigen.values, unit);
    Ok(eigen)
}

/// The vectors are packed as [`unpacked`] reads them.
fn solve_real(a: &Matrix<f64>, count: usize) -> Result<Eigen<c64, f64>> {
    /// Without its `std` feature, faer's default is 0 for the orders from 150 to 589.
    extern "C" fn deflation_window(order: usize, _active: usize) -> usize {
        (order / order.max(2).ilog2() as usize).clamp(2, 96.max(order / 32))
    }
    let mut params: EvdParams = Auto::<f64>::auto();
    params.schur.recommended_deflation_window = deflation_window;

    let n = a.shape().0;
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
    let (mut values, mut j) = (zeros(n)?, 0);
    while j < n {
        let is_pair = im[j] != 0.0 && j + 1 < n;
        values[j] = c64::new(re[j], if is_pair { im[j].abs() } else { 0.0 });
        if is_pair {
            values[j + 1] = values[j].conjugated();
        }
        j += 1 + usize::from(is_pair);
    }
    Ok(Eigen { values, vectors: parts })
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

/// Unpacks the eigenvectors, and computes those again whose residual is not small.
fn mend_vectors(
    a: &Matrix<f64>,
    size: f64,
    values: &[c64],
    parts: &Matrix<f64>,
) -> Result<Matrix<c64>> {
    let (n, is_right) = (values.len(), check_vectors(a, size, values, parts)?);
    let mut vectors = Matrix::<c64>::zeros(n, n)?;
    let mut iteration = None;
    for j in 0..n {
        if values[j].im < 0.0 {
            (0..n).for_each(|i| vectors[(i, j)] = vectors[(i, j - 1)].conjugated());
        } else if is_right[j] {
            let found = unpacked(parts, j, values[j]);
            vectors.column_mut(j).iter_mut().zip(found).for_each(|(x, found)| *x = found);
        } else {
            let iteration = match &mut iteration {
                Some(iteration) => iteration,
                None => {
                    let a = Matrix::from_fn((n, n), |i, j| a[(i, j)].complex())?;
                    iteration.insert(InverseIteration::new(&a, size)?)
                }
            };
            iteration.find(values[j], vectors.column_mut(j))?;
        }
    }
    Ok(vectors)
}

/// Whether the residual of each eigenvector is small. `parts` has the vectors packed.
fn check_vectors(
    a: &Matrix<f64>,
    size: f64,
    values: &[c64],
    parts: &Matrix<f64>,
) -> Result<Vec<bool>> {
    let n = values.len();
    let (mut images, mut is_right) = (Matrix::zeros(n, n)?, zeros(n)?);
    multiply(images.view_mut(), (a.view(), false), parts.view());
    let mut residual = zeros(n)?;
    for (j, &value) in values.iter().enumerate().filter(|(_, value)| value.im >= 0.0) {
        let columns = j..j + 1 + usize::from(value.im > 0.0);
        let length = columns.map(|j| norm(parts.column(j))).fold(0.0, length);
        let pairs = unpacked(&images, j, value).zip(unpacked(parts, j, value));
        residual.iter_mut().zip(pairs).for_each(|(r, (image, x))| *r = image - value * x);
        // Outside this range, the residual itself may have overflowed or underflowed.
        is_right[j] = (1e-100..1e100).contains(&length)
            && largest(&residual) <= 8.0 * f64::EPSILON * n as f64 * size * length;
    }
    Ok(is_right)
}

/// The vector of `value`, which starts in column `j`. The first of a conjugate pair has its two parts in
/// two columns.
fn unpacked(parts: &Matrix<f64>, j: usize, value: c64) -> impl Iterator<Item = c64> {
    let is_pair = value.im != 0.0;
    let pairs = parts.column(j).iter().zip(parts.column(j + usize::from(is_pair)));
    pairs.map(move |(&re, &im)| c64::new(re, if is_pair { im } else { 0.0 }))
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
