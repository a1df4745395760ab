//! The same kinds of work at other widths, sizes and dtypes, to show that the mechanisms are general.

use strida::prelude::*;

use super::elementwise::{add, broadcast, cast, crossed, mixed, turned};
use super::index::{binned, chosen, gathered, masked};
use super::math::unary;
use super::products::matmul;
use super::reduce::{running, runs, sum};
use super::{K100, M1, M10};
use crate::data::Data;
use crate::row::Row;

const ODD: usize = 99_991;

fn variant(name: &str) -> (&'static str, &str) {
    ("variant", name)
}

fn one(
    shape: &'static [usize],
    dtype: &'static str,
) -> impl Fn(&mut Data) -> strida::Result<Vec<Array>> {
    move |data| data.several(1, shape, dtype)
}

pub(super) fn rows() -> Vec<Row> {
    let mut rows = vec![
        add(variant("add, n = 1e6"), M1),
        mixed(variant("int16 add, 99991"), ODD, ["i2", "i2"]),
        mixed(variant("int16 + float32, 99991"), ODD, ["i2", "f4"]),
        mixed(variant("big-endian int16 + float32, 99991"), ODD, [">i2", "f4"]),
        Row::new(
            variant("a[:, 0] + a[:, 1], n = 8"),
            one(&[8, 3], "f8"),
            "a[:, 0] + a[:, 1]",
            |x| strida::add(x[0].slice(s![.., 0])?, x[0].slice(s![.., 1])?),
        ),
        Row::new(variant("a[:, 0].sum(), n = 8"), one(&[8, 3], "f8"), "a[:, 0].sum()", |x| {
            x[0].slice(s![.., 0])?.sum(..)
        })
        .within(1e-14),
        Row::new(
            variant("a[:, 0] @ a[:, 1], n = 8"),
            one(&[8, 3], "f8"),
            "a[:, 0] @ a[:, 1]",
            |x| strida::dot(x[0].slice(s![.., 0])?, x[0].slice(s![.., 1])?),
        )
        .within(1e-14),
        mixed(variant("int32 + float64, n = 8"), 8, ["i4", "f8"]),
        cast(variant("int64 to float64, 99991"), ODD, ["int64", "float64"]),
        cast(variant("float32 to uint8, 99991"), ODD, ["float32", "uint8"]),
        cast(variant("float64 to float32, n = 8"), 8, ["float64", "float32"]),
        crossed(variant("a + b.T, 1024 x 1024, float32"), 1024, "f4"),
        crossed(variant("a + b.T, 300 x 300"), 300, "f8"),
        turned(variant("a.T.copy(), 2048 x 2048"), 2048, "f8"),
        turned(variant("a.T.copy(), 1999 x 1999, int16"), 1999, "i2"),
        broadcast(variant("(4, 4) + (4,)"), [&[4, 4], &[4]], "f8"),
        broadcast(variant("(99991, 7) + (7,), int16"), [&[ODD, 7], &[7]], "i2"),
        broadcast(variant("(99991, 4) + (99991, 1)"), [&[ODD, 4], &[ODD, 1]], "f8"),
        broadcast(variant("(20000, 1, 3) + (8, 3)"), [&[20_000, 1, 3], &[8, 3]], "f8"),
        broadcast(variant("(1000, 1) + (1000,)"), [&[1000, 1], &[1000]], "f8"),
        Row::new(
            variant("a[::2] + a[1::2], 2e5"),
            one(&[2 * K100], "f8"),
            "a[::2] + a[1::2]",
            |x| strida::add(x[0].slice(s![..;2])?, x[0].slice(s![1..;2])?),
        ),
        Row::new(variant("a < 50, 99991, float32"), one(&[ODD], "f4"), "a < 50", |x| {
            strida::less(&x[0], 50)
        }),
        Row::new(variant("copy, 1e7"), one(&[M10], "f8"), "a.copy()", |x| x[0].copy())
            .moves(16 * M10),
        Row::new(variant("(1e6, 3).T.copy(), uint8"), one(&[M1, 3], "u1"), "a.T.copy()", |x| {
            x[0].t().copy()
        }),
        Row::new(
            variant("arange, 1e5"),
            |_| Ok(vec![]),
            "np.arange(100000)",
            |_| strida::arange(0, K100, 1),
        ),
        Row::new(
            variant("ones, 1e5"),
            |_| Ok(vec![]),
            "np.ones(100000)",
            |_| strida::ones(K100, DType::of::<f64>()),
        ),
        sum(variant("sum, n = 8"), &[8], 0, "f8"),
        sum(variant("int16 sum, 99991"), &[ODD], 0, "i2"),
        sum(variant("sum, 1e7"), &[M10], 0, "f8").moves(8 * M10),
        sum(variant("(99991, 7) sum, axis 1, float32"), &[ODD, 7], 1, "f4"),
        sum(variant("(99991, 4) sum, axis 1, int16"), &[ODD, 4], 1, "i2"),
        sum(variant("(99991, 7) sum, axis 0, int16"), &[ODD, 7], 0, "i2"),
        sum(variant("(20000, 40) sum, axis 1"), &[20_000, 40], 1, "f8"),
        sum(variant("(20000, 8, 3) sum, axis 1"), &[20_000, 8, 3], 1, "f8"),
        sum(variant("(3, 1e6) sum, axis 0"), &[3, M1], 0, "f8"),
        Row::new(variant("(99991, 4) max, axis 1"), one(&[ODD, 4], "f8"), "a.max(1)", |x| {
            x[0].max(1)
        }),
        Row::new(variant("(99991, 7) argmin, axis 1"), one(&[ODD, 7], "f8"), "a.argmin(1)", |x| {
            x[0].argmin(1)
        }),
        Row::new(
            variant("(99991, 7) argmin, axis 0, int16"),
            one(&[ODD, 7], "i2"),
            "a.argmin(0)",
            |x| x[0].argmin(0),
        ),
        running(variant("cumsum, 99991, int16"), ODD, "i2"),
        runs(variant("add.reduceat, runs of 1 to 7, float32"), ODD, 7, "f4"),
        masked(variant("a[mask], 99991, int16"), ODD, "i2"),
        chosen(variant("where, 99991, float32"), ODD, "f4"),
        gathered(variant("rows of (256, 3) uint8, 99991"), &[256, 3], ODD, "u1"),
        binned(variant("add.at, 99991 into 77 bins, int32"), 77, ODD, "i4"),
        matmul(variant("matmul, 301 x 301, float32"), [&[301, 301]; 2], "f4"),
        matmul(variant("matmul, 20000 of 3 x 3"), [&[20_000, 3, 3]; 2], "f8"),
        matmul(variant("1000 x 1000 times a vector"), [&[1000, 1000], &[1000]], "f8"),
        unary(variant("exp, 1e7"), &EXP, [-10.0, 10.0], M10, "f8"),
    ];
    for ufunc in [&SQRT, &LOG, &COS, &TAN, &ARCTAN, &TANH, &CBRT, &LOG1P] {
        rows.push(unary(
            variant(&format!("float32 {}, 99991", ufunc.name())),
            ufunc,
            [0.01, 1.5],
            ODD,
            "f4",
        ));
    }
    rows
}
