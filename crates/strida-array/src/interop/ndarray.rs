//! ndarray's arrays and views, both ways. It counts strides in elements, and strida in bytes.

use alloc::vec::Vec;
use core::any::TypeId;

use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension, ShapeBuilder, StrideShape};
use strida_dtype::ensure;
use strida_layout::{Layout, Shape, Slice};
use strida_memory::Transform;

use crate::{Array, ArrayRef, Element, Error, Result, View, ViewMut, raw};

fn layout_of<T>(shape: &[usize], strides: &[isize]) -> Result<Layout> {
    // The stride of an axis that is never stepped along may be anything.
    let in_bytes = |(&len, &stride): (&usize, &isize)| match len > 1 && !shape.contains(&0) {
        true => stride * size_of::<T>() as isize,
        false => 0,
    };
    Ok(Layout::new(shape, &shape.iter().zip(strides).map(in_bytes).collect::<Vec<_>>())?)
}

/// The same elements, without a copy.
impl<'a, T: Element, D: Dimension> TryFrom<ArrayView<'a, T, D>> for View<'a> {
    type Error = Error;

    fn try_from(view: ArrayView<'a, T, D>) -> Result<Self> {
        let dtype = View::from_slice::<T>(&[], 0)?.dtype().clone();
        let layout = layout_of::<T>(view.shape(), view.strides())?;
        // SAFETY: `view` lends these elements for `'a`, and `from_slice` checked that the dtype is
        // stored as `T` (invariants 1 to 3 and 7).
        Ok(unsafe { raw::view(view.as_ptr().cast(), layout, dtype) })
    }
}

/// The same elements, without a copy. `bool` is refused, as by [`ViewMut::from_slice`].
impl<'a, T: Element, D: Dimension> TryFrom<ArrayViewMut<'a, T, D>> for ViewMut<'a> {
    type Error = Error;

    fn try_from(mut view: ArrayViewMut<'a, T, D>) -> Result<Self> {
        let dtype = ViewMut::from_slice::<T>(&mut [], 0)?.dtype().clone();
        let layout = layout_of::<T>(view.shape(), view.strides())?;
        // SAFETY: `view` lends these elements exclusively for `'a`, and `from_slice` checked that
        // the dtype is stored as `T`, which is not `bool` (invariants 1, 2, 4, 5 and 7).
        Ok(unsafe { raw::view_mut(view.as_mut_ptr().cast(), layout, dtype, true) })
    }
}

/// Takes over the memory, without a copy, whatever the strides.
impl<T: Element, D: Dimension> TryFrom<ndarray::Array<T, D>> for Array {
    type Error = Error;

    fn try_from(mut array: ndarray::Array<T, D>) -> Result<Self> {
        if array.is_empty() {
            return Self::from_vec(Vec::<T>::new(), array.shape());
        }
        let backwards: Vec<_> =
            (0..array.ndim()).filter(|&axis| array.strides()[axis] < 0).collect();
        backwards.iter().for_each(|&axis| array.invert_axis(Axis(axis)));
        let layout = layout_of::<T>(array.shape(), array.strides())?;
        let (data, offset) = array.into_raw_vec_and_offset();
        let from_first = Slice::new(offset.map(|offset| offset as isize), None, 1);
        let whole = Self::from_vec(data, -1)?.0.transform(&Transform::SliceAxis(0, from_first))?;
        let forwards = whole.transform(&Transform::Strided(layout.shape(), layout.strides()))?;
        forwards.transform(&Transform::Flip(&backwards)).map(Self)
    }
}

impl ArrayRef {
    /// The same elements as an ndarray view, without a copy.
    ///
    /// The dtype must be `T`'s, in native byte order, and the elements aligned and a whole number
    /// of elements apart, as those of a [`copy`](Self::copy) always are.
    ///
    /// ```
    /// use ndarray::Ix2;
    /// use strida::prelude::*;
    ///
    /// let theirs = ndarray::array![[1.0, 4.0], [9.0, 16.0]];
    /// let roots = strida::sqrt(View::try_from(theirs.t())?)?;
    /// assert_eq!(roots.as_ndarray::<f64, Ix2>()?, ndarray::array![[1.0, 3.0], [2.0, 4.0]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn as_ndarray<T: Element, D: Dimension>(&self) -> Result<ArrayView<'_, T, D>> {
        self.view().into_ndarray()
    }

    /// As [`as_ndarray`](Self::as_ndarray), for writing.
    pub fn as_ndarray_mut<T: Element, D: Dimension>(&mut self) -> Result<ArrayViewMut<'_, T, D>> {
        self.view_mut().into_ndarray()
    }

    fn dimension<D: Dimension>(&self) -> Result<D> {
        let ndim = D::NDIM.unwrap_or(self.ndim());
        ensure!(
            ndim == self.ndim(),
            Shape,
            "shape {} does not have {ndim} axes",
            Shape::from(self.shape())
        );
        let mut dimension = D::zeros(ndim);
        dimension.slice_mut().copy_from_slice(self.shape());
        Ok(dimension)
    }

    /// The shape with strides that are not negative, and the element that has the lowest address.
    /// It checks that each element is a valid, aligned `T`.
    fn forwards<T: Element, D: Dimension>(&self) -> Result<(StrideShape<D>, *mut T)> {
        self.dtype().check_holds::<T>()?;
        let (shape, size) = (self.dimension::<D>()?, size_of::<T>().max(1) as isize);
        if self.is_empty() {
            return Ok((shape.into(), core::ptr::dangling_mut()));
        }
        let stepped = || (0..self.ndim()).filter(|&axis| self.shape()[axis] > 1);
        ensure!(
            self.as_ptr().cast::<T>().is_aligned()
                && stepped().all(|axis| self.strides()[axis] % size == 0),
            Value,
            "ndarray needs aligned elements that are whole elements apart, not {}; copy the array first",
            self.layout()
        );
        ensure!(
            TypeId::of::<T>() != TypeId::of::<bool>()
                || self.items().all(|item| matches!(item.bytes(), Some([0 | 1]))),
            Value,
            "the array has bools stored as bytes other than 0 and 1; read it with to_vec"
        );
        let mut strides = D::zeros(self.ndim());
        stepped().for_each(|axis| strides[axis] = (self.strides()[axis] / size).unsigned_abs());
        let lowest = self.as_ptr().wrapping_offset(self.layout().extent(self.itemsize()).start);
        Ok((shape.strides(strides), lowest.cast_mut().cast()))
    }

    fn backward_axes(&self) -> impl Iterator<Item = Axis> {
        (0..self.ndim()).filter(|&axis| self.strides()[axis] < 0).map(Axis)
    }
}

impl<'a> View<'a> {
    /// As [`as_ndarray`](ArrayRef::as_ndarray), for as long as this view could live.
    pub fn into_ndarray<T: Element, D: Dimension>(self) -> Result<ArrayView<'a, T, D>> {
        let (shape, lowest) = self.forwards::<T, D>()?;
        // SAFETY: these are the elements that `forwards` checked, frozen for `'a` (invariants 1 to 3).
        let mut view = unsafe { ArrayView::from_shape_ptr(shape, lowest) };
        self.backward_axes().for_each(|axis| view.invert_axis(axis));
        Ok(view)
    }
}

impl<'a> ViewMut<'a> {
    /// As [`as_ndarray_mut`](ArrayRef::as_ndarray_mut), for as long as this view could live.
    pub fn into_ndarray<T: Element, D: Dimension>(self) -> Result<ArrayViewMut<'a, T, D>> {
        self.operand().check_writeable()?;
        let (shape, lowest) = self.forwards::<T, D>()?;
        let nested = !self.layout().may_self_overlap(self.itemsize());
        ensure!(nested, Value, "ndarray cannot write to {}; copy the array first", self.layout());

        // SAFETY: these are the elements that `forwards` checked. They are writeable, and so
        // distinct and exclusive for `'a` (invariants 1, 2 and 4).
        let mut view = unsafe { ArrayViewMut::from_shape_ptr(shape, lowest) };
        self.backward_axes().for_each(|axis| view.invert_axis(axis));
        Ok(view)
    }
}

impl Array {
    /// An ndarray array of these elements, whose dtype must be `T`'s.
    ///
    /// Memory that came from a `Vec` or from ndarray, and is still whole and in C or Fortran order,
    /// is handed over. Any other is copied, since ndarray can own only a `Vec`.
    pub fn into_ndarray<T: Element, D: Dimension>(self) -> Result<ndarray::Array<T, D>> {
        let (shape, fortran) = (self.dimension::<D>()?, self.flags().f_contiguous());
        let data = if fortran { self.into_t().into_vec()? } else { self.into_vec()? };
        ndarray::Array::from_shape_vec(shape.set_f(fortran), data).map_err(Error::other)
    }
}
