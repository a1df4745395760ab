//! Making arrays, viewing them, and typed access.

use strida::prelude::*;
use strida::raw::Layout;
use strida::{ErrorKind, f16};

fn kind<T>(result: strida::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn ranges_have_numpys_lengths_and_values() -> strida::Result<()> {
    assert_eq!(
        strida::arange(1, 1.3, 0.1)?.to_vec::<f64>()?,
        [1.0, 1.1, 1.2000000000000002, 1.3000000000000003]
    );
    assert_eq!(strida::arange(5, 0, 1)?.shape(), [0]);
    assert_eq!(strida::arange_as(0.5, 4, 1.5, "i2")?.to_vec::<i16>()?, [0, 2, 4]);
    assert_eq!(strida::arange_as(0, 3000, 1, "f2")?.at::<f16>(2999)?, f16::from_f32(3000.0));
    assert!(strida::arange(0, 5000, 1)?.iter::<i64>()?.eq(0..5000));
    assert_eq!(strida::linspace_open(2, 3, 4)?.to_vec::<f64>()?, [2.0, 2.25, 2.5, 2.75]);
    assert_eq!(
        strida::linspace([0_f32, 10.0], 20, 3)?.to_vec::<f32>()?,
        [0.0, 10.0, 10.0, 15.0, 20.0, 20.0]
    );
    assert_eq!(strida::linspace(7, 9, 1)?.to_vec::<f64>()?, [7.0]);
    Ok(())
}

#[test]
fn filled_arrays_take_their_dtype_and_order_from_the_right_place() -> strida::Result<()> {
    assert_eq!(strida::full([2, 2], array![1_u8, 2])?.to_vec::<u8>()?, [1, 2, 1, 2]);
    assert_eq!(
        strida::eye_offset((2, 3), 1, "?")?.to_vec::<bool>()?,
        [false, true, false, false, false, true]
    );
    let turned = strida::zeros([2, 3], ">i2")?.into_t();
    let like = strida::full_like(&turned, 2.9)?;
    assert_eq!(
        (like.strides(), like.dtype(), like.at::<i16>([2, 1])?),
        (turned.strides(), turned.dtype(), 2)
    );
    assert_eq!(kind(strida::full_like(&turned, 40_000)), Some(ErrorKind::Overflow));
    Ok(())
}

#[test]
fn zeros_are_zero_in_a_recycled_buffer() -> strida::Result<()> {
    drop(strida::ones(40_001, "int64")?);
    assert_eq!(strida::zeros(40_001, "int64")?.max(..)?.item::<i64>()?, 0);
    Ok(())
}

#[test]
#[cfg(target_pointer_width = "64")]
fn impossible_sizes_are_quick_errors() {
    assert_eq!(kind(strida::zeros([1_usize << 40, 1 << 40], "u1")), Some(ErrorKind::TooLarge));
    assert_eq!(kind(strida::zeros([1; 65], "u1")), Some(ErrorKind::Shape));
    assert_eq!(kind(strida::zeros(-1, "u1")), Some(ErrorKind::Value));
    assert_eq!(kind(strida::ones(1_usize << 58, "f8")), Some(ErrorKind::OutOfMemory));
    assert_eq!(kind(Array::from_fn(1_usize << 58, |_| 0_u64)), Some(ErrorKind::OutOfMemory));
    assert_eq!(kind(strida::arange(0, 1e300, 1)), Some(ErrorKind::TooLarge));
    assert_eq!(kind(strida::arange(0, 1, 0)), Some(ErrorKind::Value));
}

#[test]
fn elements_of_no_size_are_copied_at_once() -> strida::Result<()> {
    let nothing = strida::zeros([3, 1, 1], DType::void(0)?)?;
    let shape = [3, 1_usize << 28, 1 << 28];
    assert_eq!(nothing.broadcast_to(shape)?.copy()?.shape(), shape);
    Ok(())
}

#[test]
fn a_vec_goes_in_and_out_without_a_copy() -> strida::Result<()> {
    let data = vec![1_u16, 2, 3, 4];
    let address = data.as_ptr();
    let back = Array::from_vec(data, [2, -1])?.into_vec::<u16>()?;
    assert_eq!(back.as_ptr(), address);
    assert_eq!(Array::from_vec(back, [2, 2])?.into_t().into_vec::<u16>()?, [1, 3, 2, 4]);
    assert_eq!(kind(Array::from_vec(vec![1, 2, 3], [2, 2])), Some(ErrorKind::Shape));
    Ok(())
}

#[test]
fn view_chains_outlive_their_temporaries_and_write_through() -> strida::Result<()> {
    let mut a = strida::arange(0, 24, 1)?.into_reshape([2, 3, 4])?;
    let corner = a.slice(s![1, Ellipsis, NewAxis])?.t().slice(s![0, ..;-2, 1..=2])?;
    assert_eq!((corner.shape(), corner.to_vec::<i64>()?), (&[2, 2][..], vec![19, 23, 17, 21]));
    let (mut left, right) = a.view_mut().split_at(-1, 2)?;
    left -= &right;
    for mut plane in a.axis_iter_mut(0)? {
        plane.slice_mut(s![-1])?.iter_mut::<i64>()?.for_each(|n| *n = -*n);
    }
    assert_eq!(a.slice(s![0, 1..])?.to_vec::<i64>()?, [-2, -2, 6, 7, 2, 2, -10, -11]);
    Ok(())
}

#[test]
fn views_of_a_slice_stay_inside_it_and_writeable_ones_never_alias() -> strida::Result<()> {
    let mut data = [1_i32, 2, 3, 4];
    assert!(View::from_slice_with(&data, Layout::new(&[3], &[8])?, 0).is_err());
    assert!(View::from_slice_with(&data, Layout::new(&[2], &[-4])?, 0).is_err());
    assert_eq!(View::from_slice_with(&data, Layout::new(&[2], &[0])?, 4)?.to_vec::<i32>()?, [2, 2]);
    assert_eq!(
        kind(ViewMut::from_slice_with(&mut data, Layout::new(&[2], &[0])?, 0)),
        Some(ErrorKind::ReadOnly)
    );
    assert_eq!(
        kind(ViewMut::from_slice_with(&mut data, Layout::new(&[2], &[3])?, 0)),
        Some(ErrorKind::ReadOnly)
    );
    assert_eq!(kind(ViewMut::from_slice(&mut [true], 1)), Some(ErrorKind::DType));
    Ok(())
}

#[test]
fn typed_access_checks_type_alignment_and_bools() -> strida::Result<()> {
    let mut bytes = array![0_u8, 1, 2, 0, 0];
    assert_eq!(kind(bytes.to_vec::<i8>()), Some(ErrorKind::DType));
    let odd = bytes.slice(s![1..])?.view_as("<u2")?;
    assert_eq!((odd.flags().aligned(), odd.as_slice::<u16>().is_err()), (false, true));
    assert_eq!(odd.to_vec::<u16>()?, [513, 0]);
    let mut truths = bytes.view_as_mut("bool")?;
    assert_eq!(kind(truths.as_slice::<bool>()), Some(ErrorKind::Value));
    assert_eq!(truths.sum(..)?.item::<i64>()?, 2);
    assert!(truths.iter_mut::<bool>()?.map(|b| *b).eq([false, true, true, false, false]));
    Ok(())
}

#[test]
fn a_new_shape_keeps_the_models_order() -> strida::Result<()> {
    let model = strida::zeros([2, 3], "u1")?;
    assert_eq!(Array::builder_like(&model.t()).shape([4, 5]).zeros()?.strides(), [1, 4]);
    assert_eq!(Array::builder_like(&model.t()).shape([2, 2, 2]).zeros()?.strides(), [4, 2, 1]);
    Ok(())
}
