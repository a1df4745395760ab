//! Elementary functions.

use ndarray::{Ix1, Zip};
use strida::Ufunc;
use strida::prelude::*;

use super::K100;
use crate::row::{Contender, Row, typed, view};

pub(super) fn unary(
    name: (&'static str, &str),
    ufunc: &'static Ufunc,
    [low, high]: [f64; 2],
    len: usize,
    dtype: &'static str,
) -> Row {
    let inputs =
        move |data: &mut crate::data::Data| Ok(vec![data.between(low, high, &[len], dtype)?]);
    Row::new(name, inputs, format!("np.{}(a)", ufunc.name()), |x| ufunc.call(&x[0]).run())
        .within(if dtype == "f4" { 1e-6 } else { 2e-15 })
        .alike(&format!("{}(a)", ufunc.name()))
}

fn mapped<T: strida::Element + Copy>(
    x: &[Array],
    f: impl Fn(T) -> T + Copy + 'static,
) -> Box<dyn Contender + '_> {
    let a = view::<T, Ix1>(&x[0]);
    typed(move || a.mapv(f))
}

pub(super) fn rows() -> Vec<Row> {
    let operands = |data: &mut crate::data::Data| {
        Ok(vec![data.of(&[K100], "f8")?, data.between(-3.0, 3.0, &[K100], "f8")?])
    };
    vec![
        unary(("math", "exp on [-10, 10], 1e5"), &EXP, [-10.0, 10.0], K100, "f8")
            .target(3.0)
            .ndarray(|x| mapped(x, f64::exp)),
        unary(("math", "log, 1e5"), &LOG, [0.01, 100.0], K100, "f8")
            .target(2.0)
            .ndarray(|x| mapped(x, f64::ln)),
        unary(("math", "sin on [-10, 10], 1e5"), &SIN, [-10.0, 10.0], K100, "f8")
            .target(7.0)
            .ndarray(|x| mapped(x, f64::sin)),
        unary(("math", "tanh on [-5, 5], 1e5"), &TANH, [-5.0, 5.0], K100, "f8")
            .target(4.0)
            .ndarray(|x| mapped(x, f64::tanh)),
        Row::new(("math", "power, 1e5"), operands, "a ** b", |x| strida::power(&x[0], &x[1]))
            .target(1.5)
            .within(2e-15)
            .alike("a ** b")
            .ndarray(|x| {
                let (a, b) = (view::<f64, Ix1>(&x[0]), view::<f64, Ix1>(&x[1]));
                typed(move || Zip::from(&a).and(&b).map_collect(|&a, &b| a.powf(b)))
            }),
        unary(("math", "float32 exp, 1e5"), &EXP, [-10.0, 10.0], K100, "f4")
            .target(2.5)
            .ndarray(|x| mapped(x, f32::exp)),
    ]
}
