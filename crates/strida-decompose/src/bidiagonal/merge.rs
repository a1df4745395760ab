//! The merging step of divide and conquer, after Gu and Eisenstat (1995).
//!
//! In the bases of its two solved halves, a block is diagonal but for its middle row `z`. Where `z` is
//! negligible, or can be made so by rotating two nearly equal values, a singular triplet stays as it
//! is. The other values are the roots of the [secular equation](super::secular). Their vectors are
//! those of the nearby matrix that has exactly the computed roots, and so are orthogonal.

use faer::MatMut;
use faer::prelude::{Reborrow, ReborrowMut};

use super::{Block, Rotation, secular};
use crate::field::{largest, norm, scale, unit_of};
use crate::matrix::{indices, multiply, slice, zeros};
use crate::{Matrix, Result, Threads};

pub(super) fn merge(mut block: Block<'_>, middle: usize, threads: Threads) -> Result<()> {
    let (n, size) = (block.d.len(), largest(block.d).max(block.e[middle].abs()));
    if size == 0.0 {
        return Ok(());
    }
    let unit = unit_of(size);
    scale(block.d, unit.recip());
    let (alpha, beta) = (std::mem::take(&mut block.d[middle]), block.e[middle] / unit);
    let mut z: Vec<f64> = zeros(block.v.ncols())?;
    for (j, z) in z.iter_mut().enumerate() {
        *z = alpha * block.v[(middle, j)] + beta * block.v[(middle + 1, j)];
    }
    if let Some(&extra) = z.get(n) {
        let rotation;
        (rotation, z[middle]) = Rotation::zeroing(z[middle], extra);
        rotation.apply(&mut block.v, middle, n);
    }
    let active = deflate(&mut block, &mut z, middle, 4.0 * f64::EPSILON * (size / unit))?;
    let count = active.len();
    let (mut poles, mut weights) = (zeros(count)?, zeros(count)?);
    for (i, &j) in active.iter().enumerate() {
        (poles[i], weights[i]) = (block.d[j], z[j]);
    }
    let mut gaps = Matrix::zeros(count, count)?;
    for (i, &j) in active.iter().enumerate() {
        block.d[j] = secular::root(&poles, &weights, i, gaps.column_mut(i));
    }
    scale(block.d, unit);
    let [left, right] = vectors(&poles, &weights, gaps)?;
    combine(block.u, &active, &left, middle + 1, threads)?;
    combine(block.v, &active, &right, middle + 1, threads)
}

/// The indices that the secular equation needs, by ascending value and so with `middle` first. Their
/// values are left about `tolerance` apart or more, and their elements of `z` no smaller than that.
fn deflate(
    block: &mut Block<'_>,
    z: &mut [f64],
    middle: usize,
    tolerance: f64,
) -> Result<Vec<usize>> {
    let mut order = indices(block.d.len())?;
    order.swap(0, middle);
    order[1..].sort_unstable_by(|&i, &j| block.d[i].total_cmp(&block.d[j]));
    if z[middle].abs() < tolerance {
        z[middle] = tolerance;
    }
    let mut count = 1;
    for place in 1..order.len() {
        let (j, previous) = (order[place], order[count - 1]);
        if z[j].abs() <= tolerance {
            continue;
        }
        if count > 1 && block.d[j] - block.d[previous] <= tolerance {
            let rotation;
            (rotation, z[j]) = Rotation::zeroing(z[j], z[previous]);
            rotation.apply(&mut block.u, j, previous);
            rotation.apply(&mut block.v, j, previous);
            count -= 1;
        }
        order[count] = j;
        count += 1;
    }
    order.truncate(count);
    if let Some(&least) = order.get(1) {
        block.d[least] = block.d[least].max(tolerance / 2.0);
    }
    Ok(order)
}

/// The left and right singular vectors, from `gaps[(i, j)]`: pole `i` squared less root `j` squared.
fn vectors(poles: &[f64], weights: &[f64], mut gaps: Matrix<f64>) -> Result<[Matrix<f64>; 2]> {
    let count = poles.len();
    // Löwner's formula. Each root is paired with a neighbouring pole, to keep the product in range.
    let mut exact = zeros(count)?;
    exact.copy_from_slice(gaps.column(count - 1));
    for j in 0..count - 1 {
        for (i, (product, gap)) in exact.iter_mut().zip(gaps.column(j)).enumerate() {
            let other = if j < i { poles[j] } else { poles[j + 1] };
            *product *= gap / ((poles[i] - other) * (poles[i] + other));
        }
    }
    exact.iter_mut().zip(weights).for_each(|(x, &weight)| *x = x.abs().sqrt().copysign(weight));
    let mut left = Matrix::zeros(count, count)?;
    for j in 0..count {
        let (u, v) = (left.column_mut(j), gaps.column_mut(j));
        v.iter_mut().zip(&exact).for_each(|(gap, weight)| *gap = weight / *gap);
        u.iter_mut().zip(&*v).zip(poles).for_each(|((u, v), pole)| *u = pole * v);
        u[0] = -1.0;
        scale(u, norm(u).recip());
        scale(v, norm(v).recip());
    }
    Ok([left, gaps])
}

/// Multiplies the `active` columns of `basis` by `factor`. Most of them are zero either above or
/// below the row `split`, so each part is multiplied without those.
fn combine(
    basis: MatMut<'_, f64>,
    active: &[usize],
    factor: &Matrix<f64>,
    split: usize,
    threads: Threads,
) -> Result<()> {
    let (upper, lower) = basis.split_at_row_mut(split);
    for mut part in [upper, lower] {
        let mut used = indices(active.len())?;
        used.retain(|&i| part.rb().col(active[i]).iter().any(|&x| x != 0.0));
        let mut columns = Matrix::zeros(part.nrows(), used.len())?;
        for (j, &i) in used.iter().enumerate() {
            columns.column_mut(j).copy_from_slice(slice(part.rb_mut().col_mut(active[i])));
        }
        let rows = Matrix::from_fn((used.len(), active.len()), |i, j| factor[(used[i], j)])?;
        let mut product = Matrix::zeros(part.nrows(), active.len())?;
        threads.for_columns(product.view_mut(), used.len(), &|first, tile| {
            let rows = rows.view().subcols(first, tile.ncols());
            multiply(tile, (columns.view(), false), rows);
            Ok(())
        })?;
        for (i, &j) in active.iter().enumerate() {
            slice(part.rb_mut().col_mut(j)).copy_from_slice(product.column(i));
        }
    }
    Ok(())
}
