//! Long rows, whose casts and fused steps run as chains, against the same work in small buffers.

use std::sync::{Arc, Mutex};

use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{Result, Ufunc};

use crate::layouts::with_buffer_size;

/// Small whole numbers that every dtype holds, none of them zero.
fn numbers(shape: &[usize], seed: usize, dtype: &str) -> Result<Array> {
    let value = |i: usize| ((i + seed * 131) * 7919 % 10007 % 113 + 1) as u8;
    Array::from_vec((0..shape.iter().product()).map(value).collect(), shape)?.astype(dtype)
}

fn values(array: &ArrayRef) -> Vec<f64> {
    array.astype("f8").unwrap().to_vec().unwrap()
}

/// A chain needs a larger buffer than this.
fn unchained<R>(work: impl FnOnce() -> R) -> R {
    with_buffer_size(48, work)
}

#[test]
fn short_rows_are_cast_whole_on_either_side_of_the_limit() -> Result<()> {
    for len in [1, 7, 127, 128, 129, 255, 256, 257, 512, 513] {
        for [left, right] in [["i4", "f8"], [">i2", "f4"], ["f8", ">f8"], ["u1", "i1"]] {
            let a = numbers(&[len], 1, left)?;
            for other in [&[len][..], &[1, len], &[1], &[]] {
                let b = numbers(other, 2, right)?;
                let pairs = values(&a).into_iter().zip(values(&b).into_iter().cycle());
                let wanted: Vec<f64> = pairs.map(|(a, b)| a - b).collect();
                assert_eq!(
                    values(&strida::subtract(&a, &b)?),
                    wanted,
                    "{left} - {right} {other:?}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn casts_of_inputs_and_output_give_what_buffers_do() -> Result<()> {
    let cases: [(&Ufunc, [&str; 3]); 6] = [
        (&SUBTRACT, ["i4", "f8", "f8"]),
        (&DIVIDE, [">i2", "u1", ">f4"]),
        (&MULTIPLY, [">f8", "f8", "f4"]),
        (&LESS, ["f4", "int64", "i2"]),
        (&ADD, ["u1", "i1", "i2"]),
        (&ADD, ["f2", ">f2", "f8"]),
    ];
    for (ufunc, [left, right, result]) in cases {
        let a = numbers(&[5, 700], 1, left)?;
        for other in [&[5, 693][..], &[693], &[5, 1], &[]] {
            let (a, b) = (a.slice(s![.., 7..])?, numbers(other, 2, right)?);
            let run = || -> Result<Vec<f64>> {
                let mut wider = strida::zeros([5, 700], result)?;
                ufunc.call((&a, &b)).out(&mut wider.slice_mut(s![.., 3..-4])?).run()?;
                Ok(values(&wider))
            };
            assert_eq!(run()?, unchained(run)?, "{} of {left} and {right} {other:?}", ufunc.name());
        }
    }
    Ok(())
}

#[test]
fn an_output_may_be_the_input_that_is_not_cast() -> Result<()> {
    let (mut sums, steps) = (numbers(&[3001], 1, "f8")?, numbers(&[3001], 2, "i2")?);
    let expected: Vec<f64> = values(&sums).iter().zip(values(&steps)).map(|(a, b)| a + b).collect();
    sums += &steps;
    assert_eq!(values(&sums), expected);
    Ok(())
}

#[test]
fn large_outputs_are_whole_wherever_their_lines_start() -> Result<()> {
    let len = (16 << 20) / 8 + 77;
    let (a, b) = (numbers(&[len], 1, "i2")?, numbers(&[len], 2, "int64")?);
    // Floats have a kernel that writes past the caches, and integers go through a buffer.
    for (ufunc, dtype) in [(&DIVIDE, "f8"), (&SUBTRACT, "int64")] {
        let expected = values(&unchained(|| ufunc.call((&a, &b)).run())?);
        let mut wider = strida::zeros(len + 4, dtype)?;
        ufunc.call((&a, &b)).out(&mut wider.slice_mut(s![3..-1])?).run()?;
        assert!(values(&wider) == [&[0.0; 3], &expected[..], &[0.0]].concat());
    }
    Ok(())
}

#[test]
fn fused_steps_take_scalars_columns_and_either_byte_order() -> Result<()> {
    let (a, b) = (numbers(&[4, 1000], 1, "f4")?, numbers(&[1000], 2, ">i2")?);
    let (column, swapped) = (numbers(&[4, 1], 3, "f8")?, numbers(&[4, 1], 4, ">f8")?);
    for repeated in [&column, &swapped] {
        let repeated = repeated.broadcast_to([4, 1000])?;
        let fused = ((2 * a.lazy() - &b) * &repeated + 0.5).abs().sqrt().astype(">f4");
        let eager = strida::sqrt(strida::abs((2 * &a - &b) * &repeated + 0.5)?)?.astype(">f4")?;
        assert_eq!(values(&fused.eval()?), values(&eager));
    }
    Ok(())
}

#[test]
fn an_exception_far_into_a_row_is_reported_under_its_own_step() -> Result<()> {
    let (mut a, b) = (numbers(&[40_000], 1, "f8")?, numbers(&[40_000], 2, "f8")?);
    a.set(s![20_000], 0.0)?;
    a.set(s![39_000], -1.0)?;
    let expected = values(&strida::sqrt(&b / &a)?);
    let same = |got: &ArrayRef| {
        let mut pairs = values(got).into_iter().zip(&expected);
        pairs.all(|(got, &wanted)| got == wanted || got.is_nan() && wanted.is_nan())
    };
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let state = ErrorState::all(Action::call(move |report| {
        log.lock().unwrap().push(report.to_string());
        Ok(())
    }));
    assert!(same(&state.scope(|| (b.lazy() / &a).sqrt().eval())?));
    assert_eq!(
        *seen.lock().unwrap(),
        ["divide by zero encountered in divide", "invalid value encountered in sqrt"]
    );
    Ok(())
}
