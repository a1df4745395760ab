//! Masks: registers whose lanes are all ones or all zeros.

use core::arch::wasm32::*;

use strida_simd::{Mask, binary_operators, register_type, unary_methods, unary_operator};

use super::{Simd128, call};

macro_rules! mask {
    ($name:ident, $bitmask:ident) => {
        register_type! {
            /// The result of a comparison.
            $name(v128) on Simd128
        }

        binary_operators!($name, |a, b| {
            BitAnd::bitand => call!(Self, v128_and(a, b)),
            BitOr::bitor => call!(Self, v128_or(a, b)),
            BitXor::bitxor => call!(Self, v128_xor(a, b)),
        });
        unary_operator!($name, Not::not, |mask| Self::new(mask.isa, v128_not(mask.raw)));

        impl Mask for $name {
            unary_methods!(|mask| -> u32 { bitmask => $bitmask(mask.raw).into() });
            unary_methods!(|mask| -> bool {
                any => v128_any_true(mask.raw),
                all => i32x4_all_true(mask.raw),
            });
        }
    };
}

mask!(M32, i32x4_bitmask);
mask!(M64, i64x2_bitmask);
