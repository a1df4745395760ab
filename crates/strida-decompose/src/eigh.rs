//! The eigenvalues and eigenvectors of a Hermitian matrix.

use faer::diag::{DiagMut, DiagRef};
use faer::dyn_stack::MemStack;
use faer::linalg::evd::tridiag::tridiag_in_place;
use faer::linalg::evd::{
    ComputeEigenvectors, SelfAdjointEvdParams, self_adjoint_evd_scratch,
    tridiagonal_self_adjoint_evd,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Auto, Par};

use crate::field::{Field, scale};
use crate::matrix::{clear_above_diagonal, normalize, scratch, zeros};
use crate::reflectors::{Form, reflect};
use crate::{Eigen, Failure, Matrix, Result, Threads, tridiagonal};

/// The order from which divide and conquer is quicker than the QR iteration.
const DIVIDED_FROM: usize = 32;

pub(crate) fn eigh<T: Field>(
    mut a: Matrix<T>,
    has_vectors: bool,
    threads: Threads,
) -> Result<Eigen<f64, T>> {
    let n = a.shape().0;
    clear_above_diagonal(&mut a);
    (0..n).for_each(|i| a[(i, i)] = T::of(a[(i, i)].complex().re));
    let (mut values, mut vectors) = (zeros(n)?, Matrix::zeros(n, if has_vectors { n } else { 0 })?);
    match normalize(&mut a) {
        Ok(unit) if n > 0 => {
            solve(a, &mut values, &mut vectors, threads)?;
            scale(&mut values, unit);
        }
        Ok(_) => {}
        // LAPACK iterates from order 3, and only an iteration can fail.
        Err(failure) if n > 2 => return Err(failure),
        Err(_) if n == 1 => {
            values[0] = a[(0, 0)].complex().re;
            vectors.padded_mut().fill(T::ONE);
        }
        Err(_) => {
            values.fill(f64::NAN);
            vectors.padded_mut().fill(T::of(f64::NAN));
        }
    }
    Ok(Eigen { values, vectors })
}

fn solve<T: Field>(
    mut a: Matrix<T>,
    values: &mut [f64],
    vectors: &mut Matrix<T>,
    threads: Threads,
) -> Result<()> {
    let (n, has_vectors) = (values.len(), vectors.shape().1 > 0);
    let params = SelfAdjointEvdParams { recursion_threshold: DIVIDED_FROM, ..Auto::<T>::auto() };
    let wanted = if has_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let block = recommended_block_size::<T>(n, n);
    let (mut factors, mut band) = (Matrix::zeros(block, n - 1)?, zeros::<T>(3 * n)?);
    let needed = self_adjoint_evd_scratch::<T>(n, wanted, Par::Seq, params.into());
    let mut buffer = scratch(needed, (n, n))?;
    let stack = MemStack::new(&mut buffer);
    tridiag_in_place(a.view_mut(), factors.view_mut(), Par::Seq, stack, Default::default());

    if !has_vectors {
        let mut below = zeros(n - 1)?;
        (0..n).for_each(|i| values[i] = a[(i, i)].complex().re);
        (1..n).for_each(|i| below[i - 1] = a[(i, i - 1)].modulus());
        return tridiagonal::eigenvalues(values, &mut below);
    }
    let (found, band) = band.split_at_mut(n);
    let (diagonal, below) = band.split_at_mut(n);
    (0..n).for_each(|i| diagonal[i] = a[(i, i)]);
    (1..n).for_each(|i| below[i - 1] = a[(i, i - 1)]);
    tridiagonal_self_adjoint_evd(
        DiagRef::from_slice(diagonal),
        DiagRef::from_slice(below),
        DiagMut::from_slice_mut(found),
        Some(vectors.view_mut()),
        Par::Seq,
        stack,
        params.into(),
    )
    .map_err(|_| Failure::NoConvergence)?;
    values.iter_mut().zip(found).for_each(|(value, found)| *value = found.complex().re);

    let target = vectors.view_mut().get_mut(1.., ..);
    reflect((a.view().get(1.., ..), &factors), Form::Plain, target, threads)
}
