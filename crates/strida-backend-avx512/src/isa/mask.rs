//! Masks: one bit for each lane.

use strida_simd::{Mask, binary_operators, register_type, unary_methods, unary_operator};

use super::Avx512;

macro_rules! mask {
    ($name:ident($raw:ty)) => {
        register_type! {
            /// The result of a comparison.
            $name($raw) on Avx512
        }

        binary_operators!($name, |a, b| {
            BitAnd::bitand => Self::new(a.isa, a.raw & b.raw),
            BitOr::bitor => Self::new(a.isa, a.raw | b.raw),
            BitXor::bitxor => Self::new(a.isa, a.raw ^ b.raw),
        });
        unary_operator!($name, Not::not, |mask| Self::new(mask.isa, !mask.raw));

        impl Mask for $name {
            unary_methods!(|mask| -> u32 { bitmask => mask.raw.into() });
            unary_methods!(|mask| -> bool { any => mask.raw != 0, all => mask.raw == !0 });
        }
    };
}

mask!(M32(u16));
mask!(M64(u8));
