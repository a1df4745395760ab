//! Balancing, after Parlett and Reinsch (1969): an exact similarity that makes the eigenvalues of a
//! badly scaled matrix less sensitive to rounding.
//!
//! Rows and columns are first permuted so that eigenvalues that can be read off the diagonal stand
//! in triangular corners. The rest are scaled by powers of two, until each row has about the norm
//! of its column.

use std::ops::Range;

use faer::perm::{swap_cols_idx, swap_rows_idx};

use crate::field::{Field, exponent, largest, power_of_two, scale};
use crate::matrix::zeros;
use crate::{Matrix, Result};

/// Bounds on the exponents of a scale and of what it is applied to, which keep both in range.
const MAX_SCALE: i32 = 900;
const MAX_ELEMENT: i32 = 1000;

/// Balances `a`. Element `i` of one of its eigenvectors then belongs in the row that entry `i` of
/// the result names, multiplied by two to the power that it gives.
pub(crate) fn balance<T: Field>(a: &mut Matrix<T>) -> Result<Vec<(usize, i32)>> {
    let mut rows: Vec<(usize, i32)> = zeros(a.shape().0)?;
    rows.iter_mut().enumerate().for_each(|(i, row)| row.0 = i);
    let active = isolate(a, &mut rows);
    let (mut row, mut has_changed) = (zeros(rows.len())?, true);
    while std::mem::take(&mut has_changed) {
        for i in active.clone() {
            row.iter_mut().enumerate().for_each(|(j, x)| *x = a[(i, j)]);
            let step = step(a.column(i), &row, active.clone(), rows[i].1);
            if step != 0 {
                let diagonal = a[(i, i)];
                scale(a.column_mut(i), power_of_two(step));
                scale(&mut row, power_of_two(-step));
                row.iter().enumerate().for_each(|(j, &x)| a[(i, j)] = x);
                (a[(i, i)], rows[i].1, has_changed) = (diagonal, rows[i].1 + step, true);
            }
        }
    }
    Ok(rows)
}

/// The exponent to multiply a column by, and divide its row by. Zero if that would gain little.
fn step<T: Field>(column: &[T], row: &[T], active: Range<usize>, so_far: i32) -> i32 {
    let [down, across] = [column, row].map(|line| crate::field::norm(&line[active.clone()]));
    let [up, left] = [column, row].map(|line| (MAX_ELEMENT - exponent(largest(line))).max(0));
    let step = ((exponent(across) - exponent(down)) / 2).clamp(-left, up);
    let step = step.clamp(-MAX_SCALE - so_far, MAX_SCALE - so_far).clamp(-MAX_SCALE, MAX_SCALE);
    let sum = down * power_of_two(step) + across * power_of_two(-step);
    if down > 0.0 && across > 0.0 && sum < 0.95 * (down + across) { step } else { 0 }
}

/// Moves rows with nothing off the diagonal to the bottom, and such columns to the left. Returns
/// the range that is left between them.
fn isolate<T: Field>(a: &mut Matrix<T>, rows: &mut [(usize, i32)]) -> Range<usize> {
    let mut active = 0..rows.len();
    loop {
        let is_bare = |i: usize, element: &dyn Fn(usize) -> T| {
            active.clone().all(|j| j == i || element(j) == T::ZERO)
        };
        let (from, to) = if let Some(i) = active.clone().rfind(|&i| is_bare(i, &|j| a[(i, j)])) {
            active.end -= 1;
            (i, active.end)
        } else if let Some(i) = active.clone().find(|&i| is_bare(i, &|j| a[(j, i)])) {
            active.start += 1;
            (i, active.start - 1)
        } else {
            return active;
        };
        swap_rows_idx(a.view_mut(), from, to);
        swap_cols_idx(a.view_mut(), from, to);
        rows.swap(from, to);
    }
}
