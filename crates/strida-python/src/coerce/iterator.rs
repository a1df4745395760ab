//! An array from the values of an iterator. Each is stored before the next is asked for.

use pyo3::prelude::*;
use strida::{Array, DType};

use super::assign;
use crate::dtype::dtype_of;
use crate::element::pack;
use crate::error::{Result, raise};
use crate::ndarray::NdArray;

/// How many values are taken between two looks for Ctrl-C.
const BETWEEN_SIGNALS: usize = 1024;

/// An array of `len` rows that starts with those of `old`. Only a sub-array dtype adds further axes.
fn resized(old: Option<&Array>, len: usize, dtype: &DType) -> Result<Array> {
    let mut array = strida::zeros(len, dtype)?;
    if let Some(old) = old {
        let kept = len.min(old.shape()[0]);
        array.slice_axis_mut(0, ..kept)?.assign(old.slice_axis(0, ..kept)?)?;
    }
    Ok(array)
}

/// The first `count` values of `values`, or all if there is no count. There may be about `hint`.
#[pyfunction]
pub fn _from_iterator<'py>(
    values: &Bound<'py, PyAny>,
    dtype: &Bound<'py, PyAny>,
    count: Option<usize>,
    hint: usize,
) -> Result<Bound<'py, NdArray>> {
    let (py, dtype) = (values.py(), dtype_of(dtype)?);
    let (mut array, mut len) = (resized(None, count.unwrap_or(hint), &dtype)?, 0);
    for value in values.try_iter()?.take(count.unwrap_or(usize::MAX)) {
        if len == array.shape()[0] {
            array = resized(Some(&array), len + len / 2 + 16, &dtype)?;
        }
        match array.ndim() {
            1 => pack(&value?, array.operand_mut().item_mut(&[len])?)?,
            _ => assign(&mut array.index_axis_mut(0, len)?, &value?)?,
        }
        len += 1;
        if len.is_multiple_of(BETWEEN_SIGNALS) {
            py.check_signals()?;
        }
    }
    if let Some(count) = count.filter(|&count| count > len) {
        raise!(
            PyValueError,
            "iterator too short: Expected {count} but iterator had only {len} items."
        );
    }
    if len < array.shape()[0] {
        array = resized(Some(&array), len, &dtype)?;
    }
    NdArray::own(py, array)
}
