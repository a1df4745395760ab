//! Kernels that only move bytes.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use strida_kernel::cache::{LINE, prefetch, stays_near};
use strida_kernel::{Block, Strided};

use crate::packed::{Integer, Kernel, Packed, byte_pattern};
use crate::{Isa, Vector};

/// A [`Swap`](strida_kernel::Swap) for elements of `T`'s size.
pub(super) struct Reverse<T>(PhantomData<T>);

impl<T: Integer> Kernel for Reverse<T> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let [from, to] = block.split();
        let bytes = block.inner() * T::SIZE;
        let whole = bytes - bytes % B::BYTES;
        for row in 0..block.outer() {
            let (from, to) = (from.at(row, 0), to.at(row, 0));
            // SAFETY: both rows have `bytes` contiguous bytes (invariants 1 and 2).
            unsafe {
                for at in (0..whole).step_by(B::BYTES) {
                    let pattern = const { byte_pattern(15, T::SIZE as u8 - 1) };
                    B::load(isa, from.add(at)).shuffle(pattern).store(to.add(at));
                }
                for at in (whole..bytes).step_by(T::SIZE) {
                    let mut element = from.add(at).cast::<T>().read_unaligned();
                    bytemuck::bytes_of_mut(&mut element).reverse();
                    to.add(at).cast::<T>().write_unaligned(element);
                }
            }
        }
    }
}

/// Copies one strided row of elements of `T`'s size, 4 or 8, to a contiguous one.
pub(super) struct Gather<T>(PhantomData<T>);

impl<T: Integer> Kernel for Gather<T> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([from, to], lanes) = (block.split(), B::BYTES / T::SIZE);
        let whole = block.inner() - block.inner() % lanes;
        // SAFETY: both rows have these elements (invariants 1 and 2).
        unsafe {
            for at in (0..whole / lanes).map(|step| step * lanes) {
                B::gather::<T>(isa, from.at(0, at), from.inner).store(to.ptr.add(at * T::SIZE));
            }
            for at in whole..block.inner() {
                from.at(0, at).copy_to_nonoverlapping(to.ptr.add(at * T::SIZE), T::SIZE);
            }
        }
    }
}

/// How far ahead of itself a transpose asks for the source's columns.
const COLUMNS_AHEAD: usize = 32;

/// A [`Transpose`] for elements of `T`'s size.
///
/// It crosses the block in bands four lines tall, and goes down a band in strips that are one
/// line of the destination wide. Wide elements that stay in the cache are written row by row instead.
///
/// A tile is as wide as a register, and 16 bytes tall. Each part of a register loads a piece of a
/// source column, so the parts are squares that turn by themselves.
pub(super) struct Turn<T>(PhantomData<T>);

impl<T: Integer> Kernel for Turn<T> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let [from, to] = block.split();
        let (width, height) = (B::BYTES / T::SIZE, 16 / T::SIZE);
        let (columns, rows) = (block.inner(), block.outer());
        if columns < width || rows < height {
            // SAFETY: the caller's promise.
            return unsafe { one_by_one::<T>(from, to, columns, rows) };
        }
        // The last tiles move back to fit, and write some elements again.
        let corner = |row: usize, column: usize| {
            let (row, column) = (row.min(rows - height), column.min(columns - width));
            (from.offset(row, column), to.offset(row, column))
        };
        if T::SIZE == 8 && stays_near(from.inner, columns) {
            for row in (0..rows).step_by(height) {
                // After the first, each store is aligned.
                let skew = to.at(row, 0).addr() % B::BYTES / T::SIZE;
                for at in 0..(columns + skew).div_ceil(width) {
                    let (from, to) = corner(row, (at * width).saturating_sub(skew));
                    // SAFETY: the tile is inside the block, whose operands do not overlap (invariant 1).
                    unsafe { tile::<T, B>(isa, from, to) };
                }
            }
            return;
        }
        let (strip, band) = (LINE / T::SIZE, 4 * LINE / T::SIZE);
        for top in (0..rows).step_by(band) {
            for left in (0..columns).step_by(strip) {
                // Neither side is walked in an order that the processor foresees.
                let ahead = match left + strip.max(COLUMNS_AHEAD) {
                    ahead if ahead < columns => from.offset(0, ahead),
                    ahead => from.offset(band, left.min(ahead - columns)),
                };
                for row in (top..rows.min(top + band)).step_by(height) {
                    // Four tiles down make a line, so each asks for a quarter of the columns.
                    (0..strip / 4)
                        .for_each(|at| prefetch(ahead.at(row, 4 * at + row / height % 4)));
                    // A single band mostly goes to a buffer, which is in the cache already.
                    if rows > band {
                        (0..height).for_each(|line| prefetch(to.at(row + line, left + 2 * strip)));
                    }
                    for column in (0..strip / width).map(|at| left + at * width) {
                        let (from, to) = corner(row, column);
                        // SAFETY: the tile is inside the block, whose operands do not overlap
                        // (invariant 1).
                        unsafe { tile::<T, B>(isa, from, to) };
                    }
                }
            }
        }
    }
}

/// A [streaming](Transpose::STREAMING) transpose for elements of `T`'s size.
///
/// It goes down strips that are one line of the destination wide. The source is then read in order,
/// and each line is written whole, so that it need not be fetched first.
pub(super) struct TurnAndStream<T>(PhantomData<T>);

impl<T: Integer> Kernel for TurnAndStream<T> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let ([from, to], columns, rows) = (block.split(), block.inner(), block.outer());
        let (strip, width, height) = (LINE / T::SIZE, B::BYTES / T::SIZE, 16 / T::SIZE);
        let lines_up = to.ptr.addr().is_multiple_of(T::SIZE)
            && to.outer % LINE as isize == 0
            && rows >= height;
        let head = if lines_up {
            (to.ptr.addr().wrapping_neg() % LINE / T::SIZE).min(columns)
        } else {
            columns
        };
        let tail = head + (columns - head) / strip * strip;
        let mut lines = MaybeUninit::<[[u8; LINE]; 16]>::uninit();
        let staged = Strided::dense(lines.as_mut_ptr().cast(), T::SIZE, strip);
        // SAFETY: the strips and the columns on either side of them are inside the block (invariant
        // 1). A strip's rows are aligned lines, and the tiles fill `height` lines of the stage
        // before it is read.
        unsafe {
            for left in (head..tail).step_by(strip) {
                for row in (0..rows).step_by(height) {
                    // Of each four tiles down, which make a line, each asks for a quarter of the next.
                    for column in (row / height % 4..strip).step_by(4).filter(|_| T::SIZE < 8) {
                        prefetch(from.at(row + 2 * strip, left + column));
                    }
                    let row = row.min(rows - height);
                    for column in (0..strip).step_by(width) {
                        tile::<T, B>(
                            isa,
                            from.offset(row, left + column),
                            staged.offset(0, column),
                        );
                    }
                    for line in 0..height {
                        for column in (0..strip).step_by(width) {
                            let register = B::load(isa, staged.at(line, column)).floats::<f32>();
                            register.stream(to.at(row + line, left + column).cast());
                        }
                    }
                }
            }
            isa.fence();
            for (left, count) in [(0, head), (tail, columns - tail)] {
                B::enter::<Turn<T>>(&Block::new(
                    &[from.offset(0, left), to.offset(0, left)],
                    count,
                    rows,
                ));
            }
        }
    }
}

/// # Safety
/// Both operands have a whole tile.
#[inline(always)]
unsafe fn tile<T: Integer, B: Packed>(isa: B::Isa, from: Strided, to: Strided) {
    let side = 16 / T::SIZE;
    let mut registers = [B::splat::<u8>(isa, 0); 16];
    for (column, register) in registers[..side].iter_mut().enumerate() {
        // SAFETY: the caller's promise; the parts are `side` columns apart.
        *register =
            unsafe { B::gather::<u128>(isa, from.at(0, column), from.inner * side as isize) };
    }
    for _ in 0..side.ilog2() {
        let before = registers;
        for index in 0..side / 2 {
            [registers[2 * index], registers[2 * index + 1]] =
                before[index].zip::<T>(before[index + side / 2]);
        }
    }
    for (row, register) in registers[..side].iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe { register.store(to.at(row, 0)) };
    }
}

/// # Safety
/// Both operands have `rows` rows of `columns` elements.
#[inline(never)]
unsafe fn one_by_one<T: Integer>(from: Strided, to: Strided, columns: usize, rows: usize) {
    for row in 0..rows {
        for column in 0..columns {
            let (from, to) = (from.at(row, column).cast::<T>(), to.at(row, column).cast::<T>());
            // SAFETY: the caller's promise.
            unsafe { to.write_unaligned(from.read_unaligned()) };
        }
    }
}

/// Copies `inner` bytes past the caches. That is a whole number of registers, to an aligned address,
/// and the caller runs [`Fence`] before it returns.
pub(super) struct Stream;

impl Kernel for Stream {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let [from, to] = block.split();
        for at in (0..block.inner()).step_by(B::BYTES) {
            // SAFETY: the caller's promise.
            unsafe { B::load(isa, from.ptr.add(at)).floats::<f32>().stream(to.ptr.add(at).cast()) };
        }
    }
}

/// Ends a series of [`Stream`]s. It takes any block.
pub(super) struct Fence;

impl Kernel for Fence {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, _: &Block<'_>) {
        isa.fence();
    }
}
