//! The ways to see an operand's memory differently, without a copy.

use strida_dtype::{DType, Result, ensure, err};
use strida_layout::{Layout, Order, Shape, Slice, SliceItem};

use crate::header::{Flags, Header, check_distinct, expand_sub_array};
use crate::low_rank;

/// A view-making step. Each reaches only bytes that its source does, which is why applying one is
/// safe where taking any layout would not be.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Transform<'a> {
    /// Basic indexing: integers, slices, new axes and an ellipsis.
    Slice(&'a [SliceItem]),
    /// One position along an axis, which is removed.
    IndexAxis(usize, isize),
    /// A slice of one axis.
    SliceAxis(usize, Slice),
    /// The axes in reverse order.
    Transpose,
    /// The axes in the given order.
    Permute(&'a [isize]),
    /// Two axes exchanged.
    SwapAxes(isize, isize),
    /// The first axes moved to the places of the second.
    MoveAxes(&'a [isize], &'a [isize]),
    /// New axes of length 1 at these places.
    ExpandDims(&'a [isize]),
    /// These axes of length 1 removed, or all such.
    Squeeze(Option<&'a [isize]>),
    /// These axes reversed.
    Flip(&'a [usize]),
    /// The diagonal at an offset, of two axes.
    Diagonal(isize, isize, isize),
    /// Broadcast to a shape.
    Broadcast(&'a [usize]),
    /// Sliding windows of the given lengths along the given axes.
    Windows(&'a [usize], &'a [isize]),
    /// Another shape. It is an error if that would take a copy.
    Reshape(&'a [usize], Order),
    /// Any shape and strides that stay inside a source that has no gaps.
    Strided(&'a [usize], &'a [isize]),
    /// The same bytes as another dtype. Another item size changes the last axis.
    ///
    /// A record that owns resources can be seen only as one with some of the same fields, by any
    /// names.
    Reinterpret(&'a DType),
    /// The part of each element that has this dtype and starts at this offset: a field, or
    /// half of a complex number. A sub-array dtype adds its axes. Of a record that owns resources,
    /// it must be a field or lie inside a plain one.
    Part(&'a DType, usize),
}

impl Transform<'_> {
    pub(crate) fn may_repeat_elements(&self) -> bool {
        matches!(self, Self::Broadcast(_) | Self::Windows(..) | Self::Strided(..))
    }

    /// Changes the header of an owner. If elements may then overlap, it becomes read-only for good.
    #[inline(always)]
    pub(crate) fn apply_in_place(&self, header: &mut Header) -> Result<()> {
        match low_rank::transform(header, self) {
            Some(()) => Ok(()),
            None => self.replace(header),
        }
    }

    fn replace(&self, header: &mut Header) -> Result<()> {
        *header = self.apply(header, header.access())?;
        if self.may_repeat_elements() && check_distinct(&header.layout, &header.dtype).is_err() {
            header.set_access(header.access() & Flags::OWNS_DATA);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn apply(&self, source: &Header, access: u8) -> Result<Header> {
        let (offset, layout, dtype) = match *self {
            Self::Reinterpret(dtype) => {
                if !(source.dtype.is_plain() && dtype.is_plain()) {
                    let whole = source.dtype.itemsize() == dtype.itemsize();
                    check_private(whole && admits(&source.dtype, dtype, 0), &source.dtype, dtype)?;
                }
                let layout =
                    source.layout.with_itemsize(source.dtype.itemsize(), dtype.itemsize())?;
                let (layout, dtype) = expand_sub_array(layout, dtype)?;
                (0, layout, dtype)
            }
            Self::Part(dtype, offset) => {
                let fits = offset
                    .checked_add(dtype.itemsize())
                    .is_some_and(|end| end <= source.dtype.itemsize());
                ensure!(
                    fits,
                    Value,
                    "{dtype} at offset {offset} does not fit inside {}",
                    source.dtype
                );
                check_private(admits(&source.dtype, dtype, offset), &source.dtype, dtype)?;
                let (layout, dtype) = expand_sub_array(source.layout.clone(), dtype)?;
                (offset as isize, layout, dtype)
            }
            _ => {
                let (offset, layout) = self.rearrange(&source.layout, &source.dtype)?;
                (offset, layout, source.dtype.clone())
            }
        };
        Ok(Header::new(source.ptr.wrapping_offset(offset), layout, dtype, access))
    }

    #[inline]
    fn rearrange(&self, layout: &Layout, dtype: &DType) -> Result<(isize, Layout)> {
        Ok(match *self {
            Self::Slice(items) => layout.slice(items)?,
            Self::IndexAxis(axis, index) => layout.index_axis(axis, index)?,
            Self::SliceAxis(axis, slice) => layout.slice_axis(axis, slice)?,
            Self::Transpose => (0, layout.transposed()),
            Self::Permute(axes) => (0, layout.permute(axes)?),
            Self::SwapAxes(a, b) => (0, layout.swap_axes(a, b)?),
            Self::MoveAxes(from, to) => (0, layout.move_axes(from, to)?),
            Self::ExpandDims(axes) => {
                (0, reshaped(layout, layout.insert_axes(axes)?.shape(), dtype, Order::C)?)
            }
            Self::Squeeze(axes) => (0, layout.squeeze(axes)?),
            Self::Flip(axes) => layout.flip(axes)?,
            Self::Diagonal(offset, a, b) => layout.diagonal(offset, a, b)?,
            Self::Broadcast(shape) => (0, layout.broadcast_to(shape)?),
            Self::Windows(window, axes) => (0, layout.windows(window, axes)?),
            Self::Reshape(shape, order) => (0, reshaped(layout, shape, dtype, order)?),
            Self::Strided(shape, strides) => {
                (0, restrided(layout, Layout::new(shape, strides)?, dtype)?)
            }
            Self::Reinterpret(_) | Self::Part(..) => unreachable!("these change the dtype"),
        })
    }
}

fn reshaped(layout: &Layout, shape: &[usize], dtype: &DType, order: Order) -> Result<Layout> {
    let view = layout.reshape(shape, dtype.itemsize(), order)?;
    view.ok_or_else(|| {
        err!(Shape, "{layout} cannot take shape {} without a copy", Shape::from(shape))
    })
}

/// The bytes between a source's elements may be someone else's, so it must have none.
fn restrided(source: &Layout, wanted: Layout, dtype: &DType) -> Result<Layout> {
    let size = dtype.itemsize();
    ensure!(
        dtype.is_plain(),
        DType,
        "{dtype} owns resources, so it cannot be given arbitrary strides"
    );
    let (have, need) = (source.extent(size), wanted.extent(size));
    let dense = have.len() == source.size().saturating_mul(size) && !source.may_self_overlap(size);
    ensure!(dense, Value, "arbitrary strides need an array with no gaps, not one of {source}");
    let inside = wanted.is_empty() || (have.start <= need.start && need.end <= have.end);
    ensure!(inside, Value, "{wanted} reaches bytes {need:?}, but the array has {have:?}");
    Ok(wanted)
}

/// Storage does not tell apart dtypes that hold one Rust type, so a whole element keeps its dtype.
fn admits(whole: &DType, view: &DType, offset: usize) -> bool {
    whole.storage().can_view_as(view, offset)
        && (whole.is_plain() || whole.has_parts() || whole == view)
}

fn check_private(allowed: bool, from: &DType, to: &DType) -> Result<()> {
    ensure!(
        allowed,
        DType,
        "cannot view {from} as {to}: the bytes of a dtype that owns resources are private"
    );
    Ok(())
}
