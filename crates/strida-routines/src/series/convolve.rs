//! Convolution and correlation of vectors, by direct sums.
//!
//! Where the vectors overlap fully, the sums are one `vecdot` over sliding windows, or for a few taps a
//! fused sum of shifted views. Each partial overlap at the ends is a dot product of its own.

use std::ops::Range;
use std::str::FromStr;

use strida_array::ufuncs::VECDOT;
use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, Error, Expr, Order, Result, asarray, conjugate,
    promote_types, zeros,
};
use strida_dtype::{Kind, ensure, err};
use strida_layout::Shape;

use crate::convert::dense;

/// Up to this many floats in the shorter vector, a fused sum of shifted copies is faster than dot
/// products.
const FEW_TAPS: usize = 12;

/// Which shifts of two vectors, of lengths `n` and `k ≤ n`, a [`convolve`] or [`correlate`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConvolveMode {
    /// All `n + k - 1` at which they overlap.
    Full,
    /// The middle `n` of those.
    Same,
    /// The `n - k + 1` at which they overlap fully.
    Valid,
}

/// Reads NumPy's name for a mode, such as `same`.
impl FromStr for ConvolveMode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "full" => Ok(Self::Full),
            "same" => Ok(Self::Same),
            "valid" => Ok(Self::Valid),
            _ => Err(err!(Value, "mode must be one of 'valid', 'same' or 'full', not '{name}'")),
        }
    }
}

/// The convolution of two vectors: the coefficients of the product of two polynomials.
///
/// ```
/// use strida::{ConvolveMode, prelude::*};
///
/// assert_eq!(strida::convolve([1, 2, 3], [1, 1], ConvolveMode::Full)?, array![1, 3, 5, 3]);
/// assert_eq!(strida::convolve([1, 2, 3], [0.5; 2], ConvolveMode::Valid)?, array![1.5, 2.5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn convolve(a: impl ArrayLike, v: impl ArrayLike, mode: ConvolveMode) -> Result<Array> {
    let (a, v) = (asarray(&a)?, asarray(&v)?);
    convolved(&a.atleast_1d()?, &v.atleast_1d()?, mode, false)
}

/// The cross-correlation of two vectors: for each shift `k`, the sum of `a[n + k] * conj(v[n])`.
pub fn correlate(a: impl ArrayLike, v: impl ArrayLike, mode: ConvolveMode) -> Result<Array> {
    let (a, v) = (asarray(&a)?, asarray(&v)?);
    convolved(&a, &conjugated(v.flip(..)?.copy()?)?, mode, v.size() > a.size())
}

fn conjugated(array: Array) -> Result<Array> {
    let may_change = matches!(array.dtype().kind(), Kind::Complex | Kind::Object);
    if may_change { conjugate(array) } else { Ok(array) }
}

/// If the shifts of [`ConvolveMode::Same`] cannot be centred, they are taken `late` or else early.
fn convolved(a: &ArrayRef, v: &ArrayRef, mode: ConvolveMode, late: bool) -> Result<Array> {
    for (name, vector) in [("a", a), ("v", v)] {
        let shape = Shape::from(vector.shape());
        ensure!(shape.len() == 1, Shape, "{name} must have one axis, not shape {shape}");
        ensure!(!vector.is_empty(), Value, "{name} cannot be empty");
    }
    let dtype = promote_types(a.dtype(), v.dtype())?;
    let (long, short) = if v.size() > a.size() { (v, a) } else { (a, v) };
    let long = dense(long, &dtype, Casting::Unsafe)?;
    // `vecdot` conjugates its first operand, so the taps are conjugated here to cancel that.
    let taps = conjugated(short.flipud()?.astype_with(&dtype, Order::C, Casting::Unsafe)?)?;
    let (n, k) = (long.size(), taps.size());
    let (before, after) = match mode {
        ConvolveMode::Full => (k - 1, k - 1),
        ConvolveMode::Same if late => ((k - 1) / 2, k / 2),
        ConvolveMode::Same => (k / 2, (k - 1) / 2),
        ConvolveMode::Valid => (0, 0),
    };
    let whole = n - k + 1;
    let mut result = zeros(before + whole + after, &dtype)?;
    slide(&long, &taps, &mut result.slice_axis_mut(0, before..before + whole)?)?;
    // Padding with zeros would be simpler, but an infinite tap times zero is NaN.
    let mut partial = |place: usize, of_taps: Range<usize>, of_long: Range<usize>| {
        let parts = (taps.slice_axis(0, of_taps)?, long.slice_axis(0, of_long)?);
        VECDOT.call(parts).out(&mut result.index_axis_mut(0, place)?).run()
    };
    (1..=before).try_for_each(|off| partial(before - off, off..k, 0..k - off))?;
    (1..=after)
        .try_for_each(|off| partial(before + whole + off - 1, 0..k - off, n - k + off..n))?;
    Ok(result)
}

/// Writes the dot product of `taps` with each window on `long`.
fn slide(long: &ArrayRef, taps: &ArrayRef, sums: &mut ArrayRef) -> Result<()> {
    let is_float = taps.dtype().holds::<f64>() || taps.dtype().holds::<f32>();
    if !is_float || taps.size() > FEW_TAPS {
        return VECDOT.call((taps, long.sliding_window_view(taps.size(), 0)?)).out(sums).run();
    }
    let len = sums.size();
    let term = |tap: usize| -> Result<Expr<'_>> {
        Ok(Expr::new(long.slice_axis(0, tap..tap + len)?) * taps.index_axis(0, tap)?)
    };
    let total =
        (1..taps.size()).try_fold(term(0)?, |total, tap| term(tap).map(|term| total + term));
    total?.eval_into(sums)
}
