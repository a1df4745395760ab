//! Views that regroup the same bytes: another shape, or another item size.
//!
//! Neighbouring axes form a *run* if each steps exactly over the one inside it. A run behaves as a
//! single axis, and can be cut into new axes in any way. So a reshape needs no copy just when no
//! new axis has to cross from one run into the next.

use crate::error::refuse;
use crate::layout::Axis;
use crate::shape::Tuple;
use crate::{Layout, Order, Result, checked_size};

impl Layout {
    /// The same elements, read in `order`, under another shape; `None` if that takes a copy.
    ///
    /// ```
    /// use strida_layout::{Layout, Order};
    ///
    /// let padded_rows = Layout::new(&[4, 6], &[64, 8])?;
    /// let split = padded_rows.reshape(&[4, 2, 3], 8, Order::C)?;
    /// assert_eq!(split, Some(Layout::new(&[4, 2, 3], &[64, 24, 8])?));
    /// assert_eq!(padded_rows.reshape(&[24], 8, Order::C)?, None);
    /// # Ok::<(), strida_layout::LayoutError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the number of elements differs, or `order` is [`Order::K`].
    pub fn reshape(&self, shape: &[usize], itemsize: usize, order: Order) -> Result<Option<Self>> {
        if order == Order::K {
            refuse!(Value, "order 'K' is not permitted for reshaping: use 'C', 'F' or 'A'");
        }
        if shape == self.shape() {
            return Ok(Some(self.clone()));
        }
        let size = self.size();
        if checked_size(shape)? != size {
            refuse!(Shape, "cannot reshape array of size {size} into shape {}", Tuple(shape));
        }
        Ok(match self.resolve_any(order, itemsize) {
            Order::F if self.is_f_contiguous(itemsize) => {
                Some(Self::packed_in(Order::F, shape, itemsize)?)
            }
            Order::F => regroup(self.axes(), shape, 0..shape.len(), Order::F),
            _ if self.is_c_contiguous(itemsize) => {
                Some(Self::packed_in(Order::C, shape, itemsize)?)
            }
            _ => regroup(self.axes().rev(), shape, (0..shape.len()).rev(), Order::C),
        })
    }

    /// The same bytes as items of another size: the rule of NumPy's `a.view(dtype)`.
    ///
    /// # Errors
    ///
    /// If the sizes differ, the last axis changes length. It must exist, be contiguous, and divide
    /// into the new items; and a smaller item must divide the old one.
    pub fn with_itemsize(&self, old: usize, new: usize) -> Result<Self> {
        if old == new {
            return Ok(self.clone());
        }
        let Some((len, stride)) = self.axes().next_back() else {
            refuse!(Value, "cannot change the item size of a 0-d array from {old} to {new}");
        };
        if len != 1 && !self.is_empty() && usize::try_from(stride) != Ok(old) {
            refuse!(
                Value,
                "to change item size {old} to {new}, the last axis of {self} must be contiguous"
            );
        }
        let (Some(bytes), Ok(stride)) = (len.checked_mul(old), isize::try_from(new)) else {
            refuse!(TooLarge, "{self} is too large to change item size {old} to {new}");
        };
        if new < old && !old.is_multiple_of(new) {
            refuse!(Value, "the smaller item size {new} must divide the old one, {old}");
        }
        if !bytes.is_multiple_of(new) {
            refuse!(Value, "the larger item size {new} must divide the last axis's {bytes} bytes");
        }
        let mut view = self.clone();
        view.set_axis(self.ndim() - 1, (bytes / new, stride));
        view.validated()
    }
}

/// Cuts the runs of `old` into the axes of `shape`. Both iterators go from the fastest axis to the
/// slowest, and the two shapes have the same size, which is at least two.
///
/// An axis of length one could have any stride. It gets the one that NumPy gives it.
fn regroup(
    old: impl Iterator<Item = Axis>,
    shape: &[usize],
    new: impl Iterator<Item = usize>,
    order: Order,
) -> Option<Layout> {
    let mut old = old.filter(|&(len, _)| len != 1);
    let mut view = Layout::zeroed(shape.len());
    // What is left of the current run.
    let (mut left, mut stride) = old.next()?;
    for axis in new {
        let len = shape[axis];
        if left == 1 && (len > 1 || order == Order::F) {
            (left, stride) = old.next().unwrap_or((1, stride));
        }
        while !left.is_multiple_of(len) {
            let (outer_len, outer_stride) = old.next()?;
            if stride.checked_mul(left as isize) != Some(outer_stride) {
                return None;
            }
            left *= outer_len;
        }
        view.set_axis(axis, (len, stride));
        left /= len;
        // This wraps only past the end of a run, where no element is reached with it.
        stride = stride.wrapping_mul(len as isize);
    }
    Some(view)
}
