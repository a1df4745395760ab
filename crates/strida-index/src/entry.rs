//! What an index is made of.

use strida_dtype::{Kind, Result, err};
use strida_layout::{Slice, SliceItem};
use strida_memory::Operand;

use crate::index_array::only_index;

/// One entry of an index: what stands between two commas in NumPy.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// One position along an axis, which is removed. A negative one counts from the end.
    Integer(isize),
    /// A slice of an axis.
    Slice(Slice),
    /// All the axes that the other entries leave.
    Ellipsis,
    /// A new axis of length 1.
    NewAxis,
    /// A mask with no axes: a new axis of length 1 if true, and 0 if false.
    Bool(bool),
    /// Positions along one axis if its dtype is an integer. If it is bool, a mask over as many axes
    /// as it has.
    Array(&'a Operand),
}

impl<'a> Entry<'a> {
    /// Checks the dtype of an array, and reads one that has no axes.
    #[inline]
    pub(crate) fn simplified(self) -> Result<Entry<'a>> {
        let Self::Array(array) = self else { return Ok(self) };
        match (array.dtype().holds::<bool>(), array.dtype().kind(), array.ndim()) {
            (true, _, 0) => Ok(Self::Bool(only_index(array)? != 0)),
            (_, Kind::Int | Kind::UInt, 0) => only_index(array).map(Self::Integer),
            (true, ..) | (_, Kind::Int | Kind::UInt, _) => Ok(self),
            _ => Err(err!(
                Index,
                "arrays used as indices must be of integer (or boolean) type, not {}",
                array.dtype()
            )),
        }
    }

    /// The entry as part of a view, if it can be one.
    #[inline]
    pub(crate) fn basic(self) -> Option<SliceItem> {
        match self {
            Self::Integer(index) => Some(SliceItem::Index(index)),
            Self::Slice(slice) => Some(SliceItem::Slice(slice)),
            Self::Ellipsis => Some(SliceItem::Ellipsis),
            Self::NewAxis => Some(SliceItem::NewAxis),
            Self::Bool(_) | Self::Array(_) => None,
        }
    }

    /// The number of the array's axes that the entry uses up, an ellipsis aside.
    pub(crate) fn axes(self) -> usize {
        match self {
            Self::Array(mask) if mask.dtype().holds::<bool>() => mask.ndim(),
            Self::Integer(_) | Self::Slice(_) | Self::Array(_) => 1,
            Self::Ellipsis | Self::NewAxis | Self::Bool(_) => 0,
        }
    }
}

impl From<SliceItem> for Entry<'_> {
    #[inline]
    fn from(item: SliceItem) -> Self {
        match item {
            SliceItem::Index(index) => Self::Integer(index),
            SliceItem::Slice(slice) => Self::Slice(slice),
            SliceItem::Ellipsis => Self::Ellipsis,
            SliceItem::NewAxis => Self::NewAxis,
            _ => unreachable!("the crates are pinned to each other, so {item:?} is known"),
        }
    }
}
