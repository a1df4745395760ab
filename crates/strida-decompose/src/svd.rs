//! The singular value decomposition.
//!
//! The matrix is reduced to bidiagonal form, after a QR factorisation if it is tall. That is made
//! real and [solved](crate::bidiagonal), and its vectors are taken back through the reflectors.

use crate::field::{Field, scale, unit_of};
use crate::matrix::{adjoint, identity, indices, normalize, zeros};
use crate::reflectors::{Form, reflect_by};
use crate::{Matrix, Result, Threads, bidiagonal, qr};

/// Which singular vectors to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vectors {
    /// None.
    None,
    /// One pair for each singular value.
    Thin,
    /// Whole bases.
    Full,
}

/// `A = U diag(values) Vᴴ`.
#[derive(Debug)]
pub struct Svd<T> {
    /// The left singular vectors, as columns.
    pub u: Matrix<T>,
    /// The singular values, in descending order.
    pub values: Vec<f64>,
    /// The right singular vectors, as columns.
    pub v: Matrix<T>,
}

pub(crate) fn svd<T: Field>(mut a: Matrix<T>, wanted: Vectors, threads: Threads) -> Result<Svd<T>> {
    let (m, n) = a.shape();
    if m < n {
        a = adjoint(&a)?;
        return svd(a, wanted, threads).map(|Svd { u, values, v }| Svd { u: v, values, v: u });
    }
    let unit = normalize(&mut a)?;
    let width = match wanted {
        Vectors::None => 0,
        Vectors::Thin => n,
        Vectors::Full => m,
    };
    let mut svd = if n == 0 {
        Svd { u: identity(m, width)?, values: Vec::new(), v: Matrix::zeros(0, 0)? }
    } else if 2 * m > 3 * n {
        of_tall(a, width, threads)?
    } else {
        Bidiagonal::new(a)?.svd(width, threads)?
    };
    scale(&mut svd.values, unit);
    Ok(svd)
}

/// Decomposes the `R` of a QR factorisation. `U` gets `width` columns.
fn of_tall<T: Field>(a: Matrix<T>, width: usize, threads: Threads) -> Result<Svd<T>> {
    let (m, n) = a.shape();
    let factors = qr::factor(a, threads)?;
    let mut svd = Bidiagonal::new(factors.r().resized(n, n)?)?.svd(width.min(n), threads)?;
    svd.u = svd.u.resized(m, width)?;
    (n..width).for_each(|i| svd.u[(i, i)] = T::ONE);
    qr::apply_q(&factors, &mut svd.u, false, threads)?;
    Ok(svd)
}

/// `A = U B Vᴴ`, with an upper bidiagonal `B`.
pub(crate) struct Bidiagonal<T> {
    /// `B`, with the reflectors of `U` below it and those of `V` above.
    packed: Matrix<T>,
    /// The `τ` of each reflector.
    left: Vec<f64>,
    right: Vec<f64>,
}

impl<T: Field> Bidiagonal<T> {
    /// Reduces a matrix that is neither empty nor wide, and whose largest element is near 1.
    pub(crate) fn new(mut a: Matrix<T>) -> Result<Self> {
        let [left, right] = bidiagonal::reduce(&mut a)?;
        Ok(Self { packed: a, left, right })
    }

    /// The decomposition of `A`, with `width` columns of `U`.
    pub(crate) fn svd(&self, width: usize, threads: Threads) -> Result<Svd<T>> {
        let (a, n) = (&self.packed, self.packed.shape().1);
        let mut svd = of_bidiagonal(a, width, threads)?;
        if width > 0 {
            reflect_by((a.view(), &self.left), Form::Plain, svd.u.view_mut(), threads)?;
            let rows = Matrix::from_fn((n - 1, n - 1), |i, j| a[(j, i + 1)])?;
            let target = svd.v.view_mut().get_mut(1.., ..);
            reflect_by((rows.view(), &self.right), Form::Conjugate, target, threads)?;
        }
        Ok(svd)
    }

    /// Overwrites `b` with the solution of `unit A x = b`, for a square `A` of full rank.
    pub(crate) fn solve(&self, unit: f64, b: &mut Matrix<T>, threads: Threads) -> Result<()> {
        let (a, (n, sides)) = (&self.packed, b.shape());
        reflect_by((a.view(), &self.left), Form::Adjoint, b.view_mut(), threads)?;
        for i in (0..n).rev() {
            let (turn, size) = (phase(a[(i, i)]).conjugated(), a[(i, i)].modulus() * unit);
            for j in 0..sides {
                let known =
                    if i + 1 < n { a[(i, i + 1)].times(unit) * b[(i + 1, j)] } else { T::ZERO };
                b[(i, j)] = ((b[(i, j)] - known) * turn).over(size);
            }
        }
        let rows = a.view().get(..n - 1, 1..).transpose();
        reflect_by((rows, &self.right), Form::Conjugate, b.view_mut().get_mut(1.., ..), threads)
    }
}

/// Decomposes the diagonal and superdiagonal of `a`.
fn of_bidiagonal<T: Field>(a: &Matrix<T>, width: usize, threads: Threads) -> Result<Svd<T>> {
    let ((m, n), count) = (a.shape(), width.min(a.shape().1));
    // Turning row `i` back by `turns[i].0`, and column `i` by `turns[i].1`, leaves the moduli.
    let (mut d, mut e, mut turns) = (zeros(n)?, zeros(n - 1)?, zeros::<(T, T)>(n)?);
    let mut column = T::ONE;
    for i in 0..n {
        let row = phase(phase(a[(i, i)]) * column);
        (d[i], turns[i]) = (a[(i, i)].modulus(), (row, column));
        if i + 1 < n {
            (e[i], column) = (a[(i, i + 1)].modulus(), phase(a[(i, i + 1)]).conjugated() * row);
        }
    }
    let (mut u, mut v) = (identity(count, n)?, identity(count, n)?);
    bidiagonal::solve(&mut d, &mut e, [&mut u, &mut v], threads)?;

    let mut order = indices(n)?;
    order.sort_unstable_by(|&i, &j| d[j].total_cmp(&d[i]).then(i.cmp(&j)));
    let mut svd = Svd { u: identity(m, width)?, values: zeros(n)?, v: Matrix::zeros(n, count)? };
    svd.values.iter_mut().zip(&order).for_each(|(value, &j)| *value = d[j]);
    for (place, &j) in order[..count].iter().enumerate() {
        let (left, right) = (svd.u.column_mut(place), svd.v.column_mut(place));
        for (i, (row, column)) in turns.iter().enumerate() {
            (left[i], right[i]) = (row.times(u[(i, j)]), column.times(v[(i, j)]));
        }
    }
    Ok(svd)
}

/// The number of modulus 1 in the direction of `x`.
fn phase<T: Field>(x: T) -> T {
    let scaled = x.over(unit_of(x.size()));
    if x == T::ZERO { T::ONE } else { scaled.over(scaled.modulus()) }
}
