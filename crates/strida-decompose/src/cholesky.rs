//! Cholesky's factorisation.
//!
//! faer factors a block on the diagonal. The rows below it and the columns to its right are then
//! brought up to date in tiles, which threads can share.

use faer::dyn_stack::MemStack;
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul_with_conj};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place_with_conj;
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Conj, MatMut, MatRef, Par};

use crate::field::{Field, largest};
use crate::matrix::{clear_above_diagonal, scratch, subtract_product};
use crate::{Failure, Matrix, Result, Threads};

const BLOCK: usize = 128;
/// Up to this order, plain loops are quicker than setting faer up.
const SMALL: usize = 8;

pub(crate) fn factor<T: Field>(a: &mut Matrix<T>, threads: Threads) -> Result<()> {
    let n = a.shape().0;
    // faer refuses NaN and infinity, which NumPy passes on to the result.
    if n <= SMALL || (0..n).any(|j| !largest(&a.column(j)[j..]).is_finite()) {
        by_columns(a)?;
    } else {
        by_blocks(a, threads)?;
    }
    clear_above_diagonal(a);
    Ok(())
}

fn by_columns<T: Field>(a: &mut Matrix<T>) -> Result<()> {
    let n = a.shape().0;
    for j in 0..n {
        for k in 0..j {
            let factor = a[(j, k)].conjugated();
            (j..n).for_each(|i| a[(i, j)] = a[(i, j)] - a[(i, k)] * factor);
        }
        let pivot = a[(j, j)].complex().re;
        if pivot <= 0.0 {
            return Err(Failure::NotPositiveDefinite);
        }
        let root = pivot.sqrt();
        a[(j, j)] = T::of(root);
        a.column_mut(j)[j + 1..].iter_mut().for_each(|x| *x = x.over(root));
    }
    Ok(())
}

fn by_blocks<T: Field>(a: &mut Matrix<T>, threads: Threads) -> Result<()> {
    let n = a.shape().0;
    let needed = cholesky_in_place_scratch::<T>(n, Par::Seq, Default::default());
    let mut buffer = scratch(needed, (n, n))?;
    for first in (0..n).step_by(BLOCK) {
        let (rest, width) = (a.view_mut().get_mut(first.., first..), BLOCK.min(n - first));
        let (mut block, _, mut below, trailing) = rest.split_at_mut(width, width);
        let stack = MemStack::new(&mut buffer);
        cholesky_in_place(block.rb_mut(), Default::default(), Par::Seq, stack, Default::default())
            .map_err(|_| Failure::NotPositiveDefinite)?;
        (0..width).for_each(|i| block[(i, i)] = T::of(block[(i, i)].complex().re));
        threads.for_columns(below.rb_mut().transpose_mut(), width / 2, &|_, tile| {
            solve_lower_triangular_in_place_with_conj(block.rb(), Conj::Yes, tile, Par::Seq);
            Ok(())
        })?;
        threads.for_columns(trailing, width / 2, &|first, tile| {
            update(tile.get_mut(first.., ..), below.rb().get(first.., ..));
            Ok(())
        })?;
    }
    Ok(())
}

/// Takes the product of `panel` with its conjugate transpose from the lower trapezoid of `tile`.
fn update<T: Field>(tile: MatMut<'_, T>, panel: MatRef<'_, T>) {
    use BlockStructure::{Rectangular, TriangularLower};
    let width = tile.ncols();
    let ((square, rest), (top, below)) = (tile.split_at_row_mut(width), panel.split_at_row(width));
    #[rustfmt::skip]
    matmul_with_conj(
        square, TriangularLower, Accum::Add,
        top, Rectangular, Conj::No,
        top.transpose(), Rectangular, Conj::Yes,
        -T::ONE, Par::Seq,
    );
    subtract_product(rest, below, (top, true));
}
