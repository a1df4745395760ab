//! strida's loops for x86-64 processors with AVX-512 F, BW, CD, DQ and VL.
//!
//! They replace those loops of the AVX2 backend that gain from wider registers, and give the same
//! bits. The crate builds for every architecture, and [`install`] does nothing on a processor that
//! cannot run them.

#[cfg(target_arch = "x86_64")]
mod isa;

#[cfg(target_arch = "x86_64")]
pub use isa::Avx512;

use strida_kernel::Backend;

/// This backend.
pub const BACKEND: Backend = Backend::new("avx512", 100);

/// Registers the loops, if the processor has AVX-512. Calls after the first do nothing.
///
/// It then installs the AVX2 and scalar backends too, whose loops do all that these do not.
pub fn install() {
    #[cfg(target_arch = "x86_64")]
    if let Some(isa) = <isa::Avx512 as strida_simd::Isa>::detect() {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            strida_backend_avx2::install();
            strida_simd::backend::register_wide::<isa::Bytes>(
                isa,
                BACKEND,
                strida_backend_avx2::BACKEND,
                strida_backend_scalar::BACKEND,
            )
            .expect("nothing else registers as this backend");
        });
    }
}
