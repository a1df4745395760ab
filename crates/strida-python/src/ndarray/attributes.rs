//! The constructor and the attributes.

use std::sync::atomic::Ordering::Relaxed;

use pyo3::exceptions::PyDeprecationWarning;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use strida::raw::{Layout, OwnedOperand, Transform};
use strida::{Array, DType, Integers, Order};
use strida_dtype::Kind;

use super::flat::FlatIter;
use super::{NdArray, buffer};
use crate::capi::{Get, Member, members};
use crate::coerce::assign;
use crate::deferred::describe;
use crate::dtype::{PyDType, dtype_of, optional_dtype};
use crate::error::{Result, raise};
use crate::glue::{glue, warn};
use crate::{args, create};

type Any<'py> = Bound<'py, PyAny>;
type Nd<'py> = Bound<'py, NdArray>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

pub const MEMBERS: &[Member] = members! {
    /// An N-dimensional array of elements of one dtype.
    ///
    /// `order` is 'C' (by rows) or 'F' (by columns).
    new "ndarray($cls, shape, dtype=None, buffer=None, offset=0, strides=None, order=None)" => new,
    /// The length of each axis.
    get "shape" => shape,
    set "shape" => set_shape,
    /// The step along each axis, in bytes.
    get "strides" => strides,
    /// The type of the elements.
    get "dtype" => PyDType::of_array,
    set "dtype" => set_dtype,
    /// The number of axes.
    get "ndim" => |array: &Nd| Result::Ok(describe(array, |shape, _| shape.len())),
    /// The number of elements.
    get "size" => |array: &Nd| Result::Ok(array.get().array().size()),
    /// The size of one element in bytes.
    get "itemsize" => |array: &Nd| Result::Ok(describe(array, |_, dtype| dtype.itemsize())),
    /// The bytes that a copy of the elements would take.
    get "nbytes" => |array: &Nd| Result::Ok(array.get().array().nbytes()),
    /// The object whose memory this array shares, or `None`.
    get "base" => base,
    /// Facts about the memory.
    get "flags" => flags,
    /// A view with the axes in reverse order.
    get "T" => transposed,
    /// A view with the last two axes exchanged.
    get "mT" => matrix_transposed,
    /// A view of the real parts.
    get "real" => real,
    set "real" => set_real,
    /// A view of the imaginary parts. For a real array, read-only zeros.
    get "imag" => imag,
    set "imag" => set_imag,
    /// An iterator over the elements in C order, which can also be indexed.
    get "flat" => flat,
    set "flat" => set_flat,
    /// The address of the first element.
    get "_address" => address,
    /// The flags as the bits of `flags.num`.
    def unattached "_flag_bits($self)" => flag_bits,
    /// Sets the dtype without the warning.
    def "_set_dtype($self, dtype)" => reinterpret,
    def "_set_writeable($self, writeable)" => set_writeable,
    /// A view of `array` with this array's class, whose `__array_finalize__` sees this array.
    def "_view_like($self, array)" => view_like,
};

fn new<'py>(
    class: &Bound<'py, PyType>,
    shape: &Any<'py>,
    dtype: Optional<'_, 'py>,
    buffer: Optional<'_, 'py>,
    offset: isize,
    strides: Optional<'_, 'py>,
    order: Optional<'_, 'py>,
) -> Result<Nd<'py>> {
    let py = class.py();
    let shape = args::integers(shape)?.to_shape()?;
    let dtype = optional_dtype(dtype)?.unwrap_or_else(DType::of::<f64>);
    let dense = Layout::contiguous(&shape, dtype.itemsize(), create::new_order(order)?)?;
    let strided =
        strides.map(|strides| Result::Ok(Layout::new(&shape, &args::integers(strides)?)?));
    // Objects cannot come from bytes, but an array with no elements reads none.
    let buffer = buffer.filter(|_| dtype.is_plain() || !dense.is_empty());
    let made = match (buffer, strided.transpose()?) {
        (Some(buffer), layout) => {
            buffer::over_bytes(buffer, dtype, layout.unwrap_or(dense), offset)?
        }
        (None, layout) => {
            let mut fresh = OwnedOperand::zeroed_with(dense, dtype)?;
            if let Some(layout) = layout {
                fresh = fresh.transform(&Transform::Strided(&shape, layout.strides()))?;
            }
            NdArray::owning(fresh.into())
        }
    };
    made.into_class(class, py.None().bind(py))
}

fn warn_of_setting(py: Python<'_>, attribute: &str, method: &str) -> Result<()> {
    let message = format!("Setting the {attribute} of an array is deprecated; use `{method}`");
    warn(&py.get_type::<PyDeprecationWarning>(), &message)
}

fn shape<'py>(array: &Nd<'py>) -> Result<Bound<'py, PyTuple>> {
    Ok(match array.get().ready() {
        Some(ready) => PyTuple::new(array.py(), ready.shape())?,
        None => PyTuple::new(array.py(), describe(array, |shape, _| shape.to_vec()))?,
    })
}

fn set_shape(array: &Nd<'_>, shape: &Any<'_>) -> Result<()> {
    warn_of_setting(shape.py(), "shape", "reshape")?;
    let (shape, old) = (args::integers(shape)?, array.get().array());
    let shape = shape.to_shape_for(old.size())?;
    if old.layout().reshape(&shape, old.itemsize(), Order::C)?.is_none() {
        raise!(
            PyAttributeError,
            "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with \
             the desired shape."
        );
    }
    array.get().transform_in_place(&Transform::Reshape(&shape, Order::C))
}

fn strides<'py>(array: &Nd<'py>) -> Result<Bound<'py, PyTuple>> {
    Ok(PyTuple::new(array.py(), array.get().array().strides())?)
}

fn set_dtype(array: &Nd<'_>, dtype: &Any<'_>) -> Result<()> {
    warn_of_setting(dtype.py(), "dtype", "view")?;
    reinterpret(array, dtype)
}

fn reinterpret(array: &Nd<'_>, dtype: &Any<'_>) -> Result<()> {
    array.get().transform_in_place(&Transform::Reinterpret(&dtype_of(dtype)?))
}

fn base<'py>(array: &Nd<'py>) -> Result<Option<Any<'py>>> {
    Ok(array.get().state.base.as_ref().map(|base| base.bind(array.py()).clone()))
}

fn flags<'py>(array: &Nd<'py>) -> Result<Any<'py>> {
    Ok(glue!(array.py(), _flags.flagsobj)?.call1((array,))?)
}

fn flag_bits(array: &Nd<'_>) -> Result<usize> {
    let (own, flags) = (array.get(), array.get().array().flags());
    let (c, f) = (flags.c_contiguous(), flags.f_contiguous());
    let bits =
        [(c, 0), (f, 1), (own.owns_data(), 2), (flags.aligned(), 8), (own.is_writeable(), 10)];
    Ok(bits.into_iter().map(|(is_set, place)| usize::from(is_set) << place).sum())
}

fn set_writeable(array: &Nd<'_>, writeable: bool) -> Result<()> {
    let own = array.get();
    if writeable && !own.is_writeable() && !own.may_become_writeable(array.py()) {
        raise!(PyValueError, "cannot set WRITEABLE flag to True of this array");
    }
    own.state.writeable.store(writeable, Relaxed);
    Ok(())
}

fn address(array: &Nd<'_>) -> Result<usize> {
    super::before_change()?;
    Ok(array.get().array().as_ptr().expose_provenance())
}

fn view_like<'py>(model: &Nd<'py>, array: &Nd<'py>) -> Result<Nd<'py>> {
    NdArray::view_with_class(array, array.get().shared().clone(), &model.get_type(), model)
}

#[inline(always)]
pub fn transposed<'py>(array: &Nd<'py>) -> Result<Nd<'py>> {
    NdArray::transformed(array, &Transform::Transpose)
}

fn matrix_transposed<'py>(array: &Nd<'py>) -> Result<Nd<'py>> {
    if array.get().array().ndim() < 2 {
        raise!(PyValueError, "matrix transpose with ndim < 2 is undefined");
    }
    NdArray::transformed(array, &Transform::SwapAxes(-1, -2))
}

/// The first or the second half of each element of a complex array.
fn complex_part<'py>(array: &Nd<'py>, imaginary: bool) -> Result<Any<'py>> {
    let dtype = array.get().array().dtype();
    let size = dtype.itemsize() / 2;
    let half = DType::parse_numpy(&format!("f{size}"))?;
    let half = if dtype.is_swapped() { half.swapped() } else { half };
    let offset = if imaginary { size } else { 0 };
    Ok(NdArray::transformed(array, &Transform::Part(&half, offset))?.into_any())
}

fn real<'py>(array: &Nd<'py>) -> Result<Any<'py>> {
    match array.get().array().dtype().kind() {
        Kind::Complex => complex_part(array, false),
        Kind::Object => Ok(glue!(array.py(), _objects.parts)?.call1((array, "real"))?),
        _ => Ok(array.clone().into_any()),
    }
}

fn set_real(array: &Nd<'_>, value: &Any<'_>) -> Result<()> {
    if array.get().array().dtype().kind() == Kind::Object {
        raise!(PyTypeError, "the real parts of objects are no view, so they cannot be set");
    }
    assign(&mut real(array)?.cast::<NdArray>()?.get().array_mut()?, value)
}

fn imag<'py>(array: &Nd<'py>) -> Result<Any<'py>> {
    let model = array.get().array();
    match model.dtype().kind() {
        Kind::Complex => complex_part(array, true),
        Kind::Object => Ok(glue!(array.py(), _objects.parts)?.call1((array, "imag"))?),
        _ => {
            let zeros = NdArray::like(array, Array::builder_like(model).order(Order::A).zeros()?)?;
            zeros.get().forbid_writing();
            Ok(zeros.into_any())
        }
    }
}

fn set_imag(array: &Nd<'_>, value: &Any<'_>) -> Result<()> {
    if array.get().array().dtype().kind() != Kind::Complex {
        raise!(PyTypeError, "array does not have imaginary part to set");
    }
    assign(&mut imag(array)?.cast::<NdArray>()?.get().array_mut()?, value)
}

fn flat<'py>(array: &Nd<'py>) -> Result<Bound<'py, FlatIter>> {
    Ok(Bound::new(array.py(), FlatIter::new(array))?)
}

fn set_flat(array: &Nd<'_>, value: &Any<'_>) -> Result<()> {
    FlatIter::new(array).__setitem__(array.py().Ellipsis().bind(array.py()), value)
}

/// What `ndinfo` prints.
#[pyfunction]
pub fn _info(array: &Nd<'_>) -> Result<String> {
    let own = array.get();
    Ok(match own.is_writeable().then(|| own.array_mut()).transpose()? {
        Some(view) if own.state.is_view || !own.state.latest.load(Relaxed).is_null() => {
            view.info().to_string()
        }
        Some(_) => own.array().info().to_string(),
        None => own.array().view().info().to_string(),
    })
}
