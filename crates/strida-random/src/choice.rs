//! Samples from a given population, with or without weights and replacement.

use rustc_hash::FxHashSet;
use strida_array::{Arg, Array, ArrayLike, AxisInt, Integers, Number, Result, Shape};
use strida_dtype::{Kind, ensure, err};
use strida_layout::{checked_size, normalize_axis};
use strida_memory::try_vec;

use crate::distribution::Domain;
use crate::parameter::{check_kind, compensated_sum, filled, real, vector};
use crate::shuffle::positions;
use crate::variates::bounded::{self, Pieces};
use crate::{BitGenerator, Stream};

/// The options of [`Generator::choice`](crate::Generator::choice).
///
/// ```
/// use strida::prelude::*;
/// use strida::random::{Choice, default_rng};
///
/// let mut rng = default_rng(5);
/// let loaded = Choice::new(&mut rng, [1, 2, 6]).p(&[0.0, 0.0, 1.0]).size(3).run()?;
/// assert_eq!(loaded, array![6, 6, 6]);
///
/// let lottery = Choice::new(&mut rng, 49).replace(false).size(6).run()?;
/// assert_eq!(strida::unique(&lottery)?.size(), 6);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Choice<'a, Population> {
    population: Population,
    options: Options<'a>,
}

#[derive(Debug)]
struct Options<'a> {
    stream: Stream<'a>,
    size: Result<Shape>,
    p: Option<Result<Arg<'a>>>,
    axis: isize,
    replace: bool,
    shuffle: bool,
}

impl<'a, Population: ArrayLike> Choice<'a, Population> {
    /// Chooses among the slices of an array, or among the integers below an integer.
    pub fn new(rng: impl Into<Stream<'a>>, a: Population) -> Self {
        let (stream, size) = (rng.into(), ().to_shape());
        let options = Options { stream, size, p: None, axis: 0, replace: true, shuffle: true };
        Self { population: a, options }
    }

    /// Sets the shape that takes the place of the axis. By default one slice is chosen.
    pub fn size(mut self, size: impl Integers) -> Self {
        self.options.size = size.to_shape();
        self
    }

    /// Sets the probability of each slice. They must add up to 1. By default they are equal.
    pub fn p(mut self, p: &'a (impl ArrayLike + ?Sized)) -> Self {
        self.options.p = Some(p.to_arg());
        self
    }

    /// Sets the axis to choose along, by default the first.
    pub fn axis(mut self, axis: impl AxisInt) -> Self {
        self.options.axis = axis.to_isize();
        self
    }

    /// Sets whether a slice can be chosen more than once, as it can by default.
    pub fn replace(mut self, replace: bool) -> Self {
        self.options.replace = replace;
        self
    }

    /// Sets whether a sample without replacement or weights must come in a random order, as it does
    /// by default. It is quicker if it need not.
    pub fn shuffle(mut self, shuffle: bool) -> Self {
        self.options.shuffle = shuffle;
        self
    }

    /// Draws the sample.
    pub fn run(self) -> Result<Array> {
        self.options.run(&self.population.to_arg()?)
    }
}

impl Options<'_> {
    fn run(self, population: &Arg<'_>) -> Result<Array> {
        if let Some(array) = population.array().filter(|array| array.ndim() > 0) {
            let axis = normalize_axis(self.axis, array.ndim())?;
            return array.take(&self.positions(array.shape()[axis] as i64)?, axis);
        }
        let only = || population.array()?.items().next()?.to_number();
        match population.number().or_else(only) {
            Some(Number::Int(len)) if len <= i64::MAX.into() => self.positions(len.max(0) as i64),
            _ => Err(err!(Value, "the population must be an array, or an integer below 2^63")),
        }
    }

    fn positions(mut self, len: i64) -> Result<Array> {
        let shape = self.size?;
        let (wanted, stream) = (checked_size(&shape)?, &mut self.stream);
        ensure!(len > 0 || wanted == 0, Value, "cannot choose from an empty population");
        let weights = self.p.map(|p| probabilities(&p?, len)).transpose()?;
        ensure!(
            self.replace || wanted as u64 <= len as u64,
            Value,
            "cannot choose {wanted} of {len} without replacement"
        );
        match (weights, self.replace) {
            (None, true) => filled(&shape, |out| {
                bounded::fill::<_, 64>(stream, (len - 1).max(0) as u64, out, |n| n as i64);
            }),
            (Some(mut weights), true) => filled(&shape, |out| {
                accumulate(&mut weights);
                out.fill_with(|| search(&weights, stream.unit()) as i64);
            }),
            (Some(weights), false) => {
                Array::from_vec(distinct_by_weight(stream, weights, wanted)?, shape)
            }
            (None, false) if stream.is_legacy() => {
                let all = positions(stream.bits, &[usize::try_from(len).unwrap_or(usize::MAX)])?;
                all.slice_axis(0, ..wanted)?.copy()?.into_reshape(shape)
            }
            (None, false) => {
                Array::from_vec(distinct(stream.bits, len, wanted, self.shuffle)?, shape)
            }
        }
    }
}

fn probabilities(p: &Arg<'_>, len: i64) -> Result<Vec<f64>> {
    check_kind("p", p, false)?;
    let weights = vector("p", p, real)?;
    let given = weights.len();
    ensure!(given as i64 == len, Shape, "p has {given} values for a population of {len}");
    // The sum may be a little above 1, and so may one value.
    weights.iter().try_for_each(|&weight| {
        Domain::Probability.check("p", weight.clamp(f64::MIN, 1.0).into())
    })?;
    let epsilon = match p.dtype().map(|dtype| (dtype.kind(), dtype.itemsize())) {
        Some((Kind::Float, 2)) => 1.0 / 1024.0,
        Some((Kind::Float, 4)) => f32::EPSILON.into(),
        _ => f64::EPSILON,
    };
    let sum = compensated_sum(&weights);
    ensure!((sum - 1.0).abs() <= epsilon.sqrt(), Value, "p must add up to 1, not {sum}");
    Ok(weights)
}

/// Turns weights into a distribution function that ends in exactly 1.
fn accumulate(weights: &mut [f64]) {
    let mut total = 0.0;
    for weight in &mut *weights {
        total += *weight;
        *weight = total;
    }
    weights.iter_mut().for_each(|sum| *sum /= total);
}

fn search(sums: &[f64], unit: f64) -> usize {
    sums.partition_point(|&sum| sum <= unit)
}

/// Draws as many as are still wanted, keeps the new ones, takes their weight away, and repeats.
fn distinct_by_weight(
    stream: &mut Stream<'_>,
    mut weights: Vec<f64>,
    wanted: usize,
) -> Result<Vec<i64>> {
    let possible = weights.iter().filter(|&&weight| weight > 0.0).count();
    ensure!(wanted <= possible, Value, "cannot choose {wanted}: only {possible} of p are above 0");
    let (mut chosen, mut sums) = (try_vec(wanted)?, try_vec(weights.len())?);
    while chosen.len() < wanted {
        sums.clone_from(&weights);
        accumulate(&mut sums);
        for _ in chosen.len()..wanted {
            let place = search(&sums, stream.unit());
            if std::mem::take(&mut weights[place]) > 0.0 {
                chosen.push(place as i64);
            }
        }
    }
    Ok(chosen)
}

/// A large share of a large population is the end of a shuffle. Others take Floyd's algorithm, which
/// needs no memory for the population, but leaves an order that is not random.
fn distinct(bits: &mut BitGenerator, len: i64, wanted: usize, shuffle: bool) -> Result<Vec<i64>> {
    let mut up_to = |last: u64| Pieces::new(64).draw(bits, last, false);
    let is_large = len > 10_000 && wanted as i64 > len / if shuffle { 50 } else { 20 };
    let mut pool =
        try_vec(if is_large { usize::try_from(len).unwrap_or(usize::MAX) } else { wanted })?;
    if is_large {
        pool.extend(0..len);
    } else {
        let mut taken = FxHashSet::default();
        taken
            .try_reserve(wanted)
            .map_err(|_| err!(OutOfMemory, "cannot allocate a set of {wanted}"))?;
        for last in len - wanted as i64..len {
            let drawn = up_to(last as u64) as i64;
            let new = if taken.contains(&drawn) { last } else { drawn };
            taken.insert(new);
            pool.push(new);
        }
    }
    let first = pool.len() - wanted;
    if is_large || shuffle {
        (first..pool.len()).rev().for_each(|i| pool.swap(i, up_to(i as u64) as usize));
    }
    pool.drain(..first);
    pool.shrink_to_fit();
    Ok(pool)
}
