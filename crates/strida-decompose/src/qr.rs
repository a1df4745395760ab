//! Householder's QR factorisation, with LAPACK's reflectors.
//!
//! faer's own treats a column as zero once less than `16 m ε` of it is left, which costs a tall
//! matrix digits and moves the later reflectors. It also leaves a complex diagonal in `R`.
//!
//! A reflector is `I - τ v vᴴ`, where `v` starts with 1. A block of them is `I - V T Vᴴ`, with a
//! triangular `T`, and is applied by three products. A block is factored by halves, as Elmroth and
//! Gustavson do (2000). Each finished column is moved out to `R` and replaced by its `v`, zeros and
//! all, so that every product is a general one.

use faer::prelude::{Reborrow, ReborrowMut};
use faer::{MatMut, MatRef};

use crate::field::{Field, largest, length, norm, scale, unit_of};
use crate::matrix::{check_room, identity, multiply, subtract_product};
use crate::{Matrix, Result, Threads};

/// The most columns that are factored one by one.
const LEAF: usize = 8;

/// `A = Q R`, where `Q` is a product of reflectors.
#[derive(Debug)]
pub struct Qr<T> {
    /// The vectors `v`, in the first columns.
    vectors: Matrix<T>,
    /// The `T` of each block, side by side. Their diagonals are the `τ`.
    triangles: Matrix<T>,
    r: Matrix<T>,
}

impl<T: Copy + Default> Qr<T> {
    /// The upper triangular factor, with no more rows than columns. Its diagonal is real.
    pub fn r(&self) -> &Matrix<T> {
        &self.r
    }

    /// The `τ` of a reflector.
    pub fn tau(&self, column: usize) -> T {
        self.triangles[(column % self.triangles.shape().0, column)]
    }

    /// An element of LAPACK's compact form: `R`, with the vectors `v` below the diagonal.
    pub fn compact(&self, row: usize, column: usize) -> T {
        if row <= column { self.r[(row, column)] } else { self.vectors[(row, column)] }
    }

    /// The first column of each block.
    fn blocks(&self) -> impl DoubleEndedIterator<Item = usize> + use<T> {
        let (width, count) = self.triangles.shape();
        (0..count).step_by(width)
    }

    fn block(&self, first: usize) -> Block<'_, T> {
        let (width, count) = self.triangles.shape();
        let columns = first..count.min(first + width);
        let t = self.triangles.view().get(..columns.len(), columns.clone());
        Block { v: self.vectors.view().get(first.., columns), t }
    }
}

struct Block<'a, T> {
    v: MatRef<'a, T>,
    t: MatRef<'a, T>,
}

impl<T: Field> Block<'_, T> {
    /// Multiplies `target` from the left by the block, or by its conjugate transpose.
    fn apply(&self, target: MatMut<'_, T>, is_adjoint: bool, threads: Threads) -> Result<()> {
        let width = self.t.ncols();
        threads.for_columns(target, 2 * width, &|_, tile| {
            let mut room = Matrix::zeros(width, 2 * tile.ncols())?;
            let (mut dots, mut weights) = room.view_mut().split_at_col_mut(tile.ncols());
            multiply(dots.rb_mut(), (self.v, true), tile.rb());
            multiply(weights.rb_mut(), (self.t, is_adjoint), dots.rb());
            subtract_product(tile, self.v, (weights.rb(), false));
            Ok(())
        })
    }
}

pub(crate) fn factor<T: Field>(mut a: Matrix<T>, threads: Threads) -> Result<Qr<T>> {
    let (m, n) = a.shape();
    let count = m.min(n);
    let width = if count < 256 { count.clamp(1, 32) } else { 64 };
    let (mut r, mut triangles) = (Matrix::zeros(count, n)?, Matrix::zeros(width, count)?);
    check_room((m, n))?;
    for first in (0..count).step_by(width) {
        let end = count.min(first + width);
        let mut t = triangles.view_mut().get_mut(..end - first, first..end);
        factor_block(&mut a, first, &mut r, t.rb_mut())?;
        let (v, right) = a.view_mut().get_mut(first.., first..).split_at_col_mut(end - first);
        Block { v: v.rb(), t: t.rb() }.apply(right, true, threads)?;
    }
    (count..n).for_each(|j| r.column_mut(j).copy_from_slice(a.column(j)));
    Ok(Qr { vectors: a, triangles, r })
}

/// Factors as many columns from `first` as `t` has.
fn factor_block<T: Field>(
    a: &mut Matrix<T>,
    first: usize,
    r: &mut Matrix<T>,
    t: MatMut<'_, T>,
) -> Result<()> {
    let width = t.ncols();
    if width <= LEAF {
        factor_leaf(a, first, r, t);
        return Ok(());
    }
    let half = (width / 2).next_multiple_of(LEAF);
    let (middle, end) = (first + half, first + width);
    let (mut t1, mut corner, _, mut t2) = t.split_at_mut(half, half);
    factor_block(a, first, r, t1.rb_mut())?;
    let (v, right) = a.view_mut().get_mut(first.., first..end).split_at_col_mut(half);
    Block { v: v.rb(), t: t1.rb() }.apply(right, true, Threads::SERIAL)?;
    factor_block(a, middle, r, t2.rb_mut())?;

    // The corner that joins the halves is -T₁ V₁ᴴ V₂ T₂.
    let (v1, v2) = a.view().get(middle.., first..end).split_at_col(half);
    let mut room = Matrix::zeros(half, 2 * (width - half))?;
    let (mut dots, mut weights) = room.view_mut().split_at_col_mut(width - half);
    multiply(dots.rb_mut(), (v1, true), v2);
    multiply(weights.rb_mut(), (t1.rb(), false), dots.rb());
    subtract_product(corner.rb_mut(), weights.rb(), (t2.rb(), false));
    Ok(())
}

fn factor_leaf<T: Field>(a: &mut Matrix<T>, first: usize, r: &mut Matrix<T>, mut t: MatMut<'_, T>) {
    let width = t.ncols();
    for (k, j) in (first..first + width).enumerate() {
        let column = a.column_mut(j);
        let tau = reflect(&mut column[j..]);
        r.column_mut(j)[..=j].copy_from_slice(&column[..=j]);
        column[..j].fill(T::ZERO);
        column[j] = T::ONE;
        t[(k, k)] = tau;
        if tau == T::ZERO {
            continue;
        }
        // The products of `v` with the earlier columns give `T`, and with the later their update.
        let (leaf, mut dots) = (a.view_mut().get_mut(j.., first..first + width), [T::ZERO; LEAF]);
        let target = MatMut::from_column_major_slice_mut(&mut dots[..width], width, 1);
        multiply(target, (leaf.rb(), true), leaf.rb().subcols(k, 1));
        dots.iter_mut().for_each(|dot| *dot *= tau);
        for i in 0..k {
            t[(i, k)] = (i..k).fold(T::ZERO, |sum, l| sum - t[(i, l)] * dots[l]);
        }
        let (done, later) = leaf.split_at_col_mut(k + 1);
        let weights = MatRef::from_column_major_slice(&dots[k + 1..width], width - k - 1, 1);
        subtract_product(later, done.rb().subcols(k, 1), (weights, true));
    }
}

/// Finds the reflector whose conjugate transpose takes `x` to a real multiple of the first unit
/// vector. Overwrites `x` with that multiple and the rest of `v`, and returns `τ`.
pub(crate) fn reflect<T: Field>(x: &mut [T]) -> T {
    let (mut unit, mut rest) = (1.0, norm(&x[1..]));
    if rest == 0.0 && x[0].complex().im == 0.0 {
        return T::ZERO;
    }
    if !(1e-140..1e140).contains(&rest.max(x[0].size())) {
        unit = unit_of(largest(x));
        scale(x, unit.recip());
        rest = norm(&x[1..]);
    }
    let head = x[0];
    let beta = -length(head.modulus(), rest).copysign(head.complex().re);
    let factor = (head - T::of(beta)).reciprocal();
    x[1..].iter_mut().for_each(|x| *x *= factor);
    x[0] = T::of(beta * unit);
    (T::of(beta) - head).over(beta)
}

/// The first `columns` of `Q`.
pub(crate) fn q<T: Field>(qr: &Qr<T>, columns: usize, threads: Threads) -> Result<Matrix<T>> {
    let mut q = identity(qr.vectors.shape().0, columns)?;
    check_room(q.shape())?;
    for first in qr.blocks().rev() {
        qr.block(first).apply(q.view_mut().get_mut(first.., first..), false, threads)?;
    }
    Ok(q)
}

/// Multiplies `target` from the left by `Q`, or by its conjugate transpose.
pub(crate) fn apply_q<T: Field>(
    qr: &Qr<T>,
    target: &mut Matrix<T>,
    is_adjoint: bool,
    threads: Threads,
) -> Result<()> {
    check_room(target.shape())?;
    let apply =
        |first| qr.block(first).apply(target.view_mut().get_mut(first.., ..), is_adjoint, threads);
    if is_adjoint { qr.blocks().try_for_each(apply) } else { qr.blocks().rev().try_for_each(apply) }
}
