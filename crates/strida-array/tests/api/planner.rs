//! Calls and copies on random layouts, against a naive model.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::{Just, any, prop, prop_assert_eq, prop_oneof, proptest};
use proptest::test_runner::TestRunner;
use strida::prelude::*;
use strida::raw;
use strida::ufunc::{BufferReason, Strategy};

use crate::layouts::*;

fn floats(values: &[i32]) -> Vec<f64> {
    values.iter().map(|&n| f64::from(n)).collect()
}

#[test]
fn calls_match_the_model_by_every_strategy() {
    let choice = || prop_oneof![2 => Just(0), 1 => any::<u8>()];
    let operand = || (arrangements(), choice());
    let options = (
        any::<bool>(),
        prop::option::weighted(0.2, operand()),
        prop::sample::select(&[16, 48, 8192][..]),
    );
    let seen = RefCell::new(BTreeSet::new());
    let cases = (shapes(), operand(), operand(), arrangements(), options);
    let outcome =
        TestRunner::new(seeded(700)).run(&cases, |(shape, a, b, out, (cast, mask, buffer))| {
            let (a_shape, b_shape) = (narrowed(&shape, a.1), narrowed(&shape, b.1));
            let (xs, ys) = (numbers(&a_shape, 1), numbers(&b_shape, 2));
            let a =
                if cast { a.0.arrange(&a_shape, &xs) } else { a.0.arrange(&a_shape, &floats(&xs)) };
            let b = b.0.arrange(&b_shape, &floats(&ys));
            let mut out = out.arrange(&shape, &vec![0.5; numbers(&shape, 0).len()]);
            let mask = mask.map(|(arrangement, choice)| {
                let shape = narrowed(&shape, choice);
                let bytes: Vec<u8> = numbers(&shape, 3).iter().map(|&n| n.max(0) as u8).collect();
                (arrangement.arrange(&shape, &bytes), bytes, shape)
            });
            let selector = mask.as_ref().map(|mask| mask.0.view().view_as("bool").unwrap());
            let (a, b, mut target) = (a.view(), b.view(), out.view_mut());
            with_buffer_size(buffer, || {
                for explain in [true, false] {
                    let call = SUBTRACT.call((&a, &b)).out(&mut target);
                    let call =
                        if let Some(selector) = &selector { call.mask(selector) } else { call };
                    if !explain {
                        return call.run().unwrap();
                    }
                    let plan = call.explain().unwrap();
                    let reasons = plan.operands.iter().filter_map(|operand| operand.buffered);
                    seen.borrow_mut().extend(
                        reasons
                            .map(|reason| format!("{reason:?}"))
                            .chain([format!("{:?}", plan.strategy)]),
                    );
                }
            });
            let expected = indices(&shape).into_iter().map(|index| {
                let selected = mask
                    .as_ref()
                    .is_none_or(|(_, bytes, shape)| bytes[position(&index, shape)] != 0);
                if selected {
                    f64::from(xs[position(&index, &a_shape)] - ys[position(&index, &b_shape)])
                } else {
                    0.5
                }
            });
            prop_assert_eq!(target.to_vec::<f64>()?, expected.collect::<Vec<_>>());
            Ok(())
        });
    outcome.unwrap();
    let all = ["Buffered", "ByteOrder", "Cast", "Misaligned", "ShortRows", "Single", "Strided"];
    assert!(all.iter().all(|name| seen.borrow().contains(*name)), "only saw {:?}", seen.borrow());
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn copies_and_casts_match_the_model(
        shape in shapes(), from in arrangements(), to in arrangements(), choice in any::<u8>(), cast in any::<bool>(),
    ) {
        let own = narrowed(&shape, choice);
        let values = numbers(&own, 4);
        let source = if cast { from.arrange(&own, &floats(&values)) } else { from.arrange(&own, &values) };
        let mut target = to.arrange(&shape, &numbers(&shape, 5));
        target.view_mut().assign(source.view())?;
        let expected: Vec<i32> = indices(&shape).iter().map(|index| values[position(index, &own)]).collect();
        prop_assert_eq!(target.view().to_vec::<i32>()?, expected);
    }

    #[test]
    fn iterators_go_in_c_order(shape in shapes(), arrangement in arrangements()) {
        let values = numbers(&shape, 6);
        let memory = arrangement.arrange(&shape, &values);
        let array = memory.view();
        let mut stepped = array.iter::<i32>()?;
        for (taken, &value) in values.iter().enumerate() {
            prop_assert_eq!((stepped.len(), stepped.next()), (values.len() - taken, Some(value)));
        }
        prop_assert_eq!(stepped.next(), None);
        if !shape.is_empty() {
            let flatten = |view: View<'_>| view.to_vec::<i32>().unwrap();
            prop_assert_eq!(&array.axis_iter(0)?.flat_map(flatten).collect::<Vec<_>>(), &values);
            prop_assert_eq!(&array.lanes(-1)?.flat_map(flatten).collect::<Vec<_>>(), &values);
        }
    }

    #[test]
    fn overlapping_operands_give_the_result_of_a_copy(
        views in prop::array::uniform3((30..60_usize, -3..4_isize, -9..10_isize)), rows in 1..3_usize, columns in 1..7_usize,
    ) {
        let before = numbers(&[90], 7);
        let mut data = before.clone();
        let first = data.as_mut_ptr();
        // SAFETY: no view reaches more than 27 elements from its start, so all lie inside `data`.
        let [a, b, mut out] = views.map(|(start, across, down)| unsafe {
            let layout = raw::Layout::new(&[rows, columns], &[4 * down, 4 * across]).unwrap();
            raw::view_mut(first.add(start).cast(), layout, DType::of::<i32>(), true)
        });
        let at = |view: usize, index: &[usize]| {
            let (start, across, down) = views[view];
            start.wrapping_add_signed(index[0] as isize * down + index[1] as isize * across)
        };
        let mut expected = before.clone();
        if SUBTRACT.call((&a, &b)).out(&mut out).run().is_ok() {
            for index in indices(&[rows, columns]) {
                expected[at(2, &index)] = before[at(0, &index)] - before[at(1, &index)];
            }
        } else {
            prop_assert_eq!(out.flags().writeable(), false);
        }
        prop_assert_eq!(data, expected);
    }
}

#[test]
fn crossed_operands_are_tiled_and_turned() -> strida::Result<()> {
    for (rows, columns) in [(300, 70), (67, 531), (259, 258)] {
        let a = Array::from_fn([rows, columns], |at| (at[0] * 1000 + at[1]) as f32)?;
        let b = Array::from_fn([columns, rows], |at| (at[0] * 7 + at[1] * 3) as f32)?;
        let plan = ADD.call((&a, b.t())).explain()?;
        assert_eq!(
            (plan.strategy, plan.operands[1].buffered),
            (Strategy::Buffered, Some(BufferReason::Transposed))
        );
        let sum = Array::from_fn([rows, columns], |at| (at[0] * 1003 + at[1] * 8) as f32)?;
        assert_eq!((&a + b.t()).to_vec::<f32>()?, sum.to_vec::<f32>()?);
        assert!(b.t().copy()?.as_slice::<f32>()?.iter().copied().eq(b.t().iter::<f32>()?));
    }
    Ok(())
}

#[test]
fn short_rows_of_every_width_meet_a_column_and_a_crossed_operand() -> strida::Result<()> {
    for dtype in ["u1", "i2", "f4", "f8", "c16"] {
        for (width, buffer) in (1..36).chain([63, 65, 127, 129]).zip([8192, 8192, 64].repeat(13)) {
            let grid = |shape: [usize; 2], value: &dyn Fn(usize, usize) -> usize| {
                Array::from_fn(shape, |at| value(at[0], at[1]) as u8)?.astype(dtype)
            };
            let a = grid([300, width], &|i, j| (i + j) % 50)?;
            let column = grid([300, 1], &|i, _| i % 61)?;
            let crossed = grid([width, 300], &|j, i| (3 * i + j) % 70)?;
            let sum = with_buffer_size(buffer, || &a + &column + crossed.t());
            let wanted = grid([300, width], &|i, j| (i + j) % 50 + i % 61 + (3 * i + j) % 70)?;
            assert_eq!(sum, wanted, "{dtype}, {width} wide");
        }
    }
    Ok(())
}

#[test]
fn masks_with_runs_of_any_length_leave_the_rest_alone() -> strida::Result<()> {
    let len = 1500;
    let xs: Vec<i32> = numbers(&[len], 1).iter().map(|n| n % 100).collect();
    let noise = numbers(&[len], 2);
    for run in [1, 2, 7, 40, 300, 2000] {
        let selected: Vec<bool> = (0..len).map(|at| noise[at / run] % 3 != 0).collect();
        let mask = View::from_slice(&selected, len)?;
        // Any element that is not selected would be an error.
        let exponents = Array::from_fn(len, |at| if selected[at[0]] { 1 } else { -1 })?;
        let wanted: Vec<i32> = (0..len).map(|at| if selected[at] { xs[at] } else { 7 }).collect();
        for dtype in ["i1", "i2", "i4", "int64"] {
            let (a, b) = (View::from_slice(&xs, len)?.astype(dtype)?, exponents.astype(dtype)?);
            let mut out = Array::builder([len, 2]).dtype(dtype).full(7)?;
            POWER.call((&a, &b)).mask(&mask).out(&mut out.slice_mut(s![.., 0])?).run()?;
            let columns = out.astype("i4")?.t().to_vec::<i32>()?;
            assert_eq!(columns, [&wanted[..], &vec![7; len]].concat(), "{dtype}, runs of {run}");

            let sum: i64 = (0..len).filter(|&at| selected[at]).map(|at| i64::from(xs[at])).sum();
            assert_eq!(ADD.reduce(&a).mask(&mask).run()?.item::<i64>()?, sum);
        }
    }
    Ok(())
}

#[test]
fn a_transposed_copy_that_outgrows_the_caches_is_whole() -> strida::Result<()> {
    let (rows, columns) = (1000, 2101);
    let source = strida::arange(0, rows * columns, 1)?.into_reshape([rows, columns])?;
    let mut wider = strida::zeros([columns, rows + 8], "int64")?;
    wider.slice_mut(s![.., 3..-5])?.assign(source.t())?;
    for (column, line) in wider.as_slice::<i64>()?.chunks(rows + 8).enumerate() {
        assert!(
            line[3..][..rows].iter().copied().eq((column as i64..).step_by(columns).take(rows))
        );
        assert_eq!((line[2], line[rows + 3]), (0, 0));
    }
    Ok(())
}

#[test]
fn two_short_inner_axes_are_folded_into_one_row() -> strida::Result<()> {
    for (rows, parts, width) in [(700, 8, 3), (33, 2, 2), (501, 5, 7)] {
        let points = Array::from_fn([rows, 1, width], |at| (at[0] * 100 + at[2]) as i16)?;
        let centres = Array::from_fn([parts, 1], |at| at[0] as f64 / 8.0)?;
        assert_eq!(SUBTRACT.call((&points, &centres)).explain()?.axes.len(), 2);
        let gap = |at: &[usize]| f64::from((at[0] * 100 + at[2]) as i16) - at[1] as f64 / 8.0;
        let expected = Array::from_fn([rows, parts, width], gap)?;
        assert_eq!((&points - &centres).to_vec::<f64>()?, expected.to_vec::<f64>()?);
    }
    Ok(())
}

#[test]
fn results_keep_the_memory_order_of_their_inputs() -> strida::Result<()> {
    let c = strida::ones([3, 4], "f8")?;
    let f = c.copy_in(Order::F)?;
    assert_eq!((&f + &f).strides(), [8, 24]);
    assert_eq!((&f + &c).strides(), [32, 8]);
    assert_eq!((&f + c.slice(s![0])?).strides(), [8, 24]);
    assert_eq!((-strida::ones([2, 3, 4], "f8")?.transpose([1, 2, 0])?).strides(), [32, 8, 96]);
    assert_eq!((-c.slice(s![..;-1, ..;-2])?).strides(), [16, 8]);
    assert_eq!(ADD.call((&f, &f)).order(Order::C).run()?.strides(), [32, 8]);
    Ok(())
}

#[test]
fn an_owned_operand_lends_its_buffer_only_if_the_result_fits() -> strida::Result<()> {
    let fresh = || strida::arange(0.0, 6.0, 1.0);
    let a = fresh()?;
    let address = a.as_ptr();
    let b = strida::sqrt(1.0 - (-a * 2 + &fresh()?))?;
    assert_eq!((b.as_ptr(), b.at::<f64>(3)?), (address, 2.0));
    assert_eq!((fresh()? + strida::ones([2, 1], "f8")?).shape(), [2, 6]);
    assert_eq!((array![1, 2] / 2).to_vec::<f64>()?, [0.5, 1.0]);
    Ok(())
}
