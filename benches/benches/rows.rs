//! Every workload under criterion, for comparing one version of strida with another.

use std::cell::LazyCell;

use criterion::{Criterion, criterion_group, criterion_main};

fn rows(criterion: &mut Criterion) {
    strida::set_num_threads(1).expect("one thread is allowed");
    for row in strida_benches::rows::all() {
        // Made on first use, so that a filter also skips the other rows' inputs.
        let mut contender = LazyCell::new(|| row.strida().expect("the row's inputs can be made"));
        criterion.bench_function(&format!("{}/{}", row.group, row.name), |bencher| {
            let contender = LazyCell::force_mut(&mut contender);
            bencher.iter_custom(|calls| contender.time(calls).expect("the row runs"));
        });
    }
}

criterion_group!(benches, rows);
criterion_main!(benches);
