//! New arrays that are written part by part, and so need not be cleared first.
//!
//! The memory starts uninitialised, and is reached only through [`Unwritten`], which cannot be read.
//! Splitting one gives disjoint parts, and assigning consumes one, so no element is counted twice.
//! The array is therefore initialised once the count of assigned elements reaches its size.

use core::cell::Cell;
use core::fmt;

use strida_dtype::{ensure, err};
use strida_iter::raw::{Copier, OneBlock};
use strida_kernel::Strided;
use strida_layout::{Layout, Shape, normalize_axis};
use strida_memory::{OperandView, OwnedOperand};
use strida_ufunc::reporting;

use crate::{Array, ArrayRef, AxisInt, Casting, DType, Integers, Result, Scalar, ViewMut};

/// The nanoseconds that copying an element takes.
const COPY_COST: f32 = 0.15;

/// A part of an array that is still to be written. See [`Array::from_parts`].
#[must_use = "every part must be assigned"]
pub struct Unwritten<'a> {
    view: ViewMut<'a>,
    /// The number of elements of the whole array that have been assigned.
    assigned: &'a Cell<usize>,
}

impl<'a> Unwritten<'a> {
    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.view.shape()
    }

    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> &DType {
        self.view.dtype()
    }

    /// The parts before and from `index` along `axis`.
    #[inline]
    pub fn split_at(self, axis: impl AxisInt, index: usize) -> Result<(Self, Self)> {
        let (before, after) = self.view.split_at(axis, index)?;
        let assigned = self.assigned;
        Ok((Self { view: before, assigned }, Self { view: after, assigned }))
    }

    /// The same elements, in C order, with another shape. It is an error if no strides reach them.
    pub fn into_reshape(self, shape: impl Integers) -> Result<Self> {
        Ok(Self { view: self.view.into_reshape(shape)?, assigned: self.assigned })
    }

    /// Writes `value`, which is broadcast, and cast unsafely.
    pub fn assign(mut self, value: &ArrayRef) -> Result<()> {
        strida_iter::copy(self.view.operand_mut(), value.operand(), Casting::Unsafe)?;
        self.assigned.set(self.assigned.get() + self.view.size());
        Ok(())
    }

    /// Writes [`Scalar::zeroed`] throughout, and gives the part as a view.
    ///
    /// A small part is then still in the cache when its real values are scattered over it.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![7, 8, 9];
    /// a.assign_parts(|all| all.cleared()?.set(s![1], 5))?;
    /// assert_eq!(a, array![0, 5, 0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn cleared(mut self) -> Result<ViewMut<'a>> {
        if self.dtype().is_plain() && self.view.flags().c_contiguous() {
            self.view.operand().check_writeable()?;
            let len = self.view.size() * self.view.itemsize();
            // SAFETY: these are the adjacent bytes of plain elements, which the view may write.
            unsafe { self.view.as_ptr().cast_mut().write_bytes(0, len) };
        } else {
            let blank = Scalar::zeroed(self.dtype().clone())?;
            let blank = OperandView::from_item(blank.as_item());
            strida_iter::copy(self.view.operand_mut(), &blank, Casting::No)?;
        }
        self.assigned.set(self.assigned.get() + self.view.size());
        Ok(self.view)
    }

    /// Writes `parts` one after another along `axis`, which they fill. Each is cast unsafely.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let (mut whole, left, right) = (strida::zeros((2, 2), "i4")?, array![[1], [3]], array![[2], [4]]);
    /// whole.assign_parts(|all| all.assign_along(1, &[&left, &right]))?;
    /// assert_eq!(whole, array![[1, 2], [3, 4]]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn assign_along(mut self, axis: impl AxisInt, parts: &[&ArrayRef]) -> Result<()> {
        let axis = normalize_axis(axis.to_isize(), self.view.ndim())?;
        self.join(axis, parts)?;
        self.assigned.set(self.assigned.get() + self.view.size());
        Ok(())
    }

    fn join(&mut self, axis: usize, parts: &[&ArrayRef]) -> Result<()> {
        let (shape, dtype) = (Shape::from(self.shape()), self.dtype().clone());
        // Between dense arrays of one dtype, a part is one run of bytes for each outer position.
        let rows: usize = shape[..axis].iter().product();
        let step = shape[axis + 1..].iter().product::<usize>() * dtype.itemsize();
        let is_dense = self.view.flags().c_contiguous() && dtype.is_plain() && !dtype.has_parts();
        let mut start = 0_usize;
        for part in parts {
            let has_length = |at: usize| at == axis || part.shape()[at] == shape[at];
            let fits = part.ndim() == shape.len() && (0..shape.len()).all(has_length);
            let end = fits.then(|| start + part.shape()[axis]).filter(|&end| end <= shape[axis]);
            let end = end.ok_or_else(|| {
                let own = Shape::from(part.shape());
                err!(
                    Shape,
                    "shape {own} does not fit into {shape} from {start} on along axis {axis}"
                )
            })?;
            let is_alike = is_dense && part.flags().c_contiguous() && part.dtype().is(&dtype);
            if is_alike && OneBlock::admits(part.size(), COPY_COST) {
                let (first, run) = (self.view.operand_mut().as_mut_ptr()?, (end - start) * step);
                let to = Strided::dense(first.wrapping_add(start * step), 1, shape[axis] * step);
                // SAFETY: both have `rows` runs of that many plain bytes, and this part of the target
                // is borrowed mutably (invariants 1 and 4).
                unsafe {
                    match rows {
                        1 => to.ptr.copy_from_nonoverlapping(part.as_ptr(), run),
                        _ => Copier::of(&DType::of::<u8>()).run(
                            Strided::dense(part.as_ptr(), 1, run),
                            to,
                            run,
                            rows,
                        ),
                    }
                }
            } else {
                let mut slot = self.view.slice_axis_mut(axis, start..end)?;
                strida_iter::copy(slot.operand_mut(), part.operand(), Casting::Unsafe)?;
            }
            start = end;
        }
        let len = shape[axis];
        ensure!(
            start == len,
            Shape,
            "the parts fill {start} of the {len} places along axis {axis}"
        );
        Ok(())
    }
}

impl fmt::Debug for Unwritten<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Unwritten({} of {})", self.view.layout(), self.dtype())
    }
}

impl Array {
    /// A new array that `write` splits into parts and assigns, which saves clearing it first.
    ///
    /// `layout` has no gaps and no negative strides. It is an error if an element is left out.
    ///
    /// ```
    /// use strida::{prelude::*, raw::Layout};
    ///
    /// let (layout, dtype) = (Layout::contiguous(&[5], 1, Order::C)?, DType::of::<u8>());
    /// let joined = Array::from_parts(layout.clone(), &dtype, |whole| {
    ///     let (head, tail) = whole.split_at(0, 2)?;
    ///     head.assign(&array![1, 2])?;
    ///     tail.assign(&array![9])
    /// })?;
    /// assert_eq!(joined, array![1, 2, 9, 9, 9]);
    /// assert!(Array::from_parts(layout, &dtype, |_| Ok(())).is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn from_parts(
        layout: Layout,
        dtype: &DType,
        write: impl FnOnce(Unwritten<'_>) -> Result<()>,
    ) -> Result<Self> {
        check_dense(&layout, dtype)?;
        // SAFETY: the layout is dense. `assign_parts` reads no element, and fails unless it wrote all
        // of them; the array is then dropped unread (invariant 2).
        let mut array = Self(unsafe { OwnedOperand::uninit(layout, dtype.clone())? });
        array.assign_parts(write)?;
        Ok(array)
    }
}

fn check_dense(layout: &Layout, dtype: &DType) -> Result<()> {
    let (itemsize, bytes) = (dtype.itemsize(), layout.size().saturating_mul(dtype.itemsize()));
    let is_dense = layout.is_c_contiguous(itemsize)
        || layout.extent(itemsize) == (0..bytes as isize) && !layout.may_self_overlap(itemsize);
    ensure!(is_dense, Value, "a new array of {dtype} cannot have {layout}, which is not dense");
    ensure!(dtype.sub_array().is_none(), DType, "elements cannot be of the subarray dtype {dtype}");
    Ok(())
}

impl ArrayRef {
    /// Overwrites this array as [`Array::from_parts`] writes a new one.
    pub fn assign_parts(&mut self, write: impl FnOnce(Unwritten<'_>) -> Result<()>) -> Result<()> {
        let (size, assigned) = (self.size(), Cell::new(0));
        reporting("cast", || write(Unwritten { view: self.view_mut(), assigned: &assigned }))?;
        let count = assigned.get();
        ensure!(count == size, Value, "only {count} of the {size} elements were assigned");
        Ok(())
    }
}
