//! New arrays that are written part by part. Safe code must never get to read a part left out.

use strida_array::raw::Layout;
use strida_array::{Array, DType, ErrorKind, Order, Result, Unwritten, array};

fn matrix(write: impl FnOnce(Unwritten<'_>) -> Result<()>) -> Result<Array> {
    Array::from_parts(Layout::contiguous(&[2, 3], 4, Order::F)?, &DType::of::<f32>(), write)
}

#[test]
fn parts_are_broadcast_and_cast_into_the_given_layout() -> Result<()> {
    let made = matrix(|whole| {
        let (left, right) = whole.split_at(-1, 1)?;
        right.assign(&array![7, 8])?;
        left.into_reshape(2)?.assign(&array![0.5, 1.5])
    })?;
    assert_eq!(made, array![[0.5, 7.0, 8.0], [1.5, 7.0, 8.0]]);
    assert_eq!(made.strides(), [4, 8]);
    Ok(())
}

#[test]
fn a_part_that_is_dropped_or_whose_failure_is_ignored_is_an_error() {
    let dropped = matrix(|whole| whole.split_at(0, 1)?.0.assign(&array![1]));
    let ignored = matrix(|whole| whole.assign(&array![1, 2]).or(Ok(())));
    let elsewhere = matrix(|_| matrix(|other| other.assign(&array![1])).map(drop));
    for outcome in [dropped, ignored, elsewhere] {
        assert!(outcome.unwrap_err().to_string().contains("of the 6 elements"));
    }
}

#[test]
fn layouts_with_gaps_overlaps_or_negative_strides_are_refused() -> Result<()> {
    for strides in [[24, 8], [0, 4], [4, 4], [-12, 4], [3, 1]] {
        let layout = Layout::new(&[2, 3], &strides)?;
        let outcome =
            Array::from_parts(layout, &DType::of::<f32>(), |whole| whole.assign(&array![1]));
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Value, "{strides:?}");
    }
    Ok(())
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn a_cast_that_overflows_is_reported() {
    use strida_array::ufunc::{Action, ErrorState};

    let strict = ErrorState::current().overflow(Action::Error);
    let outcome = strict.scope(|| matrix(|whole| whole.assign(&array![1e300])));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::FloatingPoint);
}
