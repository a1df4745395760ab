//! Iterators that yield views: across an axis, or along it.

use core::iter::FusedIterator;
use core::ops::Range;

use strida_dtype::Result;
use strida_layout::{Dims, Layout, normalize_axis};
use strida_memory::{OperandView, OperandViewMut, Transform};

use super::Cursor;
use crate::place::Place;

/// The sub-arrays at each position of one axis.
#[derive(Clone, Debug)]
pub struct AxisIter<'a> {
    whole: OperandView<'a>,
    axis: usize,
    positions: Range<usize>,
}

impl<'a> AxisIter<'a> {
    /// Steps along `axis` of `whole`.
    pub fn new(whole: OperandView<'a>, axis: isize) -> Result<Self> {
        let axis = normalize_axis(axis, whole.ndim())?;
        Ok(Self { positions: 0..whole.shape()[axis], whole, axis })
    }

    fn at(&self, position: usize) -> OperandView<'a> {
        self.whole
            .transform(&Transform::IndexAxis(self.axis, position as isize))
            .expect("the position is in range")
    }
}

/// The sub-arrays at each position of one axis, for writing.
#[derive(Debug)]
pub struct AxisIterMut<'a> {
    views: AxisIter<'a>,
    writeable: bool,
}

impl<'a> AxisIterMut<'a> {
    /// Steps along `axis` of `whole`.
    pub fn new(whole: OperandViewMut<'a>, axis: isize) -> Result<Self> {
        Ok(Self {
            writeable: whole.flags().writeable(),
            views: AxisIter::new(whole.into_view(), axis)?,
        })
    }

    fn at(&self, position: usize) -> OperandViewMut<'a> {
        let part = self.views.at(position);
        let (first, layout, dtype) =
            (part.as_ptr().cast_mut(), part.layout().clone(), part.dtype().clone());
        // SAFETY: the whole was borrowed exclusively, its elements are distinct if it is writeable
        // (invariant 4), and each position is handed out once.
        unsafe { OperandViewMut::from_raw_parts(first, layout, dtype, self.writeable) }
    }
}

macro_rules! over_positions {
    ($ty:ident => $view:ident, $($positions:ident).+) => {
        impl<'a> Iterator for $ty<'a> {
            type Item = $view<'a>;

            fn next(&mut self) -> Option<Self::Item> {
                self.nth(0)
            }

            fn nth(&mut self, n: usize) -> Option<Self::Item> {
                self.$($positions).+.nth(n).map(|position| self.at(position))
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.$($positions).+.size_hint()
            }
        }

        impl DoubleEndedIterator for $ty<'_> {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.$($positions).+.next_back().map(|position| self.at(position))
            }
        }

        impl ExactSizeIterator for $ty<'_> {}
        impl FusedIterator for $ty<'_> {}
    };
}

over_positions!(AxisIter => OperandView, positions);
over_positions!(AxisIterMut => OperandViewMut, views.positions);

/// The one-dimensional views along one axis, one for each position of the other axes.
#[derive(Clone, Debug)]
pub struct Lanes<'a> {
    whole: OperandView<'a>,
    lane: Layout,
    starts: Cursor,
}

impl<'a> Lanes<'a> {
    /// The lanes along `axis` of `whole`.
    pub fn new(whole: OperandView<'a>, axis: isize) -> Result<Self> {
        let axis = normalize_axis(axis, whole.ndim())?;
        let (mut shape, mut strides) =
            (Dims::from_slice(whole.shape()), Dims::from_slice(whole.strides()));
        let lane = Layout::new(&[shape.remove(axis)], &[strides.remove(axis)])?;
        let others = Layout::new(&shape, &strides)?;
        let starts = Cursor::new(Place { layout: &others, ..Place::from(&*whole) }, &shape);
        Ok(Self { whole, lane, starts })
    }
}

impl<'a> Iterator for Lanes<'a> {
    type Item = OperandView<'a>;

    fn next(&mut self) -> Option<OperandView<'a>> {
        let first = self.starts.next()?;
        // SAFETY: a lane is a part of the whole, which is borrowed for `'a`.
        Some(unsafe {
            OperandView::from_raw_parts(first, self.lane.clone(), self.whole.dtype().clone())
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.starts.size_hint()
    }
}

impl ExactSizeIterator for Lanes<'_> {}
impl FusedIterator for Lanes<'_> {}
