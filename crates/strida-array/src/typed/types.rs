//! The typed array types, and the standard traits that they have.

use alloc::borrow::ToOwned;
use core::borrow::Borrow;
use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use crate::operators::unwrap;
use crate::{Array, ArrayRef, Element, Order, View, ViewMut};

/// Makes a type invariant in `T`, since the dtype is that of exactly one type.
type Of<T> = PhantomData<fn(T) -> T>;

/// An array of `T` with `N` axes that owns its elements. Its methods are those of [`TypedRef`].
///
/// ```
/// use strida::prelude::*;
///
/// let mut m = TypedArray::<f64, 2>::eye(3);
/// m[[0, 2]] = 5.0;
/// let sum = &m + m.t();
/// assert_eq!(sum[[2, 0]], 5.0);
/// assert_eq!(sum.trace()?.item::<f64>()?, 6.0); // every untyped routine applies
/// # Ok::<(), strida::Error>(())
/// ```
pub struct TypedArray<T, const N: usize>(pub(super) Array, Of<T>);

/// A read-only view of `T`s with `N` axes. Its methods are those of [`TypedRef`].
///
/// ```
/// use strida::prelude::*;
///
/// fn trace(m: TypedView<'_, i32, 2>) -> i32 {
///     let [rows, columns] = m.shape();
///     (0..rows.min(columns)).map(|i| m[[i, i]]).sum()
/// }
///
/// assert_eq!(trace(array![[1, 2], [3, 4]].typed()?), 5);
/// # Ok::<(), strida::Error>(())
/// ```
pub struct TypedView<'a, T, const N: usize>(pub(super) View<'a>, Of<T>);

/// An exclusive view of `T`s with `N` axes. Its methods are those of [`TypedRef`].
///
/// ```
/// use strida::prelude::*;
///
/// let mut a = strida::zeros([2, 2], "u1")?;
/// a.typed_mut::<u8, 2>()?[[1, 0]] = 7;
/// assert_eq!(a, array![[0, 0], [7, 0]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub struct TypedViewMut<'a, T, const N: usize>(pub(super) ViewMut<'a>, Of<T>);

/// An array of `T` with `N` axes behind a reference, to which the three typed arrays dereference.
///
/// It dereferences to [`ArrayRef`] in turn, for reading, so every routine applies. Where both have a
/// method of one name, [`untyped`](Self::untyped) gives the other.
///
/// As with slices, a position, an axis or a length that is out of bounds panics, and so do shapes
/// that an operator cannot broadcast and a failed allocation. The untyped methods return errors.
///
/// ```
/// use strida::prelude::*;
///
/// fn normalise(rows: &mut TypedRef<f32, 2>) {
///     for mut row in rows.rows_mut() {
///         row /= row.dot(&row).sqrt();
///     }
/// }
///
/// let mut a = TypedArray::from([[3.0, 4.0], [0.0, 2.0]]);
/// normalise(&mut a);
/// assert_eq!(a, array![[0.6_f32, 0.8], [0.0, 1.0]]);
/// ```
#[repr(transparent)]
pub struct TypedRef<T, const N: usize>(Of<T>, pub(super) ArrayRef);

macro_rules! wrappers {
    ($($ty:ty: $untyped:ty),+) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, T, const N: usize> $ty {
            /// # Safety
            /// The array keeps the promise.
            #[inline(always)]
            pub(super) unsafe fn new(array: $untyped) -> Self {
                Self(array, PhantomData)
            }

            /// The same array without its types, and without a copy.
            #[inline]
            pub fn into_untyped(self) -> $untyped {
                self.0
            }
        }

        impl<'a, T, const N: usize> From<$ty> for $untyped {
            #[inline]
            fn from(typed: $ty) -> Self {
                typed.0
            }
        }

        impl<'a, T, const N: usize> Deref for $ty {
            type Target = TypedRef<T, N>;

            #[inline(always)]
            fn deref(&self) -> &TypedRef<T, N> {
                // SAFETY: `TypedRef` is a transparent wrapper.
                unsafe { &*(core::ptr::from_ref::<ArrayRef>(&self.0) as *const TypedRef<T, N>) }
            }
        }
    )+};
}

wrappers!(TypedArray<T, N>: Array, TypedView<'a, T, N>: View<'a>, TypedViewMut<'a, T, N>: ViewMut<'a>);

macro_rules! deref_mut {
    ($($ty:ty),+) => {$(
        impl<T, const N: usize> DerefMut for $ty {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut TypedRef<T, N> {
                // SAFETY: `TypedRef` is a transparent wrapper.
                unsafe { &mut *(core::ptr::from_mut::<ArrayRef>(&mut self.0) as *mut TypedRef<T, N>) }
            }
        }
    )+};
}

deref_mut!(TypedArray<T, N>, TypedViewMut<'_, T, N>);

impl<T, const N: usize> Deref for TypedRef<T, N> {
    type Target = ArrayRef;

    #[inline(always)]
    fn deref(&self) -> &ArrayRef {
        &self.1
    }
}

macro_rules! like_array_ref {
    ($($ty:ty),+) => {$(
        impl<T, const N: usize> fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self.untyped(), f)
            }
        }

        impl<T, const N: usize> fmt::Debug for $ty {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(self.untyped(), f)
            }
        }

        /// As for [`ArrayRef`].
        impl<T, const N: usize, R: AsRef<ArrayRef> + ?Sized> PartialEq<R> for $ty {
            #[track_caller]
            fn eq(&self, other: &R) -> bool {
                *self.untyped() == *other
            }
        }

        impl<T, const N: usize> AsRef<ArrayRef> for $ty {
            #[inline]
            fn as_ref(&self) -> &ArrayRef {
                self
            }
        }
    )+};
}

like_array_ref!(TypedRef<T, N>, TypedArray<T, N>, TypedView<'_, T, N>, TypedViewMut<'_, T, N>);

impl<T, const N: usize> Clone for TypedView<'_, T, N> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Element, const N: usize> Clone for TypedArray<T, N> {
    fn clone(&self) -> Self {
        (**self).to_owned()
    }
}

impl<T, const N: usize> Borrow<TypedRef<T, N>> for TypedArray<T, N> {
    fn borrow(&self) -> &TypedRef<T, N> {
        self
    }
}

/// A copy in the same memory order.
impl<T: Element, const N: usize> ToOwned for TypedRef<T, N> {
    type Owned = TypedArray<T, N>;

    fn to_owned(&self) -> TypedArray<T, N> {
        unwrap(self.copy_in(Order::K).and_then(Array::into_typed))
    }
}

impl<T: Element, const N: usize> TypedView<'_, T, N> {
    /// A copy of the elements, in the same memory order. [`clone`](Clone::clone) gives another view.
    pub fn to_owned(&self) -> TypedArray<T, N> {
        (**self).to_owned()
    }
}
