//! The typed views of typed arrays, and the iterators over them.
//!
//! Each is written once, for a read-only view. Its mutable form is the same computation on an array that
//! is borrowed exclusively, so only those whose elements stay distinct have one. All are inlined, since an
//! iterator that a call returns stays in memory and not in registers.

use core::array::from_fn;

use strida_layout::{Layout, SliceItem, normalize_axis};
use strida_memory::OperandView;

use super::iter::{AssumeExclusive, Models};
use super::rank::{OneMoreThan, Rank};
use super::walk::Walk;
use crate::index::basic_items;
use crate::operators::unwrap;
use crate::{
    AxisInt, Element, Index, Result, Slice, TypedArray, TypedIter, TypedRef, TypedView,
    TypedViewMut, View,
};

/// Defines a method of `TypedRef`, its form that keeps the lifetime of a `TypedView`, and perhaps the
/// mutable and the consuming form.
macro_rules! typed_view {
    (
        [$($rank:tt)*] $n:tt $(#[$doc:meta])*
        fn $name:ident [$($generics:tt)*] ($($arg:ident: $ty:ty),*) -> $shared:ty [$($bounds:tt)*] = |$view:ident| $body:expr
    ) => {
        impl<T: Element, $($rank)*> TypedRef<T, $n> {
            $(#[$doc])*
            #[inline(always)]
            #[track_caller]
            pub fn $name<'a, $($generics)*>(&'a self, $($arg: $ty),*) -> $shared where $($bounds)* {
                TypedRef::view(self).$name($($arg),*)
            }
        }

        impl<'a, T: Element, $($rank)*> TypedView<'a, T, $n> {
            #[doc = concat!("As [`TypedRef::", stringify!($name), "`], borrowing the memory and not this view.")]
            #[inline(always)]
            #[track_caller]
            pub fn $name<$($generics)*>(&self, $($arg: $ty),*) -> $shared where $($bounds)* {
                let $view = self;
                $body
            }
        }
    };
    (
        [$($rank:tt)*] $n:tt $(#[$doc:meta])*
        fn $name:ident, $mutable:ident, $vis:vis $consuming:ident [$($generics:tt)*] ($($arg:ident: $ty:ty),*)
            -> $shared:ty, $exclusive:ty [$($bounds:tt)*] = |$view:ident| $body:expr
    ) => {
        typed_view! {
            [$($rank)*] $n $(#[$doc])* fn $name [$($generics)*] ($($arg: $ty),*) -> $shared [$($bounds)*] = |$view| $body
        }

        impl<T: Element, $($rank)*> TypedRef<T, $n> {
            #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), for writing.")]
            #[inline(always)]
            #[track_caller]
            pub fn $mutable<'a, $($generics)*>(&'a mut self, $($arg: $ty),*) -> $exclusive where $($bounds)* {
                self.view_mut().$consuming($($arg),*)
            }
        }

        impl<'a, T: Element, $($rank)*> TypedViewMut<'a, T, $n> {
            #[doc = concat!("As [`TypedRef::", stringify!($mutable), "`], consuming this view.")]
            #[inline(always)]
            #[track_caller]
            $vis fn $consuming<$($generics)*>(self, $($arg: $ty),*) -> $exclusive where $($bounds)* {
                // SAFETY: this view was exclusive, and the result reaches each element at most once.
                unsafe { self.into_view().$name($($arg),*).assume_exclusive() }
            }
        }
    };
}

/// # Panics
/// If making the view failed, or it has not `N` axes.
///
/// # Safety
/// Its elements are whole elements of a typed array of `T`.
#[inline(always)]
#[track_caller]
unsafe fn retyped<T, const N: usize>(view: Result<View<'_>>) -> TypedView<'_, T, N> {
    let view = unwrap(view);
    assert_eq!(view.ndim(), N, "the view has another number of axes than its type");
    // SAFETY: the caller's promise, and the rank was checked.
    unsafe { TypedView::new(view) }
}

/// The typed form of an untyped method of [`View`] that selects or rearranges whole elements.
macro_rules! retype {
    ($view:ident.$method:ident($($arg:expr),*)) => {{
        let made = $view.0.$method($($arg),*);
        // SAFETY: these are elements of the typed view.
        unsafe { retyped(made) }
    }};
}

#[inline]
#[track_caller]
fn axis_of<const N: usize>(axis: impl AxisInt) -> usize {
    unwrap(normalize_axis(axis.to_isize(), N).map_err(Into::into))
}

impl<'a, T: Element, const N: usize> TypedView<'a, T, N> {
    /// # Safety
    /// The view is only ever [moved to](OperandView::moved_to) places where it reaches elements of this one.
    #[inline(always)]
    unsafe fn model<const M: usize>(
        &self,
        shape: [usize; M],
        strides: [isize; M],
    ) -> OperandView<'a> {
        let layout = Layout::new(&shape, &strides).expect("it is a part of a layout");
        // SAFETY: the caller's promise.
        unsafe { OperandView::from_raw_parts(self.as_ptr(), layout, self.dtype().clone()) }
    }

    /// Views of `shape` and `strides` that start at each position of a grid from the first element.
    ///
    /// # Safety
    /// They reach only elements of this view.
    #[inline(always)]
    unsafe fn views<const M: usize, const K: usize>(
        &self,
        (counts, steps): ([usize; K], [isize; K]),
        (shape, strides): ([usize; M], [isize; M]),
    ) -> TypedIter<TypedView<'a, T, M>, K> {
        // SAFETY: the caller's promise.
        unsafe {
            let models = Models { usual: self.model(shape, strides), last: None };
            TypedIter::new(Walk::coalesced(self.as_ptr(), counts, steps), models)
        }
    }

    /// As many boxes of `shape` as fit, `steps` positions apart.
    #[inline(always)]
    #[track_caller]
    fn boxes(&self, shape: [usize; N], steps: [usize; N]) -> TypedIter<Self, N> {
        assert!(!shape.contains(&0), "a window or a chunk of shape {shape:?} is empty");
        let (whole, strides) = self.axes();
        let count = |axis: usize| {
            whole[axis].checked_sub(shape[axis]).map_or(0, |room| room / steps[axis] + 1)
        };
        let grid =
            (from_fn(count), from_fn(|axis| strides[axis].wrapping_mul(steps[axis] as isize)));
        // SAFETY: each box lies within the shape. If one is too large, there are none.
        unsafe { self.views(grid, (from_fn(|axis| shape[axis].min(whole[axis])), strides)) }
    }
}

typed_view! {
    [const N: usize] N
    /// The transpose: the axes in reverse order.
    fn t, t_mut, pub into_t [] () -> TypedView<'a, T, N>, TypedViewMut<'a, T, N> [] = |view| {
        // SAFETY: these are the same elements.
        unsafe { TypedView::new(view.0.t()) }
    }
}

typed_view! {
    [const N: usize] N
    /// The axes in the given order.
    fn transpose, transpose_mut, pub into_transpose [] (axes: [impl AxisInt; N])
        -> TypedView<'a, T, N>, TypedViewMut<'a, T, N> [] = |view| retype!(view.transpose(axes))
}

typed_view! {
    [const N: usize] N
    /// A slice of each axis, as [`s!`](crate::s) writes them. Unlike [`slice`](crate::ArrayRef::slice)
    /// it keeps the rank, so it panics at an entry that is no range.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = TypedArray::from_fn([3, 4], |[i, j]| 10 * i + j);
    /// assert_eq!(a.section(s![1.., ..;-2]), array![[13, 11], [23, 21]]);
    /// a.section_mut(s![1..-1, ..]).fill(0);
    /// assert_eq!(a.column(1), array![1, 0, 21]);
    /// ```
    fn section, section_mut, pub into_section [] (ranges: [Index<'_>; N])
        -> TypedView<'a, T, N>, TypedViewMut<'a, T, N> [] = |view| {
        let are_ranges = |items: &[SliceItem]| items.iter().all(|it| matches!(it, SliceItem::Slice(_)));
        assert!(
            basic_items(&ranges).is_ok_and(|items| are_ranges(&items)),
            "a section takes a range for each axis; `index_axis` and `slice` take positions"
        );
        retype!(view.slice(ranges))
    }
}

typed_view! {
    [const N: usize] N
    /// A slice of one axis.
    fn slice_axis, slice_axis_mut, pub into_slice_axis [] (axis: impl AxisInt, slice: impl Into<Slice>)
        -> TypedView<'a, T, N>, TypedViewMut<'a, T, N> [] = |view| retype!(view.slice_axis(axis, slice))
}

typed_view! {
    [const N: usize] N
    /// The sub-array at one position of `axis`. A negative position counts from the end.
    fn index_axis, index_axis_mut, pub into_index_axis [const M: usize] (axis: impl AxisInt, index: impl AxisInt)
        -> TypedView<'a, T, M>, TypedViewMut<'a, T, M> [Rank<N>: OneMoreThan<M>]
        = |view| retype!(view.index_axis(axis, index))
}

typed_view! {
    [const N: usize] N
    /// A new axis of length 1, at this place in the result.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let v = TypedArray::from([1, 2]);
    /// assert_eq!((v.expand_dims(1) * &v)[[1, 1]], 4);
    /// ```
    fn expand_dims, expand_dims_mut, pub into_expand_dims [const M: usize] (axis: impl AxisInt)
        -> TypedView<'a, T, M>, TypedViewMut<'a, T, M> [Rank<M>: OneMoreThan<N>]
        = |view| retype!(view.expand_dims(axis.to_isize()))
}

typed_view! {
    [const N: usize] N
    /// The parts before and from `index` along `axis`.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = TypedArray::from([1, 2, 3, 4]);
    /// let (front, mut back) = a.split_at_mut(0, 2);
    /// back += front;
    /// assert_eq!(a, array![1, 2, 4, 6]);
    /// ```
    fn split_at, split_at_mut, pub split_at [] (axis: impl AxisInt, index: usize)
        -> (TypedView<'a, T, N>, TypedView<'a, T, N>), (TypedViewMut<'a, T, N>, TypedViewMut<'a, T, N>) [] = |view| {
        let axis = axis_of::<N>(axis);
        let len = view.shape()[axis];
        assert!(index <= len, "cannot split at {index}: axis {axis} has length {len}");
        (view.slice_axis(axis, ..index), view.slice_axis(axis, index..))
    }
}

typed_view! {
    [] 2
    /// One row. A negative position counts from the end.
    fn row, row_mut, pub into_row [] (index: impl AxisInt) -> TypedView<'a, T, 1>, TypedViewMut<'a, T, 1> []
        = |view| retype!(view.slice([Index::from(index.to_isize())]))
}

typed_view! {
    [] 2
    /// One column. A negative position counts from the end.
    fn column, column_mut, pub into_column [] (index: impl AxisInt) -> TypedView<'a, T, 1>, TypedViewMut<'a, T, 1> []
        = |view| retype!(view.slice([Index::from(..), index.to_isize().into()]))
}

typed_view! {
    [] 2
    /// The main diagonal.
    fn diag, diag_mut, pub into_diag [] () -> TypedView<'a, T, 1>, TypedViewMut<'a, T, 1> []
        = |view| retype!(view.diagonal(0, 0, 1))
}

typed_view! {
    [const N: usize] N
    /// References to the elements, in C order.
    fn iter, iter_mut, pub(super) into_elements [] () -> TypedIter<&'a T, N>, TypedIter<&'a mut T, N> [] = |view| {
        let (shape, strides) = view.axes();
        // SAFETY: these are the view's elements.
        unsafe { TypedIter::new(Walk::coalesced(view.as_ptr(), shape, strides), ()) }
    }
}

typed_view! {
    [const N: usize] N
    /// The elements with their indices, in C order.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = TypedArray::from([[0, 0], [7, 0]]);
    /// assert_eq!(a.indexed_iter().find(|(_, x)| **x != 0), Some(([1, 0], &7)));
    /// ```
    fn indexed_iter, indexed_iter_mut, pub into_indexed_iter [] ()
        -> TypedIter<([usize; N], &'a T), N>, TypedIter<([usize; N], &'a mut T), N> [] = |view| {
        let (shape, strides) = view.axes();
        // SAFETY: these are the view's elements.
        unsafe { TypedIter::new(Walk::new(view.as_ptr(), shape, strides), ()) }
    }
}

typed_view! {
    [const N: usize] N
    /// The 1-D views that run along `axis`.
    fn lanes, lanes_mut, pub into_lanes [] (axis: impl AxisInt)
        -> TypedIter<TypedView<'a, T, 1>, N>, TypedIter<TypedViewMut<'a, T, 1>, N> [] = |view| {
        let (axis, (mut counts, strides)) = (axis_of::<N>(axis), view.axes());
        let len = core::mem::replace(&mut counts[axis], 1);
        // SAFETY: a lane starts at each position of the other axes.
        unsafe { view.views((counts, strides), ([len], [strides[axis]])) }
    }
}

typed_view! {
    [const N: usize] N
    /// The lanes along the last axis.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = TypedArray::from([[1, 2, 3], [4, 5, 6]]);
    /// assert!(a.rows().map(|row| row.iter().sum::<i32>()).eq([6, 15]));
    /// ```
    fn rows, rows_mut, pub into_rows [] ()
        -> TypedIter<TypedView<'a, T, 1>, N>, TypedIter<TypedViewMut<'a, T, 1>, N> [] = |view| view.lanes(-1)
}

typed_view! {
    [const N: usize] N
    /// The lanes along the first axis.
    fn columns, columns_mut, pub into_columns [] ()
        -> TypedIter<TypedView<'a, T, 1>, N>, TypedIter<TypedViewMut<'a, T, 1>, N> [] = |view| view.lanes(0)
}

typed_view! {
    [const N: usize] N
    /// The sub-arrays at each position of `axis`.
    fn axis_iter, axis_iter_mut, pub into_axis_iter [const M: usize] (axis: impl AxisInt)
        -> TypedIter<TypedView<'a, T, M>, 1>, TypedIter<TypedViewMut<'a, T, M>, 1> [Rank<N>: OneMoreThan<M>] = |view| {
        let (axis, (shape, strides)) = (axis_of::<N>(axis), view.axes());
        let other = |place: usize| place + usize::from(place >= axis);
        let rest = (from_fn(|place| shape[other(place)]), from_fn(|place| strides[other(place)]));
        // SAFETY: a sub-array starts at each position of the axis.
        unsafe { view.views(([shape[axis]], [strides[axis]]), rest) }
    }
}

typed_view! {
    [const N: usize] N
    /// Parts of `len` positions of `axis`. The last may be shorter.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let samples = TypedArray::<f32, 2>::zeros([10, 3]);
    /// assert!(samples.chunks(0, 4).map(|batch| batch.shape()).eq([[4, 3], [4, 3], [2, 3]]));
    /// ```
    fn chunks, chunks_mut, pub into_chunks [] (axis: impl AxisInt, len: usize)
        -> TypedIter<TypedView<'a, T, N>, 1>, TypedIter<TypedViewMut<'a, T, N>, 1> [] = |view| {
        assert!(len > 0, "a chunk cannot have length 0");
        let (axis, (mut shape, strides)) = (axis_of::<N>(axis), view.axes());
        let whole = shape[axis];
        let grid = ([whole.div_ceil(len)], [strides[axis].wrapping_mul(len as isize)]);
        // SAFETY: the chunks cover the axis, and the last has its own model if it is shorter.
        unsafe {
            shape[axis] = len.min(whole);
            let mut chunks = view.views(grid, (shape, strides));
            shape[axis] = whole % len;
            chunks.shared.last = Some((whole / len, view.model(shape, strides)));
            chunks
        }
    }
}

typed_view! {
    [const N: usize] N
    /// The tiles of `shape` that fit side by side. What is left at the edges is skipped.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let image = TypedArray::from([[1, 2, 3, 4, 9], [5, 6, 7, 8, 9]]);
    /// assert!(image.chunks_exact([2, 2]).map(|tile| tile.iter().max().copied()).eq([Some(6), Some(8)]));
    /// ```
    fn chunks_exact, chunks_exact_mut, pub into_chunks_exact [] (shape: [usize; N])
        -> TypedIter<TypedView<'a, T, N>, N>, TypedIter<TypedViewMut<'a, T, N>, N> [] = |view| view.boxes(shape, shape)
}

typed_view! {
    [const N: usize] N
    /// All the overlapping windows of `shape`.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = TypedArray::from([1, 4, 9, 16]);
    /// assert!(a.windows([2]).map(|pair| pair[1] - pair[0]).eq([3, 5, 7]));
    /// ```
    fn windows [] (shape: [usize; N]) -> TypedIter<TypedView<'a, T, N>, N> [] = |view| view.boxes(shape, [1; N])
}

impl<T: Element, const N: usize> TypedArray<T, N> {
    /// As [`TypedRef::t`], consuming this array and keeping its memory.
    #[must_use]
    pub fn into_t(self) -> Self {
        // SAFETY: these are the same elements.
        unsafe { Self::new(self.0.into_t()) }
    }
}
