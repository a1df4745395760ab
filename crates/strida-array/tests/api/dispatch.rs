//! Promotion and dispatch, against NumPy's recorded answers.

use strida::dtype::{Class, numeric_dtypes};
use strida::prelude::*;
use strida::ufunc::{Loop, Promoter, Resolution};
use strida::{Arg, ErrorKind, Number, Ufunc, c128};

fn letter(result: strida::Result<Vec<Array>>) -> char {
    match result {
        Ok(outputs) => {
            let place = numeric_dtypes().iter().position(|dtype| dtype == outputs[0].dtype());
            char::from(b"?bBhHiIlLefdFD"[place.unwrap()])
        }
        Err(error)
            if matches!(error.kind(), ErrorKind::NoLoop | ErrorKind::Cast | ErrorKind::DType) =>
        {
            '-'
        }
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn every_ufunc_gives_numpys_result_dtype() -> strida::Result<()> {
    let arrays = numeric_dtypes().map(|dtype| strida::ones(2, dtype).unwrap());
    let weak = [Number::from(1), 1.0.into(), c128::I.into()];
    let operands: Vec<Arg<'_>> = arrays
        .iter()
        .map(|a| a.to_arg())
        .chain(weak.iter().map(|n| n.to_arg()))
        .collect::<Result<_, _>>()?;
    let label = |i: usize| {
        arrays.get(i).map_or_else(|| weak[i - 14].class().to_string(), |array| array.dtype().name())
    };
    let (mut wrong, mut names) = (Vec::new(), std::collections::BTreeSet::new());
    for line in include_str!("../generated/dispatch.tsv").lines().skip(1) {
        let [name, method, answers] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let ufunc =
            ALL.iter().find(|ufunc| ufunc.name() == name).unwrap_or_else(|| panic!("no {name}"));
        names.insert(name);
        for (case, expected) in answers.chars().enumerate() {
            let (places, result) = match (method, ufunc.nin()) {
                ("reduce", _) => {
                    (vec![case], ufunc.reduce(&arrays[case]).run().map(|result| vec![result]))
                }
                ("dtype", nin) => {
                    let call = ufunc.call(vec![operands[case / 14].clone(); nin]);
                    (vec![case / 14, case % 14], call.dtype(arrays[case % 14].dtype()).run_all())
                }
                (_, 1) => (vec![case], ufunc.call(&operands[case]).run_all()),
                _ => (
                    vec![case / 17, case % 17],
                    ufunc.call((&operands[case / 17], &operands[case % 17])).run_all(),
                ),
            };
            let got = letter(result);
            if got != expected {
                wrong.push(format!(
                    "{name} {method} {:?}: {got}, not {expected}",
                    places.into_iter().map(label).collect::<Vec<_>>()
                ));
            }
        }
    }
    assert_eq!(names.len(), 86);
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
    Ok(())
}

#[test]
fn a_weak_integer_must_fit_except_in_comparisons_and_true_division() -> strida::Result<()> {
    let bytes = array![0_u8, 255];
    assert_eq!(strida::add(&bytes, 256).unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(strida::add(&bytes, -1).unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(strida::greater(&bytes, -1)?.to_vec::<bool>()?, [true, true]);
    assert_eq!(strida::equal(511, &bytes)?.to_vec::<bool>()?, [false, false]);
    assert_eq!(strida::less(&bytes, u128::MAX)?.to_vec::<bool>()?, [true, true]);
    assert!(strida::equal(array![u64::MAX], u64::MAX)?.item::<bool>()?);
    assert_eq!(strida::equal(array![true], u64::MAX).unwrap_err().kind(), ErrorKind::Overflow);
    assert!(strida::less(i128::MAX - 1, i128::MAX)?.item::<bool>()?);
    assert_eq!(strida::divide(&bytes, -510)?.to_vec::<f64>()?, [0.0, -0.5]);
    Ok(())
}

#[test]
fn scalars_are_strong_and_bare_numbers_are_rounded_first() -> strida::Result<()> {
    let single = array![0.3_f32];
    assert!(strida::equal(&single, 0.3)?.item::<bool>()?);
    assert!(!strida::equal(&single, Scalar::new(0.3_f64))?.item::<bool>()?);
    Ok(())
}

#[test]
fn an_output_does_not_widen_the_loop_but_a_dtype_does() -> strida::Result<()> {
    let (a, mut wide) = (array![100_i8], strida::zeros([2, 1], "int64")?);
    ADD.call((&a, &a)).out(&mut wide).run()?;
    assert_eq!(wide.to_vec::<i64>()?, [-56, -56]);
    assert_eq!(ADD.call((&a, &a)).dtype("int64").run()?.item::<i64>()?, 200);
    assert_eq!(
        ADD.call((array![1.7], 1.7)).dtype("i4").casting(Casting::Unsafe).run()?.item::<i32>()?,
        2
    );
    let signature = [Some(DType::of::<f32>()), None, None];
    assert_eq!(ADD.call((&a, &a)).signature(signature).run()?.item::<f32>()?, 200.0);
    Ok(())
}

#[test]
fn a_refused_call_names_the_fault_and_writes_nothing() {
    let mut a = array![1_i8, 2];
    for (result, kind, words) in [
        (ADD.update(&mut a, 0.5), ErrorKind::Cast, "from float64 to int8"),
        (ADD.update(&mut a, array![[1_i8], [2]]), ErrorKind::Broadcast, "(2, 2)"),
        (ADD.update(&mut a, [1_i8, 2, 3]), ErrorKind::Broadcast, "(2,) and (3,)"),
        (ADD.call((1, 2)).out(&mut a).mask(&array![1]).run(), ErrorKind::DType, "mask"),
    ] {
        let error = result.unwrap_err();
        assert!(
            error.kind() == kind
                && error.to_string().starts_with("add")
                && error.to_string().contains(words),
            "{error:?}"
        );
    }
    a.set_writeable(false).unwrap();
    assert_eq!(ADD.update(&mut a, 1).unwrap_err().kind(), ErrorKind::ReadOnly);
    assert_eq!(a.to_vec::<i8>().unwrap(), [1, 2]);
}

#[test]
fn new_loops_and_promoters_take_effect_despite_the_cache() -> strida::Result<()> {
    let size = Ufunc::unary("size", |_: f64| 8_i32);
    let call = |dtype| size.call(strida::ones(1, dtype)?).run()?.item::<i32>();
    assert_eq!((call("f4")?, call("i1")?), (8, 8));
    size.add_loop(Loop::unary(|_: f32| 4_i32))?;
    assert_eq!((call("f4")?, call("i1")?), (4, 4));
    let double = DType::of::<f64>().class();
    size.add_promoter(Promoter::new(move |inputs: &[Class]| {
        Ok(inputs[0].kind().is_integer().then(|| vec![double]))
    }));
    assert_eq!((call("f4")?, call("i1")?), (4, 8));
    assert_eq!(size.call(array![1_i8]).explain()?.resolution, Resolution::Promoter);
    assert_eq!(
        size.add_loop(Loop::unary(|_: f32| 0_i32)).unwrap_err().kind(),
        ErrorKind::Duplicate
    );
    Ok(())
}

#[test]
fn a_loop_never_sees_stale_bytes_in_the_padding_of_a_buffered_record() -> strida::Result<()> {
    let (byte, double) = (DType::of::<u8>(), DType::of::<f64>());
    let fields = strida::dtype::RecordBuilder::new().field("tag", byte.clone()).field("x", double);
    let padded = fields.aligned(true).build()?;
    let largest = Ufunc::new(strida::ufunc::Spec::new("largest_byte", 1, 1));
    largest.add_loop(Loop::over_items(&[padded.class()], &[byte.class()], |inputs, outputs| {
        let bytes = inputs[0].bytes().unwrap();
        outputs[0].set_number(bytes.iter().copied().max().unwrap().into())
    }))?;
    // The misaligned floats go through a buffer first, and leave ones in it.
    let (ones, zeros) = ([u64::MAX; 9], [0_u64; 9]);
    let shifted = |words, dtype, len: usize| {
        View::from_bytes(&bytemuck::cast_slice(words)[1..65], dtype, len)
    };
    for _ in 0..2 {
        strida::isnan(shifted(&ones[..], DType::of::<f64>(), 8)?)?;
        let records = shifted(&zeros[..], padded.clone(), 4)?;
        assert_eq!(largest.call((&records,)).run()?.to_vec::<u8>()?, [0; 4]);
    }
    Ok(())
}
