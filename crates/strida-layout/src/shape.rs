//! Shapes, and the element counts they stand for.

use core::fmt;
use core::ops::Deref;

use crate::error::refuse;
use crate::{Dims, Result};

/// The largest number of dimensions that a layout can have.
pub const MAX_DIMS: usize = 64;

/// The length of each axis. It dereferences to a slice, and prints as a Python tuple.
///
/// ```
/// let shape = strida_layout::Shape::from([2]);
/// assert_eq!((shape.len(), shape.to_string().as_str()), (1, "(2,)"));
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape(pub(crate) Dims<usize>);

impl Deref for Shape {
    type Target = [usize];

    #[inline]
    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl AsRef<[usize]> for Shape {
    #[inline]
    fn as_ref(&self) -> &[usize] {
        self
    }
}

impl From<&[usize]> for Shape {
    #[inline]
    fn from(lengths: &[usize]) -> Self {
        Self(Dims::from_slice(lengths))
    }
}

impl<const N: usize> From<[usize; N]> for Shape {
    #[inline]
    fn from(lengths: [usize; N]) -> Self {
        Self::from(&lengths[..])
    }
}

impl FromIterator<usize> for Shape {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(lengths: I) -> Self {
        Self(lengths.into_iter().collect())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Tuple(self).fmt(f)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Prints a slice as a Python tuple.
pub(crate) struct Tuple<'a, T>(pub &'a [T]);

impl<T: fmt::Display> fmt::Display for Tuple<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        for (i, item) in self.0.iter().enumerate() {
            write!(f, "{}{item}", if i == 0 { "" } else { ", " })?;
        }
        f.write_str(if self.0.len() == 1 { ",)" } else { ")" })
    }
}

#[inline]
pub(crate) fn check_ndim(ndim: usize) -> Result<()> {
    if ndim > MAX_DIMS {
        refuse!(Shape, "an array can have at most {MAX_DIMS} dimensions, not {ndim}");
    }
    Ok(())
}

/// `unit` times the lengths that are not zero, if that fits an `isize`.
#[inline(always)]
pub(crate) fn nonzero_product(shape: &[usize], unit: usize) -> Option<usize> {
    let mut product = unit;
    for &len in shape {
        product = product.checked_mul(len.max(1))?;
    }
    isize::try_from(product).is_ok().then_some(product)
}

/// The number of elements in an array of this shape.
///
/// # Errors
///
/// If there are more than [`MAX_DIMS`] axes, or the product of the lengths exceeds `isize::MAX`.
/// As in NumPy, a length of zero does not excuse the others.
#[inline]
pub fn checked_size(shape: &[usize]) -> Result<usize> {
    let product = check_size(shape)?;
    Ok(if shape.contains(&0) { 0 } else { product })
}

/// Fails as [`checked_size`] does, and gives the product of the lengths that are not zero.
#[inline(always)]
pub(crate) fn check_size(shape: &[usize]) -> Result<usize> {
    check_ndim(shape.len())?;
    let Some(product) = nonzero_product(shape, 1) else {
        refuse!(TooLarge, "shape {} is too large: its lengths multiply past isize", Tuple(shape));
    };
    Ok(product)
}

/// The shape that holds `size` elements, where one length may be `-1` for "whatever is left".
///
/// ```
/// assert_eq!(*strida_layout::infer_shape(&[2, -1], 6)?, [2, 3]);
/// assert!(strida_layout::infer_shape(&[4, -1], 6).is_err());
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
#[inline]
pub fn infer_shape(lengths: &[isize], size: usize) -> Result<Shape> {
    let given = Tuple(lengths);
    let unknown = lengths.iter().position(|&len| len == -1);
    if lengths.iter().enumerate().any(|(axis, &len)| len < 0 && Some(axis) != unknown) {
        refuse!(Shape, "shape {given} may have one length of -1, and no other negative length");
    }
    let mut shape = Shape(Dims::from_elem(0, lengths.len()));
    shape.0.iter_mut().zip(lengths).for_each(|(len, given)| *len = given.unsigned_abs());
    let known = checked_size(&shape)?;
    match unknown {
        None if known == size => {}
        Some(axis) if known != 0 && size.is_multiple_of(known) => shape.0[axis] = size / known,
        _ => refuse!(Shape, "cannot reshape array of size {size} into shape {given}"),
    }
    checked_size(&shape)?;
    Ok(shape)
}
