//! Linear algebra. A row with several results is checked by the one that has no free signs.

use strida::{Array, Result, linalg};

use super::K100;
use crate::data::Data;
use crate::row::Row;

/// Matrices of `shape`, with `shift` added to their diagonals, and right-hand sides for them.
fn system(shape: Vec<usize>, shift: f64) -> impl Fn(&mut Data) -> Result<Vec<Array>> {
    move |data| {
        let (&order, rest) = shape.split_last().expect("a matrix has axes");
        let a = data.between(-1.0, 1.0, &shape, "f8")? + shift * strida::eye(order, "f8")?;
        Ok(vec![a, data.of(&[rest, &[1]].concat(), "f8")?])
    }
}

fn of_one_matrix(n: usize) -> [Row; 5] {
    let row = |name, shift, code, work: fn(&mut [Array]) -> Result<Array>| {
        let name = format!("{name}, n = {n}");
        Row::new(("linalg", &*name), system(vec![n, n], shift), code, work).target(0.9)
    };
    [
        row("solve", 0.0, "np.linalg.solve(a, b)", |x| linalg::solve(&x[0], &x[1])).within(1e-9),
        row("cholesky", n as f64, "np.linalg.cholesky(a)", |x| linalg::cholesky(&x[0]))
            .within(1e-13),
        row("qr", 0.0, "np.linalg.qr(a).Q", |x| Ok(linalg::qr(&x[0])?.q)).within(1e-9),
        row("eigh", 0.0, "np.linalg.eigh(a)[0]", |x| Ok(linalg::eigh(&x[0])?.eigenvalues))
            .within(1e-13),
        row("svd", 0.0, "np.linalg.svd(a).S", |x| Ok(linalg::svd(&x[0])?.s)).within(1e-13),
    ]
}

fn of_a_stack() -> [Row; 3] {
    let row = |name, code, work: fn(&mut [Array]) -> Result<Array>| {
        let name = format!("{name}, 1e5 matrices of 3 x 3");
        Row::new(("linalg", &*name), system(vec![K100, 3, 3], 0.0), code, work)
            .within(1e-9)
            .target(5.0)
    };
    [
        row("inv", "np.linalg.inv(a)", |x| linalg::inv(&x[0])),
        row("det", "np.linalg.det(a)", |x| linalg::det(&x[0])),
        row("solve", "np.linalg.solve(a, b)", |x| linalg::solve(&x[0], &x[1])),
    ]
}

pub(super) fn rows() -> Vec<Row> {
    of_one_matrix(100).into_iter().chain(of_one_matrix(1000)).chain(of_a_stack()).collect()
}
