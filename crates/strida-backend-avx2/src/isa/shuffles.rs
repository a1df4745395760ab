//! What compress and nonzero need.

use std::arch::x86_64::*;

use bytemuck::{must_cast, pod_read_unaligned};
use strida_simd::backend::{COMPRESS_ORDER_BYTES, Shuffles, compress_order};

use super::Avx2;

// SAFETY: the operations are the documented ones.
unsafe impl Shuffles for Avx2 {
    const GROUP_BYTES: [usize; 5] = COMPRESS_ORDER_BYTES;

    #[inline(always)]
    unsafe fn assume() -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::new_unchecked() }
    }

    #[inline(always)]
    fn true_bits(self, mask: [u8; 64]) -> u64 {
        let (avx2, zero) = (self.avx2, self.avx._mm256_setzero_si256());
        let [low, high]: [__m256i; 2] = must_cast(mask);
        let low = avx2._mm256_movemask_epi8(avx2._mm256_cmpeq_epi8(low, zero)) as u32;
        let high = avx2._mm256_movemask_epi8(avx2._mm256_cmpeq_epi8(high, zero)) as u32;
        !(u64::from(high) << 32 | u64::from(low))
    }

    #[inline(always)]
    fn positions(self, first: i64, chosen: u8) -> [i64; 8] {
        let bytes: [u8; 8] = pod_read_unaligned(compress_order::<1>(chosen.into()));
        let (avx2, first) = (self.avx2, self.avx._mm256_set1_epi64x(first));
        let [low, high]: [u32; 2] = must_cast(bytes);
        must_cast([
            avx2._mm256_add_epi64(first, avx2._mm256_cvtepu8_epi64(must_cast([low, 0, 0, 0]))),
            avx2._mm256_add_epi64(first, avx2._mm256_cvtepu8_epi64(must_cast([high, 0, 0, 0]))),
        ])
    }

    #[inline(always)]
    unsafe fn compress_store<const SIZE: usize>(self, from: *const u8, chosen: u64, to: *mut u8) {
        let order = compress_order::<SIZE>(chosen).as_ptr();
        // SAFETY: each arm touches a group of each of the three, and the token proves AVX2.
        unsafe {
            match SIZE {
                1 => {
                    let (data, order) =
                        (_mm_loadl_epi64(from.cast()), _mm_loadl_epi64(order.cast()));
                    _mm_storel_epi64(to.cast(), _mm_shuffle_epi8(data, order));
                }
                2 => {
                    let (data, order) =
                        (_mm_loadu_si128(from.cast()), _mm_loadu_si128(order.cast()));
                    _mm_storeu_si128(to.cast(), _mm_shuffle_epi8(data, order));
                }
                _ => {
                    // Only whole words can cross the middle. Each is named by its low three bits.
                    let words = _mm256_srli_epi32::<2>(_mm256_loadu_si256(order.cast()));
                    let data = _mm256_loadu_si256(from.cast());
                    _mm256_storeu_si256(to.cast(), _mm256_permutevar8x32_epi32(data, words));
                }
            }
        }
    }
}
