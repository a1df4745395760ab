//! The commonest views, where they have a few axes and no empty one. Each function gives `None` for
//! anything else, errors included, which the general way then deals with.

use pyo3::prelude::*;
use pyo3::types::PySlice;
use strida::ArrayRef;
use strida::raw::OperandView;
use strida_layout::FewAxes;

use super::NdArray;
use super::index::{offset_along, slice};
use crate::args::{self, Items};
use crate::error::Result;

type Made<'py> = Option<Result<Bound<'py, NdArray>>>;

/// `axes`, and then those of `array` from `first` on.
#[inline(always)]
fn and_rest(mut axes: FewAxes, array: &ArrayRef, first: usize) -> Option<FewAxes> {
    for axis in first..array.ndim() {
        axes = axes.and(array.shape()[axis], array.strides()[axis])?;
    }
    Some(axes)
}

impl NdArray {
    /// # Safety
    /// `array` is a form of `slf`, and the axes reach only its elements from `offset` bytes in.
    #[inline(always)]
    unsafe fn part<'py>(
        slf: &Bound<'py, Self>,
        array: &ArrayRef,
        offset: isize,
        axes: FewAxes,
    ) -> Made<'py> {
        // SAFETY: the caller's promise.
        unsafe {
            let first = array.as_ptr().wrapping_offset(offset);
            Some(Self::view_of(slf, OperandView::from_few_axes(first, axes, array.dtype())?.into()))
        }
    }

    /// `slf[index]`, for integers and slices that leave an axis.
    #[inline(never)]
    pub(super) fn window<'py>(slf: &Bound<'py, Self>, index: &Bound<'py, PyAny>) -> Made<'py> {
        let (array, entries) = (slf.get().array(), Items::of(index));
        let (mut offset, mut axes, mut left) = (0, FewAxes::default(), array.ndim());
        for axis in 0..entries.len() {
            let (len, stride) = (*array.shape().get(axis)?, array.strides()[axis]);
            let entry = entries.get(axis);
            if entry.is_exact_instance_of::<PySlice>() {
                let (start, count, step) = slice(&entry).ok()?.resolve(len).ok()?;
                axes = axes.and(count, stride.wrapping_mul(step))?;
                offset += start as isize * stride;
            } else {
                offset += offset_along(args::small_integer(&entry)?, len, stride)?;
                left -= 1;
            }
        }
        let axes = and_rest(axes, array, entries.len()).filter(|_| left > 0)?;
        // SAFETY: each integer and each slice was resolved against its own axis.
        unsafe { Self::part(slf, array, offset, axes) }
    }

    /// `slf[index]`, for an array of several axes.
    #[inline(never)]
    pub(super) fn inner_block<'py>(slf: &Bound<'py, Self>, index: isize) -> Made<'py> {
        let array = slf.get().array();
        let &[len, _, ..] = array.shape() else { return None };
        let offset = offset_along(index, len, array.strides()[0])?;
        // SAFETY: the index is in bounds, and the other axes are the array's.
        unsafe { Self::part(slf, array, offset, and_rest(FewAxes::default(), array, 1)?) }
    }

    /// `slf.T`.
    #[inline(always)]
    pub(super) fn reversed_axes<'py>(slf: &Bound<'py, Self>) -> Made<'py> {
        let (array, mut axes) = (slf.get().array(), FewAxes::default());
        for axis in (0..array.ndim()).rev() {
            axes = axes.and(array.shape()[axis], array.strides()[axis])?;
        }
        // SAFETY: these are the array's own axes.
        unsafe { Self::part(slf, array, 0, axes) }
    }

    /// `slf.reshape(shape)` or, with no shape, `slf.ravel()`, for an array in C order.
    #[inline(always)]
    pub(super) fn repacked<'py>(
        slf: &Bound<'py, Self>,
        shape: Option<&Bound<'py, PyAny>>,
    ) -> Made<'py> {
        let array = Some(slf.get().array()).filter(|array| array.flags().c_contiguous())?;
        let axes = match shape {
            Some(shape) => args::few_axes(shape, Some(array.size()))?,
            None => FewAxes::default().and(array.size(), 0)?,
        };
        // SAFETY: these are as many adjacent elements as the array has.
        unsafe { Self::part(slf, array, 0, axes.packed(array.itemsize())?) }
    }
}
