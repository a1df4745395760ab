//! The multivariate normal distribution: standard normals times a factor of the covariance.

mod small_svd;

use std::str::FromStr;

use strida_array::{
    Array, ArrayLike, ArrayRef, DType, Error, Integers, Result, Shape, add, asarray, divide,
    multiply, sqrt, subtract,
};
use strida_dtype::{Kind, ensure, err};
use strida_linalg::{cholesky, eigh, svd};

use self::small_svd::{MOST_ROWS, Svd};
use crate::Stream;

/// How [`MultivariateNormal`] factors the covariance. Each parses from NumPy's name of the `method`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Factorization {
    /// `"svd"`, the slowest and the most robust.
    #[default]
    Svd,
    /// `"eigh"`, which reads the lower triangle.
    Eigh,
    /// `"cholesky"`, the quickest. It reads the lower triangle, and fails on a singular matrix.
    Cholesky,
}

impl FromStr for Factorization {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "svd" => Ok(Self::Svd),
            "eigh" => Ok(Self::Eigh),
            "cholesky" => Ok(Self::Cholesky),
            _ => Err(err!(Value, "the method must be 'svd', 'eigh' or 'cholesky', not '{name}'")),
        }
    }
}

/// A multivariate normal distribution, whose covariance is factored once for any number of draws. It
/// needs the feature `linalg`.
///
/// ```
/// use strida::prelude::*;
/// use strida::random::{Factorization, MultivariateNormal, default_rng};
///
/// let cov = array![[2.0, 1.0], [1.0, 2.0]];
/// let noise = MultivariateNormal::new([0.0, 0.0], &cov, Factorization::Cholesky)?;
/// assert!(noise.is_valid(1e-8));
/// assert_eq!(noise.sample(&mut default_rng(1), 500)?.shape(), [500, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MultivariateNormal {
    mean: Array,
    /// Its transpose times itself is the covariance.
    factor: Array,
    /// The least tolerance at which the covariance is valid.
    fault: f64,
}

impl MultivariateNormal {
    /// The distribution with a vector of means and a matrix of covariances.
    pub fn new(mean: impl ArrayLike, cov: impl ArrayLike, method: Factorization) -> Result<Self> {
        Self::factored(&asarray(&mean)?, &asarray(&cov)?, method)
    }

    fn factored(mean: &ArrayRef, cov: &ArrayRef, method: Factorization) -> Result<Self> {
        ensure!(
            [mean, cov].iter().all(|given| given.dtype().kind() != Kind::Complex),
            DType,
            "mean and cov must not be complex"
        );
        ensure!(
            mean.ndim() == 1 && cov.shape() == [mean.size(); 2],
            Shape,
            "mean and cov must have shapes (n,) and (n, n), not {} and {}",
            Shape::from(mean.shape()),
            Shape::from(cov.shape())
        );
        let float = DType::of::<f64>();
        let (mean, cov) = (mean.astype(&float)?, cov.astype(&float)?);
        let (factor, fault) = match method {
            _ if mean.is_empty() => (cov, 0.0),
            Factorization::Cholesky => (cholesky(&cov)?.t().copy()?, 0.0),
            Factorization::Eigh => {
                let parts = eigh(&cov)?;
                let factor = scaled_rows(&parts.eigenvectors.t(), &parts.eigenvalues)?;
                (factor, -parts.eigenvalues.min(..)?.item::<f64>()?)
            }
            Factorization::Svd => {
                let factor = singular_factor(&cov)?;
                let error = subtract(factor.t().matmul(&factor)?, &cov)?.abs()?;
                (factor, divide(error, add(cov.abs()?, 1.0)?)?.max(..)?.item()?)
            }
        };
        Ok(Self { mean, factor, fault })
    }

    /// Whether the covariance is symmetric and positive semidefinite, to within NumPy's `tol`. If it
    /// is not, the samples have some other covariance.
    pub fn is_valid(&self, tol: f64) -> bool {
        self.fault <= tol
    }

    /// An array of `size` vectors, each along the last axis.
    pub fn sample<'a>(&self, rng: impl Into<Stream<'a>>, size: impl Integers) -> Result<Array> {
        self.sample_from(rng.into(), &size.to_shape()?)
    }

    fn sample_from(&self, mut stream: Stream<'_>, size: &[usize]) -> Result<Array> {
        let (count, len) = (strida_layout::checked_size(size)?, self.mean.size());
        let centred = stream.standard_normal([count, len])?.matmul(&self.factor)?;
        add(centred, &self.mean)?.into_reshape([size, &[len]].concat())
    }
}

/// Each row times the root of the size of its variance.
fn scaled_rows(rows: &ArrayRef, variances: &ArrayRef) -> Result<Array> {
    multiply(rows, sqrt(variances.abs()?)?.expand_dims(1)?)
}

fn singular_factor(cov: &ArrayRef) -> Result<Array> {
    let n = cov.shape()[0];
    if n <= MOST_ROWS {
        let rows = cov.axis_iter(0)?.map(|row| row.to_vec()).collect::<Result<_>>()?;
        if let Some(Svd { values, right, .. }) = Svd::new(rows) {
            return scaled_rows(&Array::from_vec(right.concat(), [n, n])?, &Array::from(values));
        }
    }
    let parts = svd(cov)?;
    scaled_rows(&parts.vh, &parts.s)
}
