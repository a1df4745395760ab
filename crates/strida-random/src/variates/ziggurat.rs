//! Normal and exponential variates by Marsaglia and Tsang's ziggurat (2000).
//!
//! The density is covered by 256 layers of equal area. One word picks a layer and a position across
//! it. About 99 times in 100 the position is in the layer's core, which lies wholly under the curve,
//! and is the result. Otherwise it is in the wedge at the layer's end, and a random height decides;
//! or, for the lowest layer, it stands for the tail, which has a sampler of its own.

use num_traits::Float;
use strida_array::Element;

use crate::BitGenerator;
use crate::bits::BLOCK;
use crate::generated::ziggurats::{EXPONENTIAL_F32, EXPONENTIAL_F64, NORMAL_F32, NORMAL_F64};

/// The layers, with the lowest at place 0 and the others from the top down.
pub struct Ziggurat<T> {
    /// Where the tail starts.
    pub tail: T,
    /// The number of positions in each core.
    pub core: [u64; 256],
    /// The distance between positions.
    pub step: [T; 256],
    /// The density at each layer's outer end. Place 0 has the peak.
    pub height: [T; 256],
}

/// A float type that variates are made in. Each takes words of its own width.
pub trait Real: Float + Element + Into<f64> {
    type Word: Copy + Default + Into<u64>;

    const NORMAL: &'static Ziggurat<Self>;
    const EXPONENTIAL: &'static Ziggurat<Self>;
    /// The number of bits in the significand.
    const DIGITS: u32;

    fn of(value: f64) -> Self;
    fn word(bits: &mut BitGenerator) -> Self::Word;
    fn fill_words(bits: &mut BitGenerator, out: &mut [Self::Word]);
    /// A word as a value in `[0, 1)`.
    fn unit(bits: &BitGenerator, word: Self::Word) -> Self;
    fn fill_units(bits: &mut BitGenerator, out: &mut [Self]);
}

impl Real for f64 {
    type Word = u64;

    const NORMAL: &'static Ziggurat<Self> = &NORMAL_F64;
    const EXPONENTIAL: &'static Ziggurat<Self> = &EXPONENTIAL_F64;
    const DIGITS: u32 = Self::MANTISSA_DIGITS;

    fn of(value: f64) -> Self {
        value
    }

    fn word(bits: &mut BitGenerator) -> u64 {
        bits.u64()
    }

    fn fill_words(bits: &mut BitGenerator, out: &mut [u64]) {
        bits.fill_u64(out);
    }

    fn unit(bits: &BitGenerator, word: u64) -> Self {
        bits.to_f64(word)
    }

    fn fill_units(bits: &mut BitGenerator, out: &mut [Self]) {
        bits.fill_f64(out);
    }
}

impl Real for f32 {
    type Word = u32;

    const NORMAL: &'static Ziggurat<Self> = &NORMAL_F32;
    const EXPONENTIAL: &'static Ziggurat<Self> = &EXPONENTIAL_F32;
    const DIGITS: u32 = Self::MANTISSA_DIGITS;

    fn of(value: f64) -> Self {
        value as Self
    }

    fn word(bits: &mut BitGenerator) -> u32 {
        bits.u32()
    }

    fn fill_words(bits: &mut BitGenerator, out: &mut [u32]) {
        bits.fill_u32(out);
    }

    fn unit(_: &BitGenerator, word: u32) -> Self {
        (word >> 8) as Self / (1 << 24) as Self
    }

    fn fill_units(bits: &mut BitGenerator, out: &mut [Self]) {
        let mut words = [0; BLOCK];
        for block in out.chunks_mut(BLOCK) {
            bits.fill_u32(&mut words[..block.len()]);
            block.iter_mut().zip(&words).for_each(|(value, &word)| *value = Self::unit(bits, word));
        }
    }
}

/// Uniform values from the rest of a block of words, and then from the generator.
pub struct Units<'a, T: Real> {
    ahead: &'a [T::Word],
    bits: &'a mut BitGenerator,
}

impl<T: Real> Units<'_, T> {
    fn next(&mut self) -> T {
        let word = self.ahead.split_off_first().map_or_else(|| T::word(self.bits), |word| *word);
        T::unit(self.bits, word)
    }

    fn exponential(&mut self) -> T {
        -(-self.next()).ln_1p()
    }

    /// A height within `layer`, which is not the lowest.
    fn height(&mut self, table: &Ziggurat<T>, layer: usize) -> T {
        (table.height[layer - 1] - table.height[layer]) * self.next() + table.height[layer]
    }
}

/// A density that has a ziggurat.
pub trait Curve<T: Real> {
    /// The point that `word` stands for, and whether that is in a core.
    fn point(word: u64) -> (T, bool);

    /// The result for a point outside the cores, unless it is rejected.
    fn edge(word: u64, units: &mut Units<'_, T>) -> Option<T>;

    #[inline]
    fn sample(bits: &mut BitGenerator) -> T {
        loop {
            let word = T::word(bits).into();
            if let (x, true) = Self::point(word) {
                return x;
            }
            if let Some(x) = Self::edge(word, &mut Units { ahead: &[], bits }) {
                return x;
            }
        }
    }

    fn fill(bits: &mut BitGenerator, mut out: &mut [T]) {
        if let [only] = out {
            return *only = Self::sample(bits);
        }
        let mut block = [T::Word::default(); BLOCK];
        while !out.is_empty() {
            let words = &mut block[..out.len().min(BLOCK)];
            T::fill_words(bits, words);
            let mut units = Units::<T> { ahead: words, bits };
            loop {
                let run = write_cores::<T, Self>(units.ahead, out);
                (out, units.ahead) = (&mut out[run..], &units.ahead[run..]);
                let Some((&word, rest)) = units.ahead.split_first() else { break };
                units.ahead = rest;
                if let Some(x) = Self::edge(word.into(), &mut units) {
                    out[0] = x;
                    out = &mut out[1..];
                }
            }
        }
    }
}

/// Writes the points of the leading words that are in cores, and counts them.
#[inline(always)]
fn write_cores<T: Real, C: Curve<T> + ?Sized>(words: &[T::Word], out: &mut [T]) -> usize {
    let out = &mut out[..words.len()];
    for (place, (value, &word)) in out.iter_mut().zip(words).enumerate() {
        let (x, true) = C::point(word.into()) else { return place };
        *value = x;
    }
    words.len()
}

/// From the lowest bits up, a word has the layer, the sign and the position.
pub struct Normal;

impl<T: Real> Curve<T> for Normal {
    #[inline(always)]
    fn point(word: u64) -> (T, bool) {
        let (layer, position) = (word as u8 as usize, word >> 9 & ((1 << (T::DIGITS - 1)) - 1));
        // A branch on the sign would be mispredicted half of the time.
        let sign = T::of([1.0, -1.0][(word >> 8 & 1) as usize]);
        let x = T::of(position as i64 as f64) * T::NORMAL.step[layer] * sign;
        (x, position < T::NORMAL.core[layer])
    }

    #[cold]
    fn edge(word: u64, units: &mut Units<'_, T>) -> Option<T> {
        let (table, layer) = (T::NORMAL, word as u8 as usize);
        if layer > 0 {
            let (x, _): (T, _) = Self::point(word);
            let exact: f64 = x.into();
            return (units.height(table, layer).into() < (-0.5 * exact * exact).exp()).then_some(x);
        }
        // Marsaglia's method for the tail (1964). NumPy takes its sign from within the position.
        loop {
            let (beyond, y) = (table.tail.recip() * units.exponential(), units.exponential());
            if y + y > beyond * beyond {
                let x = table.tail + beyond;
                return Some(if word >> 17 & 1 == 1 { -x } else { x });
            }
        }
    }
}

/// The position is at the top of a word, and the layer just below.
pub struct Exponential;

impl Exponential {
    #[inline(always)]
    fn split<T: Real>(word: u64) -> (usize, u64) {
        let used = word >> if size_of::<T>() == 8 { 3 } else { 1 };
        (used as u8 as usize, used >> 8)
    }
}

impl<T: Real> Curve<T> for Exponential {
    #[inline(always)]
    fn point(word: u64) -> (T, bool) {
        let (table, (layer, position)) = (T::EXPONENTIAL, Self::split::<T>(word));
        (T::of(position as i64 as f64) * table.step[layer], position < table.core[layer])
    }

    #[cold]
    fn edge(word: u64, units: &mut Units<'_, T>) -> Option<T> {
        let (table, (x, _)): (_, (T, _)) = (T::EXPONENTIAL, Self::point(word));
        match Self::split::<T>(word) {
            (0, _) => Some(table.tail + units.exponential()),
            (layer, _) => (units.height(table, layer) < (-x).exp()).then_some(x),
        }
    }
}
