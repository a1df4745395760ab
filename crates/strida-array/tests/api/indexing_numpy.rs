//! Index expressions and the indexing routines, against NumPy's recorded answers.

use strida::prelude::*;
use strida::{ErrorKind, Index, Result, Slice};

fn numbers(text: &str) -> Vec<i64> {
    text.split(',').filter(|n| !n.is_empty()).map(|n| n.parse().unwrap()).collect()
}

/// An array that is written as `dtype;shape;layout;values`.
fn array(text: &str) -> Array {
    let [dtype, shape, layout, values] = text.split(';').collect::<Vec<_>>()[..] else {
        panic!("{text} is no array")
    };
    let dtype = DType::parse_numpy(dtype).unwrap();
    let shape = numbers(shape);
    let mut array = if layout == "r" {
        let doubled = strida::zeros(shape.iter().map(|n| 2 * n).collect::<Vec<_>>(), dtype);
        doubled.unwrap().into_slice(vec![Index::from((.., -2)); shape.len()]).unwrap()
    } else {
        let order = if layout == "f" { Order::F } else { Order::C };
        Array::builder(&shape).dtype(dtype).order(order).zeros().unwrap()
    };
    array.assign(Array::from_vec(numbers(values), &shape).unwrap()).unwrap();
    array
}

fn entry(text: &str) -> Index<'static> {
    match text {
        "None" => NewAxis,
        "..." => Ellipsis,
        "True" | "False" => (text == "True").into(),
        _ if text.contains(';') => array(text).into(),
        _ if text.contains(':') => {
            let part = |k| text.split(':').nth(k).and_then(|n| n.parse().ok());
            Slice::new(part(0), part(1), part(2).unwrap_or(1)).into()
        }
        _ => text.parse::<isize>().unwrap().into(),
    }
}

fn entries(texts: &[&str]) -> Vec<Index<'static>> {
    texts.iter().map(|text| entry(text)).collect()
}

/// An array or a bare number.
fn value(text: &str) -> Box<dyn ArrayLike> {
    match text.parse::<i64>() {
        Ok(number) => Box::new(number),
        Err(_) if text == "True" => Box::new(true),
        Err(_) => Box::new(array(text)),
    }
}

fn axis(text: &str) -> strida::Axes {
    use strida::IntoAxes;
    text.parse::<isize>().map_or((..).into_axes(), IntoAxes::into_axes)
}

fn write(name: &str, a: &mut Array, arguments: &[&str]) -> Result<()> {
    match (name, arguments) {
        ("set", [v, index @ ..]) => a.set(entries(index), array(v)),
        ("flat_set", [i, v]) => a.flat_set(entry(i), array(v)),
        ("put", [i, v, mode]) => strida::put_with(a, entry(i), array(v), mode.parse()?),
        ("put_along_axis", [i, v, k]) => strida::put_along_axis(a, entry(i), array(v), axis(k)),
        ("putmask", [m, v]) => strida::putmask(a, array(m), &*value(v)),
        ("place", [m, v]) => strida::place(a, array(m), &*value(v)),
        ("copyto", [v, m]) => strida::copyto_with(a, &*value(v), Casting::SameKind, &*value(m)),
        _ => panic!("no operation {name} takes {arguments:?}"),
    }
}

fn run(name: &str, arguments: &[&str]) -> Result<Vec<Array>> {
    let mut a = array(arguments[0]);
    let result = match (name, &arguments[1..]) {
        ("get", index) => a.get(entries(index)),
        ("flat_get", [i]) => a.flat_get(entry(i)),
        ("take", [i, k, mode]) => strida::take_with(a, entry(i), axis(k), mode.parse()?),
        ("take_along_axis", [i, k]) => strida::take_along_axis(a, entry(i), axis(k)),
        ("compress", [source, k]) => strida::compress(a, array(source), axis(k)),
        ("nonzero", []) => return strida::nonzero(a),
        ("flatnonzero", []) => strida::flatnonzero(a),
        ("argwhere", []) => strida::argwhere(a),
        ("where", [x, y]) => strida::r#where(a, array(x), &*value(y)),
        ("ix_", lists) => a.get(strida::ix_(entries(lists))?),
        ("ravel", [mode, order, at @ ..]) => {
            let shape = a.to_vec::<i64>()?;
            strida::ravel_multi_index_with(entries(at), shape, &[mode.parse()?], order.parse()?)
        }
        ("unravel", [order, i]) => {
            return strida::unravel_index_in(entry(i), a.to_vec::<i64>()?, order.parse()?);
        }
        (_, rest) => {
            let outcome = write(name, &mut a, rest);
            assert!(outcome.is_ok() || shown(&a) == shown(&array(arguments[0])), "{name} wrote");
            outcome.map(|()| a)
        }
    };
    Ok(vec![result?])
}

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

fn shown(a: &Array) -> String {
    let axes = a.strides().iter().zip(a.shape()).filter(|&(_, &n)| n > 1 && !a.is_empty());
    let values = a.astype("int64").unwrap().to_vec::<i64>().unwrap();
    let strides = listed(axes.map(|(step, _)| step));
    format!("{};{};{strides};{}", a.dtype().name(), listed(a.shape()), listed(values))
}

fn exception(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Index => "!IndexError",
        ErrorKind::DType | ErrorKind::Cast => "!TypeError",
        ErrorKind::Overflow => "!OverflowError",
        _ => "!ValueError",
    }
}

#[test]
fn values_strides_and_errors_are_numpys() {
    let rows: Vec<_> = include_str!("../generated/indexing.tsv").lines().skip(1).collect();
    let mut wrong = Vec::new();
    for row in &rows {
        let cells: Vec<_> = row.split('\t').collect();
        let (expected, call) = cells.split_last().unwrap();
        let found = match run(call[0], &call[1..]) {
            Ok(arrays) => arrays.iter().map(shown).collect::<Vec<_>>().join(" "),
            Err(error) => exception(error.kind()).to_owned(),
        };
        if found != *expected {
            wrong.push(format!("{row}\n  gave {found}"));
        }
    }
    assert!(rows.len() > 1000 && wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
}
