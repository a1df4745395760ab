//! Axes and indices that may count from the end, and sets of axes.

use core::fmt;

use crate::error::refuse;
use crate::shape::{Tuple, check_ndim};
use crate::{LayoutError, MAX_DIMS, Result};

mod sealed {
    pub trait Sealed {}
}

/// An integer that can be an axis, an index or a slice bound: `i32`, `i64`, `isize` or `usize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an axis, a position or a length",
    note = "use `i32`, `i64`, `isize` or `usize`"
)]
pub trait AxisInt: Copy + sealed::Sealed {
    /// The exact value.
    fn to_i128(self) -> i128;

    /// The nearest `isize`.
    #[inline]
    fn to_isize(self) -> isize {
        self.to_i128().clamp(isize::MIN as i128, isize::MAX as i128) as isize
    }
}

macro_rules! axis_int {
    ($($int:ty),*) => {$(
        impl sealed::Sealed for $int {}

        impl AxisInt for $int {
            #[inline]
            fn to_i128(self) -> i128 {
                self as i128
            }
        }
    )*};
}
axis_int!(i32, i64, isize, usize);

/// The place in `0..len` that `position` names, counting from the end if it is negative.
#[inline]
fn locate(position: isize, len: usize) -> Option<usize> {
    let place = if position < 0 { len.checked_add_signed(position)? } else { position as usize };
    (place < len).then_some(place)
}

/// Turns an axis in `-ndim..ndim` into one in `0..ndim`.
///
/// ```
/// assert_eq!(strida_layout::normalize_axis(-1, 3)?, 2);
/// assert!(strida_layout::normalize_axis(3, 3).is_err());
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
#[inline]
pub fn normalize_axis(axis: isize, ndim: usize) -> Result<usize> {
    match locate(axis, ndim) {
        Some(axis) => Ok(axis),
        None => Err(LayoutError::Axis { axis, ndim }),
    }
}

/// Turns an index in `-len..len` into one in `0..len`. `axis` is for the error message.
#[inline]
pub fn normalize_index(index: isize, axis: usize, len: usize) -> Result<usize> {
    match locate(index, len) {
        Some(index) => Ok(index),
        None => Err(LayoutError::Index { index, axis, len }),
    }
}

/// A set of axes, each below [`MAX_DIMS`].
///
/// ```
/// let axes = strida_layout::AxisSet::from_axes(&[-1, 0], 3)?;
/// assert!(axes.iter().eq([0, 2]));
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AxisSet(u64);

impl AxisSet {
    /// No axes.
    #[inline]
    pub const fn empty() -> Self {
        Self(0)
    }

    /// Every axis of an array with `ndim` dimensions.
    #[inline]
    pub const fn all(ndim: usize) -> Self {
        Self(Self::single(ndim).0.wrapping_sub(1))
    }

    /// One axis. The set is empty if `axis` is not below [`MAX_DIMS`].
    #[inline]
    pub const fn single(axis: usize) -> Self {
        Self(if axis < MAX_DIMS { 1 << axis } else { 0 })
    }

    /// The given axes of an array with `ndim` dimensions. Negative ones count from the end.
    ///
    /// # Errors
    ///
    /// If an axis is out of bounds or repeated.
    #[inline]
    pub fn from_axes(axes: &[isize], ndim: usize) -> Result<Self> {
        check_ndim(ndim)?;
        let mut set = Self::empty();
        for &axis in axes {
            set.0 |= Self::single(normalize_axis(axis, ndim)?).0;
        }
        if set.len() != axes.len() {
            refuse!(Value, "repeated axis in {} for array of dimension {ndim}", Tuple(axes));
        }
        Ok(set)
    }

    /// Like [`from_axes`](Self::from_axes), for axes that count from the start.
    pub(crate) fn from_unsigned(axes: &[usize], ndim: usize) -> Result<Self> {
        let signed: crate::Dims<isize> = axes.iter().map(|axis| axis.to_isize()).collect();
        Self::from_axes(&signed, ndim)
    }

    /// Whether `axis` is in the set.
    #[inline]
    pub const fn contains(self, axis: usize) -> bool {
        self.0 & Self::single(axis).0 != 0
    }

    /// The number of axes in the set.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether the set has no axes.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The axes as a range, if there are any and they are neighbours.
    #[inline]
    pub const fn as_range(self) -> Option<core::ops::Range<usize>> {
        let (start, end) = (self.0.trailing_zeros(), u64::BITS - self.0.leading_zeros());
        if self.0 != 0 && (self.0 >> start).trailing_ones() == end - start {
            Some(start as usize..end as usize)
        } else {
            None
        }
    }

    /// The axes, in increasing order.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let end = (u64::BITS - self.0.leading_zeros()) as usize;
        (0..end).filter(move |&axis| self.contains(axis))
    }
}

impl fmt::Debug for AxisSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
