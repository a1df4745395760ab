//! Gaussian elimination with partial pivoting, and Cholesky's factorisation, on many small real
//! matrices at once.
//!
//! Each element is held as an array with one lane per matrix, so every step is a vector operation.
//! Lanes choose their own pivots: a row is compared with each row below it, and the two are
//! exchanged in the lanes where the lower one is larger. A lane's result does not depend on the
//! other lanes, nor on how many there are.
//!
//! The arithmetic is in Crout's order, with no fused operations, and multipliers are products with
//! the pivot's reciprocal. Whether a singular matrix gives a pivot of exactly zero depends on
//! rounding, and this is how it rounds in NumPy.

use std::array::from_fn;

use multiversion::multiversion;

use crate::lu::{SMALL as MAX_ORDER, lift};
use crate::{Determinant, Failure, Result};

const MANY: usize = 16;

/// `LANES` linear systems of the same small order, which is 1 or [`SmallSystems::MANY`] of them.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct SmallSystems<const LANES: usize> {
    /// The rows of the matrices, each followed by that of the right-hand sides.
    rows: [Row<LANES>; MAX_ORDER],
    signs: Lanes<LANES>,
    order: usize,
    width: usize,
}

type Row<const LANES: usize> = [Lanes<LANES>; 2 * MAX_ORDER];

#[derive(Clone, Copy, Debug)]
struct Lanes<const LANES: usize>([f64; LANES]);

impl SmallSystems<1> {
    /// The largest order, and the most right-hand sides.
    pub const MAX_ORDER: usize = MAX_ORDER;
    /// The number of lanes that fills the vectors.
    pub const MANY: usize = MANY;

    /// Solves the system.
    pub fn solve(&mut self) {
        self.eliminate();
        self.substitute();
    }
}

impl SmallSystems<MANY> {
    /// Solves all the systems.
    pub fn solve(&mut self) {
        solve_many(self);
    }
}

impl<const LANES: usize> SmallSystems<LANES> {
    /// Room for systems of `order` equations, with so many right-hand `sides`.
    ///
    /// # Panics
    /// If either is above [`SmallSystems::MAX_ORDER`].
    pub fn new(order: usize, sides: usize) -> Self {
        assert!(order.max(sides) <= MAX_ORDER);
        let zero = Lanes([0.0; LANES]);
        Self { rows: [[zero; 2 * MAX_ORDER]; MAX_ORDER], signs: zero, order, width: order + sides }
    }

    /// An element of each system. The columns of the right-hand sides follow those of the matrices,
    /// and become the solutions.
    #[inline]
    pub fn at(&mut self, row: usize, column: usize) -> &mut [f64; LANES] {
        &mut self.rows[row][column].0
    }

    /// Whether any of the solved systems had a pivot of zero.
    #[inline]
    pub fn has_singular(&self) -> bool {
        self.pivots().flatten().fold(false, |any, &pivot| any | (pivot == 0.0))
    }

    /// The determinants of the solved systems.
    #[inline]
    pub fn determinants(&self) -> [Determinant; LANES] {
        // No product of eight such pivots can leave the range.
        let is_moderate = |pivot: f64| (pivot.abs() > 1e-30) & (pivot.abs() < 1e30);
        if self.pivots().flatten().fold(true, |all, &pivot| all & is_moderate(pivot)) {
            let products = self.pivots().fold(self.signs, |product, &x| product.times(Lanes(x)));
            return from_fn(|l| Determinant::exactly(products.0[l]));
        }
        from_fn(|l| Determinant::of(self.signs.0[l], self.pivots().map(|pivots| pivots[l])))
    }

    #[inline]
    fn pivots(&self) -> impl Iterator<Item = &[f64; LANES]> {
        self.rows[..self.order].iter().enumerate().map(|(i, row)| &row[i].0)
    }

    /// Replaces each matrix, of which only the lower triangle is read, by its Cholesky factor.
    pub fn cholesky(&mut self) -> Result<()> {
        let (rows, mut has_failed) = (&mut self.rows[..self.order], false);
        for j in 0..rows.len() {
            for i in j..rows.len() {
                let term = |rest: Lanes<LANES>, k: usize| rest.minus(rows[i][k].times(rows[j][k]));
                let rest = (0..j).fold(rows[i][j], term);
                rows[j][i] = Lanes([0.0; LANES]);
                rows[i][j] = if i > j {
                    rest.over(rows[j][j])
                } else {
                    has_failed |= rest.0.iter().fold(false, |any, &pivot| any | (pivot <= 0.0));
                    Lanes(from_fn(|l| rest.0[l].sqrt()))
                };
            }
        }
        if has_failed { Err(Failure::NotPositiveDefinite) } else { Ok(()) }
    }

    #[inline(always)]
    fn eliminate(&mut self) {
        let (rows, width) = (&mut self.rows[..self.order], self.width);
        let mut signs = [1.0; LANES];
        for k in 0..rows.len() {
            let (above, rest) = rows.split_at_mut(k);
            for row in rest.iter_mut() {
                reduce(row, k, above);
            }
            let Some((top, below)) = rest.split_first_mut() else { break };
            for row in below.iter_mut() {
                let (own, other) = (top[k].0, row[k].0);
                let is_larger = |lane: usize| other[lane].abs() > own[lane].abs();
                signs = from_fn(|l| if is_larger(l) { -signs[l] } else { signs[l] });
                for (upper, lower) in top[..width].iter_mut().zip(row) {
                    let (a, b) = (upper.0, lower.0);
                    upper.0 = from_fn(|l| if is_larger(l) { b[l] } else { a[l] });
                    lower.0 = from_fn(|l| if is_larger(l) { a[l] } else { b[l] });
                }
            }
            for column in k + 1..width {
                reduce(top, column, above);
            }
            if !below.is_empty() {
                let lift = Lanes(from_fn(|l| lift(top[k].0[l].abs())));
                let reciprocal = Lanes([1.0; LANES]).over(top[k].times(lift));
                for row in below {
                    row[k] = row[k].times(lift).times(reciprocal);
                }
            }
        }
        self.signs.0 = signs;
    }

    #[inline(always)]
    fn substitute(&mut self) {
        let (order, width) = (self.order, self.width);
        for k in (0..order).rev() {
            let (above, rest) = self.rows.split_at_mut(k);
            for side in order..width {
                let solved = rest[0][side].over(rest[0][k]);
                rest[0][side] = solved;
                for row in above.iter_mut() {
                    row[side] = row[side].minus(row[k].times(solved));
                }
            }
        }
    }
}

impl<const LANES: usize> Lanes<LANES> {
    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        Self(from_fn(|l| self.0[l] / divisor.0[l]))
    }

    #[inline(always)]
    fn times(self, factor: Self) -> Self {
        Self(from_fn(|l| self.0[l] * factor.0[l]))
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self(from_fn(|l| self.0[l] - other.0[l]))
    }
}

/// Takes from an element of `row` its share of the finished rows `above`.
#[inline(always)]
fn reduce<const LANES: usize>(row: &mut Row<LANES>, column: usize, above: &[Row<LANES>]) {
    let mut sum = [0.0; LANES];
    for (factor, source) in row.iter().zip(above) {
        sum = from_fn(|l| sum[l] + factor.0[l] * source[column].0[l]);
    }
    row[column] = row[column].minus(Lanes(sum));
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq", "x86_64+avx2"))]
fn solve_many(systems: &mut SmallSystems<MANY>) {
    systems.eliminate();
    systems.substitute();
}
