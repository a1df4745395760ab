//! The elementary functions on this instruction set.

#![cfg(target_arch = "x86_64")]

#[path = "../../strida-simd/tests/math/agreement.rs"]
mod agreement;

use strida_backend_avx2::isa::Avx2;
use strida_simd::Isa;

#[test]
fn elementary_functions_give_the_portable_bits_and_flags() {
    let Some(isa) = Avx2::detect() else { return };
    agreement::gives_the_portable_bits_and_flags::<_, f32>(isa);
    agreement::gives_the_portable_bits_and_flags::<_, f64>(isa);
}
