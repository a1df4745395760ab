//! Work that is timed at two lengths, to show that its time grows in proportion.

use super::elementwise::{add, add_into};
use super::math::unary;
use super::reduce::sum;
use super::{M10, Row};

/// The two lengths, each as a shape.
pub const LENGTHS: [&[usize]; 2] = [&[M10], &[10 * M10]];

/// The rows for one of the [`LENGTHS`].
pub fn rows(shape: &'static [usize]) -> [Row; 4] {
    let name = |work| ("growing", work);
    [
        add(name("add"), shape[0]),
        add_into(name("add, out="), shape[0]),
        sum(name("sum"), shape, 0, "f8"),
        unary(name("exp"), &strida::ufuncs::EXP, [-10.0, 10.0], shape[0], "f8"),
    ]
}
