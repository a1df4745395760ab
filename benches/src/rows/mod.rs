//! The workloads. Data is float64 unless a row's name says otherwise, and the output is allocated
//! inside the timed call unless it says `out=`.

mod elementwise;
mod fft;
mod fused;
pub mod growing;
mod index;
mod linalg;
mod math;
mod order;
mod products;
mod programs;
mod random;
mod reduce;
mod strings;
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
    products::special_rows,
    fused::rows,
    programs::rows,
    fft::rows,
    linalg::rows,
    random::rows,
    strings::rows,
    variants::rows,
];

/// The groups that stand apart from the engine's workloads, in the order of the table. Each has a
/// geometric mean of its own.
pub const APART: [&str; 6] = ["program", "products", "fft", "linalg", "random", "strings"];

/// Every row: the engine's workloads, then the groups that stand [`APART`], then the variants.
pub fn all() -> Vec<Row> {
    let mut rows: Vec<Row> = SOURCES.iter().flat_map(|rows| rows()).collect();
    rows.sort_by_key(|row| {
        (row.group == "variant", APART.iter().position(|group| *group == row.group))
    });
    rows
}

/// Whether `filter` selects `row`. The name of a group selects that group alone, and any other text
/// the rows whose group or name contains it.
pub fn selects(filter: &str, row: &Row, all: &[Row]) -> bool {
    if all.iter().any(|row| row.group == filter) {
        row.group == filter
    } else {
        format!("{row:?}").contains(filter)
    }
}

#[test]
fn the_name_of_a_group_selects_that_group_alone() {
    let row = |name| Row::new(name, |_| Ok(Vec::new()), "", |_| Ok(()));
    let all = [row(("index", "random mask")), row(("random", "integers"))];
    assert_eq!(all.each_ref().map(|row| selects("random", row, &all)), [false, true]);
    assert_eq!(all.each_ref().map(|row| selects("mask", row, &all)), [true, false]);
}

#[test]
fn forty_workloads_make_the_headline() {
    let counts = |row: &&Row| row.target.is_some() && !APART.contains(&row.group);
    assert_eq!(all().iter().filter(counts).count(), 40);
}
