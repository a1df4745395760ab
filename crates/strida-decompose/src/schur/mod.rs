//! The Schur form `A = Z T Zᴴ`, by the implicit QR iteration.
//!
//! `T` is triangular, except that a real one has a block of two rows for each conjugate pair. A sweep
//! chases a bulge down the Hessenberg form, with one shift if the matrix is [`complex`] and with two
//! if it is [`real`]. Large blocks take [many shifts at once](multishift).
//!
//! faer's iteration is not used. It gives wrong eigenvalues once a bulge underflows, as happens in
//! matrices of low rank, does not say when it has failed, and works on a second copy of the matrix.

mod complex;
mod multishift;
mod real;
mod vectors;

use std::ops::Range;

use faer::c64;

use crate::field::Field;
use crate::matrix::zeros;
use crate::{Eigen, Failure, Matrix, Result, hessenberg};

/// After each run of this many sweeps without a new eigenvalue, the shift is changed to break a cycle.
const PATIENCE: usize = 10;
const MAX_SWEEPS: usize = 100 * PATIENCE;
/// An element below this is dropped whatever its neighbours are.
const NEGLIGIBLE: f64 = 1e-290;

/// A matrix on its way to Schur form, and the product of the similarities so far.
pub(crate) struct Schur<T> {
    t: Matrix<T>,
    /// It is empty if no vectors are wanted. Then only the diagonal blocks of `t` are made right.
    z: Matrix<T>,
}

/// The steps that differ between real and complex numbers.
pub(crate) trait Iterate: Field {
    /// The shifts in one bulge, and the most rows in a block of `T`.
    const DEGREE: usize;
    /// The order from which a block gains from many shifts at once.
    const MANY_FROM: usize;

    /// The shift for the block `active`, or for a real matrix one of a conjugate pair. After each run of
    /// [`PATIENCE`] sweeps it is made up.
    fn shift(schur: &Schur<Self>, active: Range<usize>, sweeps: usize) -> c64;

    /// Chases a bulge through the rows `steps` of the block `active`. With shifts, it first makes one.
    fn sweep(schur: &mut Schur<Self>, active: Range<usize>, steps: Range<usize>, shifts: &[c64]);

    /// Gives the block of two rows at `k` its final form.
    fn finish_pair(_schur: &mut Schur<Self>, _k: usize) {}

    /// Exchanges two blocks that follow each other, unless that would cost accuracy.
    fn exchange(schur: &mut Schur<Self>, upper: Range<usize>, lower: Range<usize>) -> bool;
}

/// The values, and `count` vectors of any length, which is all or none. The largest element of `a` is
/// near 1.
pub(crate) fn solve<T: Iterate>(a: Matrix<T>, count: usize) -> Result<Eigen<c64, c64>> {
    let n = a.shape().0;
    let is_hermitian = (0..count).all(|j| (j..n).all(|i| a[(i, j)] == a[(j, i)].conjugated()));
    let [t, z] = hessenberg::reduce(a, count)?;
    let (mut schur, mut values) = (Schur { t, z }, zeros(n)?);
    schur.iterate()?;
    values.iter_mut().enumerate().for_each(|(i, value)| *value = schur.value(i));
    // Above its blocks, the `T` of a Hermitian matrix has only rounding errors. They would make the
    // vectors of a repeated eigenvalue nearly dependent.
    for j in (0..count).filter(|_| is_hermitian) {
        let above = ..schur.block(j).start;
        schur.t.column_mut(j)[above].fill(T::ZERO);
    }
    let vectors = vectors::of(schur, &values)?;
    Ok(Eigen { values, vectors })
}

impl<T: Iterate> Schur<T> {
    fn order(&self) -> usize {
        self.t.shape().0
    }

    /// The rows and columns that a similarity of the block `active` must reach.
    fn reach(&self, active: &Range<usize>) -> Range<usize> {
        if self.z.shape().1 > 0 { 0..self.order() } else { active.clone() }
    }

    /// The elements in the rows and columns `k` and `k + 1`, row by row.
    #[inline(always)]
    fn corner(&self, k: usize) -> [T; 4] {
        let t = &self.t;
        [t[(k, k)], t[(k, k + 1)], t[(k + 1, k)], t[(k + 1, k + 1)]]
    }

    /// The finished block that has row `i`.
    #[inline(always)]
    fn block(&self, i: usize) -> Range<usize> {
        let is_joined =
            |i| T::DEGREE > 1 && (1..self.order()).contains(&i) && self.t[(i, i - 1)] != T::ZERO;
        i - usize::from(is_joined(i))..i + 1 + usize::from(is_joined(i + 1))
    }

    /// The eigenvalue of a finished row. The first of a pair has the positive imaginary part.
    fn value(&self, i: usize) -> c64 {
        let (block, own) = (self.block(i), self.t[(i, i)].complex());
        if block.len() == 1 {
            return own;
        }
        let [_, b, c, _] = self.corner(block.start);
        let im = b.size().sqrt() * c.size().sqrt();
        c64::new(own.re, if i == block.start { im } else { -im })
    }

    fn iterate(&mut self) -> Result<()> {
        let (mut end, mut sweeps) = (self.order(), 0);
        while end > 1 {
            // Tiny eigenvalues keep their own digits, unless that stalls the iteration.
            let floor = if sweeps < 3 * PATIENCE { NEGLIGIBLE } else { f64::EPSILON };
            let start = (1..end).rfind(|&i| splits(self.corner(i - 1), floor)).unwrap_or(0);
            if start > 0 {
                self.t[(start, start - 1)] = T::ZERO;
            }
            if end - start <= T::DEGREE {
                if end - start == 2 {
                    T::finish_pair(self, start);
                }
                (end, sweeps) = (start, 0);
                continue;
            }
            sweeps += 1;
            if sweeps == MAX_SWEEPS {
                return Err(Failure::NoConvergence);
            } else if end - start >= T::MANY_FROM && sweeps % PATIENCE != 0 {
                multishift::step(self, start..end)?;
            } else {
                let shift = T::shift(self, start..end, sweeps);
                T::sweep(self, start..end, start..end - 1, &[shift, shift.conj()][..T::DEGREE]);
            }
        }
        Ok(())
    }
}

/// Whether the element below the diagonal of a corner may be dropped. Beyond being small beside the
/// diagonal, it must move the last eigenvalue by little, as Ahues and Tisseur ask (1997).
#[inline(always)]
fn splits<T: Field>([a, b, c, d]: [T; 4], floor: f64) -> bool {
    let size = |x: T| x.complex().l1_norm();
    let moves_little =
        || size(b) * size(c) <= f64::EPSILON * (size(d) * size(a - d)).max(NEGLIGIBLE);
    size(c) <= floor || size(c) <= f64::EPSILON * (size(a) + size(d)) && moves_little()
}
