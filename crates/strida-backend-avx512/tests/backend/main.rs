//! The suite that all backends share, and the tests of this instruction set.

#![cfg(target_arch = "x86_64")]

mod math;
#[path = "../../../strida-backend-scalar/tests/backend/suite/mod.rs"]
mod suite;

use std::io::Write;

use strida_backend_avx512::Avx512;
use strida_simd::Isa;

const EXTENT: suite::Extent = suite::Extent::Wide;

fn backend() -> Option<strida_kernel::Backend> {
    strida_backend_avx512::install();
    Avx512::detect().map(|_| strida_backend_avx512::BACKEND)
}

#[test]
fn nothing_is_registered_on_a_processor_that_cannot_run_it() {
    let runs = backend().is_some();
    if !runs {
        // The harness would capture `eprintln!`.
        let note = "This processor has no AVX-512, so the native suite of that backend is skipped.";
        writeln!(std::io::stderr(), "{note}").unwrap();
    }
    assert_eq!(strida_kernel::backends().contains(&strida_backend_avx512::BACKEND), runs);
}
