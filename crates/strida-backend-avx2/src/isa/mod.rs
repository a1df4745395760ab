//! The vector traits of `strida-simd`, on 256-bit registers.

mod float;
mod int;
mod mask;
mod packed;
mod shuffles;

use std::arch::x86_64::*;

use half::f16;
use strida_simd::Isa;

use float::{F32, F64};
use int::{I32, I64};
use mask::{M32, M64};
pub(crate) use packed::Bytes;

pulp::simd_type!({
    /// Proof that the processor has AVX2, FMA and F16C, and the scalar extensions of their time.
    ///
    /// Get one from [`Isa::detect`], to run algorithms that are generic over [`Isa`].
    pub struct Avx2 {
        pub(crate) sse: f!("sse"),
        pub(crate) sse2: f!("sse2"),
        pub(crate) ssse3: f!("ssse3"),
        pub(crate) sse4_1: f!("sse4.1"),
        pub(crate) popcnt: f!("popcnt"),
        pub(crate) avx: f!("avx"),
        pub(crate) avx2: f!("avx2"),
        pub(crate) fma: f!("fma"),
        pub(crate) f16c: f!("f16c"),
        pub(crate) bmi1: f!("bmi1"),
        pub(crate) bmi2: f!("bmi2"),
        pub(crate) lzcnt: f!("lzcnt"),
    }
});

impl Isa for Avx2 {
    type F32 = F32;
    type F64 = F64;
    type I32 = I32;
    type I64 = I64;
    type M32 = M32;
    type M64 = M64;

    #[inline(always)]
    fn detect() -> Option<Self> {
        Self::try_new()
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        Avx2::vectorize(self, work)
    }

    #[inline(always)]
    fn fence(self) {
        self.sse._mm_sfence();
    }

    #[inline(always)]
    fn i32_to_f32(self, x: I32) -> F32 {
        F32::new(self, self.avx._mm256_cvtepi32_ps(x.raw))
    }

    #[inline(always)]
    fn f32_to_i32(self, x: F32) -> I32 {
        I32::new(self, self.avx._mm256_cvttps_epi32(x.raw))
    }

    #[inline(always)]
    unsafe fn load_f16(self, from: *const f16) -> F32 {
        // SAFETY: the caller vouches for eight elements, and the token for F16C.
        F32::new(self, unsafe { _mm256_cvtph_ps(_mm_loadu_si128(from.cast())) })
    }

    #[inline(always)]
    unsafe fn store_f16(self, to: *mut f16, x: F32) {
        // SAFETY: the caller vouches for eight elements, and the token for F16C.
        unsafe { _mm_storeu_si128(to.cast(), _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(x.raw)) }
    }

    #[inline(always)]
    unsafe fn load_f32(self, from: *const f32) -> F64 {
        // SAFETY: the caller vouches for four elements.
        F64::new(self, self.avx._mm256_cvtps_pd(unsafe { _mm_loadu_ps(from) }))
    }

    #[inline(always)]
    unsafe fn store_f32(self, to: *mut f32, x: F64) {
        // SAFETY: the caller vouches for four elements.
        unsafe { _mm_storeu_ps(to, self.avx._mm256_cvtpd_ps(x.raw)) }
    }

    #[inline(always)]
    unsafe fn load_i32(self, from: *const i32) -> F64 {
        // SAFETY: the caller vouches for four elements.
        F64::new(self, self.avx._mm256_cvtepi32_pd(unsafe { _mm_loadu_si128(from.cast()) }))
    }

    #[inline(always)]
    unsafe fn store_i32(self, to: *mut i32, x: F64) {
        // SAFETY: the caller vouches for four elements.
        unsafe { _mm_storeu_si128(to.cast(), self.avx._mm256_cvttpd_epi32(x.raw)) }
    }
}

/// Calls an intrinsic on the registers of vectors, through the field of the token that proves its
/// feature, and wraps the result as `$type`.
macro_rules! call {
    ($type:ident, $feature:ident.$intrinsic:ident $(::<$constant:tt>)?($a:expr $(, $more:expr)*)) => {
        $type::new($a.isa, $a.isa.$feature.$intrinsic$(::<$constant>)?($a.raw $(, $more.raw)*))
    };
}
pub(crate) use call;

/// Writes `Vector::stream`.
macro_rules! stream {
    () => {
        #[inline(always)]
        unsafe fn stream(self, to: *mut Self::Lane) {
            // SAFETY: the caller vouches for 32 aligned bytes, and for the fence.
            unsafe { self.isa.avx._mm256_stream_si256(to.cast(), bytemuck::must_cast(self.raw)) }
        }
    };
}
pub(crate) use stream;
