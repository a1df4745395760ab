//! The instruction-set layer, and the elementary functions on it.

#[path = "../../../strida-simd/tests/math/agreement.rs"]
mod agreement;

use strida_backend_avx512::Avx512;
use strida_simd::Isa;

use agreement::primitives;

#[test]
fn the_layer_gives_the_portable_bits() {
    let Some(isa) = Avx512::detect() else { return };
    primitives::operations_are_the_portable_ones::<_, f32>(isa);
    primitives::operations_are_the_portable_ones::<_, f64>(isa);
    primitives::conversions_are_the_portable_ones(isa);
}

#[test]
fn elementary_functions_give_the_portable_bits_and_flags() {
    let Some(isa) = Avx512::detect() else { return };
    agreement::gives_the_portable_bits_and_flags::<_, f32>(isa);
    agreement::gives_the_portable_bits_and_flags::<_, f64>(isa);
}
