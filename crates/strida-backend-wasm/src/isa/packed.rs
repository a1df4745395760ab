//! A register without a lane type.

use core::arch::wasm32::*;
use core::mem::transmute_copy;

use bytemuck::{Pod, must_cast};
use strida_kernel::Block;
use strida_simd::backend::{Integer, Kernel, Packed, partition_order, read_bits};
use strida_simd::{Float, binary_operators, methods_by_lane_type, register_type, unary_operator};

use super::{Simd128, call, partial};

register_type! {
    /// 16 bytes.
    Bytes(v128) on Simd128
}

/// Calls an intrinsic on registers.
macro_rules! wasm {
    ($intrinsic:ident($($register:expr),+)) => { call!(Bytes, $intrinsic($($register),+)) };
}

/// Picks lanes by number from two registers, as if they were one.
macro_rules! pick {
    ($shuffle:ident[$($lane:literal)+], $a:expr, $b:expr) => {
        Bytes::new(Simd128, $shuffle::<$($lane),+>($a.raw, $b.raw))
    };
}

binary_operators!(Bytes, |a, b| {
    BitAnd::bitand => wasm!(v128_and(a, b)),
    BitOr::bitor => wasm!(v128_or(a, b)),
    BitXor::bitxor => wasm!(v128_xor(a, b)),
});
unary_operator!(Bytes, Not::not, |x| wasm!(v128_not(x)));

impl Bytes {
    /// Shifts each lane by its count, modulo the width. An instruction has one count for all lanes, so
    /// each lane takes one of its own. Where the counts are one number, the compiler merges them.
    #[inline(always)]
    fn wrapping_shift<T: Integer, const LEFT: bool>(self, counts: Self) -> Self {
        if const { T::SIZE == 8 } {
            let [low, high]: [u64; 2] = must_cast(counts.raw);
            let (low, high) =
                (self.shift_all::<T, LEFT>(low as u32), self.shift_all::<T, LEFT>(high as u32));
            return pick!(u64x2_shuffle[0 3], low, high);
        }
        let [a, b, c, d]: [u32; 4] = must_cast(counts.raw);
        let low = pick!(u32x4_shuffle[0 5 2 7], self.shift_all::<T, LEFT>(a), self.shift_all::<T, LEFT>(b));
        let high = pick!(u32x4_shuffle[0 5 2 7], self.shift_all::<T, LEFT>(c), self.shift_all::<T, LEFT>(d));
        pick!(u32x4_shuffle[0 1 6 7], low, high)
    }

    #[inline(always)]
    fn shift_all<T: Integer, const LEFT: bool>(self, count: u32) -> Self {
        let raw = match const { (LEFT, T::SIZE, T::SIGNED) } {
            (true, 4, _) => u32x4_shl(self.raw, count),
            (true, ..) => u64x2_shl(self.raw, count),
            (false, 4, false) => u32x4_shr(self.raw, count),
            (false, _, false) => u64x2_shr(self.raw, count),
            (false, 4, true) => i32x4_shr(self.raw, count),
            (false, _, true) => i64x2_shr(self.raw, count),
        };
        Self::new(self.isa, raw)
    }

    /// The mask of the counts that are below the width of a lane.
    #[inline(always)]
    fn within_width<T: Integer>(self) -> Self {
        (self & self.constant::<T>(!(8 * T::SIZE as u64 - 1))).is_zero::<T>()
    }

    /// Doubles the size of the lanes in the low half, which is `SIZE`.
    #[inline(always)]
    fn widen<const SIZE: usize>(self, signed: bool) -> Self {
        match (SIZE, signed) {
            (1, true) => wasm!(i16x8_extend_low_i8x16(self)),
            (1, false) => wasm!(u16x8_extend_low_u8x16(self)),
            (2, true) => wasm!(i32x4_extend_low_i16x8(self)),
            (2, false) => wasm!(u32x4_extend_low_u16x8(self)),
            (_, true) => wasm!(i64x2_extend_low_i32x4(self)),
            (_, false) => wasm!(u64x2_extend_low_u32x4(self)),
        }
    }
}

// SAFETY: the operations are the documented ones, and a module that runs has the instructions.
unsafe impl Packed for Bytes {
    type Isa = Simd128;
    /// Each lane has all bits set or none.
    type Mask = Self;

    const MASKED_MOVES: bool = true;

    #[target_feature(enable = "simd128")]
    unsafe fn enter<K: Kernel>(block: &Block<'_>) {
        // SAFETY: the caller vouches for the block (invariant 8).
        unsafe { K::run::<Self>(Simd128, block) }
    }

    #[inline(always)]
    fn isa(self) -> Simd128 {
        self.isa
    }

    #[inline(always)]
    fn splat<T: Integer>(isa: Simd128, value: u64) -> Self {
        let raw = match const { T::SIZE } {
            1 => u8x16_splat(value as u8),
            2 => u16x8_splat(value as u16),
            4 => u32x4_splat(value as u32),
            _ => u64x2_splat(value),
        };
        Self::new(isa, raw)
    }

    #[inline(always)]
    unsafe fn load(isa: Simd128, from: *const u8) -> Self {
        // SAFETY: the caller vouches for 16 bytes.
        Self::new(isa, unsafe { v128_load(from.cast()) })
    }

    #[inline(always)]
    unsafe fn load_first(self, from: *const u8, bytes: isize) -> Self {
        // SAFETY: the caller's promise.
        Self::new(self.isa, unsafe { partial::load(self.raw, from, bytes) })
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { partial::store(self.raw, to, bytes) }
    }

    #[inline(always)]
    unsafe fn load_widened<T: Integer, W: Integer>(isa: Simd128, from: *const u8) -> Self {
        // SAFETY: the caller vouches for the 8, 4 or 2 bytes.
        let raw = unsafe {
            match const { W::SIZE / T::SIZE } {
                2 => v128_load64_zero(from.cast()),
                4 => v128_load32_zero(from.cast()),
                _ => v128_load16_splat(from.cast()),
            }
        };
        let mut x = Self::new(isa, raw);
        if const { T::SIZE == 1 } {
            x = x.widen::<1>(T::SIGNED);
        }
        if const { T::SIZE <= 2 && W::SIZE > 2 } {
            x = x.widen::<2>(T::SIGNED);
        }
        if const { W::SIZE > 4 } {
            x = x.widen::<4>(T::SIGNED);
        }
        x
    }

    #[inline(always)]
    unsafe fn gather<T: Pod>(isa: Simd128, from: *const u8, step: isize) -> Self {
        // SAFETY: the caller vouches for the elements.
        unsafe {
            let long = |index| read_bits::<T>(from, index, step);
            let word = |index| long(index) as u32;
            match const { size_of::<T>() } {
                16 => Self::load(isa, from),
                8 => Self::new(isa, must_cast([long(0), long(1)])),
                _ => Self::new(isa, must_cast([word(0), word(1), word(2), word(3)])),
            }
        }
    }

    methods_by_lane_type! {
        wasm, |a, b| -> Self;
        add { (1, _) => u8x16_add, (2, _) => u16x8_add, (4, _) => u32x4_add, (8, _) => u64x2_add, }
        sub { (1, _) => u8x16_sub, (2, _) => u16x8_sub, (4, _) => u32x4_sub, (8, _) => u64x2_sub, }
        mul {
            (1, _) => {
                let (even, upper) = (a.constant::<u16>(0xff), Self::new(a.isa, u16x8_shr(a.raw, 8)));
                a.mul::<u16>(b) & even | upper.mul::<u16>(b & !even)
            },
            (2, _) => u16x8_mul, (4, _) => u32x4_mul, (8, _) => u64x2_mul,
        }
        max {
            (1, true) => i8x16_max, (2, true) => i16x8_max, (4, true) => i32x4_max,
            (1, false) => u8x16_max, (2, false) => u16x8_max, (4, false) => u32x4_max,
            (8, _) => { Self::select::<T>(a.gt::<T>(b), a, b) },
        }
        min {
            (1, true) => i8x16_min, (2, true) => i16x8_min, (4, true) => i32x4_min,
            (1, false) => u8x16_min, (2, false) => u16x8_min, (4, false) => u32x4_min,
            (8, _) => { Self::select::<T>(a.gt::<T>(b), b, a) },
        }
        eq { (1, _) => u8x16_eq, (2, _) => u16x8_eq, (4, _) => u32x4_eq, (8, _) => u64x2_eq, }
        gt {
            (1, true) => i8x16_gt, (2, true) => i16x8_gt, (4, true) => i32x4_gt, (8, true) => i64x2_gt,
            (1, false) => u8x16_gt, (2, false) => u16x8_gt, (4, false) => u32x4_gt,
            // The signed order is the wrong one where the top bits differ.
            (8, false) => { a.gt::<i64>(b) ^ (a ^ b).signs::<i64>() },
        }
        shl { (4 | 8, _) => { a.wrapping_shift::<T, true>(b) & b.within_width::<T>() }, }
        shr {
            (4 | 8, false) => { a.wrapping_shift::<T, false>(b) & b.within_width::<T>() },
            (4 | 8, true) => { a.wrapping_shift::<T, false>(b | !b.within_width::<T>()) },
        }
    }

    #[inline(always)]
    fn mul_halves(self, other: Self) -> Self {
        wasm!(u64x2_extmul_low_u32x4(self.narrow::<8>(self), other.narrow::<8>(other)))
    }

    #[inline(always)]
    fn mul_high16(self, other: Self) -> Self {
        let low = wasm!(u32x4_extmul_low_u16x8(self, other));
        pick!(u16x8_shuffle[1 3 5 7 9 11 13 15], low, wasm!(u32x4_extmul_high_u16x8(self, other)))
    }

    #[inline(always)]
    fn select<T>(mask: Self, yes: Self, no: Self) -> Self {
        wasm!(v128_bitselect(yes, no, mask))
    }

    #[inline(always)]
    fn from_mask<T>(_: Simd128, mask: Self) -> Self {
        mask
    }

    #[inline(always)]
    fn of_mask<V: Float<Isa = Simd128>>(mask: V::Mask) -> Self {
        const { assert!(size_of::<V::Mask>() == Self::BYTES) };
        // SAFETY: by the contract of `Vector`, the mask is one register and the token.
        unsafe { transmute_copy(&mask) }
    }

    #[inline(always)]
    fn mask_bits<T>(mask: Self) -> u64 {
        match const { size_of::<T>() } {
            1 => u8x16_bitmask(mask.raw).into(),
            2 => u16x8_bitmask(mask.raw).into(),
            4 => u32x4_bitmask(mask.raw).into(),
            _ => u64x2_bitmask(mask.raw).into(),
        }
    }

    // Saturation keeps all ones and all zeros, in lanes of any size.
    #[inline(always)]
    fn narrow_masks(first: Self, next: Self, _: usize) -> Self {
        wasm!(i8x16_narrow_i16x8(first, next))
    }

    #[inline(always)]
    fn any<T>(mask: Self) -> bool {
        v128_any_true(mask.raw)
    }

    #[inline(always)]
    fn narrow<const SIZE: usize>(self, next: Self) -> Self {
        match SIZE {
            2 => pick!(u8x16_shuffle[0 2 4 6 8 10 12 14 16 18 20 22 24 26 28 30], self, next),
            4 => pick!(u16x8_shuffle[0 2 4 6 8 10 12 14], self, next),
            8 => pick!(u32x4_shuffle[0 2 4 6], self, next),
            _ => pick!(u64x2_shuffle[0 2], self, next),
        }
    }

    #[inline(always)]
    fn shuffle(self, pattern: [u8; 16]) -> Self {
        Self::new(self.isa, u8x16_swizzle(self.raw, must_cast(pattern)))
    }

    #[inline(always)]
    fn partition<T: Integer>(self, chosen: u64) -> Self {
        wasm!(u8x16_swizzle(self, partition_order::<Self, T>(self.isa, chosen)))
    }

    #[inline(always)]
    fn swap_parts<const SPAN: usize>(self) -> Self {
        unreachable!("the register has one part")
    }

    #[inline(always)]
    fn zip<T: Integer>(self, other: Self) -> [Self; 2] {
        let (a, b) = (self, other);
        match const { T::SIZE } {
            1 => [
                pick!(u8x16_shuffle[0 16 1 17 2 18 3 19 4 20 5 21 6 22 7 23], a, b),
                pick!(u8x16_shuffle[8 24 9 25 10 26 11 27 12 28 13 29 14 30 15 31], a, b),
            ],
            2 => [
                pick!(u16x8_shuffle[0 8 1 9 2 10 3 11], a, b),
                pick!(u16x8_shuffle[4 12 5 13 6 14 7 15], a, b),
            ],
            4 => [pick!(u32x4_shuffle[0 4 1 5], a, b), pick!(u32x4_shuffle[2 6 3 7], a, b)],
            _ => [pick!(u64x2_shuffle[0 2], a, b), pick!(u64x2_shuffle[1 3], a, b)],
        }
    }
}
