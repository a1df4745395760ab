//! Matrix products.

use ndarray::Ix2;

use crate::data::Data;
use crate::row::{Row, typed, view};

pub(super) fn matmul(
    name: (&'static str, &str),
    shapes: [&'static [usize]; 2],
    dtype: &'static str,
) -> Row {
    let inputs = move |data: &mut Data| shapes.iter().map(|shape| data.of(shape, dtype)).collect();
    Row::new(name, inputs, "a @ b", |x| strida::matmul(&x[0], &x[1]))
        .within(if dtype == "f4" { 1e-5 } else { 1e-13 })
        .alike("")
}

pub(super) fn rows() -> Vec<Row> {
    vec![matmul(("other", "matmul, 512 x 512"), [&[512, 512]; 2], "f8").target(0.95).ndarray(|x| {
        let (a, b) = (view::<f64, Ix2>(&x[0]), view::<f64, Ix2>(&x[1]));
        typed(move || a.dot(&b))
    })]
}
