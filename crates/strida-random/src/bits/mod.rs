//! The bit generators, behind one type.
//!
//! They are written here, though crates have some of them, because NumPy's `state` shows every field,
//! and because filling a slice at once is where the speed comes from. The algorithm is matched once
//! for a slice, and once for each word that is drawn alone.

mod pcg;
mod philox;
mod sfc;
mod twister;

use std::fmt;
use std::str::FromStr;

use strida_array::{Array, Error, Integers, Result};
use strida_dtype::{ensure, err};

use self::pcg::Pcg;
use self::philox::Philox;
use self::sfc::Sfc;
use self::twister::Twister;
use crate::SeedSequence;
use crate::parameter::filled;

/// How many words a sampler draws at a time, to work on while they are in the cache.
pub const BLOCK: usize = 256;

/// The distance between the uniform values of float64.
const ULP: f64 = 1.0 / (1_u64 << 53) as f64;

/// An algorithm that gives 64 bits at a time.
trait Core {
    fn next(&mut self) -> u64;

    /// A word's upper 53 bits as a value in `[0, 1)`. Only AVX-512 converts such integers in vectors, so
    /// 52 of them become the fraction of a float, and the last is added. Both steps are exact.
    #[inline(always)]
    fn to_f64(word: u64) -> f64 {
        let last = (word >> 11 & 1).wrapping_neg() & ULP.to_bits();
        f64::from_bits(word >> 12 | 1_f64.to_bits()) - 1.0 + f64::from_bits(last)
    }

    #[inline(always)]
    fn fill<T>(&mut self, out: &mut [T], convert: impl Fn(u64) -> T) {
        out.fill_with(|| convert(self.next()));
    }

    #[inline(never)]
    fn fill_f64(&mut self, out: &mut [f64]) {
        self.fill(out, Self::to_f64);
    }
}

/// The algorithms of NumPy's bit generators. Each parses from, and prints as, the name of its class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// `PCG64`, the default.
    #[default]
    Pcg64,
    /// `PCG64DXSM`, whose stronger output suits a very large number of parallel streams.
    Pcg64Dxsm,
    /// `MT19937`, the Mersenne Twister, which [`RandomState`](crate::RandomState) uses.
    Mt19937,
    /// `Philox`, which enciphers a counter, so that each key is a stream of its own.
    Philox,
    /// `SFC64`, which is quick but cannot jump.
    Sfc64,
}

impl Algorithm {
    const ALL: [Self; 5] = [Self::Pcg64, Self::Pcg64Dxsm, Self::Mt19937, Self::Philox, Self::Sfc64];

    /// How many 32-bit words [`BitGenerator::from_seed_words`] takes.
    pub fn seed_words(self) -> usize {
        match self {
            Self::Pcg64 | Self::Pcg64Dxsm => 8,
            Self::Mt19937 => twister::WORDS,
            Self::Philox => 4,
            Self::Sfc64 => 6,
        }
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"][*self as usize])
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|one| one.to_string() == name).ok_or_else(|| {
            let known = Self::ALL.map(|one| one.to_string()).join(", ");
            err!(Value, "there is no bit generator '{name}'; there are {known}")
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum AnyCore {
    Pcg64(Pcg<false>),
    Pcg64Dxsm(Pcg<true>),
    Mt19937(Twister),
    Philox(Philox),
    Sfc64(Sfc),
}

macro_rules! with_core {
    ($any:expr, |$core:ident| $work:expr) => {
        match $any {
            AnyCore::Pcg64($core) => $work,
            AnyCore::Pcg64Dxsm($core) => $work,
            AnyCore::Mt19937($core) => $work,
            AnyCore::Philox($core) => $work,
            AnyCore::Sfc64($core) => $work,
        }
    };
}

/// A source of random bits: one of NumPy's [algorithms](Algorithm), and its state.
///
/// ```
/// use strida::random::{Algorithm, BitGenerator, Generator};
///
/// let bits = BitGenerator::new(Algorithm::Philox, 7);
/// let mut elsewhere = Generator::from(bits.jumped(1)?); // 2^128 blocks further on
///
/// let saved = elsewhere.bit_generator().state();
/// let mut restored = Generator::from(BitGenerator::from_state(Algorithm::Philox, &saved)?);
/// assert_eq!(elsewhere.random(5)?, restored.random(5)?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitGenerator {
    core: AnyCore,
    /// The upper half of the last word that was split for 32-bit draws, and whether it is unused.
    half: u32,
    has_half: bool,
}

fn wide(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

impl BitGenerator {
    /// The bit generator that NumPy's class of this algorithm makes of `seed`.
    pub fn new(algorithm: Algorithm, seed: impl Into<SeedSequence>) -> Self {
        Self::seeded(algorithm, &mut seed.into().words())
    }

    /// As [`new`](Self::new), with [so many](Algorithm::seed_words) well-mixed words of your own.
    pub fn from_seed_words(algorithm: Algorithm, words: &[u32]) -> Result<Self> {
        let (given, wanted) = (words.len(), algorithm.seed_words());
        ensure!(given == wanted, Value, "{algorithm} is seeded with {wanted} words, not {given}");
        Ok(Self::seeded(algorithm, &mut words.iter().copied()))
    }

    pub(crate) fn seeded(algorithm: Algorithm, words: &mut dyn Iterator<Item = u32>) -> Self {
        let mut short = || words.next().unwrap_or_default();
        let mut long = || u64::from(short()) | u64::from(short()) << 32;
        let mut longer = || wide(long(), long());
        Self::of(match algorithm {
            Algorithm::Pcg64 => AnyCore::Pcg64(Pcg::new(longer(), longer())),
            Algorithm::Pcg64Dxsm => AnyCore::Pcg64Dxsm(Pcg::new(longer(), longer())),
            Algorithm::Mt19937 => AnyCore::Mt19937(Twister::new(short)),
            Algorithm::Philox => AnyCore::Philox(Philox::new([long(), long()], [0; 4])),
            Algorithm::Sfc64 => AnyCore::Sfc64(Sfc::new([long(), long(), long()])),
        })
    }

    fn of(core: AnyCore) -> Self {
        Self { core, half: 0, has_half: false }
    }

    /// Philox with a key and a counter, each with its lowest word first.
    pub fn philox(key: [u64; 2], counter: [u64; 4]) -> Self {
        Self::of(AnyCore::Philox(Philox::new(key, counter)))
    }

    /// The Mersenne Twister as `numpy.random.seed` seeds it with an integer.
    pub fn legacy(seed: u32) -> Self {
        Self::of(AnyCore::Mt19937(Twister::from_word(seed)))
    }

    /// The Mersenne Twister as `numpy.random.seed` seeds it with a list, which must not be empty.
    pub fn legacy_from_words(seed: &[u32]) -> Result<Self> {
        ensure!(!seed.is_empty(), Value, "the seed must have at least one word");
        Ok(Self::of(AnyCore::Mt19937(Twister::from_words(seed))))
    }

    /// Which algorithm this is.
    pub fn algorithm(&self) -> Algorithm {
        match self.core {
            AnyCore::Pcg64(_) => Algorithm::Pcg64,
            AnyCore::Pcg64Dxsm(_) => Algorithm::Pcg64Dxsm,
            AnyCore::Mt19937(_) => Algorithm::Mt19937,
            AnyCore::Philox(_) => Algorithm::Philox,
            AnyCore::Sfc64(_) => Algorithm::Sfc64,
        }
    }

    /// The whole state, for [`from_state`](Self::from_state). It has the fields of NumPy's `state`:
    ///
    /// | Algorithm | Words |
    /// |---|---|
    /// | PCG64, PCG64DXSM | `state` (2, the lower first), `inc` (2), `has_uint32`, `uinteger` |
    /// | MT19937 | `key` (624), `pos` |
    /// | Philox | `counter` (4), `key` (2), `buffer` (4), `buffer_pos`, `has_uint32`, `uinteger` |
    /// | SFC64 | `state` (4), `has_uint32`, `uinteger` |
    pub fn state(&self) -> Vec<u64> {
        let split = |number: u128| [number as u64, (number >> 64) as u64];
        let own = match &self.core {
            AnyCore::Pcg64(Pcg { state, increment })
            | AnyCore::Pcg64Dxsm(Pcg { state, increment }) => {
                [split(*state), split(*increment)].concat()
            }
            AnyCore::Mt19937(Twister { key, used }) => {
                return key.iter().map(|&word| word.into()).chain([*used as u64]).collect();
            }
            AnyCore::Philox(Philox { counter, key, block, used }) => {
                [&counter[..], key, block, &[*used as u64]].concat()
            }
            AnyCore::Sfc64(Sfc(state)) => state.to_vec(),
        };
        [own, vec![self.has_half.into(), self.half.into()]].concat()
    }

    /// The bit generator that had this [`state`](Self::state).
    pub fn from_state(algorithm: Algorithm, state: &[u64]) -> Result<Self> {
        let at_most = |word: u64, most: u32, name: &str| -> Result<u32> {
            ensure!(word <= most.into(), Value, "{name} must be at most {most}, not {word}");
            Ok(word as u32)
        };
        let (core, has_half, half) = match (algorithm, state) {
            (Algorithm::Pcg64 | Algorithm::Pcg64Dxsm, &[a, b, c, d, has_half, half]) => {
                let (state, increment) = (wide(b, a), wide(d, c));
                // Samplers that reject would never finish on a stream of zeros.
                ensure!(state | increment != 0, Value, "state and inc cannot both be zero");
                let core = match algorithm {
                    Algorithm::Pcg64 => AnyCore::Pcg64(Pcg { state, increment }),
                    _ => AnyCore::Pcg64Dxsm(Pcg { state, increment }),
                };
                (core, has_half, half)
            }
            (Algorithm::Mt19937, [words @ .., used]) if words.len() == twister::WORDS => {
                let mut key = Box::new([0; twister::WORDS]);
                for (slot, &word) in key.iter_mut().zip(words) {
                    *slot = at_most(word, u32::MAX, "a word of the key")?;
                }
                let used = at_most(*used, twister::WORDS as u32, "pos")? as usize;
                let twister = Twister { key, used };
                ensure!(!twister.is_stuck(), Value, "the key cannot be all zeros");
                (AnyCore::Mt19937(twister), 0, 0)
            }
            (
                Algorithm::Philox,
                &[c0, c1, c2, c3, k0, k1, b0, b1, b2, b3, used, has_half, half],
            ) => {
                let (counter, key, block) = ([c0, c1, c2, c3], [k0, k1], [b0, b1, b2, b3]);
                ensure!(
                    (1..=4).contains(&used),
                    Value,
                    "buffer_pos must be between 1 and 4, not {used}"
                );
                let used = used as usize;
                (AnyCore::Philox(Philox { counter, key, block, used }), has_half, half)
            }
            (Algorithm::Sfc64, &[a, b, c, counter, has_half, half]) => {
                (AnyCore::Sfc64(Sfc([a, b, c, counter])), has_half, half)
            }
            _ => return Err(err!(Value, "{} words are not a state of {algorithm}", state.len())),
        };
        Ok(Self { core, half: at_most(half, u32::MAX, "uinteger")?, has_half: has_half != 0 })
    }

    /// Skips `delta` words of a PCG, or `delta` blocks of four words of Philox. The others cannot.
    pub fn advance(&mut self, delta: u128) -> Result<()> {
        match &mut self.core {
            AnyCore::Pcg64(core) => core.advance(delta),
            AnyCore::Pcg64Dxsm(core) => core.advance(delta),
            AnyCore::Philox(core) => core.advance([delta as u64, (delta >> 64) as u64, 0, 0]),
            _ => return Err(err!(Unsupported, "{} cannot advance", self.algorithm())),
        }
        (self.half, self.has_half) = (0, false);
        Ok(())
    }

    /// A copy that is so many jumps further on, each too long for any program to catch up with.
    ///
    /// SFC64 cannot jump. MT19937 takes about a millisecond for each jump.
    pub fn jumped(&self, jumps: u128) -> Result<Self> {
        let mut core = self.core.clone();
        match &mut core {
            AnyCore::Pcg64(core) => core.advance(jumps.wrapping_mul(pcg::JUMP)),
            AnyCore::Pcg64Dxsm(core) => core.advance(jumps.wrapping_mul(pcg::JUMP)),
            AnyCore::Mt19937(core) => (0..jumps).for_each(|_| core.jump()),
            AnyCore::Philox(core) => core.advance([0, 0, jumps as u64, (jumps >> 64) as u64]),
            AnyCore::Sfc64(_) => return Err(err!(Unsupported, "SFC64 cannot jump")),
        }
        Ok(Self::of(core))
    }

    /// The algorithm's own outputs, as uint64. Those of MT19937 have 32 bits.
    pub fn random_raw(&mut self, size: impl Integers) -> Result<Array> {
        filled(&size.to_shape()?, |out| match &mut self.core {
            AnyCore::Mt19937(core) => core.fill_groups(out, |[word]| word.into()),
            _ => self.fill_u64(out),
        })
    }

    #[inline]
    pub(crate) fn u64(&mut self) -> u64 {
        with_core!(&mut self.core, |core| core.next())
    }

    #[inline]
    pub(crate) fn u32(&mut self) -> u32 {
        if let AnyCore::Mt19937(core) = &mut self.core {
            return core.next_u32();
        }
        self.has_half = !self.has_half;
        if !self.has_half {
            return self.half;
        }
        let word = self.u64();
        self.half = (word >> 32) as u32;
        word as u32
    }

    /// The value in `[0, 1)` that this algorithm makes of one of its words.
    #[inline(always)]
    pub(crate) fn to_f64(&self, word: u64) -> f64 {
        match self.core {
            AnyCore::Mt19937(_) => Twister::to_f64(word),
            _ => Sfc::to_f64(word),
        }
    }

    pub(crate) fn fill_u64(&mut self, out: &mut [u64]) {
        with_core!(&mut self.core, |core| core.fill(out, |word| word));
    }

    pub(crate) fn fill_f64(&mut self, out: &mut [f64]) {
        with_core!(&mut self.core, |core| core.fill_f64(out));
    }

    /// Uses 32-bit words, lowest byte first, and drops the rest of the last.
    pub(crate) fn fill_u8(&mut self, out: &mut [u8]) {
        let mut words = [0; BLOCK];
        for block in out.chunks_mut(4 * BLOCK) {
            self.fill_u32(&mut words[..block.len().div_ceil(4)]);
            block.copy_from_slice(&words.map(u32::to_le_bytes).as_flattened()[..block.len()]);
        }
    }

    pub(crate) fn fill_u32(&mut self, out: &mut [u32]) {
        if let AnyCore::Mt19937(core) = &mut self.core {
            return core.fill_groups(out, |[word]| word);
        }
        let (first, out) = out.split_at_mut(out.len().min(self.has_half.into()));
        first.fill_with(|| self.u32());
        let (pairs, last) = out.as_chunks_mut();
        with_core!(&mut self.core, |core| core.fill(pairs, |w| [w as u32, (w >> 32) as u32]));
        self.half = pairs.last().map_or(self.half, |pair| pair[1]);
        last.fill_with(|| self.u32());
    }
}
