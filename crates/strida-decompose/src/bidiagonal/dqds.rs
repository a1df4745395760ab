//! Singular values alone, by the differential qd algorithm of Fernando and Parlett (1994).
//!
//! It works on the squares of the elements, with one division in each step and no square root, and
//! every value keeps its relative accuracy. A shift must stay below the least eigenvalue. Laguerre's
//! bound does, and each sweep sums the two traces that it needs.

use crate::Result;
use crate::matrix::zeros;

const TOLERANCE: f64 = 16.0 * f64::EPSILON * f64::EPSILON;
/// A lesser square may have met with underflow.
const TINY: f64 = 1e-140;
/// The most sweeps per singular value. Four are usual.
const SWEEPS: usize = 40;

#[derive(Clone, Copy, Default)]
struct Row {
    /// The squares of the diagonal element and of the one to its right.
    q: f64,
    e: f64,
    /// The sum of the shifts so far.
    shifted: f64,
    /// The traces of the inverse and of its square, for the part that ends with this row.
    traces: [f64; 2],
}

/// Overwrites `d` with the singular values, in no order. It leaves `d` alone and gives `false` if
/// their range is too wide for their squares, or they do not converge.
pub(super) fn solve(d: &mut [f64], e: &[f64]) -> Result<bool> {
    let (mut rows, mut swept) = (zeros::<Row>(d.len())?, zeros::<Row>(d.len())?);
    rows.iter_mut().zip(&*d).for_each(|(row, d)| row.q = d * d);
    rows.iter_mut().zip(e).for_each(|(row, e)| row.e = e * e);
    let (mut end, mut sweeps) = (d.len(), 0..SWEEPS * d.len());
    while end > 1 {
        let beside = |i: usize| rows[i].shifted + if i + 1 == end { rows[i].q } else { 0.0 };
        let start = (1..end).rfind(|&i| rows[i - 1].e <= TOLERANCE * beside(i)).unwrap_or(0);
        if start > 0 {
            rows[start - 1].e = 0.0;
        }
        if start + 1 == end {
            end = start;
            continue;
        }
        let (old, new) = (&mut rows[start..end], &mut swept[start..end]);
        // Rounding can lift the bound above the eigenvalue.
        let bound = laguerre(old.len() as f64, old[old.len() - 1].traces);
        let shifts = [bound, bound * 0.99, 0.0];
        if sweeps.next().is_none() || !shifts.into_iter().any(|shift| sweep(old, new, shift)) {
            return Ok(false);
        }
        old.copy_from_slice(new);
    }
    let are_right = rows.iter().all(|row| (TINY..f64::INFINITY).contains(&(row.shifted + row.q)));
    if are_right {
        d.iter_mut().zip(rows).for_each(|(value, row)| *value = (row.shifted + row.q).sqrt());
    }
    Ok(are_right)
}

/// A lower bound on `count` positive eigenvalues, or zero if there are no usable traces.
fn laguerre(count: f64, [first, second]: [f64; 2]) -> f64 {
    let spread = (count - 1.0) * (count * second - first * first);
    let bound = count / (first + spread.abs().sqrt()) * (1.0 - 2.0 * count * f64::EPSILON);
    if bound.is_finite() { bound } else { 0.0 }
}

/// Writes the rows whose eigenvalues are less by `shift`, and says whether those are still positive.
fn sweep(old: &[Row], new: &mut [Row], shift: f64) -> bool {
    let (mut d, mut above, mut traces) = (old[0].q - shift, 0.0, [0.0; 2]);
    // What the last row added to each trace.
    let (mut first, mut second) = (0.0, 0.0);
    for (i, row) in old.iter().enumerate() {
        if d < 0.0 || d.is_nan() {
            return false;
        }
        let q = d + row.e;
        let ratio = old.get(i + 1).map_or(0.0, |next| next.q / q);
        let (coupling, inverse) = (above * (second + first * first), q.recip());
        first = (1.0 + above * first) * inverse;
        second = first * first + coupling * inverse;
        traces = [traces[0] + first, traces[1] + second];
        (d, above) = (d * ratio - shift, row.e * ratio);
        new[i] = Row { q, e: above, shifted: row.shifted + shift, traces };
    }
    true
}
