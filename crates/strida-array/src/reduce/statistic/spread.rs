//! Variances and standard deviations, in two passes: the mean, and then the distances from it.

use strida_dtype::Kind;

use super::{Statistic, replace_nans};
use crate::generic::{conjugates, is_builtin_number};
use crate::precision::{
    integer_difference, magnitude, retry_on_overflow, retry_out_of_range, widen_half,
};
use crate::reduce::methods::{cast_back, is_averaged_as_float64, per_element};
use crate::ufuncs::SQUARE;
use crate::{Array, ArrayRef, DType, Result, keepdims, result_type};

/// From this size on, the rounding error in a mean of integers can show in their variance.
const LARGE_MEAN: f64 = (1_u64 << 40) as f64;

impl Statistic<'_> {
    /// The variance: the mean of the squared distances from the mean.
    pub fn var(&self) -> Result<Array> {
        self.spread(false)
    }

    /// The standard deviation: the square root of the variance.
    pub fn std(&self) -> Result<Array> {
        self.spread(true)
    }

    fn spread(&self, root: bool) -> Result<Array> {
        self.checked.clone()?;
        let own = self.array.dtype();
        if own.is_half_size_float() {
            let wide = widen_half(self.array)?;
            let dtype = self.dtype.clone().filter(|dtype| !dtype.is_half_size_float());
            let spread = Statistic { array: &wide, dtype, ..self.clone() }.spread(root)?;
            let center = self.center.filter(|_| !self.skip_nan).map(ArrayRef::dtype);
            let common = || result_type(center.into_iter().chain([own]), []);
            let dtype = self.dtype.clone().map_or_else(common, Ok)?;
            return if dtype.is_half_size_float() { spread.into_astype(dtype) } else { Ok(spread) };
        }
        // A variance can underflow although its square root is in range, so `std` also retries
        // then.
        let retry = if root { retry_out_of_range } else { retry_on_overflow };
        retry(self.working_dtype(), &|| self.plain_spread(root), &|| self.scaled_spread(root))
    }

    /// Scales each lane so that its largest value is about 1, computes its spread, and scales that
    /// back.
    fn scaled_spread(&self, root: bool) -> Result<Array> {
        let taken = |values: &ArrayRef| match self.mask {
            Some(mask) => crate::r#where(mask, values.broadcast_to(self.array.shape())?, 0),
            None => values.broadcast_to(self.array.shape())?.copy(),
        };
        let (values, center) = (taken(self.array)?, self.center.map(taken).transpose()?);
        let mut scale = magnitude(&values, self.axes.clone())?;
        if let Some(center) = &center {
            scale = crate::maximum(scale, magnitude(center, self.axes.clone())?)?;
        }
        let values = crate::divide(values, &scale)?;
        let center = center.map(|center| crate::divide(center, &scale)).transpose()?;
        let small =
            Statistic { array: &values, center: center.as_deref(), dtype: None, ..self.clone() };
        let spread = small.plain_spread(root)?;
        let scale = scale.into_reshape(spread.shape())?;
        let spread = crate::multiply(spread, &scale)?;
        if root { Ok(spread) } else { crate::multiply(spread, scale) }
    }

    fn plain_spread(&self, root: bool) -> Result<Array> {
        let nans = self.nans_of_moment()?;
        let nans = nans.as_deref();
        let count = self.count_along(nans, &keepdims(self.axes.clone()))?;
        let mut deviations = self.deviations(nans, &count)?;
        if nans.is_some() {
            let filled = replace_nans(&deviations, nans, 0)?.into_owned()?;
            let own = self.array.dtype().native();
            deviations =
                if is_averaged_as_float64(&own) { filled } else { cast_back(filled, own)? };
        }
        let sum = self.total(&squared(deviations)?, &self.axes, self.moment_dtype())?;
        let count = if count.ndim() > 0 { count.into_reshape(sum.shape())? } else { count };
        let freedom = match self.ddof {
            0.0 => count,
            // A dtype that divides by integers need not take floats.
            ddof if ddof == f64::from(ddof as i32) => {
                crate::maximum(crate::subtract(count, ddof as i32)?, 0)?
            }
            ddof => crate::maximum(crate::subtract(count, ddof)?, 0)?,
        };
        let mut variance = quotient(sum, &freedom)?;
        if nans.is_some() && !freedom.all(..)?.item::<bool>()? {
            crate::copyto_with(&mut variance, f64::NAN, crate::Casting::Unsafe, freedom.equal(0)?)?;
        }
        if !root {
            return Ok(variance);
        }
        let dtype = variance.dtype().clone();
        let deviation = crate::sqrt(variance)?;
        // Within a family, the loop knows best: the root of an area is a length.
        if deviation.dtype().class() == dtype.class() {
            Ok(deviation)
        } else {
            cast_back(deviation, dtype)
        }
    }

    /// Each element less the center of its lane.
    fn deviations(&self, nans: Option<&ArrayRef>, count: &ArrayRef) -> Result<Array> {
        let (array, kind) = (self.array, self.array.dtype().kind());
        let integers = kind.is_integer()
            && is_builtin_number(array.dtype())
            && self.dtype.as_ref().is_none_or(DType::holds::<f64>);
        let mean = |values: &ArrayRef| {
            quotient(self.total(values, &keepdims(self.axes.clone()), self.moment_dtype())?, count)
        };
        let center = match self.center {
            Some(center) if integers && center.dtype().kind().is_integer() => {
                return integer_difference(array, center);
            }
            Some(center) => return crate::subtract(array, center),
            None => mean(&replace_nans(array, nans, 0)?)?,
        };
        if !integers || !center.iter::<f64>()?.any(|mean| mean.abs() >= LARGE_MEAN) {
            return crate::subtract(array, center);
        }
        let origin = match kind {
            Kind::UInt => center.map(|mean: f64| mean as u64)?,
            _ => center.map(|mean: f64| mean as i64)?,
        };
        let offsets = integer_difference(array, &origin)?;
        let center = mean(&offsets)?;
        crate::subtract(offsets, center)
    }

    fn moment_dtype(&self) -> Option<DType> {
        self.dtype
            .clone()
            .or_else(|| is_averaged_as_float64(self.array.dtype()).then(DType::of::<f64>))
    }
}

/// `sum / count`, in the dtype of the sum.
fn quotient(sum: Array, count: &ArrayRef) -> Result<Array> {
    let dtype = sum.dtype().clone();
    per_element(sum, &count, dtype)
}

/// The squared magnitudes.
fn squared(mut values: Array) -> Result<Array> {
    if values.real()?.dtype() != values.dtype() {
        return (values.real()?.lazy().square() + values.imag()?.lazy().square()).eval();
    }
    if is_builtin_number(values.dtype()) {
        return SQUARE.update_unary(&mut values).map(|()| values);
    }
    crate::multiply(&values, conjugates(&values)?)
}
