//! Fills an array from a distribution of one variable.

use strida_array::{
    Arg, Array, ArrayLike, ArrayRef, DType, Integers, IntoDType, Number, Result, Shape,
};
use strida_dtype::{ensure, err};

use crate::distribution::count;
use crate::parameter::{constants, given, real, result_shape, shapes, with_rows};
use crate::variates::binomial::Binomial;
use crate::variates::hypergeometric::hypergeometric;
use crate::variates::poisson::Poisson;
use crate::variates::standard::{self, fill_exponential, fill_normal, gamma, normal};
use crate::variates::ziggurat::Real;
use crate::variates::{continuous, discrete};
use crate::{Distribution, Stream};

/// The most parameters that a distribution has.
const MOST_PARAMETERS: usize = 3;

/// Draws from a [`Distribution`], with the options that its method lacks.
///
/// ```
/// use strida::random::{Distribution, Draw, default_rng};
///
/// let mut rng = default_rng(0);
/// let mut weights = Draw::new(&mut rng, Distribution::StandardNormal, &[]).size([8, 4]).dtype("f4").run()?;
/// assert_eq!(weights.dtype().name(), "float32");
///
/// Draw::new(&mut rng, "standard_gamma".parse()?, &[&[1.0, 2.0, 3.0, 4.0]]).run_into(&mut weights)?;
/// assert!(weights.min(..)?.item::<f32>()? >= 0.0);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Draw<'a> {
    stream: Stream<'a>,
    distribution: Distribution,
    /// The first `given` of them count.
    parameters: Result<[Arg<'a>; MOST_PARAMETERS]>,
    given: usize,
    size: Option<Result<Shape>>,
    dtype: Option<Result<DType>>,
    by_inversion: bool,
}

fn erase<'a>(parameters: &[&'a dyn ArrayLike]) -> Result<[Arg<'a>; MOST_PARAMETERS]> {
    let given = parameters.len();
    ensure!(given <= MOST_PARAMETERS, Value, "no distribution has {given} parameters");
    let arg = |place: usize| parameters.get(place).copied().unwrap_or(&0.0).to_arg();
    Ok([arg(0)?, arg(1)?, arg(2)?])
}

impl<'a> Draw<'a> {
    /// The parameters are those of the distribution's method, in the same order.
    pub fn new(
        rng: impl Into<Stream<'a>>,
        distribution: Distribution,
        parameters: &[&'a dyn ArrayLike],
    ) -> Self {
        Self {
            stream: rng.into(),
            distribution,
            parameters: erase(parameters),
            given: parameters.len(),
            size: None,
            dtype: None,
            by_inversion: false,
        }
    }

    /// Sets the shape, to which the parameters must broadcast. By default it is their own.
    pub fn size(mut self, size: impl Integers) -> Self {
        self.size = Some(size.to_shape());
        self
    }

    /// Sets the dtype. `Random`, `StandardNormal`, `StandardExponential` and `StandardGamma` can be
    /// float32, which takes half as many bits and so gives other values.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.dtype = Some(dtype.into_dtype());
        self
    }

    /// Makes `StandardExponential` invert the distribution function: NumPy's `method="inv"`.
    pub fn by_inversion(mut self) -> Self {
        self.by_inversion = true;
        self
    }

    /// A new array.
    pub fn run(self) -> Result<Array> {
        let dtype = self.dtype.clone().unwrap_or_else(|| Ok(self.default_dtype()))?;
        let (parameters, size) = (self.checked(&dtype)?, self.size.clone().transpose()?);
        let shape = result_shape(size.as_deref(), shapes(parameters))?;
        let mut array = Array::builder(&shape).dtype(dtype).empty()?;
        self.fill(&mut array)?;
        Ok(array)
    }

    pub(crate) fn run_sized(self, size: &Shape) -> Result<Array> {
        match given(size) {
            Some(size) => self.size(size).run(),
            None => self.run(),
        }
    }

    /// Fills `out`, which gives the size and the dtype, in the order of its memory. It must be
    /// C-contiguous or, for a distribution with no parameters, F-contiguous.
    pub fn run_into(self, out: &mut ArrayRef) -> Result<()> {
        let (flags, dtype, shape) = (out.flags(), out.dtype(), Shape::from(out.shape()));
        let is_dense = flags.c_contiguous() || (flags.f_contiguous() && self.given == 0);
        ensure!(
            is_dense && flags.aligned() && dtype.is_native(),
            Value,
            "Supplied output array must be {}contiguous, aligned and in native byte order",
            if self.given == 0 { "" } else { "C-" }
        );
        let wanted = self.dtype.clone().unwrap_or_else(|| Ok(dtype.clone()))?;
        ensure!(wanted == *dtype, DType, "Supplied output array is of {dtype}, not {wanted}");
        let size = self.size.clone().unwrap_or_else(|| Ok(shape.clone()))?;
        ensure!(size == shape, Shape, "Supplied output array has shape {shape}, not {size}");
        result_shape(Some(&shape), shapes(self.checked(dtype)?))?;
        if flags.c_contiguous() { self.fill(out) } else { self.fill(&mut out.t_mut()) }
    }

    fn default_dtype(&self) -> DType {
        use Distribution::*;
        match self.distribution {
            Binomial | NegativeBinomial | Poisson | Zipf | Geometric | Hypergeometric
            | Logseries => DType::of::<i64>(),
            _ => DType::of::<f64>(),
        }
    }

    fn checked(&self, dtype: &DType) -> Result<&[Arg<'a>]> {
        use Distribution::*;
        let (name, usual) = (self.distribution.name(), self.default_dtype());
        let is_standard = matches!(
            self.distribution,
            Random | StandardNormal | StandardExponential | StandardGamma
        );
        ensure!(
            *dtype == usual || (is_standard && *dtype == DType::of::<f32>()),
            DType,
            "{name} gives {usual}{}, not {dtype}",
            if is_standard { " or float32" } else { "" }
        );
        ensure!(
            !self.by_inversion || self.distribution == StandardExponential,
            Value,
            "only standard_exponential can be drawn by inversion, not {name}"
        );
        let parameters = &self.parameters.as_ref().map_err(Clone::clone)?[..self.given];
        self.distribution.check(parameters, self.stream.is_legacy())?;
        Ok(parameters)
    }

    fn fill(self, out: &mut ArrayRef) -> Result<()> {
        let (parameters, shape) = (self.parameters?, Shape::from(out.shape()));
        let filler =
            Filler { stream: self.stream, parameters: &parameters[..self.given], shape: &shape };
        match out.dtype() {
            dtype if *dtype == DType::of::<f64>() => {
                filler.continuous(self.distribution, self.by_inversion, out.as_slice_mut()?)
            }
            dtype if *dtype == DType::of::<f32>() => {
                filler.standard::<f32>(self.distribution, self.by_inversion, out.as_slice_mut()?)
            }
            _ => filler.discrete(self.distribution, out.as_slice_mut()?),
        }
    }
}

/// Runs samplers over checked parameters. Each gets a loop of its own, with no dynamic call.
struct Filler<'s, 'p> {
    stream: Stream<'s>,
    parameters: &'p [Arg<'p>],
    shape: &'p [usize],
}

impl Filler<'_, '_> {
    fn standard<T: Real>(
        mut self,
        distribution: Distribution,
        by_inversion: bool,
        out: &mut [T],
    ) -> Result<()> {
        let stream = &mut self.stream;
        match distribution {
            Distribution::Random => T::fill_units(stream.bits, out),
            Distribution::StandardNormal => fill_normal(stream, out),
            Distribution::StandardExponential if by_inversion => {
                standard::fill_exponential_by_inversion(stream, out);
            }
            Distribution::StandardExponential => fill_exponential(stream, out),
            Distribution::StandardGamma => {
                return self.each(out, |stream, [shape]| gamma(stream, T::of(shape)));
            }
            _ => return Err(err!(DType, "{} gives no floats", distribution.name())),
        }
        Ok(())
    }

    fn continuous(
        self,
        distribution: Distribution,
        by_inversion: bool,
        out: &mut [f64],
    ) -> Result<()> {
        use Distribution::*;
        let fill_units = |stream: &mut Stream<'_>, out: &mut [f64]| stream.bits.fill_f64(out);
        match distribution {
            Uniform => self.mapped(out, fill_units, |u, [low, high]| low + (high - low) * u),
            Normal => self.mapped(out, fill_normal, |z, [loc, scale]| loc + scale * z),
            Lognormal => self.mapped(out, fill_normal, |z, [mean, sigma]| (mean + sigma * z).exp()),
            Exponential => self.mapped(out, fill_exponential, |e, [scale]| scale * e),
            Gamma => self.each(out, |stream, [shape, scale]| scale * gamma(stream, shape)),
            Beta => self.each(out, continuous::beta),
            Chisquare => self.each(out, continuous::chisquare),
            NoncentralChisquare => self.each(out, continuous::noncentral_chisquare),
            F => self.each(out, |stream, [a, b]| continuous::noncentral_f(stream, [a, b, 0.0])),
            NoncentralF => self.each(out, continuous::noncentral_f),
            StandardCauchy => {
                self.each(out, |stream, []| normal::<f64>(stream) / normal::<f64>(stream))
            }
            StandardT => self.each(out, continuous::standard_t),
            Vonmises => self.vonmises(out),
            Pareto => self.each(out, continuous::pareto),
            Weibull => self.each(out, continuous::weibull),
            Power => self.each(out, continuous::power),
            Laplace => self.each(out, continuous::laplace),
            Gumbel => self.each(out, continuous::gumbel),
            Logistic => self.each(out, continuous::logistic),
            Rayleigh if self.stream.is_legacy() => {
                self.mapped(out, fill_units, |u, row| continuous::rayleigh(-(-u).ln_1p(), row))
            }
            Rayleigh => self.mapped(out, fill_exponential, continuous::rayleigh),
            Wald => self.each(out, continuous::wald),
            Triangular => self.each(out, continuous::triangular),
            _ => self.standard(distribution, by_inversion, out),
        }
    }

    fn discrete(self, distribution: Distribution, out: &mut [i64]) -> Result<()> {
        match distribution {
            Distribution::Binomial => self.prepared(
                out,
                |stream, [n, p]| Binomial::new(stream, count(n), real(p)),
                Binomial::sample,
            ),
            Distribution::Poisson => {
                self.prepared(out, |_, [mean]| Poisson::new(real(mean)), Poisson::sample)
            }
            Distribution::Hypergeometric => self.prepared(
                out,
                |_, row| row.map(count),
                |row, stream| hypergeometric(stream, *row),
            ),
            Distribution::NegativeBinomial => self.each(out, discrete::negative_binomial),
            Distribution::Zipf => self.each(out, discrete::zipf),
            Distribution::Geometric => self.prepared(
                out,
                |stream, [p]| discrete::prepare_geometric(stream, real(p)),
                |row, stream| discrete::geometric(stream, *row),
            ),
            Distribution::Logseries => self.each(out, discrete::logseries),
            _ => Err(err!(DType, "{} gives no integers", distribution.name())),
        }
    }

    fn vonmises(mut self, out: &mut [f64]) -> Result<()> {
        let prepare = |row: [Number; 2]| continuous::prepare_vonmises(row.map(real));
        if let Some(row) = constants(self.parameters).map(prepare) {
            continuous::fill_vonmises(&mut self.stream, out, || row);
            return Ok(());
        }
        with_rows(self.parameters, self.shape, |rows| {
            continuous::fill_vonmises(&mut self.stream, out, || prepare(rows.next()));
        })
    }

    /// For a sampler with a set-up, which is done once if the parameters do not vary.
    fn prepared<T, S, const N: usize>(
        mut self,
        out: &mut [T],
        prepare: impl Fn(&Stream<'_>, [Number; N]) -> S,
        sample: impl Fn(&S, &mut Stream<'_>) -> T,
    ) -> Result<()> {
        let stream = &mut self.stream;
        if let Some(row) = constants(self.parameters) {
            let sampler = prepare(stream, row);
            out.fill_with(|| sample(&sampler, stream));
            return Ok(());
        }
        with_rows(self.parameters, self.shape, |rows| {
            out.fill_with(|| sample(&prepare(stream, rows.next()), stream));
        })
    }

    fn each<T, const N: usize>(
        self,
        out: &mut [T],
        sample: impl Fn(&mut Stream<'_>, [f64; N]) -> T,
    ) -> Result<()> {
        self.prepared(out, |_, row| row.map(real), |row, stream| sample(stream, *row))
    }

    /// For a function of one standard variate, of which `standard` draws a block at a time.
    fn mapped<const N: usize>(
        mut self,
        out: &mut [f64],
        standard: fn(&mut Stream<'_>, &mut [f64]),
        map: impl Fn(f64, [f64; N]) -> f64,
    ) -> Result<()> {
        let (blocks, stream) = (out.chunks_mut(2048), &mut self.stream);
        if let Some(row) = constants(self.parameters) {
            let row = row.map(real);
            for block in blocks {
                standard(stream, block);
                block.iter_mut().for_each(|value| *value = map(*value, row));
            }
            return Ok(());
        }
        with_rows(self.parameters, self.shape, |rows| {
            for block in blocks {
                standard(stream, block);
                block.iter_mut().for_each(|value| *value = map(*value, rows.next().map(real)));
            }
        })
    }
}
