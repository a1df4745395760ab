//! Matrices of a pattern: diagonals, triangles and powers.

use strida_array::ufuncs::MULTIPLY;
use strida_array::{
    Array, ArrayLike, ArrayRef, AxisInt, CowArray, DType, IntoDType, Order, Result, asarray,
    logical_not, ones, promote_types, s, r#where, zeros,
};
use strida_dtype::{ensure, err};
use strida_layout::{Shape, checked_size};

use super::total;

/// The identity matrix of `n` rows.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::eye(2, "f8")?, array![[1, 0], [0, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn eye(n: impl AxisInt, dtype: impl IntoDType) -> Result<Array> {
    eye_offset((n, n), 0, dtype)
}

/// A matrix of `shape` with ones on the diagonal `k` above the main one, and zeros elsewhere.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::eye_offset((2, 3), 1, "int8")?, array![[0, 1, 0], [0, 0, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn eye_offset(
    shape: (impl AxisInt, impl AxisInt),
    k: impl AxisInt,
    dtype: impl IntoDType,
) -> Result<Array> {
    let mut matrix = zeros(shape, dtype)?;
    matrix.diagonal_mut(k, 0, 1)?.assign(1)?;
    Ok(matrix)
}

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
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::tri((2, 3), 0, "int8")?, array![[1, 0, 0], [1, 1, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tri(
    shape: (impl AxisInt, impl AxisInt),
    k: impl AxisInt,
    dtype: impl IntoDType,
) -> Result<Array> {
    let (rows, columns) = (shape.0.to_isize().max(0) as usize, shape.1.to_isize().max(0) as usize);
    triangle([rows, columns], k.to_isize(), &dtype.into_dtype()?)
}

fn triangle([rows, columns]: [usize; 2], k: isize, dtype: &DType) -> Result<Array> {
    if checked_size(&[rows, columns])? == 0 {
        return zeros([rows, columns], dtype);
    }
    // Each row is a sliding window over one vector of ones followed by zeros, and starts one element
    // before the row above.
    let mut line = zeros(rows + columns - 1, DType::of::<bool>())?;
    line.slice_axis_mut(0, ..k.saturating_add(rows as isize).max(0))?.assign(true)?;
    line.astype(dtype)?.sliding_window_view(columns, 0)?.flipud()?.copy_in(Order::C)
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
    r#where(lower(&array, k.to_isize())?, &array, zeros((), array.dtype())?)
}

/// A copy with zeros below the diagonal `k` of the last two axes.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::triu(array![[1, 2], [3, 4]], 0)?, array![[1, 2], [0, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn triu(array: impl ArrayLike, k: impl AxisInt) -> Result<Array> {
    let array = asarray(&array)?;
    let below = lower(&array, k.to_isize().saturating_sub(1))?;
    r#where(below, zeros((), array.dtype())?, &array)
}

/// Which elements of the last two axes are on or below a diagonal. A vector stands for every row
/// of a square matrix.
fn lower(array: &ArrayRef, k: isize) -> Result<Array> {
    let (shape, ndim) = (array.shape(), array.ndim());
    ensure!(ndim > 0, DType, "a zero-dimensional array has no triangles");
    triangle([shape[ndim.saturating_sub(2)], shape[ndim - 1]], k, &DType::of::<bool>())
}

/// The rows and the columns of the elements on and below the diagonal `k` of a matrix of `shape`.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(a.get(strida::tril_indices((2, 2), 0)?)?, array![1, 3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn tril_indices(shape: (impl AxisInt, impl AxisInt), k: impl AxisInt) -> Result<Vec<Array>> {
    tri(shape, k, DType::of::<bool>())?.nonzero()
}

/// As [`tril_indices`], on and above the diagonal.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::triu_indices((3, 3), 1)?, [array![0, 0, 1], array![1, 2, 2]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn triu_indices(shape: (impl AxisInt, impl AxisInt), k: impl AxisInt) -> Result<Vec<Array>> {
    let below = tri(shape, k.to_isize().saturating_sub(1), DType::of::<bool>())?;
    logical_not(below)?.nonzero()
}

/// Sets the elements whose indices are all equal to `values`, which repeat as needed.
///
/// An array of more than two axes must have one length along them all.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![[1, 2], [3, 4]];
/// strida::fill_diagonal(&mut a, 0)?;
/// assert_eq!(a, array![[0, 2], [3, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn fill_diagonal(array: &mut ArrayRef, values: impl ArrayLike) -> Result<()> {
    let (shape, ndim) = (Shape::from(array.shape()), array.ndim());
    ensure!(ndim >= 2, Shape, "the array must be at least 2-d, not of shape {shape}");
    let is_even = ndim == 2 || shape.iter().all(|&len| len == shape[0]);
    ensure!(is_even, Shape, "all axes must be of equal length, unlike those of {shape}");
    (1..ndim)
        .try_fold(array.view_mut(), |line, _| line.into_diagonal(0, 0, 1))?
        .flat_set(.., values)
}

/// The Vandermonde matrix: a row for each element of a vector, with its powers from `columns - 1`
/// down to zero. [`fliplr`](ArrayRef::fliplr) makes them rise.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::vander([2, 3], 3)?, array![[4, 2, 1], [9, 3, 1]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vander(x: impl ArrayLike, columns: impl AxisInt) -> Result<Array> {
    let x = asarray(&x)?;
    ensure!(x.ndim() == 1, Shape, "vander takes a vector, not shape {}", Shape::from(x.shape()));
    let dtype = promote_types(x.dtype(), &DType::of::<i64>())?;
    let mut powers = ones((x.size(), columns), dtype)?;
    if let Some(count @ 1..) = powers.shape()[1].checked_sub(1) {
        let x = x.astype(powers.dtype())?;
        let factors = x.expand_dims(1)?.broadcast_to([x.size(), count])?;
        let products = MULTIPLY.accumulate(&factors).axis(1).dtype(powers.dtype());
        let mut higher = powers.slice_mut(s![.., -2..;-1])?;
        products.run_into(&mut higher)?;
    }
    Ok(powers)
}
