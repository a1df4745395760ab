//! How the elements of each dtype get into a register and out of it.

use bytemuck::{Pod, Zeroable};
use half::f16;
use strida_dtype::{c64, c128};

use crate::Isa;
use crate::packed::{Integer, Packed};

/// An element type of arrays.
pub(crate) trait Stored: Pod {
    /// The bytes that an element takes in a register.
    const LANE_BYTES: usize = size_of::<Self>();

    /// Makes bools 0 or 1, and leaves everything else.
    #[inline(always)]
    fn clean<B: Packed>(register: B) -> B {
        register
    }

    /// Reads the `index`th register of a row.
    ///
    /// # Safety
    /// The row has that many elements.
    #[inline(always)]
    unsafe fn load<B: Packed>(isa: B::Isa, row: *const u8, index: usize) -> B {
        // SAFETY: the caller's promise.
        Self::clean(unsafe { B::load(isa, row.add(index * B::BYTES)) })
    }

    /// Reads the first `bytes` bytes of a register, and takes the others from `fill`.
    ///
    /// # Safety
    /// `from` has that many, and `B` has [`Packed::MASKED_MOVES`].
    #[inline(always)]
    unsafe fn load_first<B: Packed>(fill: B, from: *const u8, bytes: usize) -> B {
        // SAFETY: the caller's promise.
        Self::clean(unsafe { fill.load_first(from, bytes as isize) })
    }

    /// # Safety
    /// `to` can take the elements of a register.
    #[inline(always)]
    unsafe fn store<B: Packed>(register: B, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { register.store(to) }
    }
}

macro_rules! as_they_are {
    ($($type:ty),+) => {$(impl Stored for $type {})+};
}

as_they_are!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, c64, c128);

/// A stored bool: any byte but zero is true.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Bool(u8);

// SAFETY: it is a transparent `u8`.
unsafe impl Zeroable for Bool {}
// SAFETY: it is a transparent `u8`.
unsafe impl Pod for Bool {}

impl Integer for Bool {
    const SIGNED: bool = false;
    type Wide = u32;
}

/// This holds for wider lanes too, if they were widened from bytes.
impl Stored for Bool {
    #[inline(always)]
    fn clean<B: Packed>(register: B) -> B {
        register.min::<u8>(register.constant::<u8>(1))
    }
}

/// A float16 is a float32 while it is in a register.
impl Stored for f16 {
    const LANE_BYTES: usize = 4;

    #[inline(always)]
    unsafe fn load<B: Packed>(isa: B::Isa, row: *const u8, index: usize) -> B {
        // SAFETY: the caller's promise.
        B::of(unsafe { isa.load_f16(row.add(index * (B::BYTES / 2)).cast()) })
    }

    #[inline(always)]
    unsafe fn store<B: Packed>(register: B, to: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe { register.isa().store_f16(to.cast(), register.as_vector()) }
    }
}

/// Reads the `index`th register of lanes of `W` from a row of `T`, which is no larger.
///
/// # Safety
/// The row has that many elements.
#[inline(always)]
pub(super) unsafe fn load_as<T: Integer + Stored, W: Integer, B: Packed>(
    isa: B::Isa,
    row: *const u8,
    index: usize,
) -> B {
    // SAFETY: the caller's promise.
    unsafe {
        if const { T::SIZE >= W::SIZE } {
            T::load(isa, row, index)
        } else {
            T::clean(B::load_widened::<T, W>(isa, row.add(index * (B::BYTES / W::SIZE * T::SIZE))))
        }
    }
}

/// One register of lanes of `T`'s size, from the low bits of as many of `source`'s registers of
/// `W`'s size as that takes.
#[inline(always)]
pub(super) fn shrink<W: Stored, T: Stored, B: Packed>(mut source: impl FnMut(usize) -> B) -> B {
    if const { W::LANE_BYTES <= T::LANE_BYTES } {
        return source(0);
    }
    let mut count = W::LANE_BYTES / T::LANE_BYTES;
    let mut registers = [source(0); 8];
    let mut index = 1;
    while index < count {
        registers[index] = source(index);
        index += 1;
    }
    if const { W::LANE_BYTES >= 8 } {
        halve::<B, 8>(&mut registers, &mut count);
    }
    if const { W::LANE_BYTES >= 4 && T::LANE_BYTES < 4 } {
        halve::<B, 4>(&mut registers, &mut count);
    }
    if const { T::LANE_BYTES < 2 } {
        halve::<B, 2>(&mut registers, &mut count);
    }
    registers[0]
}

#[inline(always)]
fn halve<B: Packed, const SIZE: usize>(registers: &mut [B; 8], count: &mut usize) {
    *count /= 2;
    let mut index = 0;
    while index < *count {
        registers[index] = registers[2 * index].narrow::<SIZE>(registers[2 * index + 1]);
        index += 1;
    }
}

/// One mask of bytes, from as many of `source`'s masks of lanes of `W`'s size as that takes.
#[inline(always)]
pub(super) fn shrink_masks<W: Stored, B: Packed>(source: impl Fn(usize) -> B::Mask) -> B::Mask {
    let mut masks = [source(0); 8];
    let mut index = 1;
    while index < W::LANE_BYTES {
        masks[index] = source(index);
        index += 1;
    }
    if const { W::LANE_BYTES >= 8 } {
        let [a, b, c, d, e, f, g, h] = masks;
        (masks[0], masks[1]) = (B::narrow_masks(a, b, 8), B::narrow_masks(c, d, 8));
        (masks[2], masks[3]) = (B::narrow_masks(e, f, 8), B::narrow_masks(g, h, 8));
    }
    if const { W::LANE_BYTES >= 4 } {
        let [a, b, c, d, ..] = masks;
        (masks[0], masks[1]) = (B::narrow_masks(a, b, 4), B::narrow_masks(c, d, 4));
    }
    if const { W::LANE_BYTES >= 2 } { B::narrow_masks(masks[0], masks[1], 2) } else { masks[0] }
}
