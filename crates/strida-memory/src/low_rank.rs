//! Headers of up to four axes, none of them empty.
//!
//! The general way fills a [`Layout`], loops over it for each flag, and moves it several times. For
//! slices, transposes, reshapes and new arrays of a few axes, that takes several times as long as the
//! arithmetic. Here the number of axes is a constant, so the loops unroll, and each field is written
//! once. For any other case, errors included, a function gives `None` and leaves the header alone.

use core::array::from_fn;
use core::hint::select_unpredictable;

use strida_dtype::DType;
use strida_layout::{Layout, Order, SliceItem};

use crate::Transform;
use crate::header::{Flags, Header};

const MAX_RANK: usize = 4;

/// Applies a basic index without new axes, a transpose, or a reshape in C order.
#[inline(always)]
pub(crate) fn transform(header: &mut Header, transform: &Transform<'_>) -> Option<()> {
    let (mut axes, layout) = (Axes::default(), &header.layout);
    let offset = match *transform {
        Transform::Slice(items) => axes.slice(layout, items)?,
        Transform::Transpose => axes.transpose(layout).map(|()| 0)?,
        // The same shape keeps its strides, even those of axes of length 1.
        Transform::Reshape(shape, Order::C)
            if header.flags.c_contiguous() && shape != layout.shape() =>
        {
            (axes.pack(shape, header.dtype.itemsize())? == header.size).then_some(0)?
        }
        _ => return None,
    };
    let first = header.ptr.wrapping_offset(offset);
    match axes.ndim {
        0 => update::<0>(header, &axes, first),
        1 => update::<1>(header, &axes, first),
        2 => update::<2>(header, &axes, first),
        3 => update::<3>(header, &axes, first),
        4 => update::<4>(header, &axes, first),
        _ => None,
    }
}

/// Gives `header` the `N` axes, from `first` on. Each rank writes its own fields, since merging them
/// first would take a trip through memory.
#[inline(always)]
fn update<const N: usize>(header: &mut Header, axes: &Axes, first: *mut u8) -> Option<()> {
    let (layout, size, flags) = axes.describe_rank::<N>(first, &header.dtype, header.access())?;
    (header.ptr, header.size, header.flags) = (first, size, flags);
    if header.layout.ndim() > MAX_RANK {
        release(&mut header.layout);
    }
    // A layout of few axes owns no memory.
    core::mem::forget(core::mem::replace(&mut header.layout, layout));
    Some(())
}

#[cold]
fn release(layout: &mut Layout) {
    *layout = Layout::scalar();
}

/// The layout and flags of an aligned allocation that has exactly the elements of `shape`, if that
/// has at most two axes.
#[inline(always)]
pub(crate) fn dense_matrix(
    shape: &[usize],
    itemsize: usize,
    order: Order,
    access: u8,
) -> Option<(Layout, Flags)> {
    let (step, flags) = (itemsize as isize, |c, f| Flags::new(c, f, true, access));
    match *shape {
        [] => Some((Layout::scalar(), flags(true, true))),
        [len @ (1..)] if step > 0 => Some((Layout::new(&[len], &[step]).ok()?, flags(true, true))),
        [rows @ (1..), columns @ (1..)] if step > 0 => {
            let (by_column, is_vector) = (order == Order::F, rows == 1 || columns == 1);
            let strides = if by_column {
                [step, step * rows as isize]
            } else {
                [step * columns as isize, step]
            };
            Some((
                Layout::new(&[rows, columns], &strides).ok()?,
                flags(is_vector || !by_column, is_vector || by_column),
            ))
        }
        _ => None,
    }
}

#[derive(Default)]
pub(crate) struct Axes {
    ndim: usize,
    shape: [usize; MAX_RANK],
    strides: [isize; MAX_RANK],
}

impl Axes {
    #[inline(always)]
    fn push(&mut self, len: usize, stride: isize) -> Option<()> {
        // With constant indices only, the axes can stay in registers.
        for axis in 0..MAX_RANK {
            let is_next = axis == self.ndim;
            self.shape[axis] = select_unpredictable(is_next, len, self.shape[axis]);
            self.strides[axis] = select_unpredictable(is_next, stride, self.strides[axis]);
        }
        self.ndim += 1;
        (len > 0).then_some(())
    }

    /// The axes of `layout.slice(items)`. Returns the offset of the first element.
    #[inline(always)]
    fn slice(&mut self, layout: &Layout, items: &[SliceItem]) -> Option<isize> {
        match (layout.shape(), layout.strides()) {
            (&[len], &[stride]) => self.slice_axes(&[len], &[stride], items),
            (&[rows, columns], &[down, across]) => {
                self.slice_axes(&[rows, columns], &[down, across], items)
            }
            (shape, strides) => self.slice_axes(shape, strides, items),
        }
    }

    #[inline(always)]
    fn slice_axes(
        &mut self,
        shape: &[usize],
        strides: &[isize],
        items: &[SliceItem],
    ) -> Option<isize> {
        (items.len() <= shape.len()).then_some(())?;
        let ([first, rest @ ..], strides) = (shape, &strides[..shape.len()]) else { return None };
        // The compiler would not unroll a loop over the first two.
        let mut offset = self.slice_axis(*first, strides[0], items.first())?;
        if let [second, ..] = rest {
            offset += self.slice_axis(*second, strides[1], items.get(1))?;
        }
        for axis in 2..shape.len() {
            offset += self.slice_axis(shape[axis], strides[axis], items.get(axis))?;
        }
        Some(offset)
    }

    #[inline(always)]
    fn slice_axis(&mut self, len: usize, stride: isize, item: Option<&SliceItem>) -> Option<isize> {
        let start = match item {
            Some(&SliceItem::Index(index)) => {
                let index = if index < 0 { len.wrapping_add_signed(index) } else { index as usize };
                (index < len).then_some(index)?
            }
            Some(SliceItem::Slice(slice)) => {
                let (start, count, step) = slice.resolve(len).ok()?;
                self.push(count, stride.wrapping_mul(step)).map(|()| start)?
            }
            Some(_) => return None,
            None => self.push(len, stride).map(|()| 0)?,
        };
        Some(start as isize * stride)
    }

    /// The axes of `layout.transposed()`.
    #[inline(always)]
    fn transpose(&mut self, layout: &Layout) -> Option<()> {
        for axis in (0..layout.ndim()).rev() {
            self.push(layout.shape()[axis], layout.strides()[axis])?;
        }
        Some(())
    }

    /// The axes of `shape` with no gaps, in C order. Returns the number of elements.
    #[inline(always)]
    pub(crate) fn pack(&mut self, shape: &[usize], itemsize: usize) -> Option<usize> {
        let mut size = 1_usize;
        for axis in (0..MAX_RANK).rev() {
            let Some(&len) = shape.get(axis) else { continue };
            (self.shape[axis], self.strides[axis]) = (len, (size * itemsize) as isize);
            size = size.checked_mul(len)?;
            isize::try_from(size.checked_mul(itemsize)?).ok()?;
        }
        self.ndim = shape.len();
        (size > 0 && self.ndim <= MAX_RANK).then_some(size)
    }

    /// The layout, the number of elements and the flags, if the first element is at `first`.
    #[inline(always)]
    pub(crate) fn describe(
        &self,
        first: *mut u8,
        dtype: &DType,
        access: u8,
    ) -> Option<(Layout, usize, Flags)> {
        match self.ndim {
            0 => self.describe_rank::<0>(first, dtype, access),
            1 => self.describe_rank::<1>(first, dtype, access),
            2 => self.describe_rank::<2>(first, dtype, access),
            3 => self.describe_rank::<3>(first, dtype, access),
            4 => self.describe_rank::<4>(first, dtype, access),
            _ => None,
        }
    }

    #[inline(always)]
    fn describe_rank<const N: usize>(
        &self,
        first: *mut u8,
        dtype: &DType,
        access: u8,
    ) -> Option<(Layout, usize, Flags)> {
        let (itemsize, alignment) = (dtype.itemsize(), dtype.alignment());
        let (mut c, mut f) = ((true, itemsize), (true, itemsize));
        let (mut size, mut address_bits) = (1, first.addr());
        for axis in 0..N {
            c = self.adjoins(N - 1 - axis, c);
            f = self.adjoins(axis, f);
            size *= self.shape[axis];
            address_bits |= if self.shape[axis] > 1 { self.strides[axis] as usize } else { 0 };
        }
        let (shape, strides): ([usize; N], [isize; N]) =
            (from_fn(|axis| self.shape[axis]), from_fn(|axis| self.strides[axis]));
        let flags = Flags::new(c.0, f.0, address_bits & (alignment - 1) == 0, access);
        Some((Layout::new(&shape, &strides).ok()?, size, flags))
    }

    /// Extends a run without gaps by `axis`. A run is whether it still holds, and its bytes.
    #[inline(always)]
    fn adjoins(&self, axis: usize, (holds, bytes): (bool, usize)) -> (bool, usize) {
        let (len, stride) = (self.shape[axis], self.strides[axis]);
        (holds & ((len == 1) | (stride == bytes as isize)), bytes.wrapping_mul(len))
    }
}
