//! An index with arrays in it, reduced to a sum of terms.
//!
//! Integers and slices make a view. Each index array, and each mask by way of its true positions,
//! becomes a [`IndexArray`] over some of that view's axes; the axes that are left form the *sub-array*.
//! The terms broadcast together to the *outer* shape, and at each of its positions the sum of their
//! offsets says where one sub-array starts.

use alloc::string::ToString;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{Result, ensure, err};
use strida_iter::raw::{Place, axes_in_memory_order};
use strida_layout::{Dims, Layout, MAX_DIMS, Shape, Slice, SliceItem};
use strida_layout::{broadcast_shapes, checked_size};
use strida_memory::Operand;

use crate::Entry;
use crate::counted::CountedMask;
use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::index_array::IndexArray;

pub(crate) type IndexArrays<'a> = SmallVec<[IndexArray<'a>; 2]>;

#[derive(Clone, Debug)]
pub(crate) struct Advanced<'a> {
    /// The offset that the integers and slices add.
    pub(crate) offset: isize,
    pub(crate) terms: IndexArrays<'a>,
    pub(crate) sub: Layout,
    /// The result's shape: the sub-array's, with the outer axes put in at `outer_axes`.
    pub(crate) shape: Shape,
    pub(crate) outer_axes: core::ops::Range<usize>,
}

impl<'a> Advanced<'a> {
    /// The terms must broadcast to `outer`, whose axes go before axis `place` of the sub-array.
    pub(crate) fn new(
        (offset, sub): (isize, Layout),
        terms: IndexArrays<'a>,
        outer: &[usize],
        place: usize,
    ) -> Result<Self> {
        let (before, after) = sub.shape().split_at(place);
        let shape: Shape = before.iter().chain(outer).chain(after).copied().collect();
        let ndim = shape.len();
        ensure!(
            ndim <= MAX_DIMS,
            Index,
            "the index would give {ndim} dimensions, but the most is {MAX_DIMS}"
        );
        checked_size(&shape)?;
        Ok(Self { offset, terms, sub, shape, outer_axes: place..place + outer.len() })
    }

    /// One term, whose axes go before axis `place` of the sub-array.
    pub(crate) fn single(term: IndexArray<'a>, sub: Layout, place: usize) -> Result<Self> {
        let outer = Shape::from(term.indices.shape());
        Self::new((0, sub), IndexArrays::from_iter([term]), &outer, place)
    }

    /// Positions in all of `layout`, counted in C order.
    pub(crate) fn flat(
        layout: &Layout,
        indices: CowOperand<'a>,
        mode: crate::Mode,
    ) -> Result<Self> {
        let term = IndexArray::new(indices, Flattened::new(layout.shape(), layout.strides()), 0)?;
        Self::single(term.with_mode(mode), Layout::scalar(), 0)
    }

    /// Prepares [simplified](Entry::simplified) entries.
    pub(crate) fn parse(layout: &Layout, entries: &[Entry<'a>]) -> Result<Self> {
        let (offset, view) = layout.slice(&view_items(entries))?;
        let skipped = layout.ndim() - entries.iter().map(|entry| entry.axes()).sum::<usize>();
        let (mut terms, mut bools) = (IndexArrays::new(), Dims::<[usize; 1]>::new());
        let (mut kept, mut place) = (Dims::<usize>::new(), None);
        // The next axis of the array, and of the view.
        let (mut axis, mut seen) = (0, 0);
        for &entry in entries {
            let used = if matches!(entry, Entry::Ellipsis) { skipped } else { entry.axes() };
            match entry {
                Entry::Array(array) => {
                    terms.push(array_term(layout, array, axis)?);
                    seen += used;
                }
                Entry::Bool(truth) => bools.push([usize::from(truth)]),
                Entry::Integer(_) => {}
                Entry::Slice(_) | Entry::Ellipsis | Entry::NewAxis => {
                    let axes = if matches!(entry, Entry::NewAxis) { 1 } else { used };
                    kept.extend(seen..seen + axes);
                    seen += axes;
                }
            }
            if is_advanced(&entry) {
                place.get_or_insert(kept.len());
            }
            axis += used;
        }
        kept.extend(seen..view.ndim());
        let shapes = terms.iter().map(|term| term.indices.shape());
        let outer = outer_shape(shapes.chain(bools.iter().map(|shape| &shape[..])))?;
        let place = place.filter(|_| are_adjacent(entries)).unwrap_or(0);
        Self::new((offset, axes_of(&view, kept.iter().copied())?), terms, &outer, place)
    }

    pub(crate) fn outer(&self) -> &[usize] {
        &self.shape[self.outer_axes.clone()]
    }

    /// The outer axes, outermost first. As in NumPy, single elements follow the order that the
    /// index arrays have in memory, and larger sub-arrays C order.
    pub(crate) fn outer_order(&self) -> Dims<usize> {
        if self.sub.size() != 1 || self.outer_axes.len() <= 1 {
            return (0..self.outer_axes.len()).collect();
        }
        let places: SmallVec<[Place<'_>; 2]> =
            self.terms.iter().map(|term| Place::from(&*term.indices)).collect();
        axes_in_memory_order(self.outer_axes.len(), &places)
    }

    /// The layout that NumPy gives the result: whole sub-arrays, each in the order of its source,
    /// follow each other in `outer_order`.
    pub(crate) fn result_layout(&self, outer_order: &[usize], itemsize: usize) -> Result<Layout> {
        let (start, count) = (self.outer_axes.start, self.outer_axes.len());
        let inner = self.sub.axes_by_stride();
        let inner = inner.iter().map(|&axis| if axis < start { axis } else { axis + count });
        let axes: Dims<usize> = outer_order.iter().map(|axis| start + axis).chain(inner).collect();
        Ok(Layout::permuted(&self.shape, itemsize, &axes)?)
    }

    /// Splits a layout of the result's shape into its outer axes and those of the sub-array.
    pub(crate) fn split(&self, layout: &Layout) -> Result<(Layout, Layout)> {
        let inner = (0..layout.ndim()).filter(|axis| !self.outer_axes.contains(axis));
        Ok((axes_of(layout, self.outer_axes.clone())?, axes_of(layout, inner)?))
    }
}

/// The layout of some of the axes of another, in the order given.
pub(crate) fn axes_of(layout: &Layout, axes: impl Iterator<Item = usize>) -> Result<Layout> {
    let (shape, strides): (Dims<usize>, Dims<isize>) =
        axes.map(|axis| (layout.shape()[axis], layout.strides()[axis])).unzip();
    Ok(Layout::new(&shape, &strides)?)
}

/// The basic index that keeps whole the axes that arrays index.
fn view_items(entries: &[Entry<'_>]) -> SmallVec<[SliceItem; 6]> {
    let mut items = SmallVec::new();
    for &entry in entries {
        match entry.basic() {
            Some(item) => items.push(item),
            None => items.extend((0..entry.axes()).map(|_| SliceItem::Slice(Slice::FULL))),
        }
    }
    items
}

/// Whether the entry has a say in where the outer axes go. An integer has.
fn is_advanced(entry: &Entry<'_>) -> bool {
    matches!(entry, Entry::Integer(_) | Entry::Bool(_) | Entry::Array(_))
}

/// Whether the advanced entries stand together. If not, the outer axes come first.
fn are_adjacent(entries: &[Entry<'_>]) -> bool {
    let mut after = entries.iter().map(is_advanced).skip_while(|&is| !is).skip_while(|&is| is);
    !after.any(|is| is)
}

fn array_term<'a>(layout: &Layout, array: &'a Operand, axis: usize) -> Result<IndexArray<'a>> {
    let axes = axis..axis + Entry::Array(array).axes();
    let along = Flattened::new(&layout.shape()[axes.clone()], &layout.strides()[axes.clone()]);
    if !array.dtype().holds::<bool>() {
        return IndexArray::new(CowOperand::Borrowed(array), along, axis);
    }
    for (axis, &given) in axes.zip(array.shape()) {
        let len = layout.shape()[axis];
        // NumPy lets an axis of length 0 pass, which selects nothing anyway.
        ensure!(
            given == len || given == 0,
            Index,
            "boolean index did not match indexed array along axis {axis}; size of axis is {len} \
             but size of corresponding boolean axis is {given}"
        );
    }
    IndexArray::new(CountedMask::new(array)?.positions()?.into(), along, axis)
}

fn outer_shape<'s>(shapes: impl Iterator<Item = &'s [usize]> + Clone) -> Result<Shape> {
    broadcast_shapes(shapes.clone()).map_err(|error| {
        if error.kind() != strida_layout::LayoutErrorKind::Broadcast {
            return error.into();
        }
        let shapes: Vec<_> = shapes.map(|shape| Shape::from(shape).to_string()).collect();
        err!(
            Index,
            "shape mismatch: indexing arrays could not be broadcast together with shapes {}",
            shapes.join(" ")
        )
    })
}
