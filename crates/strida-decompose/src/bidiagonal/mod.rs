//! The singular value decomposition of a real upper bidiagonal matrix.
//!
//! faer's solver is not used: its divide and conquer gives wrong vectors for some matrices of low
//! rank. Small problems take the [QR iteration](iteration), which finds even tiny singular values to
//! nearly full precision. Large ones are halved, and the halves [merged](merge). If no vectors are
//! wanted, [`dqds`] is faster than either.

mod dqds;
mod iteration;
mod merge;
mod reduce;
mod secular;

pub(crate) use reduce::reduce;

use std::ops::Range;

use faer::MatMut;
use faer::prelude::ReborrowMut;

use crate::{Matrix, Result, Threads};

/// The most rows of a problem with vectors that is not halved.
const LEAF: usize = 20;

/// A diagonal block of the matrix, and the same blocks of `U` and `V`, which may have no rows.
///
/// It has as many columns as `v`, which may be one more than its rows. Solving it leaves the
/// singular values in `d`, in no order, and the null vector of such a block last in `v`.
struct Block<'a> {
    d: &'a mut [f64],
    /// The superdiagonal.
    e: &'a mut [f64],
    u: MatMut<'a, f64>,
    v: MatMut<'a, f64>,
}

impl Block<'_> {
    /// The block of these `rows`, whose columns start at the same index and stop before `end`.
    fn part(&mut self, rows: Range<usize>, end: usize) -> Block<'_> {
        let columns = rows.start..end;
        Block {
            d: &mut self.d[rows.clone()],
            e: &mut self.e[rows.start..end - 1],
            u: self.u.rb_mut().get_mut(rows.clone(), rows),
            v: self.v.rb_mut().get_mut(columns.clone(), columns),
        }
    }

    fn solve(mut self, threads: Threads) -> Result<()> {
        let (rows, columns) = (self.d.len(), self.v.ncols());
        if rows <= LEAF {
            return iteration::solve(self);
        }
        let middle = rows / 2;
        self.part(0..middle, middle + 1).solve(threads)?;
        self.part(middle + 1..rows, columns).solve(threads)?;
        merge::merge(self, middle, threads)
    }
}

/// Overwrites the diagonal `d` with the singular values, in no order. `u` and `v` start as identities
/// and become the singular vectors, or have no rows. The largest element should be near 1.
pub(crate) fn solve(
    d: &mut [f64],
    e: &mut [f64],
    [u, v]: [&mut Matrix<f64>; 2],
    threads: Threads,
) -> Result<()> {
    let (n, mut start) = (d.len(), 0);
    if u.shape().0 == 0 && dqds::solve(d, e)? {
        return Ok(());
    }
    let mut whole = Block { d, e, u: u.view_mut(), v: v.view_mut() };
    if whole.u.nrows() <= LEAF {
        return iteration::solve(whole);
    }
    for end in 1..=n {
        if end == n || whole.e[end - 1].abs() < f64::EPSILON / 2.0 {
            whole.part(start..end, end).solve(threads)?;
            start = end;
        }
    }
    Ok(())
}

/// A plane rotation, which takes `(x, y)` to `(c x + s y, c y - s x)`.
#[derive(Clone, Copy)]
struct Rotation {
    c: f64,
    s: f64,
}

impl Rotation {
    /// The rotation that takes `(x, y)` to `(r, 0)`, and that `r`, which has the sign of `x`.
    #[inline]
    fn zeroing(x: f64, y: f64) -> (Self, f64) {
        let squares = x * x + y * y;
        if y == 0.0 {
            (Self { c: 1.0, s: 0.0 }, x)
        } else if squares > 1e-290 {
            let r = squares.sqrt().copysign(x);
            (Self { c: x / r, s: y / r }, r)
        } else {
            Self::zeroing_tiny(x, y)
        }
    }

    #[cold]
    fn zeroing_tiny(x: f64, y: f64) -> (Self, f64) {
        let lift = crate::field::power_of_two(600);
        let r = (x * lift).hypot(y * lift).copysign(x);
        (Self { c: x * lift / r, s: y * lift / r }, r / lift)
    }

    /// Rotates the columns `x` and `y` of `matrix`.
    #[inline]
    fn apply(self, matrix: &mut MatMut<'_, f64>, x: usize, y: usize) {
        if matrix.nrows() > 0 {
            let (x, y) = matrix.rb_mut().two_cols_mut(x, y);
            for (x, y) in crate::matrix::slice(x).iter_mut().zip(crate::matrix::slice(y)) {
                (*x, *y) = (self.c * *x + self.s * *y, self.c * *y - self.s * *x);
            }
        }
    }
}
