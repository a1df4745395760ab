//! What can stand in an index.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use smallvec::SmallVec;
use strida_dtype::err;
use strida_index::Entry;
use strida_layout::SliceItem;

use crate::{
    Array, ArrayRef, AxisInt, CowArray, Error, Result, Slice, TypedArray, TypedRef, TypedView,
    TypedViewMut, View, ViewMut,
};

/// One entry of an index. Make it with [`s!`](crate::s), or at run time with `From`.
///
/// | From | Meaning |
/// |---|---|
/// | An integer | One position; a negative one counts from the end |
/// | A range, `(range, step)`, a [`Slice`] | A slice |
/// | An array or view of integers, owned or borrowed | Positions along one axis |
/// | An array or view of bools, owned or borrowed | A mask over as many axes as it has |
/// | A Rust slice, array or `Vec` of [`IndexElement`]s | The same, with one axis |
/// | A `bool` | A mask with no axes |
///
/// ```
/// use strida::{Index, prelude::*};
///
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// let mut index = vec![Index::from(..); a.ndim()];
/// index[1] = vec![2_usize, 0].into();
/// assert_eq!(a.get(&index)?.to_vec::<i32>()?, [3, 1, 6, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Index<'a>(Source<'a>);

#[derive(Clone, Debug)]
enum Source<'a> {
    Basic(SliceItem),
    Bool(bool),
    Borrowed(&'a ArrayRef),
    Shared(Arc<CowArray<'a>>),
}

impl<'a> Source<'a> {
    fn shared(array: impl Into<CowArray<'a>>) -> Self {
        Self::Shared(Arc::new(array.into()))
    }
}

/// As many full slices as the other entries leave room for: NumPy's `...`.
#[allow(non_upper_case_globals)]
pub const Ellipsis: Index<'static> = Index(Source::Basic(SliceItem::Ellipsis));

/// A new axis of length 1: NumPy's `None`.
#[allow(non_upper_case_globals)]
pub const NewAxis: Index<'static> = Index(Source::Basic(SliceItem::NewAxis));

macro_rules! index_from {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:pat_param| $source:expr) => {$(
        impl<'a, $($generics)*> From<$ty> for Index<'a> {
            #[inline]
            fn from($value: $ty) -> Self {
                Self($source)
            }
        }
    )+};
}

index_from!([] i32, [] i64, [] isize, [] usize => |position| Source::Basic(SliceItem::Index(position.to_isize())));
index_from!(
    [] Slice, [] RangeFull, [I: AxisInt] Range<I>, [I: AxisInt] RangeFrom<I>, [I: AxisInt] RangeTo<I>,
    [I: AxisInt] RangeInclusive<I>, [I: AxisInt] RangeToInclusive<I>
    => |range| Source::Basic(range.into())
);
index_from!(
    [R: Into<Slice>, I: AxisInt] (R, I)
    => |(range, step)| Source::Basic(range.into().step_by(step.to_isize()).into())
);
index_from!([] bool => |truth| Source::Bool(truth));
index_from!(
    [] &'a ArrayRef, [] &'a Array, [] &'a View<'_>, [] &'a ViewMut<'_>, [] &'a CowArray<'_>,
    [] &'a crate::ArcArray
    => |array| Source::Borrowed(array)
);
index_from!(
    [T, const N: usize] &'a TypedRef<T, N>, [T, const N: usize] &'a TypedArray<T, N>,
    [T, const N: usize] &'a TypedView<'_, T, N>, [T, const N: usize] &'a TypedViewMut<'_, T, N>
    => |array| Source::Borrowed(array)
);
index_from!(
    [T, const N: usize] TypedArray<T, N>, [T, const N: usize] TypedView<'a, T, N>
    => |array| Source::shared(array.into_untyped())
);
index_from!([] Array, [] View<'a>, [] CowArray<'a> => |array| Source::shared(array));
index_from!(
    [T: IndexElement] &'a [T], [T: IndexElement] &'a Vec<T>, [T: IndexElement, const N: usize] &'a [T; N]
    => |list| Source::shared(list_view(list))
);
index_from!(
    [T: IndexElement] Vec<T>, [T: IndexElement, const N: usize] [T; N]
    => |list| Source::shared(Array::from(list))
);

fn list_view<T: IndexElement>(list: &[T]) -> View<'_> {
    View::from_slice(list, list.len()).expect("a slice is an array")
}

mod sealed {
    use super::Entry;

    pub trait Element: crate::Element {}

    pub trait AsEntry {
        fn as_entry(&self) -> Entry<'_>;
    }

    pub trait Entries {
        fn entries(&self) -> smallvec::SmallVec<[Entry<'_>; 4]>;
    }
}
use sealed::{AsEntry, Entries};

/// What a Rust slice, array or `Vec` holds if it is an index: an integer of up to 64 bits, or a bool.
#[diagnostic::on_unimplemented(
    message = "a list of `{Self}` cannot be an index",
    note = "positions are integers, and a mask is bools"
)]
pub trait IndexElement: sealed::Element {}

macro_rules! index_elements {
    ($($ty:ty),+) => {$(
        impl IndexElement for $ty {}
        impl sealed::Element for $ty {}
    )+};
}

index_elements!(bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl AsEntry for Index<'_> {
    #[inline]
    fn as_entry(&self) -> Entry<'_> {
        self.as_entry()
    }
}

impl Index<'_> {
    /// What kind of entry this is, for a function that takes `impl Into<Index>`.
    ///
    /// ```
    /// use strida::{Index, raw::Entry};
    ///
    /// assert!(matches!(Index::from(-1).as_entry(), Entry::Integer(-1)));
    /// assert!(matches!(Index::from([2, 0]).as_entry(), Entry::Array(list) if list.size() == 2));
    /// ```
    #[inline]
    pub fn as_entry(&self) -> Entry<'_> {
        match &self.0 {
            Source::Basic(item) => (*item).into(),
            Source::Bool(truth) => Entry::Bool(*truth),
            Source::Borrowed(array) => Entry::Array(array.operand()),
            Source::Shared(array) => Entry::Array(array.operand()),
        }
    }
}

impl AsEntry for Array {
    fn as_entry(&self) -> Entry<'_> {
        Entry::Array(self.operand())
    }
}

/// A whole index: what [`s!`](crate::s) gives, a slice or `Vec` of [`Index`], or one of [`Array`],
/// such as [`nonzero`](crate::nonzero) and [`ix_`](crate::ix_) return.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an index",
    label = "not an index",
    note = "write it with `s![..]`; for one element use `at([i, j])`, or `a[[i, j]]` on a typed array"
)]
pub trait Indices: Entries {}

macro_rules! indices {
    ($([$($generics:tt)*] $ty:ty),+ => |$this:ident| $entries:expr) => {$(
        impl<$($generics)*> Indices for $ty {}

        impl<$($generics)*> Entries for $ty {
            #[inline]
            fn entries(&self) -> SmallVec<[Entry<'_>; 4]> {
                let $this = self;
                $entries
            }
        }
    )+};
}

indices!(
    [E: AsEntry] [E], [E: AsEntry] Vec<E>, [E: AsEntry, const N: usize] [E; N]
    => |all| all.iter().map(E::as_entry).collect()
);
indices!([T: Indices + ?Sized] &T => |index| (**index).entries());

/// An entry as the array that a routine such as `take` wants.
pub(super) fn as_array(entry: Entry<'_>) -> Result<CowArray<'_>> {
    match entry {
        Entry::Array(array) => Ok(ArrayRef::from_operand(array).view().into()),
        Entry::Integer(index) => Array::from_vec(vec![index as i64], ()).map(CowArray::Owned),
        Entry::Bool(truth) => Array::from_vec(vec![truth], ()).map(CowArray::Owned),
        _ => Err(err!(DType, "the indices must be an integer or an array, not {entry:?}")),
    }
}

/// The entries of an index that makes a view.
#[inline]
pub(crate) fn basic_items(index: &[Index<'_>]) -> Result<SmallVec<[SliceItem; 4]>> {
    let mut items = SmallVec::new();
    for entry in index {
        let Source::Basic(item) = entry.0 else { return Err(makes_no_view()) };
        items.push(item);
    }
    Ok(items)
}

#[cold]
fn makes_no_view() -> Error {
    err!(Index, "an index with arrays or bools makes no view; use get to copy, or set to assign")
}
