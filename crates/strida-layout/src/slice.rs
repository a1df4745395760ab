//! Slices with Python's meaning, and the items of a basic index.

use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::error::refuse;
use crate::{AxisInt, Result};

/// Python's `start:stop:step`.
///
/// Negative bounds count from the end, and bounds beyond either end are clipped. With a negative
/// step the walk goes down from `start`. An inclusive range includes its end, in either direction.
///
/// ```
/// use strida_layout::Slice;
///
/// assert_eq!(Slice::from(1..).step_by(2).resolve(6)?, (1, 3, 2)); // 1, 3, 5
/// assert_eq!(Slice::new(Some(4), Some(1), -1).resolve(6)?, (4, 3, -1)); // 4, 3, 2
/// assert_eq!(Slice::from(..=-1).resolve(6)?, (0, 6, 1));
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    start: Option<isize>,
    stop: Option<isize>,
    step: isize,
    includes_stop: bool,
}

impl Slice {
    /// The whole axis: Python's `:`.
    pub const FULL: Self = Self::new(None, None, 1);

    /// Python's `start:stop:step`. A step of zero is refused when the slice is used.
    #[inline]
    pub const fn new(start: Option<isize>, stop: Option<isize>, step: isize) -> Self {
        Self { start, stop, step, includes_stop: false }
    }

    /// The same bounds with another step.
    #[inline]
    #[must_use]
    pub const fn step_by(self, step: isize) -> Self {
        Self { step, ..self }
    }

    /// The start, the stop and the step, as [`new`](Self::new) takes them.
    pub const fn parts(self) -> (Option<isize>, Option<isize>, isize) {
        (self.start, self.stop, self.step)
    }

    /// The first index, the number of indices and the step, on an axis of length `len`.
    ///
    /// A slice that selects nothing gives `(0, 0, 1)`.
    #[inline(always)]
    pub fn resolve(self, len: usize) -> Result<(usize, usize, isize)> {
        if self.step != 1 || self.includes_stop || len > isize::MAX as usize {
            return self.resolve_any(len);
        }
        let place = |bound: isize| match bound < 0 {
            true => len.saturating_add_signed(bound),
            false => len.min(bound as usize),
        };
        let (start, stop) = (self.start.map_or(0, place), self.stop.map_or(len, place));
        Ok(if start < stop { (start, stop - start, 1) } else { (0, 0, 1) })
    }

    #[inline]
    fn resolve_any(self, len: usize) -> Result<(usize, usize, isize)> {
        let step = self.step;
        if step == 0 {
            refuse!(Value, "slice step cannot be zero");
        }
        let Ok(len) = isize::try_from(len) else {
            refuse!(TooLarge, "cannot slice an axis of length {len}, which does not fit an isize");
        };
        let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
        let (first, end) = if step > 0 { (low, high) } else { (high, low) };
        let place = |bound: isize, shift: isize| {
            let from_start = if bound < 0 { bound + len } else { bound };
            from_start.saturating_add(shift).max(low).min(high)
        };
        let past_stop = if self.includes_stop { step.signum() } else { 0 };
        let start = self.start.map_or(first, |start| place(start, 0));
        let stop = self.stop.map_or(end, |stop| place(stop, past_stop));
        let distance = (stop - start) * step.signum();
        if distance <= 0 {
            return Ok((0, 0, 1));
        }
        let count = match step.unsigned_abs() {
            1 => distance as usize,
            step => (distance as usize).div_ceil(step),
        };
        Ok((start as usize, count, step))
    }
}

impl From<RangeFull> for Slice {
    #[inline]
    fn from(_: RangeFull) -> Self {
        Self::FULL
    }
}

impl<T: AxisInt> From<RangeFrom<T>> for Slice {
    #[inline]
    fn from(range: RangeFrom<T>) -> Self {
        Self::new(Some(range.start.to_isize()), None, 1)
    }
}

impl<T: AxisInt> From<RangeTo<T>> for Slice {
    #[inline]
    fn from(range: RangeTo<T>) -> Self {
        Self::new(None, Some(range.end.to_isize()), 1)
    }
}

impl<T: AxisInt> From<Range<T>> for Slice {
    #[inline]
    fn from(range: Range<T>) -> Self {
        Self::new(Some(range.start.to_isize()), Some(range.end.to_isize()), 1)
    }
}

impl<T: AxisInt> From<RangeToInclusive<T>> for Slice {
    #[inline]
    fn from(range: RangeToInclusive<T>) -> Self {
        Self { includes_stop: true, ..Self::from(..range.end) }
    }
}

impl<T: AxisInt> From<RangeInclusive<T>> for Slice {
    #[inline]
    fn from(range: RangeInclusive<T>) -> Self {
        Self { includes_stop: true, ..Self::from(*range.start()..*range.end()) }
    }
}

/// One item of a basic index, the kind that gives a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SliceItem {
    /// Picks one position, and removes the axis.
    Index(isize),
    /// Keeps part of an axis.
    Slice(Slice),
    /// Inserts an axis of length one.
    NewAxis,
    /// Stands for all the axes that no other item takes.
    Ellipsis,
}

impl<T: Into<Slice>> From<T> for SliceItem {
    #[inline]
    fn from(slice: T) -> Self {
        Self::Slice(slice.into())
    }
}
