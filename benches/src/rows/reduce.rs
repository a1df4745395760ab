//! Reductions and scans.

use ndarray::{Axis, Ix1, Ix2, arr0};

use super::{K100, M1};
use crate::row::{Contender, Row, typed, view};

pub(super) fn sum(
    name: (&'static str, &str),
    shape: &'static [usize],
    axis: usize,
    dtype: &'static str,
) -> Row {
    let tolerance = if dtype == "f4" { 1e-2 } else { 1e-12 };
    Row::new(
        name,
        move |data| data.several(1, shape, dtype),
        format!("a.sum({axis})"),
        move |x| x[0].sum(axis),
    )
    .within(tolerance)
    .alike("")
}

fn sum_axis<const AXIS: usize>(x: &[strida::Array]) -> Box<dyn Contender + '_> {
    let a = view::<f64, Ix2>(&x[0]);
    typed(move || a.sum_axis(Axis(AXIS)))
}

pub(super) fn rows() -> Vec<Row> {
    vec![
        sum(("reduce", "(1e6, 3) sum, axis 1"), &[M1, 3], 1, "f8")
            .target(9.0)
            .moves(32 * M1)
            .ndarray(sum_axis::<1>),
        sum(("reduce", "(1e6, 3) sum, axis 0"), &[M1, 3], 0, "f8")
            .target(11.0)
            .moves(24 * M1)
            .ndarray(sum_axis::<0>),
        sum(("reduce", "1000 x 1000 sum, axis 0"), &[1000, 1000], 0, "f8")
            .target(1.1)
            .ndarray(sum_axis::<0>),
        sum(("reduce", "1000 x 1000 sum, axis 1"), &[1000, 1000], 1, "f8")
            .target(1.8)
            .ndarray(sum_axis::<1>),
        sum(("reduce", "float32 sum, 1e5"), &[K100], 0, "f4").target(4.0).within(1e-5).ndarray(
            |x| {
                let a = view::<f32, Ix1>(&x[0]);
                typed(move || arr0(a.sum()))
            },
        ),
        Row::new(
            ("reduce", "max, 1e5"),
            |data| data.several(1, &[K100], "f8"),
            "a.max()",
            |x| x[0].max(..),
        )
        .target(1.1)
        .alike("max(a)")
        .ndarray(|x| {
            let a = view::<f64, Ix1>(&x[0]);
            typed(move || arr0(a.fold(f64::NEG_INFINITY, |most, &x| most.max(x))))
        }),
    ]
}
