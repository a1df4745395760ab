//! The functions of a [`Reduce`].

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_kernel::cache::{LINE, prefetch, prefetch_near};
use strida_kernel::{Block, Reduce, Strided};

use super::stored::Stored;
use super::tree::{
    fold_lanes, inlined, load_ahead, merge_from, ordered, pairs_of_eight, pairs_of_few, unordered,
};
use crate::ops::{Lanewise, Neutral, combine};
use crate::packed::{Kernel, Packed};

/// [`Reduce::rows`]. Without `TREE`, the operation gives the same in any order.
pub(crate) struct ReduceRows<T, Op, const TREE: bool>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Neutral, const TREE: bool> Kernel for ReduceRows<T, Op, TREE> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([input, output], count) = (block.split(), block.inner());
        // SAFETY: the contract of `Reduce::rows` (invariants 1, 2 and 8).
        unsafe {
            if count < Reduce::LANES || count * T::LANE_BYTES < B::BYTES {
                // The narrowest rows take longer to branch on their width than to combine.
                let (rows, dense) =
                    (block.outer(), |width| Strided::dense(input.ptr, T::LANE_BYTES, width));
                let known = TREE && rows >= Reduce::LANES && input.outer == dense(count).outer;
                return match count {
                    2 if known => short_rows::<T, Op, B, TREE>(isa, dense(2), output, 2, rows),
                    3 if known => short_rows::<T, Op, B, TREE>(isa, dense(3), output, 3, rows),
                    4 if known => short_rows::<T, Op, B, TREE>(isa, dense(4), output, 4, rows),
                    _ => short_rows::<T, Op, B, TREE>(isa, input, output, count, rows),
                };
            }
            LongRows::<T, Op, TREE>::run::<B>(isa, block);
        }
    }
}

/// [`ReduceRows`], for rows of at least [`Reduce::LANES`] elements that fill a register.
pub(crate) struct LongRows<T, Op, const TREE: bool>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Neutral, const TREE: bool> Kernel for LongRows<T, Op, TREE> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([input, output], count) = (block.split(), block.inner());
        let bytes = count * T::LANE_BYTES;
        // SAFETY: the contract of `Reduce::rows` (invariants 1, 2 and 8), and the rows are that long.
        unsafe {
            for row in 0..block.outer() {
                let (start, registers) = (input.at(row, 0), bytes / B::BYTES);
                let register = inlined(
                    #[inline(always)]
                    |index| load_ahead::<T, B>(isa, start, index),
                );
                let last = T::load(isa, start.add(bytes - B::BYTES), 0);
                let quick = match registers {
                    0..4 => None,
                    _ => Op::shortcut(
                        register,
                        (registers, last),
                        #[inline(always)]
                        |lanes| fold_lanes::<T, Op, B>(lanes),
                    ),
                };
                let lanes = if let Some(lanes) = quick {
                    lanes
                } else if TREE {
                    ordered::<T, Op, B, false>(isa, input.offset(row, 0), count)
                } else {
                    unordered::<T, Op, B>(isa, input.at(row, 0), count)
                };
                scatter::<T, B>(fold_lanes::<T, Op, B>(lanes), output.offset(row, 0), 1);
            }
        }
    }
}

/// [`Reduce::gathered`], for elements of four bytes or more.
pub(crate) struct GatheredRows<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Neutral> Kernel for GatheredRows<T, Op> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(size_of::<T>() >= 4) };
        let [input, output] = block.split();
        for row in 0..block.outer() {
            // SAFETY: the contract of `Reduce::gathered` (invariants 1, 2 and 8).
            unsafe {
                let lanes = ordered::<T, Op, B, true>(isa, input.offset(row, 0), block.inner());
                scatter::<T, B>(fold_lanes::<T, Op, B>(lanes), output.offset(row, 0), 1);
            }
        }
    }
}

/// [`Reduce::gathered_groups`], for elements of four bytes or more.
pub(crate) struct GatheredGroups<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Lanewise> Kernel for GatheredGroups<T, Op> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(size_of::<T>() >= 4) };
        let ([input, output], count, lanes) =
            (block.split(), block.inner(), B::BYTES / size_of::<T>());
        let ahead = (512 / size_of::<T>()).min(count);
        for group in 0..block.outer() {
            let rows = input.offset(Reduce::GROUP * group, 0);
            // The last register moves back to fit.
            for at in (0..count).step_by(lanes).map(|at| at.min(count - lanes)) {
                let later = match at + ahead < count {
                    true => rows.offset(0, at + ahead),
                    false => rows.offset(Reduce::GROUP, at + ahead - count),
                };
                // SAFETY: the contract of `Reduce::gathered_groups`, whose rows fill a register
                // (invariants 1, 2 and 8).
                unsafe {
                    pairs_of_eight::<Op, B>(
                        #[inline(always)]
                        |row| {
                            prefetch_near(later.at(row, 0));
                            B::gather::<T>(isa, rows.at(row, at), rows.inner)
                        },
                    )
                    .store(output.at(group, at));
                }
            }
        }
    }
}

/// The bytes that [`Packed::gather`] gives to an element.
const fn slot<T>() -> usize {
    if size_of::<T>() < 4 { 4 } else { size_of::<T>() }
}

/// Gives each lane a row of its own, so that any width fills the registers.
///
/// # Safety
/// The contract of [`Reduce::rows`]. With `TREE`, `width` is below 16.
#[inline(always)]
unsafe fn short_rows<T: Stored, Op: Neutral, B: Packed, const TREE: bool>(
    isa: B::Isa,
    input: Strided,
    output: Strided,
    width: usize,
    rows: usize,
) {
    let lanes = B::BYTES / slot::<T>();
    // With too few rows, every lane takes the same one.
    let (step, taken) = if rows < lanes { (0, 1) } else { (input.outer, lanes) };
    let mut next = 0;
    while next < rows {
        // The last rows move back to fit, and some are done again.
        let row = next.min(rows - taken);
        let start = input.at(row, 0);
        // SAFETY: the `taken` rows from `row` on are in the block, and have `width` elements
        // (invariant 1).
        unsafe {
            let column = inlined(
                #[inline(always)]
                |index| T::clean(B::gather::<T>(isa, start.add(index * T::LANE_BYTES), step)),
            );
            let mut sums: B = Op::neutral(isa);
            if TREE {
                sums = pairs_of_few::<Op, B>(isa, column, width);
            } else {
                for index in 0..width {
                    sums = combine::<Op, B>(sums, column(index));
                }
            }
            if taken == lanes && T::LANE_BYTES >= 4 && output.outer == T::LANE_BYTES as isize {
                sums.store(output.at(row, 0));
            } else {
                scatter::<T, B>(sums, output.offset(row, 0), taken);
            }
        }
        next += taken;
    }
}

/// Writes the first `count` slots down a column.
///
/// # Safety
/// The column has that many elements, and the register that many slots.
#[inline(always)]
unsafe fn scatter<T: Stored, B: Packed>(register: B, column: Strided, count: usize) {
    let slots = (&raw const register).cast::<u8>();
    for row in 0..count {
        // SAFETY: the caller's promise.
        unsafe {
            slots.add(row * slot::<T>()).copy_to_nonoverlapping(column.at(row, 0), T::LANE_BYTES)
        };
    }
}

/// [`Reduce::few`].
pub(crate) struct Few<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Neutral> Kernel for Few<T, Op> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(B::BYTES <= Reduce::NARROWEST) };
        let ([input, output], bytes) = (block.split(), block.inner() * T::LANE_BYTES);
        for at in (0..bytes).step_by(B::BYTES) {
            // The last register moves back to fit.
            let at = at.min(bytes - B::BYTES);
            // SAFETY: the contract of `Reduce::few`; the register is inside each row (invariant 1).
            unsafe {
                pairs_of_few::<Op, B>(
                    isa,
                    #[inline(always)]
                    |row| T::load(isa, input.at(row, 0).add(at), 0),
                    block.outer(),
                )
                .store(output.ptr.add(at));
            }
        }
    }
}

/// [`Reduce::onto`].
pub(crate) struct Onto<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Lanewise> Kernel for Onto<T, Op> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        const { assert!(B::BYTES <= Reduce::NARROWEST) };
        let ([input, stack], bytes) = (block.split(), block.inner() * T::LANE_BYTES);
        // Registers go in pairs, which overlap in a row that is narrower than two.
        let always_apart = const { 2 * B::BYTES <= Reduce::NARROWEST };
        let gap = if always_apart { B::BYTES } else { B::BYTES.min(bytes - B::BYTES) };
        let end = bytes - B::BYTES - gap;
        // SAFETY: the contract of `Reduce::onto`; both registers are inside each row (invariants 1,
        // 2 and 8).
        unsafe {
            let merged = inlined(
                #[inline(always)]
                |at| {
                    let mut sums = [
                        eight::<T, Op, B>(isa, input, at),
                        eight::<T, Op, B>(isa, input, at + gap),
                    ];
                    for level in (0..block.outer()).rev() {
                        merge_from::<T, Op, B>(stack.at(level, 0).add(at), &mut sums[..1]);
                        merge_from::<T, Op, B>(stack.at(level, 0).add(at + gap), &mut sums[1..]);
                    }
                    sums
                },
            );
            // The last pair may overlap the one before, so it is read before any write.
            let last = merged(end);
            for at in (0..end).step_by(2 * B::BYTES) {
                stack.ptr.add(at).cast::<[B; 2]>().write_unaligned(merged(at));
            }
            last[0].store(stack.ptr.add(end));
            last[1].store(stack.ptr.add(end + gap));
        }
    }
}

/// [`Reduce::groups`].
pub(crate) struct Groups<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Lanewise> Kernel for Groups<T, Op> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([input, output], bytes) = (block.split(), block.inner() * T::LANE_BYTES);
        // SAFETY: the contract of `Reduce::groups`; every register is inside its row (invariants 1,
        // 2 and 8).
        unsafe {
            if const { B::MASKED_MOVES } && bytes < B::BYTES {
                // The spare lanes meet only each other, and raise no error.
                let zeros = B::splat::<u8>(isa, 0);
                for group in 0..block.outer() {
                    let rows = input.offset(Reduce::GROUP * group, 0);
                    pairs_of_eight::<Op, B>(
                        #[inline(always)]
                        |row| T::load_first(zeros, rows.at(row, 0), bytes),
                    )
                    .store_first(output.at(group, 0), bytes);
                }
                return;
            }
            if bytes < B::BYTES {
                return narrow_groups(block, T::LANE_BYTES, B::BYTES, B::enter::<Self>);
            }
            for group in 0..block.outer() {
                let (from, to) = (input.at(Reduce::GROUP * group, 0), output.at(group, 0));
                let rows = Strided { ptr: from, ..input };
                // The last register may overlap the one before, so it is read before any write.
                let end = bytes - B::BYTES;
                let last = eight::<T, Op, B>(isa, rows, end);
                for at in (0..end).step_by(B::BYTES) {
                    // The processor does not foresee short rows. Each turn asks for as much as it takes.
                    for line in (0..Reduce::GROUP * B::BYTES).step_by(LINE) {
                        prefetch(rows.at(Reduce::GROUP, 0).wrapping_add(Reduce::GROUP * at + line));
                    }
                    eight::<T, Op, B>(isa, rows, at).store(to.add(at));
                }
                last.store(to.add(end));
            }
        }
    }
}

/// `pairs` of the registers at byte `at` of a group of rows.
///
/// # Safety
/// Those rows have a register there.
#[inline(always)]
unsafe fn eight<T: Stored, Op: Lanewise, B: Packed>(isa: B::Isa, rows: Strided, at: usize) -> B {
    pairs_of_eight::<Op, B>(
        #[inline(always)]
        // SAFETY: the caller's promise.
        |row| unsafe { T::load(isa, rows.at(row, 0).add(at), 0) },
    )
}

/// Runs `groups` on rows narrower than a register, by laying several groups side by side.
///
/// # Safety
/// The contract of [`Reduce::groups`], which `groups` keeps for elements of `size` bytes.
#[inline(never)]
unsafe fn narrow_groups(
    block: &Block<'_>,
    size: usize,
    register: usize,
    groups: unsafe fn(&Block<'_>),
) {
    const ROW: usize = 256;
    let ([input, output], bytes) = (block.split(), block.inner() * size);
    if bytes == 0 {
        return;
    }
    let mut buffer = MaybeUninit::<[[u128; ROW / 16]; Reduce::GROUP]>::uninit();
    let staged = Strided::new(buffer.as_mut_ptr().cast(), size as isize, ROW as isize);
    let side_by_side = Strided { inner: bytes as isize, ..staged };
    for first in (0..block.outer()).step_by(ROW / bytes) {
        let count = (ROW / bytes).min(block.outer() - first);
        // Copies of the last group fill the register, and so raise no error of their own.
        let padded = count.max(register.div_ceil(bytes));
        // SAFETY: `padded` rows of `bytes` fit into a row of the buffer, and all of them are written
        // before `groups` reads them. An output row is written only after its group was read.
        unsafe {
            for (row, place) in
                (0..Reduce::GROUP).flat_map(|row| (0..padded).map(move |place| (row, place)))
            {
                let from = input.at(Reduce::GROUP * (first + place.min(count - 1)) + row, 0);
                from.copy_to_nonoverlapping(side_by_side.at(row, place), bytes);
            }
            groups(&Block::new(&[staged, staged], padded * block.inner(), 1));
            for place in 0..count {
                side_by_side
                    .at(0, place)
                    .copy_to_nonoverlapping(output.at(first + place, 0), bytes);
            }
        }
    }
}
