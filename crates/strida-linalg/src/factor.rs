//! The Cholesky and QR factorisations.

use strida_array::{Array, ArrayLike, ArrayRef, Result, asarray};

use crate::arguments::{matrix_shape, square_order};
use crate::gufunc::{CHOLESKY, QR_COMPLETE, QR_R, QR_RAW, QR_REDUCED};

/// The lower triangular `l` for which `l @ l.H` is the positive definite `a`. Only the lower
/// triangle of `a` is read. [`Cholesky`] has the option.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert_eq!(linalg::cholesky(array![[4, 2], [2, 10]])?, array![[2, 0], [1, 3]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn cholesky(a: impl ArrayLike) -> Result<Array> {
    Cholesky::new(&asarray(&a)?).run()
}

/// A [`cholesky`] with options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let u = linalg::Cholesky::new(&array![[4, 2], [2, 10]]).upper().run()?;
/// assert_eq!(u, array![[2, 1], [0, 3]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is factored until it is run"]
pub struct Cholesky<'a> {
    a: &'a ArrayRef,
    is_upper: bool,
}

impl<'a> Cholesky<'a> {
    /// Starts with a stack of Hermitian, positive definite matrices.
    pub fn new(a: &'a ArrayRef) -> Self {
        Self { a, is_upper: false }
    }

    /// Reads the upper triangle, and gives the upper triangular `u` for which `u.H @ u` is `a`.
    pub fn upper(self) -> Self {
        Self { is_upper: true, ..self }
    }

    /// The factor.
    pub fn run(self) -> Result<Array> {
        square_order(self.a)?;
        if self.is_upper { CHOLESKY.transposed(self.a) } else { CHOLESKY.single(&[self.a]) }
    }
}

/// The factors `q @ r` of a matrix, from [`qr`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct QrResult {
    /// A matrix with orthonormal columns.
    pub q: Array,
    /// An upper triangular matrix with a real diagonal.
    pub r: Array,
}

/// A QR factorisation in LAPACK's compact form, from [`Qr::raw`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RawQr {
    /// The transpose of a matrix that has `r`, and the reflectors' vectors below its diagonal.
    pub h: Array,
    /// The reflectors' scales.
    pub tau: Array,
}

/// The reduced QR factorisation: `q` has no more columns than `a`. [`Qr`] has the other modes.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[3.0, 1.0], [4.0, 2.0], [0.0, 2.0]];
/// let linalg::QrResult { q, r, .. } = linalg::qr(&a)?;
/// assert_eq!((q.shape(), r.at::<f64>([0, 0])?), (&[3, 2][..], -5.0));
/// assert!(strida::allclose(q.matmul(r)?, a)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn qr(a: impl ArrayLike) -> Result<QrResult> {
    Qr::new(&asarray(&a)?).run()
}

/// A [`qr`] in one of NumPy's modes.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let found = linalg::Qr::new(&array![[3], [4]]).complete().run()?;
/// assert_eq!(found.q.shape(), [2, 2]);
/// assert!(strida::allclose(found.r, array![[-5], [0]])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is factored until it is run"]
pub struct Qr<'a> {
    a: &'a ArrayRef,
    is_complete: bool,
}

impl<'a> Qr<'a> {
    /// Starts with a stack of matrices.
    pub fn new(a: &'a ArrayRef) -> Self {
        Self { a, is_complete: false }
    }

    /// Makes [`run`](Self::run) give a square `q`, and an `r` of the shape of `a`.
    pub fn complete(self) -> Self {
        Self { is_complete: true, ..self }
    }

    /// Both factors.
    pub fn run(self) -> Result<QrResult> {
        matrix_shape(self.a)?;
        let gufunc = if self.is_complete { &QR_COMPLETE } else { &QR_REDUCED };
        gufunc.call(&[self.a]).map(|[q, r]| QrResult { q, r })
    }

    /// The reduced `r` alone.
    pub fn r(self) -> Result<Array> {
        matrix_shape(self.a)?;
        QR_R.single(&[self.a])
    }

    /// The reflectors, from which `q` is not formed.
    pub fn raw(self) -> Result<RawQr> {
        matrix_shape(self.a)?;
        QR_RAW.call(&[self.a]).map(|[h, tau]| RawQr { h, tau })
    }
}
