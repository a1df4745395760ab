//! Storing one Python object as one element.
//!
//! Python's values are checked, so that 300 does not fit a `uint8`; arrays are cast.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyComplex, PyFloat, PyInt, PyMemoryView, PyString, PyTuple};
use strida::raw::{self, Layout, OperandView, Transform};
use strida::ufunc::ErrorState;
use strida::{ArrayRef, Number, ViewMut};
use strida_dtype::{Item, ItemMut, Kind};
use strida_kernel::FpFlags;

use super::number::integer;
use super::{number_of, string, time};
use crate::args::is_sequence;
use crate::capi::Get;
use crate::coerce::{assign, assign_array};
use crate::error::{Error, Result, raise};
use crate::gil::report_to_python;
use crate::glue::glue;
use crate::ndarray::NdArray;
use crate::object::Object;
use crate::scalar;

/// Stores `value` in `out`, as `array[i] = value` does.
#[inline(always)]
pub fn pack(value: &Bound<'_, PyAny>, mut out: ItemMut<'_>) -> Result<()> {
    if scalar::store(value, &mut out) { Ok(()) } else { pack_any(value, out) }
}

/// As [`pack`], without its quick way for numbers.
pub fn pack_any(value: &Bound<'_, PyAny>, mut out: ItemMut<'_>) -> Result<()> {
    let (py, dtype) = (value.py(), out.dtype());
    let kind = dtype.kind();
    if kind == Kind::Object {
        return Ok(out.set(Object::new(value.clone()))?);
    }
    if kind == Kind::Bytes
        && let Ok(bytes) = value.cast_exact::<PyBytes>()
    {
        return Ok(out.set_byte_string(bytes.as_bytes())?);
    }
    if kind == Kind::Unicode && value.is_exact_instance_of::<PyString>() {
        return pack_text(value, out);
    }
    if let Some(own) = (kind == Kind::String).then(|| dtype.descriptor()).flatten()
        && string::store(value, &mut out, own)?
    {
        return Ok(());
    }
    if let Some(number) = number_of(value).filter(|_| kind.is_numeric()) {
        return pack_number(value, number, out);
    }
    if dtype.sub_array().is_some() {
        let mut block = as_view(&mut out).into_operand().transform(&Transform::Part(dtype, 0))?;
        return assign(ArrayRef::from_operand_mut(&mut block), value);
    }
    let is_fields = kind == Kind::Void && value.is_exact_instance_of::<PyTuple>();
    if is_fields || is_exact_text(value) {
        return convert(value, out);
    }
    if let Some(item) = scalar::item_of(value) {
        // A cast refuses to cut a date short, but a scalar is stored as its text would be.
        let as_text = item.dtype().kind() == Kind::Datetime && dtype.string_len().is_some();
        return if as_text { pack_text(value, out) } else { pack_item(py, item, out) };
    }
    if let Some(array) = scalar::void_array(value)?.as_ref().or(value.cast::<NdArray>().ok()) {
        return match array.get().array() {
            array if array.ndim() == 0 || (array.size() == 1 && dtype.fields().is_some()) => {
                assign_array(py, &mut as_view(&mut out), array)
            }
            _ if kind == Kind::Bool => Ok(out.set(value.is_truthy()?)?),
            _ => Err(not_an_element()),
        };
    }
    if let Some(own) = scalar::from_foreign(value)? {
        return pack(&own, out);
    }
    convert(value, out).map_err(|error| {
        // For integers and complex numbers, NumPy passes on the error of the conversion.
        let is_own = kind.is_integer() || matches!(kind, Kind::Complex | Kind::Void);
        if is_own || is_text(value) || !is_sequence(value) {
            return error;
        }
        let clearer = PyErr::from(not_an_element());
        clearer.set_cause(py, Some(error.into()));
        clearer.into()
    })
}

fn not_an_element() -> Error {
    PyValueError::new_err("setting an array element with a sequence.").into()
}

fn is_text(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>()
}

/// Whether `value` is a `str` or a `bytes`, and so no scalar of ours or NumPy's.
#[inline]
pub fn is_exact_text(value: &Bound<'_, PyAny>) -> bool {
    value.is_exact_instance_of::<PyString>() || value.is_exact_instance_of::<PyBytes>()
}

fn as_view<'a>(out: &'a mut ItemMut<'_>) -> ViewMut<'a> {
    let first = out.as_mut_ptr();
    // SAFETY: this is the element that `out` borrows for writing.
    unsafe { raw::view_mut(first, Layout::scalar(), out.dtype().clone(), true) }
}

fn cast_item(py: Python<'_>, item: Item<'_>, mut out: ItemMut<'_>) -> Result<()> {
    let source = OperandView::from_item(item);
    assign_array(py, &mut as_view(&mut out), ArrayRef::from_operand(&source))
}

pub(super) fn pack_item(py: Python<'_>, item: Item<'_>, mut out: ItemMut<'_>) -> Result<()> {
    if item.dtype().is(out.dtype()) {
        return Ok(out.assign(item)?);
    }
    let (from, to) = (item.dtype(), out.dtype());
    if from.time_unit().is_some() && to.kind() == Kind::Int {
        return convert(&super::unpack(py, item)?, out);
    }
    if from.kind() == Kind::Timedelta && to.kind() == Kind::Timedelta {
        strida_dtype::check_cast(from, &to.complete_for(from), strida::Casting::SameKind)?;
    }
    match item.to_number() {
        // NumPy checks its scalars on the way to a signed integer, and only there.
        Some(number) if out.dtype().kind() == Kind::Int && item.dtype().kind() != Kind::Complex => {
            Ok(out.set_number(number)?)
        }
        // A float64 takes any real number, with nothing to report.
        Some(number)
            if out.dtype().holds::<f64>()
                && item.dtype().kind() != Kind::Complex
                && item.dtype().kind().is_numeric() =>
        {
            Ok(out.set_number(number)?)
        }
        _ => cast_item(py, item, out),
    }
}

#[inline]
fn pack_number(value: &Bound<'_, PyAny>, number: Number, mut out: ItemMut<'_>) -> Result<()> {
    let dtype = out.dtype();
    if dtype.kind().is_inexact() && matches!(number, Number::BigInt(_)) {
        if pack_exactly(value, &mut out)? {
            return Ok(());
        }
        value.extract::<f64>()?;
    }
    out.set_number(number)?;
    let narrow = dtype.itemsize() < if dtype.kind() == Kind::Complex { 16 } else { 8 };
    if narrow
        && dtype.kind().is_inexact()
        && number.to_complex().is_finite()
        && out.as_item().to_number().is_some_and(|kept| !kept.to_complex().is_finite())
    {
        report_to_python();
        ErrorState::current().report("cast", FpFlags::OVERFLOW)?;
    }
    Ok(())
}

/// Stores `value` in a longdouble if it has more digits than a `float` would keep, as text and large
/// integers do. Says whether it did.
fn pack_exactly(value: &Bound<'_, PyAny>, out: &mut ItemMut<'_>) -> Result<bool> {
    if !out.dtype().is_long_double() {
        return Ok(false);
    }
    let text = glue!(value.py(), _long_double.digits)?.call1((value,))?;
    Ok(text.extract::<Option<String>>()?.map(|text| out.parse(&text)).transpose()?.is_some())
}

/// Stores an object that is none of ours, through Python's own conversions.
fn convert(value: &Bound<'_, PyAny>, mut out: ItemMut<'_>) -> Result<()> {
    let py = value.py();
    if pack_exactly(value, &mut out)? {
        return Ok(());
    }
    if let Some(number) = plain_number(value, out.dtype().kind()) {
        return pack_number(value, number, out);
    }
    let number = match out.dtype().kind() {
        Kind::Bool => Number::Bool(value.is_truthy()?),
        Kind::Int | Kind::UInt => integer(py.get_type::<PyInt>().call1((value,))?.cast()?),
        Kind::Float if value.is_none() => Number::Float(f64::NAN),
        Kind::Float => Number::Float(py.get_type::<PyFloat>().call1((value,))?.extract()?),
        Kind::Complex if value.is_none() => strida::c128::new(f64::NAN, f64::NAN).into(),
        Kind::Complex => {
            let value = if is_text(value) { &text_of(value)?.into_any() } else { value };
            let z = py.get_type::<PyComplex>().call1((value,))?.cast_into::<PyComplex>()?;
            strida::c128::new(z.real(), z.imag()).into()
        }
        Kind::Datetime | Kind::Timedelta => return time::pack(value, out),
        Kind::Bytes | Kind::Unicode | Kind::String => return pack_text(value, out),
        _ if out.dtype().fields().is_some() => return pack_record(value, out),
        _ => {
            let bytes = PyMemoryView::from(value)?.call_method0("tobytes")?;
            return Ok(out.set_byte_string(bytes.cast::<PyBytes>()?.as_bytes())?);
        }
    };
    pack_number(value, number, out)
}

/// The number in a `str`, if Rust can read it. Python reads all such text alike, but more slowly.
fn plain_number(value: &Bound<'_, PyAny>, kind: Kind) -> Option<Number> {
    let text = || value.cast_exact::<PyString>().ok()?.to_str().ok();
    match kind {
        Kind::Int | Kind::UInt => text()?.parse::<i64>().ok().map(Number::from),
        Kind::Float => text()?.parse().ok().map(Number::Float),
        _ => None,
    }
}

/// `str(value)`, but bytes are read as ASCII.
pub(super) fn text_of<'py>(value: &Bound<'py, PyAny>) -> Result<Bound<'py, PyString>> {
    match value.cast::<PyString>() {
        Ok(text) => Ok(text.clone()),
        Err(_) if is_text(value) => Ok(value.call_method1("decode", ("ascii",))?.cast_into()?),
        Err(_) => Ok(value.str()?),
    }
}

/// The number of characters that `value` takes as a string.
pub fn text_len(value: &Bound<'_, PyAny>) -> Result<usize> {
    Ok(if is_text(value) { value.len()? } else { value.str()?.len()? })
}

fn pack_text(value: &Bound<'_, PyAny>, mut out: ItemMut<'_>) -> Result<()> {
    if !is_text(value) && is_sequence(value) {
        return Err(not_an_element());
    }
    if out.dtype().kind() == Kind::String {
        return string::coerce(value, out);
    }
    if out.dtype().kind() == Kind::Bytes {
        let bytes = match value.cast::<PyBytes>() {
            Ok(bytes) => bytes.clone(),
            Err(_) => text_of(value)?.call_method1("encode", ("ascii",))?.cast_into()?,
        };
        return Ok(out.set_byte_string(bytes.as_bytes())?);
    }
    let text = text_of(value)?;
    if let Ok(valid) = text.to_str() {
        return Ok(out.set_code_points(valid.chars().map(u32::from))?);
    }
    let wide = text.call_method1("encode", ("utf-32-le", "surrogatepass"))?;
    let (units, _) = wide.cast::<PyBytes>()?.as_bytes().as_chunks();
    Ok(out.set_code_points(units.iter().copied().map(u32::from_le_bytes))?)
}

/// A tuple has a value for each field. Anything else goes into every field.
fn pack_record(value: &Bound<'_, PyAny>, mut out: ItemMut<'_>) -> Result<()> {
    let count = out.dtype().fields().map_or(0, <[_]>::len);
    let tuple = value.cast::<PyTuple>().ok();
    if let Some(len) = tuple.map(|tuple| tuple.len()).filter(|&len| len != count) {
        raise!(
            PyValueError,
            "could not assign tuple of length {len} to structure with {count} fields."
        );
    }
    for index in 0..count {
        let own = tuple.map(|tuple| tuple.get_item(index)).transpose()?;
        out.part_mut(index).map(|part| pack(own.as_ref().unwrap_or(value), part)).transpose()?;
    }
    Ok(())
}
