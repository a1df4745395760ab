//! The reduction tree of [`Reduce`], on registers.

use core::mem::MaybeUninit;

use strida_kernel::cache::{NEAR, prefetch_near};
use strida_kernel::rows::copy_row;
use strida_kernel::{Reduce, Strided};

use super::stored::Stored;
use crate::ops::{Lanewise, Neutral, combine};
use crate::packed::Packed;

/// The most registers that hold one group of [`Reduce::LANES`] elements.
const MOST_REGISTERS: usize = 16;
/// How many bytes ahead a long row is prefetched.
const AHEAD: usize = 4096;

/// Lets a closure that is bound to a name have `#[inline(always)]`, which only arguments may.
#[inline(always)]
pub(super) fn inlined<A, B, F: Fn(A) -> B>(closure: F) -> F {
    closure
}

/// `pairs` of 1, 2 or 4 registers of `leaf`, from `first` on.
macro_rules! pairs {
    (1, $leaf:ident, $first:expr) => {
        $leaf($first)
    };
    (2, $leaf:ident, $first:expr) => {
        combine::<Op, B>($leaf($first), $leaf($first + 1))
    };
    (4, $leaf:ident, $first:expr) => {
        combine::<Op, B>(pairs!(2, $leaf, $first), pairs!(2, $leaf, $first + 2))
    };
}

#[inline(always)]
fn pairs_of_four<Op: Neutral, B: Packed>(leaf: impl Copy + Fn(usize) -> B, first: usize) -> B {
    pairs!(4, leaf, first)
}

#[inline(always)]
pub(super) fn pairs_of_eight<Op: Lanewise, B: Packed>(leaf: impl Copy + Fn(usize) -> B) -> B {
    combine::<Op, B>(pairs!(4, leaf, 0), pairs!(4, leaf, 4))
}

/// `pairs` of fewer than 16 registers, or the neutral element for none.
///
/// An odd one that passes up joins at the next level with an odd count. So the tree is a whole one
/// for each bit of the count, and those combine from the right.
#[inline(always)]
pub(super) fn pairs_of_few<Op: Neutral, B: Packed>(
    isa: B::Isa,
    leaf: impl Copy + Fn(usize) -> B,
    count: usize,
) -> B {
    let mut right: B = if count & 1 != 0 { pairs!(1, leaf, count - 1) } else { Op::neutral(isa) };
    if count & 2 != 0 {
        right = combine::<Op, B>(pairs!(2, leaf, count & !3), right);
    }
    // The trees of four, from the last. The first two make one of eight if the count has that bit.
    let mut fours = count / 4;
    let mut second = right;
    while fours != 0 {
        fours -= 1;
        let four = pairs!(4, leaf, 4 * fours);
        match fours {
            1 => second = four,
            0 if count & 8 != 0 => right = combine::<Op, B>(combine::<Op, B>(four, second), right),
            _ => right = combine::<Op, B>(four, right),
        }
    }
    right
}

/// Folds the lanes of a register by halves. Every lane ends up with the result or its mirror image,
/// so none raises an error of its own.
#[inline(always)]
pub(super) fn fold_lanes<T: Stored, Op: Neutral, B: Packed>(mut x: B) -> B {
    if const { B::BYTES > 32 } {
        x = combine::<Op, B>(x, x.swap_parts::<32>());
    }
    if const { B::BYTES > 16 } {
        x = combine::<Op, B>(x, x.swap_parts::<16>());
    }
    if const { T::LANE_BYTES <= 8 } {
        x = combine::<Op, B>(x, x.exchange::<8>());
    }
    if const { T::LANE_BYTES <= 4 } {
        x = combine::<Op, B>(x, x.exchange::<4>());
    }
    if const { T::LANE_BYTES <= 2 } {
        x = combine::<Op, B>(x, x.exchange::<2>());
    }
    if const { T::LANE_BYTES == 1 } {
        x = combine::<Op, B>(x, x.exchange::<1>());
    }
    // If only the first lane were used, the compiler would fill the others with whatever is cheapest.
    core::hint::black_box(x)
}

/// `row(x)` for at least [`Reduce::LANES`] elements of four bytes or more, but for the last folds,
/// which are [`fold_lanes`].
///
/// Trees of eight groups go on a stack, where equal trees merge as the digits of a counter carry.
///
/// # Safety
/// `row` has `count` elements, which are contiguous unless they are `GATHERED`, a leaf at a time.
#[inline(always)]
pub(super) unsafe fn ordered<T: Stored, Op: Neutral, B: Packed, const GATHERED: bool>(
    isa: B::Isa,
    row: Strided,
    count: usize,
) -> B {
    let group = Reduce::LANES * T::LANE_BYTES;
    let (width, groups) = (group / B::BYTES, count / Reduce::LANES);
    let mut stack = MaybeUninit::<[[T; Reduce::LANES]; 56]>::uninit();
    let bottom = stack.as_mut_ptr().cast::<u8>();
    let mut lanes: [B; MOST_REGISTERS] = [Op::neutral(isa); MOST_REGISTERS];
    let lanes = &mut lanes[..width];
    let mut buffer = MaybeUninit::<[[T; Reduce::LANES]; 8]>::uninit();
    let staged = Strided::dense(buffer.as_mut_ptr().cast(), T::LANE_BYTES, 0);
    let is_alternate = const { GATHERED && B::GATHERS_ALTERNATE && T::LANE_BYTES <= 8 }
        && row.inner == 2 * T::LANE_BYTES as isize;
    let is_far = T::LANE_BYTES >= 8 && !GATHERED && count * T::LANE_BYTES > NEAR;
    // SAFETY: every load is of a whole group before the tail, of the tail's own bytes, or of a group
    // that was pushed. The stack has a group for each bit set in the count of leaves, which is
    // below 2^54 since a leaf has 512 bytes or more.
    unsafe {
        // The elements of a leaf, or those after the last, with no gaps.
        let leaf_at = inlined(
            #[inline(always)]
            |leaf: usize| {
                let first = leaf * 8 * Reduce::LANES;
                if !GATHERED {
                    return row.ptr.add(first * T::LANE_BYTES);
                }
                let len = (count - first).min(8 * Reduce::LANES);
                copy_row(row.offset(0, first), staged, T::LANE_BYTES, len);
                staged.ptr
            },
        );
        let mut top = bottom;
        for leaf in 0..groups / 8 {
            let at = if is_alternate { row.at(0, leaf * 8 * Reduce::LANES) } else { leaf_at(leaf) };
            for (lane, sum) in lanes.iter_mut().enumerate() {
                *sum = pairs_of_eight::<Op, B>(
                    #[inline(always)]
                    |index| {
                        // The loads jump about in a leaf, so the lines are asked for in their order.
                        if is_far {
                            let place = (8 * lane + index) * B::BYTES;
                            prefetch_near(at.wrapping_add(AHEAD + place));
                        }
                        if is_alternate {
                            let from = at.add(2 * (index * group + lane * B::BYTES));
                            return B::gather::<T>(isa, from, 2 * T::LANE_BYTES as isize);
                        }
                        T::load(isa, at.add(index * group), lane)
                    },
                );
            }
            for _ in 0..leaf.trailing_ones() {
                top = top.sub(group);
                merge_from::<T, Op, B>(top, lanes);
            }
            for (lane, sum) in lanes.iter().enumerate() {
                sum.store(top.add(lane * B::BYTES));
            }
            top = top.add(group);
        }
        let at = leaf_at(groups / 8);
        for (lane, sum) in lanes.iter_mut().enumerate() {
            *sum = pairs_of_few::<Op, B>(
                isa,
                #[inline(always)]
                |index| T::load(isa, at.add(index * group), lane),
                groups % 8,
            );
        }
        while top != bottom {
            top = top.sub(group);
            merge_from::<T, Op, B>(top, lanes);
        }
        let (tail, bytes) = (at.add(groups % 8 * group), count % Reduce::LANES * T::LANE_BYTES);
        if bytes != 0 {
            for (lane, sum) in lanes.iter_mut().enumerate() {
                let at = lane * B::BYTES;
                let (from, left) = (tail.wrapping_add(at), bytes as isize - at as isize);
                *sum = combine::<Op, B>(*sum, Op::neutral::<B>(isa).load_first(from, left));
            }
        }
    }
    for level in (0..width.ilog2()).rev() {
        for lane in 0..1 << level {
            lanes[lane] = combine::<Op, B>(lanes[lane], lanes[lane + (1 << level)]);
        }
    }
    lanes[0]
}

/// # Safety
/// `left` has as many registers as `lanes`.
#[inline(always)]
pub(super) unsafe fn merge_from<T: Stored, Op: Lanewise, B: Packed>(
    left: *const u8,
    lanes: &mut [B],
) {
    for (lane, sum) in lanes.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        *sum = combine::<Op, B>(unsafe { T::load(sum.isa(), left, lane) }, *sum);
    }
}

/// As [`ordered`], in whichever order is fastest, for at least a register of elements.
///
/// # Safety
/// `row` has `count` contiguous elements.
#[inline(always)]
pub(super) unsafe fn unordered<T: Stored, Op: Neutral, B: Packed>(
    isa: B::Isa,
    row: *const u8,
    count: usize,
) -> B {
    let bytes = count * T::LANE_BYTES;
    let (registers, rest) = (bytes / B::BYTES, bytes % B::BYTES);
    // SAFETY: the loads are of the row's whole registers, and of its last bytes.
    unsafe {
        let leaf = inlined(
            #[inline(always)]
            |index| T::load::<B>(isa, row, index),
        );
        let last = T::load(isa, row.add(bytes - B::BYTES), 0);
        let mut sum = B::select::<u8>(B::last_bytes(isa, rest), last, Op::neutral(isa));
        let mut index = 0;
        while index + 4 <= registers {
            sum = combine::<Op, B>(sum, pairs_of_four::<Op, B>(leaf, index));
            index += 4;
            if index % 32 == 0 && Op::is_decided(sum) {
                return sum;
            }
        }
        while index < registers {
            sum = combine::<Op, B>(sum, leaf(index));
            index += 1;
        }
        sum
    }
}

/// Loads a register of a row, and asks for the one a page on. Comparisons that wait for memory soon
/// fill the processor's queues, and it then reads too little ahead by itself.
///
/// # Safety
/// The row has that register.
#[inline(always)]
pub(super) unsafe fn load_ahead<T: Stored, B: Packed>(
    isa: B::Isa,
    row: *const u8,
    index: usize,
) -> B {
    prefetch_near(row.wrapping_add(index * B::BYTES + AHEAD));
    // SAFETY: the caller's promise.
    unsafe { T::load(isa, row, index) }
}
