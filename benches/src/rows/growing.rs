//! The same work on ten and on a hundred million elements, to show that time grows in proportion.

use super::elementwise::{add, add_into};
use super::math::unary;
use super::reduce::sum;
use super::{M10, Row};

const M100: usize = 10 * M10;

/// Rows that need about 12 GB of memory, and so run only on request.
pub fn rows() -> Vec<Row> {
    let sizes: [(&str, &'static [usize]); 2] = [("1e7", &[M10]), ("1e8", &[M100])];
    let rows = |(size, shape): (&str, &'static [usize])| {
        [
            add(("huge", &format!("add, n = {size}")), shape[0]),
            add_into(("huge", &format!("add, n = {size}, out=")), shape[0]),
            sum(("huge", &format!("sum, {size}")), shape, 0, "f8"),
            unary(
                ("huge", &format!("exp, {size}")),
                &strida::ufuncs::EXP,
                [-10.0, 10.0],
                shape[0],
                "f8",
            ),
        ]
    };
    sizes.into_iter().flat_map(rows).collect()
}
