//! Dtypes that Rust code names, by a string or by the type of a number.

use strida::prelude::*;
use strida::{ErrorKind, Result, Spaced, bf16, c64, f16};

#[test]
fn names_that_rust_and_numpy_read_differently_are_refused() {
    for (text, rusts, numpys) in [
        ("u8", "'uint8'", "'uint64'"),
        ("i8", "'int8'", "'int64'"),
        ("f16", "'float16'", "'longdouble'"),
        ("f4, i8", "'int8'", "'<i8'"),
        ("(2,3)u8", "'uint8'", "'<u8'"),
        ("2u8", "'uint8'", "'<u8'"),
    ] {
        let error = array![1].astype(text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DType);
        assert!(error.to_string().contains(rusts) && error.to_string().contains(numpys), "{error}");
        assert!(DType::parse_aligned(text).is_err());
    }
}

#[test]
fn rusts_other_names_and_marked_type_strings_are_read() -> Result<()> {
    for (text, dtype) in [
        ("f32", DType::of::<f32>()),
        ("f64", DType::of::<f64>()),
        ("i16", DType::of::<i16>()),
        ("i32", DType::of::<i32>()),
        ("i64", DType::of::<i64>()),
        ("u16", DType::of::<u16>()),
        ("u32", DType::of::<u32>()),
        ("u64", DType::of::<u64>()),
        ("c64", DType::of::<c64>()),
        ("bf16", DType::of::<bf16>()),
        ("<i8", DType::of::<i64>()),
        ("=u8", DType::of::<u64>()),
        ("<2i8", DType::of::<i64>().with_shape(&[2])?),
        ("f32,<i8", DType::parse_numpy("f4,i8")?),
    ] {
        assert_eq!(text.parse::<DType>()?, dtype, "{text}");
    }
    assert_eq!(DType::parse_numpy("i8")?, DType::of::<i64>());
    assert!(DType::parse_numpy("f32").is_err());
    Ok(())
}

#[test]
fn a_typed_number_makes_an_array_of_its_type() -> Result<()> {
    let mask = array![true, false];
    let made = [
        (strida::full(2, 0.5_f32)?, "float32"),
        (strida::full(2, f16::ONE)?, "float16"),
        (strida::full(2, 7_u8)?, "uint8"),
        (strida::full(2, c64::I)?, "complex64"),
        (strida::full(2, 7)?, "int64"),
        (strida::full(2, 7_usize)?, "int64"),
        (strida::full(2, 0.5)?, "float64"),
        (strida::asarray(&7_i16)?.copy()?, "int16"),
        (strida::arange(0, 1.0_f32, 0.25)?, "float32"),
        (strida::arange(0_u8, 256, 1)?, "uint8"),
        (strida::arange(0_u8, 2, 0.5)?, "float64"),
        (strida::arange(0, mask.size(), 1)?, "int64"),
        (strida::linspace(0.0_f32, 1, 3)?, "float32"),
        (strida::linspace(0_u8, 9_u8, 3)?, "float64"),
        (strida::logspace(0.0_f32, 1, 3)?, "float32"),
        (strida::geomspace(1, 8.0_f32, 4)?, "float32"),
        (Spaced::new(0.0_f32, 1, 3).open().linear()?, "float32"),
        (strida::r#where(&mask, 1.0_f32, 0)?, "float32"),
        (mask.lazy().r#where(1.0_f32, 0).eval()?, "float32"),
        (strida::stack([1_u16, 2], 0)?, "uint16"),
        (strida::tile(1_i8, 2)?, "int8"),
        (strida::sqrt(2.0_f32)?, "float32"),
        (strida::add(1_u8, 2)?, "uint8"),
        (ADD.call((1_u8, 2_i8)).run()?, "int16"),
        (Expr::new(2.0_f32).sqrt().eval()?, "float32"),
        (Expr::new(2.0_f32).eval()?, "float32"),
    ];
    for (place, (array, dtype)) in made.iter().enumerate() {
        assert_eq!(array.dtype().to_string(), *dtype, "case {place}");
    }
    assert_eq!(strida::arange(250_u8, 0, -100)?.to_vec::<u8>()?, [250, 150, 50]);
    assert_eq!(strida::arange(0_u8, 257, 1).unwrap_err().kind(), ErrorKind::Overflow);
    Ok(())
}

#[test]
fn a_typed_number_is_weak_beside_an_array() -> Result<()> {
    let small = array![1_u8, 2];
    assert_eq!((&small + 1_i64).dtype(), small.dtype());
    assert_eq!((small.lazy() + 1_i64).eval()?.dtype(), small.dtype());
    assert_eq!(strida::r#where([true, false], &small, 0_i64)?.dtype(), small.dtype());
    assert_eq!(strida::full_like(&small, 3_i64)?.dtype(), small.dtype());
    Ok(())
}
