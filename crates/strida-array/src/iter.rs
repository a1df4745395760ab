//! Iterators over elements and sub-arrays. All go in C order, whatever the order in memory.
//!
//! Whole-array functions and [`zip`](crate::zip) are much faster; use these where neither fits.
//! For a whole new algorithm, a [`Job`] gives you the executor's casts, tiling and threads.

mod plan;

use alloc::vec::Vec;
use core::iter::FusedIterator;

pub use plan::{IterPlan, map_axes};
pub use strida_iter::{Batch, Broadcast, Elements, Items, Iter, IterMut, Job, Schedule};

use crate::{ArrayRef, AxisInt, Element, Result, View, ViewMut};

impl ArrayRef {
    /// The values, as the dtype's own Rust type, which is checked once.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1.0, 2.0], [3.0, 4.0]];
    /// assert!(a.t().iter::<f64>()?.eq([1.0, 3.0, 2.0, 4.0]));
    /// assert!(a.iter::<f32>().is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn iter<T: Element>(&self) -> Result<Iter<'_, T>> {
        Iter::new(self.operand())
    }

    /// Mutable references to the elements, which must be aligned and in native byte order.
    pub fn iter_mut<T: Element>(&mut self) -> Result<IterMut<'_, T>> {
        IterMut::new(self.operand_mut())
    }

    /// The elements, whatever their dtype.
    pub fn items(&self) -> Items<'_> {
        Items::new(self.operand())
    }

    /// The sub-arrays at each position of `axis`: for axis 0 of a matrix, its rows.
    pub fn axis_iter(&self, axis: impl AxisInt) -> Result<AxisIter<'_>> {
        self.view().axis_iter(axis)
    }

    /// As [`axis_iter`](Self::axis_iter), for writing.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![[1, 2, 3], [4, 5, 6]];
    /// for mut row in a.axis_iter_mut(0)? {
    ///     let least = row.min(..)?;
    ///     row -= least;
    /// }
    /// assert_eq!(a, array![[0, 1, 2], [0, 1, 2]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn axis_iter_mut(&mut self, axis: impl AxisInt) -> Result<AxisIterMut<'_>> {
        strida_iter::AxisIterMut::new(self.operand_mut().view_mut(), axis.to_isize())
            .map(AxisIterMut)
    }

    /// The 1-D views that run along `axis`: for axis 0 of a matrix, its columns.
    pub fn lanes(&self, axis: impl AxisInt) -> Result<Lanes<'_>> {
        self.view().lanes(axis)
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::iter`], borrowing the memory and not this view.
    pub fn iter<T: Element>(&self) -> Result<Iter<'a, T>> {
        Iter::of_view(&self.0)
    }

    /// As [`ArrayRef::axis_iter`], borrowing the memory and not this view.
    pub fn axis_iter(&self, axis: impl AxisInt) -> Result<AxisIter<'a>> {
        strida_iter::AxisIter::new(self.0.clone(), axis.to_isize()).map(AxisIter)
    }

    /// As [`ArrayRef::lanes`], borrowing the memory and not this view.
    pub fn lanes(&self, axis: impl AxisInt) -> Result<Lanes<'a>> {
        strida_iter::Lanes::new(self.0.clone(), axis.to_isize()).map(Lanes)
    }
}

/// Iterates over several arrays, broadcast together.
///
/// ```
/// # use strida::prelude::*;
/// let (column, row) = (array![[10], [20]], array![0.5, 1.5]);
/// let both = strida::iter::broadcast(&[&column, &row])?;
/// let sums = both.values::<i32>(0)?.zip(both.values::<f64>(1)?).map(|(n, x)| f64::from(n) + x);
/// assert!(sums.eq([10.5, 11.5, 20.5, 21.5]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn broadcast<'a>(arrays: &[&'a ArrayRef]) -> Result<Broadcast<'a>> {
    Broadcast::new(&arrays.iter().map(|array| array.operand()).collect::<Vec<_>>())
}

macro_rules! views {
    ($($(#[$attribute:meta])* $name:ident => $view:ident $(, $both_ends:ident)?;)+) => {$(
        $(#[$attribute])*
        #[derive(Debug)]
        pub struct $name<'a>(strida_iter::$name<'a>);

        impl<'a> Iterator for $name<'a> {
            type Item = $view<'a>;

            fn next(&mut self) -> Option<$view<'a>> {
                self.0.next().map($view)
            }

            fn nth(&mut self, n: usize) -> Option<$view<'a>> {
                self.0.nth(n).map($view)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        $(impl<'a> $both_ends for $name<'a> {
            fn next_back(&mut self) -> Option<$view<'a>> {
                self.0.next_back().map($view)
            }
        })?

        impl ExactSizeIterator for $name<'_> {}
        impl FusedIterator for $name<'_> {}
    )+};
}

views! {
    /// See [`ArrayRef::axis_iter`].
    #[derive(Clone)]
    AxisIter => View, DoubleEndedIterator;
    /// See [`ArrayRef::axis_iter_mut`].
    AxisIterMut => ViewMut, DoubleEndedIterator;
    /// See [`ArrayRef::lanes`].
    #[derive(Clone)]
    Lanes => View;
}
