//! What compress and nonzero need.

use std::arch::aarch64::*;

use bytemuck::{must_cast, pod_read_unaligned};
use strida_simd::backend::{COMPRESS_ORDER_BYTES, Shuffles, compress_order};

use super::Neon;

// SAFETY: the operations are the documented ones.
unsafe impl Shuffles for Neon {
    const GROUP_BYTES: [usize; 5] = COMPRESS_ORDER_BYTES;

    #[inline(always)]
    unsafe fn assume() -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { pulp::aarch64::Neon::new_unchecked() })
    }

    // Each true byte becomes its bit, and three rounds of pairwise sums join eight of them.
    #[inline(always)]
    fn true_bits(self, mask: [u8; 64]) -> u64 {
        let weights: uint8x16_t = must_cast([0x8040_2010_0804_0201_u64; 2]);
        let mut parts: [uint8x16_t; 4] = must_cast(mask);
        // SAFETY: the intrinsics need only NEON, which the token proves.
        unsafe {
            for part in &mut parts {
                *part = vandq_u8(vtstq_u8(*part, *part), weights);
            }
            let fours = vpaddq_u8(vpaddq_u8(parts[0], parts[1]), vpaddq_u8(parts[2], parts[3]));
            must_cast(vget_low_u8(vpaddq_u8(fours, fours)))
        }
    }

    #[inline(always)]
    fn positions(self, first: i64, chosen: u8) -> [i64; 8] {
        let bytes: [u8; 8] = pod_read_unaligned(compress_order::<1>(chosen.into()));
        // SAFETY: the intrinsics need only NEON, which the token proves.
        unsafe {
            let (first, halves) = (vdupq_n_u64(first as u64), vmovl_u8(must_cast(bytes)));
            let (low, high) = (vmovl_u16(vget_low_u16(halves)), vmovl_high_u16(halves));
            must_cast([
                vaddw_u32(first, vget_low_u32(low)),
                vaddw_high_u32(first, low),
                vaddw_u32(first, vget_low_u32(high)),
                vaddw_high_u32(first, high),
            ])
        }
    }

    #[inline(always)]
    unsafe fn compress_store<const SIZE: usize>(self, from: *const u8, chosen: u64, to: *mut u8) {
        let order = compress_order::<SIZE>(chosen).as_ptr();
        // SAFETY: each arm touches a group of each of the three, and the token proves NEON.
        unsafe {
            match SIZE {
                1 => vst1_u8(to, vtbl1_u8(vld1_u8(from), vld1_u8(order))),
                2 => vst1q_u8(to, vqtbl1q_u8(vld1q_u8(from), vld1q_u8(order))),
                _ => {
                    let data = vld1q_u8_x2(from);
                    vst1q_u8(to, vqtbl2q_u8(data, vld1q_u8(order)));
                    vst1q_u8(to.add(16), vqtbl2q_u8(data, vld1q_u8(order.add(16))));
                }
            }
        }
    }
}
