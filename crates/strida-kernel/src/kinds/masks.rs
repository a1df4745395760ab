//! Kernels that select by a mask: `len` adjacent bytes, each true unless it is zero.
//!
//! They write what the mask selects, in order, until `room` elements are written, and return how
//! many that was. Those that pack may write anything to the rest of the room, but nothing past it,
//! whatever the mask holds. The engine has portable code, and uses these where a backend offers them.

use crate::KernelKind;

/// Packs the selected ones of `len` adjacent elements, which need no alignment and do not overlap
/// the destination. It is keyed on their [size](crate::Key::Size).
#[derive(Clone, Copy, Debug)]
pub struct Compress(
    pub unsafe fn(mask: *const u8, len: usize, from: *const u8, to: *mut u8, room: usize) -> usize,
);

impl KernelKind for Compress {
    const NAME: &'static str = "compress";
}

/// Writes to the selected ones of `len` adjacent elements, and to no other. It takes at most `room`
/// values, which are `step` bytes apart, need no alignment and do not overlap the destination. It is
/// keyed on their [size](crate::Key::Size).
#[derive(Clone, Copy, Debug)]
pub struct Expand(pub ExpandFn);

type ExpandFn = unsafe fn(
    mask: *const u8,
    len: usize,
    from: *const u8,
    step: isize,
    to: *mut u8,
    room: usize,
) -> usize;

impl KernelKind for Expand {
    const NAME: &'static str = "expand";
}

/// Lists the selected positions, counting from `first`, at an aligned destination. It is keyed on
/// the [size](crate::Key::Size) of a position, 8.
#[derive(Clone, Copy, Debug)]
pub struct Nonzero(
    pub unsafe fn(mask: *const u8, len: usize, first: i64, to: *mut i64, room: usize) -> usize,
);

impl KernelKind for Nonzero {
    const NAME: &'static str = "nonzero";
}
