//! The algorithms on operands over plain slices, against the standard library's sorts.

use std::collections::BTreeMap;

use strida_dtype::{Element, ErrorKind, Result, c128};
use strida_layout::{Layout, Order};
use strida_memory::{OperandView, OperandViewMut, OwnedOperand};
use strida_order::{
    Side, SortOptions, UniqueOptions, argpartition, argsort, isin, lexsort, partition,
    searchsorted, sort, unique,
};

/// Values from `-limit` to `limit`, in no order.
fn noise(len: usize, limit: i64) -> Vec<i64> {
    let mix = |n: u64| (n ^ n >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 1;
    let value = |at| mix((at as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)) as i64;
    (0..len).map(|at| value(at) % (2 * limit + 1) - limit).collect()
}

fn vector<T: Element>(values: &[T]) -> OwnedOperand {
    strida_backend_scalar::install();
    OwnedOperand::from_vec(values.to_vec(), &[values.len()], Order::C).unwrap()
}

fn stable_order<K: Ord>(len: usize, key: impl Fn(usize) -> K) -> Vec<i64> {
    let mut order: Vec<_> = (0..len as i64).collect();
    order.sort_by_key(|&at| key(at as usize));
    order
}

/// Sorts the even columns of a matrix where they lie.
fn check_columns<T: Element + Ord + Copy + std::fmt::Debug>(narrow: fn(i64) -> T) -> Result<()> {
    strida_backend_scalar::install();
    for (rows, columns) in [(1, 4), (3, 5000), (300, 6), (70_000, 2)] {
        let mut data: Vec<_> = noise(rows * columns, 1 << 40).into_iter().map(narrow).collect();
        let mut expected = data.clone();
        for column in (0..columns).step_by(2) {
            let mut lane: Vec<_> = data[column..].iter().step_by(columns).copied().collect();
            lane.sort_unstable();
            expected[column..].iter_mut().step_by(columns).zip(lane).for_each(|(to, x)| *to = x);
        }
        let size = size_of::<T>() as isize;
        let layout = Layout::new(&[rows, columns / 2], &[columns as isize * size, 2 * size])?;
        sort(&mut OperandViewMut::from_slice(&mut data, layout, 0)?, 0, &SortOptions::new())?;
        assert!(data == expected, "{rows} rows of {}", T::NAME);
    }
    Ok(())
}

#[test]
fn strided_lanes_of_every_word_size_are_sorted_in_place() -> Result<()> {
    check_columns(|n| n as i8)?;
    check_columns(|n| n as u16)?;
    check_columns(|n| n as i32)?;
    check_columns(|n| n as u64)
}

#[test]
fn a_stable_sort_keeps_the_order_of_zeros_and_puts_nan_last() -> Result<()> {
    let bits = |values: &[f64]| values.iter().map(|x| x.to_bits()).collect::<Vec<_>>();
    for (descending, expected) in
        [(false, [-1.0, 0.0, -0.0, 2.0, -f64::NAN]), (true, [2.0, 0.0, -0.0, -1.0, -f64::NAN])]
    {
        let mut values = vector(&[0.0, -f64::NAN, 2.0, -0.0, -1.0]);
        sort(&mut values, 0, &SortOptions::new().stable(true).descending(descending))?;
        assert_eq!(bits(values.as_slice()?), bits(&expected));
    }
    Ok(())
}

#[test]
fn positions_are_those_of_a_stable_sort() -> Result<()> {
    let (few, many) = (noise(3000, 4), noise(3000, i64::MAX / 4));
    for values in [&few, &many] {
        let order = argsort(&vector(values), None, &SortOptions::new())?;
        assert_eq!(order.as_slice::<i64>()?, stable_order(3000, |at| values[at]));
    }
    let order = lexsort(&[&vector(&many), &vector(&few)], 0)?;
    assert_eq!(order.as_slice::<i64>()?, stable_order(3000, |at| (few[at], many[at])));
    Ok(())
}

#[test]
fn partitions_put_each_place_between_the_lesser_and_the_greater() -> Result<()> {
    let (values, kth, options) = (noise(2000, 300), [1500, 7, -1], SortOptions::new());
    let (mut parted, mut sorted) = (vector(&values), values.clone());
    sorted.sort_unstable();
    let order = argpartition(&parted, &kth, Some(0), &options)?;
    let taken: Vec<_> = order.as_slice::<i64>()?.iter().map(|&at| values[at as usize]).collect();
    partition(&mut parted, &kth, 0, &options)?;
    for mut result in [taken, parted.as_slice::<i64>()?.to_vec()] {
        for k in [7, 1500, 1999] {
            assert_eq!(
                [result[..=k].iter().max(), result[k..].iter().min()],
                [Some(&sorted[k]); 2]
            );
        }
        result.sort_unstable();
        assert_eq!(result, sorted);
    }
    Ok(())
}

#[test]
fn searches_of_a_strided_operand_agree_for_any_number_of_values() -> Result<()> {
    let mut data = noise(40_000, 9000);
    data.sort_unstable();
    let even: Vec<_> = data.iter().copied().step_by(2).collect();
    let sorted = OperandView::from_slice(&data, Layout::new(&[even.len()], &[16])?, 0)?;
    for count in [0, 1, 5, 300, 5000] {
        let values = noise(count, 9100);
        for (side, tie) in [(Side::Left, 0), (Side::Right, 1)] {
            let place = |value: &i64| even.partition_point(|&x| x < value + tie) as i64;
            let found = searchsorted(&sorted, &vector(&values), side, None)?;
            assert_eq!(found.as_slice::<i64>()?, values.iter().map(place).collect::<Vec<_>>());
        }
    }
    Ok(())
}

#[test]
fn signed_and_unsigned_integers_are_compared_exactly() -> Result<()> {
    let signed = vector(&[-1, i64::MAX - 1, i64::MAX]);
    let unsigned = vector(&[0, i64::MAX as u64, u64::MAX]);
    assert_eq!(searchsorted(&signed, &unsigned, Side::Left, None)?.as_slice::<i64>()?, [1, 2, 3]);
    assert_eq!(searchsorted(&unsigned, &signed, Side::Right, None)?.as_slice::<i64>()?, [0, 1, 2]);
    assert_eq!(isin(&signed, &unsigned)?.as_slice::<bool>()?, [false, false, true]);
    assert_eq!(isin(&unsigned, &signed)?.as_slice::<bool>()?, [false, true, false]);
    Ok(())
}

#[test]
fn membership_is_the_same_by_comparison_table_and_search() -> Result<()> {
    for (count, scale) in [(3, 1), (40, 1), (40, 1 << 50)] {
        let values: Vec<_> = noise(300, 60).iter().map(|n| n * scale).collect();
        let (candidates, rest) = values.split_at(count);
        let expected: Vec<_> = rest.iter().map(|value| candidates.contains(value)).collect();
        assert_eq!(isin(&vector(rest), &vector(candidates))?.as_slice::<bool>()?, expected);
    }
    Ok(())
}

#[test]
fn unique_gives_what_a_map_of_the_values_does() -> Result<()> {
    let (values, mut groups) = (noise(500, 40), BTreeMap::new());
    (0_i64..)
        .zip(&values)
        .for_each(|(at, &value)| groups.entry(value).or_insert((at, 0_i64)).1 += 1);
    let found =
        unique(&vector(&values), &UniqueOptions::new().index(true).inverse(true).counts(true))?;
    let found = found.map(|part| part.as_slice::<i64>().unwrap().to_vec());
    assert!(found.values.iter().eq(groups.keys()));
    assert!(found.index.unwrap().into_iter().zip(found.counts.unwrap()).eq(groups.into_values()));
    assert!(found.inverse.unwrap().iter().map(|&at| found.values[at as usize]).eq(values));
    Ok(())
}

#[test]
fn distinct_bytes_come_in_the_order_of_their_dtype() -> Result<()> {
    let signed = OwnedOperand::from_vec(vec![127_i8, -128, 0, -1, 127], &[5], Order::C)?;
    let found = unique(&signed, &UniqueOptions::new().counts(true))?;
    assert_eq!(found.values.as_slice::<i8>()?, [-128, -1, 0, 127]);
    assert_eq!(found.counts.unwrap().as_slice::<i64>()?, [1, 1, 1, 2]);
    let unsigned = OwnedOperand::from_vec(vec![255_u8, 128, 0, 127], &[2, 2], Order::F)?;
    assert_eq!(
        unique(&unsigned, &UniqueOptions::new())?.values.as_slice::<u8>()?,
        [0, 127, 128, 255]
    );
    Ok(())
}

#[test]
fn rows_that_differ_only_in_the_form_of_a_complex_nan_are_one() -> Result<()> {
    let (nan, one) = (f64::NAN, c128::new(1.0, 0.0));
    let rows = vector(&[c128::new(nan, 2.0), one, c128::new(3.0, nan), one]);
    let rows = rows.transform(&strida_memory::Transform::Reshape(&[2, 2], Order::C))?;
    let options = UniqueOptions::new().axis(0);
    assert_eq!(unique(&rows, &options)?.values.shape(), [1, 2]);
    assert_eq!(unique(&rows, &options.equal_nan(false))?.values.shape(), [2, 2]);
    Ok(())
}

#[test]
fn bad_arguments_are_errors_and_change_nothing() -> Result<()> {
    let (mut values, options) = (vector(&[2, 1]), SortOptions::new());
    assert_eq!(sort(&mut values, 1, &options).unwrap_err().kind(), ErrorKind::Axis);
    assert_eq!(partition(&mut values, &[0, 2], 0, &options).unwrap_err().kind(), ErrorKind::Value);
    assert_eq!(lexsort(&[&values, &vector(&[1])], 0).unwrap_err().kind(), ErrorKind::Shape);
    let outside = searchsorted(&values, &values, Side::Left, Some(&vector(&[1, 2])));
    assert_eq!(outside.unwrap_err().kind(), ErrorKind::Value);
    values.set_writeable(false)?;
    assert_eq!(sort(&mut values, 0, &options).unwrap_err().kind(), ErrorKind::ReadOnly);
    assert_eq!(values.as_slice::<i32>()?, [2, 1]);
    Ok(())
}
