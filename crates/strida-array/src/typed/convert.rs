//! From untyped arrays to typed ones, and back.

use strida_dtype::ensure;
use strida_layout::Shape;
use strida_memory::dtype_of;

use crate::{
    Array, ArrayRef, Element, Error, Order, Result, TypedArray, TypedRef, TypedView, TypedViewMut,
    View, ViewMut,
};

/// Checks the dtype, in either byte order, and the rank.
fn check_types<T: Element, const N: usize>(array: &ArrayRef) -> Result<()> {
    let (own, wanted, ndim) = (array.dtype(), dtype_of::<T>()?, array.ndim());
    ensure!(
        own.is(&wanted) || own.native() == wanted && own.native().holds::<T>(),
        DType,
        "the dtype is {own}, not {wanted}; cast with astype first"
    );
    ensure!(
        ndim == N,
        Shape,
        "an array of shape {} has {ndim} axes, not {N}",
        Shape::from(array.shape())
    );
    Ok(())
}

/// Whether references to the elements are `&T`s.
fn is_lendable<T>(array: &ArrayRef) -> bool {
    array.dtype().is_native() && array.layout().is_aligned(array.as_ptr().addr(), align_of::<T>())
}

fn check_view<T: Element, const N: usize>(array: &ArrayRef) -> Result<()> {
    check_types::<T, N>(array)?;
    ensure!(
        is_lendable::<T>(array),
        Value,
        "the elements are byte-swapped or misaligned; `copy()?.into_typed()` mends that"
    );
    Ok(())
}

impl ArrayRef {
    /// A view that knows its element type and rank, which are checked here and never again. It may have
    /// any strides, and its elements must be aligned and in native byte order.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.t().typed::<i32, 2>()?[[2, 0]], 3);
    /// assert!(a.typed::<f64, 2>().is_err() && a.typed::<i32, 1>().is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn typed<T: Element, const N: usize>(&self) -> Result<TypedView<'_, T, N>> {
        self.view().typed()
    }

    /// As [`typed`](Self::typed), for writing.
    pub fn typed_mut<T: Element, const N: usize>(&mut self) -> Result<TypedViewMut<'_, T, N>> {
        self.view_mut().into_typed()
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::typed`], borrowing the memory and not this view.
    pub fn typed<T: Element, const N: usize>(&self) -> Result<TypedView<'a, T, N>> {
        check_view::<T, N>(self)?;
        // SAFETY: that was the check.
        Ok(unsafe { TypedView::new(self.clone()) })
    }
}

impl<'a> ViewMut<'a> {
    /// As [`ArrayRef::typed_mut`], consuming this view.
    pub fn into_typed<T: Element, const N: usize>(self) -> Result<TypedViewMut<'a, T, N>> {
        check_view::<T, N>(&self)?;
        self.0.check_writeable()?;
        // SAFETY: those were the checks.
        Ok(unsafe { TypedViewMut::new(self) })
    }
}

impl Array {
    /// As [`ArrayRef::typed`], consuming this array. It keeps its memory, unless that is read-only,
    /// misaligned or byte-swapped, as a file's may be; then it is copied.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let grid: TypedArray<f64, 2> = strida::ones([2, 3], ">f8")?.into_typed()?;
    /// assert_eq!((grid.shape(), grid[[1, 2]]), ([2, 3], 1.0));
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn into_typed<T: Element, const N: usize>(mut self) -> Result<TypedArray<T, N>> {
        check_types::<T, N>(&self)?;
        if !(is_lendable::<T>(&self) && self.flags().writeable()) {
            self = self.astype_with(T::dtype(), Order::K, crate::Casting::Equiv)?;
            check_view::<T, N>(&self)?;
        }
        // SAFETY: those were the checks, and a new array is writeable.
        Ok(unsafe { TypedArray::new(self) })
    }
}

/// As [`Array::into_typed`].
impl<T: Element, const N: usize> TryFrom<Array> for TypedArray<T, N> {
    type Error = Error;

    fn try_from(array: Array) -> Result<Self> {
        array.into_typed()
    }
}

impl<T, const N: usize> TypedRef<T, N> {
    /// The same array without its types.
    #[inline(always)]
    pub fn untyped(&self) -> &ArrayRef {
        &self.1
    }

    /// An untyped view for writing, which routines such as `sort`, `set` and `out` need.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = TypedArray::from([3, 1, 2]);
    /// a.untyped_mut().sort(0)?;
    /// assert_eq!(a[0], 1);
    /// # Ok::<(), strida::Error>(())
    /// ```
    #[inline]
    pub fn untyped_mut(&mut self) -> ViewMut<'_> {
        self.1.view_mut()
    }

    /// A read-only view of the whole array.
    #[inline(always)]
    pub fn view(&self) -> TypedView<'_, T, N> {
        // SAFETY: these are the same elements.
        unsafe { TypedView::new(self.1.view()) }
    }

    /// A view of the whole array, for writing.
    #[inline(always)]
    pub fn view_mut(&mut self) -> TypedViewMut<'_, T, N> {
        // SAFETY: these are the same elements.
        unsafe { TypedViewMut::new(self.1.view_mut()) }
    }
}

impl<'a, T, const N: usize> TypedView<'a, T, N> {
    /// As [`TypedRef::view`], borrowing the memory and not this view.
    #[inline(always)]
    pub fn view(&self) -> TypedView<'a, T, N> {
        self.clone()
    }
}

impl<'a, T, const N: usize> TypedViewMut<'a, T, N> {
    /// Gives up the right to write.
    #[inline(always)]
    pub fn into_view(self) -> TypedView<'a, T, N> {
        // SAFETY: these are the same elements.
        unsafe { TypedView::new(self.0.into_view()) }
    }
}
