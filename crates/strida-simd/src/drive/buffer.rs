//! Scratch rows on the stack, and the copies into them and out of them.

use core::mem::MaybeUninit;

use strida_kernel::Strided;

/// Room for a piece of a row.
#[repr(align(64))]
pub(super) struct Buffer<const BYTES: usize = 768>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Buffer<BYTES> {
    /// At least the 512 bytes of the largest step. Four of the default stay under a page of stack.
    pub(super) const BYTES: usize = BYTES;

    pub(super) const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// The buffer as a contiguous row of elements of `size` bytes.
    #[inline]
    pub(super) fn row(&mut self, size: usize) -> Strided {
        Strided::new(self.0.as_mut_ptr().cast(), size as isize, 0)
    }

    /// Fills the start of the buffer with `count` copies of an element, and gives their address.
    ///
    /// # Safety
    /// `element` has `size` bytes, a power of two up to 16, and the copies fit into 512 bytes.
    #[inline]
    pub(super) unsafe fn splat(
        &mut self,
        element: *const u8,
        size: usize,
        count: usize,
    ) -> *mut u8 {
        let to = self.0.as_mut_ptr().cast::<[u64; 2]>();
        // SAFETY: the caller's promise.
        unsafe {
            let pattern = match size {
                1 => [u64::from(element.read()) * 0x0101_0101_0101_0101; 2],
                2 => [u64::from(element.cast::<u16>().read_unaligned()) * 0x0001_0001_0001_0001; 2],
                4 => [u64::from(element.cast::<u32>().read_unaligned()) * 0x0000_0001_0000_0001; 2],
                8 => [element.cast::<u64>().read_unaligned(); 2],
                _ => element.cast::<[u64; 2]>().read_unaligned(),
            };
            for index in 0..(size * count).div_ceil(16) {
                to.add(index).write(pattern);
            }
        }
        to.cast()
    }
}

/// Copies `count` elements of `size` bytes, a power of two up to 16, between two rows.
///
/// ```
/// use strida_kernel::Strided;
///
/// let (all, mut even) = ([1_u8, 2, 3, 4], [0_u8; 2]);
/// let [from, to] = [Strided::new(all.as_ptr(), 2, 0), Strided::new(even.as_mut_ptr(), 1, 0)];
/// // SAFETY: both rows have two elements.
/// unsafe { strida_simd::backend::copy_row(from, to, 1, 2) };
/// assert_eq!(even, [1, 3]);
/// ```
///
/// # Safety
/// Both rows have that many elements.
pub unsafe fn copy_row(from: Strided, to: Strided, size: usize, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            1 => copy_as::<u8>(from, to, count),
            2 => copy_as::<u16>(from, to, count),
            4 => copy_as::<u32>(from, to, count),
            8 => copy_as::<u64>(from, to, count),
            _ => copy_as::<u128>(from, to, count),
        }
    }
}

/// # Safety
/// As for [`copy_row`].
unsafe fn copy_as<T>(from: Strided, to: Strided, count: usize) {
    // SAFETY: the caller's promise.
    let one = |at| unsafe {
        to.at(0, at).cast::<T>().write_unaligned(from.at(0, at).cast::<T>().read_unaligned())
    };
    // Unrolled, since advancing the pointers costs as much as a copy.
    (0..count / 8).for_each(|group| (0..8).for_each(|at| one(8 * group + at)));
    (count / 8 * 8..count).for_each(one);
}
