//! The entry points. They are not generic, so their code is compiled here.

use faer::c64;

use crate::{Determinant, Eigen, LeastSquares, Matrix, Qr, Result, Svd, Threads, Vectors};
use crate::{cholesky, eig, eigh, lstsq, lu, qr, svd};

/// The decompositions of matrices of `f64` or of [`c64`].
///
/// The methods panic if the shapes do not suit the problem. Any lengths may be zero.
pub trait Decompose: Copy + Default + Send + Sync + 'static {
    /// Overwrites `b` with the solution of `a x = b`.
    fn solve(a: Matrix<Self>, b: &mut Matrix<Self>, threads: Threads) -> Result<()>;

    /// The determinant.
    fn determinant(a: Matrix<Self>, threads: Threads) -> Result<Determinant>;

    /// Overwrites `a`, of which the lower triangle is read, with the lower triangular `L` such that
    /// `a = L Lᴴ`.
    fn cholesky(a: &mut Matrix<Self>, threads: Threads) -> Result<()>;

    /// The QR factorisation.
    fn qr(a: Matrix<Self>, threads: Threads) -> Result<Qr<Self>>;

    /// The first `columns` of the unitary factor, which are at least as many as `R` has rows.
    fn q(factors: &Qr<Self>, columns: usize, threads: Threads) -> Result<Matrix<Self>>;

    /// The eigenvalues, in ascending order, of the Hermitian matrix with this lower triangle.
    fn eigh(a: Matrix<Self>, has_vectors: bool, threads: Threads) -> Result<Eigen<f64, Self>>;

    /// The eigenvalues of any square matrix. Those of a real one come in conjugate pairs, of which
    /// the first has the positive imaginary part.
    fn eig(a: Matrix<Self>, has_vectors: bool) -> Result<Eigen<c64, c64>>;

    /// The singular value decomposition.
    fn svd(a: Matrix<Self>, vectors: Vectors, threads: Threads) -> Result<Svd<Self>>;

    /// Least squares. Singular values up to `rcond` times the largest are taken for zero.
    fn lstsq(
        a: Matrix<Self>,
        b: Matrix<Self>,
        rcond: f64,
        threads: Threads,
    ) -> Result<LeastSquares<Self>>;
}

macro_rules! instantiate {
    ($($number:ty),+) => {$(
        impl Decompose for $number {
            fn solve(a: Matrix<Self>, b: &mut Matrix<Self>, threads: Threads) -> Result<()> {
                lu::solve(a, b, threads)
            }

            fn determinant(a: Matrix<Self>, threads: Threads) -> Result<Determinant> {
                lu::determinant(a, threads)
            }

            fn cholesky(a: &mut Matrix<Self>, threads: Threads) -> Result<()> {
                cholesky::factor(a, threads)
            }

            fn qr(a: Matrix<Self>, threads: Threads) -> Result<Qr<Self>> {
                qr::factor(a, threads)
            }

            fn q(factors: &Qr<Self>, columns: usize, threads: Threads) -> Result<Matrix<Self>> {
                qr::q(factors, columns, threads)
            }

            fn eigh(a: Matrix<Self>, has_vectors: bool, threads: Threads) -> Result<Eigen<f64, Self>> {
                eigh::eigh(a, has_vectors, threads)
            }

            fn eig(a: Matrix<Self>, has_vectors: bool) -> Result<Eigen<c64, c64>> {
                eig::eig(a, has_vectors)
            }

            fn svd(a: Matrix<Self>, vectors: Vectors, threads: Threads) -> Result<Svd<Self>> {
                svd::svd(a, vectors, threads)
            }

            fn lstsq(
                a: Matrix<Self>,
                b: Matrix<Self>,
                rcond: f64,
                threads: Threads,
            ) -> Result<LeastSquares<Self>> {
                lstsq::solve(a, b, rcond, threads)
            }
        }
    )+};
}

instantiate!(f64, c64);
