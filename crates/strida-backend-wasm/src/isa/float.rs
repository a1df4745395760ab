//! Vectors of floats.

use core::arch::wasm32::*;

use strida_simd::backend::software_mul_add;
use strida_simd::{
    Float, Operand, Vector, binary_operators, comparison_methods, lane_access_methods,
    register_type, unary_methods, unary_operator,
};

use super::{I32, I64, M32, M64, Simd128, call};

macro_rules! float {
    ($name:ident[$lane:ty; $lanes:literal], $bits:ident, $mask:ident,
     $add:ident, $sub:ident, $mul:ident, $div:ident, $sqrt:ident, $neg:ident, $abs:ident,
     $nearest:ident, $floor:ident, $ceil:ident, $trunc:ident,
     $eq:ident, $ne:ident, $lt:ident, $le:ident, $pmax:ident, $pmin:ident, { $($resizing:tt)* }) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name(v128) on Simd128
        }

        // SAFETY: it and its mask are each one register and the token, which has no bytes.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Simd128, $mask);
            comparison_methods!(|a, b| {
                eq => call!($mask, $eq(a, b)),
                ne => call!($mask, $ne(a, b)),
                lt => call!($mask, $lt(a, b)),
                le => call!($mask, $le(a, b)),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                call!(Self, v128_bitselect(yes, no, mask))
            }
        }

        binary_operators!($name, with f64, |a, b| {
            Add::add => call!(Self, $add(a, b)),
            Sub::sub => call!(Self, $sub(a, b)),
            Mul::mul => call!(Self, $mul(a, b)),
            Div::div => call!(Self, $div(a, b)),
        });
        unary_operator!($name, Neg::neg, |x| call!(Self, $neg(x)));

        impl Float for $name {
            type Bits = $bits;

            unary_methods!(|x| -> $bits { to_bits => $bits::new(x.isa, x.raw) });
            unary_methods!(|x| -> Self {
                sqrt => call!(Self, $sqrt(x)),
                abs => call!(Self, $abs(x)),
                round_ties_even => call!(Self, $nearest(x)),
                floor => call!(Self, $floor(x)),
                ceil => call!(Self, $ceil(x)),
                trunc => call!(Self, $trunc(x)),
            });

            #[inline(always)]
            fn from_bits(bits: $bits) -> Self {
                Self::new(bits.isa, bits.raw)
            }

            // Relaxed SIMD has such an instruction, but an engine may round it twice.
            #[inline(always)]
            fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
                software_mul_add(self, factor.broadcast(self), addend.broadcast(self))
            }

            #[inline(always)]
            fn mul_add_fast(self, factor: Self, addend: Self) -> Self {
                self * factor + addend
            }

            // These two instructions give their first operand unless the second is beyond it.
            #[inline(always)]
            fn above_or(self, other: Self) -> Self {
                call!(Self, $pmax(other, self))
            }

            #[inline(always)]
            fn below_or(self, other: Self) -> Self {
                call!(Self, $pmin(other, self))
            }

            $($resizing)*
        }
    };
}

float! {
    F32[f32; 4], I32, M32,
    f32x4_add, f32x4_sub, f32x4_mul, f32x4_div, f32x4_sqrt, f32x4_neg, f32x4_abs,
    f32x4_nearest, f32x4_floor, f32x4_ceil, f32x4_trunc,
    f32x4_eq, f32x4_ne, f32x4_lt, f32x4_le, f32x4_pmax, f32x4_pmin,
    {
        #[inline(always)]
        fn widen(self) -> [F64; 2] {
            let high = Self::new(self.isa, i64x2_shuffle::<1, 1>(self.raw, self.raw));
            [call!(F64, f64x2_promote_low_f32x4(self)), call!(F64, f64x2_promote_low_f32x4(high))]
        }

        #[inline(always)]
        fn narrow([low, high]: [F64; 2]) -> Self {
            let halves = (f32x4_demote_f64x2_zero(low.raw), f32x4_demote_f64x2_zero(high.raw));
            Self::new(low.isa, i64x2_shuffle::<0, 2>(halves.0, halves.1))
        }
    }
}

float! {
    F64[f64; 2], I64, M64,
    f64x2_add, f64x2_sub, f64x2_mul, f64x2_div, f64x2_sqrt, f64x2_neg, f64x2_abs,
    f64x2_nearest, f64x2_floor, f64x2_ceil, f64x2_trunc,
    f64x2_eq, f64x2_ne, f64x2_lt, f64x2_le, f64x2_pmax, f64x2_pmin,
    {
        unary_methods!(|x| -> [F64; 2] { widen => [x, x] });

        #[inline(always)]
        fn narrow([x, _]: [F64; 2]) -> Self {
            x
        }
    }
}
