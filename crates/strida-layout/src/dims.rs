//! A list with one value per axis.

use core::borrow::Borrow;
use core::fmt;
use core::ops::{Deref, DerefMut};

use smallvec::SmallVec;

/// The number of dimensions that are stored without allocating.
pub(crate) const INLINE_DIMS: usize = 4;

/// One value per axis: a `Vec` that needs no allocation for the few axes of most arrays.
///
/// It dereferences to a slice, and its methods behave and panic as those of `Vec` do.
///
/// ```
/// use strida_layout::Dims;
///
/// let mut shape = Dims::from_slice(&[2, 3, 4]);
/// let len = shape.remove(0);
/// shape.push(len);
/// assert_eq!(*shape, [3, 4, 2]);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Dims<T>(SmallVec<[T; INLINE_DIMS]>);

impl<T> Dims<T> {
    /// An empty list.
    #[inline]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    /// A list of `len` copies of `value`.
    #[inline]
    pub fn from_elem(value: T, len: usize) -> Self
    where
        T: Clone,
    {
        Self(SmallVec::from_elem(value, len))
    }

    /// A copy of `values`.
    #[inline]
    pub fn from_slice(values: &[T]) -> Self
    where
        T: Copy,
    {
        Self(SmallVec::from_slice(values))
    }

    /// Appends `value`.
    #[inline]
    pub fn push(&mut self, value: T) {
        self.0.push(value);
    }

    /// Removes the last value, if there is one.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    /// Puts `value` at `index`, before the values from there on.
    #[inline]
    pub fn insert(&mut self, index: usize, value: T) {
        self.0.insert(index, value);
    }

    /// Removes the value at `index`.
    #[inline]
    pub fn remove(&mut self, index: usize) -> T {
        self.0.remove(index)
    }

    /// Keeps at most the first `len` values.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// Sets the length to `len`, by truncating or by appending copies of `value`.
    #[inline]
    pub fn resize(&mut self, len: usize, value: T)
    where
        T: Clone,
    {
        self.0.resize(len, value);
    }

    /// Appends a copy of `values`.
    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T])
    where
        T: Copy,
    {
        self.0.extend_from_slice(values);
    }
}

impl<T> Default for Dims<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for Dims<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Dims<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> AsRef<[T]> for Dims<T> {
    #[inline]
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T: Copy> From<&[T]> for Dims<T> {
    #[inline]
    fn from(values: &[T]) -> Self {
        Self::from_slice(values)
    }
}

impl<T> Borrow<[T]> for Dims<T> {
    #[inline]
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<T> Extend<T> for Dims<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        self.0.extend(values);
    }
}

impl<T> FromIterator<T> for Dims<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(SmallVec::from_iter(values))
    }
}

impl<'a, T> IntoIterator for &'a Dims<T> {
    type Item = &'a T;
    type IntoIter = core::slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T> IntoIterator for Dims<T> {
    type Item = T;
    type IntoIter = DimsIntoIter<T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        DimsIntoIter(self.0.into_iter())
    }
}

/// The values of a [`Dims`], moved out in order.
#[derive(Clone, Debug)]
pub struct DimsIntoIter<T>(smallvec::IntoIter<[T; INLINE_DIMS]>);

impl<T> Iterator for DimsIntoIter<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<T> DoubleEndedIterator for DimsIntoIter<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.0.next_back()
    }
}

impl<T> ExactSizeIterator for DimsIntoIter<T> {}

impl<T: fmt::Debug> fmt::Debug for Dims<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
