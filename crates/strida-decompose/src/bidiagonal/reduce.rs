//! Householder's reduction to bidiagonal form, with one pass over the matrix for each step.
//!
//! A step reflects the rest of the matrix from the left and from the right, which subtracts
//! `u yᵀ + z vᵀ` from it. `y` takes a product with its columns, and `z` one with its rows. The
//! subtraction is put off until the next step. There a few columns at a time are brought up to date,
//! give their elements of `y`, and add their share to `z` while they are still in the cache. That works
//! since `v` is the top row of the rest but for a factor and its first element (Howell et al., 2008).
//!
//! The reflectors are faer's: `I - u uᴴ / τ`, where `u` starts with 1 and `τ` is real.

use std::array::from_fn;
use std::ops::Range;

use faer::linalg::householder::make_householder_in_place;
use faer::{ColMut, MatMut};
use pulp::{Arch, Scalar, Simd, WithSimd};

use crate::field::{Field, largest};
use crate::matrix::{columns_of, zeros};
use crate::{Matrix, Result};

/// So many columns share each load of the vectors.
const GROUP: usize = 4;
/// A pass starts at a multiple of this many rows, so that its loads are aligned.
const ALIGNED: usize = 4;

/// Leaves `B` in `a`, with the left reflectors below it and the right ones above, and gives the `τ` of
/// each. The matrix is neither empty nor wide, and its largest element is near 1.
pub(crate) fn reduce<T: Field>(a: &mut Matrix<T>) -> Result<[Vec<f64>; 2]> {
    let ((m, n), arch) = (a.shape(), Arch::new());
    let (mut left, mut right) = (zeros(n)?, zeros(n - 1)?);
    let (mut columns, mut rows) = (Matrix::<T>::zeros(m, 4)?, zeros::<T>(2 * n)?);
    let [mut old_u, mut u, mut old_z, mut z] = columns_of(columns.view_mut());
    let (y, v) = rows.split_at_mut(n);
    for k in 0..n {
        let column = a.column_mut(k);
        (k..m).for_each(|i| column[i] = column[i] - old_u[i] * y[k] - old_z[i] * v[k]);
        left[k] = reflector(&mut column[k..]).0;
        if k + 1 == n {
            break;
        }
        // The rows above `k` that the pass takes in must stay as they are.
        let first = k - k % ALIGNED;
        [&mut old_u, &mut old_z, &mut u].into_iter().for_each(|it| it[first..k].fill(T::ZERO));
        u[k..].copy_from_slice(&column[k..]);
        u[k] = T::ONE;
        z[first..].fill(T::ZERO);
        let (y, v) = (&mut y[k + 1..], &mut v[k + 1..]);
        arch.dispatch(Pass {
            rest: a.view_mut().get_mut(first.., k + 1..),
            top: (k - first, left[k].recip()),
            old: [&old_u[first..], &old_z[first..]],
            u: &u[first..],
            z: &mut z[first..],
            y,
            v,
        });

        let is_tiny = largest(v) < 1e-100;
        let (tau, factor) = reflector(v);
        (k + 1..n).zip(&*v).for_each(|(j, &x)| a[(k, j)] = x);
        let beta = std::mem::replace(&mut v[0], T::ONE).conjugated();
        let (below, next) = (&mut z[k + 1..], &a.column(k + 1)[k + 1..]);
        if is_tiny || tau.is_infinite() {
            // The products with the top row may have underflowed.
            below.fill(T::ZERO);
            for (j, v) in (k + 1..n).zip(&*v).filter(|_| tau.is_finite()) {
                let pairs = below.iter_mut().zip(&a.column(j)[k + 1..]);
                pairs.for_each(|(z, &x)| *z += x * v.conjugated());
            }
        } else {
            below
                .iter_mut()
                .zip(next)
                .for_each(|(z, &x)| *z = (*z - x * beta) * factor.conjugated());
        }
        let shared = y.iter().zip(&*v).fold(T::ZERO, |sum, (&y, v)| sum + y * v.conjugated());
        below
            .iter_mut()
            .zip(&u[k + 1..])
            .for_each(|(z, &u)| *z = (*z - u * shared).times(tau.recip()));
        right[k] = tau;
        (old_u, u, old_z, z) = (u, old_u, z, old_z);
    }
    Ok([left, right])
}

/// Overwrites `x` with the one element that its reflector leaves, and the rest of `u`. Gives `τ`, which
/// is infinite if there is nothing to reflect, and the factor that took the rest of `x` to `u`.
fn reflector<T: Field>(x: &mut [T]) -> (f64, T) {
    let (head, tail) = x.split_at_mut(1);
    let made = make_householder_in_place(&mut head[0], ColMut::from_slice_mut(tail));
    (made.tau, made.head_with_beta_inv)
}

/// One pass over the `rest` of the matrix. It replaces `y`, gives `v` the reflected top row, and adds
/// the product of the rest with the conjugate of that row to `z`.
struct Pass<'a, T> {
    rest: MatMut<'a, T>,
    /// The row at which `u` starts, and the reciprocal of its `τ`.
    top: (usize, f64),
    /// The `u` and `z` of the step before.
    old: [&'a [T]; 2],
    u: &'a [T],
    z: &'a mut [T],
    y: &'a mut [T],
    v: &'a mut [T],
}

impl<T: Field> WithSimd for Pass<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let count = self.y.len();
        for first in (0..count - count % GROUP).step_by(GROUP) {
            self.take::<S, GROUP>(simd, first);
        }
        for first in count - count % GROUP..count {
            self.take::<S, 1>(simd, first);
        }
    }
}

impl<T: Field> Pass<'_, T> {
    /// Takes `N` columns from `first` on.
    #[inline(always)]
    fn take<S: Simd, const N: usize>(&mut self, simd: S, first: usize) {
        let mut columns = columns_of::<T, N>(self.rest.as_mut().subcols_mut(first, N));
        let len = self.u.len();
        let whole = len - len % (size_of::<T::Lanes<S>>() / size_of::<T>());
        let weights = [from_fn(|j| -self.y[first + j]), from_fn(|j| -self.v[first + j])];
        let vectors = [self.old[0], self.old[1], self.u];
        let most = update(simd, &mut columns, vectors, weights, 0..whole);
        let few = update(Scalar, &mut columns, vectors, weights, whole..len);
        let mut row = [T::ZERO; N];
        for j in 0..N {
            let y = (most[j] + few[j]).times(self.top.1);
            (self.y[first + j], self.v[first + j]) = (y, columns[j][self.top.0] - y);
            row[j] = self.v[first + j].conjugated();
        }
        combine(simd, self.z, &columns, row, 0..whole);
        combine(Scalar, self.z, &columns, row, whole..len);
    }
}

/// Adds multiples of the first two vectors to each column, and gives its inner product with the third.
#[inline(always)]
fn update<T: Field, S: Simd, const N: usize>(
    simd: S,
    columns: &mut [&mut [T]; N],
    [p, q, u]: [&[T]; 3],
    [of_p, of_q]: [[T; N]; 2],
    rows: Range<usize>,
) -> [T; N] {
    let u = T::lanes::<S>(&u[rows.clone()]);
    let [p, q] = [p, q].map(|it| &T::lanes::<S>(&it[rows.clone()])[..u.len()]);
    let columns =
        columns.each_mut().map(|it| &mut T::lanes_mut::<S>(&mut it[rows.clone()])[..u.len()]);
    let mut sums = [T::ZERO.splat(simd); N];
    for i in 0..u.len() {
        let (p, q, u) = (p[i], q[i], u[i]);
        for j in 0..N {
            let x = T::mul_add::<S, false>(simd, [of_p[j].splat(simd), p, columns[j][i]]);
            let x = T::mul_add::<S, false>(simd, [of_q[j].splat(simd), q, x]);
            (columns[j][i], sums[j]) = (x, T::mul_add::<S, true>(simd, [u, x, sums[j]]));
        }
    }
    let mut totals = [T::ZERO; N];
    for j in 0..N {
        totals[j] = T::total(simd, sums[j]);
    }
    totals
}

/// Adds a multiple of each column to `z`.
#[inline(always)]
fn combine<T: Field, S: Simd, const N: usize>(
    simd: S,
    z: &mut [T],
    columns: &[&mut [T]; N],
    weights: [T; N],
    rows: Range<usize>,
) {
    let z = T::lanes_mut::<S>(&mut z[rows.clone()]);
    let columns = columns.each_ref().map(|it| &T::lanes::<S>(&it[rows.clone()])[..z.len()]);
    for (i, z) in z.iter_mut().enumerate() {
        let mut sum = *z;
        for j in 0..N {
            sum = T::mul_add::<S, false>(simd, [weights[j].splat(simd), columns[j][i], sum]);
        }
        *z = sum;
    }
}
