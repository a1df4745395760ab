//! Arrays as sets of values.

use crate::{
    Array, ArrayLike, ArrayRef, Result, asarray, compress, concatenate, isin_with, sort, unique,
};

/// The sorted, distinct values that are in either array.
pub fn union1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    unique(concatenate((asarray(&a)?, asarray(&b)?), ..)?)
}

/// The sorted, distinct values that are in both arrays, in their common dtype.
pub fn intersect1d(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    filtered(&a, &b, false)?.astype(crate::promote_types(a.dtype(), b.dtype())?)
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

/// The distinct values of `a` that are in `b` or, with `invert`, are not.
fn filtered(a: &ArrayRef, b: &ArrayRef, invert: bool) -> Result<Array> {
    let values = unique(a)?;
    compress(isin_with(&values, b, invert)?, &values, 0)
}
