//! Reading and writing elements as Rust values.

use alloc::vec::Vec;

use strida_dtype::{Item, ItemMut, ensure, numeric_dtypes};
use strida_layout::{Dims, Shape, normalize_index};
use strida_memory::try_vec;
use strida_ufunc::reporting;

use crate::{
    Arg, Array, ArrayLike, ArrayRef, Casting, Element, Index, Integers, Result, Scalar, View,
};

impl ArrayRef {
    /// The only element of an array of size 1, such as the result of a full reduction.
    ///
    /// `T` must be the dtype's own type, in either byte order, or `usize` or `isize` for any integer that
    /// fits. Nothing else is converted.
    pub fn item<T: Element>(&self) -> Result<T> {
        self.only()?.get()
    }

    /// The only element of an array of size 1, cast to `T`: Python's `float(a)` or `int(a)`.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let total = array![1_u8, 2].sum(..)?;
    /// assert_eq!(total.item_as::<f64>()?, 3.0);
    /// assert!(total.item::<f64>().is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn item_as<T: Element>(&self) -> Result<T> {
        self.only()?;
        self.astype(T::dtype())?.item()
    }

    /// The only element of an array of size 1, whatever its dtype.
    pub fn to_scalar(&self) -> Result<Scalar> {
        self.only()?.to_scalar()
    }

    fn only(&self) -> Result<Item<'_>> {
        ensure!(
            self.size() == 1,
            Value,
            "only an array of size 1 is a single value, not one of shape {}",
            Shape::from(self.shape())
        );
        self.operand().item(&Dims::from_elem(0, self.ndim()))
    }

    /// The element at `index`, where negative positions count from the end.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![[1, 2], [3, 4]];
    /// a.set_at([0, -1], 20)?;
    /// assert_eq!(a.at::<i32>([0, 1])?, 20);
    /// # Ok::<(), strida::Error>(())
    /// ```
    #[inline]
    pub fn at<T: Element>(&self, index: impl Integers) -> Result<T> {
        self.item_at(index)?.get()
    }

    /// Stores `value` at `index`. One of another type is converted as by [`set`](Self::set).
    #[inline]
    pub fn set_at<T: Element>(&mut self, index: impl Integers, value: T) -> Result<()> {
        if self.dtype().holds::<T>() {
            return self.item_at_mut(index)?.set(value);
        }
        self.convert_at(&index.signed(), &Scalar::new(value))
    }

    fn convert_at(&mut self, index: &[isize], value: &Scalar) -> Result<()> {
        self.position(index)?;
        let index: Vec<_> = index.iter().map(|&position| Index::from(position)).collect();
        let is_number = numeric_dtypes().contains(value.dtype());
        match value.as_item().to_number().filter(|_| is_number) {
            Some(number) => self.set(index, number),
            None => self.set(index, value),
        }
    }

    /// The element at `index`, whatever its dtype.
    #[inline]
    pub fn item_at(&self, index: impl Integers) -> Result<Item<'_>> {
        self.operand().item(&self.position(&index.signed())?)
    }

    /// The element at `index`, whatever its dtype, for writing.
    #[inline]
    pub fn item_at_mut(&mut self, index: impl Integers) -> Result<ItemMut<'_>> {
        let position = self.position(&index.signed())?;
        self.operand_mut().item_mut(&position)
    }

    #[inline]
    fn position(&self, index: &[isize]) -> Result<Dims<usize>> {
        let (given, ndim) = (index.len(), self.ndim());
        ensure!(
            given == ndim,
            Index,
            "an element of a {ndim}-dimensional array takes {ndim} indices, not {given}"
        );
        let along = |(axis, (&index, &len))| Ok(normalize_index(index, axis, len)?);
        index.iter().zip(self.shape()).enumerate().map(along).collect()
    }

    /// The elements, without a copy, if they are of type `T`, C-contiguous and aligned.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.as_slice::<i32>()?, [1, 2, 3, 4, 5, 6]);
    /// assert!(a.t().as_slice::<i32>().is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    #[inline]
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        self.operand().as_slice()
    }

    /// As [`as_slice`](Self::as_slice), for writing.
    #[inline]
    pub fn as_slice_mut<T: Element>(&mut self) -> Result<&mut [T]> {
        self.operand_mut().as_slice_mut()
    }

    /// A copy of the elements in C order, whatever their layout and byte order.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.map_to_vec(|value: T| value)
    }

    /// A new array with `f` applied to each element, in C order.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let odd = array![1, 2, 3].map(|n: i32| n % 2 == 1)?;
    /// assert_eq!(odd.to_vec::<bool>()?, [true, false, true]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn map<T: Element, U: Element>(&self, f: impl FnMut(T) -> U) -> Result<Array> {
        Array::from_vec(self.map_to_vec(f)?, self.shape())
    }

    fn map_to_vec<T: Element, U>(&self, mut f: impl FnMut(T) -> U) -> Result<Vec<U>> {
        let values = self.iter::<T>()?;
        let mut mapped = try_vec(self.size())?;
        match self.flags().c_contiguous().then(|| self.as_slice::<T>()) {
            Some(Ok(slice)) => mapped.extend(slice.iter().cloned().map(f)),
            _ => values.for_each(|value| mapped.push(f(value))),
        }
        Ok(mapped)
    }

    /// Overwrites every element, as `a[...] = value` does in NumPy.
    ///
    /// The value is broadcast. An array is cast unsafely; a bare number must fit.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = strida::zeros([2, 2], "u1")?;
    /// a.slice_mut(s![.., 1])?.assign([7, 8])?;
    /// assert_eq!(a, array![[0, 7], [0, 8]]);
    /// assert!(a.assign(256).is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    #[doc(alias = "fill")]
    pub fn assign(&mut self, value: impl ArrayLike) -> Result<()> {
        self.assign_arg(&value.to_arg()?)
    }

    fn assign_arg(&mut self, value: &Arg<'_>) -> Result<()> {
        reporting("cast", || {
            let value = value.to_array_for(self.dtype())?;
            strida_iter::copy(self.operand_mut(), value.operand(), Casting::Unsafe)
        })
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::as_slice`], borrowing the memory and not this view.
    #[inline]
    pub fn as_slice<T: Element>(&self) -> Result<&'a [T]> {
        self.0.as_slice()
    }
}
