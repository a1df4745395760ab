//! Moves of the first bytes of a register. They branch on the count, since a copy whose length is
//! not a constant is a call into the engine.

use core::arch::wasm32::*;

use bytemuck::must_cast;

/// # Safety
/// `from` is valid for reading those of the first `bytes` bytes that a register has.
#[inline(always)]
pub(super) unsafe fn load(old: v128, from: *const u8, bytes: isize) -> v128 {
    let (words, pair) = (from.cast::<u32>(), from.cast::<u64>());
    // SAFETY: the caller's promise, and no arm reads past `bytes`.
    unsafe {
        match bytes {
            ..=0 => old,
            4 => v128_load32_lane::<0>(old, words),
            8 => v128_load64_lane::<0>(old, pair),
            12 => v128_load32_lane::<2>(v128_load64_lane::<0>(old, pair), words.add(2)),
            16.. => v128_load(from.cast()),
            _ => load_uneven(old, from, bytes as usize),
        }
    }
}

/// Two loads, which may overlap, take the start and the end. A swizzle puts their bytes in order.
///
/// # Safety
/// `from` is valid for reading `bytes` bytes, which are 1 to 15.
#[inline(never)]
#[target_feature(enable = "simd128")]
unsafe fn load_uneven(old: v128, from: *const u8, bytes: usize) -> v128 {
    let piece = 1 << bytes.ilog2();
    // SAFETY: the caller's promise, and a piece has at most `bytes` bytes.
    let read = |at| unsafe {
        let at = from.add(at);
        match piece {
            1 => at.read().into(),
            2 => at.cast::<u16>().read_unaligned().into(),
            4 => at.cast::<u32>().read_unaligned().into(),
            _ => at.cast::<u64>().read_unaligned(),
        }
    };
    let places = u8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let below = |count: usize| i8x16_lt(places, u8x16_splat(count as u8));
    let skip = v128_andnot(u8x16_splat((8 + piece - bytes) as u8), below(piece));
    let ordered = u8x16_swizzle(u64x2(read(0), read(bytes - piece)), u8x16_add(places, skip));
    v128_bitselect(ordered, old, below(bytes))
}

/// # Safety
/// `to` is valid for writing `bytes` bytes, which are at most 16.
#[inline(always)]
pub(super) unsafe fn store(register: v128, mut to: *mut u8, bytes: usize) {
    let [mut rest, high]: [u64; 2] = must_cast(register);
    // SAFETY: the caller's promise, and the pieces add up to `bytes`.
    unsafe {
        if bytes == 16 {
            return v128_store(to.cast(), register);
        }
        if bytes & 8 != 0 {
            to.cast::<u64>().write_unaligned(rest);
            (to, rest) = (to.add(8), high);
        }
        if bytes & 4 != 0 {
            to.cast::<u32>().write_unaligned(rest as u32);
            (to, rest) = (to.add(4), rest >> 32);
        }
        if bytes & 2 != 0 {
            to.cast::<u16>().write_unaligned(rest as u16);
            (to, rest) = (to.add(2), rest >> 16);
        }
        if bytes & 1 != 0 {
            to.write(rest as u8);
        }
    }
}
