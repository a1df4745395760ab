//! The borrowed form of every array, with its basic properties.

use alloc::borrow::ToOwned;
use strida_layout::Layout;
use strida_memory::Operand;
use strida_ufunc::reporting;

use crate::{Array, Casting, DType, Flags, IntoDType, Order, Result, View, ViewMut, backend};

/// An N-dimensional array behind a reference: what `str` is to `String`.
///
/// [`Array`], [`View`] and [`ViewMut`] all dereference to it, so a function that takes `&ArrayRef`
/// or `&mut ArrayRef` accepts any of them and needs no generics.
#[repr(transparent)]
pub struct ArrayRef(Operand);

impl ArrayRef {
    /// Sees an engine operand as an array.
    #[inline]
    pub fn from_operand(operand: &Operand) -> &Self {
        // SAFETY: `ArrayRef` is a transparent wrapper.
        unsafe { &*(core::ptr::from_ref(operand) as *const Self) }
    }

    /// Sees an engine operand as an array, for writing.
    #[inline]
    pub fn from_operand_mut(operand: &mut Operand) -> &mut Self {
        // SAFETY: `ArrayRef` is a transparent wrapper.
        unsafe { &mut *(core::ptr::from_mut(operand) as *mut Self) }
    }

    /// The engine's view of this array. The backends are installed by the time it returns.
    #[inline]
    pub fn operand(&self) -> &Operand {
        backend::prepare();
        &self.0
    }

    /// As [`operand`](Self::operand), for writing.
    #[inline]
    pub fn operand_mut(&mut self) -> &mut Operand {
        backend::prepare();
        &mut self.0
    }

    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// The step along each axis, in bytes.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        self.0.strides()
    }

    /// The shape and strides together.
    #[inline]
    pub fn layout(&self) -> &Layout {
        self.0.layout()
    }

    /// The number of axes.
    #[inline]
    pub fn ndim(&self) -> usize {
        self.0.ndim()
    }

    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> &DType {
        self.0.dtype()
    }

    /// The size of one element, in bytes.
    #[inline]
    pub fn itemsize(&self) -> usize {
        self.0.itemsize()
    }

    /// The bytes that a copy of the elements would take.
    pub fn nbytes(&self) -> usize {
        self.size().saturating_mul(self.itemsize())
    }

    /// Whether the array is contiguous, aligned, writeable, and owns its data.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.0.flags()
    }

    /// Sets or clears the writeable flag. It cannot be set on memory that may not be written.
    pub fn set_writeable(&mut self, writeable: bool) -> Result<()> {
        self.0.set_writeable(writeable)
    }

    /// The address of the first element.
    #[inline]
    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }

    /// A read-only view of the whole array.
    #[inline]
    pub fn view(&self) -> View<'_> {
        self.0.view().into()
    }

    /// A view of the whole array, for writing.
    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_> {
        self.0.view_mut().into()
    }

    /// A copy in C order.
    pub fn copy(&self) -> Result<Array> {
        self.copy_in(Order::C)
    }

    /// A copy in the given memory order.
    pub fn copy_in(&self, order: Order) -> Result<Array> {
        strida_iter::duplicate(self.operand(), order).map(Array::from)
    }

    /// A copy with another dtype, in the same memory order. Any cast that exists is allowed.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![-2.9, 0.5, 257.0];
    /// assert_eq!(a.astype("int16")?.to_vec::<i16>()?, [-2, 0, 257]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn astype(&self, dtype: impl IntoDType) -> Result<Array> {
        self.astype_with(dtype, Order::K, Casting::Unsafe)
    }

    /// As [`astype`](Self::astype), with a memory order and a casting level.
    pub fn astype_with(
        &self,
        dtype: impl IntoDType,
        order: Order,
        casting: Casting,
    ) -> Result<Array> {
        self.cast(&dtype.into_dtype()?, order, casting)
    }

    fn cast(&self, dtype: &DType, order: Order, casting: Casting) -> Result<Array> {
        reporting("cast", || strida_iter::cast(self.operand(), dtype, order, casting))
            .map(Array::from)
    }
}

impl AsRef<ArrayRef> for ArrayRef {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// Whether the shapes and all the elements are equal, as [`array_equal`](crate::array_equal) tells.
/// The dtypes may differ, and NaN equals nothing. NumPy's `==` is [`equal`](ArrayRef::equal).
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(array![[1, 2], [3, 4]].t(), array![[1.0, 3.0], [2.0, 4.0]]);
/// assert_ne!(array![1, 1], array![1]);
/// ```
impl<R: AsRef<ArrayRef> + ?Sized> PartialEq<R> for ArrayRef {
    #[track_caller]
    fn eq(&self, other: &R) -> bool {
        crate::operators::unwrap(crate::array_equal(self, other.as_ref()))
    }
}

/// A copy in the same memory order. It panics if the allocation fails.
impl ToOwned for ArrayRef {
    type Owned = Array;

    fn to_owned(&self) -> Array {
        self.copy_in(Order::K).unwrap_or_else(|error| panic!("{error}"))
    }
}
