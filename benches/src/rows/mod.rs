//! The workloads. Data is float64 unless a row's name says otherwise, and the output is allocated
//! inside the timed call unless it says `out=`.

mod elementwise;
mod fused;
pub mod growing;
mod index;
mod math;
mod order;
mod products;
mod programs;
mod reduce;
mod variants;

use crate::row::Row;

const K100: usize = 100_000;
const M1: usize = 1_000_000;
const M10: usize = 10_000_000;

const SOURCES: &[fn() -> Vec<Row>] = &[
    elementwise::rows,
    reduce::rows,
    math::rows,
    index::rows,
    order::rows,
    products::rows,
    fused::rows,
    programs::rows,
    variants::rows,
];

/// Every row: those with a target, then whole programs, then the variants.
pub fn all() -> Vec<Row> {
    let mut rows: Vec<Row> = SOURCES.iter().flat_map(|rows| rows()).collect();
    rows.sort_by_key(|row| (row.group == "variant", row.group == "program"));
    rows
}
