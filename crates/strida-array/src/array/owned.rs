//! Arrays that own their elements.

use alloc::borrow::ToOwned;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::{Deref, DerefMut};

use strida_layout::{Dims, checked_size};
use strida_memory::{OperandView, OwnedOperand, try_vec};

use crate::{ArrayRef, Element, Integers, IntoDType, Order, Result, Scalar};

/// An N-dimensional array that owns its elements. Its methods are those of [`ArrayRef`].
///
/// ```
/// use strida::prelude::*;
///
/// let grid = Array::from_fn([2, 3], |at| (10 * at[0] + at[1]) as i32)?;
/// assert_eq!(grid.into_vec::<i32>()?, [0, 1, 2, 10, 11, 12]);
/// # Ok::<(), strida::Error>(())
/// ```
pub struct Array(pub(crate) OwnedOperand);

impl Array {
    /// Takes over `data`, without a copy, as an array of `shape` in C order. One length may be -1.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = Array::from_vec(vec![1_u8, 2, 3, 4], [-1, 2])?;
    /// assert_eq!(a, array![[1, 2], [3, 4]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn from_vec<T: Element>(data: Vec<T>, shape: impl Integers) -> Result<Self> {
        Self::from_vec_in(data, shape, Order::C)
    }

    /// As [`from_vec`](Self::from_vec), for data in C or Fortran order.
    pub fn from_vec_in<T: Element>(
        data: Vec<T>,
        shape: impl Integers,
        order: Order,
    ) -> Result<Self> {
        let shape = shape.to_shape_for(data.len())?;
        OwnedOperand::from_vec(data, &shape, order).map(Self)
    }

    /// An array whose element at each index is `f(index)`. It is called in C order.
    pub fn from_fn<T: Element>(
        shape: impl Integers,
        mut f: impl FnMut(&[usize]) -> T,
    ) -> Result<Self> {
        let shape = shape.to_shape()?;
        let size = checked_size(&shape)?;
        let (mut data, mut index) = (try_vec(size)?, Dims::from_elem(0, shape.len()));
        for _ in 0..size {
            data.push(f(&index));
            for (position, &len) in index.iter_mut().zip(&*shape).rev() {
                *position = if *position + 1 < len { *position + 1 } else { 0 };
                if *position > 0 {
                    break;
                }
            }
        }
        OwnedOperand::from_vec(data, &shape, Order::C).map(Self)
    }

    /// A 0-d array.
    pub fn from_scalar(scalar: &Scalar) -> Result<Self> {
        ArrayRef::from_operand(&OperandView::from_item(scalar.as_item())).copy()
    }

    /// The elements in C order. A `Vec` that the array was made from comes back without a copy.
    pub fn into_vec<T: Element>(self) -> Result<Vec<T>> {
        self.0.try_into_vec().or_else(|operand| Self(operand).to_vec())
    }

    /// As [`ArrayRef::astype`], consuming this array, which comes back as it is if it has that dtype
    /// already: NumPy's `copy=False`.
    pub fn into_astype(self, dtype: impl IntoDType) -> Result<Self> {
        let dtype = dtype.into_dtype()?;
        if *self.dtype() == dtype { Ok(self) } else { self.astype(dtype) }
    }

    /// The engine's form of this array.
    #[inline]
    pub fn into_operand(self) -> OwnedOperand {
        self.0
    }
}

impl Deref for Array {
    type Target = ArrayRef;

    #[inline]
    fn deref(&self) -> &ArrayRef {
        ArrayRef::from_operand(&self.0)
    }
}

impl DerefMut for Array {
    #[inline]
    fn deref_mut(&mut self) -> &mut ArrayRef {
        ArrayRef::from_operand_mut(&mut self.0)
    }
}

impl Borrow<ArrayRef> for Array {
    fn borrow(&self) -> &ArrayRef {
        self
    }
}

/// It panics if the allocation fails; [`ArrayRef::copy_in`] does not.
impl Clone for Array {
    fn clone(&self) -> Self {
        (**self).to_owned()
    }
}

impl From<OwnedOperand> for Array {
    #[inline]
    fn from(operand: OwnedOperand) -> Self {
        Self(operand)
    }
}

/// A 1-D array, without a copy. It panics only if `T`'s [`Element::dtype`] is not stored as a `T`.
impl<T: Element> From<Vec<T>> for Array {
    fn from(data: Vec<T>) -> Self {
        Self::from_vec(data, -1).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// A 1-D array. For more axes, see [`array!`](crate::array).
impl<T: Element, const N: usize> From<[T; N]> for Array {
    fn from(data: [T; N]) -> Self {
        Vec::from(data).into()
    }
}

/// A 1-D array of float64 with no elements, as NumPy's `array([])`.
impl Default for Array {
    fn default() -> Self {
        Vec::<f64>::new().into()
    }
}

/// A 1-D array.
impl<T: Element> FromIterator<T> for Array {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}
