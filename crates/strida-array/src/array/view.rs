//! Arrays that borrow their elements.

use alloc::borrow::ToOwned;
use core::ops::{Deref, DerefMut};

use strida_layout::{Layout, normalize_axis};
use strida_memory::{OperandView, OperandViewMut};

use crate::{Array, ArrayRef, AxisInt, DType, Element, Integers, IntoDType, Order, Result};

/// A read-only view of another array, or of a slice. Its methods are those of [`ArrayRef`].
///
/// ```
/// use strida::prelude::*;
///
/// let pixels = [10_u8, 20, 30, 40, 50, 60];
/// let green = View::from_slice(&pixels, [-1, 3])?.slice(s![.., 1])?;
/// assert_eq!(green.to_vec::<u8>()?, [20, 50]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone)]
pub struct View<'a>(pub(crate) OperandView<'a>);

/// An exclusive view of another array, or of a slice. Its methods are those of [`ArrayRef`].
///
/// ```
/// use strida::prelude::*;
///
/// let mut data = [1.0, 2.0, 3.0, 4.0_f32];
/// *ViewMut::from_slice(&mut data, [2, 2])?.slice_mut(s![0])? *= 10;
/// assert_eq!(data, [10.0, 20.0, 3.0, 4.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub struct ViewMut<'a>(pub(crate) OperandViewMut<'a>);

fn dense(shape: &impl Integers, len: usize, itemsize: usize) -> Result<Layout> {
    Ok(Layout::contiguous(&shape.to_shape_for(len)?, itemsize, Order::C)?)
}

fn dense_bytes(shape: &impl Integers, bytes: usize, dtype: &DType) -> Result<Layout> {
    let size = dtype.itemsize();
    strida_dtype::ensure!(
        size > 0 && bytes.is_multiple_of(size),
        Value,
        "{bytes} bytes are not a whole number of {dtype} elements, which take {size} each"
    );
    dense(shape, bytes / size, size)
}

impl<'a> View<'a> {
    /// Sees all of `data` as an array of `shape` in C order. One length may be -1.
    pub fn from_slice<T: Element>(data: &'a [T], shape: impl Integers) -> Result<Self> {
        Self::from_slice_with(data, dense(&shape, data.len(), size_of::<T>())?, 0)
    }

    /// Sees `data` through any `layout` that stays inside it, starting `offset` bytes in.
    pub fn from_slice_with<T: Element>(
        data: &'a [T],
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        OperandView::from_slice(data, layout, offset).map(Self)
    }

    /// Sees all of `bytes` as an array of `dtype` and `shape` in C order. They need no alignment.
    pub fn from_bytes(
        bytes: &'a [u8],
        dtype: impl IntoDType,
        shape: impl Integers,
    ) -> Result<Self> {
        let dtype = dtype.into_dtype()?;
        Self::from_bytes_with(bytes, &dtype, dense_bytes(&shape, bytes.len(), &dtype)?, 0)
    }

    /// Sees `bytes` through any `layout` that stays inside them, starting `offset` bytes in.
    pub fn from_bytes_with(
        bytes: &'a [u8],
        dtype: impl IntoDType,
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        OperandView::from_bytes(bytes, dtype.into_dtype()?, layout, offset).map(Self)
    }

    /// As [`ArrayRef::view`], borrowing the memory and not this view.
    #[inline]
    pub fn view(&self) -> Self {
        self.clone()
    }

    /// A copy of the elements, in the same memory order. [`clone`](Clone::clone) gives another view.
    /// It panics if the allocation fails; [`copy_in`](ArrayRef::copy_in) does not.
    pub fn to_owned(&self) -> Array {
        (**self).to_owned()
    }

    /// The engine's form of this view.
    #[inline]
    pub fn into_operand(self) -> OperandView<'a> {
        self.0
    }
}

impl<'a> ViewMut<'a> {
    /// As [`View::from_slice`], for writing. A slice of `bool` is refused, since an array's bools
    /// may be any byte and Rust's may not.
    pub fn from_slice<T: Element>(data: &'a mut [T], shape: impl Integers) -> Result<Self> {
        let layout = dense(&shape, data.len(), size_of::<T>())?;
        Self::from_slice_with(data, layout, 0)
    }

    /// As [`View::from_slice_with`], for writing. The elements must not overlap.
    pub fn from_slice_with<T: Element>(
        data: &'a mut [T],
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        OperandViewMut::from_slice(data, layout, offset).map(Self)
    }

    /// As [`View::from_bytes`], for writing.
    pub fn from_bytes(
        bytes: &'a mut [u8],
        dtype: impl IntoDType,
        shape: impl Integers,
    ) -> Result<Self> {
        let dtype = dtype.into_dtype()?;
        let layout = dense_bytes(&shape, bytes.len(), &dtype)?;
        Self::from_bytes_with(bytes, dtype, layout, 0)
    }

    /// As [`View::from_bytes_with`], for writing. The elements must not overlap.
    pub fn from_bytes_with(
        bytes: &'a mut [u8],
        dtype: impl IntoDType,
        layout: Layout,
        offset: usize,
    ) -> Result<Self> {
        OperandViewMut::from_bytes(bytes, dtype.into_dtype()?, layout, offset).map(Self)
    }

    /// Splits into the parts before and from `index` along `axis`, which can be written at once.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![1, 2, 3, 4];
    /// let (front, mut back) = a.view_mut().split_at(0, 2)?;
    /// back += &front;
    /// assert_eq!(a, array![1, 2, 4, 6]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn split_at(self, axis: impl AxisInt, index: usize) -> Result<(Self, Self)> {
        let axis = normalize_axis(axis.to_isize(), self.ndim())?;
        self.0.split_at(axis, index).map(|(before, after)| (Self(before), Self(after)))
    }

    /// Gives up the right to write.
    pub fn into_view(self) -> View<'a> {
        View(self.0.into_view())
    }

    /// The engine's form of this view.
    #[inline]
    pub fn into_operand(self) -> OperandViewMut<'a> {
        self.0
    }
}

impl Deref for View<'_> {
    type Target = ArrayRef;

    #[inline]
    fn deref(&self) -> &ArrayRef {
        ArrayRef::from_operand(&self.0)
    }
}

impl Deref for ViewMut<'_> {
    type Target = ArrayRef;

    #[inline]
    fn deref(&self) -> &ArrayRef {
        ArrayRef::from_operand(&self.0)
    }
}

impl DerefMut for ViewMut<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut ArrayRef {
        ArrayRef::from_operand_mut(&mut self.0)
    }
}

impl<'a> From<OperandView<'a>> for View<'a> {
    #[inline]
    fn from(operand: OperandView<'a>) -> Self {
        Self(operand)
    }
}

impl<'a> From<OperandViewMut<'a>> for ViewMut<'a> {
    #[inline]
    fn from(operand: OperandViewMut<'a>) -> Self {
        Self(operand)
    }
}
