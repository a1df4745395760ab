use strida::prelude::*;
use strida::{ErrorKind, Result, zip};

use super::{Word, layouts, words};

/// Few elements; rows that are packed, folded or spread; and enough for tiles.
const SHAPES: [[usize; 3]; 7] =
    [[2, 3, 4], [1, 200, 3], [70, 3, 2], [1, 3, 700], [1, 70, 90], [0, 2, 3], [1, 1, 1]];

#[test]
fn every_layout_gives_what_the_ufuncs_do() -> Result<()> {
    for shape in SHAPES {
        let (column, row) =
            (layouts([1, shape[1], 1], 5).remove(3), layouts([1, 1, shape[2]], 9).remove(0));
        let scalar = strida::full((), 3_u8)?;
        for (a, b) in layouts(shape, 0)
            .iter()
            .flat_map(|a| layouts(shape, -7).into_iter().map(move |b| (a, b)))
        {
            let wanted = a * 3 - &b * &column + &row;
            let formula =
                |a: i32, b: i32, column: i32, row: i32, k: u8| a * i32::from(k) - b * column + row;
            let mapped = zip((a, &b, &column, &row, &scalar)).map(formula)?;
            assert_eq!(mapped, wanted);
            assert!(
                a.is_empty() || mapped.squeeze(..)?.strides() == (a + &b).squeeze(..)?.strides()
            );

            let (mut first, mut second) = (a.clone(), b);
            let before = second.clone();
            zip((&column, &mut first, &row, &mut second)).for_each(
                |column, a: &mut i32, row, b: &mut i32| {
                    (*a, *b) = (formula(*a, *b, column, row, 3), *a + *b);
                },
            )?;
            assert_eq!((first, second), (wanted, a + before));
        }
    }
    Ok(())
}

#[test]
fn a_fold_goes_in_c_order() -> Result<()> {
    for array in SHAPES.into_iter().flat_map(|shape| layouts(shape, 0)) {
        let count = zip((&array, array![1])).fold(0, |next, n: i32, step: i32| {
            assert_eq!(n, next);
            next + step
        })?;
        assert_eq!(count as usize, array.size());
    }
    Ok(())
}

#[test]
fn swapped_and_misaligned_elements_are_read_and_updated() -> Result<()> {
    let mut swapped = strida::arange(0, 5000, 1)?.astype(">u4")?;
    let mut misaligned = strida::zeros(20_001, "u1")?.into_slice(s![1..])?.into_view_as("u4")?;
    misaligned.assign(&swapped)?;
    zip((&mut swapped, &mut misaligned))
        .for_each(|a: &mut u32, b: &mut u32| (*a, *b) = (*a + *b, *b + 1))?;
    assert!(
        swapped.iter::<u32>()?.eq((0..5000).map(|n| 2 * n))
            && misaligned.iter::<u32>()?.eq(1..5001)
    );
    assert_eq!(
        zip((&swapped, &misaligned)).map(|a: u32, b: u32| a / 2 + 1 == b)?,
        strida::full(5000, true)?
    );
    Ok(())
}

#[test]
fn typed_operands_need_no_annotations_and_six_fit() -> Result<()> {
    let (a, mut out) = (TypedArray::from([1_u8, 2]), TypedArray::<f32, 2>::zeros([2, 2]));
    zip((&mut out, &a, a.expand_dims(1), a.view(), &a, a.clone()))
        .for_each(|out, a, b, c, d, e| *out = f32::from(a + 10 * b + c + d + e))?;
    assert_eq!(out, array![[14, 18], [24, 28]]);
    Ok(())
}

#[test]
fn bools_of_any_byte_and_elements_that_own_memory_are_valid() -> Result<()> {
    let (mut flags, mut all) = (array![0_u8, 2].into_view_as("?")?, words(["a", "b"]));
    let before = zip((&mut all, &mut flags)).map(|word, flag: &mut bool| {
        let before = word.clone();
        word.0 += &u8::from(*flag).to_string();
        *flag ^= true;
        before + Word("?".into())
    })?;
    assert_eq!((all.to_string(), before.to_string()), ("[a0 b1]".into(), "[a? b?]".into()));
    assert_eq!(flags.view_as("u1")?, array![1, 0]);
    Ok(())
}

#[test]
fn bad_operands_are_errors_before_any_call() -> Result<()> {
    let (mut row, matrix) = (array![1, 2], array![[1, 2], [3, 4]]);
    let never = |_: &mut i32, _: i32| panic!("it was called");
    let error = zip((&mut row, &matrix)).for_each(never).unwrap_err();
    assert_eq!(
        error.to_string(),
        "an array of shape (2,) is written, so it cannot be broadcast to (2, 2)"
    );
    assert_eq!(
        zip((&mut row, array![1, 2, 3])).for_each(never).unwrap_err().kind(),
        ErrorKind::Broadcast
    );
    assert_eq!(
        zip((&mut row, array![1.0, 2.0])).for_each(never).unwrap_err().kind(),
        ErrorKind::DType
    );
    row.set_writeable(false)?;
    assert_eq!(
        zip((&mut row, array![1, 2])).for_each(never).unwrap_err().kind(),
        ErrorKind::ReadOnly
    );
    Ok(())
}

#[test]
fn an_input_that_overlaps_a_raw_output_is_read_first() -> Result<()> {
    let mut data = [1_i64, 2, 3, 4];
    let (first, three) = (data.as_mut_ptr(), strida::raw::Layout::new(&[3], &[8])?);
    // SAFETY: both lie inside `data`, which is not otherwise used while they live.
    let (head, tail) = unsafe {
        let head = strida::raw::view(first.cast(), three.clone(), DType::of::<i64>());
        (head, strida::raw::view_mut(first.add(1).cast(), three, DType::of::<i64>(), true))
    };
    zip((tail, head)).for_each(|to: &mut i64, from: i64| *to += from)?;
    assert_eq!(data, [1, 3, 5, 7]);
    Ok(())
}

#[test]
fn threads_give_the_same_elements() -> Result<()> {
    strida::set_num_threads(3)?;
    for mut a in layouts([3, 50, 70], 0) {
        let (b, wanted) = (layouts([3, 50, 70], 1).remove(1), &a * 2 + 1);
        assert_eq!(zip((&a, &b)).parallel().cost(1e4).map(|a: i32, b: i32| a + b)?, wanted);
        zip((&mut a, &b)).parallel().cost(100.0).for_each(|a: &mut i32, b: i32| *a += b)?;
        assert_eq!(a, wanted);
    }
    Ok(())
}

#[test]
fn threads_take_folded_rows_whole_at_any_cost() -> Result<()> {
    strida::set_num_threads(3)?;
    let (points, centres) = (layouts([40, 1, 8], 0).remove(0), layouts([1, 10, 8], 3).remove(0));
    for cost in [10.0, 1300.0, 5000.0, 1e9, f32::INFINITY, f32::NAN, -1.0] {
        let offsets = zip((&points, &centres)).parallel().cost(cost).map(|p: i32, c: i32| p - c)?;
        assert_eq!(offsets, &points - &centres, "at {cost} ns");
    }
    Ok(())
}
