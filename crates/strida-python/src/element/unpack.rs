//! Elements as Python's own objects: what `item()` and `tolist()` give.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};
use strida::ArrayRef;
use strida::raw::OperandView;
use strida_dtype::{Item, Kind};

use super::{number_to_python, time};
use crate::error::{Result, exception};
use crate::ndarray::NdArray;
use crate::object::Object;

/// The nearest of Python's own types. A sub-array gives an array.
pub fn unpack<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    let dtype = item.dtype();
    if let Some(fields) = dtype.fields() {
        let parts = (0..fields.len()).filter_map(|index| item.part(index));
        let values = parts.map(|part| unpack(py, part)).collect::<Result<Vec<_>>>()?;
        return Ok(PyTuple::new(py, values)?.into_any());
    }
    if dtype.sub_array().is_some() {
        let block = OperandView::from_item(item);
        return Ok(NdArray::own(py, ArrayRef::from_operand(&block).copy()?)?.into_any());
    }
    match dtype.kind() {
        Kind::Object => Object::read(py, item),
        Kind::Datetime | Kind::Timedelta => time::unpack(py, item),
        Kind::Unicode => text(py, item),
        _ => match item.to_number() {
            Some(number) => number_to_python(py, number),
            None => {
                let bytes = item.byte_string().or(item.bytes()).unwrap_or_default();
                Ok(PyBytes::new(py, bytes).into_any())
            }
        },
    }
}

fn text<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    let codes = || item.code_points().into_iter().flatten();
    if let Some(valid) = codes().map(char::from_u32).collect::<Option<String>>() {
        return Ok(PyString::new(py, &valid).into_any());
    }
    let bytes: Vec<u8> = codes().flat_map(u32::to_le_bytes).collect();
    Ok(PyBytes::new(py, &bytes).call_method1("decode", ("utf-32-le", "surrogatepass"))?)
}

/// The elements as nested lists.
pub fn to_list<'py>(py: Python<'py>, array: &ArrayRef) -> Result<Bound<'py, PyAny>> {
    match crate::scalar::native::lists(py, array) {
        Some(lists) => Ok(lists?),
        None => nest(py, array.shape(), &mut array.items()),
    }
}

fn nest<'a, 'py>(
    py: Python<'py>,
    shape: &[usize],
    items: &mut impl Iterator<Item = Item<'a>>,
) -> Result<Bound<'py, PyAny>> {
    let Some((&len, inner)) = shape.split_first() else {
        return unpack(py, items.next().ok_or_else(|| exception!(PyIndexError, "no element"))?);
    };
    // Made at its full length, so that one too long for memory fails at once.
    let list = PyList::new(py, [py.None()])?.mul(len)?.cast_into::<PyList>()?;
    for index in 0..len {
        list.set_item(index, nest(py, inner, items)?)?;
    }
    Ok(list.into_any())
}
