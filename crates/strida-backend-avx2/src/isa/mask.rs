//! Masks: registers whose lanes are all ones or all zeros.

use std::arch::x86_64::{__m256, __m256d};

use bytemuck::must_cast;
use strida_simd::{Mask, binary_operators, register_type, unary_methods, unary_operator};

use super::{Avx2, call};

macro_rules! mask {
    ($name:ident($raw:ty), $all:literal, $and:ident, $or:ident, $xor:ident, $movemask:ident) => {
        register_type! {
            /// The result of a comparison.
            $name($raw) on Avx2
        }

        binary_operators!($name, |a, b| {
            BitAnd::bitand => call!(Self, avx.$and(a, b)),
            BitOr::bitor => call!(Self, avx.$or(a, b)),
            BitXor::bitxor => call!(Self, avx.$xor(a, b)),
        });
        unary_operator!($name, Not::not, |mask| mask ^ Self::new(mask.isa, must_cast([u64::MAX; 4])));

        impl Mask for $name {
            unary_methods!(|mask| -> u32 { bitmask => mask.isa.avx.$movemask(mask.raw) as u32 });
            unary_methods!(|mask| -> bool { any => mask.bitmask() != 0, all => mask.bitmask() == $all });
        }
    };
}

mask!(M32(__m256), 0xff, _mm256_and_ps, _mm256_or_ps, _mm256_xor_ps, _mm256_movemask_ps);
mask!(M64(__m256d), 0xf, _mm256_and_pd, _mm256_or_pd, _mm256_xor_pd, _mm256_movemask_pd);
