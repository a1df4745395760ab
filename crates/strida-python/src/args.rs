//! Shapes, axes, orders and casting levels from Python arguments.

use std::borrow::Cow;

use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyInt, PyString, PyTuple};
use pyo3::{Borrowed, ffi};
use strida::{Axes, Casting, IntoAxes, Order};
use strida_layout::{Dims, MAX_DIMS};

use crate::capi::fields::{int_value, tuple_items};
use crate::capi::{Exact, Rest};
use crate::error::{Error, Result, exception, raise};
use crate::glue::type_name;
use crate::scalar;

/// An argument for which `None` is a value, and not the same as leaving it out.
#[derive(Default)]
pub struct Given<'py>(pub Option<Bound<'py, PyAny>>);

impl<'py> FromPyObject<'_, 'py> for Given<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(Some(object.to_owned())))
    }
}

/// Anything with `__index__` but a bool.
#[inline]
pub fn integer(object: &Bound<'_, PyAny>) -> Result<isize> {
    if let Some(small) = small_integer(object) {
        return Ok(small);
    }
    if object.is_instance_of::<PyBool>() {
        raise!(PyTypeError, "an integer is required, not a bool");
    }
    Ok(object.extract()?)
}

/// The value of exactly an `int` or an integer scalar, ours or NumPy's, if it fits.
#[inline(always)]
pub fn small_integer(object: &Bound<'_, PyAny>) -> Option<isize> {
    match object.exact() {
        Some(int) => int_value(int)?.try_into().ok(),
        None => scalar::exact_index(object),
    }
}

/// The items of exactly a tuple, or any other object as the only one.
#[inline(always)]
pub fn items_of<'a, 'py>(object: &'a Bound<'py, PyAny>) -> &'a [Bound<'py, PyAny>] {
    object.exact::<PyTuple>().map_or(std::slice::from_ref(object), tuple_items)
}

/// Whether `object` is a sequence with a length, as NumPy tells them from single values.
pub fn is_sequence(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: the object is alive.
    unsafe { ffi::PySequence_Check(object.as_ptr()) == 1 && object.len().is_ok() }
}

/// One length of a shape, or one axis.
#[inline(always)]
fn dimension(object: &Bound<'_, PyAny>) -> Result<isize> {
    integer(object).map_err(|error| match error.is::<PyOverflowError>(object.py()) {
        true => exception!(PyValueError, "Maximum allowed dimension exceeded"),
        false => error,
    })
}

#[inline(always)]
fn check_ndim(len: usize) -> Result<()> {
    if len > MAX_DIMS {
        raise!(
            PyValueError,
            "maximum supported dimension for an ndarray is currently {MAX_DIMS}, found {len}"
        );
    }
    Ok(())
}

/// One integer or a sequence of them, such as a shape. A few take no allocation.
#[inline(always)]
pub fn dims(object: &Bound<'_, PyAny>) -> Result<Dims<isize>> {
    let (items, mut all) = (items_of(object), Dims::new());
    let is_simple =
        object.is_exact_instance_of::<PyTuple>() || object.is_exact_instance_of::<PyInt>();
    if !is_simple && is_sequence(object) {
        return dims_of_sequence(object);
    }
    check_ndim(items.len())?;
    for item in items {
        all.push(dimension(item)?);
    }
    Ok(all)
}

fn dims_of_sequence(object: &Bound<'_, PyAny>) -> Result<Dims<isize>> {
    let len = object.len()?;
    check_ndim(len)?;
    object.try_iter()?.take(len).map(|item| dimension(&item?)).collect()
}

/// As [`dims`], in the form that the functions of `strida` take.
pub fn integers(object: &Bound<'_, PyAny>) -> Result<Vec<isize>> {
    dims(object).map(|all| all.to_vec())
}

/// The integers of a method that takes them as one argument or as several, like `reshape`.
#[inline(always)]
pub fn spread_integers(args: Rest<'_, '_>) -> Result<Dims<isize>> {
    if let Some(only) = args.only() {
        return dims(&only);
    }
    check_ndim(args.iter().len())?;
    let mut all = Dims::new();
    for arg in args.iter() {
        all.push(dimension(&arg)?);
    }
    Ok(all)
}

/// The `axis` and `keepdims` of a reduction: `None` for all axes, an integer, or a tuple.
pub fn axes(axis: Option<&Bound<'_, PyAny>>, keepdims: bool) -> Result<Axes> {
    let axes = match axis.filter(|axis| !axis.is_none()) {
        None => (..).into_axes(),
        Some(axis) if axis.is_instance_of::<PyTuple>() => integers(axis)?.into_axes(),
        Some(axis) => integer(axis)?.into_axes(),
    };
    Ok(if keepdims { strida::keepdims(axes) } else { axes })
}

/// An option that is spelled as a `str` or as `bytes`.
pub fn word<'a>(object: &'a Bound<'_, PyAny>, what: &str) -> Result<Cow<'a, str>> {
    if let Ok(text) = object.cast::<PyString>() {
        return Ok(text.to_string_lossy());
    }
    match object.cast::<PyBytes>() {
        Ok(bytes) => Ok(String::from_utf8_lossy(bytes.as_bytes())),
        Err(_) => raise!(PyTypeError, "{what} must be str, not {}", type_name(object)),
    }
}

/// A memory order; `None` gives `default`.
#[inline]
pub fn order(object: Option<&Bound<'_, PyAny>>, default: Order) -> Result<Order> {
    match object.filter(|object| !object.is_none()) {
        Some(object) => word(object, "order")?.parse().map_err(Error::from),
        None => Ok(default),
    }
}

/// A casting level.
pub fn casting(object: Option<&Bound<'_, PyAny>>, default: Casting) -> Result<Casting> {
    object.map_or(Ok(default), |object| Ok(word(object, "casting")?.parse()?))
}

/// Checks the array API's `device`.
pub fn device(object: Option<&Bound<'_, PyAny>>) -> Result<()> {
    match object {
        Some(device) if !device.eq("cpu")? => raise!(
            PyValueError,
            "Device not understood. Only \"cpu\" is allowed, but received: {device}"
        ),
        _ => Ok(()),
    }
}

/// NumPy's `copy`: `None` means only if it must be.
pub fn copy_mode(object: &Given<'_>, default: Option<bool>) -> Result<Option<bool>> {
    match &object.0 {
        None => Ok(default),
        Some(copy) if copy.is_none() => Ok(None),
        Some(copy) if copy.is_instance_of::<PyString>() => raise!(
            PyValueError,
            "strings are not allowed for 'copy' keyword. Use True/False/None instead."
        ),
        Some(copy) => match copy.is_truthy() {
            Err(_) if copy.is(crate::glue::glue!(copy.py(), _create.IF_NEEDED)?) => Ok(None),
            truth => Ok(Some(truth?)),
        },
    }
}

/// A flag, which may be anything with a truth value.
#[derive(Clone, Copy, Debug)]
pub struct Flag(pub bool);

impl<'py> FromPyObject<'_, 'py> for Flag {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        object.is_truthy().map(Self)
    }
}
