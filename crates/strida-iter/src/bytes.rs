//! Strided copies and byte swaps, with a loop for each common item size.

use core::mem::MaybeUninit;

use strida_kernel::cache::{LINE, stays_near};
use strida_kernel::rows::{copy_row, copy_row_before, gathers_by_vectors};
use strida_kernel::{Block, Strided};
use strida_platform::HAS_STD;

/// Rows shorter than this are walked column by column, so that the inner loop is the long one.
const SHORT_ROW: usize = 8;
/// A row of this many wide elements gains more from being prefetched than that costs.
const LONG_ROW: usize = 256;
/// The rows that a walk by columns covers at a time, so that they stay in the cache between columns.
pub(crate) const COLUMN_RUN: usize = 256;

/// Calls `each` with the source and destination of every element, in whatever order is fastest.
#[inline(always)]
pub(crate) fn for_each(block: &Block<'_>, each: impl Fn(*const u8, *mut u8)) {
    let rows = |from: Strided, to: Strided, inner, outer| {
        for row in 0..outer {
            // Unrolled by four, since advancing the pointers costs as much as a copy.
            let one = |column| each(from.at(row, column), to.at(row, column));
            (0..inner / 4).for_each(|group| (0..4).for_each(|at| one(4 * group + at)));
            (inner / 4 * 4..inner).for_each(one);
        }
    };
    let ([from, to], inner, outer) = (block.split(), block.inner(), block.outer());
    let by_column = inner < SHORT_ROW && outer > inner;
    let run = if by_column { COLUMN_RUN } else { outer };
    let mut start = 0;
    while start < outer {
        let (from, to, len) = (from.offset(start, 0), to.offset(start, 0), run.min(outer - start));
        start += len;
        let (from, to, inner, outer) = if by_column {
            (from.transposed(), to.transposed(), len, inner)
        } else {
            (from, to, inner, len)
        };
        rows(from, to, inner, outer);
    }
}

/// As [`copy_bytes`], with less to set up: for a block that is too small for the order to matter.
#[inline(always)]
pub(crate) unsafe fn copy_few(size: usize, [from, to]: [Strided; 2], columns: usize, rows: usize) {
    // Loops on pointers, since the compiler would unroll counted ones, at more cost than gain.
    #[inline(always)]
    unsafe fn each<const N: usize>([from, to]: [Strided; 2], columns: usize, rows: usize) {
        for row in 0..rows {
            let (mut source, mut target, end) =
                (from.at(row, 0), to.at(row, 0), to.at(row, columns));
            while target != end {
                // SAFETY: as for `copy_sized`.
                unsafe { source.copy_to_nonoverlapping(target, N) };
                (source, target) =
                    (source.wrapping_offset(from.inner), target.wrapping_offset(to.inner));
            }
        }
    }
    // SAFETY: as for `copy_sized`.
    unsafe {
        match size {
            8 if to.inner != 0 => each::<8>([from, to], columns, rows),
            4 if to.inner != 0 => each::<4>([from, to], columns, rows),
            _ => copy_bytes(size, &Block::new(&[from, to], columns, rows)),
        }
    }
}

/// As [`copy_sized`], but a contiguous row is copied as one wide element.
#[inline]
pub(crate) unsafe fn copy_bytes(size: usize, block: &Block<'_>) {
    let [from, to] = block.split();
    // SAFETY: as for `copy_sized`.
    unsafe {
        if from.inner == size as isize && to.inner == size as isize {
            let rows = [from.transposed(), to.transposed()];
            return copy_sized(block.inner() * size, &Block::new(&rows, block.outer(), 1));
        }
        copy_sized(size, block)
    }
}

/// # Safety
/// The block is `[source, destination]`, with elements of `size` bytes. The source is initialised,
/// the destination is writable, and they do not overlap.
pub(crate) unsafe fn copy_sized(size: usize, block: &Block<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            0 => {}
            1 => copy_fixed::<1>(block),
            2 => copy_fixed::<2>(block),
            4 => copy_fixed::<4>(block),
            8 => copy_fixed::<8>(block),
            16 if is_crossed(block, 16) => copy_crossed::<16>(block),
            16 => copy_fixed::<16>(block),
            3 => copy_ends::<2>(size, block),
            5..8 => copy_ends::<4>(size, block),
            9..16 => copy_ends::<8>(size, block),
            17..=32 => copy_ends::<16>(size, block),
            33..=64 => copy_ends::<32>(size, block),
            _ => for_each(block, |from, to| from.copy_to_nonoverlapping(to, size)),
        }
    }
}

/// Whether the source's columns are contiguous, and a row touches a new cache line with each element,
/// which is gone before the next row needs it.
fn is_crossed(block: &Block<'_>, size: usize) -> bool {
    let [from, _] = block.split();
    from.outer == size as isize
        && from.inner.unsigned_abs() >= LINE
        && block.outer() >= LINE / size
        && !stays_near(from.inner, block.inner())
}

/// Transposes elements that no backend has a kernel for, in bands that take whole lines of the source.
///
/// # Safety
/// As for [`copy_sized`].
unsafe fn copy_crossed<const N: usize>(block: &Block<'_>) {
    let ([from, to], band) = (block.split(), LINE / N);
    let whole = block.outer() / band * band;
    // SAFETY: the caller's promise.
    unsafe {
        for top in (0..whole).step_by(band) {
            for column in 0..block.inner() {
                (top..top + band).for_each(|row| {
                    from.at(row, column).copy_to_nonoverlapping(to.at(row, column), N)
                });
            }
        }
        let rest = [from.offset(whole, 0), to.offset(whole, 0)];
        copy_fixed::<N>(&Block::new(&rest, block.inner(), block.outer() - whole));
    }
}

unsafe fn copy_fixed<const N: usize>(block: &Block<'_>) {
    let ([from, to], shortest_fill) =
        (block.split(), if N > 8 { SHORT_ROW * N } else { 4.max(2 * N) });
    // SAFETY: as for `copy_sized`, and a row that is filled has at least one piece.
    unsafe {
        match block.inner() * N {
            64.. if to.inner == N as isize
                && (N == 16 && block.inner() >= LONG_ROW && from.inner != 0
                    || gathers_by_vectors(from.inner, N)) =>
            {
                for row in 0..block.outer() {
                    let from = from.offset(row, 0);
                    match block.outer() {
                        1 => copy_row(from, to, N, block.inner()),
                        _ => copy_row_before(from, to.offset(row, 0), N, block.inner()),
                    }
                }
            }
            bytes if from.inner != 0 || to.inner != N as isize || bytes < shortest_fill => {
                for_each(block, |from, to| from.copy_to_nonoverlapping(to, N));
            }
            256.. if N == 1 => (0..block.outer())
                .for_each(|row| to.at(row, 0).write_bytes(from.at(row, 0).read(), block.inner())),
            ..8 => fill::<N, 4>(block),
            8..16 => fill::<N, 8>(block),
            16..32 => fill::<N, 16>(block),
            _ => fill::<N, 32>(block),
        }
    }
}

/// Fills each row with its one element of `N` bytes, in pieces of which the last may overlap.
///
/// # Safety
/// As for [`copy_sized`]. The target's rows are contiguous and at least a `PIECE` long, and that is
/// a multiple of `N`.
#[inline(always)]
unsafe fn fill<const N: usize, const PIECE: usize>(block: &Block<'_>) {
    let ([from, to], last) = (block.split(), block.inner() * N - PIECE);
    for row in 0..block.outer() {
        // SAFETY: the caller's promise, and there are more than enough copies for a piece.
        unsafe {
            let copies = [from.at(row, 0).cast::<MaybeUninit<[u8; N]>>().read(); 32];
            let piece = copies.as_ptr().cast::<MaybeUninit<[u8; PIECE]>>().read();
            let put = |at| to.at(row, 0).add(at).cast::<MaybeUninit<[u8; PIECE]>>().write(piece);
            (0..last).step_by(PIECE).for_each(put);
            put(last);
        }
    }
}

/// Groups that the mask selects whole, or not at all, need no look at each element. In the others,
/// those that are not selected are copied to a local, which is cheaper than a mispredicted branch.
pub(crate) unsafe fn copy_masked<const N: usize>(block: &Block<'_>) {
    const GROUP: usize = 32;
    let mut discarded = MaybeUninit::<[u8; N]>::uninit();
    // If the compiler saw that nothing reads it, it would bring the branch back.
    let discard = core::hint::black_box(discarded.as_mut_ptr().cast::<u8>());
    // SAFETY: as for `copy_sized`, and the mask is initialised bytes.
    let one = |from: *mut u8, to: *mut u8, mask: *mut u8| unsafe {
        from.copy_to_nonoverlapping(
            core::hint::select_unpredictable(mask.read() != 0, to, discard),
            N,
        );
    };
    let ([from, to, mask], columns) = (block.split(), block.inner());
    let is_dense = [from.inner, to.inner] == [N as isize; 2];
    let is_fill = [from.inner, to.inner] == [0, N as isize];
    for row in 0..block.outer() {
        let mut next = 0;
        while next < columns {
            // SAFETY: the mask is initialised bytes, and has this group.
            let group = |start| unsafe { mask.at(row, 0).add(start).cast::<[u8; GROUP]>().read() };
            while mask.inner == 1 && next + GROUP < columns && group(next) == [0; GROUP] {
                next += GROUP;
            }
            let start = next;
            next += GROUP;
            let [from, to, mask] =
                [from.offset(row, start), to.offset(row, start), mask.offset(row, start)];
            let len = GROUP.min(columns - start);
            // SAFETY: as for `copy_sized`, and the mask is initialised bytes.
            unsafe {
                if mask.inner == 1 && len == GROUP {
                    let truths = mask.ptr.cast::<[u8; GROUP]>().read();
                    if is_dense && truths == [1; GROUP] {
                        from.ptr.copy_to_nonoverlapping(to.ptr, GROUP * N);
                        continue;
                    } else if is_fill && truths == [1; GROUP] {
                        let value = from.ptr.cast::<MaybeUninit<[u8; N]>>().read();
                        to.ptr.cast::<[MaybeUninit<[u8; N]>; GROUP]>().write([value; GROUP]);
                        continue;
                    } else if HAS_STD && is_dense {
                        (0..GROUP).for_each(|at| {
                            one(from.ptr.add(at * N), to.ptr.add(at * N), mask.ptr.add(at))
                        });
                        continue;
                    }
                }
                (0..len).for_each(|at| one(from.at(0, at), to.at(0, at), mask.at(0, at)));
            }
        }
    }
}

/// As [`copy_masked`], for the elements of [`copy_ends`].
pub(crate) unsafe fn copy_masked_ends<const N: usize>(size: usize, block: &Block<'_>) {
    const GROUP: usize = 32;
    let mut discarded = MaybeUninit::<[[u8; N]; 2]>::uninit();
    let discard = core::hint::black_box(discarded.as_mut_ptr().cast::<u8>());
    let ([from, to, mask], columns) = (block.split(), block.inner());
    for (row, start) in
        (0..block.outer()).flat_map(|row| (0..columns).step_by(GROUP).map(move |at| (row, at)))
    {
        let end = columns.min(start + GROUP);
        // SAFETY: as for `copy_sized`, `size` is from `N` to `2 * N`, and the mask is initialised bytes.
        unsafe {
            let is_whole = mask.inner == 1 && end - start == GROUP;
            if is_whole && mask.at(row, start).cast::<[u8; GROUP]>().read() == [0; GROUP] {
                continue;
            }
            for at in start..end {
                let (from, is_selected) = (from.at(row, at), mask.at(row, at).read() != 0);
                let to = core::hint::select_unpredictable(is_selected, to.at(row, at), discard);
                from.copy_to_nonoverlapping(to, N);
                from.add(size - N).copy_to_nonoverlapping(to.add(size - N), N);
            }
        }
    }
}

/// Copies elements of `N` to `2 * N` bytes as their first `N` and their last `N`, with no call.
unsafe fn copy_ends<const N: usize>(size: usize, block: &Block<'_>) {
    // SAFETY: as for `copy_sized`, and `size >= N`.
    for_each(block, |from, to| unsafe {
        from.copy_to_nonoverlapping(to, N);
        from.add(size - N).copy_to_nonoverlapping(to.add(size - N), N);
    });
}

pub(crate) unsafe fn swap_sized(size: usize, block: &Block<'_>) {
    #[inline(always)]
    unsafe fn swap_as<T>(block: &Block<'_>, swap: fn(T) -> T) {
        // SAFETY: as for `copy_sized`.
        for_each(block, |from, to| unsafe {
            to.cast::<T>().write_unaligned(swap(from.cast::<T>().read_unaligned()))
        });
    }
    // SAFETY: as for `copy_sized`.
    unsafe {
        match size {
            2 => swap_as(block, u16::swap_bytes),
            4 => swap_as(block, u32::swap_bytes),
            8 => swap_as(block, u64::swap_bytes),
            _ => for_each(block, |from, to| {
                (0..size).for_each(|i| to.add(i).write(from.add(size - 1 - i).read()))
            }),
        }
    }
}
