//! Eigenvalues and eigenvectors.

use strida_array::{Array, ArrayLike, ArrayRef, Result, View, asarray};

use crate::arguments::{conjugated, square_order};
use crate::gufunc::{EIG, EIGH, EIGVALS, EIGVALSH};
use crate::solve::of_square;

/// The result of [`eig`]. Both arrays are complex.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EigResult {
    /// The eigenvalues, in no particular order. Those of a real matrix are real or come in
    /// conjugate pairs, with the positive imaginary part first.
    pub eigenvalues: Array,
    /// The eigenvector of each, as a column of norm 1 whose largest element is real.
    pub eigenvectors: Array,
}

/// The eigenvalues and right eigenvectors of a square matrix.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[1, 2], [3, 2]];
/// let linalg::EigResult { eigenvalues, eigenvectors, .. } = linalg::eig(&a)?;
/// assert!(strida::allclose(strida::sort(&eigenvalues, -1)?, [-1, 4])?);
/// assert!(strida::allclose(a.matmul(&eigenvectors)?, eigenvectors * eigenvalues)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn eig(a: impl ArrayLike) -> Result<EigResult> {
    of_square(&EIG, &a).map(|[eigenvalues, eigenvectors]| EigResult { eigenvalues, eigenvectors })
}

/// The eigenvalues of a square matrix, as [`eig`] gives them.
///
/// ```
/// # use strida::{c128, linalg, prelude::*};
/// let values = linalg::eigvals(array![[0, -1], [1, 0]])?;
/// assert!(strida::allclose(values, [c128::I, -c128::I])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn eigvals(a: impl ArrayLike) -> Result<Array> {
    of_square(&EIGVALS, &a).map(|[eigenvalues]| eigenvalues)
}

/// The result of [`eigh`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EighResult {
    /// The eigenvalues, which are real, in ascending order.
    pub eigenvalues: Array,
    /// The eigenvector of each, as orthonormal columns.
    pub eigenvectors: Array,
}

/// The eigenvalues and eigenvectors of a symmetric or Hermitian matrix, of which only the lower
/// triangle is read. [`Eigh`] has the option.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let found = linalg::eigh(array![[2, 1], [1, 2]])?;
/// assert!(strida::allclose(found.eigenvalues, [1, 3])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn eigh(a: impl ArrayLike) -> Result<EighResult> {
    Eigh::new(&asarray(&a)?).run()
}

/// The eigenvalues that [`eigh`] gives, alone.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::eigvalsh(array![[2, 1], [1, 2]])?, [1, 3])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn eigvalsh(a: impl ArrayLike) -> Result<Array> {
    Eigh::new(&asarray(&a)?).values()
}

/// An [`eigh`] or [`eigvalsh`] with options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let values = linalg::Eigh::new(&array![[2, 1], [0, 2]]).upper().values()?;
/// assert!(strida::allclose(values, [1, 3])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is computed until it is run"]
pub struct Eigh<'a> {
    a: &'a ArrayRef,
    is_upper: bool,
}

impl<'a> Eigh<'a> {
    /// Starts with a stack of Hermitian matrices.
    pub fn new(a: &'a ArrayRef) -> Self {
        Self { a, is_upper: false }
    }

    /// Reads the upper triangle: NumPy's `UPLO='U'`.
    pub fn upper(self) -> Self {
        Self { is_upper: true, ..self }
    }

    /// The eigenvalues and eigenvectors.
    pub fn run(self) -> Result<EighResult> {
        let [eigenvalues, vectors] = EIGH.call(&[&self.lower()?])?;
        // The transpose of a Hermitian matrix is its conjugate.
        let eigenvectors = if self.is_upper { conjugated(vectors)? } else { vectors };
        Ok(EighResult { eigenvalues, eigenvectors })
    }

    /// The eigenvalues alone.
    pub fn values(self) -> Result<Array> {
        EIGVALSH.single(&[&self.lower()?])
    }

    /// A view in which the triangle to be read is the lower one.
    fn lower(&self) -> Result<View<'a>> {
        square_order(self.a)?;
        if self.is_upper { self.a.matrix_transpose() } else { Ok(self.a.view()) }
    }
}
