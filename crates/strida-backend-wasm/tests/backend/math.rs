//! The instruction-set layer, and the elementary functions on it.

#[path = "../../../strida-simd/tests/math/agreement.rs"]
mod agreement;

use strida_backend_wasm::Simd128;

use agreement::primitives;

#[test]
fn the_layer_gives_the_portable_bits() {
    primitives::operations_are_the_portable_ones::<_, f32>(Simd128);
    primitives::operations_are_the_portable_ones::<_, f64>(Simd128);
    primitives::conversions_are_the_portable_ones(Simd128);
}

#[test]
fn elementary_functions_give_the_portable_bits_and_flags() {
    agreement::gives_the_portable_bits_and_flags::<_, f32>(Simd128);
    agreement::gives_the_portable_bits_and_flags::<_, f64>(Simd128);
}
