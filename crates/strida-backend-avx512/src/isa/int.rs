//! The integer vectors that hold the bits of floats.

use std::arch::x86_64::*;

use strida_simd::{
    Float, Int, Vector, binary_operators, comparison_methods, lane_access_methods, register_type,
    unary_operator,
};

use super::{Avx512, F32, F64, M32, M64, call, stream};

macro_rules! int {
    ($name:ident[$lane:ty; $lanes:literal], $float:ty, $mask:ident,
     $add:ident, $sub:ident, $cmp:ident, $left:ident, $right:ident, $logical:ident) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name(__m512i) on Avx512
        }

        // SAFETY: it is one register and the token, which has no bytes; its mask is an integer.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Avx512, $mask);
            stream!();
            comparison_methods!(|a, b| {
                eq => call!($mask, $cmp::<_MM_CMPINT_EQ>(a, b)),
                lt => call!($mask, $cmp::<_MM_CMPINT_LT>(a, b)),
                le => call!($mask, $cmp::<_MM_CMPINT_LE>(a, b)),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                <$float>::select(mask, Float::from_bits(yes), Float::from_bits(no)).to_bits()
            }
        }

        binary_operators!($name, with i64, |a, b| {
            Add::add => call!(Self, $add(a, b)),
            Sub::sub => call!(Self, $sub(a, b)),
            BitAnd::bitand => call!(Self, _mm512_and_si512(a, b)),
            BitOr::bitor => call!(Self, _mm512_or_si512(a, b)),
            BitXor::bitxor => call!(Self, _mm512_xor_si512(a, b)),
        });
        unary_operator!($name, Shl::shl, |x, count: u32| call!(Self, $left(x, x.constant(count.into()))));
        unary_operator!($name, Shr::shr, |x, count: u32| call!(Self, $right(x, x.constant(count.into()))));

        impl Int for $name {
            #[inline(always)]
            fn constant(self, value: i64) -> Self {
                Self::splat(self.isa, value as $lane)
            }

            #[inline(always)]
            fn shr_logical(self, count: u32) -> Self {
                call!(Self, $logical(self, self.constant(count.into())))
            }
        }
    };
}

int! {
    I32[i32; 16], F32, M32, _mm512_add_epi32, _mm512_sub_epi32, _mm512_cmp_epi32_mask,
    _mm512_sllv_epi32, _mm512_srav_epi32, _mm512_srlv_epi32
}
int! {
    I64[i64; 8], F64, M64, _mm512_add_epi64, _mm512_sub_epi64, _mm512_cmp_epi64_mask,
    _mm512_sllv_epi64, _mm512_srav_epi64, _mm512_srlv_epi64
}
