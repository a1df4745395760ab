//! The suite that all backends share, and the tests of this instruction set.

#![cfg(target_arch = "wasm32")]

mod emulated;
mod math;
#[path = "../../../strida-backend-scalar/tests/backend/suite/mod.rs"]
mod suite;

const EXTENT: suite::Extent = suite::Extent::Vector(16);

fn backend() -> Option<strida_kernel::Backend> {
    strida_backend_wasm::install();
    Some(strida_backend_wasm::BACKEND)
}
