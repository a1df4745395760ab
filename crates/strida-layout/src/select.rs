//! Views that select elements: indices, slices, flips, diagonals and windows.
//!
//! Offsets here cannot overflow, since each is a sum of at most one `index * stride` per axis.
//! A new stride can, but only on an axis too short to use it, so strides wrap, as NumPy's do.

use crate::error::refuse;
use crate::layout::Axis;
use crate::shape::Tuple;
use crate::{AxisSet, Dims, Layout, MAX_DIMS, Result, Slice, SliceItem};
use crate::{normalize_axis, normalize_index};

impl Layout {
    /// Applies a basic index, as NumPy's `a[items]` does.
    ///
    /// Returns the offset in bytes of the view's first element, and its layout. Here and in the
    /// other methods that return an offset, it is zero if the view is empty.
    ///
    /// ```
    /// use strida_layout::{Layout, Order, SliceItem::*};
    ///
    /// let cube = Layout::contiguous(&[2, 3, 4], 8, Order::C)?;
    /// let (offset, view) = cube.slice(&[NewAxis, Ellipsis, Index(-1)])?;
    /// assert_eq!((offset, view.shape()), (24, &[1, 2, 3][..]));
    /// # Ok::<(), strida_layout::LayoutError>(())
    /// ```
    pub fn slice(&self, items: &[SliceItem]) -> Result<(isize, Self)> {
        let (ndim, unindexed) = self.count_axes(items)?;
        let mut view = Self::zeroed(ndim);
        let mut filled = 0;
        let mut push = |axis| {
            view.set_axis(filled, axis);
            filled += 1;
        };
        let (mut offset, mut next) = (0, 0);
        for item in items {
            match *item {
                SliceItem::Index(index) => {
                    offset += self.offset_along(next, index)?;
                    next += 1;
                }
                SliceItem::Slice(slice) => {
                    let (shift, axis) = slice_one(self.axis(next), slice)?;
                    push(axis);
                    offset += shift;
                    next += 1;
                }
                SliceItem::NewAxis => push((1, 0)),
                SliceItem::Ellipsis => {
                    self.axes().skip(next).take(unindexed).for_each(&mut push);
                    next += unindexed;
                }
            }
        }
        self.axes().skip(next).for_each(push);
        Ok(view.at(offset))
    }

    /// Picks one position along `axis`, and removes that axis.
    #[inline]
    pub fn index_axis(&self, axis: usize, index: isize) -> Result<(isize, Self)> {
        let offset = self.offset_along(axis, index)?;
        Ok(Self::from_axes(self.ndim() - 1, self.axes_where(|other| other != axis)).at(offset))
    }

    /// Slices one axis.
    #[inline]
    pub fn slice_axis(&self, axis: usize, slice: Slice) -> Result<(isize, Self)> {
        let (offset, sliced) = slice_one(self.checked_axis(axis)?, slice)?;
        let mut view = self.clone();
        view.set_axis(axis, sliced);
        Ok(view.at(offset))
    }

    /// Reverses each of the given axes.
    pub fn flip(&self, axes: &[usize]) -> Result<(isize, Self)> {
        let (mut offset, mut view) = (0, self.clone());
        for axis in AxisSet::from_unsigned(axes, self.ndim())?.iter() {
            let (shift, flipped) = slice_one(self.axis(axis), Slice::FULL.step_by(-1))?;
            view.set_axis(axis, flipped);
            offset += shift;
        }
        Ok(view.at(offset))
    }

    /// Replaces two axes with a last one that runs along their diagonal.
    ///
    /// A positive `offset` starts that far along `axis2`, and a negative one along `axis1`.
    pub fn diagonal(&self, offset: isize, axis1: isize, axis2: isize) -> Result<(isize, Self)> {
        let ndim = self.ndim();
        if ndim < 2 {
            refuse!(Shape, "a diagonal needs two axes, but the shape is {}", Tuple(self.shape()));
        }
        let both = AxisSet::from_axes(&[axis1, axis2], ndim)?;
        let (shifted, other) = if offset < 0 { (axis1, axis2) } else { (axis2, axis1) };
        let (len, stride) = self.axis(normalize_axis(shifted, ndim)?);
        let (other_len, other_stride) = self.axis(normalize_axis(other, ndim)?);
        let skipped = offset.unsigned_abs();
        let count = len.saturating_sub(skipped).min(other_len);
        let diagonal = (count, stride.wrapping_add(other_stride));
        let axes = self.axes_where(|axis| !both.contains(axis)).chain([diagonal]);
        let start = if count == 0 { 0 } else { skipped as isize * stride };
        Ok(Self::from_axes(ndim - 1, axes).at(start))
    }

    /// Every position of a window that slides along `axes`: NumPy's `sliding_window_view`.
    ///
    /// The window's axes come last. An axis may be named more than once. The windows overlap.
    pub fn windows(&self, window: &[usize], axes: &[isize]) -> Result<Self> {
        if window.len() != axes.len() {
            refuse!(Value, "window {} needs one length per axis in {}", Tuple(window), Tuple(axes));
        }
        let mut view: Dims<Axis> = self.axes().collect();
        for (&width, &axis) in window.iter().zip(axes) {
            let axis = normalize_axis(axis, self.ndim())?;
            let (len, stride) = view[axis];
            if width > len {
                refuse!(Shape, "a window of {width} does not fit axis {axis} with size {len}");
            }
            view[axis].0 = len - width + 1;
            view.push((width, stride));
        }
        Self::from_axes(view.len(), view).validated()
    }

    /// The number of axes that `items` give, and the number that an ellipsis stands for.
    fn count_axes(&self, items: &[SliceItem]) -> Result<(usize, usize)> {
        let (mut indices, mut slices, mut new_axes, mut ellipses) = (0, 0, 0, 0);
        for item in items {
            match item {
                SliceItem::Index(_) => indices += 1,
                SliceItem::Slice(_) => slices += 1,
                SliceItem::NewAxis => new_axes += 1,
                SliceItem::Ellipsis => ellipses += 1,
            }
        }
        if ellipses > 1 {
            refuse!(Index, "an index can only have a single ellipsis ('...')");
        }
        let (ndim, indexed) = (self.ndim(), indices + slices);
        if indexed > ndim {
            refuse!(
                Index,
                "too many indices for array: array is {ndim}-dimensional, but {indexed} were indexed"
            );
        }
        let result = ndim - indices + new_axes;
        if result > MAX_DIMS {
            refuse!(Index, "the index would give {result} dimensions, but the most is {MAX_DIMS}");
        }
        Ok((result, ndim - indexed))
    }

    #[inline]
    fn offset_along(&self, axis: usize, index: isize) -> Result<isize> {
        let (len, stride) = self.checked_axis(axis)?;
        Ok(normalize_index(index, axis, len)? as isize * stride)
    }

    /// Pairs a view with its offset. An empty view stays put, so it cannot leave its buffer.
    #[inline]
    fn at(self, offset: isize) -> (isize, Self) {
        (if self.is_empty() { 0 } else { offset }, self)
    }
}

#[inline]
fn slice_one((len, stride): Axis, slice: Slice) -> Result<(isize, Axis)> {
    let (start, count, step) = slice.resolve(len)?;
    Ok((start as isize * stride, (count, stride.wrapping_mul(step))))
}
