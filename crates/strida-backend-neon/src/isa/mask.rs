//! Masks: registers whose lanes are all ones or all zeros.

use std::arch::aarch64::{uint32x4_t, uint64x2_t, vaddvq_u32, vmaxvq_u32, vminvq_u32};

use bytemuck::must_cast;
use strida_simd::{Mask, binary_operators, register_type, unary_methods, unary_operator};

use super::{Neon, call};

macro_rules! mask {
    ($name:ident($raw:ty), $weights:expr, $and:ident, $or:ident, $xor:ident) => {
        register_type! {
            /// The result of a comparison.
            $name($raw) on Neon
        }

        binary_operators!($name, |a, b| {
            BitAnd::bitand => call!(Self, $and(a, b)),
            BitOr::bitor => call!(Self, $or(a, b)),
            BitXor::bitxor => call!(Self, $xor(a, b)),
        });
        unary_operator!($name, Not::not, |mask| mask ^ Self::new(mask.isa, must_cast([u64::MAX; 2])));

        impl Mask for $name {
            #[inline(always)]
            fn bitmask(self) -> u32 {
                let weighted = self & Self::new(self.isa, must_cast($weights));
                // SAFETY: the token inside the mask proves NEON.
                unsafe { vaddvq_u32(must_cast(weighted.raw)) }
            }

            unary_methods!(|mask| -> bool {
                // SAFETY: the token inside the mask proves NEON.
                any => unsafe { vmaxvq_u32(must_cast(mask.raw)) != 0 },
                // SAFETY: the token inside the mask proves NEON.
                all => unsafe { vminvq_u32(must_cast(mask.raw)) != 0 },
            });
        }
    };
}

mask!(M32(uint32x4_t), [1_u32, 2, 4, 8], vandq_u32, vorrq_u32, veorq_u32);
mask!(M64(uint64x2_t), [1_u64, 2], vandq_u64, vorrq_u64, veorq_u64);
