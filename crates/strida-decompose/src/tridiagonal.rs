//! The eigenvalues of a real symmetric tridiagonal matrix, without its eigenvectors.
//!
//! This is the QR iteration in the form of Pal, Walker and Kahan. It works on the squares of the
//! subdiagonal, so a sweep waits for no square root.

use crate::field::{largest, scale, unit_of};
use crate::{Failure, Result};

/// A square below this is dropped whatever its neighbours are.
const NEGLIGIBLE: f64 = 1e-200;
/// The most sweeps per eigenvalue. Two are usual.
const SWEEPS: usize = 100;

/// Overwrites the diagonal `d` with the eigenvalues, in ascending order. `e` is the subdiagonal.
pub(crate) fn eigenvalues(d: &mut [f64], e: &mut [f64]) -> Result<()> {
    let mut start = 0;
    for end in 1..=d.len() {
        let beside = || d[end - 1].abs().sqrt() * d[end].abs().sqrt();
        if end == d.len() || e[end - 1].abs() <= f64::EPSILON * beside() {
            solve_unreduced(&mut d[start..end], &mut e[start..end - 1])?;
            start = end;
        }
    }
    d.sort_unstable_by(f64::total_cmp);
    Ok(())
}

fn solve_unreduced(d: &mut [f64], e: &mut [f64]) -> Result<()> {
    let unit = unit_of(largest(d).max(largest(e)));
    scale(d, unit.recip());
    e.iter_mut().for_each(|x| *x = (*x / unit).powi(2));
    // The small eigenvalues of a graded matrix keep their digits if sweeps start at its large end.
    if d[0].abs() < d[e.len()].abs() {
        d.reverse();
        e.reverse();
    }
    let (mut end, mut sweeps) = (d.len(), SWEEPS * d.len());
    while end > 1 {
        let floor = |i: usize| (f64::EPSILON.powi(2) * (d[i - 1] * d[i]).abs()).max(NEGLIGIBLE);
        let start = (1..end).rfind(|&i| e[i - 1] <= floor(i)).unwrap_or(0);
        if start > 0 {
            e[start - 1] = 0.0;
        }
        if start + 1 == end {
            end = start;
            continue;
        }
        sweeps = sweeps.checked_sub(1).ok_or(Failure::NoConvergence)?;
        sweep(&mut d[start..end], &mut e[start..end - 1]);
    }
    scale(d, unit);
    Ok(())
}

/// One sweep with Wilkinson's shift. `c` and `s` are the squares of a rotation's cosine and sine.
fn sweep(d: &mut [f64], squares: &mut [f64]) {
    let last = squares.len();
    let (half, corner) = ((d[last - 1] - d[last]) / 2.0, squares[last - 1]);
    let shift = d[last] - corner / (half + (half * half + corner).sqrt().copysign(half));
    let (mut c, mut s, mut gamma) = (1.0, 0.0, d[0] - shift);
    let mut pivot = gamma * gamma;
    for i in 0..last {
        let (below, old_c, old_gamma) = (squares[i], c, gamma);
        let r = pivot + below;
        if i > 0 {
            squares[i - 1] = s * r;
        }
        (c, s) = (pivot / r, below / r);
        gamma = c * (d[i + 1] - shift) - s * old_gamma;
        d[i] = old_gamma + (d[i + 1] - gamma);
        pivot = if c > 1e-100 { gamma * gamma * (r / pivot) } else { old_c * below };
    }
    (squares[last - 1], d[last]) = (s * pivot, shift + gamma);
}
