//! strida's loops for 64-bit Arm processors.
//!
//! They replace loops of the scalar backend, and give the same bits. The crate builds for every
//! architecture, and [`install`] does nothing on a processor that cannot run them.

#[cfg(target_arch = "aarch64")]
mod isa;

#[cfg(target_arch = "aarch64")]
pub use isa::Neon;

use strida_kernel::Backend;

/// This backend.
pub const BACKEND: Backend = Backend::new("neon", 100);

/// Registers the loops, if the processor has NEON. Calls after the first do nothing.
///
/// It then installs the scalar backend too, whose loops these use for what vectors cannot speed up.
pub fn install() {
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    if let Some(isa) = <isa::Neon as strida_simd::Isa>::detect() {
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
