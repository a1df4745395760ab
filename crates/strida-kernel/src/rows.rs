//! Copies of one strided row, which fill and drain the buffers of the engine and of the backends.

use strida_platform::HAS_STD;

use crate::Strided;
use crate::cache::{LINE, prefetch_near};

/// The bytes of a source that are gathered between two requests for as many, and how far ahead those are.
const PIECE: usize = 2048;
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
pub unsafe fn copy_row(from: Strided, to: Strided, size: usize, count: usize) {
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
        if count >= 16 && to.inner == N as isize && gathers_by_vectors(from.inner, N) {
            return match from.inner / N as isize {
                2 => gather::<N, 2>(from.ptr, to.ptr, count),
                3 => gather::<N, 3>(from.ptr, to.ptr, count),
                4 => gather::<N, 4>(from.ptr, to.ptr, count),
                _ => gather::<N, -1>(from.ptr, to.ptr, count),
            };
        }
        let one = |at| from.at(0, at).copy_to_nonoverlapping(to.at(0, at), N);
        // Unrolled, since advancing the pointers costs as much as a copy.
        (0..count / 8).for_each(|group| (0..8).for_each(|at| one(8 * group + at)));
        (count / 8 * 8..count).for_each(one);
    }
}

/// With the step a constant, the compiler uses vectors.
///
/// # Safety
/// As for [`copy_row`]. The source's elements are `STEP` elements apart, and the target's adjacent.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
unsafe fn gather<const N: usize, const STEP: isize>(from: *const u8, to: *mut u8, count: usize) {
    let (step, piece) = (STEP * N as isize, PIECE / N / STEP.unsigned_abs().next_power_of_two());
    // Wide elements take no longer to gather than to arrive, and the processor asks for them too late.
    let prefetches = N >= 8 && STEP > 0 && count >= piece;
    let mut done = 0;
    while done < count {
        let (first, end) = (from.wrapping_offset(step * done as isize), done + piece);
        let end = if prefetches { end.min(count) } else { count };
        if prefetches {
            (0..PIECE / LINE)
                .for_each(|line| prefetch_near(first.wrapping_add(AHEAD + line * LINE)));
        }
        for at in done..end {
            // SAFETY: the caller's promise.
            unsafe { from.offset(step * at as isize).copy_to_nonoverlapping(to.add(N * at), N) };
        }
        done = end;
    }
}
