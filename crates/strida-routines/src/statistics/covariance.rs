//! Covariance and correlation matrices.
//!
//! The variables are copied into the rows of a matrix, centred, and multiplied with their conjugate
//! transpose. If that overflows, it is done again with each row scaled by a power of two.

use strida_array::generic::conjugates;
use strida_array::precision::{
    exceeds_float64, integer_difference, magnitude, retry_on_overflow, retry_out_of_range,
};
use strida_array::ufuncs::{DIVIDE, MULTIPLY, SUBTRACT};
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, Casting, CowArray, DType, IntoDType, Result, View,
    array_equal, asarray, divide, keepdims, multiply, result_type, rint, sqrt, zeros,
};
use strida_dtype::{Kind, ensure};
use strida_layout::Shape;

use super::any;
use crate::{Join, average};

/// The sample covariance of each pair of rows, or the variance of a single one. [`Covariance`] has
/// the options.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::cov(array![[0, 1, 2], [4, 2, 0]])?, array![[1, -2], [-2, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn cov(variables: impl ArrayLike) -> Result<Array> {
    Covariance::new(&asarray(&variables)?).cov()
}

/// Pearson's correlation coefficient of each pair of rows. [`Covariance`] has the options.
///
/// ```
/// # use strida::prelude::*;
/// let r = strida::corrcoef(array![[0, 1, 2], [4, 2, 0]])?;
/// assert!(strida::allclose(r, array![[1, -1], [-1, 1]])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn corrcoef(variables: impl ArrayLike) -> Result<Array> {
    Covariance::new(&asarray(&variables)?).corrcoef()
}

/// A [`cov`] or [`corrcoef`] with options.
///
/// ```
/// # use strida::{Covariance, prelude::*};
/// let (x, y) = (array![1, 2, 3], array![9, 6, 3]);
/// assert_eq!(Covariance::new(&x).and(&y).corrcoef()?.at::<f64>([0, 1])?, -1.0);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a matrix is not computed until one is named"]
pub struct Covariance<'a> {
    variables: Vec<&'a ArrayRef>,
    columns: bool,
    ddof: isize,
    fweights: Option<&'a ArrayRef>,
    aweights: Option<&'a ArrayRef>,
    dtype: Option<Result<DType>>,
}

impl<'a> Covariance<'a> {
    /// Starts with the observations of one variable, or with a row of them for each.
    pub fn new(variables: &'a ArrayRef) -> Self {
        let variables = vec![variables];
        Self { variables, columns: false, ddof: 1, fweights: None, aweights: None, dtype: None }
    }

    /// Adds more variables: NumPy's `y`.
    pub fn and(mut self, variables: &'a ArrayRef) -> Self {
        self.variables.push(variables);
        self
    }

    /// Takes the columns of a matrix for the variables: NumPy's `rowvar=False`.
    pub fn columns(self) -> Self {
        Self { columns: true, ..self }
    }

    /// Divides by the number of observations less `ddof`. The default is 1.
    pub fn ddof(self, ddof: impl AxisInt) -> Self {
        Self { ddof: ddof.to_isize(), ..self }
    }

    /// Sets how many times each observation was made.
    pub fn fweights(self, frequencies: &'a ArrayRef) -> Self {
        Self { fweights: Some(frequencies), ..self }
    }

    /// Sets how much each observation counts relative to the others.
    pub fn aweights(self, weights: &'a ArrayRef) -> Self {
        Self { aweights: Some(weights), ..self }
    }

    /// Computes in `dtype`. The default has at least the precision of float64.
    pub fn dtype(self, dtype: impl IntoDType) -> Self {
        Self { dtype: Some(dtype.into_dtype()), ..self }
    }

    /// What the sums of products are divided by. Where it is not positive, zero is taken.
    pub fn degrees_of_freedom(&self) -> Result<f64> {
        let count = self.rows()?[0].shape()[1];
        self.freedom(count, self.weights(count)?.as_deref())
    }

    fn freedom(&self, count: usize, weights: Option<&ArrayRef>) -> Result<f64> {
        let Some(weights) = weights else {
            return Ok(count as f64 - self.ddof as f64);
        };
        let total: f64 = weights.sum(..)?.item()?;
        let each = match self.aweights {
            Some(own) if self.ddof != 0 => weights.dot(own)?.item_as::<f64>()? / total,
            _ => 1.0,
        };
        Ok(total - self.ddof as f64 * each)
    }

    /// The covariances. For a single variable, the result has no axes.
    pub fn cov(&self) -> Result<Array> {
        let dtype = self.result_dtype()?;
        retry_on_overflow(&dtype, &|| self.covariances(self.data(&dtype)?), &|| {
            let (data, scale) = self.scaled_data(&dtype)?;
            let matrix = multiply(self.covariances(data)?, &scale)?;
            multiply(matrix, scale.t())?.into_squeeze(..)
        })
    }

    /// The covariances over the products of the standard deviations, clipped to the range from -1
    /// to 1.
    pub fn corrcoef(&self) -> Result<Array> {
        let dtype = self.result_dtype()?;
        let of = |data| correlations(self.covariances(data)?);
        retry_out_of_range(&dtype, &|| of(self.data(&dtype)?), &|| of(self.scaled_data(&dtype)?.0))
    }

    fn result_dtype(&self) -> Result<DType> {
        let (own, double) = (self.variables.iter().map(|part| part.dtype()), DType::of::<f64>());
        self.dtype.clone().unwrap_or_else(|| result_type(own.chain([&double]), []))
    }

    /// All the variables, as the rows of a new matrix.
    fn data(&self, dtype: &DType) -> Result<Array> {
        let rows = self.rows()?;
        if rows[0].shape()[0] == 0 {
            return zeros([0, 0], DType::of::<f64>());
        }
        // Subtracting each row's first value leaves the covariances as they are, and keeps large
        // integers exact in float64.
        let shifted = |part: View<'a>| match exceeds_float64(&part)? {
            true => integer_difference(&part, &part.slice_axis(1, ..1)?).map(CowArray::from),
            false => Ok(part.into()),
        };
        let rows = rows.into_iter().map(shifted).collect::<Result<Vec<_>>>()?;
        Join::vstack(rows).dtype(dtype).casting(Casting::Unsafe).run()
    }

    /// As `data`, with each row divided by its magnitude. Also returns the magnitudes, as a column.
    fn scaled_data(&self, dtype: &DType) -> Result<(Array, Array)> {
        let data = self.data(dtype)?;
        let scale = magnitude(&data, keepdims(1))?;
        Ok((divide(data, &scale)?, scale))
    }

    fn covariances(&self, mut data: Array) -> Result<Array> {
        if data.shape()[0] == 0 {
            return Ok(data);
        }
        let weights = self.weights(data.shape()[1])?;
        let mean = match &weights {
            Some(weights) => average(&data, weights, keepdims(1))?,
            None => data.mean(keepdims(1))?,
        };
        SUBTRACT.update(&mut data, mean)?;
        let weighted = weights.as_ref().map(|weights| multiply(&data, weights)).transpose()?;
        let other = weighted.as_deref().unwrap_or(&data).t();
        let mut sums = data.matmul(conjugates(&other)?)?;
        let scale = divide(1, self.freedom(data.shape()[1], weights.as_deref())?.max(0.0))?;
        MULTIPLY.update(&mut sums, scale)?;
        sums.into_squeeze(..)
    }

    /// The arrays of variables, each as a matrix with a row for each.
    fn rows(&self) -> Result<Vec<View<'a>>> {
        let as_rows = |part: &&'a ArrayRef| {
            let shape = Shape::from(part.shape());
            ensure!(shape.len() <= 2, Shape, "variables have at most two axes, not shape {shape}");
            if self.columns && shape.len() == 2 { Ok(part.t()) } else { part.atleast_2d() }
        };
        self.variables.iter().map(as_rows).collect()
    }

    /// The product of both kinds of weights, if either is given.
    fn weights(&self, count: usize) -> Result<Option<Array>> {
        let mut product: Option<Array> = None;
        for (name, given) in [("fweights", self.fweights), ("aweights", self.aweights)] {
            let Some(given) = given else { continue };
            let (weights, shape) = (given.astype(DType::of::<f64>())?, Shape::from(given.shape()));
            let whole = name != "fweights" || array_equal(&weights, rint(&weights)?)?;
            ensure!(whole, DType, "fweights must be whole numbers");
            ensure!(*shape == [count], Shape, "{name} of shape {shape} for {count} observations");
            ensure!(!any(weights.less(0)?)?, Value, "{name} cannot be negative");
            product = Some(match product {
                Some(product) => multiply(product, weights)?,
                None => weights,
            });
        }
        Ok(product)
    }
}

fn correlations(mut matrix: Array) -> Result<Array> {
    if matrix.ndim() == 0 {
        return divide(&matrix, &matrix);
    }
    let deviations = sqrt(matrix.diagonal(0, 0, 1)?.real()?)?;
    DIVIDE.update(&mut matrix, deviations.expand_dims(1)?)?;
    DIVIDE.update(&mut matrix, deviations)?;
    let clamp = |part: &mut ArrayRef| part.clip(-1, 1).and_then(|clamped| part.assign(clamped));
    clamp(&mut matrix.real_mut()?)?;
    if matrix.dtype().kind() == Kind::Complex {
        clamp(&mut matrix.imag_mut()?)?;
    }
    Ok(matrix)
}
