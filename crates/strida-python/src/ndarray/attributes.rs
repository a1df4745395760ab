//! The constructor and the attributes.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::exceptions::PyDeprecationWarning;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use strida::raw::{Layout, Transform};
use strida::{Array, ArrayRef, DType, Integers, Order, View};
use strida_dtype::Kind;

use super::flat::FlatIter;
use super::{NdArray, buffer};
use crate::coerce::assign;
use crate::dtype::{PyDType, dtype_of, optional_dtype};
use crate::error::{Result, raise};
use crate::glue::{glue, warn};
use crate::{args, create};

type Any<'py> = Bound<'py, PyAny>;

/// The real part of a complex array if `imaginary` is false, and otherwise the other.
fn part(array: &ArrayRef, imaginary: bool) -> strida::Result<View<'_>> {
    let size = array.itemsize() / 2;
    let half = DType::parse_numpy(&format!("f{size}"))?;
    let half = if array.dtype().is_swapped() { half.swapped() } else { half };
    let offset = if imaginary { size } else { 0 };
    array.view().into_operand().transform(&Transform::Part(&half, offset)).map(View::from)
}

fn warn_of_setting(py: Python<'_>, attribute: &str, method: &str) -> Result<()> {
    let message = format!("Setting the {attribute} of an array is deprecated; use `{method}`");
    warn(&py.get_type::<PyDeprecationWarning>(), &message)
}

#[pymethods]
impl NdArray {
    #[new]
    #[classmethod]
    #[pyo3(signature = (shape, dtype = None, buffer = None, offset = 0, strides = None, order = None))]
    fn new<'py>(
        class: &Bound<'py, PyType>,
        shape: &Any<'py>,
        dtype: Option<&Any<'py>>,
        buffer: Option<&Any<'py>>,
        offset: isize,
        strides: Option<&Any<'py>>,
        order: Option<&Any<'py>>,
    ) -> Result<Bound<'py, Self>> {
        let py = class.py();
        let shape = args::integers(shape)?.to_shape()?;
        let dtype = optional_dtype(dtype)?.unwrap_or_else(DType::of::<f64>);
        let dense = Layout::contiguous(&shape, dtype.itemsize(), create::new_order(order)?)?;
        let strided = strides.map(|strides| {
            Ok::<_, crate::error::Error>(Layout::new(&shape, &args::integers(strides)?)?)
        });
        let made = match (buffer, strided.transpose()?) {
            (Some(buffer), layout) => {
                buffer::over_bytes(buffer, dtype, layout.unwrap_or(dense), offset)?
            }
            (None, layout) => {
                let mut fresh = strida::raw::OwnedOperand::zeroed_with(dense, dtype)?;
                if let Some(layout) = layout {
                    fresh = fresh.transform(&Transform::Strided(&shape, layout.strides()))?;
                }
                Self::holding(fresh.into(), None)
            }
        };
        made.into_class(class, py.None().bind(py))
    }

    /// The length of each axis.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.array().shape())
    }

    #[setter]
    fn set_shape(&self, shape: &Any<'_>) -> Result<()> {
        warn_of_setting(shape.py(), "shape", "reshape")?;
        let (shape, array) = (args::integers(shape)?, self.array());
        let shape = shape.to_shape_for(array.size())?;
        if array.layout().reshape(&shape, array.itemsize(), Order::C)?.is_none() {
            raise!(
                PyAttributeError,
                "Incompatible shape for in-place modification. Use `.reshape()` to make a copy \
                 with the desired shape."
            );
        }
        self.revise_view(|array| {
            array
                .view()
                .into_operand()
                .transform(&Transform::Reshape(&shape, Order::C))
                .map(View::from)
        })
    }

    /// The step along each axis, in bytes.
    #[getter]
    fn strides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.array().strides())
    }

    /// The type of the elements.
    #[getter]
    fn dtype<'py>(slf: &Bound<'py, Self>) -> Result<Bound<'py, PyDType>> {
        PyDType::of_array(slf)
    }

    #[setter]
    fn set_dtype(&self, dtype: &Any<'_>) -> Result<()> {
        warn_of_setting(dtype.py(), "dtype", "view")?;
        let dtype = dtype_of(dtype)?;
        self.revise_view(|array| array.view_as(dtype))
    }

    /// The number of axes.
    #[getter]
    fn ndim(&self) -> usize {
        self.array().ndim()
    }

    /// The number of elements.
    #[getter]
    fn size(&self) -> usize {
        self.array().size()
    }

    /// The size of one element in bytes.
    #[getter]
    fn itemsize(&self) -> usize {
        self.array().itemsize()
    }

    /// The bytes that a copy of the elements would take.
    #[getter]
    fn nbytes(&self) -> usize {
        self.array().nbytes()
    }

    /// The object whose memory this array shares, or `None`.
    #[getter]
    fn base(&self) -> Option<&Py<PyAny>> {
        self.base.as_ref()
    }

    /// Facts about the memory.
    #[getter]
    fn flags<'py>(slf: &Bound<'py, Self>) -> PyResult<Any<'py>> {
        glue!(slf.py(), _flags.flagsobj)?.call1((slf,))
    }

    /// Whether the array is C-contiguous, Fortran-contiguous, owning, writeable and aligned.
    fn _flag_values(&self) -> (bool, bool, bool, bool, bool) {
        let flags = self.array().flags();
        let (c, f) = (flags.c_contiguous(), flags.f_contiguous());
        (c, f, self.owns_data(), self.is_writeable(), flags.aligned())
    }

    fn _set_writeable(&self, py: Python<'_>, writeable: bool) -> Result<()> {
        if writeable && !self.is_writeable() && !self.may_become_writeable(py) {
            raise!(PyValueError, "cannot set WRITEABLE flag to True of this array");
        }
        self.writeable.store(writeable, Relaxed);
        Ok(())
    }

    /// The address of the first element.
    #[getter]
    fn _address(&self) -> Result<usize> {
        super::before_change()?;
        Ok(self.array().as_ptr().expose_provenance())
    }

    /// A view of `array` with this array's class, whose `__array_finalize__` sees this array.
    fn _view_like<'py>(
        slf: &Bound<'py, Self>,
        array: &Bound<'py, Self>,
    ) -> Result<Bound<'py, Self>> {
        // SAFETY: the view is the whole of `array`.
        unsafe { Self::sharing(array, array.get().array().view(), slf.get_type_ptr()) }
            .into_class_of(slf)
    }

    /// A view with the axes in reverse order.
    #[getter(T)]
    fn transposed<'py>(slf: &Bound<'py, Self>) -> Result<Bound<'py, Self>> {
        Self::reversed_axes(slf).unwrap_or_else(|| Self::derive(slf, |array| Ok(array.t())))
    }

    /// A view with the last two axes exchanged.
    #[getter(mT)]
    fn matrix_transposed<'py>(slf: &Bound<'py, Self>) -> Result<Bound<'py, Self>> {
        if slf.get().array().ndim() < 2 {
            raise!(PyValueError, "matrix transpose with ndim < 2 is undefined");
        }
        Self::derive(slf, |array| array.swapaxes(-1, -2))
    }

    /// A view of the real parts.
    #[getter]
    fn real<'py>(slf: &Bound<'py, Self>) -> Result<Any<'py>> {
        match slf.get().array().dtype().kind() {
            Kind::Complex => Ok(Self::derive(slf, |array| part(array, false))?.into_any()),
            Kind::Object => Ok(glue!(slf.py(), _objects.parts)?.call1((slf, "real"))?),
            _ => Ok(slf.clone().into_any()),
        }
    }

    #[setter]
    fn set_real(slf: &Bound<'_, Self>, value: &Any<'_>) -> Result<()> {
        if slf.get().array().dtype().kind() == Kind::Object {
            raise!(PyTypeError, "the real parts of objects are no view, so they cannot be set");
        }
        assign(&mut Self::real(slf)?.cast::<Self>()?.get().array_mut()?, value)
    }

    /// A view of the imaginary parts. For a real array, read-only zeros.
    #[getter]
    fn imag<'py>(slf: &Bound<'py, Self>) -> Result<Any<'py>> {
        let array = slf.get().array();
        if array.dtype().kind() == Kind::Complex {
            return Ok(Self::derive(slf, |array| part(array, true))?.into_any());
        }
        if array.dtype().kind() == Kind::Object {
            return Ok(glue!(slf.py(), _objects.parts)?.call1((slf, "imag"))?);
        }
        let zeros = Self::like(slf, Array::builder_like(array).order(Order::A).zeros()?)?;
        zeros.get().forbid_writing();
        Ok(zeros.into_any())
    }

    #[setter]
    fn set_imag(slf: &Bound<'_, Self>, value: &Any<'_>) -> Result<()> {
        if slf.get().array().dtype().kind() != Kind::Complex {
            raise!(PyTypeError, "array does not have imaginary part to set");
        }
        assign(&mut Self::imag(slf)?.cast::<Self>()?.get().array_mut()?, value)
    }

    /// An iterator over the elements in C order, which can also be indexed.
    #[getter]
    fn flat(slf: &Bound<'_, Self>) -> FlatIter {
        FlatIter::new(slf)
    }

    #[setter]
    fn set_flat(slf: &Bound<'_, Self>, value: &Any<'_>) -> Result<()> {
        FlatIter::new(slf).__setitem__(slf.py().Ellipsis().bind(slf.py()), value)
    }
}
