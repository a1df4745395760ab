//! Reductions and scans.

use ndarray::{Axis, Ix1, Ix2, arr0};
use strida::ufuncs::ADD;

use super::{K100, M1};
use crate::data::Data;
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

pub(super) fn running(name: (&'static str, &str), len: usize, dtype: &'static str) -> Row {
    Row::new(name, move |data| data.several(1, &[len], dtype), "a.cumsum(0)", |x| x[0].cumsum(0))
}

pub(super) fn runs(
    name: (&'static str, &str),
    len: usize,
    longest: usize,
    dtype: &'static str,
) -> Row {
    let inputs =
        move |data: &mut Data| Ok(vec![data.of(&[len], dtype)?, data.run_starts(len, longest)]);
    Row::new(name, inputs, "np.add.reduceat(a, b)", |x| ADD.reduceat(&x[0], &x[1]).run())
        .within(if dtype == "f4" { 1e-6 } else { 1e-14 })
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
        Row::new(
            ("reduce", "float32 argmax, 1e5"),
            |data| data.several(1, &[K100], "f4"),
            "a.argmax()",
            |x| x[0].argmax(..),
        )
        .target(1.2)
        .alike(""),
        running(("reduce", "cumsum, 1e5"), K100, "f8").target(3.8).within(1e-12).alike("").ndarray(
            |x| {
                let a = view::<f64, Ix1>(&x[0]);
                typed(move || {
                    let mut totals = a.to_owned();
                    totals.accumulate_axis_inplace(Axis(0), |&before, next| *next += before);
                    totals
                })
            },
        ),
        runs(("reduce", "add.reduceat, 1e6, runs of 1 to 19"), M1, 19, "f8").target(2.5).peer(
            "torch",
            "torch.segment_reduce(a, 'sum', offsets=torch.cat([b, torch.tensor([len(a)])]))",
        ),
    ]
}
