//! Polynomials, as vectors of coefficients from the highest power down.

use strida_array::ufuncs::SUBTRACT;
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, Casting, CowArray, DType, Result, View, add, arange,
    array_equal, asarray, can_cast, divide, multiply, negative, ones, promote_types, sort,
    subtract, zeros, zeros_like,
};
use strida_dtype::{Kind, ensure};
use strida_layout::Shape;

use crate::{ConvolveMode, concatenate, convolve, nonzero_bounds, stack};

/// `p` as a vector. A number is a polynomial of degree 0.
fn coefficients(p: &ArrayRef) -> Result<View<'_>> {
    let shape = Shape::from(p.shape());
    ensure!(shape.len() <= 1, Shape, "a polynomial is a vector of coefficients, not shape {shape}");
    p.atleast_1d()
}

/// The value of the polynomial `p` at each `x`, by Horner's rule. Further axes of `p` broadcast
/// with `x`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::polyval([3, 0, 1], [0, 1, 2])?, array![1, 4, 13]);
/// assert_eq!(strida::polyder([3, 0, 1], 1)?, array![6, 0]);
/// assert_eq!(strida::polymul([1, 1], [1, -1])?, strida::poly([-1, 1])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polyval(p: impl ArrayLike, x: impl ArrayLike) -> Result<Array> {
    horner(&asarray(&p)?, &asarray(&x)?)
}

fn horner(p: &ArrayRef, x: &ArrayRef) -> Result<Array> {
    ensure!(p.ndim() > 0, DType, "polyval needs a sequence of coefficients, not one number");
    p.axis_iter(0)?.try_fold(zeros_like(x)?, |sum, coefficient| add(multiply(sum, x)?, coefficient))
}

/// The polynomial with these roots and a leading coefficient of 1. It is real if the roots come in
/// exact conjugate pairs.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::poly([1, 2])?, array![1, -3, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn poly(roots: impl ArrayLike) -> Result<Array> {
    from_roots(&asarray(&roots)?)
}

fn from_roots(roots: &ArrayRef) -> Result<Array> {
    ensure!(
        roots.ndim() <= 1,
        Shape,
        "roots are a vector, not shape {}",
        Shape::from(roots.shape())
    );
    let dtype = match (roots.dtype().kind(), roots.itemsize()) {
        (Kind::Object, _) | (Kind::Float | Kind::Complex, 4..) => roots.dtype().native(),
        (Kind::Other, _) if !can_cast(roots.dtype(), &DType::of::<f64>(), Casting::Safe) => {
            roots.dtype().native()
        }
        _ => DType::of::<f64>(),
    };
    let roots = roots.atleast_1d()?.astype(&dtype)?;
    let factors = stack((ones(roots.size(), &dtype)?, negative(&roots)?), 1)?;
    let product = factors.axis_iter(0)?.try_fold(ones(1, &dtype)?, |product, factor| {
        convolve(product, factor, ConvolveMode::Full)
    })?;
    if dtype.kind() == Kind::Complex && array_equal(sort(&roots, 0)?, sort(roots.conjugate()?, 0)?)?
    {
        return product.real()?.copy();
    }
    Ok(product)
}

/// The sum of two polynomials.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::polyadd([1, 2, 3], [10, 20])?, array![1, 12, 23]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polyadd(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    aligned(&asarray(&a)?, &asarray(&b)?).and_then(|[a, b]| add(a, b))
}

/// The difference of two polynomials.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::polysub([1, 2, 3], [1, 1])?, array![1, 1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polysub(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    aligned(&asarray(&a)?, &asarray(&b)?).and_then(|[a, b]| subtract(a, b))
}

/// Both polynomials, with leading zeros on the shorter.
fn aligned<'a>(a: &'a ArrayRef, b: &'a ArrayRef) -> Result<[CowArray<'a>; 2]> {
    let (a, b) = (a.atleast_1d()?, b.atleast_1d()?);
    let len = a.shape()[0].max(b.shape()[0]);
    let padded = |p: View<'a>| match len - p.shape()[0] {
        0 => Ok(p.into()),
        missing => concatenate((zeros(missing, p.dtype())?, &p), 0).map(CowArray::from),
    };
    Ok([padded(a)?, padded(b)?])
}

/// The product of two polynomials, without their leading zeros.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::polymul([1, 2], [1, 3])?, array![1, 5, 6]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polymul(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    convolve(trimmed(&asarray(&a)?)?, trimmed(&asarray(&b)?)?, ConvolveMode::Full)
}

/// `p` without leading zeros, but with at least one coefficient.
fn trimmed(p: &ArrayRef) -> Result<Array> {
    let p = coefficients(p)?;
    match nonzero_bounds(&p)?.remove(0) {
        used if used.is_empty() => zeros(1, p.dtype()),
        used => p.slice_axis(0, used.start..)?.copy(),
    }
}

/// The result of [`polydiv`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PolydivResult {
    /// The quotient.
    pub quotient: Array,
    /// The remainder, without the leading coefficients that are within 1e-8 of zero.
    pub remainder: Array,
}

/// The quotient and remainder of the polynomial `u` divided by `v`.
///
/// ```
/// # use strida::prelude::*;
/// let found = strida::polydiv([1, 0, 1], [1, -1])?;
/// assert_eq!((found.quotient, found.remainder), (array![1, 1], array![2]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polydiv(u: impl ArrayLike, v: impl ArrayLike) -> Result<PolydivResult> {
    long_division(&asarray(&u)?, &asarray(&v)?)
}

fn long_division(u: &ArrayRef, v: &ArrayRef) -> Result<PolydivResult> {
    let (u, v) = (add(coefficients(u)?, 0.0)?, add(coefficients(v)?, 0.0)?);
    ensure!(
        !u.is_empty() && !v.is_empty(),
        Index,
        "polydiv needs at least one coefficient in each"
    );
    let (dtype, steps) =
        (promote_types(u.dtype(), v.dtype())?, (u.size() + 1).saturating_sub(v.size()));
    let (mut quotient, mut rest) = (zeros(steps.max(1), &dtype)?, u.into_astype(&dtype)?);
    let reciprocal = divide(1.0, v.index_axis(0, 0)?)?;
    for k in 0..steps {
        let factor = multiply(&reciprocal, rest.index_axis(0, k)?)?;
        SUBTRACT.update(&mut rest.slice_axis_mut(0, k..k + v.size())?, multiply(&factor, &v)?)?;
        quotient.index_axis_mut(0, k)?.assign(factor)?;
    }
    // The coefficients that were divided out are zero but for rounding, whatever their size.
    let is_negligible = rest.abs()?.less_equal(1e-8)?.to_vec::<bool>()?;
    let first = (steps..rest.size()).find(|&k| !is_negligible[k]).unwrap_or(rest.size() - 1);
    Ok(PolydivResult { quotient, remainder: rest.slice_axis(0, first..)?.copy()? })
}

/// The derivative of order `m` of a polynomial.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::polyder([1, 1, 1, 1], 2)?, array![6, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polyder(p: impl ArrayLike, m: impl AxisInt) -> Result<Array> {
    derivative(&asarray(&p)?, m.to_isize())
}

fn derivative(p: &ArrayRef, m: isize) -> Result<Array> {
    ensure!(m >= 0, Value, "the order of a derivative must be at least 0, not {m}; see polyint");
    let p = coefficients(p)?;
    (0..m.min(p.size() as isize + 1)).try_fold(p.copy()?, |p, _| {
        let degree = p.size().saturating_sub(1);
        multiply(p.slice_axis(0, ..degree)?, arange(degree as i64, 0, -1)?)
    })
}

/// The antiderivative of order `m` of a polynomial, with constants of zero. [`Polyint`] has the option.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::polyint([3, 4, 5], 1)?, array![1, 2, 5, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn polyint(p: impl ArrayLike, m: impl AxisInt) -> Result<Array> {
    Polyint::new(&asarray(&p)?, m).run()
}

/// A [`polyint`] with options.
///
/// ```
/// # use strida::prelude::*;
/// let height = strida::Polyint::new(&array![-10], 2).constants(&array![3, 100]).run()?;
/// assert_eq!(height, array![-5, 3, 100]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is integrated until it is run"]
pub struct Polyint<'a> {
    p: &'a ArrayRef,
    m: isize,
    constants: Option<&'a ArrayRef>,
}

impl<'a> Polyint<'a> {
    /// Starts with the polynomial, and the number of times to integrate it.
    pub fn new(p: &'a ArrayRef, m: impl AxisInt) -> Self {
        Self { p, m: m.to_isize(), constants: None }
    }

    /// Sets the constant of each integration in turn, or one for them all: NumPy's `k`.
    pub fn constants(self, constants: &'a ArrayRef) -> Self {
        Self { constants: Some(constants), ..self }
    }

    /// The antiderivative.
    pub fn run(self) -> Result<Array> {
        let (p, m, zero) = (coefficients(self.p)?, self.m, zeros(1, DType::of::<f64>())?);
        ensure!(m >= 0, Value, "the order of an integral must be at least 0, not {m}; see polyder");
        let constants = coefficients(self.constants.unwrap_or(&zero))?;
        let (count, m) = (constants.size(), m as usize);
        ensure!(count == 1 || count >= m, Value, "give 1 or {m} constants, not {count}");
        let integral = (0..m).try_fold(CowArray::from(p), |p, k| {
            let raised = divide(&p, arange(p.size() as i64, 0, -1)?)?;
            concatenate((raised, constants.slice_axis(0, k % count..k % count + 1)?), 0)
                .map(CowArray::from)
        });
        integral?.into_owned()
    }
}
