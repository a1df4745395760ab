//! Philox 4x64-10 (Salmon, Moraes, Dror and Shaw, 2011): a small block cipher run on a counter.

use super::Core;

const MULTIPLIERS: [u64; 2] = [0xd2e7_470e_e14c_6c93, 0xca5a_8263_9512_1157];
const KEY_STEPS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xbb67_ae85_84ca_a73b];
const ROUNDS: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Philox {
    /// Lowest word first.
    pub counter: [u64; 4],
    pub key: [u64; 2],
    /// The last block, and how many of its words have been used.
    pub block: [u64; 4],
    pub used: usize,
}

impl Philox {
    pub fn new(key: [u64; 2], counter: [u64; 4]) -> Self {
        Self { counter, key, block: [0; 4], used: 4 }
    }

    /// Skips so many blocks, and the rest of this one.
    pub fn advance(&mut self, blocks: [u64; 4]) {
        self.count(blocks);
        *self = Self::new(self.key, self.counter);
    }

    #[inline(always)]
    fn count(&mut self, by: [u64; 4]) {
        let mut carry = false;
        for (word, added) in self.counter.iter_mut().zip(by) {
            (*word, carry) = word.carrying_add(added, carry);
        }
    }

    #[inline]
    fn next_block(&mut self) -> [u64; 4] {
        self.count([1, 0, 0, 0]);
        let ([mut a, mut b, mut c, mut d], mut key) = (self.counter, self.key);
        for _ in 0..ROUNDS {
            let (low_a, high_a) = a.carrying_mul(MULTIPLIERS[0], 0);
            let (low_c, high_c) = c.carrying_mul(MULTIPLIERS[1], 0);
            (a, b, c, d) = (high_c ^ b ^ key[0], low_c, high_a ^ d ^ key[1], low_a);
            key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
        }
        [a, b, c, d]
    }
}

impl Core for Philox {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        if self.used >= self.block.len() {
            (self.block, self.used) = (self.next_block(), 0);
        }
        self.used += 1;
        self.block[self.used - 1]
    }
}
