//! Undoing the jumps of a periodic quantity.

use std::f64::consts::TAU;

use strida_array::precision::widen_half;
use strida_array::ufuncs::ADD;
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, DType, Number, Result, Scalar, add, asarray, logical_and,
    remainder, result_type, subtract,
};
use strida_layout::normalize_axis;

use crate::diff;
use crate::series::gaps;

/// Angles in radians, with whole turns added so that neighbours along `axis` are at most π apart.
/// [`Unwrap`] has the options.
///
/// ```
/// # use std::f64::consts::PI;
/// assert!(strida::allclose(strida::unwrap([3.0, -3.0], 0)?, [3.0, 2.0 * PI - 3.0])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unwrap(phases: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
    Unwrap::new(&asarray(&phases)?, axis).run()
}

/// An [`unwrap`] with options.
///
/// ```
/// # use strida::{Unwrap, prelude::*};
/// assert_eq!(Unwrap::new(&array![340, 355, 10], 0).period(360).run()?, array![340, 355, 370]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is unwrapped until it is run"]
pub struct Unwrap<'a> {
    phases: &'a ArrayRef,
    axis: isize,
    period: Number,
    discont: Option<f64>,
}

impl<'a> Unwrap<'a> {
    /// Starts to unwrap along `axis`.
    pub fn new(phases: &'a ArrayRef, axis: impl AxisInt) -> Self {
        Self { phases, axis: axis.to_isize(), period: TAU.into(), discont: None }
    }

    /// Sets the size of a whole turn. Integers stay integers if this is one too.
    pub fn period(self, period: impl Into<Number>) -> Self {
        Self { period: period.into(), ..self }
    }

    /// Leaves jumps alone that are smaller than this, even if they are more than half a turn.
    pub fn discont(self, least: impl Into<f64>) -> Self {
        Self { discont: Some(least.into()), ..self }
    }

    /// Makes the unwrapped copy.
    pub fn run(self) -> Result<Array> {
        let (phases, axis) = (self.phases, normalize_axis(self.axis, self.phases.ndim())?);
        let dtype = result_type([phases.dtype()], [self.period])?;
        // Compute in a wide dtype: a jump can overflow a small or unsigned integer, and a sum of
        // periods loses precision in a small float.
        let wide = if dtype.kind().is_integer() {
            Scalar::from_number(self.period, dtype.clone())?;
            phases.astype(DType::of::<i64>())?.into()
        } else {
            widen_half(phases)?
        };
        let jumps = match dtype.kind().is_inexact() {
            true => gaps(&wide, axis as isize)?,
            false => diff(&wide, axis)?,
        };
        self.unwrapped(&wide, jumps, axis)?.into_astype(dtype)
    }

    fn unwrapped(&self, phases: &ArrayRef, jumps: Array, axis: usize) -> Result<Array> {
        let period = self.period;
        let dtype = result_type([jumps.dtype()], [period])?;
        let exact_half = period.to_complex().re / 2.0;
        let half = match period {
            Number::Int(period) if dtype.kind().is_integer() => period.div_euclid(2).into(),
            _ => Number::from(exact_half),
        };
        let mut least = subtract(remainder(add(&jumps, half)?, period)?, half)?;
        if half.to_f64() == Some(exact_half) {
            // A jump of exactly half a period keeps its sign.
            let upwards = logical_and(least.equal(-exact_half)?, jumps.greater(0)?)?;
            least.set([upwards], half)?;
        }
        let mut turns = subtract(least, &jumps)?;
        turns.set([jumps.abs()?.less(self.discont.unwrap_or(exact_half))?], 0)?;
        let mut result = phases.astype(&dtype)?;
        let totals = turns.cumsum(axis)?.into_astype(dtype)?;
        ADD.update(&mut result.slice_axis_mut(axis, 1..)?, totals)?;
        Ok(result)
    }
}
