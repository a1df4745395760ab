//! A register without a lane type.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute_copy;

use bytemuck::{Pod, must_cast};
use strida_kernel::Block;
use strida_kernel::cache::prefetch_near;
use strida_simd::backend::{Integer, Kernel, Packed, partition_order, read_bits};
use strida_simd::{Float, binary_operators, methods_by_lane_type, register_type, unary_operator};

use super::Avx2;

register_type! {
    /// 32 bytes.
    Bytes(__m256i) on Avx2
}

/// Wraps an expression of intrinsics that touch no memory, given a register as proof.
macro_rules! avx2 {
    ($intrinsic:ident($a:ident, $b:ident)) => {
        avx2!($a, $intrinsic($a.raw, $b.raw))
    };
    ($proof:expr, $raw:expr) => {{
        // SAFETY: the intrinsics need only AVX2, which the token inside a register proves.
        let raw = unsafe { $raw };
        Bytes::new($proof.isa, raw)
    }};
}

binary_operators!(Bytes, |a, b| {
    BitAnd::bitand => avx2!(a, _mm256_and_si256(a.raw, b.raw)),
    BitOr::bitor => avx2!(a, _mm256_or_si256(a.raw, b.raw)),
    BitXor::bitxor => avx2!(a, _mm256_xor_si256(a.raw, b.raw)),
});
unary_operator!(Bytes, Not::not, |x| x ^ Bytes::new(x.isa, must_cast([u64::MAX; 4])));

/// The order of quarters that undoes an operation that packs within each part.
const UNMIX: i32 = 0b11_01_10_00;

/// `_mm256_mulhi_epu16`. The compiler takes that intrinsic apart, and with a factor that is the same
/// throughout a loop it puts back eight instructions.
#[inline]
#[target_feature(enable = "avx2")]
fn mul_high16(mut a: __m256i, b: __m256i) -> __m256i {
    // SAFETY: the instruction needs only AVX2, and touches nothing but its registers.
    unsafe {
        asm!("vpmulhuw {0}, {0}, {1}", inout(ymm_reg) a, in(ymm_reg) b, options(pure, nomem, nostack, preserves_flags))
    };
    a
}

impl Bytes {
    #[inline(always)]
    fn signed_gt<T: Integer>(self, other: Self) -> Self {
        let (a, b) = (self.raw, other.raw);
        match const { T::SIZE } {
            1 => avx2!(self, _mm256_cmpgt_epi8(a, b)),
            2 => avx2!(self, _mm256_cmpgt_epi16(a, b)),
            4 => avx2!(self, _mm256_cmpgt_epi32(a, b)),
            _ => avx2!(self, _mm256_cmpgt_epi64(a, b)),
        }
    }
}

// SAFETY: the operations are the documented ones, and only detection makes the token.
unsafe impl Packed for Bytes {
    type Isa = Avx2;
    /// Each lane has all bits set or none.
    type Mask = Self;

    const GATHERS_ALTERNATE: bool = true;

    #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")]
    unsafe fn enter<K: Kernel>(block: &Block<'_>) {
        // SAFETY: the caller vouches for the instruction set and for the block (invariant 8).
        unsafe { K::run::<Self>(Avx2::new_unchecked(), block) }
    }

    #[inline(always)]
    fn isa(self) -> Avx2 {
        self.isa
    }

    #[inline(always)]
    fn splat<T: Integer>(isa: Avx2, value: u64) -> Self {
        let raw = match const { T::SIZE } {
            1 => isa.avx._mm256_set1_epi8(value as i8),
            2 => isa.avx._mm256_set1_epi16(value as i16),
            4 => isa.avx._mm256_set1_epi32(value as i32),
            _ => isa.avx._mm256_set1_epi64x(value as i64),
        };
        Self::new(isa, raw)
    }

    #[inline(always)]
    unsafe fn load(isa: Avx2, from: *const u8) -> Self {
        // SAFETY: the caller vouches for 32 bytes.
        Self::new(isa, unsafe { from.cast::<__m256i>().read_unaligned() })
    }

    #[inline(always)]
    unsafe fn load_first(self, from: *const u8, bytes: isize) -> Self {
        let places = Self::new(self.isa, must_cast([0_i32, 4, 8, 12, 16, 20, 24, 28]));
        let wanted = self.constant::<i32>(bytes as u64).gt::<i32>(places);
        // SAFETY: the instruction reads only the wanted words, which the caller vouches for.
        let loaded = unsafe { _mm256_maskload_epi32(from.cast(), wanted.raw) };
        Self::select::<u32>(wanted, Self::new(self.isa, loaded), self)
    }

    #[inline(always)]
    unsafe fn load_widened<T: Integer, W: Integer>(isa: Avx2, from: *const u8) -> Self {
        // SAFETY: the caller vouches for the 16, 8 or 4 bytes, and the token for AVX2.
        let raw = unsafe {
            let x = match const { W::SIZE / T::SIZE } {
                2 => from.cast::<__m128i>().read_unaligned(),
                4 => _mm_cvtsi64_si128(from.cast::<i64>().read_unaligned()),
                _ => _mm_cvtsi32_si128(from.cast::<i32>().read_unaligned()),
            };
            // The digits are 1 for a sign, and the two sizes.
            match const { 100 * T::SIGNED as usize + 10 * T::SIZE + W::SIZE } {
                12 => _mm256_cvtepu8_epi16(x),
                14 => _mm256_cvtepu8_epi32(x),
                18 => _mm256_cvtepu8_epi64(x),
                24 => _mm256_cvtepu16_epi32(x),
                28 => _mm256_cvtepu16_epi64(x),
                48 => _mm256_cvtepu32_epi64(x),
                112 => _mm256_cvtepi8_epi16(x),
                114 => _mm256_cvtepi8_epi32(x),
                118 => _mm256_cvtepi8_epi64(x),
                124 => _mm256_cvtepi16_epi32(x),
                128 => _mm256_cvtepi16_epi64(x),
                _ => _mm256_cvtepi32_epi64(x),
            }
        };
        Self::new(isa, raw)
    }

    #[inline(always)]
    unsafe fn gather<T: Pod>(isa: Avx2, from: *const u8, step: isize) -> Self {
        // AMD's processors do not prefetch for masked loads.
        if matches!(size_of::<T>(), 4 | 8) && step == 2 * size_of::<T>() as isize {
            prefetch_near(from.wrapping_add(1024));
        }
        // SAFETY: the caller vouches for the elements, and the token for AVX2. The masks leave out the
        // bytes between and after them.
        let raw = unsafe {
            let long = |index| read_bits::<T>(from, index, step) as i64;
            let word = |index| long(index) as i32;
            match const { size_of::<T>() } {
                16 => _mm256_loadu2_m128i(from.offset(step).cast(), from.cast()),
                8 if step == 16 => {
                    let mask = _mm256_setr_epi64x(-1, 0, -1, 0);
                    let low = _mm256_maskload_epi64(from.cast(), mask);
                    let high = _mm256_maskload_epi64(from.add(32).cast(), mask);
                    _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_unpacklo_epi64(low, high))
                }
                4 if step == 8 => {
                    let mask = _mm256_set1_epi64x(u32::MAX.into());
                    let low = _mm256_maskload_ps(from.cast(), mask);
                    let high = _mm256_maskload_ps(from.add(32).cast(), mask);
                    let pairs = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(low, high));
                    _mm256_permute4x64_epi64::<0b11_01_10_00>(pairs)
                }
                8 => _mm256_setr_epi64x(long(0), long(1), long(2), long(3)),
                _ => _mm256_setr_epi32(
                    word(0),
                    word(1),
                    word(2),
                    word(3),
                    word(4),
                    word(5),
                    word(6),
                    word(7),
                ),
            }
        };
        Self::new(isa, raw)
    }

    methods_by_lane_type! {
        avx2, |a, b| -> Self;
        add {
            (1, _) => _mm256_add_epi8, (2, _) => _mm256_add_epi16,
            (4, _) => _mm256_add_epi32, (8, _) => _mm256_add_epi64,
        }
        sub {
            (1, _) => _mm256_sub_epi8, (2, _) => _mm256_sub_epi16,
            (4, _) => _mm256_sub_epi32, (8, _) => _mm256_sub_epi64,
        }
        mul {
            (1, _) => {
                let low = a.constant::<u16>(0xff);
                a.mul::<u16>(b) & low | (a & !low).mul::<u16>(avx2!(b, _mm256_srli_epi16::<8>(b.raw)))
            },
            (2, _) => _mm256_mullo_epi16, (4, _) => _mm256_mullo_epi32,
            (8, _) => {
                let half = a.constant::<u64>(32);
                // Only the low halves of the two cross products count, so one multiplication gives both.
                let both = a.mul::<u32>(b.exchange::<4>());
                let cross = both.add::<u32>(both.exchange::<4>());
                a.mul_halves(b).add::<u64>(cross.shl::<u64>(half))
            },
        }
        max {
            (1, true) => _mm256_max_epi8, (2, true) => _mm256_max_epi16, (4, true) => _mm256_max_epi32,
            (1, false) => _mm256_max_epu8, (2, false) => _mm256_max_epu16, (4, false) => _mm256_max_epu32,
            (8, _) => { Self::select::<T>(a.gt::<T>(b), a, b) },
        }
        min {
            (1, true) => _mm256_min_epi8, (2, true) => _mm256_min_epi16, (4, true) => _mm256_min_epi32,
            (1, false) => _mm256_min_epu8, (2, false) => _mm256_min_epu16, (4, false) => _mm256_min_epu32,
            (8, _) => { Self::select::<T>(a.gt::<T>(b), b, a) },
        }
        eq {
            (1, _) => _mm256_cmpeq_epi8, (2, _) => _mm256_cmpeq_epi16,
            (4, _) => _mm256_cmpeq_epi32, (8, _) => _mm256_cmpeq_epi64,
        }
        gt {
            (_, true) => { a.signed_gt::<T>(b) },
            (_, false) => {
                let sign = a.constant::<T>(1 << (8 * T::SIZE - 1));
                (a ^ sign).signed_gt::<T>(b ^ sign)
            },
        }
        shl { (4, _) => _mm256_sllv_epi32, (8, _) => _mm256_sllv_epi64, }
        shr {
            (4, true) => _mm256_srav_epi32, (4, false) => _mm256_srlv_epi32, (8, false) => _mm256_srlv_epi64,
            (8, true) => { (a ^ a.signs::<T>()).shr::<u64>(b) ^ a.signs::<T>() },
        }
    }

    #[inline(always)]
    fn mul_halves(self, other: Self) -> Self {
        avx2!(self, _mm256_mul_epu32(self.raw, other.raw))
    }

    #[inline(always)]
    fn mul_high16(self, other: Self) -> Self {
        avx2!(self, mul_high16(self.raw, other.raw))
    }

    #[inline(always)]
    fn select<T>(mask: Self, yes: Self, no: Self) -> Self {
        avx2!(mask, _mm256_blendv_epi8(no.raw, yes.raw, mask.raw))
    }

    #[inline(always)]
    fn from_mask<T>(_: Avx2, mask: Self) -> Self {
        mask
    }

    #[inline(always)]
    fn of_mask<V: Float<Isa = Avx2>>(mask: V::Mask) -> Self {
        const { assert!(size_of::<V::Mask>() == Self::BYTES) };
        // SAFETY: by the contract of `Vector`, the mask is one register and the token.
        unsafe { transmute_copy(&mask) }
    }

    #[inline(always)]
    fn mask_bits<T>(mask: Self) -> u64 {
        let (avx, avx2) = (mask.isa.avx, mask.isa.avx2);
        let bits = match const { size_of::<T>() } {
            1 => avx2._mm256_movemask_epi8(mask.raw),
            2 => avx2._mm256_movemask_epi8(Self::narrow_masks(mask, mask, 2).raw) & 0xffff,
            4 => avx._mm256_movemask_ps(must_cast(mask.raw)),
            _ => avx._mm256_movemask_pd(must_cast(mask.raw)),
        };
        bits.cast_unsigned().into()
    }

    #[inline(always)]
    fn narrow_masks(first: Self, next: Self, _: usize) -> Self {
        avx2!(first, _mm256_permute4x64_epi64::<UNMIX>(_mm256_packs_epi16(first.raw, next.raw)))
    }

    #[inline(always)]
    fn any<T>(mask: Self) -> bool {
        mask.isa.avx._mm256_testz_si256(mask.raw, mask.raw) == 0
    }

    #[inline(always)]
    fn narrow<const SIZE: usize>(self, next: Self) -> Self {
        let low = if SIZE == 2 { self.constant::<u16>(0xff) } else { self.constant::<u32>(0xffff) };
        let mixed = match SIZE {
            2 => avx2!(self, _mm256_packus_epi16((self & low).raw, (next & low).raw)),
            4 => avx2!(self, _mm256_packus_epi32((self & low).raw, (next & low).raw)),
            8 => avx2!(
                self,
                must_cast(_mm256_shuffle_ps::<0b10_00_10_00>(
                    must_cast(self.raw),
                    must_cast(next.raw)
                ))
            ),
            _ => avx2!(self, _mm256_unpacklo_epi64(self.raw, next.raw)),
        };
        avx2!(self, _mm256_permute4x64_epi64::<UNMIX>(mixed.raw))
    }

    #[inline(always)]
    fn shuffle(self, pattern: [u8; 16]) -> Self {
        avx2!(self, _mm256_shuffle_epi8(self.raw, must_cast([pattern; 2])))
    }

    #[inline(always)]
    fn partition<T: Integer>(self, chosen: u64) -> Self {
        let order = partition_order::<Self, T>(self.isa, chosen);
        avx2!(_mm256_permutevar8x32_epi32(self, order))
    }

    #[inline(always)]
    fn swap_parts<const SPAN: usize>(self) -> Self {
        avx2!(self, _mm256_permute4x64_epi64::<0b01_00_11_10>(self.raw))
    }

    #[inline(always)]
    fn zip<T: Integer>(self, other: Self) -> [Self; 2] {
        let (a, b) = (self.raw, other.raw);
        match const { T::SIZE } {
            1 => [avx2!(self, _mm256_unpacklo_epi8(a, b)), avx2!(self, _mm256_unpackhi_epi8(a, b))],
            2 => {
                [avx2!(self, _mm256_unpacklo_epi16(a, b)), avx2!(self, _mm256_unpackhi_epi16(a, b))]
            }
            4 => {
                [avx2!(self, _mm256_unpacklo_epi32(a, b)), avx2!(self, _mm256_unpackhi_epi32(a, b))]
            }
            _ => {
                [avx2!(self, _mm256_unpacklo_epi64(a, b)), avx2!(self, _mm256_unpackhi_epi64(a, b))]
            }
        }
    }
}
