//! The quick way to the greatest or least of a row of floats.
//!
//! A choice that ignores NaN is one instruction, and a sum is NaN if any term is. Quicker still is
//! to see that a chunk holds nothing beyond the best so far, which is true of most chunks unless
//! the row climbs. A NaN fails that test too.

use core::ops::Range;

use super::all_set;
use crate::packed::Packed;
use crate::{Float, Mask, Real, Vector};

/// The registers in a chunk.
const CHUNK: usize = 64;

/// [`Neutral::shortcut`](super::Neutral::shortcut). It gives up as soon as order may matter: that
/// is, if there is a NaN or a zero wins.
#[inline(always)]
pub(super) fn plain_extreme<T: Real, B: Packed, const GREATEST: bool>(
    register: impl Fn(usize) -> B,
    (count, last): (usize, B),
    fold: impl Fn(B) -> B,
) -> Option<B> {
    let last = last.floats::<T>();
    // The last four go first, since the groups of four may not reach them.
    let (mut best, mut sum) = take::<T, B, GREATEST>((last, last), &register, count - 4..count);
    let (mut at, mut climbs) = (0, true);
    while at < count & !3 {
        let (chunk, before) = (at..(at + CHUNK).min(count & !3), best);
        at = chunk.end;
        if !climbs
            && all_set::<T, B>(
                chunk.clone(),
                #[inline(always)]
                |index| {
                    let mask = reaches::<_, GREATEST>(before, register(index).floats::<T>());
                    B::of_mask::<T::Vector<B::Isa>>(mask)
                },
            )
        {
            continue;
        }
        (best, sum) = take::<T, B, GREATEST>((best, sum), &register, chunk);
        let zero = best.constant(0.0);
        if sum.is_nan().any()
            || (best.eq(zero).any() && !(!reaches::<_, GREATEST>(zero, best)).any())
        {
            return None;
        }
        if at < count & !3 {
            climbs = (!reaches::<_, GREATEST>(before, best)).any();
            best = fold(B::of(best)).floats::<T>();
        }
    }
    Some(B::of(best))
}

/// As [`plain_extreme`], passing over NaN. It gives up if a zero wins, or if there may be only NaN.
#[inline(always)]
pub(super) fn extreme_number<T: Real, B: Packed, const GREATEST: bool>(
    register: impl Fn(usize) -> B,
    (count, last): (usize, B),
    fold: impl Fn(B) -> B,
) -> Option<B> {
    let none =
        last.floats::<T>().constant(if GREATEST { f64::NEG_INFINITY } else { f64::INFINITY });
    let (mut best, mut at) = ([pick::<_, GREATEST>(last.floats::<T>(), none); 4], 0);
    while at < count {
        // The last four move back to fit.
        for (best, index) in best.iter_mut().zip(at.min(count - 4)..) {
            *best = pick::<_, GREATEST>(register(index).floats::<T>(), *best);
        }
        at += 4;
    }
    let [a, b, c, d] = best;
    let best =
        fold(B::of(pick::<_, GREATEST>(pick::<_, GREATEST>(a, b), pick::<_, GREATEST>(c, d))));
    (!(best.floats::<T>().eq(0.0) | best.floats::<T>().eq(none)).any()).then_some(best)
}

/// The one that is further out, or `b` if either is NaN.
#[inline(always)]
fn pick<V: Float, const GREATEST: bool>(a: V, b: V) -> V {
    if GREATEST { a.above_or(b) } else { a.below_or(b) }
}

/// The lanes where `best` is as far out as `other`, and neither is NaN.
#[inline(always)]
fn reaches<V: Float, const GREATEST: bool>(best: V, other: V) -> V::Mask {
    if GREATEST { best.ge(other) } else { best.le(other) }
}

/// Adds a range of registers, four at a time, to the best and to the sum.
#[inline(always)]
fn take<T: Real, B: Packed, const GREATEST: bool>(
    (mut best, mut sum): (T::Vector<B::Isa>, T::Vector<B::Isa>),
    register: &impl Fn(usize) -> B,
    Range { start: mut at, end }: Range<usize>,
) -> (T::Vector<B::Isa>, T::Vector<B::Isa>) {
    while at < end {
        let (a, b) = (register(at).floats::<T>(), register(at + 1).floats::<T>());
        let (c, d) = (register(at + 2).floats::<T>(), register(at + 3).floats::<T>());
        let four = pick::<_, GREATEST>(pick::<_, GREATEST>(a, b), pick::<_, GREATEST>(c, d));
        (best, sum) = (pick::<_, GREATEST>(best, four), sum + ((a + b) + (c + d)));
        at += 4;
    }
    (best, sum)
}
