//! The eigenvalues and eigenvectors of a complex matrix, from its Schur form `A = Z T Zᴴ`.
//!
//! This is the implicit QR iteration with Wilkinson's shift. faer's is not used, since it gives wrong
//! eigenvalues once a bulge underflows, as happens in matrices of low rank. Large blocks take
//! [many shifts at once](multishift).

use std::ops::Range;

use faer::c64;
use multiversion::multiversion;

use crate::field::{Field, largest, scale, unit_of};
use crate::hessenberg::Hessenberg;
use crate::matrix::{check_room, identity, multiply, zeros};
use crate::rotation::Rotation;
use crate::{Eigen, Failure, Matrix, Result, multishift};

/// After each run of this many sweeps without a new eigenvalue, the shift is changed to break a cycle.
pub(crate) const PATIENCE: usize = 10;
pub(crate) const MAX_SWEEPS: usize = 100 * PATIENCE;
/// A product that is taken this many columns at a time runs at full speed, in little memory.
const PANEL: usize = 96;
/// An element below this is dropped whatever its neighbours are.
pub(crate) const NEGLIGIBLE: f64 = 1e-290;

/// The values, and `count` vectors, which is all or none. The largest element of `a` is near 1.
pub(crate) fn solve(a: Matrix<c64>, count: usize) -> Result<Eigen<c64, c64>> {
    let n = a.shape().0;
    let hessenberg = Hessenberg::new(a)?;
    let mut z = identity(n, count)?;
    hessenberg.apply_q(z.view_mut())?;
    let mut t = hessenberg.into_h();
    triangularize(&mut t, &mut z)?;
    let mut values = zeros(n)?;
    values.iter_mut().enumerate().for_each(|(i, value)| *value = t[(i, i)]);
    // An eigenvector takes only the columns of `Z` up to its own. So from the right, they can be replaced.
    for first in (0..count).step_by(PANEL).rev() {
        let end = count.min(first + PANEL);
        let (mut x, mut panel) = (Matrix::zeros(end, end - first)?, Matrix::zeros(n, end - first)?);
        for j in first..end {
            x[(j, j - first)] = c64::ONE;
            substitute(&t, &mut x.column_mut(j - first)[..=j]);
        }
        check_room((n, end))?;
        multiply(panel.view_mut(), (z.view().get(.., ..end), false), x.view());
        z.view_mut().get_mut(.., first..end).copy_from(panel.view());
    }
    Ok(Eigen { values, vectors: z })
}

/// If `z` has no columns, only the diagonal of `h` is made right.
pub(crate) fn triangularize(h: &mut Matrix<c64>, z: &mut Matrix<c64>) -> Result<()> {
    let (mut end, mut sweeps) = (h.shape().0, 0);
    while end > 1 {
        // Tiny eigenvalues keep their own digits, unless that stalls the iteration.
        let floor = if sweeps < 3 * PATIENCE { NEGLIGIBLE } else { f64::EPSILON };
        let is_negligible = |&i: &usize| {
            let beside = h[(i - 1, i - 1)].l1_norm() + h[(i, i)].l1_norm();
            h[(i, i - 1)].l1_norm() <= (f64::EPSILON * beside).max(floor)
        };
        let start = (1..end).rfind(is_negligible).unwrap_or(0);
        if start > 0 {
            h[(start, start - 1)] = c64::ZERO;
        }
        if start + 1 == end {
            (end, sweeps) = (start, 0);
            continue;
        }
        sweeps += 1;
        let [i, j] = [end - 2, end - 1];
        let shift = match sweeps {
            MAX_SWEEPS => return Err(Failure::NoConvergence),
            _ if sweeps % PATIENCE == 0 => {
                h[(j, j)] + c64::cis(sweeps as f64) * h[(j, i)].l1_norm()
            }
            _ if end - start >= multishift::FROM => {
                multishift::step(h, z, start..end)?;
                continue;
            }
            _ => nearer_eigenvalue([h[(i, i)], h[(i, j)], h[(j, i)], h[(j, j)]]),
        };
        sweep(h, z, start..end, start..end - 1, Some(shift));
    }
    Ok(())
}

/// The eigenvalue of the matrix with the rows `(a, b)` and `(c, d)` that is nearer to `d`.
fn nearer_eigenvalue(corner: [c64; 4]) -> c64 {
    let unit = unit_of(largest(&corner));
    let [a, b, c, d] = corner.map(|x| x.over(unit));
    let half = (a - d) * 0.5;
    let root = (half * half + b * c).sqrt();
    let larger = if (half.conj() * root).re < 0.0 { half - root } else { half + root };
    if larger.size() < 1e-150 { corner[3] } else { (d - b * c * larger.reciprocal()) * unit }
}

/// Chases a bulge through the rows `steps` of the block `active`. With a shift, it first makes one.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn sweep(
    h: &mut Matrix<c64>,
    z: &mut Matrix<c64>,
    active: Range<usize>,
    steps: Range<usize>,
    mut shift: Option<c64>,
) {
    let whole = if z.shape().1 > 0 { 0..h.shape().0 } else { active.clone() };
    for k in steps {
        let (column, x) =
            shift.take().map_or_else(|| (k - 1, h[(k, k - 1)]), |it| (k, h[(k, k)] - it));
        let Some((rotation, r)) = Rotation::zeroing(x, h[(k + 1, column)]) else { return };
        if column < k {
            (h[(k, column)], h[(k + 1, column)]) = (r, c64::ZERO);
        }
        rotation.apply([h, z], k, [whole.start..active.end.min(k + 3), k..whole.end]);
    }
}

/// Turns `x`, a unit vector, into the eigenvector of the triangle `t` that ends where it does.
#[multiversion(targets("x86_64+avx2"))]
fn substitute(t: &Matrix<c64>, x: &mut [c64]) {
    let last = x.len() - 1;
    let value = t[(last, last)];
    // Eigenvalues that are equal but for rounding are taken to be this far apart.
    let floor = (f64::EPSILON * value.l1_norm()).max(1e-150);
    for i in (0..=last).rev() {
        let gap = t[(i, i)] - value;
        if i < last {
            x[i] *= if gap.l1_norm() < floor { c64::of(floor) } else { gap }.reciprocal();
        }
        if x[i].l1_norm() > 1e100 {
            scale(x, x[i].l1_norm().recip());
        }
        let known = x[i];
        x[..i].iter_mut().zip(t.column(i)).for_each(|(x, above)| *x -= above * known);
    }
}
