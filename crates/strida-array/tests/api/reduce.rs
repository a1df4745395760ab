//! Reductions, against a naive model and the documented tree.

use proptest::prelude::{any, prop, prop_assert_eq, proptest};
use strida::prelude::*;
use strida::{ErrorKind, Ufunc, f16};

use crate::layouts::*;

fn chosen(ndim: usize, bits: u8) -> Vec<usize> {
    (0..ndim).filter(|axis| bits >> axis & 1 == 1).collect()
}

/// For each element of the result, the positions of the input that it reduces, in C order.
fn groups(shape: &[usize], axes: &[usize]) -> Vec<Vec<usize>> {
    let kept: Vec<usize> =
        (0..shape.len()).map(|axis| if axes.contains(&axis) { 1 } else { shape[axis] }).collect();
    let mut groups = vec![vec![]; kept.iter().product()];
    indices(shape)
        .iter()
        .enumerate()
        .for_each(|(flat, index)| groups[position(index, &kept)].push(flat));
    groups
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn sums_and_maxima_match_the_model(
        shape in shapes(), arrangement in arrangements(), bits in any::<u8>(),
        mask in prop::option::weighted(0.3, any::<u8>()), buffer in prop::sample::select(&[16, 80, 8192][..]),
    ) {
        let (values, axes) = (numbers(&shape, 1), chosen(shape.len(), bits));
        let memory = arrangement.arrange(&shape, &values);
        let (array, groups) = (memory.view(), groups(&shape, &axes));
        let own = narrowed(&shape, mask.unwrap_or(0));
        let selector = Array::from_vec(numbers(&own, 2).iter().map(|&n| n > 0).collect(), &own)?;
        let selected = selector.broadcast_to(&shape)?.to_vec::<bool>()?;
        let run = |reduce: strida::ufunc::Reduce<'_>| with_buffer_size(buffer, || {
            let reduce = reduce.axes(&axes);
            if mask.is_some() { reduce.mask(&selector).run() } else { reduce.run() }
        });
        let taken = |group: &[usize]| group.iter().filter(|&&i| mask.is_none() || selected[i]).map(|&i| values[i]).collect::<Vec<_>>();
        let sums: Vec<i64> = groups.iter().map(|group| taken(group).into_iter().map(i64::from).sum()).collect();
        prop_assert_eq!(run(ADD.reduce(&array))?.to_vec::<i64>()?, sums);
        let maxima: Vec<i32> = groups.iter().map(|group| taken(group).into_iter().fold(-200, i32::max)).collect();
        prop_assert_eq!(run(MAXIMUM.reduce(&array).initial(-200))?.to_vec::<i32>()?, maxima);
    }

    #[test]
    fn other_loops_fold_from_the_left_in_index_order(
        shape in shapes(), arrangement in arrangements(), bits in any::<u8>(), seed in prop::option::of(0..9),
    ) {
        let hash = |total: i32, next: i32| total.wrapping_mul(31).wrapping_add(next);
        let ufunc = Ufunc::new(strida::ufunc::Spec::new("hash", 2, 1).reorderable());
        ufunc.add_loop(strida::ufunc::Loop::binary(hash))?;
        let (values, axes) = (numbers(&shape, 3), chosen(shape.len(), bits));
        let memory = arrangement.arrange(&shape, &values);
        let array = memory.view();
        let reduce = ufunc.reduce(&array).axes(&axes);
        let result = with_buffer_size(32, || if let Some(seed) = seed { reduce.initial(seed).run() } else { reduce.run() });
        if seed.is_none() && axes.iter().any(|&axis| shape[axis] == 0) {
            prop_assert_eq!(result.unwrap_err().kind(), ErrorKind::Value);
        } else {
            let fold = |group: &Vec<usize>| seed.into_iter().chain(group.iter().map(|&i| values[i])).reduce(hash).unwrap();
            prop_assert_eq!(result?.to_vec::<i32>()?, groups(&shape, &axes).iter().map(fold).collect::<Vec<_>>());
        }
    }

    #[test]
    fn float_sums_do_not_depend_on_buffers_or_kernels(shape in shapes(), mut arrangement in arrangements(), bits in any::<u8>()) {
        let values: Vec<f32> = numbers(&shape, 4).iter().map(|&n| n as f32 / 7.0).collect();
        let axes = chosen(shape.len(), bits);
        let plain = Ufunc::new(strida::ufunc::Spec::new("plus", 2, 1).identity(0.into()));
        plain.add_loop(strida::ufunc::Loop::binary(|a: f32, b: f32| a + b).reorderable())?;
        let sum = |ufunc: &Ufunc, arrangement: &Arrangement, buffer| with_buffer_size(buffer, || {
            ufunc.reduce(&arrangement.arrange(&shape, &values).view()).axes(&axes).run()?.to_vec::<f32>()
        });
        let expected = sum(&plain, &arrangement, 8192)?;
        prop_assert_eq!(&sum(&ADD, &arrangement, 16)?, &expected);
        (arrangement.swapped, arrangement.misaligned) = (false, false);
        prop_assert_eq!(&sum(&ADD, &arrangement, 8192)?, &expected);
    }
}

fn pairs(values: &[f32]) -> f32 {
    match values {
        [only] => *only,
        _ => pairs(
            &values
                .chunks(2)
                .map(|pair| pair.iter().copied().reduce(|a, b| a + b).unwrap())
                .collect::<Vec<_>>(),
        ),
    }
}

fn row(values: &[f32]) -> f32 {
    if values.len() < 16 {
        return pairs(values);
    }
    let (body, tail) = values.split_at(values.len() / 16 * 16);
    let mut lanes: Vec<f32> = (0..16)
        .map(|lane| pairs(&body[lane..].iter().step_by(16).copied().collect::<Vec<_>>()))
        .collect();
    lanes.iter_mut().zip(tail).for_each(|(lane, last)| *lane += last);
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|i| lanes[i] += lanes[i + half]);
    }
    lanes[0]
}

#[test]
fn a_long_sum_is_the_documented_tree_on_any_number_of_threads() -> strida::Result<()> {
    for len in [1, 15, 16, 17, 129, 1000, 40_003, 1_500_007] {
        let values: Vec<f32> = numbers(&[len], 5).iter().map(|&n| n as f32 / 3.0).collect();
        let array = View::from_slice(&values, len)?;
        for threads in [1, 3] {
            strida::set_num_threads(threads)?;
            assert_eq!(
                array.sum(..)?.item::<f32>()?,
                row(&values),
                "{len} elements on {threads} threads"
            );
        }
    }
    Ok(())
}

#[test]
fn a_vector_times_a_wide_matrix_has_the_same_bits_on_any_threads() -> strida::Result<()> {
    // The last of the panels of this result has three columns.
    let (depth, width) = (256, 67_603);
    let thirds = |len, seed| numbers(&[len], seed).iter().map(|&n| n as f64 / 3.0).collect();
    let vector = strida::Array::from_vec(thirds(depth, 3), depth)?;
    let values: Vec<f64> = thirds(depth + width, 5);
    let values = View::from_slice(&values, depth + width)?;
    let matrix = values.sliding_window_view(width, 0)?;
    let matrix = matrix.slice(strida::s![..depth])?;
    let on = |threads| {
        strida::set_num_threads(threads)?;
        strida::matmul(&vector, &matrix)?.to_vec::<f64>()
    };
    assert!(on(1)? == on(3)?);
    Ok(())
}

#[test]
fn sums_down_wide_columns_are_the_documented_tree() -> strida::Result<()> {
    for (rows, width) in [(16, 16), (64, 17), (203, 100), (203, 515), (1031, 40), (40, 4099)] {
        let values: Vec<f32> = numbers(&[rows, width], 7).iter().map(|&n| n as f32 / 3.0).collect();
        let column = |first| values[first..].iter().step_by(width).copied().collect::<Vec<_>>();
        let wanted: Vec<f32> = (0..width).map(|first| pairs(&column(first))).collect();
        let sums = View::from_slice(&values, [rows, width])?.sum(0)?;
        assert_eq!(sums.to_vec::<f32>()?, wanted, "{rows} x {width}");
    }
    Ok(())
}

#[test]
fn narrow_integers_are_summed_in_full() -> strida::Result<()> {
    for len in (1..45).chain([3001, 40_003]) {
        let noise = |at: &[usize]| ((at[0] * len + at[1]) as u32).wrapping_mul(0x9e37_79b9);
        let words = Array::from_fn([3, len], noise)?;
        let bools = words.astype("u1")?.into_view_as("bool")?;
        let narrow = ["i1", "u1", "i2", "u2", "i4", "u4", ">i2"].map(|dtype| words.astype(dtype));
        for a in narrow.into_iter().chain([Ok(bools)]) {
            let a = a?;
            let values = a.astype("int64")?.to_vec::<i64>()?;
            let sums: Vec<i64> = values.chunks(len).map(|row| row.iter().sum()).collect();
            assert_eq!(a.sum(1)?.astype("int64")?.to_vec::<i64>()?, sums, "{len} of {}", a.dtype());
        }
    }
    Ok(())
}

#[test]
fn one_element_decides_any_and_all_wherever_it_is() -> strida::Result<()> {
    let len = 9001;
    for (place, dtype) in [0, 31, 1023, 1024, 2050, 8191, len - 1]
        .into_iter()
        .flat_map(|place| ["bool", "u1", "f8"].map(|dtype| (place, dtype)))
    {
        for usual in [false, true] {
            let a = Array::from_fn(len, |at| usual ^ (at[0] == place))?.astype(dtype)?;
            let found = if usual { a.argmin(..) } else { a.argmax(..) };
            assert_eq!(found?.item::<i64>()?, place as i64);
            assert_eq!([a.any(..)?.item::<bool>()?, a.all(..)?.item::<bool>()?], [true, false]);
            let rest = a.slice(s![place + 1..])?;
            let verdict = if usual { rest.all(..) } else { rest.any(..) };
            assert_eq!(verdict?.item::<bool>()?, usual, "{dtype} after {place}");
        }
    }
    Ok(())
}

#[test]
fn a_float32_mean_down_a_long_column_is_accurate() -> strida::Result<()> {
    let tenths = Array::builder([4_000_000, 2]).dtype("f4").full(0.1)?;
    for mean in tenths.mean(0)?.iter::<f32>()? {
        assert!((f64::from(mean) / 0.1 - 1.0).abs() < 1e-6, "{mean}");
    }
    Ok(())
}

#[test]
fn half_floats_are_summed_in_single_precision() -> strida::Result<()> {
    let ones = strida::ones([5000, 2], "f2")?;
    assert_eq!(ones.sum(0)?.to_vec::<f16>()?, [f16::from_f32(5000.0); 2]);
    assert_eq!(strida::ones(70_000, "f2")?.mean(..)?.item::<f16>()?, f16::ONE);
    Ok(())
}

#[test]
fn the_identity_takes_part_unless_it_is_declined() -> strida::Result<()> {
    let zero = array![-0.0_f64];
    assert!(zero.sum(..)?.item::<f64>()?.is_sign_positive());
    assert!(ADD.reduce(&zero).no_initial().run()?.item::<f64>()?.is_sign_negative());
    assert_eq!(BITWISE_AND.reduce(&strida::zeros(0, "u2")?).run()?.item::<u16>()?, u16::MAX);
    Ok(())
}

#[test]
fn an_output_takes_part_in_promotion() -> strida::Result<()> {
    let (small, mut total) = (array![[100_i8, 100], [1, 2]], strida::zeros([2, 1], "f4")?);
    ADD.reduce(&small).axes(1).keepdims().run_into(&mut total)?;
    assert_eq!(total.to_vec::<f32>()?, [200.0, 3.0]);
    assert_eq!(ADD.reduce(&small).axes(1).dtype("i1").run()?.to_vec::<i8>()?, [-56, 3]);
    Ok(())
}

#[test]
fn misuse_is_an_error_of_the_right_kind() -> strida::Result<()> {
    let (a, empty) = (strida::ones([2, 3], "i4")?, strida::zeros([4, 0], "f8")?);
    let kind = |result: strida::Result<Array>| result.unwrap_err().kind();
    assert_eq!(kind(a.sum(-3)), ErrorKind::Axis);
    assert_eq!(kind(a.sum([0, -2])), ErrorKind::Value);
    assert_eq!(kind(SUBTRACT.reduce(&a).axes(..).run()), ErrorKind::Value);
    assert_eq!(kind(NEGATIVE.reduce(&a).run()), ErrorKind::Value);
    assert_eq!(kind(LESS.reduce(&a).run()), ErrorKind::NoLoop);
    assert_eq!(kind(MAXIMUM.reduce(&a).mask(&array![true]).run()), ErrorKind::Value);
    assert_eq!(empty.max(0)?.shape(), [0]);
    let message = empty.max(1).unwrap_err().to_string();
    assert!(message.contains("maximum") && message.contains("(4, 0)"), "{message}");
    Ok(())
}

#[test]
fn an_empty_input_still_gives_its_memory_order() -> strida::Result<()> {
    let block = strida::zeros([2, 2, 1], "int64")?;
    let empty = block.transpose([1, 0, 2])?.slice(s![.., .., ..0])?;
    assert_eq!(empty.sum(-1)?.strides(), [8, 16]);
    Ok(())
}

#[test]
fn extremes_of_long_rows_are_found_wherever_they_are() -> strida::Result<()> {
    const LEN: usize = 5003;
    let shapes: [fn(usize) -> f64; 3] =
        [|i| (i * 7919 % 1009) as f64 + 1.0, |i| i as f64 + 1.0, |i| (LEN - i) as f64];
    for (shape, dtype) in
        shapes.into_iter().flat_map(|s| ["f4", "f8", "i2", "int64"].map(|d| (s, d)))
    {
        for place in [0, 255, 256, 1030, 2047, 2048, 4000, LEN - 20, LEN - 1] {
            let mut row = Array::from_fn(LEN, |at| shape(at[0]))?.astype(dtype)?;
            let found = |row: &Array| -> strida::Result<_> {
                let (most, least) = (row.max(..)?.astype("f8")?, (-row).min(..)?.astype("f8")?);
                let places = [row.argmax(..)?.item::<i64>()?, (-row).argmin(..)?.item()?];
                Ok((format!("{} {}", most.item::<f64>()?, least.item::<f64>()?), places))
            };
            // A later equal does not win.
            row.set(s![&[place, (place + 700).min(LEN - 1)].map(|i| i as i64)], 9000)?;
            assert_eq!(found(&row)?, ("9000 -9000".into(), [place as i64; 2]), "{dtype}");
            if dtype.starts_with('f') {
                row.set(s![LEN - 1 - place], f64::NAN)?;
                assert_eq!(found(&row)?, ("NaN NaN".into(), [(LEN - 1 - place) as i64; 2]));
            }
        }
    }
    Ok(())
}
