//! Comparing arrays within a tolerance.

use strida_array::generic::{finite_mask, magnitudes};
use strida_array::precision::large_integer_difference;
use strida_array::ufunc::{Action, ErrorState};
use strida_array::{
    Arg, Array, ArrayLike, DType, Expr, Number, Result, add, equal, less_equal, logical_and,
    logical_or, multiply, not_equal, result_type, subtract,
};

/// Where `|a - b| <= 1e-8 + 1e-5 |b|`, or the two are the same infinity. [`Tolerance`] has the
/// options.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::isclose([0.1 + 0.2, 0.31], 0.3)?, array![true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn isclose(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    Tolerance::new().isclose(a, b)
}

/// Whether [`isclose`] holds everywhere.
///
/// ```
/// assert!(strida::allclose([0.1 + 0.2, 1e10], [0.3, 1.000001e10])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn allclose(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    Tolerance::new().allclose(a, b)
}

/// The tolerances of a comparison: `|a - b| <= atol + rtol |b|`.
///
/// ```
/// let loose = strida::Tolerance::new().rtol(0).atol(0.5).equal_nan(true);
/// assert!(loose.allclose([1.0, f64::NAN], [1.4, f64::NAN])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a tolerance does nothing until it is used"]
pub struct Tolerance {
    rtol: Result<Arg<'static>>,
    atol: Result<Arg<'static>>,
    equal_nan: bool,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { rtol: Arg::owned(&1e-5), atol: Arg::owned(&1e-8), equal_nan: false }
    }
}

impl Tolerance {
    /// NumPy's defaults: an `rtol` of 1e-5, an `atol` of 1e-8, and NaN close to nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the part that is relative to the second array.
    pub fn rtol(self, rtol: impl ArrayLike) -> Self {
        Self { rtol: Arg::owned(&rtol), ..self }
    }

    /// Sets the absolute part.
    pub fn atol(self, atol: impl ArrayLike) -> Self {
        Self { atol: Arg::owned(&atol), ..self }
    }

    /// Whether NaN counts as close to NaN.
    pub fn equal_nan(self, equal_nan: bool) -> Self {
        Self { equal_nan, ..self }
    }

    /// Where the two are close.
    pub fn isclose(&self, a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
        self.compare(&a.to_arg()?, &b.to_arg()?)
    }

    /// Whether the two are close everywhere.
    pub fn allclose(&self, a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
        self.isclose(a, b)?.all(..)?.item()
    }

    fn compare(&self, a: &Arg<'_>, b: &Arg<'_>) -> Result<Array> {
        let distance = large_integer_difference(a, b)?;
        let (rtol, atol) = (&self.rtol.clone()?, &self.atol.clone()?);
        // `inf - inf` must not be reported as an invalid operation.
        ErrorState::current().invalid(Action::Ignore).scope(|| {
            if let Some(float) = machine_float(a, b).filter(|_| distance.is_none()) {
                let (a, is_float, b) = (&Expr::new(a), b.dtype() == Some(&float), Expr::new(b));
                let b = &if is_float { b } else { b.astype(float) };
                let near = (a - b).abs().less_equal(b.abs() * rtol + atol);
                let close = near.logical_and(b.isfinite()).logical_or(a.equal(b));
                let both_nan = || a.not_equal(a).logical_and(b.not_equal(b));
                return if self.equal_nan { close.logical_or(both_nan()) } else { close }.eval();
            }
            let b = inexact(b)?;
            let b = &b.to_arg()?;
            let scaled = multiply(magnitudes(b)?, rtol)?;
            let limit = add(scaled, atol)?;
            // A limit that is computed from weak numbers only must stay weak.
            let is_weak = |part: &Arg<'_>| part.number().is_some() && !part.is_typed_number();
            let stays_weak = b.number().is_some() && is_weak(rtol) && is_weak(atol);
            let number = stays_weak.then(|| limit.item::<f64>().ok()).flatten();
            let limit = number.as_ref().map_or_else(|| limit.to_arg(), f64::to_arg)?;
            if let Some(distance) = distance {
                return logical_or(distance.abs()?.less_equal(limit)?, distance.equal(0)?);
            }
            let near = less_equal(magnitudes(subtract(a, b)?)?, limit)?;
            let near = logical_and(near, finite_mask(b)?)?;
            let close = logical_or(near, equal(a, b)?)?;
            if self.equal_nan { logical_or(close, both_nan(a, b)?) } else { Ok(close) }
        })
    }
}

/// `value` in a dtype in which differences and magnitudes cannot wrap around.
fn inexact<'a>(value: &Arg<'a>) -> Result<Box<dyn ArrayLike + 'a>> {
    if let Some(number) = value.number() {
        return Ok(Box::new(number.to_f64().map_or(number, Number::Float)));
    }
    let array = value.to_array()?;
    if !super::is_exact(array.dtype()) {
        return Ok(Box::new(array));
    }
    Ok(Box::new(array.astype(result_type([array.dtype()], [Number::Float(1.0)])?)?))
}

fn both_nan(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    logical_and(not_equal(&a, &a)?, not_equal(&b, &b)?)
}

/// The dtype that the array `b` is compared in, if that and its difference from `a` are float32 or
/// float64. Those have every loop, so the comparison can be one fused expression.
fn machine_float(a: &Arg<'_>, b: &Arg<'_>) -> Option<DType> {
    let is_machine = |dtype: &DType| dtype.holds::<f32>() || dtype.holds::<f64>();
    let own = b.dtype().filter(|dtype| super::is_exact(dtype) || is_machine(dtype))?;
    let float = result_type([own], [Number::Float(1.0)]).ok().filter(is_machine)?;
    let common = result_type([&float].into_iter().chain(a.dtype()), a.number());
    common.is_ok_and(|common| is_machine(&common)).then_some(float)
}
