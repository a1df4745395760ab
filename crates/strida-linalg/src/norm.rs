//! Norms and condition numbers.

use std::str::FromStr;

use strida_array::dtype::{Casting, Kind, can_cast, ensure, err};
use strida_array::generic::conjugates;
use strida_array::precision::{retry_out_of_range, widen_half};
use strida_array::raw::normalize_axis;
use strida_array::ufunc::{Action, ErrorState};
use strida_array::ufuncs::{MAXIMUM, MINIMUM};
use strida_array::{
    Array, ArrayLike, ArrayRef, Axes, CowArray, DType, Error, IntoAxes, Order, Result, asarray,
    bitwise_and, divide, frexp, isfinite, isnan, keepdims, ldexp, multiply, power, sqrt, vdot,
    r#where,
};

use crate::arguments::{Precision, matrix_shape, square_order};
use crate::error::wrong_shape;
use crate::gufunc::{INV_OR_NAN, SVDVALS_OR_NAN};
use crate::svdvals;

/// Which norm of a matrix to take: NumPy's `ord`. A number converts to [`P`](Self::P).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum NormOrder {
    /// The root of the sum of squares, spelled `"fro"`.
    Frobenius,
    /// The sum of the singular values, spelled `"nuc"`.
    Nuclear,
    /// For 1, the largest sum of magnitudes in a column; for infinity, in a row; for 2, the largest
    /// singular value. Their negatives give the smallest.
    P(f64),
}

impl From<f64> for NormOrder {
    fn from(p: f64) -> Self {
        Self::P(p)
    }
}

impl From<i32> for NormOrder {
    fn from(p: i32) -> Self {
        Self::P(p.into())
    }
}

impl FromStr for NormOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "fro" | "f" => Ok(Self::Frobenius),
            "nuc" => Ok(Self::Nuclear),
            _ => Err(err!(Value, "Invalid norm order '{text}': give 'fro', 'nuc' or a number")),
        }
    }
}

/// The root of the sum of squared magnitudes along `axes`: the Euclidean norm of vectors, and the
/// Frobenius norm of matrices. No step overflows or underflows unless the result does.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[3, 4], [5, 12]];
/// assert_eq!(linalg::norm(&a, 1)?, array![5, 13]);
/// assert_eq!(linalg::vector_norm(&a, f64::INFINITY, 0)?, array![5, 12]);
/// assert_eq!(linalg::matrix_norm(&a, 1, [0, 1])?.item::<f64>()?, 16.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn norm(x: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
    vector_norm(x, 2, axes)
}

/// The `p`-norm of the elements along `axes`: the sum of their magnitudes to the power `p`, to the
/// power `1 / p`. Infinities give the extreme magnitudes, and 0 the number that are not zero.
///
/// ```
/// # use strida::linalg;
/// assert_eq!(linalg::vector_norm([3, -4], 2, ..)?.item::<f64>()?, 5.0);
/// assert_eq!(linalg::vector_norm([3, -4], 1, ..)?.item::<f64>()?, 7.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vector_norm(x: impl ArrayLike, p: impl Into<f64>, axes: impl IntoAxes) -> Result<Array> {
    of_vectors(&inexact(&asarray(&x)?)?, p.into(), axes.into_axes())
}

fn inexact(x: &ArrayRef) -> Result<CowArray<'_>> {
    match x.dtype().kind() {
        Kind::Float | Kind::Complex | Kind::Object => Ok(x.into()),
        Kind::Other if !can_cast(x.dtype(), &DType::of::<f64>(), Casting::Safe) => Ok(x.into()),
        _ => x.astype(DType::of::<f64>()).map(Into::into),
    }
}

fn of_vectors(x: &ArrayRef, p: f64, axes: Axes) -> Result<Array> {
    if p.is_infinite() {
        extreme(&x.abs()?, p, axes)
    } else if p == 0.0 {
        x.not_equal(0)?.astype(x.real()?.dtype())?.sum(axes)
    } else if p == 1.0 {
        x.abs()?.sum(axes)
    } else if p != 2.0 && x.real()?.dtype().is_long_double() {
        of_scaled(x, p, &axes)
    } else {
        retry_out_of_range(x.dtype(), &|| of_powers(x, p, &axes), &|| of_scaled(x, p, &axes))
    }
}

/// The largest of `sizes` if `sign` is positive, and otherwise the smallest.
fn extreme(sizes: &ArrayRef, sign: f64, axes: Axes) -> Result<Array> {
    let reduce = if sign > 0.0 { MAXIMUM.reduce(sizes).initial(0) } else { MINIMUM.reduce(sizes) };
    reduce.axes(axes).run()
}

fn of_powers(x: &ArrayRef, p: f64, axes: &Axes) -> Result<Array> {
    if p != 2.0 {
        return power(power(x.abs()?, p)?.sum(axes.clone())?, p.recip());
    }
    let squares = if axes.resolve(x.ndim())?.len() == x.ndim() && x.dtype().kind().is_inexact() {
        let all = x.ravel_in(Order::K)?;
        let sum = vdot(&all, &all)?;
        if axes.keepdims() { sum.into_reshape(vec![1; x.ndim()])? } else { sum }
    } else {
        multiply(conjugates(x)?, x)?.into_real()?.sum(axes.clone())?
    };
    sqrt(squares.into_real()?)
}

/// As [`of_powers`], with the elements that count the most first scaled to near 1.
fn of_scaled(x: &ArrayRef, p: f64, axes: &Axes) -> Result<Array> {
    let (sizes, kept) = (widen_half(x)?.abs()?, keepdims(axes.clone()));
    let most = extreme(&sizes, p, kept.clone())?;
    let (_, exponent) = frexp(r#where(isfinite(&most)?, &most, 1)?)?;
    let quiet = ErrorState::current().underflow(Action::Ignore).overflow(Action::Ignore);
    let norms = quiet.scope(|| match ldexp(sizes, -&exponent)? {
        // Long doubles have no `power`, but these are in the range of doubles.
        scaled if p != 2.0 && scaled.dtype().is_long_double() => {
            of_powers(&scaled.astype(DType::of::<f64>())?, p, &kept)?.into_astype(scaled.dtype())
        }
        scaled => of_powers(&scaled, p, &kept),
    })?;
    let norms = ldexp(norms, exponent)?;
    if axes.keepdims() { Ok(norms) } else { norms.into_squeeze(axes.clone()) }
}

/// The norm of the matrices whose rows and columns are along the two `axes`.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[1, -2], [3, 4]];
/// assert_eq!(linalg::matrix_norm(&a, 1, [0, 1])?.item::<f64>()?, 6.0);
/// assert_eq!(linalg::matrix_norm(&a, f64::INFINITY, [0, 1])?.item::<f64>()?, 7.0);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn matrix_norm(
    x: impl ArrayLike,
    order: impl Into<NormOrder>,
    axes: impl IntoAxes,
) -> Result<Array> {
    of_matrices(&inexact(&asarray(&x)?)?, order.into(), axes.into_axes())
}

fn of_matrices(x: &ArrayRef, order: NormOrder, axes: Axes) -> Result<Array> {
    let listed = axes.listed().map_or_else(|| (0..x.ndim() as isize).collect(), <[_]>::to_vec);
    let &[rows, columns] = &listed[..] else {
        return Err(err!(Value, "the norm of a matrix needs 2 axes, not {}", listed.len()));
    };
    let pair = [normalize_axis(rows, x.ndim())?, normalize_axis(columns, x.ndim())?];
    ensure!(pair[0] != pair[1], Value, "Duplicate axes given: {rows} and {columns}");
    let (matrices, last) = (x.moveaxis(pair, [-2, -1])?, (-1).into_axes());
    let norms = match order {
        NormOrder::Frobenius => return of_vectors(x, 2.0, axes),
        NormOrder::Nuclear => svdvals(&matrices)?.sum(-1)?,
        NormOrder::P(p) if p.abs() == 2.0 => extreme(&svdvals(&matrices)?, p, last)?,
        NormOrder::P(p) if p.abs() == 1.0 => extreme(&matrices.abs()?.sum(-2)?, p, last)?,
        NormOrder::P(p) if p.is_infinite() => extreme(&matrices.abs()?.sum(-1)?, p, last)?,
        NormOrder::P(p) => {
            return Err(err!(Value, "Invalid norm order {p} for matrices: give ±1, ±2 or ±inf"));
        }
    };
    if axes.keepdims() { norms.into_expand_dims(pair) } else { Ok(norms) }
}

/// The condition number: the norm of `a` times that of its inverse, or infinity if it has none. The
/// usual `order` is 2, which like -2 also takes matrices that are not square.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert!(strida::allclose(linalg::cond(array![[8, 0], [0, 2]], 2)?, 4)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn cond(a: impl ArrayLike, order: impl Into<NormOrder>) -> Result<Array> {
    let (a, order) = (asarray(&a)?, order.into());
    ErrorState::all(Action::Ignore).scope(|| condition(&a, order))
}

fn condition(a: &ArrayRef, order: NormOrder) -> Result<Array> {
    if matches!(matrix_shape(a)?, (0, _) | (_, 0)) {
        return Err(wrong_shape("cond is not defined on empty matrices".to_owned()));
    }
    let ratios = match order {
        NormOrder::P(p) if p.abs() == 2.0 => {
            let s = SVDVALS_OR_NAN.single(&[a])?;
            let (first, last) = (s.index_axis(-1, 0)?, s.index_axis(-1, -1)?);
            if p > 0.0 { divide(first, last)? } else { divide(last, first)? }
        }
        _ => {
            square_order(a)?;
            let precision = Precision::of(&[a])?;
            let a = a.astype(Precision { is_single: false, ..precision }.dtype())?;
            let norm = |x: &ArrayRef| match order {
                NormOrder::Nuclear => SVDVALS_OR_NAN.single(&[x])?.sum(-1),
                _ => matrix_norm(x, order, [-2, -1]),
            };
            let product = multiply(norm(&a)?, norm(&INV_OR_NAN.single(&[&a])?)?)?;
            product.into_astype(Precision { is_complex: false, ..precision }.dtype())?
        }
    };
    let is_singular = bitwise_and(isnan(&ratios)?, !isnan(a)?.any([-2, -1])?)?;
    r#where(is_singular, f64::INFINITY, ratios)
}
