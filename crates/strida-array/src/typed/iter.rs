//! The one iterator of typed arrays, and the items that it can yield.

use core::fmt;
use core::iter::FusedIterator;

use strida_memory::OperandView;

use super::access::{exclusive, shared};
use super::walk::Walk;
use crate::{Element, TypedArray, TypedRef, TypedView, TypedViewMut, View};

/// Something that is made from each position of a grid with `N` axes.
pub trait Visit<const N: usize> {
    type Shared: Clone + Send + Sync;

    /// The size of the item's element, if it is only a reference to one.
    const ELEMENT: Option<usize> = None;

    /// # Safety
    /// `at` is the first of elements that may be lent as this item.
    unsafe fn visit(shared: &Self::Shared, index: [usize; N], at: *const u8) -> Self;
}

impl<T: Element, const N: usize> Visit<N> for &T {
    type Shared = ();
    const ELEMENT: Option<usize> = Some(size_of::<T>());

    #[inline(always)]
    unsafe fn visit((): &(), _: [usize; N], at: *const u8) -> Self {
        // SAFETY: the caller's promise.
        unsafe { shared(at) }
    }
}

impl<T: Element, const N: usize> Visit<N> for &mut T {
    type Shared = ();
    const ELEMENT: Option<usize> = Some(size_of::<T>());

    #[inline(always)]
    unsafe fn visit((): &(), _: [usize; N], at: *const u8) -> Self {
        // SAFETY: the caller's promise.
        unsafe { exclusive(at) }
    }
}

impl<I: Visit<N>, const N: usize> Visit<N> for ([usize; N], I) {
    type Shared = I::Shared;

    #[inline(always)]
    unsafe fn visit(shared: &I::Shared, index: [usize; N], at: *const u8) -> Self {
        // SAFETY: the caller's promise.
        (index, unsafe { I::visit(shared, index, at) })
    }
}

/// The views of an iterator differ only in their addresses, so each is a copy of a model.
#[derive(Clone, Debug)]
pub struct Models<'a> {
    pub(super) usual: OperandView<'a>,
    /// The position and the model of a last chunk that is shorter.
    pub(super) last: Option<(usize, OperandView<'a>)>,
}

impl<'a, T, const M: usize, const N: usize> Visit<N> for TypedView<'a, T, M> {
    type Shared = Models<'a>;

    #[inline(always)]
    unsafe fn visit(models: &Models<'a>, index: [usize; N], at: *const u8) -> Self {
        /// # Safety
        /// As for `visit`, and the model has `M` axes.
        #[inline(always)]
        unsafe fn moved<'a, T, const M: usize>(
            model: &OperandView<'a>,
            at: *const u8,
        ) -> TypedView<'a, T, M> {
            // SAFETY: the caller's promise.
            unsafe {
                core::hint::assert_unchecked(model.layout().as_arrays::<M>().is_some());
                TypedView::new(View(model.moved_to(at)))
            }
        }
        // A choice between the two references would keep the whole iterator in memory.
        // SAFETY: the caller's promise, and a model has the rank of its views.
        unsafe {
            match &models.last {
                Some((position, last)) if index.last() == Some(position) => moved(last, at),
                _ => moved(&models.usual, at),
            }
        }
    }
}

impl<'a, T, const M: usize, const N: usize> Visit<N> for TypedViewMut<'a, T, M> {
    type Shared = Models<'a>;

    #[inline(always)]
    unsafe fn visit(models: &Models<'a>, index: [usize; N], at: *const u8) -> Self {
        // SAFETY: the caller's promise.
        unsafe { TypedView::visit(models, index, at).assume_exclusive() }
    }
}

/// An iterator over a typed array, in C order. Its items `I` are references to elements, with their
/// indices or without, or views. They lie on a grid with `N` axes.
///
/// With the feature `threads` it is rayon's `IntoParallelIterator`.
///
/// ```
/// # use strida::prelude::*;
/// let a = TypedArray::from([[1, 2, 3], [4, 5, 6]]);
/// assert!(a.t().iter().rev().eq(&[6, 3, 5, 2, 4, 1]));
/// assert_eq!(a.columns().len(), 3);
/// ```
#[must_use = "iterators are lazy"]
pub struct TypedIter<I: Visit<N>, const N: usize> {
    pub(super) walk: Walk<N>,
    pub(super) shared: I::Shared,
}

impl<I: Visit<N>, const N: usize> TypedIter<I, N> {
    /// # Safety
    /// Each position of `walk` may be [visited](Visit::visit). If the items are mutable, they are apart.
    #[inline(always)]
    pub(super) unsafe fn new(walk: Walk<N>, shared: I::Shared) -> Self {
        Self { walk, shared }
    }

    #[inline(always)]
    fn item(shared: &I::Shared, (index, at): ([usize; N], *const u8)) -> I {
        // SAFETY: `new` was promised this, and a walk yields each position once.
        unsafe { I::visit(shared, index, at) }
    }

    /// The size of the elements, if they lie side by side. Loops over those are a slice's.
    #[inline(always)]
    fn dense_size(&self) -> Option<usize> {
        I::ELEMENT.filter(|&size| self.walk.is_dense(size))
    }
}

impl<I: Visit<N>, const N: usize> Iterator for TypedIter<I, N> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        let position = match self.dense_size() {
            Some(size) => ([0; N], self.walk.next_dense(size)?),
            None => self.walk.next()?,
        };
        Some(Self::item(&self.shared, position))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<I> {
        self.walk.nth(n).map(|position| Self::item(&self.shared, position))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.walk.size_hint()
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, I) -> B>(mut self, mut folded: B, mut f: F) -> B {
        let Some(size) = self.dense_size() else {
            return self.walk.fold(folded, |folded, at| f(folded, Self::item(&self.shared, at)));
        };
        while let Some(at) = self.walk.next_dense(size) {
            folded = f(folded, Self::item(&self.shared, ([0; N], at)));
        }
        folded
    }
}

impl<I: Visit<N>, const N: usize> DoubleEndedIterator for TypedIter<I, N> {
    #[inline]
    fn next_back(&mut self) -> Option<I> {
        self.walk.next_back().map(|position| Self::item(&self.shared, position))
    }
}

impl<I: Visit<N>, const N: usize> ExactSizeIterator for TypedIter<I, N> {}
impl<I: Visit<N>, const N: usize> FusedIterator for TypedIter<I, N> {}

/// Only the items that are not mutable are `Clone`.
impl<I: Visit<N> + Clone, const N: usize> Clone for TypedIter<I, N> {
    fn clone(&self) -> Self {
        Self { walk: self.walk.clone(), shared: self.shared.clone() }
    }
}

impl<I: Visit<N>, const N: usize> fmt::Debug for TypedIter<I, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypedIter").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// Calls `$each!` with each typed array that stands for its elements, their type, and the way to them.
macro_rules! for_each_iterable {
    ($each:ident) => {
        $each!(&'a TypedRef<T, N> => &'a T, iter);
        $each!(&'a TypedArray<T, N> => &'a T, iter);
        $each!(&TypedView<'a, T, N> => &'a T, iter);
        $each!(TypedView<'a, T, N> => &'a T, iter);
        $each!(&'a TypedViewMut<'_, T, N> => &'a T, iter);
        $each!(&'a mut TypedRef<T, N> => &'a mut T, iter_mut);
        $each!(&'a mut TypedArray<T, N> => &'a mut T, iter_mut);
        $each!(&'a mut TypedViewMut<'_, T, N> => &'a mut T, iter_mut);
        $each!(TypedViewMut<'a, T, N> => &'a mut T, into_elements);
    };
}
#[cfg(feature = "threads")]
pub(super) use for_each_iterable;

macro_rules! into_iterator {
    ($ty:ty => $item:ty, $method:ident) => {
        impl<'a, T: Element, const N: usize> IntoIterator for $ty {
            type Item = $item;
            type IntoIter = TypedIter<$item, N>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                self.$method()
            }
        }
    };
}

for_each_iterable!(into_iterator);

/// A read-only view or iterator, and its mutable form.
pub(super) trait AssumeExclusive {
    type Exclusive;

    /// # Safety
    /// Its elements are distinct elements of a writeable array, and it is the only way to them.
    unsafe fn assume_exclusive(self) -> Self::Exclusive;
}

impl<'a, T, const N: usize> AssumeExclusive for TypedView<'a, T, N> {
    type Exclusive = TypedViewMut<'a, T, N>;

    #[inline(always)]
    unsafe fn assume_exclusive(self) -> Self::Exclusive {
        // SAFETY: the caller's promise.
        unsafe { TypedViewMut::new(self.0.0.assume_exclusive().into()) }
    }
}

impl<V: AssumeExclusive> AssumeExclusive for (V, V) {
    type Exclusive = (V::Exclusive, V::Exclusive);

    #[inline(always)]
    unsafe fn assume_exclusive(self) -> Self::Exclusive {
        // SAFETY: the caller's promise.
        unsafe { (self.0.assume_exclusive(), self.1.assume_exclusive()) }
    }
}

macro_rules! exclusive_iterators {
    ($([$($generics:tt)*] $shared:ty => $exclusive:ty;)+) => {$(
        impl<'a, T: Element, const N: usize, $($generics)*> AssumeExclusive for TypedIter<$shared, N> {
            type Exclusive = TypedIter<$exclusive, N>;

            #[inline(always)]
            unsafe fn assume_exclusive(self) -> Self::Exclusive {
                // SAFETY: the caller's promise.
                unsafe { TypedIter::new(self.walk, self.shared) }
            }
        }
    )+};
}

exclusive_iterators! {
    [] &'a T => &'a mut T;
    [] ([usize; N], &'a T) => ([usize; N], &'a mut T);
    [const M: usize] TypedView<'a, T, M> => TypedViewMut<'a, T, M>;
}
