//! Matrices that are hard in various ways, and measures of error.

use strida::prelude::*;
use strida::{Result, c128};

/// Reproducible values between -1 and 1, which are complex if `dtype` is.
pub fn random(shape: &[usize], dtype: &str) -> Array {
    let mut state = shape.iter().fold(1, |seed, &len| seed * 31 + len as u64);
    let mut next = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
    };
    Array::from_fn(shape, |_| c128::new(next(), next())).unwrap().astype(dtype).unwrap()
}

/// Named matrices of `m` rows and `n` columns.
pub fn hard(m: usize, n: usize, dtype: &str) -> Result<Vec<(&'static str, Array)>> {
    let of =
        |f: &dyn Fn(usize, usize) -> f64| Array::from_fn([m, n], |i| f(i[0], i[1]))?.astype(dtype);
    let (plain, rank) = (random(&[m, n], dtype), m.min(n) / 2);
    Ok(vec![
        ("zero", of(&|_, _| 0.0)?),
        ("ones", of(&|_, _| 1.0)?),
        ("Hilbert", of(&|i, j| 1.0 / (1 + i + j) as f64)?),
        ("Jordan", of(&|i, j| f64::from(j == i || j == i + 1))?),
        ("cyclic", of(&|i, j| f64::from(i == (j + 1) % m))?),
        ("low rank", random(&[m, rank], dtype).matmul(random(&[rank, n], dtype))?),
        ("graded", &plain * of(&|i, j| 0.1_f64.powi((i + j) as i32))?),
        ("huge", &plain * 1e300),
        ("tiny", &plain * 1e-290),
        ("random", plain),
    ])
}

pub fn adjoint(a: &ArrayRef) -> Array {
    a.matrix_transpose().unwrap().conjugate().unwrap()
}

/// The largest magnitude, which is NaN if any is.
pub fn size(a: &ArrayRef) -> f64 {
    MAXIMUM.reduce(&a.abs().unwrap()).axes(..).initial(0).run().unwrap().item_as().unwrap()
}

/// Asserts that `error` is within rounding of zero, in a problem of this order and scale.
#[track_caller]
pub fn assert_small(error: Array, order: usize, scale: f64, what: &str) {
    let allowed = 20.0 * f64::EPSILON * order as f64 * scale;
    assert!(size(&error) <= allowed, "{what}: {:e} is above {allowed:e}", size(&error));
}

#[track_caller]
pub fn assert_orthonormal(q: &ArrayRef, what: &str) {
    let error = adjoint(q).matmul(q).unwrap() - strida::eye(q.shape()[1], "f8").unwrap();
    assert_small(error, q.shape()[0], 1.0, what);
}
