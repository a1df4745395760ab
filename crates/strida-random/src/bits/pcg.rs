//! O'Neill's permuted congruential generators: a 128-bit linear congruence, and a scrambled output.

use super::Core;

const FULL_MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
const CHEAP_MULTIPLIER: u64 = 0xda94_2042_e4dd_58b5;

/// The period over the golden ratio, so that successive jumps land far from each other.
pub const JUMP: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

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

    #[inline(always)]
    fn twice(self) -> Self {
        let multiplier = self.multiplier.wrapping_mul(self.multiplier);
        Self { multiplier, increment: self.apply(self.increment) }
    }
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

    /// The output of a step from `old` to `new`.
    #[inline(always)]
    fn output(old: u128, new: u128) -> u64 {
        if DXSM {
            let (high, low) = ((old >> 64) as u64, old as u64);
            let mixed = (high ^ (high >> 32)).wrapping_mul(CHEAP_MULTIPLIER);
            (mixed ^ (mixed >> 48)).wrapping_mul(low | 1)
        } else {
            ((new >> 64) as u64 ^ new as u64).rotate_right((new >> 122) as u32)
        }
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
        let old = self.state;
        self.state = self.step().apply(old);
        Self::output(old, self.state)
    }

    /// Each state waits for a multiplication of the one before. Taking double steps, and the states
    /// between them on the side, halves that wait.
    #[inline(always)]
    fn fill<T>(&mut self, out: &mut [T], convert: impl Fn(u64) -> T) {
        let (step, mut state) = (self.step(), self.state);
        let (double, (pairs, rest)) = (step.twice(), out.as_chunks_mut());
        for pair in pairs {
            let (middle, end) = (step.apply(state), double.apply(state));
            *pair = [Self::output(state, middle), Self::output(middle, end)].map(&convert);
            state = end;
        }
        self.state = state;
        rest.fill_with(|| convert(self.next()));
    }
}
