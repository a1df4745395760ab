//! Masks and index arrays.

use ndarray::{Array1, Axis, Ix1, Ix2, Zip};
use strida::prelude::*;

use super::M1;
use crate::data::Data;
use crate::row::{Row, typed, view};

fn positions(data: &mut Data, bound: usize, len: usize) -> strida::Result<Array> {
    data.between(0.0, bound as f64, &[len], "int64")
}

pub(super) fn masked(name: (&'static str, &str), len: usize, dtype: &'static str) -> Row {
    let inputs = move |data: &mut Data| Ok(vec![data.of(&[len], dtype)?, data.mask(len)?]);
    Row::new(name, inputs, "a[b]", |x| x[0].get(s![&x[1]])).peer("torch", "a[b]")
}

pub(super) fn chosen(name: (&'static str, &str), len: usize, dtype: &'static str) -> Row {
    let inputs = move |data: &mut Data| {
        Ok(vec![data.mask(len)?, data.of(&[len], dtype)?, data.of(&[len], dtype)?])
    };
    Row::new(name, inputs, "np.where(a, b, c)", |x| strida::r#where(&x[0], &x[1], &x[2]))
        .alike("where(a, b, c)")
}

pub(super) fn gathered(
    name: (&'static str, &str),
    shape: &'static [usize],
    len: usize,
    dtype: &'static str,
) -> Row {
    let inputs =
        move |data: &mut Data| Ok(vec![data.of(shape, dtype)?, positions(data, shape[0], len)?]);
    Row::new(name, inputs, "a[b]", |x| x[0].get(s![&x[1]])).alike("")
}

pub(super) fn binned(
    name: (&'static str, &str),
    bins: usize,
    len: usize,
    dtype: &'static str,
) -> Row {
    let inputs = move |data: &mut Data| {
        Ok(vec![data.of(&[bins], dtype)?, positions(data, bins, len)?, data.of(&[len], dtype)?])
    };
    let add_at = |x: &mut [Array]| {
        let (bins, rest) = x.split_at_mut(1);
        ADD.at(&mut bins[0], s![&rest[0]], &rest[1])
    };
    Row::new(name, inputs, "np.add.at(a, b, c); a", add_at)
}

pub(super) fn rows() -> Vec<Row> {
    let pairs = |data: &mut Data| {
        Ok(vec![
            data.of(&[1000, 1000], "f8")?,
            positions(data, 1000, M1)?,
            positions(data, 1000, M1)?,
        ])
    };
    vec![
        masked(("index", "a[mask], 1e6, half set at random"), M1, "f8").target(10.0).ndarray(|x| {
            let (a, mask) = (view::<f64, Ix1>(&x[0]), view::<bool, Ix1>(&x[1]));
            typed(move || {
                a.iter()
                    .zip(mask)
                    .filter(|(_, keep)| **keep)
                    .map(|(x, _)| *x)
                    .collect::<Array1<_>>()
            })
        }),
        chosen(("index", "where(mask, a, b), 1e6"), M1, "f8").target(6.0).ndarray(|x| {
            let (mask, a, b) =
                (view::<bool, Ix1>(&x[0]), view::<f64, Ix1>(&x[1]), view::<f64, Ix1>(&x[2]));
            typed(move || {
                Zip::from(&mask)
                    .and(&a)
                    .and(&b)
                    .map_collect(|&first, &a, &b| if first { a } else { b })
            })
        }),
        Row::new(
            ("index", "nonzero, 1e6"),
            |data| Ok(vec![data.mask(M1)?]),
            "np.nonzero(a)[0]",
            |x| Ok(strida::nonzero(&x[0])?.swap_remove(0)),
        )
        .target(2.0)
        .peer("torch", "torch.nonzero(a)"),
        gathered(("index", "a[idx], 1e6 random"), &[M1], M1, "f8").target(1.0).ndarray(|x| {
            let places: Vec<usize> = view::<i64, Ix1>(&x[1]).iter().map(|&i| i as usize).collect();
            let a = view::<f64, Ix1>(&x[0]);
            typed(move || a.select(Axis(0), &places))
        }),
        Row::new(("index", "a[i, j], 1e6 of 1000 x 1000"), pairs, "a[b, c]", |x| {
            x[0].get(s![&x[1], &x[2]])
        })
        .target(2.5)
        .alike("")
        .ndarray(|x| {
            let (a, i, j) =
                (view::<f64, Ix2>(&x[0]), view::<i64, Ix1>(&x[1]), view::<i64, Ix1>(&x[2]));
            typed(move || Zip::from(&i).and(&j).map_collect(|&i, &j| a[[i as usize, j as usize]]))
        }),
        binned(("index", "add.at, 1e6 into 1000 bins"), 1000, M1, "f8")
            .target(1.5)
            .within(1e-12)
            .peer("torch", "a.index_add_(0, b, c)")
            .peer("jax", "a.at[b].add(c)"),
    ]
}
