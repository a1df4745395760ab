//! The vector traits of `strida-simd`, on WebAssembly's `v128`.

mod float;
mod float16;
mod int;
mod mask;
mod packed;
mod partial;
mod shuffles;

use core::arch::wasm32::*;

use half::f16;
use strida_simd::Isa;

use float::{F32, F64};
use int::{I32, I64};
use mask::{M32, M64};
pub(crate) use packed::Bytes;

/// WebAssembly's vectors, to run algorithms that are generic over [`Isa`].
///
/// Anyone may make one: an engine that has loaded the module has all of its instructions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Simd128;

/// Calls an intrinsic on the registers of vectors, and wraps the result as `$type`.
macro_rules! call {
    ($type:ident, $intrinsic:ident($($vector:expr),+)) => {
        $type::new($crate::Simd128, core::arch::wasm32::$intrinsic($($vector.raw),+))
    };
}
pub(crate) use call;

impl Isa for Simd128 {
    type F32 = F32;
    type F64 = F64;
    type I32 = I32;
    type I64 = I64;
    type M32 = M32;
    type M64 = M64;

    #[inline(always)]
    fn detect() -> Option<Self> {
        Some(Self)
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "simd128")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        enabled(work)
    }

    // `Vector::stream` is a plain store here.
    #[inline(always)]
    fn fence(self) {}

    #[inline(always)]
    fn i32_to_f32(self, x: I32) -> F32 {
        call!(F32, f32x4_convert_i32x4(x))
    }

    #[inline(always)]
    fn f32_to_i32(self, x: F32) -> I32 {
        call!(I32, i32x4_trunc_sat_f32x4(x))
    }

    #[inline(always)]
    unsafe fn load_f16(self, from: *const f16) -> F32 {
        // SAFETY: the caller vouches for four elements.
        float16::widen(I32::new(self, unsafe { u32x4_load_extend_u16x4(from.cast()) }))
    }

    #[inline(always)]
    unsafe fn store_f16(self, to: *mut f16, x: F32) {
        let lanes = float16::narrow(x).raw;
        // SAFETY: the caller vouches for four elements.
        unsafe { store_low(to.cast(), u16x8_narrow_i32x4(lanes, lanes)) }
    }

    #[inline(always)]
    unsafe fn load_f32(self, from: *const f32) -> F64 {
        // SAFETY: the caller vouches for two elements.
        F64::new(self, f64x2_promote_low_f32x4(unsafe { v128_load64_zero(from.cast()) }))
    }

    #[inline(always)]
    unsafe fn store_f32(self, to: *mut f32, x: F64) {
        // SAFETY: the caller vouches for two elements.
        unsafe { store_low(to.cast(), f32x4_demote_f64x2_zero(x.raw)) }
    }

    #[inline(always)]
    unsafe fn load_i32(self, from: *const i32) -> F64 {
        // SAFETY: the caller vouches for two elements.
        F64::new(self, f64x2_convert_low_i32x4(unsafe { v128_load64_zero(from.cast()) }))
    }

    #[inline(always)]
    unsafe fn store_i32(self, to: *mut i32, x: F64) {
        // SAFETY: the caller vouches for two elements.
        unsafe { store_low(to.cast(), i32x4_trunc_sat_f64x2_zero(x.raw)) }
    }
}

/// # Safety
/// `to` is valid for writing eight bytes. It needs no alignment.
#[inline(always)]
unsafe fn store_low(to: *mut u64, register: v128) {
    // SAFETY: the caller's promise.
    unsafe { to.write_unaligned(u64x2_extract_lane::<0>(register)) }
}
