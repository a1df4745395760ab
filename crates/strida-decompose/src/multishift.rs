//! A step of the complex QR iteration on a large block, after Braman, Byers and Mathias (2002).
//!
//! Early deflation triangularises a window at the end of the block, and splits off each eigenvalue
//! that is barely coupled to the rest. The others become the shifts of a chain of bulges. All
//! rotations work on a copy of a window, and reach the rest of the matrix as one product.

use std::ops::Range;

use faer::c64;
use multiversion::multiversion;

use crate::field::Field;
use crate::matrix::{check_room, identity, multiply};
use crate::rotation::Rotation;
use crate::schur::{NEGLIGIBLE, sweep, triangularize};
use crate::{Matrix, Result};

/// The order from which a block gains from it.
pub(crate) const FROM: usize = 96;

/// Brings the unreduced block `active` of `h` nearer to triangular form.
pub(crate) fn step(h: &mut Matrix<c64>, z: &mut Matrix<c64>, active: Range<usize>) -> Result<()> {
    let whole = if z.shape().1 > 0 { 0..h.shape().0 } else { active.clone() };
    let count = (active.len() / 16).clamp(10, 48);
    let width = 3 * count / 2;
    let mut window = Window::of(h, active.end - width - 1..active.end)?;
    let mut shifts = window.deflate()?;
    let deflated = width - shifts.len();
    if deflated > 0 {
        window.put_back(h, z, &whole)?;
    }
    // After so many have gone, the next window deflates without a sweep.
    if 6 * deflated > width {
        return Ok(());
    }
    shifts.truncate(count);
    chase(h, z, [active.start..active.end - deflated, whole], &shifts)
}

/// Sweeps `active` once for each shift, with the bulges two rows apart.
fn chase(
    h: &mut Matrix<c64>,
    z: &mut Matrix<c64>,
    [active, whole]: [Range<usize>; 2],
    shifts: &[c64],
) -> Result<()> {
    let (mut start, mut places) = (active.start, vec![active.start; shifts.len()]);
    loop {
        let end = active.end.min(start + 4 * shifts.len() + 2);
        let mut window = Window::of(h, start..end)?;
        for (index, (place, &shift)) in places.iter_mut().zip(shifts).enumerate() {
            let stop = if end == active.end { end - 1 } else { end - 2 - 2 * index };
            let (steps, shift) = (*place - start..stop - start, Some(shift));
            let shift = shift.filter(|_| *place == active.start);
            sweep(&mut window.t, &mut window.v, 0..end - start, steps, shift);
            *place = stop;
        }
        window.put_back(h, z, &whole)?;
        if end == active.end {
            return Ok(());
        }
        start = places[shifts.len() - 1] - 1;
    }
}

/// A block on the diagonal, as `V T Vᴴ`.
struct Window {
    range: Range<usize>,
    t: Matrix<c64>,
    v: Matrix<c64>,
}

impl Window {
    fn of(h: &Matrix<c64>, range: Range<usize>) -> Result<Self> {
        let (first, n) = (range.start, range.len());
        let t = Matrix::from_fn((n, n), |i, j| h[(first + i, first + j)])?;
        Ok(Self { range, t, v: identity(n, n)? })
    }

    /// Splits off what it can, and gives the other eigenvalues. The first row and column are not
    /// rotated: that column holds the spike which couples the window to the rest.
    fn deflate(&mut self) -> Result<Vec<c64>> {
        let Self { t, v, .. } = self;
        let coupling = std::mem::take(&mut t[(1, 0)]);
        triangularize(t, v)?;
        let (mut tested, mut end) = (1, t.shape().0);
        while tested < end {
            let floor = (f64::EPSILON * t[(end - 1, end - 1)].l1_norm()).max(NEGLIGIBLE);
            if coupling.l1_norm() * v[(1, end - 1)].l1_norm() <= floor {
                end -= 1;
            } else {
                move_up(t, v, end - 1, tested);
                tested += 1;
            }
        }
        let shifts = (1..end).map(|i| t[(i, i)]).collect();
        (1..end).for_each(|i| t[(i, 0)] = coupling * v[(1, i)].conjugated());
        if end < t.shape().0 {
            restore_hessenberg(t, v, end);
        }
        Ok(shifts)
    }

    /// Writes `T` into `h`, and applies `V` to the rest of the block `whole`, and to `z`.
    fn put_back(
        self,
        h: &mut Matrix<c64>,
        z: &mut Matrix<c64>,
        whole: &Range<usize>,
    ) -> Result<()> {
        let Self { range, t, v } = self;
        let n = range.len();
        h.view_mut().get_mut(range.clone(), range.clone()).copy_from(t.view());
        let mut product = Matrix::zeros(n, whole.end - range.end)?;
        check_room((whole.len(), n))?;
        let right = h.view().get(range.clone(), range.end..whole.end);
        let bands = bands(&v);
        for [used, columns] in bands.iter().cloned() {
            let (band, right) = (v.view().get(used.clone(), columns.clone()), right.get(used, ..));
            multiply(product.view_mut().get_mut(columns, ..), (band, true), right);
        }
        h.view_mut().get_mut(range.clone(), range.end..whole.end).copy_from(product.view());
        let targets = [(whole.start..range.start, h), (0..z.shape().1, z)];
        for (rows, matrix) in targets.into_iter().filter(|(rows, _)| !rows.is_empty()) {
            product = Matrix::zeros(rows.len(), n)?;
            let old = matrix.view().get(rows.clone(), range.clone());
            for [used, columns] in bands.iter().cloned() {
                let (band, old) = (v.view().get(used.clone(), columns.clone()), old.get(.., used));
                multiply(product.view_mut().get_mut(.., columns), (old, false), band);
            }
            matrix.view_mut().get_mut(rows, range.clone()).copy_from(product.view());
        }
        Ok(())
    }
}

/// Blocks of rows and columns outside which `v` is zero. A chain of bulges fills only a band of it.
fn bands(v: &Matrix<c64>) -> Vec<[Range<usize>; 2]> {
    const WIDTH: usize = 24;
    let n = v.shape().0;
    let band = |first: usize| {
        let columns = first..n.min(first + WIDTH);
        let is_used = |&i: &usize| columns.clone().any(|j| v[(i, j)] != c64::ZERO);
        let (top, last) = ((0..n).find(is_used), (0..n).rfind(is_used));
        [top.unwrap_or(0)..last.map_or(0, |last| last + 1), columns]
    };
    (0..n).step_by(WIDTH).map(band).collect()
}

/// Moves an eigenvalue of the triangle `t` to an earlier place on the diagonal.
#[multiversion(targets("x86_64+avx2"))]
fn move_up(t: &mut Matrix<c64>, v: &mut Matrix<c64>, from: usize, to: usize) {
    let n = t.shape().0;
    for k in (to..from).rev() {
        let (upper, lower) = (t[(k, k)], t[(k + 1, k + 1)]);
        if let Some((rotation, _)) = Rotation::zeroing(t[(k, k + 1)], lower - upper) {
            rotation.apply([t, v], k, [0..k + 2, k..n]);
            (t[(k, k)], t[(k + 1, k)], t[(k + 1, k + 1)]) = (lower, c64::ZERO, upper);
        }
    }
}

/// Clears what lies below the subdiagonal in the rows before `end`. The later rows have nothing there.
#[multiversion(targets("x86_64+avx2"))]
fn restore_hessenberg(t: &mut Matrix<c64>, v: &mut Matrix<c64>, end: usize) {
    let n = t.shape().0;
    for j in 0..end {
        for k in (j + 1..end - 1).rev() {
            if let Some((rotation, r)) = Rotation::zeroing(t[(k, j)], t[(k + 1, j)]) {
                (t[(k, j)], t[(k + 1, j)]) = (r, c64::ZERO);
                rotation.apply([t, v], k, [0..end, j + 1..n]);
            }
        }
    }
}
