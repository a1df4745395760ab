//! Padding the edges of an array.
//!
//! The axes are padded in turn, each across the padding of those before it, which fills the
//! corners. The end of an axis is padded as the start of its flipped view, so each mode is written
//! for one side only. Periodic modes copy from what is already filled, so the filled length doubles
//! at each step.

use std::str::FromStr;

use strida_array::precision::{exceeds_float64, integer_difference};
use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, AxisInt, CowArray, Error, Result, Spaced, ViewMut, add,
    asarray, keepdims, left_shift, multiply, right_shift, rint, s, subtract,
};
use strida_dtype::{ensure, err};
use strida_layout::{Layout, Shape};

use super::total;
use crate::median;

/// What the padding holds. The examples pad `1 2 3` with two elements on the left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PadMode {
    /// Zero, or the given [`values`](Pad::values): `0 0 1 2 3`.
    #[default]
    Constant,
    /// The element at the edge: `1 1 1 2 3`.
    Edge,
    /// The mirror image about the element at the edge: `3 2 1 2 3`.
    Reflect,
    /// The mirror image about the edge itself: `2 1 1 2 3`.
    Symmetric,
    /// The other end of the axis: `2 3 1 2 3`.
    Wrap,
    /// Even steps from zero, or the given [`values`](Pad::values), to the element at the edge.
    LinearRamp,
    /// The largest element along the axis.
    Maximum,
    /// The smallest element along the axis.
    Minimum,
    /// The mean along the axis, rounded for integers.
    Mean,
    /// The median along the axis, rounded for integers.
    Median,
    /// What a new array holds: see [`Builder::empty`](strida_array::Builder::empty).
    Empty,
}

/// Reads NumPy's name for a mode, such as `linear_ramp`.
impl FromStr for PadMode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name {
            "constant" => Self::Constant,
            "edge" => Self::Edge,
            "reflect" => Self::Reflect,
            "symmetric" => Self::Symmetric,
            "wrap" => Self::Wrap,
            "linear_ramp" => Self::LinearRamp,
            "maximum" => Self::Maximum,
            "minimum" => Self::Minimum,
            "mean" => Self::Mean,
            "median" => Self::Median,
            "empty" => Self::Empty,
            _ => return Err(err!(Value, "mode '{name}' is not supported")),
        })
    }
}

/// A length for both sides of each axis: one for all (`1`), one pair of before and after for every
/// axis (`(1, 2)`), or a pair for each (`[(1, 1), (0, 2)]`).
#[derive(Clone, Debug)]
pub struct Widths(Vec<[isize; 2]>);

macro_rules! widths_from {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:ident| $pairs:expr) => {$(
        impl<$($generics)*> From<$ty> for Widths {
            fn from($value: $ty) -> Self {
                Self($pairs.iter().map(|pair| [pair.0.to_isize(), pair.1.to_isize()]).collect())
            }
        }
    )+};
}

widths_from!([] i32, [] i64, [] isize, [] usize => |width| [(width, width)]);
widths_from!([A: AxisInt, B: AxisInt] (A, B) => |pair| [pair]);
widths_from!(
    [A: AxisInt, B: AxisInt, const N: usize] [(A, B); N], [A: AxisInt, B: AxisInt] &[(A, B)],
    [A: AxisInt, B: AxisInt] Vec<(A, B)> => |pairs| pairs
);

impl Widths {
    fn per_axis(&self, ndim: usize) -> Result<Vec<[usize; 2]>> {
        let (pairs, given) = (&self.0, self.0.len());
        ensure!(given == 1 || given == ndim, Broadcast, "{given} pairs of widths for {ndim} axes");
        let valid = pairs.iter().flatten().all(|&width| width >= 0);
        ensure!(valid, Value, "a pad's index can't contain negative values, as {pairs:?} does");
        Ok(pairs.iter().cycle().take(ndim).map(|pair| pair.map(|width| width as usize)).collect())
    }
}

/// A copy of `array` with `widths` more elements on each side. [`Pad`] has the options.
///
/// ```
/// use strida::PadMode;
///
/// assert_eq!(strida::pad([1, 2, 3], (2, 1), PadMode::Wrap)?.to_vec::<i32>()?, [2, 3, 1, 2, 3, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn pad(array: impl ArrayLike, widths: impl Into<Widths>, mode: PadMode) -> Result<Array> {
    Pad::new(&asarray(&array)?, widths).mode(mode).run()
}

/// A [`pad`] with options.
///
/// ```
/// # use strida::{Pad, prelude::*};
/// let framed = Pad::new(&array![[5]], [(0, 0), (1, 2)]).values([-1, 9]).run()?;
/// assert_eq!(framed.to_vec::<i32>()?, [-1, 5, 9, 9]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "padding does nothing until it is run"]
pub struct Pad<'a> {
    array: &'a ArrayRef,
    widths: Widths,
    mode: PadMode,
    values: Result<Arg<'static>>,
    stat_length: Widths,
    odd: bool,
}

impl<'a> Pad<'a> {
    /// Starts to pad `array`, by default with zeros.
    pub fn new(array: &'a ArrayRef, widths: impl Into<Widths>) -> Self {
        let (widths, stat_length) = (widths.into(), isize::MAX.into());
        Self {
            array,
            widths,
            mode: PadMode::Constant,
            values: Arg::owned(&0),
            stat_length,
            odd: false,
        }
    }

    /// Sets what the padding holds.
    pub fn mode(mut self, mode: PadMode) -> Self {
        self.mode = mode;
        self
    }

    /// Sets the constants, or the outer ends of the ramps. They are broadcast to one pair of before
    /// and after for each axis.
    pub fn values(mut self, values: impl ArrayLike) -> Self {
        self.values = Arg::owned(&values);
        self
    }

    /// Takes the maximum, minimum, mean or median of only so many elements next to each edge.
    pub fn stat_length(mut self, lengths: impl Into<Widths>) -> Self {
        self.stat_length = lengths.into();
        self
    }

    /// Mirrors the values too, about that at the edge: NumPy's `reflect_type="odd"`.
    pub fn odd(mut self) -> Self {
        self.odd = true;
        self
    }

    /// Makes the padded array.
    pub fn run(self) -> Result<Array> {
        let (array, ndim) = (self.array, self.array.ndim());
        let (widths, reach) = (self.widths.per_axis(ndim)?, self.stat_length.per_axis(ndim)?);
        let values = self.values.clone()?;
        let values = match self.mode {
            PadMode::Constant => values.to_arg()?.to_array_for(array.dtype())?,
            _ => asarray(&values)?,
        };
        let values = values.broadcast_to([ndim, 2])?;
        if self.mode == PadMode::Constant {
            return self.pad_constant(&widths, &values);
        }
        let blank = Array::builder(()).dtype(array.dtype()).empty()?;
        let mut padded = self.pad_constant(&widths, &blank.broadcast_to([ndim, 2])?)?;
        for (axis, side) in (0..ndim).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let mut band = band(&mut padded, array.shape(), &widths, axis + 1)?;
            if side == 1 {
                band = band.into_flip(axis)?;
            }
            let (width, len) = (widths[axis][side], array.shape()[axis]);
            let mut lanes = band.into_slice_axis(axis, ..width + len)?.into_moveaxis(axis, 0)?;
            if width > 0 && !lanes.is_empty() {
                self.fill(&mut lanes, width, &values.slice(s![axis, side])?, reach[axis][side])?;
            }
        }
        Ok(padded)
    }

    /// The array padded with constants. `values` has one for each side of each axis.
    fn pad_constant(&self, widths: &[[usize; 2]], values: &ArrayRef) -> Result<Array> {
        let (array, shape) = (self.array, self.padded_shape(widths)?);
        let layout = Layout::contiguous(&shape, array.itemsize(), super::order_like(array))?;
        Array::from_parts(layout, array.dtype(), |mut inside| {
            // The last axis goes first, so that the corners get its values.
            for axis in (0..array.ndim()).rev() {
                let (before, rest) = inside.split_at(axis, widths[axis][0])?;
                let (middle, after) = rest.split_at(axis, array.shape()[axis])?;
                for (side, part) in [before, after].into_iter().enumerate() {
                    if !part.shape().contains(&0) {
                        part.assign(&values.slice(s![axis, side])?)?;
                    }
                }
                inside = middle;
            }
            inside.assign(array)
        })
    }

    fn padded_shape(&self, widths: &[[usize; 2]]) -> Result<Shape> {
        let needs_elements = !matches!(self.mode, PadMode::Constant | PadMode::Empty);
        let padded = |(axis, (&len, &[before, after])): (usize, (&usize, &[usize; 2]))| {
            ensure!(
                len > 0 || [before, after] == [0, 0] || !needs_elements,
                Value,
                "can't extend empty axis {axis} using modes other than 'constant' or 'empty'"
            );
            total([before, len, after])
        };
        self.array.shape().iter().zip(widths).enumerate().map(padded).collect()
    }

    /// Fills the first `width` positions of axis 0 from the rest, if the mode depends on the data.
    fn fill(
        &self,
        lanes: &mut ArrayRef,
        width: usize,
        value: &ArrayRef,
        reach: usize,
    ) -> Result<()> {
        let periodic = matches!(self.mode, PadMode::Reflect | PadMode::Symmetric | PadMode::Wrap);
        if periodic && lanes.shape()[0] - width > 1 {
            return self.extend(lanes, width);
        }
        let (mut padding, data) = lanes.view_mut().split_at(0, width)?;
        let near = data.slice_axis(0, ..reach)?;
        let is_integer = data.dtype().kind().is_integer();
        let rounded = |mean: Array| if is_integer { rint(mean) } else { Ok(mean) };
        let filling: CowArray<'_> = match self.mode {
            PadMode::Constant | PadMode::Empty => return Ok(()),
            PadMode::Maximum => near.max(keepdims(0))?.into(),
            PadMode::Minimum => near.min(keepdims(0))?.into(),
            PadMode::Mean | PadMode::Median if exceeds_float64(&near)? => {
                // Float64 would round these integers, so take the statistic of their offsets from
                // an origin. The origin is even, so that ties still round to even.
                let origin = left_shift(right_shift(near.min(keepdims(0))?, 1)?, 1)?;
                let offsets = integer_difference(&near, &origin)?;
                let middle = match self.mode {
                    PadMode::Mean => offsets.mean(keepdims(0))?,
                    _ => median(offsets, keepdims(0))?,
                };
                let middle = middle.map(|offset: f64| offset.round_ties_even() as u64)?;
                add(middle.astype(origin.dtype())?, origin)?.into()
            }
            PadMode::Mean => rounded(near.mean(keepdims(0))?)?.into(),
            PadMode::Median => rounded(median(near, keepdims(0))?)?.into(),
            PadMode::LinearRamp => {
                let ramp = Spaced::new(value, data.index_axis(0, 0)?, width).open();
                if is_integer { ramp.dtype(data.dtype()) } else { ramp }.linear()?.into()
            }
            PadMode::Edge | PadMode::Reflect | PadMode::Symmetric | PadMode::Wrap => {
                data.index_axis(0, 0)?.into()
            }
        };
        padding.assign(filling)
    }

    /// Fills a periodic padding from the inside out. What is filled is always whole periods.
    fn extend(&self, lanes: &mut ArrayRef, mut missing: usize) -> Result<()> {
        while missing > 0 {
            let (padding, filled) = lanes.view_mut().split_at(0, missing)?;
            let image = match self.mode {
                PadMode::Wrap => filled.view(),
                PadMode::Symmetric => filled.flipud()?,
                _ => filled.slice_axis(0, 1..)?.flipud()?,
            };
            let count = missing.min(image.shape()[0]);
            let image = image.slice_axis(0, image.shape()[0] - count..)?;
            missing -= count;
            let mut next = padding.into_slice_axis(0, missing..)?;
            if self.odd && self.mode != PadMode::Wrap {
                next.assign(subtract(multiply(filled.index_axis(0, 0)?, 2)?, image)?)?;
            } else {
                next.assign(image)?;
            }
        }
        Ok(())
    }
}

/// `padded` without the padding of the axes from `first` on.
fn band<'a>(
    padded: &'a mut ArrayRef,
    inner: &[usize],
    widths: &[[usize; 2]],
    first: usize,
) -> Result<ViewMut<'a>> {
    (first..inner.len()).try_fold(padded.view_mut(), |band, axis| {
        band.into_slice_axis(axis, widths[axis][0]..widths[axis][0] + inner[axis])
    })
}
