//! Random numbers. Each call seeds a generator, so that both sides give the same values.

use strida::random::{Generator, RandomState, default_rng};
use strida::{Array, Result};

use super::M1;
use crate::row::Row;

fn row(name: &str, numpy: &str, ours: fn(&mut Generator) -> Result<Array>) -> Row {
    let numpy = format!("np.random.default_rng(1).{numpy}");
    Row::new(("random", name), |_| Ok(Vec::new()), numpy, move |_| ours(&mut default_rng(1)))
}

pub(super) fn rows() -> Vec<Row> {
    let legacy = Row::new(
        ("variant", "legacy randn, 1e6"),
        |_| Ok(Vec::new()),
        "np.random.RandomState(1).randn(10**6)",
        |_| RandomState::new(1).standard_normal(M1),
    );
    vec![
        row("random, 1e6", "random(10**6)", |rng| rng.random(M1)).target(1.5),
        row("standard_normal, 1e6", "standard_normal(10**6)", |rng| rng.standard_normal(M1))
            .within(1e-15)
            .target(1.5),
        row("integers below 1000, 1e6", "integers(0, 1000, 10**6)", |rng| {
            rng.integers(0, 1000, M1)
        })
        .target(1.5),
        row("permutation, 1e6", "permutation(10**6)", |rng| rng.permutation(M1, 0)).target(1.5),
        legacy.within(1e-15),
    ]
}
