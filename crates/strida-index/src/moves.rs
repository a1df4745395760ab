//! Copies of a run of bytes whose length is fixed for a whole loop.

use strida_dtype::DType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    /// From the offsets to the evenly spaced places.
    Gather,
    /// The other way.
    Scatter,
}

impl Direction {
    /// Whether elements may move whole, as bytes. A target's padding may hold other fields.
    #[inline]
    pub(crate) fn moves_bytes_of(self, dtype: &DType) -> bool {
        dtype.is_plain() && !(self == Self::Scatter && dtype.has_padding())
    }
}

/// A way to copy a run. Each has its own instance of a loop, so that short runs cost no call.
pub(crate) trait Move: Copy {
    /// The bytes in a run.
    fn width(self) -> usize;
    /// # Safety
    /// A run can be read at `from` and written at `to`, and the two do not overlap.
    unsafe fn run(self, from: *const u8, to: *mut u8);
}

/// Runs of `N` bytes.
#[derive(Clone, Copy)]
pub(crate) struct Exactly<const N: usize>;

/// Runs of `N` to `2 * N` bytes, moved as two pieces that overlap.
#[derive(Clone, Copy)]
pub(crate) struct AtLeast<const N: usize>(pub(crate) usize);

impl<const N: usize> Move for Exactly<N> {
    #[inline(always)]
    fn width(self) -> usize {
        N
    }

    #[inline(always)]
    unsafe fn run(self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { from.copy_to_nonoverlapping(to, N) }
    }
}

impl<const N: usize> Move for AtLeast<N> {
    #[inline(always)]
    fn width(self) -> usize {
        self.0
    }

    #[inline(always)]
    unsafe fn run(self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's promise, and both pieces lie inside the run.
        unsafe {
            Exactly::<N>.run(from, to);
            Exactly::<N>.run(from.add(self.0 - N), to.add(self.0 - N));
        }
    }
}

/// Runs of any length.
impl Move for usize {
    #[inline(always)]
    fn width(self) -> usize {
        self
    }

    #[inline(always)]
    unsafe fn run(self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { from.copy_to_nonoverlapping(to, self) }
    }
}

/// Single elements of a dtype that has resources, or padding to be left alone. Those with resources
/// must be valid and aligned on both sides.
impl Move for &DType {
    #[inline(always)]
    fn width(self) -> usize {
        self.itemsize()
    }

    #[inline(always)]
    unsafe fn run(self, from: *const u8, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { self.storage().assign_parts(from, to) }
    }
}

/// Calls `$function` with the [`Move`] for `$width` bytes, and then the other arguments.
macro_rules! with_move {
    ($width:expr, $function:ident($($argument:expr),*)) => {{
        use $crate::moves::{AtLeast, Exactly};
        match $width {
            // Without `std`, room for code is scarcer than time.
            width if !strida_platform::HAS_STD => $function(width, $($argument),*),
            1 => $function(Exactly::<1>, $($argument),*),
            2 => $function(Exactly::<2>, $($argument),*),
            3 => $function(Exactly::<3>, $($argument),*),
            4 => $function(Exactly::<4>, $($argument),*),
            8 => $function(Exactly::<8>, $($argument),*),
            width @ 5..8 => $function(AtLeast::<4>(width), $($argument),*),
            width @ 9..16 => $function(AtLeast::<8>(width), $($argument),*),
            16 => $function(Exactly::<16>, $($argument),*),
            width @ 17..=32 => $function(AtLeast::<16>(width), $($argument),*),
            width @ 33..=64 => $function(AtLeast::<32>(width), $($argument),*),
            width => $function(width, $($argument),*),
        }
    }};
}
pub(crate) use with_move;
