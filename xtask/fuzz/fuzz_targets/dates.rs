//! A date, and on the next line a unit: whatever is read prints as text that reads the same.

#![no_main]

use strida_dtype::time::parse_datetime;
use strida_dtype::{DType, Scalar};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (date, unit) = text.split_once('\n').unwrap_or((text, "s"));
    if let Ok(Some((time, unit))) = parse_datetime(date) {
        let _ = time.to_ticks(unit);
    }
    let Ok(dtype) = format!("M8[{unit}]").parse::<DType>() else { return };
    if dtype.time_unit().is_none() {
        return;
    }
    let Ok(value) = Scalar::parse(date, dtype.clone()) else { return };
    let mut printed = String::new();
    if value.as_item().format(&mut printed).is_ok() {
        let back = Scalar::parse(&printed, dtype).unwrap();
        assert_eq!(back.as_item().bytes(), value.as_item().bytes(), "{printed}");
    }
});
