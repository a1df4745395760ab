//! Each result satisfies its equation to within rounding, however hard the matrix is.

use strida::linalg::{self, Cholesky, Eigh, LinAlgError, Pinv, Qr, Svd};
use strida::prelude::*;
use strida::{Result, c128};

use crate::matrices::{adjoint, assert_orthonormal, assert_small, hard, random, size};

const SQUARE: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (3, 3), (9, 9), (34, 34)];
/// Large enough for two levels of divide and conquer.
const MERGED: [(usize, usize); 1] = [(45, 43)];
const OBLONG: [(usize, usize); 7] = [(0, 3), (3, 0), (1, 4), (5, 4), (4, 5), (30, 11), (11, 30)];

/// Calls `check` on hard matrices of these shapes, with their description and their longer side.
fn for_each(shapes: &[(usize, usize)], check: impl Fn(&Array, &str, usize) -> Result<()>) {
    for (&(m, n), dtype) in shapes.iter().flat_map(|shape| [(shape, "f8"), (shape, "c16")]) {
        for (name, a) in hard(m, n, dtype).unwrap() {
            let what = format!("{name}, {m} x {n}, {dtype}");
            check(&a, &what, m.max(n)).expect(&what);
        }
    }
}

#[test]
fn solutions_and_inverses() {
    for_each(&SQUARE, |a, what, n| {
        let b = random(&[n, 2], "f8") * size(a);
        match linalg::solve(a, &b) {
            Ok(x) => assert_small(a.matmul(&x)? - b, n, size(a) * size(&x), what),
            Err(error) => {
                assert_eq!(LinAlgError::of(&error), Some(LinAlgError::Singular));
                assert!(
                    ["zero", "ones", "low rank"].iter().any(|name| what.starts_with(name)),
                    "{what}"
                );
                return Ok(());
            }
        }
        let inverse = linalg::inv(a)?;
        assert_small(
            a.matmul(&inverse)? - strida::eye(n, "f8")?,
            n,
            size(a) * size(&inverse),
            what,
        );
        Ok(())
    });
}

#[test]
fn large_matrices_are_factored_in_panels_and_tiles() -> Result<()> {
    let n = 330;
    let (a, x) = (random(&[n, n], "f8"), random(&[n], "f8"));
    let found = linalg::solve(&a, &x)?;
    assert_small(a.matmul(&found)? - &x, n, size(&found), "solve");
    let a = &a + a.t() + 100 * strida::eye(n, "f8")?;
    let l = linalg::cholesky(&a)?;
    assert_small(l.matmul(l.t().matmul(&x)?)? - a.matmul(&x)?, n, size(&a), "cholesky");
    Ok(())
}

#[test]
fn determinants_are_products_of_eigenvalues() -> Result<()> {
    for (n, dtype) in [0, 1, 2, 3, 8, 9, 20].into_iter().flat_map(|n| [(n, "f8"), (n, "c16")]) {
        let a = random(&[n, n], dtype);
        let (det, parts) = (linalg::det(&a)?, linalg::slogdet(&a)?);
        assert!(size(&(linalg::eigvals(&a)?.prod(0)? / &det - 1)) < 1e-11, "{n} {dtype}");
        assert!(size(&(parts.sign * strida::exp(parts.logabsdet)? / det - 1)) < 1e-13);
    }
    Ok(())
}

#[test]
fn a_determinant_leaves_the_range_only_if_its_value_does() -> Result<()> {
    for n in [4, 12] {
        let diagonal = strida::repeat([1e200, 1e-200], n / 2, 0)?;
        let a = strida::diag(&diagonal, 0)?;
        assert!((linalg::det(&a)?.item::<f64>()? - 1.0).abs() < 1e-14);
        let logarithm = linalg::slogdet(1e200 * strida::eye(n, "f8")?)?.logabsdet.item::<f64>()?;
        assert!((logarithm / (f64::from(n) * 1e200_f64.ln()) - 1.0).abs() < 1e-15);
    }
    Ok(())
}

#[test]
fn cholesky_factors_read_one_triangle() -> Result<()> {
    for (n, dtype) in [0, 1, 3, 9, 40].into_iter().flat_map(|n| [(n, "f8"), (n, "c16")]) {
        let b = random(&[n, n], dtype);
        let a = b.matmul(adjoint(&b))? + 1e-9 * strida::eye(n, "f8")?;
        let l = linalg::cholesky(strida::tril(&a, 0)?)?;
        assert_eq!(l, strida::tril(&l, 0)?);
        assert_small(l.matmul(adjoint(&l))? - &a, n, size(&a), "lower");
        let u = Cholesky::new(&strida::triu(&a, 0)?).upper().run()?;
        assert_small(adjoint(&u).matmul(&u)? - &a, n, size(&a), "upper");
    }
    Ok(())
}

#[test]
fn qr_factors() {
    for_each(&[&SQUARE[..], &OBLONG].concat(), |a, what, n| {
        for found in [linalg::qr(a)?, Qr::new(a).complete().run()?] {
            assert_orthonormal(&found.q, what);
            assert_eq!(found.r, strida::triu(&found.r, 0)?);
            assert_eq!(size(&linalg::diagonal(&found.r, 0)?.imag()?), 0.0);
            assert_small(found.q.matmul(&found.r)? - a, n, size(a), what);
        }
        Ok(())
    });
}

#[test]
fn qr_keeps_the_small_part_of_a_nearly_dependent_column() -> Result<()> {
    let mut a = strida::ones([2000, 2], "f8")?;
    a.set_at([0, 1], 1.0 + 2e-10)?;
    let corner = Qr::new(&a).r()?.at::<f64>([1, 1])?.abs();
    assert!((corner / 2e-10 - 1.0).abs() < 1e-2, "{corner}");
    Ok(())
}

#[test]
fn hermitian_eigenvectors() {
    for_each(&SQUARE, |a, what, n| {
        let a = a + adjoint(a);
        for found in
            [linalg::eigh(strida::tril(&a, 0)?)?, Eigh::new(&strida::triu(&a, 0)?).upper().run()?]
        {
            let (w, v) = (found.eigenvalues, found.eigenvectors);
            assert_orthonormal(&v, what);
            assert_eq!(w, strida::sort(&w, 0)?);
            assert_small(a.matmul(&v)? - v * &w, n, size(&a), what);
            assert_small(linalg::eigvalsh(&a)? - &w, n, size(&w), what);
        }
        Ok(())
    });
}

#[test]
fn general_eigenvectors() {
    for_each(&SQUARE, |a, what, n| {
        let linalg::EigResult { eigenvalues: w, eigenvectors: v, .. } = linalg::eig(a)?;
        assert_small(linalg::norm(&v, 0)? - 1, n, 1.0, what);
        assert_small(a.matmul(&v)? - v * &w, n, size(a), what);
        assert_small(w.sum(0)? - a.trace()?, n * n, size(a), what);
        Ok(())
    });
}

/// Few distinct elements give repeated and defective eigenvalues, and shifts that cycle.
#[test]
fn eigenvectors_of_many_small_matrices_of_integers() -> Result<()> {
    for n in 2..7 {
        let a = strida::rint(random(&[400, n, n], "f8") * 0.9)?;
        let linalg::EigResult { eigenvalues: w, eigenvectors: v, .. } = linalg::eig(&a)?;
        assert_small(linalg::norm(&v, 1)? - 1, n, 1.0, "norms");
        assert_small(a.matmul(&v)? - v * w.expand_dims(1)?, n, 1.0, "residual");
        assert_eq!(linalg::eigvals(&a)?, w);
    }
    Ok(())
}

#[test]
fn a_symmetric_matrix_with_repeated_eigenvalues_has_independent_vectors() -> Result<()> {
    for (n, dtype) in (2..13).flat_map(|n| [(n, "f8"), (n, "c16")]) {
        let vectors = linalg::eig(strida::ones([n, n], dtype)?)?.eigenvectors;
        assert!(linalg::svdvals(vectors)?.min(0)?.item::<f64>()? > 1e-3, "{n} {dtype}");
    }
    Ok(())
}

#[test]
fn repeated_conjugate_pairs_have_independent_vectors() -> Result<()> {
    let turns = strida::kron(strida::eye(3, "f8")?, array![[1.0, -2.0], [2.0, 1.0]])?;
    let q = linalg::qr(random(&[6, 6], "f8"))?.q;
    let found = linalg::eig(q.matmul(turns)?.matmul(q.t())?)?;
    assert_small(found.eigenvalues.imag()?.abs()? - 2, 6, 1.0, "values");
    assert!(linalg::svdvals(found.eigenvectors)?.min(0)?.item::<f64>()? > 1e-3);
    Ok(())
}

#[test]
fn singular_values_of_a_tiny_block_keep_their_digits() -> Result<()> {
    for dtype in ["f8", "c16"] {
        let (block, mut a) = (random(&[9, 9], dtype), strida::eye(10, dtype)?);
        a.slice_mut(s![1.., 1..])?.assign(&block * 1e-170)?;
        let found = linalg::svdvals(a)?.slice_axis(0, 1..)? * 1e170;
        assert_small(found - linalg::svdvals(block)?, 9, 4.0, dtype);
    }
    Ok(())
}

#[test]
fn matrices_that_take_many_shifts_at_once() -> Result<()> {
    let wanted = ["cyclic", "low rank", "graded", "random"];
    for (n, dtype) in [(100, "c16"), (130, "f8")] {
        for (name, a) in hard(n, n, dtype)?.into_iter().filter(|(name, _)| wanted.contains(name)) {
            let linalg::EigResult { eigenvalues: w, eigenvectors: v, .. } = linalg::eig(&a)?;
            assert_small(linalg::norm(&v, 0)? - 1, n, 1.0, name);
            assert_small(a.matmul(&v)? - v * &w, n, size(&a), name);
            let alone = linalg::eigvals(&a)?;
            let distances = (alone.expand_dims(1)? - &w).abs()?;
            assert_small(distances.min(0)? + distances.min(1)?, n * n, size(&a), name);
        }
    }
    Ok(())
}

#[test]
fn eigenvectors_whose_steps_overflow_or_underflow() -> Result<()> {
    let parity = strida::arange(0, 35, 1)? % 2;
    let checkered = parity.expand_dims(1)?.equal(&parity)?.astype("c16")?;
    for a in [checkered, strida::eye_offset((45, 45), -1, "f8")?] {
        let linalg::EigResult { eigenvalues: w, eigenvectors: v, .. } = linalg::eig(&a)?;
        assert_small(linalg::norm(&v, 0)? - 1, 45, 1.0, "norms");
        assert_small(a.matmul(&v)? - v * w, 45, 1.0, "residual");
    }
    Ok(())
}

#[test]
fn tiny_singular_values_of_a_bidiagonal_matrix_keep_their_digits() -> Result<()> {
    let a = array![[1e-90, 1e-70, 0.0], [0.0, 1e-40, 1.0], [0.0, 0.0, 1.0]];
    for s in [linalg::svdvals(&a)?, linalg::svd(&a)?.s] {
        assert_small(s.prod(0)? / 1e-130 - 1, 3, 1.0, "determinant");
    }
    Ok(())
}

#[test]
fn balancing_finds_the_eigenvalues_of_a_badly_scaled_matrix() -> Result<()> {
    let (b, d) = (random(&[5, 5], "f8"), array![1e-120, 1e60, 1.0, 1e140, 1e-30]);
    let symmetric = &b + b.t();
    let found = linalg::eigvals(&symmetric * &d / d.expand_dims(1)?)?;
    assert_small(strida::sort(found, 0)? - linalg::eigvalsh(symmetric)?, 5, 4.0, "scaled");
    // A permuted triangle has exactly its diagonal.
    let exact = linalg::eigvals(array![[0.1, 0.0, 0.0], [1e9, 0.1, 1e9], [1e9, 0.0, 0.3]])?;
    assert_eq!(strida::sort(exact, 0)?, array![0.1, 0.1, 0.3]);
    let pair = linalg::eigvals(array![[0, -2], [2, 0]])?;
    assert!(strida::allclose(pair, [c128::new(0.0, 2.0), c128::new(0.0, -2.0)])?);
    Ok(())
}

#[test]
fn singular_vectors() {
    for_each(&[&SQUARE[..5], &OBLONG, &MERGED].concat(), |a, what, n| {
        for linalg::SvdResult { u, s, vh, .. } in [linalg::svd(a)?, Svd::new(a).reduced().run()?] {
            assert_orthonormal(&u, what);
            assert_orthonormal(&vh.t(), what);
            assert_eq!(s, strida::sort(s.abs()?, 0)?.into_flip(0)?);
            let (u, vh) = (u.slice_axis(1, ..s.size())?, vh.slice_axis(0, ..s.size())?);
            assert_small((u * &s).matmul(vh)? - a, n, size(a), what);
            assert_small(linalg::svdvals(a)? - &s, n, size(&s), what);
        }
        Ok(())
    });
}

#[test]
fn least_squares_give_the_shortest_solution() -> Result<()> {
    for ((m, n), dtype) in OBLONG.into_iter().flat_map(|shape| [(shape, "f8"), (shape, "c16")]) {
        for rank in [m.min(n), m.min(n) / 2] {
            let a = random(&[m, rank], dtype).matmul(random(&[rank, n], dtype))?;
            let b = random(&[m, 2], dtype);
            let fit = linalg::lstsq(&a, &b)?;
            assert_eq!((fit.rank, linalg::matrix_rank(&a)?.item::<i64>()?), (rank, rank as i64));
            let residual = a.matmul(&fit.x)? - &b;
            assert!(size(&adjoint(&a).matmul(&residual)?) < 1e-10);
            assert!(strida::allclose(&fit.x, Pinv::new(&a).rtol(1e-12).run()?.matmul(&b)?)?);
            assert_eq!(fit.residuals.is_empty(), m <= n || rank < n);
            if !fit.residuals.is_empty() {
                assert!(strida::allclose(fit.residuals, linalg::norm(residual, 0)?.pow(2)?)?);
            }
        }
    }
    Ok(())
}

#[test]
fn least_squares_solve_a_consistent_system() {
    for_each(&[&SQUARE[..], &OBLONG].concat(), |a, what, n| {
        let b = a.matmul(random(&[a.shape()[1], 2], "f8"))?;
        let fit = linalg::lstsq(a, &b)?;
        assert_small(a.matmul(&fit.x)? - b, n, size(&fit.s), what);
        assert_small(linalg::svd(a)?.s - &fit.s, n, size(&fit.s), what);
        Ok(())
    });
}

#[test]
fn norms_leave_the_range_only_if_their_values_do() -> Result<()> {
    for scale in [1e-200, 1e200] {
        let x = array![[3.0, 4.0], [0.0, 0.0]] * scale;
        assert!(strida::allclose(linalg::norm(&x, 1)? / scale, [5, 0])?);
        assert!(strida::allclose(linalg::norm(&x, ..)? / scale, 5)?);
        assert!(strida::allclose(linalg::vector_norm(&x, 3, ..)? / scale, 91_f64.cbrt())?);
    }
    Ok(())
}

#[test]
fn roots_and_fits_undo_poly_and_polyval() -> Result<()> {
    let p = strida::poly([-3.0, 0.0, 1e-3, 2.0, 500.0])?;
    assert!(strida::allclose(strida::sort(strida::roots(&p)?, 0)?, [-3.0, 0.0, 1e-3, 2.0, 500.0])?);
    let x = strida::linspace(-2, 2, 30)?;
    assert!(strida::allclose(strida::polyfit(&x, strida::polyval(&p, &x)?, 5)?, p)?);
    Ok(())
}
