//! The vector traits of `strida-simd`, on 512-bit registers and mask registers.

mod float;
mod int;
mod mask;
mod packed;
mod shuffles;

use std::arch::x86_64::*;

use half::f16;
use pulp::x86::V4;
use strida_simd::Isa;

use float::{F32, F64};
use int::{I32, I64};
use mask::{M32, M64};
pub(crate) use packed::Bytes;

/// Proof that the processor has AVX-512 F, BW, CD, DQ and VL, and all that came before them.
///
/// Get one from [`Isa::detect`], to run algorithms that are generic over [`Isa`].
#[derive(Clone, Copy, Debug)]
pub struct Avx512(V4);

/// Calls an intrinsic that touches no memory on the registers of vectors, and wraps the result as
/// `$type`.
macro_rules! call {
    ($type:ident, $intrinsic:ident $(::<$constant:tt>)?($a:expr $(, $more:expr)*)) => {{
        // SAFETY: the intrinsic needs only AVX-512, which the token inside a vector proves.
        let raw = unsafe { $intrinsic$(::<$constant>)?($a.raw $(, $more.raw)*) };
        $type::new($a.isa, raw)
    }};
}
pub(crate) use call;

impl Isa for Avx512 {
    type F32 = F32;
    type F64 = F64;
    type I32 = I32;
    type I64 = I64;
    type M32 = M32;
    type M64 = M64;

    #[inline(always)]
    fn detect() -> Option<Self> {
        V4::try_new().map(Self)
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        self.0.vectorize(work)
    }

    #[inline(always)]
    fn fence(self) {
        self.0.sse._mm_sfence();
    }

    #[inline(always)]
    fn i32_to_f32(self, x: I32) -> F32 {
        call!(F32, _mm512_cvtepi32_ps(x))
    }

    #[inline(always)]
    fn f32_to_i32(self, x: F32) -> I32 {
        call!(I32, _mm512_cvttps_epi32(x))
    }

    #[inline(always)]
    unsafe fn load_f16(self, from: *const f16) -> F32 {
        // SAFETY: the caller vouches for 16 elements, and the token for AVX-512.
        F32::new(self, unsafe { _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())) })
    }

    #[inline(always)]
    unsafe fn store_f16(self, to: *mut f16, x: F32) {
        // SAFETY: the caller vouches for 16 elements, and the token for AVX-512.
        unsafe {
            _mm256_storeu_si256(to.cast(), _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(x.raw))
        }
    }

    #[inline(always)]
    unsafe fn load_f32(self, from: *const f32) -> F64 {
        // SAFETY: the caller vouches for eight elements, and the token for AVX-512.
        F64::new(self, unsafe { _mm512_cvtps_pd(_mm256_loadu_ps(from)) })
    }

    #[inline(always)]
    unsafe fn store_f32(self, to: *mut f32, x: F64) {
        // SAFETY: the caller vouches for eight elements, and the token for AVX-512.
        unsafe { _mm256_storeu_ps(to, _mm512_cvtpd_ps(x.raw)) }
    }

    #[inline(always)]
    unsafe fn load_i32(self, from: *const i32) -> F64 {
        // SAFETY: the caller vouches for eight elements, and the token for AVX-512.
        F64::new(self, unsafe { _mm512_cvtepi32_pd(_mm256_loadu_si256(from.cast())) })
    }

    #[inline(always)]
    unsafe fn store_i32(self, to: *mut i32, x: F64) {
        // SAFETY: the caller vouches for eight elements, and the token for AVX-512.
        unsafe { _mm256_storeu_si256(to.cast(), _mm512_cvttpd_epi32(x.raw)) }
    }
}

/// Writes `Vector::stream`.
macro_rules! stream {
    () => {
        #[inline(always)]
        unsafe fn stream(self, to: *mut Self::Lane) {
            // SAFETY: the caller vouches for 64 aligned bytes and the fence, the token for AVX-512.
            unsafe { _mm512_stream_si512(to.cast(), bytemuck::must_cast(self.raw)) }
        }
    };
}
pub(crate) use stream;
