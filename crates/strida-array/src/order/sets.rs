//! `unique` and `isin`.

use strida_order::UniqueOptions;

use crate::{Array, ArrayLike, Result, asarray};

/// The result of [`unique_with`]: `values`, and as far as they were asked for, `index`, `inverse`
/// and `counts`.
pub type Unique = strida_order::Unique<Array>;

/// The distinct elements, sorted. All NaNs count as one.
///
/// ```
/// assert_eq!(strida::unique([3, 1, 3, 2, 1])?.to_vec::<i32>()?, [1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unique(a: impl ArrayLike) -> Result<Array> {
    Ok(unique_with(a, &UniqueOptions::new())?.values)
}

/// As [`unique`], with options.
///
/// ```
/// # use strida::{UniqueOptions, prelude::*};
/// let rows = array![[1, 0], [0, 5], [1, 0]];
/// let found = strida::unique_with(&rows, &UniqueOptions::new().axis(0).counts(true))?;
/// assert_eq!(found.values.to_vec::<i32>()?, [0, 5, 1, 0]);
/// assert_eq!(found.counts.unwrap().to_vec::<i64>()?, [1, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unique_with(a: impl ArrayLike, options: &UniqueOptions) -> Result<Unique> {
    Ok(strida_order::unique(asarray(&a)?.operand(), options)?.map(Array))
}

/// For each element of `a`, whether it equals any of `candidates`. NaN equals nothing.
///
/// NumPy's `invert=True` is `!isin(a, candidates)?`.
///
/// ```
/// # use strida::prelude::*;
/// let found = strida::isin(array![[0, 2], [4, 6]], [1, 2, 4, 8])?;
/// assert_eq!(found.to_vec::<bool>()?, [false, true, true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn isin(a: impl ArrayLike, candidates: impl ArrayLike) -> Result<Array> {
    strida_order::isin(asarray(&a)?.operand(), asarray(&candidates)?.operand()).map(Array)
}
