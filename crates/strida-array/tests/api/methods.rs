//! `accumulate`, `reduceat`, `at` and the arg-reductions, against naive models.

use std::fmt;
use std::sync::Arc;

use proptest::prelude::{Strategy, any, prop, prop_assert_eq, proptest};
use strida::dtype::StorageOf;
use strida::prelude::*;
use strida::ufunc::{Action, ErrorState, Loop};
use strida::{Element, ErrorKind, Result, Ufunc, raw};

use crate::layouts::*;

fn hash(total: i32, next: i32) -> i32 {
    total.wrapping_mul(31).wrapping_add(next)
}

/// A ufunc with the model of its loop: one that has only that loop, and one that has kernels.
fn subject(plain: bool) -> (Ufunc, fn(i32, i32) -> i32) {
    if plain { (Ufunc::binary("hash", hash), hash) } else { (ADD.clone(), i32::wrapping_add) }
}

/// For each index of `result`, what `each` makes of its place along `axis` and the input's lane.
fn along<T: Copy, R>(
    values: &[T],
    shape: &[usize],
    axis: usize,
    len: usize,
    each: impl Fn(usize, &dyn Fn(usize) -> T) -> R,
) -> Vec<R> {
    let step: usize = shape[axis + 1..].iter().product();
    let count = shape[..axis].iter().product::<usize>() * len * step;
    let lane = |flat: usize, row: usize| {
        values[(flat / step / len * shape[axis] + row) * step + flat % step]
    };
    (0..count).map(|flat| each(flat / step % len, &|row| lane(flat, row))).collect()
}

fn shapes_with_axis() -> impl Strategy<Value = (Vec<usize>, usize)> {
    let shapes = shapes().prop_filter("has an axis", |shape| !shape.is_empty());
    (shapes, any::<usize>()).prop_map(|(shape, axis)| (shape.clone(), axis % shape.len()))
}

fn buffers() -> impl Strategy<Value = usize> {
    prop::sample::select(&[16, 80, 8192][..])
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn accumulate_runs_in_order(
        (shape, axis) in shapes_with_axis(), from in arrangements(), to in prop::option::of(arrangements()),
        plain in any::<bool>(), buffer in buffers(),
    ) {
        let ((ufunc, f), values) = (subject(plain), numbers(&shape, 1));
        let memory = from.arrange(&shape, &values);
        let (input, step) = (memory.view(), shape[axis + 1..].iter().product::<usize>());
        let mut expected = values.clone();
        for flat in (0..values.len()).filter(|flat| flat / step % shape[axis] > 0) {
            expected[flat] = f(expected[flat - step], values[flat]);
        }
        let accumulate = ufunc.accumulate(&input).axis(axis).dtype("i4");
        let found = with_buffer_size(buffer, || match to {
            None => accumulate.run(),
            Some(to) => {
                let mut out = to.arrange(&shape, &vec![0_i32; values.len()]);
                accumulate.run_into(&mut out.view_mut()).and_then(|()| out.view().copy())
            }
        })?;
        prop_assert_eq!(found.to_vec::<i32>()?, expected);
    }

    #[test]
    fn reduceat_folds_each_run(
        (shape, axis) in shapes_with_axis(), from in arrangements(), plain in any::<bool>(), buffer in buffers(),
        cuts in prop::collection::vec(0..700_i64, 0..12), sorted in any::<bool>(),
    ) {
        let ((ufunc, f), values, len) = (subject(plain), numbers(&shape, 2), shape[axis]);
        let mut cuts: Vec<i64> = cuts.iter().filter_map(|cut| cut.checked_rem(len as i64)).collect();
        if sorted {
            cuts.sort();
        }
        let expected = along(&values, &shape, axis, cuts.len(), |run, lane| {
            let (start, end) = (cuts[run] as usize, cuts.get(run + 1).map_or(len, |&end| end as usize));
            (start + 1..end).map(lane).fold(lane(start), f)
        });
        let memory = from.arrange(&shape, &values);
        let input = memory.view();
        let found = with_buffer_size(buffer, || ufunc.reduceat(&input, &cuts).axis(axis).dtype("i4").run())?;
        prop_assert_eq!(found.to_vec::<i32>()?, expected);
    }

    #[test]
    fn at_applies_every_repeat(
        (shape, axis) in shapes_with_axis(), to in arrangements(), from in arrangements(), plain in any::<bool>(),
        buffer in buffers(), picks in prop::collection::vec(-700..700_i64, 0..24), narrow in any::<u8>(),
    ) {
        let ((ufunc, f), mut expected, len) = (subject(plain), numbers(&shape, 3), shape[axis] as i64);
        let most = 4000 * shape[axis] / expected.len().max(1) + 1;
        let picks: Vec<i64> = picks.iter().filter_map(|pick| pick.checked_rem(len)).take(most).collect();
        let mut selected = shape.clone();
        selected[axis] = picks.len();
        let own = narrowed(&selected, if narrow < 128 { 0 } else { narrow });
        let values = numbers(&own, 4);
        let (mut target, source) = (to.arrange(&shape, &expected), from.arrange(&own, &values));
        for mut index in indices(&selected) {
            let value = values[position(&index, &own)];
            index[axis] = picks[index[axis]].rem_euclid(len) as usize;
            let place = position(&index, &shape);
            expected[place] = f(expected[place], value);
        }
        let mut index = vec![strida::Index::from(..); axis];
        index.push((&picks).into());
        with_buffer_size(buffer, || ufunc.at(&mut target.view_mut(), &index, source.view()))?;
        prop_assert_eq!(target.view().to_vec::<i32>()?, expected);
    }

    #[test]
    fn the_first_nan_or_extreme_wins(
        (shape, axis) in shapes_with_axis(), from in arrangements(), buffer in buffers(), nans in -520..-480,
    ) {
        let values: Vec<f32> = numbers(&shape, 5).iter().map(|&n| if n < nans { f32::NAN } else { (n / 16) as f32 }).collect();
        let first = |len: usize, lane: &dyn Fn(usize) -> f32| {
            let least = (0..len).map(lane).fold(f32::INFINITY, f32::min);
            (0..len).find(|&i| lane(i).is_nan()).or((0..len).find(|&i| lane(i) == least)).map(|i| i as i64)
        };
        let expected = along(&values, &shape, axis, 1, |_, lane| first(shape[axis], lane));
        let expected = expected.into_iter().collect::<Option<Vec<_>>>().filter(|_| shape[axis] > 0);
        let memory = from.arrange(&shape, &values);
        let found = with_buffer_size(buffer, || memory.view().argmin(axis));
        prop_assert_eq!(found.ok().map(|found| found.to_vec::<i64>().unwrap()), expected);
        let overall = with_buffer_size(buffer, || memory.view().argmin(..)).ok();
        prop_assert_eq!(overall.map(|found| found.item::<i64>().unwrap()), first(values.len(), &|i| values[i]));
    }
}

#[test]
fn threads_find_the_first_of_equal_extremes() -> Result<()> {
    for shape in [[1, 800_000], [100_000, 8], [400, 2000]] {
        let mut a = strida::zeros(shape, "f8")?;
        let (rows, columns) = (shape[0] as i64, shape[1] as i64);
        a.set(s![rows * 3 / 4.., columns * 3 / 4..], 1)?;
        a.set(s![rows / 8, -1], 1)?;
        let down = a.argmax(0)?.to_vec::<i64>()?;
        assert_eq!([down[0], down[shape[1] - 2], down[shape[1] - 1]], [0, rows * 3 / 4, rows / 8]);
        assert_eq!(a.argmax(1)?.at::<i64>(-1)?, columns * 3 / 4);
    }
    Ok(())
}

#[test]
fn runs_have_the_same_bits_however_they_are_read() -> Result<()> {
    let values: Vec<f32> = numbers(&[6000], 6).iter().map(|&n| n as f32 * 0.1).collect();
    let mut cuts = vec![0_i64];
    for len in (0..300).map(|run| 1 + run % 11).chain([31, 32, 33, 100, 17, 1500]) {
        cuts.push(cuts[cuts.len() - 1] + len);
    }
    let a = Array::from_vec(values.clone(), [6000])?;
    let sum = |(run, &start): (usize, &i64)| {
        let run = &values[start as usize..cuts.get(run + 1).map_or(6000, |&end| end as usize)];
        let pairwise = || strida::asarray(run)?.sum(..)?.item::<f32>();
        if run.len() > 32 { pairwise() } else { Ok(run[1..].iter().fold(run[0], |a, b| a + b)) }
    };
    let expected = cuts.iter().enumerate().map(sum).collect::<Result<Vec<_>>>()?;
    for (dtype, buffer) in [("f4", 8192), (">f4", 8192), (">f4", 16), (">f4", 80)] {
        let a = a.astype(dtype)?;
        let found = with_buffer_size(buffer, || ADD.reduceat(&a, &cuts).run())?;
        assert_eq!(found.to_vec::<f32>()?, expected, "{dtype} in buffers of {buffer}");
    }
    let halves = ADD.reduceat(&strida::ones(5000, "f2")?, [0]).run()?;
    assert_eq!(halves.astype("f8")?.to_vec::<f64>()?, [5000.0]);
    Ok(())
}

#[test]
fn a_bad_index_writes_nothing() -> Result<()> {
    for (len, dtype) in [(2, "int64"), (50, "int64"), (2, "i2")] {
        let mut target = strida::zeros(len, "f8")?;
        let picks = array![0, 1, 0, 1, 0, 1, -1, -2, len].astype(dtype)?;
        assert_eq!(ADD.at(&mut target, s![&picks], 1.0).unwrap_err().kind(), ErrorKind::Index);
        assert_eq!(target.to_vec::<f64>()?, vec![0.0; len as usize]);
    }
    Ok(())
}

#[test]
fn overlapping_operands_are_read_as_they_were() -> Result<()> {
    type Method = fn(&ArrayRef, &mut ArrayRef) -> Result<()>;
    let cases: [(usize, Method, [i64; 5]); 5] = [
        (0, |a, out| ADD.accumulate(a).run_into(out), [1, 4, 4, 6, 5]),
        (1, |a, out| ADD.accumulate(a).run_into(out), [1, 1, 4, 4, 6]),
        (1, |a, out| ADD.reduceat(a, a).run_into(out), [1, 3, 2, 4, 2]),
        (0, |a, out| ADD.at(out, s![a], a), [1, 4, 2, 5, 5]),
        (
            0,
            |a, out| {
                MATMUL
                    .call((a.reshape([2, 2])?, a.reshape([2, 2])?))
                    .out(&mut out.reshape_mut([2, 2])?)
                    .run()
            },
            [1, 9, 0, 4, 5],
        ),
    ];
    for (shift, method, expected) in cases {
        let mut data = [1_i64, 3, 0, 2, 5];
        let (first, four) = (data.as_mut_ptr(), raw::Layout::new(&[4], &[8])?);
        // SAFETY: both lie inside `data`, which is not otherwise used while they live.
        let (input, mut output) = unsafe {
            let input = raw::view(first.cast(), four.clone(), DType::of::<i64>());
            (input, raw::view_mut(first.add(shift).cast(), four, DType::of::<i64>(), true))
        };
        method(&input, &mut output)?;
        assert_eq!(data, expected);
    }
    Ok(())
}

#[test]
fn overflow_is_reported_and_comparing_nan_is_not() {
    let (huge, nans) = (array![f64::MAX, f64::MAX], array![1.0, f64::NAN, 2.0]);
    ErrorState::all(Action::Error).scope(|| {
        let overflows = [
            huge.cumsum(0).err(),
            ADD.reduceat(&huge, [0]).run().err(),
            ADD.at(&mut huge.clone(), s![[0_i64]], f64::MAX).err(),
        ];
        assert_eq!(
            overflows.map(|error| error.map(|error| error.kind())),
            [Some(ErrorKind::FloatingPoint); 3]
        );
        MAXIMUM.accumulate(&nans).run().unwrap();
        MAXIMUM.reduceat(&nans, [0]).run().unwrap();
        MAXIMUM.at(&mut nans.clone(), s![[1_i64]], 0.0).unwrap();
    });
}

/// Text that holds a share of a token, so that leaks and double drops show in its count.
#[derive(Clone, Default)]
struct Word(String, Option<Arc<()>>);

impl Element for Word {
    const NAME: &'static str = "word";
    const STORAGE: StorageOf<Self> = StorageOf::owning();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str(&self.0)
    }

    fn compare(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.0.cmp(&other.0))
    }
}

#[test]
fn a_dtype_that_owns_resources_needs_only_elementwise_loops() -> Result<()> {
    for (ufunc, sign) in [(&ADD, "+"), (&MULTIPLY, "")] {
        ufunc.add_loop(Loop::binary(move |a: Word, b: Word| {
            Word(format!("{}{sign}{}", a.0, b.0), b.1)
        }))?;
    }
    let token = Arc::new(());
    let words =
        |texts: &str| texts.split(' ').map(|text| Word(text.into(), Some(token.clone()))).collect();
    let text = |array: &ArrayRef| {
        array.to_vec::<Word>().unwrap().iter().map(|word| &*word.0).collect::<Vec<_>>().join(" ")
    };
    let mut a = Array::from_vec(words("a d c b"), [4])?;
    assert_eq!(text(&a.cumsum(0)?), "a a+d a+d+c a+d+c+b");
    assert_eq!(text(&ADD.reduceat(&a, [0, 3, 1]).run()?), "a+d+c b d+c+b");
    assert_eq!(a.argmax(0)?.item::<i64>()?, 1);
    let square = a.reshape([2, 2])?.into_owned()?;
    assert_eq!(text(&strida::matmul(&square, &square)?), "aa+dc ad+db ca+bc cd+bb");
    ADD.at(&mut a, s![[0, 0]], square.index_axis(0, 1)?)?;
    assert_eq!(text(&a), "a+c+b d c b");
    drop((a, square));
    assert_eq!(Arc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn short_runs_of_a_large_array_are_all_summed() -> Result<()> {
    let starts: Vec<i64> = (0..70_000).step_by(7).collect();
    let sums = ADD.reduceat(&strida::arange(0, 70_000, 1)?, &starts).run()?;
    assert!(sums.iter::<i64>()?.eq(starts.iter().map(|start| 7 * start + 21)));
    Ok(())
}
