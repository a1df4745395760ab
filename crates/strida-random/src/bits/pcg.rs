//! O'Neill's permuted congruential generators: a 128-bit linear congruence, and a scrambled output.

use std::hint::black_box;

use super::{Core, wide};
use crate::wide::vectorized;

const FULL_MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
const CHEAP_MULTIPLIER: u64 = 0xda94_2042_e4dd_58b5;

/// The period over the golden ratio, so that successive jumps land far from each other.
pub const JUMP: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

/// How many successive states a fill steps side by side. It is a power of two.
const LANES: usize = 16;

/// The map `x -> multiplier * x + increment`, modulo 2^128.
#[derive(Clone, Copy)]
struct Step {
    multiplier: u128,
    increment: u128,
}

impl Step {
    #[inline(always)]
    fn apply(self, state: u128) -> u128 {
        state.wrapping_mul(self.multiplier).wrapping_add(self.increment)
    }

    /// The same map on halves of states, from multiplications of at most 64 bits, which vectors have.
    #[inline(always)]
    fn narrow(self) -> impl Fn((u64, u64)) -> (u64, u64) {
        let ((m_high, m_low), (c_high, c_low)) = (halves(self.multiplier), halves(self.increment));
        // If the compiler saw where the digits come from, it would put the wide product back.
        let [m, n, c, d] =
            black_box([m_low >> 32, m_low, c_low >> 32, c_low].map(|x| x as u32)).map(u64::from);
        move |(high, low)| {
            // Long multiplication in base 2^32. Each product has room for two more digits.
            let (a, b) = (low >> 32, low & 0xffff_ffff);
            let first = b * n + d;
            let second = a * n + c + (first >> 32);
            let third = b * m + (second & 0xffff_ffff);
            let carried = a * m + (second >> 32) + (third >> 32);
            let crossed = high.wrapping_mul(m_low).wrapping_add(low.wrapping_mul(m_high));
            (crossed.wrapping_add(carried).wrapping_add(c_high), third << 32 | first & 0xffff_ffff)
        }
    }

    #[inline(always)]
    fn twice(self) -> Self {
        let multiplier = self.multiplier.wrapping_mul(self.multiplier);
        Self { multiplier, increment: self.apply(self.increment) }
    }
}

#[inline(always)]
fn halves(number: u128) -> (u64, u64) {
    ((number >> 64) as u64, number as u64)
}

/// PCG64 with the output XSL RR, or with `DXSM` that output and a cheaper multiplier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pcg<const DXSM: bool> {
    pub state: u128,
    pub increment: u128,
}

impl<const DXSM: bool> Pcg<DXSM> {
    /// Both variants are seeded with the full multiplier.
    pub fn new(start: u128, stream: u128) -> Self {
        let increment = stream << 1 | 1;
        let step = Step { multiplier: FULL_MULTIPLIER, increment };
        Self { state: step.apply(increment.wrapping_add(start)), increment }
    }

    #[inline(always)]
    fn step(&self) -> Step {
        let multiplier = if DXSM { CHEAP_MULTIPLIER.into() } else { FULL_MULTIPLIER };
        Step { multiplier, increment: self.increment }
    }

    /// The output of a step: from the state before it with `DXSM`, and otherwise from that after it.
    #[inline(always)]
    fn output((high, low): (u64, u64)) -> u64 {
        if DXSM {
            let mixed = (high ^ (high >> 32)).wrapping_mul(CHEAP_MULTIPLIER);
            (mixed ^ (mixed >> 48)).wrapping_mul(low | 1)
        } else {
            (high ^ low).rotate_right((high >> 58) as u32)
        }
    }

    /// Takes a step, and gives the state that its output is made of.
    #[inline(always)]
    fn next_state(&mut self) -> (u64, u64) {
        let old = self.state;
        self.state = self.step().apply(old);
        halves(if DXSM { old } else { self.state })
    }

    /// Each state waits for a multiplication of the one before. Lanes that each take `LANES` steps at
    /// a time do not wait for each other, and can share a vector.
    #[inline(always)]
    fn fill_rows<T>(
        &mut self,
        rows: &mut [[T; LANES]],
        convert: impl Fn(u64) -> T,
        has_vectors: bool,
    ) {
        let Some((last, rows)) = rows.split_last_mut() else { return };
        let leap = (0..LANES.ilog2()).fold(self.step(), |step, _| step.twice());
        let (narrow, mut highs, mut lows) = (leap.narrow(), [0; LANES], [0; LANES]);
        (0..LANES).for_each(|i| (highs[i], lows[i]) = self.next_state());
        for row in rows {
            for i in 0..LANES {
                let state = (highs[i], lows[i]);
                row[i] = convert(Self::output(state));
                (highs[i], lows[i]) = match has_vectors {
                    true => narrow(state),
                    false => halves(leap.apply(wide(state.0, state.1))),
                };
            }
        }
        (0..LANES).for_each(|i| last[i] = convert(Self::output((highs[i], lows[i]))));
        let state = wide(highs[LANES - 1], lows[LANES - 1]);
        self.state = if DXSM { self.step().apply(state) } else { state };
    }

    pub fn advance(&mut self, steps: u128) {
        let mut step = self.step();
        for bit in 0..u128::BITS {
            if steps >> bit & 1 == 1 {
                self.state = step.apply(self.state);
            }
            step = step.twice();
        }
    }
}

impl<const DXSM: bool> Core for Pcg<DXSM> {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        Self::output(self.next_state())
    }

    #[inline(always)]
    fn fill<T>(&mut self, out: &mut [T], convert: impl Fn(u64) -> T) {
        let (rows, rest) = out.as_chunks_mut();
        if !rows.is_empty() {
            vectorized(
                #[inline(always)]
                |is_wide| self.fill_rows(rows, &convert, is_wide),
            );
        }
        rest.fill_with(|| convert(self.next()));
    }
}
