//! Routines that assemble or cut arrays, and casts that depend on values. The answers are NumPy's.

use strida::{
    Blocks, Piece, block, check_same_values, dsplit, exact_cast, hsplit, min_scalar_type,
    piecewise, vsplit,
};
use strida::{DType, ErrorKind, Order, Result, Scalar, arange, array, c128, f16, zeros};

#[test]
fn block_joins_the_innermost_lists_along_the_last_axis() -> Result<()> {
    let (a, b) = (array![[1, 2], [3, 4]], array![[5], [6]]);
    assert_eq!(block([&a, &b])?, array![[1, 2, 5], [3, 4, 6]]);
    assert_eq!(block([[b.t()], [a.view()]])?, array![[5, 6], [1, 2], [3, 4]]);
    assert_eq!(block([[[&a]], [[&a]]])?.shape(), [2, 2, 2]);
    assert_eq!(block((array![1, 2], 0.5))?.to_vec::<f64>()?, [1.0, 2.0, 0.5]);
    assert!(block(a.t())?.flags().f_contiguous());
    assert_eq!(block([[a.copy_in(Order::F)?], [a.copy_in(Order::F)?]])?.strides(), [4, 16]);
    Ok(())
}

#[test]
fn block_refuses_uneven_and_empty_lists() {
    let kind = |result: Result<_>| result.unwrap_err().kind();
    assert_eq!(kind(block((1, [2]))), ErrorKind::Value);
    assert_eq!(kind(block([Vec::<Blocks<'_>>::new()])), ErrorKind::Value);
    assert_eq!(kind(block(([1, 2], [3]))), ErrorKind::Shape);
}

#[test]
fn each_split_has_its_axis_and_its_least_number_of_axes() -> Result<()> {
    let cube = arange(0, 8, 1)?.into_reshape([2, 2, 2])?;
    assert_eq!(vsplit(&cube, 2)?[1].to_vec::<i64>()?, [4, 5, 6, 7]);
    assert_eq!(hsplit(&cube, 2)?[1].to_vec::<i64>()?, [2, 3, 6, 7]);
    assert_eq!(dsplit(&cube, 2)?[1].to_vec::<i64>()?, [1, 3, 5, 7]);
    assert_eq!(hsplit(&array![1, 2, 3], [1])?[1], array![2, 3]);
    assert!(hsplit(&zeros((), "u1")?, 1).is_err() && vsplit(&array![1, 2], 1).is_err());
    assert!(dsplit(&array![[1, 2]], 1).is_err() && hsplit(&cube, 3).is_err());
    Ok(())
}

#[test]
fn the_last_piece_whose_condition_holds_wins() -> Result<()> {
    let x = array![1, 2, 3, 4];
    let conditions = [x.greater(1)?, x.greater(3)?];
    let pieces = || vec![Piece::function(|x| Ok(x * 2.6)), Piece::constant(-1)];
    assert_eq!(piecewise(&x, &conditions, pieces())?.to_vec::<i32>()?, [0, 5, 7, -1]);
    let with_default = pieces().into_iter().chain([Piece::constant(9)]);
    assert_eq!(piecewise(&x, &conditions, with_default)?, array![9, 5, 7, -1]);
    Ok(())
}

#[test]
fn a_function_that_serves_no_element_is_not_called() -> Result<()> {
    let x = array![1, 2];
    let largest = || [Piece::function(|part| part.max(..))];
    assert_eq!(piecewise(&x, [x.greater(5)?], largest())?, array![0, 0]);
    assert_eq!(piecewise(&x, [&x], largest()).unwrap_err().kind(), ErrorKind::DType);
    assert_eq!(piecewise(&x, [true, true], largest()).unwrap_err().kind(), ErrorKind::Value);
    Ok(())
}

#[test]
fn min_scalar_type_changes_at_numpys_limits() -> Result<()> {
    let found = [
        (min_scalar_type(255)?, "uint8"),
        (min_scalar_type(256)?, "uint16"),
        (min_scalar_type(-128)?, "int8"),
        (min_scalar_type(-129)?, "int16"),
        (min_scalar_type(u64::MAX)?, "uint64"),
        (min_scalar_type(i64::MIN)?, "int64"),
        (min_scalar_type(true)?, "bool"),
        (min_scalar_type(64999.0)?, "float16"),
        (min_scalar_type(-65000.0)?, "float32"),
        (min_scalar_type(3.4e38)?, "float64"),
        (min_scalar_type(f64::NAN)?, "float16"),
        (min_scalar_type(Scalar::new(f16::MAX))?, "float16"),
        (min_scalar_type(c128::I)?, "complex64"),
        (min_scalar_type(c128::new(1.0, f64::INFINITY))?, "complex128"),
        (min_scalar_type([1_i64])?, "int64"),
    ];
    for (dtype, expected) in found {
        assert_eq!(dtype.to_string(), expected);
    }
    Ok(())
}

#[test]
fn an_exact_cast_changes_no_value() -> Result<()> {
    let double = DType::of::<f64>();
    assert_eq!(exact_cast([1_i64 << 60], &double)?.to_vec::<f64>()?, [2_f64.powi(60)]);
    assert!(exact_cast([f64::NAN, f64::INFINITY, -0.5], "f2").is_ok());
    assert!(exact_cast([c128::new(2.0, 0.0)], "i1").is_ok());
    let refused = [
        exact_cast([(1_i64 << 53) + 1], &double),
        exact_cast([u64::MAX], &double),
        exact_cast([-1_i64], "uint64"),
        exact_cast([2_f64.powi(63)], "int64"),
        exact_cast([f64::NAN], "i4"),
        exact_cast([1e39], "f4"),
        exact_cast([c128::I], &double),
        exact_cast([2], "bool"),
        exact_cast([1], "U3"),
    ];
    for outcome in refused {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Value);
    }
    assert!(check_same_values([1, 1], [1]).is_err());
    Ok(())
}

#[test]
fn a_shift_beyond_isize_is_exact() {
    // `usize::MAX` is a multiple of 5, and `isize::MAX` is not.
    assert_eq!(
        strida::roll([1, 2, 3, 4, 5], usize::MAX, 0).unwrap(),
        strida::array![1, 2, 3, 4, 5]
    );
}
