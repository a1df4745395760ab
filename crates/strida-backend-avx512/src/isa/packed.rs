//! A register without a lane type.

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::{Pod, must_cast};
use strida_kernel::Block;
use strida_kernel::cache::prefetch_near;
use strida_simd::backend::{Integer, Kernel, Packed, Shuffles, read_bits};
use strida_simd::{
    Float, Mask, binary_operators, methods_by_lane_type, register_type, unary_operator,
};

use super::Avx512;

register_type! {
    /// 64 bytes.
    Bytes(__m512i) on Avx512
}

/// Wraps an expression of intrinsics that touch no memory, given a register as proof.
macro_rules! avx512 {
    ($intrinsic:ident($a:ident, $b:ident)) => {
        avx512!($a, $intrinsic($a.raw, $b.raw))
    };
    ($proof:expr, $raw:expr) => {{
        // SAFETY: the intrinsics need only AVX-512, which the token inside a register proves.
        let raw = unsafe { $raw };
        Bytes::new($proof.isa, raw)
    }};
}

/// Calls a comparison of two registers.
macro_rules! compare {
    ($intrinsic:ident($a:ident, $b:ident)) => {
        // SAFETY: the intrinsic needs only AVX-512, which the token inside a register proves.
        u64::from(unsafe { $intrinsic($a.raw, $b.raw) })
    };
}

/// A register whose lane `$i`, of `$type`, is `$lane`.
macro_rules! numbered {
    ($type:ty, |$i:ident| $lane:expr) => {
        must_cast(
            const {
                let (mut lanes, mut $i) = ([0; 64 / size_of::<$type>()], 0);
                while $i < lanes.len() {
                    lanes[$i] = $lane as $type;
                    $i += 1;
                }
                lanes
            },
        )
    };
}

binary_operators!(Bytes, |a, b| {
    BitAnd::bitand => avx512!(_mm512_and_si512(a, b)),
    BitOr::bitor => avx512!(_mm512_or_si512(a, b)),
    BitXor::bitxor => avx512!(_mm512_xor_si512(a, b)),
});
unary_operator!(Bytes, Not::not, |x| x ^ x.constant::<u64>(!0));

/// `_mm512_mulhi_epu16`. The compiler takes that intrinsic apart, and with a factor that is the same
/// throughout a loop it puts back eight instructions.
#[inline]
#[target_feature(enable = "avx512bw")]
fn mul_high16(mut a: __m512i, b: __m512i) -> __m512i {
    // SAFETY: the instruction needs only AVX-512 BW, and touches nothing but its registers.
    unsafe {
        asm!("vpmulhuw {0}, {0}, {1}", inout(zmm_reg) a, in(zmm_reg) b, options(pure, nomem, nostack, preserves_flags))
    };
    a
}

/// The cache line that starts `LINES` lines after `start`.
///
/// # Safety
/// `start` is a multiple of 64, and some byte of that line is valid for reading. The others are
/// unspecified.
#[inline]
#[target_feature(enable = "avx512f")]
unsafe fn line<const LINES: usize>(start: *const u8) -> __m512i {
    let line;
    // SAFETY: memory is mapped in whole lines. Rust may not read the other bytes, but assembly may.
    unsafe {
        asm!("vmovdqa64 {}, [{} + {}]", out(zmm_reg) line, in(reg) start, const 64 * LINES, options(pure, readonly, nostack, preserves_flags))
    };
    line
}

/// The mask of the first `count` lanes.
#[inline(always)]
fn first(count: usize) -> u64 {
    if count < 64 { (1 << count) - 1 } else { !0 }
}

// SAFETY: the operations are the documented ones, and only detection makes the token.
unsafe impl Packed for Bytes {
    type Isa = Avx512;
    /// Bit `i` is lane `i`. The bits past the last lane mean nothing.
    type Mask = u64;

    const MASKED_MOVES: bool = true;
    const GATHERS_ALTERNATE: bool = true;

    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
    unsafe fn enter<K: Kernel>(block: &Block<'_>) {
        // SAFETY: the caller vouches for the instruction set and for the block (invariant 8).
        unsafe { K::run::<Self>(Avx512::assume(), block) }
    }

    #[inline(always)]
    fn isa(self) -> Avx512 {
        self.isa
    }

    #[inline(always)]
    fn splat<T: Integer>(isa: Avx512, value: u64) -> Self {
        // SAFETY: the token proves AVX-512.
        let raw = unsafe {
            match const { T::SIZE } {
                1 => _mm512_set1_epi8(value as i8),
                2 => _mm512_set1_epi16(value as i16),
                4 => _mm512_set1_epi32(value as i32),
                _ => _mm512_set1_epi64(value as i64),
            }
        };
        Self::new(isa, raw)
    }

    #[inline(always)]
    unsafe fn load(isa: Avx512, from: *const u8) -> Self {
        // SAFETY: the caller vouches for 64 bytes.
        Self::new(isa, unsafe { from.cast::<__m512i>().read_unaligned() })
    }

    // Whole lines are loaded, and each register is cut from two of them.
    #[inline(always)]
    unsafe fn load_run<const N: usize>(isa: Avx512, from: *const u8) -> [Self; N] {
        let (skew, mut run) = (from.addr() % 64, [Self::splat::<u8>(isa, 0); N]);
        // SAFETY: the token proves AVX-512. Each line has some of the bytes that the caller vouches for,
        // and only those are kept.
        unsafe {
            if N < 3 || skew == 0 {
                for (index, register) in run.iter_mut().enumerate() {
                    *register = Self::load(isa, from.add(64 * index));
                }
                return run;
            }
            let order = _mm512_add_epi32(numbered!(u32, |i| i), _mm512_set1_epi32(skew as i32 / 4));
            let start = from.wrapping_sub(skew);
            let mut low = line::<0>(start);
            for (index, register) in run.iter_mut().enumerate() {
                let high = if index + 1 == N {
                    line::<N>(start)
                } else {
                    from.add(64 * index + 64).sub(skew).cast::<__m512i>().read()
                };
                *register = Self::new(isa, _mm512_permutex2var_epi32(low, order, high));
                low = high;
            }
        }
        run
    }

    #[inline(always)]
    unsafe fn load_first(self, from: *const u8, bytes: isize) -> Self {
        let wanted = first(bytes.max(0) as usize);
        // SAFETY: the instruction reads only the wanted bytes, which the caller vouches for.
        Self::new(self.isa, unsafe { _mm512_mask_loadu_epi8(self.raw, wanted, from.cast()) })
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, bytes: usize) {
        // SAFETY: the instruction writes only those bytes, which the caller vouches for.
        unsafe { _mm512_mask_storeu_epi8(to.cast(), first(bytes), self.raw) }
    }

    #[inline(always)]
    unsafe fn load_widened<T: Integer, W: Integer>(isa: Avx512, from: *const u8) -> Self {
        // SAFETY: the caller vouches for the 32, 16 or 8 bytes, and the token for AVX-512.
        let raw = unsafe {
            // The digits are 1 for a sign, and the two sizes.
            match const { 100 * T::SIGNED as usize + 10 * T::SIZE + W::SIZE } {
                12 => _mm512_cvtepu8_epi16(_mm256_loadu_si256(from.cast())),
                14 => _mm512_cvtepu8_epi32(_mm_loadu_si128(from.cast())),
                18 => _mm512_cvtepu8_epi64(_mm_loadu_si64(from)),
                24 => _mm512_cvtepu16_epi32(_mm256_loadu_si256(from.cast())),
                28 => _mm512_cvtepu16_epi64(_mm_loadu_si128(from.cast())),
                48 => _mm512_cvtepu32_epi64(_mm256_loadu_si256(from.cast())),
                112 => _mm512_cvtepi8_epi16(_mm256_loadu_si256(from.cast())),
                114 => _mm512_cvtepi8_epi32(_mm_loadu_si128(from.cast())),
                118 => _mm512_cvtepi8_epi64(_mm_loadu_si64(from)),
                124 => _mm512_cvtepi16_epi32(_mm256_loadu_si256(from.cast())),
                128 => _mm512_cvtepi16_epi64(_mm_loadu_si128(from.cast())),
                _ => _mm512_cvtepi32_epi64(_mm256_loadu_si256(from.cast())),
            }
        };
        Self::new(isa, raw)
    }

    // Plain loads are as fast as the gather instructions, and on some processors much faster.
    #[inline(always)]
    unsafe fn gather<T: Pod>(isa: Avx512, from: *const u8, step: isize) -> Self {
        // AMD's processors do not prefetch for masked loads.
        if matches!(size_of::<T>(), 4 | 8) && step == 2 * size_of::<T>() as isize {
            prefetch_near(from.wrapping_add(4096));
            prefetch_near(from.wrapping_add(4096 + 64));
        }
        // SAFETY: the caller vouches for the elements, and the token for AVX-512. The masks leave out
        // the bytes between and after them.
        let raw = unsafe {
            let l = |index| read_bits::<T>(from, index, step) as i64;
            let w = |index| l(index) as i32;
            match const { size_of::<T>() } {
                16 => {
                    let part = |index: isize| from.offset(index * step).cast();
                    let low = _mm512_castsi256_si512(_mm256_loadu2_m128i(part(1), part(0)));
                    _mm512_inserti64x4::<1>(low, _mm256_loadu2_m128i(part(3), part(2)))
                }
                8 if step == 16 => _mm512_permutex2var_epi64(
                    _mm512_maskz_loadu_epi64(0x55, from.cast()),
                    _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14),
                    _mm512_maskz_loadu_epi64(0x55, from.add(64).cast()),
                ),
                4 if step == 8 => _mm512_permutex2var_epi32(
                    _mm512_maskz_loadu_epi32(0x5555, from.cast()),
                    _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30),
                    _mm512_maskz_loadu_epi32(0x5555, from.add(64).cast()),
                ),
                8 => _mm512_setr_epi64(l(0), l(1), l(2), l(3), l(4), l(5), l(6), l(7)),
                _ => {
                    let four = |at| [w(at), w(at + 1), w(at + 2), w(at + 3)];
                    must_cast([four(0), four(4), four(8), four(12)])
                }
            }
        };
        Self::new(isa, raw)
    }

    methods_by_lane_type! {
        avx512, |a, b| -> Self;
        add {
            (1, _) => _mm512_add_epi8, (2, _) => _mm512_add_epi16,
            (4, _) => _mm512_add_epi32, (8, _) => _mm512_add_epi64,
        }
        sub {
            (1, _) => _mm512_sub_epi8, (2, _) => _mm512_sub_epi16,
            (4, _) => _mm512_sub_epi32, (8, _) => _mm512_sub_epi64,
        }
        mul {
            (1, _) => {
                let low = a.constant::<u16>(0xff);
                a.mul::<u16>(b) & low | (a & !low).mul::<u16>(avx512!(b, _mm512_srli_epi16::<8>(b.raw)))
            },
            (2, _) => _mm512_mullo_epi16, (4, _) => _mm512_mullo_epi32, (8, _) => _mm512_mullo_epi64,
        }
        max {
            (1, true) => _mm512_max_epi8, (2, true) => _mm512_max_epi16,
            (4, true) => _mm512_max_epi32, (8, true) => _mm512_max_epi64,
            (1, false) => _mm512_max_epu8, (2, false) => _mm512_max_epu16,
            (4, false) => _mm512_max_epu32, (8, false) => _mm512_max_epu64,
        }
        min {
            (1, true) => _mm512_min_epi8, (2, true) => _mm512_min_epi16,
            (4, true) => _mm512_min_epi32, (8, true) => _mm512_min_epi64,
            (1, false) => _mm512_min_epu8, (2, false) => _mm512_min_epu16,
            (4, false) => _mm512_min_epu32, (8, false) => _mm512_min_epu64,
        }
        shl { (4, _) => _mm512_sllv_epi32, (8, _) => _mm512_sllv_epi64, }
        shr {
            (4, true) => _mm512_srav_epi32, (4, false) => _mm512_srlv_epi32,
            (8, true) => _mm512_srav_epi64, (8, false) => _mm512_srlv_epi64,
        }
    }

    methods_by_lane_type! {
        compare, |a, b| -> u64;
        eq {
            (1, _) => _mm512_cmpeq_epi8_mask, (2, _) => _mm512_cmpeq_epi16_mask,
            (4, _) => _mm512_cmpeq_epi32_mask, (8, _) => _mm512_cmpeq_epi64_mask,
        }
        gt {
            (1, true) => _mm512_cmpgt_epi8_mask, (2, true) => _mm512_cmpgt_epi16_mask,
            (4, true) => _mm512_cmpgt_epi32_mask, (8, true) => _mm512_cmpgt_epi64_mask,
            (1, false) => _mm512_cmpgt_epu8_mask, (2, false) => _mm512_cmpgt_epu16_mask,
            (4, false) => _mm512_cmpgt_epu32_mask, (8, false) => _mm512_cmpgt_epu64_mask,
        }
    }

    #[inline(always)]
    fn mul_halves(self, other: Self) -> Self {
        avx512!(_mm512_mul_epu32(self, other))
    }

    #[inline(always)]
    fn mul_high16(self, other: Self) -> Self {
        avx512!(mul_high16(self, other))
    }

    #[inline(always)]
    fn select<T>(mask: u64, yes: Self, no: Self) -> Self {
        match const { size_of::<T>() } {
            1 => avx512!(yes, _mm512_mask_blend_epi8(mask, no.raw, yes.raw)),
            2 => avx512!(yes, _mm512_mask_blend_epi16(mask as u32, no.raw, yes.raw)),
            4 => avx512!(yes, _mm512_mask_blend_epi32(mask as u16, no.raw, yes.raw)),
            _ => avx512!(yes, _mm512_mask_blend_epi64(mask as u8, no.raw, yes.raw)),
        }
    }

    #[inline(always)]
    fn from_mask<T>(isa: Avx512, mask: u64) -> Self {
        Self::select::<T>(mask, Self::splat::<u64>(isa, !0), Self::splat::<u64>(isa, 0))
    }

    #[inline(always)]
    fn of_mask<V: Float<Isa = Avx512>>(mask: V::Mask) -> u64 {
        mask.bitmask().into()
    }

    #[inline(always)]
    fn mask_bits<T>(mask: u64) -> u64 {
        mask & first(64 / size_of::<T>())
    }

    #[inline(always)]
    fn narrow_masks(low: u64, high: u64, size: usize) -> u64 {
        let lanes = 64 / size;
        low & first(lanes) | (high & first(lanes)) << lanes
    }

    #[inline(always)]
    fn narrow<const SIZE: usize>(self, next: Self) -> Self {
        let (a, b) = (self.raw, next.raw);
        match SIZE {
            2 => {
                let low = self.constant::<u16>(0xff);
                let mixed = avx512!(self, _mm512_packus_epi16((self & low).raw, (next & low).raw));
                let order = numbered!(u64, |i| i % 4 * 2 + i / 4);
                avx512!(self, _mm512_permutexvar_epi64(order, mixed.raw))
            }
            4 => avx512!(self, _mm512_permutex2var_epi16(a, numbered!(u16, |i| 2 * i), b)),
            8 => avx512!(self, _mm512_permutex2var_epi32(a, numbered!(u32, |i| 2 * i), b)),
            _ => avx512!(self, _mm512_permutex2var_epi64(a, numbered!(u64, |i| 2 * i), b)),
        }
    }

    #[inline(always)]
    fn shuffle(self, pattern: [u8; 16]) -> Self {
        avx512!(self, _mm512_shuffle_epi8(self.raw, must_cast([pattern; 4])))
    }

    #[inline(always)]
    fn partition<T: Integer>(self, chosen: u64) -> Self {
        let x = self.raw;
        if const { T::SIZE == 4 } {
            avx512!(self, {
                let others = _mm512_mask_compress_epi32(x, !chosen as u16, x);
                let others = _mm512_permutexvar_epi32(numbered!(u32, |i| 15 - i), others);
                _mm512_mask_compress_epi32(others, chosen as u16, x)
            })
        } else {
            avx512!(self, {
                let others = _mm512_mask_compress_epi64(x, !chosen as u8, x);
                let others = _mm512_permutexvar_epi64(numbered!(u64, |i| 7 - i), others);
                _mm512_mask_compress_epi64(others, chosen as u8, x)
            })
        }
    }

    #[inline(always)]
    fn swap_parts<const SPAN: usize>(self) -> Self {
        match SPAN {
            16 => avx512!(self, _mm512_shuffle_i64x2::<0b10_11_00_01>(self.raw, self.raw)),
            _ => avx512!(self, _mm512_shuffle_i64x2::<0b01_00_11_10>(self.raw, self.raw)),
        }
    }

    #[inline(always)]
    fn zip<T: Integer>(self, other: Self) -> [Self; 2] {
        let (a, b) = (self, other);
        match const { T::SIZE } {
            1 => [avx512!(_mm512_unpacklo_epi8(a, b)), avx512!(_mm512_unpackhi_epi8(a, b))],
            2 => [avx512!(_mm512_unpacklo_epi16(a, b)), avx512!(_mm512_unpackhi_epi16(a, b))],
            4 => [avx512!(_mm512_unpacklo_epi32(a, b)), avx512!(_mm512_unpackhi_epi32(a, b))],
            _ => [avx512!(_mm512_unpacklo_epi64(a, b)), avx512!(_mm512_unpackhi_epi64(a, b))],
        }
    }
}
