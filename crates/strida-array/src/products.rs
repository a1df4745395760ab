//! Products of vectors, matrices and tensors.

use strida_dtype::{Kind, ensure};
use strida_layout::{AxisSet, Dims, Shape, checked_size, normalize_axis};
use strida_ufunc::{Input, builtin};

use crate::einsum::{TEMPORARY_BYTES, tensordot_in_blocks};
use crate::{Array, ArrayLike, ArrayRef, AxisInt, Integers, Result, Ufunc, asarray};

/// The matrix product, `(n?,k),(k,m?)->(n?,m?)`.
pub static MATMUL: Ufunc = Ufunc::builtin(&builtin::MATMUL);
/// The dot product of vectors, the first of them conjugated: `(n),(n)->()`.
pub static VECDOT: Ufunc = Ufunc::builtin(&builtin::VECDOT);
/// The product of a matrix and a vector, `(m,n),(n)->(m)`.
pub static MATVEC: Ufunc = Ufunc::builtin(&builtin::MATVEC);
/// The product of a conjugated vector and a matrix, `(n),(n,m)->(m)`.
pub static VECMAT: Ufunc = Ufunc::builtin(&builtin::VECMAT);
/// Every built-in generalised ufunc.
pub static GENERALIZED: &[&Ufunc] = &[&MATMUL, &VECDOT, &MATVEC, &VECMAT];

/// The matrix product, Python's `@`. Leading axes are a stack, and broadcast. A vector stands for
/// a row on the left, and for a column on the right.
///
/// [`MATMUL`] has the call options.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(strida::matmul(&a, &a)?.to_vec::<i32>()?, [7, 10, 15, 22]);
/// assert_eq!(strida::matmul(&a, [0.5, 1.0])?.to_vec::<f64>()?, [2.5, 5.5]);
/// # Ok::<(), strida::Error>(())
/// ```
#[inline]
pub fn matmul(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    MATMUL.apply_binary(a, b)
}

/// The dot product along the last axis, with `a` conjugated. [`VECDOT`] has the call options.
///
/// ```
/// # use strida::prelude::*;
/// let rows = array![[1, 2], [3, 4]];
/// assert_eq!(strida::vecdot(&rows, &rows)?, array![5, 25]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vecdot(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    VECDOT.apply_binary(a, b)
}

/// The products of stacked matrices and vectors. [`MATVEC`] has the call options.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::matvec(array![[1, 2], [3, 4]], [10, 1])?, array![12, 34]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn matvec(matrix: impl ArrayLike, vector: impl ArrayLike) -> Result<Array> {
    MATVEC.apply_binary(matrix, vector)
}

/// The products of stacked vectors, conjugated, and matrices. [`VECMAT`] has the call options.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::vecmat([10, 1], array![[1, 2], [3, 4]])?, array![13, 24]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vecmat(vector: impl ArrayLike, matrix: impl ArrayLike) -> Result<Array> {
    VECMAT.apply_binary(vector, matrix)
}

/// The sum of products over the last axis of `a` and the last but one of `b`, or its only one. With
/// a scalar, it is the plain product.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::dot([1, 2, 3], [4, 5, 6])?.item::<i32>()?, 32);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn dot(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (a.to_arg()?, b.to_arg()?);
    match (a.array(), b.array()) {
        (Some(a), Some(b)) => dot_of(a, b),
        _ => dot_of(&a.to_array()?, &b.to_array()?),
    }
}

fn dot_of(a: &ArrayRef, b: &ArrayRef) -> Result<Array> {
    contract_last("dot", a, b, if b.ndim() > 1 { -2 } else { -1 })
}

/// The sum of products over the last axes of both. With a scalar, it is the plain product.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::inner(array![[1, 2], [3, 4]], [10, 1])?, array![12, 34]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn inner(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    contract_last("inner", &asarray(&a)?, &asarray(&b)?, -1)
}

/// The dot product of all the elements in C order, with those of `a` conjugated.
///
/// ```
/// # use strida::c128;
/// let z = [c128::new(3.0, 4.0), c128::I];
/// assert_eq!(strida::vdot(z, z)?.item::<c128>()?, c128::new(26.0, 0.0));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vdot(a: impl ArrayLike, b: impl ArrayLike) -> Result<Array> {
    let (a, b) = (asarray(&a)?, asarray(&b)?);
    let is_real = a.dtype().kind().is_numeric() && a.dtype().kind() != Kind::Complex;
    if is_real && a.shape() == b.shape() && is_large(&a, &b) {
        return tensordot_in_blocks(a.view(), b.view(), a.ndim());
    }
    match (a.ndim(), b.ndim()) {
        (1, 1) => vecdot(a, b),
        _ => vecdot(a.reshape(-1)?, b.reshape(-1)?),
    }
}

/// The sum of products over the last `count` axes of `a` and the first `count` of `b`.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(strida::tensordot(&a, &a, 1)?, array![[7, 10], [15, 22]]);
/// assert_eq!(strida::tensordot(&a, &a, 2)?.item::<i32>()?, 30);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tensordot(a: impl ArrayLike, b: impl ArrayLike, count: impl AxisInt) -> Result<Array> {
    let (a, b, count) = (asarray(&a)?, asarray(&b)?, count.to_isize());
    let most = a.ndim().min(b.ndim()) as isize;
    ensure!(
        (0..=most).contains(&count),
        Value,
        "tensordot can sum over 0 to {most} axes here, not {count}"
    );
    contract(
        "tensordot",
        &a,
        &b,
        &(-count..0).collect::<Dims<_>>(),
        &(0..count).collect::<Dims<_>>(),
    )
}

/// The sum of products over `a_axes` of `a` and `b_axes` of `b`, which pair up in order. The result
/// has the other axes of `a`, and then those of `b`.
///
/// ```
/// # use strida::prelude::*;
/// let (a, b) = (strida::ones([2, 3, 4], "i4")?, strida::ones([4, 5, 2], "i4")?);
/// let sums = strida::tensordot_axes(&a, &b, [0, 2], [2, 0])?;
/// assert_eq!((sums.shape(), sums.at::<i32>([0, 0])?), (&[3, 5][..], 8));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tensordot_axes(
    a: impl ArrayLike,
    b: impl ArrayLike,
    a_axes: impl Integers,
    b_axes: impl Integers,
) -> Result<Array> {
    contract("tensordot", &asarray(&a)?, &asarray(&b)?, &a_axes.signed(), &b_axes.signed())
}

fn contract_last(name: &str, a: &ArrayRef, b: &ArrayRef, b_axis: isize) -> Result<Array> {
    // Vectors and matrices need no rearranging.
    if let ([.., depth], [rows, ..]) = (a.shape(), b.shape())
        && depth == rows
        && a.ndim() <= 2
        && b.ndim() == b_axis.unsigned_abs()
        && !is_large(a, b)
    {
        return MATMUL
            .engine()
            .apply(&[Input::Operand(a.operand()), Input::Operand(b.operand())])
            .map(Array);
    }
    if a.ndim() == 0 || b.ndim() == 0 {
        crate::multiply(a, b)
    } else {
        contract(name, a, b, &[-1], &[b_axis])
    }
}

fn contract(
    name: &str,
    a: &ArrayRef,
    b: &ArrayRef,
    a_axes: &[isize],
    b_axes: &[isize],
) -> Result<Array> {
    let ((a_summed, a_kept), (b_summed, b_kept)) =
        (partition_axes(a, a_axes)?, partition_axes(b, b_axes)?);
    let lens = |array: &ArrayRef, axes: &[usize]| -> Shape {
        axes.iter().map(|&axis| array.shape()[axis]).collect()
    };
    let (summed, rows, columns) = (lens(a, &a_summed), lens(a, &a_kept), lens(b, &b_kept));
    ensure!(
        *summed == *lens(b, &b_summed),
        Shape,
        "{name}: shapes {} and {} are not aligned on axes {a_axes:?} and {b_axes:?}",
        Shape::from(a.shape()),
        Shape::from(b.shape())
    );
    let (a, b) =
        (a.transpose([a_kept, a_summed].concat())?, b.transpose([b_summed, b_kept].concat())?);
    // Merging axes may take a copy, and so does a cast.
    if is_large(&a, &b) {
        return tensordot_in_blocks(a, b, summed.len());
    }
    let depth = checked_size(&summed)?;
    let left = a.reshape([checked_size(&rows)?, depth])?;
    let right = b.reshape([depth, checked_size(&columns)?])?;
    matmul(left, right)?.into_reshape([&rows[..], &columns[..]].concat())
}

/// Whether a copy of one factor, in the wider of their dtypes, would be too large a temporary.
#[inline]
fn is_large(a: &ArrayRef, b: &ArrayRef) -> bool {
    a.size().max(b.size()).saturating_mul(a.itemsize().max(b.itemsize())) > TEMPORARY_BYTES
}

/// The given axes, and the others.
fn partition_axes(array: &ArrayRef, axes: &[isize]) -> Result<(Dims<usize>, Dims<usize>)> {
    let chosen = AxisSet::from_axes(axes, array.ndim())?;
    let given =
        axes.iter().map(|&axis| normalize_axis(axis, array.ndim())).collect::<Result<_, _>>()?;
    Ok((given, (0..array.ndim()).filter(|&axis| !chosen.contains(axis)).collect()))
}

/// The sum along the diagonal of the first two axes.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::trace(array![[1, 2], [3, 4]])?.item::<i64>()?, 5);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn trace(a: impl ArrayLike) -> Result<Array> {
    trace_axes(a, 0, 0, 1)
}

/// The sum along the diagonal of two axes that is `offset` above the main one.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::trace_axes(array![[1, 2, 3], [4, 5, 6]], 1, 0, 1)?.item::<i64>()?, 8);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn trace_axes(
    a: impl ArrayLike,
    offset: impl AxisInt,
    axis1: impl AxisInt,
    axis2: impl AxisInt,
) -> Result<Array> {
    asarray(&a)?.diagonal(offset, axis1, axis2)?.sum(-1)
}
