//! Powers and chains of products, and the diagonals of matrices.

use strida_array::dtype::{ensure, err};
use strida_array::{
    Array, ArrayLike, ArrayList, ArrayRef, AxisInt, CowArray, Result, Shape, View, asarray,
    trace_axes,
};
use strida_routines::eye;

use crate::arguments::square_order;
use crate::error::wrong_shape;
use crate::inv;

/// The sum along the diagonal of each matrix that is `offset` above the main one.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert_eq!(linalg::trace(array![[[1, 2], [3, 4]], [[5, 6], [7, 8]]], 0)?, array![5, 13]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn trace(a: impl ArrayLike, offset: impl AxisInt) -> Result<Array> {
    trace_axes(a, offset, -2, -1)
}

/// A view of the diagonal of each matrix that is `offset` above the main one.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert_eq!(linalg::diagonal(&array![[1, 2, 3], [4, 5, 6]], 1)?, array![2, 6]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn diagonal(a: &ArrayRef, offset: impl AxisInt) -> Result<View<'_>> {
    a.diagonal(offset, -2, -1)
}

/// The product of `n` copies of a square matrix, or of its inverse if `n` is negative.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// assert_eq!(linalg::matrix_power(array![[1, 1], [1, 0]], 10)?, array![[89, 55], [55, 34]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn matrix_power(a: impl ArrayLike, n: impl AxisInt) -> Result<Array> {
    by_squaring(asarray(&a)?, n.to_isize())
}

fn by_squaring(a: CowArray<'_>, n: isize) -> Result<Array> {
    let order = square_order(&a)?;
    let Some(highest) = n.unsigned_abs().checked_ilog2() else {
        return eye(order, a.dtype())?.broadcast_to(a.shape())?.copy();
    };
    let base = if n < 0 { inv(a)?.into() } else { a };
    let mut power = CowArray::from(base.view());
    for bit in (0..highest).rev() {
        power = power.matmul(&power)?.into();
        if n.unsigned_abs() >> bit & 1 == 1 {
            power = power.matmul(&base)?.into();
        }
    }
    power.into_owned()
}

/// The product of a chain of matrices, in the order that takes the fewest multiplications. The first
/// and the last may be vectors.
///
/// ```
/// # use strida::{linalg, prelude::*};
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(linalg::multi_dot([&a, &a, &array![1, 0]])?, array![7, 15]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn multi_dot(arrays: impl ArrayList) -> Result<Array> {
    chain(&arrays.to_list()?.iter().map(asarray).collect::<Result<Vec<_>>>()?)
}

fn chain(arrays: &[CowArray<'_>]) -> Result<Array> {
    let count = arrays.len();
    ensure!(count >= 2, Value, "multi_dot needs at least two arrays, not {count}");
    if let [a, b] = arrays {
        return a.dot(b);
    }
    let shape = |(i, array): (usize, &CowArray<'_>)| match *array.shape() {
        [rows, columns] => Ok([rows, columns]),
        [len] if i == 0 => Ok([1, len]),
        [len] if i == count - 1 => Ok([len, 1]),
        _ => Err(wrong_shape(format!(
            "array {i} of a chain must be two-dimensional, not of shape {}",
            Shape::from(array.shape())
        ))),
    };
    let shapes = arrays.iter().enumerate().map(shape).collect::<Result<Vec<_>>>()?;
    let splits = best_splits(&shapes)?;
    // The ranges still to be multiplied out. `None` joins the last two results.
    let (mut pending, mut results) = (vec![Some((0, count - 1))], Vec::<CowArray<'_>>::new());
    while let Some(step) = pending.pop() {
        match step {
            Some((first, last)) if first == last => results.push(arrays[first].view().into()),
            Some((first, last)) => {
                let split = splits[first * count + last].1;
                pending.extend([None, Some((split + 1, last)), Some((first, split))]);
            }
            None => {
                let pair = results.split_off(results.len() - 2);
                results.push(pair[0].dot(&pair[1])?.into());
            }
        }
    }
    results.remove(0).into_owned()
}

/// For each range `first..=last` of a chain, at `first * len + last`: the least cost of its product,
/// and the last matrix of the left factor that achieves it.
fn best_splits(shapes: &[[usize; 2]]) -> Result<Vec<(f64, usize)>> {
    let (len, mut best) = (shapes.len(), Vec::new());
    best.try_reserve_exact(len.saturating_mul(len))
        .map_err(|_| err!(OutOfMemory, "cannot allocate the costs of a chain of {len} matrices"))?;
    best.resize(len * len, (0.0, 0));
    for last in 1..len {
        for first in (0..last).rev() {
            let outer = shapes[first][0] as f64 * shapes[last][1] as f64;
            let with_cost = |split: usize| {
                let parts = best[first * len + split].0 + best[(split + 1) * len + last].0;
                (parts + outer * shapes[split][1] as f64, split)
            };
            let least = (first..last).map(with_cost).min_by(|a, b| a.0.total_cmp(&b.0));
            best[first * len + last] = least.unwrap_or_default();
        }
    }
    Ok(best)
}

#[test]
fn a_chain_is_split_where_it_costs_least() {
    let splits = best_splits(&[[10, 100], [100, 5], [5, 50]]).unwrap();
    assert_eq!(splits[2], (10.0 * 100.0 * 5.0 + 10.0 * 5.0 * 50.0, 1));
    assert_eq!(best_splits(&[[50, 5], [5, 100], [100, 10]]).unwrap()[2], (7500.0, 0));
}
