//! New arrays that are written part by part, and so need not be cleared first.
//!
//! The memory starts uninitialised, and is reached only through [`Unwritten`], which cannot be read.
//! Splitting one gives disjoint parts, and assigning consumes one, so no element is counted twice.
//! The array is therefore initialised once the count of assigned elements reaches its size.

use core::cell::Cell;
use core::fmt;

use strida_dtype::ensure;
use strida_layout::Layout;
use strida_memory::OwnedOperand;
use strida_ufunc::reporting;

use crate::{Array, ArrayRef, AxisInt, Casting, DType, Integers, Result, ViewMut};

/// A part of an array that is still to be written. See [`Array::from_parts`].
#[must_use = "every part must be assigned"]
pub struct Unwritten<'a> {
    view: ViewMut<'a>,
    /// The number of elements of the whole array that have been assigned.
    assigned: &'a Cell<usize>,
}

impl Unwritten<'_> {
    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.view.shape()
    }

    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> &DType {
        self.view.dtype()
    }

    /// The parts before and from `index` along `axis`.
    #[inline]
    pub fn split_at(self, axis: impl AxisInt, index: usize) -> Result<(Self, Self)> {
        let (before, after) = self.view.split_at(axis, index)?;
        let assigned = self.assigned;
        Ok((Self { view: before, assigned }, Self { view: after, assigned }))
    }

    /// The same elements, in C order, with another shape. It is an error if no strides reach them.
    pub fn into_reshape(self, shape: impl Integers) -> Result<Self> {
        Ok(Self { view: self.view.into_reshape(shape)?, assigned: self.assigned })
    }

    /// Writes `value`, which is broadcast, and cast unsafely.
    pub fn assign(mut self, value: &ArrayRef) -> Result<()> {
        strida_iter::copy(self.view.operand_mut(), value.operand(), Casting::Unsafe)?;
        self.assigned.set(self.assigned.get() + self.view.size());
        Ok(())
    }
}

impl fmt::Debug for Unwritten<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Unwritten({} of {})", self.view.layout(), self.dtype())
    }
}

impl Array {
    /// A new array that `write` splits into parts and assigns, which saves clearing it first.
    ///
    /// `layout` has no gaps and no negative strides. It is an error if an element is left out.
    ///
    /// ```
    /// use strida::{prelude::*, raw::Layout};
    ///
    /// let (layout, dtype) = (Layout::contiguous(&[5], 1, Order::C)?, DType::of::<u8>());
    /// let joined = Array::from_parts(layout.clone(), &dtype, |whole| {
    ///     let (head, tail) = whole.split_at(0, 2)?;
    ///     head.assign(&array![1, 2])?;
    ///     tail.assign(&array![9])
    /// })?;
    /// assert_eq!(joined, array![1, 2, 9, 9, 9]);
    /// assert!(Array::from_parts(layout, &dtype, |_| Ok(())).is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn from_parts(
        layout: Layout,
        dtype: &DType,
        write: impl FnOnce(Unwritten<'_>) -> Result<()>,
    ) -> Result<Self> {
        check_dense(&layout, dtype)?;
        // SAFETY: the layout is dense. `assign_parts` reads no element, and fails unless it wrote all
        // of them; the array is then dropped unread (invariant 2).
        let mut array = Self(unsafe { OwnedOperand::uninit(layout, dtype.clone())? });
        array.assign_parts(write)?;
        Ok(array)
    }
}

fn check_dense(layout: &Layout, dtype: &DType) -> Result<()> {
    let (itemsize, bytes) = (dtype.itemsize(), layout.size().saturating_mul(dtype.itemsize()));
    let is_dense =
        layout.extent(itemsize) == (0..bytes as isize) && !layout.may_self_overlap(itemsize);
    ensure!(is_dense, Value, "a new array of {dtype} cannot have {layout}, which is not dense");
    ensure!(dtype.sub_array().is_none(), DType, "elements cannot be of the subarray dtype {dtype}");
    Ok(())
}

impl ArrayRef {
    /// Overwrites this array as [`Array::from_parts`] writes a new one.
    pub fn assign_parts(&mut self, write: impl FnOnce(Unwritten<'_>) -> Result<()>) -> Result<()> {
        let (size, assigned) = (self.size(), Cell::new(0));
        reporting("cast", || write(Unwritten { view: self.view_mut(), assigned: &assigned }))?;
        let count = assigned.get();
        ensure!(count == size, Value, "only {count} of the {size} elements were assigned");
        Ok(())
    }
}
