//! A transform with options, as a list of passes along one axis each.

use strida_array::raw::normalize_axis;
use strida_array::{
    Array, ArrayRef, Axes, AxisInt, Casting, DType, Integers, IntoAxes, Result, Shape,
};
use strida_dtype::{Kind, check_cast, ensure};
use strida_fft_plans::{Direction, Domain, Transform};

use crate::Norm;
use crate::pass::{Pass, Precision};

/// Any of the transforms, along one axis or several, with options.
///
/// ```
/// use strida::fft::{Fft, Norm};
/// use strida::prelude::*;
///
/// let signal = array![1.0_f32, 2.0, 3.0];
/// let terms = Fft::rfft(&signal, -1).n(5).norm(Norm::Ortho).run()?;
/// assert_eq!((terms.shape(), terms.dtype().name()), (&[3][..], "complex64".into()));
///
/// let mut padded = strida::ones(5, "float32")?;
/// Fft::irfft(&terms, -1).n(5).norm(Norm::Ortho).run_into(&mut padded)?;
/// assert!((padded - array![1, 2, 3, 0, 0]).abs()?.less(1e-6)?.all(..)?.item()?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is transformed until it is run"]
pub struct Fft<'a> {
    input: &'a ArrayRef,
    axes: Axes,
    /// That of the last of the axes. Along the others the transform is complex.
    domain: Domain,
    direction: Direction,
    lengths: Lengths,
    norm: Norm,
}

#[derive(Clone, Debug)]
enum Lengths {
    OfInput,
    All(isize),
    Each(Result<Vec<isize>>),
}

impl<'a> Fft<'a> {
    /// Starts an [`fft`](crate::fft) or [`fftn`](crate::fftn).
    pub fn new(a: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self::of(a, axes.into_axes(), Domain::Complex, Direction::Forward)
    }

    /// Starts an [`ifft`](crate::ifft) or [`ifftn`](crate::ifftn).
    pub fn ifft(a: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self::of(a, axes.into_axes(), Domain::Complex, Direction::Inverse)
    }

    /// Starts an [`rfft`](crate::rfft) or [`rfftn`](crate::rfftn).
    pub fn rfft(a: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self::of(a, axes.into_axes(), Domain::FromReal, Direction::Forward)
    }

    /// Starts an [`irfft`](crate::irfft) or [`irfftn`](crate::irfftn).
    pub fn irfft(a: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self::of(a, axes.into_axes(), Domain::ToReal, Direction::Inverse)
    }

    /// Starts an [`hfft`](crate::hfft). The input is halved along the last of `axes`.
    pub fn hfft(a: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self::of(a, axes.into_axes(), Domain::ToReal, Direction::Forward)
    }

    /// Starts an [`ihfft`](crate::ihfft). The result is halved along the last of `axes`.
    pub fn ihfft(a: &'a ArrayRef, axes: impl IntoAxes) -> Self {
        Self::of(a, axes.into_axes(), Domain::FromReal, Direction::Inverse)
    }

    fn of(input: &'a ArrayRef, axes: Axes, domain: Domain, direction: Direction) -> Self {
        Self { input, axes, domain, direction, lengths: Lengths::OfInput, norm: Norm::Backward }
    }

    /// Sets the number of points along every transformed axis. The input is cut short or padded with
    /// zeros to suit. Where the result is real, this is its length.
    pub fn n(self, n: impl AxisInt) -> Self {
        Self { lengths: Lengths::All(n.to_isize()), ..self }
    }

    /// As [`n`](Self::n), with a number for each axis; -1 stands for the input's length. With `..`
    /// for the axes, as many of the last ones are transformed as there are numbers.
    pub fn s(self, lengths: impl Integers) -> Self {
        Self { lengths: Lengths::Each(lengths.to_isizes()), ..self }
    }

    /// Sets the scale. The default is [`Norm::Backward`].
    pub fn norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// Computes the transform, in the input's memory order.
    pub fn run(self) -> Result<Array> {
        apply(&self.passes()?, self.input)
    }

    /// Computes the transform into `target`, which has the shape of the result: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        let (passes, input) = (self.passes()?, self.input);
        let dtype = passes.last().map_or_else(|| input.dtype().clone(), Pass::output_dtype);
        let shape = passes.iter().fold(input.shape().to_vec(), |shape, pass| pass.shape(&shape));
        let (has, needs) = (Shape::from(target.shape()), Shape::from(&shape[..]));
        ensure!(has == needs, Shape, "out has wrong shape {has}; the result has {needs}");
        target.operand().check_writeable()?;
        check_cast(&dtype, target.dtype(), Casting::SameKind)?;
        // A target of another dtype would round between the passes, so it takes only the last.
        let keeps_values = target.dtype().native() == dtype;
        let is_in_place = |pass: &&Pass| keeps_values && pass.keeps_shape;
        let in_place = passes.iter().skip(1).rev().take_while(is_in_place).count();
        let (earlier, later) = passes.split_at(passes.len() - in_place);
        match earlier {
            [] => target.assign(input)?,
            [only] => only.run(Some(input), target)?,
            [before @ .., last] => last.run(Some(&apply(before, input)?), target)?,
        }
        later.iter().try_for_each(|pass| pass.run(None, target))
    }

    /// The passes in NumPy's order, which shows if an axis is repeated with different lengths.
    fn passes(&self) -> Result<Vec<Pass>> {
        let (precision, mut points) = (Precision::of(self.input.dtype())?, self.points()?);
        let is_complex = self.input.dtype().kind() == Kind::Complex;
        ensure!(
            self.domain != Domain::FromReal || !is_complex,
            DType,
            "this transform needs real numbers, not {}",
            self.input.dtype()
        );
        ensure!(
            self.domain == Domain::Complex || !points.is_empty(),
            Index,
            "a real transform needs at least one axis"
        );
        let real_pass = if self.domain == Domain::ToReal { points.len() - 1 } else { 0 };
        if self.domain != Domain::ToReal {
            points.reverse();
        }
        let mut shape = self.input.shape().to_vec();
        let pass = |(index, (axis, len)): (usize, (usize, usize))| {
            let domain = if index == real_pass { self.domain } else { Domain::Complex };
            let transform = Transform::new(domain, self.direction, len);
            let before = std::mem::replace(&mut shape[axis], transform.output_len());
            let keeps_shape = domain == Domain::Complex && before == len;
            Pass { transform, axis, precision, norm: self.norm, keeps_shape }
        };
        Ok(points.into_iter().enumerate().map(pass).collect())
    }

    /// Each transformed axis, with its number of points.
    fn points(&self) -> Result<Vec<(usize, usize)>> {
        ensure!(!self.axes.keepdims(), Value, "keepdims applies only to reductions");
        let (shape, listed) = (self.input.shape(), self.axes.listed());
        let each = match &self.lengths {
            Lengths::Each(lengths) => Some(lengths.as_ref().map_err(Clone::clone)?),
            _ => None,
        };
        let given = each.map(Vec::len);
        let count = listed.map(<[_]>::len).or(given).unwrap_or(shape.len());
        if let Some(given) = given {
            ensure!(given == count, Value, "s has {given} lengths, but there are {count} axes");
        }
        let point = |index: usize| {
            let axis = listed.map_or(index as isize - count as isize, |axes| axes[index]);
            let axis = normalize_axis(axis, shape.len())?;
            let own = shape[axis] as isize;
            let len = match (&self.lengths, each) {
                (&Lengths::All(len), _) => len,
                (_, Some(each)) if each[index] != -1 => each[index],
                (_, None) if self.domain == Domain::ToReal && index + 1 == count => {
                    (own - 1).saturating_mul(2)
                }
                _ => own,
            };
            ensure!(
                len > 0,
                Value,
                "Invalid number of FFT data points: axis {axis} gets {len}, and needs at least 1"
            );
            Ok((axis, len as usize))
        };
        (0..count).map(point).collect()
    }
}

/// Runs `passes` into a new array, and in place from then on where they keep its shape.
fn apply(passes: &[Pass], input: &ArrayRef) -> Result<Array> {
    let into_new = |pass: &Pass, input: &ArrayRef| {
        // As in NumPy, a real result keeps the dtype of half floats.
        let own: &DType = input.dtype();
        let keeps = pass.transform.domain == Domain::ToReal && own.is_half_size_float();
        let dtype = if keeps { own.native() } else { pass.output_dtype() };
        let mut result =
            Array::builder_like(input).shape(pass.shape(input.shape())).dtype(dtype).empty()?;
        pass.run(Some(input), &mut result).map(|()| result)
    };
    let Some((first, rest)) = passes.split_first() else { return input.copy() };
    rest.iter().try_fold(into_new(first, input)?, |mut result, pass| match pass.keeps_shape {
        true => pass.run(None, &mut result).map(|()| result),
        false => into_new(pass, &result),
    })
}
