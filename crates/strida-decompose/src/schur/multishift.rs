//! A step of the QR iteration on a large block, after Braman, Byers and Mathias (2002).
//!
//! Early deflation brings a window at the end of the block to Schur form, and splits off each
//! eigenvalue that is barely coupled to the rest. The others become the shifts of a chain of bulges.
//! All similarities work on a copy of a window, and reach the rest of the matrix as one product.

use std::ops::Range;

use faer::c64;

use super::{Iterate, NEGLIGIBLE, Schur};
use crate::field::Field;
use crate::matrix::{check_room, identity, multiply};
use crate::{Matrix, Result, hessenberg};

/// Brings the unreduced block `active` nearer to Schur form.
pub(super) fn step<T: Iterate>(schur: &mut Schur<T>, active: Range<usize>) -> Result<()> {
    let whole = schur.reach(&active);
    let count = (active.len() / 16).clamp(10, 48);
    let width = 3 * count / 2;
    let mut window = Window::of(&schur.t, active.end - width - 1..active.end)?;
    let mut shifts = window.deflate()?;
    let deflated = width - shifts.len();
    if deflated > 0 {
        window.put_back(schur, &whole)?;
    }
    // After so many have gone, the next window deflates without a sweep.
    if 6 * deflated > width {
        return Ok(());
    }
    // A real bulge takes a conjugate pair, or two real shifts.
    shifts.truncate(count + usize::from(T::IS_REAL && shifts[count - 1].im > 0.0));
    shifts.sort_by_key(|shift| T::IS_REAL && shift.im == 0.0);
    chase(schur, [active.start..active.end - deflated, whole], &shifts)
}

/// Sweeps `active` with all the shifts, in bulges that follow each other closely.
fn chase<T: Iterate>(
    schur: &mut Schur<T>,
    [active, whole]: [Range<usize>; 2],
    shifts: &[c64],
) -> Result<()> {
    let (bulges, gap) = (shifts.chunks_exact(T::DEGREE), T::DEGREE + 1);
    let (mut start, mut places) = (active.start, vec![active.start; bulges.len()]);
    loop {
        let end = active.end.min(start + 2 * gap * bulges.len() + 2);
        let mut window = Window::of(&schur.t, start..end)?;
        for (index, (place, shifts)) in places.iter_mut().zip(bulges.clone()).enumerate() {
            let stop = if end == active.end { end - 1 } else { end - gap * (index + 1) };
            let shifts = if *place == active.start { shifts } else { &[] };
            T::sweep(&mut window.own, 0..end - start, *place - start..stop - start, shifts);
            *place = stop;
        }
        window.put_back(schur, &whole)?;
        if end == active.end {
            return Ok(());
        }
        start = places[bulges.len() - 1] - 1;
    }
}

/// A block on the diagonal, as `V T Vᴴ`.
struct Window<T> {
    range: Range<usize>,
    own: Schur<T>,
}

impl<T: Iterate> Window<T> {
    fn of(h: &Matrix<T>, range: Range<usize>) -> Result<Self> {
        let n = range.len();
        let mut t = Matrix::zeros(n, n)?;
        t.view_mut().copy_from(h.view().get(range.clone(), range.clone()));
        Ok(Self { range, own: Schur { t, z: identity(n, n)? } })
    }

    /// Splits off what it can, and gives the other eigenvalues. The first row and column are left
    /// out: that column holds the spike which couples the window to the rest.
    fn deflate(&mut self) -> Result<Vec<c64>> {
        let own = &mut self.own;
        let coupling = std::mem::take(&mut own.t[(1, 0)]);
        own.iterate()?;
        let (mut tested, mut end) = (1, own.order());
        while tested < end {
            let block = own.block(end - 1);
            let floor = (f64::EPSILON * own.value(end - 1).l1_norm()).max(NEGLIGIBLE);
            if block.clone().all(|j| (coupling * own.z[(1, j)]).complex().l1_norm() <= floor) {
                end = block.start;
            } else {
                tested =
                    if move_up(own, block.clone(), tested) { tested + block.len() } else { end };
            }
        }
        let shifts = (1..end).map(|i| own.value(i)).collect();
        (1..end).for_each(|i| own.t[(i, 0)] = coupling * own.z[(1, i)].conjugated());
        if end < own.order() {
            hessenberg::reduce_top([&mut own.t, &mut own.z], end)?;
        }
        Ok(shifts)
    }

    /// Writes `T` into the matrix, and applies `V` to the rest of the block `whole`, and to `Z`.
    fn put_back(self, Schur { t: h, z }: &mut Schur<T>, whole: &Range<usize>) -> Result<()> {
        let Self { range, own: Schur { t, z: v } } = self;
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
fn bands<T: Field>(v: &Matrix<T>) -> Vec<[Range<usize>; 2]> {
    const WIDTH: usize = 24;
    let n = v.shape().0;
    let band = |first: usize| {
        let columns = first..n.min(first + WIDTH);
        let is_used = |&i: &usize| columns.clone().any(|j| v[(i, j)] != T::ZERO);
        let (top, last) = ((0..n).find(is_used), (0..n).rfind(is_used));
        [top.unwrap_or(0)..last.map_or(0, |last| last + 1), columns]
    };
    (0..n).step_by(WIDTH).map(band).collect()
}

/// Moves a block of the Schur form up to row `to`, and says whether it arrived whole.
fn move_up<T: Iterate>(schur: &mut Schur<T>, mut block: Range<usize>, to: usize) -> bool {
    while block.start > to {
        let upper = schur.block(block.start - 1);
        let moved = upper.start..upper.start + block.len();
        if !T::exchange(schur, upper, block) || schur.block(moved.start) != moved {
            return false;
        }
        block = moved;
    }
    true
}
