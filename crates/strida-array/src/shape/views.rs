//! Views under NumPy's names: flips, rotations, windows, and the parts of complex numbers.

use strida_dtype::{Kind, ensure};
use strida_layout::{Dims, normalize_axis};
use strida_memory::Transform;

use crate::array::view_methods;
use crate::{
    Array, ArrayRef, AxisInt, CowArray, DType, Integers, IntoAxes, Order, Result, View, ViewMut,
};

view_methods! {
    /// With the order of the rows reversed: a flip of axis 0.
    fn flipud, flipud_mut, into_flipud() = |array| Transform::Flip(&[needs_axes(array, 1)? - 1]);

    /// With the order of the columns reversed: a flip of axis 1.
    fn fliplr, fliplr_mut, into_fliplr() = |array| Transform::Flip(&[needs_axes(array, 2)? - 1]);

    /// With the last two axes exchanged, which transposes each matrix of a stack: NumPy's `mT`.
    fn matrix_transpose, matrix_transpose_mut, into_matrix_transpose()
        = |array| needs_axes(array, 2).map(|_| Transform::SwapAxes(-1, -2))?;

    /// The real parts of complex numbers. An array of any other dtype is its own real part.
    fn real, real_mut, into_real() = |array| real_part(complex_part(array.dtype()).as_ref());
}

/// Returns `ndim`, or an error if the array has fewer axes.
fn needs_axes(array: &ArrayRef, ndim: usize) -> Result<usize> {
    let has = array.ndim();
    ensure!(has >= ndim, Shape, "the array must be at least {ndim}-dimensional, but it is {has}");
    Ok(ndim)
}

/// The dtype of each half of a complex number.
fn complex_part(dtype: &DType) -> Option<DType> {
    let is_usual = dtype.holds::<crate::c128>() || dtype.holds::<crate::c64>();
    let part = match (dtype.kind(), dtype.itemsize()) {
        // A user's complex numbers need not be pairs of floats.
        (Kind::Complex, _) if !is_usual && strida_dtype::finfo(dtype).is_err() => return None,
        (Kind::Complex, 8) => DType::of::<f32>(),
        (Kind::Complex, 16) => DType::of::<f64>(),
        (Kind::Complex, size) if size == 2 * size_of::<crate::LongDouble>() => {
            DType::of::<crate::LongDouble>()
        }
        _ => return None,
    };
    Some(if dtype.is_swapped() { part.swapped() } else { part })
}

fn real_part(part: Option<&DType>) -> Transform<'_> {
    part.map_or(Transform::Flip(&[]), |part| Transform::Part(part, 0))
}

impl ArrayRef {
    /// A view with at least one axis.
    pub fn atleast_1d(&self) -> Result<View<'_>> {
        self.view().atleast_1d()
    }

    /// A view with at least two axes. A vector becomes one row.
    pub fn atleast_2d(&self) -> Result<View<'_>> {
        self.view().atleast_2d()
    }

    /// A view with at least three axes. Shape `(n,)` becomes `(1, n, 1)`, and `(m, n)` becomes
    /// `(m, n, 1)`.
    pub fn atleast_3d(&self) -> Result<View<'_>> {
        self.view().atleast_3d()
    }

    /// A view with axes of length 1 put in front, until it has `ndim`: NumPy's `ndmin`.
    pub fn atleast_nd(&self, ndim: usize) -> Result<View<'_>> {
        self.view().atleast_nd(ndim)
    }

    /// A view turned `k` quarter turns, from the first of `axes` towards the second.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// assert_eq!(array![[1, 2], [3, 4]].rot90(1, (0, 1))?.to_vec::<i32>()?, [2, 4, 1, 3]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn rot90(&self, k: impl AxisInt, axes: (impl AxisInt, impl AxisInt)) -> Result<View<'_>> {
        self.view().rot90(k, axes)
    }

    /// Every window of the given lengths along `axes`, as a read-only view. The window's own axes
    /// come last.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let moving = array![1, 2, 3, 4].sliding_window_view(2, 0)?.mean(-1)?;
    /// assert_eq!(moving.to_vec::<f64>()?, [1.5, 2.5, 3.5]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn sliding_window_view(
        &self,
        window: impl Integers,
        axes: impl IntoAxes,
    ) -> Result<View<'_>> {
        self.view().sliding_window_view(window, axes)
    }

    /// A read-only view with any shape and byte strides, from the same first element.
    ///
    /// Unlike NumPy's, it is checked: this array must be plain and have no gaps, and the view must
    /// stay inside it.
    pub fn as_strided(&self, shape: impl Integers, strides: impl Integers) -> Result<View<'_>> {
        self.view().as_strided(shape, strides)
    }

    /// As [`as_strided`](Self::as_strided), for writing. The elements must not overlap.
    pub fn as_strided_mut(
        &mut self,
        shape: impl Integers,
        strides: impl Integers,
    ) -> Result<ViewMut<'_>> {
        let (shape, strides) = (shape.to_shape()?, strides.signed());
        self.view_mut().0.transform(&Transform::Strided(&shape, &strides)).map(ViewMut)
    }

    /// A view of the imaginary parts of complex numbers. Any other dtype gives read-only zeros.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut z = strida::zeros(2, "complex128")?;
    /// z.imag_mut()?.assign([1, 2])?;
    /// assert_eq!((&z * &z).real()?.to_vec::<f64>()?, [-1.0, -4.0]);
    /// assert_eq!(z.imag()?.strides(), [16]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn imag(&self) -> Result<CowArray<'_>> {
        self.view().imag()
    }

    /// As [`imag`](Self::imag), for writing. It is an error unless the dtype is complex.
    pub fn imag_mut(&mut self) -> Result<ViewMut<'_>> {
        let Some(part) = complex_part(self.dtype()) else {
            return Err(strida_dtype::err!(DType, "{} has no imaginary part to set", self.dtype()));
        };
        self.view_mut().0.transform(&Transform::Part(&part, part.itemsize())).map(ViewMut)
    }
}

impl<'a> View<'a> {
    /// As [`ArrayRef::atleast_nd`], borrowing the memory and not this view.
    pub fn atleast_nd(&self, ndim: usize) -> Result<View<'a>> {
        match self.ndim() {
            has if has >= ndim => Ok(self.clone()),
            0 => self.expand_dims(&*(0..ndim).collect::<Dims<_>>()),
            _ => self.slice([crate::NewAxis])?.atleast_nd(ndim),
        }
    }

    /// As [`ArrayRef::atleast_1d`], borrowing the memory and not this view.
    pub fn atleast_1d(&self) -> Result<View<'a>> {
        self.atleast_nd(1)
    }

    /// As [`ArrayRef::atleast_2d`], borrowing the memory and not this view.
    pub fn atleast_2d(&self) -> Result<View<'a>> {
        self.atleast_nd(2)
    }

    /// As [`ArrayRef::atleast_3d`], borrowing the memory and not this view.
    pub fn atleast_3d(&self) -> Result<View<'a>> {
        match self.ndim() {
            1 | 2 => self.atleast_nd(2)?.slice([crate::Ellipsis, crate::NewAxis]),
            _ => self.atleast_nd(3),
        }
    }

    /// As [`ArrayRef::rot90`], borrowing the memory and not this view.
    pub fn rot90(&self, k: impl AxisInt, axes: (impl AxisInt, impl AxisInt)) -> Result<View<'a>> {
        let from = normalize_axis(axes.0.to_isize(), self.ndim())?;
        let to = normalize_axis(axes.1.to_isize(), self.ndim())?;
        ensure!(from != to, Value, "a rotation needs two different axes, not axis {from} twice");
        match k.to_isize().rem_euclid(4) {
            0 => Ok(self.clone()),
            1 => self.flip(to)?.swapaxes(from, to),
            2 => self.flip([from, to]),
            _ => self.flip(from)?.swapaxes(from, to),
        }
    }

    /// As [`ArrayRef::sliding_window_view`], borrowing the memory and not this view.
    pub fn sliding_window_view(
        &self,
        window: impl Integers,
        axes: impl IntoAxes,
    ) -> Result<View<'a>> {
        let (axes, all): (_, Dims<isize>) = (axes.into_axes(), (0..self.ndim() as isize).collect());
        let window = window.to_shape()?;
        self.0.transform(&Transform::Windows(&window, axes.listed().unwrap_or(&all))).map(View)
    }

    /// As [`ArrayRef::as_strided`], borrowing the memory and not this view.
    pub fn as_strided(&self, shape: impl Integers, strides: impl Integers) -> Result<View<'a>> {
        self.0.transform(&Transform::Strided(&shape.to_shape()?, &strides.signed())).map(View)
    }

    /// As [`ArrayRef::imag`], borrowing the memory and not this view.
    pub fn imag(&self) -> Result<CowArray<'a>> {
        if let Some(part) = complex_part(self.dtype()) {
            return Ok(View(self.0.transform(&Transform::Part(&part, part.itemsize()))?).into());
        }
        let mut zeros = Array::builder_like(self).order(Order::A).zeros()?;
        zeros.set_writeable(false)?;
        Ok(zeros.into())
    }
}
