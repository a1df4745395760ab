//! A given number of values between two ends.
//!
//! Value `i` is `start + i * step`, and the last is set to `stop`. If the distance overflows, the
//! ends are scaled down first. An integer result between integer ends is computed exactly, by
//! carrying the remainder of each step. Logarithmic and geometric spacings are powers of a linear
//! one.

use alloc::vec::Vec;

use strida_dtype::{Kind, ensure, finfo};

use super::ranges::counting;
use crate::args::are_typed_numbers;
use crate::precision::{is_integer, large_integer_difference, retry_on_overflow, scale_down};
use crate::{Arg, Array, ArrayLike, ArrayRef, AxisInt, DType, IntoDType, Result, asarray, ufuncs};

/// `num` evenly spaced values from `start` to `stop`, both included. [`Spaced`] has the options.
///
/// The ends may be arrays, which gives a range for each of their elements along a new first axis.
///
/// ```
/// assert_eq!(strida::linspace(0, 1, 5)?.to_vec::<f64>()?, [0.0, 0.25, 0.5, 0.75, 1.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn linspace(start: impl ArrayLike, stop: impl ArrayLike, num: impl AxisInt) -> Result<Array> {
    linear(&start.to_arg()?, &stop.to_arg()?, num.to_isize(), true)
}

/// As [`linspace`], with `stop` left out: NumPy's `endpoint=False`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::linspace_open(0, 1, 4)?, array![0.0, 0.25, 0.5, 0.75]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn linspace_open(
    start: impl ArrayLike,
    stop: impl ArrayLike,
    num: impl AxisInt,
) -> Result<Array> {
    linear(&start.to_arg()?, &stop.to_arg()?, num.to_isize(), false)
}

/// Ten to the powers that [`linspace`] gives. [`Spaced`] has the options.
///
/// ```
/// assert!(strida::allclose(strida::logspace(0, 2, 3)?, [1, 10, 100])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn logspace(start: impl ArrayLike, stop: impl ArrayLike, num: impl AxisInt) -> Result<Array> {
    Spaced::new(start, stop, num).powers_of(10.0)
}

/// `num` values from `start` to `stop`, each a constant multiple of the one before. Neither end may
/// be zero. [`Spaced`] has the options.
///
/// ```
/// assert!(strida::allclose(strida::geomspace(2, 54, 4)?, [2, 6, 18, 54])?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn geomspace(start: impl ArrayLike, stop: impl ArrayLike, num: impl AxisInt) -> Result<Array> {
    Spaced::new(start, stop, num).geometric()
}

/// A [`linspace`], [`logspace`] or [`geomspace`] with options.
///
/// ```
/// # use strida::{Spaced, prelude::*};
/// assert_eq!(Spaced::new(0, 4, 4).open().dtype("u1").powers_of(2)?, array![1, 2, 4, 8]);
/// assert_eq!(Spaced::new([0, 5], 10, 3).axis(-1).linear()?, array![[0., 5., 10.], [5., 7.5, 10.]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "no values are made until their spacing is named"]
pub struct Spaced {
    start: Result<Arg<'static>>,
    stop: Result<Arg<'static>>,
    num: isize,
    endpoint: bool,
    axis: isize,
    dtype: Option<Result<DType>>,
}

impl Spaced {
    /// Starts on `num` values from `start` to `stop`, which may be arrays.
    pub fn new(start: impl ArrayLike, stop: impl ArrayLike, num: impl AxisInt) -> Self {
        let (start, stop) = (Arg::owned(&start), Arg::owned(&stop));
        Self { start, stop, num: num.to_isize(), endpoint: true, axis: 0, dtype: None }
    }

    /// Leaves `stop` out: NumPy's `endpoint=False`.
    pub fn open(self) -> Self {
        Self { endpoint: false, ..self }
    }

    /// Sets the axis of the result that the values run along. The default is the first.
    pub fn axis(self, axis: impl AxisInt) -> Self {
        Self { axis: axis.to_isize(), ..self }
    }

    /// Sets the dtype of the result. Evenly spaced integers are rounded down.
    pub fn dtype(self, dtype: impl IntoDType) -> Self {
        Self { dtype: Some(dtype.into_dtype()), ..self }
    }

    /// Values with equal differences.
    pub fn linear(&self) -> Result<Array> {
        let (start, stop) = (&self.start.clone()?, &self.stop.clone()?);
        if !self.wanted()?.is_some_and(|dtype| dtype.kind().is_integer()) {
            return self.finish(self.between(start, stop)?);
        }
        self.finish(match integer_ends(&start.to_arg()?, &stop.to_arg()?)? {
            Some([start, stop]) if self.num > 0 => {
                integer_steps(&start, &stop, self.num, self.endpoint)?
            }
            _ => crate::floor(self.between(start, stop)?)?,
        })
    }

    /// The difference between neighbours in [`linear`](Self::linear), or NaN if there can be none.
    pub fn step(&self) -> Result<Array> {
        let (start, stop) = (&self.start.clone()?, &self.stop.clone()?);
        match self.num.saturating_sub(isize::from(self.endpoint)) {
            ..=0 => crate::full((), f64::NAN),
            intervals => without_overflow(&start.to_arg()?, &stop.to_arg()?, &|start, stop| {
                crate::divide(span(start, stop)?, intervals)
            }),
        }
    }

    /// `base` to the powers that [`linear`](Self::linear) gives. It broadcasts with the ends.
    pub fn powers_of(&self, base: impl ArrayLike) -> Result<Array> {
        let mut powers = self.between(&self.start.clone()?, &self.stop.clone()?)?;
        let ndim = asarray(&base)?.ndim();
        while powers.ndim() <= ndim {
            powers = powers.into_expand_dims(1)?;
        }
        self.finish(crate::power(base, powers)?)
    }

    /// Values with equal ratios. Complex ones take the shorter way round zero.
    pub fn geometric(&self) -> Result<Array> {
        let (start, stop) = (&self.start.clone()?, &self.stop.clone()?);
        let ends = [start.to_arg()?, stop.to_arg()?, 1.0.to_arg()?];
        let own =
            if are_typed_numbers(&ends) { Arg::common_dtype(&ends)? } else { DType::of::<f64>() };
        let (start, stop) = (asarray(&start)?, asarray(&stop)?);
        let usable = start.all(..)?.item::<bool>()? && stop.all(..)?.item()?;
        ensure!(usable, Value, "a geometric sequence cannot include zero");
        let least = self.wanted()?.unwrap_or(own);
        let dtype = match are_typed_numbers(&ends) && self.dtype.is_none() {
            true => least,
            false => crate::result_type([start.dtype(), stop.dtype(), &least], [1.0.into()])?,
        };
        // Dividing by the sign of `start` puts it on the positive real axis, where it has a logarithm.
        let turn = crate::sign(start.astype(&dtype)?)?;
        let turned = |end: &ArrayRef| crate::divide(end.astype(&dtype)?, &turn);
        let (start, stop) = (turned(&start)?, turned(&stop)?);
        let powers = self.between(crate::log10(&start)?, crate::log10(&stop)?)?;
        let mut values = crate::power(10.0, powers)?;
        if self.num > 0 {
            values.index_axis_mut(0, 0)?.assign(start)?;
        }
        if self.num > 1 && self.endpoint {
            values.index_axis_mut(0, -1)?.assign(stop)?;
        }
        self.finish(crate::multiply(values, turn)?)
    }

    fn between(&self, start: impl ArrayLike, stop: impl ArrayLike) -> Result<Array> {
        linear(&start.to_arg()?, &stop.to_arg()?, self.num, self.endpoint)
    }

    fn wanted(&self) -> Result<Option<DType>> {
        self.dtype.clone().transpose()
    }

    fn finish(&self, values: Array) -> Result<Array> {
        self.wanted()?.into_iter().try_fold(values.into_moveaxis(0, self.axis)?, Array::into_astype)
    }
}

/// The ends as arrays, if both are integers.
fn integer_ends<'a>(start: &Arg<'a>, stop: &Arg<'a>) -> Result<Option<[crate::CowArray<'a>; 2]>> {
    let both = is_integer(start) && is_integer(stop);
    Ok(if both { Some([start.to_array()?, stop.to_array()?]) } else { None })
}

/// `num` evenly spaced integers, at least one, rounded down exactly. They are given modulo 2⁶⁴.
fn integer_steps(start: &ArrayRef, stop: &ArrayRef, num: isize, endpoint: bool) -> Result<Array> {
    let shape = crate::broadcast_shapes([start.shape(), stop.shape()])?;
    let mut values = crate::zeros([&[num as usize], &shape[..]].concat(), DType::of::<i64>())?;
    let bits = |end: &ArrayRef| end.broadcast_to(&shape)?.astype(DType::of::<i64>());
    let exact = |end: &ArrayRef, bits: i64| match end.dtype().kind() {
        Kind::UInt => i128::from(bits as u64),
        _ => i128::from(bits),
    };
    let (lanes, intervals) = (values.size() / num as usize, (num - isize::from(endpoint)).max(1));
    let (slots, starts, stops) = (values.as_slice_mut::<i64>()?, bits(start)?, bits(stop)?);
    for (lane, (first, last)) in starts.iter::<i64>()?.zip(stops.iter::<i64>()?).enumerate() {
        // Each step is a whole part, and a fraction that is carried when it adds up to one.
        let span = exact(stop, last) - exact(start, first);
        let step = span.div_euclid(intervals as i128) as i64;
        let fraction = span.rem_euclid(intervals as i128) as isize;
        let (mut value, mut carried) = (first, 0);
        for slot in slots[lane..].iter_mut().step_by(lanes) {
            *slot = value;
            let carry = carried + fraction >= intervals;
            carried += fraction - isize::from(carry) * intervals;
            value = value.wrapping_add(step).wrapping_add(carry.into());
        }
    }
    if shape.len() < 2 {
        return Ok(values);
    }
    // Give the result the memory order that a float result for the same ends would have.
    let model = linear(&start.to_arg()?, &stop.to_arg()?, num, endpoint)?;
    let mut ordered = Array::builder_like(&model).dtype(values.dtype()).empty()?;
    ordered.assign(values).map(|()| ordered)
}

/// The dtype of the values between two ends.
fn fractional_dtype(start: &Arg<'_>, stop: &Arg<'_>) -> Result<DType> {
    Arg::common_dtype([start, stop, &1.0.to_arg()?])
}

/// The distance between the ends, in a dtype that has fractions.
fn span(start: &Arg<'_>, stop: &Arg<'_>) -> Result<Array> {
    match large_integer_difference(stop, start)? {
        Some(span) => Ok(span),
        None => ufuncs::SUBTRACT.call((stop, start)).dtype(fractional_dtype(start, stop)?).run(),
    }
}

/// Applies `function`, which scales with the ends, even where their distance overflows.
fn without_overflow(
    start: &Arg<'_>,
    stop: &Arg<'_>,
    function: &dyn Fn(&Arg<'_>, &Arg<'_>) -> Result<Array>,
) -> Result<Array> {
    retry_on_overflow(&fractional_dtype(start, stop)?, &|| function(start, stop), &|| {
        let (start, stop) = (scale_down(start, 4.0)?, scale_down(stop, 4.0)?);
        crate::multiply(function(&start.to_arg()?, &stop.to_arg()?)?, 4.0)
    })
}

fn linear(start: &Arg<'_>, stop: &Arg<'_>, num: isize, endpoint: bool) -> Result<Array> {
    ensure!(num >= 0, Value, "the number of samples must not be negative, but is {num}");
    let dtype = fractional_dtype(start, stop)?;
    if finfo(&dtype).is_ok_and(|float| num as f64 * float.eps() > 2.0) {
        // The dtype cannot hold every count exactly, so the steps are taken in float64.
        let (start, stop) = (scale_down(start, 1.0)?, scale_down(stop, 1.0)?);
        return stepped(&start.to_arg()?, &stop.to_arg()?, num, endpoint)?.into_astype(dtype);
    }
    without_overflow(start, stop, &|start, stop| stepped(start, stop, num, endpoint))
}

fn stepped(start: &Arg<'_>, stop: &Arg<'_>, num: isize, endpoint: bool) -> Result<Array> {
    let delta = span(start, stop)?;
    let column: Vec<isize> = core::iter::once(num).chain(delta.shape().iter().map(|_| 1)).collect();
    let counts = counting(num as usize, delta.dtype())?.into_reshape(column)?;
    let intervals = (num - isize::from(endpoint)).max(1);
    let step = crate::divide(&delta, intervals)?;
    // A step that underflows to zero would lose the whole range, so then the counts are divided.
    let offsets = if crate::equal(&step, 0)?.iter::<bool>()?.any(|zero| zero) {
        crate::multiply(crate::divide(counts, intervals)?, delta)?
    } else {
        crate::multiply(counts, step)?
    };
    let mut values = crate::add(offsets, start)?;
    if endpoint && num > 1 {
        values.index_axis_mut(0, -1)?.assign(stop)?;
    }
    Ok(values)
}
