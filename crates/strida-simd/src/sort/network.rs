//! Sorting networks over `R` registers.
//!
//! The keys are numbered down the registers first: key `lane * R + register`. So Batcher's odd-even
//! network sorts every lane without a shuffle, and bitonic merges then join lanes two by two, with
//! shuffles only in their first stages. A transposition puts the result in the order of memory.

use super::Sortable;
use crate::Isa;
use crate::packed::{Packed, WIDEST};

/// The most registers in a network.
pub(super) const REGISTERS: usize = 16;
/// The most keys in a network, on any instruction set.
pub(super) const MOST_KEYS: usize = REGISTERS * WIDEST / 4;
/// A network of fewer than four registers is only compiled if four hold more keys than this.
pub(super) const SMALL: usize = 32;

pub(super) const fn lanes<B: Packed, K: Sortable>() -> usize {
    B::BYTES / K::SIZE
}

/// The number of keys in the smallest network that holds `len`.
#[inline(always)]
pub(super) fn width_for<B: Packed, K: Sortable>(len: usize) -> usize {
    len.next_power_of_two().max(SMALL.min(4 * lanes::<B, K>()))
}

/// Sorts `keys`, whose number is one that [`width_for`] gives.
#[inline(always)]
pub(super) fn sort<B: Packed, K: Sortable>(isa: B::Isa, keys: &mut [K]) {
    sort_as::<B, K, false>(isa, keys, keys.len());
}

/// Sorts `keys` in a network of `width`. It has more keys only if the loads are `MASKED`, which needs
/// [`Packed::MASKED_MOVES`].
#[inline(always)]
pub(super) fn sort_as<B: Packed, K: Sortable, const MASKED: bool>(
    isa: B::Isa,
    keys: &mut [K],
    width: usize,
) {
    match width / lanes::<B, K>() {
        2 if const { 4 * lanes::<B, K>() > SMALL } => run::<B, K, 2, true, MASKED>(isa, keys),
        4 => run::<B, K, 4, true, MASKED>(isa, keys),
        8 => run::<B, K, 8, true, MASKED>(isa, keys),
        _ => run::<B, K, 16, true, MASKED>(isa, keys),
    }
}

/// Sorts each lane of the first `count` registers in `keys`. The others hold the greatest key.
#[inline(always)]
pub(super) fn sort_lanes<B: Packed, K: Sortable>(isa: B::Isa, keys: &mut [K], count: usize) {
    match count {
        ..=4 => run::<B, K, 4, false, false>(isa, keys),
        5..=8 => run::<B, K, 8, false, false>(isa, keys),
        _ => run::<B, K, 16, false, false>(isa, keys),
    }
}

/// A loop that is always unrolled. Otherwise the registers that it indexes would live on the stack.
macro_rules! each_register {
    ($index:ident < $count:ident => $body:block) => {
        each_register!($index $count $body 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident $count:ident $body:block $($each:literal)+) => {$(
        if const { $each < $count } {
            let $index: usize = const { $each % $count };
            $body
        }
    )+};
}

#[inline(never)]
fn run<B: Packed, K: Sortable, const R: usize, const MERGE: bool, const MASKED: bool>(
    isa: B::Isa,
    keys: &mut [K],
) {
    let lanes = lanes::<B, K>();
    // A network that is not the smallest has keys for more than half its registers.
    let whole = if !MASKED {
        R
    } else if R > 4 {
        R / 2
    } else {
        0
    };
    assert!(keys.len() >= whole * lanes && (B::MASKED_MOVES || !MASKED));
    let (bytes, first) = (size_of_val(keys), keys.as_mut_ptr());
    let rest = move |at: usize| bytes.saturating_sub(at * K::SIZE).min(B::BYTES);
    isa.vectorize(
        #[inline(always)]
        move || {
            let greatest = B::splat::<K>(isa, u64::MAX >> (65 - 8 * K::SIZE));
            let mut net = Network::<B, R>([greatest; R]);
            each_register!(index < R => {
                let from = first.wrapping_add(index * lanes).cast();
                // SAFETY: the slice has the whole registers, and of the others only its own keys are read.
                net.0[index] = unsafe {
                    match index >= whole {
                        true => greatest.load_first(from, rest(index * lanes) as isize),
                        false => B::load(isa, from),
                    }
                };
            });
            net.sort_each_lane::<K>();
            if MERGE {
                net.merge_lanes::<K>();
            }
            // The transposition leaves this many runs of keys, whose registers take turns.
            let runs = const { Network::<B, R>::gap(if MERGE { B::BYTES / K::SIZE } else { 1 }) };
            each_register!(index < R => {
                let at = (index % runs * (R / runs) + index / runs) * lanes;
                // SAFETY: `runs` divides `R`, so these are the places of the loads in another order.
                unsafe {
                    match at >= whole * lanes {
                        true => net.0[index].store_first(first.wrapping_add(at).cast(), rest(at)),
                        false => net.0[index].store(first.add(at).cast()),
                    }
                }
            });
        },
    );
}

struct Network<B, const R: usize>([B; R]);

/// Calls a method once for each list of constants, so that every index in it is known.
macro_rules! stages {
    ($net:ident.$method:ident::<$key:ty>: $(($($constant:literal),+))+) => {
        $($net.$method::<$key, $($constant),+>();)+
    };
}

impl<B: Packed, const R: usize> Network<B, R> {
    /// The distance between the registers that the transposition mixes when it moves pieces of
    /// `keys` keys. Each step exchanges one bit of a key's lane with one of its register. With more
    /// lanes than registers, the bits of the register come round again.
    const fn gap(keys: usize) -> usize {
        1 << (keys.ilog2() % R.ilog2())
    }

    #[inline(always)]
    fn sort_each_lane<K: Sortable>(&mut self) {
        stages!(self.odd_even::<K>: (1, 1) (2, 2) (2, 1) (4, 4) (4, 2) (4, 1) (8, 8) (8, 4) (8, 2) (8, 1));
    }

    /// The stage that compares registers `GAP` apart, in merging sorted runs of `RUN`.
    #[inline(always)]
    fn odd_even<K: Sortable, const RUN: usize, const GAP: usize>(&mut self) {
        if const { RUN < R } {
            for low in 0..R - GAP {
                let same_merge = low / (2 * RUN) == (low + GAP) / (2 * RUN);
                if same_merge && (low & GAP == 0) == (GAP == RUN) {
                    [self.0[low], self.0[low + GAP]] =
                        ordered::<B, K>(self.0[low], self.0[low + GAP]);
                }
            }
        }
    }

    /// Makes one sorted run of the sorted lanes. Sizes are in bytes of a register.
    #[inline(always)]
    fn merge_lanes<K: Sortable>(&mut self) {
        stages!(self.merge::<K>: (4)(8)(16)(32));
        stages!(self.transpose::<K>: (4)(8)(16)(32));
    }

    /// Merges neighbouring runs that are each `SPAN` bytes wide.
    #[inline(always)]
    fn merge<K: Sortable, const SPAN: usize>(&mut self) {
        if const { K::SIZE <= SPAN && SPAN < B::BYTES } {
            // Each key meets its mirror image in the other run.
            let second = upper::<B, K, SPAN>(self.0[0].isa());
            for low in 0..R / 2 {
                let (a, b) = (self.0[low], mirror::<B, K, SPAN>(self.0[R - 1 - low]));
                let swap = a.gt::<K>(b) ^ second;
                self.0[low] = B::select::<K>(swap, b, a);
                self.0[R - 1 - low] = mirror::<B, K, SPAN>(B::select::<K>(swap, a, b));
            }
            self.across::<K, 16, SPAN>();
            self.across::<K, 8, SPAN>();
            self.across::<K, 4, SPAN>();
            stages!(self.down::<K>: (8)(4)(2)(1));
        }
    }

    /// The bitonic stage that compares lanes `GAP` bytes apart, within runs of `SPAN`.
    #[inline(always)]
    fn across<K: Sortable, const GAP: usize, const SPAN: usize>(&mut self) {
        if const { K::SIZE <= GAP && GAP < SPAN } {
            for pair in 0..R / 2 {
                let [a, b] = turn::<B, K, GAP>(self.0[2 * pair], self.0[2 * pair + 1]);
                let [a, b] = ordered::<B, K>(a, b);
                [self.0[2 * pair], self.0[2 * pair + 1]] = turn::<B, K, GAP>(a, b);
            }
        }
    }

    /// The bitonic stage that compares registers `GAP` apart.
    #[inline(always)]
    fn down<K: Sortable, const GAP: usize>(&mut self) {
        if const { GAP < R } {
            for pair in 0..R / 2 {
                let low = pair + pair / GAP * GAP;
                [self.0[low], self.0[low + GAP]] = ordered::<B, K>(self.0[low], self.0[low + GAP]);
            }
        }
    }

    /// One step in transposing squares of registers: pieces of `SPAN` bytes change places.
    #[inline(always)]
    fn transpose<K: Sortable, const SPAN: usize>(&mut self) {
        if const { K::SIZE <= SPAN && SPAN < B::BYTES } {
            let gap = const { Self::gap(SPAN.div_ceil(K::SIZE)) };
            for pair in 0..R / 2 {
                let low = pair + pair / gap * gap;
                [self.0[low], self.0[low + gap]] =
                    turn::<B, K, SPAN>(self.0[low], self.0[low + gap]);
            }
        }
    }
}

#[inline(always)]
fn ordered<B: Packed, K: Sortable>(a: B, b: B) -> [B; 2] {
    if const { K::SIZE == 4 } {
        [a.min::<K>(b), a.max::<K>(b)]
    } else {
        let swap = a.gt::<K>(b);
        [B::select::<K>(swap, b, a), B::select::<K>(swap, a, b)]
    }
}

/// The mask of the keys in every second piece of `SPAN` bytes.
#[inline(always)]
fn upper<B: Packed, K: Sortable, const SPAN: usize>(isa: B::Isa) -> B::Mask {
    let bytes = &const {
        let (mut bytes, mut at) = ([0_u8; WIDEST], 0);
        while at < WIDEST {
            bytes[at] = (at & SPAN == 0) as u8;
            at += 1;
        }
        bytes
    };
    // SAFETY: the table is as large as any register.
    unsafe { B::load(isa, bytes.as_ptr()) }.is_zero::<K>()
}

/// Exchanges neighbouring pieces of `SPAN` bytes.
#[inline(always)]
fn flip<B: Packed, const SPAN: usize>(x: B) -> B {
    match SPAN {
        4 => x.exchange::<4>(),
        8 => x.exchange::<8>(),
        _ => x.swap_parts::<SPAN>(),
    }
}

/// Reverses the keys in each piece of `2 * SPAN` bytes.
#[inline(always)]
fn mirror<B: Packed, K: Sortable, const SPAN: usize>(x: B) -> B {
    let x = if const { SPAN >= 32 } { x.swap_parts::<32>() } else { x };
    let x = if const { SPAN >= 16 } { x.swap_parts::<16>() } else { x };
    match const { (2 * SPAN - K::SIZE) % 16 } {
        4 => x.exchange::<4>(),
        8 => x.exchange::<8>(),
        _ => x.exchange::<12>(),
    }
}

/// Transposes squares of two by two pieces of `SPAN` bytes.
#[inline(always)]
fn turn<B: Packed, K: Sortable, const SPAN: usize>(a: B, b: B) -> [B; 2] {
    if const { SPAN == 8 } {
        return a.zip::<u64>(b);
    }
    let second = upper::<B, K, SPAN>(a.isa());
    [B::select::<K>(second, flip::<B, SPAN>(b), a), B::select::<K>(second, b, flip::<B, SPAN>(a))]
}
