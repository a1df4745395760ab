//! Arrays of another size.

use strida_array::{Array, ArrayLike, ArrayRef, Integers, Order, Result, asarray, zeros};
use strida_layout::Layout;

/// An array of `shape`, filled with the elements of `array` in C order, over and over. If there are
/// none, it is filled with zeros.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::resize([1, 2], [2, 3])?, array![[1, 2, 1], [2, 1, 2]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn resize(array: impl ArrayLike, shape: impl Integers) -> Result<Array> {
    resized(&asarray(&array)?, &shape.to_shape()?)
}

fn resized(array: &ArrayRef, shape: &[usize]) -> Result<Array> {
    if array.is_empty() {
        return zeros(shape, array.dtype());
    }
    let (flat, dtype) = (array.ravel()?, array.dtype().native());
    let layout = Layout::contiguous(shape, dtype.itemsize(), Order::C)?;
    let (size, cycles) = (layout.size(), layout.size() / flat.size());
    Array::from_parts(layout, &dtype, |target| {
        let (whole, rest) = target.into_reshape(size)?.split_at(0, cycles * flat.size())?;
        whole.into_reshape([cycles, flat.size()])?.assign(&flat)?;
        rest.assign(&flat.slice_axis(0, ..size % flat.size())?)
    })
}
