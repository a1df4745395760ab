//! Broadcasting several arrays against each other.

use alloc::vec::Vec;

use strida_memory::try_collect;

use crate::{ArrayRef, Integers, Result, View};

/// The shape that all of `shapes` broadcast to.
///
/// ```
/// assert_eq!(strida::broadcast_shapes([vec![5, 1], vec![3]])?, [5, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn broadcast_shapes(shapes: impl IntoIterator<Item = impl Integers>) -> Result<Vec<usize>> {
    let mut common = strida_layout::Shape::from(&[][..]);
    for shape in shapes {
        common = strida_layout::broadcast_shapes([&*common, &*shape.to_shape()?])?;
    }
    Ok(common.to_vec())
}

/// Read-only views of `arrays`, all of the shape that they broadcast to.
///
/// ```
/// # use strida::prelude::*;
/// let (row, column) = (array![1, 2], array![[10], [20]]);
/// let views = strida::broadcast_arrays(&[&row, &column])?;
/// assert_eq!(views, [array![[1, 2], [1, 2]], array![[10, 10], [20, 20]]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn broadcast_arrays<'a>(arrays: &[&'a ArrayRef]) -> Result<Vec<View<'a>>> {
    let shape = strida_layout::broadcast_shapes(arrays.iter().map(|array| array.shape()))?;
    let stretched = |array: &&'a ArrayRef| {
        if array.shape() == &*shape { Ok(array.view()) } else { array.broadcast_to(&*shape) }
    };
    try_collect(arrays.iter().map(stretched))
}
