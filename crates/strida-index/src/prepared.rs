//! Classifies an index, and sends it down its path.

use alloc::boxed::Box;

use smallvec::SmallVec;
use strida_dtype::{Casting, Item, Result, ensure};
use strida_iter::duplicate;
use strida_layout::{Layout, Order, Shape, SliceItem, normalize_index};
use strida_memory::{Operand, OperandView, OperandViewMut, OwnedOperand};

use crate::advanced::{Advanced, IndexArrays};
use crate::counted::CountedMask;
use crate::moves::Direction;
use crate::{Entry, Walk, mask, one_array};

/// The way that an index is carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// An integer for each axis: one element.
    Scalar,
    /// Integers, slices, new axes and an ellipsis: a view.
    View,
    /// One mask of the array's own shape.
    Mask,
    /// One index array that can be walked with a single stride, and no axis left over.
    OneArray,
    /// Index arrays and masks that leave no axis over: elements move one by one.
    Arrays,
    /// Index arrays and masks with axes left over: whole sub-arrays move at once.
    Subarrays,
}

/// What an index selects.
#[derive(Debug)]
#[non_exhaustive]
pub enum Selection<'a> {
    /// One element, from [`Path::Scalar`].
    Scalar(Item<'a>),
    /// Some of the operand's own memory, from [`Path::View`].
    View(OperandView<'a>),
    /// A copy, from every other path.
    Copy(OwnedOperand),
}

impl Selection<'_> {
    /// The elements in memory of their own. A scalar has no axes.
    pub fn into_owned(self) -> Result<OwnedOperand> {
        match self {
            Self::Scalar(item) => duplicate(&OperandView::from_item(item), Order::C),
            Self::View(view) => duplicate(&view, Order::K),
            Self::Copy(copy) => Ok(copy),
        }
    }
}

/// An index that has been checked against a layout and classified.
///
/// It serves any operand with that layout. The values in index arrays are checked when it runs.
#[derive(Clone, Debug)]
pub struct Prepared<'i> {
    layout: Layout,
    plan: Plan<'i>,
}

#[derive(Clone, Debug)]
enum Plan<'i> {
    Scalar(isize),
    View(isize, Layout),
    Mask(&'i Operand),
    /// An index array that [suits](one_array::suits) a look-up.
    OneArray(&'i Operand),
    Advanced(Box<Advanced<'i>>),
}

/// `source[index]`. Scalars, and views of up to four axes, allocate nothing.
#[inline]
pub fn get<'a>(source: &'a Operand, index: &[Entry<'_>]) -> Result<Selection<'a>> {
    // SAFETY: the plan is for this layout (invariant 1).
    unsafe { Plan::new(source.layout(), index)?.get(source) }
}

/// `target[index] = value`.
///
/// The value is broadcast, and cast unsafely. Where an index repeats, the last value in C order
/// stays. The value and the index may overlap the target, and are read as they were before the
/// call. A bad index or shape writes nothing.
#[inline]
pub fn set(target: &mut Operand, index: &[Entry<'_>], value: &Operand) -> Result<()> {
    target.check_writeable()?;
    // SAFETY: the plan is for this layout (invariant 1).
    unsafe { Plan::new(target.layout(), index)?.set(target, value) }
}

impl<'i> Prepared<'i> {
    /// Prepares `index` for operands with this layout.
    #[inline]
    pub fn new(layout: &Layout, index: &[Entry<'i>]) -> Result<Self> {
        Ok(Self { plan: Plan::new(layout, index)?, layout: layout.clone() })
    }

    /// The path that the index takes.
    pub fn path(&self) -> Path {
        match &self.plan {
            Plan::Scalar(_) => Path::Scalar,
            Plan::View(..) => Path::View,
            Plan::Mask(_) => Path::Mask,
            Plan::OneArray(_) => Path::OneArray,
            Plan::Advanced(index) => match &index.terms[..] {
                _ if index.sub.ndim() > 0 => Path::Subarrays,
                [term] if term.along.stride().is_some() && is_one_run(&term.indices) => {
                    Path::OneArray
                }
                _ => Path::Arrays,
            },
        }
    }

    /// The shape of the result. On [`Path::Mask`] this counts the mask.
    pub fn shape(&self) -> Result<Shape> {
        Ok(match &self.plan {
            Plan::Scalar(_) => Shape::from([]),
            Plan::View(_, layout) => layout.shape().into(),
            Plan::Mask(mask) => [CountedMask::new(mask)?.total()].into(),
            Plan::OneArray(indices) => indices.shape().into(),
            Plan::Advanced(index) => index.shape.clone(),
        })
    }

    /// As [`get`].
    pub fn get<'a>(&self, source: &'a Operand) -> Result<Selection<'a>> {
        self.check_layout(source)?;
        // SAFETY: the layout was checked (invariant 1).
        unsafe { self.plan.get(source) }
    }

    /// As [`set`].
    pub fn set(&self, target: &mut Operand, value: &Operand) -> Result<()> {
        self.check_layout(target)?;
        // SAFETY: the layout was checked (invariant 1).
        unsafe { self.plan.set(target, value) }
    }

    /// The places that the index selects in `target`, on any path. Every index has been checked,
    /// and index arrays that overlap `target` have been copied.
    pub fn walk(&self, target: &Operand) -> Result<Walk<'i>> {
        self.check_layout(target)?;
        let whole = |view| Advanced::new(view, IndexArrays::new(), &[], 0);
        let index = match &self.plan {
            Plan::Scalar(offset) => whole((*offset, Layout::scalar()))?,
            Plan::View(offset, layout) => whole((*offset, layout.clone()))?,
            Plan::Mask(mask) => {
                let positions = CountedMask::new(mask)?.positions()?;
                Advanced::flat(&self.layout, positions.into(), crate::Mode::Raise)?
            }
            Plan::OneArray(indices) => one_array::in_general(&self.layout, indices)?,
            Plan::Advanced(index) => (**index).clone(),
        };
        Walk::new(index, target)
    }

    fn check_layout(&self, operand: &Operand) -> Result<()> {
        let (wanted, given) = (&self.layout, operand.layout());
        ensure!(wanted == given, Shape, "the index was prepared for {wanted}, not for {given}");
        Ok(())
    }
}

fn is_one_run(indices: &Operand) -> bool {
    indices.ndim() <= 1 || indices.flags().c_contiguous() || indices.flags().f_contiguous()
}

impl<'i> Plan<'i> {
    #[inline]
    fn new(layout: &Layout, index: &[Entry<'i>]) -> Result<Self> {
        if let Some(offset) = element_offset(layout, index)? {
            return Ok(Self::Scalar(offset));
        }
        let mut items = SmallVec::<[SliceItem; 8]>::new();
        for entry in index {
            let Some(item) = entry.basic() else { return Self::with_arrays(layout, index) };
            items.push(item);
        }
        let (offset, view) = layout.slice(&items)?;
        Ok(Self::View(offset, view))
    }

    fn with_arrays(layout: &Layout, index: &[Entry<'i>]) -> Result<Self> {
        if let [Entry::Array(array)] = *index {
            if one_array::suits(layout, array) {
                return Ok(Self::OneArray(array));
            }
            if array.dtype().holds::<bool>() && array.shape() == layout.shape() {
                return Ok(Self::Mask(array));
            }
        }
        let entries: SmallVec<[Entry<'i>; 6]> =
            index.iter().map(|entry| entry.simplified()).collect::<Result<_>>()?;
        Ok(match element_offset(layout, &entries)? {
            Some(offset) => Self::Scalar(offset),
            None => Self::Advanced(Box::new(Advanced::parse(layout, &entries)?)),
        })
    }

    /// # Safety
    /// The plan was made for the layout of `source`.
    #[inline]
    unsafe fn get<'a>(&self, source: &'a Operand) -> Result<Selection<'a>> {
        let (at, dtype) =
            (|offset: &isize| source.as_ptr().wrapping_offset(*offset), source.dtype());
        // SAFETY: so it reaches only elements of `source`, which stays borrowed (invariants 1 to 3).
        Ok(unsafe {
            match self {
                Self::Scalar(offset) => Selection::Scalar(Item::from_raw(at(offset), dtype)),
                Self::View(offset, layout) => Selection::View(OperandView::from_raw_parts(
                    at(offset),
                    layout.clone(),
                    dtype.clone(),
                )),
                Self::Mask(mask) => Selection::Copy(mask::select(source, mask)?),
                Self::OneArray(indices) => Selection::Copy(one_array::get(source, indices)?),
                Self::Advanced(index) => Selection::Copy(index.get(source)?),
            }
        })
    }

    /// # Safety
    /// The plan was made for the layout of `target`.
    unsafe fn set(&self, target: &mut Operand, value: &Operand) -> Result<()> {
        let (first, dtype) = (target.as_mut_ptr()?, target.dtype());
        let (offset, layout) = match self {
            Self::Mask(mask) => {
                return mask::set(target, &CountedMask::apart_from(mask, target)?, value);
            }
            Self::OneArray(indices) => return one_array::set(target, indices, value),
            // SAFETY: the caller's promise.
            Self::Advanced(index) => return unsafe { index.set(target, value) },
            Self::View(offset, layout) => (*offset, layout.clone()),
            &Self::Scalar(offset) => {
                ensure!(
                    value.ndim() == 0,
                    Shape,
                    "setting an array element with a sequence of shape {}",
                    Shape::from(value.shape())
                );
                if dtype == value.dtype() && Direction::Scatter.moves_bytes_of(dtype) {
                    // SAFETY: both are one element, and this copy allows them to overlap
                    // (invariants 1 and 4).
                    unsafe { value.as_ptr().copy_to(first.offset(offset), dtype.itemsize()) };
                    return Ok(());
                }
                (offset, Layout::scalar())
            }
        };
        // SAFETY: the view reaches only elements of `target`, which is writeable and stays
        // borrowed (invariants 1 and 4).
        let mut view = unsafe {
            OperandViewMut::from_raw_parts(first.offset(offset), layout, dtype.clone(), true)
        };
        strida_iter::copy(&mut view, value, Casting::Unsafe)
    }
}

/// The offset of the element that `index` names, if it is an integer for each axis.
#[inline]
fn element_offset(layout: &Layout, index: &[Entry<'_>]) -> Result<Option<isize>> {
    if index.len() != layout.ndim() {
        return Ok(None);
    }
    if !index.iter().all(|entry| matches!(entry, Entry::Integer(_))) {
        return Ok(None);
    }
    let mut offset = 0;
    for (axis, (entry, &len)) in index.iter().zip(layout.shape()).enumerate() {
        if let Entry::Integer(index) = *entry {
            offset += normalize_index(index, axis, len)? as isize * layout.strides()[axis];
        }
    }
    Ok(Some(offset))
}
