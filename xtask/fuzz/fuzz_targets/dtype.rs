//! Dtype strings, one a line, and then the text of an element of the first.

#![no_main]

use strida_dtype::{Casting, DType, Scalar, can_cast, promote_types};
use strida_io::{dtype_from_text, dtype_to_text};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines().chain(std::iter::repeat(""));
    let [first, second, element] = std::array::from_fn(|_| lines.next().unwrap());
    let Ok(dtype) = first.parse::<DType>() else { return };
    assert!(!dtype.to_string().is_empty());
    assert_eq!(dtype.swapped().swapped(), dtype);
    assert!(dtype.native().is_native() && can_cast(&dtype, &dtype.native(), Casting::Equiv));
    if let Ok(written) = dtype_to_text(&dtype) {
        assert_eq!(dtype_from_text(&written).unwrap(), dtype);
    }
    if let Ok(other) = second.parse::<DType>() {
        let _ = can_cast(&dtype, &other, Casting::SameKind);
        assert_eq!(promote_types(&dtype, &other).is_ok(), promote_types(&other, &dtype).is_ok());
    }
    if dtype.itemsize() <= 4096 && !dtype.has_parts() {
        let _ = Scalar::parse(element, dtype).map(|scalar| scalar.to_string());
    }
});
