//! Cutting away the zeros around an array.

use std::ops::Range;

use strida_array::{ArrayLike, ArrayRef, DType, IntoAxes, Result, View, asarray};

/// For each axis, the least range that holds all elements that are not zero; `0..0` if none is.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::nonzero_bounds(array![[0, 0, 0], [0, 5, 7]])?, [1..2, 1..3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nonzero_bounds(array: impl ArrayLike) -> Result<Vec<Range<usize>>> {
    bounds(&asarray(&array)?)
}

fn bounds(array: &ArrayRef) -> Result<Vec<Range<usize>>> {
    // An object that is false, such as Python's `None`, need not be zero.
    let is_object = array.dtype().kind() == strida_dtype::Kind::Object;
    let present = if is_object { array.not_equal(0)? } else { array.astype(DType::of::<bool>())? };
    let along = |axis: usize| {
        let others: Vec<_> = (0..array.ndim()).filter(|&other| other != axis).collect();
        Ok(true_range(present.any(others)?.as_slice()?))
    };
    (0..array.ndim()).map(along).collect()
}

/// The least range that holds all true elements. Testing them by groups lets the compiler use vectors.
fn true_range(truths: &[bool]) -> Range<usize> {
    const GROUP: usize = 128;
    let is_false = |group: &&[bool]| !group.iter().fold(false, |any, &truth| any | truth);
    let start = GROUP * truths.chunks_exact(GROUP).take_while(is_false).count();
    let rest = &truths[start..];
    let rest = &rest[..rest.len() - GROUP * rest.rchunks_exact(GROUP).take_while(is_false).count()];
    let ends = rest.iter().position(|&truth| truth).zip(rest.iter().rposition(|&truth| truth));
    ends.map_or(0..0, |(first, last)| start + first..start + last + 1)
}

/// A view without the slices of zeros at both ends of `axes`. For one end, see [`nonzero_bounds`].
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::trim_zeros(&array![0, 1, 0, 2, 0], ..)?, array![1, 0, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn trim_zeros(array: &ArrayRef, axes: impl IntoAxes) -> Result<View<'_>> {
    let (axes, bounds) = (axes.into_axes().resolve(array.ndim())?, bounds(array)?);
    axes.iter().try_fold(array.view(), |view, axis| view.slice_axis(axis, bounds[axis].clone()))
}
