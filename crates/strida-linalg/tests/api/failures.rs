//! Bad matrices give errors or NaN, and never a hang or a panic.

use strida::linalg::{self, LinAlgError};
use strida::prelude::*;
use strida::{ErrorKind, Result};

use crate::matrices::{random, size};

fn cause<T>(outcome: Result<T>) -> Option<LinAlgError> {
    outcome.err().as_ref().and_then(LinAlgError::of)
}

#[test]
fn nan_and_infinity_are_refused_or_passed_on() -> Result<()> {
    for (n, dtype) in [3, 9, 40].into_iter().flat_map(|n| [(n, "f4"), (n, "c16")]) {
        for bad in [f64::NAN, f64::INFINITY] {
            let mut a = random(&[n, n], dtype) + 50 * strida::eye(n, dtype)?;
            a.slice_mut(s![-1, -1])?.assign(bad)?;
            let causes = [
                cause(linalg::eig(&a)),
                cause(linalg::eigh(&a)),
                cause(linalg::svd(&a)),
                cause(linalg::pinv(&a)),
                cause(linalg::lstsq(&a, &a)),
            ];
            assert_eq!(causes, [Some(LinAlgError::NotFinite); 5]);
            for result in
                [linalg::det(&a)?, linalg::cholesky(&a)?, linalg::qr(&a)?.r, linalg::cond(&a, 2)?]
            {
                assert!(!size(&result).is_finite());
            }
            assert!(size(&linalg::inv(&a)?).is_nan() || bad.is_infinite());
        }
    }
    Ok(())
}

#[test]
fn one_singular_or_indefinite_matrix_fails_its_stack() -> Result<()> {
    for (n, dtype) in [2, 8, 9].into_iter().flat_map(|n| [(n, "f8"), (n, "c8")]) {
        for place in [5, 18] {
            let mut a = strida::eye(n, dtype)?.broadcast_to([19, n, n])?.copy()?;
            a.slice_mut(s![place, 1])?.assign(0)?;
            assert_eq!(cause(linalg::inv(&a)), Some(LinAlgError::Singular));
            assert_eq!(cause(linalg::solve(&a, &a)), Some(LinAlgError::Singular));
            assert_eq!(cause(linalg::cholesky(&a)), Some(LinAlgError::NotPositiveDefinite));
            assert_eq!(linalg::det(&a)?, strida::arange(0, 19, 1)?.not_equal(place)?);
            assert_eq!(linalg::cond(&a, 1)?.slice(s![place])?.item_as::<f64>()?, f64::INFINITY);
        }
    }
    Ok(())
}

#[test]
fn wrong_shapes_and_dtypes_are_errors() -> Result<()> {
    let oblong = strida::ones([2, 3], "f8")?;
    assert_eq!(cause(linalg::inv(&oblong)), Some(LinAlgError::Shape));
    assert_eq!(cause(linalg::svd([1, 2])), Some(LinAlgError::Shape));
    assert_eq!(cause(linalg::lstsq(&oblong, [1, 2, 3])), Some(LinAlgError::Shape));
    assert_eq!(
        linalg::solve(strida::eye(2, "f8")?, [1, 2, 3]).unwrap_err().kind(),
        ErrorKind::Shape
    );
    assert_eq!(linalg::det(strida::eye(2, "f2")?).unwrap_err().kind(), ErrorKind::DType);
    assert_eq!(
        linalg::det(array![1.0].broadcast_to([1 << 28, 1 << 28])?).unwrap_err().kind(),
        ErrorKind::OutOfMemory
    );
    Ok(())
}
