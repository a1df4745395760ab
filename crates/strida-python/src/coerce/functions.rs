//! `array` and its kin.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use strida::Order;
use strida::raw::Transform;
use strida_layout::{Dims, MAX_DIMS};

use super::{Request, foreign};
use crate::args::{self, Given};
use crate::capi::{Exact, Get, Member, add_to_module, members};
use crate::create::like_dispatch;
use crate::dtype::{PyDType, optional_dtype};
use crate::error::{Result, raise};
use crate::gil::attach;
use crate::glue::glue;
use crate::ndarray::NdArray;

type Any<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

fn with_ndmin<'py>(array: Bound<'py, NdArray>, ndmin: isize, order: Order) -> Result<Any<'py>> {
    if ndmin > MAX_DIMS as isize {
        raise!(PyValueError, "ndmin must be <= ndmax ({MAX_DIMS})");
    }
    let source = array.get().array();
    let missing = ndmin.saturating_sub(source.ndim() as isize);
    if missing <= 0 {
        return Ok(array.into_any());
    }
    let flags = source.flags();
    let fortran = order == Order::F || (flags.f_contiguous() && !flags.c_contiguous());
    let shape: Dims<_> = (0..missing).map(|_| 1).chain(source.shape().iter().copied()).collect();
    if source.ndim() == 0 {
        return Ok(NdArray::transformed(&array, &Transform::Reshape(&shape, Order::C))?.into_any());
    }
    let stride = match source.shape().first() {
        Some(&len) if !fortran => source.strides()[0].wrapping_mul(len as isize),
        _ => source.itemsize() as isize,
    };
    let strides: Dims<_> =
        (0..missing).map(|_| stride).chain(source.strides().iter().copied()).collect();
    let layout = strida::raw::Layout::new(&shape, &strides)?;
    // SAFETY: axes of length 1 reach no further elements.
    let view = unsafe { strida::raw::view(source.as_ptr(), layout, source.dtype().clone()) };
    Ok(NdArray::derive(&array, |_| Ok(view))?.into_any())
}

const FUNCTIONS: &[Member] = members! {
    /// Makes an array from nested sequences, or from anything that offers one.
    ///
    /// `order` is 'C' (by rows), 'F' (by columns), 'A' ('F' for a Fortran array) or 'K' (as given).
    def "array(object, dtype=None, *, copy=True, order='K', subok=False, ndmin=0, ndmax=64, like=None)"
        => array,
    /// As `array`, but it copies only if it must.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `array`. The only `device` is 'cpu'.
    def unattached "asarray(a, dtype=None, order=None, *, device=None, copy=None, like=None)" =>
        as_array::<false>,
    /// As `asarray`, but a subclass of `ndarray` stays one.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `array`. The only `device` is 'cpu'.
    def unattached "asanyarray(a, dtype=None, order=None, *, device=None, copy=None, like=None)" =>
        as_array::<true>,
    /// An array of at least one dimension in C order. It copies only if it must.
    def unattached "ascontiguousarray(a, dtype=None, *, like=None)" =>
        |a, dtype, like| contiguous("ascontiguousarray", Order::C, a, dtype, like),
    /// An array of at least one dimension in Fortran order. It copies only if it must.
    def unattached "asfortranarray(a, dtype=None, *, like=None)" =>
        |a, dtype, like| contiguous("asfortranarray", Order::F, a, dtype, like),
};

#[allow(clippy::too_many_arguments)]
fn array<'py>(
    object: &Any<'py>,
    dtype: Optional<'_, 'py>,
    copy: Given<'py>,
    order: Optional<'_, 'py>,
    subok: bool,
    ndmin: isize,
    ndmax: isize,
    like: Optional<'_, 'py>,
) -> Result<Any<'py>> {
    let options = [("dtype", dtype), ("copy", copy.0.as_ref()), ("order", order)];
    if let Some(result) = dispatch("array", like, object, &options)? {
        return Ok(result);
    }
    if subok && foreign::is_subclass(object) {
        let given = given(object.py(), &options)?;
        given.set_item("subok", true)?;
        given.set_item("ndmin", ndmin)?;
        return in_numpy("array", object, &given);
    }
    if !(0..=MAX_DIMS as isize).contains(&ndmax) {
        raise!(PyValueError, "ndmax must be in the range [0, NPY_MAXDIMS ({MAX_DIMS})]");
    }
    if ndmin > ndmax {
        raise!(PyValueError, "ndmin must be <= ndmax ({ndmax})");
    }
    let (dtype, order) = (optional_dtype(dtype)?, args::order(order, Order::K)?);
    let copy = args::copy_mode(&copy, Some(true))?;
    let request = Request { dtype: dtype.as_ref(), copy, order, subok, max_dims: ndmax as usize };
    let made = request.convert(object)?;
    if made.get().array().ndim() > ndmax as usize {
        raise!(PyValueError, "object too deep for desired array");
    }
    with_ndmin(made, ndmin, order)
}

#[inline]
fn dispatch<'py>(
    name: &str,
    like: Optional<'_, 'py>,
    object: &Any<'py>,
    options: &[(&str, Optional<'_, 'py>)],
) -> Result<Option<Any<'py>>> {
    let Some(like) = like else { return Ok(None) };
    like_dispatch(name, like, &[object], &given(like.py(), options)?)
}

fn given<'py>(
    py: Python<'py>,
    options: &[(&str, Optional<'_, 'py>)],
) -> Result<Bound<'py, PyDict>> {
    let given = PyDict::new(py);
    for (key, value) in options.iter().filter(|(_, value)| value.is_some()) {
        given.set_item(key, value)?;
    }
    Ok(given)
}

/// Only NumPy can make an instance of a subclass of its array.
fn in_numpy<'py>(name: &str, object: &Any<'py>, options: &Bound<'py, PyDict>) -> Result<Any<'py>> {
    Ok(glue!(object.py(), _numpy.call)?.call1((name, (object,), options))?)
}

#[inline(always)]
fn as_array<'py, const SUBOK: bool>(
    a: &Any<'py>,
    dtype: Optional<'_, 'py>,
    order: Optional<'_, 'py>,
    device: Optional<'_, 'py>,
    copy: Given<'py>,
    like: Optional<'_, 'py>,
) -> Result<Any<'py>> {
    let has_dtype = |own: &Bound<'_, NdArray>| {
        let wanted = |dtype: &Any<'_>| Some(dtype.exact::<PyDType>()?.get().dtype());
        dtype.is_none_or(|dtype| wanted(dtype).is_some_and(|it| it.is(own.get().array().dtype())))
    };
    if order.or(device).or(copy.0.as_ref()).or(like).is_none() && a.exact().is_some_and(has_dtype) {
        return Ok(a.clone());
    }
    attach(|_| {
        let name = if SUBOK { "asanyarray" } else { "asarray" };
        let options = [("dtype", dtype), ("order", order), ("copy", copy.0.as_ref())];
        if let Some(result) = dispatch(name, like, a, &options)? {
            return Ok(result);
        }
        args::device(device)?;
        if SUBOK && foreign::is_subclass(a) {
            return in_numpy(name, a, &given(a.py(), &options)?);
        }
        let (dtype, order) = (optional_dtype(dtype)?, args::order(order, Order::K)?);
        let (dtype, copy) = (dtype.as_ref(), args::copy_mode(&copy, None)?);
        let request = Request { dtype, copy, order, subok: SUBOK, ..Request::default() };
        Ok(request.convert(a)?.into_any())
    })
}

fn contiguous<'py>(
    name: &str,
    order: Order,
    a: &Any<'py>,
    dtype: Optional<'_, 'py>,
    like: Optional<'_, 'py>,
) -> Result<Any<'py>> {
    let is_ready = |own: &Bound<'_, NdArray>| {
        let (ndim, flags) = (own.get().array().ndim(), own.get().array().flags());
        ndim > 0 && if order == Order::C { flags.c_contiguous() } else { flags.f_contiguous() }
    };
    if dtype.or(like).is_none() && a.exact().is_some_and(is_ready) {
        return Ok(a.clone());
    }
    attach(|_| {
        if let Some(result) = dispatch(name, like, a, &[("dtype", dtype)])? {
            return Ok(result);
        }
        let dtype = optional_dtype(dtype)?;
        let request = Request { dtype: dtype.as_ref(), order, subok: false, ..Request::default() };
        with_ndmin(request.convert(a)?, 1, order)
    })
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    crate::add_functions!(module, super::iterator::_from_iterator);
    add_to_module(module, FUNCTIONS)
}
