//! Least squares.

use strida_array::{Array, ArrayLike, ArrayRef, Result, Shape, asarray};

use crate::error::wrong_shape;
use crate::gufunc::LSTSQ;

/// The result of [`lstsq`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LstsqResult {
    /// The solution: a vector, or a column for each of `b`.
    pub x: Array,
    /// The squared norm of each residual. It is empty unless `a` is tall and has full rank.
    pub residuals: Array,
    /// The number of singular values that were not taken for zero.
    pub rank: usize,
    /// The singular values of `a`, in descending order.
    pub s: Array,
}

/// The shortest `x` that minimises the norm of `a @ x - b`, for one matrix `a`, and a vector or
/// matrix `b`. [`Lstsq`] has the option.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let fit = linalg::lstsq(array![[0, 1], [1, 1], [2, 1]], [1, 3, 5])?;
/// assert!(fit.rank == 2 && strida::allclose(fit.x, [2, 1])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn lstsq(a: impl ArrayLike, b: impl ArrayLike) -> Result<LstsqResult> {
    Lstsq::new(&asarray(&a)?, &asarray(&b)?).run()
}

/// An [`lstsq`] with options.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let (a, b) = (array![[1.0, 0.0], [0.0, 1e-9]], array![2, 1]);
/// let fit = linalg::Lstsq::new(&a, &b).rcond(1e-6).run()?;
/// assert!(fit.rank == 1 && strida::allclose(fit.x, [2, 0])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is solved until it is run"]
pub struct Lstsq<'a> {
    a: &'a ArrayRef,
    b: &'a ArrayRef,
    rcond: Option<f64>,
}

impl<'a> Lstsq<'a> {
    /// Starts with the coefficients and the right-hand sides.
    pub fn new(a: &'a ArrayRef, b: &'a ArrayRef) -> Self {
        Self { a, b, rcond: None }
    }

    /// Takes singular values up to `rcond` times the largest for zero. The default is the precision
    /// of float64 times the longer side of `a`. A value that is not between 0 and 1 stands for half
    /// that precision, as in LAPACK.
    pub fn rcond(self, rcond: f64) -> Self {
        Self { rcond: Some(rcond), ..self }
    }

    /// The solution.
    pub fn run(self) -> Result<LstsqResult> {
        let Self { a, b, rcond } = self;
        let (m, n) = match (a.shape(), b.shape()) {
            (&[m, n], &([rows] | [rows, _])) if rows == m => (m, n),
            _ => {
                let (a, b) = (Shape::from(a.shape()), Shape::from(b.shape()));
                return Err(wrong_shape(format!(
                    "Incompatible dimensions {a} and {b}: lstsq takes one matrix, and a vector or \
                     matrix with as many rows"
                )));
            }
        };
        let rcond = rcond.unwrap_or(f64::EPSILON * m.max(n) as f64);
        let rcond = if 0.0 < rcond && rcond < 1.0 { rcond } else { f64::EPSILON / 2.0 };
        let columns = if b.ndim() == 1 { b.expand_dims(1)? } else { b.view() };
        let [x, residuals, rank, s] = LSTSQ.call(&[a, &columns, &asarray(&rcond)?])?;
        let rank = rank.item::<i32>()? as usize;
        Ok(LstsqResult {
            x: if b.ndim() == 1 { x.into_squeeze(1)? } else { x },
            residuals: if m > n && rank == n {
                residuals
            } else {
                residuals.into_slice_axis(0, ..0)?
            },
            rank,
            s,
        })
    }
}
