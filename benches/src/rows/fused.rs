//! Fused expressions, against NumPy's chains of temporaries.

use super::M10;
use crate::row::Row;

pub(super) fn rows() -> Vec<Row> {
    vec![
        Row::new(
            ("fused", "2a + 3bc - d, 1e7"),
            |data| data.several(4, &[M10], "f8"),
            "2 * a + 3 * b * c - d",
            |x| (2 * x[0].lazy() + 3 * x[1].lazy() * &x[2] - &x[3]).eval(),
        )
        .alike("2 * a + 3 * b * c - d")
        .moves(5 * 8 * M10)
        .target(2.4),
        Row::new(
            ("fused", "sqrt(a² + b²), 1e7"),
            |data| data.several(2, &[M10], "f8"),
            "np.sqrt(a * a + b * b)",
            |x| (x[0].lazy() * &x[0] + x[1].lazy() * &x[1]).sqrt().eval(),
        )
        .alike("sqrt(a * a + b * b)")
        .moves(3 * 8 * M10)
        .target(4.0),
    ]
}
