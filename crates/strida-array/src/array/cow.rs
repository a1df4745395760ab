//! The result of an operation that copies only if it must.

use alloc::borrow::ToOwned;
use core::ops::Deref;

use crate::{Array, ArrayRef, Order, Result, View};

/// A view if the layout allowed one, and otherwise a copy. Its methods are those of [`ArrayRef`].
#[derive(Clone)]
pub enum CowArray<'a> {
    /// No copy was needed.
    View(View<'a>),
    /// A copy.
    Owned(Array),
}

impl CowArray<'_> {
    /// Whether no copy was made.
    pub fn is_view(&self) -> bool {
        matches!(self, Self::View(_))
    }

    /// As [`View::to_owned`].
    pub fn to_owned(&self) -> Array {
        (**self).to_owned()
    }

    /// The owned array, copying a view in its own memory order.
    pub fn into_owned(self) -> Result<Array> {
        match self {
            Self::View(view) => view.copy_in(Order::K),
            Self::Owned(array) => Ok(array),
        }
    }
}

impl Deref for CowArray<'_> {
    type Target = ArrayRef;

    #[inline]
    fn deref(&self) -> &ArrayRef {
        match self {
            Self::View(view) => view,
            Self::Owned(array) => array,
        }
    }
}

impl<'a> From<View<'a>> for CowArray<'a> {
    fn from(view: View<'a>) -> Self {
        Self::View(view)
    }
}

impl From<Array> for CowArray<'_> {
    fn from(array: Array) -> Self {
        Self::Owned(array)
    }
}

impl<'a> From<&'a ArrayRef> for CowArray<'a> {
    fn from(array: &'a ArrayRef) -> Self {
        Self::View(array.view())
    }
}
