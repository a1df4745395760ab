//! Fused expressions against the same calls made one at a time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{Arg, ErrorKind, Number, Result, Ufunc};

/// Values of every sign and size, which repeat only after thousands.
fn noise(shape: &[usize], seed: usize) -> Array {
    let value = |i: usize| ((i + seed * 131) * 7919 % 10007) as f64 / 317.0 - 11.0;
    Array::from_vec((0..shape.iter().product()).map(value).collect(), shape).unwrap()
}

/// All that must agree. A NaN's payload need not, and the text of a float gives its bits.
fn described(array: &ArrayRef) -> (String, Vec<(usize, isize)>, Vec<String>) {
    let axes = array.shape().iter().zip(array.strides());
    let axes = axes.map(|(&len, &step)| (len, if len > 1 && array.size() > 0 { step } else { 0 }));
    let wide = if array.dtype().kind().is_inexact() { "c16" } else { "U40" };
    let wide = array.astype(wide).unwrap();
    let values = match wide.to_vec::<strida::c128>() {
        Ok(numbers) => numbers.iter().map(|z| format!("{z:?}")).collect(),
        Err(_) => wide.to_strings().unwrap(),
    };
    (array.dtype().to_string(), axes.collect(), values)
}

#[track_caller]
fn assert_same(fused: Result<Array>, eager: Result<Array>) {
    let outcome = |result: Result<Array>| result.map(|a| described(&a)).map_err(|e| e.kind());
    assert_eq!(outcome(fused), outcome(eager));
}

const DTYPES: [&str; 10] = ["f8", "f8", "f4", "f2", "i4", "i1", "uint64", "?", ">f8", "c8"];
const SHAPES: [[usize; 3]; 7] =
    [[2, 3, 4], [1, 1, 301], [1, 70, 3], [3, 2, 37], [19, 1, 17], [2, 0, 3], [40, 3, 2]];
const NUMBERS: [Number; 5] =
    [Number::Int(2), Number::Int(-3), Number::Int(300), Number::Float(0.5), Number::Bool(true)];

/// An array that broadcasts to `shape`, in some dtype and memory order.
fn leaf(shape: [usize; 3], [dtype, stretched, order, seed]: [usize; 4]) -> Result<Array> {
    let shape: Vec<_> =
        (0..3).map(|i| if stretched % 16 == 1 << i { 1 } else { shape[i] }).collect();
    let shape = if stretched % 16 > 12 { &shape[stretched % 16 - 12..] } else { &shape };
    let dtype = DTYPES[dtype % DTYPES.len()];
    let order = if order % 3 == 0 { Order::F } else { Order::C };
    noise(shape, seed).astype_with(dtype, order, Casting::Unsafe)
}

enum Eager<'a> {
    Number(Number),
    Array(CowArray<'a>),
}

impl Eager<'_> {
    fn arg(&self) -> Arg<'_> {
        match self {
            Self::Number(number) => number.to_arg(),
            Self::Array(array) => array.to_arg(),
        }
        .unwrap()
    }
}

/// Adds one operation on earlier values, both ways. One that fails must fail alike, and is left out.
fn grow<'a>(values: &mut Vec<(Expr<'a>, Eager<'a>)>, [kind, picks @ ..]: [usize; 4]) {
    // Recent values are likelier, which makes chains.
    let [a, b, c] =
        picks.map(|pick| &values[values.len() - 1 - pick % values.len() % (2 + pick / 64)]);
    let common = [&ADD, &MULTIPLY, &SUBTRACT, &DIVIDE, &LESS, &MAXIMUM];
    let (fused, eager) = match kind % 8 {
        0 => (a.0.r#where(&b.0, &c.0), strida::r#where(a.1.arg(), b.1.arg(), c.1.arg())),
        1 => {
            let dtype = DTYPES[kind / 8 % DTYPES.len()];
            (a.0.astype(dtype), a.1.arg().to_array().and_then(|array| array.astype(dtype)))
        }
        2 if kind % 16 == 2 => {
            (a.0.clip(&b.0, &c.0), strida::clip(a.1.arg(), b.1.arg(), c.1.arg()))
        }
        choice => {
            let ufunc = if choice < 5 { ALL[kind / 8 % ALL.len()] } else { common[kind / 8 % 6] };
            let inputs = &[a, b, c][..ufunc.nin()];
            let exprs: Vec<_> = inputs.iter().map(|input| input.0.clone()).collect();
            let call = ufunc.call(inputs.iter().map(|input| input.1.arg()).collect::<Vec<_>>());
            let eager =
                if ufunc.nout() == 1 { call.run() } else { call.run_pair().map(|pair| pair.1) };
            (Expr::apply_many(ufunc, exprs).pop().unwrap(), eager)
        }
    };
    match eager {
        Ok(array) => values.push((fused, Eager::Array(array.into()))),
        Err(error) => {
            assert_eq!(fused.eval().err().map(|e| e.kind()), Some(error.kind()), "{error}")
        }
    }
}

#[test]
fn random_expressions_match_eager_evaluation() {
    let cases = std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    };
    let choices = |count| prop::collection::vec([0..1000_usize, 0..1000, 0..1000, 0..1000], count);
    let strategy = (0..SHAPES.len(), choices(3..4), choices(1..9), 0..8_usize, 0..4_usize);
    let check = |(shape, leaves, steps, axes, reducer): (usize, Vec<_>, Vec<_>, usize, usize)| {
        let arrays: Vec<_> =
            leaves.iter().map(|&choice| leaf(SHAPES[shape], choice).unwrap()).collect();
        let number = NUMBERS[leaves[0][3] % NUMBERS.len()];
        let mut values = vec![(Expr::new(number), Eager::Number(number))];
        for (array, choice) in arrays.iter().zip(&leaves) {
            let flipped = array.slice(s![..;-1]).ok().filter(|_| choice[3] % 4 == 0);
            let view = flipped.unwrap_or_else(|| array.view());
            values.push((Expr::new(view.clone()), Eager::Array(view.into())));
        }
        steps.into_iter().for_each(|step| grow(&mut values, step));
        let (exprs, eager): (Vec<_>, Vec<_>) = values.drain(4..).unzip();
        let together = Expr::eval_many(&exprs).unwrap();
        for (fused, eager) in together.iter().zip(&eager) {
            assert_eq!(described(fused), described(&eager.arg().to_array().unwrap()));
        }
        if let (Some(expr), Some(Eager::Array(array))) = (exprs.last(), eager.last()) {
            assert_eq!(described(&expr.eval().unwrap()), described(array));
            let axes: Vec<_> = (0..array.ndim()).filter(|axis| axes >> axis & 1 == 1).collect();
            let ufunc = [&ADD, &ADD, &MAXIMUM, &SUBTRACT][reducer];
            assert_same(
                expr.reduce(ufunc).axes(&axes[..]).run(),
                ufunc.reduce(array).axes(&axes[..]).run(),
            );
        }
        Ok(())
    };
    let quiet = ErrorState::all(Action::Ignore);
    quiet.scope(|| TestRunner::new(config).run(&strategy, check)).unwrap();
}

#[test]
fn long_reductions_have_the_bits_of_the_stored_ones() -> Result<()> {
    for shape in [[1, 1, 20_011], [1, 5003, 3], [1, 9, 2100], [130, 5, 7], [1, 150, 150]] {
        let a = noise(&shape, 1).astype("f4")?;
        let row = noise(&shape[2..], 2).astype("f4")?;
        for a in [a.astype_with("f4", Order::F, Casting::No)?, a] {
            let (fused, stored) = ((a.lazy() - &row) * &a, strida::multiply(&(&a - &row), &a)?);
            for axes in [&[1][..], &[2], &[0, 2], &[0, 1, 2]] {
                assert_same(fused.sum(axes), stored.sum(axes));
            }
            assert_same(fused.mean(keepdims(1)), stored.mean(keepdims(1)));
        }
    }
    Ok(())
}

#[test]
fn reductions_take_their_options() -> Result<()> {
    let (a, mask) = (noise(&[20, 30], 1), strida::greater(noise(&[30], 2), 0)?);
    let (fused, stored) = (a.lazy().sin(), strida::sin(&a)?);
    for ufunc in [&ADD, &MINIMUM, &SUBTRACT] {
        let [fused, eager] = [fused.reduce(ufunc), ufunc.reduce(&stored)]
            .map(|reduce| reduce.axes(1).mask(&mask).initial(0.25).dtype("f4").run());
        assert_same(fused, eager);
    }
    let mut out = strida::zeros(30, "f8")?;
    fused.reduce(&MAXIMUM).run_into(&mut out)?;
    assert_same(Ok(out), stored.max(0));
    assert_eq!(fused.reduce(&ADD).explain()?.operands[1].shape, [30]);
    assert_same(a.lazy().min(..), a.min(..));
    Ok(())
}

#[test]
fn large_results_are_right_when_streamed_tiled_and_split() -> Result<()> {
    let (a, b) = (noise(&[300, 300], 1), noise(&[300, 300], 2));
    let fused = (a.lazy() * b.t() + 1).eval()?;
    assert_eq!(fused.to_vec::<f64>()?, (&a * b.t() + 1).to_vec::<f64>()?);

    // Over 16 MiB, in rows that start off a cache line.
    let (column, row) = (noise(&[60, 1], 3).astype("c16")?, noise(&[17_501], 4).astype("c16")?);
    let mut out = strida::zeros([60, 17_501], "c16")?;
    (column.lazy() + &row).eval_into(&mut out)?;
    assert!(out.as_slice::<strida::c128>()? == (&column + &row).as_slice::<strida::c128>()?);
    Ok(())
}

#[test]
fn eval_into_broadcasts_casts_and_checks() -> Result<()> {
    let (a, mut out) = (array![1.5, 2.5], strida::zeros([2, 2], "f4")?);
    (a.lazy() * 2).eval_into(&mut out)?;
    assert_eq!(out.to_vec::<f32>()?, [3.0, 5.0, 3.0, 5.0]);
    let kind = |mut out: Array| (a.lazy() * 2).eval_into(&mut out).unwrap_err().kind();
    assert_eq!(kind(array![1, 2]), ErrorKind::Cast);
    assert_eq!(kind(array![1.0]), ErrorKind::Broadcast);
    Ok(())
}

#[test]
fn shared_and_repeated_parts_are_computed_once() -> Result<()> {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let counted =
        Ufunc::unary("counted", |x: f64| x + CALLS.fetch_add(1, Ordering::Relaxed) as f64 * 0.0);
    let (matrix, row) = (noise(&[50, 20], 1), noise(&[20], 2));
    let twice = Expr::apply(&counted, &matrix) * Expr::apply(&counted, &matrix);
    let result = (twice + Expr::apply(&counted, &row)).eval()?;
    assert_eq!(CALLS.load(Ordering::Relaxed), 1000 + 20);
    assert_same(Ok(result), Ok(&matrix * &matrix + &row));
    Ok(())
}

#[test]
fn deep_and_wide_expressions_need_no_stack_and_few_registers() -> Result<()> {
    let a = array![1_i64, 2];
    let mut deep = a.lazy();
    (0..20_000).for_each(|_| deep += &a);
    assert_eq!(deep.eval()?.to_vec::<i64>()?, [20_001, 40_002]);

    let wide = (0..500).fold(a.lazy(), |sum, factor| sum + a.lazy() * factor);
    assert_eq!(wide.eval()?.to_vec::<i64>()?, [124_751, 249_502]);
    assert_eq!(wide.explain()?.passes[0].registers.len(), 3);

    let doubled = (0..60).fold(a.lazy(), |half, _| &half + &half);
    assert_eq!(doubled.eval()?.to_vec::<i64>()?, [1 << 60, 1 << 61]);
    Ok(())
}

#[test]
fn exceptions_are_reported_under_each_ufuncs_name_in_order() -> Result<()> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let state = ErrorState::all(Action::call(move |report| {
        log.lock().unwrap().push(report.to_string());
        Ok(())
    }));
    let a = Array::from_vec((0..1000).map(|i| f64::from(i % 3 - 1)).collect(), 1000)?;
    let expr = (a.lazy().sqrt().less(0) + a.lazy().abs().log()).astype("f4") * 1e300;
    state.scope(|| expr.sum(..))?;
    let expected = [
        "invalid value encountered in sqrt",
        "divide by zero encountered in log",
        "overflow encountered in multiply",
        "invalid value encountered in multiply",
    ];
    assert_eq!(*heard.lock().unwrap(), expected);

    let whole = array![1, 0];
    let error = (whole.lazy().floor_divide(&whole) + 1).eval().unwrap_err();
    assert_eq!(error.to_string(), strida::floor_divide(&whole, &whole).unwrap_err().to_string());
    Ok(())
}

#[test]
fn rounding_between_other_steps_gives_what_it_does_alone() -> Result<()> {
    for dtype in ["f4", "f8"] {
        let a = (strida::arange(-150, 151, 1)? / 4).astype(dtype)?;
        assert_same(((a.lazy() * 2).rint() * 3).eval(), Ok((&a * 2).rint()? * 3));
        assert_same(((a.lazy() * 2).floor() * 3).eval(), Ok((&a * 2).floor()? * 3));
    }
    Ok(())
}

#[test]
fn strings_and_times_fuse() -> Result<()> {
    let (words, pick) = (Array::from_strs(&["a", "bcd"], 2)?, array![true, false]);
    let joined = pick.lazy().r#where(words.lazy() + "!", &words).eval();
    assert_same(joined, strida::r#where(&pick, &words + "!", &words));

    let days = Array::from_strs(&["2020-01-01", "2021-01-01"], 2)?;
    let (fused, eager) = (days.lazy().astype("M8[D]"), days.astype("M8[D]")?);
    assert_same((&fused + 1 - &fused).eval(), Ok(&eager + 1 - &eager));
    assert_eq!(days.lazy().astype("M8").eval().unwrap_err().kind(), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn bad_expressions_fail_when_they_are_evaluated() {
    let a = array![1, 2, 3];
    assert_same((a.lazy() + array![1, 2]).eval(), strida::add(&a, array![1, 2]));
    assert!(a.lazy().astype("nonsense").eval().is_err());
    assert!(Expr::apply(&DIVMOD, (&a, 2)).eval().unwrap_err().to_string().contains("apply_many"));
    assert!(Expr::apply(&ADD, &a).eval().unwrap_err().to_string().contains("takes 2 inputs"));
}

#[test]
fn explain_shows_the_program() -> Result<()> {
    let (a, row) = (strida::zeros([4, 100], "i4")?, strida::zeros(100, "f8")?);
    let text = (a.lazy() * row.lazy().exp() + 1).explain()?.to_string();
    let lines = text.lines().map(|line| line.split("   ").next().unwrap_or(line).trim());
    let expected = "pass 0: (100,), 100 elements at a time; one loop
        x0 = float64 (100,)
        r0 = exp(x0)
        result r0
        pass 1: (4, 100), 400 elements at a time; strided loop
        x0 = int32 (4, 100)
        x1 = float64 (100,), from pass 0
        c0 = float64 1.0
        r0 = cast(x0)
        r1 = multiply(r0, x1)
        r0 = add(r1, c0)
        result r0";
    assert_eq!(lines.collect::<Vec<_>>(), expected.lines().map(str::trim).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn clip_takes_bounds_beyond_the_dtype() {
    let a = array![1_u8, 100, 200];
    for (low, high) in [(-5, 300), (-5, 150), (50, 300), (50, 150), (300, 400)] {
        assert_same(a.lazy().clip(low, high).eval(), strida::clip(&a, low, high));
    }
}
