//! Convolution and correlation of vectors, by direct sums.

use std::str::FromStr;

use strida_array::generic::conjugates;
use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, CowArray, Error, Result, asarray, backend, isfinite,
    promote_types, zeros,
};
use strida_dtype::{ensure, err, numeric_dtypes};
use strida_layout::Shape;
use strida_ufunc::sliding_dots;

use crate::convert::dense;

/// With fewer taps, padding saves too few products.
const PADDED_FROM: usize = 32;
/// The windows at an end that are one product. They all leave out the taps that meet only padding.
const GROUP: usize = 128;
/// In a vector that is this many times as long as the taps, the ends take little of the time.
const MOSTLY_WHOLE: usize = 64;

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
    let (a, v) = (a.atleast_1d()?, v.atleast_1d()?);
    check_vectors(&a, &v)?;
    let (long, short) = if v.size() > a.size() { (v, a) } else { (a, v) };
    slide(&long, &short.flipud()?, mode, false)
}

/// The cross-correlation of two vectors: for each shift `k`, the sum of `a[n + k] * conj(v[n])`.
///
/// ```
/// # use strida::{ConvolveMode, prelude::*};
/// assert_eq!(strida::correlate([1, 2, 3], [1, 10], ConvolveMode::Valid)?, array![21, 32]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn correlate(a: impl ArrayLike, v: impl ArrayLike, mode: ConvolveMode) -> Result<Array> {
    correlation(&asarray(&a)?, &asarray(&v)?, mode)
}

fn correlation(a: &ArrayRef, v: &ArrayRef, mode: ConvolveMode) -> Result<Array> {
    check_vectors(a, v)?;
    let v = &conjugates(v)?;
    if v.size() > a.size() {
        return slide(&v.flipud()?, &a.flipud()?, mode, true);
    }
    slide(a, v, mode, false)
}

fn check_vectors(a: &ArrayRef, v: &ArrayRef) -> Result<()> {
    for (name, vector) in [("a", a), ("v", v)] {
        let shape = || Shape::from(vector.shape());
        ensure!(vector.ndim() == 1, Shape, "{name} must have one axis, not shape {}", shape());
        ensure!(!vector.is_empty(), Value, "{name} cannot be empty");
    }
    Ok(())
}

/// The dot products of `taps` with the windows on `long`. If the shifts of [`ConvolveMode::Same`]
/// cannot be centred, they are taken `late` or else early.
fn slide(long: &ArrayRef, taps: &ArrayRef, mode: ConvolveMode, late: bool) -> Result<Array> {
    let (dtype, k) = (promote_types(long.dtype(), taps.dtype())?, taps.size());
    let (before, after) = match mode {
        ConvolveMode::Full => (k - 1, k - 1),
        ConvolveMode::Same if late => ((k - 1) / 2, k / 2),
        ConvolveMode::Same => (k / 2, (k - 1) / 2),
        ConvolveMode::Valid => (0, 0),
    };
    let ready = |vector| -> Result<CowArray<'_>> { dense(vector, &dtype, Casting::Unsafe) };
    backend::install();
    // Windows that hang over an end take a product each, unless zeros can stand for what is missing.
    let ends_matter = k >= PADDED_FROM && before > 0 && long.size() / MOSTLY_WHOLE < k;
    if ends_matter && numeric_dtypes().contains(&dtype) && isfinite(taps)?.all(..)?.item()? {
        let mut padded = zeros(before + long.size() + after, &dtype)?;
        padded.slice_axis_mut(0, before..before + long.size())?.assign(long)?;
        return slide_over_padding(&padded, &ready(taps)?, before, after);
    }
    sliding_dots(ready(long)?.operand(), ready(taps)?.operand(), before, after).map(Array::from)
}

/// The dot products of `taps` with the whole windows on `padded`, which starts and ends with that many
/// zeros.
fn slide_over_padding(
    padded: &ArrayRef,
    taps: &ArrayRef,
    before: usize,
    after: usize,
) -> Result<Array> {
    let (count, end) = (padded.size() + 1 - taps.size(), padded.size() - after);
    let mut cuts: Vec<_> = (0..=before / GROUP).map(|group| group * GROUP).collect();
    cuts.extend((0..=after / GROUP).rev().map(|group| count - group * GROUP));
    let part = |shifts: &[usize]| {
        let (first, last) = (shifts[0], shifts[1] - 1);
        let used = before.saturating_sub(last)..taps.size().min(end - first);
        let signal = padded.slice_axis(0, first + used.start..last + used.end)?;
        sliding_dots(signal.operand(), taps.slice_axis(0, used)?.operand(), 0, 0).map(Array::from)
    };
    match cuts[..] {
        [_, _] => part(&cuts),
        _ => crate::concatenate(cuts.windows(2).map(part).collect::<Result<Vec<_>>>()?, 0),
    }
}
