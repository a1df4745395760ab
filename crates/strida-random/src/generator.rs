//! The two kinds of generator, and their methods other than the distributions of one variable.

use std::convert::Infallible;

use rand_core::{SeedableRng, TryRng};
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, Integers, IntoAxes, Order, Result, asarray,
};
use strida_dtype::err;
use strida_memory::try_collect;

use crate::parameter::given;
use crate::variates::standard::normal;
use crate::{
    Algorithm, BitGenerator, Choice, MultivariateHypergeometric, RandomIntegers, SeedSequence,
    Stream,
};

/// A PCG64 [`Generator`] with the stream of NumPy's `default_rng(seed)`.
///
/// For an unpredictable one, pass [`SeedSequence::from_os`].
///
/// ```
/// let draws = strida::random::default_rng(42).random(2)?;
/// assert_eq!(draws.to_vec::<f64>()?, [0.7739560485559633, 0.4388784397520523]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn default_rng(seed: impl Into<SeedSequence>) -> Generator {
    Generator::new(Algorithm::default(), seed)
}

/// NumPy's `Generator`: all the distributions, on any [`BitGenerator`].
///
/// It is a [`rand_core::Rng`] too, which is the way to other crates' distributions:
///
/// ```
/// use rand::RngExt;
///
/// let mut rng = strida::random::default_rng(42);
/// let heights = rng.normal(170.0, 8.0, 1000)?;
/// let one: usize = rng.random_range(0..1000);
/// assert!(heights.at::<f64>(one)? > 100.0);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator {
    bits: BitGenerator,
    seed: Option<SeedSequence>,
}

impl Generator {
    /// NumPy's `Generator(Algorithm(seed))`.
    pub fn new(algorithm: Algorithm, seed: impl Into<SeedSequence>) -> Self {
        let seed = seed.into();
        let bits = BitGenerator::seeded(algorithm, &mut seed.words());
        Self { bits, seed: Some(seed) }
    }

    /// Generators of the same algorithm with independent streams, such as one for each thread.
    ///
    /// They come from the seed, so one that was made from a bare [`BitGenerator`] has none to give.
    pub fn spawn(&mut self, n_children: usize) -> Result<Vec<Self>> {
        let seed = self.seed.as_mut().ok_or_else(|| {
            err!(Unsupported, "a generator that was not made from a seed cannot spawn")
        })?;
        let child = |seed| Ok(Self::new(self.bits.algorithm(), seed));
        try_collect(seed.spawn(n_children)?.into_iter().map(child))
    }

    /// The seed, unless this was made from a bare [`BitGenerator`].
    pub fn seed_seq(&self) -> Option<&SeedSequence> {
        self.seed.as_ref()
    }
}

impl From<BitGenerator> for Generator {
    fn from(bits: BitGenerator) -> Self {
        Self { bits, seed: None }
    }
}

impl<'a> From<&'a mut Generator> for Stream<'a> {
    #[inline]
    fn from(generator: &'a mut Generator) -> Self {
        Self::new(&mut generator.bits)
    }
}

/// NumPy's legacy generator, for repeating the results of programs that call `numpy.random.seed`.
///
/// It has the methods of [`Generator`], with older algorithms that NumPy will never change. NumPy's
/// `rand`, `randn` and `randint` are [`random`](Self::random),
/// [`standard_normal`](Self::standard_normal) and [`integers`](Self::integers).
///
/// ```
/// let mut legacy = strida::random::RandomState::new(0); // numpy.random.seed(0)
/// assert_eq!(legacy.random(())?.item::<f64>()?, 0.5488135039273248);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RandomState {
    bits: BitGenerator,
    spare_normal: Option<f64>,
}

impl RandomState {
    /// NumPy's `RandomState(seed)`. For other seeds and algorithms, convert a [`BitGenerator`].
    pub fn new(seed: u32) -> Self {
        BitGenerator::legacy(seed).into()
    }

    /// The unused one of the last pair of normal values. With the bit generator, it is the whole state.
    pub fn spare_normal(&self) -> Option<f64> {
        self.spare_normal
    }

    /// Restores the [`spare_normal`](Self::spare_normal).
    pub fn set_spare_normal(&mut self, value: Option<f64>) {
        self.spare_normal = value;
    }
}

impl From<BitGenerator> for RandomState {
    fn from(bits: BitGenerator) -> Self {
        Self { bits, spare_normal: None }
    }
}

impl<'a> From<&'a mut RandomState> for Stream<'a> {
    #[inline]
    fn from(state: &'a mut RandomState) -> Self {
        Self::legacy(&mut state.bits, &mut state.spare_normal)
    }
}

macro_rules! on_each {
    ([$($owner:ty),+] $methods:tt) => { $(impl $owner $methods)+ };
}

on_each!([Generator, RandomState, Stream<'_>] {
    /// Uniform int64 values from `low` up to, but not including, `high`. The bounds broadcast to
    /// `size`, and `()` means their own shape. [`RandomIntegers`] has more choices.
    #[doc(alias = "randint")]
    pub fn integers(
        &mut self,
        low: impl ArrayLike,
        high: impl ArrayLike,
        size: impl Integers,
    ) -> Result<Array> {
        let integers = RandomIntegers::new(self, low, high);
        match given(&size.to_shape()?) {
            Some(size) => integers.size(size).run(),
            None => integers.run(),
        }
    }

    /// The next value of [`random`](Self::random), without the cost of an array.
    #[inline]
    pub fn next_random(&mut self) -> f64 {
        Stream::from(self).unit()
    }

    /// The next value of [`standard_normal`](Self::standard_normal), without the cost of an array.
    pub fn next_standard_normal(&mut self) -> f64 {
        normal(&mut Stream::from(self))
    }

    /// Uniform bytes.
    pub fn bytes(&mut self, length: usize) -> Result<Vec<u8>> {
        Stream::from(self).byte_vec(length)
    }

    /// A sample, with replacement, of the rows of an array or of the integers below an integer.
    /// [`Choice`] has weights, other axes, and samples without replacement.
    pub fn choice(&mut self, a: impl ArrayLike, size: impl Integers) -> Result<Array> {
        Choice::new(self, a).size(size).run()
    }

    /// Puts the slices along `axis` in a random order, in place. For axis 0, those are the rows.
    pub fn shuffle(&mut self, x: &mut ArrayRef, axis: impl AxisInt) -> Result<()> {
        Stream::from(self).shuffle_slices(x, axis.to_isize())
    }

    /// A [shuffled](Self::shuffle) copy of an array, or the integers below an integer, shuffled.
    pub fn permutation(&mut self, x: impl ArrayLike, axis: impl AxisInt) -> Result<Array> {
        Stream::from(self).shuffled_slices(&x.to_arg()?, axis.to_isize())
    }

    /// Shuffles each lane along `axis` by itself, or with `..` all the elements, in place.
    pub fn permute(&mut self, x: &mut ArrayRef, axis: impl IntoAxes) -> Result<()> {
        Stream::from(self).shuffle_lanes(x, &axis.into_axes())
    }

    /// A [permuted](Self::permute) copy.
    pub fn permuted(&mut self, x: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
        let mut copy = asarray(&x)?.copy_in(Order::K)?;
        self.permute(&mut copy, axis)?;
        Ok(copy)
    }

    /// How often each outcome comes up in `n` trials. The outcomes' chances lie along the last axis
    /// of `pvals`, whose other axes broadcast with `n` to `size`. The last outcome has whatever
    /// chance the others leave.
    pub fn multinomial(
        &mut self,
        n: impl ArrayLike,
        pvals: impl ArrayLike,
        size: impl Integers,
    ) -> Result<Array> {
        let size = size.to_shape()?;
        Stream::from(self).multinomial_counts(&n.to_arg()?, &pvals.to_arg()?, given(&size))
    }

    /// Normal vectors with a `mean` and a covariance matrix, which must be symmetric and positive
    /// semidefinite. It needs the feature `linalg`, as does
    /// [`MultivariateNormal`](crate::MultivariateNormal), which has more choices.
    #[cfg(feature = "linalg")]
    pub fn multivariate_normal(
        &mut self,
        mean: impl ArrayLike,
        cov: impl ArrayLike,
        size: impl Integers,
    ) -> Result<Array> {
        let normal = crate::MultivariateNormal::new(mean, cov, crate::Factorization::Svd)?;
        if !normal.is_valid(1e-8) {
            return Err(err!(Value, "the covariance is not symmetric and positive semidefinite"));
        }
        normal.sample(self, size)
    }

    /// Vectors of shares that add up to 1, with means in proportion to `alpha`.
    pub fn dirichlet(&mut self, alpha: impl ArrayLike, size: impl Integers) -> Result<Array> {
        Stream::from(self).dirichlet_shares(&alpha.to_arg()?, &size.to_shape()?)
    }

    /// How many of each colour are among `nsample` items that are drawn without replacement, from
    /// an urn with so many of each. [`MultivariateHypergeometric`] has another method.
    pub fn multivariate_hypergeometric(
        &mut self,
        colors: impl ArrayLike,
        nsample: i64,
        size: impl Integers,
    ) -> Result<Array> {
        MultivariateHypergeometric::new(self, &colors, nsample).size(size).run()
    }
});

on_each!([Generator, RandomState] {
    /// The source of the bits, which has the state.
    pub fn bit_generator(&self) -> &BitGenerator {
        &self.bits
    }

    /// The source of the bits, to advance or replace.
    pub fn bit_generator_mut(&mut self) -> &mut BitGenerator {
        &mut self.bits
    }
});

macro_rules! rand_core_traits {
    ($($owner:ty: |$this:ident| $bits:expr;)+) => {$(
        impl TryRng for $owner {
            type Error = Infallible;

            #[inline]
            fn try_next_u32(&mut self) -> Result<u32, Infallible> {
                let $this = self;
                Ok($bits.u32())
            }

            #[inline]
            fn try_next_u64(&mut self) -> Result<u64, Infallible> {
                let $this = self;
                Ok($bits.u64())
            }

            fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
                let $this = self;
                $bits.fill_u8(bytes);
                Ok(())
            }
        }
    )+};
}

rand_core_traits! {
    BitGenerator: |bits| bits;
    Generator: |generator| generator.bits;
    RandomState: |state| state.bits;
}

/// Both ways give what [`default_rng`] makes of the seed, as a little-endian integer.
impl SeedableRng for Generator {
    type Seed = [u8; 16];

    fn from_seed(seed: Self::Seed) -> Self {
        default_rng(SeedSequence::new(u128::from_le_bytes(seed)))
    }

    fn seed_from_u64(seed: u64) -> Self {
        default_rng(seed)
    }
}

/// The algorithm is PCG64, seeded as for a [`Generator`].
impl SeedableRng for BitGenerator {
    type Seed = [u8; 16];

    fn from_seed(seed: Self::Seed) -> Self {
        Generator::from_seed(seed).bits
    }

    fn seed_from_u64(seed: u64) -> Self {
        default_rng(seed).bits
    }
}
