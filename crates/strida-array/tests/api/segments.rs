//! Steps that run in vector registers, against the same calls made one at a time.

use std::process::Command;
use std::sync::{Arc, Mutex};

use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{Result, Ufunc};

const DTYPES: [&str; 6] = ["f4", "f8", "i4", "int64", "uint32", "uint64"];

/// Values that tell the operations and the orders of their operands apart.
fn awkward(shape: &[usize], seed: usize, dtype: &str) -> Result<Array> {
    const FLOATS: [f64; 7] = [0.0, -0.0, f64::NAN, f64::INFINITY, 1.0, -1.0, 1e-40];
    let pick = |i: usize| (i + 1) * (2 * seed + 7919) % 10007;
    let (count, dtype) = (shape.iter().product(), dtype.parse::<DType>()?);
    if dtype.kind().is_inexact() {
        let value = |i| FLOATS.get(pick(i) % 23).copied().unwrap_or(pick(i) as f64 / 31.7 - 99.0);
        return Array::from_vec((0..count).map(value).collect(), shape)?.astype(dtype);
    }
    let value =
        |i| (pick(i) as i64 % 7 - 3).wrapping_shl(pick(i) as u32 % 5 * 15) + pick(i) as i64 % 2;
    Array::from_vec((0..count).map(value).collect(), shape)?.astype(dtype)
}

/// The text of a number gives its bits, but for a NaN's payload.
fn text(array: &ArrayRef) -> (String, Vec<String>) {
    let values = match array.dtype().kind().is_inexact() {
        true => {
            array.astype("f8").unwrap().iter::<f64>().unwrap().map(|x| format!("{x:?}")).collect()
        }
        false => {
            array.astype("int64").unwrap().iter::<i64>().unwrap().map(|n| n.to_string()).collect()
        }
    };
    (array.dtype().to_string(), values)
}

/// A step that leaves `array` as it is, and in the accumulator.
fn held(array: &Array) -> Expr<'_> {
    if array.dtype().holds::<bool>() { array.lazy() } else { array.lazy() * 1 }
}

#[test]
fn each_operation_takes_each_input_from_the_accumulator() -> Result<()> {
    let ufuncs: [&Ufunc; 20] = [
        &ADD,
        &SUBTRACT,
        &MULTIPLY,
        &DIVIDE,
        &MAXIMUM,
        &MINIMUM,
        &strida::ufuncs::CLIP,
        &NEGATIVE,
        &ABSOLUTE,
        &SQUARE,
        &SQRT,
        &LESS,
        &LESS_EQUAL,
        &GREATER,
        &GREATER_EQUAL,
        &EQUAL,
        &NOT_EQUAL,
        &BITWISE_AND,
        &BITWISE_OR,
        &BITWISE_XOR,
    ];
    for dtype in DTYPES {
        let inputs =
            [awkward(&[150], 1, dtype)?, awkward(&[150], 2, dtype)?, awkward(&[150], 3, dtype)?];
        for ufunc in ufuncs.into_iter().chain([&INVERT]) {
            let inputs = &inputs[..ufunc.nin()];
            let eager =
                ufunc.call(inputs.iter().map(|x| x.to_arg().unwrap()).collect::<Vec<_>>()).run();
            for in_accumulator in 0..=inputs.len() {
                let lazy = |(at, x)| if at == in_accumulator { held(x) } else { x.lazy() };
                let fused =
                    Expr::apply(ufunc, inputs.iter().enumerate().map(lazy).collect::<Vec<_>>());
                let [fused, eager] =
                    [&fused.eval(), &eager].map(|it| it.as_ref().ok().map(|it| text(it)));
                assert_eq!(fused, eager, "{} of {dtype}, holding {in_accumulator}", ufunc.name());
            }
        }
    }
    Ok(())
}

#[test]
fn masks_combine_select_and_are_stored() -> Result<()> {
    for dtype in DTYPES {
        let (a, b) = (awkward(&[150], 1, dtype)?, awkward(&[150], 2, dtype)?);
        // Any byte but zero is true.
        let bytes = awkward(&[150], 3, "u1")?;
        let (flags, above) = (bytes.view_as("?")?.to_owned(), strida::greater(&a, &b)?);
        let mask = (!a.lazy().greater(&b) & &flags) | a.lazy().equal(&b);
        let eager = (!&above & &flags) | strida::equal(&a, &b)?;
        assert_eq!(text(&mask.eval()?), text(&eager));
        let chosen = text(&strida::r#where(&eager, &a, &b)?);
        assert_eq!(text(&mask.r#where(&a, &b).eval()?), chosen);
        assert_eq!(text(&mask.r#where(held(&a), &b).eval()?), chosen);
        assert_eq!(text(&mask.r#where(&a, held(&b)).eval()?), chosen);
        assert_eq!(text(&(&mask * &a).eval()?), text(&(&eager * &a)));
    }
    Ok(())
}

#[test]
fn casts_load_and_store_the_accumulator() -> Result<()> {
    for from in ["?", "u1", "i2", "i4", "int64", "f4", "f8"] {
        let a = awkward(&[150], 1, from)?;
        for to in ["f4", "f8", "int64"].into_iter().filter(|to| *to != "int64" || from == "i4") {
            let eager = a.astype(to)?;
            for source in [a.lazy(), held(&a)] {
                let cast = source.astype(to);
                assert_eq!(text(&cast.eval()?), text(&eager), "{from} to {to}");
                let wide = (cast.astype("f8") - &cast).eval()?;
                assert_eq!(text(&wide), text(&(eager.astype("f8")? - &eager)), "{from} to {to}");
            }
        }
    }
    Ok(())
}

fn formula<'a>(a: Expr<'a>, b: Expr<'a>) -> Expr<'a> {
    let shared = &a - &b;
    (&a * 3 + &b * 4 - &a * &b) * (&shared + 1) - &shared * &shared + (&b - 2 * &a)
}

fn eager_formula(a: &ArrayRef, b: &ArrayRef) -> Array {
    let shared = a - b;
    (a * 3 + b * 4 - a * b) * (&shared + 1) - &shared * &shared + (b - 2 * a)
}

#[test]
fn rows_of_every_length_are_written_whole_and_no_further() -> Result<()> {
    for dtype in ["f4", "f8"] {
        let (a, b) = (awkward(&[2, 700], 1, dtype)?, awkward(&[2, 700], 2, dtype)?);
        let whole = eager_formula(&a, &b);
        for len in (1..=150).chain([257, 511, 600, 697]) {
            let part = &s![.., 1..1 + len];
            let (mut out, mut expected) = (b.to_owned(), b.to_owned());
            formula(Expr::new(a.slice(part)?), Expr::new(b.slice(part)?))
                .eval_into(&mut out.slice_mut(part)?)?;
            expected.slice_mut(part)?.assign(whole.slice(part)?)?;
            let same = strida::array_equal_nan(&out, &expected)?;
            assert!(same, "{len} of {dtype}");
        }
    }
    Ok(())
}

#[test]
fn strided_reversed_and_broadcast_operands_are_staged() -> Result<()> {
    for width in [20, 300, 1100] {
        let (a, column) = (awkward(&[3, 2 * width], 1, "f8")?, awkward(&[3, 1], 2, "f8")?);
        let (every_other, reversed) = (a.slice(s![.., ..;2])?, a.slice(s![.., ..;-2])?);
        for b in [&reversed, &column.view(), &a.slice(s![0, ..width])?] {
            let mut out = strida::zeros([3, 2 * width], "f8")?;
            formula(every_other.lazy(), b.lazy()).eval_into(&mut out.slice_mut(s![.., 1..;2])?)?;
            assert_eq!(text(&out.slice(s![.., 1..;2])?), text(&eager_formula(&every_other, b)));
            assert_eq!(strida::count_nonzero(out.slice(s![.., ..;2])?, ..)?.item::<i64>()?, 0);
        }
    }
    Ok(())
}

#[test]
fn each_operand_has_rows_of_its_own_spacing_or_one_element_in_each() -> Result<()> {
    for width in [17, 38, 75, 300] {
        let (a, wider) = (awkward(&[5, width], 1, "f8")?, awkward(&[5, width + 3], 2, "f8")?);
        let upward = wider.slice(s![..;-1, 2..-1])?;
        for dtype in ["?", "u1", "i2", "i4", "int64", "f4", "f8"] {
            let (column, narrow) =
                (awkward(&[5, 1], 3, dtype)?, awkward(&[5, width + 1], 4, dtype)?);
            let narrow = narrow.slice(s![.., 1..])?;
            let fused = (column.lazy() - upward.lazy() * &column) / &column + narrow.lazy() * &a;
            let eager = (&column - &upward * &column) / &column + &narrow * &a;
            assert_eq!(text(&fused.eval()?), text(&eager), "{width} of {dtype}");
            let fused = column.lazy().r#where(a.lazy() * 2, &upward).clip(&column, 50);
            let eager = strida::clip(strida::r#where(&column, &a * 2, &upward)?, &column, 50)?;
            assert_eq!(text(&fused.eval()?), text(&eager), "{width} of {dtype}");
        }
    }
    Ok(())
}

#[test]
fn a_mask_that_waits_in_a_cell_still_selects_and_is_stored() -> Result<()> {
    for (dtype, len) in
        DTYPES.into_iter().flat_map(|dtype| [19, 38, 75, 150].map(|len| (dtype, len)))
    {
        let (a, b) = (awkward(&[len], 1, dtype)?, awkward(&[len], 2, dtype)?);
        let (mask, eager) = (a.lazy().not_equal(&b), strida::not_equal(&a, &b)?);
        let chosen = text(&strida::r#where(&eager, &a * 3, &b)?);
        assert_eq!(text(&mask.r#where(a.lazy() * 3, &b).eval()?), chosen);
        assert_eq!(text(&(!&mask).r#where(&b, a.lazy() * 3).eval()?), chosen);
        let both = (&mask & a.lazy().not_equal(1)) | b.lazy().equal(0);
        assert_eq!(text(&both.eval()?), text(&((&eager & a.not_equal(1)?) | b.equal(0)?)));
    }
    Ok(())
}

#[test]
fn a_target_may_be_an_input_or_overlap_one_while_exceptions_are_watched() -> Result<()> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let state = ErrorState::all(Action::call(move |report| {
        log.lock().unwrap().push(report.to_string());
        Ok(())
    }));
    for shifts in [[1, 1], [0, 1], [0, 2]] {
        let mut start = strida::linspace(1.0, 2.0, 5002)?;
        start.set(s![4000], 0.0)?;
        let [a, b] = shifts.map(|shift| start.slice(s![shift..shift + 5000]).unwrap());
        let expected = 1.0 / &a + &b;
        let shared = start.to_owned().into_shared();
        // SAFETY: nothing borrows the elements, and the engine allows its operands to overlap.
        let mut whole = unsafe { shared.view_mut_unchecked() };
        let [a, b] = shifts.map(|shift| shared.slice(s![shift..shift + 5000]).unwrap());
        state
            .clone()
            .scope(|| (1.0 / a.lazy() + &b).eval_into(&mut whole.slice_mut(s![1..-1])?))?;
        assert_eq!(text(&shared.slice(s![1..-1])?), text(&expected), "{shifts:?}");
        assert_eq!(
            std::mem::take(&mut *heard.lock().unwrap()),
            ["divide by zero encountered in divide"]
        );
    }
    Ok(())
}

#[test]
fn a_cached_program_serves_other_numbers_and_shapes_but_no_other_structure() -> Result<()> {
    for (len, factor, dtype) in
        [(40, 2, "f8"), (1, 3, "f8"), (90, 5, "f8"), (40, 2, "f4"), (40, 2, "i2")]
    {
        let a = awkward(&[len], 1, dtype)?;
        for b in
            [awkward(&[len], 2, dtype)?, awkward(&[1], 2, dtype)?, awkward(&[2, len], 2, dtype)?]
        {
            assert_eq!(text(&(a.lazy() * factor - &b).eval()?), text(&(&a * factor - &b)));
            assert_eq!(text(&(b.lazy() - a.lazy() * factor).eval()?), text(&(&b - &a * factor)));
            assert_eq!(text(&(a.lazy() * factor + &b).eval()?), text(&(&a * factor + &b)));
        }
    }
    Ok(())
}

/// The tests above see only the best backend's interpreter.
#[test]
fn the_narrower_vector_backends_pass_these_tests_too() {
    if std::env::var_os("STRIDA_BACKEND").is_some() {
        return;
    }
    strida::backend::install();
    for backend in strida::backend::backends().iter().skip(1).filter(|it| it.priority() > 0) {
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output =
            child.arg("segments::").env("STRIDA_BACKEND", backend.name()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}
