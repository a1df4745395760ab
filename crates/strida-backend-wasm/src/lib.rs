//! strida's loops for WebAssembly's 128-bit vectors (`simd128`).
//!
//! They replace loops of the scalar backend, and give the same bits. The crate builds for every
//! architecture, and [`install`] does nothing on any but wasm32.
//!
//! A module cannot ask what its engine supports: an engine without `simd128` refuses to load any
//! module that has such an instruction. The loops are compiled in with no flag, since `simd128` is
//! part of WebAssembly 2.0. `--cfg strida_no_simd128` in `RUSTFLAGS` leaves them out.

#![no_std]

#[cfg(all(target_arch = "wasm32", not(strida_no_simd128)))]
mod isa;

#[cfg(all(target_arch = "wasm32", not(strida_no_simd128)))]
pub use isa::Simd128;

use strida_kernel::Backend;

/// This backend.
pub const BACKEND: Backend = Backend::new("wasm", 100);

/// Registers the loops, on wasm32. Calls after the first do nothing.
///
/// It then installs the scalar backend too, whose loops these use for what vectors cannot speed up.
pub fn install() {
    #[cfg(all(target_arch = "wasm32", not(strida_no_simd128)))]
    {
        static ONCE: strida_platform::OnceCell<()> = strida_platform::OnceCell::new();
        ONCE.get_or_init(|| {
            strida_backend_scalar::install();
            // The interpreter of fused code is left out: engines run it slower than the loops.
            strida_simd::backend::register_chosen::<isa::Bytes>(
                Simd128,
                BACKEND,
                strida_backend_scalar::BACKEND,
                |op, letters| !is_left_to_scalar(op, letters),
            )
            .expect("nothing else registers as this backend");
        });
    }
}

/// The kernels that are not registered. A cast has no name, and a reduction has one letter.
#[cfg(all(target_arch = "wasm32", not(strida_no_simd128)))]
fn is_left_to_scalar(op: &str, letters: &[u8]) -> bool {
    match (op, letters) {
        // These are no faster, by `cargo xtask test-wasm --gain` and `--bench`.
        ("floor_divide" | "remainder" | "left_shift" | "right_shift", [b'l' | b'L', ..]) => true,
        ("maximum" | "minimum", b"L") | ("multiply", b"l" | b"L") => true,
        ("", b"Bl" | b"BL" | b"lf" | b"Lf") => true,
        // It goes by way of float32, and needs the processor's flags for the errors of that step.
        ("", b"de") => true,
        _ => false,
    }
}
