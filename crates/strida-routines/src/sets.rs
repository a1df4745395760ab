//! Arrays as sets of values.

use strida_array::{
    Array, ArrayLike, ArrayRef, Result, UniqueOptions, asarray, compress, isin, logical_not,
    logical_or, promote_types, sort, unique, unique_with,
};

use crate::concatenate;

/// The sorted, distinct values that are in either array.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::union1d([3, 1, 3, 2], [2, 4])?, array![1, 2, 3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn union1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    unique(concatenate((asarray(&a)?, asarray(&b)?), ..)?)
}

/// The sorted, distinct values that are in both arrays, in their common dtype.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::intersect1d([3, 1, 3, 2], [2, 3, 4])?, array![2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn intersect1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    if let Some((all, ties)) = merged(&a, &b)? {
        return compress(ties, all, 0);
    }
    filtered(&a, &b, false)?.astype(promote_types(a.dtype(), b.dtype())?)
}

/// For each value of [`intersect1d`], where it first is in the flattened `a`, and in `b`.
///
/// ```
/// # use strida::prelude::*;
/// let (in_a, in_b) = strida::intersect1d_indices([30, 10, 20], [20, 30, 40])?;
/// assert_eq!((in_a, in_b), (array![2, 0], array![0, 1]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn intersect1d_indices(a: impl ArrayLike, b: impl ArrayLike) -> Result<(Array, Array)> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    let firsts = |own: &ArrayRef, other: &ArrayRef| {
        let found = unique_with(own, &UniqueOptions::new().index(true))?;
        compress(isin(&found.values, other)?, found.index.expect("it was asked for"), 0)
    };
    Ok((firsts(&a, &b)?, firsts(&b, &a)?))
}

/// The sorted, distinct values of `a` that are not in `b`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::setdiff1d([3, 1, 3, 2], [2, 4])?, array![1, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn setdiff1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    filtered(&asarray(&a)?, &asarray(&b)?, true)
}

/// The sorted, distinct values that are in just one of the arrays.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::setxor1d([3, 1, 3, 2], [2, 4])?, array![1, 3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn setxor1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    if let Some((all, ties)) = merged(&a, &b)? {
        let [repeated, repeats] =
            [concatenate((&ties, [false]), 0)?, concatenate(([false], &ties), 0)?];
        return compress(logical_not(logical_or(repeated, repeats)?)?, all, 0);
    }
    sort(concatenate([filtered(&a, &b, true)?, filtered(&b, &a, true)?], 0)?, 0)
}

/// The distinct values of each array, sorted together, and whether each equals the next. That takes
/// numbers of one dtype: promotion could make distinct ones equal.
fn merged(a: &ArrayRef, b: &ArrayRef) -> Result<Option<(Array, Array)>> {
    if !a.dtype().is(b.dtype()) || !a.dtype().kind().is_numeric() || a.is_empty() {
        return Ok(None);
    }
    let mut all = concatenate([unique(a)?, unique(b)?], 0)?;
    all.sort(0)?;
    let ties = all.slice_axis(0, ..-1)?.equal(all.slice_axis(0, 1..)?)?;
    Ok(Some((all, ties)))
}

/// The distinct values of `a` that are in `b`, or with `invert`, that are not in `b`.
fn filtered(a: &ArrayRef, b: &ArrayRef, invert: bool) -> Result<Array> {
    let values = unique(a)?;
    let found = isin(&values, b)?;
    compress(if invert { logical_not(found)? } else { found }, &values, 0)
}
