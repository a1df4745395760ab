//! Layouts without gaps: making them, and recognising them.

use crate::error::refuse;
use crate::layout::Axis;
use crate::shape::{Tuple, check_ndim, nonzero_product};
use crate::{AxisSet, Layout, Order, Result};

impl Layout {
    /// The layout of a new array: Fortran order for [`Order::F`], and C order for the others.
    ///
    /// As in NumPy, all strides of an empty array are zero.
    ///
    /// # Errors
    ///
    /// If the array would have too many axes, elements or bytes.
    #[inline]
    pub fn contiguous(shape: &[usize], itemsize: usize, order: Order) -> Result<Self> {
        Ok(Self::packed_in(order, shape, itemsize)?.zero_strides_if_empty())
    }

    /// The layout of a new array whose axes lie in memory in the given order.
    ///
    /// ```
    /// // Indexed by channel, row and column, but stored pixel by pixel.
    /// let image = strida_layout::Layout::permuted(&[3, 480, 640], 1, &[1, 2, 0])?;
    /// assert_eq!(image.strides(), [1, 1920, 3]);
    /// # Ok::<(), strida_layout::LayoutError>(())
    /// ```
    pub fn permuted(
        shape: &[usize],
        itemsize: usize,
        axes_outermost_first: &[usize],
    ) -> Result<Self> {
        let axes = axes_outermost_first;
        if AxisSet::from_unsigned(axes, shape.len())?.len() != shape.len() {
            refuse!(Value, "axes {} do not name every axis of shape {}", Tuple(axes), Tuple(shape));
        }
        Ok(Self::packed(shape, itemsize, axes.iter().copied().rev())?.zero_strides_if_empty())
    }

    /// The layout of a new array of the same shape, as NumPy's `empty_like` and `copy` choose it.
    #[inline]
    pub fn like(&self, old_itemsize: usize, new_itemsize: usize, order: Order) -> Result<Self> {
        let order = match order {
            Order::K if self.ndim() <= 1 || self.is_c_contiguous(old_itemsize) => Order::C,
            Order::K if self.is_f_contiguous(old_itemsize) => Order::F,
            Order::K => return Self::permuted(self.shape(), new_itemsize, &self.axes_by_stride()),
            order => self.resolve_any(order, old_itemsize),
        };
        Self::contiguous(self.shape(), new_itemsize, order)
    }

    /// Whether the elements follow each other without gaps, the last axis varying fastest.
    ///
    /// Strides of axes of length one do not matter, and an empty layout is contiguous.
    #[inline]
    pub fn is_c_contiguous(&self, itemsize: usize) -> bool {
        is_packed(self.axes().rev(), itemsize) || self.is_empty()
    }

    /// Like [`is_c_contiguous`](Self::is_c_contiguous), with the first axis varying fastest.
    #[inline]
    pub fn is_f_contiguous(&self, itemsize: usize) -> bool {
        is_packed(self.axes(), itemsize) || self.is_empty()
    }

    /// Replaces [`Order::A`] with the order that it means for this layout.
    #[inline]
    pub(crate) fn resolve_any(&self, order: Order, itemsize: usize) -> Order {
        match order {
            Order::A if self.is_f_contiguous(itemsize) && !self.is_c_contiguous(itemsize) => {
                Order::F
            }
            Order::A => Order::C,
            order => order,
        }
    }

    #[inline]
    pub(crate) fn packed_in(order: Order, shape: &[usize], itemsize: usize) -> Result<Self> {
        match order {
            Order::F => Self::packed(shape, itemsize, 0..shape.len()),
            _ => Self::packed(shape, itemsize, (0..shape.len()).rev()),
        }
    }

    /// Packs the axes, innermost first. One of length zero takes the room of one of length one.
    #[inline]
    fn packed(shape: &[usize], itemsize: usize, axes: impl Iterator<Item = usize>) -> Result<Self> {
        check_ndim(shape.len())?;
        if nonzero_product(shape, itemsize.max(1)).is_none() {
            refuse!(
                TooLarge,
                "array is too big: shape {} with item size {itemsize} exceeds isize::MAX bytes",
                Tuple(shape)
            );
        }
        let mut layout = Self::zeroed(shape.len());
        let mut stride = itemsize;
        for axis in axes {
            layout.set_axis(axis, (shape[axis], stride as isize));
            stride *= shape[axis].max(1);
        }
        Ok(layout)
    }

    #[inline]
    fn zero_strides_if_empty(mut self) -> Self {
        if self.is_empty() {
            self.parts_mut().1.fill(0);
        }
        self
    }
}

#[inline]
fn is_packed(innermost_first: impl Iterator<Item = Axis>, itemsize: usize) -> bool {
    let mut expected = itemsize;
    innermost_first.filter(|&(len, _)| len != 1).all(|(len, stride)| {
        let adjoins = usize::try_from(stride) == Ok(expected);
        expected = expected.saturating_mul(len);
        adjoins
    })
}
