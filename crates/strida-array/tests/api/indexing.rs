//! How indices are spelled, and what only the whole library can do with them.

use strida::prelude::*;
use strida::{ErrorKind, Result};

fn ints(a: Result<Array>) -> Vec<i64> {
    a.unwrap().astype("int64").unwrap().to_vec().unwrap()
}

#[test]
fn every_spelling_of_an_index_array_selects_the_same() -> Result<()> {
    let a = array![10, 20, 30];
    let (owned, list, mask) = (array![0_u8, 2], vec![0_usize, 2], vec![true, false, true]);
    let view = owned.view();
    let arrays = s![&owned, &*owned, &view, owned.view(), owned.clone(), owned.reshape(2)?];
    let lists = s![&list, &list[..], list.clone(), [0, -1], &[-3_isize, 2], [0_i64, 2], &mask];
    for index in arrays.into_iter().chain(lists) {
        assert_eq!(ints(a.get([index])), [10, 30]);
    }
    assert_eq!(a.get(s![true])?.shape(), [1, 3]);
    assert_eq!(a.get(s![Vec::<usize>::new()])?.shape(), [0]);
    assert_eq!(a.get(s![-1])?.item::<i32>()?, 30);
    assert_eq!(a.get(s![])?.shape(), [3]);
    assert_eq!(a.slice(s![&list]).unwrap_err().kind(), ErrorKind::Index);
    Ok(())
}

#[test]
fn an_error_names_the_index_the_axis_and_its_length() {
    let a = array![[1, 2, 3], [4, 5, 6]];
    let message = |result: Result<Array>| result.unwrap_err().to_string();
    assert_eq!(message(a.get(s![.., [0, -4]])), "index -4 is out of bounds for axis 1 with size 3");
    for (index, spelled) in
        s![[u64::MAX], [i64::MIN]].into_iter().zip([u64::MAX.to_string(), i64::MIN.to_string()])
    {
        let expected = format!("index {spelled} is out of bounds for axis 0 with size 2");
        assert_eq!(message(a.get([index])), expected);
    }
    let wrapped = strida::take_with(&a, [u64::MAX], .., strida::Mode::Wrap);
    assert_eq!(ints(wrapped), [1 + (u64::MAX % 6) as i64]);
}

#[test]
fn long_indices_into_a_large_table_are_followed_and_checked_in_order() -> Result<()> {
    let (side, count) = (400, 1003);
    let mut flat = strida::arange(0, side * side, 1)?;
    let square = flat.reshape([side, side])?.copy()?;
    let places: Vec<i64> = (0..count).map(|k| k * 7919 % (side * side)).collect();
    let spelled = |place: &dyn Fn(i64) -> i64, len| -> Vec<i64> {
        places.iter().map(|&k| place(k) - if k % 3 == 0 { len } else { 0 }).collect()
    };
    let mut whole = spelled(&|k| k, side * side);
    let (rows, mut columns) = (spelled(&|k| k / side, side), spelled(&|k| k % side, side));
    assert_eq!(ints(flat.get(s![&whole])), places);
    assert_eq!(ints(square.get(s![&rows, &columns])), places);
    flat.set(s![&whole], -1)?;
    assert_eq!(ints(strida::equal(&flat, -1)?.sum(..)), [count]);
    assert!(ints(flat.get(s![&places])).iter().all(|&value| value == -1));

    for indices in [&mut whole, &mut columns] {
        (indices[500], indices[520]) = (i64::MAX, i64::MIN);
    }
    for result in [flat.get(s![&whole]), square.get(s![&rows, &columns])] {
        assert!(result.unwrap_err().to_string().starts_with(&format!("index {} ", i64::MAX)));
    }
    Ok(())
}

#[test]
fn chosen_columns_of_tall_arrays_are_read_and_written() -> Result<()> {
    let (shape, columns) = ([2, 75, 9], [8, 0, 3, 3, -1]);
    let value = |at: &[usize], column: usize| (at[0] * 10_000 + at[1] * 10 + column) as i32;
    let mut a = Array::from_fn(shape, |at| value(at, at[2]))?;
    let chosen = a.get(s![.., .., columns])?;
    assert_eq!(chosen, Array::from_fn([2, 75, 5], |at| value(at, [8, 0, 3, 3, 8][at[2]]))?);

    // Of two writes to a column, the last stays.
    let written = Array::from_fn([5, 2, 75], |at| -(at[0] as i32) - value(&at[1..], 0))?;
    a.set(s![.., .., columns], written.moveaxis(0, 2)?)?;
    let last = |at: &[usize]| [0, 3, 8].iter().position(|&column| column == at[2]);
    let wanted = |at: &[usize]| last(at).map_or(value(at, at[2]), |k| -value(at, [1, 3, 4][k]));
    assert_eq!(a, Array::from_fn(shape, wanted)?);
    Ok(())
}

#[test]
fn durations_are_no_indices_though_they_are_stored_as_integers() -> Result<()> {
    let (a, seconds) = (array![1, 2], array![0, 1].astype("m8[s]")?);
    assert_eq!(a.get(s![&seconds]).unwrap_err().kind(), ErrorKind::Index);
    assert_eq!(strida::take(&a, &seconds, 0).unwrap_err().kind(), ErrorKind::DType);
    Ok(())
}

#[test]
fn numbers_must_fit_and_arrays_are_cast() -> Result<()> {
    let mut a = strida::zeros(4, "u1")?;
    a.set(s![0], 3.99)?;
    a.set(s![1..2], array![258])?;
    a.view_mut().set(s![[2]], array![-1])?;
    for index in s![3, .., [3], [true; 4]] {
        assert_eq!(a.set([index], 256).unwrap_err().kind(), ErrorKind::Overflow);
    }
    assert_eq!(a.to_vec::<u8>()?, [3, 2, 255, 0]);
    Ok(())
}

#[test]
fn a_read_only_array_refuses_every_write() -> Result<()> {
    let mut a = array![1, 2];
    a.set_writeable(false)?;
    let writes = [
        a.set(s![0], 0),
        a.set(s![[0]], 0),
        a.set(s![[true, false]], 0),
        a.flat_set(.., 0),
        strida::put(&mut a, 0, 0),
        strida::put_along_axis(&mut a, [0], 0, 0),
        strida::putmask(&mut a, [true, true], 0),
        strida::place(&mut a, [true, true], 0),
        strida::copyto(&mut a, 0),
    ];
    assert!(writes.into_iter().all(|write| write.unwrap_err().kind() == ErrorKind::ReadOnly));
    Ok(())
}

#[test]
fn where_serves_dtypes_that_have_no_loop() -> Result<()> {
    let (short, long) = (array![1, 2].astype("U1")?, array![[300], [400]].astype("S3")?);
    let chosen = strida::select_where([1.5, 0.0], &short, &long)?;
    assert_eq!((chosen.dtype(), chosen.shape()), (&"U3".parse()?, &[2, 2][..]));
    assert_eq!(ints(Ok(chosen)), [1, 300, 1, 400]);
    Ok(())
}

/// Long enough for the vector kernels, several chunks of a mask, and threads.
#[test]
fn long_masks_and_index_arrays_agree_with_a_filter_on_threads() -> Result<()> {
    const LEN: usize = 3 * 65_536 + 77;
    let keep = |i: usize| (i * i / 7) % 3 == 1 && !(70_000..140_000).contains(&i);
    let (mask, kept) = (Array::from_fn(LEN, |at| keep(at[0]))?, (0..LEN).filter(|&i| keep(i)));
    let kept: Vec<_> = kept.map(|i| i as i64).collect();
    assert_eq!(ints(strida::flatnonzero(&mask)), kept);
    let bytes: Vec<u8> = (0..LEN * 16).map(|i| (i % 251) as u8).collect();
    for size in [1, 3, 8, 16] {
        let a = View::from_bytes(&bytes[..LEN * size], format!("V{size}").as_str(), LEN)?;
        let expected: Vec<_> = kept.iter().map(|&i| &bytes[i as usize * size..][..size]).collect();
        for picked in [a.get(s![&mask])?, a.get(s![&kept])?] {
            assert!(picked.operand().as_bytes()? == expected.concat(), "size {size}");
        }
    }
    let mut a = strida::zeros(LEN, "int64")?;
    a.set(s![&mask], &kept)?;
    assert!(a.iter::<i64>()?.enumerate().all(|(i, n)| n == if keep(i) { i as i64 } else { 0 }));
    let mut positions = vec![0; LEN];
    (positions[100_000], positions[LEN - 1]) = (-999_999, 888_888);
    assert!(a.get(s![positions]).unwrap_err().to_string().contains("-999999"));
    Ok(())
}

#[test]
fn a_result_too_large_to_have_is_an_error() -> Result<()> {
    let (a, zero) = (array![[1]], array![0]);
    let (rows, columns) = (zero.broadcast_to([1 << 30, 1])?, zero.broadcast_to(1 << 30)?);
    let kind = a.get(s![&rows, &columns]).unwrap_err().kind();
    assert!(matches!(kind, ErrorKind::OutOfMemory | ErrorKind::TooLarge));
    Ok(())
}
