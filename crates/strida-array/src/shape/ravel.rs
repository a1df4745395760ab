//! An array's elements along one axis.

use strida_iter::raw::axes_in_memory_order;

use crate::{Array, ArrayRef, CowArray, Order, Result, View};

impl ArrayRef {
    /// The elements in C order, as a contiguous 1-D array. It is a view if they already lie so.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2], [3, 4]];
    /// assert!(a.ravel()?.is_view());
    /// assert_eq!(a.ravel_in(Order::F)?.to_vec::<i32>()?, [1, 3, 2, 4]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn ravel(&self) -> Result<CowArray<'_>> {
        self.view().ravel()
    }

    /// As [`ravel`](Self::ravel), in any order. [`Order::K`] takes the axes as they lie in memory,
    /// each in its own direction.
    pub fn ravel_in(&self, order: Order) -> Result<CowArray<'_>> {
        self.view().ravel_in(order)
    }

    /// As [`ravel`](Self::ravel), but always a copy.
    pub fn flatten(&self) -> Result<Array> {
        self.flatten_in(Order::C)
    }

    /// As [`ravel_in`](Self::ravel_in), but always a copy.
    pub fn flatten_in(&self, order: Order) -> Result<Array> {
        self.ravel_in(order)?.into_owned()
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::ravel`], borrowing the memory and not this view.
    pub fn ravel(&self) -> Result<CowArray<'a>> {
        if self.flags().c_contiguous() {
            return self.reshape(self.size());
        }
        self.copy()?.into_reshape(self.size()).map(CowArray::Owned)
    }

    /// As [`ArrayRef::ravel_in`], borrowing the memory and not this view.
    pub fn ravel_in(&self, order: Order) -> Result<CowArray<'a>> {
        match order {
            Order::F => self.t().ravel(),
            Order::A if self.flags().f_contiguous() => self.t().ravel(),
            Order::C | Order::A => self.ravel(),
            Order::K => {
                let axes = axes_in_memory_order(self.ndim(), &[self.operand().into()]);
                self.transpose(&*axes)?.ravel()
            }
        }
    }
}
