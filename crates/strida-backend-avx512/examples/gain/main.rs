//! Times each kernel of this backend against AVX2's, and prints AVX2's time divided by its own.
//!
//! `cargo run --release -p strida-backend-avx512 --example gain [FILTER]...`

mod kernels;

use strida_kernel::Backend;

const BACKENDS: [Backend; 2] = [strida_backend_avx2::BACKEND, strida_backend_avx512::BACKEND];

fn main() {
    strida_backend_avx512::install();
    if strida_kernel::backends().contains(&BACKENDS[1]) {
        kernels::compare();
    } else {
        println!("This processor has no AVX-512.");
    }
}
