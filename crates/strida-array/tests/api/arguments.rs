//! How a function outside this crate reads its arguments.

use strida_array::{
    Arg, ArrayLike, DType, ErrorKind, Integers, IntoAxes, Number, Result, array, asarray, keepdims,
};

#[test]
fn axes_are_resolved_against_a_number_of_dimensions() -> Result<()> {
    assert!([-1, 0].into_axes().resolve(3)?.iter().eq([0, 2]));
    assert!((..).into_axes().resolve(2)?.iter().eq([0, 1]));
    assert_eq!(2.into_axes().resolve(2).unwrap_err().kind(), ErrorKind::Axis);
    assert!([1, -1].into_axes().resolve(2).is_err());
    assert!(0.into_axes().resolve(0).is_err());
    assert_eq!(0.into_axes().resolve_reduced(0)?.iter().count(), 0);
    Ok(())
}

#[test]
fn a_single_axis_allows_keepdims_only_in_a_reduction() -> Result<()> {
    assert_eq!(keepdims(1).single().unwrap_err().kind(), ErrorKind::Value);
    assert_eq!(keepdims(1).single_reduced()?, Some(1));
    assert!([0, 1].into_axes().single_reduced().is_err());
    Ok(())
}

#[test]
fn shapes_refuse_lengths_that_are_negative_or_do_not_fit() -> Result<()> {
    assert_eq!(*(2_usize, 3).to_shape()?, [2, 3]);
    assert_eq!([2, -1].to_shape().unwrap_err().kind(), ErrorKind::Value);
    assert!([4, -1].to_shape_for(6).is_err() && [-1, -1].to_shape_for(6).is_err());
    Ok(())
}

#[test]
fn an_owned_argument_keeps_a_number_weak_and_lends_its_array() -> Result<()> {
    let (bytes, number) = (Arg::owned(&array![1_u8, 2])?, Arg::owned(&7)?);
    assert_eq!(number.number(), Some(Number::Int(7)));
    assert_eq!(Arg::common_dtype([&bytes, &number])?, DType::of::<u8>());
    assert_eq!(Arg::common_dtype([&Arg::owned(&1_f32)?, &number])?, DType::of::<f32>());
    assert!(asarray(&bytes)?.is_view());
    assert!(array![1].try_into_array().is_ok() && (&array![1]).try_into_array().is_err());
    Ok(())
}
