//! The routines on polynomials that need a decomposition. Coefficients go from the highest power
//! down, as in `strida-routines`.

use strida_array::dtype::{Kind, ensure, finfo};
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, CowArray, DType, Result, Shape, add, asarray, divide,
    multiply, negative, r#where, zeros,
};
use strida_routines::{concatenate, eye_offset, nonzero_bounds, outer, vander};

use crate::{Lstsq, LstsqResult, eigvals, inv, norm};

/// The roots of a polynomial, as the eigenvalues of its companion matrix. They are real if the
/// coefficients and all the roots are.
///
/// ```
/// assert!(strida::allclose(strida::roots([1, -3, 2])?, [2, 1])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn roots(p: impl ArrayLike) -> Result<Array> {
    companion_roots(&asarray(&p)?.atleast_1d()?)
}

fn companion_roots(p: &ArrayRef) -> Result<Array> {
    ensure!(
        p.ndim() == 1,
        Shape,
        "coefficients are a vector, not shape {}",
        Shape::from(p.shape())
    );
    let used = nonzero_bounds(p)?.remove(0);
    if used.is_empty() {
        return zeros(0, DType::of::<f64>());
    }
    let is_inexact = p.dtype().kind().is_inexact();
    let dtype = if is_inexact { p.dtype().clone() } else { DType::of::<f64>() };
    let (at_zero, degree) = (p.size() - used.end, used.len() - 1);
    if degree == 0 {
        return zeros(at_zero, DType::of::<f64>());
    }
    let p = p.slice_axis(0, used)?.astype(&dtype)?;
    let mut companion = eye_offset((degree, degree), -1, &dtype)?;
    let top = divide(negative(p.slice_axis(0, 1..)?)?, p.index_axis(0, 0)?)?;
    companion.index_axis_mut(0, 0)?.assign(top)?;
    let mut found = eigvals(companion)?;
    if dtype.kind() != Kind::Complex && !found.imag()?.any(..)?.item::<bool>()? {
        found = found.into_real()?;
    }
    concatenate((&found, zeros(at_zero, found.dtype())?), 0)
}

/// The coefficients of the polynomial of a `degree` that fits the points `(x, y)` with the least
/// squared error. If `y` has columns, each gets a column of coefficients. [`Polyfit`] has the options.
///
/// ```
/// assert!(strida::allclose(strida::polyfit([0, 1, 2, 3], [1, 2, 5, 10], 2)?, [1, 0, 1])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polyfit(x: impl ArrayLike, y: impl ArrayLike, degree: impl AxisInt) -> Result<Array> {
    Polyfit::new(&asarray(&x)?, &asarray(&y)?, degree).run().map(|fit| fit.coefficients)
}

/// A [`polyfit`] with options, and with its diagnostics.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let (x, y) = (array![0, 1, 2, 3], array![1, 3, 5, 99]);
/// let fit = linalg::Polyfit::new(&x, &y, 1).weights(&array![1, 1, 1, 0]).run()?;
/// assert!(strida::allclose(fit.coefficients, [2, 1])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is fitted until it is run"]
pub struct Polyfit<'a> {
    x: &'a ArrayRef,
    y: &'a ArrayRef,
    degree: isize,
    weights: Option<&'a ArrayRef>,
    rcond: Option<f64>,
}

/// The result of a [`Polyfit`]. The diagnostics are those of the Vandermonde matrix, with its columns
/// scaled to norm 1.
#[derive(Clone, Debug)]
pub struct PolyfitResult {
    /// The coefficients, from the highest power down.
    pub coefficients: Array,
    /// The sums of the squared errors, as in [`LstsqResult`].
    pub residuals: Array,
    /// The rank. The fit is poorly conditioned if it is less than the number of coefficients.
    pub rank: usize,
    /// The singular values.
    pub singular_values: Array,
    /// The fraction of the largest singular value up to which the others were taken for zero.
    pub rcond: f64,
    design: Array,
    scales: Array,
}

/// `x`, as float64 if it has bools or integers.
fn floats(x: &ArrayRef) -> Result<CowArray<'_>> {
    if x.dtype().kind().is_inexact() { Ok(x.into()) } else { add(x, 0.0).map(Into::into) }
}

impl<'a> Polyfit<'a> {
    /// Starts with the points and the degree.
    pub fn new(x: &'a ArrayRef, y: &'a ArrayRef, degree: impl AxisInt) -> Self {
        Self { x, y, degree: degree.to_isize(), weights: None, rcond: None }
    }

    /// Multiplies the error at each point by a weight, which is best the reciprocal of its standard
    /// deviation: NumPy's `w`.
    pub fn weights(self, weights: &'a ArrayRef) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Sets [`Lstsq::rcond`]. The default is the precision of `x` times the number of points.
    pub fn rcond(self, rcond: f64) -> Self {
        Self { rcond: Some(rcond), ..self }
    }

    /// The fit.
    pub fn run(self) -> Result<PolyfitResult> {
        self.check()?;
        let (x, mut y) = (floats(self.x)?, floats(self.y)?);
        let mut design = vander(&x, self.degree.saturating_add(1))?;
        if let Some(weights) = self.weights {
            design = multiply(design, weights.expand_dims(1)?)?;
            y = multiply(y.t(), floats(weights)?)?.into_t().into();
        }
        let rcond = match self.rcond {
            Some(rcond) => rcond,
            None => x.size() as f64 * finfo(x.dtype())?.eps(),
        };
        let norms = norm(&design, 0)?;
        let scales = r#where(norms.equal(0)?, 1, &norms)?;
        let design = divide(design, &scales)?;
        let LstsqResult { x, residuals, rank, s } = Lstsq::new(&design, &y).rcond(rcond).run()?;
        let coefficients = divide(x.into_t(), &scales)?.into_t();
        Ok(PolyfitResult {
            coefficients,
            residuals,
            rank,
            singular_values: s,
            rcond,
            design,
            scales,
        })
    }

    /// Checks the arguments. A wrong shape is an error of dtype, since NumPy raises `TypeError`.
    fn check(&self) -> Result<()> {
        let (x, y) = (Shape::from(self.x.shape()), Shape::from(self.y.shape()));
        ensure!(self.degree >= 0, Value, "the degree must be at least 0, not {}", self.degree);
        ensure!(
            x.len() == 1 && x[0] > 0,
            DType,
            "x must be a vector that is not empty, not shape {x}"
        );
        ensure!(
            matches!(*y, [len] | [len, _] if len == x[0]),
            DType,
            "y must be a vector or matrix with as many rows as x of shape {x}, not shape {y}"
        );
        let w = Shape::from(self.weights.unwrap_or(self.x).shape());
        ensure!(w == x, DType, "the weights must have the shape {x} of x, not {w}");
        Ok(())
    }
}

impl PolyfitResult {
    /// The covariance matrix of the coefficients, if the weights are the reciprocals of the points'
    /// standard deviations: NumPy's `cov="unscaled"`. For each column of `y` there is one, along a
    /// last axis.
    pub fn unscaled_covariance(&self) -> Result<Array> {
        let inverse = inv(self.design.t().matmul(&self.design)?)?;
        let covariance = divide(inverse, outer(&self.scales, &self.scales)?)?;
        if self.coefficients.ndim() == 1 { Ok(covariance) } else { covariance.into_expand_dims(-1) }
    }

    /// The covariance matrix of the coefficients, with the noise estimated from the residuals.
    pub fn covariance(&self) -> Result<Array> {
        let (points, unknowns) = (self.design.shape()[0], self.design.shape()[1]);
        ensure!(
            points > unknowns,
            Value,
            "the number of data points must exceed the {unknowns} coefficients to estimate the \
             noise, but is {points}"
        );
        multiply(self.unscaled_covariance()?, divide(&self.residuals, (points - unknowns) as f64)?)
    }
}
