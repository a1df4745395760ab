//! The workloads. Data is float64 unless a row's name says otherwise, and the output is allocated
//! inside the timed call unless it says `out=`.

mod elementwise;
mod fused;
mod math;
mod reduce;
mod variants;

use crate::row::Row;

const K100: usize = 100_000;
const M1: usize = 1_000_000;
const M10: usize = 10_000_000;

/// Every row: those with a target, then whole programs, then the variants.
pub fn all() -> Vec<Row> {
    [elementwise::rows, reduce::rows, math::rows, fused::rows, variants::rows]
        .iter()
        .flat_map(|rows| rows())
        .collect()
}
