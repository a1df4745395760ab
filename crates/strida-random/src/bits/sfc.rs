//! Doty-Humphrey's Small Fast Chaotic generator. A counter keeps it out of short cycles.

use super::Core;

/// Three words of state, and the counter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sfc(pub [u64; 4]);

impl Sfc {
    pub fn new([a, b, c]: [u64; 3]) -> Self {
        let mut generator = Self([a, b, c, 1]);
        generator.fill(&mut [(); 12], drop);
        generator
    }
}

impl Core for Sfc {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        let [a, b, c, counter] = self.0;
        let output = a.wrapping_add(b).wrapping_add(counter);
        let last = c.rotate_left(24).wrapping_add(output);
        self.0 = [b ^ (b >> 11), c.wrapping_mul(9), last, counter.wrapping_add(1)];
        output
    }
}
