//! Reading and writing the elements of typed arrays.

use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::{Index, IndexMut};

use crate::operators::unwrap;
use crate::{
    Array, ArrayLike, Element, Indices, Result, TypedArray, TypedRef, TypedView, ViewMut, zip,
};

/// A reference to the element at `at`. An array's bool may be any byte, so a constant stands for it.
///
/// # Safety
/// It is an aligned `T` that nothing writes for `'a`.
#[inline(always)]
pub(super) unsafe fn shared<'a, T: Element>(at: *const u8) -> &'a T {
    // SAFETY: the caller's promise (invariant 5).
    unsafe {
        if TypeId::of::<T>() == TypeId::of::<bool>() {
            return &*core::ptr::from_ref(&[false, true][usize::from(at.read() != 0)]).cast();
        }
        &*at.cast()
    }
}

/// A mutable reference to the element at `at`. A bool becomes 0 or 1 first.
///
/// # Safety
/// It is an aligned and writeable `T`, to which this is the only way for `'a`.
#[inline(always)]
pub(super) unsafe fn exclusive<'a, T: Element>(at: *const u8) -> &'a mut T {
    // SAFETY: the caller's promise (invariant 5).
    unsafe {
        if TypeId::of::<T>() == TypeId::of::<bool>() {
            at.cast_mut().write(u8::from(at.read() != 0));
        }
        &mut *at.cast_mut().cast()
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(index: usize, axis: usize, len: usize) -> ! {
    panic!("index {index} is out of bounds for axis {axis} with size {len}")
}

impl<T: Element, const N: usize> TypedRef<T, N> {
    #[inline(always)]
    pub(super) fn axes(&self) -> ([usize; N], [isize; N]) {
        // SAFETY: the promise.
        let (shape, strides) = unsafe { self.layout().as_arrays().unwrap_unchecked() };
        (*shape, *strides)
    }

    /// The length of each axis.
    #[inline(always)]
    pub fn shape(&self) -> [usize; N] {
        self.axes().0
    }

    #[inline(always)]
    fn contains(&self, index: [usize; N]) -> bool {
        (0..N).all(|axis| index[axis] < self.shape()[axis])
    }

    /// The address of the element at `index`, which must be in bounds.
    #[inline(always)]
    #[track_caller]
    fn address(&self, index: [usize; N]) -> *const u8 {
        let (first, (shape, strides)) = (self.as_ptr(), self.axes());
        // The compiler makes a second loop for a stride of one, so strides are counted in elements
        // where alignment makes them whole.
        let unit = if size_of::<T>() == align_of::<T>() { size_of::<T>() } else { 1 };
        let mut offset = 0;
        for axis in 0..N {
            if index[axis] >= shape[axis] {
                out_of_bounds(index[axis], axis, shape[axis]);
            }
            offset += index[axis] as isize * (strides[axis] >> unit.ilog2());
        }
        // SAFETY: the index is in bounds (invariant 1).
        unsafe {
            if unit == 1 { first.offset(offset) } else { first.cast::<T>().offset(offset).cast() }
        }
    }

    /// The element at `index`, if that is in bounds. `a[index]` panics instead.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = TypedArray::from([[1, 2], [3, 4]]);
    /// assert_eq!((a.get([1, 0]), a.get([2, 0])), (Some(&3), None));
    /// ```
    #[inline(always)]
    pub fn get(&self, index: [usize; N]) -> Option<&T> {
        self.contains(index).then(|| &self[index])
    }

    /// As [`get`](Self::get), for writing.
    #[inline(always)]
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> {
        self.contains(index).then(|| &mut self[index])
    }

    /// The elements, without a copy, if they lie in C order with no gaps.
    #[inline]
    pub fn as_slice(&self) -> Option<&[T]> {
        self.flags().c_contiguous().then(|| self.1.as_slice().ok())?
    }

    /// As [`as_slice`](Self::as_slice), for writing.
    #[inline]
    pub fn as_slice_mut(&mut self) -> Option<&mut [T]> {
        self.flags().c_contiguous().then(|| self.1.as_slice_mut().ok())?
    }

    /// A copy of the elements in C order.
    #[track_caller]
    pub fn to_vec(&self) -> Vec<T> {
        unwrap(self.1.to_vec())
    }

    /// Sets every element to `value`.
    #[inline]
    pub fn fill(&mut self, value: T) {
        self.map_in_place(|_| value.clone());
    }

    /// A new array of `f` of each element, in the same memory order. The order of the calls is not
    /// specified.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = TypedArray::from([-1.5_f32, 2.0]);
    /// a.map_in_place(|x| x.max(0.0));
    /// assert_eq!(a.map(|x| x as u8).to_vec(), [0, 2]);
    /// ```
    #[inline]
    #[track_caller]
    pub fn map<U: Element>(&self, f: impl FnMut(T) -> U) -> TypedArray<U, N> {
        unwrap(zip((self,)).map::<T, U>(f).and_then(Array::into_typed))
    }

    /// As [`map`](Self::map), over the elements themselves.
    #[inline]
    #[track_caller]
    pub fn map_in_place(&mut self, mut f: impl FnMut(T) -> T) {
        unwrap(zip((self,)).for_each::<T>(|element| *element = f(element.clone())));
    }

    /// As [`ArrayRef::assign`](crate::ArrayRef::assign).
    pub fn assign(&mut self, value: impl ArrayLike) -> Result<()> {
        self.1.assign(value)
    }

    /// As [`ArrayRef::set`](crate::ArrayRef::set).
    pub fn set(&mut self, index: impl Indices, value: impl ArrayLike) -> Result<()> {
        self.1.set(index, value)
    }

    /// As [`ArrayRef::slice_mut`](crate::ArrayRef::slice_mut). The view is untyped, since the index
    /// decides its rank; that of [`section_mut`](Self::section_mut) is typed.
    pub fn slice_mut<'i>(&mut self, index: impl AsRef<[crate::Index<'i>]>) -> Result<ViewMut<'_>> {
        self.1.slice_mut(index)
    }
}

impl<'a, T: Element, const N: usize> TypedView<'a, T, N> {
    /// As [`TypedRef::get`], borrowing the memory and not this view.
    #[inline(always)]
    pub fn get(&self, index: [usize; N]) -> Option<&'a T> {
        // SAFETY: the promise, and the elements are borrowed for `'a` (invariant 3).
        self.contains(index).then(|| unsafe { shared(self.address(index)) })
    }

    /// As [`TypedRef::as_slice`], borrowing the memory and not this view.
    #[inline]
    pub fn as_slice(&self) -> Option<&'a [T]> {
        self.flags().c_contiguous().then(|| self.0.as_slice().ok())?
    }
}

impl<T: Element, const N: usize> Index<[usize; N]> for TypedRef<T, N> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: [usize; N]) -> &T {
        // SAFETY: the promise, and the array is borrowed (invariant 3).
        unsafe { shared(self.address(index)) }
    }
}

impl<T: Element, const N: usize> IndexMut<[usize; N]> for TypedRef<T, N> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: [usize; N]) -> &mut T {
        // SAFETY: the promise, and the array is borrowed mutably (invariant 4).
        unsafe { exclusive(self.address(index)) }
    }
}

impl<T: Element> Index<usize> for TypedRef<T, 1> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: usize) -> &T {
        &self[[index]]
    }
}

impl<T: Element> IndexMut<usize> for TypedRef<T, 1> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self[[index]]
    }
}
