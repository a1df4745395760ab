//! Linear algebra.

use strida::linalg::{
    self, Cholesky, Eigh, Lstsq, MatrixRank, NormOrder, Pinv, Qr, Svd, Tensorsolve,
};
use strida::{Axes, keepdims};

use super::parameter::{In, Ints, Word};
use super::{routines, when, with};

fn kept(axes: Axes, keeps: bool) -> Axes {
    when(axes, keeps, keepdims)
}

routines! {
    fn solve(a: In, b: In) { linalg::solve(a, b) }
    fn inv(a: In) { linalg::inv(a) }
    fn det(a: In) { linalg::det(a) }
    fn slogdet(a: In) { linalg::slogdet(a).map(|found| (found.sign, found.logabsdet)) }
    fn tensorsolve(a: In, b: In, axes: Ints) { Tensorsolve::new(a, b).axes(axes).run() }
    fn tensorinv(a: In, ind: isize) { linalg::tensorinv(a, ind) }
    fn cholesky(a: In, upper: bool) { when(Cholesky::new(a), upper, Cholesky::upper).run() }
    fn qr(a: In, complete: bool) {
        when(Qr::new(a), complete, Qr::complete).run().map(|found| (found.q, found.r))
    }
    fn qr_r(a: In) { Qr::new(a).r() }
    fn qr_raw(a: In) { Qr::new(a).raw().map(|found| (found.h, found.tau)) }
    fn eig(a: In) { linalg::eig(a).map(|found| (found.eigenvalues, found.eigenvectors)) }
    fn eigvals(a: In) { linalg::eigvals(a) }
    fn eigh(a: In, upper: bool) {
        let found = when(Eigh::new(a), upper, Eigh::upper).run()?;
        Ok((found.eigenvalues, found.eigenvectors))
    }
    fn eigvalsh(a: In, upper: bool) { when(Eigh::new(a), upper, Eigh::upper).values() }
    fn svd(a: In, full: bool, hermitian: bool) {
        let found = when(when(Svd::new(a), !full, Svd::reduced), hermitian, Svd::hermitian).run()?;
        Ok(vec![found.u, found.s, found.vh])
    }
    fn svdvals(a: In, hermitian: bool) { when(Svd::new(a), hermitian, Svd::hermitian).values() }
    fn pinv(a: In, rtol: Option<In>, hermitian: bool) {
        when(with(Pinv::new(a), rtol, Pinv::rtol), hermitian, Pinv::hermitian).run()
    }
    fn matrix_rank(a: In, tol: Option<In>, rtol: Option<In>, hermitian: bool) {
        let rank = with(with(MatrixRank::new(a), tol, MatrixRank::tol), rtol, MatrixRank::rtol);
        when(rank, hermitian, MatrixRank::hermitian).run()
    }
    fn lstsq(a: In, b: In, rcond: Option<f64>) {
        let fit = with(Lstsq::new(a, b), rcond, Lstsq::rcond).run()?;
        Ok((vec![fit.x, fit.residuals, fit.s], fit.rank))
    }
    fn vector_norm(x: In, p: f64, axes: Axes, keeps: bool) {
        linalg::vector_norm(x, p, kept(axes, keeps))
    }
    fn matrix_norm(x: In, name: Option<Word<NormOrder>>, p: f64, axes: Axes, keeps: bool) {
        linalg::matrix_norm(x, name.unwrap_or(p.into()), kept(axes, keeps))
    }
    fn cond(a: In, name: Option<Word<NormOrder>>, p: f64) {
        linalg::cond(a, name.unwrap_or(p.into()))
    }
    fn matrix_power(a: In, n: isize) { linalg::matrix_power(a, n) }
    fn multi_dot(arrays: Vec<In>) { linalg::multi_dot(arrays) }
}
