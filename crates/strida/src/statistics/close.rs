//! Comparing arrays, exactly or within a tolerance.

use strida_dtype::Kind;
use strida_ufunc::{Action, ErrorState};

use crate::args::Kept;
use crate::precision::wide_difference;
use crate::{Arg, Array, ArrayLike, ArrayRef, ErrorKind, Number, Result, asarray, result_type};

/// Where `|a - b| <= 1e-8 + 1e-5 |b|`, or the two are the same infinity. [`Tolerance`] has the
/// options.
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

/// How close is close: `|a - b| <= atol + rtol |b|`.
///
/// ```
/// let loose = strida::Tolerance::new().rtol(0).atol(0.5).equal_nan(true);
/// assert!(loose.allclose([1.0, f64::NAN], [1.4, f64::NAN])?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a tolerance does nothing until it is used"]
pub struct Tolerance {
    rtol: Result<Kept>,
    atol: Result<Kept>,
    equal_nan: bool,
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { rtol: Kept::new(&1e-5), atol: Kept::new(&1e-8), equal_nan: false }
    }
}

impl Tolerance {
    /// NumPy's defaults: an `rtol` of 1e-5, an `atol` of 1e-8, and NaN close to nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the part that is relative to the second array.
    pub fn rtol(self, rtol: impl ArrayLike) -> Self {
        Self { rtol: Kept::new(&rtol), ..self }
    }

    /// Sets the absolute part.
    pub fn atol(self, atol: impl ArrayLike) -> Self {
        Self { atol: Kept::new(&atol), ..self }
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
        let distance = wide_difference(a, b)?;
        let (rtol, atol, b) = (Kept::of(&self.rtol)?, Kept::of(&self.atol)?, inexact(b)?);
        let b = &b.to_arg()?;
        // The difference of two infinities is no fault here.
        ErrorState::current().invalid(Action::Ignore).scope(|| {
            let scaled = crate::multiply(crate::absolute(b)?, rtol)?;
            let limit = crate::add(scaled, atol)?;
            // A limit that is made of bare numbers is as weak as they are.
            let limit = match (b.number(), rtol, atol) {
                (Some(_), Kept::Number(_), Kept::Number(_)) if limit.dtype().holds::<f64>() => {
                    Kept::Number(limit.item::<f64>()?.into())
                }
                _ => Kept::Array(Box::new(limit)),
            };
            if let Some(distance) = distance {
                return crate::logical_or(distance.abs()?.less_equal(limit)?, distance.equal(0)?);
            }
            let near = crate::less_equal(crate::absolute(crate::subtract(a, b)?)?, limit)?;
            let near = crate::logical_and(near, crate::isfinite(b)?)?;
            let close = crate::logical_or(near, crate::equal(a, b)?)?;
            if self.equal_nan { crate::logical_or(close, both_nan(a, b)?) } else { Ok(close) }
        })
    }
}

/// `value` in a dtype in which differences and magnitudes cannot wrap around.
fn inexact<'a>(value: &Arg<'a>) -> Result<Box<dyn ArrayLike + 'a>> {
    if let Some(number) = value.number() {
        return Ok(Box::new(number.to_f64().map_or(number, Number::Float)));
    }
    let array = value.to_array()?;
    if array.dtype().kind().is_inexact() || array.dtype().kind() == Kind::Timedelta {
        return Ok(Box::new(array));
    }
    Ok(Box::new(array.astype(result_type([array.dtype()], [Number::Float(1.0)])?)?))
}

fn both_nan(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    crate::logical_and(crate::isnan(a)?, crate::isnan(b)?)
}

/// Whether the two have the same shape and equal elements. Their dtypes may differ.
///
/// ```
/// assert!(strida::array_equal([1, 2], [1.0, 2.0])? && !strida::array_equal([1, 1], 1)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn array_equal(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    all_equal(&asarray(&a)?, &asarray(&b)?, false)
}

/// As [`array_equal`], with NaN equal to NaN and NaT to NaT: NumPy's `equal_nan=True`.
pub fn array_equal_nan(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    all_equal(&asarray(&a)?, &asarray(&b)?, true)
}

/// Whether the two broadcast together, and then have equal elements.
pub fn array_equiv(a: impl ArrayLike, b: impl ArrayLike) -> Result<bool> {
    match crate::broadcast_arrays(&[&asarray(&a)?, &asarray(&b)?]) {
        Ok(both) => all_equal(&both[0], &both[1], false),
        Err(error) if error.kind() == ErrorKind::Broadcast => Ok(false),
        Err(error) => Err(error),
    }
}

fn all_equal(a: &ArrayRef, b: &ArrayRef, equal_nan: bool) -> Result<bool> {
    if a.shape() != b.shape() {
        return Ok(false);
    }
    let equal = match a.equal(b) {
        // What cannot be compared, such as text and numbers, differs.
        Err(error) if error.kind() == ErrorKind::NoLoop => return Ok(a.is_empty()),
        equal => equal?,
    };
    if equal.all(..)?.item()? {
        return Ok(true);
    }
    if !equal_nan {
        return Ok(false);
    }
    let both_missing = crate::logical_and(a.not_equal(a)?, b.not_equal(b)?)?;
    crate::logical_or(equal, both_missing)?.all(..)?.item()
}
