//! With only some kernels installed, a call gives what it gives with all, or says what is missing.
//!
//! The kernel table belongs to the process, so this is one test in a program of its own.

use strida_backend_scalar::{install, install_only};
use strida_dtype::{Casting, DType, ErrorKind, Result, numeric_dtypes};
use strida_layout::{AxisSet, Order};
use strida_memory::OwnedOperand;
use strida_ufunc::builtin::{ADD, DIVIDE, LESS, MATMUL, MULTIPLY, NEGATIVE, SQRT, SUBTRACT};
use strida_ufunc::{Input, ReduceOptions, argmax};

type Outcome = Result<(DType, Vec<u8>)>;

/// Four elements whose bytes make small, finite and distinct numbers in any dtype.
fn sample(dtype: &DType) -> OwnedOperand {
    let mut operand = OwnedOperand::zeroed(&[4], dtype.clone(), Order::C).unwrap();
    let bytes = operand.as_bytes_mut().unwrap();
    bytes.iter_mut().enumerate().for_each(|(at, byte)| *byte = 58 + (at % 5) as u8);
    operand
}

/// Each call's description, and its result.
fn outcomes() -> Vec<(String, Outcome)> {
    let others = ["bfloat16", "m8[s]", "S3"].map(|name| name.parse().unwrap());
    let samples: Vec<_> = numeric_dtypes().iter().chain(&others).map(sample).collect();
    let mut all = Vec::new();
    let mut record = |call: String, result: Result<OwnedOperand>| {
        all.push((call, result.map(|it| (it.dtype().clone(), it.as_bytes().unwrap().to_vec()))));
    };
    for a in &samples {
        let x = a.dtype();
        record(format!("sum {x}"), ADD.reduce(a, AxisSet::all(1), &ReduceOptions::default()));
        record(format!("argmax {x}"), argmax(a, None, false));
        for ufunc in [&SQRT, &NEGATIVE] {
            record(format!("{ufunc} {x}"), ufunc.apply(&[Input::Operand(a)]));
        }
        for b in &samples {
            let y = b.dtype();
            record(format!("cast {x} {y}"), strida_iter::cast(a, y, Order::C, Casting::Unsafe));
            for ufunc in [&ADD, &SUBTRACT, &MULTIPLY, &DIVIDE, &LESS, &MATMUL] {
                let result = ufunc.apply(&[Input::Operand(a), Input::Operand(b)]);
                record(format!("{ufunc} {x} {y}"), result);
            }
        }
    }
    all
}

fn find<'a>(outcomes: &'a [(String, Outcome)], call: &str) -> &'a Outcome {
    &outcomes.iter().find(|(own, _)| own == call).unwrap().1
}

#[test]
fn leaving_kernels_out_changes_no_result() {
    install_only!(dtypes: [bool, i8, u8, f32], ufuncs: [add, multiply, divide, sqrt, less]);
    let few = outcomes();
    install_only!(dtypes: [i8, u8, i16, f32, datetime64, str], ufuncs: [add, sort, where]);
    let more = outcomes();
    install();
    let all = outcomes();

    for ((call, partial), (_, whole)) in few.iter().chain(&more).zip(all.iter().cycle()) {
        match (partial, whole) {
            (Ok(partial), Ok(whole)) => assert_eq!(partial, whole, "{call}"),
            (Ok(_), Err(error)) => panic!("{call} should fail: {error}"),
            (Err(error), Ok(_)) => {
                assert_eq!(error.kind(), ErrorKind::Unsupported, "{call}: {error}")
            }
            (Err(_), Err(_)) => {}
        }
    }
    for call in ["add uint8 float32", "less int8 int8", "sum float32", "argmax uint8"] {
        assert!(find(&few, call).is_ok(), "{call}");
    }
    assert!(find(&few, "matmul float32 float32").is_ok());
    // float32 would hold the sum, but NumPy's result is int16.
    let missing = find(&few, "add int8 uint8").as_ref().unwrap_err().to_string();
    assert!(missing.starts_with("the loop `int16, int16 -> int16` of add is not installed"));
    for call in ["add int8 uint8", "add timedelta64[s] timedelta64[s]", "less |S3 |S3"] {
        assert!(find(&few, call).is_err() && find(&more, call).is_ok(), "{call}");
    }
    assert_eq!(find(&all, "subtract bool bool").as_ref().unwrap_err().kind(), ErrorKind::NoLoop);
}
