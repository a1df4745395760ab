//! The integer vectors that hold the bits of floats.

use std::arch::x86_64::__m256i;

use bytemuck::must_cast;
use strida_simd::{
    Float, Int, Vector, binary_operators, comparison_methods, lane_access_methods, register_type,
    unary_operator,
};

use super::{Avx2, F32, F64, M32, M64, call, stream};

macro_rules! int {
    ($name:ident[$lane:ty; $lanes:literal], $float:ty, $mask:ident,
     $add:ident, $sub:ident, $eq:ident, $gt:ident, $left:ident, $right:ident) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name(__m256i) on Avx2
        }

        // SAFETY: it and its mask are each one register and the token, which has no bytes.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Avx2, $mask);
            stream!();
            comparison_methods!(|a, b| {
                eq => $mask::new(a.isa, must_cast(a.isa.avx2.$eq(a.raw, b.raw))),
                lt => $mask::new(a.isa, must_cast(a.isa.avx2.$gt(b.raw, a.raw))),
                le => !b.lt(a),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                <$float>::select(mask, Float::from_bits(yes), Float::from_bits(no)).to_bits()
            }
        }

        binary_operators!($name, with i64, |a, b| {
            Add::add => call!(Self, avx2.$add(a, b)),
            Sub::sub => call!(Self, avx2.$sub(a, b)),
            BitAnd::bitand => call!(Self, avx2._mm256_and_si256(a, b)),
            BitOr::bitor => call!(Self, avx2._mm256_or_si256(a, b)),
            BitXor::bitxor => call!(Self, avx2._mm256_xor_si256(a, b)),
        });
        unary_operator!($name, Shl::shl, |x, count: u32| {
            call!(Self, avx2.$left(x, x.constant(count.into())))
        });

        impl Int for $name {
            #[inline(always)]
            fn constant(self, value: i64) -> Self {
                Self::splat(self.isa, value as $lane)
            }

            #[inline(always)]
            fn shr_logical(self, count: u32) -> Self {
                call!(Self, avx2.$right(self, self.constant(count.into())))
            }
        }
    };
}

int! {
    I32[i32; 8], F32, M32, _mm256_add_epi32, _mm256_sub_epi32,
    _mm256_cmpeq_epi32, _mm256_cmpgt_epi32, _mm256_sllv_epi32, _mm256_srlv_epi32
}
int! {
    I64[i64; 4], F64, M64, _mm256_add_epi64, _mm256_sub_epi64,
    _mm256_cmpeq_epi64, _mm256_cmpgt_epi64, _mm256_sllv_epi64, _mm256_srlv_epi64
}

unary_operator!(I32, Shr::shr, |x, count: u32| {
    call!(Self, avx2._mm256_srav_epi32(x, x.constant(count.into())))
});

// AVX2 lacks this shift. Flipping and subtracting the shifted sign bit extends it.
unary_operator!(I64, Shr::shr, |x, count: u32| {
    let sign = x.constant(i64::MIN).shr_logical(count);
    (x.shr_logical(count) ^ sign) - sign
});
