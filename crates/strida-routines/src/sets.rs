//! Arrays as sets of values.

use strida_array::{
    Array, ArrayLike, ArrayRef, Result, UniqueOptions, asarray, compress, isin, logical_not,
    promote_types, sort, unique, unique_with,
};

use crate::concatenate;

/// The sorted, distinct values that are in either array.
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
    filtered(&a, &b, false)?.astype(promote_types(a.dtype(), b.dtype())?)
}

/// For each value of [`intersect1d`], where it first is in the flattened `a`, and in `b`.
pub fn intersect1d_indices(a: impl ArrayLike, b: impl ArrayLike) -> Result<(Array, Array)> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    let firsts = |own: &ArrayRef, other: &ArrayRef| {
        let found = unique_with(own, &UniqueOptions::new().index(true))?;
        compress(isin(&found.values, other)?, found.index.expect("it was asked for"), 0)
    };
    Ok((firsts(&a, &b)?, firsts(&b, &a)?))
}

/// The sorted, distinct values of `a` that are not in `b`.
pub fn setdiff1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    filtered(&asarray(&a)?, &asarray(&b)?, true)
}

/// The sorted, distinct values that are in just one of the arrays.
pub fn setxor1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    sort(concatenate([filtered(&a, &b, true)?, filtered(&b, &a, true)?], 0)?, 0)
}

/// The distinct values of `a` that are in `b`, or with `invert`, that are not in `b`.
fn filtered(a: &ArrayRef, b: &ArrayRef, invert: bool) -> Result<Array> {
    let values = unique(a)?;
    let found = isin(&values, b)?;
    compress(if invert { logical_not(found)? } else { found }, &values, 0)
}
