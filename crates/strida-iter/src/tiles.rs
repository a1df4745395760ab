//! Cuts a block into tiles that fit a buffer.

use strida_dtype::Result;
use strida_kernel::Strided;

/// Takes the operands of a block, its columns and its rows.
pub type Visitor<'a> = dyn FnMut(&[Strided], usize, usize) -> Result<()> + 'a;

/// Covers `outer` rows of `inner` with tiles of at most `capacity` elements, as
/// `(row, column, rows, columns)`: whole rows where they fit, and pieces of one row otherwise.
pub fn tiles(
    outer: usize,
    inner: usize,
    capacity: usize,
) -> impl Iterator<Item = (usize, usize, usize, usize)> {
    let columns = inner.clamp(1, capacity);
    let rows = capacity / columns;
    (0..outer).step_by(rows).flat_map(move |row| {
        (0..inner)
            .step_by(columns)
            .map(move |column| (row, column, rows.min(outer - row), columns.min(inner - column)))
    })
}
