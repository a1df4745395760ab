//! Reproducible inputs.

use strida::{Array, Result};

/// A stream of pseudo-random arrays (SplitMix64).
#[derive(Debug, Default)]
pub struct Data(u64);

impl Data {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Uniform values from `low` up to `high`, cast to `dtype`.
    pub fn between(&mut self, low: f64, high: f64, shape: &[usize], dtype: &str) -> Result<Array> {
        Array::from_fn(shape, |_| low + (high - low) * self.next())?.astype(dtype)
    }

    /// Uniform values from 1 up to 100, cast to `dtype`.
    pub fn of(&mut self, shape: &[usize], dtype: &str) -> Result<Array> {
        self.between(1.0, 100.0, shape, dtype)
    }

    /// `count` arrays like those of [`of`](Self::of).
    pub fn several(&mut self, count: usize, shape: &[usize], dtype: &str) -> Result<Vec<Array>> {
        (0..count).map(|_| self.of(shape, dtype)).collect()
    }

    /// Standard normal values.
    pub fn normal(&mut self, len: usize) -> Result<Array> {
        let draw = |_: &[usize]| {
            (-2.0 * (1.0 - self.next()).ln()).sqrt() * (std::f64::consts::TAU * self.next()).cos()
        };
        Array::from_fn(len, draw)?.copy()
    }

    /// A mask with half of its elements set, at random.
    pub fn mask(&mut self, len: usize) -> Result<Array> {
        Array::from_fn(len, |_| self.next() < 0.5)?.copy()
    }

    /// The starts of runs of 1 to `longest` elements that cover `len`.
    pub fn run_starts(&mut self, len: usize, longest: usize) -> Array {
        let step = |start: &i64| Some(start + 1 + (self.next() * longest as f64) as i64);
        std::iter::successors(Some(0), step).take_while(|&start| start < len as i64).collect()
    }
}
