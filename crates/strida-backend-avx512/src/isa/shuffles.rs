//! What compress and nonzero need.

use std::arch::x86_64::*;

use bytemuck::must_cast;
use pulp::x86::V4;
use strida_simd::backend::Shuffles;

use super::Avx512;

// SAFETY: the operations are the documented ones.
unsafe impl Shuffles for Avx512 {
    const GROUP_BYTES: [usize; 5] = [16, 32, 64, 64, 64];

    #[inline(always)]
    unsafe fn assume() -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { V4::new_unchecked() })
    }

    #[inline(always)]
    fn true_bits(self, mask: [u8; 64]) -> u64 {
        // SAFETY: the token proves AVX-512.
        unsafe { _mm512_test_epi8_mask(must_cast(mask), must_cast(mask)) }
    }

    // The forms that compress straight to memory are very slow on some processors. Lanes of one and
    // two bytes are widened, since compressing them takes a later extension.
    #[inline(always)]
    unsafe fn compress_store<const SIZE: usize>(self, from: *const u8, chosen: u64, to: *mut u8) {
        // SAFETY: each arm touches a group on either side, and the token proves AVX-512.
        unsafe {
            let x = match SIZE {
                1 => _mm512_cvtepu8_epi32(_mm_loadu_si128(from.cast())),
                2 => _mm512_cvtepu16_epi32(_mm256_loadu_si256(from.cast())),
                _ => _mm512_loadu_si512(from.cast()),
            };
            let x = match SIZE {
                8 => _mm512_mask_compress_epi64(x, chosen as u8, x),
                16 => _mm512_mask_compress_epi64(x, 3 * _pdep_u64(chosen, 0x55) as u8, x),
                _ => _mm512_mask_compress_epi32(x, chosen as u16, x),
            };
            match SIZE {
                1 => _mm_storeu_si128(to.cast(), _mm512_cvtepi32_epi8(x)),
                2 => _mm256_storeu_si256(to.cast(), _mm512_cvtepi32_epi16(x)),
                _ => _mm512_storeu_si512(to.cast(), x),
            }
        }
    }

    #[inline(always)]
    fn positions(self, first: i64, chosen: u8) -> [i64; 8] {
        let numbers = must_cast([0_i64, 1, 2, 3, 4, 5, 6, 7]);
        // SAFETY: the token proves AVX-512.
        unsafe {
            let all = _mm512_add_epi64(_mm512_set1_epi64(first), numbers);
            must_cast(_mm512_mask_compress_epi64(all, chosen, all))
        }
    }
}
