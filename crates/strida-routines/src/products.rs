//! Outer, cross and Kronecker products.

use strida_array::ufuncs::{MULTIPLY, SUBTRACT};
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, Order, Result, asarray, multiply, promote_types,
};
use strida_dtype::ensure;
use strida_layout::broadcast_shapes;

/// The matrix of the products of each element of `a` with each of `b`, both in C order.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::outer([1, 2], [3, 4])?, array![[3, 4], [6, 8]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn outer(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    MULTIPLY.outer(asarray(&a)?.reshape(-1)?, asarray(&b)?.reshape(-1)?).run()
}

/// The cross product of vectors of length 3 along the last axis. The other axes broadcast.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::cross([1, 0, 0], [0, 1, 0])?.to_vec::<i32>()?, [0, 0, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn cross(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    cross_axes(a, b, [-1; 3])
}

/// As [`cross`], with the axis of the vectors in `a`, in `b` and in the result.
///
/// ```
/// # use strida::prelude::*;
/// let (x, y) = (array![[1], [0], [0]], array![[0, 1, 0]]);
/// assert_eq!(strida::cross_axes(x, y, [0, 1, 0])?, array![[0], [0], [1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn cross_axes(a: impl ArrayLike, b: impl ArrayLike, axes: [impl AxisInt; 3]) -> Result<Array> {
    let [a_axis, b_axis, axis] = axes.map(AxisInt::to_isize);
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    ensure!(a.ndim() > 0 && b.ndim() > 0, Shape, "cross needs vectors, and an array has no axes");
    cross_last(&a.moveaxis(a_axis, -1)?, &b.moveaxis(b_axis, -1)?)?.into_moveaxis(-1, axis)
}

fn cross_last(a: &ArrayRef, b: &ArrayRef) -> Result<Array> {
    let lens = [a, b].map(|vectors| vectors.shape()[vectors.ndim() - 1]);
    ensure!(
        lens == [3, 3],
        Shape,
        "cross needs vectors of length 3, not {} and {}",
        lens[0],
        lens[1]
    );
    let shape = broadcast_shapes([a.shape(), b.shape()])?;
    // Each vector is read six times, so those that lie apart are first brought together.
    let compact = |x: &ArrayRef| {
        (x.strides().iter().all(|&step| step != 0)
            && !x.flags().c_contiguous()
            && !x.flags().f_contiguous())
        .then(|| x.copy_in(Order::K))
    };
    let copies = (compact(a).transpose()?, compact(b).transpose()?);
    let (a, b) = (copies.0.as_deref().unwrap_or(a), copies.1.as_deref().unwrap_or(b));
    let mut result =
        Array::builder(&shape[..]).dtype(promote_types(a.dtype(), b.dtype())?).empty()?;
    for (component, i, j) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let term = |i: i32, j: i32| multiply(a.index_axis(-1, i)?, b.index_axis(-1, j)?);
        let mut target = result.index_axis_mut(-1, component)?;
        SUBTRACT.call((term(i, j)?, term(j, i)?)).out(&mut target).run()?;
    }
    Ok(result)
}

/// The Kronecker product: a block for each element of `a`, which is that element times `b`.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::kron([1, 10], [1, 2, 3])?, array![1, 2, 3, 10, 20, 30]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn kron(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    let ndim = a.ndim().max(b.ndim());
    let lengths = |x: &ArrayRef| [&vec![1; ndim - x.ndim()][..], x.shape()].concat();
    let (blocks, inside) = (lengths(&a), lengths(&b));
    let a = a.reshape(blocks.iter().flat_map(|&len| [len, 1]).collect::<Vec<usize>>())?;
    let b = b.reshape(inside.iter().flat_map(|&len| [1, len]).collect::<Vec<usize>>())?;
    let shape: Vec<_> = blocks.iter().zip(inside).map(|(m, n)| m.saturating_mul(n)).collect();
    multiply(a, b)?.into_reshape(shape)
}
