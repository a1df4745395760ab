//! The methods that make views, for each array type.
//!
//! `ArrayRef` has a shared and a mutable form. `View` repeats the shared one with its own lifetime,
//! so that chains outlive their temporaries, and the other types have a consuming one.

use alloc::vec::Vec;

use strida_layout::normalize_axis;
use strida_memory::Transform;

use crate::index::basic_items;
use crate::{
    Array, ArrayRef, AxisInt, Index, Integers, IntoAxes, IntoDType, Result, View, ViewMut,
};

/// `|array| transform` builds the [`Transform`], and may look at the array and use `?`.
macro_rules! view_methods {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $(<$life:lifetime>)?, $mutable:ident, $consuming:ident ($($arg:ident: $ty:ty),*)
            = |$array:pat_param| $transform:expr;
    )+) => {
        impl ArrayRef {$(
            $(#[$doc])*
            #[inline]
            pub fn $name $(<$life>)? (&self, $($arg: $ty),*) -> Result<View<'_>> {
                self.view().$name($($arg),*)
            }

            #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), for writing.")]
            #[inline]
            pub fn $mutable $(<$life>)? (&mut self, $($arg: $ty),*) -> Result<ViewMut<'_>> {
                self.view_mut().$consuming($($arg),*)
            }
        )+}

        impl<'a> View<'a> {$(
            #[doc = concat!("As [`ArrayRef::", stringify!($name), "`], borrowing the memory and not this view.")]
            #[inline]
            pub fn $name $(<$life>)? (&self, $($arg: $ty),*) -> Result<View<'a>> {
                let $array: &ArrayRef = self;
                self.0.transform(&$transform).map(View)
            }
        )+}

        view_methods!(@consuming ViewMut<'_>; $($name $($life)?, $consuming($($arg: $ty),*) $array, $transform;)+);
        view_methods!(@consuming $crate::ArcArray; $($name $($life)?, $consuming($($arg: $ty),*) $array, $transform;)+);
        view_methods!(@consuming Array; $($name $($life)?, $consuming($($arg: $ty),*) $array, $transform;)+);
    };
    (@consuming $owner:ty; $(
        $name:ident $($life:lifetime)?, $consuming:ident($($arg:ident: $ty:ty),*) $array:pat_param, $transform:expr;
    )+) => {
        impl $owner {$(
            #[doc = concat!("As [`ArrayRef::", stringify!($name), "`], consuming this one and keeping its memory.")]
            #[inline]
            #[allow(clippy::match_single_binding)]
            pub fn $consuming $(<$life>)? (self, $($arg: $ty),*) -> Result<Self> {
                let $array: &ArrayRef = &self;
                // A `match` keeps the temporaries that the transform borrows.
                match $transform {
                    transform => self.0.transform(&transform).map(Self),
                }
            }
        )+}
    };
}
pub(crate) use view_methods;

view_methods! {
    /// Basic indexing: integers, slices, [`NewAxis`](crate::NewAxis) and
    /// [`Ellipsis`](crate::Ellipsis), with NumPy's meaning. See [`s!`](crate::s).
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.slice(s![-1, ..;2])?, array![4, 6]);
    /// assert_eq!(a.slice(s![Ellipsis, NewAxis])?.shape(), [2, 3, 1]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    fn slice<'i>, slice_mut, into_slice(index: impl AsRef<[Index<'i>]>)
        = |_| Transform::Slice(&basic_items(index.as_ref())?);

    /// The sub-array at one position of `axis`. A negative position counts from the end.
    fn index_axis, index_axis_mut, into_index_axis(axis: impl AxisInt, index: impl AxisInt)
        = |array| Transform::IndexAxis(normalize_axis(axis.to_isize(), array.ndim())?, index.to_isize());

    /// A slice of one axis.
    fn slice_axis, slice_axis_mut, into_slice_axis(axis: impl AxisInt, slice: impl Into<crate::Slice>)
        = |array| Transform::SliceAxis(normalize_axis(axis.to_isize(), array.ndim())?, slice.into());

    /// The axes in the given order. [`t`](ArrayRef::t) reverses them all.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let image = strida::zeros([480, 640, 3], "u1")?;
    /// assert_eq!(image.transpose([2, 0, 1])?.shape(), [3, 480, 640]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    fn transpose, transpose_mut, into_transpose(axes: impl Integers)
        = |_| Transform::Permute(&axes.signed());

    /// Two axes exchanged.
    fn swapaxes, swapaxes_mut, into_swapaxes(a: impl AxisInt, b: impl AxisInt)
        = |_| Transform::SwapAxes(a.to_isize(), b.to_isize());

    /// Axes moved to new places, with the others keeping their order.
    fn moveaxis, moveaxis_mut, into_moveaxis(source: impl Integers, destination: impl Integers)
        = |_| Transform::MoveAxes(&source.signed(), &destination.signed());

    /// New axes of length 1, at these places in the result.
    fn expand_dims, expand_dims_mut, into_expand_dims(axes: impl Integers)
        = |_| Transform::ExpandDims(&axes.signed());

    /// Without the given axes, which must have length 1; `..` removes all that do.
    fn squeeze, squeeze_mut, into_squeeze(axes: impl IntoAxes)
        = |_| Transform::Squeeze(axes.into_axes().listed());

    /// With the given axes reversed.
    fn flip, flip_mut, into_flip(axes: impl IntoAxes)
        = |array| Transform::Flip(&axes.into_axes().resolve(array.ndim())?.iter().collect::<Vec<_>>());

    /// The diagonal of two axes, `offset` above the main one, as a new last axis.
    fn diagonal, diagonal_mut, into_diagonal(offset: impl AxisInt, axis1: impl AxisInt, axis2: impl AxisInt)
        = |_| Transform::Diagonal(offset.to_isize(), axis1.to_isize(), axis2.to_isize());

    /// The same bytes as another plain dtype. Another item size changes the length of the last axis.
    fn view_as, view_as_mut, into_view_as(dtype: impl IntoDType)
        = |_| Transform::Reinterpret(&dtype.into_dtype()?);

    /// One field of an array of records. A sub-array field adds its axes at the end.
    fn field, field_mut, into_field(name: &str)
        = |array| Transform::Part(&array.dtype().field(name)?.dtype().clone(), array.dtype().field(name)?.offset());

    /// The same records with only the named fields, in that order. The others become padding, which
    /// assignment leaves alone.
    fn fields, fields_mut, into_fields(names: &[impl AsRef<str>])
        = |array| Transform::Reinterpret(&array.dtype().select_fields(names)?);
}

const ALWAYS: &str = "any layout can be transposed";

impl ArrayRef {
    /// The transpose: the axes in reverse order.
    pub fn t(&self) -> View<'_> {
        self.view().t()
    }

    /// As [`t`](Self::t), for writing.
    pub fn t_mut(&mut self) -> ViewMut<'_> {
        self.view_mut().into_t()
    }

    /// A read-only view of `shape`, in which elements repeat along new axes and those of length 1.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// assert_eq!(array![1, 2].broadcast_to([3, 2])?.strides(), [0, 4]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn broadcast_to(&self, shape: impl Integers) -> Result<View<'_>> {
        self.view().broadcast_to(shape)
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::t`], borrowing the memory and not this view.
    pub fn t(&self) -> View<'a> {
        View(self.0.transform(&Transform::Transpose).expect(ALWAYS))
    }

    /// As [`ArrayRef::broadcast_to`], borrowing the memory and not this view.
    pub fn broadcast_to(&self, shape: impl Integers) -> Result<View<'a>> {
        self.0.transform(&Transform::Broadcast(&shape.to_shape()?)).map(View)
    }
}

impl ViewMut<'_> {
    /// As [`ArrayRef::t`], consuming this view.
    #[must_use]
    pub fn into_t(self) -> Self {
        Self(self.0.transform(&Transform::Transpose).expect(ALWAYS))
    }
}

impl Array {
    /// As [`ArrayRef::t`], consuming this array and keeping its memory.
    #[must_use]
    pub fn into_t(self) -> Self {
        Self(self.0.transform(&Transform::Transpose).expect(ALWAYS))
    }
}
