//! The singular value decomposition, and the pseudo-inverse and rank that follow from it.

use strida_array::ufuncs::{DIVIDE, MAXIMUM};
use strida_array::{
    Array, ArrayLike, ArrayRef, DType, Result, absolute, asarray, count_nonzero, multiply, sort,
    take_along_axis, r#where,
};

use crate::arguments::{Precision, conjugated, matrix_shape};
use crate::gufunc::{SVD_FULL, SVD_REDUCED, SVDVALS};
use crate::{EighResult, eigh, eigvalsh};

/// The factors `u @ diag(s) @ vh` of a matrix, from [`svd`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SvdResult {
    /// The left singular vectors, as orthonormal columns.
    pub u: Array,
    /// The singular values, in descending order.
    pub s: Array,
    /// The conjugates of the right singular vectors, as orthonormal rows.
    pub vh: Array,
}

/// The singular value decomposition, with square `u` and `vh`. [`Svd`] has the options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let found = linalg::svd(array![[0, 2], [3, 0], [0, 0]])?;
/// assert_eq!([found.u.shape(), found.vh.shape()], [[3, 3], [2, 2]]);
/// assert!(strida::allclose(found.s, [3, 2])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn svd(a: impl ArrayLike) -> Result<SvdResult> {
    Svd::new(&asarray(&a)?).run()
}

/// The singular values, in descending order.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::svdvals(array![[0, 2], [-3, 0]])?, [3, 2])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn svdvals(a: impl ArrayLike) -> Result<Array> {
    Svd::new(&asarray(&a)?).values()
}

/// An [`svd`] or [`svdvals`] with options.
///
/// ```
/// # use strida::{linalg::Svd, prelude::*};
/// let a = array![[0, 2], [3, 0], [0, 0]];
/// let found = Svd::new(&a).reduced().run()?;
/// assert!(strida::allclose((found.u * &found.s).matmul(found.vh)?, a)?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until it is run"]
pub struct Svd<'a> {
    a: &'a ArrayRef,
    is_reduced: bool,
    is_hermitian: bool,
}

impl<'a> Svd<'a> {
    /// Starts with a stack of matrices.
    pub fn new(a: &'a ArrayRef) -> Self {
        Self { a, is_reduced: false, is_hermitian: false }
    }

    /// Gives only one pair of vectors for each singular value: NumPy's `full_matrices=False`.
    pub fn reduced(self) -> Self {
        Self { is_reduced: true, ..self }
    }

    /// Takes the matrix to be Hermitian, which is quicker. Only its lower triangle is read.
    pub fn hermitian(self) -> Self {
        Self { is_hermitian: true, ..self }
    }

    /// All three factors.
    pub fn run(self) -> Result<SvdResult> {
        matrix_shape(self.a)?;
        if self.is_hermitian {
            return from_eigenvectors(eigh(self.a)?);
        }
        let gufunc = if self.is_reduced { &SVD_REDUCED } else { &SVD_FULL };
        gufunc.call(&[self.a]).map(|[s, u, vh]| SvdResult { u, s, vh })
    }

    /// The singular values alone.
    pub fn values(self) -> Result<Array> {
        matrix_shape(self.a)?;
        match self.is_hermitian {
            true => sort(absolute(eigvalsh(self.a)?)?, -1)?.into_flip(-1),
            false => SVDVALS.single(&[self.a]),
        }
    }
}

fn from_eigenvectors(found: EighResult) -> Result<SvdResult> {
    let order = found.eigenvalues.abs()?.argsort(-1)?.into_flip(-1)?;
    let values = take_along_axis(&found.eigenvalues, &order, -1)?;
    let u = take_along_axis(&found.eigenvectors, &order.expand_dims(-2)?, -1)?;
    let v = r#where(values.expand_dims(-2)?.less(0)?, strida_array::negative(&u)?, &u)?;
    Ok(SvdResult { u, s: absolute(values)?, vh: conjugated(v)?.into_matrix_transpose()? })
}

/// The largest of the singular values `s` of each matrix, with that axis kept.
fn largest(s: &ArrayRef) -> Result<Array> {
    MAXIMUM.reduce(s).axes(-1).keepdims().initial(0).run()
}

/// A tolerance for each matrix of a stack, shaped to be compared with their singular values.
fn per_matrix(tolerance: &dyn ArrayLike) -> Result<Array> {
    asarray(tolerance)?.expand_dims(-1)?.copy()
}

/// The Moore-Penrose pseudo-inverse. [`Pinv`] has the options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::pinv(array![[3], [4]])?, array![[0.12, 0.16]])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn pinv(a: impl ArrayLike) -> Result<Array> {
    Pinv::new(&asarray(&a)?).run()
}

/// A [`pinv`] with options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let inverse = linalg::Pinv::new(&array![[2.0, 0.0], [0.0, 1e-9]]).rtol(1e-6).run()?;
/// assert!(strida::allclose(inverse, array![[0.5, 0.0], [0.0, 0.0]])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until it is run"]
pub struct Pinv<'a> {
    svd: Svd<'a>,
    rtol: Result<Array>,
}

impl<'a> Pinv<'a> {
    /// Starts with a stack of matrices.
    pub fn new(a: &'a ArrayRef) -> Self {
        Self { svd: Svd::new(a).reduced(), rtol: per_matrix(&1e-15) }
    }

    /// Takes singular values up to `rtol` times the largest for zero. It broadcasts with the stack,
    /// and is 1e-15 by default. NumPy also calls it `rcond`.
    pub fn rtol(self, rtol: impl ArrayLike) -> Self {
        Self { rtol: per_matrix(&rtol), ..self }
    }

    /// Takes the matrix to be Hermitian, as [`Svd::hermitian`] does.
    pub fn hermitian(self) -> Self {
        Self { svd: self.svd.hermitian(), ..self }
    }

    /// The pseudo-inverse.
    pub fn run(self) -> Result<Array> {
        let (a, (m, n)) = (self.svd.a, matrix_shape(self.svd.a)?);
        if m == 0 || n == 0 {
            return a.matrix_transpose()?.copy();
        }
        let SvdResult { u, s, vh } = self.svd.run()?;
        let is_kept = s.greater(multiply(self.rtol?, largest(&s)?)?)?;
        let reciprocals = DIVIDE.call((1, &s)).mask(&is_kept).run()?;
        let scaled = multiply(conjugated(u)?, reciprocals.expand_dims(-2)?)?;
        conjugated(vh)?.matrix_transpose()?.matmul(scaled.matrix_transpose()?)
    }
}

/// The number of singular values that are not negligible. [`MatrixRank`] has the options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert_eq!(linalg::matrix_rank(array![[1, 2], [2, 4]])?.item::<i64>()?, 1);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn matrix_rank(a: impl ArrayLike) -> Result<Array> {
    MatrixRank::new(&asarray(&a)?).run()
}

/// A [`matrix_rank`] with options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[1.0, 0.0], [0.0, 1e-9]];
/// assert_eq!(linalg::MatrixRank::new(&a).tol(1e-6).run()?.item::<i64>()?, 1);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until it is run"]
pub struct MatrixRank<'a> {
    svd: Svd<'a>,
    tolerance: Option<Result<Array>>,
    is_relative: bool,
}

impl<'a> MatrixRank<'a> {
    /// Starts with a stack of matrices, or a vector.
    pub fn new(a: &'a ArrayRef) -> Self {
        Self { svd: Svd::new(a), tolerance: None, is_relative: true }
    }

    /// Counts the singular values above `tol`, which broadcasts with the stack.
    pub fn tol(self, tol: impl ArrayLike) -> Self {
        Self { tolerance: Some(per_matrix(&tol)), is_relative: false, ..self }
    }

    /// Counts those above `rtol` times the largest. The default is the precision of the dtype times
    /// the longer side of the matrix.
    pub fn rtol(self, rtol: impl ArrayLike) -> Self {
        Self { tolerance: Some(per_matrix(&rtol)), is_relative: true, ..self }
    }

    /// Takes the matrix to be Hermitian, as [`Svd::hermitian`] does.
    pub fn hermitian(self) -> Self {
        Self { svd: self.svd.hermitian(), ..self }
    }

    /// The rank of each matrix, as int64.
    pub fn run(self) -> Result<Array> {
        let a = self.svd.a;
        if a.ndim() < 2 {
            return a.not_equal(0)?.any(..)?.astype(DType::of::<i64>());
        }
        let ((m, n), s) = (matrix_shape(a)?, self.svd.values()?);
        let least = match self.tolerance.transpose()? {
            Some(rtol) if self.is_relative => multiply(largest(&s)?, rtol)?,
            Some(tol) => tol,
            None => multiply(largest(&s)?, m.max(n) as f64 * Precision::of(&[a])?.eps())?,
        };
        count_nonzero(s.greater(least)?, -1)
    }
}
