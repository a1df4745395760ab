//! The native half of `strida.random`.

use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use smallvec::SmallVec;
use strida::random::{
    Algorithm, BitGenerator, Choice, Distribution, Draw, MultivariateHypergeometric,
    MultivariateNormal, RandomIntegers, SeedSequence, Stream,
};
use strida::{Arg, Array, ArrayLike, DType};
use strida_layout::Dims;

use super::parameter::{In, Load, Out, Parameter};
use super::{Any, when, with};
use crate::args::{self, Flag};
use crate::capi::{Get, IntoPython};
use crate::coerce::{Value, array_as};
use crate::dtype::dtype_of;
use crate::element::{number_of, unpack};
use crate::error::{Result, exception};
use crate::gil::compute_sized;
use crate::ndarray::NdArray;

/// A bit generator, and the methods of the `RLock` that Python shows as its `lock`.
///
/// Threads wait for that lock, which lets go of the GIL. The mutex is therefore free whenever it is
/// tried, unless Python code that runs during a draw comes back to the same generator.
struct Shared {
    bits: Mutex<BitGenerator>,
    acquire: Py<PyAny>,
    release: Py<PyAny>,
}

fn enter<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(_) => Err(exception!(PyRuntimeError, "the generator is in the middle of a draw")),
    }
}

/// What a `Generator` draws from or, with a place for a spare normal, a `RandomState`.
#[pyclass(module = "strida.random", frozen)]
struct Source {
    shared: Arc<Shared>,
    is_legacy: bool,
    spare_normal: Mutex<Option<f64>>,
}

/// A `size` argument.
struct Size(Option<Dims<isize>>);

impl<'py> FromPyObject<'_, 'py> for Size {
    type Error = PyErr;

    fn extract(size: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self((!size.is_none()).then(|| args::dims(&size)).transpose()?))
    }
}

impl Size {
    fn given(&self) -> Option<&[isize]> {
        self.0.as_deref()
    }

    fn lengths(&self) -> &[isize] {
        self.given().unwrap_or_default()
    }

    /// The work of drawing so many values, with arguments of this `load`.
    fn work(&self, load: &Load) -> usize {
        let count = |all: usize, len: &isize| all.saturating_mul(len.unsigned_abs());
        load.with(self.lengths().iter().fold(1, count))
    }

    /// Without a size, a single value is one of Python's own numbers.
    fn result<'py>(&self, py: Python<'py>, array: Array) -> Result<Any<'py>> {
        match self.0.is_none() && array.ndim() == 0 {
            true => unpack(py, array.item_at(())?),
            false => array.into_python(py),
        }
    }
}

/// A parameter of a distribution. As in NumPy, only an array keeps its own dtype.
fn parameter<'py>(object: &Any<'py>) -> Result<Value<'py>> {
    if let Some(number) = number_of(object) {
        return Ok(Value::Number(number));
    }
    match object.cast::<NdArray>() {
        Ok(array) if array.get().array().ndim() > 0 || object.is_exact_instance_of::<NdArray>() => {
            Ok(Value::Array(array.clone()))
        }
        Ok(_) => Ok(Value::Number(object.extract::<f64>()?.into())),
        Err(_) => array_as(object, Some(&DType::of::<f64>())).map(Value::Array),
    }
}

impl Source {
    fn locked<T>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut BitGenerator, &mut Option<f64>) -> Result<T>,
    ) -> Result<T> {
        struct Held<'a>(&'a Any<'a>);
        impl Drop for Held<'_> {
            fn drop(&mut self) {
                // It cannot fail, since this thread has the lock.
                drop(self.0.call0());
            }
        }
        self.shared.acquire.call0(py)?;
        let _held = Held(self.shared.release.bind(py));
        let (mut bits, mut spare) = (enter(&self.shared.bits)?, enter(&self.spare_normal)?);
        work(&mut bits, &mut spare)
    }

    /// Runs `work`, without the GIL if it is on many `elements`.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        elements: usize,
        work: impl FnOnce(Stream<'_>) -> strida::Result<T> + Send,
    ) -> Result<T> {
        self.locked(py, |bits, spare| {
            let stream =
                if self.is_legacy { Stream::legacy(bits, spare) } else { Stream::new(bits) };
            compute_sized(py, elements, || work(stream))
        })
    }

    /// Replaces the bit generator with what `make` makes of it.
    fn replace(
        &self,
        py: Python<'_>,
        make: impl FnOnce(&BitGenerator) -> strida::Result<BitGenerator> + Send,
    ) -> Result<()> {
        self.locked(py, |bits, _| {
            *bits = make(bits)?;
            Ok(())
        })
    }
}

#[pymethods]
impl Source {
    /// One that is yet to be seeded.
    #[new]
    fn new(algorithm: &str, lock: &Any<'_>) -> Result<Self> {
        let bits = BitGenerator::new(algorithm.parse::<Algorithm>()?, 0).into();
        let (acquire, release) = (lock.getattr("acquire")?.into(), lock.getattr("release")?.into());
        let shared = Arc::new(Shared { bits, acquire, release });
        Ok(Self { shared, is_legacy: false, spare_normal: Mutex::default() })
    }

    /// One with the legacy algorithms, on the same bit generator.
    fn legacy(&self) -> Self {
        Self { shared: self.shared.clone(), is_legacy: true, spare_normal: Mutex::default() }
    }

    fn seed_words(&self, py: Python<'_>) -> Result<usize> {
        self.locked(py, |bits, _| Ok(bits.algorithm().seed_words()))
    }

    fn seed(&self, py: Python<'_>, words: Vec<u32>) -> Result<()> {
        self.replace(py, |old| BitGenerator::from_seed_words(old.algorithm(), &words))
    }

    fn seed_philox(&self, py: Python<'_>, key: [u64; 2], counter: [u64; 4]) -> Result<()> {
        self.replace(py, |_| Ok(BitGenerator::philox(key, counter)))
    }

    fn seed_legacy(&self, py: Python<'_>, words: Vec<u32>, is_list: bool) -> Result<()> {
        self.replace(py, |_| match words[..] {
            [only] if !is_list => Ok(BitGenerator::legacy(only)),
            _ => BitGenerator::legacy_from_words(&words),
        })
    }

    #[getter]
    fn state(&self, py: Python<'_>) -> Result<Vec<u64>> {
        self.locked(py, |bits, _| Ok(bits.state()))
    }

    #[setter]
    fn set_state(&self, py: Python<'_>, words: Vec<u64>) -> Result<()> {
        self.replace(py, |old| BitGenerator::from_state(old.algorithm(), &words))
    }

    #[getter]
    fn spare_normal(&self, py: Python<'_>) -> Result<Option<f64>> {
        self.locked(py, |_, spare| Ok(*spare))
    }

    #[setter]
    fn set_spare_normal(&self, py: Python<'_>, value: Option<f64>) -> Result<()> {
        self.locked(py, |_, spare| Ok(std::mem::replace(spare, value))).map(drop)
    }

    fn advance(&self, py: Python<'_>, delta: u128) -> Result<()> {
        self.locked(py, |bits, _| Ok(bits.advance(delta)?))
    }

    fn jump(&self, py: Python<'_>, jumps: u128) -> Result<()> {
        self.replace(py, |old| old.jumped(jumps))
    }

    fn random_raw<'py>(&self, py: Python<'py>, size: Size) -> Result<Any<'py>> {
        let work = size.work(&Load::default());
        let raw =
            self.locked(py, |bits, _| compute_sized(py, work, || bits.random_raw(size.lengths())));
        size.result(py, raw?)
    }

    /// Draws from any distribution of one variable.
    #[pyo3(signature = (name, parameters, size, dtype = None, out = None, by_inversion = false))]
    fn draw<'py>(
        &self,
        name: &str,
        parameters: &Bound<'py, PyTuple>,
        size: Size,
        dtype: Option<&Any<'py>>,
        out: Option<&Any<'py>>,
        by_inversion: bool,
    ) -> Result<Any<'py>> {
        let (py, distribution, mut load) = (parameters.py(), name.parse()?, Load::default());
        if let (None, None, None, Distribution::Random | Distribution::StandardNormal) =
            (size.given(), dtype, out, distribution)
        {
            let one = self.run(py, 0, |mut stream| match distribution {
                Distribution::Random => Ok(stream.next_random()),
                _ => Ok(stream.next_standard_normal()),
            });
            return one?.into_python(py);
        }
        let (dtype, target) = (dtype.map(dtype_of).transpose()?, out.map(Out::take).transpose()?);
        let mut values = SmallVec::<[_; 3]>::new();
        for object in parameters {
            values.push(parameter(&object)?);
        }
        let mut target = target.as_ref().map(|target| target.lend(&mut load)).transpose()?;
        let mut lent = SmallVec::<[_; 3]>::new();
        for value in &values {
            let arg = value.lend(&mut load)?;
            // `out` may be a parameter too.
            lent.push(if out.is_some() { Arg::owned(&arg)? } else { arg });
        }
        let drawn = self.run(py, size.work(&load), |mut stream| {
            let erased: SmallVec<[_; 3]> = lent.iter().map(|arg| arg as &dyn ArrayLike).collect();
            let draw =
                with(Draw::new(&mut stream, distribution, &erased), size.given(), Draw::size);
            let draw = when(with(draw, dtype, Draw::dtype), by_inversion, Draw::by_inversion);
            super::parameter::run(draw, target.as_mut(), Draw::run, Draw::run_into)
        })?;
        drawn.map_or_else(|| out.cloned().into_python(py), |array| size.result(py, array))
    }

    /// Without a dtype they are int64, and a single one is an `int`.
    fn integers<'py>(
        &self,
        low: &Any<'py>,
        high: &Any<'py>,
        size: Size,
        dtype: Option<&Any<'py>>,
        endpoint: Flag,
    ) -> Result<Any<'py>> {
        let (py, mut load, element) = (low.py(), Load::default(), dtype.map(dtype_of).transpose()?);
        let (low, high) = (Value::new(low)?, Value::new(high)?);
        let (low, high) = (low.lend(&mut load)?, high.lend(&mut load)?);
        let drawn = self.run(py, size.work(&load), |stream| {
            let draw =
                with(RandomIntegers::new(stream, low, high), size.given(), RandomIntegers::size);
            let draw = with(draw, element, RandomIntegers::dtype);
            when(draw, endpoint.0, RandomIntegers::endpoint).run()
        })?;
        match dtype.is_some() && size.given().is_none() {
            true => NdArray::or_scalar(py, drawn),
            false => size.result(py, drawn),
        }
    }

    fn bytes<'py>(&self, py: Python<'py>, length: usize) -> Result<Bound<'py, PyBytes>> {
        let bytes = self.run(py, length, |mut stream| stream.bytes(length))?;
        Ok(PyBytes::new_with(py, length, |out| {
            out.copy_from_slice(&bytes);
            Ok(())
        })?)
    }

    /// Chooses among the integers below `count`.
    fn choice<'py>(
        &self,
        count: &Any<'py>,
        size: Size,
        replace: Flag,
        p: Option<&Any<'py>>,
        shuffle: Flag,
    ) -> Result<Any<'py>> {
        let (py, mut load, p) = (count.py(), Load::default(), p.map(parameter).transpose()?);
        let count = Value::new(count)?;
        let (count, p) = (count.lend(&mut load)?, p.lend(&mut load)?);
        let chosen = self.run(py, size.work(&load), |mut stream| {
            let choice = Choice::new(&mut stream, count).size(size.lengths());
            with(choice, p.as_ref(), Choice::p).replace(replace.0).shuffle(shuffle.0).run()
        });
        size.result(py, chosen?)
    }

    /// Shuffles the slices along `axis` or, with `each_lane`, each lane by itself.
    fn shuffle(&self, x: &Any<'_>, axis: Option<isize>, each_lane: bool) -> Result<()> {
        let (array, mut load) = (Out::take(x)?, Load::default());
        let mut array = array.lend(&mut load)?;
        self.run(x.py(), load.elements(), |mut stream| match axis {
            Some(axis) if each_lane => stream.permute(&mut array, axis),
            Some(axis) => stream.shuffle(&mut array, axis),
            None => stream.permute(&mut array, ..),
        })
    }

    fn multinomial<'py>(&self, n: &Any<'py>, pvals: &Any<'py>, size: Size) -> Result<Any<'py>> {
        let (py, mut load, n, pvals) = (n.py(), Load::default(), parameter(n)?, parameter(pvals)?);
        let (n, pvals) = (n.lend(&mut load)?, pvals.lend(&mut load)?);
        let work = |mut stream: Stream<'_>| stream.multinomial(n, pvals, size.lengths());
        self.run(py, size.work(&load), work)?.into_python(py)
    }

    /// Calls `complain` first if the covariance is not valid to within `tol`.
    fn multivariate_normal<'py>(
        &self,
        moments: (Any<'py>, Any<'py>),
        size: Size,
        method: &str,
        tol: f64,
        complain: &Any<'py>,
    ) -> Result<Any<'py>> {
        let (py, mut load, method) = (complain.py(), Load::default(), method.parse()?);
        let (mean, cov) = (In::take(&moments.0)?, In::take(&moments.1)?);
        let (mean, cov) = (mean.lend(&mut load)?, cov.lend(&mut load)?);
        let normal =
            compute_sized(py, load.elements(), || MultivariateNormal::new(mean, cov, method))?;
        if !normal.is_valid(tol) {
            complain.call0()?;
        }
        self.run(py, size.work(&load), |stream| normal.sample(stream, size.lengths()))?
            .into_python(py)
    }

    fn dirichlet<'py>(&self, alpha: &Any<'py>, size: Size) -> Result<Any<'py>> {
        let (py, mut load, alpha) = (alpha.py(), Load::default(), parameter(alpha)?);
        let alpha = alpha.lend(&mut load)?;
        let work = |mut stream: Stream<'_>| stream.dirichlet(alpha, size.lengths());
        self.run(py, size.work(&load), work)?.into_python(py)
    }

    fn multivariate_hypergeometric<'py>(
        &self,
        colors: &Any<'py>,
        nsample: i64,
        size: Size,
        by_count: bool,
    ) -> Result<Any<'py>> {
        let (py, mut load, colors) = (colors.py(), Load::default(), In::take(colors)?);
        let colors = colors.lend(&mut load)?;
        let drawn = self.run(py, size.work(&load), |mut stream| {
            let draw = MultivariateHypergeometric::new(&mut stream, colors, nsample);
            when(draw.size(size.lengths()), by_count, MultivariateHypergeometric::by_count).run()
        });
        drawn?.into_python(py)
    }
}

/// The pool of a seed sequence, and the first `count` words of its states.
#[pyfunction]
fn expand_seed(
    py: Python<'_>,
    entropy: Vec<u32>,
    spawn_key: Vec<u32>,
    pool_size: usize,
    count: isize,
) -> Result<Any<'_>> {
    let seed = SeedSequence::from_parts(entropy, spawn_key, pool_size, 0)?;
    let mut words = strida::zeros(count, DType::of::<u32>())?;
    words.as_slice_mut()?.iter_mut().zip(seed.words()).for_each(|(slot, word)| *slot = word);
    (strida::asarray(seed.pool())?.into_owned()?, words).into_python(py)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    crate::add_functions!(module, expand_seed);
    Ok(module.add_class::<Source>()?)
}
