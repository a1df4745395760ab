//! Sorting, searching and sets, against NumPy's recorded answers.

use strida::prelude::*;
use strida::{Axes, ErrorKind, IntoAxes, Result, Side, SortOptions, UniqueOptions};

use crate::print::recorded_array;

fn arrays(text: &str) -> Vec<Array> {
    let array = |text: &str| {
        let [descr, shape, hex] = text.split(';').collect::<Vec<_>>()[..] else { panic!("{text}") };
        recorded_array(&format!("{{'descr':{descr},'fortran_order':False,'shape':{shape}}}"), hex)
    };
    text.split(" & ").map(array).collect()
}

fn call(function: &str, settings: &str, inputs: &[Array]) -> Result<Vec<Array>> {
    let get =
        |key: &str| settings.split(',').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    let is = |key| get(key) == Some("True");
    let axis = get("axis").and_then(|axis| axis.parse::<i32>().ok());
    let axes: Axes = axis.map_or((..).into_axes(), IntoAxes::into_axes);
    let sorting = SortOptions::new().stable(true).descending(is("descending"));
    let sorting = get("order").into_iter().fold(sorting, |options, field| options.fields([field]));
    let side = if get("side") == Some("right") { Side::Right } else { Side::Left };
    Ok(match function {
        "sort" => vec![strida::sort_with(&inputs[0], axes, &sorting)?],
        "argsort" => vec![strida::argsort_with(&inputs[0], axes, &sorting)?],
        "lexsort" => vec![strida::lexsort(inputs, axis.unwrap())?],
        "searchsorted" => vec![strida::searchsorted(&inputs[0], &inputs[1], side)?],
        "isin" => vec![strida::isin(&inputs[0], &inputs[1])? ^ is("invert")],
        _ => {
            let all = UniqueOptions::new()
                .index(true)
                .inverse(true)
                .counts(true)
                .equal_nan(is("equal_nan"));
            let found =
                strida::unique_with(&inputs[0], &axis.into_iter().fold(all, UniqueOptions::axis))?;
            [Some(found.values), found.index, found.inverse, found.counts]
                .map(Option::unwrap)
                .into()
        }
    })
}

/// The dtype, shape and bits.
pub fn exactly(array: &ArrayRef) -> (DType, Vec<usize>, Vec<u8>) {
    let bytes = array.copy().unwrap().operand().as_bytes().unwrap().to_vec();
    (array.dtype().clone(), array.shape().to_vec(), bytes)
}

#[test]
fn answers_are_numpys_in_either_memory_order() {
    let mut wrong = Vec::new();
    for line in include_str!("../generated/order.tsv").lines().skip(1) {
        let [function, settings, inputs, answer] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        for order in [Order::C, Order::F] {
            let inputs: Vec<_> = arrays(inputs).iter().map(|a| a.copy_in(order).unwrap()).collect();
            let ours = call(function, settings, &inputs);
            let agrees = match (&ours, answer) {
                (Err(error), "AxisError") => error.kind() == ErrorKind::Axis,
                (Err(error), "ValueError") => error.kind() == ErrorKind::Value,
                (Ok(ours), _) if !answer.ends_with("Error") => {
                    ours.iter().map(|a| exactly(a)).eq(arrays(answer).iter().map(|a| exactly(a)))
                }
                _ => false,
            };
            if !agrees {
                wrong.push(format!("{function} {settings} {inputs:?}\n{ours:?}\n{answer}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n\n"));
}
