//! Arrays from lists and tuples of machine numbers, in one walk that runs no Python code.
//!
//! The first element suggests the shape and the dtype. Whatever then does not fit, errors included,
//! is left to the full discovery.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use strida::raw::OwnedOperand;
use strida::{Array, DType};
use strida_layout::{Dims, FewAxes};

use crate::scalar::native::{Native, with_native};

type Any<'py> = Bound<'py, PyAny>;

/// Deeper lists are rare, and one that holds itself has no end.
const DEEPEST: usize = 8;

/// The array in C order, if `object` is such a nest and has at most `most_dims` axes.
pub fn build(object: &Any<'_>, wanted: Option<&DType>, most_dims: usize) -> Option<Array> {
    let (mut shape, mut first) = (Dims::new(), object.clone());
    while let Some(len) = len_of(&first).filter(|_| shape.len() < most_dims.min(DEEPEST)) {
        shape.push(len);
        first = item_of(&first, 0)?;
    }
    let nest = Nest { object, shape: &shape, first: &first };
    match wanted {
        Some(dtype) => with_native!(dtype, build_as(&nest))?,
        None => build_as::<i64>(&nest).or_else(|| build_as::<f64>(&nest)),
    }
}

struct Nest<'a, 'py> {
    object: &'a Any<'py>,
    shape: &'a [usize],
    first: &'a Any<'py>,
}

#[inline(always)]
fn len_of(object: &Any<'_>) -> Option<usize> {
    match object.cast_exact::<PyList>() {
        Ok(list) => Some(list.len()),
        Err(_) => object.cast_exact::<PyTuple>().ok().map(|tuple| tuple.len()),
    }
}

fn item_of<'py>(sequence: &Any<'py>, index: usize) -> Option<Any<'py>> {
    match sequence.cast_exact::<PyList>() {
        Ok(list) => list.get_item(index).ok(),
        Err(_) => sequence.cast_exact::<PyTuple>().ok()?.get_item(index).ok(),
    }
}

fn build_as<T: Native>(nest: &Nest<'_, '_>) -> Option<Array> {
    T::read(nest.first)?;
    let dtype = DType::of::<T>();
    let few = nest.shape.iter().try_fold(FewAxes::default(), |axes, &len| axes.and(len, 0));
    let mut array =
        Array::from(match few.and_then(|axes| OwnedOperand::few_zeroed(axes, &dtype)) {
            Some(small) => small,
            None => OwnedOperand::zeroed(nest.shape, dtype, strida::Order::C).ok()?,
        });
    fill(array.operand_mut().as_slice_mut::<T>().ok()?, nest.shape, nest.object)?;
    Some(array)
}

fn fill<T: Native>(out: &mut [T], shape: &[usize], object: &Any<'_>) -> Option<()> {
    let Some((&len, inner)) = shape.split_first() else {
        return T::read(object).map(|value| out[0] = value);
    };
    if len_of(object)? != len {
        return None;
    }
    if let ([], Ok(list)) = (inner, object.cast_exact::<PyList>()) {
        return out.iter_mut().enumerate().try_for_each(|(index, out)| {
            // SAFETY: the index is in bounds, and no code runs that could take the item away.
            let item = unsafe {
                Borrowed::from_ptr(list.py(), pyo3::ffi::PyList_GetItem(list.as_ptr(), index as _))
            };
            T::read(&item).map(|value| *out = value)
        });
    }
    let mut parts = out.chunks_exact_mut(out.len() / len).enumerate();
    parts.try_for_each(|(index, part)| fill(part, inner, &item_of(object, index)?))
}
