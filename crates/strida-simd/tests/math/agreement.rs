//! Holds an instruction set to the portable one. Each backend's tests include this file.

#[path = "functions.rs"]
mod functions;
#[path = "primitives.rs"]
pub mod primitives;
#[path = "sample.rs"]
mod sample;

use strida_simd::{Isa, Portable, Real, Vector};

use functions::functions;

/// Checks that every function gives the portable bits and flags, whatever shares its vector.
pub fn gives_the_portable_bits_and_flags<I: Isa, T: Real>(isa: I) {
    let lanes = T::Vector::<I>::LANES;
    for ((name, vector), (_, portable)) in functions::<I, T>().into_iter().zip(functions()) {
        for (x, y) in [sample::sample::<T>(name, 1, 1024), sample::edges(name)] {
            for (x, y) in x.chunks_exact(lanes).zip(y.chunks_exact(lanes)) {
                let (mut got, mut expected) = (x.to_vec(), x.to_vec());
                let flags = portable(Portable, x, y, &mut expected);
                assert_eq!(vector(isa, x, y, &mut got), flags, "{name}({x:?}, {y:?})");
                assert_eq!(bits(&got), bits(&expected), "{name}({x:?}, {y:?}) = {got:?}");
            }
        }
    }
}

/// All NaNs count as one value.
fn bits<T: Real>(values: &[T]) -> Vec<Option<u64>> {
    values.iter().map(|&x| x.into()).map(|x: f64| (!x.is_nan()).then(|| x.to_bits())).collect()
}
