//! Core signatures: whatever is read prints as text that reads the same.

#![no_main]

use strida_kernel::CoreSignature;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(signature) = text.parse::<CoreSignature>() else { return };
    let printed = signature.to_string();
    assert_eq!(printed.parse::<CoreSignature>().unwrap().to_string(), printed);
});
