//! Matrix products.

use ndarray::Ix2;
use strida::ConvolveMode;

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

/// The products that a general matrix product does not serve well, in the cache and in memory.
pub(super) fn special_rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for (dtype, name, tolerance) in [("f8", "", 1e-13), ("f4", ", float32", 1e-5)] {
        let inputs = move |shapes: Vec<Vec<usize>>| {
            move |data: &mut Data| shapes.iter().map(|shape| data.of(shape, dtype)).collect()
        };
        let mut add = |row: Row| rows.push(row.within(tolerance).target(1.0));
        let title = |work: String| ("products", work + name);
        for n in [250, 4000] {
            let shapes = || inputs(vec![vec![n, n], vec![n]]);
            let (right, left) = (format!("a @ v, {n} x {n}"), format!("v @ a, {n} x {n}"));
            add(Row::new(title(right), shapes(), "a @ b", |x| x[0].matmul(&x[1])));
            add(Row::new(title(left), shapes(), "b @ a", |x| x[1].matmul(&x[0])));
        }
        for n in [300, 1000] {
            let (work, shapes) = (format!("a.T @ a, {n} x {n}"), inputs(vec![vec![n, n]]));
            add(Row::new(title(work), shapes, "a.T @ a", |x| x[0].t().matmul(&x[0])));
        }
        for n in [1000, 1_000_000] {
            let (work, shapes) = (format!("correlate, {n} with 5"), inputs(vec![vec![n], vec![5]]));
            add(Row::new(title(work), shapes, "np.correlate(a, b)", |x| {
                strida::correlate(&x[0], &x[1], ConvolveMode::Valid)
            }));
        }
    }
    rows
}

pub(super) fn rows() -> Vec<Row> {
    vec![matmul(("other", "matmul, 512 x 512"), [&[512, 512]; 2], "f8").target(0.95).ndarray(|x| {
        let (a, b) = (view::<f64, Ix2>(&x[0]), view::<f64, Ix2>(&x[1]));
        typed(move || a.dot(&b))
    })]
}
