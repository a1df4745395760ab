//! The methods, arg-reductions, products, `clip` and `round`, against NumPy's recorded answers.

use strida::prelude::*;
use strida::{Arg, ErrorKind, Number, Result, Ufunc};

use crate::layouts::indices;

fn array(text: &str) -> Array {
    let [dtype, shape, elements] = text.split('|').collect::<Vec<_>>()[..] else {
        panic!("{text}")
    };
    let shape: Vec<usize> = shape.split_whitespace().map(|len| len.parse().unwrap()).collect();
    let mut array = strida::zeros(&shape, dtype).unwrap();
    for (index, element) in indices(&shape).iter().zip(elements.split_whitespace()) {
        let mut item = array.item_at_mut(index).unwrap();
        // As in NumPy, any text but the empty one would parse as true.
        if dtype == "bool" { item.set(element == "True") } else { item.parse(element) }.unwrap();
    }
    array
}

fn text(array: &ArrayRef) -> String {
    let element =
        |index: &Vec<usize>| array.item_at(index).unwrap().to_scalar().unwrap().to_string();
    let elements: Vec<_> = indices(array.shape()).iter().map(element).collect();
    format!("{} {:?} {elements:?}", array.dtype(), array.shape())
}

fn ufunc(name: &str) -> &'static Ufunc {
    ALL.iter().chain(GENERALIZED).find(|ufunc| ufunc.name() == name).unwrap()
}

fn run(name: &str, args: &[&str]) -> Result<Array> {
    let arrays: Vec<_> = args.iter().map(|arg| arg.contains('|').then(|| array(arg))).collect();
    let number = |i: usize| match args[i].parse() {
        Ok(whole) => Some(Number::Int(whole)),
        Err(_) => args[i].parse().ok().map(Number::Float),
    };
    let numbers: Vec<_> = (0..args.len()).map(number).collect();
    let maybe = |i: usize| -> Option<Arg<'_>> {
        let given = arrays[i].as_ref().map(|array| array.to_arg());
        given.or(numbers[i].as_ref().map(|number| number.to_arg())).map(Result::unwrap)
    };
    let (x, a) = (|i| maybe(i).unwrap(), |i: usize| arrays[i].as_ref().unwrap());
    let (int, list) =
        (|i: usize| args[i].parse::<isize>().unwrap(), |i| a(i).to_vec::<i64>().unwrap());
    let axes = |i: usize| strida::IntoAxes::into_axes(int(i));
    let axis = |i: usize| if args[i] == "None" { strida::IntoAxes::into_axes(..) } else { axes(i) };
    let into = |i: usize, fill: &dyn Fn(&mut ArrayRef) -> Result<()>| {
        let mut target = a(i).clone();
        fill(&mut target).map(|()| target)
    };
    let f = || ufunc(args[0]);
    match name {
        "accumulate" if args[3] == "None" => f().accumulate(a(1)).axis(int(2)).run(),
        "accumulate" => f().accumulate(a(1)).axis(int(2)).dtype(args[3]).run(),
        "accumulate_into" => into(2, &|out| f().accumulate(a(1)).run_into(out)),
        "reduceat" => f().reduceat(a(1), a(2)).axis(int(3)).run(),
        "reduceat_into" => into(3, &|out| f().reduceat(a(1), a(2)).run_into(out)),
        "pairs" => f().outer(x(1), x(2)).run(),
        "at" if args.len() == 3 => into(1, &|target| f().at_unary(target, s![a(2)])),
        "at" => into(1, &|target| f().at(target, s![a(2)], x(3))),
        "argmax" => a(0).argmax(axis(1)),
        "argmin" => a(0).argmin(axis(1)),
        "cumsum" => a(0).cumsum(axis(1)),
        "cumprod" => a(0).cumprod(axis(1)),
        "core_axes" => {
            let call = f().call((a(1), a(2))).axes((4..args.len()).map(list));
            if int(3) == 1 { call.keepdims() } else { call }.run()
        }
        "core_axis" => f().call((a(1), a(2))).axis(int(3)).keepdims().run(),
        "matmul_into" => into(2, &|out| MATMUL.call((a(0), a(1))).out(out).run()),
        "matmul" => strida::matmul(x(0), x(1)),
        "vecdot" => strida::vecdot(x(0), x(1)),
        "matvec" => strida::matvec(x(0), x(1)),
        "vecmat" => strida::vecmat(x(0), x(1)),
        "dot" => strida::dot(x(0), x(1)),
        "inner" => strida::inner(x(0), x(1)),
        "vdot" => strida::vdot(x(0), x(1)),
        "outer" => strida::outer(x(0), x(1)),
        "tensordot" => strida::tensordot(x(0), x(1), int(2)),
        "tensordot_axes" => strida::tensordot_axes(x(0), x(1), list(2), list(3)),
        "trace" => strida::trace_axes(x(0), int(1), int(2), int(3)),
        "cross_axes" => strida::cross_axes(x(0), x(1), [int(2), int(3), int(4)]),
        "clip" => strida::clip(x(0), maybe(1), maybe(2)),
        "round" => strida::round(x(0), int(1)),
        _ => panic!("no such case as {name}"),
    }
}

fn exception(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::DType | ErrorKind::Cast | ErrorKind::NoLoop => "!TypeError",
        ErrorKind::Index => "!IndexError",
        ErrorKind::Overflow => "!OverflowError",
        ErrorKind::Shape | ErrorKind::Broadcast | ErrorKind::Axis | ErrorKind::Value => {
            "!ValueError"
        }
        _ => "!another error",
    }
}

#[test]
fn values_dtypes_and_errors_are_numpys() {
    let mut wrong = Vec::new();
    for line in include_str!("../generated/methods.tsv").lines().skip(1) {
        let [name, args @ .., answer] = &line.split('\t').collect::<Vec<_>>()[..] else { panic!() };
        let expected = match *answer {
            // What `accumulate` raises for a generalised ufunc, where the other methods raise this.
            "!RuntimeError" => "!TypeError".to_owned(),
            error if error.starts_with('!') => error.to_owned(),
            answer => text(&array(answer)),
        };
        let found = run(name, args)
            .map_or_else(|error| exception(error.kind()).to_owned(), |result| text(&result));
        if found != expected {
            wrong.push(format!("{line}\n    gave {found}"));
        }
    }
    assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
}
