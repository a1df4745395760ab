//! Vectors of floats.

use std::arch::x86_64::*;

use bytemuck::must_cast;
use strida_simd::{
    Float, Operand, Vector, binary_operators, comparison_methods, lane_access_methods,
    register_type, unary_methods, unary_operator,
};

use super::{Avx2, I32, I64, M32, M64, call, stream};

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
const UP: i32 = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC;
const TO_ZERO: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;

macro_rules! float {
    ($name:ident($raw:ty)[$lane:ty; $lanes:literal], $bits:ident, $mask:ident,
     $add:ident, $sub:ident, $mul:ident, $div:ident, $fma:ident, $sqrt:ident, $round:ident,
     $cmp:ident, $blend:ident, $xor:ident, $andnot:ident, $max:ident, $min:ident,
     { $($resizing:tt)* }) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name($raw) on Avx2
        }

        // SAFETY: it and its mask are each one register and the token, which has no bytes.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Avx2, $mask);
            stream!();
            comparison_methods!(|a, b| {
                eq => call!($mask, avx.$cmp::<_CMP_EQ_OQ>(a, b)),
                ne => call!($mask, avx.$cmp::<_CMP_NEQ_UQ>(a, b)),
                lt => call!($mask, avx.$cmp::<_CMP_LT_OQ>(a, b)),
                le => call!($mask, avx.$cmp::<_CMP_LE_OQ>(a, b)),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                call!(Self, avx.$blend(no, yes, mask))
            }
        }

        binary_operators!($name, with f64, |a, b| {
            Add::add => call!(Self, avx.$add(a, b)),
            Sub::sub => call!(Self, avx.$sub(a, b)),
            Mul::mul => call!(Self, avx.$mul(a, b)),
            Div::div => call!(Self, avx.$div(a, b)),
        });
        unary_operator!($name, Neg::neg, |x| call!(Self, avx.$xor(x, x.constant(-0.0))));

        impl Float for $name {
            type Bits = $bits;

            #[inline(always)]
            fn above_or(self, other: Self) -> Self {
                Self::new(self.isa, self.isa.avx.$max(self.raw, other.raw))
            }

            #[inline(always)]
            fn below_or(self, other: Self) -> Self {
                Self::new(self.isa, self.isa.avx.$min(self.raw, other.raw))
            }

            unary_methods!(|x| -> $bits { to_bits => $bits::new(x.isa, must_cast(x.raw)) });
            unary_methods!(|x| -> Self {
                sqrt => call!(Self, avx.$sqrt(x)),
                abs => call!(Self, avx.$andnot(x.constant(-0.0), x)),
                round_ties_even => call!(Self, avx.$round::<NEAREST>(x)),
                floor => call!(Self, avx.$round::<DOWN>(x)),
                ceil => call!(Self, avx.$round::<UP>(x)),
                trunc => call!(Self, avx.$round::<TO_ZERO>(x)),
            });

            #[inline(always)]
            fn from_bits(bits: $bits) -> Self {
                Self::new(bits.isa, must_cast(bits.raw))
            }

            #[inline(always)]
            fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
                call!(Self, fma.$fma(self, factor.broadcast(self), addend.broadcast(self)))
            }

            $($resizing)*
        }
    };
}

float! {
    F32(__m256)[f32; 8], I32, M32,
    _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps, _mm256_div_ps, _mm256_fmadd_ps, _mm256_sqrt_ps,
    _mm256_round_ps, _mm256_cmp_ps, _mm256_blendv_ps, _mm256_xor_ps, _mm256_andnot_ps,
    _mm256_max_ps, _mm256_min_ps,
    {
        #[inline(always)]
        fn widen(self) -> [F64; 2] {
            let (isa, avx) = (self.isa, self.isa.avx);
            let low = avx._mm256_cvtps_pd(avx._mm256_castps256_ps128(self.raw));
            let high = avx._mm256_cvtps_pd(avx._mm256_extractf128_ps::<1>(self.raw));
            [F64::new(isa, low), F64::new(isa, high)]
        }

        #[inline(always)]
        fn narrow([low, high]: [F64; 2]) -> Self {
            let (isa, avx) = (low.isa, low.isa.avx);
            let (low, high) = (avx._mm256_cvtpd_ps(low.raw), avx._mm256_cvtpd_ps(high.raw));
            Self::new(isa, avx._mm256_set_m128(high, low))
        }
    }
}

float! {
    F64(__m256d)[f64; 4], I64, M64,
    _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd, _mm256_div_pd, _mm256_fmadd_pd, _mm256_sqrt_pd,
    _mm256_round_pd, _mm256_cmp_pd, _mm256_blendv_pd, _mm256_xor_pd, _mm256_andnot_pd,
    _mm256_max_pd, _mm256_min_pd,
    {
        unary_methods!(|x| -> [F64; 2] { widen => [x, x] });

        #[inline(always)]
        fn narrow([x, _]: [F64; 2]) -> Self {
            x
        }
    }
}
