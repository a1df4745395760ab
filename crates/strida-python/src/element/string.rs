//! Python's objects as variable-width strings, and back.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyString};
use strida::strings::{Missing, StringDType, Utf8};
use strida_dtype::{Item, ItemMut};

use crate::capi::Get;
use crate::dtype::PyDType;
use crate::error::{Result, raise};
use crate::ndarray::NdArray;

type Any<'py> = Bound<'py, PyAny>;

/// The dtype's `na_object`, if it has missing values. One that came from a file has the usual object.
fn na_object<'py>(py: Python<'py>, dtype: &StringDType) -> Result<Option<Any<'py>>> {
    Ok(Some(match (dtype.sentinel::<Py<PyAny>>(), dtype.missing()) {
        (Some(given), _) => given.bind(py).clone(),
        (_, None) => return Ok(None),
        (_, Some(Missing::Text(text))) => PyString::new(py, text).into_any(),
        (_, Some(Missing::Nan)) => py.import("math")?.getattr("nan")?,
        _ => py.None().into_bound(py),
    }))
}

#[inline]
pub fn unpack<'py>(py: Python<'py>, item: Item<'_>, dtype: &StringDType) -> Result<Any<'py>> {
    match item.get_ref().and_then(|element| dtype.present(element)) {
        Some(text) => Ok(PyString::from_bytes(py, text.as_bytes())?.into_any()),
        None => Ok(na_object(py, dtype)?.unwrap_or_else(|| py.None().into_bound(py))),
    }
}

/// Stores a `str` or a missing value, and says whether `value` was one. Anything else must be coerced.
pub fn store(value: &Any<'_>, out: &mut ItemMut<'_>, dtype: &StringDType) -> Result<bool> {
    let is_nan = |x: &Any<'_>| x.cast::<PyFloat>().is_ok_and(|x| x.value().is_nan());
    let is_missing = |na: Any<'_>| na.is(value) || (is_nan(&na) && is_nan(value));
    if let Ok(text) = value.cast::<PyString>() {
        out.set(Utf8::new(text.to_str()?)?)?;
    } else if na_object(value.py(), dtype)?.is_some_and(is_missing) {
        out.set(Utf8::MISSING)?;
    } else if dtype.coerces() || value.is_instance_of::<NdArray>() {
        return Ok(false);
    } else {
        raise!(
            PyValueError,
            "{} takes only strings, since string coercion is disabled",
            out.dtype()
        );
    }
    Ok(true)
}

/// Stores `str(value)`, but reads bytes as UTF-8.
pub fn coerce(value: &Any<'_>, mut out: ItemMut<'_>) -> Result<()> {
    let text = match value.is_instance_of::<PyBytes>() {
        true => value.call_method0("decode")?.cast_into()?,
        false => value.str()?,
    };
    Ok(out.parse(text.to_str()?)?)
}

/// A `StringDType`. `missing` is its `na_object`, the text of that, and whether it behaves as NaN.
#[pyfunction]
pub fn _string_dtype<'py>(
    py: Python<'py>,
    missing: Option<(Any<'py>, String, bool)>,
    coerce: bool,
) -> Result<Bound<'py, PyDType>> {
    let mut dtype = StringDType::new().with_coerce(coerce);
    if let Some((object, label, is_nan)) = missing {
        let behaviour = match is_nan {
            true => Missing::Nan,
            false if object.is_instance_of::<PyString>() => Missing::Text(label.clone()),
            false => Missing::Null,
        };
        dtype = dtype.with_missing(behaviour).with_sentinel(label, object.unbind());
    }
    PyDType::wrap(py, &dtype.into())
}

/// The `na_object` of a `StringDType` in a list of at most one, and its `coerce`.
#[pyfunction]
pub fn _string_parameters<'py>(dtype: &Bound<'py, PyDType>) -> Result<(Vec<Any<'py>>, bool)> {
    let own = dtype.get().dtype();
    let Some(own) = own.descriptor::<StringDType>() else {
        raise!(PyTypeError, "{own} is not a StringDType");
    };
    Ok((na_object(dtype.py(), own)?.into_iter().collect(), own.coerces()))
}
