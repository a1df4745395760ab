//! What compress and nonzero need.

use core::arch::wasm32::*;

use bytemuck::must_cast;
use strida_simd::backend::{Shuffles, compress_order};

use super::{Simd128, store_low};

// SAFETY: the operations are the documented ones.
unsafe impl Shuffles for Simd128 {
    // A swizzle reads one register, so the groups are smaller than the tables allow.
    const GROUP_BYTES: [usize; 5] = [8, 16, 16, 16, 16];

    #[inline(always)]
    unsafe fn assume() -> Self {
        Self
    }

    #[inline(always)]
    fn true_bits(self, mask: [u8; 64]) -> u64 {
        let mut zeros = 0;
        for part in must_cast::<_, [v128; 4]>(mask) {
            zeros = zeros >> 16 | u64::from(u8x16_bitmask(u8x16_eq(part, u8x16_splat(0)))) << 48;
        }
        !zeros
    }

    #[inline(always)]
    fn positions(self, first: i64, chosen: u8) -> [i64; 8] {
        // SAFETY: the order of single bytes has eight.
        let halves = unsafe { u16x8_load_extend_u8x8(compress_order::<1>(chosen.into()).as_ptr()) };
        let (low, high) = (u32x4_extend_low_u16x8(halves), u32x4_extend_high_u16x8(halves));
        let first = i64x2_splat(first);
        must_cast([
            i64x2_add(first, u64x2_extend_low_u32x4(low)),
            i64x2_add(first, u64x2_extend_high_u32x4(low)),
            i64x2_add(first, u64x2_extend_low_u32x4(high)),
            i64x2_add(first, u64x2_extend_high_u32x4(high)),
        ])
    }

    #[inline(always)]
    unsafe fn compress_store<const SIZE: usize>(self, from: *const u8, chosen: u64, to: *mut u8) {
        let order = compress_order::<SIZE>(chosen).as_ptr();
        // SAFETY: each arm touches a group of each of the three.
        unsafe {
            match SIZE {
                1 => {
                    let (data, order) =
                        (v128_load64_zero(from.cast()), v128_load64_zero(order.cast()));
                    store_low(to.cast(), u8x16_swizzle(data, order));
                }
                16 => v128_store(to.cast(), v128_load(from.cast())),
                _ => {
                    let (data, order) = (v128_load(from.cast()), v128_load(order.cast()));
                    v128_store(to.cast(), u8x16_swizzle(data, order));
                }
            }
        }
    }
}
