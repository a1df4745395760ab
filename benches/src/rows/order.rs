//! Sorting, selecting and searching.

use strida::{Array, ArrayRef, Result, Side, SortOptions};

use super::M1;
use crate::row::Row;

const ODD: usize = 99_991;

/// A variant on one array, of uniform values up to `limit` of either sign.
fn uniform(
    name: &str,
    (shape, dtype, limit): (&'static [usize], &'static str, f64),
    numpy: &str,
    ours: fn(&ArrayRef) -> Result<Array>,
) -> Row {
    Row::new(
        ("variant", name),
        move |data| Ok(vec![data.between(-limit, limit, shape, dtype)?]),
        numpy,
        move |x| ours(&x[0]),
    )
}

fn sort(name: &str, data: (&'static [usize], &'static str, f64)) -> Row {
    uniform(name, data, "np.sort(a)", |a| strida::sort(a, -1))
}

fn searchsorted(name: &str, len: usize) -> Row {
    Row::new(
        ("variant", name),
        move |data| Ok(vec![strida::sort(data.normal(len)?, 0)?, data.normal(ODD)?]),
        "np.searchsorted(a, b)",
        |x| strida::searchsorted(&x[0], &x[1], Side::Left),
    )
}

pub(super) fn rows() -> Vec<Row> {
    vec![
        Row::new(
            ("other", "sort, 1e6 normal values"),
            |data| Ok(vec![data.normal(M1)?]),
            "np.sort(a)",
            |x| strida::sort(&x[0], -1),
        )
        .target(1.0),
        sort("sort, 99991", (&[ODD], "f8", 1.0)),
        sort("sort, 1e6, float32", (&[M1], "f4", 1.0)),
        sort("sort, 99991, int32", (&[ODD], "i4", 1e9)),
        sort("sort, 99991, int64", (&[ODD], "int64", 1e18)),
        sort("sort, 99991, int16", (&[ODD], "i2", 3e4)),
        sort("sort, 1e6 of 19 values, int32", (&[M1], "i4", 10.0)),
        sort("sort, 20000 rows of 7", (&[20_000, 7], "f8", 1.0)),
        sort("sort, 5000 rows of 30, float32", (&[5000, 30], "f4", 1.0)),
        sort("sort, 2000 rows of 100", (&[2000, 100], "f8", 1.0)),
        uniform("sort, 500 x 500, axis 0", (&[500, 500], "f8", 1.0), "np.sort(a, 0)", |a| {
            strida::sort(a, 0)
        }),
        uniform("argsort, 99991", (&[ODD], "f8", 1.0), "np.argsort(a)", |a| strida::argsort(a, -1)),
        uniform("argsort, 20000 rows of 7", (&[20_000, 7], "f8", 1.0), "np.argsort(a)", |a| {
            strida::argsort(a, -1)
        }),
        uniform(
            "stable argsort, 99991, int16",
            (&[ODD], "i2", 3e4),
            "np.argsort(a, stable=True)",
            |a| strida::argsort_with(a, -1, &SortOptions::new().stable(true)),
        ),
        uniform(
            "partition for the median, 1e6",
            (&[M1], "f8", 1.0),
            "np.partition(a, 500000)[500000:500001]",
            |a| strida::partition(a, M1 / 2, -1)?.slice(strida::s![M1 / 2..=M1 / 2])?.copy(),
        ),
        uniform(
            "argpartition for the median, 99991",
            (&[ODD], "f8", 1.0),
            "np.argpartition(a, 50000)[50000:50001]",
            |a| strida::argpartition(a, 50_000, -1)?.slice(strida::s![50_000..=50_000])?.copy(),
        ),
        uniform("unique, 99991", (&[ODD], "f8", 1.0), "np.unique(a)", |a| strida::unique(a)),
        uniform(
            "unique, 99991 of 199 values, int64",
            (&[ODD], "int64", 100.0),
            "np.unique(a)",
            |a| strida::unique(a),
        ),
        searchsorted("searchsorted, 99991 in 1e6", M1),
        searchsorted("searchsorted, 99991 in 100", 100),
        Row::new(
            ("variant", "isin, 99991 in 1000, int64"),
            |data| {
                Ok(vec![
                    data.between(0.0, 1e4, &[ODD], "int64")?,
                    data.between(0.0, 1e4, &[1000], "int64")?,
                ])
            },
            "np.isin(a, b)",
            |x| strida::isin(&x[0], &x[1]),
        ),
    ]
}
