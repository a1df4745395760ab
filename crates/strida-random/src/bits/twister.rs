//! Matsumoto and Nishimura's Mersenne Twister, MT19937.
//!
//! Its state is the last 624 words of a linear recurrence over GF(2), and its outputs are those
//! words, tempered. Being linear, it can jump: the state after `n` steps is `p(T)` applied to the
//! present one, where `T` is one step and `p` is `x^n` modulo the characteristic polynomial of `T`
//! (Haramoto and others, 2008).

use super::Core;
use crate::generated::twister_jump::JUMP;
use crate::wide::vectorized;

pub const WORDS: usize = 624;
const LAG: usize = 397;
const TOP_BIT: u32 = 1 << 31;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Twister {
    pub key: Box<[u32; WORDS]>,
    /// How many words of the key have been used.
    pub used: usize,
}

/// The next word of the recurrence.
#[inline(always)]
fn twist(oldest: u32, second: u32, lagged: u32) -> u32 {
    let joined = (oldest & TOP_BIT) | (second & !TOP_BIT);
    lagged ^ (joined >> 1) ^ ((joined & 1).wrapping_neg() & 0x9908_b0df)
}

#[inline(always)]
fn temper(mut word: u32) -> u32 {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c_5680;
    word ^= (word << 15) & 0xefc6_0000;
    word ^ (word >> 18)
}

fn spread(word: u32, multiplier: u32) -> u32 {
    (word ^ (word >> 30)).wrapping_mul(multiplier)
}

impl Twister {
    /// From words that are well mixed already. One fixed bit rules out the state of all zeros.
    pub fn new(word: impl FnMut() -> u32) -> Self {
        let mut key = Box::new([0; WORDS]);
        key.fill_with(word);
        key[0] = TOP_BIT;
        Self { key, used: WORDS - 1 }
    }

    /// The authors' seeding from one word.
    pub fn from_word(seed: u32) -> Self {
        let mut key = Box::new([seed; WORDS]);
        for i in 1..WORDS {
            key[i] = spread(key[i - 1], 1_812_433_253).wrapping_add(i as u32);
        }
        Self { key, used: WORDS }
    }

    /// The authors' seeding from several words.
    pub fn from_words(seed: &[u32]) -> Self {
        let Self { mut key, used } = Self::from_word(19_650_218);
        let mut places = (1..WORDS).cycle();
        let mut mix = |i: usize, multiplier, added: u32| {
            key[i] = (key[i] ^ spread(key[i - 1], multiplier)).wrapping_add(added);
            if i == WORDS - 1 {
                key[0] = key[i];
            }
        };
        let words = seed.iter().enumerate().cycle().take(seed.len().max(WORDS));
        for ((number, word), i) in words.zip(&mut places) {
            mix(i, 1_664_525, word.wrapping_add(number as u32));
        }
        for i in places.take(WORDS - 1) {
            mix(i, 1_566_083_941, (i as u32).wrapping_neg());
        }
        key[0] = TOP_BIT;
        Self { key, used }
    }

    /// Whether all the bits that the recurrence reads are zero, so that it would give only zeros.
    pub fn is_stuck(&self) -> bool {
        self.key[0] & TOP_BIT == 0 && self.key[1..].iter().all(|&word| word == 0)
    }

    /// Replaces the whole key. The loops are split where an index wraps, so that they vectorise.
    #[inline(never)]
    fn renew(&mut self) {
        let key = &mut *self.key;
        vectorized(
            #[inline(always)]
            |_| {
                for i in 0..WORDS - LAG {
                    key[i] = twist(key[i], key[i + 1], key[i + LAG]);
                }
                for i in WORDS - LAG..WORDS - 1 {
                    key[i] = twist(key[i], key[i + 1], key[i + LAG - WORDS]);
                }
            },
        );
        key[WORDS - 1] = twist(key[WORDS - 1], key[0], key[LAG - 1]);
        self.used = 0;
    }

    #[inline(always)]
    pub fn next_u32(&mut self) -> u32 {
        if self.used >= WORDS {
            self.renew();
        }
        self.used += 1;
        temper(self.key[self.used - 1])
    }

    /// Fills `out` with values that are each made of `N` outputs.
    #[inline(always)]
    pub fn fill_groups<T, const N: usize>(
        &mut self,
        mut out: &mut [T],
        convert: impl Fn([u32; N]) -> T,
    ) {
        loop {
            let (groups, _) = self.key[self.used..].as_chunks::<N>();
            let (now, later) = out.split_at_mut(groups.len().min(out.len()));
            vectorized(
                #[inline(always)]
                |_| {
                    for (value, group) in now.iter_mut().zip(groups) {
                        *value = convert(group.map(temper));
                    }
                },
            );
            self.used += N * now.len();
            // This value passes the end of the key.
            let Some((next, rest)) = later.split_first_mut() else { return };
            *next = convert(std::array::from_fn(|_| self.next_u32()));
            out = rest;
        }
    }

    /// Takes 2^128 steps, by Horner's rule. As in NumPy, the key is read as a ring that starts at
    /// the next unused word.
    pub fn jump(&mut self) {
        let mut start = *self.key;
        start.rotate_left(self.used % WORDS);
        let terms = (0..64 * JUMP.len()).rev().map(|power| JUMP[power / 64] >> (power % 64) & 1);
        // The state is a window on this sequence, which moves on by one word at each step.
        let mut sequence = start.to_vec();
        for (oldest, term) in terms.skip_while(|&term| term == 0).skip(1).enumerate() {
            sequence.push(twist(sequence[oldest], sequence[oldest + 1], sequence[oldest + LAG]));
            if term == 1 {
                let window = sequence[oldest + 1..].iter_mut();
                window.zip(&start).for_each(|(word, added)| *word ^= added);
            }
        }
        let steps = sequence.len() - WORDS;
        self.used = (self.used + steps) % WORDS;
        self.key.copy_from_slice(&sequence[steps..]);
        self.key.rotate_right(self.used);
    }
}

#[inline(always)]
fn join([high, low]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Core for Twister {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        join([self.next_u32(), self.next_u32()])
    }

    /// It takes 27 bits of one output and 26 of the next.
    #[inline(always)]
    fn to_f64(word: u64) -> f64 {
        let (high, low) = ((word >> 37) as i32, (word as u32 >> 6) as i32);
        (f64::from(high) * f64::from(1 << 26) + f64::from(low)) * super::ULP
    }

    #[inline(always)]
    fn fill<T>(&mut self, out: &mut [T], convert: impl Fn(u64) -> T) {
        self.fill_groups(out, |pair| convert(join(pair)));
    }
}
