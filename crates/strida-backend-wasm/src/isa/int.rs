//! The integer vectors that hold the bits of floats.

use core::arch::wasm32::*;

use strida_simd::{
    Int, Vector, binary_operators, comparison_methods, lane_access_methods, register_type,
    unary_operator,
};

use super::{M32, M64, Simd128, call};

macro_rules! int {
    ($name:ident[$lane:ty; $lanes:literal], $mask:ident, $add:ident, $sub:ident,
     $eq:ident, $lt:ident, $le:ident, $shl:ident, $shr:ident, $shr_logical:ident) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name(v128) on Simd128
        }

        // SAFETY: it and its mask are each one register and the token, which has no bytes.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Simd128, $mask);
            comparison_methods!(|a, b| {
                eq => call!($mask, $eq(a, b)),
                lt => call!($mask, $lt(a, b)),
                le => call!($mask, $le(a, b)),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                call!(Self, v128_bitselect(yes, no, mask))
            }
        }

        binary_operators!($name, with i64, |a, b| {
            Add::add => call!(Self, $add(a, b)),
            Sub::sub => call!(Self, $sub(a, b)),
            BitAnd::bitand => call!(Self, v128_and(a, b)),
            BitOr::bitor => call!(Self, v128_or(a, b)),
            BitXor::bitxor => call!(Self, v128_xor(a, b)),
        });
        unary_operator!($name, Shl::shl, |x, count: u32| Self::new(x.isa, $shl(x.raw, count)));
        unary_operator!($name, Shr::shr, |x, count: u32| Self::new(x.isa, $shr(x.raw, count)));

        impl Int for $name {
            #[inline(always)]
            fn constant(self, value: i64) -> Self {
                Self::splat(self.isa, value as $lane)
            }

            #[inline(always)]
            fn shr_logical(self, count: u32) -> Self {
                Self::new(self.isa, $shr_logical(self.raw, count))
            }
        }
    };
}

int! {
    I32[i32; 4], M32, i32x4_add, i32x4_sub,
    i32x4_eq, i32x4_lt, i32x4_le, i32x4_shl, i32x4_shr, u32x4_shr
}
int! {
    I64[i64; 2], M64, i64x2_add, i64x2_sub,
    i64x2_eq, i64x2_lt, i64x2_le, i64x2_shl, i64x2_shr, u64x2_shr
}
