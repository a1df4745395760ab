//! Diagonal and triangular matrices.

use strida_dtype::{ensure, err};

use super::total;
use crate::{
    Array, ArrayLike, ArrayRef, AxisInt, CowArray, DType, IntoDType, Result, asarray, zeros,
};

/// Of a vector, the square matrix that has it on the diagonal `k` above the main one. Of a matrix,
/// a view of that diagonal.
///
/// ```
/// # use strida::prelude::*;
/// let matrix = strida::diag(&array![1, 2], 0)?.into_owned()?;
/// assert_eq!(matrix.to_vec::<i32>()?, [1, 0, 0, 2]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn diag(array: &ArrayRef, k: impl AxisInt) -> Result<CowArray<'_>> {
    match *array.shape() {
        [len] => {
            let side = total([len, k.to_isize().unsigned_abs()])?;
            let mut matrix = zeros([side, side], array.dtype())?;
            matrix.diagonal_mut(k, 0, 1)?.assign(array)?;
            Ok(matrix.into())
        }
        [_, _] => array.diagonal(k, 0, 1).map(CowArray::View),
        _ => Err(err!(Shape, "diag takes a 1- or 2-d array, not a {}-d one", array.ndim())),
    }
}

/// A matrix of `shape` with ones on and below the diagonal `k` above the main one, and zeros
/// elsewhere.
pub fn tri(
    shape: (impl AxisInt, impl AxisInt),
    k: impl AxisInt,
    dtype: impl IntoDType,
) -> Result<Array> {
    let (rows, columns) = (shape.0.to_isize().max(0) as usize, shape.1.to_isize().max(0) as usize);
    triangle([rows, columns], k.to_isize(), &dtype.into_dtype()?)
}

fn triangle([rows, columns]: [usize; 2], k: isize, dtype: &DType) -> Result<Array> {
    let mut matrix = zeros([rows, columns], dtype)?;
    if !matrix.is_empty() {
        // Each row is a window on one line of ones and then zeros, a step left of the row above.
        let mut line = zeros(rows + columns - 1, DType::of::<bool>())?;
        line.slice_axis_mut(0, ..k.saturating_add(rows as isize).max(0))?.assign(true)?;
        matrix.assign(line.astype(dtype)?.sliding_window_view(columns, 0)?.flipud()?)?;
    }
    Ok(matrix)
}

/// A copy with zeros above the diagonal `k` of the last two axes.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::tril(array![[1, 2], [3, 4]], 0)?.to_vec::<i32>()?, [1, 0, 3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tril(array: impl ArrayLike, k: impl AxisInt) -> Result<Array> {
    let array = asarray(&array)?;
    crate::r#where(lower(&array, k.to_isize())?, &array, zeros((), array.dtype())?)
}

/// A copy with zeros below the diagonal `k` of the last two axes.
pub fn triu(array: impl ArrayLike, k: impl AxisInt) -> Result<Array> {
    let array = asarray(&array)?;
    let below = lower(&array, k.to_isize().saturating_sub(1))?;
    crate::r#where(below, zeros((), array.dtype())?, &array)
}

/// Which elements of the last two axes are on or below a diagonal. A vector stands for every row
/// of a square matrix.
fn lower(array: &ArrayRef, k: isize) -> Result<Array> {
    let (shape, ndim) = (array.shape(), array.ndim());
    ensure!(ndim > 0, DType, "a zero-dimensional array has no triangles");
    triangle([shape[ndim.saturating_sub(2)], shape[ndim - 1]], k, &DType::of::<bool>())
}
