//! Indices, and the `s!` macro that writes them.

use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use smallvec::SmallVec;
use strida_layout::SliceItem;

use crate::{AxisInt, Result, Slice};

/// An index, as between NumPy's square brackets. It expands to an array of [`Index`].
///
/// | NumPy | strida |
/// |---|---|
/// | `a[1, -1]` | `s![1, -1]` |
/// | `a[2:, :-1]` | `s![2.., ..-1]` |
/// | `a[::-1, 5:0:-2]` | `s![..;-1, 5..0;-2]` |
/// | `a[..., None]` | `s![Ellipsis, NewAxis]` |
///
/// With a negative step, the range still starts at its first bound, as in Python.
#[macro_export]
macro_rules! s {
    () => {
        [$crate::Ellipsis; 0]
    };
    ($($entry:expr $(; $step:expr)?),+ $(,)?) => {
        [$(
            #[allow(clippy::reversed_empty_ranges, clippy::double_parens, unused_parens)]
            $crate::Index::from(($entry $(, $step)?))
        ),+]
    };
}

/// One entry of an index. Make it with [`s!`], or at run time with `From`.
#[derive(Clone, Debug)]
pub struct Index<'a>(SliceItem, PhantomData<&'a ()>);

/// As many full slices as the other entries leave room for: NumPy's `...`.
#[allow(non_upper_case_globals)]
pub const Ellipsis: Index<'static> = Index(SliceItem::Ellipsis, PhantomData);

/// A new axis of length 1: NumPy's `None`.
#[allow(non_upper_case_globals)]
pub const NewAxis: Index<'static> = Index(SliceItem::NewAxis, PhantomData);

macro_rules! index_from {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:pat_param| $item:expr) => {$(
        impl<$($generics)*> From<$ty> for Index<'_> {
            #[inline]
            fn from($value: $ty) -> Self {
                Self($item, PhantomData)
            }
        }
    )+};
}

index_from!([] i32, [] i64, [] isize, [] usize => |position| SliceItem::Index(position.to_isize()));
index_from!(
    [] Slice, [] RangeFull, [I: AxisInt] Range<I>, [I: AxisInt] RangeFrom<I>, [I: AxisInt] RangeTo<I>,
    [I: AxisInt] RangeInclusive<I>, [I: AxisInt] RangeToInclusive<I>
    => |range| SliceItem::from(range)
);
index_from!([R: Into<Slice>, I: AxisInt] (R, I) => |(range, step)| range.into().step_by(step.to_isize()).into());

/// The entries of an index that makes a view.
#[inline]
pub(crate) fn basic_items(index: &[Index<'_>]) -> Result<SmallVec<[SliceItem; 4]>> {
    Ok(index.iter().map(|entry| entry.0).collect())
}
