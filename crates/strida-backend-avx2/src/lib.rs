//! strida's loops for x86-64 processors with AVX2, FMA and F16C.
//!
//! They replace loops of the scalar backend, and give the same bits. The crate builds for every
//! architecture, and [`install`] does nothing on a processor that cannot run them.

#[cfg(target_arch = "x86_64")]
mod isa;

#[cfg(target_arch = "x86_64")]
pub use isa::Avx2;

use strida_kernel::Backend;

/// This backend.
pub const BACKEND: Backend = Backend::new("avx2", 99);

/// Registers the loops, if the processor has AVX2, FMA and F16C. Calls after the first do nothing.
///
/// It then installs the scalar backend too, whose loops these use for what vectors cannot speed up.
pub fn install() {
    #[cfg(target_arch = "x86_64")]
    if let Some(isa) = <isa::Avx2 as strida_simd::Isa>::detect() {
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| {
            strida_backend_scalar::install();
            strida_simd::backend::register_all::<isa::Bytes>(
                isa,
                BACKEND,
                strida_backend_scalar::BACKEND,
            )
            .expect("nothing else registers as this backend");
        });
    }
}
