//! Which bytes a layout touches.

use core::ops::Range;

use crate::error::refuse;
use crate::shape::Tuple;
use crate::{AxisInt, Dims, Layout, LayoutError, Result};

impl Layout {
    /// The offset in bytes of the element at `index`, from the first element.
    #[inline]
    pub fn offset_of(&self, index: &[usize]) -> Result<isize> {
        if index.len() != self.ndim() {
            let (index, shape) = (Tuple(index), Tuple(self.shape()));
            refuse!(Index, "index {index} needs one position for each axis of shape {shape}");
        }
        let mut offset = 0;
        for (axis, (&index, (len, stride))) in index.iter().zip(self.axes()).enumerate() {
            if index >= len {
                return Err(LayoutError::Index { index: index.to_isize(), axis, len });
            }
            offset += index as isize * stride;
        }
        Ok(offset)
    }

    /// The smallest range of bytes, relative to the first element, that holds every element.
    ///
    /// It is `0..0` for an empty layout. The end saturates at `isize::MAX`, which cannot happen
    /// once [`check_bounds`](Self::check_bounds) has passed.
    #[inline]
    pub fn extent(&self, itemsize: usize) -> Range<isize> {
        self.outermost_offsets()
            .map_or(0..0, |(low, high)| low..high.saturating_add_unsigned(itemsize))
    }

    /// Checks that every element lies in a buffer of `buffer_len` bytes, if the first one is at
    /// `offset`. An empty layout needs only `offset <= buffer_len`.
    #[inline]
    pub fn check_bounds(&self, itemsize: usize, offset: usize, buffer_len: usize) -> Result<()> {
        let Range { start, end } = self.bytes_at(offset, itemsize);
        if start < 0 || end > buffer_len.to_isize() as i128 {
            refuse!(
                Value,
                "{self} and item size {itemsize} at offset {offset} needs bytes {start}..{end}, \
                 but the buffer has {buffer_len}"
            );
        }
        Ok(())
    }

    /// Whether every element is at a multiple of `align`, if the first one is at `address`.
    #[inline]
    pub fn is_aligned(&self, address: usize, align: usize) -> bool {
        let strides = self.axes().filter(|&(len, _)| len > 1).map(|(_, s)| s.unsigned_abs());
        let aligned = if align.is_power_of_two() {
            strides.fold(address, |bits, stride| bits | stride) & (align - 1) == 0
        } else {
            strides.chain([address]).all(|bytes| bytes.is_multiple_of(align))
        };
        aligned || self.is_empty()
    }

    /// Whether two elements might share a byte. `false` is certain; `true` is not.
    ///
    /// The test is that each axis steps over everything that the axes with smaller strides cover.
    /// Slicing, transposing, reshaping and taking diagonals of a dense layout all keep that true.
    pub fn may_self_overlap(&self, itemsize: usize) -> bool {
        if itemsize == 0 || self.is_c_contiguous(itemsize) {
            return false;
        }
        let moving = self.axes().filter(|&(len, _)| len > 1);
        let mut axes: Dims<_> = moving.map(|(len, stride)| (stride.unsigned_abs(), len)).collect();
        axes.sort_unstable();
        let mut covered = itemsize;
        axes.iter().any(|&(stride, len)| {
            let falls_short = stride < covered;
            covered = covered.saturating_add(stride * (len - 1));
            falls_short
        })
    }

    /// The extent when the first element is at `origin`, in a type where it cannot overflow.
    #[inline]
    pub(crate) fn bytes_at(&self, origin: usize, itemsize: usize) -> Range<i128> {
        let origin = origin as i128;
        self.outermost_offsets().map_or(origin..origin, |(low, high)| {
            origin + low as i128..origin + high as i128 + itemsize as i128
        })
    }

    /// The lowest and the highest offset of an element, if there is any.
    #[inline(always)]
    fn outermost_offsets(&self) -> Option<(isize, isize)> {
        if let (&[len], &[stride]) = (self.shape(), self.strides()) {
            let reach = len.checked_sub(1)? as isize * stride;
            return Some((reach.min(0), reach.max(0)));
        }
        self.axes().try_fold((0, 0), |(low, high), (len, stride)| {
            let reach = len.checked_sub(1)? as isize * stride;
            Some((low + reach.min(0), high + reach.max(0)))
        })
    }
}
