//! The suite that all backends share, on a portable instruction set of 512 bits.
//!
//! So every processor tests the algorithms at the width of AVX-512. As there, masks are sets of bits.

mod bytes;
#[path = "../../../strida-backend-scalar/tests/backend/suite/mod.rs"]
mod portable_512;
mod vectors;

use std::sync::Once;

use strida_kernel::Backend;

const BACKEND: Backend = Backend::new("portable-512", 100);

const EXTENT: portable_512::Extent = portable_512::Extent::Vector(64);

fn backend() -> Option<Backend> {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        strida_backend_scalar::install();
        let portable = strida_backend_scalar::BACKEND;
        strida_simd::backend::register_all::<bytes::Bytes>(vectors::Wide, BACKEND, portable)
            .unwrap();
    });
    Some(BACKEND)
}
