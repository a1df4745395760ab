//! A matrix gives the same bits wherever it is, however it is stored, and on any number of threads.

use strida::prelude::*;
use strida::{Result, linalg};

use crate::matrices::random;

const FUNCTIONS: [fn(&ArrayRef) -> Result<Array>; 8] = [
    |a| linalg::inv(a),
    |a| linalg::det(a),
    |a| linalg::solve(a, a.matrix_transpose()?),
    |a| linalg::cholesky(a + strida::eye(a.shape()[a.ndim() - 1], a.dtype())? * 100),
    |a| Ok(linalg::qr(a)?.q),
    |a| Ok(linalg::eigh(a)?.eigenvectors),
    |a| Ok(linalg::eig(a)?.eigenvectors),
    |a| Ok(linalg::svd(a)?.vh),
];

#[test]
fn a_stack_gives_what_its_matrices_do_alone() -> Result<()> {
    for (n, dtype) in [(1, "f8"), (3, "f8"), (3, "f4"), (8, "f8"), (3, "c8")] {
        let a = random(&[19, n, n], dtype);
        let stored = a.flip(..)?.astype(a.dtype().swapped())?.copy_in(Order::F)?;
        for function in FUNCTIONS {
            let alone = a.axis_iter(0)?.map(|a| function(&a)).collect::<Result<Vec<_>>>()?;
            let together = function(&a)?;
            assert_eq!(together, strida::stack(alone, 0)?);
            assert_eq!(together, function(&stored.flip(..)?)?);
            assert_eq!(together, function(&a.copy_in(Order::F)?)?);
            assert!(together.flags().c_contiguous());
        }
    }
    Ok(())
}

#[test]
fn single_precision_is_kept_only_if_every_argument_has_it() -> Result<()> {
    for (a, b, x) in
        [("f4", "f4", "f4"), ("f4", "i1", "f8"), ("?", "c8", "c16"), ("f4", "c8", "c8")]
    {
        let solved = linalg::solve(strida::eye(2, a)?, strida::ones([3, 2, 1], b)?)?;
        assert_eq!((solved.dtype(), solved.shape()), (&x.parse()?, &[3, 2, 1][..]));
    }
    Ok(())
}

#[test]
fn results_do_not_depend_on_threads() -> Result<()> {
    let (stack, a, b) =
        (random(&[9001, 3, 3], "f8"), random(&[70, 70], "f8"), random(&[70, 650], "f8"));
    let with = |threads| -> Result<_> {
        strida::set_num_threads(threads)?;
        Ok([linalg::inv(&stack)?, linalg::solve(&a, &b)?])
    };
    assert_eq!(with(1)?, with(3)?);
    Ok(())
}
