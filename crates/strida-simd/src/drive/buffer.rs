//! Scratch rows on the stack.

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
