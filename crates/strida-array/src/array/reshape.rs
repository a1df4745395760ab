//! Reshaping, which copies only where NumPy would.

use strida_layout::Shape;
use strida_memory::Transform;

use crate::{Array, ArrayRef, CowArray, Integers, Order, Result, View, ViewMut};

impl ArrayRef {
    /// The same elements, in C order, with another shape. One length may be -1.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = strida::arange(0, 6, 1)?;
    /// assert!(a.reshape([2, -1])?.is_view());
    /// assert!(!a.reshape([2, 3])?.t().reshape(6)?.is_view());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn reshape(&self, shape: impl Integers) -> Result<CowArray<'_>> {
        self.view().reshape(shape)
    }

    /// As [`reshape`](Self::reshape), reading and placing the elements in C, F or A order.
    pub fn reshape_in(&self, shape: impl Integers, order: Order) -> Result<CowArray<'_>> {
        self.view().reshape_in(shape, order)
    }

    /// As [`reshape`](Self::reshape), for writing. It is an error if that would take a copy.
    pub fn reshape_mut(&mut self, shape: impl Integers) -> Result<ViewMut<'_>> {
        self.view_mut().into_reshape(shape)
    }

    fn reshapes_in_place(&self, shape: &[usize], order: Order) -> Result<bool> {
        Ok(self.layout().reshape(shape, self.itemsize(), order)?.is_some())
    }

    fn reshaped_copy(&self, shape: &Shape, order: Order) -> Result<Array> {
        self.copy_in(order)?.0.transform(&Transform::Reshape(shape, order)).map(Array)
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::reshape`], borrowing the memory and not this view.
    pub fn reshape(&self, shape: impl Integers) -> Result<CowArray<'a>> {
        self.reshape_in(shape, Order::C)
    }

    /// As [`ArrayRef::reshape_in`], borrowing the memory and not this view.
    pub fn reshape_in(&self, shape: impl Integers, order: Order) -> Result<CowArray<'a>> {
        let shape = shape.to_shape_for(self.size())?;
        if self.reshapes_in_place(&shape, order)? {
            return self
                .0
                .transform(&Transform::Reshape(&shape, order))
                .map(|view| View(view).into());
        }
        self.reshaped_copy(&shape, order).map(CowArray::Owned)
    }
}

impl ViewMut<'_> {
    /// As [`ArrayRef::reshape_mut`], consuming this view.
    pub fn into_reshape(self, shape: impl Integers) -> Result<Self> {
        let shape = shape.to_shape_for(self.size())?;
        self.0.transform(&Transform::Reshape(&shape, Order::C)).map(Self)
    }
}

impl Array {
    /// As [`ArrayRef::reshape`], consuming this array and keeping its memory where it can.
    pub fn into_reshape(self, shape: impl Integers) -> Result<Self> {
        let shape = shape.to_shape_for(self.size())?;
        if self.reshapes_in_place(&shape, Order::C)? {
            return self.0.transform(&Transform::Reshape(&shape, Order::C)).map(Self);
        }
        self.reshaped_copy(&shape, Order::C)
    }
}
