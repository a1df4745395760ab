//! Calls, streams, casts and layouts.

use ndarray::{Ix1, Ix2, Zip};
use strida::prelude::*;
use strida::{c128, f16};

use super::{K100, M1, M10};
use crate::row::{Row, typed, view};

pub(super) fn add(name: (&'static str, &str), len: usize) -> Row {
    Row::new(
        name,
        move |data| data.several(2, &[len], "f8"),
        "a + b",
        |x| strida::add(&x[0], &x[1]),
    )
    .alike("a + b")
    .ndarray(|x| {
        let (a, b) = (view::<f64, Ix1>(&x[0]), view::<f64, Ix1>(&x[1]));
        typed(move || &a + &b)
    })
}

pub(super) fn add_into(name: (&'static str, &str), len: usize) -> Row {
    let work = |x: &mut [Array]| {
        let (out, inputs) = x.split_at_mut(1);
        ADD.call((&inputs[0], &inputs[1])).out(&mut out[0]).run()
    };
    Row::new(name, move |data| data.several(3, &[len], "f8"), "np.add(b, c, out=a)", work)
        .peer("torch", "torch.add(b, c, out=a)")
        .peer("numexpr", "numexpr.evaluate('b + c', out=a)")
}

pub(super) fn mixed(name: (&'static str, &str), len: usize, [a, b]: [&'static str; 2]) -> Row {
    Row::new(
        name,
        move |data| Ok(vec![data.of(&[len], a)?, data.of(&[len], b)?]),
        "a + b",
        |x| strida::add(&x[0], &x[1]),
    )
}

pub(super) fn cast(name: (&'static str, &str), len: usize, [from, to]: [&'static str; 2]) -> Row {
    let inputs =
        move |data: &mut crate::data::Data| Ok(vec![data.of(&[len], from)?, data.of(&[], to)?]);
    Row::new(name, inputs, format!("a.astype(np.{to})"), |x| x[0].astype(x[1].dtype()))
        .peer("torch", format!("a.to(torch.{to})"))
        .peer("jax", format!("a.astype(jnp.{to})"))
}

pub(super) fn crossed(name: (&'static str, &str), side: usize, dtype: &'static str) -> Row {
    Row::new(
        name,
        move |data| data.several(2, &[side, side], dtype),
        "a + b.T",
        |x| strida::add(&x[0], x[1].t()),
    )
    .alike("")
}

pub(super) fn turned(name: (&'static str, &str), side: usize, dtype: &'static str) -> Row {
    Row::new(
        name,
        move |data| data.several(1, &[side, side], dtype),
        "a.T.copy()",
        |x| x[0].t().copy(),
    )
    .peer("torch", "a.T.contiguous()")
    .peer("jax", "a.T")
}

pub(super) fn broadcast(
    name: (&'static str, &str),
    shapes: [&'static [usize]; 2],
    dtype: &'static str,
) -> Row {
    let inputs = move |data: &mut crate::data::Data| {
        shapes.iter().map(|shape| data.of(shape, dtype)).collect()
    };
    Row::new(name, inputs, "a + b", |x| strida::add(&x[0], &x[1])).alike("a + b")
}

pub(super) fn rows() -> Vec<Row> {
    [streams(), casts(), layouts()].into_iter().flatten().collect()
}

fn streams() -> Vec<Row> {
    let complex = |data: &mut crate::data::Data| {
        (0..2).map(|_| data.of(&[2 * K100], "f8")?.into_view_as("c16")).collect()
    };
    vec![
        add(("call", "add, n = 8"), 8).target(6.0),
        add(("call", "add, n = 1e3"), 1000).target(3.0),
        add(("stream", "add, n = 1e5"), K100).target(0.95),
        add(("stream", "add, n = 1e7"), M10).target(1.5).moves(24 * M10),
        add_into(("stream", "add, n = 1e7, out="), M10).target(1.3).moves(24 * M10),
        Row::new(("stream", "complex128 multiply, 1e5"), complex, "a * b", |x| {
            strida::multiply(&x[0], &x[1])
        })
        .target(0.95)
        .within(1e-15)
        .alike("a * b")
        .ndarray(|x| {
            let (a, b) = (view::<c128, Ix1>(&x[0]), view::<c128, Ix1>(&x[1]));
            typed(move || &a * &b)
        }),
        Row::new(
            ("stream", "int64 // 7, 1e5"),
            |data| Ok(vec![data.between(-1e12, 1e12, &[K100], "int64")?]),
            "a // 7",
            |x| strida::floor_divide(&x[0], 7),
        )
        .target(1.4)
        .alike("")
        .ndarray(|x| {
            let (a, divisor) = (view::<i64, Ix1>(&x[0]), std::hint::black_box(7));
            typed(move || a.mapv(|n| n.div_euclid(divisor)))
        }),
    ]
}

fn casts() -> Vec<Row> {
    vec![
        mixed(("cast", "int32 + float64, 1e5"), K100, ["i4", "f8"])
            .target(1.4)
            .alike("a + b")
            .ndarray(|x| {
                let (a, b) = (view::<i32, Ix1>(&x[0]), view::<f64, Ix1>(&x[1]));
                typed(move || Zip::from(&a).and(&b).map_collect(|&a, &b| f64::from(a) + b))
            }),
        mixed(("cast", "float16 add, 1e5"), K100, ["f2", "f2"]).target(30.0).alike("").ndarray(
            |x| {
                let (a, b) = (view::<f16, Ix1>(&x[0]), view::<f16, Ix1>(&x[1]));
                typed(move || &a + &b)
            },
        ),
        mixed(("cast", "big-endian + native, 1e5"), K100, [">f8", "<f8"]).target(1.3),
        cast(("cast", "float64 to float32, 1e5"), K100, ["float64", "float32"])
            .target(1.0)
            .ndarray(|x| {
                let a = view::<f64, Ix1>(&x[0]);
                typed(move || a.mapv(|x| x as f32))
            }),
        cast(("cast", "uint8 to float32, 1e5"), K100, ["uint8", "float32"]).target(1.5).ndarray(
            |x| {
                let a = view::<u8, Ix1>(&x[0]);
                typed(move || a.mapv(f32::from))
            },
        ),
    ]
}

fn layouts() -> Vec<Row> {
    vec![
        crossed(("layout", "a + b.T, 2000 x 2000"), 2000, "f8").target(1.8).moves(96 * M1).ndarray(
            |x| {
                let (a, b) = (view::<f64, Ix2>(&x[0]), view::<f64, Ix2>(&x[1]));
                typed(move || &a + &b.t())
            },
        ),
        turned(("layout", "a.T.copy(), 2000 x 2000"), 2000, "f8")
            .target(3.0)
            .moves(64 * M1)
            .ndarray(|x| {
                let a = view::<f64, Ix2>(&x[0]);
                typed(move || a.t().as_standard_layout().into_owned())
            }),
        broadcast(("layout", "(1e6, 3) + (3,), float32"), [&[M1, 3], &[3]], "f4")
            .target(7.5)
            .ndarray(|x| {
                let (a, b) = (view::<f32, Ix2>(&x[0]), view::<f32, Ix1>(&x[1]));
                typed(move || &a + &b)
            }),
    ]
}
