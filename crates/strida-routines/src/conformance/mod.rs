//! A check that a dtype works with every routine that its loops should allow.
//!
//! Each routine runs on a sample, and a naive model works out the same result one element at a time,
//! from the dtype's own order and loops. Laws then check those against each other. Nothing here is
//! generic or registered anywhere, so a program that never calls it does not link it.

mod agreement;
mod arithmetic;
mod moves;
mod needs;
mod order;
mod report;
mod statistics;
mod trial;
mod ufuncs;

pub use report::Conformance;
use strida_array::ufunc::{Action, ErrorState};
use strida_array::{ArrayLike, ArrayRef, Result, asarray};
use strida_dtype::ensure;

use trial::Trial;

/// Checks the dtype of `sample` against naive models of the routines, and against laws such as the
/// transitivity of its order. Call it from a test, after you register the dtype.
///
/// It is an error, with a line for each failure, if anything gives a wrong result, or fails although
/// the dtype has all that it needs. Otherwise the report says which further loop would unlock what.
///
/// The first 16 elements are used, and there must be at least three. Choose them out of order, with a
/// tie and a zero, and small enough to be multiplied. If the dtype has a missing value, check a second
/// sample that holds one.
///
/// ```
/// # use strida::prelude::*;
/// let report = strida::check_dtype(Array::from_strs(&["pear", "", "fig", "pear"], -1)?)?;
/// assert!(report.passed().any(|routine| routine == "unique"));
/// assert!(report.locked().any(|(routine, needs)| routine == "diff" && needs == "subtract"));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn check_dtype(sample: impl ArrayLike) -> Result<Conformance> {
    check(&asarray(&sample)?)
}

fn check(sample: &ArrayRef) -> Result<Conformance> {
    let size = sample.size();
    ensure!(size >= 3, Value, "a sample needs at least 3 elements, not {size}");
    let trial = Trial::new(sample.ravel()?.slice_axis(0, ..16)?.copy()?)?;
    let groups = [moves::check, order::check, ufuncs::check, arithmetic::check, statistics::check];
    ErrorState::all(Action::Ignore).scope(|| groups.iter().try_for_each(|group| group(&trial)))?;
    trial.finish()
}
