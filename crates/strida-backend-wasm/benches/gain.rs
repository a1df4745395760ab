//! Times each kernel of this backend against the scalar one's, and prints that time divided by its own.
//!
//! `cargo xtask test-wasm --gain [FILTER]...`

#[cfg(target_arch = "wasm32")]
#[path = "../../strida-backend-avx512/examples/gain/kernels.rs"]
mod kernels;

#[cfg(target_arch = "wasm32")]
const BACKENDS: [strida_kernel::Backend; 2] =
    [strida_backend_scalar::BACKEND, strida_backend_wasm::BACKEND];

fn main() {
    strida_backend_wasm::install();
    #[cfg(target_arch = "wasm32")]
    kernels::compare();
    #[cfg(not(target_arch = "wasm32"))]
    println!("This runs under Node: use `cargo xtask test-wasm --gain`.");
}
