//! The integer vectors that hold the bits of floats.

use std::arch::aarch64::{int32x4_t, int64x2_t};

use bytemuck::must_cast;
use strida_simd::{
    Int, Vector, binary_operators, comparison_methods, lane_access_methods, register_type,
    unary_operator,
};

use super::{M32, M64, Neon, call};

macro_rules! int {
    ($name:ident($raw:ty)[$lane:ty; $lanes:literal], $mask:ident,
     $add:ident, $sub:ident, $and:ident, $or:ident, $xor:ident,
     $eq:ident, $lt:ident, $le:ident, $select:ident, $shift:ident, $unsigned_shift:ident) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name($raw) on Neon
        }

        // SAFETY: it and its mask are each one register and the token, which has no bytes.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Neon, $mask);
            comparison_methods!(|a, b| {
                eq => call!($mask, $eq(a, b)),
                lt => call!($mask, $lt(a, b)),
                le => call!($mask, $le(a, b)),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                call!(Self, $select(mask, yes, no))
            }
        }

        binary_operators!($name, with i64, |a, b| {
            Add::add => call!(Self, $add(a, b)),
            Sub::sub => call!(Self, $sub(a, b)),
            BitAnd::bitand => call!(Self, $and(a, b)),
            BitOr::bitor => call!(Self, $or(a, b)),
            BitXor::bitxor => call!(Self, $xor(a, b)),
        });

        // NEON shifts right by shifting left a negative distance.
        unary_operator!($name, Shl::shl, |x, count: u32| call!(Self, $shift(x, x.constant(count.into()))));
        unary_operator!($name, Shr::shr, |x, count: u32| {
            call!(Self, $shift(x, x.constant(-i64::from(count))))
        });

        impl Int for $name {
            #[inline(always)]
            fn constant(self, value: i64) -> Self {
                Self::splat(self.isa, value as $lane)
            }

            #[inline(always)]
            fn shr_logical(self, count: u32) -> Self {
                let unsigned = $mask::new(self.isa, must_cast(self.raw));
                let shifted = call!($mask, $unsigned_shift(unsigned, self.constant(-i64::from(count))));
                Self::new(self.isa, must_cast(shifted.raw))
            }
        }
    };
}

int! {
    I32(int32x4_t)[i32; 4], M32, vaddq_s32, vsubq_s32, vandq_s32, vorrq_s32, veorq_s32,
    vceqq_s32, vcltq_s32, vcleq_s32, vbslq_s32, vshlq_s32, vshlq_u32
}
int! {
    I64(int64x2_t)[i64; 2], M64, vaddq_s64, vsubq_s64, vandq_s64, vorrq_s64, veorq_s64,
    vceqq_s64, vcltq_s64, vcleq_s64, vbslq_s64, vshlq_s64, vshlq_u64
}
