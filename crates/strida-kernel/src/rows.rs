//! Copies of one strided row, which fill and drain the buffers of the engine and of the backends.

use strida_platform::HAS_STD;

use crate::Strided;
use crate::cache::{LINE, prefetch_near, prefetches_best_alone};

/// How many bytes ahead wide elements are asked for. They take no longer to gather than to arrive, and
/// the processor asks for them too late.
const AHEAD: usize = 4096;

/// Whether [`copy_row`] gathers elements of `size` bytes that are `step` apart with vectors.
///
/// It does for a reversed row, and for one of two to four interleaved channels of a few bytes: the
/// parts of complex numbers, stereo samples, or the colours of pixels.
///
/// ```
/// use strida_kernel::rows::gathers_by_vectors;
///
/// assert!(gathers_by_vectors(3, 1) && gathers_by_vectors(-8, 8));
/// assert!(!gathers_by_vectors(800, 8));
/// ```
#[inline]
pub fn gathers_by_vectors(step: isize, size: usize) -> bool {
    let size = size as isize;
    let is_near = step == -size || step == 2 * size || step == 3 * size || step == 4 * size;
    HAS_STD && size <= 8 && step <= 16 && is_near
}

/// Copies `count` elements of `size` bytes, a power of two up to 16, between two rows.
///
/// ```
/// use strida_kernel::{Strided, rows::copy_row};
///
/// let (all, mut even) = ([1_u8, 2, 3, 4], [0_u8; 2]);
/// let [from, to] = [Strided::new(all.as_ptr(), 2, 0), Strided::new(even.as_mut_ptr(), 1, 0)];
/// // SAFETY: both rows have two elements.
/// unsafe { copy_row(from, to, 1, 2) };
/// assert_eq!(even, [1, 3]);
/// ```
///
/// # Safety
/// Both rows have that many elements, and they do not overlap.
#[inline]
pub unsafe fn copy_row(from: Strided, to: Strided, size: usize, count: usize) {
    let next = from.inner.wrapping_mul(count as isize);
    // SAFETY: the caller's promise.
    unsafe { copy_row_before(Strided { outer: next, ..from }, to, size, count) }
}

/// As [`copy_row`], when the caller will next read the row `from.outer` bytes on, and not the rest of this one.
///
/// ```
/// use strida_kernel::{Strided, rows::copy_row_before};
///
/// let (all, mut even) = ([[1_u8, 2, 3], [4, 5, 6]], [[0_u8; 2]; 2]);
/// let from = Strided::new(all.as_ptr().cast(), 2, 3);
/// let to = Strided::dense(even.as_mut_ptr().cast(), 1, 2);
/// // SAFETY: each has two rows of two elements.
/// (0..2).for_each(|row| unsafe { copy_row_before(from.offset(row, 0), to.offset(row, 0), 1, 2) });
/// assert_eq!(even, [[1, 3], [4, 6]]);
/// ```
///
/// # Safety
/// As for [`copy_row`].
pub unsafe fn copy_row_before(from: Strided, to: Strided, size: usize, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            1 => copy_sized::<1>(from, to, count),
            2 => copy_sized::<2>(from, to, count),
            4 => copy_sized::<4>(from, to, count),
            8 => copy_sized::<8>(from, to, count),
            _ => copy_sized::<16>(from, to, count),
        }
    }
}

/// # Safety
/// As for [`copy_row`].
#[inline(always)]
unsafe fn copy_sized<const N: usize>(from: Strided, to: Strided, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if from.inner == N as isize && to.inner == N as isize {
            return from.ptr.copy_to_nonoverlapping(to.ptr, N * count);
        }
        let is_wide = HAS_STD && N == 16 && matches!(from.inner, 32 | 48 | 64);
        if count >= 16 && to.inner == N as isize && (is_wide || gathers_by_vectors(from.inner, N)) {
            return match from.inner / N as isize {
                2 => gather::<N, 2>(from.ptr, from.outer, to.ptr, count),
                3 => gather::<N, 3>(from.ptr, from.outer, to.ptr, count),
                4 => gather::<N, 4>(from.ptr, from.outer, to.ptr, count),
                _ => gather::<N, -1>(from.ptr, from.outer, to.ptr, count),
            };
        }
        let one = |at| from.at(0, at).copy_to_nonoverlapping(to.at(0, at), N);
        // Unrolled, since advancing the pointers costs as much as a copy.
        (0..count / 8).for_each(|group| (0..8).for_each(|at| one(8 * group + at)));
        (count / 8 * 8..count).for_each(one);
    }
}

/// With the step a constant, the compiler uses vectors. The `next` row to be read is that many bytes on.
///
/// The arguments fit in registers. A wide copy of one that was just stored in parts would wait for all
/// earlier stores, so that the caller's writing and this reading could not overlap.
///
/// # Safety
/// As for [`copy_row`]. The source's elements are `STEP` elements apart, and the target's adjacent.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
unsafe fn gather<const N: usize, const STEP: isize>(
    from: *const u8,
    next: isize,
    to: *mut u8,
    count: usize,
) {
    let (step, mut done) = (STEP * N as isize, 0);
    let (bytes, piece) = (count * step.unsigned_abs(), if N == 16 { 8 } else { 512 / N });
    let gap = next.wrapping_sub(bytes as isize);
    let ahead = if gap == 0 { AHEAD } else { AHEAD.min(bytes) };
    // The processor foresees one long row by itself, and some do even if it is read in pieces.
    let is_foreseen = gap == 0 && (bytes > 8 * AHEAD || N == 8 && prefetches_best_alone());
    let request = |first: usize| {
        let place = first * step as usize + ahead;
        let later = from.wrapping_add(place).wrapping_offset(if place < bytes { 0 } else { gap });
        (0..piece * step as usize / LINE)
            .for_each(|line| prefetch_near(later.wrapping_add(line * LINE)));
    };
    // SAFETY: the caller's promise.
    let one = |at: usize| unsafe {
        from.offset(step * at as isize).copy_to_nonoverlapping(to.add(N * at), N);
    };
    // Pairs of wide elements are stored as one, which should not straddle two lines.
    if N == 16 && to.addr() & N != 0 && count > 0 {
        one(0);
        done = 1;
    }
    while const { N >= 8 && STEP > 0 } && count >= piece && done < count {
        if !is_foreseen {
            request(done);
        }
        let end = (done + piece).min(count);
        // The compiler unrolls a loop of known length, and vectorises only the other kind.
        match N == 16 && end == done + piece {
            true => (0..piece).for_each(|at| one(done + at)),
            false => (done..end).for_each(one),
        }
        done = end;
    }
    (done..count).for_each(one);
}
