//! The suite that all backends share, and the tests of this instruction set.

#![cfg(target_arch = "aarch64")]

mod math;
#[path = "../../../strida-backend-scalar/tests/backend/suite/mod.rs"]
mod suite;

use strida_backend_neon::Neon;
use strida_simd::Isa;

const EXTENT: suite::Extent = suite::Extent::Vector(16);

fn backend() -> Option<strida_kernel::Backend> {
    strida_backend_neon::install();
    Neon::detect().map(|_| strida_backend_neon::BACKEND)
}

#[test]
fn nothing_is_registered_on_a_processor_that_cannot_run_it() {
    let runs = backend().is_some();
    assert_eq!(strida_kernel::backends().contains(&strida_backend_neon::BACKEND), runs);
}
