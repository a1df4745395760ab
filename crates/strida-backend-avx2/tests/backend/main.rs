//! The suite that all backends share, and the tests of this instruction set.

#![cfg(target_arch = "x86_64")]

mod math;
#[path = "../../../strida-backend-scalar/tests/backend/suite/mod.rs"]
mod suite;

use strida_backend_avx2::Avx2;
use strida_simd::Isa;

const EXTENT: suite::Extent = suite::Extent::Vector(32);

fn backend() -> Option<strida_kernel::Backend> {
    strida_backend_avx2::install();
    Avx2::detect().map(|_| strida_backend_avx2::BACKEND)
}

#[test]
fn nothing_is_registered_on_a_processor_that_cannot_run_it() {
    let runs = backend().is_some();
    assert_eq!(strida_kernel::backends().contains(&strida_backend_avx2::BACKEND), runs);
}
