//! Gaussian elimination with partial pivoting.
//!
//! faer factors a panel of columns. The columns to its right are then brought up to date in tiles,
//! which threads can share.

use faer::dyn_stack::MemStack;
use faer::linalg::lu::partial_pivoting::factor::{lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_unit_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{MatMut, Par, c64};

use crate::field::{Field, exponent, power_of_two};
use crate::matrix::{scratch, slice, subtract_product, zeros};
use crate::{Failure, Matrix, Result, Threads};

const PANEL: usize = 128;
/// Up to this order, plain loops are quicker than setting faer up.
pub(crate) const SMALL: usize = 8;

/// Overwrites `a` with `L` and `U`. Returns the row that each row was exchanged with, in turn.
fn factor<T: Field>(a: &mut Matrix<T>, threads: Threads) -> Result<Vec<usize>> {
    let n = a.shape().0;
    if n <= SMALL {
        return factor_small(a);
    }
    let (mut exchanges, mut order, mut places) = (zeros(n)?, zeros(n)?, zeros(n)?);
    let needed = lu_in_place_scratch::<usize, T>(n, n, Par::Seq, Default::default());
    let mut buffer = scratch(needed, (n, n))?;
    for first in (0..n).step_by(PANEL) {
        let (height, width) = (n - first, PANEL.min(n - first));
        let (left, rest) = a.view_mut().subrows_mut(first, height).split_at_col_mut(first);
        let (mut panel, right) = rest.split_at_col_mut(width);
        let (order, places) = (&mut order[..height], &mut places[..height]);
        let stack = MemStack::new(&mut buffer);
        lu_in_place::<usize, T>(panel.rb_mut(), order, places, Par::Seq, stack, Default::default());
        // faer goes on past a zero pivot, which only makes NaN of what follows.
        if (0..width).any(|i| panel[(i, i)] == T::ZERO) {
            return Err(Failure::Singular);
        }
        let own = &mut exchanges[first..first + width];
        as_exchanges(order, own);
        exchange_rows(left, own);
        let (top, below) = panel.rb().split_at_row(width);
        threads.for_columns(right, width, &|_, mut tile| {
            exchange_rows(tile.rb_mut(), own);
            let (mut upper, lower) = tile.split_at_row_mut(width);
            solve_unit_lower_triangular_in_place(top, upper.rb_mut(), Par::Seq);
            subtract_product(lower, below, (upper.rb(), false));
            Ok(())
        })?;
        own.iter_mut().for_each(|row| *row += first);
    }
    Ok(exchanges)
}

/// As [`factor`], with the rounding of [`SmallSystems`](crate::SmallSystems).
fn factor_small<T: Field>(a: &mut Matrix<T>) -> Result<Vec<usize>> {
    let (n, size) = (a.shape().0, |x: T| x.complex().l1_norm());
    let mut exchanges = zeros(n)?;
    for k in 0..n {
        for i in 1..n {
            let sum = (0..i.min(k)).fold(T::ZERO, |sum, l| sum + a[(i, l)] * a[(l, k)]);
            a[(i, k)] -= sum;
        }
        let larger = |best, i| if size(a[(i, k)]) > size(a[(best, k)]) { i } else { best };
        exchanges[k] = (k..n).fold(k, larger);
        (0..n).for_each(|j| a.column_mut(j).swap(k, exchanges[k]));
        if a[(k, k)] == T::ZERO {
            return Err(Failure::Singular);
        }
        if k + 1 == n {
            break;
        }
        let lift = lift(size(a[(k, k)]));
        let reciprocal = a[(k, k)].times(lift).reciprocal();
        a.column_mut(k)[k + 1..].iter_mut().for_each(|x| *x = x.times(lift) * reciprocal);
    }
    Ok(exchanges)
}

/// A power of two that keeps the reciprocal of a pivot of this size finite.
#[inline(always)]
pub(crate) fn lift(size: f64) -> f64 {
    if size < f64::MIN_POSITIVE { (1_u64 << 60) as f64 } else { 1.0 }
}

/// Finds the exchanges that bring the rows `order[0]`, `order[1]` and so on to the top.
fn as_exchanges(order: &[usize], exchanges: &mut [usize]) {
    for i in 0..exchanges.len() {
        // A row above `i` has been sent to where its replacement came from.
        let mut row = order[i];
        while row < i {
            row = exchanges[row];
        }
        exchanges[i] = row;
    }
}

fn exchange_rows<T: Field>(matrix: MatMut<'_, T>, exchanges: &[usize]) {
    for column in matrix.col_iter_mut() {
        let column = slice(column);
        exchanges.iter().enumerate().for_each(|(i, &other)| column.swap(i, other));
    }
}

pub(crate) fn solve<T: Field>(mut a: Matrix<T>, b: &mut Matrix<T>, threads: Threads) -> Result<()> {
    let exchanges = factor(&mut a, threads)?;
    threads.for_columns(b.view_mut(), exchanges.len(), &|_, mut tile| {
        exchange_rows(tile.rb_mut(), &exchanges);
        solve_unit_lower_triangular_in_place(a.view(), tile.rb_mut(), Par::Seq);
        solve_upper_triangular_in_place(a.view(), tile, Par::Seq);
        Ok(())
    })
}

pub(crate) fn determinant<T: Field>(mut a: Matrix<T>, threads: Threads) -> Result<Determinant> {
    let exchanges = match factor(&mut a, threads) {
        Err(Failure::Singular) => return Ok(Determinant::exactly(0.0)),
        outcome => outcome?,
    };
    let count = exchanges.iter().enumerate().filter(|&(i, &other)| i != other).count();
    let sign = if count % 2 == 0 { T::ONE } else { -T::ONE };
    Ok(Determinant::of(sign, (0..exchanges.len()).map(|i| a[(i, i)])))
}

/// A determinant, with an exponent of its own so that it neither overflows nor underflows.
#[derive(Clone, Copy, Debug)]
pub struct Determinant {
    fraction: c64,
    exponent: i64,
}

impl Determinant {
    #[inline]
    pub(crate) fn exactly(value: f64) -> Self {
        Self { fraction: value.into(), exponent: 0 }
    }

    /// The product of `sign` and the pivots, up to the first that is zero.
    #[inline]
    pub(crate) fn of<T: Field>(sign: T, pivots: impl IntoIterator<Item = T>) -> Self {
        let (mut fraction, mut total) = (sign, 0);
        let mut reduced = |x: T| {
            let size = x.size();
            if (1e-100..1e100).contains(&size) {
                return x;
            }
            total += i64::from(exponent(size));
            x.times(power_of_two(-exponent(size)))
        };
        for pivot in pivots {
            if pivot == T::ZERO {
                return Self::exactly(0.0);
            }
            fraction = reduced(fraction) * reduced(pivot);
        }
        Self { fraction: fraction.complex(), exponent: total }
    }

    /// Whether the pivots were finite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.fraction.is_finite()
    }

    /// The nearest complex double.
    #[inline]
    pub fn value(self) -> c64 {
        let (mut value, mut left) = (self.fraction, self.exponent.clamp(-3000, 3000) as i32);
        while left != 0 {
            let step = left.clamp(-500, 500);
            (value, left) = (value.times(power_of_two(step)), left - step);
        }
        value
    }

    /// The sign, which has modulus 1 unless it is 0, and the natural logarithm of the modulus.
    pub fn sign_and_logarithm(self) -> (c64, f64) {
        let (fraction, modulus) = (self.fraction, self.fraction.modulus());
        let sign = match fraction.im == 0.0 {
            true if fraction.re == 0.0 => c64::ZERO,
            true => c64::of(if fraction.re < 0.0 { -1.0 } else { 1.0 }),
            false => fraction.over(modulus),
        };
        let whole = self.value().modulus();
        if whole.is_normal() {
            return (sign, whole.ln());
        }
        (sign, modulus.ln() + self.exponent as f64 * std::f64::consts::LN_2)
    }
}
