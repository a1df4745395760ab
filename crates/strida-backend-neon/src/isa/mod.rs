//! The vector traits of `strida-simd`, on 128-bit registers.

mod float;
mod int;
mod mask;
mod packed;
mod shuffles;

use std::arch::aarch64::*;

use half::f16;
use strida_simd::Isa;

use float::{F32, F64};
use int::{I32, I64};
use mask::{M32, M64};
pub(crate) use packed::Bytes;

/// Proof that the processor has NEON.
///
/// Get one from [`Isa::detect`], to run algorithms that are generic over [`Isa`].
#[derive(Clone, Copy, Debug)]
pub struct Neon(pub(crate) pulp::aarch64::Neon);

/// Calls an intrinsic that touches no memory on the registers of vectors, and wraps the result as
/// `$type`.
macro_rules! call {
    ($type:ident, $intrinsic:ident($a:expr $(, $more:expr)*)) => {{
        // SAFETY: the intrinsic needs only NEON, which the token inside a vector proves.
        let raw = unsafe { std::arch::aarch64::$intrinsic($a.raw $(, $more.raw)*) };
        $type::new($a.isa, raw)
    }};
}
pub(crate) use call;

impl Isa for Neon {
    type F32 = F32;
    type F64 = F64;
    type I32 = I32;
    type I64 = I64;
    type M32 = M32;
    type M64 = M64;

    #[inline(always)]
    fn detect() -> Option<Self> {
        pulp::aarch64::Neon::try_new().map(Self)
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.vectorize(work)
    }

    // `Vector::stream` is a plain store here.
    #[inline(always)]
    fn fence(self) {}

    #[inline(always)]
    fn i32_to_f32(self, x: I32) -> F32 {
        call!(F32, vcvtq_f32_s32(x))
    }

    #[inline(always)]
    fn f32_to_i32(self, x: F32) -> I32 {
        call!(I32, vcvtq_s32_f32(x))
    }

    #[inline(always)]
    unsafe fn load_f16(self, from: *const f16) -> F32 {
        // SAFETY: the caller vouches for four elements, and the token for NEON.
        F32::new(self, unsafe { vcvt_f32_f16(from.cast::<float16x4_t>().read_unaligned()) })
    }

    #[inline(always)]
    unsafe fn store_f16(self, to: *mut f16, x: F32) {
        // SAFETY: the caller vouches for four elements, and the token for NEON.
        unsafe { to.cast::<float16x4_t>().write_unaligned(vcvt_f16_f32(x.raw)) }
    }

    #[inline(always)]
    unsafe fn load_f32(self, from: *const f32) -> F64 {
        // SAFETY: the caller vouches for two elements, and the token for NEON.
        F64::new(self, unsafe { vcvt_f64_f32(from.cast::<float32x2_t>().read_unaligned()) })
    }

    #[inline(always)]
    unsafe fn store_f32(self, to: *mut f32, x: F64) {
        // SAFETY: the caller vouches for two elements, and the token for NEON.
        unsafe { to.cast::<float32x2_t>().write_unaligned(vcvt_f32_f64(x.raw)) }
    }

    #[inline(always)]
    unsafe fn load_i32(self, from: *const i32) -> F64 {
        // SAFETY: the caller vouches for two elements, and the token for NEON.
        let raw = unsafe { vcvtq_f64_s64(vmovl_s32(from.cast::<int32x2_t>().read_unaligned())) };
        F64::new(self, raw)
    }

    #[inline(always)]
    unsafe fn store_i32(self, to: *mut i32, x: F64) {
        // SAFETY: the caller vouches for two elements, and the token for NEON.
        unsafe { to.cast::<int32x2_t>().write_unaligned(vqmovn_s64(vcvtq_s64_f64(x.raw))) }
    }
}
