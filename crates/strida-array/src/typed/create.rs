//! New typed arrays, and typed views of slices.

use alloc::vec::Vec;

use strida_layout::checked_size;
use strida_memory::try_vec;

use super::walk::Walk;
use crate::operators::unwrap;
use crate::{Array, Element, Number, Result, TypedArray, TypedView, TypedViewMut, View, ViewMut};

/// These panic if the allocation fails, as a `Vec` would abort. To get an error, make an untyped array
/// and call [`into_typed`](Array::into_typed).
impl<T: Element, const N: usize> TypedArray<T, N> {
    /// Elements of zero bytes or, if they own resources, of the default value.
    #[track_caller]
    pub fn zeros(shape: [usize; N]) -> Self {
        unwrap(crate::zeros(shape, T::dtype()).and_then(Array::into_typed))
    }

    /// Ones. It panics if `T` cannot be [made from a number](Element::from_number).
    #[track_caller]
    pub fn ones(shape: [usize; N]) -> Self {
        Self::full(shape, unwrap(T::from_number(Number::Int(1))))
    }

    /// Copies of `value`.
    #[track_caller]
    pub fn full(shape: [usize; N], value: T) -> Self {
        let mut array = Self::zeros(shape);
        array.fill(value);
        array
    }

    /// An array whose element at each index is `f(index)`. It is called in C order.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// assert_eq!(TypedArray::from_fn([2, 2], |[i, j]| 10 * i + j), array![[0, 1], [10, 11]]);
    /// ```
    #[track_caller]
    pub fn from_fn(shape: [usize; N], mut f: impl FnMut([usize; N]) -> T) -> Self {
        let mut data = unwrap(checked_size(&shape).map_err(Into::into).and_then(try_vec));
        let positions = Walk::new(core::ptr::null(), shape, [0; N]);
        positions.for_each(|(index, _)| data.push(f(index)));
        unwrap(Self::from_vec(data, shape))
    }

    /// Takes over `data`, without a copy, as an array of `shape` in C order.
    pub fn from_vec(data: Vec<T>, shape: [usize; N]) -> Result<Self> {
        Array::from_vec(data, shape)?.into_typed()
    }

    /// The elements in C order. A `Vec` that the array was made from comes back without a copy.
    #[track_caller]
    pub fn into_vec(self) -> Vec<T> {
        unwrap(self.0.into_vec())
    }

    /// As [`Array::into_reshape`]. One length may be -1.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let pairs = TypedArray::from_iter(0..6).into_reshape([-1, 2])?;
    /// assert_eq!(pairs[[2, 0]], 4);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn into_reshape<const M: usize>(
        self,
        shape: [impl crate::AxisInt; M],
    ) -> Result<TypedArray<T, M>> {
        self.0.into_reshape(shape)?.into_typed()
    }
}

impl<T: Element> TypedArray<T, 2> {
    /// The identity matrix. It panics if `T` cannot be [made from a number](Element::from_number).
    #[track_caller]
    pub fn eye(n: usize) -> Self {
        let mut matrix = Self::zeros([n, n]);
        matrix.diag_mut().fill(unwrap(T::from_number(Number::Int(1))));
        matrix
    }
}

impl<'a, T: Element, const N: usize> TypedView<'a, T, N> {
    /// Sees all of `data` as an array of `shape` in C order.
    pub fn from_slice(data: &'a [T], shape: [usize; N]) -> Result<Self> {
        View::from_slice(data, shape)?.typed()
    }
}

impl<'a, T: Element, const N: usize> TypedViewMut<'a, T, N> {
    /// As [`ViewMut::from_slice`].
    pub fn from_slice(data: &'a mut [T], shape: [usize; N]) -> Result<Self> {
        ViewMut::from_slice(data, shape)?.into_typed()
    }
}

/// Without a copy.
impl<T: Element> From<Vec<T>> for TypedArray<T, 1> {
    #[track_caller]
    fn from(data: Vec<T>) -> Self {
        unwrap(Array::from(data).into_typed())
    }
}

impl<T: Element, const LEN: usize> From<[T; LEN]> for TypedArray<T, 1> {
    #[track_caller]
    fn from(data: [T; LEN]) -> Self {
        Vec::from(data).into()
    }
}

impl<T: Element, const ROWS: usize, const COLUMNS: usize> From<[[T; COLUMNS]; ROWS]>
    for TypedArray<T, 2>
{
    #[track_caller]
    fn from(rows: [[T; COLUMNS]; ROWS]) -> Self {
        unwrap(Self::from_vec(Vec::from(rows).into_flattened(), [ROWS, COLUMNS]))
    }
}

impl<T: Element> FromIterator<T> for TypedArray<T, 1> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Vec::from_iter(values).into()
    }
}

/// Every axis has length 0.
impl<T: Element, const N: usize> Default for TypedArray<T, N> {
    fn default() -> Self {
        Self::zeros([0; N])
    }
}
