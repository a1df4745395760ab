//! Uniform integers from 0 to an inclusive `span`.
//!
//! `Generator` takes the upper half of a word times the number of values, and rejects the few words
//! that would favour some of them (Lemire, 2019). The legacy algorithms, and all shuffles, mask a word
//! down to the next power of two and reject what is too large. A span that fits in 32 bits draws
//! 32-bit words, and narrow dtypes cut those into pieces.

use crate::bits::BLOCK;
use crate::wide::vectorized;
use crate::{BitGenerator, Stream};

/// The smallest run of ones that covers `span`, which is not zero.
#[inline(always)]
fn mask_of(span: u64) -> u64 {
    u64::MAX >> span.leading_zeros()
}

/// One integer by masking.
#[inline]
pub fn masked(bits: &mut BitGenerator, span: u64) -> u64 {
    Pieces::new(64).draw(bits, span, true)
}

/// Lemire's product of a word of `width` bits, as its upper and lower halves.
#[inline(always)]
fn scale(word: u64, span: u64, width: u32) -> (u64, u64) {
    match width {
        64 => {
            let (low, high) = word.carrying_mul(span, word);
            (high, low)
        }
        _ => {
            let product = word * u64::from(span as u32) + word;
            (product >> width, product & ((1 << width) - 1))
        }
    }
}

/// A product is rejected if its lower half is less than this.
#[inline(always)]
fn least_remainder(span: u64, width: u32) -> u64 {
    ((u64::MAX >> (64 - width)) - span) % span.saturating_add(1)
}

/// Draws words for a dtype, and keeps the unused pieces of the last one.
pub struct Pieces {
    width: u32,
    word: u64,
    left: u32,
}

impl Pieces {
    /// For a dtype of 1, 8, 16, 32 or 64 bits.
    #[inline(always)]
    pub fn new(width: u32) -> Self {
        Self { width, word: 0, left: 0 }
    }

    #[inline(always)]
    fn next(&mut self, bits: &mut BitGenerator, width: u32) -> u64 {
        if width == 64 {
            return bits.u64();
        }
        if self.left == 0 {
            (self.word, self.left) = (bits.u32().into(), 32);
        }
        let piece = self.word & ((1 << width) - 1);
        (self.word, self.left) = (self.word >> width, self.left - width);
        piece
    }

    #[inline(always)]
    pub fn draw(&mut self, bits: &mut BitGenerator, span: u64, by_mask: bool) -> u64 {
        if span == 0 {
            return 0;
        }
        let width = if span >> 32 == 0 { self.width.min(32) } else { 64 };
        loop {
            let word = self.next(bits, width);
            if by_mask {
                if word & mask_of(span) <= span {
                    return word & mask_of(span);
                }
            } else {
                // The first test nearly always spares the division.
                let (value, remainder) = scale(word, span, width);
                if remainder > span || remainder >= least_remainder(span, width) {
                    return value;
                }
            }
        }
    }
}

/// Fills `out` with integers of a dtype of `WIDTH` bits, each passed through `convert`.
#[inline(always)]
pub fn fill<T: Copy, const WIDTH: u32>(
    stream: &mut Stream<'_>,
    span: u64,
    out: &mut [T],
    convert: impl Fn(u64) -> T + Copy,
) {
    let (by_mask, bits) = (stream.is_legacy(), &mut *stream.bits);
    if WIDTH < 32 || span == 0 || out.len() < 8 {
        let out = if WIDTH < 32 && span > 0 {
            fill_narrow::<T, WIDTH>(bits, span, by_mask, out, convert)
        } else {
            out
        };
        let mut pieces = Pieces::new(WIDTH);
        out.fill_with(|| convert(pieces.draw(bits, span, by_mask)));
    } else if WIDTH == 32 || span >> 32 == 0 {
        fill_from(|words| bits.fill_u32(words), span, by_mask, out, convert);
    } else {
        fill_from(|words| bits.fill_u64(words), span, by_mask, out, convert);
    }
}

/// Fills most of `out` from pieces of words, with no branch on whether one is rejected, and returns
/// the rest. It draws only words whose pieces are all sure to be needed.
#[inline(always)]
fn fill_narrow<'a, T: Copy, const WIDTH: u32>(
    bits: &mut BitGenerator,
    span: u64,
    by_mask: bool,
    mut out: &'a mut [T],
    convert: impl Fn(u64) -> T,
) -> &'a mut [T] {
    const FEW: usize = 8;
    let pieces = (32 / WIDTH).max(1);
    while out.len() >= FEW * pieces as usize {
        let (mask, least) = (mask_of(span), least_remainder(span, WIDTH));
        let (mut block, mut kept) = ([0; BLOCK], 0);
        let words = &mut block[..BLOCK.min(out.len() / pieces as usize)];
        bits.fill_u32(words);
        for &word in &*words {
            for place in 0..pieces {
                let piece = u64::from(word) >> (place * WIDTH) & (u64::MAX >> (64 - WIDTH));
                let (scaled, remainder) = scale(piece, span, WIDTH);
                out[kept] = convert(if by_mask { piece & mask } else { scaled });
                kept +=
                    usize::from(if by_mask { piece & mask <= span } else { remainder >= least });
            }
        }
        out = &mut out[kept..];
    }
    out
}

#[inline(always)]
fn fill_from<W: Copy + Default + Into<u64>, T: Copy>(
    draw: impl FnMut(&mut [W]),
    span: u64,
    by_mask: bool,
    out: &mut [T],
    convert: impl Fn(u64) -> T + Copy,
) {
    let width = || 8 * size_of::<W>() as u32;
    let (mask, least) = (mask_of(span), least_remainder(span, width()));
    if by_mask {
        sift(draw, out, move |word| (convert(word & mask), word & mask <= span));
    } else {
        sift(draw, out, move |word| {
            let (value, remainder) = scale(word, span, width());
            (convert(value), remainder >= least)
        });
    }
}

/// Fills `out` with the values that `judge` accepts.
///
/// A block is first written as if all were accepted, which vectorises. If some were not, it is written
/// again without them, and without branches, since up to half may be rejected.
#[inline(always)]
fn sift<W: Copy + Default + Into<u64>, T: Copy>(
    mut draw: impl FnMut(&mut [W]),
    mut out: &mut [T],
    judge: impl Fn(u64) -> (T, bool) + Copy,
) {
    let mut block = [W::default(); BLOCK];
    while !out.is_empty() {
        let words = &mut block[..out.len().min(BLOCK)];
        draw(words);
        let mut kept = 0;
        vectorized(
            #[inline(always)]
            |_| {
                let (judge, mut rejected) = (judge, 0_u64);
                for (slot, &word) in out.iter_mut().zip(&*words) {
                    let (value, is_accepted) = judge(word.into());
                    (*slot, rejected) = (value, rejected | u64::from(!is_accepted));
                }
                kept = if rejected == 0 { words.len() } else { 0 };
            },
        );
        if kept == 0 {
            for &word in &*words {
                let (value, is_accepted) = judge(word.into());
                out[kept] = value;
                kept += usize::from(is_accepted);
            }
        }
        out = &mut out[kept..];
    }
}

/// Calls `swap(i, j)` for each `i` from `len - 1` down to 1, with a random `j` of at most `i`: the
/// shuffle of Fisher and Yates.
///
/// A block of partners is drawn first, without branches. The swaps then wait for memory side by side.
#[inline(always)]
pub fn shuffle(bits: &mut BitGenerator, len: usize, mut swap: impl FnMut(usize, usize)) {
    const FEW: usize = 16;
    let mut top = len.saturating_sub(1);
    while top as u64 > u32::MAX.into() {
        swap(top, masked(bits, top as u64) as usize);
        top -= 1;
    }
    if top >= FEW {
        let mut block = [0; BLOCK];
        while top >= FEW {
            for &partner in partners(bits, top as u32, &mut block) {
                swap(top, partner as usize);
                top -= 1;
            }
        }
    }
    (1..=top).rev().for_each(|i| swap(i, masked(bits, i as u64) as usize));
}

/// The partners of `top` and of some places below it, which all have the same mask.
fn partners<'a>(bits: &mut BitGenerator, top: u32, block: &'a mut [u32; BLOCK]) -> &'a [u32] {
    let mask = mask_of(top.into()) as u32;
    let count = BLOCK.min((top - mask / 2) as usize);
    let (mut words, mut place) = ([0; BLOCK], top);
    bits.fill_u32(&mut words[..count]);
    for word in &words[..count] {
        block[(top - place) as usize % BLOCK] = word & mask;
        place -= u32::from(word & mask <= place);
    }
    &block[..(top - place) as usize]
}
