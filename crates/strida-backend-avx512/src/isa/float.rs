//! Vectors of floats.

use std::arch::x86_64::*;

use bytemuck::must_cast;
use strida_simd::backend::Table;
use strida_simd::{
    Float, Operand, Vector, binary_operators, comparison_methods, lane_access_methods,
    register_type, unary_methods, unary_operator,
};

use super::{Avx512, I32, I64, M32, M64, call, stream};

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
const UP: i32 = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC;
const TO_ZERO: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;

macro_rules! float {
    ($name:ident($raw:ty)[$lane:ty; $lanes:literal], $bits:ident, $mask:ident,
     $add:ident, $sub:ident, $mul:ident, $div:ident, $fma:ident, $sqrt:ident, $round:ident,
     $cmp:ident, $blend:ident, $xor:ident, $abs:ident, $max:ident, $min:ident,
     { $($resizing:tt)* }) => {
        register_type! {
            #[doc = concat!("A vector of `", stringify!($lane), "`.")]
            $name($raw) on Avx512
        }

        // SAFETY: it is one register and the token, which has no bytes; its mask is an integer.
        unsafe impl Vector for $name {
            lane_access_methods!([$lane; $lanes] on Avx512, $mask);
            stream!();
            comparison_methods!(|a, b| {
                eq => call!($mask, $cmp::<_CMP_EQ_OQ>(a, b)),
                ne => call!($mask, $cmp::<_CMP_NEQ_UQ>(a, b)),
                lt => call!($mask, $cmp::<_CMP_LT_OQ>(a, b)),
                le => call!($mask, $cmp::<_CMP_LE_OQ>(a, b)),
            });

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                call!(Self, $blend(mask, no, yes))
            }
        }

        binary_operators!($name, with f64, |a, b| {
            Add::add => call!(Self, $add(a, b)),
            Sub::sub => call!(Self, $sub(a, b)),
            Mul::mul => call!(Self, $mul(a, b)),
            Div::div => call!(Self, $div(a, b)),
        });
        unary_operator!($name, Neg::neg, |x| call!(Self, $xor(x, x.constant(-0.0))));

        impl Float for $name {
            type Bits = $bits;

            #[inline(always)]
            fn above_or(self, other: Self) -> Self {
                call!(Self, $max(self, other))
            }

            #[inline(always)]
            fn below_or(self, other: Self) -> Self {
                call!(Self, $min(self, other))
            }

            unary_methods!(|x| -> $bits { to_bits => $bits::new(x.isa, must_cast(x.raw)) });
            unary_methods!(|x| -> Self {
                sqrt => call!(Self, $sqrt(x)),
                abs => call!(Self, $abs(x)),
                round_ties_even => call!(Self, $round::<NEAREST>(x)),
                floor => call!(Self, $round::<DOWN>(x)),
                ceil => call!(Self, $round::<UP>(x)),
                trunc => call!(Self, $round::<TO_ZERO>(x)),
            });

            #[inline(always)]
            fn from_bits(bits: $bits) -> Self {
                Self::new(bits.isa, must_cast(bits.raw))
            }

            #[inline(always)]
            fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
                call!(Self, $fma(self, factor.broadcast(self), addend.broadcast(self)))
            }

            $($resizing)*
        }
    };
}

float! {
    F32(__m512)[f32; 16], I32, M32,
    _mm512_add_ps, _mm512_sub_ps, _mm512_mul_ps, _mm512_div_ps, _mm512_fmadd_ps, _mm512_sqrt_ps,
    _mm512_roundscale_ps, _mm512_cmp_ps_mask, _mm512_mask_blend_ps, _mm512_xor_ps, _mm512_abs_ps,
    _mm512_max_ps, _mm512_min_ps,
    {
        #[inline(always)]
        fn widen(self) -> [F64; 2] {
            let [low, high]: [__m256; 2] = must_cast(self.raw);
            // SAFETY: the token inside a vector proves AVX-512.
            let (low, high) = unsafe { (_mm512_cvtps_pd(low), _mm512_cvtps_pd(high)) };
            [F64::new(self.isa, low), F64::new(self.isa, high)]
        }

        #[inline(always)]
        fn narrow([low, high]: [F64; 2]) -> Self {
            // SAFETY: the token inside a vector proves AVX-512.
            let raw = unsafe {
                let first = _mm512_castps256_ps512(_mm512_cvtpd_ps(low.raw));
                _mm512_insertf32x8::<1>(first, _mm512_cvtpd_ps(high.raw))
            };
            Self::new(low.isa, raw)
        }
    }
}

float! {
    F64(__m512d)[f64; 8], I64, M64,
    _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd, _mm512_div_pd, _mm512_fmadd_pd, _mm512_sqrt_pd,
    _mm512_roundscale_pd, _mm512_cmp_pd_mask, _mm512_mask_blend_pd, _mm512_xor_pd, _mm512_abs_pd,
    _mm512_max_pd, _mm512_min_pd,
    {
        unary_methods!(|x| -> [F64; 2] { widen => [x, x] });

        // Loads whole rows, two to a register, and transposes them.
        #[inline(always)]
        fn look_up(table: &Table, rows: I64) -> [Self; 3] {
            // From memory, the offsets cost no shuffle each.
            let offsets = ((rows & 127) << 5).to_array();
            // SAFETY: the offsets are those of rows, and the token inside a vector proves AVX-512.
            let columns = unsafe {
                let row = |lane: usize| table.0.as_ptr().byte_offset((&raw const offsets[lane]).read_volatile() as isize).cast();
                let mut pairs = [_mm512_setzero_pd(); 4];
                for (pair, lane) in pairs.iter_mut().zip([0, 1, 4, 5]) {
                    let low = _mm512_castpd256_pd512(_mm256_load_pd(row(lane)));
                    *pair = _mm512_insertf64x4::<1>(low, _mm256_load_pd(row(lane + 2)));
                }
                let [a, b, c, d] = pairs;
                let (even_low, even_high) = (_mm512_unpacklo_pd(a, b), _mm512_unpacklo_pd(c, d));
                let (odd_low, odd_high) = (_mm512_unpackhi_pd(a, b), _mm512_unpackhi_pd(c, d));
                [
                    _mm512_shuffle_f64x2::<0b10_00_10_00>(even_low, even_high),
                    _mm512_shuffle_f64x2::<0b10_00_10_00>(odd_low, odd_high),
                    _mm512_shuffle_f64x2::<0b11_01_11_01>(even_low, even_high),
                ]
            };
            let isa = rows.isa;
            [Self::new(isa, columns[0]), Self::new(isa, columns[1]), Self::new(isa, columns[2])]
        }

        #[inline(always)]
        fn narrow([x, _]: [F64; 2]) -> Self {
            x
        }
    }
}
