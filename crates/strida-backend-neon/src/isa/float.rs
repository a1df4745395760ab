//! Vectors of floats.

use std::arch::aarch64::*;

use bytemuck::must_cast;
use strida_simd::{
    Float, Operand, Vector, binary_operators, comparison_methods, lane_access_methods,
    register_type, unary_methods, unary_operator,
};

use super::{I32, I64, M32, M64, Neon, call};

macro_rules! float {
    ($name:ident($raw:ty)[$lane:ty; $lanes:literal], $bits:ident, $mask:ident,
     $add:ident, $sub:ident, $mul:ident, $div:ident, $fma:ident, $sqrt:ident, $neg:ident,
     $abs:ident, $nearest:ident, $floor:ident, $ceil:ident, $trunc:ident,
     $eq:ident, $lt:ident, $le:ident, $select:ident, { $($resizing:tt)* }) => {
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

        binary_operators!($name, with f64, |a, b| {
            Add::add => call!(Self, $add(a, b)),
            Sub::sub => call!(Self, $sub(a, b)),
            Mul::mul => call!(Self, $mul(a, b)),
            Div::div => call!(Self, $div(a, b)),
        });
        unary_operator!($name, Neg::neg, |x| call!(Self, $neg(x)));

        impl Float for $name {
            type Bits = $bits;

            unary_methods!(|x| -> $bits { to_bits => $bits::new(x.isa, must_cast(x.raw)) });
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
                Self::new(bits.isa, must_cast(bits.raw))
            }

            #[inline(always)]
            fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
                let (factor, addend) = (factor.broadcast(self), addend.broadcast(self));
                call!(Self, $fma(addend, self, factor))
            }

            $($resizing)*
        }
    };
}

float! {
    F32(float32x4_t)[f32; 4], I32, M32,
    vaddq_f32, vsubq_f32, vmulq_f32, vdivq_f32, vfmaq_f32, vsqrtq_f32, vnegq_f32, vabsq_f32,
    vrndnq_f32, vrndmq_f32, vrndpq_f32, vrndq_f32, vceqq_f32, vcltq_f32, vcleq_f32, vbslq_f32,
    {
        #[inline(always)]
        fn widen(self) -> [F64; 2] {
            // SAFETY: the token inside the vector proves NEON.
            let low = unsafe { vcvt_f64_f32(vget_low_f32(self.raw)) };
            [F64::new(self.isa, low), call!(F64, vcvt_high_f64_f32(self))]
        }

        #[inline(always)]
        fn narrow([low, high]: [F64; 2]) -> Self {
            // SAFETY: the token inside the vector proves NEON.
            Self::new(low.isa, unsafe { vcvt_high_f32_f64(vcvt_f32_f64(low.raw), high.raw) })
        }
    }
}

float! {
    F64(float64x2_t)[f64; 2], I64, M64,
    vaddq_f64, vsubq_f64, vmulq_f64, vdivq_f64, vfmaq_f64, vsqrtq_f64, vnegq_f64, vabsq_f64,
    vrndnq_f64, vrndmq_f64, vrndpq_f64, vrndq_f64, vceqq_f64, vcltq_f64, vcleq_f64, vbslq_f64,
    {
        unary_methods!(|x| -> [F64; 2] { widen => [x, x] });

        #[inline(always)]
        fn narrow([x, _]: [F64; 2]) -> Self {
            x
        }
    }
}
